use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{corpus, plan, ready};
use crate::domain::text;

const PIECES: &[&str] = &[
    "---\n",
    "...\n",
    "```task\n",
    "```\n",
    "~~~task\n",
    "~~~\n",
    "\n",
    "\n",
    "\r",
    "\t",
    " ",
    "  ",
    "> ",
    "- ",
    "# ",
    "<!--",
    "-->",
    "<div>\n",
    "id: ",
    "id: T1\n",
    "status: ",
    "status: wait\n",
    "depends_on: ",
    "needs_human: ",
    "blocked_on: ",
    "message-from:",
    "<<: ",
    "T1",
    "1.10",
    ": ",
    ":",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\"",
    "'",
    "\\",
    "&a ",
    "*a",
    "!!",
    "|",
    "? ",
    "é",
    "：",
    "“",
    "\u{feff}",
    "\u{1b}",
    "\0",
];

fn noise() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

fn task() -> impl Strategy<Value = String> {
    let id = || select(&["T1", "T2", "JOB-1", "JOB-2", "JOB-3", "P-1", "P-2", "P-1-T1"][..]);
    let status = select(&["wait", "wait", "todo", "todo", "done", "odd"][..]);
    (id(), status, vec(id(), 0..3), any::<bool>()).prop_map(|(id, status, on, gate)| {
        format!("id: {id} | status: {status} | depends_on: [{}] | needs_human: {gate}", on.join(", "))
    })
}

fn files() -> impl Strategy<Value = Vec<(String, String)>> {
    let head =
        select(&["id: P-1", "id: P-2 | depends_on: P-1", "id: P-3 | flavor: residual", "title: x"][..]);
    vec((select(&["", "", "", "../p/", "../q/"][..]), head, vec(task(), 0..4)), 1..6).prop_map(|plans| {
        let named = plans.iter().enumerate().map(|(n, (folder, head, tasks))| {
            (format!("{folder}{n}.md"), plan(head, &tasks.iter().map(String::as_str).collect::<Vec<_>>()))
        });
        named.collect()
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_panics_the_reader(head in noise(), block in noise(), rest in noise(), bytes in vec(any::<u8>(), 0..60)) {
        let framed = format!("---\nid: P\n{head}\n---\n```task\n{block}\n```\n{rest}");
        for content in [framed.as_bytes(), rest.as_bytes(), &bytes] {
            let corpus = corpus(&[("a.md", content)]);
            let lines = text::decode(content).text.lines().count().max(1);
            for finding in corpus.findings() {
                prop_assert!((1..=lines).contains(&finding.line.unwrap()), "{finding:?}");
                prop_assert!(!(finding.message + &finding.hints.concat()).contains(text::is_unsafe));
            }
        }
    }

    #[test]
    fn the_order_of_files_changes_nothing((files, shuffled) in files().prop_flat_map(|files| (Just(files.clone()), Just(files).prop_shuffle()))) {
        let (one, other) = (corpus(&files), corpus(&shuffled));
        prop_assert_eq!(one.findings(), other.findings());
        prop_assert_eq!(ready(&one), ready(&other));
        prop_assert_eq!(format!("{:?}", one.graph().needs_human()), format!("{:?}", other.graph().needs_human()));
    }

    #[test]
    fn what_is_offered_can_be_taken_and_needs_no_person(files in files()) {
        let corpus = corpus(&files);
        for id in ready(&corpus) {
            let standing = corpus.standing(&id).unwrap();
            prop_assert_eq!((standing.id, standing.not_ready, standing.needs_human), (id, None, false));
        }
    }

    #[test]
    fn each_tangle_is_reported_once(edges in vec(vec(0..7usize, 0..3), 7)) {
        let task = |(n, on): (usize, &Vec<usize>)| format!("id: {n} | status: todo | depends_on: {on:?}");
        let tasks: Vec<String> = edges.iter().enumerate().map(task).collect();
        let corpus = corpus(&[("a.md", plan("id: P", &tasks.iter().map(String::as_str).collect::<Vec<_>>()))]);
        let reaches = |from: usize, to: usize| {
            let mut reached = edges[from].clone();
            for _ in 0..7 {
                reached.extend(reached.clone().into_iter().flat_map(|n| &edges[n]));
                reached.sort_unstable();
                reached.dedup();
            }
            reached.contains(&to)
        };
        let leads = |&n: &usize| (0..7).find(|&other| reaches(n, other) && reaches(other, n)) == Some(n);
        let reported: Vec<String> = corpus.findings().into_iter().filter_map(|finding| finding.subject).collect();
        prop_assert_eq!(reported, (0..7).filter(leads).map(|n| n.to_string()).collect::<Vec<_>>());
    }
}
