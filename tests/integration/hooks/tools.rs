//! Other tools copy our scripts to their own folders, and append their lines to them.

use super::{Checkout, OLD_SCRIPT};

/// `adopt FOLDER` does what such a tool does. `ran` lists who spoke during a commit.
const WORDS: &str = r#"
adopt() {
    from=$(git rev-parse --git-path hooks); mkdir -p "$1"
    for file in "$from"/*; do [ ! -f "$file" ] || [ -e "$1/${file##*/}" ] || cp "$file" "$1"; done
    append "$1/pre-commit" 'echo tool'; git config core.hooksPath "$1"
}
ran() {
    said=$(save small 1 2>&1 | grep -oE '^(theirs|tool|above|majordomus)' | xargs)
    [ "$said" = "$1" ] || { echo "ran: $said" >&2; false; }
}
"#;

const OWN: &str = "hook .git/hooks/pre-commit 'echo theirs'";
const CHAINED_BY_THE_FIRST_RELEASE: &str = "hook .git/hooks.majordomus/pre-commit 'echo theirs'
    old_script 1 pre-commit .git/hooks/pre-commit; old_script 1 pre-push .git/hooks/pre-push";

fn checkout(setup: &str) -> Checkout {
    Checkout::new(&format!("{WORDS}\n{OLD_SCRIPT}\n{setup}"))
}

#[track_caller]
fn sh(checkout: &Checkout, script: &str) {
    checkout.sh(&format!("{WORDS}\n{script}"));
}

#[test]
fn a_copy_runs_the_hook_that_the_original_chains() {
    let global = "hook ~/hooks/pre-commit 'echo theirs'; git config --global core.hooksPath ~/hooks";
    for (own, folder) in [(OWN, ".tool/hooks"), (OWN, "$PWD/.git/tool"), (global, ".tool/hooks")] {
        let checkout = checkout(&format!("{own}; majordomus install; adopt {folder}"));
        checkout.is_guarded();
        sh(&checkout, "ran 'theirs majordomus tool'; majordomus install; ran 'theirs majordomus tool'");
        sh(&checkout, "[ -z \"$(grep -s \"$ROOT\" .tool/hooks/pre-commit .tool/hooks/pre-push)\" ]");
        sh(&checkout, "majordomus uninstall; ran 'theirs tool'");
    }
}

#[test]
fn a_copy_finds_the_hook_from_a_linked_worktree() {
    let setup = "majordomus install; adopt \"$PWD/.tool\"; git worktree add -q ../two; cd ../two";
    sh(&checkout(&format!("{OWN}; {setup}")), "ran 'theirs majordomus tool'");
}

#[test]
fn a_copy_in_the_folder_that_it_forwards_to_does_not_run_itself() {
    let setup = "hook .tool/pre-commit 'echo theirs'; git config core.hooksPath .tool; majordomus install; adopt .tool";
    sh(&checkout(setup), "[ -x .tool/commit-msg ]; ran 'theirs tool'; git push -q origin main");
}

#[test]
fn a_copy_of_format_1_gets_its_chained_hook_back_from_install() {
    let checkout = checkout(&format!("{CHAINED_BY_THE_FIRST_RELEASE}; adopt .tool"));
    sh(&checkout, "ran majordomus; majordomus doctor | grep '^hooks *unverified'");
    sh(&checkout, "majordomus install; ran 'theirs majordomus tool'");
    checkout.is_guarded();
}

#[test]
fn a_shim_of_format_1_works_and_is_upgraded_or_removed() {
    let restored = "majordomus uninstall; ran theirs; [ \"$(echo .git/hooks* $(ls .git/hooks | grep -v sample))\" = '.git/hooks pre-commit' ]";
    let old = checkout(CHAINED_BY_THE_FIRST_RELEASE);
    sh(&old, "refused");
    sh(&old, &format!("ran 'theirs majordomus'; {restored}"));

    let upgraded = checkout(&format!("{CHAINED_BY_THE_FIRST_RELEASE}; majordomus install"));
    sh(&upgraded, &format!("grep 'format 3' .git/hooks/pre-push; ran 'theirs majordomus'; {restored}"));
}

#[test]
fn lines_above_and_below_a_shim_outlive_an_upgrade_and_a_removal() {
    let checkout = checkout(
        "old_script 1 pre-commit .git/hooks/pre-commit '1s|$|\\\necho above|'; append .git/hooks/pre-commit 'echo tool'",
    );
    sh(&checkout, "ran 'above majordomus'; majordomus install; ran 'above majordomus tool'");
    checkout.is_guarded();
    sh(&checkout, "majordomus uninstall; ran 'above tool'; [ $(wc -l <.git/hooks/pre-commit) = 3 ]");
}

#[test]
fn lines_appended_to_a_forwarder_run_and_stay() {
    let checkout = checkout(
        "hook ~/hooks/commit-msg 'echo theirs'; git config --global core.hooksPath ~/hooks; majordomus install
         append .git/majordomus-hooks/commit-msg 'echo tool'",
    );
    checkout.is_guarded();
    sh(&checkout, "ran 'majordomus theirs tool'; majordomus install; ran 'majordomus theirs tool'");
    sh(
        &checkout,
        "majordomus uninstall | grep 'commit-msg is kept'; grep tool .git/majordomus-hooks/commit-msg",
    );
}

#[test]
fn the_pre_push_shim_tells_the_program_which_process_pushes() {
    let checkout = checkout("majordomus install; hook ~/fake/majordomus 'echo $MAJORDOMUS_PUSHER'");
    sh(&checkout, "PATH=~/fake:$PATH .git/hooks/pre-push >~/pid; [ $$ = $(cat ~/pid) ]");
}

#[test]
fn the_pre_commit_shim_passes_on_a_refusal_and_outlives_a_killed_program() {
    let checkout = checkout(
        "majordomus install; hook ~/refuses/majordomus 'exit 1'; hook ~/dies/majordomus 'kill -9 $$'",
    );
    sh(&checkout, "code=0; PATH=~/refuses:$PATH .git/hooks/pre-commit || code=$?; [ $code = 1 ]");
    sh(
        &checkout,
        "PATH=~/dies:$PATH .git/hooks/pre-commit 2>~/said && grep -q 'this commit is not checked' ~/said",
    );
}
