//! Names a change by its content, so that it is recognised after a squash or a rebase.
//!
//! These ids travel on the board, so they are computed here and not by whichever git a machine has.

use serde::{Deserialize, Serialize};

use super::{Answer, History};
use crate::domain::{CommitId, Unknown, digest, is_oid};

/// A longer branch is recognised only by its whole patch.
const COMMITS_NAMED: usize = 30;

/// Enough to recognise a branch's work on the trunk without having the branch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patches {
    pub tip: CommitId,
    pub base: CommitId,
    /// The patch id of the whole branch, as a squash would have it.
    pub patch: Option<String>,
    /// The patch id of each commit, as a rebase would have them. Empty if there are too many.
    pub commits: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Patches {
    /// `None` if `tip` has no commit that the trunk lacks.
    pub fn of(history: &dyn History, tip: &CommitId, trunk: &CommitId) -> Answer<Option<Self>> {
        let Some(base) = history.merge_base(tip, trunk)?.filter(|base| base != tip) else { return Ok(None) };
        let mut commits = history.commits_beyond(&[tip], &[trunk], COMMITS_NAMED + 1)?;
        if commits.len() == 1 || commits.len() > COMMITS_NAMED {
            commits.clear();
        }
        let commits = history.patch_ids(&commits)?.into_iter().map(|(_, id)| id).collect();
        Ok(Some(Self {
            tip: tip.to_owned(),
            patch: history.patch_id(&base, tip)?,
            base,
            commits,
            ..Self::default()
        }))
    }
}

/// Reads `diff-tree -p -U0` output. Returns each commit's patch id; a diff without commits has the empty name.
pub fn ids(diff: &[u8]) -> Vec<(CommitId, String)> {
    let mut patches: Vec<(CommitId, Vec<&[u8]>)> = vec![(CommitId::default(), Vec::new())];
    let mut blobs: &[u8] = b"";
    for line in diff.split(|&byte| byte == b'\n') {
        let kept = match line {
            [b'+' | b'-' | b'\\', ..] => line,
            _ if line.starts_with(b"@@") => continue,
            _ if line.starts_with(b"index ") => {
                blobs = line;
                continue;
            }
            _ if line.starts_with(b"Binary files ") => blobs,
            _ => match std::str::from_utf8(line) {
                Ok("") => continue,
                Ok(commit) if is_oid(commit) => {
                    patches.push((commit.into(), Vec::new()));
                    continue;
                }
                _ => line,
            },
        };
        if let Some((_, lines)) = patches.last_mut() {
            lines.push(kept);
        }
    }
    patches
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(commit, lines)| (commit, digest(lines, 16)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_ignores_where_the_lines_are_but_not_what_they_say() {
        let id = |place: &str, line: &str| {
            ids(format!("diff --git a/f b/f\nindex {place}\n@@ {place} @@\n+{line}\n").as_bytes())
        };
        assert_eq!(id("1", "x"), id("2", "x"));
        assert_ne!(id("1", "x"), id("1", " x"));
        assert_eq!(ids(b""), []);
    }
}
