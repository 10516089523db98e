use crate::domain::chains::fork::{Cure, Edit, Fork};
use crate::domain::chains::migration::Tool;
use crate::domain::finding::{Finding, Level, Rule, Trait};
use crate::domain::path::RepoPath;
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "migration-fork",
    default: Level::Warn,
    configurable: true,
    traits: &[Trait::MayBeStale],
    fires: |_| {
        "A change, merged into its target, gives a chain of Django or Alembic migrations more heads than it had."
            .to_owned()
    },
    explanation: "git merges two migrations that follow the same parent, and the project then no longer migrates. \
        Bring the target in, and write the parent that the finding names. A new number in the file's name does not \
        help. If you have applied your migration to a database, roll it back there first. A merge migration, as \
        `makemigrations --merge` and `alembic merge heads` write it, clears the finding too.\n\n\
        A chain that has several heads on purpose is reported only when it gains another. Migrations are read and \
        never run, so one that computes its parent leaves the chain unverified. `chains` under `[collisions]` in the \
        policy lists the folders, and `chains = []` turns this off.",
};

/// The branch that a change is bound for.
pub struct Destination<'a> {
    /// `None` if the change is judged by itself.
    pub label: Option<&'a str>,
    /// The command that brings that branch in, if one would from where the user stands.
    pub update: Option<Action>,
}

/// `lacks` says whether the change's own checkout is without a file.
pub fn finding(
    chain: &RepoPath,
    fork: &Fork,
    destination: &Destination,
    lacks: impl Fn(&RepoPath) -> bool,
) -> Finding {
    let merged = destination.label.map(|label| format!(" on {label}")).unwrap_or_default();
    let names = text::list(fork.heads.iter().map(|head| text::clean(head, 100)), 4);
    let heads = format!("{chain} would have {} heads{merged}: {names}", fork.heads.len());
    let finding = Finding::new(&RULE, heads).subject(chain.to_string());
    match &fork.cure {
        Cure::Edits(edits) => {
            let mut finding = finding;
            if let Some(first) = edits.first() {
                finding = finding.path(first.path.clone()).line(first.line);
            }
            if edits.iter().any(|edit| lacks(&edit.parent_path)) {
                finding =
                    finding.hint(format!("first bring in {}", destination.label.unwrap_or("the target")));
                finding.repair = destination.update.clone().map(Into::into);
            }
            edits.iter().fold(finding, |finding, edit| finding.hint(instruction(fork.tool, edit)))
        }
        Cure::NewRevision { path, line, revision, other } => {
            let message = format!("the revision {} is also that of {other}", text::quoted(revision, 100));
            Finding::new(&RULE, message)
                .subject(chain.to_string())
                .path(path.clone())
                .line(*line)
                .hint(format!("in {path}:{line}, give `revision` an id of its own"))
        }
        Cure::Unknown => finding.hint(match fork.tool {
            Tool::Alembic => "make one follow the other, or join them with `alembic merge heads`",
            Tool::Django => "make one follow the other, or join them with `manage.py makemigrations --merge`",
        }),
    }
}

fn instruction(tool: Tool, edit: &Edit) -> String {
    let literal = |text: &str| format!("\"{}\"", text.replace('"', "\\\""));
    let change = match tool {
        Tool::Alembic if edit.kept.is_empty() => {
            format!("set down_revision to {}", literal(&edit.parent.name))
        }
        Tool::Alembic => {
            let parents: Vec<String> =
                edit.kept.iter().chain([&edit.parent]).map(|link| literal(&link.name)).collect();
            format!("set down_revision to ({})", parents.join(", "))
        }
        // Django does not mind a parent that another one implies, so only the first has to change.
        Tool::Django => match edit.dropped.first() {
            Some(old) => format!("replace {} with {}", literal(&old.name), literal(&edit.parent.name)),
            None => {
                format!("add ({}, {}) to dependencies", literal(&edit.parent.app), literal(&edit.parent.name))
            }
        },
    };
    format!("in {}:{}, {change}", edit.path, edit.line)
}

pub fn unverified(what: &str, cause: &str) -> Finding {
    Finding::new(&RULE, format!("the heads of {what} are unverified: {}", text::clean(cause, 400)))
        .lenient_if(true)
}
