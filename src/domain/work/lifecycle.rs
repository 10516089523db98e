//! Where a session's work stands, and how it goes from one state to the next.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Patches;
use crate::domain::path::RepoPath;
use crate::domain::{CommitId, is_default, is_oid};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub enum Lifecycle {
    /// `spent` is work of the branch that had landed before the session began, and so does not end it.
    Open { patches: Option<Patches>, spent: Option<CommitId> },
    /// The session has ended, and its work has yet to land. `touched` is what that changed outside its claims.
    Finished { end: End, patches: Option<Patches>, touched: Vec<RepoPath> },
    /// Nothing is left to land. After a fast-forward only `landed` shows whose work that commit was.
    Settled { end: End, landed: Option<CommitId> },
}

#[derive(Debug, Clone, PartialEq)]
pub struct End {
    pub at: Timestamp,
    /// Why, if not by `finish`.
    pub because: Option<String>,
}

impl Default for Lifecycle {
    fn default() -> Self {
        Self::Open { patches: None, spent: None }
    }
}

impl Lifecycle {
    pub fn end(&self) -> Option<&End> {
        match self {
            Self::Open { .. } => None,
            Self::Finished { end, .. } | Self::Settled { end, .. } => Some(end),
        }
    }

    pub fn because(&self) -> Option<&String> {
        self.end()?.because.as_ref()
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Settled { .. })
    }

    pub fn patches(&self) -> Option<&Patches> {
        match self {
            Self::Open { patches, .. } | Self::Finished { patches, .. } => patches.as_ref(),
            Self::Settled { .. } => None,
        }
    }

    /// The last commit that is known to have been its work.
    pub fn tip(&self) -> Option<&CommitId> {
        match self {
            Self::Settled { landed, .. } => landed.as_ref(),
            _ => self.patches().map(|patches| &patches.tip),
        }
    }

    pub fn touched(&self) -> &[RepoPath] {
        if let Self::Finished { touched, .. } = self { touched } else { &[] }
    }

    pub fn describe(&mut self, described: Option<Patches>) {
        if let Self::Open { patches, .. } | Self::Finished { patches, .. } = self {
            *patches = described;
        }
    }

    pub fn finish(&mut self, end: End, touched: Vec<RepoPath>) {
        if let Self::Open { patches, .. } = self {
            *self = Self::Finished { end, patches: patches.take(), touched };
        }
    }

    pub fn settle(&mut self, has_landed: bool) {
        if let Self::Finished { end, patches, .. } = self {
            let landed = patches.take().filter(|patches| has_landed && patches.tip != patches.base);
            *self = Self::Settled { end: end.clone(), landed: landed.map(|patches| patches.tip) };
        }
    }
}

/// The fields of format 1.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    #[serde(skip_serializing_if = "is_default")]
    spent: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    work: Option<Patches>,
    #[serde(skip_serializing_if = "is_default")]
    landed: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    touched: Vec<RepoPath>,
    #[serde(skip_serializing_if = "is_default")]
    finished: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    ended_because: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    settled: bool,
}

impl From<Stored> for Lifecycle {
    /// Ids end up in git's arguments, so only well-formed ones are kept.
    fn from(stored: Stored) -> Self {
        let [spent, landed] =
            [stored.spent, stored.landed].map(|commit| commit.filter(|commit| is_oid(commit)));
        let patches = stored.work.filter(|work| is_oid(&work.tip) && is_oid(&work.base));
        match stored.finished.map(|at| End { at, because: stored.ended_because }) {
            None => Self::Open { patches, spent },
            Some(end) if stored.settled => Self::Settled { end, landed },
            Some(end) => Self::Finished { end, patches, touched: stored.touched },
        }
    }
}

impl From<Lifecycle> for Stored {
    fn from(life: Lifecycle) -> Self {
        let ended = Self {
            finished: life.end().map(|end| end.at),
            ended_because: life.because().cloned(),
            ..Self::default()
        };
        match life {
            Lifecycle::Open { patches, spent } => Self { work: patches, spent, ..ended },
            Lifecycle::Finished { patches, touched, .. } => Self { work: patches, touched, ..ended },
            Lifecycle::Settled { landed, .. } => Self { settled: true, landed, ..ended },
        }
    }
}
