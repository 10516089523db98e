//! Where workplans are read from, and that the caches save work without ever changing an answer.

use std::fs;

use crate::harness::{Ran, Sandbox};

const CACHE: &str = "shop/.git/majordomus/cache";

/// A committed plan whose `A-2` waits on the finished `A-1`.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "",
        "git init -q shop && cd shop && : >policy.toml
         workplan A 'status: active'
         task A-1 First 'status: done'
         task A-2 Second 'status: wait' 'depends_on: [A-1]' 'blocking_reason: order'
         git add . && git commit -qm Plan",
    );
    sandbox
}

/// `tasks check`, late enough for file stamps to be trusted. Its log is on stderr.
fn check(sandbox: &Sandbox) -> Ran {
    let mut command = sandbox.majordomus("shop", &["tasks", "check", "--json"]);
    command.envs([("MAJORDOMUS_CLOCK_SKEW", "1m"), ("MAJORDOMUS_LOG", "1")]);
    Ran::from(command.output().unwrap()).exits(0)
}

fn rules(ran: &Ran) -> Vec<String> {
    let report = ran.json();
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned())
        .collect()
}

fn parsed(ran: &Ran) -> usize {
    ran.stderr.matches("parse workplan").count()
}

#[test]
fn only_a_changed_file_is_parsed_again() {
    let sandbox = shop();
    sandbox.sh("shop", "workplan B 'status: active'");
    let (cold, warm) = (check(&sandbox), check(&sandbox));
    assert_eq!((parsed(&cold), parsed(&warm)), (2, 0));
    assert_eq!(cold.stdout, warm.stdout);
    sandbox.sh("shop", "edit workplans/A.md 's/: done/: progress/'");
    let edited = check(&sandbox);
    assert_eq!((parsed(&edited), rules(&edited).len()), (1, 0));
}

#[test]
fn a_damaged_or_unwritable_cache_changes_nothing() {
    let sandbox = shop();
    let expected = check(&sandbox).stdout;
    let file = sandbox.root.join(CACHE).join("workplans.json");
    let sound = fs::read_to_string(&file).unwrap();
    assert!(sound.contains("\"done\""));
    for damaged in ["", "\0\0", &sound[..sound.len() / 2], &sound.replace("\"done\"", "\"todo\"")] {
        fs::write(&file, damaged).unwrap();
        assert_eq!(check(&sandbox).stdout, expected, "{damaged}");
    }
    // A file where the folder should be stops root too.
    sandbox.sh("", &format!("rm -r {CACHE} && : >{CACHE}"));
    assert_eq!(check(&sandbox).stdout, expected);
}

#[test]
fn the_cache_does_not_grow_with_history() {
    let sandbox = shop();
    let size_after = |version: usize| {
        let tasks: String =
            (0..300).map(|n| format!("~~~task\nid: V{version}-{n}\nstatus: done\n~~~\n")).collect();
        fs::write(sandbox.root.join("shop/workplans/big.md"), tasks + &"\n".repeat(version)).unwrap();
        check(&sandbox);
        fs::metadata(sandbox.root.join(CACHE).join("workplans.json")).unwrap().len()
    };
    let sizes: Vec<u64> = (0..8).map(size_after).collect();
    assert!(sizes[7] < 4 * sizes[0], "{sizes:?}");
}

#[test]
fn a_plan_outside_a_sparse_checkout_counts_and_a_deleted_one_does_not() {
    let sandbox = shop();
    sandbox.sh("shop", "git sparse-checkout set --sparse-index src && test ! -e workplans");
    assert_eq!(rules(&check(&sandbox)), ["blocker-satisfied"]);
    sandbox.sh("shop", "git sparse-checkout disable && rm workplans/A.md");
    assert_eq!(check(&sandbox).json()["data"]["tasks"], 0);
}

#[test]
fn links_and_pipes_are_not_opened_and_a_huge_file_is_not_read() {
    let sandbox = shop();
    sandbox.sh(
        "shop/workplans",
        "ln -s A.md again.md && mkfifo pipe.md && ln -s pipe.md link.md && ln -s . loop",
    );
    fs::File::create(sandbox.root.join("shop/workplans/huge.md")).unwrap().set_len(33 << 20).unwrap();
    let ran = check(&sandbox);
    assert_eq!(rules(&ran), ["blocker-satisfied", "task-unreadable"]);
    assert_eq!(parsed(&ran), 1);
}

#[test]
fn plans_and_decisions_may_share_a_folder() {
    let sandbox = shop();
    sandbox.sh(
        "shop",
        "printf '%s\\n' '[tasks]' 'paths = \".\"' 'decisions = \".\"' >policy.toml
         workplan D-1 'status: accepted'
         workplan B 'status: active'
         task B-1 Gate 'status: wait' 'needs_human: true' 'decision_id: D-1' 'blocking_reason: x'",
    );
    assert_eq!(rules(&check(&sandbox)), ["blocker-satisfied", "blocker-satisfied"]);
}

#[test]
fn a_commit_that_touches_no_backlog_task_reads_none() {
    let sandbox = Sandbox::new();
    sandbox.sh(
        "",
        r#"mkdir seed && cd seed && backlog_config && backlog_task tasks TASK-1 Schema 'status: To Do'
         printf '[tasks]\nbacklog = "backlog"\n' | team one && cd ../one && majordomus start idling
         save first && git push -q && settle"#,
    );
    let commit = |change: &str| {
        let script = format!("{change} && git add . && MAJORDOMUS_LOG=1 git commit -qm Step && settle");
        let log = sandbox.try_sh("one", &script).exits(0).stderr;
        (log.contains("workplan file"), log.contains("nobody holds TASK-1"))
    };
    assert_eq!(commit("write second"), (false, true));
    assert_eq!(commit("edit backlog/tasks/*.md 's/To Do/Done/' && write third"), (true, false));
}
