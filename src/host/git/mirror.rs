//! A private bare repository for what we fetch. It borrows the user's objects and configuration, and the user's
//! repository gets no ref and no object from it. Our own reads see both.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::{GitCommand, Repo};
use crate::domain::path::RepoPath;
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId, ObjectId, digest, time};
use crate::host::process::{Exit, Output};
use crate::host::state::Stored;
use crate::host::{Result, clock, env, file_error, files, platform};

/// How much of a branch is fetched into a shallow clone.
const DEPTH: &str = "--depth=100";

const ALL_EDGES: &str = "mirror/all-edges";
const TIDIED: &str = "mirror/tidied.json";

#[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
struct Tidied {
    /// A digest of the remote's branches when the mirror's were last compared with them.
    branches: String,
    /// When the first branch was dropped whose objects are still here.
    first_dropped: Option<jiff::Timestamp>,
}

impl Stored for Tidied {
    const VERSION: u32 = 1;
}

impl Repo {
    pub(super) fn mirror_objects(&self) -> Option<PathBuf> {
        Some(self.state.path("mirror/objects")).filter(|objects| self.sees_mirror && objects.is_dir())
    }

    /// For git's list of other places to look for objects.
    pub(super) fn alternates(&self, also: Option<PathBuf>) -> Option<String> {
        // Quoted, since a path may hold the list's separator.
        let quoted = |folder: PathBuf| {
            format!(
                "\"{}\"",
                RepoPath::from_bytes(platform::bytes(folder.as_os_str())).as_str().replace('"', "\\\"")
            )
        };
        let ours: Vec<String> = also.into_iter().chain(self.mirror_objects()).map(quoted).collect();
        (!ours.is_empty()).then(|| {
            ours.into_iter()
                .chain(env::text("GIT_ALTERNATE_OBJECT_DIRECTORIES"))
                .collect::<Vec<_>>()
                .join(":")
        })
    }

    /// The file that lists where history ends for our reads, if it ends anywhere. Branches are fetched into the mirror
    /// with a depth of their own, and the trunk reaches those edges too once it has merged such a branch.
    pub(super) fn shallow_edges(&self) -> Option<PathBuf> {
        let users_file = self.common_dir.join("shallow");
        let mirrors = fs::read_to_string(self.state.path("mirror/shallow")).ok().filter(|_| self.sees_mirror);
        let Some(mirrors) = mirrors else { return users_file.exists().then_some(users_file) };
        // Of a commit that the user has, only the user's list tells whether it is an edge.
        let beyond = self.without_mirror().lacking(mirrors.lines(), |edge| edge);
        if beyond.is_empty() {
            return users_file.exists().then_some(users_file);
        }
        let users = fs::read_to_string(&users_file).unwrap_or_default();
        let edges: String = users.lines().chain(beyond).flat_map(|edge| [edge, "\n"]).collect();
        let file = self.state.path(ALL_EDGES);
        if fs::read_to_string(&file).ok().as_ref() != Some(&edges) {
            // If this fails, git says which commit it cannot read.
            self.state.write_bytes(ALL_EDGES, edges.as_bytes()).ok()?;
        }
        Some(file)
    }

    /// The user's repository alone. Whatever writes to that repository must use this, because git does not store an
    /// object that it can borrow.
    pub fn without_mirror(&self) -> Self {
        let mut alone = self.clone();
        alone.sees_mirror = false;
        alone.objects = Default::default();
        alone
    }
}

/// Only background jobs write to it.
pub struct Mirror<'a> {
    repo: &'a Repo,
    path: PathBuf,
}

impl<'a> Mirror<'a> {
    pub fn open(repo: &'a Repo) -> Result<Self> {
        let mirror = Self { repo, path: repo.state.path("mirror") };
        let format = match repo.config()?.get("extensions.objectformat") {
            Some("sha256") => "sha256",
            _ => "sha1",
        };
        let config = format!(
            "[include]\npath = ../../config\n[core]\nrepositoryformatversion = 1\nbare = true\nlogAllRefUpdates = false\n[extensions]\nobjectformat = {format}\n"
        );
        let parts = [
            ("objects/info/alternates", "../../../objects\n"),
            ("refs/.keep", ""),
            ("HEAD", "ref: refs/heads/none\n"),
            ("config", &config),
        ];
        if !parts.iter().all(|(name, content)| {
            fs::read(mirror.path.join(name)).is_ok_and(|found| found.starts_with(content.as_bytes()))
        }) {
            parts.iter().try_for_each(|(name, content)| {
                repo.state.write_bytes(mirror.path.join(name), content.as_bytes())
            })?;
            // 0.1.0 kept the trunk in the user's repository.
            let old: String = repo
                .refs(&["refs/majordomus/trunk-*"])?
                .iter()
                .map(|(name, _)| format!("delete {name}\n"))
                .collect();
            repo.git(["-c", platform::NO_HOOKS, "update-ref", "--stdin"]).stdin(old).output()?;
        }
        if repo.is_shallow() {
            let [users, own] = [&repo.common_dir, &mirror.path]
                .map(|folder| fs::read_to_string(folder.join("shallow")).unwrap_or_default());
            let known: BTreeSet<&str> = own.split_inclusive('\n').collect();
            let new: String = users.split_inclusive('\n').filter(|edge| !known.contains(edge)).collect();
            // A needless write could undo that of a fetch which is under way.
            if !new.is_empty() {
                files::replace(&mirror.path.join("shallow"), (own + &new).as_bytes())?;
            }
        }
        Ok(mirror)
    }

    /// The user's `gc` may have taken what it borrowed, and a kill may have left a lock.
    pub fn rebuild(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).map_err(file_error("remove", &self.path))?;
        Self::open(self.repo).map(drop)
    }

    /// It runs at the top of the user's work tree, from which a relative URL counts.
    pub fn git(&self, args: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> GitCommand {
        GitCommand::at(&self.repo.top)
            .env("GIT_DIR", &self.path)
            .env_remove("GIT_OBJECT_DIRECTORY")
            .args(args)
    }

    fn git_for_remote(&self, timeout: Duration) -> Result<GitCommand> {
        let mut git = self.git([""; 0]);
        // The mirror includes the user's configuration, so it can lack only what is behind a condition.
        if self.repo.config()?.0.iter().any(|(key, _)| key.starts_with("includeif.")) {
            git = git.with_settings(&self.repo.settings_to_carry(&self.path)?);
        }
        Ok(git.over_network(timeout))
    }

    /// Where a ref of the remote is kept. The name is flat, since a branch may give way to a folder.
    pub fn place(remote_ref: &str) -> String {
        format!(
            "refs/{}/{}",
            if remote_ref.starts_with("refs/heads/") { "branches" } else { "pulls" },
            digest([remote_ref], 16)
        )
    }

    pub fn kept(&self, remote_ref: &str) -> Option<CommitId> {
        let place = Self::place(remote_ref);
        let loose = fs::read_to_string(self.path.join(&place)).ok().map(|tip| tip.trim_end().into());
        loose
            .or_else(|| {
                self.git(["rev-parse", "-q", "--verify", &place]).optional().ok()?.map(CommitId::from)
            })
            .filter(|tip| self.repo.has(tip))
    }

    /// Keeps commits that are here already.
    pub fn keep<'r>(&self, refs: impl IntoIterator<Item = (&'r str, &'r str)>) -> bool {
        let updates: String =
            refs.into_iter().map(|(name, tip)| format!("update {} {tip}\n", Self::place(name))).collect();
        updates.is_empty()
            || self.git(["-c", platform::NO_HOOKS, "update-ref", "--stdin"]).stdin(updates).bytes().is_ok()
    }

    pub fn has_history_of(&self, tip: &CommitId) -> bool {
        self.repo.has(tip)
            && self
                .git(["rev-list", "--quiet", "--objects", tip, "--not", "--all", "--alternate-refs", "--"])
                .bytes()
                .is_ok()
    }

    /// With `is_cut`, a shallow clone gets only the newest commits.
    pub fn fetch(&self, remote: &str, refs: &[String], is_cut: bool, timeout: Duration) -> Result<Output> {
        let depth = (is_cut && self.repo.is_shallow()).then_some(DEPTH);
        let refspecs = refs.iter().map(|name| format!("+{name}:{}", Self::place(name)));
        self.git_for_remote(timeout)?.fetch_with(depth.as_slice(), remote).args(refspecs).output()
    }

    /// Returns whether they are here now. Only a partial clone's remote can be expected to hand them out.
    pub fn fetch_blobs(&self, remote: &str, blobs: &BTreeSet<ObjectId>, timeout: Duration) -> Result<bool> {
        const BATCH: usize = 500;
        if !self.repo.config()?.is_on(&format!("remote.{remote}.promisor")) {
            return Ok(false);
        }
        // Another look may be fetching the same, or have done so since the caller's.
        let fetch = || {
            let lacking = self.repo.lacking(blobs, |blob| blob);
            let git = self.git_for_remote(timeout)?.args(["-c", "fetch.negotiationAlgorithm=noop"]);
            let git = git.fetch_with(&["--filter=blob:none"], remote).args(lacking.iter().take(BATCH));
            Ok(lacking.is_empty() || git.output()?.succeeded())
        };
        self.repo.state.lock("collisions/blobs.lock")?.hold(timeout, fetch).unwrap_or(Ok(false))
    }

    /// Lets go of the branches that are not among `branches`, and two weeks later of their objects.
    pub fn tidy<'n>(
        repo: &'a Repo,
        branches: impl Iterator<Item = &'n BranchName>,
        has_fetched: bool,
    ) -> Result<()> {
        let mirror = Self { repo, path: repo.state.path("mirror") };
        if !mirror.path.exists() {
            return Ok(());
        }
        let live: BTreeSet<String> =
            branches.map(|name| Self::place(&format!("refs/heads/{name}"))).collect();
        let before: Tidied = repo.state.read(TIDIED).unwrap_or_default();
        let mut tidied = Tidied { branches: digest(&live, 16), ..before.clone() };
        if tidied.branches != before.branches {
            let kept = mirror.git(["for-each-ref", "--format=%(refname)", "refs/branches"]).text()?;
            let gone = kept.lines().filter(|name| !live.contains(*name));
            let deletions: String = gone.map(|name| format!("delete {name}\n")).collect();
            if !deletions.is_empty() {
                mirror.git(["-c", platform::NO_HOOKS, "update-ref", "--stdin"]).stdin(deletions).bytes()?;
                tidied.first_dropped.get_or_insert(clock::now());
            }
        }
        let is_due =
            tidied.first_dropped.take_if(|at| time::since(clock::now(), *at) > 14 * time::DAY).is_some();
        if is_due || has_fetched {
            let options =
                ["-c", platform::NO_HOOKS, "-c", "gc.autoDetach=false", "-c", "gc.writeCommitGraph=false"];
            // The hour spares a fetch that is under way.
            let extent = if is_due { "--prune=1.hour.ago" } else { "--auto" };
            mirror.git(options).args(["gc", "--quiet", extent]).output()?;
        }
        if tidied == before { Ok(()) } else { repo.state.write(TIDIED, &tidied) }
    }

    /// Removes what a fetch that was stopped has left. No other fetch may be running.
    pub fn remove_unfinished_objects(&self) {
        for file in walkdir::WalkDir::new(self.path.join("objects")).into_iter().flatten() {
            if file.file_name().to_string_lossy().starts_with("tmp_") {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// Begins again, empty, if the user's `gc` has pruned an object that the mirror borrowed. Returns whether it did.
    pub fn discard_if_broken(repo: &'a Repo) -> bool {
        let mirror = Self { repo, path: repo.state.path("mirror") };
        mirror.path.exists() && matches!(mirror.is_broken("--all"), Ok(true)) && mirror.rebuild().is_ok()
    }

    /// As `discard_if_broken`, but cheap enough for every round of the refresher. It checks every branch only when
    /// the user's packs have changed, as they do at each `gc`, and otherwise only the branch `trunk` of `remote`.
    pub fn mend(&self, remote: &str, trunk: &str) -> Result<()> {
        let packs = self.repo.common_dir.join("objects/pack").metadata().ok();
        let stamp = format!("{:?}", packs.map(|packs| platform::stamp(&packs)));
        let checked = self.path.join("checked-packs");
        if fs::read_to_string(&checked).ok().as_ref() != Some(&stamp) {
            if self.is_broken("--all")? {
                self.rebuild()?;
            }
            return self.repo.state.write_bytes(checked, stamp.as_bytes());
        }
        let tracked = self.repo.loose_ref(&format!("refs/remotes/{remote}/{trunk}"));
        match self.kept(&format!("refs/heads/{trunk}")) {
            Some(tip) if tracked.as_ref() != Some(&tip) && self.is_broken(&tip)? => self.rebuild(),
            _ => Ok(()),
        }
    }

    /// Whether an object of `revisions` is missing. What the user's own refs reach is taken to be there.
    fn is_broken(&self, revisions: &str) -> Result<bool> {
        let walk = self.repo.connectivity_check(self.git([""; 0]))?;
        let output = walk.args([revisions, "--not", "--alternate-refs", "--"]).output()?;
        Ok(matches!(output.exit, Exit::Code(code) if code != 0))
    }

    /// The pull requests' heads that contain `commit`.
    pub fn pulls_with(&self, commit: &CommitId) -> Vec<CommitId> {
        let heads =
            self.git(["for-each-ref", "--format=%(objectname)", "--contains", commit, "refs/pulls"]).text();
        heads.unwrap_or_default().lines().filter(|head| commit != *head).map(CommitId::from).collect()
    }
}
