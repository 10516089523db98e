use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::domain::tasks::Corpus;
use crate::domain::tasks::{BlockedKind, Item, Target, WaitKind};
use crate::verbs::shared::workspace::Workspace;
use crate::verbs::{Call, Report, Verb};

/// List the tasks of the workplans and of Backlog.md, and what each waits for
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TasksList {
    /// Only tasks that wait on a person
    #[arg(long)]
    pub needs_human: bool,
    /// Only tasks that wait
    #[arg(long)]
    pub waiting: bool,
    /// Only tasks that anyone may take now
    #[arg(long, conflicts_with_all = ["needs_human", "waiting"])]
    pub ready: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TaskListing {
    /// Plan by plan: by line, or for Backlog.md by number.
    pub tasks: Vec<ListedTask>,
    /// Under a filter, only the plans of the listed tasks.
    pub workplans: Vec<ListedPlan>,
    /// How many tasks there are, listed or not.
    pub total: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedTask {
    pub id: String,
    /// What commands call it: the id, with its plan's in front where other plans use it too.
    pub name: String,
    pub title: String,
    pub status: String,
    /// Its status as Backlog.md has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backlog_status: Option<String>,
    /// The Backlog.md task of which it is a subtask.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// `status`, or Backlog.md's where that says more.
    #[serde(skip)]
    pub state: String,
    /// Null unless the task waits.
    pub wait_kind: Option<WaitKind>,
    /// Its workplan's id, or Backlog.md's folder.
    pub workplan: String,
    pub path: RepoPath,
    pub line: usize,
    pub depends_on: Vec<Dependency>,
    pub needs_human: bool,
    /// The decision that its human gate waits for.
    pub decision: Option<Dependency>,
    /// Whose reply it waits for.
    pub reply_from: Option<String>,
    pub blocking_reason: Option<String>,
    pub owner: Option<String>,
    /// The session that has taken it.
    pub holder: Option<String>,
    /// Whether anyone may take it now.
    pub ready: bool,
    pub not_ready: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedPlan {
    /// Its path, if it has no id.
    pub id: String,
    pub title: String,
    pub status: String,
    /// Null unless the plan is blocked.
    pub blocked_kind: Option<BlockedKind>,
    pub path: RepoPath,
    pub line: usize,
    pub depends_on: Vec<Dependency>,
    pub owner: Option<String>,
    pub residual: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dependency {
    pub id: String,
    /// Its status, `not found` or `ambiguous`.
    pub status: String,
    pub terminal: bool,
}

impl Verb for TasksList {
    const NAME: &'static str = "tasks list";
    type Data = TaskListing;

    fn run(self, call: &Call) -> anyhow::Result<Report<TaskListing>> {
        let filtered = self.needs_human || self.waiting;
        anyhow::ensure!(
            !(self.ready && filtered),
            "a task that waits is never ready; ask for one or the other"
        );
        let mut reading = super::read(call)?;
        reading.note_unreadable(call);
        let super::Reading { corpus, mut notes, .. } = reading;
        let mut listing =
            TaskListing { tasks: Vec::new(), workplans: Vec::new(), total: corpus.tasks().count() };
        let mut holders = HashMap::new();
        if listing.total > 0 {
            let doubt = match Workspace::asked(call) {
                Ok(workspace) => {
                    holders = unavailable(&workspace, &corpus);
                    doubt_about_holders(&workspace)
                }
                Err(fault) => Some(Note::BoardUnverified(format!("{fault:#}"))),
            };
            if self.ready {
                notes.extend(doubt);
            }
        }
        for plan in corpus.plans() {
            let before = listing.tasks.len();
            let tasks = plan.tasks().map(|task| listed_task(task, holders.get(&task.claim()).cloned()));
            listing.tasks.extend(tasks.filter(|task| self.admits(task)));
            if listing.tasks.len() > before || !(filtered || self.ready) {
                listing.workplans.push(listed_plan(plan));
            }
        }
        if self.needs_human {
            let coming = corpus.tasks().filter(|task| task.is_coming_gate());
            let coming: Vec<String> = coming.map(Item::name).collect();
            notes.extend((!coming.is_empty()).then_some(Note::ComingGates(coming)));
        }
        Ok(Report::new(listing).notes(notes))
    }
}

impl TasksList {
    fn admits(&self, task: &ListedTask) -> bool {
        (!self.needs_human || task.wait_kind.is_some_and(WaitKind::is_human))
            && (!self.waiting || task.wait_kind.is_some())
            && (!self.ready || task.ready)
    }
}

fn listed_task(task: Item, unavailable: Option<(Option<String>, String)>) -> ListedTask {
    let (holder, why) = unavailable.unzip();
    let block = task.block();
    let not_ready = task.not_ready().or(why);
    ListedTask {
        id: task.id().to_owned(),
        name: task.name(),
        title: block.title.clone(),
        status: task.status().to_owned(),
        backlog_status: given(&block.column),
        parent: given(&block.parent),
        state: task.state().to_owned(),
        wait_kind: task.wait_kind(),
        workplan: task.plan().id().to_owned(),
        path: task.source().path.clone(),
        line: block.line,
        depends_on: task.dependencies().map(dependency).collect(),
        needs_human: block.needs_human,
        decision: task.decision().map(dependency),
        reply_from: given(&block.reply_from),
        blocking_reason: given(&block.blocking_reason),
        owner: given(&block.owner),
        holder: holder.flatten(),
        ready: not_ready.is_none(),
        not_ready,
    }
}

fn listed_plan(plan: Item) -> ListedPlan {
    let block = plan.block();
    ListedPlan {
        id: plan.id().to_owned(),
        title: block.title.clone(),
        status: plan.status().to_owned(),
        blocked_kind: plan.blocked_kind(),
        path: plan.source().path.clone(),
        line: block.line.max(1),
        depends_on: plan.dependencies().map(dependency).collect(),
        owner: given(&block.owner),
        residual: block.residual,
    }
}

fn dependency((id, target): (&str, Target)) -> Dependency {
    Dependency { id: id.to_owned(), status: target.state().to_owned(), terminal: target.is_terminal() }
}

fn given(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// Why a task that seems ready may have a holder all the same.
fn doubt_about_holders(workspace: &Workspace) -> Option<Note> {
    match workspace.view.answer.reason() {
        Some(reason) if workspace.policy.board.enabled => Some(Note::BoardUnverified(reason.to_owned())),
        _ => workspace.scope_note(),
    }
}

/// For each task that is not free, by what the board knows it: its holder if it has one, and why not.
fn unavailable(workspace: &Workspace, here: &Corpus) -> HashMap<String, (Option<String>, String)> {
    let trunk = crate::verbs::shared::facts::trunk_workplans(workspace, here).unwrap_or_default();
    let on_trunk = trunk
        .tasks()
        .filter_map(|task| Some((task.claim(), (None, format!("on the trunk {}", task.not_ready()?)))));
    let held = workspace.view.board.takers(&workspace.view.terms).into_iter().map(|(task, holder)| {
        let name = holder.name;
        let why = holder.in_review.map_or_else(
            || format!("it is held by {name}"),
            |branch| format!("it is in review on {branch}, by {name}"),
        );
        (task.to_owned(), (Some(name.to_owned()), why))
    });
    on_trunk.chain(held).collect()
}
