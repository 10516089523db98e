//! How far each session is behind the trunk as it is now, and not as it was at the session's last heartbeat.

use std::collections::HashMap;

use crate::domain::CommitId;
use crate::domain::board::Session;
use crate::domain::work::{History, Target};
use crate::host::cache::Cache;
use crate::verbs::shared::workspace::Workspace;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distance {
    /// Counted from its branch, which is in this clone, or by the session itself from the same trunk.
    Now(usize),
    /// Its own count, and what the trunk has gained since. It may have pulled without telling the board.
    AtMost { counted: usize, gained: usize },
    /// Its own count, from a trunk that we cannot compare with ours.
    Then(usize),
}

/// By the id of each open session.
pub fn of_sessions(workspace: &Workspace) -> HashMap<String, Distance> {
    let (repo, trunk) = (workspace.repo, workspace.trunk.observed().and_then(|trunk| trunk.tip.as_ref()));
    let branches = repo.branches_and_tracking(None).map(|(local, _)| local).unwrap_or_default();
    let mut cache: Cache<Option<usize>> = Cache::open(&repo.state, "distances", 0);
    // `must_precede` tells a trunk that has grown from one that was rewritten, or is newer than ours.
    let mut lacking = |commit: &CommitId, must_precede: bool| {
        let trunk = trunk?;
        let key = format!("{commit} {trunk} {must_precede}");
        let count = || {
            let is_countable =
                !must_precede || repo.is_ancestor(commit, trunk).is_ok_and(|precedes| precedes);
            is_countable.then(|| repo.count_beyond(trunk, &[commit]).ok()).flatten()
        };
        if commit == trunk { Some(0) } else { *cache.get(&key).unwrap_or_else(|| cache.put(&key, count())) }
    };
    let mut distance = |session: &Session| {
        let is_here = session.clone == workspace.view.worker.clone && !repo.is_shallow();
        let work =
            workspace.view.board.current_work(session).filter(|work| is_here && work.target == Target::Trunk);
        let tip = work.and_then(|work| work.branch.as_ref()).and_then(|branch| branches.get(branch));
        if let Some(behind) = tip.and_then(|tip| lacking(tip, false)) {
            return Some(Distance::Now(behind));
        }
        let counted = session.behind?;
        Some(match session.trunk.as_ref().and_then(|then| lacking(then, true)) {
            Some(0) => Distance::Now(counted),
            Some(gained) => Distance::AtMost { counted, gained },
            None => Distance::Then(counted),
        })
    };
    let open = workspace.view.board.sessions.iter().filter(|session| session.is_open());
    open.filter_map(|session| Some((session.id.clone(), distance(session)?))).collect()
}
