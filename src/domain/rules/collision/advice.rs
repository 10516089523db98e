//! What each side of a collision is told. Findings, news and `collisions` all word it from here.

use crate::domain::collisions::clash::Kind;
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::order::First;
use crate::domain::collisions::piece::Source;
use crate::domain::facts::BoardView;
use crate::domain::repair::Action;
use crate::domain::rules::behind_trunk;
use crate::domain::work::Target;

#[derive(Default)]
pub struct Advice {
    /// Who lands first, as a clause. Work whose turn it is to resolve a conflict with its target has none.
    pub order: Option<&'static str>,
    /// The commands that help, best first, each with its purpose. They act on the checkout.
    pub commands: Vec<(&'static str, Action)>,
    /// What only a person can choose between.
    pub choices: Vec<String>,
}

impl Advice {
    /// `is_queued` says whether any unlanded work goes before ours.
    pub fn new(collision: &Collision, is_queued: bool, view: &BoardView) -> Self {
        let wait = ("to wait for your turn", Action::Await { condition: "turn", subject: None });
        // The checkout may be a release branch, which must get nothing of the trunk.
        let is_target_known = view.target != Target::Unknown;
        if collision.source == Source::Trunk {
            if !is_target_known {
                return Self { choices: behind_trunk::choices(&collision.with).into(), ..Self::default() };
            }
            let from = collision.branch.clone().map(String::from);
            let resolve = ("to resolve it now", Action::Resolve { from });
            if is_queued {
                let order = Some("other work lands before yours, so resolve it when it is your turn");
                return Self { order, commands: vec![wait, resolve], ..Self::default() };
            }
            return Self { commands: vec![resolve], ..Self::default() };
        }
        if collision.first == First::Ours {
            return Self { order: Some("yours lands first, so there is nothing to do"), ..Self::default() };
        }
        let mut commands = vec![wait];
        let may_stack = is_target_known && !view.is_on_base;
        if may_stack && let Some(from) = branch_to_stack_on(collision, view.remote.as_deref()) {
            commands.push(("to stack on it", Action::Resolve { from: Some(from) }));
        }
        if let Some(branch) = &collision.branch {
            let pattern = globset::escape(branch);
            commands.push(("to mute it", Action::git(["config", "--add", "majordomus.ignore", &pattern])));
        }
        let order = Some("theirs lands first, so go on, and you will hear when it has");
        Self { order, commands, ..Self::default() }
    }

    /// Returns `description`, followed by who lands first.
    pub fn after(&self, description: String) -> String {
        match self.order {
            Some(order) => format!("{description}; {order}"),
            None => description,
        }
    }
}

/// The other branch as git takes its name, if this clone can get the commits that collide.
fn branch_to_stack_on(collision: &Collision, remote: Option<&str>) -> Option<String> {
    // An inherited collision is for the parent's worker to resolve, and a stack would still have one number twice.
    if !collision.committed || collision.via.is_some() || collision.kind == Kind::Number {
        return None;
    }
    let branch = collision.branch.as_ref()?;
    match collision.source {
        // A local branch of the same name may be other work.
        Source::Branch => Some(format!("{}/{branch}", remote?)),
        Source::Worktree => Some(branch.to_string()),
        Source::Board | Source::Trunk => None,
    }
}
