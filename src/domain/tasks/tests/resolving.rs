use super::super::introduced;
use super::{corpus, plan, ready, warned};

fn waits(id: &str, on: &str) -> String {
    format!("id: {id} | status: wait | blocking_reason: x | depends_on: [{on}]")
}

#[test]
fn the_nearest_scope_that_knows_an_id_decides() {
    let corpus = corpus(&[
        ("a.md", plan("id: A", &["id: T1 | status: progress", &waits("A-2", "T1"), &waits("A-3", "FAR-1")])),
        ("b.md", plan("id: B", &["id: T1 | status: done", &waits("B-2", "T1"), &waits("B-3", "NEAR-1")])),
        (
            "c.md",
            plan("id: C", &["id: NEAR-1 | status: progress", "id: C-T9 | status: done", &waits("C-3", "T9")]),
        ),
        (
            "../p/a.md",
            plan(
                "id: P",
                &[
                    "id: NEAR-1 | status: done",
                    "id: FAR-1 | status: done",
                    "id: P-3 | status: wait",
                    "id: P-4 | status: todo",
                ],
            ),
        ),
    ]);
    assert_eq!(warned(&corpus), ["blocker-satisfied A-3", "blocker-satisfied B-2", "blocker-satisfied C-3"]);
    assert!(ready(&corpus).is_empty() && corpus.standing("P-4").is_none());
}

#[test]
fn an_unreadable_task_is_not_mistaken_for_its_namesake() {
    let corpus = corpus(&[
        ("a.md", plan("id: A", &["id: T1 | status: todo | a: b: c", &waits("T2", "T1")])),
        ("b.md", plan("id: B", &["id: T1 | status: done"])),
    ]);
    assert_eq!(warned(&corpus), ["task-unreadable T1"]);
}

#[test]
fn a_short_id_that_two_plans_use_needs_its_plan() {
    let corpus = corpus(&[
        ("a.md", plan("id: A", &["id: T1 | status: todo", "id: T2 | status: todo"])),
        ("b.md", plan("id: B", &["id: T1 | status: todo"])),
    ]);
    assert_eq!(ready(&corpus), ["A-T1", "T2", "B-T1"]);
    assert!(warned(&corpus).is_empty());
    assert_eq!(corpus.standing("b-t1").unwrap().not_ready, None);
    assert!(corpus.standing("T1").unwrap().not_ready.unwrap().contains("A-T1 or B-T1"));
}

#[test]
fn a_duplicate_is_neither_terminal_nor_offered() {
    let corpus = corpus(&[
        (
            "a.md",
            plan("id: A", &["id: JOB-1 | status: done", "id: T1 | status: todo", "id: t1 | status: todo"]),
        ),
        ("b.md", plan("id: B", &[&waits("B-1", "JOB-1")])),
        ("c.md", plan("id: C | flavor: residual", &["id: JOB-1 | status: done"])),
    ]);
    assert_eq!(warned(&corpus), ["duplicate-id JOB-1", "duplicate-id t1"]);
    assert!(ready(&corpus).is_empty() && !corpus.standing("JOB-1").unwrap().terminal);
}

#[test]
fn only_a_gate_is_satisfied_by_its_decision() {
    let gate = |id: &str, more: &str| format!("id: {id} | status: wait | blocking_reason: x | {more}");
    let corpus = corpus(&[
        ("decisions/1.md", plan("id: D-1 | status: Superseded by D-2", &[])),
        (
            "a.md",
            plan(
                "id: A",
                &[
                    &gate("T1", "needs_human: true | decision_id: d-1 | depends_on: [T2]"),
                    &gate("T2", "decision_id: D-1"),
                    &gate("T3", "needs_human: true | decision_id: D-9"),
                ],
            ),
        ),
    ]);
    assert_eq!(warned(&corpus), ["blocker-satisfied T1", "unqualified-wait T2"]);
    assert!(corpus.findings()[0].message.ends_with("it still awaits T2"));
}

#[test]
fn a_chain_of_ten_thousand_needs_no_deep_stack() {
    let tasks: Vec<String> =
        (0..10_000).map(|n| waits(&format!("T{n}"), &format!("T{}", (n + 1) % 10_000))).collect();
    let text = plan("id: A", &tasks.iter().map(String::as_str).collect::<Vec<_>>());
    let ring = corpus(&[("a.md", text)]);
    let walk = move || (warned(&ring), ring.graph().edges.len());
    let walked = std::thread::Builder::new().stack_size(128 * 1024).spawn(walk).unwrap().join().unwrap();
    assert_eq!(walked, (vec!["dependency-cycle T0".to_owned()], 10_000));
}

#[test]
fn a_warning_is_new_only_if_its_block_or_cause_is() {
    let (bare, waiting) = ("id: T3 | status: wait | blocking_reason: x", waits("T2", "T1"));
    let before = corpus(&[("a.md", plan("id: A", &["id: T1 | status: todo", &waiting, bare]))]).warnings();
    let new = |path: &str, tasks: &[&str]| {
        introduced(&before, &corpus(&[(path, plan("id: A", tasks))]).warnings(), |_| true)
    };
    assert_eq!(new("moved.md", &[bare, "id: T1 | status: progress", &waiting]), [false]);
    assert_eq!(new("a.md", &["id: T1 | status: done", &waiting, bare]), [true, false]);
    assert_eq!(new("a.md", &[&format!("{bare} | priority: high")]), [true]);
}

#[test]
fn the_gate_that_a_person_can_open_now_comes_first() {
    let tasks = [
        "id: decided | status: wait | needs_human: true | decision_id: D-1",
        "id: later | status: todo | needs_human: true",
        "id: held | status: wait | needs_human: true | depends_on: [work]",
        "id: alone | status: wait | needs_human: true",
        "id: pressing | status: wait | needs_human: true",
        "id: work | status: todo | depends_on: [pressing, decided]",
    ];
    let files =
        [("a.md", plan("id: P", &tasks)), ("decisions/d.md", plan("id: D-1 | status: accepted", &[]))];
    let entries = corpus(&files).entries();
    let gates: Vec<&str> =
        crate::domain::tasks::entry::gates(&entries).iter().map(|gate| &*gate.id).collect();
    assert_eq!(gates, ["pressing", "alone", "held", "decided"]);
    assert!(entries.iter().filter(|task| task.is_coming_gate).map(|task| &task.id).eq(["later"]));
}
