use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::{Edit, Wanted, issues};
use crate::domain::note::Note;
use crate::domain::spelling::Names;
use crate::verbs::shared::arguments;
use crate::verbs::shared::facts;
use crate::verbs::shared::session::claim::Taken;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write;
use crate::verbs::shared::session::write::Written;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Give up some of this session's claims, or with no argument all of them
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Release {
    /// Claimed files or folders; a folder releases all claims beneath it
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A reserved identifier
    #[arg(long = "id", value_name = "SERIES:VALUE")]
    pub ids: Vec<String>,
    /// An ask, review, task or issue that you took
    #[arg(long = "item", value_name = "ITEM")]
    pub items: Vec<String>,
}

/// What this call gave up.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Released(pub Taken);

impl Verb for Release {
    const NAME: &'static str = "release";
    type Data = Released;

    fn run(self, call: &Call) -> anyhow::Result<Report<Released>> {
        let workspace = &mut Workspace::remembered(call)?;
        let mut unwanted = arguments::claims(workspace.repo, &workspace.policy, &self.paths, &self.ids)?;
        close::catch_up(workspace)?;
        let held: Vec<Wanted> = workspace.view.held();
        // A file may have been claimed in another spelling than it has now.
        let claimed = Names::new(workspace.view.terms.spelling, held.iter().filter_map(Wanted::path));
        for one in &mut unwanted {
            if let Wanted::Path(path) = one {
                *path = claimed.respell(path);
            }
        }
        for one in &mut unwanted {
            let name = one.path().and_then(|path| path.as_str().rsplit('/').next());
            if let Some(issue) =
                name.and_then(issues::parse).map(Wanted::Item).filter(|issue| held.contains(issue))
                && !held.contains(one)
            {
                *one = issue;
            }
        }
        let as_held = |typed: String| {
            let typed = issues::parse(&typed).unwrap_or(typed);
            let same = held.iter().filter_map(Wanted::item).find(|item| item.eq_ignore_ascii_case(&typed));
            same.cloned().or_else(|| facts::workplans(workspace).standing(&typed)?.claim).unwrap_or(typed)
        };
        unwanted.extend(self.items.into_iter().map(as_held).map(Wanted::Item));
        if unwanted.is_empty() {
            unwanted.clone_from(&held);
        }
        let (released, published) = match write::submit(
            workspace,
            Edit::Release(unwanted.clone()),
            &write::plain_status(workspace, None),
        )? {
            Written::Done { granted, published } => (granted, published),
            other => {
                return Ok(Report {
                    not_yet: matches!(other, Written::Contested),
                    ..workspace.report(Released::default(), Vec::new())
                });
            }
        };
        let went = |one: &Wanted| {
            released.iter().any(|gone| {
                gone == one || one.path().zip(gone.path()).is_some_and(|(folder, gone)| folder.contains(gone))
            })
        };
        for kept in unwanted.iter().filter(|one| !went(one)) {
            let folder = held
                .iter()
                .filter_map(Wanted::path)
                .find(|folder| kept.path().is_some_and(|path| folder.contains(path)));
            workspace.notes.push(match folder {
                Some(folder) => Note::PartOfClaim(kept.clone(), folder.clone()),
                None => Note::NotHeld(kept.clone()),
            });
        }
        Ok(workspace.report(Released(Taken::new(&released, published)), Vec::new()))
    }
}
