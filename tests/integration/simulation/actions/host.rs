//! What happens on the remote without any hook: landings, releases, and the pushes of people outside the team.

use git2::Oid;

use super::branches::NAMES;
use super::editing::put_lines;
use crate::simulation::team::{FILES, FORK, HOST, ORIGIN, TRUNK};
use crate::simulation::{Simulation, invariants};

/// A pushed branch that is meant to land.
#[derive(Clone)]
pub struct Proposal {
    remote: &'static str,
    branch: String,
    tip: Oid,
}

pub fn choose_proposal(sim: &mut Simulation) -> Option<Proposal> {
    let long_lived = sim.record.long_lived_branches();
    let mut proposals = Vec::new();
    for remote in [ORIGIN, FORK] {
        for (branch, tip) in sim.history.branches(remote) {
            let target = sim.history.branches(ORIGIN)[&sim.target_of(tip)];
            let has_landed = sim.history.commit(tip).lines.is_subset(&sim.history.commit(target).lines);
            if !long_lived.contains(&branch) && !has_landed {
                proposals.push(Proposal { remote, branch, tip });
            }
        }
    }
    sim.random.choice(proposals)
}

fn check_out(branch: &str) -> String {
    format!("git fetch -qp && git switch -q --detach origin/{branch}")
}

/// Pushes the host's HEAD to `branch`.
fn push(sim: &mut Simulation, branch: &str) {
    let head = sim.history.head(HOST);
    sim.share(ORIGIN, head);
    sim.require(HOST, &format!("git push -q origin HEAD:refs/heads/{branch}"));
}

/// Runs `script` on `branch`, and pushes what it writes.
pub fn commit_to(sim: &mut Simulation, branch: &str, script: &str) {
    sim.require(HOST, &format!("{} && {script} && git add -A && git commit -qm Change", check_out(branch)));
    push(sim, branch);
}

/// Returns a command that commits new lines.
fn commit_lines(sim: &mut Simulation, file: &str) -> String {
    let put = put_lines(sim, file);
    format!("{put} && git add -A && git commit -qm 'Change {file}'")
}

#[derive(Clone, Copy)]
pub enum Method {
    Merge,
    Squash,
    Rebase,
}

impl Method {
    /// Returns the command that lands the host's branch `proposal` on its HEAD, as pull request `number`.
    fn command(self, number: usize, branch: &str) -> String {
        match self {
            Self::Merge => {
                format!("git merge -q --no-ff -m 'Merge pull request #{number} from team/{branch}' proposal")
            }
            Self::Squash => format!("git merge -q --squash proposal && git commit -qm 'Squash (#{number})'"),
            Self::Rebase => "git rebase -q --force-rebase HEAD proposal~0".to_owned(),
        }
    }
}

pub fn land_any(sim: &mut Simulation, method: Method) {
    if let Some(proposal) = choose_proposal(sim) {
        land(sim, proposal, method);
    }
}

/// Lands a pull request, and usually deletes its branch. A conflict leaves it open.
pub fn land(sim: &mut Simulation, proposal: Proposal, method: Method) {
    let Proposal { remote, branch, tip } = &proposal;
    let target = sim.target_of(*tip);
    let number = sim.record.next_serial();
    sim.share(ORIGIN, *tip);
    sim.record.share_text(ORIGIN, branch);
    let open = format!(
        "git fetch -q ../{remote} +{branch}:proposal && git push -q origin proposal:refs/pull/{number}/head"
    );
    sim.require(HOST, &format!("{} && {open}", check_out(&target)));
    if !sim.run_at_host(&method.command(number, branch)).succeeded() {
        return sim.require(HOST, "git rebase --abort 2>/dev/null; git reset -q --hard");
    }
    sim.count("landing");
    sim.record.landed_tips.insert(*tip);
    sim.record.is_board_unchecked = true;
    sim.record.holds.clear();
    push(sim, &target);
    if !sim.one_in(4) {
        delete(sim, &proposal);
    }
}

pub fn delete_branch(sim: &mut Simulation) {
    if let Some(proposal) = choose_proposal(sim) {
        sim.record.holds.clear();
        delete(sim, &proposal);
    }
}

fn delete(sim: &mut Simulation, proposal: &Proposal) {
    invariants::lines::discarding(sim, |sim| {
        sim.require(proposal.remote, &format!("git branch -qD {}", proposal.branch));
    });
}

/// Pushes a branch that forked a few commits ago, unless every name is taken.
pub fn push_outsiders_branch(sim: &mut Simulation) -> Option<Proposal> {
    let taken = sim.history.branches(ORIGIN);
    let free: Vec<&str> = NAMES.into_iter().filter(|name| !taken.contains_key(*name)).collect();
    let name = sim.random.choice(free)?;
    let start = format!("{TRUNK}~{}", sim.random.usize(..4));
    let file = format!("src/outsider-{}", sim.record.next_serial());
    let commit = commit_lines(sim, &file);
    sim.require(HOST, &format!("{} && {commit}", check_out(&start)));
    push(sim, name);
    Some(Proposal { remote: ORIGIN, branch: name.to_owned(), tip: sim.history.head(HOST) })
}

pub fn advance(sim: &mut Simulation) {
    let branch = sim.pick(&sim.record.long_lived_branches());
    advance_branch(sim, &branch);
}

/// Adds one commit, or enough to leave everybody too far behind.
pub fn advance_branch(sim: &mut Simulation, branch: &str) {
    let mut script = check_out(branch);
    for _ in 0..sim.pick(&[1, 1, 4]) {
        let file = sim.pick(&[FILES[0], FILES[1], "src/news", "src/notes"]);
        script += &format!(" &&\n{}", commit_lines(sim, file));
    }
    sim.require(HOST, &script);
    push(sim, branch);
}

pub fn cut_release(sim: &mut Simulation) {
    if sim.team.has_long_lived_branches {
        let branch = format!("release/{}", sim.record.next_serial());
        cut_long_lived_branch(sim, &branch);
    }
}

/// Cuts a branch from the trunk, with a first commit by which its work can be told from the trunk's.
pub fn cut_long_lived_branch(sim: &mut Simulation, branch: &str) {
    let commit = commit_lines(sim, "VERSION");
    sim.require(HOST, &format!("{} && {commit}", check_out(TRUNK)));
    push(sim, branch);
    let first = sim.history.head(HOST);
    sim.record.first_commits.insert(branch.to_owned(), first);
}
