use super::values::Values;
use crate::domain::CommitId;
use crate::domain::work::Patches;
use crate::domain::work::landing::{
    BranchEvidence, Recorded, Sequel, Watched, has_arrived, has_landed, landing,
};
use crate::domain::work::past::Past;

/// The branch `it` is at `aaaaaa2`. Each later commit is a possible trunk.
const HISTORY: Values = Values {
    commits: &[
        ["root", "", "a=0"],
        ["aaaaaa1", "root", "a=1"],
        ["aaaaaa2", "aaaaaa1", "b=1"],
        ["other", "root", "c=1"],
        ["merge", "other aaaaaa2", "a=1 b=1"],
        ["squash", "other", "a=1 b=1"],
        ["edited", "squash", "a=9"],
        ["pick1", "other", "a=1"],
        ["pick2", "pick1", "b=1"],
        ["reworked(#7)", "other", "a=2 b=1"],
        ["unrelated", "other", "d=1"],
        ["merged-unrelated", "other unrelated", "d=1"],
    ],
    reflog: &[],
    upstream: None,
    tagged: &[],
    merge_subject: "Merge branch 'it'",
    author: "",
};
const TRUNKS: [&str; 6] = ["other", "pick1", "merge", "squash", "edited", "pick2"];
const MADE_HERE: &[[&str; 2]] = &[["aaaaaa2", "commit: b"], ["root", "branch: Created from main"]];

fn has_landed_on(history: &Values, branch: &BranchEvidence, trunk: &str) -> bool {
    landing(history, branch, &"main".into(), &[&trunk.into()]).unwrap().work().is_some()
}

/// Returns the trunks on which `it` counts as landed, if it is at `tip` and has this reflog.
fn landed_on(tip: &str, reflog: &'static [[&'static str; 2]]) -> Vec<&'static str> {
    let (history, name) = (Values { reflog, ..HISTORY }, "it".into());
    let branch = BranchEvidence {
        name: &name,
        tip: &tip.into(),
        is_deleted: false,
        past: Past::of(&history, &name, &"main".into()).unwrap(),
        recorded: Recorded::default(),
        watched: Watched::default(),
    };
    TRUNKS.into_iter().filter(|trunk| has_landed_on(&history, &branch, trunk)).collect()
}

fn patches() -> Patches {
    Patches::of(&HISTORY, &"aaaaaa2".into(), &"other".into()).unwrap().unwrap()
}

#[test]
fn own_work_lands_by_a_merge_a_squash_or_a_rebase() {
    assert_eq!(landed_on("aaaaaa2", MADE_HERE), TRUNKS[2..]);
    assert_eq!(
        landed_on("aaaaaa2", &[["aaaaaa2", "reset: moving to aaaaaa2"], ["aaaaaa2", "commit: b"]]),
        TRUNKS[2..]
    );
}

#[test]
fn a_colleagues_commit_lands_only_by_a_merge_of_that_name() {
    assert_eq!(
        landed_on("aaaaaa2", &[["aaaaaa2", "reset: moving to aaaaaa2"], ["other", "commit: c"]]),
        ["merge"]
    );
    assert_eq!(
        landed_on("aaaaaa2", &[["aaaaaa2", "reset: moving to origin/theirs"], ["other", "commit: c"]]),
        ["merge"]
    );
}

#[test]
fn a_branch_that_was_just_cut_has_not_landed() {
    assert_eq!(landed_on("other", &[["other", "branch: Created from main"]]), [""; 0]);
}

#[test]
fn described_work_lands_where_it_was_never_fetched() {
    let absent = Patches { tip: "absent".into(), ..patches() };
    let is_there =
        |trunk: &&str| has_arrived(&HISTORY, &absent.tip, Some(&absent), &(*trunk).into()).unwrap();
    assert_eq!(TRUNKS.into_iter().filter(is_there).collect::<Vec<_>>(), TRUNKS[2..]);
}

#[test]
fn a_squash_that_was_edited_is_known_by_its_pull_request() {
    let trunk = CommitId::from("reworked(#7)");
    let with_request = |number| {
        let sequel = Sequel { requests: vec![number], ..Sequel::default() };
        has_landed(&HISTORY, &patches(), &sequel, &trunk).unwrap()
    };
    assert_eq!([with_request(7), with_request(8)], [true, false]);
}

#[test]
fn a_merge_of_another_branch_of_that_name_does_not_land_a_deleted_one() {
    let branch = BranchEvidence {
        name: &"it".into(),
        tip: &"aaaaaa2".into(),
        is_deleted: true,
        past: Past::default(),
        recorded: Recorded::default(),
        watched: Watched { trunks_then: vec!["other".into()], ..Watched::default() },
    };
    assert!(!has_landed_on(&HISTORY, &branch, "merged-unrelated"));
    assert!(has_landed_on(&HISTORY, &branch, "merge"));
}

#[test]
fn a_recorded_landing_is_undone_by_a_forced_push() {
    let seen_at = CommitId::from("reworked(#7)");
    let branch = BranchEvidence {
        name: &"it".into(),
        tip: &"aaaaaa2".into(),
        is_deleted: false,
        past: Past::default(),
        recorded: Recorded { landed: Some(Some(&seen_at)), ..Recorded::default() },
        watched: Watched::default(),
    };
    assert!(has_landed_on(&HISTORY, &branch, "reworked(#7)"));
    assert!(!has_landed_on(&HISTORY, &branch, "other"));
}
