//! Whether the trunk has a change in another form, after a squash or a rebase. It answers for many changes at once.
//!
//! A change has *arrived* with a trunk commit if merging it into that commit's parent gives that commit's files, or
//! merging it into that commit changes nothing. What the trunk did to those files later does not matter. Paths, dates
//! and authors only choose which commits to try; git's merge gives the verdict.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::merging::{LogRange, LoggedCommit, Merges};
use super::{Answer, Unanswered};
use crate::domain::CommitId;
use crate::domain::path::RepoPath;

/// How many of the trunk's commits are searched.
const SEARCHED: usize = 5000;
/// How far two machines' clocks may differ, in seconds.
const CLOCK_SLACK: i64 = 24 * 3600;
/// How many trunk commits are tried for one change: the likeliest, and further ones that change exactly its files.
const LIKELIEST: usize = 3;
const WITH_SAME_FILES: usize = 30;

/// What a branch has changed since it forked.
pub struct Unmerged<'a> {
    pub tip: &'a CommitId,
    pub fork: &'a CommitId,
    pub paths: BTreeSet<&'a RepoPath>,
    /// The author's date, in Unix time, and the author's address of its newest commit that is no merge.
    pub written: i64,
    pub author: &'a str,
}

/// For each of `changes`, the commit of `trunk` with which it arrived, if it has.
pub fn find_arrivals(
    git: &dyn Merges,
    changes: &[Unmerged],
    trunk: &CommitId,
) -> Vec<Answer<Option<CommitId>>> {
    let Some(oldest) = changes.iter().map(|change| change.written).min() else { return Vec::new() };
    let forks: BTreeSet<&CommitId> = changes.iter().map(|change| change.fork).collect();
    let after = if forks.len() == 1 { forks.first().copied() } else { None };
    let since = Some(oldest.saturating_sub(CLOCK_SLACK));
    let log = match git.log(&LogRange { tip: trunk, after, since, limit: SEARCHED }) {
        Ok(log) => log,
        Err(fault) => return vec![Err(fault); changes.len()],
    };
    let index = LogIndex::new(&log);
    let trials: Vec<Vec<Trial>> = changes.iter().map(|change| index.trials(change)).collect();
    let mut arrivals: Vec<_> = changes.iter().map(|change| index.without_arrival(change)).collect();
    // The first trial finds most arrivals, and spares the others.
    for round in [0..1, 1..usize::MAX] {
        let mut asked = Vec::new();
        for (place, trials) in trials.iter().enumerate() {
            if !matches!(arrivals[place], Ok(Some(_))) {
                asked.extend(trials.iter().take(round.end).skip(round.start).map(|trial| (place, trial)));
            }
        }
        let pairs: Vec<_> =
            asked.iter().map(|(place, trial)| (trial.onto.clone(), changes[*place].tip.clone())).collect();
        for ((place, trial), merge) in asked.into_iter().zip(git.merge(&pairs)) {
            match merge {
                _ if matches!(arrivals[place], Ok(Some(_))) => {}
                Ok(merge) if merge.gives(&trial.commit.tree) => {
                    arrivals[place] = Ok(Some(trial.commit.id.clone()));
                }
                Ok(_) => {}
                Err(fault) => arrivals[place] = Err(fault),
            }
        }
    }
    arrivals
}

/// The change arrived with `commit` if merging it into `onto` gives the files of `commit`.
struct Trial<'a> {
    commit: &'a LoggedCommit,
    onto: &'a CommitId,
}

struct LogIndex<'a> {
    log: &'a [LoggedCommit],
    places: HashMap<&'a CommitId, usize>,
    changers: HashMap<&'a RepoPath, Vec<usize>>,
}

impl<'a> LogIndex<'a> {
    fn new(log: &'a [LoggedCommit]) -> Self {
        let mut changers: HashMap<&RepoPath, Vec<usize>> = HashMap::new();
        for (place, commit) in log.iter().enumerate() {
            for path in &commit.paths {
                changers.entry(path).or_default().push(place);
            }
        }
        let places = log.iter().enumerate().map(|(place, commit)| (&commit.id, place)).collect();
        Self { log, places, changers }
    }

    /// The answer for `change` if no trial succeeds.
    fn without_arrival(&self, change: &Unmerged) -> Answer<Option<CommitId>> {
        let is_cut = self.log.len() == SEARCHED
            && !self.places.contains_key(change.fork)
            && self.log.last().is_some_and(|oldest| oldest.committed > change.written);
        if is_cut {
            return Err(Unanswered(format!("it may have landed more than {SEARCHED} commits ago")));
        }
        Ok(None)
    }

    /// The trials for `change`, the likeliest first.
    fn trials(&self, change: &Unmerged) -> Vec<Trial<'a>> {
        let fork = self.places.get(change.fork).copied().unwrap_or(self.log.len());
        let mut common_paths: BTreeMap<usize, usize> = BTreeMap::new();
        for &place in change.paths.iter().filter_map(|path| self.changers.get(path)).flatten() {
            if place < fork && self.log[place].committed >= change.written.saturating_sub(CLOCK_SLACK) {
                *common_paths.entry(place).or_default() += 1;
            }
        }
        let mut ranked = Vec::new();
        for (place, common) in common_paths {
            let commit = &self.log[place];
            // A rebase keeps the author's date, and most squashes keep the author.
            let is_replay = commit.written == change.written;
            let likeness = 100 * common / (change.paths.len() + commit.paths.len() - common);
            if is_replay || 2 * common >= change.paths.len() {
                let is_later = commit.committed >= change.written;
                ranked.push((is_replay, is_later, likeness, commit.author == change.author, place));
            }
        }
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        let mut trials = Vec::new();
        for (rank, (_, _, likeness, _, place)) in ranked.into_iter().enumerate() {
            let commit = &self.log[place];
            if rank < LIKELIEST || likeness == 100 && rank < WITH_SAME_FILES {
                trials.extend(commit.first_parent.as_ref().map(|onto| Trial { commit, onto }));
            }
            if rank < LIKELIEST {
                trials.push(Trial { commit, onto: &commit.id });
            }
        }
        trials
    }
}
