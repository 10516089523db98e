//! Our own way of keeping tasks: each file is one workplan or one decision.

use super::tracker::{Plan, Role, TaskFile, Tracker};
use crate::domain::path::RepoPath;
use crate::domain::policy::Tasks;

pub(super) struct Workplans;

impl Tracker for Workplans {
    /// Only workplans wait on decisions.
    fn roots(&self, tasks: &Tasks) -> Vec<RepoPath> {
        if tasks.paths.is_empty() { Vec::new() } else { [&tasks.paths[..], &tasks.decisions[..]].concat() }
    }

    /// The nearer folder wins.
    fn role(&self, path: &RepoPath, tasks: &Tasks) -> Option<Role> {
        let (_, extension) = path.as_str().rsplit_once('.')?;
        if !["md", "markdown", "mdx"].iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            return None;
        }
        let nearness = |roots: &[RepoPath]| {
            roots
                .iter()
                .filter(|root| root.contains(path))
                .map(|root| root.ancestors().count() - usize::from(root.is_top()))
                .max()
        };
        match (nearness(&tasks.paths), nearness(&tasks.decisions)) {
            (None, None) => None,
            (plan, decision) if plan == decision => Some(Role::Either),
            (plan, decision) => Some(if plan > decision { Role::Plan } else { Role::Decision }),
        }
    }

    fn plans(&self, files: &[TaskFile]) -> Vec<Plan> {
        let own = files.iter().filter(|file| matches!(file.role, Role::Plan | Role::Decision | Role::Either));
        own.map(|file| Plan { head: file.clone(), parts: Vec::new() }).collect()
    }
}
