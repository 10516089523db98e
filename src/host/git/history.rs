//! git's answers to the questions of `History`.

use super::changes::{NAMES_ONLY, WITH_LINES, read_leniently};
use super::merging::Scratch;
use super::{GitCommand, Repo, cause};
use crate::domain::change::FileChange;
use crate::domain::path::RepoPath;
use crate::domain::work::history::{ReflogEntry, TrialMerge};
use crate::domain::work::{Answer, History, Unanswered, patch};
use crate::domain::{BranchName, CommitId, ObjectId, diff, is_oid};
use crate::host::cache::Cache;
use crate::host::process::Exit;

impl Repo {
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
        let revisions = tips
            .iter()
            .map(|tip| format!("{tip}\n"))
            .chain(known.iter().map(|commit| format!("^{commit}\n")));
        let listing = self
            .git(["rev-list", "--ignore-missing", &format!("-n{limit}"), "--stdin"])
            .stdin(revisions.collect::<String>());
        Ok(listing.text()?.lines().map(CommitId::from).collect())
    }

    fn merges(&self, tip: &CommitId, known: &[&CommitId]) -> Answer<Vec<(Vec<CommitId>, String)>> {
        let options =
            ["rev-list", "--merges", "--ignore-missing", "--no-commit-header", "--format=%P:%s", "-n5000"];
        let merges = self.git(options).args([tip, "--not"]).args(known).arg("--").text()?;
        let merges = merges.lines().filter_map(|line| line.split_once(':'));
        let later = |parents: &str| parents.split(' ').skip(1).map(CommitId::from).collect();
        Ok(merges.map(|(parents, subject)| (later(parents), subject.to_owned())).collect())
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

    fn reflog(&self, refs: &[&str], limit: usize) -> Answer<Vec<ReflogEntry>> {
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
            Some(ReflogEntry { commit: commit.into(), at, subject: subject.to_owned() })
        };
        Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(entry).collect())
    }

    fn branches_containing(&self, commit: &CommitId) -> Answer<Vec<String>> {
        let names =
            self.git(["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads"]).text()?;
        Ok(names.lines().map(str::to_owned).collect())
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
