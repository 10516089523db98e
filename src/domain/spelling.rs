//! Which spellings of a path name one file. On a Mac, `Docs/a` is `docs/a`, and an `é` may be one character or two.
//! git finds that out when it makes a clone, and records it in `core.ignoreCase` and `core.precomposeUnicode`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

use super::path::RepoPath;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub ignores_case: bool,
    pub precomposes: bool,
}

impl Spelling {
    /// Whether a file has only one spelling.
    pub fn is_exact(self) -> bool {
        self == Self::default()
    }

    /// Returns a text that is the same for all spellings of `name`, and keeps its slashes.
    pub fn key(self, name: &str) -> Cow<'_, str> {
        let mut key = Cow::Borrowed(name);
        if self.ignores_case {
            key = UniCase::new(name).to_folded_case().into();
        }
        if self.precomposes && !key.is_ascii() {
            key = key.nfc().collect::<String>().into();
        }
        key
    }

    /// Whether `path` is `folder` or lies beneath it.
    pub fn contains(self, folder: &RepoPath, path: &RepoPath) -> bool {
        if self.is_exact() {
            return folder.contains(path);
        }
        let folder = self.key(folder.as_str());
        path.ancestors().any(|above| self.key(above) == folder)
    }

    pub fn meets(self, one: &RepoPath, other: &RepoPath) -> bool {
        self.contains(one, other) || self.contains(other, one)
    }

    /// Returns the name under which git would add a new file that is called `path`.
    pub fn as_added(self, path: &RepoPath) -> RepoPath {
        if !self.precomposes {
            return path.clone();
        }
        RepoPath::from_bytes(&super::path::unescape(&path.as_str().nfc().collect::<String>()))
    }
}

/// Known files and the folders above them, which can be found by any spelling.
pub struct Names<'a> {
    spelling: Spelling,
    exact: HashSet<&'a str>,
    by_key: HashMap<Cow<'a, str>, &'a str>,
}

impl<'a> Names<'a> {
    /// Where two of `paths` are spellings of one name, the earlier one counts.
    pub fn new(spelling: Spelling, paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        let mut names = Self { spelling, exact: HashSet::new(), by_key: HashMap::new() };
        for name in paths.into_iter().flat_map(RepoPath::ancestors) {
            if names.exact.insert(name) {
                names.by_key.entry(spelling.key(name)).or_insert(name);
            }
        }
        names
    }

    /// Returns `path` with the known spelling for as much of it as is known.
    pub fn respell(&self, path: &RepoPath) -> RepoPath {
        for start in path.ancestors().filter(|start| *start != ".") {
            let known = self.exact.get(start).or_else(|| self.by_key.get(self.spelling.key(start).as_ref()));
            if let Some(known) = known {
                let rest = &path.as_str()[start.len()..];
                return RepoPath::from_bytes(&super::path::unescape(&format!("{known}{rest}")));
            }
        }
        path.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAC: Spelling = Spelling { ignores_case: true, precomposes: true };

    #[test]
    fn each_setting_joins_only_its_own_spellings() {
        let meets = |spelling: Spelling, one: &str, other: &str| spelling.meets(&one.into(), &other.into());
        assert!(meets(MAC, "CAFE\u{301}", "caf\u{e9}/menu") && meets(MAC, ".", "a"));
        assert!(!meets(MAC, "App", "apps") && !meets(MAC, "cafe", "caf\u{e9}"));
        assert!(!meets(Spelling { ignores_case: false, ..MAC }, "Docs", "docs"));
        assert!(!meets(Spelling { precomposes: false, ..MAC }, "cafe\u{301}", "caf\u{e9}"));
        assert!(!meets(Spelling::default(), "Docs", "docs"));
    }

    #[test]
    fn the_known_part_of_a_path_takes_its_known_spelling() {
        let known = ["Docs/Guide.md", "README", "readme", "a\\b/C"].map(RepoPath::from);
        let names = Names::new(MAC, &known);
        for (typed, right) in [
            ("docs/guide.MD", "Docs/Guide.md"),
            ("DOCS/New/File", "Docs/New/File"),
            ("readme", "readme"),
            ("ReadMe", "README"),
            ("A\\B/c", "a\\b/C"),
            ("Other", "Other"),
            (".", "."),
        ] {
            assert_eq!(names.respell(&typed.into()), right.into());
        }
    }
}
