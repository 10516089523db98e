//! Lists that fold, and the small labels that some are made of.

use askama::Template;
use askama::filters::HtmlSafe;

use super::{Page, View};
use crate::domain::path::RepoPath;
use crate::domain::policy::series::Identifier;
use crate::domain::search::Searchable;
use crate::domain::tasks::entry::Link;

/// A long list: its first items, those that unfold, and how many more there are.
pub struct Folded<T> {
    pub first: Vec<T>,
    pub rest: Vec<T>,
    pub left_out: usize,
}

impl<T> Folded<T> {
    const MOST: usize = 500;

    pub fn new(items: impl IntoIterator<Item = T>, shown: usize) -> Self {
        let mut items = items.into_iter();
        let mut first: Vec<T> = items.by_ref().take(Self::MOST).collect();
        // Folding a single item away saves no room.
        let rest = if first.len().saturating_sub(1) > shown { first.split_off(shown) } else { Vec::new() };
        Self { first, rest, left_out: items.count() }
    }

    pub fn more(&self) -> usize {
        self.rest.len() + self.left_out
    }

    pub fn count(&self) -> usize {
        self.first.len() + self.more()
    }
}

/// A path, an identifier, a task or a branch.
#[derive(Default)]
pub struct Chip {
    pub text: String,
    /// A word after it, such as its state.
    pub remark: String,
    pub tip: String,
    pub link: Option<String>,
    pub is_match: bool,
}

#[derive(Template)]
#[template(path = "chips.html", config = "src/render/html/askama.toml")]
pub struct Chips<'a> {
    label: &'a str,
    chips: &'a Folded<Chip>,
}

impl HtmlSafe for Chips<'_> {}

impl Folded<Chip> {
    pub fn labelled<'a>(&'a self, label: &'a str) -> Chips<'a> {
        Chips { label, chips: self }
    }
}

impl Page<'_> {
    /// What the search has found is never folded away.
    pub(super) fn chips(&self, chips: impl IntoIterator<Item = Chip>) -> Folded<Chip> {
        let mut chips: Vec<Chip> = chips.into_iter().collect();
        chips.sort_by_key(|chip| !chip.is_match);
        let matches = chips.iter().filter(|chip| chip.is_match).count();
        Folded::new(chips, matches.max(3))
    }

    pub(super) fn path_chip(&self, path: &RepoPath) -> Chip {
        let part = Searchable::path(path);
        Chip { text: path.to_string(), is_match: self.found.query.touches(&part), ..Chip::default() }
    }

    pub(super) fn word_chip(&self, word: &str) -> Chip {
        let part = Searchable { texts: vec![word], ..Searchable::default() };
        Chip { text: word.to_owned(), is_match: self.found.query.touches(&part), ..Chip::default() }
    }

    pub(super) fn paths(&self, paths: &[RepoPath]) -> Folded<Chip> {
        self.chips(paths.iter().map(|path| self.path_chip(path)))
    }

    pub(super) fn names<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Folded<Chip> {
        self.chips(names.into_iter().map(|name| self.word_chip(name)))
    }

    pub(super) fn holdings(&self, tasks: &[&String], paths: &[RepoPath], ids: &[Identifier]) -> Folded<Chip> {
        let tasks = tasks.iter().map(|id| Chip { link: Some(self.task_link(id)), ..self.word_chip(id) });
        let ids = ids.iter().map(|id| self.word_chip(&id.to_string()));
        self.chips(tasks.chain(ids).chain(paths.iter().map(|path| self.path_chip(path))))
    }

    /// Those that are still open come first.
    pub(super) fn links<'l>(&self, links: impl IntoIterator<Item = &'l Link>) -> Folded<Chip> {
        let (over, open): (Vec<&Link>, Vec<&Link>) = links.into_iter().partition(|link| link.is_terminal);
        self.chips(open.into_iter().chain(over).map(|link| Chip {
            text: link.id.clone(),
            remark: if link.is_terminal { format!("✓ {}", link.state) } else { link.state.clone() },
            tip: link.title.clone(),
            link: link.has_entry.then(|| self.task_link(&link.id)),
            is_match: false,
        }))
    }

    /// The site has no search, so there it leads to the task in the list.
    pub(super) fn task_link(&self, id: &str) -> String {
        self.search_link(id)
            .unwrap_or_else(|| format!("{}#task-{}", self.frame.link(View::Waits), encoded(id)))
    }

    pub(super) fn search_link(&self, words: &str) -> Option<String> {
        self.frame.is_live.then(|| format!("?q={}", encoded(words)))
    }
}

fn encoded(words: &str) -> String {
    askama::filters::urlencode_strict(words).map(|words| words.to_string()).unwrap_or_default()
}
