use super::{Page, Text, Tone};
use crate::domain::note::Note;
use crate::domain::tasks::{BlockedKind, WaitKind, status};
use crate::domain::text::{count, list, quoted};
use crate::render::{annotations, diagram};
use crate::verbs::Report;
use crate::verbs::tasks::check::{CheckFormat, TasksChecked};
use crate::verbs::tasks::graph::{GraphFormat, WaitGraph};
use crate::verbs::tasks::list::{Dependency, ListedPlan, ListedTask, TaskListing};

/// One long id does not push every other row aside.
const MAX_COLUMN: usize = 32;

impl Text for TaskListing {
    fn write(&self, page: &mut Page) {
        let width = |cell: fn(&ListedTask) -> String| {
            self.tasks.iter().map(|task| cell(task).chars().count()).max().unwrap_or_default().min(MAX_COLUMN)
                + 2
        };
        let widths = [width(|task| task.name.clone()), width(|task| state(task).1)];
        let mut tasks = self.tasks.iter().peekable();
        for plan in &self.workplans {
            write_plan(plan, page);
            while let Some(task) =
                tasks.next_if(|task| task.workplan == plan.id && plan.path.contains(&task.path))
            {
                write_task(task, widths, page);
            }
        }
        let total = count(self.total, "task");
        let shown = self.tasks.len();
        page.gap().line(if shown == self.total { total } else { format!("{shown} of {total}") });
    }
}

fn write_plan(plan: &ListedPlan, page: &mut Page) {
    let state = match plan.blocked_kind {
        Some(BlockedKind::Human) => "blocked: human",
        Some(BlockedKind::External) => "blocked: external",
        Some(BlockedKind::None) | None => &plan.status,
    };
    page.gap().put(Tone::Strong, &plan.id);
    if !plan.title.is_empty() {
        page.plain(" ").plain(&plan.title);
    }
    page.plain(format!(" ({state}{})", if plan.residual { ", residual" } else { "" }));
    if plan.id != plan.path.as_str() {
        page.plain("  ").put(Tone::Faint, plan.path.as_str());
    }
    page.end();
    if plan.depends_on.iter().any(|dependency| !dependency.terminal) {
        page.line(format!("  the plan depends on {}", list(plan.depends_on.iter().map(described), 6)));
    }
}

fn write_task(task: &ListedTask, [name_width, state_width]: [usize; 2], page: &mut Page) {
    let (tone, state) = state(task);
    page.plain("  ")
        .cell(Tone::Plain, &task.name, name_width)
        .cell(tone, state, state_width)
        .line(&task.title);
    let mut detail = |words: String| {
        page.plain("    ").put(Tone::Faint, words).end();
    };
    if task.wait_kind.is_some() {
        let mut awaited: Vec<String> =
            task.decision.iter().map(|decision| format!("decision {}", described(decision))).collect();
        awaited.extend((task.needs_human && awaited.is_empty()).then(|| "a person".to_owned()));
        awaited.extend(task.reply_from.iter().map(|name| format!("a reply from {name}")));
        awaited.extend(task.depends_on.iter().map(described));
        let what = if awaited.is_empty() { "nothing named".to_owned() } else { list(awaited, 6) };
        let why = task.blocking_reason.as_ref().map(|reason| format!(": {}", quoted(reason, 300)));
        detail(format!("line {}, waits for {what}{}", task.line, why.unwrap_or_default()));
    } else if let Some(why) = task.not_ready.as_ref().filter(|_| task.status == status::TODO) {
        detail(format!("not ready: {why}"));
    } else if let Some(holder) = &task.holder {
        detail(format!("held by {holder}"));
    }
}

fn state(task: &ListedTask) -> (Tone, String) {
    match task.wait_kind {
        Some(WaitKind::External) => (Tone::Plain, "wait: external".to_owned()),
        Some(kind) => (Tone::Caution, format!("wait: {}", kind.name())),
        None if task.ready => (Tone::Good, "todo: ready".to_owned()),
        None if status::ends_a_task(&task.status) => (Tone::Faint, task.status.clone()),
        None => (Tone::Plain, task.state.clone()),
    }
}

fn described(dependency: &Dependency) -> String {
    format!("{} ({})", dependency.id, dependency.status)
}

impl Text for TasksChecked {
    fn write(&self, page: &mut Page) {
        let workplans =
            (self.workplans > 0 || self.backlog.is_none()).then(|| count(self.workplans, "workplan"));
        let places = workplans.into_iter().chain(self.backlog.iter().map(ToString::to_string));
        page.plain(format!("{} in {}", count(self.tasks, "task"), list(places, 2)));
    }

    fn write_report(report: &Report<Self>, page: &mut Page) {
        let Report { data, findings, notes, .. } = report;
        let unresolved = (!data.unresolved.is_empty())
            .then(|| Note::Unresolved(data.unresolved.iter().cloned().collect()));
        let notes: Vec<Note> = notes.iter().cloned().chain(unresolved).collect();
        match data.format {
            CheckFormat::Text => {
                page.remarks(&notes, findings).gap();
            }
            CheckFormat::Github => {
                write_lines(
                    notes
                        .iter()
                        .map(|note| annotations::note(&note.to_string()))
                        .chain(findings.iter().map(annotations::finding)),
                    page,
                );
            }
        }
        data.write(page);
        let refusals = findings.iter().filter(|finding| finding.refuses()).count();
        let counts = [(refusals, "refusal"), (findings.len() - refusals, "warning")];
        let counts = list(counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)), 2);
        page.plain(": ").line(if counts.is_empty() { "no warnings" } else { &counts });
    }
}

impl WaitGraph {
    fn write_with(&self, notes: &[Note], page: &mut Page) {
        let draw = if self.format == GraphFormat::Dot { diagram::dot } else { diagram::mermaid };
        write_lines(draw(&self.graph, notes), page);
    }
}

impl Text for WaitGraph {
    fn write(&self, page: &mut Page) {
        self.write_with(&[], page);
    }

    /// Notes become comments, so that the output can be piped to a program that draws it.
    fn write_report(report: &Report<Self>, page: &mut Page) {
        report.data.write_with(&report.notes, page);
    }
}

fn write_lines(lines: impl IntoIterator<Item = String>, page: &mut Page) {
    for line in lines {
        page.line(line);
    }
}
