//! The ledger and the document, step by step.

mod holding;
mod interleaving;
mod pacing;
mod publishing;

use jiff::Timestamp;

use super::document::Unreadable;
use super::ledger::{Draft, Ledger};
use super::op::{Activity, Next, Report, Sighting};
use super::waiting::{CloneLists, Decided};
use super::*;
use crate::domain::policy::Policy;
use crate::domain::policy::series::Identifier;

fn terms(seconds: i64) -> Terms {
    Terms::new(&Policy::default().board, Timestamp::from_second(1_800_000_000 + seconds).unwrap())
}

fn op(serial: usize, clone: usize, worker: usize, edit: Edit, terms: &Terms) -> Op {
    let name = format!("w{clone}{worker}");
    let worker = Worker { id: name.clone(), clone: clone.to_string().into(), name, ..Worker::default() };
    let id = crate::domain::digest([serial.to_string()], 16);
    Op { id, at: terms.now, worker, sighting: Sighting::default(), edit, provisional: false }
}

fn start(path: &str) -> Edit {
    let claim = Claim { wanted: vec![Wanted::Path(path.into())], ..Claim::default() };
    Edit::Start { intent: "work".to_owned(), claim }
}

fn next_number() -> Edit {
    let next = Next { first: Identifier::new("adr", "0001"), highest: None, whole: false };
    Edit::Claim(Claim { next: Some(next), ..Claim::default() })
}

fn finish() -> Edit {
    Edit::Finish { receipt: Some("a".repeat(40).into()) }
}

/// Makes `op` tell of a commit on the branch `branch`, which uses `numbers`.
fn committing(mut op: Op, branch: &str, numbers: Vec<Identifier>) -> Op {
    op.sighting.work = Some(Report {
        id: format!("{}/{branch}", op.worker.id).into(),
        branch: Some(branch.into()),
        has_unpushed: true,
        activity: Activity::Changed,
        numbers,
        ..Report::default()
    });
    op
}

fn publish(ledger: &mut Ledger, batch: &str, terms: &Terms) -> Board {
    let Draft::Push(board) = ledger.draft(&"0".into(), batch, true, &CloneLists::new(), terms) else {
        panic!("nothing to push")
    };
    *board
}

#[test]
fn a_push_that_landed_unacknowledged_is_applied_once() {
    let (mut ledger, terms) = (Ledger::default(), terms(0));
    ledger.enqueue(op(1, 0, 0, start("src"), &terms), &terms);
    let id = ledger.enqueue(op(2, 0, 0, next_number(), &terms), &terms);
    let landed = publish(&mut ledger, "first", &terms);
    ledger.receive(landed, Some("1".into()), &"0".into(), &terms);
    assert_eq!(ledger.collect(&id), Some(Ok(vec![Wanted::Id(Identifier::new("adr", "0001"))])));
    assert!(matches!(ledger.draft(&"0".into(), "second", true, &CloneLists::new(), &terms), Draft::Idle));
}

#[test]
fn asking_again_after_giving_up_takes_no_second_number() {
    let (mut ledger, terms) = (Ledger::default(), terms(0));
    ledger.enqueue(op(1, 0, 0, start("src"), &terms), &terms);
    let first = ledger.enqueue(op(2, 0, 0, next_number(), &terms), &terms);
    ledger.abandon(&first);
    ledger.enqueue(op(3, 0, 0, next_number(), &terms), &terms);
    assert_eq!(ledger.view(&terms).sessions[0].ids.len(), 1);
    ledger.enqueue(op(4, 0, 0, next_number(), &terms), &terms);
    assert_eq!(ledger.view(&terms).sessions[0].ids.len(), 2);
}

#[test]
fn ten_thousand_operations_leave_the_board_as_large_as_a_hundred() {
    let mut ledger = Ledger::default();
    let mut sizes = Vec::new();
    for serial in 0..10_000 {
        let terms = terms(0);
        let asked = ledger.known.items.last().map(|item| item.id.clone()).unwrap_or_default();
        let edit = match serial % 4 {
            0 => start(&format!("src/{serial:05}")),
            1 => Edit::Ask { text: format!("{serial:05}"), to: None, review: None, person: None, tip: None },
            2 => Edit::Answer { item: asked, text: "yes".to_owned() },
            _ => finish(),
        };
        let id = ledger.enqueue(op(serial, 0, 0, edit, &terms), &terms);
        let board = publish(&mut ledger, &id, &terms);
        ledger.confirm(board, Some(id.as_str().into()), &"0".into(), &terms);
        assert!(ledger.collect(&id).unwrap().is_ok());
        if [99, 9999].contains(&serial) {
            sizes.push(serde_json::to_vec(&ledger).unwrap().len());
        }
    }
    assert!(sizes[1] <= sizes[0] + 8, "{sizes:?}");
}

#[test]
fn a_queue_that_cannot_be_published_stays_bounded() {
    let (mut ledger, terms) = (Ledger::default(), terms(0));
    for serial in 0..1001 {
        let id = ledger
            .enqueue(op(serial, 0, 0, if serial % 2 == 0 { start("src") } else { finish() }, &terms), &terms);
        ledger.decide_provisionally(&id, &terms);
    }
    assert!(ledger.queue.len() < 110);
    assert_eq!(ledger.view(&terms).open_session("w00").unwrap().paths, ["src".into()]);
}

#[test]
fn a_date_in_the_future_holds_a_claim_for_one_lease() {
    let mut board = Board::default();
    let next_year = terms(365 * 86_400);
    board.apply(&op(1, 1, 0, start("src"), &next_year), &next_year).unwrap();
    let mut ledger = Ledger::default();
    for (seconds, state) in [(0, State::Active), (3600, State::Quiet), (7300, State::Expired)] {
        ledger.receive(board.clone(), Some("1".into()), &"0".into(), &terms(seconds));
        let terms = Terms { corrections: ledger.corrections.clone(), ..terms(seconds) };
        assert_eq!(terms.state(&board.sessions[0]), state);
    }
}

#[test]
fn unknown_fields_survive_and_a_newer_format_is_not_read() {
    let stored = br#"{"version":3,"later":[1],"sessions":[{"id":"x","intent":"a\u001b[2Jb","mood":"fine"}],"work":[{"branch":"--all"}]}"#;
    let board = Board::decode(stored).unwrap();
    assert_eq!((board.sessions[0].intent.as_str(), board.work.len()), ("a[2Jb", 0));
    let rewritten: serde_json::Value = serde_json::from_slice(&board.encode().unwrap()).unwrap();
    assert_eq!((&rewritten["later"][0], &rewritten["sessions"][0]["mood"]), (&1.into(), &"fine".into()));
    assert_eq!(Board::decode(br#"{"version":5,"sessions":5}"#), Err(Unreadable::Newer(5)));
    assert!(matches!(Board::decode(b"{\"version\":1,\"sess"), Err(Unreadable::Damaged(_))));
}

#[test]
fn old_entries_of_others_go_only_when_they_have_been_watched_for_a_lease() {
    let mut board = Board::default();
    for edit in
        [start("src"), Edit::Ask { text: "why".to_owned(), to: None, review: None, person: None, tip: None }]
    {
        board.apply(&op(1, 1, 0, edit, &terms(0)), &terms(0)).unwrap();
    }
    let (mut ledger, year) = (Ledger::default(), 365 * 86_400);
    ledger.receive(board, Some("1".into()), &"0".into(), &terms(0));
    let left = [year, year + 3600, year + 7200].map(|seconds| {
        let terms = terms(seconds);
        ledger.enqueue(op(seconds as usize, 0, 0, Edit::Probe, &terms), &terms);
        let board = publish(&mut ledger, &seconds.to_string(), &terms);
        ledger.confirm(board, Some(seconds.to_string().into()), &"0".into(), &terms);
        (ledger.known.open_session("w10").is_some(), ledger.known.items.len())
    });
    assert_eq!(left, [(true, 1), (true, 1), (false, 0)]);
}

#[test]
fn expired_sessions_make_way_on_a_full_board_and_live_ones_do_not() {
    let mut ledger = Ledger::default();
    let session = |number: usize| Session {
        id: number.to_string(),
        seen: terms(number as i64).now,
        ..Session::default()
    };
    ledger.known.sessions = (0..limits::SESSIONS).map(session).collect();
    assert!(ledger.known.clone().apply(&op(1, 0, 0, start("src"), &terms(1000)), &terms(1000)).is_err());
    ledger.enqueue(op(1, 0, 0, start("src"), &terms(9000)), &terms(9000));
    let board = publish(&mut ledger, "batch", &terms(9000));
    assert_eq!((board.sessions.len(), &*board.sessions[0].id, &*board.sessions[999].id), (1000, "1", "w00"));
}

#[test]
fn a_ledger_without_a_later_field_keeps_its_queue() {
    let queued = serde_json::json!({ "queue": [op(1, 0, 0, start("src"), &terms(0))] });
    let ledger: Ledger = serde_json::from_value(queued).unwrap();
    assert_eq!(ledger.view(&terms(0)).sessions[0].paths, ["src".into()]);
}
