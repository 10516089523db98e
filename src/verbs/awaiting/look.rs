//! One look at git and the board. It writes nothing that anybody judges by.

use std::collections::BTreeMap;
use std::time::Instant;

use super::branch::AwaitedBranch;
use super::turn;
use crate::domain::awaiting::sight::{Gate, Progress, Reuse, Role, Sight, SubjectSight, TrunkSight};
use crate::domain::awaiting::{Condition, MeantTask, Memory, NamedBranch, Wait};
use crate::domain::board::Wanted;
use crate::domain::board::holders::Holdings;
use crate::domain::facts::source::Authority;
use crate::domain::known::Known;
use crate::domain::path::RepoPath;
use crate::domain::rules::cannot_await::{self, Absence};
use crate::domain::tasks::{Corpus, Target};
use crate::domain::work::{Answer, History, Stage, Work};
use crate::domain::{BranchName, CommitId, WorkId};
use crate::host::git::Repo;
use crate::host::remote::Asker;
use crate::host::trace;
use crate::host::workplans::{self, Snapshot};
use crate::verbs::shared::bases::Bound;
use crate::verbs::shared::number_reuse;
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

pub struct Lookout<'l, 'a> {
    pub workspace: &'l mut Workspace<'a>,
    asker: Option<&'l Asker<'a>>,
    /// Whether the last look was taken before the remote had answered, or failed to.
    pub awaits_first_answer: bool,
    /// The tracking refs at the last look.
    tracking: Option<Vec<Option<CommitId>>>,
    /// The remote tip whose commits were last asked for, and when.
    wanted: Option<(CommitId, Instant)>,
    /// The last subject and all that it was derived from, so that an idle wait does not search history again.
    derived: Derived,
}

#[derive(Default)]
struct Derived(Option<(String, SubjectSight)>);

impl Derived {
    fn get(
        &mut self,
        grounds: String,
        anew: impl FnOnce() -> anyhow::Result<SubjectSight>,
    ) -> anyhow::Result<SubjectSight> {
        let subject = match self.0.take() {
            Some((same, subject)) if same == grounds => subject,
            _ => anew()?,
        };
        let has_failed = matches!(&subject, SubjectSight::Branch(seen) if matches!(seen.progress, Progress::Unverified(_)));
        self.0 = (!has_failed).then(|| (grounds, subject.clone()));
        Ok(subject)
    }
}

/// The refs that one look goes by.
#[derive(Debug)]
pub(super) struct AwaitedRefs {
    pub trunk_name: BranchName,
    pub trunks: Vec<TrunkSight>,
    pub doubt: Option<String>,
    /// The local and the tracking ref of the awaited branch.
    pub local: Option<CommitId>,
    pub tracking: Option<CommitId>,
    pub is_early: bool,
}

impl<'l, 'a> Lookout<'l, 'a> {
    pub fn new(workspace: &'l mut Workspace<'a>, asker: Option<&'l Asker<'a>>) -> Self {
        Self {
            workspace,
            asker,
            awaits_first_answer: false,
            tracking: None,
            wanted: None,
            derived: Derived::default(),
        }
    }

    pub fn look(&mut self, wait: &Wait) -> anyhow::Result<Sight> {
        let _span = trace::span(|| "a look".to_owned());
        self.reload()?;
        let refs = self.refs(wait.condition.branch())?;
        let subject = match &wait.condition {
            Condition::TrunkMoved => SubjectSight::Trunks,
            Condition::Free { path, waiter } => self.claims(path, waiter),
            Condition::Task(id) => {
                let grounds = format!("{:?}", (&refs, self.workspace.trunk_tip(), wait.memory.task_found));
                let mut subject =
                    self.derived.get(grounds, || task(self.workspace, id, &refs, &wait.memory))?;
                // The checkout and the board change without any ref moving.
                if let SubjectSight::Task(standings, reuse) = &mut subject {
                    *reuse = number_reuse::find(self.workspace, id, standings)?;
                }
                subject
            }
            Condition::Landed(branch) if branch.name == refs.trunk_name => {
                SubjectSight::Refused(Box::new(cannot_await::trunk_itself(&branch.name)))
            }
            Condition::Landed(branch) if let Some(id) = self.work_id(branch) => self.work(&id, &refs)?,
            Condition::Turn(work) => turn::look(self.workspace, work)?,
            Condition::Green(branch) | Condition::Landed(branch) => self.branch(branch, &refs, wait)?,
        };
        Ok(Sight { trunks: refs.trunks, doubt: refs.doubt, subject })
    }

    /// Reads the stored answers, of which none from before this call counts.
    fn reload(&mut self) -> anyhow::Result<()> {
        let outcome = self.asker.map(Asker::outcome);
        self.awaits_first_answer = matches!(outcome, Some(None));
        let workspace = &mut *self.workspace;
        workspace.answer = outcome.clone().flatten().and_then(Result::ok);
        workspace.reload()?;
        let doubt = match outcome {
            Some(None) => "the remote has not answered yet".to_owned(),
            Some(Some(Err(fault))) => format!("the remote cannot be asked: {fault}"),
            _ => return Ok(()),
        };
        if workspace.remotes.trunk.remote().is_some() {
            let last = workspace.trunk.latest().map(|(trunk, at)| (trunk.clone(), at));
            workspace.trunk = Known::Unverified { reason: doubt.clone(), last };
        }
        if workspace.remotes.board_remote().is_some() {
            workspace.view.answer = Known::unverified(doubt);
            workspace.view.terms.only_clone = Some(workspace.remotes.clone.clone());
        }
        Ok(())
    }

    fn refs(&mut self, branch: Option<&NamedBranch>) -> anyhow::Result<AwaitedRefs> {
        let workspace = &*self.workspace;
        let (trunk_name, remote) = (trunk_name(workspace)?, workspace.remotes.trunk.remote());
        let local = |name: &str| format!("refs/heads/{name}");
        let tracking = |name: &str| format!("refs/remotes/{}/{name}", remote.unwrap_or_default());
        let name = branch.map_or(&trunk_name, |branch| &branch.name);
        let names = [local(&trunk_name), local(name), tracking(&trunk_name), tracking(name)];
        let found: BTreeMap<String, CommitId> = match trunk_name.is_empty() && branch.is_none() {
            true => BTreeMap::new(),
            false => workspace.repo.refs(&names.each_ref().map(String::as_str))?.into_iter().collect(),
        };
        let [local_trunk, local, tracked_trunk, tracking] =
            names.map(|name| found.get(name.as_str()).cloned());
        // A push or a fetch in this clone shows that the remote has changed.
        let tracked = vec![tracked_trunk, tracking.clone()];
        if self.tracking.replace(tracked.clone()).is_some_and(|before| before != tracked) {
            self.asker.inspect(|asker| asker.urge());
        }
        let authority = workspace.trunk.observed().map(|trunk| TrunkSight {
            label: trunk.label(),
            tip: trunk.tip.clone(),
            role: Role::Authority,
        });
        let copy = local_trunk
            .filter(|_| workspace.remotes.trunk != Authority::Local)
            .map(|tip| TrunkSight { label: trunk_name.to_string(), tip: Some(tip), role: Role::LocalCopy });
        let exempt =
            branch.map(|branch| exempt_base(workspace, &branch.name, local.as_ref())).transpose()?.flatten();
        Ok(AwaitedRefs {
            trunks: authority.into_iter().chain(copy).chain(exempt).collect(),
            doubt: workspace.trunk.reason().map(str::to_owned),
            local: local.filter(|_| branch.is_some_and(|branch| branch.remote.is_none())),
            is_early: self.awaits_first_answer,
            trunk_name,
            tracking,
        })
    }

    fn branch(
        &mut self,
        branch: &NamedBranch,
        refs: &AwaitedRefs,
        wait: &Wait,
    ) -> anyhow::Result<SubjectSight> {
        let (repo, has_remote) = (self.workspace.repo, self.workspace.remotes.trunk.remote().is_some());
        let listed = if has_remote { self.workspace.remotes.refs()? } else { Default::default() };
        let mut remote = None;
        if let Some(tip) = listed.heads.get(&branch.name) {
            let is_here =
                [&refs.local, &refs.tracking].contains(&&Some(tip.clone())) || repo.commit(tip)?.is_some();
            remote = Some((tip.clone(), is_here));
            if !is_here {
                self.want(tip);
            }
        }
        let (name, memory) = (&branch.name, &wait.memory);
        let awaited = AwaitedBranch {
            workspace: self.workspace,
            name,
            refs,
            listed: &listed,
            remote: &remote,
            condition: &wait.condition,
            memory,
        };
        let mut subject = self.derived.get(awaited.grounds(), || awaited.subject())?;
        if let (SubjectSight::Branch(seen), Condition::Green(_)) = (&mut subject, &wait.condition)
            && matches!(seen.gate, Gate::Passed(_))
            && refs.local.as_ref() == Some(&seen.tip.commit)
        {
            seen.gate = recheck(repo, name, &seen.tip.commit)?.unwrap_or(seen.gate.clone());
        }
        Ok(subject)
    }

    /// Returns the name that was typed for a branch, if it is the id of work on the board.
    fn work_id(&self, branch: &NamedBranch) -> Option<WorkId> {
        let id = WorkId::from(branch.name.as_str());
        self.workspace.view.board.work(&id).map(|work| work.id.clone())
    }

    /// Work that is not pushed has no commits here, so the board decides.
    fn work(&self, id: &WorkId, refs: &AwaitedRefs) -> anyhow::Result<SubjectSight> {
        let workspace = &*self.workspace;
        if let Some(reason) = workspace.view.answer.reason().or(refs.doubt.as_deref()) {
            return Ok(SubjectSight::Unverified(format!("work {id} is unverified: {reason}")));
        }
        let board = close::board_after_survey(workspace, |work| work.id == *id)?;
        let Some(work) = board.work(id) else {
            return Ok(SubjectSight::Unverified(format!("work {id} has just left the board")));
        };
        Ok(match work.stage {
            Stage::Open | Stage::InReview => SubjectSight::Work(work.label(), None),
            Stage::Gone => SubjectSight::Refused(Box::new(cannot_await::gone(work))),
            Stage::Landed => {
                let targets = workspace.targets();
                let bound = targets.bound(work.target.clone())?;
                let label = targets.label(&bound).unwrap_or_else(|| refs.trunk_name.to_string());
                let role = if work.target.branch().is_some() { Role::Exempt } else { Role::Authority };
                SubjectSight::Work(work.label(), Some(TrunkSight { label, tip: bound.tip, role }))
            }
        })
    }

    /// Another waiter's round lists every branch, but fetches only its own.
    fn want(&mut self, tip: &CommitId) {
        let poll = self.workspace.policy.awaiting.poll;
        let is_asked = self.wanted.as_ref().is_some_and(|(asked, at)| asked == tip && at.elapsed() < poll);
        if let Some(asker) = self.asker.filter(|_| !is_asked && !self.awaits_first_answer) {
            self.wanted = Some((tip.clone(), Instant::now()));
            asker.urge();
        }
    }

    fn claims(&self, path: &RepoPath, waiter: &str) -> SubjectSight {
        let (view, wanted) = (&self.workspace.view, Wanted::Path(path.clone()));
        let mut terms = view.terms.clone();
        // A lease may have been renewed since the answer, so it must have run out by then.
        terms.now = view.answer.latest().map_or(terms.now, |((), at)| at.min(terms.now));
        let holders = view.holdings().holders(&wanted, &view.target);
        let is_holders = |work: &Work| holders.iter().any(|hold| hold.worker() == work.session);
        let board = match close::board_after_survey(self.workspace, is_holders) {
            Ok(board) => board,
            Err(fault) => return SubjectSight::Unverified(fault.to_string()),
        };
        match (Holdings::new(&board, &terms).conflicts(waiter, &wanted, &view.target), view.answer.reason()) {
            (none, Some(reason)) if none.is_empty() => {
                SubjectSight::Unverified(format!("the board is unverified: {reason}"))
            }
            (conflicts, _) => SubjectSight::Claims(conflicts),
        }
    }
}

/// Until the remote has ever answered, the clone's own idea of its trunk serves. Empty if it has none.
fn trunk_name(workspace: &Workspace) -> anyhow::Result<BranchName> {
    let known = workspace.last_trunk().map(|trunk| trunk.branch.as_str()).or(workspace
        .policy
        .trunk
        .branch
        .as_deref());
    let (None, Some(remote)) = (known, workspace.remotes.trunk.remote()) else {
        return Ok(known.map(BranchName::from).unwrap_or_default());
    };
    let folder = format!("refs/remotes/{remote}/");
    let default = workspace.repo.git(["symbolic-ref", "-q", &format!("{folder}HEAD")]).optional()?;
    if let Some(name) = default.as_ref().and_then(|name| name.strip_prefix(&folder)) {
        return Ok(name.into());
    }
    let guess = workspace.remotes.local_trunk()?.map(|trunk| trunk.branch).unwrap_or_default();
    Ok(if crate::domain::facts::Trunk::USUAL.contains(&guess.as_str()) {
        guess
    } else {
        BranchName::default()
    })
}

/// The exempt branch that the awaited one is bound for, on which it lands as others do on the trunk.
fn exempt_base(
    workspace: &Workspace,
    name: &BranchName,
    local: Option<&CommitId>,
) -> anyhow::Result<Option<TrunkSight>> {
    if workspace.trunk.observed().is_none() {
        return Ok(None);
    }
    let targets = workspace.targets();
    let listing = workspace.remotes.refs()?;
    if targets.listed_bases(&listing).is_none_or(|bases| bases.exempt.is_empty())
        || targets.of_base(name).is_some()
    {
        return Ok(None);
    }
    let tip = local.or(listing.heads.get(name)).filter(|tip| workspace.repo.has(tip));
    let Some(bound) = where_bound(workspace, name, tip, local.is_some())? else { return Ok(None) };
    let label = targets.label(&bound).filter(|_| bound.target.branch().is_some());
    Ok(label.map(|label| TrunkSight { label, tip: bound.tip, role: Role::Exempt }))
}

/// Returns where the awaited branch is bound. `None` if neither its tip nor a record of it is here.
pub(super) fn where_bound(
    workspace: &Workspace,
    name: &BranchName,
    tip: Option<&CommitId>,
    is_local: bool,
) -> Answer<Option<Bound>> {
    let record = workspace.view.board.work.iter().rfind(|work| work.is_called(name) && work.has_commits());
    match (record, tip) {
        // Once it has landed, ancestry no longer tells where it was bound.
        (Some(work), _) if tip.is_none() || work.tip() == tip => {
            workspace.targets().bound(work.target.clone()).map(Some)
        }
        (_, Some(tip)) => workspace.targets().of_other(name, tip, is_local).map(Some),
        (_, None) => Ok(None),
    }
}

/// What keeps a receipt for `tip` from counting, in the worktrees that have the branch.
fn recheck(repo: &Repo, branch: &BranchName, tip: &CommitId) -> anyhow::Result<Option<Gate>> {
    for worktree in repo.worktrees()? {
        match worktree.branch {
            Some(name) if name == *branch => {
                let dirty = Repo::open_other(&worktree.path)?.dirty_paths()?;
                if !dirty.is_empty() {
                    return Ok(Some(Gate::Dirty(dirty)));
                }
            }
            None if Repo::open_at_top(&worktree.path)
                .is_ok_and(|other| other.rebased_branch().as_deref() == Some(branch)) =>
            {
                return Ok(Some(Gate::Rebasing));
            }
            _ => {}
        }
    }
    // A commit made since the tip was read leaves a clean tree too.
    Ok(repo.branch_tip(branch)?.is_some_and(|now| now != *tip).then(|| Gate::Outdated(tip.clone())))
}

fn task(
    workspace: &Workspace,
    id: &str,
    refs: &AwaitedRefs,
    memory: &Memory,
) -> anyhow::Result<SubjectSight> {
    let load = |snapshot| workplans::load(workspace.repo, &workspace.policy, snapshot);
    let (mut standings, mut searched) = (Vec::new(), Vec::new());
    for trunk in &refs.trunks {
        let Some(tip) = &trunk.tip else { continue };
        // A local trunk that is merely behind may show a task as done that has been opened again.
        if let Some(newer) = workspace.trunk_tip().filter(|newer| *newer != tip)
            && workspace.repo.is_ancestor(tip, newer)?
        {
            continue;
        }
        let corpus = load(Snapshot::Commit(tip))?;
        let was_here = trunk.role == Role::Authority && memory.meant_task == Some(MeantTask::OnTrunk);
        if was_here && corpus.lacks_for_certain(id) {
            return Ok(SubjectSight::Refused(Box::new(cannot_await::removed(id, &trunk.label))));
        }
        if corpus.find(id).found().is_some() {
            standings.extend(corpus.standing(id).map(|standing| (trunk.clone(), standing)));
        }
        searched.push(corpus);
    }
    if !standings.is_empty() || memory.task_found {
        return Ok(SubjectSight::Task(standings, Reuse::NotSeen));
    }
    let here = load(Snapshot::WorkTree)?;
    if here.find(id).found().is_some() {
        return Ok(SubjectSight::Task(standings, Reuse::NotSeen));
    }
    if let Some(doubt) = &refs.doubt {
        return Ok(SubjectSight::Unverified(format!(
            "{id} is not known here, and the trunk is unverified: {doubt}"
        )));
    }
    searched.push(here);
    let ambiguous = searched.iter().find(|corpus| matches!(corpus.find(id), Target::Ambiguous(_)));
    let gap = || searched.iter().find_map(|corpus| corpus.gaps.last().cloned());
    let unreadable = || searched.iter().find_map(Corpus::unreadable_place);
    let trace = ambiguous.and_then(|corpus| corpus.standing(id)?.not_ready).or_else(gap).or_else(unreadable);
    let items = searched.iter().flat_map(|corpus: &Corpus| corpus.plans().chain(corpus.tasks()));
    let absence = Absence { others: items.map(|item| item.name()).collect(), trace };
    Ok(SubjectSight::Refused(Box::new(cannot_await::missing(&Condition::Task(id.to_owned()), &absence))))
}
