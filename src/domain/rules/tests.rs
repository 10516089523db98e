//! The rules that judge a commit, over values.

use jiff::Timestamp;

use super::{judge, read_policy};
use crate::domain::board::{Board, Session, Terms, Worker};
use crate::domain::change::{FileChange, Kind};
use crate::domain::contact::Contact;
use crate::domain::facts::case::{Case, Origin};
use crate::domain::facts::identifiers::NewUse;
use crate::domain::facts::{Allowance, BoardView, Position};
use crate::domain::finding::Finding;
use crate::domain::known::Known;
use crate::domain::policy::series::Identifier;
use crate::domain::repair::Action;
use crate::domain::time::HOUR;
use crate::domain::work::{Stage, Target, Work};

/// A commit to `src/a.rs` on the branch `tax`, by the worker `me`.
struct Commit {
    policy: &'static str,
    lines: usize,
    behind: usize,
    allowance: Allowance,
    target: Target,
    board: Board,
    is_board_verified: bool,
    uses: Vec<NewUse>,
}

fn now() -> Timestamp {
    Timestamp::from_second(1_800_000_000).unwrap()
}

fn session(name: &str, paths: &[&str]) -> Session {
    Session {
        id: name.to_owned(),
        clone: name.into(),
        worktree: name.to_owned(),
        name: name.to_owned(),
        seen: now(),
        paths: paths.iter().map(|&path| path.into()).collect(),
        ..Session::default()
    }
}

impl Commit {
    fn among(sessions: Vec<Session>) -> Self {
        Self {
            policy: "",
            lines: 20,
            behind: 0,
            allowance: Allowance::None,
            target: Target::Trunk,
            board: Board { sessions, ..Board::default() },
            is_board_verified: true,
            uses: Vec::new(),
        }
    }

    fn findings(self) -> Vec<Finding> {
        let policy = read_policy(self.policy.as_bytes());
        let view = BoardView {
            is_on_base: false,
            remote: None,
            own: self.board.clone(),
            board: self.board,
            target: self.target.clone(),
            answer: if self.is_board_verified {
                Known::Observed { value: (), at: now() }
            } else {
                Known::unverified("offline")
            },
            has_state: true,
            has_written: true,
            unwritable: None,
            published: true,
            holds_by_footprint: false,
            published_seen: None,
            has_queue: false,
            lost: None,
            contact: Contact::default(),
            terms: Terms {
                only_clone: (!self.is_board_verified).then(|| "me".into()),
                ..Terms::new(&policy.board, now())
            },
            worker: Worker { id: "me".to_owned(), clone: "me".into(), ..Worker::default() },
        };
        let position = Position {
            target: Some("origin/main".to_owned()),
            behind: Known::Observed { value: self.behind, at: now() },
            allowance: self.allowance,
            update: vec![Action::Update { from: None }],
        };
        let origin = Origin { branch: Some("tax".into()), target: self.target, ..Origin::default() };
        let files = [FileChange {
            path: "src/a.rs".into(),
            kind: Kind::Modified,
            lines: Some(self.lines),
            blob: "1".to_owned(),
        }];
        let mut case = Case::new(&policy, &view, &position, &origin, &files);
        case.uses = &self.uses;
        policy.enforce(judge(&case))
    }

    fn verdict(self) -> String {
        let word = |finding: Finding| {
            format!("{} {}", if finding.refuses() { "refused" } else { "warned" }, finding.rule)
        };
        self.findings().into_iter().map(word).collect::<Vec<_>>().join(", ")
    }
}

fn announced() -> Commit {
    Commit::among(vec![session("me", &[])])
}

fn beside_a_claim() -> Commit {
    Commit::among(vec![session("me", &[]), session("other", &["src"])])
}

#[test]
fn being_behind_refuses_only_past_the_bound_and_for_a_known_target() {
    let behind = |behind, allowance| Commit { behind, allowance, ..announced() };
    assert_eq!(behind(50, Allowance::None).verdict(), "");
    assert_eq!(behind(51, Allowance::None).verdict(), "refused behind-trunk");
    assert_eq!(Commit { lines: 5, ..behind(51, Allowance::None) }.verdict(), "warned behind-trunk");
    assert_eq!(behind(51, Allowance::Saving).verdict(), "warned behind-trunk");
    assert_eq!(behind(51, Allowance::Exempt).verdict(), "");

    let unknown = behind(51, Allowance::UnknownTarget).findings();
    assert!(!unknown[0].refuses() && unknown[0].repair.is_none(), "{unknown:?}");
}

#[test]
fn unannounced_work_is_refused_with_a_repair_that_locks_nothing() {
    let alone = || Commit::among(Vec::new());
    assert_eq!(alone().verdict(), "refused not-announced");
    let start = Action::Start { intent: "tax".to_owned(), paths: Vec::new(), ids: Vec::new() };
    assert_eq!(alone().findings()[0].repair, Some(start.into()));
    assert_eq!(Commit { lines: 5, ..alone() }.verdict(), "warned not-announced");
    assert_eq!(Commit { is_board_verified: false, ..alone() }.verdict(), "warned not-announced");
    assert_eq!(Commit { policy: "[board]\nannounce = 'auto'", ..alone() }.verdict(), "");
}

#[test]
fn a_claim_refuses_while_it_is_live_verified_and_for_the_same_target() {
    assert_eq!(beside_a_claim().verdict(), "refused claim-conflict");
    assert_eq!(Commit { lines: 5, ..beside_a_claim() }.verdict(), "warned claim-conflict");
    assert_eq!(Commit { is_board_verified: false, ..beside_a_claim() }.verdict(), "warned claim-conflict");
    assert_eq!(Commit { target: Target::Branch("1.x".into()), ..beside_a_claim() }.verdict(), "");
    assert_eq!(Commit { policy: "[board]\nshared_paths = ['src']", ..beside_a_claim() }.verdict(), "");

    let mut lapsed = beside_a_claim();
    lapsed.board.sessions[1].seen = now() - 3 * HOUR;
    assert_eq!(lapsed.verdict(), "");
}

#[test]
fn only_a_session_that_claims_paths_is_told_when_it_leaves_them() {
    assert_eq!(announced().verdict(), "");
    assert_eq!(Commit::among(vec![session("me", &["src"])]).verdict(), "");
    assert_eq!(Commit::among(vec![session("me", &["docs"])]).verdict(), "warned unclaimed-path");
}

#[test]
fn a_number_must_be_reserved_and_by_nobody_else() {
    let id = Identifier::new("adr", "7");
    let numbered = || {
        let new = NewUse {
            id: id.clone(),
            bearer: "src/a.rs".into(),
            is_tag: false,
            taken_by: None,
            is_on_trunk: false,
        };
        Commit { uses: vec![new], ..announced() }
    };
    assert_eq!(numbered().verdict(), "refused identifier-unannounced");

    let mut reserved = numbered();
    reserved.board.sessions[0].ids.push(id.clone());
    assert_eq!(reserved.verdict(), "");

    let mut in_review = numbered();
    let theirs = Work {
        session: "other".to_owned(),
        stage: Stage::InReview,
        at: now(),
        ids: vec![id.clone()],
        ..Work::default()
    };
    in_review.board.work.push(theirs);
    assert_eq!(in_review.verdict(), "refused identifier-taken");
}
