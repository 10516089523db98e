use std::collections::BTreeMap;

use super::pushed_work;
use super::values::Values;
use crate::domain::work::identity::{carried_on, renamed_to, was_cut_again, work_at};
use crate::domain::work::{Place, Stage, Work};

const COMMITS: &[[&str; 3]] = &[["root", "", ""], ["old", "root", "a=1"], ["trunk", "root", "b=1"]];

fn with_reflog(reflog: &'static [[&'static str; 2]]) -> Values {
    Values { commits: COMMITS, reflog, ..Values::default() }
}

#[test]
fn a_commit_after_the_landing_begins_new_work() {
    let place = Place::Branch("it".into());
    let at = |stage| work_at([Work { stage, ..pushed_work("it", "root", "old") }].iter(), &place).is_some();
    assert_eq!([Stage::Open, Stage::InReview, Stage::Landed].map(at), [true, true, false]);
}

#[test]
fn a_name_that_is_cut_again_is_other_work() {
    let work = pushed_work("it", "root", "old");
    let is_new = |reflog| was_cut_again(&with_reflog(reflog), &work, &"it".into(), &"main".into()).unwrap();
    assert!(is_new(&[["trunk", "branch: Created from main"]]));
    assert!(!is_new(&[["old", "commit: a"], ["root", "branch: Created from main"]]));
    assert!(!is_new(&[["old", "branch: Created from origin/it"]]));
    assert!(!is_new(&[]), "an expired reflog proves nothing");
}

#[test]
fn work_follows_a_rename_but_not_a_copy() {
    let work = pushed_work("before", "root", "old");
    let renamed =
        with_reflog(&[["old", "Branch: renamed refs/heads/before to refs/heads/it"], ["old", "commit: a"]]);
    let copied =
        with_reflog(&[["old", "Branch: copied refs/heads/before to refs/heads/it"], ["old", "commit: a"]]);
    let local = BTreeMap::from([("it".into(), "old".into())]);
    for (history, is_followed) in [(renamed, true), (copied, false)] {
        let new_name = renamed_to(&history, &"before".into(), work.tip(), &local).unwrap();
        assert_eq!(new_name, is_followed.then(|| "it".into()));
        let record = carried_on(&history, &[&work], &"it".into(), &"old".into()).unwrap();
        assert_eq!(record.is_some(), is_followed);
    }
}
