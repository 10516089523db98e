//! A cache never changes a verdict.

use super::{Fleet, PATIENT, Route};

/// Whatever happens in the clone, the hook says the same with its caches as without.
#[test]
fn warm_and_cold_hooks_agree() {
    // What is left of this lease reads "2d" however long the test takes.
    let fleet = Fleet::new(Route::Path, 2, &format!("{PATIENT}max_behind = 0\n[board]\nlease = '60h'"));
    fleet.sandbox.sh("c1", "majordomus start theirs --path theirs");
    fleet.sandbox.sh("c0", "git switch -qc topic; git remote add spare ../seed; git config include.path ../../included; advance 2");
    let commit = "git commit -qm Step --no-verify --allow-empty";
    let events = [
        commit,
        commit,
        "git commit -q --amend -m Amended --no-verify --allow-empty",
        "git reset -q --soft HEAD~ 2>/dev/null || true",
        "advance 2; majordomus context",
        "git fetch -q origin; git stash -q; git merge -q --no-edit -Xours origin/main~1",
        "git fetch -q origin; git reset -q --hard origin/main~1",
        "git push -qf --no-verify origin HEAD:refs/heads/side; git fetch -q origin",
        "workplan W 'status: active'; task T Wait 'status: wait'; git add workplans; git commit -qm Plan --no-verify",
        "rm -f workplans/W.md; git commit -qam Unplan --no-verify --allow-empty",
        "printf '[majordomus]\\nremote = gone\\n' >../included",
        "printf '[majordomus]\\nremote = origin\\n' >../included",
        "git config --global majordomus.remote spare; : >../included",
        "git config --global --unset majordomus.remote || true",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut verdicts = std::collections::BTreeSet::new();
    for event in
        events.iter().copied().chain(std::iter::repeat_with(|| events[random.usize(..events.len())]).take(25))
    {
        let stage = "write theirs/file; git add theirs; touch -c -t 202001010000 .git/config ~/.gitconfig ../included; majordomus context";
        fleet.sandbox.sh("c0", &format!("{{ {event}; }} || true; {stage}"));
        let hook = |before: &str| {
            fleet.sandbox.try_sh("c0", &format!("{before}; majordomus hook pre-commit")).stderr
        };
        let warm = hook(":");
        assert_eq!(warm, hook("mv .git/majordomus/cache ../kept"), "after `{event}`");
        fleet.sandbox.sh("c0", "settle; rm -rf .git/majordomus/cache; mv ../kept .git/majordomus/cache");
        verdicts.insert(warm);
    }
    assert!(verdicts.len() > 4, "{verdicts:#?}");
}

#[test]
fn a_warm_pre_commit_starts_no_git_and_reads_no_workplan() {
    let fleet = Fleet::new(Route::Path, 1, PATIENT);
    let script = "workplan W 'status: active'; task T Wait 'status: wait' 'blocking_reason: stuck'; majordomus start work --path .; git add .; git commit -qm Plan
        advance 2; majordomus context; touch -t 202001010000 .git/config ~/.gitconfig; save a; settle
        MAJORDOMUS_LOG=$ROOT/log save a";
    assert!(
        fleet
            .sandbox
            .try_sh("c0", script)
            .exits(0)
            .stderr
            .ends_with("1 older task warning; see `majordomus tasks check`\n")
    );
    let log = std::fs::read_to_string(fleet.sandbox.root.join("log")).unwrap();
    assert!(log.contains("judging") && !log.contains(" ms: git "), "{log}");
    // The commit's footprint is taken in the background.
    assert!(
        log.lines()
            .filter(|line| line.contains("detach"))
            .all(|line| line.ends_with(r#"["hook", "job", "timer"]"#)),
        "{log}"
    );
}

/// The hook finds the staged names by itself. Whatever the index's format, it must miss none that git would name.
#[test]
fn no_staged_file_is_missed_in_any_index_format() {
    let fleet = Fleet::new(Route::Path, 2, PATIENT);
    fleet.sandbox.sh("c0", "majordomus start mine --path mine --path theirs; save theirs/deep/file; save theirs/leaf; save mine/é
        save mine/$(printf 'x%.0s' $(seq 200)); git push -q; majordomus release theirs; majordomus -C ../c1 start theirs --path theirs
        majordomus context");
    let formats = [
        "--index-version 2",
        "--index-version 4",
        "--index-version 3 --skip-worktree README",
        "--split-index",
        "--untracked-cache",
    ];
    let trespasses = [
        "write theirs/deep/file",
        "write theirs/deep/er/new",
        "rm -r theirs/deep",
        "rm theirs/leaf; write theirs/leaf/inner",
        "rm -r theirs/deep; write theirs/deep",
        "chmod +x theirs/leaf",
        "git mv theirs/leaf mine/leaf",
    ];
    for format in formats {
        let own =
            format!("git reset -q --hard; git update-index {format}; MAJORDOMUS_LOG=1 save mine/file 2>&1");
        let log = fleet.sandbox.sh("c0", &own);
        assert!(log.contains("judging") && !log.contains("diff-index"), "{format}: {log}");
        for trespass in trespasses {
            let script =
                format!("git reset -q --hard; {trespass}; git add -A; verdict git commit -qm Trespass");
            assert!(fleet.sandbox.sh("c0", &script).contains("[claim-conflict]"), "{format}: {trespass}");
            fleet.sandbox.sh("c0", "git reset -q --hard origin/main");
        }
    }
}

#[test]
fn a_tidied_branch_starts_no_git_for_each_exempt_one() {
    let fleet = Fleet::new(Route::Path, 1, &format!("{PATIENT}exempt = ['release/*']"));
    let script = "git push -q --no-verify origin $(seq -f main:refs/heads/release/%g 30); git switch -qc topic
        majordomus start work --path .; save a; save b; save c; git rebase -q --signoff HEAD~2; settle; write d; git add d
        MAJORDOMUS_LOG=$ROOT/log majordomus hook pre-commit";
    fleet.sandbox.sh("c0", script);
    let log = std::fs::read_to_string(fleet.sandbox.root.join("log")).unwrap();
    assert!(log.contains("judging") && log.matches("rev-list").count() <= 10, "{log}");
}
