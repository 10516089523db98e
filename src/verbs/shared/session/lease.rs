//! Renews a lease in the foreground, where a background job would end with its command, as in an agent's sandbox.

use std::time::Duration;

use super::write;
use crate::domain::board::State;
use crate::domain::note::Note;
use crate::domain::time;
use crate::verbs::shared::workspace::Workspace;

/// Sends a heartbeat that is due on its way, so that it travels while the remote is asked.
pub fn begin_renewal(workspace: &mut Workspace) -> anyhow::Result<()> {
    let view = &workspace.view;
    // After a lapse, only the remote knows what the session still holds.
    if workspace.jobs_may_die
        && view.session().is_some_and(|session| view.terms.state(session) != State::Expired)
    {
        write::renew_lease(workspace, &write::plain_status(workspace, None))?;
        if unrenewed_for(workspace).is_some() && workspace.view.is_writable() {
            // A fault here shows in `complete_renewal`.
            let _ = workspace.remotes.publish_within(Duration::ZERO, &workspace.call.cancel, |_| false);
        }
    }
    Ok(())
}

/// Waits for a queued heartbeat to be published: for `patience`, or for `fetch_timeout` once half of the lease is gone.
pub fn complete_renewal(workspace: &mut Workspace, patience: Duration) -> anyhow::Result<()> {
    let Some(silence) = unrenewed_for(workspace) else { return Ok(()) };
    // A remote that has just failed is left alone for a minute, as by every hook.
    if !workspace.view.is_writable() && (workspace.answer.is_none() || workspace.view.unwritable.is_some()) {
        return Ok(());
    }
    let (view, timeout) = (&workspace.view, workspace.policy.trunk.fetch_timeout);
    let (lease, heartbeat, due) =
        (view.terms.lease, view.terms.heartbeat, view.session().map(|session| session.seen));
    let is_near_expiry = |silence: &Duration| (lease / 2..lease).contains(silence);
    let patience = if is_near_expiry(&silence) { patience.max(timeout) } else { patience };
    let outcome = workspace.remotes.publish_within(patience, &workspace.call.cancel, |ledger| {
        let published = ledger.known.open_session(&view.worker.id).zip(due);
        published.is_none_or(|(session, due)| time::since(due, session.seen) < heartbeat)
    });
    workspace.notes.extend(outcome.err().map(|fault| Note::NotUpdated(fault.to_string())));
    workspace.reload()?;
    // A failure is news already.
    let silence =
        unrenewed_for(workspace).filter(|silence| is_near_expiry(silence) && workspace.view.is_writable());
    workspace.notes.extend(silence.map(|silence| Note::LeaseNotRenewed(lease - silence)));
    Ok(())
}

/// How long the session has been silent as others see it, if its renewal is due and only we can see to it.
fn unrenewed_for(workspace: &Workspace) -> Option<Duration> {
    let view = &workspace.view;
    let (session, published) = (view.session()?, view.published_seen?);
    let is_ours =
        workspace.jobs_may_die && !workspace.call.offline && workspace.remotes.board_remote().is_some();
    (is_ours && time::since(session.seen, published) >= view.terms.heartbeat)
        .then(|| time::since(view.terms.now, published))
}
