//! Installing in every layout, and after other tools have been at the hooks.

use super::Checkout;

/// `install` guards the checkout, a second one changes nothing, and `uninstall` restores every file.
#[track_caller]
fn round_trip(setup: &str, while_installed: &str) {
    let checkout = Checkout::new(setup);
    let before = checkout.sh("files");
    assert!(checkout.sh("majordomus context").contains("majordomus install"));
    checkout.sh("majordomus install");
    let installed = checkout.sh("files");
    assert!(!checkout.sh("majordomus install").contains(" installed "));
    checkout.is_guarded();
    checkout.sh(while_installed);
    assert_eq!(checkout.sh("files"), installed);
    checkout.sh("majordomus uninstall");
    assert_eq!(checkout.sh("files"), before);
}

macro_rules! layouts {
    ($($name:ident: $setup:expr $(=> $check:expr)?,)*) => {$(
        #[test]
        fn $name() {
            round_trip($setup, concat!("true\n", $($check)?));
        }
    )*};
}

layouts! {
    no_hooks_folder: "rm -r .git/hooks",
    a_subfolder: "mkdir deep; cd deep",
    a_linked_worktree: "git worktree add -q ../two; cd ../two" => "cd ../one; refused",
    a_worktree_of_a_bare_clone: "cd ..; git clone -q --bare origin.git bare.git; git -C bare.git worktree add -q ../two main; cd two",
    a_separate_git_folder: "cd ..; git clone -q --separate-git-dir apart origin.git two; cd two",
    a_submodule: "git -c protocol.file.allow=always submodule -q add ../origin.git inner; cd inner",
    an_awkward_folder_name: r#"cd ..; mv one "it's \$a \"b\""; cd it*; hook .git/hooks/pre-commit true"#,
    a_hooks_path_outside: r#"hook "../it's hooks/commit-msg" 'echo theirs'; git config core.hooksPath "../it's hooks""#
        => "save small 1 2>&1 | grep theirs",
    a_hooks_path_that_only_the_main_worktree_has: "git config core.hooksPath .git/hooks; git worktree add -q ../two; cd ../two",
    a_hooks_path_for_one_worktree: "git config extensions.worktreeConfig true; hook ../hooks/pre-commit 'echo theirs'
        git config --worktree core.hooksPath \"$ROOT/hooks\"" => "grep theirs ~/said",
    a_hooks_path_that_ends_in_a_slash: "hook .git/hooks/pre-commit 'echo theirs'; git config core.hooksPath .git/hooks/"
        => "grep theirs ~/said",
    a_hook_that_only_speaks_of_us: "hook .git/hooks/pre-commit 'echo \"this hook precedes majordomus\"; echo >>~/runs'"
        => "[ $(wc -l <~/runs) = 1 ]",
    global_hooks_that_are_kept_in_this_repository: "hook tools/commit-msg 'echo theirs'; git config --global core.hooksPath \"$PWD/tools\""
        => "save small 1 2>&1 | grep theirs; [ \"$(ls tools)\" = commit-msg ]",
    a_hooks_path_in_an_included_file: "hook ../hooks/pre-commit 'echo theirs'; git config -f team core.hooksPath \"$ROOT/hooks\"
        { printf '[include]\\npath = ../team\\n'; cat .git/config; } >new; mv new .git/config" => "grep theirs ~/said",
    hooks_turned_off: "git config core.hooksPath /dev/null",
    an_empty_hooks_path: "git config --global core.hooksPath ''",
    a_hooks_folder_that_is_a_link: "rm -r .git/hooks; hook ../hooks/pre-commit 'echo theirs'; ln -s ../../hooks .git/hooks"
        => "grep theirs ~/said; [ \"$(ls ../hooks)\" = pre-commit ]",
    a_hook_that_is_not_executable: "hook .git/hooks/pre-commit 'exit 1'; chmod -x .git/hooks/pre-commit" => "save small 1",
    a_hook_without_a_first_line: "echo 'echo theirs' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit" => "grep theirs ~/said",
    a_compiled_hook: "cp /usr/bin/env .git/hooks/pre-commit" => "grep ^GIT_INDEX_FILE= ~/said",
    a_link_that_leads_nowhere: "ln -s gone .git/hooks/pre-commit",
    a_hook_that_other_hooks_link_to: "hook .git/hooks/pre-commit 'echo \"as ${0##*/}\"'; ln -s pre-commit .git/hooks/commit-msg"
        => "[ \"$(save small 1 2>&1 | grep ^as | xargs)\" = 'as pre-commit as commit-msg' ]",
    a_hook_made_of_parts: "hook .git/hooks/pre-commit 'find \"$0.d\" -type f -exec {} \\;'; hook .git/hooks/pre-commit.d/a 'echo theirs'"
        => "grep theirs ~/said",
}

#[test]
fn a_hook_that_reads_none_of_a_large_push_takes_nothing_from_us() {
    let checkout = Checkout::new("hook .git/hooks/pre-push true; save big; majordomus install");
    // git tells the hook of these in 90 kB, which is more than a pipe holds.
    let name = "long".repeat(55);
    let said = checkout.sh(&format!(
        "seq 165 | sed 's|.*|create refs/heads/{name}-& origin/main|' | git update-ref --stdin
        ! git push -q --all origin 2>&1"
    ));
    assert!(said.contains("not-announced") && !said.contains("pipe"), "{said}");
}

#[test]
fn a_tool_that_overwrites_the_shim_is_chained_and_nothing_is_lost() {
    let checkout = Checkout::new(
        "hook .git/hooks/pre-commit 'echo old'; majordomus install; hook .git/hooks/pre-commit 'echo new'",
    );
    checkout.is_mended_by_its_repairs();
    checkout.sh("grep new ~/said; majordomus uninstall; grep new .git/hooks/pre-commit; grep old .git/hooks/pre-commit.kept");
}

#[test]
fn a_change_of_the_global_folder_is_noticed() {
    let checkout = Checkout::new(
        "hook ~/hooks/pre-commit true; git config --global core.hooksPath ~/hooks; majordomus install
         hook ~/newer/pre-commit 'echo theirs'; git config --global core.hooksPath ~/newer",
    );
    checkout.is_mended_by_its_repairs();
    checkout.sh("grep theirs ~/said");
}

#[test]
fn a_hook_that_a_tool_puts_among_the_forwarders_stays() {
    let checkout = Checkout::new(
        r#"hook ~/hooks/pre-commit true; git config --global core.hooksPath ~/hooks; majordomus install
           hook "$(git rev-parse --git-path hooks)/commit-msg" 'echo theirs'"#,
    );
    checkout.is_guarded();
    checkout.sh("majordomus install; save small 1 2>&1 | grep theirs");
}

#[test]
fn a_script_that_uses_up_the_pushed_refs_is_not_taken_for_proven() {
    for earlier in ["while read -r line; do :; done", r#"git lfs pre-push "$@" || true"#] {
        let checkout = Checkout::new(&format!(
            r#"save big; majordomus install; hook .git/hooks/pre-push '{earlier}; majordomus hook pre-push "$@"'"#
        ));
        checkout.is_mended_by_its_repairs();
        checkout.sh("git push -q origin main 2>&1 | grep 'refused.not-announced'");
    }
}

#[test]
fn a_link_to_a_shim_stays_a_link() {
    let checkout = Checkout::new(
        "majordomus install; mv .git/hooks/pre-commit shim; ln -s ../../shim .git/hooks/pre-commit",
    );
    checkout.sh("cp \"$(command -v majordomus)\" ~/other; ~/other install; [ -L .git/hooks/pre-commit ]");
    checkout.is_guarded();
}

#[test]
fn racing_installs_keep_the_foreign_hook() {
    let checkout = Checkout::new("hook .git/hooks/pre-commit 'echo theirs'");
    let before = checkout.sh("files");
    checkout.sh("for n in 1 2 3 4 5 6; do majordomus install & done; wait; refused; grep theirs ~/said; majordomus uninstall");
    assert_eq!(checkout.sh("files"), before);
}

#[test]
fn a_hook_that_calls_us_through_a_script_counts_as_installed() {
    let checkout = Checkout::new(
        r#"hook tools/check 'exec majordomus hook "$@"'
           for event in pre-commit pre-push; do hook .git/hooks/$event "exec \"\$(git rev-parse --show-toplevel)/tools/check\" $event \"\$@\""; done"#,
    );
    checkout.is_guarded();
}

#[test]
fn doctor_does_not_run_a_chained_hook() {
    let checkout = Checkout::new(
        "hook .git/hooks/pre-commit 'touch ran'; hook .git/hooks/pre-push 'touch ran'; majordomus install",
    );
    assert_eq!(checkout.repairs(), [""; 0]);
    checkout.sh("[ ! -e ran ]");
}

#[test]
fn a_crash_lets_the_push_through() {
    // More than a pipe holds has been taken in, so the hook is past its first step and waits for the rest.
    let said = Checkout::new("true").sh("mkfifo ~/refs; majordomus hook pre-push origin url <~/refs 2>&1 &
         exec 3>~/refs; seq 300000 >&3; kill -SEGV $!; wait $!");
    assert_eq!(said, "majordomus: note: crashed, so not checked; please report it\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_name_that_is_not_utf8() {
    Checkout::new("git config core.hooksPath /dev/null; cd ..; mv one \"$(printf 'a\\377\\nb')\"").sh(
        "cd a?*b; majordomus install >~/said; [ -z \"$(grep warning ~/said)\" ]; refused
         majordomus doctor | grep -a '^hooks *proven'; [ -z \"$(majordomus context | grep 'majordomus install')\" ]",
    );
}
