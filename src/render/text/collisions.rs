//! `collisions`.

use super::{Page, Text, Tone, overview};
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::excerpt::Excerpt;
use crate::domain::text;
use crate::verbs::collisions::Collisions;

const PLACES_SHOWN: usize = 12;
const UNVERIFIED_SHOWN: usize = 10;
const INDEPENDENT_WIDTH: usize = 98;

impl Text for Collisions {
    fn write(&self, page: &mut Page) {
        let shown: Vec<&Collision> =
            self.collisions.iter().filter(|collision| !collision.is_repeat).collect();
        if self.collisions.is_empty() {
            self.write_none_found(page);
        } else if self.is_all {
            overview::write(page, &self.overview, self.compared);
        } else {
            for same in shown.chunk_by(|a, b| a.pair_key() == b.pair_key()) {
                self.write_pair(page, same);
            }
        }
        self.write_left_out(page);
        if !self.independent.is_empty() {
            let room = if self.overview.is_whole { usize::MAX } else { INDEPENDENT_WIDTH };
            let names = overview::fitting_list(&self.independent, room);
            page.heading("can land in any order").line(format!("  {names}"));
        }
        if !self.unverified.is_empty() {
            page.gap().put(Tone::Caution, "unverified").end();
        }
        for unverified in self.unverified.iter().take(UNVERIFIED_SHOWN) {
            page.line(format!("  {}: {}", unverified.what, unverified.reason));
        }
        write_more(page, self.unverified.len(), UNVERIFIED_SHOWN);
    }
}

impl Collisions {
    /// `same` are the collisions between two pieces of work.
    fn write_pair(&self, page: &mut Page, same: &[&Collision]) {
        let first = same[0];
        let verb =
            if same.iter().any(|collision| collision.certain) { "will conflict" } else { "may conflict" };
        page.gap().put(Tone::Strong, "your work").plain(" ");
        page.put(Tone::Caution, verb).line(format!(" with {}", first.whose()));
        for collision in same.iter().take(PLACES_SHOWN) {
            page.line(format!("  {}", collision.place()));
        }
        write_more(page, same.len(), PLACES_SHOWN);
        for diff in self.diffs.iter().filter(|diff| diff.work == first.work) {
            write_diff(page, diff);
        }
        for advice in self.advice.iter().filter(|advice| advice.work == first.work) {
            for remark in advice.order.into_iter().chain(advice.choices.iter().map(String::as_str)) {
                page.line(format!("  {remark}"));
            }
            for (purpose, command) in &advice.commands {
                page.plain(format!("  {purpose}: ")).put(Tone::Command, command.to_string()).end();
            }
        }
    }

    fn write_none_found(&self, page: &mut Page) {
        let others = format!("{} of unlanded work", text::count(self.compared, "piece"));
        if !self.is_all && !self.has_work && (self.unverified.is_empty() || self.compared > 0) {
            page.line(format!(
                "this checkout has no unlanded change; `majordomus collisions --all` compares {others}"
            ));
        } else if !self.unverified.is_empty() {
            page.line("none found in what could be compared");
        } else {
            let none = if self.muted.is_empty() { "no collisions" } else { "only muted collisions" };
            let whom = if self.is_all { "among" } else { "with the trunk or" };
            page.put(Tone::Good, none).line(format!(" {whom} {others}"));
        }
    }

    fn write_left_out(&self, page: &mut Page) {
        let mut lines = Vec::new();
        if !self.muted.is_empty() {
            lines.push(format!("muted: {}; see `--json`", text::count(self.muted.len(), "collision")));
        }
        let skipped = [
            (self.skipped.old, "older than `max_branch_age`"),
            (self.skipped.landed, "landed"),
            (self.skipped.exempt, "exempt"),
        ];
        let skipped =
            skipped.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}"));
        let skipped: Vec<String> = skipped.collect();
        if !skipped.is_empty() {
            lines.push(format!("branches left out: {}", skipped.join(", ")));
        }
        if !lines.is_empty() && !self.collisions.is_empty() {
            page.gap();
        }
        for line in lines {
            page.put(Tone::Faint, line).end();
        }
    }
}

fn write_diff(page: &mut Page, diff: &Excerpt) {
    page.plain("  ").put(Tone::Strong, format!("in {}:", diff.path)).end();
    for line in &diff.lines {
        page.line(format!("    {}", line.replace('\t', "    ")));
    }
    if let Some(reason) = &diff.missing {
        page.put(Tone::Faint, format!("    not shown: {reason}")).end();
    }
}

fn write_more(page: &mut Page, count: usize, shown: usize) {
    if count > shown {
        page.put(Tone::Faint, format!("  and {} more; see `--json`", count - shown)).end();
    }
}
