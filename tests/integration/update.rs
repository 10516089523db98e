//! However `update` is stopped, the checkout ends up as it was or as it should be.

use crate::harness::{Sandbox, eventually};

/// Runs the real git, and stops the update at the step that `STOP_AT` counts to.
const STOPPING_GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
[ -e .git/majordomus-update/journal.json ] || exec git "$@"
echo >>../steps
[ "$(grep -c ^ ../steps)" = "$STOP_AT" ] || exec git "$@"
case $HOW in
fail) echo 'fatal: no space left on device' >&2; exit 128 ;;
KILL-before) kill -KILL $PPID ;;
*) git "$@"; code=$?; kill -"$HOW" $PPID; exit $code ;;
esac
"#;

/// Everything that the user can see of the checkout. A replayed commit has a new id each time.
const SNAPSHOT: &str = "git log --format='%s %T'; git status --porcelain; git ls-files --stage; git diff; git stash list
    find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort; git for-each-ref refs/majordomus; ls .git | grep -e lock -e update || :";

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

/// Makes `one` a copy of `model`. The jobs of an earlier `one` must end before it can be removed.
fn fresh_copy(sandbox: &Sandbox, model: &str) {
    sandbox.sh("", &format!("if [ -e one ]; then (cd one; settle); rm -rf one; fi; cp -a {model} one"));
}

fn stopped_at_every_step(mode: &str) {
    let sandbox = behind(mode);
    std::fs::write(sandbox.root.join("git"), STOPPING_GIT).unwrap();
    let before = sandbox.sh("one", SNAPSHOT);
    let update = |step: usize, how: &str| {
        sandbox.sh("", "chmod +x git; rm -f steps");
        fresh_copy(&sandbox, "pristine");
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
        // The last step only removes the journal's refs.
        let left = sandbox.sh(
            "one",
            &format!(
                "{}{SNAPSHOT}",
                if (step, how) == (steps, "fail") {
                    "git for-each-ref --format='delete %(refname)' refs/majordomus | git update-ref --stdin; "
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

#[test]
fn a_hook_that_refuses_to_move_head_costs_nothing() {
    let sandbox = behind("rebase");
    let before = sandbox.sh("one", SNAPSHOT);
    std::fs::write(sandbox.root.join("one/.git/hooks/reference-transaction"), "#!/bin/sh\nexit 1\n").unwrap();
    sandbox.try_sh("one", &format!("chmod +x .git/hooks/*; {UPDATE}")).exits(2);
    assert_eq!(sandbox.sh("one", SNAPSHOT), before);
}

/// The moments at which a kill leaves the checkout in different states.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Killed {
    WhileWritingFiles,
    BeforeHeadMoved,
    AfterHeadMoved,
    /// 0.2.0 moved HEAD before the index, and had no ref for the result.
    AfterHeadMovedInOldOrder,
}

/// Leaves a checkout whose update was killed in the folder `killed`.
fn kill_update(mode: &str, moment: Killed) -> Sandbox {
    let sandbox = behind(mode);
    if moment == Killed::WhileWritingFiles {
        with_smudge(&sandbox, "kill -KILL $(cat ../pid); exit 1");
    } else {
        let state = if moment == Killed::BeforeHeadMoved { "prepared" } else { "committed" };
        let hook = format!("#!/bin/sh\n[ $1 = {state} ] || exit 0\nkill -KILL $(cat ../pid); exit 1\n");
        std::fs::write(sandbox.root.join("one/.git/hooks/reference-transaction"), hook).unwrap();
    }
    sandbox.try_sh("one", &format!("chmod +x .git/hooks/*; {UPDATE}")).exits(-1);
    eventually("git has removed its locks", || {
        sandbox.sh("one", "find .git -name '*.lock' ! -path '.git/majordomus/*'").is_empty()
    });
    sandbox.sh("one", "rm -f .git/hooks/reference-transaction; git config filter.slow.smudge cat");
    if moment == Killed::AfterHeadMovedInOldOrder {
        sandbox.sh(
            "one",
            "cp ../pristine/.git/index .git/index
            git for-each-ref --format='delete %(refname)' 'refs/majordomus/result-*' | git update-ref --stdin",
        );
    }
    sandbox.sh("", "mv one killed");
    sandbox
}

/// What a user may do between the kill and the next command of ours.
const MEANWHILE: [&str; 11] = [
    "git switch -qc other",
    "git switch -q --detach",
    "git reflog expire --expire=now --all; git gc -q --prune=now",
    "git switch -qc other; git gc -q --prune=now",
    "git reset -q",
    "git add -A",
    "git rm -q --cached intended; git stash -qu",
    "write note; git add note; git commit -qnm Note note",
    "git switch -qc other $(git commit-tree -p HEAD -m Other HEAD^{tree})",
    "git checkout -q HEAD -- list",
    "git commit -qnm Staged",
];

fn recovers_whatever_the_user_did(moment: Killed) {
    for mode in ["fast-forward", "rebase"] {
        let sandbox = kill_update(mode, moment);
        for meanwhile in MEANWHILE {
            // git cannot stash that state, and no recovery can take back a commit of it that was made past the hook.
            let is_beyond_help = meanwhile.contains("git stash") || meanwhile.ends_with("Staged");
            if moment == Killed::AfterHeadMovedInOldOrder && is_beyond_help {
                continue;
            }
            fresh_copy(&sandbox, "killed");
            sandbox.sh("one", meanwhile);
            let updated = sandbox.run("one", &["--offline", "update"]);
            let context = format!("{mode}, then `{meanwhile}`: {updated:?}");
            assert_eq!(updated.code, 0, "{context}");

            let checked = sandbox.try_sh(
                "one",
                "git fsck --no-dangling --no-progress; git for-each-ref refs/majordomus
                git commit -q --allow-empty -m Next
                git diff --name-status origin/main HEAD -- old new swapped; git status --short -- old new swapped
                git show HEAD:list | head -n 1; head -n 1 list",
            );
            assert_eq!(
                (checked.code, checked.stdout.as_str()),
                (0, "trunk\ntrunk\n"),
                "{context}\n{checked:?}"
            );

            let everywhere =
                "cat list; for stash in $(git stash list --format=%H); do git show $stash:list || :; done";
            let kept = sandbox.sh("one", everywhere);
            assert!(kept.contains("\nstaged\n") && kept.contains("\nunstaged\n"), "{context}\n{kept}");
        }
    }
}

#[test]
fn a_kill_while_files_are_written_is_survived_whatever_follows() {
    recovers_whatever_the_user_did(Killed::WhileWritingFiles);
}

#[test]
fn a_kill_before_head_moves_is_survived_whatever_follows() {
    recovers_whatever_the_user_did(Killed::BeforeHeadMoved);
}

#[test]
fn a_kill_after_head_has_moved_is_survived_whatever_follows() {
    recovers_whatever_the_user_did(Killed::AfterHeadMoved);
}

#[test]
fn a_kill_that_left_the_index_behind_head_is_survived_whatever_follows() {
    recovers_whatever_the_user_did(Killed::AfterHeadMovedInOldOrder);
}

#[test]
fn work_is_kept_when_the_user_reaches_the_new_commit_by_hand() {
    let sandbox = kill_update("fast-forward", Killed::WhileWritingFiles);
    let said = sandbox
        .sh("", "mv killed one; cd one; git reset -q --hard origin/main; majordomus --offline context");
    assert!(said.contains("your uncommitted work from before it is in git's stash"), "{said}");
    assert_eq!(sandbox.sh("one", "git status --short -uno; git show stash:list | grep -c staged"), "2\n");
}

#[test]
fn a_merge_that_the_user_has_begun_since_is_left_alone() {
    let sandbox = kill_update("merge", Killed::BeforeHeadMoved);
    sandbox.sh("", "mv killed one; cd one; git reset -q --hard; git merge -q --no-commit origin/main");
    let before = sandbox.sh("one", "git status --short");
    sandbox.run("one", &["--offline", "context"]).exits(0);
    assert_eq!(sandbox.sh("one", "git status --short"), before);
    assert_eq!(sandbox.sh("one", "git show stash:list | grep -c staged"), "2\n");
}
