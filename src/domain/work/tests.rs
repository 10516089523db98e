//! Landing and authorship, over a history that is only values. A file's content serves as its id.

use std::collections::{BTreeMap, BTreeSet};

use super::authorship::{Sources, own_part};
use super::history::{ReflogEntry, TrialMerge};
use super::landing::{BranchEvidence, landing};
use super::reflog::Past;
use super::*;
use crate::domain::change::{FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::domain::{BranchName, CommitId, ObjectId};

/// Each commit's name, parents, and the `file=content` pairs that it writes; and the branch's reflog, newest first.
struct Values(&'static [[&'static str; 3]], &'static [[&'static str; 2]]);

const COMMITS: &[[&str; 3]] = &[
    ["root", "", "a=0"],
    ["aaaaaa1", "root", "a=1"],
    ["aaaaaa2", "aaaaaa1", "b=1"],
    ["other", "root", "c=1"],
    ["merge", "other aaaaaa2", "a=1 b=1"],
    ["squash", "other", "a=1 b=1"],
    ["edited", "squash", "a=9"],
    ["pick1", "other", "a=1"],
    ["pick2", "pick1", "b=1"],
];

impl Values {
    fn field(&self, commit: &str, place: usize) -> impl Iterator<Item = &'static str> {
        self.0
            .iter()
            .find(|[name, ..]| *name == commit)
            .into_iter()
            .flat_map(move |row| row[place].split_whitespace())
    }

    fn ancestors(&self, commit: &str) -> BTreeSet<CommitId> {
        self.field(commit, 1).flat_map(|parent| self.ancestors(parent)).chain([commit.into()]).collect()
    }

    fn files(&self, commit: &str) -> BTreeMap<&'static str, &'static str> {
        let inherited = self.field(commit, 1).take(1).flat_map(|parent| self.files(parent));
        inherited.chain(self.field(commit, 2).filter_map(|pair| pair.split_once('='))).collect()
    }
}

fn change((path, blob): (&str, &str)) -> FileChange {
    FileChange { path: path.into(), kind: Kind::Modified, lines: Some(1), blob: blob.to_owned() }
}

impl History for Values {
    fn commit(&self, name: &str) -> Answer<Option<CommitId>> {
        Ok(self.field(name, 0).next().map(CommitId::from))
    }
    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Answer<Option<CommitId>> {
        Ok((&self.ancestors(one) & &self.ancestors(other))
            .into_iter()
            .max_by_key(|commit| self.ancestors(commit).len()))
    }
    fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Answer<bool> {
        Ok(self.ancestors(of).contains(ancestor))
    }
    fn is_shallow(&self) -> bool {
        false
    }
    fn commits_beyond(&self, tips: &[&CommitId], known: &[&CommitId], _: usize) -> Answer<Vec<CommitId>> {
        let has =
            |tips: &[&CommitId], commit: &str| tips.iter().any(|tip| self.ancestors(tip).contains(commit));
        Ok(self
            .0
            .iter()
            .rev()
            .map(|[name, ..]| CommitId::from(*name))
            .filter(|name| has(tips, name) && !has(known, name))
            .collect())
    }
    fn merges(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<(Vec<CommitId>, String)>> {
        let merged = |commit: &CommitId| {
            Some((vec![self.field(commit, 1).nth(1)?.into()], "Merge branch 'it'".to_owned()))
        };
        Ok(self.commits_beyond(&[tip], known, 0)?.iter().filter_map(merged).collect())
    }
    fn entry_ids(&self, commit: &str, paths: &[RepoPath]) -> Answer<Vec<Option<ObjectId>>> {
        let files = self.files(commit);
        Ok(paths
            .iter()
            .map(|path| {
                if path.is_top() {
                    Some(format!("{files:?}"))
                } else {
                    files.get(path.as_str()).map(|id| id.to_string())
                }
            })
            .collect())
    }
    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        Some(id.into())
    }
    fn changes_in(&self, commits: &[CommitId]) -> Answer<Vec<FileChange>> {
        Ok(commits
            .iter()
            .flat_map(|commit| self.field(commit, 2))
            .filter_map(|pair| pair.split_once('='))
            .map(change)
            .collect())
    }
    fn changes_between(&self, from: &str, to: &str) -> Answer<Vec<FileChange>> {
        Ok(self
            .files(to)
            .into_iter()
            .filter(|(path, id)| self.files(from).get(path) != Some(id))
            .map(change)
            .collect())
    }
    fn patch_id(&self, from: &str, to: &str) -> Answer<Option<String>> {
        Ok(Some(format!("{:?}", self.changes_between(from, to)?)))
    }
    fn patch_ids(&self, commits: &[CommitId]) -> Answer<Vec<(CommitId, String)>> {
        Ok(commits
            .iter()
            .filter_map(|commit| {
                Some((commit.clone(), self.patch_id(self.field(commit, 1).next()?, commit).ok()??))
            })
            .collect())
    }
    fn try_merge(&self, onto: &CommitId, tip: &CommitId, _: bool) -> Answer<TrialMerge> {
        let base = self.merge_base(onto, tip)?.unwrap();
        let (mut changes, theirs) = (self.changes_between(&base, tip)?, self.changes_between(&base, onto)?);
        changes.retain(|file| !theirs.contains(file));
        let conflicts = theirs
            .into_iter()
            .map(|file| file.path)
            .filter(|path| changes.iter().any(|file| file.path == *path))
            .collect();
        Ok(TrialMerge { changes, conflicts })
    }
    fn reflog(&self, refs: &[&str], _: usize) -> Answer<Vec<ReflogEntry>> {
        let entries = self.1.iter().filter(|_| refs == ["refs/heads/it"]);
        Ok(entries
            .map(|[commit, subject]| ReflogEntry {
                commit: CommitId::from(*commit),
                at: Some(1),
                subject: subject.to_string(),
            })
            .collect())
    }
    fn branches_containing(&self, _: &CommitId) -> Answer<Vec<String>> {
        Ok(Vec::new())
    }
    fn heads(&self) -> Vec<String> {
        Vec::new()
    }
    fn remotes(&self) -> Answer<Vec<&str>> {
        Ok(vec!["origin"])
    }
    fn upstream(&self, _: &BranchName) -> Answer<Option<&str>> {
        Ok(None)
    }
}

const TRUNKS: [&str; 6] = ["other", "pick1", "merge", "squash", "edited", "pick2"];

fn landed_on(history: &Values, branch: &BranchEvidence) -> Vec<&'static str> {
    TRUNKS
        .into_iter()
        .filter(|trunk| {
            landing(history, branch, &"main".into(), &[&CommitId::from(*trunk)]).unwrap().work().is_some()
        })
        .collect()
}

#[test]
fn own_work_lands_in_any_form_and_a_colleagues_commit_only_by_a_merge_of_that_name() {
    let with_reflog = |reflog| {
        let history = Values(COMMITS, reflog);
        let past = Past::of(&history, &"it".into(), &"main".into()).unwrap();
        landed_on(
            &history,
            &BranchEvidence { name: &"it".into(), tip: &"aaaaaa2".into(), past, ..BranchEvidence::default() },
        )
    };
    assert_eq!(with_reflog(&[["aaaaaa2", "commit: b"], ["root", "branch: Created from main"]]), TRUNKS[2..]);
    assert_eq!(
        with_reflog(&[["aaaaaa2", "reset: moving to aaaaaa2"], ["aaaaaa2", "commit: b"]]),
        TRUNKS[2..]
    );
    assert_eq!(with_reflog(&[["aaaaaa2", "reset: moving to aaaaaa2"], ["other", "commit: c"]]), ["merge"]);
    assert_eq!(
        with_reflog(&[["aaaaaa2", "reset: moving to origin/theirs"], ["other", "commit: c"]]),
        ["merge"]
    );
}

#[test]
fn described_work_lands_where_it_was_never_fetched() {
    let history = Values(COMMITS, &[]);
    let patches = Patches {
        tip: "absent".into(),
        ..Patches::of(&history, &"aaaaaa2".into(), &"other".into()).unwrap().unwrap()
    };
    assert_eq!(landed_on(&history, &BranchEvidence::described(&patches)), TRUNKS[2..]);
}

#[test]
fn what_the_trunk_or_a_colleague_wrote_is_not_authored() {
    let others = vec!["aaaaaa2".into()];
    let sources = Sources {
        replaced: None,
        base: Some(&"root".into()),
        trunk: Some(&"other".into()),
        tracking: None,
        others,
        squash_message: String::new(),
    };
    let files = [("a", "2"), ("b", "1"), ("c", "1"), ("d", "1")].map(change).to_vec();
    assert_eq!(
        own_part(&Values(COMMITS, &[]), files, &sources).unwrap(),
        [("a", "2"), ("d", "1")].map(change)
    );
}
