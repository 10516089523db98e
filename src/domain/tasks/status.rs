//! The status words, with their older spellings.

/// Each status, then the other spellings that mean it.
pub struct Vocabulary(&'static [&'static [&'static str]]);

pub const WAIT: &str = "wait";
pub const TODO: &str = "todo";
pub const PROGRESS: &str = "progress";
pub const DONE: &str = "done";
pub const CANCEL: &str = "cancel";
pub const BLOCKED: &str = "blocked";

pub const TASK: Vocabulary = Vocabulary(&[
    &[WAIT, "blocked", "waiting"],
    &[TODO, "to_do"],
    &[PROGRESS, "in_progress"],
    &[DONE],
    &[CANCEL, "cancelled", "canceled"],
]);

pub const PLAN: Vocabulary = Vocabulary(&[
    &["proposed", "draft"],
    &["backlog", "planned"],
    &["ready", "todo", "accepted", "approved"],
    &["active", "open", "progress", "in_progress", "review", "in_review", "needs_review"],
    &["paused", "stalled", "on_hold", "deferred", "wait", "waiting"],
    &[BLOCKED],
    &["finished", "completed", "done"],
    &["archived"],
]);

impl Vocabulary {
    /// The status that `word` spells.
    pub fn find(&self, word: &str) -> Option<&'static str> {
        self.0.iter().find(|spellings| spellings.contains(&word)).map(|spellings| spellings[0])
    }

    /// Advice for a word that is not in the vocabulary.
    pub fn choices(&self) -> String {
        let names: Vec<&str> = self.0.iter().map(|spellings| spellings[0]).collect();
        format!("one of: {}", names.join(", "))
    }
}

pub fn ends_a_task(word: &str) -> bool {
    matches!(TASK.find(word), Some(DONE | CANCEL))
}

pub fn ends_a_plan(word: &str) -> bool {
    matches!(PLAN.find(word), Some("finished" | "archived"))
}

/// Decision records often say by what they were superseded.
pub fn resolves_a_decision(word: &str) -> bool {
    matches!(word, "resolved" | "accepted" | "approved" | "rejected" | "superseded")
        || word.starts_with("superseded_by_")
}
