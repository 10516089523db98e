use anyhow::ensure;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::view::WorkView;
use crate::domain::collisions::collision::{Collision, Muted};
use crate::domain::collisions::compare::Extent;
use crate::domain::collisions::excerpt::Excerpt;
use crate::domain::collisions::groups::Overview;
use crate::domain::collisions::piece::Source;
use crate::domain::collisions::standing::Assessed;
use crate::domain::path::RepoPath;
use crate::domain::repair::Repair;
use crate::domain::rules::collision::advice::Advice;
use crate::domain::{BranchName, WorkId, text};
use crate::host::git::mirror::Mirror;
use crate::host::remote::AskOutcome;
use crate::verbs::shared::collisions::look::{self, Scope};
use crate::verbs::shared::collisions::{Skipped, Unverified};
use crate::verbs::shared::job;
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::tasks::check::CheckFormat;
use crate::verbs::{Call, Report, Verb};

/// List the changes of others that git will not be able to merge with this checkout's
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListCollisions {
    /// Compare every piece of unlanded work with every other, and say which can land in any order
    #[arg(long)]
    pub all: bool,
    /// With `--all`: list idle work too, and cut no list short
    #[arg(long, requires = "all")]
    pub idle: bool,
    /// Show the conflicting lines of both sides and their base: for one branch or work id, or if empty for all
    #[arg(long, value_name = "WORK", num_args = 0..=1, default_missing_value = "", conflicts_with = "all")]
    pub diff: Option<String>,
    /// Exit with 1 if there are any
    #[arg(long)]
    pub exit_status: bool,
    /// How to print them; in a job of GitHub Actions the default is github, which also writes the job's summary
    #[arg(long, value_enum)]
    #[serde(skip)]
    pub format: Option<CheckFormat>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Collisions {
    pub collisions: Vec<Collision>,
    /// Collisions that raise no finding.
    pub muted: Vec<Muted>,
    /// With `--diff`: the conflicting parts of each file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<Excerpt>,
    /// What was not compared.
    pub unverified: Vec<Unverified>,
    /// With `--all`: the branches that collide with nothing and are in no stack, and so can land in any order.
    pub independent: Vec<BranchName>,
    /// How many pieces of unlanded work there are, besides this checkout's unless `--all` is given.
    pub compared: usize,
    pub skipped: Skipped,
    #[serde(skip)]
    pub is_all: bool,
    #[serde(skip)]
    pub is_in_job: bool,
    /// Whether this checkout has anything to compare.
    #[serde(skip)]
    pub has_work: bool,
    /// What to do about each other piece of work.
    #[serde(skip)]
    pub advice: Vec<PlacedAdvice>,
    /// With `--all`.
    #[serde(skip)]
    pub overview: Overview,
    /// What `between_all` compared.
    #[serde(skip)]
    pub pieces: Vec<Compared>,
}

/// Advice whose commands are worded for where the reader stands.
#[derive(Debug)]
pub struct PlacedAdvice {
    /// The other work. The trunk has no id.
    pub work: Option<WorkId>,
    pub order: Option<&'static str>,
    pub commands: Vec<(&'static str, Repair)>,
    pub choices: Vec<String>,
}

#[derive(Debug)]
pub struct Compared {
    pub id: WorkId,
    pub name: String,
    pub session: Option<String>,
    pub user: String,
    pub source: Source,
    pub is_dirty: bool,
    pub paths: Vec<RepoPath>,
}

impl Compared {
    fn of(work: &Assessed) -> Self {
        let piece = &work.piece;
        Self {
            id: piece.id.clone(),
            name: piece.name().to_owned(),
            session: piece.session.clone(),
            user: piece.user.clone(),
            source: piece.source,
            is_dirty: piece.is_dirty,
            paths: work.own_files().flat_map(|file| file.paths()).cloned().collect(),
        }
    }

    /// Whether this record on the board is of the same work.
    pub fn is(&self, work: &WorkView) -> bool {
        self.name == work.branch.as_str()
            && (self.user == work.user || self.session.as_ref() == Some(&work.by))
    }
}

impl Collisions {
    /// From the stored answers, without the network. It records nothing.
    pub fn between_all(workspace: &Workspace) -> Self {
        let look =
            look::observe(workspace, &Scope { extent: Extent::All, is_thorough: true, ..Scope::default() });
        let pieces = look.comparison.distinct().map(Compared::of).collect();
        Self { pieces, ..Self::of(workspace, look, true) }
    }

    fn of(workspace: &Workspace, look: look::CollisionScan, is_all: bool) -> Self {
        let remote = workspace.trunk.reason().map(|reason| Unverified::new("the remote's branches", reason));
        let board = workspace
            .view
            .answer
            .reason()
            .filter(|_| workspace.policy.board.enabled && workspace.remotes.board_remote().is_some());
        let mut advice = Vec::new();
        let is_queued =
            look.collisions.iter().any(|collision| collision.goes_before_ours() && !collision.is_repeat);
        for same in look.collisions.chunk_by(|a, b| a.pair_key() == b.pair_key()).filter(|_| !is_all) {
            let Advice { order, commands, choices } = Advice::new(&same[0], is_queued, &workspace.view);
            let placed =
                commands.into_iter().map(|(purpose, action)| (purpose, workspace.call.repair(action)));
            advice.push(PlacedAdvice {
                work: same[0].work.clone(),
                order,
                commands: placed.collect(),
                choices,
            });
        }
        Self {
            advice,
            compared: look.comparison.distinct().count() - usize::from(look.has_work && !is_all),
            has_work: look.has_work,
            collisions: look.collisions,
            muted: look.muted,
            diffs: look.excerpts,
            overview: Overview::default(),
            skipped: look.skipped,
            unverified: remote
                .into_iter()
                .chain(board.map(|reason| Unverified::new("unpushed work elsewhere", reason)))
                .chain(look.unverified)
                .collect(),
            independent: look.independent,
            is_all,
            is_in_job: false,
            pieces: Vec::new(),
        }
    }
}

impl Verb for ListCollisions {
    const NAME: &'static str = "collisions";
    type Data = Collisions;

    fn run(self, call: &Call) -> anyhow::Result<Report<Collisions>> {
        let Some(job) = job::of_step(call)? else { return self.compare(call, None) };
        let clone = job::scratch_clone(call, &job)?;
        let base = job.pull_request.as_ref().map(|pull| &pull.base);
        let mut report = self.compare(&job::call_in(&clone, call)?, base)?;
        report.data.is_in_job = true;
        Ok(report)
    }
}

impl ListCollisions {
    /// `base` is the branch that a pull request asks to have this checkout's work merged into.
    fn compare(&self, call: &Call, base: Option<&BranchName>) -> anyhow::Result<Report<Collisions>> {
        ensure!(
            !self.all || self.diff.is_none(),
            "`diff` shows this checkout's collisions, so it does not go with `all`"
        );
        let workspace = &mut Workspace::remembered(call)?;
        let extent = if self.all { Extent::All } else { Extent::Own };
        let scope = Scope {
            extent,
            is_thorough: true,
            is_read_only: true,
            wants_excerpts: self.diff.is_some(),
            ..Scope::default()
        };
        let mut look = self.look(workspace, &scope, base)?;
        if look.has_failed && !call.offline && Mirror::discard_if_broken(workspace.repo) {
            look = self.look(workspace, &scope, base)?;
        }
        let overview = self.all.then(|| Overview::new(&look.comparison, workspace.view.terms.now, self.idle));
        let chosen = self.diff.as_deref().filter(|name| !name.is_empty());
        let remote = workspace.view.remote.as_deref();
        let is_chosen = |collision: &Collision| chosen.is_none_or(|name| is_with(collision, name, remote));
        look::mark_shown(workspace, look.own().filter(|found| is_chosen(&found.collision)));

        let mut collisions = Collisions::of(workspace, look, self.all);
        collisions.overview = overview.unwrap_or_default();
        if let Some(name) = chosen {
            collisions.collisions.retain(is_chosen);
            ensure!(
                !collisions.collisions.is_empty(),
                "no collision with {} was found; `majordomus collisions` lists them",
                text::quoted(name, 80)
            );
            let kept = &collisions.collisions;
            collisions.diffs.retain(|diff| kept.iter().any(|collision| collision.work == diff.work));
        }
        let is_negative = self.exit_status && !collisions.collisions.is_empty();
        Ok(Report { is_negative, ..workspace.report(collisions, Vec::new()) })
    }

    fn look(
        &self,
        workspace: &mut Workspace,
        scope: &Scope,
        base: Option<&BranchName>,
    ) -> anyhow::Result<look::CollisionScan> {
        let (first, whole) = (workspace.policy.trunk.fetch_timeout, workspace.policy.trunk.refresh_timeout);
        // If that cannot be stored, nothing can be fetched either, and the look says so.
        let _ = workspace.remotes.want_all_branches();
        workspace.ask(first, None)?;
        // Comparing is what was asked for, so a remote that answers is given all its time.
        let patience = if workspace.call.surface == crate::verbs::Surface::Mcp {
            whole.min(workspace.policy.awaiting.mcp_timeout / 3)
        } else {
            whole
        };
        if workspace.answer == Some(AskOutcome::Slow) {
            workspace.ask(patience, None)?;
        }
        look::await_branches(workspace, patience);
        close::in_view(workspace, |_| true);
        if let Some(base) = base {
            job::bind_for(workspace, base);
        }
        Ok(look::take_whole(workspace, scope, patience))
    }
}

/// Whether `name` is the id, the branch or the worker of the other side. `remote` is the trunk's remote.
fn is_with(collision: &Collision, name: &str, remote: Option<&str>) -> bool {
    let other = collision.other();
    let is_tracking =
        |long: &str, short: &str| remote.is_some_and(|remote| long == format!("{remote}/{short}"));
    [collision.work.as_deref(), Some(other), Some(collision.with.as_str())].contains(&Some(name))
        || is_tracking(name, other)
        || is_tracking(other, name)
}
