//! Another tool renames our shim, and calls it from a hook of its own.

use super::{Checkout, OLD_SCRIPT};

/// `counting FILE NAME [REST]` writes a hook that logs its name, and fails once hooks have plainly begun to loop.
/// `wrap PLACE CALL` does what the tool does. `ran NAMES` commits, and checks which hooks that ran.
const WORDS: &str = r#"
counting() { hook "$1" "echo $2 >>~/ran; [ \$(wc -l <~/ran) -lt 9 ] || exit 9; here=\$(dirname \"\$0\"); ${3:-}"; }
wrap() {
    own=$(git rev-parse --git-path hooks)/pre-commit
    mkdir -p "$(dirname "$1")"; mv "$own" "$1"; counting "$own" tool "$2"
}
ran() {
    : >~/ran; save small 1 >~/said 2>&1 || { cat ~/ran ~/said >&2; return 1; }
    [ "$(xargs <~/ran)" = "$1" ] || { echo "ran: $(xargs <~/ran)" >&2; return 1; }
    : >~/ran
}
judged() { [ "$(grep -c 'warning.not-announced' ~/said)" = "$1" ] || { cat ~/said >&2; return 1; }; }
"#;

const OWN: &str = "counting .git/hooks/pre-commit own";
const RENAMES: &str = r#"wrap .git/hooks/pre-commit-user '"$here/pre-commit-user"'"#;

/// The ways in which a tool keeps the hook that it finds, and runs it.
const TOOLS: [&str; 8] = [
    RENAMES,
    r#"wrap .git/hooks/pre-commit-user '"$here/pre-commit-user" || true'"#,
    r#"wrap .git/hooks/pre-commit.old '"$0.old"'"#,
    r#"wrap .git/hooks/pre-commit.d/00-old 'for part in "$0".d/*; do "$part" || exit; done'"#,
    r#"wrap .git/hooks/pre-commit.d/00-old 'for part in "$0".d/*; do "$part"; done; true'"#,
    r#"wrap .git/tool/saved/hook '.git/tool/saved/hook'"#,
    // These two name the file in a way that no reader of their text would see.
    r#"wrap .git/hooks/pre-commit-user 'for part in "$here"/*r; do "$part" || exit; done'"#,
    r#"wrap .git/saved/pre-commit '"$here"/../sav*/pre-commit'"#,
];

fn checkout(setup: &str) -> Checkout {
    Checkout::new(&format!("{WORDS}\n{OLD_SCRIPT}\n{setup}"))
}

#[track_caller]
fn sh(checkout: &Checkout, script: &str) -> String {
    checkout.sh(&format!("{WORDS}\n{script}"))
}

/// Every file of the tool and of the user, with its content, wherever the clone is.
fn hooks(checkout: &Checkout) -> String {
    sh(
        checkout,
        "cd .git; find hooks* tool saved ! -type d ! -name '*.sample' 2>/dev/null | sort | xargs cksum",
    )
}

#[test]
fn each_hook_runs_once_after_a_second_install_and_uninstall_leaves_what_the_tool_would_have() {
    for tool in TOOLS {
        eprintln!("{tool}");
        let checkout = checkout(&format!("{OWN}; majordomus install; {tool}"));
        sh(&checkout, "ran 'tool own'; majordomus install; ran 'tool own'; judged 1");
        checkout.is_guarded();
        assert!(!sh(&checkout, "majordomus install").contains(" installed "));
        sh(&checkout, "majordomus uninstall; ran 'tool own'; judged 0");
        assert_eq!(hooks(&checkout), hooks(&self::checkout(&format!("{OWN}; {tool}"))));
    }
}

#[test]
fn a_tool_that_found_no_hook_of_the_users_goes_on_working() {
    for tool in [TOOLS[0], TOOLS[1], TOOLS[6]] {
        let checkout = checkout(&format!("majordomus install; {tool}"));
        sh(&checkout, "majordomus install; ran tool; judged 1");
        checkout.is_guarded();
        sh(&checkout, "majordomus uninstall; ran tool; judged 0");
    }
}

#[test]
fn a_tool_that_heeds_the_shim_is_left_as_it_is() {
    let checkout = checkout(&format!("{OWN}; majordomus install; {RENAMES}"));
    let files = "cksum .git/hooks/pre-commit* .git/hooks.majordomus/pre-commit";
    let before = sh(&checkout, files);
    checkout.is_guarded();
    sh(&checkout, "majordomus install");
    assert_eq!(sh(&checkout, files), before);
}

#[test]
fn a_renamed_pre_push_shim_hands_the_refs_to_every_hook() {
    let checkout = checkout(
        r#"save big; counting .git/hooks/pre-push own 'grep -q refs/heads/main'; majordomus install
           mv .git/hooks/pre-push .git/hooks/pre-push-user
           counting .git/hooks/pre-push tool '"$here/pre-push-user" "$@" || true'; majordomus install"#,
    );
    let said =
        sh(&checkout, ": >~/ran; git push -q origin main 2>&1 | grep -c refused.not-announced; xargs <~/ran");
    assert_eq!(said, "1\ntool own\n");
}

#[test]
fn a_tool_in_our_own_folder_keeps_its_place() {
    let checkout = checkout(
        r#"counting ~/hooks/pre-commit own; git config --global core.hooksPath ~/hooks; majordomus install
           wrap .git/majordomus-hooks/pre-commit-user '"$here/pre-commit-user"'"#,
    );
    sh(&checkout, "majordomus install; ran 'tool own'; judged 1");
    checkout.is_guarded();
    sh(&checkout, "majordomus uninstall; ran own; judged 0");
}

#[test]
fn a_tool_with_a_folder_of_its_own_that_calls_ours_is_not_chained() {
    let checkout = checkout(
        "counting ~/hooks/pre-commit own; git config --global core.hooksPath ~/hooks; majordomus install
         counting .git/tool/pre-commit tool .git/majordomus-hooks/pre-commit; git config core.hooksPath .git/tool",
    );
    sh(&checkout, "majordomus install; ran 'tool own'; judged 1");
    checkout.is_guarded();
}

#[test]
fn a_tool_that_renames_the_shim_which_chains_it_does_not_loop_and_is_mended() {
    let checkout = checkout(&format!("{OWN}; {RENAMES}; majordomus install; {RENAMES}"));
    sh(&checkout, "ran 'tool tool'");
    checkout.is_mended_by_its_repairs();
    sh(&checkout, "ran tool; judged 1; majordomus uninstall; ran tool; judged 0");
}

#[test]
fn the_circle_that_an_earlier_release_made_is_found_and_undone() {
    let circle = format!(
        r#"{OWN}; majordomus install; earlier=$(grep ^earlier= .git/hooks/pre-commit | sed 's/[|]/\\|/g')
           old_script 2 pre-commit .git/hooks/pre-commit "s|^earlier=.*|$earlier|"; {RENAMES}
           mv .git/hooks.majordomus/pre-commit .git/hooks/pre-commit.kept; mv .git/hooks/pre-commit .git/hooks.majordomus
           ln -s ../hooks/pre-commit-user .git/hooks.majordomus; cp .git/hooks/pre-commit-user .git/hooks/pre-commit"#
    );
    let mended = checkout(&circle);
    assert_eq!(
        sh(&mended, "verdict save small 1; wc -l <~/ran | xargs; git reset -q --hard; : >~/ran"),
        "stopped\n9\n"
    );
    mended.is_mended_by_its_repairs();
    sh(&mended, "ran 'tool own'; judged 1; grep -q 'format 3' .git/hooks/pre-commit-user");

    let removed = checkout(&circle);
    sh(&removed, "majordomus uninstall; ran 'tool own'; judged 0");
    assert_eq!(hooks(&removed), hooks(&checkout(&format!("{OWN}; {RENAMES}"))));
}

#[test]
fn a_hook_that_leads_back_to_any_script_of_ours_runs_once() {
    // The path grows at each turn, and the hook's text does not show where it leads.
    let again = r#"'cd "$PWD"; "$here/../$(echo hooks)/${0##*/}" "$@"'"#;
    let chained = checkout(&format!(
        "counting .git/hooks/pre-commit own {again}; counting .git/hooks/pre-push own {again}; majordomus install"
    ));
    assert_eq!(sh(&chained, "ran own; git push -q origin main; cat ~/ran"), "own\n");

    let forwarded = checkout(
        r#"for name in pre-commit commit-msg; do counting ~/hooks/$name $name '"$(git config core.hooksPath)/${0##*/}" "$@"'; done
           git config --global core.hooksPath ~/hooks; majordomus install"#,
    );
    sh(&forwarded, "ran 'pre-commit commit-msg'");
}

#[test]
fn a_hook_that_pushes_to_a_second_remote_runs_for_that_push_too() {
    let checkout = checkout(
        r#"git init -q --bare ../mirror.git; git remote add mirror ../mirror.git
           counting .git/hooks/pre-push '$1' '[ $1 = mirror ] || git push -q mirror main'; majordomus install"#,
    );
    assert_eq!(sh(&checkout, "git push -q origin main:other; xargs <~/ran"), "origin mirror\n");
}

#[test]
fn a_process_that_a_hook_has_left_behind_still_runs_that_hook() {
    let checkout = checkout(
        r#"counting .git/hooks/pre-commit own 'printf %s "$MAJORDOMUS_CHAIN" >~/inherited'; majordomus install"#,
    );
    sh(
        &checkout,
        r#"ran own; export MAJORDOMUS_CHAIN="$(cat ~/inherited)"; [ -n "$MAJORDOMUS_CHAIN" ]; ran own"#,
    );
}
