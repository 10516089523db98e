//! Reads git's account of a change.

use super::ObjectId;
use std::collections::HashMap;

use super::change::{FileChange, Kind};
use super::path::RepoPath;

/// Reads `--raw -z` records and the `--numstat` records that follow them, commit after commit.
pub fn parse(diff: &[u8], with_lines: bool) -> Vec<FileChange> {
    let mut files: Vec<(FileChange, bool)> = Vec::new();
    let mut places: HashMap<&[u8], usize> = HashMap::new();
    let mut tokens = diff.split(|&byte| byte == 0);
    while let Some(token) = tokens.next() {
        if let Some(record) = token.strip_prefix(b":") {
            let record = String::from_utf8_lossy(record);
            let mut fields = record.split(' ').skip(3);
            let (blob, status) = (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
            let mut name = tokens.next().unwrap_or_default();
            let kind = match status.as_bytes().first() {
                Some(b'A') => Kind::Added,
                Some(b'D') => Kind::Deleted,
                Some(b'R') => {
                    let from = std::mem::replace(&mut name, tokens.next().unwrap_or_default());
                    Kind::Renamed { from: RepoPath::from_bytes(from) }
                }
                Some(b'U') => continue,
                _ => Kind::Modified,
            };
            places.insert(name, files.len());
            let is_real = !with_lines || kind != Kind::Modified;
            files.push((
                FileChange { path: RepoPath::from_bytes(name), kind, lines: Some(0), blob: blob.to_owned() },
                is_real,
            ));
        } else if let [added, removed, name] = token.splitn(3, |&byte| byte == b'\t').collect::<Vec<_>>()[..]
        {
            let name = if name.is_empty() { tokens.nth(1).unwrap_or_default() } else { name };
            let number = |digits: &[u8]| std::str::from_utf8(digits).ok()?.parse::<usize>().ok();
            if let Some((file, is_real)) = places.get(name).and_then(|&place| files.get_mut(place)) {
                file.lines =
                    number(added).zip(number(removed)).map(|(added, removed)| added.saturating_add(removed));
                *is_real = true;
            }
        }
    }
    // A file that was only touched has a raw record and no count.
    files.into_iter().filter_map(|(file, is_real)| is_real.then_some(file)).collect()
}

/// One file of a change, by its blobs.
#[derive(Debug, Clone, PartialEq)]
pub struct Blobs {
    /// Where it was; for a new file, where it is.
    pub path: RepoPath,
    pub renamed_to: Option<RepoPath>,
    pub old: Option<ObjectId>,
    /// All zeros for what is only in the work tree.
    pub new: Option<ObjectId>,
    /// The modes, in octal, before and after.
    pub modes: [String; 2],
}

impl Blobs {
    /// The change of an ordinary file from one blob to another.
    pub fn between(path: &RepoPath, old: Option<ObjectId>, new: Option<ObjectId>) -> Self {
        Self { path: path.clone(), renamed_to: None, old, new, modes: Default::default() }
    }

    /// Neither side is a link or a submodule.
    pub fn is_file(&self) -> bool {
        self.modes.iter().all(|mode| !mode.starts_with("12") && !mode.starts_with("16"))
    }
}

/// Reads `--raw -z` records. A commit's id begins a new list.
pub fn blobs(diff: &[u8]) -> Vec<Vec<Blobs>> {
    let (mut changes, mut tokens): (Vec<Vec<Blobs>>, _) = (Vec::new(), diff.split(|&byte| byte == 0));
    while let Some(token) = tokens.next().filter(|token| !token.is_empty()) {
        if changes.is_empty() || token[0] != b':' {
            changes.push(Vec::new());
        }
        let record = String::from_utf8_lossy(&token[1..]);
        let [old_mode, new_mode, old, new, status] = record.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let mut name = || RepoPath::from_bytes(tokens.next().unwrap_or_default());
        let file = Blobs {
            path: name(),
            renamed_to: status.starts_with('R').then(name),
            old: (status != "A").then(|| old.to_owned()),
            new: (status != "D").then(|| new.to_owned()),
            modes: [old_mode, new_mode].map(str::to_owned),
        };
        changes.last_mut().into_iter().filter(|_| status != "U").for_each(|files| files.push(file.clone()));
    }
    changes
}
