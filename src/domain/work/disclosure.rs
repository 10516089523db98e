//! How much of a piece of unpushed work may go to the remote.

/// Each level publishes all that the one before it does. None publishes content, or anything computed from content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disclosure {
    #[default]
    Nothing,
    /// The person, the work's id, and the changed ranges of lines in files that the remote has.
    #[allow(dead_code, reason = "no setting chooses this level yet")]
    Ranges,
    /// Also the names of the branch and the session.
    Named,
    /// Also the names of new files.
    All,
}
