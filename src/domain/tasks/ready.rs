//! Which tasks are open to anyone, as far as the files tell. The board knows who has taken one.

use serde::{Deserialize, Serialize};

use super::corpus::{Corpus, Target};
use super::item::{Item, Kind};
use super::status;
use crate::domain::path::RepoPath;
use crate::domain::text;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: String,
    /// What the board knows it by.
    pub claim: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    /// As an offer spells it.
    pub id: String,
    /// What the board knows it by; `None` if it is not known which task this is, or whether it is a gate.
    pub claim: Option<String>,
    pub title: String,
    pub is_plan: bool,
    pub status: String,
    pub terminal: bool,
    /// It is in Backlog.md's archive, so a new task may take its number.
    pub is_archived: bool,
    pub needs_human: bool,
    /// Why it is not unheld, as a clause such as "it needs a person".
    pub not_ready: Option<String>,
    pub path: RepoPath,
    pub line: usize,
}

impl Standing {
    pub fn file_name(&self) -> &str {
        self.path.as_str().rsplit('/').next().unwrap_or_default()
    }

    /// Whether this task is a new one that has taken the number of `archived`, and not that task from before it was
    /// archived. The two are from different commits, and `at_fork` bore the number where their histories part.
    pub fn succeeds(&self, archived: &Self, at_fork: Option<&Self>) -> bool {
        match at_fork {
            Some(earlier) => earlier.path != self.path,
            // A squash or a rebase brought the task to the other side, and archiving keeps a file's name.
            None => self.file_name() != archived.file_name(),
        }
    }
}

impl Corpus {
    pub fn ready(&self) -> Vec<Offer> {
        let ready = self.tasks().filter(|task| task.is_ready());
        ready
            .map(|task| Offer { id: task.name(), claim: task.claim(), title: task.block().title.clone() })
            .collect()
    }

    /// An id that several bear is never ready or terminal, since it is not known which one is meant.
    pub fn standing(&self, id: &str) -> Option<Standing> {
        match self.find(id) {
            Target::Unknown => None,
            Target::Found(item) => Some(item.standing()),
            Target::Ambiguous([first, second]) => {
                let why = match [first.name(), second.name()] {
                    [one, other] if one != other => {
                        format!("several plans use that id; name one, such as {one} or {other}")
                    }
                    _ => DUPLICATED.to_owned(),
                };
                let (id, needs_human) = (first.id().to_owned(), first.is_gate() && second.is_gate());
                Some(Standing {
                    id,
                    claim: None,
                    terminal: false,
                    needs_human,
                    not_ready: Some(why),
                    ..first.standing()
                })
            }
        }
    }
}

const DUPLICATED: &str = "its id is used more than once";

impl Item<'_> {
    fn standing(self) -> Standing {
        Standing {
            id: self.name(),
            claim: (!self.block().flawed).then(|| self.claim()),
            title: self.block().title.clone(),
            is_plan: self.kind() == Kind::Plan,
            status: self.state().to_owned(),
            terminal: self.is_terminal(),
            is_archived: self.source().is_archived(),
            needs_human: self.is_gate(),
            not_ready: self.not_ready(),
            path: self.source().path.clone(),
            line: self.block().line,
        }
    }

    /// An open task that only a person can do, whether or not it waits yet.
    pub fn is_gate(self) -> bool {
        self.kind() == Kind::Task && self.block().needs_human && !self.is_terminal()
    }

    /// A gate that does not wait yet. In a plan that has ended, it never will.
    pub fn is_coming_gate(self) -> bool {
        self.is_gate()
            && self.wait_kind().is_none()
            && self.source().is_judged()
            && !self.plan().is_terminal()
    }

    pub fn is_ready(self) -> bool {
        self.status() == status::TODO && self.not_ready().is_none()
    }

    pub fn not_ready(self) -> Option<String> {
        let (task, plan) = (self.block(), self.plan());
        let why = if self.kind() != Kind::Task {
            "it is a workplan, not a task".to_owned()
        } else if self.is_gate() {
            "it needs a person".to_owned()
        } else if task.flawed && self.source().is_backlog() {
            "its file or Backlog.md's configuration cannot be read".to_owned()
        } else if task.flawed {
            "its block cannot be read".to_owned()
        } else if self.status() != status::TODO {
            format!("its status is {}", self.state())
        } else if !task.owner.is_empty() {
            format!("it belongs to {}", text::quoted(&task.owner, 60))
        } else if plan.block().residual {
            format!("its plan {} is residual", plan.id())
        } else if plan.has_unknown_plan_status() {
            format!("its plan {} has the unknown status `{}`", plan.id(), plan.status())
        } else if plan.block().flawed {
            format!("the front matter of its plan {} cannot be read", plan.id())
        } else if plan.is_terminal() || ["backlog", "proposed"].contains(&plan.status()) {
            format!("its plan {} is {}", plan.id(), plan.status())
        } else if let Some(dependency) = self.open_dependency() {
            format!("it depends on {}", described(dependency))
        } else if let Some(dependency) = plan.open_dependency() {
            format!("its plan {} depends on {}", plan.id(), described(dependency))
        } else if self.corpus.find(&self.name()).found() != Some(self) {
            DUPLICATED.to_owned()
        } else {
            return None;
        };
        Some(why)
    }
}

fn described((id, target): (&str, Target)) -> String {
    format!("{id} ({})", target.state())
}

impl<'a> Target<'a> {
    /// Its status, or why it has none.
    pub fn state(self) -> &'a str {
        match self {
            Self::Found(item) => item.state(),
            Self::Ambiguous(_) => "ambiguous",
            Self::Unknown => "not found",
        }
    }
}
