//! Reads changes: staged, in the work tree, or in commits.

use std::collections::HashSet;
use std::io::Read;

use super::checkout::Hidden;
use super::merging::Scratch;
use super::{GitCommand, Head, Pending, Repo};
use crate::domain::change::{FileChange, Kind};
use crate::domain::diff::parse;
use crate::domain::path::RepoPath;
use crate::domain::rules::gate_failed::Uncommitted;
use crate::domain::{CommitId, ObjectId};
use crate::host::{Result, platform};

/// Past the limit on renames, they show as a deletion and an addition, which are judged alike.
pub(super) const WITH_LINES: [&str; 6] = ["--raw", "--numstat", "-z", "--no-abbrev", "-M", "-l200"];
/// Needs no file content, so it also works in a partial clone.
pub(super) const NAMES_ONLY: [&str; 4] = ["--raw", "-z", "--no-abbrev", "--no-renames"];
/// Enough untracked files are opened to show that a change is not trivial; the rest only count as there.
const UNTRACKED_READ: usize = 200;

/// A staged change that git is still working out.
pub struct Staged<'a> {
    repo: &'a Repo,
    head: &'a Head,
    pending: Pending,
}

impl Repo {
    pub fn empty_tree(&self) -> Result<ObjectId> {
        self.git(["hash-object", "-t", "tree", "--stdin"]).text()
    }

    fn staged_against(&self, base: Option<&str>, format: &[&str]) -> Result<GitCommand> {
        let base = base.map_or_else(|| self.empty_tree(), |base| Ok(base.to_owned()))?;
        let options = ["diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none"];
        Ok(self.git_staged(options).args(format).args([&base, "--"]))
    }

    /// Starts reading what is being committed, so that other work can go on meanwhile.
    pub fn staged<'a>(&'a self, head: &'a Head) -> Result<Staged<'a>> {
        Ok(Staged {
            repo: self,
            head,
            pending: self.staged_against(head.commit.as_deref(), &WITH_LINES)?.start()?,
        })
    }

    /// The commits that a merge in progress brings in.
    pub fn merge_heads(&self) -> Vec<CommitId> {
        let listed = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        listed.lines().filter(|line| crate::domain::is_oid(line)).map(CommitId::from).collect()
    }

    /// What differs between the index and the work tree, and what is untracked.
    pub fn unstaged(&self) -> Result<Vec<FileChange>> {
        let options = ["diff-files", "--ita-invisible-in-index", "--ignore-submodules=dirty", "-0"];
        let edited = self.git_staged(options).args(WITH_LINES).start()?;
        let untracked = self.untracked()?.into_iter().enumerate().map(|(index, path)| FileChange {
            lines: if index < UNTRACKED_READ { self.count_lines(&path) } else { Some(1) },
            path,
            kind: Kind::Added,
            blob: ObjectId::new(),
        });
        let stale = self.stale_submodules()?;
        let edited = parse(&edited.bytes()?, true).into_iter().filter(|file| !stale.contains(&file.path));
        Ok(edited.chain(untracked).collect())
    }

    fn count_lines(&self, path: &RepoPath) -> Option<usize> {
        let path = self.file(path);
        let mut bytes = Vec::new();
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            || std::fs::File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut bytes)).is_err()
        {
            return Some(1);
        }
        let is_binary = bytes.iter().take(8000).any(|&byte| byte == 0);
        (!is_binary).then(|| bytes.split_inclusive(|&byte| byte == b'\n').count())
    }

    /// A name that ends in a slash is a repository of its own, such as a nested worktree, and is left out.
    pub fn untracked(&self) -> Result<Vec<RepoPath>> {
        let mut paths = self.listed_as_untracked()?;
        paths.retain(|path| !self.is_placeholder(path));
        Ok(paths)
    }

    fn listed_as_untracked(&self) -> Result<Vec<RepoPath>> {
        let names = self.git_staged(["ls-files", "--others", "--exclude-standard", "-z"]).bytes()?;
        Ok(names
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty() && !name.ends_with(b"/"))
            .map(RepoPath::from_bytes)
            .collect())
    }

    /// A sandbox mounts `/dev/null` over a file that must not be created. git lists it, but can never add it.
    fn is_placeholder(&self, path: &RepoPath) -> bool {
        let found = self.file(path).symlink_metadata();
        found.is_ok_and(|found| !(found.is_file() || found.is_symlink() || found.is_dir()))
    }

    /// What `git add -A` and `git stash -u` would fail on.
    pub fn placeholders(&self) -> Result<Vec<RepoPath>> {
        Ok(self.listed_as_untracked()?.into_iter().filter(|path| self.is_placeholder(path)).collect())
    }

    /// The tracked and untracked files at or beneath `path`.
    pub fn files_here(&self, path: &RepoPath) -> Result<Vec<RepoPath>> {
        let listing = self.git(["ls-files", "--cached", "--others", "--exclude-standard", "-z", "--"]);
        let names = listing.arg(platform::os_string(path.to_bytes())).bytes()?;
        Ok(names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(RepoPath::from_bytes).collect())
    }

    /// Every path that keeps the tree from being exactly HEAD.
    pub fn dirty_paths(&self) -> Result<Vec<RepoPath>> {
        let options = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=untracked",
        ];
        let status = self.git(options).bytes()?;
        let entries = status.split(|&byte| byte == 0).filter_map(|entry| entry.get(3..));
        let paths = entries.filter(|name| !name.ends_with(b"/")).map(RepoPath::from_bytes);
        Ok(paths.filter(|path| !self.is_placeholder(path)).collect())
    }

    /// Observes what a repair must know of the uncommitted work in `paths`.
    pub fn uncommitted(&self, paths: Vec<RepoPath>) -> Result<Uncommitted> {
        let unstaged =
            parse(&self.git(["diff-files", "--raw", "-z", "--ita-invisible-in-index"]).bytes()?, false);
        let mut edited_submodules = Vec::new();
        for path in paths.iter().filter(|path| self.file(path).join(".git").exists()) {
            let module = Repo::open_other(&self.file(path))?;
            if !module.git(["status", "--porcelain", "--untracked-files=no"]).bytes()?.is_empty() {
                edited_submodules.push(path.clone());
            }
        }
        Ok(Uncommitted {
            paths,
            has_untracked: !self.untracked()?.is_empty(),
            placeholders: self.placeholders()?,
            intended: unstaged
                .into_iter()
                .filter(|file| file.kind == Kind::Added)
                .map(|file| file.path)
                .collect(),
            has_assumed_unchanged: !Hidden::read(|| self.git([""; 0]))?.assume_unchanged.is_empty(),
            edited_submodules,
        })
    }

    /// Those of `paths` that git ignores and does not track.
    pub fn ignored<'p>(&self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Result<Vec<RepoPath>> {
        // check-ignore refuses the literal mode, so `./` keeps a leading colon from being read as magic.
        let names = paths.into_iter().flat_map(|path| [b"./".to_vec(), path.to_bytes(), vec![0]]).flatten();
        let asked = self.git(["check-ignore", "-z", "--stdin"]).env_remove("GIT_LITERAL_PATHSPECS");
        let listing = asked.stdin(names.collect::<Vec<u8>>()).output()?.stdout;
        let names = listing.split(|&byte| byte == 0).filter_map(|name| name.strip_prefix(b"./"));
        Ok(names.map(RepoPath::from_bytes).collect())
    }
}

impl Staged<'_> {
    /// What is staged, less what a merge in progress brings in.
    pub fn read(self) -> Result<Vec<FileChange>> {
        let Self { repo, head, pending } = self;
        let against = |base: Option<&str>| repo.staged_against(base, &NAMES_ONLY)?.bytes();
        let staged = read_leniently(pending.bytes(), || against(head.commit.as_deref()))?;
        let (merge_heads, Some(ours)) = (repo.merge_heads(), &head.commit) else { return Ok(staged) };
        let removed: HashSet<RepoPath> = staged.iter().filter_map(FileChange::removed).cloned().collect();
        let mut authored = staged;
        for theirs in &merge_heads {
            let differing: HashSet<RepoPath> =
                parse(&against(Some(theirs))?, false).into_iter().map(|file| file.path).collect();
            authored.retain(|file| differing.contains(&file.path));
        }
        if let ([theirs], false) = (&merge_heads[..], authored.is_empty()) {
            // What git would have merged by itself is nobody's new work, and resolving a conflict is forced.
            let by_hand = || -> Result<Vec<FileChange>> {
                let scratch = Scratch::new(repo)?;
                let merged = scratch.merge(ours, theirs)?;
                let edits =
                    scratch.reaching(repo.staged_against(Some(&merged.tree), &WITH_LINES)?).bytes()?;
                Ok(parse(&edits, true)
                    .into_iter()
                    .filter(|file| !merged.conflicts.contains(&file.path))
                    .collect())
            };
            let differing: HashSet<RepoPath> = authored.into_iter().map(|file| file.path).collect();
            authored = by_hand().unwrap_or_default();
            authored.retain(|file| differing.contains(&file.path));
            // Putting what came in under another name, as a subtree merge does, takes no file away from us.
            authored.retain_mut(|file| {
                if file.old_path().is_none_or(|from| removed.contains(from)) {
                    return true;
                }
                file.kind = Kind::Added;
                file.lines.is_some_and(|lines| lines > 0)
            });
        }
        Ok(authored)
    }
}

/// Lines that cannot be counted count as none, which can only make a verdict milder.
pub(super) fn read_leniently(
    with_lines: Result<Vec<u8>>,
    names_only: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<FileChange>> {
    match with_lines {
        Ok(diff) => Ok(parse(&diff, true)),
        Err(_) => Ok(parse(&names_only()?, false)),
    }
}
