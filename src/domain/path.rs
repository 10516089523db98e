//! Paths inside a repository, and patterns over them.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text;

/// A path from the top of the work tree; `.` is the top itself.
///
/// Backslashes, control characters and bytes that are not UTF-8 are held as git's octal escapes, so any
/// name survives JSON and is safe to print.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct RepoPath(String);

impl RepoPath {
    pub fn top() -> Self {
        Self(".".to_owned())
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut held = String::with_capacity(bytes.len());
        let escape = |held: &mut String, bytes: &[u8]| {
            bytes.iter().for_each(|byte| write!(held, "\\{byte:03o}").unwrap_or_default());
        };
        for chunk in bytes.utf8_chunks() {
            for c in chunk.valid().chars() {
                if c == '\\' || text::is_unsafe(c) {
                    escape(&mut held, c.encode_utf8(&mut [0; 4]).as_bytes());
                } else {
                    held.push(c);
                }
            }
            escape(&mut held, chunk.invalid());
        }
        if held.is_empty() { Self::top() } else { Self(held) }
    }

    /// Resolves `.`, `..` and doubled slashes from `folder`. `None` if the path leaves the repository.
    pub fn resolve(folder: &Self, typed: &[u8]) -> Option<Self> {
        let base = folder.to_bytes();
        let mut parts: Vec<&[u8]> = Vec::new();
        for part in base.split(|&byte| byte == b'/').chain(typed.split(|&byte| byte == b'/')) {
            match part {
                b"" | b"." => {}
                b".." => drop(parts.pop()?),
                name => parts.push(name),
            }
        }
        Some(Self::from_bytes(&parts.join(&b'/')))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        unescape(&self.0)
    }

    pub fn is_top(&self) -> bool {
        self.0 == "."
    }

    /// Whether `other` is this path or lies beneath it.
    pub fn contains(&self, other: &Self) -> bool {
        self.is_top()
            || other.0.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.contains(other) || other.contains(self)
    }

    /// The folder that holds this path, unless that is the top.
    pub fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(folder, _)| Self(folder.to_owned()))
    }

    /// The folders above this path, nearest first, without the top.
    pub fn folders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    /// This path and each folder above it, up to the top.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        let folders = self.0.rmatch_indices('/').map(|(at, _)| &self.0[..at]);
        [self.0.as_str()].into_iter().chain(folders).chain(["."])
    }

    /// The path as a command-line argument for someone who stands in `folder`.
    pub fn argument(&self, folder: &Self) -> String {
        let parts = |path: &'_ Self| -> Vec<String> {
            path.0.split('/').filter(|part| *part != ".").map(str::to_owned).collect()
        };
        let (from, to) = (parts(folder), parts(self));
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let mut steps = vec!["..".to_owned(); from.len() - shared];
        steps.extend_from_slice(&to[shared..]);
        match steps.join("/") {
            path if path.is_empty() => ".".to_owned(),
            path if path.contains(['\\', '"', '*', '?', '[', '{']) => format!("\"{path}\""),
            path if path.starts_with(['-', ':']) => format!("./{path}"),
            path => path,
        }
    }
}

impl From<&str> for RepoPath {
    fn from(path: &str) -> Self {
        Self::from_bytes(path.as_bytes())
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Files and folders, asked whether they cover a path in time that does not grow with their number.
pub struct PathSet<'a>(HashSet<&'a str>);

impl<'a> PathSet<'a> {
    pub fn new(paths: impl IntoIterator<Item = &'a RepoPath>) -> Self {
        Self(paths.into_iter().map(RepoPath::as_str).collect())
    }

    pub fn covers(&self, path: &RepoPath) -> bool {
        path.ancestors().any(|folder| self.0.contains(folder))
    }
}

/// Undoes the C-style escapes with which git writes unusual names.
pub fn unescape(escaped: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(escaped.len());
    let mut rest = escaped.as_bytes();
    loop {
        let (byte, tail) = match rest {
            [] => return bytes,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', tail @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), tail)
            }
            [b'\\', b'n', tail @ ..] => (b'\n', tail),
            [b'\\', b't', tail @ ..] => (b'\t', tail),
            [b'\\', byte @ (b'\\' | b'"'), tail @ ..] | [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// Patterns from the policy. `*` stays within one folder, `**` crosses folders, and a pattern that matches
/// a folder matches all beneath it.
#[derive(Debug, Clone, Default)]
pub struct Globs {
    patterns: Vec<String>,
    /// Built on first need: most patterns are settled by their literal start.
    compiled: OnceLock<globset::GlobSet>,
}

impl Globs {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, String> {
        let tidy = |pattern: &str| pattern.trim().trim_start_matches("./").trim_matches('/').to_owned();
        let patterns: Vec<String> = patterns.into_iter().map(|pattern| tidy(pattern.as_ref())).collect();
        for pattern in &patterns {
            glob(pattern).map_err(|error| format!("`{pattern}` is not a valid pattern: {}", error.kind()))?;
        }
        Ok(Self { patterns, compiled: OnceLock::new() })
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn matches(&self, name: &str) -> bool {
        let mut undecided = false;
        for pattern in &self.patterns {
            let (literal, wild) =
                pattern.split_at(pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len()));
            let Some(rest) = name.strip_prefix(literal) else { continue };
            match wild {
                "" if rest.is_empty() || rest.starts_with('/') => return true,
                "" => {}
                "*" | "**" => return true,
                _ if wild.starts_with("[0-9]") && !rest.starts_with(|c: char| c.is_ascii_digit()) => {}
                _ => undecided = true,
            }
        }
        undecided && {
            let set = self.compiled.get_or_init(|| {
                let globs = self.patterns.iter().filter_map(|pattern| glob(pattern).ok());
                globset::GlobSet::new(globs).unwrap_or_default()
            });
            set.is_match(name) || name.match_indices('/').any(|(at, _)| set.is_match(&name[..at]))
        }
    }
}

fn glob(pattern: &str) -> Result<globset::Glob, globset::Error> {
    globset::GlobBuilder::new(pattern).literal_separator(true).build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_are_literal_files_and_folders() {
        let meets = |a: &str, b: &str| RepoPath::from(a).meets(&b.into());
        assert!(meets("src", "src/a.rs") && meets("src/a.rs", "src") && meets(".", "a"));
        assert!(!meets("app", "apps") && !meets("src/a", "src/b"));
    }

    #[test]
    fn any_name_survives() {
        for name in [&b"caf\xe9"[..], b"a\nb", b"back\\101", "é \"x\"".as_bytes()] {
            let path = RepoPath::from_bytes(name);
            assert_eq!(path.to_bytes(), name);
            assert!(!path.as_str().contains(text::is_unsafe));
        }
    }

    #[test]
    fn paths_are_relative_to_where_the_user_stands() {
        let folder = RepoPath::from("src/upload");
        assert_eq!(RepoPath::resolve(&folder, b"../a//b/"), Some("src/a/b".into()));
        assert_eq!(RepoPath::resolve(&folder, b"../../.."), None);
        assert_eq!(RepoPath::from("docs/x").argument(&folder), "../../docs/x");
        assert_eq!(folder.argument(&folder), ".");
        assert_eq!(RepoPath::from("-x").argument(&RepoPath::top()), "./-x");
    }

    #[test]
    fn a_folder_pattern_covers_all_beneath_it() {
        let globs = Globs::new(["docs/", "*.md", "gen/**", "**/*.lock"]).unwrap();
        for name in ["docs/a/b.txt", "README.md", "gen/x/y", "a/b/Cargo.lock", "Cargo.lock"] {
            assert!(globs.matches(name), "{name}");
        }
        for name in ["docsy/a", "src/notes.md", "general"] {
            assert!(!globs.matches(name), "{name}");
        }
        assert!(Globs::new(["a["]).is_err());
    }
}
