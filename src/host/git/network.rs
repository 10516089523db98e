//! What makes a git command that reaches a remote silent, bounded and harmless.

use std::time::Duration;

use super::GitCommand;

impl GitCommand {
    /// Call before the subcommand is added.
    pub fn over_network(self, timeout: Duration) -> Self {
        // Without a terminal, ssh can ask only through askpass, so the user's own ssh command is kept as it is.
        self.may_fetch()
            .isolated(timeout)
            .env("GIT_ASKPASS", "") // empty also overrides core.askPass and SSH_ASKPASS
            .env("SSH_ASKPASS_REQUIRE", "never")
            .env_remove("SSH_ASKPASS")
            .env_remove("DISPLAY") // an ssh too old for the line above
            .env("GCM_INTERACTIVE", "never")
            .args(["-c", "credential.interactive=false"])
            .args(["-c", crate::host::platform::NO_HOOKS]) // reference-transaction and pre-push are the user's
    }

    /// A fetch that moves nothing but the refs that it is given.
    pub fn fetch_with(self, options: &[&str], remote: &str) -> Self {
        self.args([
            "-c",
            &format!("remote.{remote}.followRemoteHEAD=never"),
            "-c",
            "fetch.writeCommitGraph=false",
        ])
        .args([
            "fetch",
            "--quiet",
            "--refmap=", // or git also moves the tracking ref, and the user's --force-with-lease protects nobody
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        ])
        .args(options)
        .args(["--", remote])
    }
}
