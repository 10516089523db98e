//! Decides how a local branch stands to the remote's branch of the same name, which may be other work altogether.

use super::{Answer, History, landing, reflog};
use crate::domain::{BranchName, CommitId};

/// What the remote's branch has that the one here lacks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lacking {
    Nothing,
    /// Its own commits from before a rebase or an amend.
    Replaced,
    OthersCommits,
    /// It is other work under the same name.
    OtherWork,
}

/// A local branch, and the remote's branch of that name.
pub struct Namesakes<'a> {
    pub name: &'a BranchName,
    pub tip: &'a CommitId,
    pub pushed: &'a CommitId,
}

impl Namesakes<'_> {
    /// `bases` are the tips of the trunk and the exempt branches, and `email` is the address of this git user.
    /// `was_pushed_there` says that the local branch's record names the remote's.
    pub fn lacking(
        &self,
        history: &dyn History,
        bases: &[&CommitId],
        email: &str,
        was_pushed_there: bool,
    ) -> Answer<Lacking> {
        let Self { name, tip, pushed } = *self;
        if history.is_ancestor(pushed, tip) == Ok(true) {
            return Ok(Lacking::Nothing);
        }
        let full_name = format!("refs/heads/{name}");
        let was_here =
            history.reflog(&[&full_name], reflog::ENTRIES)?.iter().any(|entry| entry.commit == *pushed);
        if was_here {
            let is_mine = |author: &String| author.eq_ignore_ascii_case(email);
            let drops_no_colleague = history.authors_beyond(pushed, tip)?.iter().all(is_mine)
                || landing::has_arrived(history, pushed, None, tip)?;
            return Ok(if drops_no_colleague { Lacking::Replaced } else { Lacking::OtherWork });
        }
        let is_linked = was_pushed_there || history.upstream(name)? == Some(&full_name);
        let theirs = history.parents_beyond(&[pushed], bases)?;
        let shares_commits =
            history.parents_beyond(&[tip], bases)?.keys().any(|own| theirs.contains_key(own));
        Ok(if is_linked || shares_commits { Lacking::OthersCommits } else { Lacking::OtherWork })
    }

    /// Whether each has commits that the other lacks.
    pub fn have_diverged(&self, history: &dyn History) -> Answer<bool> {
        Ok(!history.is_ancestor(self.tip, self.pushed)? && !history.is_ancestor(self.pushed, self.tip)?)
    }
}
