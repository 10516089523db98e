//! `collisions`.

use super::{Page, Text, Tone};
use crate::domain::text;
use crate::verbs::collisions::Collisions;

const PLACES_SHOWN: usize = 12;
const UNVERIFIED_SHOWN: usize = 10;

impl Text for Collisions {
    fn write(&self, page: &mut Page) {
        for same in self.collisions.chunk_by(|a, b| (&a.of, a.other()) == (&b.of, b.other())) {
            let first = &same[0];
            let verb =
                if same.iter().any(|collision| collision.certain) { "will conflict" } else { "may conflict" };
            page.gap().put(Tone::Strong, first.of.as_deref().unwrap_or("your work")).plain(" ");
            page.put(Tone::Caution, verb).line(format!(" with {}", first.whose()));
            for collision in same.iter().take(PLACES_SHOWN) {
                page.line(format!("  {}", collision.place()));
            }
            if same.len() > PLACES_SHOWN {
                page.put(Tone::Faint, format!("  and {} more; see `--json`", same.len() - PLACES_SHOWN))
                    .end();
            }
            for (_, purpose, command) in
                self.advice.iter().filter(|(other, ..)| !self.is_all && other == first.other())
            {
                page.plain(format!("  {purpose}: ")).put(Tone::Command, command.to_string()).end();
            }
        }
        let others = format!(
            "{} {}",
            self.compared,
            if self.compared == 1 { "piece of unlanded work" } else { "pieces of unlanded work" }
        );
        match (self.collisions.is_empty(), self.unverified.is_empty()) {
            (false, _) => &mut *page,
            (true, _)
                if !self.is_all && !self.has_work && (self.unverified.is_empty() || self.compared > 0) =>
            {
                page.line(format!(
                    "this checkout has no unlanded change; `majordomus collisions --all` compares {others}"
                ))
            }
            (true, true) => page.put(Tone::Good, "no collisions").line(if self.is_all {
                format!(" among {others}")
            } else {
                format!(" with the trunk or {others}")
            }),
            (true, false) => page.line("none found in what could be compared"),
        };
        if !self.independent.is_empty() {
            page.heading("can land in any order").line(format!("  {}", text::list(&self.independent, 200)));
        }
        if !self.unverified.is_empty() {
            page.gap().put(Tone::Caution, "unverified").end();
        }
        for unverified in self.unverified.iter().take(UNVERIFIED_SHOWN) {
            page.line(format!("  {}: {}", unverified.what, unverified.reason));
        }
        if self.unverified.len() > UNVERIFIED_SHOWN {
            page.put(
                Tone::Faint,
                format!("  and {} more; see `--json`", self.unverified.len() - UNVERIFIED_SHOWN),
            )
            .end();
        }
    }
}
