//! Finds the commit that `update` brings in, and has git fetch it into the user's repository.

use anyhow::{anyhow, bail};

use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::work::History;
use crate::domain::{CommitId, short};
use crate::host::git::Repo;
use crate::host::remote::AskOutcome;
use crate::verbs::Failure;
use crate::verbs::shared::workspace::Workspace;

/// A commit that the user's repository has, with all that it needs.
pub struct Incoming {
    pub commit: CommitId,
    /// Its name in messages.
    pub label: String,
    /// The newest commit of the checkout that the trunk once had and has since dropped.
    pub dropped: Option<CommitId>,
}

/// The trunk's remote followed by a slash, or nothing if the clone has no remote.
fn remote_prefix(workspace: &Workspace) -> String {
    workspace.remotes.trunk.remote().map(|remote| format!("{remote}/")).unwrap_or_default()
}

/// The tip of the trunk.
pub fn trunk(workspace: &mut Workspace) -> anyhow::Result<Incoming> {
    let Some(trunk) = workspace.last_trunk().cloned() else {
        bail!("the trunk is unverified: {}", workspace.trunk.reason().unwrap_or("it has never answered"));
    };
    let label = trunk.label();
    let listed = trunk.tip.ok_or_else(|| anyhow!("{label} has no commit yet"))?;
    let Some(remote) = &trunk.remote else {
        return Ok(Incoming { commit: listed, label, dropped: None });
    };
    let branch = RemoteBranch { remote, name: &trunk.branch, listed: &listed };
    let commit = branch.obtain(workspace, Action::Update { from: None })?;
    note_if_unverified(workspace, &label);

    let repo = workspace.repo.without_mirror();
    if repo.commit(&branch.tracking_ref())?.as_ref() != Some(&commit) {
        return Ok(Incoming { commit, label, dropped: None });
    }
    let head = workspace.head.commit.as_ref();
    let dropped = match head.and_then(|head| repo.fork_point(&branch.tracking_ref(), head)) {
        Some(fork_point) if !repo.is_ancestor(&fork_point, &commit)? => Some(fork_point),
        _ => None,
    };
    Ok(Incoming { commit, label, dropped })
}

/// The branch or commit that `from` names, here or on the trunk's remote.
pub fn named(workspace: &mut Workspace, from: &str) -> anyhow::Result<Incoming> {
    let commit = match workspace.remotes.trunk.remote() {
        Some(remote) => named_with_remote(workspace, remote, from)?,
        None => resolve(&workspace.repo.without_mirror(), from)?,
    };
    let commit = commit.ok_or_else(|| anyhow!("`{from}` is no branch or commit, here or on the remote"))?;
    // A commit id means the same whatever the remote says.
    if workspace.remotes.trunk.remote().is_some() && !commit.starts_with(from) {
        note_if_unverified(workspace, from);
    }
    let label = if commit == from { short(from) } else { from }.to_owned();
    Ok(Incoming { commit, label, dropped: None })
}

fn named_with_remote(workspace: &Workspace, remote: &str, from: &str) -> anyhow::Result<Option<CommitId>> {
    let repo = workspace.repo.without_mirror();
    let name = from.strip_prefix(&remote_prefix(workspace)).unwrap_or(from);
    let again = Action::Update { from: Some(from.to_owned()) };
    let doubt = workspace.trunk.reason();

    if let Some(listed) = workspace.remotes.refs()?.heads.get(name) {
        let local = if from == name { resolve(&repo, from)? } else { None };
        // A local branch of that name wins only if it has something that the remote's lacks.
        return match (local, RemoteBranch { remote, name, listed }.obtain(workspace, again)) {
            (Some(local), Ok(pushed)) if !repo.is_ancestor(&local, &pushed)? => Ok(Some(local)),
            (Some(local), Err(_)) if doubt.is_some() => Ok(Some(local)),
            (_, pushed) => pushed.map(Some),
        };
    }

    // `await` names a commit by its id, and only our mirror may have it.
    match (resolve(workspace.repo, from)?, doubt) {
        (Some(commit), _) if repo.owns(&commit)? => Ok(Some(commit)),
        (Some(commit), _) => fetch(workspace, remote, &commit).map(Some).map_err(|cause| {
            let repair = vec![Action::git(["fetch", remote, &commit]), again];
            Failure::mended_by(repair, format!("cannot fetch {from}: {cause}"))
        }),
        (None, None) => Ok(None),
        (None, Some(reason)) => Err(Failure::mended_by(
            vec![Action::git(["fetch", remote]), Action::Update { from: Some(format!("{remote}/{name}")) }],
            format!("`{from}` is no branch or commit here, and the remote is unverified: {reason}"),
        )),
    }
}

/// Our advice names branches, so a branch goes before a tag of the same name.
fn resolve(repo: &Repo, revision: &str) -> anyhow::Result<Option<CommitId>> {
    match repo.branch_tip(&revision.into())? {
        Some(tip) => Ok(Some(tip)),
        None => Ok(repo.commit(revision)?),
    }
}

fn note_if_unverified(workspace: &mut Workspace, label: &str) {
    if let Some(reason) = workspace.trunk.reason() {
        workspace.notes.push(Note::AsLastFetched(label.to_owned(), reason.to_owned()));
    }
}

/// Fetches a ref or a commit. A remote that has just failed to answer is not tried again.
fn fetch(workspace: &Workspace, remote: &str, source: &str) -> anyhow::Result<CommitId> {
    if let Some(reason) = workspace.trunk.reason() {
        bail!("{reason}");
    }
    workspace.call.progress.status(&format!("fetching from {remote}"));
    let timeout = workspace.policy.trunk.refresh_timeout;
    Ok(workspace.repo.fetch(remote, source, timeout, &workspace.call.cancel)?)
}

struct RemoteBranch<'a> {
    remote: &'a str,
    name: &'a str,
    /// Its tip when the remote last answered.
    listed: &'a CommitId,
}

impl RemoteBranch<'_> {
    fn tracking_ref(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.name)
    }

    /// Returns the branch's tip, fetching it if need be. While the remote is unverified, returns the newest tip that
    /// the user's repository has. `again` is the `update` to run after the user has fetched by hand.
    fn obtain(&self, workspace: &Workspace, again: Action) -> anyhow::Result<CommitId> {
        let tracked = workspace.repo.without_mirror().commit(&self.tracking_ref())?;
        if workspace.answer == Some(AskOutcome::Served) && tracked.as_ref() == Some(self.listed) {
            return Ok(self.listed.to_owned());
        }
        let source = format!("refs/heads/{}", self.name);
        let cause = match fetch(workspace, self.remote, &source) {
            Ok(commit) => return Ok(commit),
            Err(cause) => cause,
        };
        if let Some(commit) = self.already_fetched(workspace, tracked)? {
            return Ok(commit);
        }
        // The user's own git shows the whole error, has no deadline, and may ask for a password.
        let repair = vec![Action::git(["fetch", self.remote, &source]), again];
        Err(Failure::mended_by(repair, format!("cannot fetch {}/{}: {cause}", self.remote, self.name)))
    }

    /// The tip to go on with when nothing can be fetched, if there is one. `tracked` is the tracking ref's commit.
    fn already_fetched(
        &self,
        workspace: &Workspace,
        tracked: Option<CommitId>,
    ) -> anyhow::Result<Option<CommitId>> {
        let repo = workspace.repo;
        let has_listed = repo.owns(self.listed)?;
        let Some(tracked) = tracked else { return Ok(has_listed.then(|| self.listed.to_owned())) };
        let is_verified = workspace.trunk.reason().is_none();
        if is_verified && !has_listed {
            return Ok(None);
        }
        // Our mirror may lack the history to tell. Then the tracking ref counts, as it does for git.
        let is_outdated = tracked != *self.listed && repo.is_ancestor(&tracked, self.listed) == Ok(true);
        if has_listed && (is_verified || is_outdated) {
            return Ok(Some(self.listed.to_owned()));
        }
        // To say "up to date" would be wrong when later commits are known to exist.
        let is_in_checkout = match &workspace.head.commit {
            Some(head) => repo.is_ancestor(&tracked, head)?,
            None => false,
        };
        Ok(if is_outdated && is_in_checkout { None } else { Some(tracked) })
    }
}
