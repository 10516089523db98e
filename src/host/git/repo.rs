//! One worktree of a repository: where it is, and what its refs say.

use std::collections::hash_map::{Entry, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::config_cache::CachedConfig;
use super::entries::Objects;
use super::{Config, GitCommand, cause};
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId, is_oid};
use crate::host::state::StateDir;
use crate::host::{Error, Result, env, file_error, platform};

pub type Branches = std::collections::BTreeMap<BranchName, CommitId>;

/// Open one for each request: it remembers the configuration as it first read it.
#[derive(Clone)]
pub struct Repo {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    /// Where the user stands.
    pub folder: RepoPath,
    pub state: StateDir,
    /// The index that git named for this hook; with `commit -a` or paths, it is not the usual one.
    index: Option<PathBuf>,
    pub(super) sees_mirror: bool,
    pub(super) config: OnceLock<Config>,
    pub(super) cached_config: OnceLock<CachedConfig>,
    pub(super) objects: OnceLock<Option<Arc<Objects>>>,
    /// The listings of refs by their prefixes, if they are kept.
    listings: Option<Arc<Mutex<HashMap<String, String>>>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Head {
    /// `None` before the first commit.
    pub commit: Option<CommitId>,
    /// `None` when detached.
    pub branch: Option<BranchName>,
}

#[derive(Debug, Clone)]
pub struct Worktree {
    pub path: PathBuf,
    pub branch: Option<BranchName>,
    pub commit: Option<CommitId>,
}

impl Repo {
    /// The repository that git would use in `dir`.
    pub fn open(dir: &Path) -> Result<Self> {
        Self::discover(dir, GitCommand::discovering(dir), env::path("GIT_INDEX_FILE"))
    }

    /// The repository at `dir`, whatever repository our caller's environment names.
    pub fn open_other(dir: &Path) -> Result<Self> {
        Self::discover(dir, GitCommand::at(dir), None)
    }

    /// As `open`, for a hook. git has found the repository and put us at its top, so in the usual layouts
    /// there is no need to pay for asking again.
    pub fn open_for_hook(dir: &Path) -> Result<Self> {
        let usual = || {
            if env::raw("GIT_WORK_TREE").or(env::raw("GIT_COMMON_DIR")).is_some() {
                return None;
            }
            let dir = dir.canonicalize().ok()?;
            let at = |top: &Path| Self::from_files(top.to_owned(), env::path("GIT_INDEX_FILE"));
            let Some(named) = env::path("GIT_DIR") else { return at(&dir) };
            // A hook manager may have gone into a subproject, which git would now take for the top.
            let named = dir.join(named).canonicalize().ok()?;
            let repo = dir.ancestors().filter_map(at).find(|repo| repo.git_dir == named)?;
            let inside = dir.strip_prefix(&repo.top).ok()?;
            Some(Self { folder: RepoPath::from_bytes(platform::bytes(inside.as_os_str())), ..repo })
        };
        let mut repo = usual().map_or_else(|| Self::open(dir), Ok)?;
        if let Some(folder) = Self::where_git_was_run() {
            repo.folder = folder;
        }
        Ok(repo)
    }

    /// The folder in which the user ran the git that has started this hook. `None` if git has not started it.
    pub fn where_git_was_run() -> Option<RepoPath> {
        // At the top of the work tree the variable is set, and empty.
        let prefix = env::exists("GIT_PREFIX").then(|| env::raw("GIT_PREFIX").unwrap_or_default())?;
        RepoPath::resolve(&RepoPath::top(), platform::bytes(&prefix))
    }

    /// As `open_other`, for a canonical folder that holds a `.git`. Only git can say whether another user's
    /// repository is to be trusted, so only then is it asked.
    pub fn open_at_top(top: &Path) -> Result<Self> {
        let is_trusted = |repo: &Self| {
            let parts = [&repo.top, &repo.top.join(".git"), &repo.git_dir];
            parts.iter().all(|part| part.symlink_metadata().is_ok_and(|found| platform::is_own(&found)))
        };
        Self::from_files(top.to_owned(), None).filter(is_trusted).map_or_else(|| Self::open_other(top), Ok)
    }

    /// Whether `folder` is the top of a worktree. git passes over an empty `.git` folder, which some sandboxes leave.
    pub fn is_top(folder: &Path) -> bool {
        folder.join(".git").is_file() || folder.join(".git/HEAD").exists()
    }

    /// The worktree with these folders, which an earlier `Repo` has found.
    pub fn at(top: PathBuf, git_dir: PathBuf, common_dir: PathBuf) -> Self {
        Self::new(top, git_dir, common_dir, RepoPath::top(), None)
    }

    /// False once the worktree has been removed.
    pub fn exists(&self) -> bool {
        self.git_dir.join("HEAD").exists() && self.top.exists()
    }

    fn from_files(top: PathBuf, index: Option<PathBuf>) -> Option<Self> {
        let dot_git = top.join(".git");
        let git_dir = match fs::read_to_string(&dot_git) {
            Ok(link) => top.join(link.strip_prefix("gitdir: ")?.trim_end()),
            Err(_) => dot_git,
        };
        let git_dir = git_dir.canonicalize().ok().filter(|git_dir| git_dir.join("HEAD").is_file())?;
        let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
            Ok(link) => git_dir.join(link.trim_end()).canonicalize().ok()?,
            Err(_) => git_dir.clone(),
        };
        Some(Self::new(top, git_dir, common_dir, RepoPath::top(), index))
    }

    fn discover(dir: &Path, git: GitCommand, index: Option<PathBuf>) -> Result<Self> {
        let dir = dir.canonicalize().map_err(file_error("enter", dir))?;
        // The markers delimit paths, which may hold newlines; rev-parse echoes what it does not know.
        let asked = ["--git-dir", "--end", "--git-common-dir", "--end", "--show-toplevel", "--end"];
        let output = git.arg("rev-parse").args(asked).output()?;
        if !output.succeeded() {
            let place = dir.display();
            return Err(Error::Other(match cause(&output) {
                cause if cause.contains("not a git repository") => {
                    format!("{place} is not in a git repository")
                }
                cause if cause.contains("work tree") => {
                    format!("{place} is a bare repository or a git folder; run this in a worktree")
                }
                cause => cause,
            }));
        }
        let mut paths = Vec::new();
        let mut rest = &output.stdout[..];
        while let Some(end) = rest.windows(7).position(|window| window == b"\n--end\n") {
            let path = dir.join(platform::os_string(&rest[..end]));
            paths.push(path.canonicalize().unwrap_or(path));
            rest = &rest[end + 7..];
        }
        let Ok([git_dir, common_dir, top]) = <[PathBuf; 3]>::try_from(paths) else {
            return Err(Error::Other("git did not say where the repository is".to_owned()));
        };
        let inside = dir.strip_prefix(&top).unwrap_or(Path::new(""));
        let folder = RepoPath::from_bytes(platform::bytes(inside.as_os_str()));
        Ok(Self::new(top, git_dir, common_dir, folder, index))
    }

    fn new(
        top: PathBuf,
        git_dir: PathBuf,
        common_dir: PathBuf,
        folder: RepoPath,
        index: Option<PathBuf>,
    ) -> Self {
        let (state, index) = (StateDir::new(&common_dir), index.map(|index| top.join(index)));
        Self {
            top,
            git_dir,
            common_dir,
            folder,
            state,
            index,
            sees_mirror: true,
            config: OnceLock::new(),
            cached_config: OnceLock::new(),
            objects: OnceLock::new(),
            listings: None,
        }
    }

    /// git at the top of this worktree.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand {
        let mut git = GitCommand::at(&self.top).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top);
        if let Some(list) = self.alternates(None) {
            git = git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", list);
            if let Some(edges) = self.shallow_edges().filter(|file| file.starts_with(self.state.path(""))) {
                git = git.env("GIT_SHALLOW_FILE", edges);
            }
        }
        git.args(args)
    }

    /// As `git`, on the index that is being committed.
    pub fn git_staged(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> GitCommand {
        self.git(args).env("GIT_INDEX_FILE", self.index_file())
    }

    pub fn index_file(&self) -> PathBuf {
        self.index.clone().unwrap_or_else(|| self.git_dir.join("index"))
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        self.top.join(platform::os_string(path.to_bytes()))
    }

    pub fn head(&self) -> Result<Head> {
        // A loose ref is the truth whenever it exists. Packed refs and reftable go through git.
        let pointer = fs::read_to_string(self.git_dir.join("HEAD")).unwrap_or_default();
        let pointer = pointer.trim_end();
        if is_oid(pointer) {
            return Ok(Head { commit: Some(pointer.into()), branch: None });
        }
        if let Some(branch) = pointer.strip_prefix("ref: refs/heads/")
            && let Some(commit) = self.loose_ref(&format!("refs/heads/{branch}"))
        {
            return Ok(Head { commit: Some(commit), branch: Some(branch.into()) });
        }
        let branch = self.git(["symbolic-ref", "-q", "HEAD"]).start()?;
        let commit = self.commit("HEAD")?;
        let branch =
            branch.optional()?.and_then(|name| name.strip_prefix("refs/heads/").map(BranchName::from));
        Ok(Head { commit, branch })
    }

    pub fn loose_ref(&self, name: &str) -> Option<CommitId> {
        let text = fs::read_to_string(self.common_dir.join(name)).ok()?;
        Some(CommitId::from(text.trim_end())).filter(|oid| is_oid(oid))
    }

    /// The tip of a local branch.
    pub fn branch_tip(&self, branch: &BranchName) -> Result<Option<CommitId>> {
        if !crate::domain::policy::is_ref_name(branch) {
            return Ok(None);
        }
        let name = format!("refs/heads/{branch}");
        Ok(self.loose_ref(&name).map_or_else(|| self.commit(&name), |tip| Ok(Some(tip)))?)
    }

    /// This worktree, for a short job whose steps all go by the refs as git first listed them.
    pub fn keeping_listings(&self) -> Self {
        Self { listings: Some(Arc::default()), ..self.clone() }
    }

    fn list_refs(&self, prefixes: &[&str]) -> Result<String> {
        let list = || self.git(["for-each-ref", "--format=%(objectname) %(refname)"]).args(prefixes).text();
        let Some(listings) = &self.listings else { return list() };
        match listings.lock().unwrap_or_else(PoisonError::into_inner).entry(prefixes.join(" ")) {
            Entry::Occupied(kept) => Ok(kept.get().clone()),
            Entry::Vacant(place) => Ok(place.insert(list()?).clone()),
        }
    }

    /// Full names and values of the refs under the prefixes.
    pub fn refs(&self, prefixes: &[&str]) -> Result<Vec<(String, CommitId)>> {
        let listing = self.list_refs(prefixes)?;
        let refs = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(refs.map(|(oid, name)| (name.to_owned(), oid.into())).collect())
    }

    /// The local branches and their tips.
    pub fn branches(&self) -> Result<Branches> {
        Ok(self.branches_and_tracking(None)?.0)
    }

    /// Also the user's copy of a remote's.
    pub fn branches_and_tracking(&self, remote: Option<&str>) -> Result<(Branches, Branches)> {
        let tracking = remote.map(|remote| format!("refs/remotes/{remote}/"));
        let refs = self.refs(&["refs/heads/"].into_iter().chain(tracking.as_deref()).collect::<Vec<_>>())?;
        let under = |folder: &str| {
            refs.iter()
                .filter_map(|(name, tip)| Some((name.strip_prefix(folder)?.into(), tip.clone())))
                .collect()
        };
        Ok((under("refs/heads/"), tracking.as_deref().map(under).unwrap_or_default()))
    }

    /// This clone's worktrees whose folders exist.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        if !self.common_dir.join("worktrees").exists() {
            let Head { branch, commit } = self.head()?;
            return Ok(vec![Worktree { path: self.top.clone(), branch, commit }]);
        }
        let listing = self.git(["worktree", "list", "--porcelain", "-z"]).bytes()?;
        let mut worktrees: Vec<Worktree> = Vec::new();
        for field in listing.split(|&byte| byte == 0) {
            if let Some(path) = field.strip_prefix(b"worktree ") {
                worktrees.push(Worktree {
                    path: platform::os_string(path).into(),
                    branch: None,
                    commit: None,
                });
            } else if let (Some(commit), Some(last)) = (field.strip_prefix(b"HEAD "), worktrees.last_mut()) {
                last.commit = Some(String::from_utf8_lossy(commit).into_owned().into());
            } else if field == b"bare" {
                worktrees.pop();
            } else if let (Some(branch), Some(last)) =
                (field.strip_prefix(b"branch refs/heads/"), worktrees.last_mut())
            {
                last.branch = Some(String::from_utf8_lossy(branch).into_owned().into());
            }
        }
        // For a submodule or a separate git folder, git lists the git folder in place of the main worktree.
        for worktree in worktrees.iter_mut().filter(|worktree| worktree.path == self.git_dir) {
            worktree.path.clone_from(&self.top);
        }
        worktrees.retain(|worktree| worktree.path == self.top || worktree.path.join(".git").exists());
        Ok(worktrees)
    }
}
