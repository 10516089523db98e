use std::collections::BTreeMap;

use super::pushed_work;
use super::values::Values;
use crate::domain::policy::Policy;
use crate::domain::work::target::{Bases, FarBehind, Question, Resolver, of_base};
use crate::domain::work::{Target, Work};
use crate::domain::{BranchName, CommitId};

/// The trunk is `m1` to `m4`. `d` is develop, `r` a release branch from the trunk, and `c` one from develop.
const COMMITS: &[[&str; 3]] = &[
    ["m1", "", "m=1"],
    ["m2", "m1", "m=2"],
    ["m3", "m2", "m=3"],
    ["m4", "m3", "m=4"],
    ["r1", "m1", "r=1"],
    ["d1", "m2", "d=1"],
    ["d2", "d1", "d=2"],
    ["c1", "d1", "c=1"],
    ["on-trunk", "m4", "f=1"],
    ["on-old-trunk", "m2", "f=1"],
    ["on-release", "r1", "f=1"],
    ["on-develop", "d2", "f=1"],
    ["on-old-develop", "d1", "f=1"],
    ["stacked", "on-old-trunk", "g=1"],
    ["develop-merged-in", "on-old-trunk d2", "d=2"],
];

/// What is known when the target of the local branch `it` is asked for.
struct Setting {
    history: Values,
    exempt: &'static [(&'static str, &'static str)],
    records: Vec<Work>,
    /// The other branches of the remote. If there are any, `it` is too far behind the trunk.
    far_behind: &'static [(&'static str, &'static str)],
}

impl Default for Setting {
    fn default() -> Self {
        Self {
            history: Values { commits: COMMITS, author: "colleague@example.com", ..Values::default() },
            exempt: &[("develop", "d2"), ("release/1.0", "r1"), ("release/2.0", "c1")],
            records: Vec::new(),
            far_behind: &[],
        }
    }
}

impl Setting {
    fn with_reflog(mut self, reflog: &'static [[&'static str; 2]]) -> Self {
        self.history.reflog = reflog;
        self
    }

    fn target_at(&self, tip: &str) -> Target {
        let tips = |branches: &[(&str, &str)]| -> BTreeMap<BranchName, CommitId> {
            branches.iter().map(|&(name, tip)| (name.into(), tip.into())).collect()
        };
        let bases = Bases { trunk_name: "main".into(), trunk: "m4".into(), exempt: tips(self.exempt) };
        let far_behind =
            FarBehind { max_behind: 2, remote_branches: &tips(self.far_behind), email: "me@example.com" };
        let (policy, clone, tip) = (Policy::default(), "here".into(), tip.into());
        let question = Question {
            name: Some(&"it".into()),
            tip: &tip,
            is_local: true,
            far_behind: (!self.far_behind.is_empty()).then_some(&far_behind),
        };
        let resolver =
            Resolver::new(&self.history, &bases, &policy.trunk.exempt, &self.records, &clone, vec![&tip]);
        resolver.resolve(question).unwrap()
    }
}

fn branch(name: &str) -> Target {
    Target::Branch(name.into())
}

#[test]
fn the_usual_names_of_long_lived_branches_are_exempt_by_default() {
    let exempt = Policy::default().trunk.exempt;
    let target = |name: &str| of_base(&name.into(), &"main".into(), &exempt);
    for name in ["develop", "release/1.0", "release-1.2", "stable", "1.x", "v2.3"] {
        assert_eq!(target(name), Some(branch(name)));
    }
    for name in ["fix", "feature/release", "developer-guide", "123-fix-login", "release-notes"] {
        assert_eq!(target(name), None, "{name}");
    }
    assert_eq!(target("main"), Some(Target::Trunk));
}

#[test]
fn a_branch_is_bound_for_the_base_beyond_which_it_has_the_fewest_commits() {
    let setting = Setting::default();
    assert_eq!(setting.target_at("on-trunk"), Target::Trunk);
    assert_eq!(setting.target_at("on-old-trunk"), Target::Trunk);
    assert_eq!(setting.target_at("on-release"), branch("release/1.0"));
    assert_eq!(setting.target_at("on-develop"), branch("develop"));
}

#[test]
fn the_reflog_never_overrules_ancestry() {
    let setting = Setting::default().with_reflog(&[["d2", "branch: Created from develop"]]);
    assert_eq!(setting.target_at("on-trunk"), Target::Trunk);
    let setting = Setting::default().with_reflog(&[["m4", "branch: Created from main"]]);
    assert_eq!(setting.target_at("on-release"), branch("release/1.0"));
}

#[test]
fn the_latest_step_of_the_user_breaks_a_tie() {
    let cut = Setting::default().with_reflog(&[["d1", "branch: Created from origin/release/2.0"]]);
    assert_eq!(cut.target_at("on-old-develop"), branch("release/2.0"));
    let mut reset = Setting::default().with_reflog(&[
        ["m2", "reset: moving to origin/main"],
        ["m2", "branch: Created from origin/develop"],
    ]);
    reset.history.upstream = Some("refs/heads/develop");
    assert_eq!(reset.target_at("on-old-trunk"), Target::Trunk);
}

#[test]
fn work_from_before_a_release_was_cut_is_not_for_the_release() {
    assert_eq!(Setting::default().target_at("on-old-develop"), branch("develop"));
}

#[test]
fn a_recorded_target_holds_while_the_branch_only_grows() {
    let records = vec![pushed_work("it", "m2", "on-old-trunk")];
    assert_eq!(Setting { records, ..Setting::default() }.target_at("develop-merged-in"), Target::Trunk);
    assert_eq!(Setting::default().target_at("develop-merged-in"), branch("develop"));
}

#[test]
fn a_recorded_target_is_dropped_when_the_branch_is_moved() {
    let records = vec![Work { target: branch("develop"), ..pushed_work("it", "d2", "on-develop") }];
    assert_eq!(Setting { records, ..Setting::default() }.target_at("on-trunk"), Target::Trunk);
}

#[test]
fn a_stacked_branch_goes_where_its_parent_goes() {
    let records = vec![Work { target: branch("develop"), ..pushed_work("parent", "m2", "on-old-trunk") }];
    assert_eq!(Setting { records, ..Setting::default() }.target_at("stacked"), branch("develop"));
}

#[test]
fn an_old_branch_of_somebody_else_that_has_no_record_may_be_a_release_branch() {
    let unusual = || Setting { exempt: &[], far_behind: &[("heron", "r1")], ..Setting::default() };
    assert_eq!(unusual().target_at("on-release"), Target::Unknown);

    let mut own = unusual();
    own.history.author = "ME@example.com";
    assert_eq!(own.target_at("on-release"), Target::Trunk);

    let records = vec![Work { clone: "there".into(), ..pushed_work("heron", "m1", "r1") }];
    assert_eq!(Setting { records, ..unusual() }.target_at("on-release"), Target::Trunk);
}

#[test]
fn an_old_branch_that_begins_at_a_tag_may_be_a_hotfix_for_that_release() {
    let tagged = |tagged| {
        let mut setting = Setting { exempt: &[], far_behind: &[("other", "on-trunk")], ..Setting::default() };
        setting.history.tagged = tagged;
        setting
    };
    assert_eq!(tagged(&["m2"]).target_at("on-old-trunk"), Target::Unknown);
    assert_eq!(tagged(&["r1"]).target_at("on-release"), Target::Unknown);
    assert_eq!(tagged(&["m1", "m3"]).target_at("on-old-trunk"), Target::Trunk);

    let cut_from_trunk = tagged(&["m2"]).with_reflog(&[["m2", "branch: Created from origin/main"]]);
    assert_eq!(cut_from_trunk.target_at("on-old-trunk"), Target::Trunk);

    let exempt = Setting { exempt: &[("release/1.0", "r1")], ..tagged(&["r1"]) };
    assert_eq!(exempt.target_at("on-release"), branch("release/1.0"));
}
