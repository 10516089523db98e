//! What the four facts and the briefing are derived from.

use std::collections::HashSet;

use crate::domain::board::view::{OpenWork, SessionView};
use crate::domain::facts::joining::{self, Evidence, Joining};
use crate::domain::facts::{self, Position};
use crate::domain::note::Note;
use crate::domain::tasks::{Corpus, Offer};
use crate::host::workplans::{self, Snapshot};
use crate::host::{logbook, presence};
use crate::verbs::shared::workspace::Workspace;

/// The workplans as they are in the work tree. If they cannot be read, that is noted and there are none.
pub fn workplans(workspace: &mut Workspace) -> Corpus {
    workplans::load(workspace.repo, &workspace.policy, Snapshot::WorkTree).unwrap_or_else(|fault| {
        workspace.notes.push(Note::WorkplansUnread(fault.to_string()));
        Corpus::new(Vec::new())
    })
}

/// The trunk's workplans, if they can be read whole.
pub fn trunk_workplans(workspace: &Workspace, here: &Corpus) -> Option<Corpus> {
    workplans::load(workspace.repo, &workspace.policy, Snapshot::Commit(workspace.trunk_tip()?)).ok().filter(
        |trunk| trunk.gaps.iter().all(|gap| here.gaps.contains(gap)) || trunk.tasks().next().is_some(),
    )
}

/// The trunk decides what is on offer, however old the checkout is. Tasks that the checkout has made are added.
pub fn offers(workspace: &Workspace, here: &Corpus) -> Vec<Offer> {
    let Some(trunk) = trunk_workplans(workspace, here) else { return here.ready() };
    let mut own = here.ready();
    leave_out(&mut own, &trunk);
    // Those that were there when it forked have been deleted on the trunk.
    if let Some(forked) = (!own.is_empty()).then(|| forked_workplans(workspace)).flatten() {
        leave_out(&mut own, &forked);
    }
    let named_here =
        |offer: Offer| Offer { id: here.standing(&offer.claim).map_or(offer.id, |task| task.id), ..offer };
    trunk
        .ready()
        .into_iter()
        .filter(|offer| here.standing(&offer.claim).is_none_or(|task| !task.terminal))
        .map(named_here)
        .chain(own)
        .collect()
}

fn leave_out(offers: &mut Vec<Offer>, corpus: &Corpus) {
    let known: HashSet<String> = corpus.tasks().map(|task| task.claim()).collect();
    offers.retain(|offer| !known.contains(&offer.claim));
}

fn forked_workplans(workspace: &Workspace) -> Option<Corpus> {
    let fork = workspace.repo.fork(workspace.head.commit.as_ref()?, workspace.trunk_tip()?).ok()??;
    workplans::load(workspace.repo, &workspace.policy, Snapshot::Commit(&fork)).ok()
}

/// What this worker could take.
pub fn unheld(workspace: &Workspace, workplans: &Corpus) -> Vec<OpenWork> {
    workspace.view.board.unheld(
        &offers(workspace, workplans),
        Some(&workspace.view.worker.id),
        &workspace.view.terms,
    )
}

pub fn evidence<'e>(
    workspace: &'e Workspace,
    position: &'e Position,
    unheld: &'e [OpenWork],
) -> anyhow::Result<Evidence<'e>> {
    let refs = workspace.remotes.refs()?;
    let newest_release =
        facts::newest_release(refs.tags.keys().map(String::as_str), &workspace.policy.trunk.release_tags);
    let (newest_release, presence) = (newest_release.map(str::to_owned), presence::observe(workspace.repo));
    Ok(Evidence {
        policy: &workspace.policy,
        position,
        view: &workspace.view,
        newest_release,
        presence,
        unheld,
    })
}

pub fn joining(workspace: &mut Workspace, position: &Position) -> anyhow::Result<Joining> {
    let workplans = workplans(workspace);
    Ok(joining::derive(&evidence(workspace, position, &unheld(workspace, &workplans))?))
}

/// The board's sessions, with what this clone's are in the middle of.
pub fn session_views(workspace: &Workspace) -> Vec<SessionView> {
    let mut views = workspace.view.board.session_views(&workspace.view.worker.id, &workspace.view.terms);
    let runs =
        if workspace.policy.awaiting.logbook { logbook::running(&workspace.repo.state) } else { Vec::new() };
    for run in runs {
        // A worker's open session comes before its records.
        if let Some(view) = views.iter_mut().find(|view| view.id == run.session) {
            view.running.get_or_insert(run.verb);
        }
    }
    views
}
