use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::repair::Action;
use crate::domain::text;

pub static RULE: Rule = Rule {
    name: "objects-missing",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| "`doctor` finds that the clone lacks objects which its history needs.".to_owned(),
    explanation: "`git log`, `git pull` and `git gc` may then fail. `update` in majordomus 0.2.0 could leave a clone \
        so, if it was shallow or `git gc` had just pruned a merged branch. A plain fetch does not help, because git \
        believes that it has those objects. The repair is a `git fetch --refetch` of the trunk or, if the damage is \
        elsewhere, of every branch. It changes no local branch and no file.",
};

/// `damaged_trunk` is the trunk's branch, if it is known to lack objects.
pub fn finding(missing: usize, remote: &str, damaged_trunk: Option<&str>) -> Finding {
    // A bare `git fetch --refetch` will not do: once any branch has moved, it skips those that have not.
    let repair = match damaged_trunk {
        Some(branch) => Action::git(["fetch", "--refetch", remote, &format!("refs/heads/{branch}")]),
        // A dry run stores the objects, and writes no ref.
        None => {
            Action::git(["fetch", "--refetch", "--dry-run", "--quiet", remote, "refs/heads/*:refs/refetch/*"])
        }
    };
    let message = format!("this clone lacks {} that its history needs", text::count(missing, "object"));
    Finding::new(&RULE, message)
        .hint(format!("the repair downloads history from {remote} again; `git fsck` names what is missing"))
        .repair(repair)
}
