//! Hooks that a release installed go on working, are taken for ours by `install`, and come out without a trace.

use serde_json::Value;

use super::fixture::{Fixture, Release};

/// The other hooks that have run since the last call.
fn others(fixture: &Fixture) -> String {
    fixture.sh("", "touch ran && xargs <ran && rm ran").trim().to_owned()
}

/// A commit and a push are each judged once, and `chained` are the other hooks that they run.
#[track_caller]
fn assert_guarded(fixture: &Fixture, clone: &str, chained: &str) {
    others(fixture);
    for step in ["save small 1".to_owned(), format!("git push -q origin HEAD:{clone}")] {
        let said = fixture.sh(clone, &format!("{step} 2>&1"));
        assert_eq!(said.matches("warning[not-announced]").count(), 1, "{step}: {said}");
    }
    assert_eq!(others(fixture), chained);
    fixture.refused(clone, "save big", "not-announced");
    fixture.sh(clone, "git reset -q --hard");
}

/// Runs `check` once `clone` has been uninstalled: straight away, and after today's `install` has been over it.
fn through_uninstall(release: Release, name: &str, clone: &str, chained: &str, check: impl Fn(&Fixture)) {
    for installs_again in [false, true] {
        let fixture = Fixture::open(release, name);
        if installs_again {
            fixture.sh(clone, "majordomus install");
        }
        assert_guarded(&fixture, clone, chained);
        let doctor = fixture.try_sh(clone, "majordomus doctor").stdout;
        assert_eq!(doctor.contains("majordomus install"), !installs_again, "{doctor}");
        assert_eq!(doctor.contains(" proven "), installs_again, "{doctor}");
        fixture.sh(clone, "majordomus uninstall");
        others(&fixture);
        assert_eq!(fixture.sh(clone, "save big 2>&1 && git push -q origin HEAD:after 2>&1"), "");
        assert_eq!(others(&fixture), chained);
        assert_eq!(fixture.sh(clone, "git config --get-regexp '^majordomus' || true"), "");
        check(&fixture);
    }
}

fn a_plain_shim(release: Release) {
    through_uninstall(release, "shims", "plain", "", |fixture| {
        assert_eq!(fixture.sh("plain", "find .git -path '.git/hooks*' ! -type d"), "");
    });
}

fn a_shim_that_chains_a_hook(release: Release) {
    through_uninstall(release, "shims", "chaining", "pre-commit pre-push", |fixture| {
        let script = "diff -r .git/hooks ../said/hooks && ls -d .git/hooks*";
        assert_eq!(fixture.sh("chaining", script), ".git/hooks\n");
    });
}

fn shims_that_forward_to_another_folder(release: Release) {
    for (clone, scope, folder) in [("global", "global", "hooks"), ("local", "local", "other-hooks")] {
        through_uninstall(release, "forwarding", clone, "pre-commit commit-msg pre-push", |fixture| {
            let setting = format!("{scope}\t{}/.home/{folder}\n", fixture.sandbox.root.display());
            assert_eq!(fixture.sh(clone, "git config --show-scope core.hooksPath"), setting);
            assert_eq!(fixture.sh(clone, "diff -r ~/hooks ~/other-hooks && find .git -name '*-hooks'"), "");
        });
    }
}

fn a_shim_finds_the_program_where_it_was_when_it_is_not_on_the_path(release: Release) {
    let script =
        r#"mkdir ../bin && ln -s "$(command -v git)" ../bin && PATH=$ROOT/bin:/usr/bin:/bin && save big"#;
    Fixture::open(release, "shims").refused("plain", script, "not-announced");
}

fn the_command_in_each_managers_entry_judges_a_commit(release: Release) {
    let fixture = Fixture::open(release, "managers");
    let yaml = |file| serde_saphyr::from_str::<Value>(&fixture.read(file)).unwrap();
    let toml = |file| toml::from_str::<Value>(&fixture.read(file)).unwrap();
    let configured = fixture.sh("git-config", "git config hook.majordomus-pre-commit.command");
    for (clone, command) in [
        ("pre-commit", yaml("pre-commit/.pre-commit-config.yaml")["repos"][1]["hooks"][0]["entry"].take()),
        ("prek", toml("prek/prek.toml")["repos"][1]["hooks"][0]["entry"].take()),
        ("lefthook", yaml("lefthook/lefthook.yml")["pre-commit"]["jobs"][1]["run"].take()),
        ("git-config", configured.into()),
        ("husky", "git commit -qm Big".into()),
    ] {
        fixture.refused(
            clone,
            &format!("write big && git add big\n{}", command.as_str().unwrap()),
            "not-announced",
        );
    }
    assert_eq!(others(&fixture), "pre-commit");
}

fn each_managers_entries_are_not_added_twice_and_come_out_whole(release: Release) {
    for installs_again in [false, true] {
        let fixture = Fixture::open(release, "managers");
        for clone in ["pre-commit", "prek", "lefthook", "husky", "git-config"] {
            let calls = || fixture.sh(clone, r#"git grep --untracked -c '"$m" hook' || true"#);
            if installs_again {
                let before = calls();
                fixture.sh(clone, "majordomus install");
                assert_eq!(calls(), before, "{clone}");
            }
            fixture.sh(clone, "majordomus uninstall");
            let left = "git status --short && grep -rs majordomus .git/config .git/hooks || true";
            assert_eq!(fixture.sh(clone, left), "", "{clone}");
        }
    }
}

test_each_release!(
    a_plain_shim,
    a_shim_that_chains_a_hook,
    shims_that_forward_to_another_folder,
    a_shim_finds_the_program_where_it_was_when_it_is_not_on_the_path,
    the_command_in_each_managers_entry_judges_a_commit,
    each_managers_entries_are_not_added_twice_and_come_out_whole,
);
