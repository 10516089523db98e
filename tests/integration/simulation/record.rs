//! The simulation's own record of the truth. Nothing in it comes from the files that majordomus stores.
//!
//! Workers add lines and never remove one. Every line bears a *marker*, such as `private-line-17`, so a search finds
//! where it has gone.

use std::collections::{BTreeMap, BTreeSet};

use git2::Oid;

use super::Simulation;
use super::team::{ORIGIN, TRUNK};

const MARKER_PREFIX: &str = "private-line-";

pub type Lines = BTreeSet<String>;

/// A path, task or number that majordomus has granted.
pub struct Hold {
    pub worker: &'static str,
    /// The simulated time of the grant.
    pub since: i64,
}

#[derive(Default)]
pub struct Record {
    serial: usize,
    /// The lines that were written, and that nobody has thrown away on purpose.
    pub lines: Lines,
    /// The markers that somebody has pushed on purpose, each with the remote that it went to.
    pub shared: BTreeSet<(&'static str, String)>,
    /// The holds that nothing can have ended yet, by what is held.
    pub holds: BTreeMap<String, Hold>,
    /// Whether somebody has asked for a hold since the board was last checked.
    pub is_board_unchecked: bool,
    /// The first commit of each long-lived branch besides the trunk. No other long-lived branch ever gets that commit.
    pub first_commits: BTreeMap<String, Oid>,
    /// The workers that have had work for another branch than the trunk. Their path claims may overlap with others'.
    pub off_trunk_workers: BTreeSet<&'static str>,
    /// Each commit at which a branch of that name has stood, in any repository.
    pub former_tips: BTreeMap<String, BTreeSet<Oid>>,
    /// The tips of the branches that the host has landed.
    pub landed_tips: BTreeSet<Oid>,
    /// The commits whose lines have been compared with their parents'.
    pub compared_commits: BTreeSet<Oid>,
    /// The objects of each remote that have been searched for markers.
    pub searched_objects: BTreeSet<(&'static str, Oid)>,
}

impl Record {
    /// Returns a number that this run has not used yet.
    pub fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    /// Records `count` new lines, and returns their marker.
    pub fn add_lines(&mut self, count: usize) -> String {
        let marker = format!("{MARKER_PREFIX}{}", self.next_serial());
        self.lines.extend((1..=count).map(|number| format!("{marker} {number}")));
        marker
    }

    /// Forgets the holds of a worker who does something that may end them.
    pub fn end_holds_of(&mut self, worker: &str) {
        self.holds.retain(|_, hold| hold.worker != worker);
    }

    pub fn long_lived_branches(&self) -> Vec<String> {
        self.first_commits.keys().cloned().chain([TRUNK.to_owned()]).collect()
    }
}

impl Simulation {
    /// Returns the long-lived branch that the work at `tip` is bound for.
    pub fn target_of(&self, tip: Oid) -> String {
        let ancestors = self.history.ancestors(tip);
        let found = self.record.first_commits.iter().find(|(_, first)| ancestors.contains(first));
        found.map_or(TRUNK, |(branch, _)| branch).to_owned()
    }

    /// Returns the target of the acting worker's checkout.
    pub fn own_target(&mut self) -> String {
        let head = self.history.head(self.worker().name);
        self.target_of(head)
    }

    /// Returns whether the acting worker's HEAD is a commit that its target lacks.
    pub fn has_unlanded_commits(&mut self) -> bool {
        let head = self.history.head(self.worker().name);
        let target = self.history.branches(ORIGIN)[&self.target_of(head)];
        !self.history.ancestors(target).contains(&head)
    }

    /// Records that somebody means to push `tip` to `remote`.
    pub fn share(&mut self, remote: &'static str, tip: Oid) {
        for line in self.history.commit(tip).lines.iter() {
            self.record.shared.extend(markers(line).into_iter().map(|marker| (remote, marker)));
        }
    }
}

/// Returns the lines of a file that workers wrote.
pub fn written_lines(content: &[u8]) -> Lines {
    let text = String::from_utf8_lossy(content);
    text.lines().filter(|line| line.starts_with(MARKER_PREFIX)).map(str::to_owned).collect()
}

/// Returns the markers that occur anywhere in `text`.
pub fn markers(text: &str) -> BTreeSet<String> {
    let marker = |after_prefix: &str| {
        let serial: String = after_prefix.chars().take_while(char::is_ascii_digit).collect();
        format!("{MARKER_PREFIX}{serial}")
    };
    text.split(MARKER_PREFIX).skip(1).map(marker).collect()
}
