use std::sync::Arc;

use super::chain::{self, Chain, Files};
use super::fork::{self, Cure, Extension};
use super::layout::Layout;
use super::migration::{self, Reading};
use crate::domain::path::RepoPath;

const FOLDER: &str = "shop/migrations";

fn parents(source: &str) -> Vec<String> {
    match migration::read(source.as_bytes()) {
        Reading::Migration(migration) => {
            migration.parents.iter().map(|link| format!("{}:{}@{}", link.app, link.name, link.line)).collect()
        }
        other => panic!("{other:?}"),
    }
}

fn unreadable_line(source: &str) -> Option<usize> {
    match migration::read(source.as_bytes()) {
        Reading::Unreadable(unreadable) => unreadable.line,
        other => panic!("{other:?}"),
    }
}

fn file(name: &str, source: &str) -> (RepoPath, Arc<Reading>) {
    (format!("{FOLDER}/{name}.py").as_str().into(), Arc::new(migration::read(source.as_bytes())))
}

/// Alembic migrations from words such as `a`, `b<a` and `m<b,c`.
fn alembic(words: &str) -> Files {
    let migration = |word: &str| {
        let (name, parents) = word.split_once('<').unwrap_or((word, ""));
        let parents: String = parents.split_terminator(',').map(|parent| format!("'{parent}',")).collect();
        file(name, &format!("revision = '{name}'\ndown_revision = ({parents})\n"))
    };
    words.split_whitespace().map(migration).collect()
}

fn django(migrations: &[(&str, &str)]) -> Files {
    let source =
        |body: &str| format!("class Migration(migrations.Migration):\n    operations = []\n    {body}\n");
    migrations.iter().map(|(name, body)| file(name, &source(body))).collect()
}

fn heads(files: &Files) -> Vec<String> {
    Chain::new(&FOLDER.into(), files).unwrap().head_names()
}

/// The edits that mend the fork which `added` makes, in the words of `alembic`.
fn edits(target: &str, added: &str) -> Option<Vec<String>> {
    let found =
        fork::find(&FOLDER.into(), &alembic(target), &alembic(&format!("{target} {added}")), &[]).unwrap()?;
    let Cure::Edits(edits) = found.cure else { panic!("{found:?}") };
    let word = |edit: &fork::Edit| {
        let name = edit.path.as_str().trim_start_matches("shop/migrations/").trim_end_matches(".py");
        let parents: Vec<&str> =
            edit.kept.iter().chain([&edit.parent]).map(|link| link.name.as_str()).collect();
        format!("{name}<{}", parents.join(","))
    };
    Some(edits.iter().map(word).collect())
}

fn collide(target: &str, one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|added| {
        Extension::new(&FOLDER.into(), &alembic(target), alembic(&format!("{target} {added}"))).unwrap()
    });
    let found = |sides| fork::between(&FOLDER.into(), &alembic(target), sides).unwrap().is_some();
    assert_eq!(found([&one, &other]), found([&other, &one]));
    found([&one, &other])
}

#[test]
fn chains_are_found_by_layout_or_listed() {
    let chain = |listed: Option<&[RepoPath]>, file: &str| Layout { listed }.chain_of(&file.into());
    assert_eq!(chain(None, "shop/migrations/0001_initial.py"), Some("shop/migrations".into()));
    assert_eq!(chain(None, "migrations/versions/2026/ab_x.py"), Some("migrations/versions".into()));
    for other in ["shop/migrations/__init__.py", "migrations/1.sql", "migrations/data/x.py", "versions.py"] {
        assert_eq!(chain(None, other), None, "{other}");
    }
    assert_eq!(chain(Some(&["db".into()]), "db/a.py"), Some("db".into()));
    assert_eq!(chain(Some(&["db".into()]), "shop/migrations/0001_initial.py"), None);
    assert_eq!(chain(Some(&[]), "shop/migrations/0001_initial.py"), None);
}

#[test]
fn alembic_is_read_as_it_is_written() {
    let header = "\"\"\"Don't.\n\ndown_revision = 'old'\n\"\"\"\nrevision: str = u'c'  # it's new\n";
    let read = |rest: &str| parents(&format!("{header}{rest}"));
    assert_eq!(read("down_revision: Union[str, Sequence[str], None] = \"a\""), [":a@6"]);
    assert_eq!(read("down_revision = (\n    'a',  # first)\n    \"b\",\n)\n"), [":a@7", ":b@8"]);
    assert_eq!(read("down_revision = 'a', 'b'; x = 1\n"), [":a@6", ":b@6"]);
    assert_eq!(read("down_revision = \\\n  ('a' 'b')\n"), [":ab@7"]);
    assert_eq!(read("OLD = 'a'\ndown_revision = [OLD]\n"), [":a@6"]);
    assert_eq!(read("down_revision: str | None = None\ndef upgrade():\n    down_revision = f()\n"), [""; 0]);
    assert_eq!(parents("\u{feff}revision = 'b'\r\n\r\ndown_revision = 'a'\r\n"), [":a@3"]);
}

#[test]
fn django_is_read_as_it_is_written() {
    let source = "def fill(apps, editor):\n    dependencies = f\"{x[\"it's\"]}\"\n\n\
        class Migration(migrations.Migration):\n\n# a note\n\tdependencies = [\n\
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),\n('auth', '0001_initial'),\n\
        (\n\"shop\",\n\"0002_x\",\n),\n]\n\toperations = [Create(dependencies=[('a', 'b')])]\n";
    assert_eq!(parents(source), ["auth:0001_initial@9", "shop:0002_x@12"]);
}

#[test]
fn what_only_running_would_tell_is_unreadable() {
    assert_eq!(unreadable_line("revision = 'b'\ndown_revision = latest()\n"), Some(2));
    assert_eq!(unreadable_line("revision = 'b'\ndown_revision = 'a' if OLD else 'c'\n"), Some(2));
    assert_eq!(unreadable_line("revision = 'b'\nif OLD:\n    down_revision = 'a'\n"), Some(3));
    assert_eq!(unreadable_line("revision = f'{x}'\ndown_revision = None\n"), Some(1));
    assert_eq!(unreadable_line("revision = 'b'\n<<<<<<< ours\ndown_revision = 'a'\n=======\n"), Some(2));
    assert_eq!(unreadable_line("\n'''\nrevision = 'b'\ndown_revision = 'a'\n"), Some(2));
    assert_eq!(unreadable_line("x = [\nrevision = 'b'\ndown_revision = 'a'\n"), Some(1));
    let class = "class Migration(Base):\n    dependencies = []\n";
    assert_eq!(unreadable_line(&format!("{class}    dependencies += more\n")), Some(3));
    assert_eq!(unreadable_line(&format!("{class}    if OLD:\n        dependencies.append(x)\n")), Some(4));
    assert_eq!(
        unreadable_line(&format!("{class}    def __init__(self):\n        self.dependencies = x\n")),
        Some(4)
    );
    assert_eq!(unreadable_line(&format!("{class}    replaces = [('a', n) for n in OLD]\n")), Some(3));
}

#[test]
fn helpers_and_other_tools_are_no_migrations() {
    for source in ["", "revision = 3\n", "class Migration(Base):\n    def forwards(self): pass\n"] {
        assert_eq!(migration::read(source.as_bytes()), Reading::Other, "{source}");
    }
}

#[test]
fn a_dependency_on_another_app_is_no_parent() {
    for label in ["shop", "store"] {
        let follows = format!("dependencies = [('auth', '0002_a'), ('{label}', '0001_initial')]");
        let files = django(&[
            ("0001_initial", "dependencies = [('auth', '0001_initial')]"),
            ("0002_a", &follows),
            ("0002_b", &follows),
        ]);
        assert_eq!(heads(&files), ["0002_a", "0002_b"]);
    }
}

#[test]
fn a_squash_stands_for_what_it_replaces() {
    let mut files = django(&[
        ("0001_a", ""),
        ("0002_b", "dependencies = [('shop', '0001_a')]"),
        ("0001_squashed", "replaces = [('shop', '0001_a'), ('shop', '0002_b')]"),
    ]);
    assert_eq!(heads(&files), ["0001_squashed"]);
    files.extend(django(&[("0003_c", "dependencies = [('shop', '0002_b')]")]));
    assert_eq!(heads(&files), ["0003_c"]);
    files.remove(&"shop/migrations/0002_b.py".into());
    files.extend(django(&[("0004_d", "run_before = [('shop', '0003_c')]")]));
    assert_eq!(heads(&files), ["0003_c"]);
    let mut again = files.clone();
    again.extend(django(&[("0001_squashed_too", "replaces = [('shop', '0001_a'), ('shop', '0002_b')]")]));
    assert_eq!(fork::find(&FOLDER.into(), &files, &again, &[]).unwrap().unwrap().cure, Cure::Unknown);
}

#[test]
fn a_fork_is_mended_at_its_lowest_own_migration() {
    assert_eq!(edits("a b<a", "c<b"), None);
    assert_eq!(edits("", "a b<a"), None);
    assert_eq!(edits("a b<a", "x<a y<x").unwrap(), ["x<b"]);
    assert_eq!(edits("a b<a", "x<gone").unwrap(), ["x<b"]);
    assert_eq!(edits("a b<a", "x").unwrap(), ["x<b"]);
    assert_eq!(edits("a", "x<a y<x z<x").unwrap(), ["z<y"]);
    assert_eq!(edits("a b<a", "x<a y<a").unwrap(), ["y<b", "x<y"]);
    assert_eq!(edits("a b<a", "x<a m<x,b"), None);
    assert_eq!(edits("a b<a c<b", "x<a m<x,b").unwrap(), ["m<x,c"]);
    assert_eq!(edits("a b<a c<a m<b,c", "n<b,c").unwrap(), ["n<m"]);
}

#[test]
fn several_heads_are_fine_until_there_are_more() {
    let target = "a left<a left2<left right<a";
    assert_eq!(edits(target, "x<left2 y<right"), None);
    assert_eq!(edits(target, "x<left y<right").unwrap(), ["x<left2"]);
    assert!(!collide(target, "x<left2", "y<right"));
    assert!(!collide(target, "x<left", "y<right"));
    assert!(collide(target, "x<right", "y<right"));
    assert!(collide(target, "m<left2,right", "n<left2,right"));
}

#[test]
fn two_changes_collide_if_each_leaves_a_head() {
    assert!(collide("a", "x<a", "y<a"));
    assert!(collide("a b<a", "x<a", "y<b"));
    assert!(collide("a", "s<a x<s", "s<a y<s"));
    assert!(!collide("a", "x<a", "x<a y<x"));
    assert!(!collide("a", "x<a", "y<x"));
    assert!(!collide("a", "x<a", ""));
}

#[test]
fn a_revision_id_is_used_once() {
    let before = alembic("a b<a c<b");
    let mut after = before.clone();
    after.extend([file("mine", "revision = 'b'\ndown_revision = 'c'\n")]);
    let cure = fork::find(&FOLDER.into(), &before, &after, &[]).unwrap().unwrap().cure;
    assert!(matches!(cure, Cure::NewRevision { line: 1, other, .. } if other.as_str().ends_with("/b.py")));
}

#[test]
fn an_unreadable_migration_leaves_the_heads_unknown() {
    let before = alembic("a");
    let mut after = alembic("a b<a");
    after.extend([file("c", "revision = 'c'\ndown_revision = latest()\n")]);
    assert_eq!(fork::find(&FOLDER.into(), &before, &after, &[]).unwrap_err().unreadable.line, Some(2));
    assert_eq!(fork::find(&FOLDER.into(), &after, &after, &[]), Ok(None));
    assert_eq!(fork::find(&FOLDER.into(), &after, &alembic("a b<a c<b"), &[]), Ok(None));
}

#[test]
fn a_merge_takes_each_sides_changes() {
    let merged = chain::merge(&alembic("a b<a c<b"), &alembic("a b<a x<b"), &alembic("a t<a b<t c<b"));
    assert_eq!(merged, alembic("a t<a b<t x<b"));
}
