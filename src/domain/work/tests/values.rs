//! A history that is only values. A file's content serves as its id.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::change::{FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::domain::work::history::{Merge, Parents, TrialMerge};
use crate::domain::work::reflog::{Entry, Step};
use crate::domain::work::{Answer, History};
use crate::domain::{BranchName, CommitId, ObjectId};

#[derive(Clone, Copy, Default)]
pub struct Values {
    /// Oldest first: each commit's name, its parents, and the `file=content` pairs that it writes.
    pub commits: &'static [[&'static str; 3]],
    /// The reflog of the branch `it`, newest first: a commit and git's message.
    pub reflog: &'static [[&'static str; 2]],
    /// The upstream of `it`.
    pub upstream: Option<&'static str>,
    /// The commits that have a tag.
    pub tagged: &'static [&'static str],
    /// The subject of each merge.
    pub merge_subject: &'static str,
    /// The e-mail address of each commit's author.
    pub author: &'static str,
}

impl Values {
    fn field(&self, commit: &str, place: usize) -> impl Iterator<Item = &'static str> + use<> {
        let row = self.commits.iter().find(|[name, ..]| *name == commit);
        row.into_iter().flat_map(move |row| row[place].split_whitespace())
    }

    fn ancestors(&self, commit: &str) -> BTreeSet<CommitId> {
        self.field(commit, 1).flat_map(|parent| self.ancestors(parent)).chain([commit.into()]).collect()
    }

    fn first_parents(&self, commit: &CommitId) -> Vec<CommitId> {
        let parent = |commit: &CommitId| self.field(commit, 1).next().map(CommitId::from);
        std::iter::successors(Some(commit.clone()), parent).collect()
    }

    fn files(&self, commit: &str) -> BTreeMap<&'static str, &'static str> {
        let inherited = self.field(commit, 1).take(1).flat_map(|parent| self.files(parent));
        inherited.chain(self.field(commit, 2).filter_map(|pair| pair.split_once('='))).collect()
    }

    fn merge(&self, commit: &CommitId) -> Option<Merge> {
        let merged = self.field(commit, 1).nth(1)?;
        Some(Merge { merged: vec![merged.into()], subject: self.merge_subject.to_owned() })
    }
}

pub fn change((path, blob): (&str, &str)) -> FileChange {
    FileChange { path: path.into(), kind: Kind::Modified, lines: Some(1), blob: blob.to_owned() }
}

impl History for Values {
    fn commit(&self, name: &str) -> Answer<Option<CommitId>> {
        Ok(self.field(name, 0).next().map(CommitId::from))
    }

    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Answer<Option<CommitId>> {
        let common = &self.ancestors(one) & &self.ancestors(other);
        Ok(common.into_iter().max_by_key(|commit| self.ancestors(commit).len()))
    }

    fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Answer<bool> {
        Ok(self.ancestors(of).contains(ancestor))
    }

    fn is_shallow(&self) -> bool {
        false
    }

    fn commits_beyond(&self, tips: &[&CommitId], known: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>> {
        let has =
            |tips: &[&CommitId], commit: &str| tips.iter().any(|tip| self.ancestors(tip).contains(commit));
        let all = self.commits.iter().rev().map(|[name, ..]| CommitId::from(*name));
        Ok(all.filter(|name| has(tips, name) && !has(known, name)).take(limit).collect())
    }

    fn parents_beyond(&self, tips: &[&CommitId], known: &[&CommitId]) -> Answer<Parents> {
        let commits = self.commits_beyond(tips, known, usize::MAX)?.into_iter();
        Ok(commits
            .map(|commit| (commit.clone(), self.field(&commit, 1).map(CommitId::from).collect()))
            .collect())
    }

    fn count_beyond(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<usize> {
        Ok(self.commits_beyond(&[tip], known, usize::MAX)?.len())
    }

    fn line_beyond(&self, tip: &CommitId, others: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>> {
        let theirs: Vec<CommitId> = others.iter().flat_map(|other| self.first_parents(other)).collect();
        Ok(self
            .first_parents(tip)
            .into_iter()
            .filter(|commit| !theirs.contains(commit))
            .take(limit)
            .collect())
    }

    fn authors_beyond(&self, tip: &CommitId, known: &CommitId) -> Answer<Vec<String>> {
        Ok(vec![self.author.to_owned(); self.count_beyond(tip, &[known])?])
    }

    /// A commit's name serves as its subject.
    fn subjects_beyond(&self, tip: &CommitId, known: &[&CommitId], limit: usize) -> Answer<Vec<String>> {
        Ok(self.commits_beyond(&[tip], known, limit)?.iter().map(CommitId::to_string).collect())
    }

    fn merges(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<Merge>> {
        let commits = self.commits_beyond(&[tip], known, usize::MAX)?;
        Ok(commits.iter().filter_map(|commit| self.merge(commit)).collect())
    }

    fn merges_made_on(&self, tip: &CommitId) -> Answer<Vec<Merge>> {
        Ok(self.first_parents(tip).iter().filter_map(|commit| self.merge(commit)).collect())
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

    fn reflog(&self, refs: &[&str], _: usize) -> Answer<Vec<Entry>> {
        let entry = |[commit, subject]: &[&str; 2]| Entry {
            commit: CommitId::from(*commit),
            at: Some(1),
            step: Step::parse(subject),
        };
        Ok(self.reflog.iter().filter(|_| refs.contains(&"refs/heads/it")).map(entry).collect())
    }

    fn branches_containing(&self, _: &CommitId) -> Answer<Vec<String>> {
        Ok(Vec::new())
    }

    fn tagged(&self) -> Answer<Vec<CommitId>> {
        Ok(self.tagged.iter().copied().map(CommitId::from).collect())
    }

    fn heads(&self) -> Vec<String> {
        Vec::new()
    }

    fn remotes(&self) -> Answer<Vec<&str>> {
        Ok(vec!["origin"])
    }

    fn upstream(&self, _: &BranchName) -> Answer<Option<&str>> {
        Ok(self.upstream)
    }
}
