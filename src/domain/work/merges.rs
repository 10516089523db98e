//! What the subject of a merge says.

use crate::domain::BranchName;
use crate::domain::path::Globs;

/// The one branch that a merge's subject says was merged, in git's words or a host's.
pub(super) fn merged_name(subject: &str) -> Option<&str> {
    let rest = subject.strip_prefix("Merge ")?;
    if rest.starts_with("pull request ") {
        return rest.rsplit_once(" from ")?.1.split(' ').next()?.rsplit(':').next();
    }
    let quoted = rest.trim_start_matches("remote-tracking ").trim_start_matches("branch ");
    quoted.strip_prefix('\'')?.split('\'').next()
}

pub(super) fn merges_branch(subject: &str, branch: &str) -> bool {
    merged_name(subject).is_some_and(|name| is_name_of(name.trim_start_matches("refs/remotes/"), branch))
}

/// Whether the trunk's own merges, by their `subjects`, took an exempt branch in. One that names the trunk itself, as
/// `git pull` makes, has put the trunk's earlier commits on a side line, and then nothing is certain.
pub fn are_releases(subjects: &[String], trunk_name: &BranchName, exempt: &Globs) -> bool {
    let is_exempt = |name: &str| {
        exempt.matches(name) || name.split_once('/').is_some_and(|(_, name)| exempt.matches(name))
    };
    subjects.iter().filter_map(|subject| merged_name(subject)).any(is_exempt)
        && !subjects.iter().any(|subject| merges_branch(subject, trunk_name))
}

/// `main` and `origin/main` both name `main`.
pub(super) fn is_name_of(name: &str, branch: &str) -> bool {
    name == branch || name.split_once('/').is_some_and(|(_, name)| name == branch)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_names_its_branch_in_git_and_on_each_host() {
        for subject in [
            "Merge branch 'team/api' into 'main'",
            "Merge remote-tracking branch 'refs/remotes/origin/team/api'",
            "Merge pull request #7 from owner/team/api",
            "Merge pull request #7 in KEY/repo from team/api to main",
            "Merge pull request 'Read from disk' (#7) from owner/repo:team/api into main",
        ] {
            assert!(merges_branch(subject, "team/api") && !merges_branch(subject, "main"), "{subject}");
        }
        for subject in ["Merge commit 'abcdef1'", "Merge branches 'a' and 'b'", "Merge the user's fix"] {
            assert_eq!(merged_name(subject), None);
        }
    }
}
