//! Who holds a path, a task or a number as work goes from a session to review and to its end.

use super::*;
use crate::domain::board::holders::Holdings;
use crate::domain::work::{Ending, Target};

const BEAT: Edit = Edit::Heartbeat { renew: true };

fn apply(board: &mut Board, op: Op) -> Outcome {
    board.apply(&op, &terms(0))
}

/// Returns the names that refuse `wanted` to a colleague, so many seconds later.
fn refusers(board: &Board, wanted: &Wanted, target: &Target, seconds: i64) -> Vec<String> {
    let conflicts = Holdings::new(board, &terms(seconds)).conflicts("colleague", wanted, target);
    conflicts.into_iter().map(|conflict| conflict.holder.name).collect()
}

/// Commits the next number on `branch`, and finishes.
fn put_number_in_review(board: &mut Board, branch: &str) -> Wanted {
    let by_worker = |edit| op(0, 0, 0, edit, &terms(0));
    apply(board, by_worker(start("docs"))).unwrap();
    let number = apply(board, by_worker(next_number())).unwrap().remove(0);
    apply(board, committing(by_worker(BEAT), branch, vec![number.id().unwrap().clone()])).unwrap();
    apply(board, committing(by_worker(finish()), branch, Vec::new())).unwrap();
    number
}

#[test]
fn every_branch_in_review_keeps_its_number() {
    let mut board = Board::default();
    let numbers: Vec<Wanted> =
        (0..30).map(|branch| put_number_in_review(&mut board, &format!("b{branch}"))).collect();
    board.sessions.clear();
    for number in &numbers {
        assert_eq!(refusers(&board, number, &Target::Trunk, 86_400), ["w00"], "{number}");
    }
}

#[test]
fn a_task_is_held_through_review_and_freed_when_the_work_ends() {
    let mut board = Board::default();
    let by_worker = |edit| op(0, 0, 0, edit, &terms(0));
    let task = Wanted::Item("T-1".to_owned());
    let take =
        Edit::Take { item: "T-1".to_owned(), is_task: true, intent: Some("tax".to_owned()), take_over: None };
    apply(&mut board, by_worker(take)).unwrap();
    apply(&mut board, committing(by_worker(BEAT), "tax", Vec::new())).unwrap();
    assert_eq!(refusers(&board, &task, &Target::Trunk, 0), ["w00"]);
    assert_eq!(refusers(&board, &task, &Target::Trunk, 86_400), [""; 0], "open work goes with its lease");

    apply(&mut board, committing(by_worker(finish()), "tax", Vec::new())).unwrap();
    assert_eq!(refusers(&board, &task, &Target::Trunk, 86_400), ["w00"]);

    let end =
        Edit::EndWork { work: board.work[0].id.clone(), as_of: board.work[0].at, ending: Ending::Vanished };
    apply(&mut board, by_worker(end)).unwrap();
    assert_eq!(refusers(&board, &task, &Target::Trunk, 0), [""; 0]);
}

#[test]
fn a_path_is_held_only_against_work_that_may_have_the_same_target() {
    let mut board = Board::default();
    apply(&mut board, op(0, 0, 0, start("src"), &terms(0))).unwrap();
    let is_refused = |target| !refusers(&board, &Wanted::Path("src/a.rs".into()), &target, 0).is_empty();
    assert_eq!(
        [Target::Trunk, Target::Branch("1.x".into()), Target::Unknown].map(is_refused),
        [true, false, true]
    );
}

#[test]
fn two_branches_of_one_name_are_two_pieces_of_work() {
    let mut board = Board::default();
    for clone in [0, 1] {
        let start = Edit::Start { intent: String::new(), claim: Claim::default() };
        apply(&mut board, committing(op(0, clone, 0, start, &terms(0)), "fix", Vec::new())).unwrap();
    }
    assert_eq!(board.work.iter().map(|work| work.by.as_str()).collect::<Vec<_>>(), ["w00", "w10"]);
}
