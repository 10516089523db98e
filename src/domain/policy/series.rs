//! Series of identifiers, such as ADR numbers or release tags.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entry;
use crate::domain::path::RepoPath;

const TAGS: &str = "refs/tags/";
const MAX_VALUE: usize = 64;
/// What stands between the numbers of a version. Flyway allows both.
const SEPARATORS: [char; 2] = ['.', '_'];

/// A pattern with one `{id}`, over files or tags.
#[derive(Debug, Clone)]
pub struct Series {
    pub name: String,
    pub pattern: String,
    before: Piece,
    after: Piece,
}

/// The text on one side of `{id}`. Glob libraries cannot say where a part matched, hence our own matcher.
#[derive(Debug, Clone)]
struct Piece {
    text: String,
}

impl Piece {
    fn new(text: &str) -> Result<Self, String> {
        if text.contains(['[', '{']) {
            return Err("beside `{id}`, the pattern may use only `*`, `**` and `?`".to_owned());
        }
        Ok(Self { text: text.to_owned() })
    }

    fn matches(&self, part: &str) -> bool {
        wildcard(self.text.as_bytes(), part.as_bytes())
    }
}

/// Matches `*`, `**` and `?` in time proportional to pattern times text.
fn wildcard(pattern: &[u8], text: &[u8]) -> bool {
    let mut reached = vec![false; text.len() + 1];
    reached[0] = true;
    let mut rest = pattern;
    while let [first, tail @ ..] = rest {
        rest = tail;
        match (first, tail) {
            (b'*', [b'*', b'/', tail @ ..]) => {
                let mut any = false;
                for at in 1..=text.len() {
                    any |= reached[at - 1];
                    reached[at] |= any && text[at - 1] == b'/';
                }
                rest = tail;
            }
            (b'*', _) => {
                let crosses = tail.first() == Some(&b'*');
                (1..=text.len())
                    .for_each(|at| reached[at] |= reached[at - 1] && (crosses || text[at - 1] != b'/'));
            }
            _ => {
                for at in (1..=text.len()).rev() {
                    reached[at] =
                        reached[at - 1] && (text[at - 1] == *first || *first == b'?' && text[at - 1] != b'/');
                }
                reached[0] = false;
            }
        }
    }
    reached[text.len()]
}

impl Series {
    pub fn new(name: &str, pattern: &str) -> Result<Self, String> {
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            return Err("a series is named with letters, digits, `-` and `_`".to_owned());
        }
        let pattern = pattern.trim().trim_start_matches("./").trim_start_matches('/');
        match pattern.split("{id}").collect::<Vec<_>>()[..] {
            [before, after] => Ok(Self {
                name: name.to_owned(),
                pattern: pattern.to_owned(),
                before: Piece::new(before)?,
                after: Piece::new(after)?,
            }),
            _ => Err("the pattern needs exactly one `{id}`, as in \"docs/adr/{id}-*.md\"".to_owned()),
        }
    }

    pub fn is_tags(&self) -> bool {
        self.pattern.starts_with(TAGS)
    }

    /// The start that every match shares.
    fn literal_start(&self) -> &str {
        let before = &self.before.text;
        &before[..before.find(['*', '?']).unwrap_or(before.len())]
    }

    /// The deepest folder that holds every match; empty for the top.
    pub fn folder(&self) -> &str {
        self.literal_start().rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The identifier that a file or a full tag ref bears, and where in the name it stands.
    ///
    /// An identifier starts with a digit and ends at the first place where the rest of the pattern fits. A
    /// pattern that matches a folder gives its identifier to all beneath it.
    pub fn locate(&self, name: &str) -> Option<(Identifier, std::ops::Range<usize>)> {
        if !name.starts_with(self.literal_start()) || self.is_tags() != name.starts_with(TAGS) {
            return None;
        }
        let bytes = name.as_bytes();
        let starts_number =
            |at: usize| bytes[at].is_ascii_digit() && (at == 0 || !bytes[at - 1].is_ascii_digit());
        let fits = |rest: &str| {
            self.after.matches(rest) || rest.match_indices('/').any(|(at, _)| self.after.matches(&rest[..at]))
        };
        let starts = (0..bytes.len()).filter(|&at| starts_number(at) && self.before.matches(&name[..at]));
        starts.into_iter().find_map(|start| {
            let length =
                bytes[start..].iter().take(MAX_VALUE).take_while(|&&byte| is_value_byte(byte)).count();
            let mut ends =
                (start + 1..=start + length).filter(|&end| !bytes.get(end).is_some_and(u8::is_ascii_digit));
            let end = ends.find(|&end| fits(&name[end..]))?;
            Some((Identifier::new(&self.name, &name[start..end]), start..end))
        })
    }

    pub fn identify(&self, name: &str) -> Option<Identifier> {
        self.locate(name).map(|(id, _)| id)
    }

    /// Returns the identifier of `file`, and a name that only the files of the same entry share, as `7_users.up.sql` and
    /// `7_users.down.sql` do.
    pub fn entry(&self, file: &RepoPath) -> Option<(Identifier, String)> {
        let (id, place) = self.locate(file.as_str())?;
        let (start, rest) = file.as_str().split_at(place.end);
        Some((id, format!("{start}{}", entry::title(rest))))
    }

    /// Returns the folder in which `file`, or the folder above it that bears its identifier, lies.
    pub fn folder_of<'a>(&self, file: &'a RepoPath) -> Option<&'a str> {
        let (_, place) = self.locate(file.as_str())?;
        Some(file.as_str()[..place.start].rsplit_once('/').map_or("", |(folder, _)| folder))
    }

    /// Knows a name by its first number alone, whatever follows that.
    pub fn by_whole_number(&self) -> Self {
        Self { after: Piece { text: "*".to_owned() }, ..self.clone() }
    }

    pub fn first(&self) -> Identifier {
        Identifier::new(&self.name, if self.is_tags() { "0.1.0" } else { "0001" })
    }
}

/// The highest number of `used` in `series`, at the series' width. A pre-release counts as its version.
pub fn highest<'a>(series: &str, used: impl IntoIterator<Item = &'a Identifier>) -> Option<Identifier> {
    let number = |id: &'a Identifier| {
        let end = id
            .value()
            .find(|c: char| !c.is_ascii_digit() && !SEPARATORS.contains(&c))
            .unwrap_or(id.value().len());
        id.value()[..end].trim_end_matches(SEPARATORS)
    };
    let numbers: Vec<&str> = used.into_iter().filter(|id| id.series() == series).map(number).collect();
    let highest = numbers.iter().max_by_key(|number| (version(number), number.len()))?;
    let padded = numbers.iter().filter(|number| {
        number.starts_with('0') && !number.contains(SEPARATORS) && !highest.contains(SEPARATORS)
    });
    let width = padded.map(|number| number.len()).max().unwrap_or(0);
    Some(Identifier::new(series, &format!("{highest:0>width$}")))
}

/// The value after the highest. For a version, its last part goes up.
pub fn above<'a>(series: &str, used: impl IntoIterator<Item = &'a Identifier>) -> Option<Identifier> {
    let highest = highest(series, used)?;
    let (stem, last) = highest.value().split_at(highest.value().rfind(SEPARATORS).map_or(0, |dot| dot + 1));
    let above = last.parse::<u128>().map_or(1, |number| number.saturating_add(1));
    Some(Identifier::new(series, &format!("{stem}{above:0width$}", width = last.len())))
}

/// The whole number after all of `used` in the series of `first`, with at least as many digits as that.
pub fn whole_above<'a>(first: &Identifier, used: impl IntoIterator<Item = &'a Identifier>) -> Identifier {
    let whole = highest(first.series(), used).and_then(|highest| version(highest.value()).first().copied());
    let above = whole.unwrap_or(0).saturating_add(1);
    Identifier::new(first.series(), &format!("{above:0width$}", width = first.value().len()))
}

fn is_value_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"._-+".contains(&byte)
}

/// The numbers of a dotted version, for ordering.
pub fn version(text: &str) -> Vec<u128> {
    text.split(SEPARATORS).map_while(|part| part.parse().ok()).collect()
}

/// `SERIES:VALUE`, as in `adr:0007`. Values that differ only in leading zeros, or in `.` against `_`, are one identifier.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Identifier(String);

impl Identifier {
    pub fn new(series: &str, value: &str) -> Self {
        Self(format!("{series}:{value}"))
    }

    /// Reads what a user typed, against the series that the policy has.
    pub fn parse(typed: &str, known: &[Series]) -> Result<Self, String> {
        let Some((name, value)) = typed.trim().split_once(':') else {
            return Err(format!("`{typed}` is not an identifier; write SERIES:VALUE, as in adr:0007"));
        };
        let series = find(name, known)?;
        // People name a tag as they see it: release:v1.2.0 means release:1.2.0.
        let stem = series.before.text.rsplit('/').next().unwrap_or_default();
        let value = value.trim();
        let unstemmed =
            value.split_at_checked(stem.len()).filter(|(start, _)| start.eq_ignore_ascii_case(stem));
        let value = unstemmed.map_or(value, |(_, rest)| rest);
        let fits = value.len() <= MAX_VALUE && value.bytes().all(is_value_byte);
        if !fits || !value.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(format!(
                "`{typed}` is not an identifier: the value starts with a digit and has at most {MAX_VALUE} \
                 letters, digits, dots and dashes"
            ));
        }
        Ok(Self::new(name, value))
    }

    pub fn series(&self) -> &str {
        self.0.split_once(':').map_or("", |(series, _)| series)
    }

    pub fn value(&self) -> &str {
        self.0.split_once(':').map_or(&self.0, |(_, value)| value)
    }

    fn key(&self) -> impl Iterator<Item = &str> {
        let parts = self.value().split(SEPARATORS).map(|part| part.trim_start_matches('0'));
        [self.series()].into_iter().chain(parts)
    }
}

pub fn find<'a>(name: &str, known: &'a [Series]) -> Result<&'a Series, String> {
    known.iter().find(|series| series.name == name).ok_or_else(|| match known {
        [] => format!("the policy has no series `{name}`; add one under [identifiers], like adr = \"docs/adr/{{id}}-*.md\""),
        _ => {
            let names = crate::domain::text::list(known.iter().map(|series| &series.name), 10);
            format!("the policy has no series `{name}`; it has {names}")
        }
    })
}

impl PartialEq for Identifier {
    fn eq(&self, other: &Self) -> bool {
        self.key().eq(other.key())
    }
}

impl Eq for Identifier {}

impl std::hash::Hash for Identifier {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().for_each(|part| part.hash(state));
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(pattern: &str, name: &str) -> Option<String> {
        Series::new("s", pattern).unwrap().identify(name).map(|id| id.value().to_owned())
    }

    #[test]
    fn names_bear_identifiers() {
        assert_eq!(value("docs/adr/{id}-*.md", "docs/adr/0007-use-2-dbs.md").unwrap(), "0007");
        assert_eq!(value("docs/adr/{id}*.md", "docs/adr/0007-x.md").unwrap(), "0007");
        assert_eq!(value("**/migrations/V{id}__*.sql", "a/2/migrations/V1.12__x.sql").unwrap(), "1.12");
        assert_eq!(value("migrations/{id}_*", "migrations/0003_users/up.sql").unwrap(), "0003");
        assert_eq!(value("refs/tags/v{id}", "refs/tags/v1.2.0-rc.1").unwrap(), "1.2.0-rc.1");
        for other in
            ["docs/adr/README.md", "docs/adr/my-template.md", "docs/adr/0007-x.png", "x/docs/adr/1-a.md"]
        {
            assert_eq!(value("docs/adr/{id}-*.md", other), None, "{other}");
        }
    }

    #[test]
    fn a_subtask_takes_no_whole_number() {
        let next = |first: &str, used: &[&str]| {
            let used: Vec<_> = used.iter().map(|value| Identifier::new("s", value)).collect();
            whole_above(&Identifier::new("s", first), &used).value().to_owned()
        };
        assert_eq!(next("1", &["8", "8.1"]), "9");
        assert_eq!(next("1", &["10", "9.12"]), "11");
        assert_eq!(next("001", &["008", "008.01"]), "009");
        assert_eq!(next("001", &[]), "001");
    }

    #[test]
    fn the_next_number_keeps_the_width() {
        let next = |used: &[&str]| {
            let used: Vec<_> = used.iter().map(|value| Identifier::new("s", value)).collect();
            above("s", &used).unwrap().value().to_owned()
        };
        assert_eq!(next(&["0009", "0002"]), "0010");
        assert_eq!(next(&["9", "10"]), "11");
        assert_eq!(next(&["0007", "8"]), "0009");
        assert_eq!(next(&["0.9.0", "0.23.4", "0.23.5-rc.1"]), "0.23.6");
        assert_eq!(next(&["1_9", "1_252", "1.31"]), "1_253");
        assert_eq!(Identifier::new("s", "7"), Identifier::new("s", "0007"));
        assert_eq!(Identifier::new("s", "1.31"), Identifier::new("s", "1_031"));
        assert_ne!(Identifier::new("s", "1.31"), Identifier::new("s", "13.1"));
    }
}
