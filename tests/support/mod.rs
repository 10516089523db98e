//! A scratch folder with a clean environment, in which tests run real sh, git and majordomus.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_majordomus");
pub const PRELUDE: &str = concat!(include_str!("prelude.sh"), include_str!("simulation.sh"));

pub struct Sandbox {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("majordomus-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join(".home/bin")).unwrap();
        let config = "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n\
                      [advice]\ndetachedHead = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        std::fs::write(root.join(".home/.gitconfig"), config).unwrap();
        std::os::unix::fs::symlink(BINARY, root.join(".home/bin/majordomus")).unwrap();
        // MAJORDOMUS_TEST_GIT runs the tests under another git.
        #[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
        let git = std::env::var_os("MAJORDOMUS_TEST_GIT")
            .map_or_else(|| which::which("git").unwrap(), PathBuf::from);
        std::os::unix::fs::symlink(git, root.join(".home/bin/git")).unwrap();
        Self { root, _folder: folder }
    }

    /// `program` in `dir`, which is relative to the sandbox.
    pub fn command(&self, dir: impl AsRef<Path>, program: &str) -> Command {
        let home = self.root.join(".home");
        let mut command = Command::new(program);
        command.current_dir(self.root.join(dir)).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", home.display())).env("HOME", &home);
        command.env("ROOT", &self.root).env("GIT_CEILING_DIRECTORIES", self.root.parent().unwrap());
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_EDITOR", "true"), ("LC_ALL", "C"), ("TZ", "UTC")]);
        command
    }
}
