use fastrand::Rng;
use jiff::Timestamp;
use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::{First, Identity, Order, Rank};

fn rank(name: &str, began: i64) -> Rank {
    Rank { began, identity: Identity::Named(name.to_owned()), ..Rank::default() }
}

fn unstacked(ranks: &[Rank]) -> Order {
    Order::new(ranks.to_vec(), &vec![Vec::new(); ranks.len()])
}

fn sorted(order: &Order) -> Vec<usize> {
    let mut places: Vec<usize> = (0..order.ranks.len()).collect();
    places.sort_by_key(|&place| order.key(place));
    places
}

#[test]
fn active_work_goes_first_then_pushed_work_then_older_work() {
    let order = unstacked(&[
        Rank { is_idle: true, ..rank("idle", 1) },
        Rank { is_unpushed: true, ..rank("unpushed", 2) },
        rank("b", 4),
        rank("a", 4),
        rank("old", 3),
    ]);
    assert_eq!(sorted(&order), [4, 3, 2, 1, 0]);
}

#[test]
fn work_is_never_idle_to_its_own_worker() {
    let order = unstacked(&[Rank { is_idle: true, ..rank("old", 1) }, rank("new", 2)]);
    assert_eq!(order.first_for_worker(0, 1), First::Ours);
    assert_eq!(order.first_for_worker(1, 0), First::Ours);
    assert_eq!(order.first_for_onlooker(0, 1), First::Theirs);
}

#[test]
fn a_stack_has_the_place_of_its_best_member_with_parents_first() {
    let ranks = vec![rank("child", 1), rank("other", 2), rank("parent", 3)];
    let order = Order::new(ranks, &[vec![2], Vec::new(), Vec::new()]);
    assert_eq!(sorted(&order), [2, 0, 1]);
    assert_eq!(order.first_for_worker(0, 2), First::Theirs);
    assert_eq!(order.first_for_worker(2, 0), First::Ours);
    assert_eq!(order.first_for_worker(2, 1), First::Ours);
}

/// The ranks that a piece of work has had, the present one last.
fn history(random: &mut Rng, number: usize) -> Vec<Rank> {
    let name = format!("{}-{number}", random.lowercase());
    let mut rank = Rank { is_unpushed: true, ..rank(&name, random.i64(0..4)) };
    let mut history = vec![rank.clone()];
    for _ in 0..random.usize(0..4) {
        match random.usize(0..3) {
            0 => rank.is_unpushed = false,
            1 => rank.began -= 1,
            _ => rank.identity = Identity::Recorded(Timestamp::UNIX_EPOCH, number.to_string().into()),
        }
        history.push(rank.clone());
    }
    history
}

#[test]
fn with_fresh_views_both_workers_name_the_same_one() {
    for seed in 0..1_000 {
        let random = &mut Rng::with_seed(seed);
        let order = unstacked(&[0, 1].map(|number| history(random, number).pop().unwrap()));
        assert_ne!(order.first_for_worker(0, 1), order.first_for_worker(1, 0), "seed {seed}");
        assert_eq!(order.first_for_worker(0, 1), order.first_for_onlooker(0, 1), "seed {seed}");
    }
}

#[test]
fn stale_views_never_make_a_circle_of_waiting() {
    let mut wait_count = 0;
    for seed in 0..20_000 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(2..8);
        let histories: Vec<Vec<Rank>> = (0..count).map(|number| history(random, number)).collect();
        let mut parents = vec![Vec::new(); count];
        for (child, parents) in parents.iter_mut().enumerate().skip(1) {
            if random.usize(0..3) == 0 {
                parents.push(random.usize(0..child));
            }
        }
        let mut waits = Vec::new();
        for ours in 0..count {
            let mut view = Vec::new();
            for (place, history) in histories.iter().enumerate() {
                let moment = if place == ours { history.len() - 1 } else { random.usize(0..history.len()) };
                view.push(Rank { is_idle: random.usize(0..5) == 0, ..history[moment].clone() });
            }
            let order = Order::new(view, &parents);
            for theirs in (0..count).filter(|&theirs| theirs != ours) {
                if order.first_for_worker(ours, theirs) == First::Theirs {
                    waits.push((ours as u32, theirs as u32));
                }
            }
        }
        wait_count += waits.len();
        assert!(!is_cyclic_directed(&DiGraph::<(), ()>::from_edges(&waits)), "seed {seed}: {waits:?}");
    }
    assert!(wait_count > 20_000, "only {wait_count} workers ever waited");
}
