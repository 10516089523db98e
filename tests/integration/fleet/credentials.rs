//! Our calls read the user's stored credentials, and never erase them.

use std::sync::atomic::Ordering::SeqCst;

use super::{Fleet, PATIENT, Route};

/// Ways to configure git's `store` helper. `$url` is the repository's address, and `$host` its start.
const HELPERS: [&str; 5] = [
    "git config --global credential.helper store",
    "git config credential.helper store",
    "git config --global credential.$host.helper store",
    "git config credential.$url.helper store",
    r#"export GIT_CONFIG_PARAMETERS="'credential.helper'='store'""#,
];

/// One clone of a host that wants a password, which is in `~/.git-credentials`.
fn with_stored_password() -> Fleet {
    let fleet = Fleet::new(Route::Http, 1, PATIENT);
    fleet.host.conditions.needs_password.store(true, SeqCst);
    let stored = fleet.host.url.replace("://", "://tester:secret@").replace("/origin.git", "\n");
    std::fs::write(fleet.sandbox.root.join(".home/.git-credentials"), stored).unwrap();
    fleet
}

/// Runs `script` in the clone with `helper` configured, and checks that the password is still stored afterwards.
#[track_caller]
fn keeps_password(fleet: &Fleet, helper: &str, script: &str) -> String {
    let url = &fleet.host.url;
    let said = fleet.sandbox.sh("c0", &format!("url={url}; host=${{url%/*}}; {helper}\n{script}\nsettle"));
    let stored = fleet.sandbox.sh("", "cat ~/.git-credentials");
    assert!(stored.contains("tester:secret@"), "{helper}: {script}\n{said}");
    said
}

#[test]
fn every_kind_of_helper_is_read_and_survives_a_refusal() {
    for helper in HELPERS {
        let fleet = with_stored_password();
        let said = keeps_password(&fleet, helper, "majordomus start work --path a --json");
        assert!(said.contains(r#""published":true"#), "{helper}: {said}");

        fleet.host.conditions.refuses_password_for_pushes.store(true, SeqCst);
        let said = keeps_password(&fleet, helper, "save a; majordomus claim b || :");
        assert!(said.contains("Authentication failed"), "{helper}: {said}");

        fleet.host.conditions.needs_header.store(true, SeqCst);
        let said = keeps_password(&fleet, helper, "majordomus context");
        assert!(said.contains("cannot ask origin: Authentication failed"), "{helper}: {said}");
    }
}

#[test]
fn update_reads_the_password_and_a_partial_clones_refused_fetch_keeps_it() {
    let fleet = with_stored_password();
    fleet.sandbox.sh("origin.git", "git config uploadpack.allowFilter true");
    let advance = "(cd ../seed; save file; git push -q origin main)";
    let partial =
        "git config remote.origin.promisor true; git config remote.origin.partialCloneFilter blob:none";
    let script = format!("{partial}; {advance}; majordomus update; {advance}; git fetch -q");
    assert!(keeps_password(&fleet, HELPERS[0], &script).contains("brought in 1 commit"));

    fleet.host.conditions.needs_header.store(true, SeqCst);
    let said = keeps_password(&fleet, HELPERS[0], "majordomus update 2>&1 || :");
    assert!(said.contains("git read-tree failed: Authentication failed"), "{said}");
}

#[test]
fn a_helper_is_told_to_store_only_a_renewed_oauth_token() {
    let fleet = with_stored_password();
    let helper = r#"git config credential.helper '!f() { echo $1 >>"$ROOT/asked"; cat "$ROOT/answer"; }; f'"#;
    let asked = |answer: &str| {
        let script =
            format!("printf '{answer}' >../answer; majordomus context >/dev/null; settle; sort -u ../asked");
        keeps_password(&fleet, helper, &script)
    };
    assert_eq!(asked(r"username=tester\npassword=secret\n"), "get\n");

    // git knows of such tokens from 2.41 on.
    let token = r"username=tester\npassword=secret\noauth_refresh_token=renewed\n";
    let filled =
        fleet.sandbox.sh("", &format!(r"printf 'protocol=http\nhost=h\n{token}' | git credential fill"));
    assert_eq!(asked(token), if filled.contains("renewed") { "get\nstore\n" } else { "get\n" });
}
