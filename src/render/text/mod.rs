//! Reports as text for a terminal.

pub mod agents;
mod awaiting;
mod board;
mod briefing;
mod collisions;
mod demo;
mod doctor;
mod explain;
pub mod facts;
mod hooks;
mod overview;
mod page;
mod pages;
mod session;
mod tasks;

pub use page::{Page, Tone};

use crate::verbs::{Failure, Report};

/// How a verb's data reads.
pub trait Text: Sized {
    fn write(&self, page: &mut Page);

    /// The whole report: the data, then notes and findings, so that the repair is the last thing read.
    fn write_report(report: &Report<Self>, page: &mut Page) {
        report.data.write(page);
        page.remarks(&report.notes, &report.findings);
    }
}

pub fn report<D: Text>(report: &Report<D>, color: bool) -> String {
    let mut page = Page::new(color);
    D::write_report(report, &mut page);
    page.finish()
}

pub fn failure(failure: &Failure, color: bool) -> String {
    let mut page = Page::new(color);
    page.put(Tone::Bad, "error").line(format!(": {}", failure.message));
    page.repair(failure.repair.as_ref());
    page.finish()
}
