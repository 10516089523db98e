//! What one build's hook adds to `git commit`, over another's: for weighing a way of linking, or a package.

use std::path::PathBuf;

use crate::measure::{figure, interleaved, time};
use crate::repository::{self, SMALL};

/// `BUILDS` lists folders as `PATH` does, each with a `majordomus`. The first is the measure of the others.
pub fn section() {
    #[expect(clippy::disallowed_methods, reason = "the benchmark has its own environment")]
    let folders = std::env::var_os("BUILDS").expect("BUILDS names the folders of the builds");
    let folders: Vec<PathBuf> = std::env::split_paths(&folders).collect();
    // A cache serves only the build that wrote it, so each build has a repository of its own.
    let sandboxes: Vec<_> = folders.iter().map(|_| repository::build(SMALL)).collect();
    let medians = interleaved(2 * folders.len(), 600, |contestant| {
        let (sandbox, folder) = (&sandboxes[contestant / 2], &folders[contestant / 2]);
        sandbox.sh("work", "seq 10 >>mine/file && git add mine/file");
        let mut commit = sandbox.command("work", "git");
        commit
            .env("PATH", format!("{}:{}/.home/bin:/usr/bin:/bin", folder.display(), sandbox.root.display()));
        commit.args(["commit", "-qm", "Step"]).args((contestant % 2 == 0).then_some("--no-verify"));
        time(commit)
    });
    let added: Vec<f64> = medians.chunks(2).map(|pair| pair[1] - pair[0]).collect();
    for (folder, millis) in folders.iter().zip(&added) {
        figure(&format!("added by {}", folder.display()), *millis, &format!("ms ({:.2})", millis / added[0]));
    }
}
