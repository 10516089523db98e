//! The folders of `domain` import each other in one direction, and the steps that verbs share import no verb.

use std::path::Path;

/// Each may import only those before it.
const ORDER: &[&str] = &[
    "ids",
    "text",
    "time",
    "known",
    "contact",
    "path",
    "spelling",
    "search",
    "git_formats",
    "chains",
    "policy",
    "job",
    "change",
    "diff",
    "work",
    "collisions",
    "hooks",
    "agents",
    "repair",
    "finding",
    "tasks",
    "forge",
    "board",
    "facts",
    "awaiting",
    "rules",
    "note",
    "news",
    "handbook",
    "fuzz",
    "mod",
    "tests",
];

#[test]
fn the_domain_has_no_import_circle() {
    let domain = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/domain");
    let mut imports = 0;
    for file in
        walkdir::WalkDir::new(&domain).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        let name = file.path().strip_prefix(&domain).unwrap().to_str().unwrap();
        let layer = ORDER
            .iter()
            .position(|layer| name.split(['/', '.']).next() == Some(layer))
            .unwrap_or_else(|| panic!("{name} has no place in the order"));
        let is_top = !name.trim_end_matches("/mod.rs").contains('/');
        let source = std::fs::read_to_string(file.path()).unwrap();
        let source = if is_top { source.replace("super::", "crate::domain::") } else { source };
        for rest in source.split("crate::domain::").skip(1) {
            let named = rest
                .strip_prefix('{')
                .map_or(rest.split([':', ';', '(']).next(), |list| list.split('}').next())
                .unwrap();
            for other in named.split(',').filter_map(|word| word.trim().split(':').next()) {
                imports += 1;
                assert!(!ORDER[layer + 1..].contains(&other) || name == "mod.rs", "{name} imports {other}");
            }
        }
    }
    assert!(imports > 300, "{imports}");
}

#[test]
fn shared_steps_import_no_verb() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/verbs/shared");
    let mut imports = 0;
    for file in
        walkdir::WalkDir::new(shared).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        for rest in std::fs::read_to_string(file.path()).unwrap().split("crate::verbs::").skip(1) {
            imports += 1;
            let is_type = rest.trim_start_matches('{').starts_with(char::is_uppercase);
            assert!(is_type || rest.starts_with("shared::"), "{} imports {rest:.40}", file.path().display());
        }
    }
    assert!(imports > 30, "{imports}");
}
