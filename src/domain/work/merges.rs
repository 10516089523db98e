//! Reads the subjects of merges and squashes. Like reflogs they are prose, so they only confirm or break a tie.

use super::reflog::branch_named;

/// Returns the one branch that `subject` says was merged, in git's words or a host's, without the name of a remote
/// or of a fork's owner.
pub fn merged_branch<'s>(subject: &'s str, remotes: &[&str]) -> Option<&'s str> {
    let rest = subject.strip_prefix("Merge ")?;
    if let Some(request) = rest.strip_prefix("pull request ") {
        let (title, source) = request.rsplit_once(" from ")?;
        let source = source.split(' ').next()?;
        // Only GitHub has nothing but the number before "from", and it always puts the owner first.
        let is_github = title.starts_with('#') && !title.contains(' ');
        return match source.split_once('/') {
            Some((_, branch)) if is_github => Some(branch),
            _ => source.rsplit(':').next(),
        };
    }
    let quoted = rest.trim_start_matches("remote-tracking ").trim_start_matches("branch ");
    Some(branch_named(quoted.strip_prefix('\'')?.split('\'').next()?, remotes))
}

/// Returns the number of the pull request that a host has squashed into a commit with this `subject`.
pub fn squashed_request(subject: &str) -> Option<u64> {
    subject.trim_end().strip_suffix(')')?.rsplit_once("(#")?.1.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_names_its_branch_in_git_and_on_each_host() {
        for subject in [
            "Merge branch 'team/api' into 'main'",
            "Merge remote-tracking branch 'refs/remotes/origin/team/api'",
            "Merge remote-tracking branch 'origin/team/api'",
            "Merge pull request #7 from owner/team/api",
            "Merge pull request #7 in KEY/repo from team/api to main",
            "Merge pull request 'Read from disk' (#7) from owner/repo:team/api into main",
            "Merge pull request 'Read from disk' (#7) from team/api into main",
        ] {
            assert_eq!(merged_branch(subject, &["origin"]), Some("team/api"), "{subject}");
        }
        for subject in ["Merge commit 'abcdef1'", "Merge branches 'a' and 'b'", "Merge the user's fix"] {
            assert_eq!(merged_branch(subject, &["origin"]), None);
        }
    }

    #[test]
    fn a_squash_names_its_pull_request_last() {
        assert_eq!(squashed_request("Add tax (#12)"), Some(12));
        assert_eq!(squashed_request("Revert \"Add tax (#12)\" (#13)"), Some(13));
        assert_eq!(squashed_request("Revert \"Add tax (#12)\""), None);
    }
}
