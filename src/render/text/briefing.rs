//! The briefing. Whatever the board's size it fits in 8 KB: each section has a budget, and the rest is counted.

use super::board::{self, Columns};
use super::{Page, Text, Tone};
use crate::domain::finding::Trait;
use crate::domain::text;
use crate::verbs::Report;
use crate::verbs::context::Briefing;

impl Page {
    /// Writes entries while they fit in `budget` bytes, and counts the others of `total`.
    fn section<T>(
        &mut self,
        title: &str,
        entries: &[T],
        (total, budget): (usize, usize),
        more: &str,
        write: impl Fn(&mut Self, &T),
    ) {
        if entries.is_empty() {
            return;
        }
        if title.is_empty() {
            self.gap()
        } else {
            self.heading(title)
        };
        let (mut used, mut shown) = (0, 0);
        for entry in entries {
            let mut trial = Self::new(false);
            write(&mut trial, entry);
            used += trial.len();
            if used > budget {
                break;
            }
            write(self, entry);
            shown += 1;
        }
        if shown < total {
            self.put(Tone::Faint, format!("  and {} more; see `{more}`", total - shown)).end();
        }
    }
}

impl Text for Briefing {
    fn write(&self, page: &mut Page) {
        let (facts, on_board) = (&self.joining.facts, "majordomus board");
        if facts.attached.fell_back {
            page.put(Tone::Caution, "This checkout's MCP server has ended: falling back to the CLI.")
                .end()
                .gap();
        }
        page.facts(facts).gap().plain("next: ");
        if self.is_settled {
            page.line("nothing to do");
        } else {
            page.put(Tone::Command, &self.next).end();
        }
        let columns = Columns::of(&self.workers);
        page.section("workers", &self.workers, (self.workers.len(), 1400), on_board, |page, worker| {
            board::worker_line(page, worker, &columns, &self.reader)
        });
        let useful = &facts.useful;
        let unheld =
            useful.unheld_asks + useful.unheld_reviews + useful.unheld_handovers + useful.unheld_tasks;
        page.section("unheld", &useful.unheld, (unheld, 900), on_board, |page, work| {
            board::work_line(page, work, 100, &self.reader)
        });
        page.section("asked of you", &self.asks, (self.asks.len(), 700), on_board, |page, work| {
            board::work_line(page, work, 150, &self.reader)
        });
        page.section(
            "answers",
            &self.answers,
            (self.answers.len(), 1200),
            "majordomus context --json",
            |page, reply| {
                let words = &reply.text[..reply.text.floor_char_boundary(1000)];
                page.line(format!("  {}  {} answered: {}", reply.id, reply.from, text::quoted(words, 1000)));
            },
        );
        page.section(
            "lanes",
            &self.lanes,
            (self.lanes.len(), 400),
            "majordomus context --json",
            |page, lane| {
                let (tone, place) = if lane.here {
                    (Tone::Good, "this machine")
                } else {
                    (Tone::Caution, "not this machine")
                };
                page.plain(format!("  {} runs on {}: ", lane.kind, lane.machine)).put(tone, place).end();
            },
        );
    }

    fn write_report(report: &Report<Self>, page: &mut Page) {
        let briefing = &report.data;
        briefing.write(page);
        page.section(
            "",
            &report.notes,
            (report.notes.len(), 700),
            "majordomus context --json",
            |page, note| {
                page.note(note);
            },
        );
        let (mistakes, warnings): (Vec<_>, Vec<_>) =
            report.findings.iter().partition(|finding| finding.is(Trait::OfPolicy));
        let brief = |page: &mut Page, finding: &&crate::domain::finding::Finding| {
            page.finding(&(*finding).clone().without_hints());
        };
        let (collisions, warnings): (Vec<_>, Vec<_>) = warnings
            .into_iter()
            .partition(|finding: &&crate::domain::finding::Finding| finding.is(Trait::NeedsCollisions));
        page.section(
            "",
            &collisions,
            (collisions.len(), 7500usize.saturating_sub(page.len()).min(1500)),
            "majordomus collisions",
            brief,
        );
        page.section("", &mistakes, (mistakes.len(), 300), "majordomus doctor", brief);
        // What the sections above left unused goes to the task warnings.
        let room = 7900usize.saturating_sub(page.len()).min(1500);
        page.section("", &warnings, (briefing.task_warnings, room), "majordomus tasks check", brief);
    }
}
