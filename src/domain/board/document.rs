//! The document as it is stored. Fields that this release does not know survive a rewrite.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::address::{Address, Seal};
use super::limits;
use super::op::Wanted;
use super::waiting::Decided;
use super::work::Work;
use crate::domain::path::RepoPath;
use crate::domain::policy::is_ref_name;
use crate::domain::policy::series::Identifier;
use crate::domain::work::Lifecycle;
use crate::domain::{BranchName, CloneId, CommitId, Unknown, is_default, is_oid, text};

pub const VERSION: u64 = 1;
/// The format of a seal, which 0.1.0 takes for a newer board and so leaves alone.
const SEALED: u64 = 2;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Board {
    pub sessions: Vec<Session>,
    pub items: Vec<Item>,
    pub receipts: Vec<Receipt>,
    pub clones: BTreeMap<CloneId, Mark>,
    #[serde(skip_serializing_if = "is_default")]
    pub work: Vec<Work>,
    /// The addresses whose entries have been taken in.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_from: Vec<Address>,
    /// Tells this board from one that is made anew at the same place.
    #[serde(skip_serializing_if = "is_default")]
    pub generation: String,
    /// By clone. Not in its mark, which 0.1.0 prunes.
    #[serde(skip_serializing_if = "is_default")]
    pub decided: BTreeMap<CloneId, Decided>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A worker's announcement. Once finished it is a record, which covers the work until that lands.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub id: String,
    pub clone: CloneId,
    pub worktree: String,
    pub name: String,
    pub user: String,
    #[serde(skip_serializing_if = "is_default")]
    pub email: String,
    pub host: String,
    pub intent: String,
    pub started: Timestamp,
    pub seen: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<BranchName>,
    #[serde(skip_serializing_if = "is_default")]
    pub earlier_branches: Vec<BranchName>,
    #[serde(skip_serializing_if = "is_default")]
    pub mcp: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub fell_back: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub behind: Option<usize>,
    /// The commit of the trunk that `behind` was counted from.
    #[serde(skip_serializing_if = "is_default")]
    pub trunk: Option<CommitId>,
    #[serde(skip_serializing_if = "is_default")]
    pub late: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<RepoPath>,
    /// What was taken from it within those folders.
    #[serde(skip_serializing_if = "is_default")]
    pub except: Vec<RepoPath>,
    /// What it claimed by take-over. No collision there refuses it.
    #[serde(skip_serializing_if = "is_default")]
    pub taken_over: Vec<RepoPath>,
    /// The branches that a claim is for, unless that is the trunk alone. 0.1.0 writes none, and its claims are for all.
    #[serde(skip_serializing_if = "is_default")]
    pub targets: Option<BTreeMap<RepoPath, BTreeSet<String>>>,
    #[serde(skip_serializing_if = "is_default")]
    pub ids: Vec<Identifier>,
    /// Asks, reviews and tasks.
    #[serde(skip_serializing_if = "is_default")]
    pub taken: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub declined: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub notices: Vec<Notice>,
    #[serde(flatten)]
    pub life: Lifecycle,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Something that happened to a session while its worker was not looking.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    pub at: Timestamp,
    pub text: String,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// An ask; with `offered` a handover; else, with `branch`, a request for review.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub id: String,
    pub session: String,
    pub clone: CloneId,
    pub from: String,
    pub text: String,
    pub at: Timestamp,
    #[serde(skip_serializing_if = "is_default")]
    pub to: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<BranchName>,
    #[serde(skip_serializing_if = "is_default")]
    pub answers: Vec<ItemAnswer>,
    /// The person who asks, and the one who is asked in whichever session.
    #[serde(skip_serializing_if = "is_default")]
    pub user: String,
    #[serde(skip_serializing_if = "is_default")]
    pub person: Option<String>,
    /// The commit to be reviewed.
    #[serde(skip_serializing_if = "is_default")]
    pub tip: Option<CommitId>,
    /// What a handover moves.
    #[serde(skip_serializing_if = "is_default")]
    pub offered: Option<Vec<Wanted>>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ItemAnswer {
    pub clone: CloneId,
    pub from: String,
    pub text: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// The gate passed on exactly this commit, in a clean tree.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub commit: CommitId,
    pub branch: Option<BranchName>,
    pub clone: CloneId,
    pub by: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// A clone's last write. `batch` tells it whether a push that reported failure landed, and a `writes` lower
/// than it remembers tells it that the board was lost or rewound.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub writes: u64,
    pub batch: String,
    pub at: Timestamp,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("the board has format {0}, and this release reads format {VERSION}; upgrade majordomus")]
    Newer(u64),
    #[error("the board has moved to {}", .0.moved_to)]
    Moved(Box<Seal>),
    #[error("the board is larger than the limit of {} MiB", limits::DOCUMENT_BYTES >> 20)]
    Huge,
    #[error("the board is damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Versioned<B> {
    version: u64,
    #[serde(flatten)]
    board: B,
}

impl Board {
    /// Reads what came from the remote, which anyone who can push may have written.
    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        if bytes.len() > limits::DOCUMENT_BYTES {
            return Err(Unreadable::Huge);
        }
        let damaged = |error: serde_json::Error| Unreadable::Damaged(text::clean(&error.to_string(), 120));
        match serde_json::from_slice::<Header>(bytes).map_err(damaged)?.version {
            VERSION => serde_json::from_slice::<Versioned<Self>>(bytes).map_err(damaged)?.board.sanitised(),
            0 => Err(Unreadable::Damaged("there is no format 0".to_owned())),
            SEALED
                if let Ok(seal) = serde_json::from_slice::<Seal>(bytes)
                    && is_oid(&seal.trunk) =>
            {
                Err(Unreadable::Moved(Box::new(Seal { board: seal.board.sanitised()?, ..seal })))
            }
            newer => Err(Unreadable::Newer(newer)),
        }
    }

    fn sanitised(mut self) -> Result<Self, Unreadable> {
        if self.sessions.len() > 2 * limits::SESSIONS
            || self.items.len() > 2 * limits::ITEMS
            || self.work.len() > 2 * limits::WORK
        {
            return Err(Unreadable::Damaged("it has more entries than the limits allow".to_owned()));
        }
        self.sessions.iter_mut().for_each(Session::sanitise);
        self.items.iter_mut().for_each(Item::sanitise);
        self.work.retain_mut(Work::sanitise);
        self.decided.values_mut().for_each(Decided::sanitise);
        self.receipts.retain(|receipt| is_oid(&receipt.commit));
        self.receipts.iter_mut().for_each(|receipt| cap(&mut receipt.by, limits::NAME));
        Ok(self)
    }

    pub fn encode(&self) -> Result<Vec<u8>, Unreadable> {
        encode(VERSION, self)
    }

    pub fn open_session(&self, id: &str) -> Option<&Session> {
        self.sessions.iter().find(|session| session.id == id && session.is_open())
    }

    pub fn item(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.id.eq_ignore_ascii_case(id))
    }
}

impl Seal {
    pub fn encode(&self) -> Result<Vec<u8>, Unreadable> {
        encode(SEALED, self)
    }
}

fn encode(version: u64, board: impl Serialize) -> Result<Vec<u8>, Unreadable> {
    match serde_json::to_vec(&Versioned { version, board }) {
        Ok(bytes) if bytes.len() <= limits::DOCUMENT_BYTES => Ok(bytes),
        Ok(_) => Err(Unreadable::Huge),
        Err(error) => Err(Unreadable::Damaged(error.to_string())),
    }
}

pub(super) fn cap(words: &mut String, limit: usize) {
    *words = text::clean(words, limit);
}

impl Session {
    pub fn is_open(&self) -> bool {
        self.life.end().is_none()
    }

    /// Finished, with work that has not landed.
    pub fn awaits_landing(&self) -> bool {
        // Of a deleted branch that was never described, nobody can tell.
        matches!(&self.life, Lifecycle::Finished { patches, .. } if self.branch.is_some() || patches.is_some())
    }

    pub fn has_worked_on(&self, branch: &BranchName) -> bool {
        self.branch.iter().chain(&self.earlier_branches).any(|own| own == branch)
    }

    /// False if 0.1.0 began it.
    pub fn knows_work(&self) -> bool {
        self.targets.is_some()
    }

    pub fn holds_work(&self) -> bool {
        !self.paths.is_empty() || !self.ids.is_empty() || !self.taken.is_empty()
    }

    pub fn tell(&mut self, at: Timestamp, text: String) {
        const KEPT: usize = 5;
        self.notices.push(Notice { at, text, ..Notice::default() });
        self.notices.drain(..self.notices.len().saturating_sub(KEPT));
    }

    /// Names and ids end up in git's arguments and on terminals, so only well-formed ones are kept.
    fn sanitise(&mut self) {
        [&mut self.name, &mut self.user, &mut self.email, &mut self.host]
            .into_iter()
            .for_each(|name| cap(name, limits::NAME));
        let (because, touched) = match &mut self.life {
            Lifecycle::Open { .. } => (None, None),
            Lifecycle::Finished { end, touched, .. } => (end.because.as_mut(), Some(touched)),
            Lifecycle::Settled { end, .. } => (end.because.as_mut(), None),
        };
        let reasons = self.declined.iter_mut().chain(because).chain(&mut self.taken);
        reasons.chain([&mut self.intent]).for_each(|words| cap(words, limits::INTENT));
        self.notices.iter_mut().for_each(|notice| cap(&mut notice.text, limits::TEXT));
        self.trunk.take_if(|trunk| !is_oid(trunk));
        self.branch.take_if(|branch| !is_branch(branch));
        self.earlier_branches.retain(|branch| is_branch(branch));
        for paths in touched.into_iter().chain([&mut self.paths, &mut self.except, &mut self.taken_over]) {
            paths.retain(|path| is_plain(path.as_str(), limits::PATH_BYTES));
            paths.truncate(limits::CLAIMS);
        }
        self.ids.retain(|id| is_plain(id.series(), limits::INTENT) && is_plain(id.value(), limits::INTENT));
        self.ids.truncate(limits::CLAIMS);
        self.taken.truncate(limits::CLAIMS);
    }
}

impl Item {
    pub fn is_handover(&self) -> bool {
        self.offered.is_some()
    }
    fn sanitise(&mut self) {
        [&mut self.id, &mut self.from, &mut self.user]
            .into_iter()
            .chain(&mut self.to)
            .chain(&mut self.person)
            .for_each(|name| cap(name, limits::NAME));
        cap(&mut self.text, limits::TEXT);
        self.tip.take_if(|tip| !is_oid(tip));
        self.offered
            .iter_mut()
            .for_each(|offered| offered.retain(|claim| is_plain(&claim.to_string(), limits::PATH_BYTES)));
        self.branch.take_if(|branch| !is_branch(branch));
        for answer in &mut self.answers {
            cap(&mut answer.from, limits::NAME);
            cap(&mut answer.text, limits::TEXT);
        }
    }
}

pub(super) fn is_plain(words: &str, limit: usize) -> bool {
    !words.is_empty() && words.len() <= limit && !words.contains(text::is_unsafe)
}

pub(super) fn is_branch(name: &str) -> bool {
    is_ref_name(name) && is_plain(name, limits::PATH_BYTES)
}
