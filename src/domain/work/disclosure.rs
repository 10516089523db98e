//! How much others may see of work that is not on the remote.

use super::Details;
use super::details::Consent;
use crate::domain::policy::Publish;

/// Each level adds to the one before it. None of them includes anything that is computed from content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disclosure {
    /// Only the numbers that it has reserved, and what the worker types.
    #[default]
    Nothing,
    /// The person, the work's id and target, and the changed lines of files that the remote has.
    Ranges,
    /// The names of the branch and of the session.
    Named,
    /// The names of new files, and of the host.
    All,
}

impl Disclosure {
    /// `setting` is the strictest of those that apply to the work's branch.
    pub fn of(details: &Details, setting: Publish) -> Self {
        let is_name_pushed =
            details.pushed.as_ref().is_some_and(|push| Some(&push.branch) == details.branch());
        match (setting, details.consent) {
            (Publish::Off, _) | (_, Consent::Withdrawn) => Self::Nothing,
            (Publish::Names, _) => Self::All,
            (Publish::On, Consent::Given) => Self::Named,
            (Publish::On, Consent::None) if is_name_pushed => Self::Named,
            (Publish::On, Consent::None) => Self::Ranges,
        }
    }
}
