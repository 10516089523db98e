//! A chain of 500 Alembic migrations: what it adds to a commit that does not touch it, and to one that does.

use crate::harness::Sandbox;
use crate::measure::{bounded, figure, interleaved, time};
use crate::repository::{self, BARE};

const MIGRATIONS: usize = 500;

pub fn section() {
    let pair = ["[collisions]\nchains = []\n", ""].map(project);
    let [off, on] = commits(&pair, "mine/file");
    bounded(&format!("a commit that touches no chain ({off:.1} ms, then {on:.1} ms)"), on / off, 1.05);
    let [off, on] = commits(&pair, "mine/versions/new.py");
    figure("what chains add to a commit that edits a migration", on - off, "ms");
}

fn project(policy: &str) -> Sandbox {
    let sandbox = repository::build(BARE);
    let folder = sandbox.root.join("work/mine/versions");
    std::fs::create_dir_all(&folder).unwrap();
    let body = "    op.add_column('orders', sa.Column('note', sa.String(200), nullable=True))\n".repeat(40);
    for n in 1..=MIGRATIONS {
        let source = format!("revision = 'r{n}'\ndown_revision = 'r{}'\n\ndef upgrade():\n{body}", n - 1);
        std::fs::write(folder.join(format!("r{n}.py")), source).unwrap();
    }
    let script = format!(
        "git merge -q --no-verify --no-edit origin/main && printf %s \"{policy}\" >>policy.toml && git add .
        git commit -qm Migrations --no-verify && git push -q --no-verify origin HEAD:main
        git switch -qc next && majordomus start benchmark --path mine
        printf \"revision = 'new'\\ndown_revision = 'r{MIGRATIONS}'\\n\" >mine/versions/new.py
        save mine/versions/new.py && git gc -q && settle"
    );
    sandbox.sh("work", &script);
    sandbox
}

/// Returns the median time of a commit to `file` in each project.
fn commits(pair: &[Sandbox; 2], file: &str) -> [f64; 2] {
    let medians = interleaved(2, 100, |which| {
        pair[which].sh("work", &format!("seq 10 >>{file} && git add {file}"));
        let mut commit = pair[which].command("work", "git");
        commit.args(["commit", "-qm", "Step"]);
        time(commit)
    });
    [medians[0], medians[1]]
}
