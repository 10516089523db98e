use crate::verbs::shared::collisions::{self, look};
use anyhow::{anyhow, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::change::{self, Weight};
use crate::domain::facts::joining::Joining;
use crate::domain::rules::identifier_taken;
use crate::domain::work::History;
use crate::domain::{policy, text};
use crate::host::workplans::Snapshot;
use crate::verbs::shared::bases::TargetTip;
use crate::verbs::shared::facts;
use crate::verbs::shared::judge::checkout;
use crate::verbs::shared::judge::retry;
use crate::verbs::shared::judge::{self, Verdict, duplicates, forks};
use crate::verbs::shared::position;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::{lease, write};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Judge a change: by default the new commits, with staged, unstaged and untracked work
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// Judge only what is staged, as pre-commit does
    #[arg(long, conflicts_with = "range")]
    pub staged: bool,
    /// Judge what B adds to A, for CI: task rules, duplicate identifiers and migrations, with no session
    #[arg(long, value_name = "A..B")]
    pub range: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checked {
    #[serde(flatten)]
    pub joining: Joining,
    pub change: Weight,
    pub files: usize,
    /// Task warnings that the change neither causes nor touches.
    pub older_task_warnings: usize,
    /// The range that was judged, if one was.
    pub range: Option<String>,
}

impl Verb for Check {
    const NAME: &'static str = "check";
    type Data = Checked;

    fn run(self, call: &Call) -> anyhow::Result<Report<Checked>> {
        if self.staged && self.range.is_some() {
            bail!("give either staged or range, not both");
        }
        let workspace = &mut Workspace::remembered(call)?;
        if self.range.is_none() {
            close::catch_up(workspace)?;
        }
        let position = position::of_checkout(workspace)?;
        let (mut verdict, files) = match &self.range {
            Some(range) => judge_range(workspace, range)?,
            None if self.staged => {
                let files = workspace.repo.staged(&workspace.head)?.read()?;
                let patience = workspace.policy.trunk.fetch_timeout;
                (
                    retry::judge_with_retry(workspace, patience, |workspace| {
                        checkout::staged(workspace, &files, &position)
                    })?,
                    files.len(),
                )
            }
            None => checkout::working(workspace, &position, false)
                .map(|(verdict, files)| (verdict, files.len()))?,
        };
        if self.range.is_none() {
            let look = look::at_command(workspace, &look::Scope::default(), true);
            verdict.findings.extend(match self.staged {
                true => {
                    let files = workspace.repo.staged(&workspace.head)?.read()?;
                    let deadline = std::time::Instant::now() + workspace.policy.trunk.refresh_timeout;
                    collisions::hooks::of_commit(workspace, &files, deadline)?
                }
                false => look::findings(workspace, &look, |_| true),
            });
            write::renew_lease(workspace, &write::plain_status(workspace, Some(&position)))?;
            lease::complete_renewal(workspace, workspace.policy.trunk.hook_timeout)?;
        }
        workspace.notes.extend(judge::older_note(workspace, verdict.older));
        let joining = facts::joining(workspace, &position)?;
        let checked = Checked {
            joining,
            change: verdict.weight,
            files,
            older_task_warnings: verdict.older,
            range: self.range,
        };
        Ok(workspace.report(checked, verdict.findings))
    }
}

fn judge_range(workspace: &mut Workspace, range: &str) -> anyhow::Result<(Verdict, usize)> {
    let repo = workspace.repo;
    let (from, to) = range
        .split_once("...")
        .or(range.split_once(".."))
        .ok_or_else(|| anyhow!("`{range}` is not a range; write A..B, as in origin/main..HEAD"))?;
    let resolve = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        repo.commit(name)?
            .ok_or_else(|| anyhow!("`{name}` is not a commit in this clone; in CI, fetch the whole history"))
    };
    // A host reports the first push of a branch as coming from the null commit.
    let is_first_push = crate::domain::is_oid(from) && from.bytes().all(|digit| digit == b'0');
    let (start, end) = ((!is_first_push).then(|| resolve(from)).transpose()?, resolve(to)?);
    let base = start.as_ref().map(|start| repo.merge_base(start, &end)).transpose()?.flatten();
    if start.is_some() && base.is_none() && repo.is_shallow() {
        bail!("this shallow clone lacks the commit where `{from}` and `{to}` meet; fetch the whole history");
    }
    // A change cannot choose the rules that it is judged by. Only the one that adopts the policy brings its own.
    let governing = match &start {
        Some(start) => repo.content(&format!("{start}:{}", policy::FILE))?,
        None => workspace.remotes.trunk_copy(),
    };
    if let Some(bytes) = governing {
        workspace.policy = crate::domain::rules::read_policy(&bytes);
    }
    let policy = &workspace.policy;
    let files = repo.changes_between(
        &base.as_ref().map_or_else(|| repo.empty_tree(), |base| Ok(base.to_string()))?,
        &end,
    )?;
    let (mut findings, older) =
        judge::judge_content(repo, policy, &files, base.as_ref(), Snapshot::Commit(&end))?;
    let target = start.map(|commit| TargetTip { commit, label: text::clean(from, 100) });
    let mut uses = judge::new_uses(repo, policy, &files, Some(&end), target.as_slice())?;
    duplicates::allow_declared(repo, policy, &mut uses, &end, base.as_ref())?;
    let start = workspace.view.session().is_none().then(|| workspace.origin().start(Vec::new()));
    findings.extend(uses.iter().filter_map(|new| identifier_taken::in_range(new, start.clone())));
    findings.extend(forks::of_range(workspace, target.as_ref(), base.as_ref(), &end));
    Ok((
        Verdict { findings, weight: change::weight(&files, &policy.trivial), older, ..Verdict::default() },
        files.len(),
    ))
}
