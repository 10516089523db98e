//! `collisions` on the command line, where a CI job also gets a summary.

use super::cli::Global;
use super::terminal;
use crate::host;
use crate::render::{annotations, job};
use crate::verbs::collisions::{Collisions, ListCollisions};
use crate::verbs::tasks::check::CheckFormat;
use crate::verbs::{Failure, Report, Verb};

pub fn run(global: &Global, request: ListCollisions) -> u8 {
    let asked = request.format;
    global.run_with(request, |report| {
        let format =
            asked.unwrap_or(if report.data.is_in_job { CheckFormat::Github } else { CheckFormat::Text });
        if global.json || format == CheckFormat::Text {
            return global.print(ListCollisions::NAME, report);
        }
        print_for_job(report);
        match host::ci_job::add_to_summary(&job::summary(&report.data)) {
            Ok(()) => report.exit_code(),
            Err(fault) => {
                global.fail(ListCollisions::NAME, &Failure { message: fault.to_string(), repair: None })
            }
        }
    })
}

fn print_for_job(report: &Report<Collisions>) {
    let notes = report.notes.iter().map(|note| annotations::note(&note.to_string()));
    let findings = report.findings.iter().map(annotations::finding);
    let lines: String = notes.chain(findings).chain(job::log(&report.data)).map(|line| line + "\n").collect();
    terminal::write_stdout(&lines);
}
