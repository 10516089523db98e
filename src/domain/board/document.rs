//! The document as it is stored. Fields that this release does not know survive a rewrite.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Session;
use super::address::{Address, Seal};
use super::earlier::OldBoard;
use super::limits;
use super::op::Wanted;
use super::waiting::Decided;
use crate::domain::policy::is_ref_name;
use crate::domain::work::{Ending, Work};
use crate::domain::{BranchName, CloneId, CommitId, Unknown, is_default, is_oid, text};

pub const VERSION: u64 = 3;
/// The format of a seal. It differs from a board's, so that no release takes a seal for a board.
const SEALED: u64 = 4;
/// What 0.1.0 and 0.2.0 wrote.
const OLD: u64 = 1;
const OLD_SEALED: u64 = 2;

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
    /// How far each clone's operations are decided.
    #[serde(skip_serializing_if = "is_default")]
    pub decided: BTreeMap<CloneId, Decided>,
    /// The clones whose entries an earlier release wrote, and that have yet to withdraw what it published.
    #[serde(skip_serializing_if = "is_default")]
    pub unscreened: BTreeSet<CloneId>,
    /// The remote still has it in a format that an earlier release would overwrite, so the next operation must write.
    #[serde(skip_serializing_if = "is_default")]
    pub is_of_old_format: bool,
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
            OLD => serde_json::from_slice::<Versioned<OldBoard>>(bytes)
                .map_err(damaged)?
                .board
                .convert()
                .0
                .sanitised(),
            0 => Err(Unreadable::Damaged("there is no format 0".to_owned())),
            SEALED if let Ok(seal) = serde_json::from_slice::<Seal>(bytes) => seal.moved(),
            OLD_SEALED
                if let Ok(Seal { moved_to, trunk, board }) =
                    serde_json::from_slice::<Seal<OldBoard>>(bytes) =>
            {
                Seal { moved_to, trunk, board: board.convert().0 }.moved()
            }
            OLD_SEALED => Err(Unreadable::Damaged("it has the format of a seal, and is none".to_owned())),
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
        self.work.retain_mut(sanitise_work);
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
    fn moved(self) -> Result<Board, Unreadable> {
        if !is_oid(&self.trunk) {
            return Err(Unreadable::Damaged("its seal names no commit".to_owned()));
        }
        Err(Unreadable::Moved(Box::new(Seal { board: self.board.sanitised()?, ..self })))
    }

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
    /// Names and ids end up in git's arguments and on terminals, so only well-formed ones are kept.
    fn sanitise(&mut self) {
        [&mut self.name, &mut self.user, &mut self.email, &mut self.host]
            .into_iter()
            .for_each(|name| cap(name, limits::NAME));
        let because = self.end.as_mut().and_then(|end| end.because.as_mut());
        let reasons = self.declined.iter_mut().chain(because).chain(&mut self.taken);
        reasons.chain([&mut self.intent]).for_each(|words| cap(words, limits::INTENT));
        self.notices.iter_mut().for_each(|notice| cap(&mut notice.text, limits::TEXT));
        self.trunk.take_if(|trunk| !is_oid(trunk));
        self.worked_on.truncate(limits::WORK_OF_A_SESSION);
        for paths in [&mut self.paths, &mut self.except, &mut self.taken_over] {
            paths.retain(|path| is_plain(path.as_str(), limits::PATH_BYTES));
            paths.truncate(limits::CLAIMS);
        }
        self.ids.retain(|id| is_plain(id.series(), limits::INTENT) && is_plain(id.value(), limits::INTENT));
        self.ids.truncate(limits::CLAIMS);
        self.taken.truncate(limits::CLAIMS);
    }
}

/// Returns whether the record can be kept, since its names and ids end up in git's arguments.
fn sanitise_work(work: &mut Work) -> bool {
    cap(&mut work.by, limits::NAME);
    cap(&mut work.user, limits::NAME);
    work.tasks.truncate(limits::CLAIMS);
    for words in work.tasks.iter_mut().chain([&mut work.intent]) {
        cap(words, limits::INTENT);
    }
    work.paths.retain(|path| is_plain(path.as_str(), limits::PATH_BYTES));
    work.paths.truncate(limits::CLAIMS);
    work.ids.retain(|id| is_plain(&id.to_string(), limits::INTENT));
    work.ids.truncate(limits::CLAIMS);
    let seen_landed = match &work.ending {
        Some(Ending::Landed(seen_at)) => seen_at.as_ref(),
        _ => None,
    };
    let described = work.patches().into_iter().chain(&work.continued);
    let mut commits = described.flat_map(|patches| [&patches.tip, &patches.base]).chain(seen_landed);
    let mut branches = work.branch.iter().chain(work.remote_branch()).chain(work.target.branch());
    is_plain(&work.id, limits::NAME)
        && commits.all(|commit| is_oid(commit))
        && branches.all(|name| is_branch(name))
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
