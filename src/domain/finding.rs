//! What a rule has to say.

use schemars::JsonSchema;
use serde::Serialize;

use super::path::RepoPath;
pub use super::policy::Level;
use super::policy::Policy;
use super::repair::Repair;

#[derive(Debug)]
pub struct Rule {
    pub name: &'static str,
    pub default: Level,
    /// Whether `[rules]` in the policy may set its level.
    pub configurable: bool,
    pub traits: &'static [Trait],
    /// When it fires, in one sentence, with this policy's bounds filled in.
    pub fires: fn(&Policy) -> String,
    /// Why it exists, what it allows, and how to clear it. Markdown.
    pub explanation: &'static str,
}

/// What the steps around a rule must know of it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trait {
    /// It speaks of the worker, whoever wrote the files.
    OfWorker,
    /// It speaks of the policy's own text.
    OfPolicy,
    /// It cannot fire without a board.
    NeedsBoard,
    /// It cannot fire while collisions are turned off.
    NeedsCollisions,
    /// It cannot fire while sessions open by themselves.
    NeedsStart,
    /// It cannot fire without a series of identifiers.
    NeedsSeries,
    /// Its repair is of use only while the session stays open.
    RepairNeedsSession,
    /// Its repair writes to the board, so it may refuse only where that works.
    RepairWrites,
    /// It or its repair rests on what others hold, which may have changed since the last answer.
    MayBeStale,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Finding {
    /// The rule's name, for `majordomus explain`.
    pub rule: &'static str,
    pub level: Level,
    pub message: String,
    /// The task, session, identifier or ref that the finding is about.
    pub subject: Option<String>,
    /// The file, from the top of the work tree.
    pub path: Option<RepoPath>,
    pub line: Option<usize>,
    /// A command that works when pasted as it is.
    #[schemars(with = "Option<String>")]
    pub repair: Option<Repair>,
    /// Further advice, such as an edit to make.
    pub hints: Vec<String>,
    /// Other commands that lead forward.
    pub alternatives: Vec<Alternative>,
    /// An allowance applies, so the policy cannot raise this above a warning.
    #[serde(skip)]
    pub lenient: bool,
    #[serde(skip)]
    traits: &'static [Trait],
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Alternative {
    pub purpose: &'static str,
    #[schemars(with = "String")]
    pub command: Repair,
}

impl Finding {
    /// A finding at the rule's default level. `Policy::enforce` gives it the level in force.
    pub fn new(rule: &'static Rule, message: impl Into<String>) -> Self {
        Self {
            rule: rule.name,
            level: rule.default,
            message: message.into(),
            subject: None,
            path: None,
            line: None,
            repair: None,
            hints: Vec::new(),
            alternatives: Vec::new(),
            lenient: false,
            traits: rule.traits,
        }
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub fn path(self, path: RepoPath) -> Self {
        Self { path: Some(path), ..self }
    }

    pub fn line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn repair(self, repair: impl Into<Repair>) -> Self {
        Self { repair: Some(repair.into()), ..self }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub fn without_hints(self) -> Self {
        Self { hints: Vec::new(), ..self }
    }

    pub fn alternative(mut self, purpose: &'static str, command: impl Into<Repair>) -> Self {
        self.alternatives.push(Alternative { purpose, command: command.into() });
        self
    }

    pub fn lenient_if(self, allowance: bool) -> Self {
        let level = if allowance { self.level.min(Level::Warn) } else { self.level };
        Self { lenient: self.lenient || allowance, level, ..self }
    }

    pub fn refuses(&self) -> bool {
        self.level == Level::Refuse
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}

impl Policy {
    pub fn level(&self, rule: &Rule) -> Level {
        self.levels.get(rule.name).copied().unwrap_or(rule.default)
    }

    /// Gives each finding the level in force, drops those that are off, and puts refusals first.
    pub fn enforce(&self, findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
        let levelled = findings.into_iter().map(|finding| {
            let level = self.levels.get(finding.rule).copied().unwrap_or(finding.level);
            let lenient = finding.lenient;
            Finding { level, ..finding }.lenient_if(lenient)
        });
        let mut kept: Vec<Finding> = levelled.filter(|finding| finding.level != Level::Off).collect();
        kept.sort_by_key(|finding| !finding.refuses());
        kept
    }
}
