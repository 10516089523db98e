//! Which identifiers a change newly uses, and whether the repository already has them.

use std::collections::{HashMap, HashSet};

use crate::domain::ObjectId;
use crate::domain::board::Board;
use crate::domain::change::{FileChange, Kind};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::{Identifier, Series};
use crate::domain::work::{Stage, Work};

/// The key of the commit trailer that declares a duplicate to be deliberate.
pub const TRAILER: &str = "Duplicate-Id";

#[derive(Debug, Clone, PartialEq)]
pub struct NewUse {
    pub id: Identifier,
    /// The file, or the tag's full name.
    pub bearer: RepoPath,
    pub is_tag: bool,
    /// What already bears it, and where.
    pub taken_by: Option<String>,
    /// The trunk has a file of the same name, and no other has the number.
    pub is_on_trunk: bool,
}

impl NewUse {
    /// Whether it brings back the file that landed with this number, after a revert.
    pub fn lands_again(&self, board: &Board) -> bool {
        let bore_it = |work: &Work| {
            work.stage == Stage::Landed && work.ids.contains(&self.id) && work.paths.contains(&self.bearer)
        };
        self.taken_by.is_none() && board.work.iter().any(bore_it)
    }
}

/// A file that exists besides the change.
#[derive(Debug, Clone)]
pub struct Existing {
    pub path: RepoPath,
    pub blob: ObjectId,
    /// The trunk's name if it was found there, and not in the change's own history.
    pub on_trunk: Option<String>,
}

/// Whether the change adds a file of the series, so that the repository's own files must be listed.
pub fn adds_to(series: &Series, files: &[FileChange]) -> bool {
    files.iter().any(|file| is_new_name(file) && series.identify(file.path.as_str()).is_some())
}

fn is_new_name(file: &FileChange) -> bool {
    matches!(file.kind, Kind::Added | Kind::Renamed { .. })
}

pub fn new_uses(series: &Series, files: &[FileChange], existing: &[Existing]) -> Vec<NewUse> {
    let added: HashSet<&RepoPath> =
        files.iter().filter(|file| is_new_name(file)).map(|file| &file.path).collect();
    // An entry that the change removes hands its number on: that is a rename, however much was edited.
    let mut handed_on: HashSet<Identifier> =
        files.iter().filter_map(|file| series.identify(file.removed()?.as_str())).collect();
    let mut bearers: HashMap<Identifier, Vec<(String, &Existing)>> = HashMap::new();
    for file in existing.iter().filter(|file| file.on_trunk.is_some() || !added.contains(&file.path)) {
        if let Some((id, stem)) = series.entry(&file.path) {
            bearers.entry(id).or_default().push((stem, file));
        }
    }
    let mut first_in_change: HashMap<Identifier, (String, &RepoPath)> = HashMap::new();
    let mut uses = Vec::new();
    for file in files.iter().filter(|file| is_new_name(file)) {
        let Some((id, stem)) = series.entry(&file.path) else { continue };
        let others = bearers.get(&id).map_or(&[][..], Vec::as_slice);
        let is_same_entry = |(other_stem, other): &(String, &Existing)| {
            *other_stem == stem
                && (other.on_trunk.is_none() || other.path == file.path && other.blob == file.blob)
        };
        let taken_by = match first_in_change.get(&id) {
            Some((first_stem, _)) if *first_stem == stem => continue,
            Some((_, first)) => Some(format!("{first}, in this change")),
            None => {
                first_in_change.insert(id.clone(), (stem.clone(), &file.path));
                if handed_on.remove(&id) || others.iter().any(is_same_entry) {
                    continue;
                }
                others.iter().max_by_key(|(_, other)| other.on_trunk.is_some()).map(|(_, other)| match &other
                    .on_trunk
                {
                    Some(trunk) => format!("{} on {trunk}", other.path),
                    None => other.path.to_string(),
                })
            }
        };
        let is_on_trunk = others.iter().any(|(_, other)| other.on_trunk.is_some() && other.path == file.path)
            && others.iter().all(|(other_stem, _)| *other_stem == stem);
        uses.push(NewUse { id, bearer: file.path.clone(), is_tag: false, taken_by, is_on_trunk });
    }
    uses
}

/// The numbers that a branch, in going from `before` to `own`, has given to a file other than the trunk's.
pub fn duplicates(
    series: &Series,
    before: &[Existing],
    own: Vec<Existing>,
    trunk: Vec<Existing>,
) -> Vec<NewUse> {
    let paths = |files: &[Existing]| files.iter().map(|file| file.path.clone()).collect::<HashSet<_>>();
    let (old, kept, landed) = (paths(before), paths(&own), paths(&trunk));
    let change = |file: &Existing, kind| FileChange {
        path: file.path.clone(),
        kind,
        lines: None,
        blob: file.blob.clone(),
    };
    // Where both sides have one name, git itself shows any conflict.
    let added = own.iter().filter(|file| !old.contains(&file.path) && !landed.contains(&file.path));
    let removed = before.iter().filter(|file| !kept.contains(&file.path));
    let files: Vec<FileChange> = added
        .map(|file| change(file, Kind::Added))
        .chain(removed.map(|file| change(file, Kind::Deleted)))
        .collect();
    let mut uses = new_uses(series, &files, &[own, trunk].concat());
    uses.retain(|new| new.taken_by.is_some());
    uses
}

/// Returns the identifiers that the values of `TRAILER` name. Words that are no identifiers may give the reason.
pub fn declared(trailers: &[String], known: &[Series]) -> Vec<Identifier> {
    let words = trailers.iter().flat_map(|value| value.split([' ', ',']));
    words.filter_map(|word| Identifier::parse(word, known).ok()).collect()
}

/// Returns each identifier that several entries among `files` bear, with a file from two of them.
pub fn repeated<'a>(
    series: &Series,
    files: impl IntoIterator<Item = &'a RepoPath>,
) -> Vec<(Identifier, [RepoPath; 2])> {
    let mut first: HashMap<Identifier, (String, &RepoPath)> = HashMap::new();
    let mut seen_twice = HashSet::new();
    let mut repeated = Vec::new();
    for file in files {
        let Some((id, stem)) = series.entry(file) else { continue };
        let (first_stem, first_file) = first.entry(id.clone()).or_insert_with(|| (stem.clone(), file));
        if *first_stem != stem && seen_twice.insert(id.clone()) {
            repeated.push((id, [(*first_file).clone(), file.clone()]));
        }
    }
    repeated
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(changes: &[(&str, Kind)], trunk: &[&str]) -> Vec<(String, bool)> {
        let series = Series::new("m", "db/{id}_*.sql").unwrap();
        let file = |(path, kind): &(&str, Kind)| FileChange {
            path: (*path).into(),
            kind: kind.clone(),
            lines: Some(1),
            blob: "new".into(),
        };
        let existing = |path: &&str| Existing {
            path: (*path).into(),
            blob: "old".into(),
            on_trunk: Some("main".into()),
        };
        let (files, existing): (Vec<_>, Vec<_>) =
            (changes.iter().map(file).collect(), trunk.iter().map(existing).collect());
        new_uses(&series, &files, &existing)
            .into_iter()
            .map(|new| (new.id.to_string(), new.taken_by.is_some()))
            .collect()
    }

    #[test]
    fn up_and_down_are_one_use_and_two_titles_are_a_duplicate() {
        assert_eq!(
            judged(&[("db/7_a.up.sql", Kind::Added), ("db/7_a.down.sql", Kind::Added)], &[]),
            [("m:7".into(), false)]
        );
        assert_eq!(
            judged(&[("db/7_a.sql", Kind::Added), ("db/007_b.sql", Kind::Added)], &[])[1],
            ("m:007".into(), true)
        );
        assert_eq!(judged(&[("db/7_a.sql", Kind::Added)], &["db/7_a.sql"]), [("m:7".into(), true)]);
    }

    #[test]
    fn renaming_within_a_number_is_no_new_use() {
        let from = || Kind::Renamed { from: "db/7_a.sql".into() };
        assert_eq!(judged(&[("db/7_b.sql", from())], &["db/7_a.sql"]), []);
        assert_eq!(
            judged(&[("db/7_a.sql", Kind::Deleted), ("db/7_b.sql", Kind::Added)], &["db/7_a.sql"]),
            []
        );
        assert_eq!(judged(&[("db/8_a.sql", from())], &["db/7_a.sql"]), [("m:8".into(), false)]);
    }
}
