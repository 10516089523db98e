//! With a hooks folder that is not ours, the clone is seen at another path or by another user.

use super::Checkout;

/// `both` shows that a commit here runs the hooks of this user, and ours.
const WORDS: &str = r#"
theirs() { save small 1 >~/said 2>&1; [ "$(grep ^theirs ~/said | xargs)" = "theirs $1 theirs $1" ] || { cat ~/said >&2; false; }; }
both() { theirs "$1"; [ "$(grep -c 'warning.not-announced' ~/said)" = 1 ]; }
own_hooks() { for name in pre-commit commit-msg; do hook "$1/$name" "echo theirs $2"; done; }
contained() {
    mv "$ROOT/one" "$ROOT/mounted [1]"
    mkdir -p "$ROOT/guest" && cp -n "$ROOT/plain" "$ROOT/guest/.gitconfig" || true
    (cd "$ROOT/mounted [1]"; export HOME="$ROOT/guest"; eval "$1")
    mv "$ROOT/mounted [1]" "$ROOT/one"
}
"#;

const GLOBAL: &str = "own_hooks ~/hooks host; git config --global core.hooksPath '~/hooks'";
const GUEST: &str = "own_hooks ~/other guest; git config --global core.hooksPath ~/other";

fn checkout(setup: &str) -> Checkout {
    Checkout::new(&format!("{WORDS}\ncp ~/.gitconfig ../plain\n{setup}"))
}

impl Checkout {
    #[track_caller]
    fn with_words(&self, script: &str) {
        self.sh(&format!("{WORDS}\n{script}"));
    }
}

#[test]
fn an_install_in_a_container_serves_the_host_too() {
    let checkout = checkout(&format!("{GLOBAL}; contained '{GUEST}; majordomus install; both guest'"));
    checkout.with_words("both host");
    checkout.is_guarded();
    checkout.with_words("majordomus install; both host; contained 'both guest; majordomus doctor'");
}

#[test]
fn an_install_on_the_host_serves_a_container_without_global_hooks() {
    let checkout = checkout(&format!(
        "{GLOBAL}; own_hooks .git/hooks clone; contained 'majordomus install'; theirs host; majordomus install"
    ));
    checkout.with_words("both host; contained 'both clone; majordomus doctor'");
}

#[test]
fn a_linked_worktree_keeps_the_users_hooks_until_install_learns_its_place() {
    let checkout = checkout(&format!(
        "{GLOBAL}; git worktree add -q ../two; contained '{GUEST}; majordomus install'; cd ../two"
    ));
    checkout.with_words("theirs host; majordomus context | grep 'majordomus install'");
    checkout.is_mended_by_its_repairs();
    checkout.with_words("both host; contained 'git worktree add -q ../three; cd ../three; both guest'");
    checkout.with_words("both host");
}

#[test]
fn a_moved_or_copied_clone_goes_on_running_every_hook() {
    let layouts = [
        GLOBAL,
        "own_hooks .githooks host; git config core.hooksPath .githooks",
        "own_hooks ~/hooks host; git config core.hooksPath '~/hooks'",
        "own_hooks .git/hooks host; mkdir .git/hooks/pre-commit.d",
        "own_hooks .githooks host; git config extensions.worktreeConfig true; git config --worktree core.hooksPath .githooks",
    ];
    for layout in layouts {
        let checkout = checkout(&format!(
            "{layout}; majordomus install | grep majordomus-; settle; cd ..; cp -R one copy; mv one moved; cd moved"
        ));
        checkout.with_words(
            "both host; majordomus uninstall; theirs host; cd ../copy; both host; majordomus doctor",
        );
    }
}

#[test]
fn the_clones_own_folder_is_not_lost_where_ours_is_unknown() {
    let checkout = checkout(
        "own_hooks .githooks team; git add .; git commit -qm Hooks; git config core.hooksPath .githooks
         contained 'majordomus install'; git worktree add -q ../two; cd ../two",
    );
    checkout.with_words("theirs team");
    checkout.is_mended_by_its_repairs();
    checkout.with_words("both team; [ -z \"$(git status --short)\" ]");
}

#[test]
fn a_new_worktree_inherits_one_worktrees_own_setting() {
    let checkout = checkout(
        "own_hooks ~/hooks host; git config extensions.worktreeConfig true; git config --worktree core.hooksPath ~/hooks
         majordomus install; git worktree add -q ../two; cd ../two",
    );
    checkout.with_words(
        "both host; majordomus install; both host; majordomus uninstall; theirs host; cd ../one; both host",
    );
}

#[test]
fn what_is_configured_later_takes_effect() {
    let checkout = checkout(&format!("{GLOBAL}; majordomus install; git config include.path ../team"));
    checkout
        .with_words("both host; own_hooks .githooks team; git config core.hooksPath .githooks; theirs team");
    checkout.is_mended_by_its_repairs();
    checkout.with_words(
        "both team; git config core.hooksPath x; majordomus uninstall; [ $(git config core.hooksPath) = x ]",
    );
}

#[test]
fn deleting_our_folder_gives_the_global_hooks_back() {
    let checkout = checkout(&format!("{GLOBAL}; majordomus install; rm -r .git/majordomus-hooks"));
    checkout.with_words("theirs host");
    checkout.is_mended_by_its_repairs();
}

#[test]
fn the_folder_of_the_first_release_works_and_is_upgraded_or_removed() {
    let first_release = format!(
        r#"own_hooks ~/hooks host; git config core.hooksPath ~/hooks; cp .git/config ../config.before
           ours=$PWD/.git/majordomus-hooks; mkdir $ours; {}
           for name in pre-commit pre-push; do old_script 1 $name $ours/$name "s|^earlier=.*|earlier=$HOME/hooks|"; done
           for name in applypatch-msg pre-applypatch post-applypatch pre-merge-commit prepare-commit-msg commit-msg \
               post-commit pre-rebase post-checkout post-merge post-rewrite pre-auto-gc sendemail-validate; do
               old_script 1 forwarder $ours/$name "s|^hook=|hook=$HOME/hooks/$name|"
           done
           git config majordomus.earlierHooksPath ~/hooks; git config core.hooksPath $ours"#,
        super::OLD_SCRIPT
    );
    let removed = "majordomus uninstall; cmp .git/config ../config.before; [ ! -e .git/majordomus-hooks ]";
    let checkout_1 = checkout(&first_release);
    checkout_1.with_words(&format!("refused; both host; {removed}"));
    checkout(&first_release).with_words(&format!(
        "majordomus install; mv ../one ../moved; both host; mv ../moved ../one; {removed}"
    ));
}
