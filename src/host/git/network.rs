//! What makes a git command that reaches a remote silent, bounded and harmless.

use std::time::Duration;

use super::GitCommand;
use crate::host::env;

/// The only credential helper of our calls. git tells every helper to erase a credential that a host has refused,
/// and a host may refuse ours for reasons of its own. So this one asks the user's helpers through a second git, which
/// has the configuration without our `-c` options, and passes no `erase` on.
///
/// It passes `store` on only for an OAuth token. A helper may have renewed that, which voids the one in store.
const READ_ONLY_HELPER: &str = concat!(
    r#"!read_only() { export GIT_CONFIG_PARAMETERS="$MAJORDOMUS_USERS_GIT_CONFIG"; "#,
    r#"if [ "$1" = get ]; then git -c credential.interactive=false credential fill; return; fi; "#,
    r#"said=$(cat); "#,
    r#"case "$1 $said" in store*oauth_refresh_token=*) printf '%s\n' "$said" | git credential approve ;; esac; "#,
    r#"}; read_only"#,
);

impl GitCommand {
    /// Lets git reach the network, as it must for objects that a partial clone lacks. It may read the user's
    /// credentials, but cannot erase them. Call before the subcommand is added.
    pub fn may_fetch(self) -> Self {
        let git = match env::raw("GIT_ALLOW_PROTOCOL") {
            Some(allowed) => self.env("GIT_ALLOW_PROTOCOL", allowed),
            None => self.env_remove("GIT_ALLOW_PROTOCOL"),
        };
        git.env_remove("GIT_NO_LAZY_FETCH")
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("MAJORDOMUS_USERS_GIT_CONFIG", env::raw("GIT_CONFIG_PARAMETERS").unwrap_or_default())
            .args(["-c", "credential.helper="]) // empty drops every helper so far, also those for one URL
            .args(["-c", &format!("credential.helper={READ_ONLY_HELPER}")])
            .args(["-c", "credential.useHttpPath=true"]) // the second git needs the path to choose its helpers
    }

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
