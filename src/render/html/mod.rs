//! The pages of the cockpit and the site. Templates escape all that they are given, and no page loads anything
//! but the assets here.

mod collisions;
mod graph;
mod lists;
mod markdown;
mod tasks;
mod team;

use std::collections::HashMap;
use std::time::Duration;

use askama::Template;

use self::collisions::{Pair, Side};
use self::graph::{Diagram, Drawing};
use self::lists::Folded;
use super::text::{Tone, facts};
use crate::domain::facts::joining::MEANINGS;
use crate::domain::tasks::entry::{self, Entry};
use crate::domain::{handbook, search, short, text, time};
use crate::verbs::look::search::Found;
use crate::verbs::look::{Checkout, ProjectView};

pub const LIVE_CONTENT_POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    pub content: &'static str,
}

const STYLE: &str = concat!(
    include_str!("assets/page.css"),
    include_str!("assets/panels.css"),
    include_str!("assets/graph.css")
);

/// The site needs all but the last.
pub const ASSETS: [Asset; 3] = [
    Asset { name: "majordomus.css", media_type: "text/css; charset=utf-8", content: STYLE },
    Asset { name: "majordomus.svg", media_type: "image/svg+xml", content: include_str!("assets/icon.svg") },
    Asset {
        name: "live.js",
        media_type: "text/javascript; charset=utf-8",
        content: include_str!("assets/live.js"),
    },
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum View {
    Overview,
    Board,
    Collisions,
    Waits,
    NeedsHuman,
    Handbook,
}

impl View {
    /// Links are relative, so the pages work under any path.
    pub const LIVE: [(Self, &str); 5] = [
        (Self::Overview, "./"),
        (Self::Collisions, "collisions"),
        (Self::Waits, "tasks"),
        (Self::NeedsHuman, "needs-human"),
        (Self::Handbook, "handbook"),
    ];
    const STATIC: [(Self, &str); 4] = [
        (Self::Handbook, "index.html"),
        (Self::Waits, "tasks.html"),
        (Self::NeedsHuman, "needs-human.html"),
        (Self::Board, "board.html"),
    ];

    fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Board => "Board",
            Self::Collisions => "Collisions",
            Self::Waits => "Tasks",
            Self::NeedsHuman => "Needs a person",
            Self::Handbook => "Handbook",
        }
    }
}

/// What surrounds every page.
struct Frame<'a> {
    repository: &'a str,
    view: View,
    views: Vec<(View, &'static str)>,
    is_live: bool,
    gates: usize,
    collisions: usize,
    /// What is in the search box.
    typed: &'a str,
    /// The tone and the words for how old the page is.
    freshness: Option<(&'static str, String)>,
}

impl Frame<'_> {
    fn link(&self, wanted: View) -> &'static str {
        self.views.iter().find(|(view, _)| *view == wanted).map_or("./", |(_, link)| link)
    }
}

#[derive(Template)]
#[template(path = "page.html", config = "src/render/html/askama.toml")]
struct Page<'a> {
    frame: Frame<'a>,
    look: &'a ProjectView,
    found: Found<'a>,
    gates: Vec<&'a Entry>,
    /// Those that the search has found.
    pairs: Vec<Pair<'a>>,
    rivals: HashMap<&'a str, Vec<&'a str>>,
}

#[derive(Template)]
#[template(path = "fault.html", config = "src/render/html/askama.toml")]
struct Fault<'a> {
    frame: Frame<'a>,
    cause: &'a str,
}

struct Fact {
    row: facts::Row,
    tone: &'static str,
    meaning: &'static str,
}

impl Page<'_> {
    fn facts(&self, checkout: &Checkout) -> Vec<Fact> {
        let fact = |(row, (_, meaning)): (facts::Row, (_, &'static str))| {
            let tone = match row.tone {
                Tone::Good => "good",
                Tone::Caution => "caution",
                Tone::Bad => "bad",
                _ => "plain",
            };
            Fact { row, tone, meaning }
        };
        facts::rows(&checkout.joining.facts).into_iter().zip(MEANINGS).map(fact).collect()
    }

    /// A published page is read at any later time, so it gives dates.
    fn when(&self, age_s: u64) -> String {
        when(self.look, age_s, self.frame.is_live)
    }

    fn results(&self) -> usize {
        let Found { sessions, work, pieces, items, tasks, .. } = &self.found;
        sessions.len() + work.len() + pieces.len() + self.pairs.len() + items.len() + tasks.len()
    }

    fn drawing(&self) -> Drawing {
        let holders = self.look.team.as_ref().map(|team| &team.holders);
        match self.frame.view {
            View::NeedsHuman => {
                Drawing::new(&Diagram::of_waits(&self.look.graph.clone().needs_human(), holders), true)
            }
            view => Drawing::new(&Diagram::of_waits(&self.look.graph, holders), view != View::Overview),
        }
    }

    fn handbook(&self) -> String {
        markdown::html(&handbook::markdown(&self.look.policy))
    }
}

/// With something `typed` into the search box, any page shows what that finds.
pub fn live(look: &ProjectView, view: View, typed: &str) -> askama::Result<String> {
    page(look, view, View::LIVE.to_vec(), Some(typed))
}

/// The cockpit when the repository cannot be read. It goes on trying.
pub fn fault(cause: &str, view: View, typed: &str) -> askama::Result<String> {
    let frame = Frame {
        repository: "Cockpit",
        view,
        views: View::LIVE.to_vec(),
        is_live: true,
        gates: 0,
        collisions: 0,
        typed,
        freshness: None,
    };
    Fault { frame, cause }.render().map(tidy)
}

/// Every file that a site can have, with its content if this one has it.
pub fn site(look: &ProjectView) -> askama::Result<Vec<(&'static str, Option<String>)>> {
    let is_included = |view: View| view != View::Board || look.team.is_some();
    let views: Vec<_> = View::STATIC.into_iter().filter(|(view, _)| is_included(*view)).collect();
    let pages = View::STATIC.map(|(view, name)| {
        Ok((name, is_included(view).then(|| page(look, view, views.clone(), None)).transpose()?))
    });
    let [assets @ .., _script] = ASSETS.map(|asset| Ok((asset.name, Some(asset.content.to_owned()))));
    pages.into_iter().chain(assets).collect()
}

/// A published page has no search box, and so nothing `typed`.
fn page(
    look: &ProjectView,
    view: View,
    views: Vec<(View, &'static str)>,
    typed: Option<&str>,
) -> askama::Result<String> {
    let (is_live, typed) = (typed.is_some(), typed.unwrap_or_default());
    let freshness = match is_live || view == View::Board {
        true => freshness(look, is_live),
        false => Some(("plain", format!("As of {}", when(look, 0, false)))),
    };
    let (gates, found) = (entry::gates(&look.entries), look.search(typed));
    let report = look.comparison.as_ref().map(|comparison| &comparison.report);
    let all = report
        .map(|report| collisions::pairs(report, &Vec::from_iter(&report.collisions)))
        .unwrap_or_default();
    let pairs = report.map(|report| collisions::pairs(report, &found.collisions)).unwrap_or_default();
    let frame = Frame {
        repository: &look.repository,
        view,
        views,
        is_live,
        gates: gates.len(),
        collisions: all.len(),
        typed,
        freshness,
    };
    Page { frame, look, found, gates, pairs, rivals: collisions::rivals(&all) }.render().map(tidy)
}

fn when(look: &ProjectView, age_s: u64, is_live: bool) -> String {
    let age = Duration::from_secs(age_s);
    match is_live {
        true => time::ago(age),
        false => look.at.checked_sub(age).unwrap_or(look.at).strftime("%Y-%m-%d %H:%M UTC").to_string(),
    }
}

fn freshness(look: &ProjectView, is_live: bool) -> Option<(&'static str, String)> {
    let overview = &look.team.as_ref()?.overview;
    Some(match (&overview.unverified, overview.age_s.map(|age| when(look, age, is_live))) {
        _ if !look.policy.board.enabled => ("plain", "Board closed".to_owned()),
        (_, None) => ("caution", "Board not read yet".to_owned()),
        (Some(_), Some(when)) => ("caution", format!("Unverified, last read {when}")),
        (None, Some(when)) if overview.lost.is_some() => {
            ("caution", format!("Board incomplete, read {when}"))
        }
        (None, Some(when)) => (if is_live { "good" } else { "plain" }, format!("Board read {when}")),
    })
}

/// Drops the templates' indentation, and the characters with which somebody's words could reorder or hide others.
fn tidy(page: String) -> String {
    let lines = page.lines().map(str::trim_start).filter(|line| !line.is_empty());
    let mut tidied = String::with_capacity(page.len());
    for line in lines {
        match line.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            true => tidied.push_str(line),
            false => tidied.push_str(&line.replace(text::is_unsafe, " ")),
        }
        tidied.push('\n');
    }
    tidied
}
