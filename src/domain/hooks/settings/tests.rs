use super::*;

fn settings(manager: Manager, name: &str, text: &str) -> Settings {
    Settings { manager, name: name.to_owned(), text: text.to_owned() }
}

#[test]
fn every_usual_layout_gains_both_entries_and_gets_its_bytes_back() {
    let pre_commit = [
        "repos: [] # none yet\n",
        "# ours\nrepos:\n- repo: local\n  hooks:\n  - {id: lint, name: l, entry: l, language: system}\n# CI\nci:\n  skip: [slow]\n",
        "---\nrepos:\n    -   repo: x # pinned\n        rev: '1.10'\n        hooks:\n        -   id: lint\n...\n",
        "\u{feff}repos:\r\n  - repo: local\r\n    hooks:\r\n      - id: lint\r\n        entry: |\r\n          l\r\n          # inside\r\n",
        "repos:\n  - repo: meta\n    hooks:\n      - id: lint",
    ];
    let lefthook = [
        "",
        "# only comments\n",
        "pre-commit:\n",
        "pre-commit:\n  parallel: true\n  commands:\n    lint:\n      run: l\n\n# pushes\npre-push:\n  jobs:\n  - run: l\n",
        "\"pre-commit\":\n    jobs:\n        - group:\n            jobs:\n              - run: l\n    piped: true",
        "base: &base\n  run: l\npre-push:\n  scripts:\n    'lint.sh':\n      runner: sh\n  commands:\n    lint: *base\n",
    ];
    let files = (pre_commit.map(|text| settings(Manager::PreCommit, "a.yaml", text)).into_iter())
        .chain(lefthook.map(|text| settings(Manager::Lefthook, "a.yml", text)))
        .chain([
            settings(
                Manager::Prek,
                "prek.toml",
                "# ours\n[[repos]]\nrepo = 'builtin'\nhooks = [{ id = 'lint' }]\n",
            ),
            settings(Manager::Lefthook, "lefthook.toml", "[pre-commit.commands.lint]\nrun = 'l'"),
        ]);
    for original in files {
        let mut file = original.clone();
        for event in Event::ALL {
            assert!(!file.registers(event), "{}", file.text);
            file.text = file.register(event).unwrap_or_else(|| panic!("not added to {:?}", file.text));
        }
        assert!(Event::ALL.iter().all(|&event| file.register(event).as_ref() == Some(&file.text)));
        assert!(file.is_toml() || file.text.lines().all(|line| line.len() <= 80), "{}", file.text);
        let alone = file.with(file.only_ours().unwrap());
        assert!(!alone.text.contains("lint") && Event::ALL.iter().all(|&event| alone.registers(event)));
        for event in Event::ALL {
            file.text = file.unregister(event).unwrap_or_else(|| panic!("not removed from {:?}", file.text));
        }
        assert_eq!(file.text, original.text);
    }
}

#[test]
fn an_entry_that_a_formatter_has_laid_out_anew_stays_so() {
    let mut file = settings(Manager::PreCommit, "a.yaml", "repos: []\n");
    file.text = file.register(Event::PreCommit).unwrap().replace("[pre-commit]", "[ 'pre-commit' ]");
    assert_eq!(file.register(Event::PreCommit).as_ref(), Some(&file.text));
}

#[test]
fn what_cannot_be_edited_safely_is_left_alone() {
    for (manager, name, text) in [
        (Manager::PreCommit, "a.yaml", "repos: [{repo: meta, hooks: [{id: identity}]}]\n"),
        (Manager::PreCommit, "a.yaml", "repos:\n  - repo: [unclosed\n"),
        (Manager::Prek, "prek.toml", "repos = [{ repo = 'meta' }]\n"),
        (Manager::Lefthook, "lefthook.json", "{}\n"),
        (Manager::Lefthook, "a.yml", "all: &all\n  commands:\n    a: {run: l}\npre-commit:\n  <<: *all\n"),
    ] {
        let file = settings(manager, name, text);
        assert_eq!(file.register(Event::PreCommit), None, "{text}");
        assert!(file.with(file.lines(Event::PreCommit)).registers(Event::PreCommit));
    }
}

#[test]
fn an_entry_that_somebody_added_among_ours_is_not_removed() {
    let empty = settings(Manager::Lefthook, "a.yml", "");
    let text = empty.register(Event::PrePush).unwrap().replace("# end", "    test:\n      run: t\n# end");
    assert_eq!(empty.with(text).unregister(Event::PrePush), None);
}

#[test]
fn a_generated_hook_tells_which_configuration_it_runs() {
    let prek = |words: &str| {
        Invocation::of(&format!("exec \"$PREK\" hook-impl --hook-dir=\"$HERE\" {words} -- \"$@\"\n"))
    };
    assert_eq!(prek("--hook-type=pre-commit --skip-on-missing-config"), Invocation::default());
    assert!(["web/", "lint", "--skip=web/", "--cd=web"].into_iter().all(|words| prek(words).is_partial()));
    assert_eq!(prek("--cd='a b' --config=c.yaml").candidates(Manager::Prek), ["a b/c.yaml"]);
    let nearest_first = prek("--cd=web").candidates(Manager::Prek);
    assert_eq!([&nearest_first[0], &nearest_first[3]], ["web/prek.toml", "prek.toml"]);
    let pre_commit = Invocation::of("ARGS=(hook-impl --config=web/c.yaml --hook-type=pre-commit)\n");
    assert!(!pre_commit.is_partial() && pre_commit.candidates(Manager::PreCommit) == ["web/c.yaml"]);
}
