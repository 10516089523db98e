//! A fleet at work for hours by a simulated clock, pushing whenever `Pace` says so.

use std::time::Duration;

use super::*;
use crate::domain::CloneId;
use crate::domain::board::pace::Pace;

/// Every clone works without a pause, and has new footprints at all times. Returns the background pushes a minute.
fn pushes_per_minute(clones: usize, budget: usize, hours: i64) -> f64 {
    const STEP: usize = 5;
    let (mut board, mut pushes, mut random) = (Board::default(), 0, fastrand::Rng::with_seed(1));
    let mut ledgers = vec![Ledger::default(); clones];
    let mut written = Vec::new();
    let names: Vec<CloneId> = (0..clones).map(|clone| clone.to_string().into()).collect();
    for (clone, ledger) in ledgers.iter_mut().enumerate() {
        let terms = terms(-random.i64(0..600));
        board.apply(&op(clone, clone, 0, start(&format!("src/{clone}")), &terms), &terms).unwrap();
        ledger.pushed = Some(terms.now);
        written.push((names[clone].as_str(), terms.now));
    }
    ledgers.iter_mut().for_each(|ledger| ledger.known = board.clone());
    for seconds in (0..hours * 3600).step_by(STEP) {
        let terms = terms(seconds);
        for (clone, ledger) in ledgers.iter_mut().enumerate() {
            let last = ledger.queue.last().map_or(board.sessions[clone].seen, |op| op.at);
            if crate::domain::time::since(terms.now, last) >= terms.heartbeat {
                ledger.queue.push(Op {
                    provisional: true,
                    ..op(0, clone, 0, Edit::Heartbeat { renew: true }, &terms)
                });
            }
            let pace = Pace {
                ledger,
                terms: &terms,
                clone: &names[clone],
                pushes_per_minute: budget,
                written: written.clone(),
                has_new_footprints: true,
                shows_footprints: true,
            };
            if pace.wait() == Some(Duration::ZERO) {
                ledger.queue.drain(..).for_each(|op| drop(board.apply(&op, &terms)));
                (ledger.known, ledger.pushed, written[clone].1) = (board.clone(), Some(terms.now), terms.now);
                pushes += 1;
            }
        }
        assert!(
            board.sessions.iter().all(|session| terms.is_live(session)),
            "a lease is lost after {seconds} s"
        );
    }
    f64::from(pushes) / (hours * 60) as f64
}

#[test]
fn a_fleet_stays_within_the_budget_and_uses_it() {
    for (clones, least, most) in [(1, 0.9, 1.1), (4, 3.6, 4.1), (30, 3.6, 4.1)] {
        let rate = pushes_per_minute(clones, 4, 1);
        assert!((least..=most).contains(&rate), "{clones} clones push {rate} times a minute");
    }
}

#[test]
fn leases_are_renewed_whatever_the_budget() {
    let rate = pushes_per_minute(10, 0, 5);
    assert!(rate > 0.0 && rate <= 10.0 / 50.0, "{rate}");
}

#[test]
fn only_the_first_footprints_of_a_session_without_claims_go_at_once() {
    let wait = |claims: bool, shows_footprints, seconds| {
        let mut ledger = Ledger { pushed: Some(terms(seconds).now), ..Ledger::default() };
        ledger.known.apply(&op(0, 0, 0, start("src"), &terms(0)), &terms(0)).unwrap();
        ledger.known.sessions[0].paths.retain(|_| claims);
        let clone = &ledger.known.sessions[0].clone;
        let pace = Pace {
            ledger: &ledger,
            terms: &terms(seconds),
            clone,
            pushes_per_minute: 4,
            written: Vec::new(),
            has_new_footprints: true,
            shows_footprints,
        };
        pace.wait().unwrap().as_secs()
    };
    assert_eq!(
        [wait(false, false, 1), wait(true, false, 1), wait(false, true, 1), wait(false, false, 60)],
        [0, 60, 60, 60]
    );
}
