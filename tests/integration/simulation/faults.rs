//! What goes wrong around the team: kills, lost replies, a slow or absent remote, and shifts of the clock.

use super::actions::{branches, commands, editing, host};
use super::team::{ORIGIN, TASKS};
use super::{Simulation, invariants};

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;

/// A fault that lasts for one command and its background jobs.
#[derive(Debug, Clone, Copy)]
pub enum RemoteFault {
    LostReply,
    Slow,
    Absent,
}

impl RemoteFault {
    pub fn begin(self, remote: &str) -> String {
        match self {
            Self::LostReply => "lose_reply".to_owned(),
            Self::Slow => format!("connect {remote} 'sleep 0.1'"),
            Self::Absent => format!("connect {remote} 'exit 1'"),
        }
    }

    pub fn end(self, remote: &str) -> String {
        match self {
            Self::LostReply => "keep_replies".to_owned(),
            Self::Slow | Self::Absent => format!("connect {remote}"),
        }
    }
}

pub fn lose_reply(sim: &mut Simulation) {
    let action = sim.pick(&[commands::claim_path, commands::take_task, commands::finish, branches::push]);
    under(sim, RemoteFault::LostReply, action);
}

pub fn lose_remote(sim: &mut Simulation) {
    let action = sim.pick(&[commands::claim_path, commands::take_task, commands::update, editing::commit]);
    under(sim, RemoteFault::Absent, action);
}

fn under(sim: &mut Simulation, fault: RemoteFault, action: fn(&mut Simulation)) {
    sim.next_fault = Some(fault);
    action(sim);
    sim.next_fault = None;
}

/// Two clones ask for one thing at once, over slow connections.
pub fn race_over_slow_remote(sim: &mut Simulation) {
    let first = sim.worker();
    let mut rivals = sim.team.workers.clone();
    rivals.retain(|rival| rival.has_majordomus() && rival.clone != first.clone);
    let racers = [first, sim.pick(&rivals)];
    let serial = sim.record.next_serial();
    let task = sim.pick(&TASKS);
    let (request, release) = sim.pick(&[
        (format!("start race --path raced/{serial}"), format!("release raced/{serial}")),
        (format!("start race --id release:0.{serial}"), format!("release --id release:0.{serial}")),
        (format!("take {task}"), format!("release --item {task}")),
    ]);

    let mut script = String::new();
    for racer in racers {
        let name = racer.name;
        let branch = sim.history.branch(name).unwrap_or_default();
        sim.record.share_text(ORIGIN, &branch);
        // The loser too has a session afterwards, whoever that is.
        sim.require(name, "majordomus start race >/dev/null; settle");
        sim.require(name, &RemoteFault::Slow.begin(racer.trunk_remote()));
        script += &format!("majordomus -C ../{name} --json {request} >../{name}.json & ");
    }
    sim.run_git(&format!("{script}wait"));
    for racer in racers {
        sim.settle(racer.name);
        sim.require(racer.name, &RemoteFault::Slow.end(racer.trunk_remote()));
    }
    for racer in racers {
        let outcome = sim.run_in(racer.name, &format!("cat ../{}.json", racer.name));
        invariants::holders::check_grants(sim, racer.name, &outcome);
    }
    // Both let go, so that later steps do not depend on who won.
    for racer in racers {
        sim.require(racer.name, &format!("majordomus {release} >/dev/null; settle"));
        sim.record.end_holds_of(racer.name);
    }
}

/// Kills `update`. The worker does not notice at once, and goes on with git.
pub fn kill_update(sim: &mut Simulation) {
    let target = sim.own_target();
    host::advance_branch(sim, &target);
    editing::edit(sim);
    let call = sim.random.usize(1..60).to_string();
    let moment = sim.pick(&["head", "head", "files", &call]);
    sim.run(&format!("killed {moment} update"));
    if sim.one_in(2) {
        branches::stack(sim);
    }
    if sim.one_in(2) {
        branches::collect_garbage(sim);
    }
    if sim.one_in(2) {
        commands::update(sim);
    }
    editing::commit(sim);
}

/// Kills a command that writes to the board, or the job that pushes for it.
pub fn kill_board_write(sim: &mut Simulation) {
    let task = sim.pick(&TASKS);
    let words = sim
        .pick(&["start work --path src/api", "claim --next adr", "finish", &format!("take {task}")])
        .to_owned();
    let call = sim.random.usize(1..10).to_string();
    let moment = sim.pick(&["push", &call]);
    sim.record.end_holds_of(sim.worker().name);
    sim.record.is_board_unchecked = true;
    sim.run(&format!("killed {moment} {words}"));
}

pub fn shift_clock(sim: &mut Simulation) {
    if sim.one_in(3) {
        // Nobody works for a while, and every lease runs out.
        sim.seconds += sim.pick(&[3 * HOUR, 50 * HOUR]);
    } else if sim.one_in(2) {
        // One machine's clock is far off, and is soon put right. A clock that is far ahead may end leases early.
        let error = sim.pick(&[-3 * HOUR, 3 * HOUR]);
        set_clock_error(sim, error);
        sim.record.holds.clear();
        commands::claim_path(sim);
        sim.record.holds.clear();
        set_clock_error(sim, 0);
    } else {
        let error = sim.pick(&[-14 * MINUTE, 14 * MINUTE]);
        set_clock_error(sim, error);
    }
}

fn set_clock_error(sim: &mut Simulation, error: i64) {
    let clone = sim.worker().clone;
    for worker in sim.team.workers.iter_mut().filter(|worker| worker.clone == clone) {
        worker.clock_error = error;
    }
}
