use std::path::PathBuf;

use anyhow::{anyhow, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::board::op::Activity;
use crate::domain::board::{self, Edit, Wanted, limits};
use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::policy::series::{self, Series};
use crate::domain::repair::Action;
use crate::host::collisions;
use crate::verbs::shared::arguments;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::position;
use crate::verbs::shared::session::auto;
use crate::verbs::shared::session::claim;
use crate::verbs::shared::session::claim::Taken;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::numbers;
use crate::verbs::shared::session::own_work;
use crate::verbs::shared::session::write;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Add paths or identifiers to this session's claims
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    /// Files or folders to claim
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// An identifier to reserve, such as adr:0007
    #[arg(long = "id", value_name = "SERIES:VALUE")]
    pub ids: Vec<String>,
    /// Reserve the next free identifier of this series
    #[arg(long, value_name = "SERIES")]
    pub next: Option<String>,
    /// Take the claims from whoever holds them, who is told this reason
    #[arg(long, value_name = "WHY")]
    pub take_over: Option<String>,
}

impl Verb for Claim {
    const NAME: &'static str = "claim";
    type Data = Taken;

    fn run(self, call: &Call) -> anyhow::Result<Report<Taken>> {
        let take_over = self
            .take_over
            .map(|why| arguments::words("the reason to take over", &why, limits::INTENT))
            .transpose()?;
        let workspace = &mut Workspace::remembered(call)?;
        arguments::reject_issues(workspace.repo, &self.paths)?;
        let mut wanted = arguments::claims(workspace.repo, &workspace.policy, &self.paths, &self.ids)?;
        let series = self
            .next
            .map(|name| series::find(&name, &workspace.policy.identifiers).cloned())
            .transpose()
            .map_err(|cause| anyhow!(cause))?;
        if wanted.is_empty() && series.is_none() {
            bail!("name a path, --id SERIES:VALUE or --next SERIES");
        }
        close::catch_up(workspace)?;
        let position = position::of_checkout(workspace)?;
        let duplicates = match take_over {
            Some(_) => numbers::deliberate_duplicates(workspace, &wanted)?,
            None => Vec::new(),
        };
        let again = commands_for(&wanted, series.as_ref(), take_over.clone());
        let mut findings = claim::obstacles(workspace, &position, &wanted, &again)?;
        findings.retain(|finding| !duplicates.iter().any(|id| finding.subject == Some(id.to_string())));
        if findings.iter().any(Finding::refuses) {
            return Ok(workspace.report(Taken::default(), findings));
        }
        let accepted =
            if take_over.is_some() { refused_by_collisions(workspace, &wanted) } else { Vec::new() };
        wanted.retain(|one| one.path().is_none_or(|path| !accepted.contains(path)));
        let claim = board::Claim {
            accepted: accepted.clone(),
            wanted,
            next: series.map(|series| numbers::next_in(workspace, &series)).transpose()?,
            take_over,
            duplicates: duplicates.clone(),
        };
        // A claim made on a new branch is for that branch, and must not go when the last one lands.
        let is_on_topic = workspace
            .head
            .branch
            .as_ref()
            .is_some_and(|branch| workspace.targets().of_base(branch).is_none());
        let work = own_work::shown(workspace, if is_on_topic { Activity::Entered } else { Activity::Seen });
        let status = write::status(workspace, Some(&position), work);
        let opens_session = workspace.policy.announces_itself() && workspace.view.session().is_none();
        let edit = if opens_session { auto::start } else { Edit::Claim };
        let attempt = claim::attempt(workspace, claim, &status, edit)?;
        if !accepted.is_empty() && !attempt.is_contested && !attempt.findings.iter().any(Finding::refuses) {
            workspace.notes.push(Note::Accepted(accepted));
        }
        let allowed = duplicates.into_iter().filter(|id| attempt.taken.ids.contains(id));
        workspace.notes.extend(allowed.map(Note::DuplicateAllowed));
        findings.extend(attempt.findings);
        Ok(Report { not_yet: attempt.is_contested, ..workspace.report(attempt.taken, findings) })
    }
}

/// Returns the commands that ask for `wanted`, and for the `next` number of a series.
fn commands_for(wanted: &[Wanted], next: Option<&Series>, take_over: Option<String>) -> Vec<Action> {
    let Taken { paths, ids, .. } = Taken::new(wanted, false);
    let ids = ids.iter().map(ToString::to_string).collect();
    let named = (!wanted.is_empty()).then_some(Action::Claim { paths, ids, take_over });
    named.into_iter().chain(next.map(|series| Action::ClaimNext { series: series.name.clone() })).collect()
}

/// Those of `wanted` that nobody claims, and in which a collision refuses this checkout's change.
fn refused_by_collisions(workspace: &Workspace, wanted: &[Wanted]) -> Vec<RepoPath> {
    let (view, key) = (&workspace.view, look::own_key(workspace));
    let found = collisions::findings(workspace.repo).collisions;
    let is_refused = |path: &&RepoPath| {
        let mut here = found.iter().filter(|found| found.work == key && found.collision.path == **path);
        here.any(|found| look::judge(workspace, std::slice::from_ref(found)).iter().any(Finding::refuses))
    };
    let free = wanted.iter().filter(|one| view.conflicts(one).is_empty());
    free.filter_map(Wanted::path).filter(is_refused).cloned().collect()
}
