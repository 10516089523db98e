//! Decides how a local branch stands to the remote's branch of the same name, which may be other work altogether.

use super::{Answer, History, landing, reflog};
use crate::domain::{BranchName, CommitId};

/// What the remote's branch has that the one here lacks.
#[derive(Debug, Clone, PartialEq)]
pub enum Lacking {
    Nothing,
    /// Its own commits from before a rebase or an amend.
    Replaced,
    OthersCommits,
    /// As `OthersCommits`, and a forced push has taken commits off it that the one here still has, up to this one.
    OthersRewrite(CommitId),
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
    /// `was_pushed_there` says that the local branch's record names the remote's. `once_there` is the newest of its
    /// commits that the remote's is known to have had.
    pub fn lacking(
        &self,
        history: &dyn History,
        bases: &[&CommitId],
        email: &str,
        was_pushed_there: bool,
        once_there: Option<&CommitId>,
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
        if !is_linked && !shares_commits {
            return Ok(Lacking::OtherWork);
        }
        let dropped = once_there.filter(|commit| history.is_ancestor(commit, pushed) == Ok(false));
        Ok(dropped.cloned().map_or(Lacking::OthersCommits, Lacking::OthersRewrite))
    }

    /// Whether each has commits that the other lacks.
    pub fn have_diverged(&self, history: &dyn History) -> Answer<bool> {
        Ok(!history.is_ancestor(self.tip, self.pushed)? && !history.is_ancestor(self.pushed, self.tip)?)
    }
}
