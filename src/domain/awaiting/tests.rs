use super::sight::{BranchSight, Gate, Progress, Reuse, Sight, SubjectSight, TrunkSight};
use super::*;
use crate::domain::tasks::Standing;

const REMOTE: &str = "origin/main";
const LOCAL: &str = "main";

fn trunk(label: &str, tip: &str) -> TrunkSight {
    TrunkSight {
        label: label.to_owned(),
        tip: Some(tip.into()),
        role: if label == REMOTE { sight::Role::Authority } else { sight::Role::LocalCopy },
    }
}

fn sight(trunks: &[(&str, &str)], subject: SubjectSight) -> Sight {
    let doubt = trunks.iter().all(|(label, _)| *label != REMOTE).then(|| "no answer".to_owned());
    Sight { trunks: trunks.iter().map(|(label, tip)| trunk(label, tip)).collect(), doubt, subject }
}

/// The states of a `--green` wait on a branch without a receipt: at each look, the trunks that are verified
/// and the one that has the work.
fn green(looks: &[(&[&str], Option<&str>)]) -> Vec<State> {
    let mut wait = Wait::new(Condition::Green(NamedBranch { name: "api".into(), remote: None }));
    let states = looks.iter().map(|(verified, landed)| {
        let progress =
            landed.map_or(Progress::Unlanded { is_own: true }, |label| Progress::Landed(trunk(label, "t")));
        let tip = Tip { commit: "c".into(), is_local: true };
        let branch = BranchSight { tip, is_deleted: false, progress, gate: Gate::NoReceipt };
        let trunks: Vec<_> = verified.iter().map(|label| (*label, "t")).collect();
        wait.step(&sight(&trunks, SubjectSight::Branch(branch))).state
    });
    states.collect()
}

#[test]
fn only_a_landing_that_the_wait_saw_is_green() {
    let both = &[REMOTE, LOCAL][..];
    assert_eq!(green(&[(both, None), (both, Some(REMOTE))]), [State::NoReceipt, State::Landed]);
    assert_eq!(green(&[(&[LOCAL], None), (&[LOCAL], Some(LOCAL))]), [State::NoReceipt, State::Landed]);
    assert_eq!(green(&[(both, Some(LOCAL)), (both, Some(REMOTE))]), [State::LandedEarlier; 2]);
    // The remote had it all along, and only answered late. Then somebody pulled.
    assert_eq!(
        green(&[(&[LOCAL], None), (both, Some(REMOTE)), (&[LOCAL], Some(LOCAL))]),
        [State::NoReceipt, State::LandedEarlier, State::LandedEarlier]
    );
}

#[test]
fn a_comparison_that_failed_did_not_see_the_trunk_without_the_work() {
    let mut wait = Wait::new(Condition::Green(NamedBranch { name: "api".into(), remote: None }));
    let states =
        [Progress::Unverified("no blobs".to_owned()), Progress::Landed(trunk(REMOTE, "t"))].map(|progress| {
            let tip = Tip { commit: "c".into(), is_local: true };
            let branch = BranchSight { tip, is_deleted: false, progress, gate: Gate::NoReceipt };
            wait.step(&sight(&[(REMOTE, "t")], SubjectSight::Branch(branch))).state
        });
    assert_eq!(states, [State::NoReceipt, State::LandedEarlier]);
}

#[test]
fn a_trunk_moves_only_from_a_verified_baseline() {
    let mut wait = Wait::new(Condition::TrunkMoved);
    let mut step = |trunks: &[(&str, &str)]| wait.step(&sight(trunks, SubjectSight::Trunks)).state;
    assert_eq!(step(&[(LOCAL, "a")]), State::Unverified);
    assert_eq!(step(&[(REMOTE, "b"), (LOCAL, "a")]), State::Unmoved);
    assert_eq!(step(&[(LOCAL, "a")]), State::Unverified);
    assert_eq!(step(&[(REMOTE, "c"), (LOCAL, "a")]), State::Moved);
    assert_eq!(step(&[(LOCAL, "d")]), State::Moved);
}

fn task(status: &str) -> Standing {
    Standing {
        id: "TASK-2".to_owned(),
        claim: None,
        title: String::new(),
        is_plan: false,
        status: status.to_owned(),
        terminal: status != "todo",
        is_archived: status == "archived",
        needs_human: false,
        not_ready: None,
        path: "task-2.md".into(),
        line: 1,
    }
}

/// The states of a `--task` wait: at each look, the task's status on each trunk and what is known of a new task.
fn task_states(looks: &[(&[(&str, &str)], Reuse)]) -> Vec<State> {
    let mut wait = Wait::new(Condition::Task("task-2".to_owned()));
    let states = looks.iter().map(|(statuses, reuse)| {
        let standings = statuses.iter().map(|(label, status)| (trunk(label, "t"), task(status))).collect();
        wait.step(&sight(&[(REMOTE, "t")], SubjectSight::Task(standings, reuse.clone()))).state
    });
    states.collect()
}

#[test]
fn an_archived_task_does_not_stand_for_a_new_one_with_its_number() {
    use State::{Open, Terminal, Unverified};
    let seen = || Reuse::Seen(String::new());
    let (archived, todo) = (&[(REMOTE, "archived")][..], &[(REMOTE, "todo")][..]);
    assert_eq!(task_states(&[(archived, Reuse::NotSeen)]), [Terminal]);
    assert_eq!(task_states(&[(archived, Reuse::Unverified(String::new()))]), [Unverified]);
    // The new task goes out of sight, lands, and is archived in its turn.
    assert_eq!(
        task_states(&[
            (archived, seen()),
            (archived, Reuse::NotSeen),
            (todo, Reuse::NotSeen),
            (archived, seen())
        ]),
        [Open, Open, Open, Terminal]
    );
    assert_eq!(task_states(&[(&[(REMOTE, "todo"), (LOCAL, "archived")], seen())]), [Open]);
    assert_eq!(task_states(&[(&[(REMOTE, "archived"), (LOCAL, "done")], seen())]), [Terminal]);
}
