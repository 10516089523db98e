use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;

pub static RULE: Rule = Rule {
    name: "state-unwritable",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`doctor` cannot write in `majordomus/` in the git folder.".to_owned(),
    explanation: "That folder holds the remote's last answers and this clone's copy of the board. Without it the \
        hooks say `unverified` and let the work go on.",
};

/// What stands in the way, with its path.
#[derive(Debug)]
pub enum Obstacle {
    NotAFolder(String),
    ReadOnly(String),
    /// Files of another user are in this git folder.
    Foreign(String),
}

impl Obstacle {
    pub fn repair(&self) -> Action {
        match self {
            Self::NotAFolder(path) => Action::program(["rm", path]),
            Self::ReadOnly(path) => Action::program(["chmod", "-R", "u+w", path]),
            Self::Foreign(path) => {
                Action::program(["sh", "-c", "sudo chown -R \"$(id -u):$(id -g)\" \"$0\"", path])
            }
        }
    }
}

pub const ADVICE: &str = "free some space, or give this user the right to write there, first";

pub fn finding(cause: &str, obstacle: Option<Obstacle>) -> Finding {
    let finding = Finding::new(&RULE, format!("nothing can be recorded in this clone: {cause}"));
    match obstacle {
        Some(obstacle) => finding.repair(obstacle.repair()),
        None => finding.hint(ADVICE).repair(Action::Doctor),
    }
}
