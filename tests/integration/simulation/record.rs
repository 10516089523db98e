//! The simulation's own record of the truth. Nothing in it comes from the files that majordomus stores.
//!
//! Workers add lines and never remove one. Every line bears a *marker*, such as `private-line-17`, so a search finds
//! where it has gone. The names of new files and of some branches are markers too.

use std::collections::{BTreeMap, BTreeSet};

use git2::Oid;

use super::Simulation;
use super::team::{Kind, ORIGIN, TRUNK};

const LINE_PREFIX: &str = "private-line-";
// These have no hyphen, since majordomus turns the hyphens of a name into spaces when it makes an intent of it.
const FILE_PREFIX: &str = "privatefile";
const BRANCH_PREFIX: &str = "privatebranch";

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
    /// The branch on which `finish` last succeeded.
    pub last_finished: Option<String>,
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
        let marker = format!("{LINE_PREFIX}{}", self.next_serial());
        self.lines.extend((1..=count).map(|number| format!("{marker} {number}")));
        marker
    }

    /// Returns a name for the file that the next new lines will begin. It has the same number as their marker.
    pub fn new_file_name(&self) -> String {
        format!("{FILE_PREFIX}{}", self.serial + 1)
    }

    pub fn new_branch_name(&mut self) -> String {
        format!("{BRANCH_PREFIX}{}", self.next_serial())
    }

    /// Records that the markers in `text` go to `remote` on purpose.
    pub fn share_text(&mut self, remote: &'static str, text: &str) {
        self.shared.extend(markers(text).into_iter().map(|marker| (remote, marker)));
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
        // git names the branches in the message of a merge.
        for commit in self.history.ancestors(tip) {
            self.record.share_text(remote, &self.history.commit(commit).message);
        }
        for line in self.history.commit(tip).lines.iter() {
            self.record.share_text(remote, line);
            // If these lines began a new file, its name goes with them.
            self.record.share_text(remote, &line.replace(LINE_PREFIX, FILE_PREFIX));
        }
    }

    /// Records the names that the acting worker makes public by running `script`.
    pub fn share_names(&mut self, script: &str) {
        let worker = self.worker();
        let branch = self.history.branch(worker.name).unwrap_or_default();
        if let Some(remote) = worker.destination_of(script) {
            self.record.share_text(remote, &branch);
        }
        let announcing = ["start", "claim", "take", "review", "handover", "finish"];
        // Of work for a fork, no command publishes a name, and so no repair may have one in it.
        if worker.kind != Kind::Fork && script.split(' ').any(|word| announcing.contains(&word)) {
            self.record.share_text(ORIGIN, &branch);
            self.record.share_text(ORIGIN, script);
        }
    }
}

/// Returns the lines of a file that workers wrote.
pub fn written_lines(content: &[u8]) -> Lines {
    let text = String::from_utf8_lossy(content);
    text.lines().filter(|line| line.starts_with(LINE_PREFIX)).map(str::to_owned).collect()
}

/// Returns the markers that occur anywhere in `text`.
pub fn markers(text: &str) -> BTreeSet<String> {
    let mut markers = BTreeSet::new();
    for prefix in [LINE_PREFIX, FILE_PREFIX, BRANCH_PREFIX] {
        for after_prefix in text.split(prefix).skip(1) {
            let serial: String = after_prefix.chars().take_while(char::is_ascii_digit).collect();
            markers.insert(format!("{prefix}{serial}"));
        }
    }
    markers
}
