//! What somebody means who types a path, a task, a person or a branch.

use super::path::RepoPath;
use super::text;

pub const MAX_CHARACTERS: usize = 300;

/// All of its words must be found, each in any field.
#[derive(Debug, Default)]
pub struct Query {
    pub typed: String,
    words: Vec<Word>,
    /// For a path with spaces in it.
    whole: Option<Word>,
}

#[derive(Debug)]
struct Word {
    lower: String,
    path: Option<RepoPath>,
    is_id: bool,
}

/// The fields of one thing that can be found.
#[derive(Default)]
pub struct Searchable<'a> {
    /// Of people, sessions, hosts and branches.
    pub names: Vec<&'a str>,
    /// Ids and prose.
    pub texts: Vec<&'a str>,
    pub paths: &'a [RepoPath],
    /// What is not its own within those.
    pub except: &'a [RepoPath],
}

impl<'a> Searchable<'a> {
    pub fn path(path: &'a RepoPath) -> Self {
        Self { paths: std::slice::from_ref(path), ..Self::default() }
    }
}

impl Query {
    /// A word that names a `task` means that one, so PAY-1 does not find PAY-12. A branch may have its `remote` in
    /// front and a file its lines behind, as collisions show them.
    pub fn new<'t>(typed: &str, remote: Option<&str>, task: impl Fn(&str) -> Option<&'t str>) -> Self {
        let typed = text::clean(typed, MAX_CHARACTERS);
        let word = |word: &str| {
            let id = task(word);
            let name = remote.and_then(|remote| word.strip_prefix(remote)?.strip_prefix('/'));
            Word {
                lower: id.or(name).unwrap_or(word).to_lowercase(),
                path: RepoPath::resolve(&RepoPath::top(), without_lines(word).as_bytes()),
                is_id: id.is_some(),
            }
        };
        let words = typed.split_whitespace().map(word).collect();
        Self { words, whole: typed.contains(' ').then(|| word(&typed)), typed }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn finds(&self, subject: &Searchable) -> bool {
        self.words.iter().all(|word| word.finds(subject))
            || self.whole.iter().any(|whole| whole.finds(subject))
    }

    /// Whether this part of a subject is a reason why it was found.
    pub fn touches(&self, part: &Searchable) -> bool {
        self.words.iter().chain(&self.whole).any(|word| word.finds(part))
    }
}

fn without_lines(word: &str) -> &str {
    let are_lines = |lines: &str| lines.split('-').all(|line| line.parse::<u32>().is_ok());
    word.rsplit_once(':')
        .filter(|(file, lines)| file.contains(['/', '.']) && are_lines(lines))
        .map_or(word, |(file, _)| file)
}

impl Word {
    fn finds(&self, subject: &Searchable) -> bool {
        let is_ceded = self.path.iter().any(|path| subject.except.iter().any(|ceded| ceded.contains(path)));
        !is_ceded && subject.paths.iter().any(|path| self.names(path))
            || subject.names.iter().any(|name| self.is_in(name, self.is_id))
            || subject.texts.iter().any(|text| self.is_in(text, self.is_id || self.lower.contains('/')))
    }

    /// As a claim would meet it; or it is any run of the names that make up the path.
    fn names(&self, path: &RepoPath) -> bool {
        self.path.iter().any(|typed| typed.meets(path))
            || format!("/{path}/").to_lowercase().contains(&format!("/{}/", self.lower))
    }

    fn is_in(&self, text: &str, must_be_whole: bool) -> bool {
        let text = text.to_lowercase();
        let goes_on = |next: Option<char>| next.is_some_and(char::is_alphanumeric);
        text.match_indices(&self.lower).any(|(at, word)| {
            !must_be_whole
                || !goes_on(text[..at].chars().next_back())
                    && !goes_on(text[at + word.len()..].chars().next())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_meet_as_claims_do_and_words_are_found_anywhere() {
        let subject = Searchable {
            names: vec!["Zoë", "feature/invoices"],
            texts: vec!["PAY-12", "Tidy src/apps"],
            paths: &["src/billing".into(), "src/apps".into(), "docs/Read me.md".into()],
            except: &["src/billing/tax".into()],
        };
        let task = |word: &str| ["PAY-1", "PAY-12"].into_iter().find(|id| *id == word.replace("-0", "-"));
        let finds = |typed: &str| Query::new(typed, Some("origin"), task).finds(&subject);
        let paths = ["src/billing/invoice.rs", "./src//billing/", "src", "billing", "docs/Read me.md"];
        assert!(
            Query::new("api/orders.rs", None, |_| None)
                .finds(&Searchable { paths: &["src/api/orders.rs".into()], ..Searchable::default() })
        );
        let printed = ["origin/feature/invoices", "src/billing/invoice.rs:3", "src/apps/a:3-7", "PAY-012"];
        for typed in paths.into_iter().chain(printed).chain(["ZOË tidy", "feature/inv", "PAY-12", "pay", ""])
        {
            assert!(finds(typed), "{typed}");
        }
        for typed in ["src/app", "src/bill", "src/billing/tax/vat.rs", "PAY-1", "zoë other", "../src"] {
            assert!(!finds(typed), "{typed}");
        }
    }
}
