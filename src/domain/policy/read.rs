//! Reads the policy leniently: each mistake is recorded at its place, and that key keeps its default.

use std::collections::BTreeSet;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Level;
use super::Policy;
use super::Publish;
use super::keys::{self, Field, KEYS};
use super::series::Series;
use crate::domain::path::{Globs, RepoPath};
use crate::domain::text::{self, Decoded, Undecodable};
use crate::domain::time;

pub const MAX_BYTES: usize = 256 * 1024;
const MAX_MISTAKES: usize = 20;
const MAX_PATTERN: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub struct Mistake {
    pub line: usize,
    pub column: usize,
    pub key: Option<String>,
    pub message: String,
    /// The line itself, with the place marked.
    pub excerpt: String,
    /// It may have cost a gate command, so a receipt would vouch for too little.
    pub hides_gate: bool,
}

/// `rules` are the rules' names, each with whether its level may be set.
pub fn read(bytes: &[u8], rules: &[(&'static str, bool)]) -> Policy {
    if bytes.len() > MAX_BYTES {
        return Policy::unreadable(&format!("the file is larger than the limit of {} KiB", MAX_BYTES / 1024));
    }
    let decoded = text::decode(bytes);
    let (_, mut errors) = DeTable::parse_recoverable(&decoded.text);
    let parseable = without_stray_lines(&decoded.text, &errors);
    let (document, later_errors) = DeTable::parse_recoverable(&parseable);
    errors.extend(later_errors);
    let mut reader = Reader {
        source: &decoded.text,
        decoded: &decoded,
        rules,
        policy: Policy { owner: super::Owner::Project, ..Policy::default() },
        broken_lines: Vec::new(),
    };
    if let Some(Undecodable { line, cause }) = &decoded.fault {
        let message = format!("{cause}; {}", Undecodable::REMEDY);
        let mistake =
            Mistake { line: *line, column: 1, key: None, message, excerpt: String::new(), hides_gate: true };
        reader.policy.mistakes.push(mistake);
    }
    for error in errors.iter().take(MAX_MISTAKES) {
        reader.syntax_error(error);
    }
    for (name, value) in document.get_ref() {
        reader.table(name, value);
    }
    reader.policy.mistakes.sort_by_key(|mistake| (mistake.line, mistake.column));
    // What cannot be read may have forbidden publishing.
    let hides_setting = |mistake: &Mistake| {
        mistake.excerpt.contains("publish") || mistake.key.as_deref() == Some("collisions.publish")
    };
    if decoded.fault.is_some() || reader.policy.mistakes.iter().any(hides_setting) {
        reader.policy.board.publish = super::Publish::Off;
    }
    reader.policy
}

/// The parser reads no key after a line that is neither a table nor has an `=`. This blanks each such line that `errors`
/// name, and keeps all offsets.
fn without_stray_lines(source: &str, errors: &[toml::de::Error]) -> String {
    let lacks_value = errors.iter().filter(|error| error.message().starts_with("key with no value"));
    let places: BTreeSet<usize> = lacks_value.filter_map(|error| Some(error.span()?.start)).collect();
    let mut result = String::with_capacity(source.len());
    for line in source.split('\n') {
        let start = result.len();
        if places.range(start..=start + line.len()).next().is_none() {
            result.push_str(line);
        } else {
            // The keys below a table that has lost its bracket must not join the table above.
            let word = line.trim().trim_end_matches([']', ':']);
            let stand_in = if keys::tables().any(|table| table == word) { "[_]" } else { "" };
            result.push_str(stand_in);
            result.push_str(&" ".repeat(line.len() - stand_in.len()));
        }
        result.push('\n');
    }
    result.pop();
    result
}

impl Policy {
    /// The defaults, standing in for a file that could not be read at all.
    pub fn unreadable(cause: &str) -> Self {
        let (message, excerpt) = (cause.to_owned(), String::new());
        let mistake = Mistake { line: 1, column: 1, key: None, message, excerpt, hides_gate: true };
        let mut policy = Self { owner: super::Owner::Project, mistakes: vec![mistake], ..Self::default() };
        policy.board.publish = super::Publish::Off;
        policy
    }
}

type Name<'a> = Spanned<std::borrow::Cow<'a, str>>;

struct Reader<'a> {
    source: &'a str,
    decoded: &'a Decoded,
    rules: &'a [(&'static str, bool)],
    policy: Policy,
    /// Where the parser had to guess, nothing that it recovered is trusted.
    broken_lines: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn syntax_error(&mut self, error: &toml::de::Error) {
        let span = error.span().unwrap_or(0..0);
        let line = self.line_around(span.start);
        if self.broken_lines.contains(&line) {
            return;
        }
        // The file's encoding has been named as the cause already.
        if self.decoded.is_damaged(&self.source[line.clone()]) {
            return self.broken_lines.push(line);
        }
        let is_repeated = error.message().starts_with("duplicate key");
        let advice = match self.source[line.clone()].trim_start() {
            text if is_repeated && text.starts_with('[') => {
                "; this table is above already, so put these keys there"
            }
            _ if is_repeated => "; this key is above already, so keep one of the two",
            text if text.contains(['“', '”', '‘', '’']) => "; use straight quotes, not curly ones",
            text if text.contains('\u{a0}') => "; the line has a no-break space",
            text if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| text.starts_with(marker)) => {
                "; this is a merge conflict marker"
            }
            text if text.starts_with("```") => "; this is a Markdown code fence, so remove it",
            _ => "",
        };
        self.record(span, None, format!("this is not valid TOML: {}{advice}", error.message()), true);
        self.broken_lines.push(line);
    }

    fn table(&mut self, name: &Name, value: &Spanned<DeValue>) {
        let table = name.get_ref().as_ref();
        match (keys::tables().any(|known| known == table), value.get_ref()) {
            (true, DeValue::Table(entries)) => {
                entries.iter().for_each(|(key, value)| self.entry(table, key, value))
            }
            (true, _) => {
                self.mistake(
                    name.span(),
                    table,
                    format!("`{table}` must be a table, written [{table}]"),
                    table == "gate",
                );
            }
            (false, DeValue::Table(entries)) => {
                let nearest = text::nearest(table, keys::tables()).unwrap_or_default();
                let hides_gate = entries.keys().any(|key| key.get_ref() == "commands");
                let message = format!("unknown table [{table}]; the nearest valid one is [{nearest}]");
                self.mistake(name.span(), table, message, hides_gate || nearest == "gate" && table.len() < 6);
            }
            (false, _) => self.unknown_key("", name),
        }
    }

    fn entry(&mut self, table: &str, name: &Name, value: &Spanned<DeValue>) {
        if self.is_broken(&(name.span().start..value.span().end)) {
            return;
        }
        let key = name.get_ref().as_ref();
        let outcome = match table {
            "identifiers" => string(value.get_ref())
                .and_then(|pattern| Series::new(key, bounded(pattern)?))
                .map(|series| self.policy.identifiers.push(series)),
            "lanes" => string(value.get_ref()).map(|machine| {
                drop(self.policy.lanes.insert(text::clean(key, 60), text::clean(machine, 100)))
            }),
            "rules" => match self.rules.iter().find(|rule| **rule == (key, true)) {
                Some(&(rule, _)) => {
                    level(value.get_ref()).map(|level| self.policy.levels.extend([(rule, level)]))
                }
                None => return self.unknown_rule(name),
            },
            _ => match KEYS.iter().find(|known| known.table == table && known.name == key) {
                Some(known) => set((known.field)(&mut self.policy), value.get_ref()),
                None => return self.unknown_key(table, name),
            },
        };
        if let Err(cause) = outcome {
            let dotted = format!("{table}.{key}");
            self.mistake(value.span(), &dotted, format!("`{dotted}`: {cause}"), table == "gate");
        }
    }

    fn unknown_key(&mut self, table: &str, name: &Name) {
        let key = name.get_ref().as_ref();
        let mut candidates: Vec<&keys::Key> = KEYS.iter().filter(|known| known.name == key).collect();
        if candidates.is_empty() {
            candidates = KEYS.iter().filter(|known| table.is_empty() || known.table == table).collect();
        }
        let nearest = text::nearest(key, candidates.iter().map(|known| known.name));
        let Some(nearest) = candidates.iter().find(|known| Some(known.name) == nearest) else { return };
        let place =
            if nearest.table == table { String::new() } else { format!(", under [{}]", nearest.table) };
        let dotted = if table.is_empty() { key.to_owned() } else { format!("{table}.{key}") };
        let message = format!("unknown key `{dotted}`; the nearest valid key is `{}`{place}", nearest.name);
        self.mistake(name.span(), &dotted, message, table == "gate" || nearest.table == "gate");
    }

    fn unknown_rule(&mut self, name: &Name) {
        let key = name.get_ref().as_ref();
        let names = self.rules.iter().filter_map(|&(rule, is_configurable)| is_configurable.then_some(rule));
        let message = match (self.rules.iter().find(|(rule, _)| *rule == key), text::nearest(key, names)) {
            (None, Some(nearest)) => format!("unknown rule `{key}`; the nearest valid key is `{nearest}`"),
            _ => format!("the level of `{key}` cannot be set"),
        };
        self.mistake(name.span(), &format!("rules.{key}"), message, false);
    }

    fn is_broken(&self, span: &Range<usize>) -> bool {
        self.broken_lines.iter().any(|line| line.start <= span.end && span.start <= line.end)
            || self.source.get(span.clone()).is_some_and(|part| self.decoded.is_damaged(part))
    }

    fn mistake(&mut self, span: Range<usize>, key: &str, message: String, hides_gate: bool) {
        if !self.is_broken(&span) {
            self.record(span, Some(text::clean(key, 100)), message, hides_gate);
        }
    }

    fn record(&mut self, span: Range<usize>, key: Option<String>, message: String, hides_gate: bool) {
        let mistakes = &self.policy.mistakes;
        if mistakes.len() >= MAX_MISTAKES && (!hides_gate || mistakes.iter().any(|known| known.hides_gate)) {
            return;
        }
        let bounds = self.line_around(span.start);
        let start = self.source.floor_char_boundary(span.start);
        let end = self.source.floor_char_boundary(span.end.clamp(start, bounds.end));
        let line = self.source[..start].matches('\n').count() + 1;
        let column = self.source[bounds.start..start].chars().count() + 1;
        let snippet = Snippet::source(&self.source[bounds.clone()])
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(start - bounds.start..end - bounds.start));
        let drawn =
            Renderer::plain().render(&[Group::with_level(annotate_snippets::Level::ERROR).element(snippet)]);
        let excerpt =
            drawn.lines().filter(|row| !matches!(row.trim(), "" | "|")).collect::<Vec<_>>().join("\n");
        let message = text::clean(&message, 300);
        self.policy.mistakes.push(Mistake { line, column, key, message, excerpt, hides_gate });
    }

    fn line_around(&self, offset: usize) -> Range<usize> {
        let offset = self.source.floor_char_boundary(offset);
        let start = self.source[..offset].rfind('\n').map_or(0, |at| at + 1);
        start..self.source[offset..].find('\n').map_or(self.source.len(), |at| offset + at)
    }
}

fn set(field: Field, value: &DeValue) -> Result<(), String> {
    match field {
        Field::Switch(slot) => *slot = value.as_bool().ok_or("expected true or false, without quotes")?,
        Field::Publish(slot) => {
            let typed = value.as_bool().map(|on| on.to_string()).or(value.as_str().map(str::to_owned));
            let how = typed.as_deref().and_then(Publish::named);
            // A setting that cannot be read must not publish more than it was meant to.
            *slot = how.unwrap_or(Publish::Off);
            how.ok_or("expected true, false or \"names\"")?;
        }
        Field::Announce(slot) => {
            *slot = clap::ValueEnum::from_str(string(value)?.trim(), true)
                .map_err(|_| "expected \"explicit\" or \"auto\"")?
        }
        Field::Count(slot) => {
            let number = value.as_integer().and_then(|n| usize::from_str_radix(n.as_str(), n.radix()).ok());
            *slot = number.ok_or("expected a whole number, zero or more, without quotes")?;
        }
        Field::Duration(slot) => *slot = duration(value)?,
        Field::Period(slot) => {
            *slot = Some(duration(value)?)
                .filter(|period| !period.is_zero())
                .ok_or("it must be longer than zero")?;
        }
        Field::Remote(slot) => match string(value)?.trim() {
            name if is_ref_name(name) => *slot = Some(name.to_owned()),
            _ => {
                return Err(
                    "expected the name of a configured remote, such as \"origin\", never a URL".to_owned()
                );
            }
        },
        Field::Branch(slot) => match string(value)?.trim().trim_start_matches("refs/heads/") {
            name if is_ref_name(name) => *slot = Some(name.to_owned()),
            _ => return Err("expected a branch name, such as \"main\"".to_owned()),
        },
        Field::Ref(slot) => *slot = board_ref(string(value)?.trim())?,
        Field::Globs(slot) => {
            *slot = Globs::new(strings(value)?.into_iter().map(bounded).collect::<Result<Vec<_>, _>>()?)?;
        }
        Field::Folder(slot) => match folder(string(value)?)? {
            top if top.is_top() => {
                return Err("expected a folder below the top, such as \"backlog\"".to_owned());
            }
            below => *slot = Some(below),
        },
        Field::Paths(slot) => *slot = strings(value)?.into_iter().map(folder).collect::<Result<_, _>>()?,
        Field::Folders(slot) => {
            *slot = Some(strings(value)?.into_iter().map(folder).collect::<Result<_, _>>()?);
        }
        Field::Texts(slot) => *slot = strings(value)?.into_iter().map(str::to_owned).collect(),
    }
    Ok(())
}

fn string<'a>(value: &'a DeValue) -> Result<&'a str, String> {
    value.as_str().ok_or_else(|| format!("expected text in quotes, found {}", value.type_str()))
}

/// A list of texts; one text alone is a list of one.
fn strings<'a>(value: &'a DeValue) -> Result<Vec<&'a str>, String> {
    match value.as_array() {
        Some(items) => items.iter().map(|item| string(item.get_ref())).collect(),
        None => Ok(vec![string(value)?]),
    }
}

fn bounded(pattern: &str) -> Result<&str, String> {
    match pattern.len() {
        ..=MAX_PATTERN => Ok(pattern),
        _ => Err(format!("a pattern has at most {MAX_PATTERN} bytes")),
    }
}

fn duration(value: &DeValue) -> Result<std::time::Duration, String> {
    match value.as_str() {
        Some("0") => Ok(std::time::Duration::ZERO),
        Some(text) => time::parse_duration(text),
        None => Err("expected a duration with its unit, in quotes, such as \"30s\" or \"10m\"".to_owned()),
    }
}

fn level(value: &DeValue) -> Result<Level, String> {
    let word = value.as_str().unwrap_or_default().trim();
    let level = Level::ALL.into_iter().find(|level| level.name().eq_ignore_ascii_case(word));
    level.ok_or_else(|| "expected \"refuse\", \"warn\" or \"off\"".to_owned())
}

fn folder(typed: &str) -> Result<RepoPath, String> {
    let path = typed.trim().trim_end_matches("/**").trim_end_matches("/*");
    if path.contains(['*', '?', '\\']) {
        return Err(format!(
            "`{typed}` must be a plain folder or file, with forward slashes and no wildcard"
        ));
    }
    RepoPath::resolve(&RepoPath::top(), path.as_bytes())
        .ok_or_else(|| format!("`{typed}` is outside the repository"))
}

fn board_ref(name: &str) -> Result<String, String> {
    let full = if name.starts_with("refs/") { name.to_owned() } else { format!("refs/heads/{name}") };
    if !is_ref_name(name) || full.split('/').count() < 3 || full.starts_with("refs/tags/") {
        return Err("expected a ref such as \"refs/majordomus/board\", or a branch".to_owned());
    }
    Ok(full)
}

/// git's rules for ref names, and no leading dash, so that a name can never be read as an option or a URL.
pub fn is_ref_name(name: &str) -> bool {
    let part_fits = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    name.split('/').all(part_fits)
        && !name.starts_with('-')
        && !name.ends_with('.')
        && !name.contains("..")
        && !name.contains("@{")
        && !name.contains(|c: char| c.is_control() || " ~^:?*[\\".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Policy {
        super::read(bytes, &[])
    }

    #[test]
    fn a_mistake_costs_only_its_own_key() {
        let policy = read(b"[trunk]\nmax_behnd = 3\nfetch_timeout = \"1s\"\n[board]\nlease = 2\n");
        assert_eq!((policy.trunk.max_behind, policy.trunk.fetch_timeout.as_secs()), (50, 1));
        let places: Vec<_> = policy.mistakes.iter().map(|mistake| (mistake.line, mistake.column)).collect();
        assert_eq!(places, [(2, 1), (5, 9)]);
        assert!(policy.mistakes[0].message.contains("`max_behind`"));
        assert!(policy.mistakes.iter().all(|mistake| !mistake.hides_gate));
    }

    #[test]
    fn what_the_parser_guessed_is_not_used() {
        let policy = read("[trunk]\nbranch = “dev”\nmax_behind = 7\n".as_bytes());
        assert_eq!((policy.trunk.branch, policy.trunk.max_behind), (None, 7));
        assert_eq!(policy.mistakes.len(), 1);
        assert!(policy.mistakes[0].message.contains("curly"));
    }

    #[test]
    fn bytes_that_do_not_decode_cost_only_the_value_that_has_them() {
        let policy = read(
            b"[collisions]\npublish = false # f\xfcr alle\n[trunk]\nbranch = 'gr\xfcn'\nmax_behind = 7\n",
        );
        assert_eq!(
            (policy.board.publish == Publish::On, policy.trunk.branch, policy.trunk.max_behind),
            (false, None, 7)
        );
        let mistakes: Vec<_> =
            policy.mistakes.iter().map(|mistake| (mistake.line, mistake.message.as_str())).collect();
        assert_eq!(mistakes, [(2, "this line is not valid UTF-8; save the file as UTF-8")]);
    }

    #[test]
    fn a_stray_line_does_not_cost_the_keys_below_it() {
        let policy = read(b"```toml\n[trunk]\nsome words\nmax_behind = 7\nboard]\nremote = 'team'\n[gate]\ntimeout = '1s'\n```");
        assert_eq!(
            (policy.trunk.max_behind, policy.trunk.remote, policy.gate.timeout.as_secs()),
            (7, None, 1)
        );
        let lines: Vec<_> = policy.mistakes.iter().map(|mistake| mistake.line).collect();
        assert_eq!(lines, [1, 3, 5, 9]);
        assert!(policy.mistakes[0].message.contains("Markdown code fence"));
    }

    #[test]
    fn a_table_or_key_given_twice_says_so() {
        let policy = read(b"[gate]\ncommands = []\n[gate]\ncommands = ['x']\n");
        let causes: Vec<_> =
            policy.mistakes.iter().map(|mistake| mistake.message.split("; ").nth(1)).collect();
        assert_eq!(
            causes,
            [
                Some("this table is above already, so put these keys there"),
                Some("this key is above already, so keep one of the two")
            ]
        );
    }

    #[test]
    fn a_gate_that_may_be_lost_is_marked() {
        for source in [
            "[gate]\ncommand = ['x']",
            "[gates]\ncommands = ['x']",
            "commands = ['x']",
            "[gate]\ncommands = [",
        ] {
            assert!(read(source.as_bytes()).mistakes.iter().any(|mistake| mistake.hides_gate), "{source}");
        }
    }

    #[test]
    fn a_remote_is_never_a_url_or_an_option() {
        for remote in
            ["https://example.com/r.git", "git@example.com:r", "--upload-pack=x", "../r.git", "/tmp/r"]
        {
            let policy = read(format!("[trunk]\nremote = '{remote}'").as_bytes());
            assert_eq!((policy.trunk.remote, policy.mistakes.len()), (None, 1), "{remote}");
        }
    }

    #[test]
    fn every_default_reads_back() {
        let defaults = Policy::default();
        for key in KEYS.iter().filter(|key| !key.value(&defaults).is_null()) {
            let policy = read(format!("{} = {}", key.dotted(), key.value(&defaults)).as_bytes());
            assert_eq!(policy.mistakes, []);
            assert_eq!(key.value(&policy), key.value(&defaults));
        }
    }
}
