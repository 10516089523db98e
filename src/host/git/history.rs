//! git's answers to the questions of `History`.

use super::changes::{NAMES_ONLY, WITH_LINES, read_leniently};
use super::merging::Scratch;
use super::{GitCommand, Repo, cause};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::history::{Merge, Parents, TrialMerge};
use crate::domain::work::reflog::{Entry, Step};
use crate::domain::work::{Answer, History, Unanswered, patch};
use crate::domain::{BranchName, CommitId, ObjectId, diff, is_oid};
use crate::host::cache::Cache;
use crate::host::process::Exit;

/// How many commits are read where only the newest matter.
const COMMITS_READ: usize = 2000;

impl Repo {
    /// Returns the lines that `rev-list` prints for the commits of `tips` that none of `known` contains.
    fn list_beyond(&self, options: &[&str], tips: &[&CommitId], known: &[&CommitId]) -> Answer<Vec<String>> {
        let wanted = tips.iter().map(|tip| format!("{tip}\n"));
        let revisions: String = wanted.chain(known.iter().map(|commit| format!("^{commit}\n"))).collect();
        let git = self.git(["rev-list", "--ignore-missing", "--no-commit-header"]);
        let listing = git.args(options).arg("--stdin").stdin(revisions).text()?;
        Ok(listing.lines().map(str::to_owned).collect())
    }

    fn list_merges(&self, options: &[&str], tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<Merge>> {
        let lines = self.list_beyond(&[options, &["--merges", "--format=%P:%s"]].concat(), &[tip], known)?;
        let merge = |line: &String| {
            let (parents, subject) = line.split_once(':')?;
            let merged = parents.split(' ').skip(1).map(CommitId::from).collect();
            Some(Merge { merged, subject: subject.to_owned() })
        };
        Ok(lines.iter().filter_map(merge).collect())
    }

    fn patches(&self) -> GitCommand {
        // A large file counts as binary, so it is named by its id and never read out.
        self.git(["-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=true"]).args([
            "diff-tree",
            "-r",
            "-p",
            "-U0",
            "--no-renames",
            "--full-index",
        ])
    }
}

impl History for Repo {
    fn commit(&self, revision: &str) -> Answer<Option<CommitId>> {
        if is_oid(revision) && self.root_tree(&revision.into()).is_some() {
            return Ok(Some(revision.into()));
        }
        let found =
            self.git(["rev-parse", "-q", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
        let output = found.output()?;
        Ok(Some(CommitId::from(String::from_utf8_lossy(&output.stdout).trim()))
            .filter(|oid| output.succeeded() && is_oid(oid)))
    }

    fn merge_base(&self, one: &CommitId, other: &CommitId) -> Answer<Option<CommitId>> {
        Ok(self.git(["merge-base", one, other]).optional()?.map(CommitId::from))
    }

    fn is_ancestor(&self, ancestor: &CommitId, of: &CommitId) -> Answer<bool> {
        Ok(ancestor == of || self.git(["merge-base", "--is-ancestor", ancestor, of]).optional()?.is_some())
    }

    fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    fn commits_beyond(&self, tips: &[&CommitId], known: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>> {
        Ok(self.list_beyond(&[&format!("-n{limit}")], tips, known)?.into_iter().map(CommitId::from).collect())
    }

    fn parents_beyond(&self, tips: &[&CommitId], known: &[&CommitId]) -> Answer<Parents> {
        if tips.iter().all(|tip| known.contains(tip)) {
            return Ok(Parents::new());
        }
        let commit = |line: &String| {
            let mut ids = line.split(' ').map(CommitId::from);
            Some((ids.next()?, ids.collect()))
        };
        Ok(self.list_beyond(&["--parents"], tips, known)?.iter().filter_map(commit).collect())
    }

    fn count_beyond(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<usize> {
        let count = self.list_beyond(&["--count"], &[tip], known)?.concat();
        count.parse().map_err(|_| Unanswered(format!("git rev-list counted `{count}` commits")))
    }

    fn line_beyond(&self, tip: &CommitId, others: &[&CommitId], limit: usize) -> Answer<Vec<CommitId>> {
        let options = ["--first-parent", "--exclude-first-parent-only", &format!("-n{limit}")];
        Ok(self.list_beyond(&options, &[tip], others)?.into_iter().map(CommitId::from).collect())
    }

    fn authors_beyond(&self, tip: &CommitId, known: &CommitId) -> Answer<Vec<String>> {
        self.list_beyond(&["--format=%ae", &format!("-n{COMMITS_READ}")], &[tip], &[known])
    }

    fn subjects_beyond(&self, tip: &CommitId, known: &[&CommitId], limit: usize) -> Answer<Vec<String>> {
        self.list_beyond(&["--format=%s", &format!("-n{limit}")], &[tip], known)
    }

    fn merges(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<Merge>> {
        self.list_merges(&["-n5000"], tip, known)
    }

    fn merges_made_on(&self, tip: &CommitId) -> Answer<Vec<Merge>> {
        self.list_merges(&["--first-parent", "-n500"], tip, &[])
    }

    fn entry_ids(&self, commit: &str, paths: &[RepoPath]) -> Answer<Vec<Option<ObjectId>>> {
        if let Some(ids) = self.objects(commit).and_then(|objects| objects.entries(commit, paths)) {
            return Ok(ids);
        }
        let name = |path: &RepoPath| {
            let path = if path.is_top() { Vec::new() } else { path.to_bytes() };
            [commit.as_bytes(), b":", &path, b"\0"].concat()
        };
        let asked: Vec<u8> = paths.iter().flat_map(name).collect();
        let answer = self.git(["cat-file", "-z", "--batch-check=%(objectname)"]).stdin(asked).text()?;
        let mut ids = answer.lines().map(|line| is_oid(line).then(|| line.to_owned()));
        Ok(paths.iter().map(|_| ids.next().flatten()).collect())
    }

    fn blob(&self, id: &str) -> Option<Vec<u8>> {
        let in_process = self
            .objects(id)
            .and_then(|objects| Some(objects.read(objects.id(id)?, git2::ObjectType::Blob)?.data().to_vec()));
        in_process.or_else(|| self.content(id).ok()?)
    }

    fn changes_in(&self, commits: &[CommitId]) -> Answer<Vec<FileChange>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let diff = || {
            self.git(["diff-tree", "--stdin", "-r", "--root", "--ignore-submodules=none"])
                .stdin(commits.join("\n") + "\n")
        };
        Ok(read_leniently(diff().args(WITH_LINES).bytes(), || diff().args(NAMES_ONLY).bytes())?)
    }

    fn changes_between(&self, from: &str, to: &str) -> Answer<Vec<FileChange>> {
        let diff =
            |format: &[&str]| self.git(["diff-tree", "-r"]).args(format).args([from, to, "--"]).bytes();
        Ok(read_leniently(diff(&WITH_LINES), || diff(&NAMES_ONLY))?)
    }

    fn patch_id(&self, from: &str, to: &str) -> Answer<Option<String>> {
        Ok(patch::ids(&self.patches().args([from, to, "--"]).bytes()?).pop().map(|(_, id)| id))
    }

    fn patch_ids(&self, commits: &[CommitId]) -> Answer<Vec<(CommitId, String)>> {
        let mut cache: Cache<Option<String>> = Cache::open(&self.state, "patch-ids", 128 << 10);
        let missing: Vec<&str> =
            commits.iter().filter(|commit| cache.get(commit).is_none()).map(CommitId::as_str).collect();
        for some in missing.chunks(50) {
            let ids = patch::ids(&self.patches().arg("--stdin").stdin(some.join("\n") + "\n").bytes()?);
            for commit in some {
                cache.put(commit, ids.iter().find(|(of, _)| of == commit).map(|(_, id)| id.clone()));
            }
        }
        Ok(commits
            .iter()
            .filter_map(|commit| Some((commit.clone(), (*cache.get(commit)?).clone()?)))
            .collect())
    }

    fn try_merge(&self, onto: &CommitId, tip: &CommitId, with_drivers: bool) -> Answer<TrialMerge> {
        let scratch = Scratch::new(self)?;
        let merged =
            if with_drivers { scratch.merge(onto, tip)? } else { scratch.merge_plainly(onto, tip)? };
        let changes = scratch
            .reaching(self.git(["diff-tree", "-r"]).args(NAMES_ONLY).args([onto.as_str(), &merged.tree]))
            .bytes()?;
        Ok(TrialMerge { changes: diff::parse(&changes, false), conflicts: merged.conflicts })
    }

    fn reflog(&self, refs: &[&str], limit: usize) -> Answer<Vec<Entry>> {
        if refs.is_empty() {
            return Ok(Vec::new());
        }
        // A branch without a reflog is an error to git, and no evidence to us.
        let log = self.git(["log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs"]);
        let output = log.arg(format!("-n{limit}")).args(refs).arg("--").output()?;
        if !matches!(output.exit, Exit::Code(_)) {
            return Err(Unanswered(format!("git log failed: {}", cause(&output))));
        }
        let entry = |line: &str| {
            let (commit, rest) = line.split_once(' ')?;
            let (selector, subject) = rest.split_once(' ')?;
            let at = selector.rsplit_once('{').and_then(|(_, at)| at.trim_end_matches('}').parse().ok());
            Some(Entry { commit: commit.into(), at, step: Step::parse(subject) })
        };
        Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(entry).collect())
    }

    fn branches_containing(&self, commit: &CommitId) -> Answer<Vec<String>> {
        let names =
            self.git(["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads"]).text()?;
        Ok(names.lines().map(str::to_owned).collect())
    }

    fn tagged(&self) -> Answer<Vec<CommitId>> {
        let ids = self.git(["rev-list", "--no-walk=unsorted", "--tags"]).text()?;
        Ok(ids.lines().map(CommitId::from).collect())
    }

    fn heads(&self) -> Vec<String> {
        let linked = std::fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.map(|entry| format!("worktrees/{}/HEAD", entry.file_name().to_string_lossy()));
        linked.chain(["main-worktree/HEAD".to_owned()]).collect()
    }

    fn remotes(&self) -> Answer<Vec<&str>> {
        Ok(self.config()?.remotes())
    }

    fn upstream(&self, branch: &BranchName) -> Answer<Option<&str>> {
        Ok(self.config()?.get(&format!("branch.{branch}.merge")))
    }
}
