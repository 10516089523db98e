use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;
use crate::domain::work::namesake::Lacking;
use crate::domain::{BranchName, CommitId, short};

pub static RULE: Rule = Rule {
    name: "handover-unpushed",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`handover` would offer commits that are not on the remote.".to_owned(),
    explanation: "The board carries no commits, so the taker could not fetch them.",
};

/// `branch` is one of its own, which is at `tip` and is pushed to `remote`.
pub fn finding(
    branch: &BranchName,
    tip: &CommitId,
    remote: &str,
    lacking: Lacking,
    again: Action,
) -> Finding {
    let steps = match lacking {
        Lacking::Nothing => vec![push(&[], remote, branch)],
        Lacking::Replaced => vec![push(&["--force-with-lease", "--force-if-includes"], remote, branch)],
        Lacking::OthersCommits => {
            vec![Action::Update { from: Some(format!("{remote}/{branch}")) }, push(&[], remote, branch)]
        }
        // Either way may undo what somebody meant, so a person must choose.
        Lacking::OthersRewrite(dropped) => {
            let tracking = format!("{remote}/{branch}");
            let rebase = vec![
                Action::fetch_branch(remote, branch),
                Action::git(["rebase", "--onto", &tracking, short(&dropped)]),
            ];
            let update = Action::Update { from: Some(tracking) };
            return unpushed(branch, remote)
                .hint(format!("a forced push took commits off {remote}/{branch} that you still have; settle that by hand"))
                .alternative("to leave those out", rebase)
                .alternative("to keep them", update);
        }
        Lacking::OtherWork => {
            let name = format!("{branch}-{}", short(tip));
            let steps = vec![Action::git(["branch", "-m", &name]), push(&[], remote, &name), again];
            return unpushed(branch, remote).hint(format!("{remote}/{branch} is other work")).repair(steps);
        }
    };
    unpushed(branch, remote).repair([steps, vec![again]].concat())
}

/// `base` is the trunk or an exempt branch. Pushing it would land the commits, so they get a branch of their own.
pub fn on_base(base: &BranchName, tip: &CommitId, remote: &str, again: Action) -> Finding {
    let name = format!("handover-{}", short(tip));
    let steps = vec![Action::git(["switch", "-c", &name]), push(&[], remote, &name), again];
    unpushed(base, remote).repair(steps)
}

/// `branch` goes to another remote, such as a private fork. No repair may show it to the readers of `remote`.
pub fn in_fork(branch: &BranchName, remote: &str) -> Finding {
    unpushed(branch, remote)
        .hint(format!("you push to another remote; if all who can read {remote} may see this work, push it to a branch there"))
}

/// Both refs are spelled out. A tag may have the branch's name, and git's settings may send a bare name to its
/// upstream, which is often the trunk.
fn push(flags: &[&str], remote: &str, branch: &str) -> Action {
    let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
    Action::git([&["push"], flags, &[remote, &refspec]].concat())
}

fn unpushed(branch: &BranchName, remote: &str) -> Finding {
    Finding::new(&RULE, format!("{branch} has commits that are not on {remote}")).subject(branch.as_str())
}
