//! Looks at who lands before the checkout's work, for `await --turn`.

use crate::domain::awaiting::sight::{SubjectSight, TurnSight};
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::piece::Source;
use crate::verbs::shared::collisions::look::{self, Scope};
use crate::verbs::shared::session::close;
use crate::verbs::shared::workspace::Workspace;

/// `work` is the key of the work that was checked out when the wait began.
pub(super) fn look(workspace: &mut Workspace, work: &str) -> anyhow::Result<SubjectSight> {
    let unverified = |reason: String| Ok(SubjectSight::Unverified(reason));
    if look::own_key(workspace) != work {
        return unverified(format!("this wait is for {work}, which is not checked out here"));
    }
    if let Some(reason) = workspace.trunk.reason() {
        return unverified(format!("the remote's branches are unverified: {reason}"));
    }
    let has_board = workspace.policy.board.enabled && workspace.remotes.board_remote().is_some();
    if has_board && let Some(reason) = workspace.view.answer.reason() {
        return unverified(format!("unpushed work elsewhere is unverified: {reason}"));
    }
    look::await_branches(workspace, workspace.policy.trunk.fetch_timeout);
    close::in_view(workspace, |_| true);
    let scan = look::observe(workspace, &Scope::default());

    let before =
        scan.collisions.iter().filter(|collision| collision.goes_before_ours() && !collision.is_repeat);
    let mut ahead: Vec<String> = before.map(Collision::whose).collect();
    ahead.dedup();
    let gap = scan.unverified.first().map(|gap| format!("{}: {}", gap.what, gap.reason));
    // The next look may well do better. Any other gap lasts, and would make the wait endless.
    let is_passing = scan.has_failed || !workspace.remotes.unfetched()?.is_empty();
    if let Some(gap) = &gap
        && is_passing
        && ahead.is_empty()
    {
        return unverified(format!("not all work could be compared: {gap}"));
    }
    let with_target = scan.collisions.iter().filter(|collision| collision.source == Source::Trunk);
    let target = workspace.view.target.clone();
    Ok(SubjectSight::Turn(TurnSight { ahead, target, conflicts: with_target.cloned().collect(), gap }))
}
