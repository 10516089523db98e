//! A clone of a CI job's remote in a temporary folder, with the whole history of every branch and no files.
//!
//! The job's own checkout is one commit without parents. Deepening that would change what the job's later steps see.

use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::{GitCommand, Repo, cause};
use crate::domain::work::History;
use crate::domain::{BranchName, CommitId};
use crate::host::cancel::Cancel;
use crate::host::{Error, Result, file_error, files, jobs, platform};

const FETCH_TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// How long our background jobs get to end before the folder is removed.
const WINDING_UP: Duration = Duration::from_secs(30);

pub struct ScratchClone {
    repo: Repo,
    remote: String,
    /// Only its owner can enter it, which matters because the configuration holds the job's token.
    _folder: TempDir,
}

impl ScratchClone {
    /// Makes an empty clone that reaches `remote` as `checkout` does, and cannot push there.
    pub fn new(checkout: &Repo, remote: &str) -> Result<Self> {
        let made = tempfile::Builder::new()
            .prefix("majordomus-")
            .permissions(platform::permissions(0o700))
            .tempdir();
        let folder =
            made.map_err(|fault| Error::Other(format!("cannot make a temporary folder: {fault}")))?;
        let config = checkout.config()?;
        let format = config.get("extensions.objectformat").unwrap_or("sha1");
        let init = ["init", "--quiet", "--template=", &format!("--object-format={format}"), "job"];
        GitCommand::at(folder.path()).args(init).bytes()?;
        let repo = Repo::open_other(&folder.path().join("job"))?;

        let mut settings = checkout.settings_to_carry(&repo.git_dir)?;
        let url = format!("remote.{remote}.url");
        let is_kept = |(key, _): &&(String, String)| *key == url || key == "majordomus.ignore";
        settings.extend(config.0.iter().filter(is_kept).cloned());
        settings.push((format!("remote.{remote}.fetch"), format!("+refs/heads/*:refs/remotes/{remote}/*")));
        settings.push((format!("remote.{remote}.pushurl"), platform::NOWHERE.to_owned()));
        for (key, value) in
            [("core.hooksPath", platform::NOWHERE), ("core.sparseCheckout", "true"), ("gc.auto", "0")]
        {
            settings.push((key.to_owned(), value.to_owned()));
        }
        let text: String = settings.iter().map(|(key, value)| config_entry(key, value)).collect();
        let file = repo.git_dir.join("job.config");
        std::fs::write(&file, text).map_err(file_error("write", &file))?;
        repo.git(["config", "include.path", "job.config"]).bytes()?;
        let info = repo.git_dir.join("info");
        files::create_folder(&info).map_err(file_error("create", &info))?;
        files::replace(&info.join("sparse-checkout"), b"!/*\n")?;
        Ok(Self { repo, remote: remote.to_owned(), _folder: folder })
    }

    /// Opens it anew, so that nothing is remembered of its configuration or its objects.
    pub fn open(&self) -> Result<Repo> {
        Repo::open_other(&self.repo.top)
    }

    /// Fetches every branch, and the ref `also`.
    pub fn fetch(&self, also: &str, cancel: &Cancel) -> Result<()> {
        let branches = format!("+refs/heads/*:refs/remotes/{}/*", self.remote);
        let git = self.repo.git([""; 0]).over_network(FETCH_TIMEOUT).cancelled_by(cancel);
        let output =
            git.fetch_with(&[], &self.remote).arg(branches).arg(format!("+{also}:refs/job")).output()?;
        if output.succeeded() {
            Ok(())
        } else {
            Err(Error::Git { command: "fetch".to_owned(), cause: cause(&output) })
        }
    }

    /// Detaches HEAD at `commit`. No file is written, so no filter runs and no policy of that commit is read.
    pub fn check_out(&self, commit: &CommitId) -> Result<()> {
        self.repo.git(["update-ref", "--no-deref", "HEAD", commit]).bytes()?;
        self.repo
            .git(["-c", "core.sparseCheckoutCone=false", "read-tree", "-m", "-u", "HEAD"])
            .bytes()
            .map(drop)
    }

    /// Puts HEAD on a new `branch`, which tracks the remote's branch of that name if there is one.
    pub fn name_branch(&self, branch: &BranchName) -> Result<()> {
        let name = format!("refs/heads/{branch}");
        self.repo.git(["update-ref", &name, "HEAD"]).bytes()?;
        self.repo.git(["symbolic-ref", "HEAD", &name]).bytes()?;
        if self.repo.commit(&format!("refs/remotes/{}/{branch}", self.remote))?.is_some() {
            self.repo.git(["config", &format!("branch.{branch}.remote"), &self.remote]).bytes()?;
            self.repo.git(["config", &format!("branch.{branch}.merge"), &name]).bytes()?;
        }
        Ok(())
    }
}

impl Drop for ScratchClone {
    fn drop(&mut self) {
        let deadline = Instant::now() + WINDING_UP;
        jobs::stop_waiting(&self.repo.state);
        while jobs::is_at_work(&self.repo.state) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// One setting as lines of a configuration file. `git config` would take its value as an argument, for all to see.
fn config_entry(key: &str, value: &str) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    let (section, name) = key.rsplit_once('.').unwrap_or_default();
    let heading = match section.split_once('.') {
        Some((section, subsection)) => format!("{section} {}", quoted(subsection)),
        None => section.to_owned(),
    };
    format!("[{heading}]\n{name} = {}\n", quoted(value))
}
