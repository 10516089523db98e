//! Several ledgers against one remote, with every step interleaved at random.
//!
//! Each case has `OPERATIONS` of them. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

use std::collections::BTreeMap;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::domain::board::holders::{Holdings, Standing};
use crate::domain::board::waiting::Waiting;
use crate::domain::work::Target;
use crate::domain::{CloneId, CommitId};

const OPERATIONS: usize = 50;
const PATHS: [&str; 6] = ["src", "src/a.rs", "src/b", "src/b/c.rs", "app", "apps"];
const SKEWS: [i64; 4] = [0, 3600, -3600, 0];

/// The worker of each clone that only reserves numbers, each in a series of its own, so that they can be counted.
const COUNTER: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Disaster {
    None,
    /// The board's ref is rewound or deleted.
    Board,
    /// A clone's files are deleted.
    Ledger,
}

/// A push on its way. It may arrive long after its publisher has died.
struct Push {
    clone: usize,
    batch: String,
    base: Option<CommitId>,
    board: Board,
    list: Option<Vec<u8>>,
    listed: Vec<String>,
    is_awaited: bool,
}

#[derive(Default, Clone)]
struct Member {
    ledger: Ledger,
    lists: CloneLists,
    /// Operations whose caller waits, and edits whose caller was told to try again.
    awaited: BTreeMap<String, Edit>,
    to_repeat: Vec<Edit>,
}

struct World {
    random: Rng,
    /// Every board that the ref has held. The first stands for its absence.
    history: Vec<Board>,
    /// The way from there to the present one.
    line: Vec<usize>,
    tip: usize,
    refs: BTreeMap<CloneId, Vec<u8>>,
    members: Vec<Member>,
    pushes: Vec<Push>,
    elapsed: i64,
    serial: usize,
    /// Each series that was asked for.
    counted: Vec<String>,
    acknowledged: Vec<Wanted>,
    decided_by_others: usize,
}

impl World {
    fn terms(&self, clone: usize) -> Terms {
        Terms {
            corrections: self.members[clone].ledger.corrections.clone(),
            ..terms(self.elapsed + SKEWS[clone])
        }
    }

    fn commit(&self) -> Option<CommitId> {
        (self.tip > 0).then(|| self.tip.to_string().into())
    }

    fn enqueue(&mut self, clone: usize, worker: usize, edit: Edit) -> String {
        self.serial += 1;
        let terms = self.terms(clone);
        let member = &mut self.members[clone];
        let mut op = op(self.serial, clone, worker, edit.clone(), &terms);
        // Half of the heartbeats are commits, which move the worker's task and numbers to one of its branches.
        if matches!(edit, Edit::Heartbeat { .. }) && self.random.bool() {
            let view = member.ledger.view(&terms);
            let numbers = view.open_session(&op.worker.id).map(|session| session.ids.clone());
            op = committing(op, ["a", "b", "c"][self.random.usize(..3)], numbers.unwrap_or_default());
        }
        let id = member.ledger.enqueue(op, &terms);
        member.awaited.insert(id.clone(), edit);
        id
    }

    fn operate(&mut self, clone: usize) {
        let path = PATHS[self.random.usize(..PATHS.len())];
        let wanted = vec![Wanted::Path(path.into())];
        let edit = match self.random.u8(..24) {
            0..=4 => start(path),
            5 => Edit::Claim(Claim { wanted, take_over: Some("why".to_owned()), ..Claim::default() }),
            6 => Edit::Release(wanted),
            7 | 8 => next_number(),
            9 => Edit::Take { item: "T-1".to_owned(), is_task: true, intent: None, take_over: None },
            10 | 20.. => Edit::Heartbeat { renew: true },
            11 => finish(),
            12 | 13 => {
                Edit::Ask { text: self.serial.to_string(), to: None, review: None, person: None, tip: None }
            }
            _ => {
                let series = format!("s{}", self.serial);
                let next = Next { first: Identifier::new(&series, "1"), highest: None, whole: false };
                self.counted.push(series);
                self.enqueue(clone, COUNTER, Edit::Claim(Claim { next: Some(next), ..Claim::default() }));
                return;
            }
        };
        let worker = self.random.usize(..COUNTER);
        let id = self.enqueue(clone, worker, edit);
        if self.random.u8(..6) == 0 {
            self.go_offline(clone, &id);
        }
    }

    fn go_offline(&mut self, clone: usize, id: &str) {
        let terms = Terms { only_clone: Some(clone.to_string().into()), ..self.terms(clone) };
        self.members[clone].awaited.remove(id);
        self.members[clone].ledger.decide_provisionally(id, &terms);
    }

    /// A caller runs out of time, or hears that the remote has gone.
    fn give_up(&mut self, clone: usize) {
        let now = self.terms(clone).now;
        let member = &mut self.members[clone];
        let Some((id, edit)) = self.random.choice(member.awaited.clone()) else { return };
        // No caller waits for hours.
        if member.ledger.queue.iter().any(|op| op.id == id && op.at != now) {
            return;
        }
        if series_of(&edit).is_some() {
            member.ledger.abandon(&id);
            member.awaited.remove(&id);
            member.to_repeat.push(edit);
        } else {
            self.go_offline(clone, &id);
        }
    }

    /// An outcome waits only so long for the command to be run again, so time does not pass before that.
    fn repeat(&mut self, clone: usize) {
        for edit in std::mem::take(&mut self.members[clone].to_repeat) {
            self.enqueue(clone, COUNTER, edit);
        }
        self.deliver(clone);
    }

    fn deliver(&mut self, clone: usize) {
        let member = &mut self.members[clone];
        for (id, outcome) in member.ledger.collect_awaited() {
            let edit = member.awaited.remove(&id);
            if edit.is_some_and(|edit| series_of(&edit).is_some() || matches!(edit, Edit::Ask { .. })) {
                self.acknowledged.extend(outcome.into_iter().flatten());
            }
        }
    }

    /// The refs of one fetch need not be of one moment.
    fn read(&mut self, clone: usize, with_lists: bool) {
        let (terms, commit) = (self.terms(clone), self.commit());
        let member = &mut self.members[clone];
        member.ledger.receive(self.history[self.tip].clone(), commit, &clone.to_string().into(), &terms);
        if with_lists {
            let decoded = |(owner, bytes): (&CloneId, &Vec<u8>)| {
                (owner.clone(), Some(Waiting::decode(bytes, owner).unwrap()))
            };
            member.lists = self.refs.iter().map(decoded).collect();
        }
        self.deliver(clone);
    }

    fn draft(&mut self, clone: usize, is_fresh: bool) {
        self.serial += 1;
        let (terms, name, batch) = (self.terms(clone), clone.to_string().into(), format!("b{}", self.serial));
        let Member { ledger, lists, .. } = &mut self.members[clone];
        if let Draft::Push(board) = ledger.draft(&name, &batch, is_fresh, lists, &terms) {
            let listed = ledger.publish(&name, terms.now);
            let (base, list) = (ledger.commit.clone(), ledger.waiting().map(Waiting::encode));
            self.pushes.push(Push { clone, batch, base, board: *board, list, listed, is_awaited: true });
        }
        self.deliver(clone);
    }

    fn crash(&mut self, clone: usize) {
        self.pushes.iter_mut().filter(|push| push.clone == clone).for_each(|push| push.is_awaited = false);
    }

    fn arrive(&mut self, place: usize, is_reliable: bool) {
        let push = self.pushes.remove(place);
        let mut happens = |times_in_ten| is_reliable || self.random.u8(..10) < times_in_ten;
        let (is_sent, is_carried, is_answered) = (happens(9), happens(9), happens(7) && push.is_awaited);
        let has_landed = is_sent && push.base == self.commit();
        if let Some(list) = push.list.filter(|_| is_carried) {
            self.refs.insert(push.clone.to_string().into(), list);
        }
        let terms = self.terms(push.clone);
        if has_landed {
            let has_moved = |(clone, decided): &(&CloneId, &Decided)| {
                **clone != push.clone.to_string().as_str()
                    && self.history[self.tip].decided.get(*clone) != Some(decided)
            };
            self.decided_by_others += push.board.decided.iter().filter(has_moved).count();
            self.history.push(Board::decode(&push.board.encode().unwrap()).unwrap());
            self.line.push(std::mem::replace(&mut self.tip, self.history.len() - 1));
            assert_one_holder(&self.history[self.tip], &terms);
        }
        if is_answered {
            let commit = self.commit();
            let ledger = &mut self.members[push.clone].ledger;
            if !is_carried {
                ledger.unpublish(&push.listed);
            }
            match has_landed {
                true => ledger.confirm(push.board, commit, &push.clone.to_string().into(), &terms),
                false => ledger.withdraw(&push.batch),
            }
            self.deliver(push.clone);
        }
    }

    fn strike(&mut self, clone: usize, disaster: Disaster) {
        match disaster {
            Disaster::None => {}
            Disaster::Board => {
                let kept = self.line.len().saturating_sub(self.random.usize(1..5).pow(2));
                self.tip = self.line.drain(kept..).next().unwrap_or(0);
            }
            Disaster::Ledger => {
                self.crash(clone);
                self.members[clone] = Member::default();
                self.read(clone, false);
            }
        }
    }

    /// With no more faults, each clone publishes all that it has.
    fn settle(&mut self) {
        while !self.pushes.is_empty() {
            self.arrive(0, true);
        }
        for clone in (0..SKEWS.len()).cycle().take(3 * SKEWS.len()) {
            self.repeat(clone);
            self.read(clone, true);
            self.draft(clone, true);
            if !self.pushes.is_empty() {
                self.arrive(0, true);
            }
        }
        assert!(
            self.members.iter().all(|member| member.ledger.queue.is_empty() && member.awaited.is_empty())
        );
    }
}

fn series_of(edit: &Edit) -> Option<&str> {
    let Edit::Claim(Claim { next: Some(next), .. }) = edit else { return None };
    Some(next.first.series()).filter(|series| *series != "adr")
}

/// Returns how often a clone decided for another.
fn run(seed: u64, disaster: Disaster) -> usize {
    let mut world = World {
        random: Rng::with_seed(seed),
        history: vec![Board::default()],
        line: Vec::new(),
        tip: 0,
        refs: BTreeMap::new(),
        members: vec![Member::default(); SKEWS.len()],
        pushes: Vec::new(),
        elapsed: 0,
        serial: 0,
        counted: Vec::new(),
        acknowledged: Vec::new(),
        decided_by_others: 0,
    };
    for clone in 0..SKEWS.len() {
        world.enqueue(clone, COUNTER, Edit::Start { intent: "count".to_owned(), claim: Claim::default() });
    }
    let mut left = OPERATIONS;
    while left > 0 {
        let clone = world.random.usize(..SKEWS.len());
        let is_pushing = world.pushes.iter().any(|push| push.clone == clone && push.is_awaited);
        match world.random.u8(..100) {
            0..12 => {
                world.operate(clone);
                left -= 1;
            }
            12..38 if !is_pushing => {
                let with_lists = world.random.u8(..5) > 0;
                world.read(clone, with_lists)
            }
            38..60 if !is_pushing => world.draft(clone, false),
            60..86 if !world.pushes.is_empty() => {
                let place = world.random.usize(..world.pushes.len());
                world.arrive(place, false)
            }
            86..88 => world.crash(clone),
            88..92 => world.give_up(clone),
            92..95 => world.repeat(clone),
            95 => {
                (0..SKEWS.len()).for_each(|clone| world.repeat(clone));
                world.elapsed += world.random.i64(0..9000);
            }
            96 => drop(world.refs.remove(clone.to_string().as_str())),
            97 => world.strike(clone, disaster),
            _ => {}
        }
    }
    world.settle();
    let board = &world.history[world.tip];
    let ids = board
        .sessions
        .iter()
        .flat_map(|session| &session.ids)
        .chain(board.work.iter().flat_map(|work| &work.ids));
    let ids = ids.cloned().map(Wanted::Id);
    let held: Vec<Wanted> = ids.chain(board.items.iter().map(|item| Wanted::Item(item.id.clone()))).collect();
    for one in &world.acknowledged {
        assert!(held.contains(one), "{one} was acknowledged, and is lost");
    }
    for series in &world.counted {
        let times = held.iter().filter(|one| one.id().is_some_and(|id| id.series() == series)).count();
        // What a disaster takes before anybody is told of it may stay lost.
        assert!(times == 1 || times == 0 && disaster != Disaster::None, "{series} was applied {times} times");
    }
    world.decided_by_others
}

fn assert_one_holder(board: &Board, terms: &Terms) {
    for path in PATHS {
        let covers = |session: &&Session| session.is_open() && session.covers(&path.into(), &Target::Trunk);
        assert!(board.sessions.iter().filter(covers).count() <= 1, "{path} has two holders: {board:#?}");
    }
    let of_sessions = board.sessions.iter().flat_map(|session| &session.ids);
    let numbers = of_sessions.chain(board.work.iter().flat_map(|work| &work.ids)).cloned().map(Wanted::Id);
    let holdings = Holdings::new(board, terms);
    for wanted in numbers.chain([Wanted::Item("T-1".to_owned())]) {
        let mut holds = holdings.holders(&wanted, &Target::Trunk);
        holds.retain(|hold| hold.standing != Standing::Lapsed);
        let has_one_holder = holds.iter().all(|hold| hold.worker() == holds[0].worker());
        assert!(has_one_holder, "{wanted} has two holders: {board:#?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::with_cases(150)
    })]

    #[test]
    fn each_operation_is_applied_once_and_gives_one_holder(
        seed: u64,
        disaster in prop::sample::select(&[Disaster::None, Disaster::Board, Disaster::Ledger][..]),
    ) {
        run(seed, disaster);
    }
}

#[test]
fn a_push_that_arrives_after_a_rewind_is_applied_once() {
    run(837315710084828573, Disaster::Board);
}

#[test]
fn clones_do_decide_for_each_other_in_these_runs() {
    let decisions: usize = (0..10).map(|seed| run(seed, Disaster::None)).sum();
    assert!(decisions >= 30, "{decisions}");
}
