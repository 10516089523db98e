//! What each side of a collision is told. Findings, news and `collisions` all word it from here.

use crate::domain::collisions::clash::Kind;
use crate::domain::collisions::collision::Collision;
use crate::domain::collisions::order::First;
use crate::domain::collisions::piece::Source;
use crate::domain::repair::Action;

pub struct Advice {
    /// Who lands first, as a clause. Work whose turn it is to resolve a conflict with its target has none.
    pub order: Option<&'static str>,
    /// The commands that help, best first, each with its purpose. They act on the checkout.
    pub commands: Vec<(&'static str, Action)>,
}

impl Advice {
    /// `is_queued` says whether any unlanded work goes before ours. `remote` is the trunk's remote.
    pub fn new(collision: &Collision, is_queued: bool, remote: Option<&str>) -> Self {
        let wait = ("to wait for your turn", Action::Await { condition: "turn", subject: None });
        if collision.source == Source::Trunk {
            let from = collision.branch.clone().map(String::from);
            let resolve = ("to resolve it now", Action::Resolve { from });
            if is_queued {
                let order = Some("other work lands before yours, so resolve it when it is your turn");
                return Self { order, commands: vec![wait, resolve] };
            }
            return Self { order: None, commands: vec![resolve] };
        }
        if collision.first == First::Ours {
            return Self {
                order: Some("yours lands first, so there is nothing to do"),
                commands: Vec::new(),
            };
        }
        let mut commands = vec![wait];
        if let Some(from) = branch_to_stack_on(collision, remote) {
            commands.push(("to stack on it", Action::Resolve { from: Some(from) }));
        }
        if let Some(branch) = &collision.branch {
            let pattern = globset::escape(branch);
            commands.push(("to mute it", Action::git(["config", "--add", "majordomus.ignore", &pattern])));
        }
        Self { order: Some("theirs lands first, so go on, and you will hear when it has"), commands }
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
