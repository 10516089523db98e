//! The verbs of a session, from `start` to `finish`.

use super::{Page, Text, Tone};
use crate::domain::change::Weight;
use crate::domain::{short, text};
use crate::verbs::Report;
use crate::verbs::check::Checked;
use crate::verbs::finish::Finished;
use crate::verbs::items::{Posted, Posting};
use crate::verbs::release::Released;
use crate::verbs::shared::session::claim::Taken;
use crate::verbs::start::Started;
use crate::verbs::update::{Method, Updated};

impl Text for Started {
    fn write(&self, page: &mut Page) {
        if !self.taken.published {
            write_claims(page, &self.taken, QUEUED_CLAIMS);
        }
        page.facts(&self.joining.facts);
    }
}

/// Starts the line for a write that the board has not accepted yet.
const ONLY_QUEUED: &str = "only queued:";
const QUEUED_CLAIMS: [&str; 3] = ["a claim on", "the reservation of", "taking"];

/// Writes a line each for the paths, identifiers and items, after the words that are given for each kind.
fn write_claims(page: &mut Page, taken: &Taken, [paths, ids, items]: [&str; 3]) {
    for (words, what) in [
        (paths, text::list(&taken.paths, 20)),
        (ids, text::list(&taken.ids, 20)),
        (items, text::list(&taken.items, 20)),
    ] {
        if what.is_empty() {
            continue;
        }
        if taken.published {
            page.put(Tone::Good, words).line(format!(" {what}"));
        } else {
            page.put(Tone::Caution, ONLY_QUEUED).line(format!(" {words} {what}"));
        }
    }
}

impl Text for Taken {
    fn write(&self, page: &mut Page) {
        write_claims(
            page,
            self,
            if self.published { ["claimed", "reserved", "took"] } else { QUEUED_CLAIMS },
        );
        if let Some(handover) = &self.handover {
            page.line(format!("{} says: {}", handover.from, text::quoted(&handover.note, 1000)));
            if let Some(next) = &handover.next {
                page.plain("next: ").put(Tone::Command, next).end();
            }
        }
    }
}

impl Text for Released {
    fn write(&self, page: &mut Page) {
        let words = if self.0.published { "released" } else { "the release of" };
        write_claims(page, &self.0, [words; 3]);
        if page.len() == 0 {
            page.line("nothing was released");
        }
    }
}

impl Text for Checked {
    fn write(&self, page: &mut Page) {
        if self.range.is_none() {
            page.facts(&self.joining.facts).gap();
        }
    }

    fn write_report(report: &Report<Self>, page: &mut Page) {
        let checked = &report.data;
        checked.write(page);
        if !report.is_refused() {
            page.put(Tone::Good, "ok").line(match checked.change {
                Weight::Empty if report.findings.is_empty() => ": no change to judge".to_owned(),
                Weight::Empty => {
                    format!(": nothing new to commit, but {}", text::count(report.findings.len(), "warning"))
                }
                Weight::Trivial => format!(": a trivial change to {}", text::count(checked.files, "file")),
                Weight::Substantial => format!(": a change to {}", text::count(checked.files, "file")),
            });
        }
        page.remarks(&report.notes, &report.findings);
    }
}

impl Text for Finished {
    fn write(&self, page: &mut Page) {
        if self.closed && !self.published {
            page.put(Tone::Caution, ONLY_QUEUED)
                .line(" the end of the session and the release of its claims");
        }
        if let Some(commit) = &self.receipt {
            page.put(Tone::Good, "green").line(format!(": receipt for {}", short(commit)));
        }
        if self.closed && self.published {
            page.line("the session is closed and its claims are released");
        }
    }

    fn write_report(report: &Report<Self>, page: &mut Page) {
        report.data.write(page);
        if page.len() == 0 && !report.is_refused() {
            page.line("no session was closed");
        }
        page.remarks(&report.notes, &report.findings);
    }
}

impl Text for Updated {
    fn write(&self, page: &mut Page) {
        let how = match self.method {
            Method::Conflict | Method::Stopped => return,
            Method::None => {
                page.line(format!("already up to date with {}", self.from));
                return;
            }
            Method::FastForward => "fast-forward",
            Method::Rebase => "rebase",
            Method::Merge => "merge",
        };
        page.line(format!("brought in {} from {} by {how}", text::count(self.commits, "commit"), self.from));
    }
}

impl Text for Posted {
    fn write(&self, page: &mut Page) {
        let id = self.id.as_deref().unwrap_or_default();
        match self.posted {
            Some(posting) if !self.published => page.put(Tone::Caution, ONLY_QUEUED).line(match posting {
                Posting::Asked => format!(" posting {id}"),
                Posting::Offered => format!(" offering {id}"),
                Posting::Answered => format!(" the answer to {id}"),
                Posting::Declined => " declining the unheld work".to_owned(),
            }),
            Some(Posting::Asked) => {
                page.put(Tone::Good, "posted").line(format!(" {id}; the answer will appear in your briefing"))
            }
            Some(Posting::Offered) => {
                page.put(Tone::Good, "offered").line(format!(" {id}; you hold it until somebody takes it"))
            }
            Some(Posting::Answered) => page.put(Tone::Good, "answered").line(format!(" {id}")),
            Some(Posting::Declined) => page.put(Tone::Good, "declined").line(" the unheld work"),
            None => page,
        };
    }
}
