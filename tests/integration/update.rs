//! However `update` is stopped, the checkout ends up as it was or as it should be.

use crate::harness::Sandbox;

/// Runs the real git, and stops the update at the step that `STOP_AT` counts to.
const STOPPING_GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
[ -e .git/majordomus-update/journal.json ] || exec git "$@"
echo >>../steps
[ "$(wc -l <../steps)" = "$STOP_AT" ] || exec git "$@"
case $HOW in
fail) echo 'fatal: no space left on device' >&2; exit 128 ;;
KILL-before) kill -KILL $PPID ;;
*) git "$@"; code=$?; kill -"$HOW" $PPID; exit $code ;;
esac
"#;

/// Everything that the user can see of the checkout. A replayed commit has a new id each time.
const SNAPSHOT: &str = "git log --format='%s %T'; git status --porcelain; git ls-files --stage; git diff; git stash list
    find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort; git for-each-ref 'refs/majordomus/update-*'; ls .git | grep -e lock -e update || :";

/// A checkout with work in every layer, and a trunk that changes, adds and removes files and swaps a file for a folder.
fn behind(mode: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let own = match mode {
        "fast-forward" => "",
        "rebase" => "save mine",
        _ => "git switch -qc topic; save mine; git push -q --no-verify origin topic",
    };
    sandbox.sh("", &format!(
        "mkdir seed; cd seed; seq 30 >list; write old/file; write swapped; write kept; echo 'list filter=slow' >.gitattributes
        printf '[board]\nenabled = false\n' | team one; cd ../one; {own}
        cd ../seed; edit list 's/^1$/trunk/'; git rm -rq old swapped; write swapped/file; write new/deep/file; git add .; git commit -qm Trunk; git push -q origin main
        cd ../one; edit list 's/^10$/staged/'; git add list; edit list 's/^20$/unstaged/'; write kept; write untracked; write intended; git add -N intended
        git fetch -q; majordomus context; settle; cp -a . ../pristine"
    ));
    sandbox
}

fn stopped_at_every_step(mode: &str) {
    let sandbox = behind(mode);
    std::fs::write(sandbox.root.join("git"), STOPPING_GIT).unwrap();
    let before = sandbox.sh("one", SNAPSHOT);
    let update = |step: usize, how: &str| {
        sandbox.sh("", "chmod +x git; rm -rf one steps; cp -a pristine one");
        sandbox
            .try_sh("one", &format!("PATH=$ROOT:$PATH STOP_AT={step} HOW={how} majordomus --offline update"))
    };
    assert!(update(0, "").exits(0).stdout.contains(&format!("by {mode}")));
    let (after, steps) = (sandbox.sh("one", SNAPSHOT), sandbox.sh("", "cat steps").len());
    assert!(
        after.contains("MM list")
            && after.contains(" A intended")
            && after.contains("new/deep/file")
            && steps > 8,
        "{after}"
    );
    for (step, how) in
        (1..=steps).flat_map(|step| ["KILL-before", "KILL", "INT", "fail"].map(|how| (step, how)))
    {
        let stopped = update(step, how);
        if how.starts_with("KILL") {
            let refusal = sandbox.try_sh("one", "git commit -qm Revert").exits(1).stderr;
            assert!(
                refusal.contains("refused[update-unfinished]")
                    && refusal.contains("repair: majordomus update"),
                "{refusal}"
            );
            sandbox.run("one", &["--offline", "context"]).exits(0);
        }
        // The last step only removes the ref of the saved work.
        let left = sandbox.sh(
            "one",
            &format!(
                "{}{SNAPSHOT}",
                if (step, how) == (steps, "fail") {
                    "git update-ref -d $(git for-each-ref --format='%(refname)' 'refs/majordomus/update-*'); "
                } else {
                    ""
                }
            ),
        );
        let is_right = match (how, stopped.code) {
            ("fail", 0) => left == after,
            ("fail", _) => left == before && stopped.stderr.contains("the checkout is as it was"),
            _ => left == before || left == after,
        };
        assert!(is_right, "{how} at step {step} of {steps}: {stopped:?}\n{left}\nbefore:\n{before}");
    }
}

#[test]
fn a_fast_forward_is_stopped_at_every_step() {
    stopped_at_every_step("fast-forward");
}

#[test]
fn a_rebase_is_stopped_at_every_step() {
    stopped_at_every_step("rebase");
}

#[test]
fn a_merge_is_stopped_at_every_step() {
    stopped_at_every_step("merge");
}

/// git has deleted the file by the time that it runs the filter, whose grandparent is the update.
fn with_smudge(sandbox: &Sandbox, smudge: &str) {
    std::fs::write(sandbox.root.join("smudge"), smudge).unwrap();
    sandbox.sh("one", "git config filter.slow.smudge '. ../smudge'; git config filter.slow.clean cat; git config filter.slow.required true");
}

const UPDATE: &str = "echo $$ >../pid; exec majordomus --offline update";

#[test]
fn a_filter_that_fails_or_is_interrupted_costs_nothing() {
    for (smudge, code) in [
        ("exit 1", 2),
        ("kill -INT $(cat ../pid); sleep 600", 130),
        ("kill -TERM $(cat ../pid); sleep 600", 143),
    ] {
        let sandbox = behind("rebase");
        with_smudge(&sandbox, smudge);
        let before = sandbox.sh("one", SNAPSHOT);
        assert!(sandbox.try_sh("one", UPDATE).exits(code).stderr.contains("the checkout is as it was"));
        assert_eq!(sandbox.sh("one", SNAPSHOT), before);
    }
}

#[test]
fn a_full_disk_cuts_no_file_short() {
    let sandbox = behind("fast-forward");
    with_smudge(&sandbox, "seq 100000; cat");
    let before = sandbox.sh("one", SNAPSHOT);
    sandbox.try_sh("one", &format!("trap '' XFSZ; ulimit -f 64; {UPDATE}")).exits(2);
    assert_eq!(sandbox.sh("one", SNAPSHOT), before);
}

#[test]
fn work_that_goes_on_after_a_kill_is_kept_too() {
    let sandbox = behind("fast-forward");
    with_smudge(&sandbox, "kill -KILL $(cat ../pid); exit 1");
    sandbox.try_sh("one", UPDATE).exits(-1);
    assert!(
        sandbox
            .sh("one", "git show $(git for-each-ref --format='%(refname)' 'refs/majordomus/update-*'):list")
            .contains("unstaged")
    );
    let said = sandbox
        .sh("one", "echo retyped >list; git config filter.slow.smudge cat; majordomus --offline context");
    assert!(
        said.contains("except in list, edited since; your uncommitted work from before it is in git's stash"),
        "{said}"
    );
    assert_eq!(
        sandbox.sh(
            "one",
            "cat list; git show stash:list | grep -c staged; git show stash^2:list | grep -c staged; ls old"
        ),
        "retyped\n2\n1\nfile\n"
    );
}

#[test]
fn what_is_staged_after_head_has_moved_stays_staged() {
    let sandbox = behind("merge");
    let hook = "#!/bin/sh\n[ $1 != committed ] || ! grep -q refs/heads || kill -KILL $(cat ../pid)\n";
    std::fs::write(sandbox.root.join("one/.git/hooks/reference-transaction"), hook).unwrap();
    sandbox.try_sh("one", &format!("chmod +x .git/hooks/*; {UPDATE}")).exits(-1);
    let said = sandbox.sh("one", "rm .git/hooks/reference-transaction; git add untracked; majordomus --offline update; git status --short");
    assert!(
        said.contains("completed the update that was stopped")
            && said.ends_with(" A intended\n M kept\nMM list\nA  untracked\n"),
        "{said}"
    );
}
