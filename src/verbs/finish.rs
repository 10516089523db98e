use crate::domain::board::op::Activity;
use crate::domain::board::publish::OwnWork;
use crate::domain::work::details::Consent;
use crate::verbs::shared::collisions::look;
use crate::verbs::shared::session::{following, own_work};
use std::sync::mpsc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::board::Edit;
use crate::domain::change::FileChange;
use crate::domain::facts::joining::Joining;
use crate::domain::finding::Finding;
use crate::domain::finding::Trait;
use crate::domain::note::Note;
use crate::domain::rules::gate_failed;
use crate::domain::{CommitId, time};
use crate::host::process::Exit;
use crate::host::{self, gate};
use crate::verbs::Surface;
use crate::verbs::shared::facts;
use crate::verbs::shared::judge::checkout;
use crate::verbs::shared::position;
use crate::verbs::shared::session::close;
use crate::verbs::shared::session::write;
use crate::verbs::shared::session::write::Written;
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// Check, run the gate, record a receipt, release the claims and close the session
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Finish {
    /// Close the session with no check, gate or receipt
    #[arg(long)]
    pub abandon: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Finished {
    #[serde(flatten)]
    pub joining: Joining,
    /// Whether this call closed a session.
    pub closed: bool,
    /// Whether the other clones can see that yet.
    pub published: bool,
    /// The commit on which the gate passed.
    pub receipt: Option<CommitId>,
}

impl Verb for Finish {
    const NAME: &'static str = "finish";
    const INTERRUPTIBLE: bool = true;
    type Data = Finished;

    fn run(self, call: &Call) -> anyhow::Result<Report<Finished>> {
        let workspace = &mut Workspace::remembered(call)?;
        workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
        let me = workspace.view.worker.id.clone();
        following::follow_checkout(workspace)?;
        close::end_work_promptly(workspace, |work| work.session != me)?;
        let position = position::of_checkout(workspace)?;
        let (mut findings, mut files, mut receipt) = (Vec::new(), Vec::new(), None);
        if !self.abandon {
            (findings, files) = checkout::working(workspace, &position, true)
                .map(|(verdict, files)| (verdict.findings, files))?;
            let look = look::at_command(workspace, &look::Scope::default(), true);
            findings.extend(look::findings(workspace, &look, |_| true));
            if !findings.iter().any(Finding::refuses) {
                match run_gate(workspace)? {
                    None => receipt.clone_from(&workspace.head.commit),
                    Some(failure) => findings.extend(workspace.policy.enforce([failure])),
                }
            }
        }
        anyhow::ensure!(!call.cancel.is_cancelled(), "interrupted; the session is still open");
        let (mut closed, mut not_yet) = (false, false);
        let mut published = false;
        if findings.iter().any(Finding::refuses) {
            write::renew_lease(workspace, &write::plain_status(workspace, Some(&position)))?;
        } else {
            let had_session = workspace.view.session().is_some();
            // Their repairs need the session that is about to close.
            findings.retain(|finding| !finding.is(Trait::RepairNeedsSession));
            let elsewhere = workspace
                .view
                .session()
                .and_then(|session| workspace.view.board.current_work(session)?.branch.as_ref())
                .filter(|branch| workspace.head.branch.as_ref() != Some(branch));
            workspace.notes.extend(
                elsewhere
                    .filter(|_| receipt.is_some())
                    .map(|branch| Note::ReceiptForHead(branch.to_string())),
            );
            let (edit, work) = if self.abandon {
                let mut work = own_work::in_checkout(workspace, Activity::Seen);
                work.details.consent = Consent::Withdrawn;
                (Edit::Abandon, work)
            } else {
                (Edit::Finish { receipt: receipt.clone() }, finished_work(workspace, &files))
            };
            let status = write::status(workspace, Some(&position), work);
            match write::submit(workspace, edit, &status)? {
                Written::Done { published: has_arrived, .. } => {
                    closed = had_session;
                    published = has_arrived;
                }
                other => {
                    not_yet = matches!(other, Written::Contested);
                    workspace.notes.extend(receipt.take().map(|_| Note::NoReceipt));
                }
            }
        }
        if closed && self.abandon {
            look::at_command(workspace, &look::Scope::default(), true);
        }
        let joining = facts::joining(workspace, &position)?;
        Ok(Report { not_yet, ..workspace.report(Finished { joining, closed, published, receipt }, findings) })
    }
}

/// Returns the work in the checkout, pushed or not, with `files` as its latest change.
fn finished_work(workspace: &Workspace, files: &[FileChange]) -> OwnWork {
    let mut work = own_work::shown(workspace, Activity::Changed);
    if let Some(tip) = &workspace.head.commit {
        own_work::add_change(workspace, &mut work, files);
        work.changed.clear();
        own_work::describe(
            workspace,
            &mut work,
            tip,
            workspace.bound.as_ref().ok().and_then(|bound| bound.tip.as_ref()),
        );
    }
    work
}

/// `None` if the gate passed on exactly HEAD.
fn run_gate(workspace: &mut Workspace) -> anyhow::Result<Option<Finding>> {
    let (repo, call, gate) = (workspace.repo, workspace.call, workspace.policy.gate.clone());
    let intent = workspace.view.session().map_or("Finish the work", |session| &session.intent).to_owned();
    if let Some(mistake) = workspace.policy.mistakes.iter().find(|mistake| mistake.hides_gate) {
        return Ok(Some(gate_failed::impossible(&format!(
            "[gate] cannot be read until line {} of policy.toml is mended",
            mistake.line
        ))));
    }
    if let Some(operation) = repo.operation_in_progress()? {
        return Ok(Some(gate_failed::in_progress(operation)));
    }
    let unmerged = repo.unmerged_paths()?;
    if !unmerged.is_empty() {
        return Ok(Some(gate_failed::unresolved(&unmerged)));
    }
    let stale = repo.stale_submodules()?;
    if !stale.is_empty() {
        return Ok(Some(gate_failed::stale_submodules(&stale)));
    }
    match repo.dirty_paths()? {
        dirty if !dirty.is_empty() => {
            let theirs = dirty.iter().find_map(|path| Some((path, workspace.view.roommate_holding(path)?)));
            return Ok(Some(match theirs {
                Some((path, other)) => gate_failed::shared(path, &other.name),
                None => gate_failed::dirty(&repo.uncommitted(dirty)?, &intent),
            }));
        }
        _ if workspace.head.commit.is_none() => {
            return Ok(Some(gate_failed::impossible("there is no commit yet")));
        }
        _ if gate.commands.is_empty() => return Ok(None),
        _ => {}
    }
    for command in &gate.commands {
        call.progress.status(&format!("gate: {command}"));
        let run =
            || gate::run(repo, command, gate.timeout, &call.cancel, |output| call.progress.relay(output));
        let (exit, mut output) = while_beating(workspace, run)?;
        let how = match exit {
            Exit::Code(0) => continue,
            Exit::Code(code) => format!("exited with {code}"),
            Exit::TimedOut => format!("ran longer than {}", time::exact(gate.timeout)),
            Exit::Signalled | Exit::Cancelled => "was killed".to_owned(),
        };
        // On the command line the output has just gone by.
        output.retain(|_| call.surface != Surface::Cli);
        return Ok(Some(gate_failed::failed(command, &how, &output)));
    }
    workspace.ask(workspace.policy.trunk.fetch_timeout, None)?;
    Ok(match repo.dirty_paths()? {
        _ if repo.head()? != workspace.head => Some(gate_failed::moved()),
        dirty if !dirty.is_empty() => Some(
            gate_failed::dirty(&repo.uncommitted(dirty)?, &intent)
                .hint("this appeared while the gate ran; ignore it in git if the gate made it"),
        ),
        _ => None,
    })
}

/// A running gate is work, so the lease is renewed for as long as it takes.
fn while_beating<T: Send>(
    workspace: &mut Workspace,
    work: impl FnOnce() -> host::Result<T> + Send,
) -> anyhow::Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || sender.send(work()).ok());
        loop {
            workspace.reload()?;
            write::renew_lease(workspace, &write::plain_status(workspace, None))?;
            match receiver.recv_timeout((workspace.view.terms.heartbeat / 2).max(Duration::from_millis(100)))
            {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                outcome => return Ok(outcome??),
            }
        }
    })
}
