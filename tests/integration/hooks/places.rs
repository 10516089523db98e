//! A repair works from where the user stands, wherever a hook manager or a script has taken the hook.

use super::Checkout;

/// Has `commit` refused in `folder`, pastes the repair there, and checks that it claimed the right file.
#[track_caller]
fn assert_repair_works(hook: &str, folder: &str, commit: &str) {
    for worktree in [":", "git worktree add -q ../two; cd ../two"] {
        let checkout = Checkout::new(&format!(
            "hook .git/hooks/pre-commit '{hook}'; {worktree}; mkdir -p web src/deep; write src/new.rs; git add src
             printf '[rules]\\nunclaimed-path = \"refuse\"\\n' >>policy.toml; majordomus start work --path docs"
        ));
        let claimed = checkout.sh(&format!(
            "cd {folder}; LAST=~/said; ! {commit} >$LAST 2>&1; repair >/dev/null; {commit}; fact useful"
        ));
        assert_eq!(
            claimed, "useful     holding     docs and src/new.rs\n",
            "{hook}, in {folder}, after {worktree}"
        );
    }
}

#[test]
fn from_a_hook_that_runs_in_a_subproject() {
    for folder in [".", "web", "src/deep"] {
        assert_repair_works("cd web && majordomus hook pre-commit", folder, "git commit -qm New");
    }
}

#[test]
fn from_a_hook_that_names_its_folder() {
    for folder in [".", "src/deep"] {
        assert_repair_works("majordomus -C web hook pre-commit", folder, "git commit -qm New");
    }
}

#[test]
fn from_a_manager_that_is_run_by_hand() {
    let run = r#""$(git rev-parse --git-path hooks)/pre-commit""#;
    for subproject in [".", "web"] {
        let hook =
            format!(r#"cd "$(git rev-parse --show-toplevel)/{subproject}" && majordomus hook pre-commit"#);
        assert_repair_works(&hook, "src/deep", run);
    }
}
