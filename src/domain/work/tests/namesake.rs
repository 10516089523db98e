use super::values::Values;
use crate::domain::work::namesake::{Lacking, Namesakes};

/// The trunk is `m1` to `m2`. `rebased` has the change of `a1` on the later trunk.
const COMMITS: &[[&str; 3]] = &[
    ["m1", "", "m=1"],
    ["m2", "m1", "m=2"],
    ["a1", "m1", "a=1"],
    ["a2", "a1", "a=2"],
    ["beside-a2", "a1", "b=1"],
    ["rebased", "m2", "a=1"],
    ["unrelated", "m2", "u=1"],
];
const ME: &str = "me@example.com";
const OF_COLLEAGUE: Values = Values {
    commits: COMMITS,
    reflog: &[],
    upstream: None,
    tagged: &[],
    merge_subject: "",
    author: "colleague@example.com",
};

fn lacking(history: Values, tip: &str, pushed: &str, was_pushed_there: bool) -> Lacking {
    let namesakes = Namesakes { name: &"it".into(), tip: &tip.into(), pushed: &pushed.into() };
    namesakes.lacking(&history, &[&"m2".into()], ME, was_pushed_there, None).unwrap()
}

#[test]
fn a_branch_that_has_only_grown_lacks_nothing() {
    assert_eq!(lacking(OF_COLLEAGUE, "a2", "a1", false), Lacking::Nothing);
}

#[test]
fn a_name_alone_does_not_make_two_branches_one_piece_of_work() {
    assert_eq!(lacking(OF_COLLEAGUE, "unrelated", "a1", false), Lacking::OtherWork);
}

#[test]
fn a_shared_commit_a_push_or_an_upstream_does() {
    let tracking = Values { upstream: Some("refs/heads/it"), ..OF_COLLEAGUE };
    assert_eq!(lacking(OF_COLLEAGUE, "beside-a2", "a2", false), Lacking::OthersCommits);
    assert_eq!(lacking(OF_COLLEAGUE, "unrelated", "a1", true), Lacking::OthersCommits);
    assert_eq!(lacking(tracking, "unrelated", "a1", false), Lacking::OthersCommits);
}

#[test]
fn dropped_commits_may_be_pushed_over_only_if_no_colleague_loses_a_change() {
    let had_it = Values { reflog: &[["a1", "commit: a"]], ..OF_COLLEAGUE };
    assert_eq!(lacking(Values { author: ME, ..had_it }, "unrelated", "a1", true), Lacking::Replaced);
    assert_eq!(lacking(had_it, "rebased", "a1", true), Lacking::Replaced);
    assert_eq!(lacking(had_it, "unrelated", "a1", true), Lacking::OtherWork);
}

#[test]
fn branches_have_diverged_only_if_neither_has_all_of_the_other() {
    let have_diverged = |tip: &str, pushed: &str| {
        let namesakes = Namesakes { name: &"it".into(), tip: &tip.into(), pushed: &pushed.into() };
        namesakes.have_diverged(&OF_COLLEAGUE).unwrap()
    };
    assert!(have_diverged("beside-a2", "a2"));
    assert!(!have_diverged("a1", "a2"));
    assert!(!have_diverged("a2", "a1"));
    assert!(!have_diverged("a1", "a1"));
}

#[test]
fn a_commit_that_the_remote_once_had_shows_a_forced_push() {
    let lacking = |once_there: &str| {
        let namesakes = Namesakes { name: &"it".into(), tip: &"beside-a2".into(), pushed: &"rebased".into() };
        namesakes.lacking(&OF_COLLEAGUE, &[&"m2".into()], ME, true, Some(&once_there.into())).unwrap()
    };
    assert_eq!(lacking("a1"), Lacking::OthersRewrite("a1".into()));
    assert_eq!(lacking("m1"), Lacking::OthersCommits);
}
