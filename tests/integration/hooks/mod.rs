//! Installing, proving and removing the hooks.

mod elsewhere;
mod layouts;
mod places;
mod tools;
mod wrappers;

use crate::harness::Sandbox;

/// `refused` tries a change that majordomus must refuse. `files` fingerprints hooks and configuration, our state aside.
const WORDS: &str = r#"
refused() {
    write big && git add big
    if git commit -qm Big >"$HOME/said" 2>&1; then echo 'the commit went through' >&2; return 1; fi
    git rm -qf big
    grep -q not-announced "$HOME/said" || { cat "$HOME/said" >&2; return 1; }
}
files() {
    find "$ROOT" \( -name majordomus -o -name '*.sample' \) -prune -o \( -path '*hook*' -o -name 'config*' -o -name .gitconfig \) ! -type d -print | sort |
        while IFS= read -r file; do ls -ld "$file" | cut -c1-10; echo "$file"; cat "$file" 2>&1 | cksum; done
}
append() { printf '%s\n' "$2" >>"$1"; }
hook() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }
"#;

struct Checkout {
    sandbox: Sandbox,
    dir: String,
}

impl Checkout {
    /// Runs `setup` in a fresh clone. It ends in the worktree to use.
    fn new(setup: &str) -> Self {
        let sandbox = Sandbox::new();
        let script = format!("{WORDS}\nteam </dev/null\ngit clone -q origin.git one\ncd one\n{setup}\npwd");
        let dir = sandbox.sh("", &script).lines().last().unwrap().to_owned();
        Self { sandbox, dir }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.sandbox.sh(&self.dir, &format!("{WORDS}\n{script}"))
    }

    /// The repairs that `doctor` gives for the hooks.
    fn repairs(&self) -> Vec<String> {
        let report = self.sandbox.run(&self.dir, &["doctor", "--json"]).json();
        let findings = report["findings"].as_array().unwrap().iter();
        let broken = findings.filter(|finding| finding["rule"] == "hook-broken");
        broken.map(|finding| finding["repair"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    fn is_guarded(&self) {
        self.sh("refused");
        let doctor = self.sandbox.run(&self.dir, &["doctor"]).stdout;
        let mut lines = doctor.lines().filter(|line| line.starts_with("hooks")).peekable();
        assert!(lines.peek().is_some() && lines.all(|line| line.contains(" proven ")), "{doctor}");
        assert!(!self.sh("majordomus context").contains("majordomus install"));
    }

    #[track_caller]
    fn is_mended_by_its_repairs(&self) {
        let repairs = self.repairs();
        assert!(!repairs.is_empty());
        self.sh(&repairs.join("\n"));
        self.is_guarded();
    }
}

/// `old_script FORMAT NAME FILE [SCRIPT]` writes a script of an earlier format, with its variables filled in by sed.
const OLD_SCRIPT: &str = concat!(
    r#"old_script() { sed -e "s|^program=\$|program=$HOME/bin/majordomus|" -e "${4:-}" ""#,
    env!("CARGO_MANIFEST_DIR"),
    r#"/hooks/format-$1/$2" >"$3"; chmod +x "$3"; }"#
);
