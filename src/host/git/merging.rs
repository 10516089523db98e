//! Merges and rebases that are worked out beside the checkout, touching no ref, index or file.

use std::path::PathBuf;

use super::{GitCommand, Repo, cause};
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, ObjectId};
use crate::host::process::Exit;
use crate::host::{Error, Result, env, file_error, platform};

#[derive(Debug)]
pub struct Merged {
    pub tree: ObjectId,
    pub conflicts: Vec<RepoPath>,
}

/// A result, or the files that conflict.
pub type Clean<T> = std::result::Result<T, Vec<RepoPath>>;

impl Merged {
    fn clean(self) -> Clean<ObjectId> {
        if self.conflicts.is_empty() { Ok(self.tree) } else { Err(self.conflicts) }
    }
}

fn merge_tree(git: GitCommand, ours: &CommitId, theirs: &CommitId) -> Result<Merged> {
    let options =
        ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"];
    let output = git.args(options).args([ours, theirs]).output()?;
    let mut fields = output.stdout.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    match (output.exit, fields.next()) {
        (Exit::Code(code @ (0 | 1)), Some(tree)) => {
            let mut conflicts: Vec<RepoPath> = fields.map(RepoPath::from_bytes).collect();
            // Some conflicts between folders name no file.
            if code == 1 && conflicts.is_empty() {
                conflicts.push(RepoPath::top());
            }
            Ok(Merged { tree: String::from_utf8_lossy(tree).into_owned(), conflicts })
        }
        _ => Err(Error::Git { command: "merge-tree".to_owned(), cause: cause(&output) }),
    }
}

/// A temporary folder that no other user can read, since uncommitted content passes through it.
pub(super) fn private_folder() -> Result<tempfile::TempDir> {
    let folder = tempfile::Builder::new().permissions(platform::permissions(0o700)).tempdir();
    folder.map_err(file_error("write in", &std::env::temp_dir()))
}

/// For merges that only answer a question: their objects go to a folder that is thrown away.
pub struct Scratch<'a> {
    repo: &'a Repo,
    objects: tempfile::TempDir,
}

impl<'a> Scratch<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self> {
        Ok(Self { repo, objects: private_folder()? })
    }

    pub fn reaching(&self, git: GitCommand) -> GitCommand {
        let real: PathBuf =
            env::path("GIT_OBJECT_DIRECTORY").unwrap_or_else(|| self.repo.common_dir.join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", self.objects.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", self.repo.alternates(Some(real)).unwrap_or_default())
    }

    pub fn merge(&self, ours: &CommitId, theirs: &CommitId) -> Result<Merged> {
        merge_tree(self.reaching(self.repo.git([""; 0])), ours, theirs)
    }

    /// Without the user's merge drivers, which may drop one side and so make it look merged already.
    pub fn merge_plainly(&self, ours: &CommitId, theirs: &CommitId) -> Result<Merged> {
        let keys = self.repo.config()?.0.iter().map(|(key, _)| key);
        let drivers = keys.filter(|key| key.starts_with("merge.") && key.ends_with(".driver"));
        let plain = drivers.flat_map(|key| ["-c".to_owned(), format!("{key}=git merge-file %A %O %B")]);
        merge_tree(self.reaching(self.repo.git(plain)), ours, theirs)
    }
}

impl Repo {
    /// The tree of `commit`. A treeless clone fetches it, if need be.
    pub fn obtain_tree(&self, commit: &str) -> Result<ObjectId> {
        if let Some(Some(tree)) = self.root_entry(commit, RepoPath::top().as_str()) {
            return Ok(tree);
        }
        self.git([""; 0]).may_fetch().args(["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).text()
    }

    /// A commit that only carries a tree, and needs no identity of the user's.
    pub(super) fn carrier(&self, tree: &str, parents: &[&CommitId], subject: &str) -> Result<CommitId> {
        let identity = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
        let git = identity
            .into_iter()
            .fold(self.git(["commit-tree", "-m", subject]), |git, name| git.env(name, "majordomus"));
        git.args(parents.iter().flat_map(|parent| ["-p", parent])).arg(tree).text().map(CommitId::from)
    }

    /// Applies the change from tree `base` to tree `changed` onto tree `onto`.
    pub fn transplant(&self, base: &str, changed: &str, onto: &str) -> Result<Clean<ObjectId>> {
        if base == changed || base == onto {
            return Ok(Ok(if base == changed { onto } else { changed }.into()));
        }
        // git 2.39 cannot be told the merge base, so both sides are given it as their parent.
        let base = self.carrier(base, &[], "base")?;
        let (ours, theirs) =
            (self.carrier(onto, &[&base], "ours")?, self.carrier(changed, &[&base], "theirs")?);
        Ok(merge_tree(self.git([""; 0]).may_fetch(), &ours, &theirs)?.clean())
    }

    fn commit_tree(&self, tree: &str, parents: &[&CommitId]) -> Result<GitCommand> {
        let sign = self.config()?.is_on("commit.gpgsign").then_some("-S");
        Ok(self
            .git(["commit-tree"])
            .args(sign)
            .args(parents.iter().flat_map(|parent| ["-p", parent]))
            .arg(tree))
    }

    /// `landed` are commits of `ours` whose changes `theirs` has in another form.
    pub fn merge_commit(
        &self,
        ours: &CommitId,
        theirs: &CommitId,
        landed: &[&CommitId],
        message: &str,
    ) -> Result<Clean<CommitId>> {
        let knowing = (!landed.is_empty())
            .then(|| self.carrier(&self.obtain_tree(theirs)?, &[&[theirs], landed].concat(), "theirs"))
            .transpose()?;
        match merge_tree(self.git([""; 0]).may_fetch(), ours, knowing.as_ref().unwrap_or(theirs))?.clean() {
            Ok(tree) => self
                .commit_tree(&tree, &[ours, theirs])?
                .stdin(format!("{message}\n"))
                .text()
                .map(|commit| Ok(commit.into())),
            Err(conflicts) => Ok(Err(conflicts)),
        }
    }

    /// Replays `commits`, oldest first and none a merge, onto `onto`. One whose change is already there is dropped.
    pub fn rebased(&self, commits: &[CommitId], onto: &CommitId) -> Result<Clean<CommitId>> {
        let (mut tip, mut tip_tree) = (onto.to_owned(), self.obtain_tree(onto)?);
        for (commit, raw) in commits.iter().zip(self.contents(commits)?) {
            let (before, after) = (self.obtain_tree(&format!("{commit}^"))?, self.obtain_tree(commit)?);
            let tree = match self.transplant(&before, &after, &tip_tree)? {
                Ok(tree) if tree == tip_tree && before != after => continue,
                Ok(tree) => tree,
                Err(conflicts) => return Ok(Err(conflicts)),
            };
            tip = self.recommit(&raw.unwrap_or_default(), &tree, &tip)?;
            tip_tree = tree;
        }
        Ok(Ok(tip))
    }

    /// A commit with the author, date and message of `raw`.
    fn recommit(&self, raw: &[u8], tree: &str, parent: &CommitId) -> Result<CommitId> {
        let end = raw.windows(2).position(|pair| pair == b"\n\n").unwrap_or(raw.len());
        let header =
            |name: &[u8]| raw[..end].split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(name));
        let mut git = self.commit_tree(tree, &[parent])?.stdin(raw.get(end + 2..).unwrap_or_default());
        let author = header(b"author ")
            .unwrap_or_default()
            .splitn(3, |byte| b"<>".contains(byte))
            .map(<[u8]>::trim_ascii);
        for (name, value) in
            ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter().zip(author)
        {
            let mark: &[u8] = if name.ends_with("DATE") { b"@" } else { b"" };
            git = git.env(name, platform::os_string([mark, value].concat()));
        }
        git.text().map(CommitId::from)
    }
}
