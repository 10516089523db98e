use super::super::MAX_FILE_BYTES;
use super::{corpus, plan, read, ready, warned};

fn clean() -> String {
    plan(
        "id: P-1 | title: Déjà vu | status: active",
        &["id: T-1 | status: done", "id: T-2 | status: wait | depends_on: [T-1] | blocking_reason: first"],
    )
}

#[test]
fn a_plan_reads_the_same_however_it_is_typed() {
    let edits = [
        ("```task", "``` Task"),
        ("```task", "```yaml task"),
        ("```task", "```task title=\"x\""),
        ("```", "~~~~"),
        ("\n", " \n"),
        ("\n", "\r"),
        (": ", ":\u{a0}"),
        (": ", ":\t"),
        ("---\nid", "\n \n---\nid"),
        ("---\nid", "<!-- generated -->\n# A title\n\n---\nid"),
        ("---\nid", "id"),
        ("active\n---", "active\n..."),
        ("status: done", "Status: 'CANCELLED' # at last"),
        ("status: wait", "status: “Waiting”"),
        ("depends_on", "Depends-On"),
        ("depends_on", "dependsOn"),
        ("[T-1]", "t-1"),
        ("[T-1]", "T-1, T-1;"),
        ("[T-1]", "T-1 and P-1-T-1"),
        ("[T-1]", "\"[T-1]\""),
        ("[T-1]", "[[T-1]]"),
        ("[T-1]", "[T-1 (the schema)]"),
        ("[T-1]", "\"[T-1](#work)\""),
        ("[T-1]", "[T–1\u{200b}, none]"),
        ("[T-1]", "\n- T-1\n-"),
        ("[T-1]", "\n  - id: T-1\n    why: order"),
        ("[T-1]", "[\nT-1,\n]"),
        ("first", ">\n  first: the\n  schema"),
        ("first", "[one, two]"),
        ("first", "|\n    ```sh\n    make\n    ```"),
        ("first\n```", "first\n  ```"),
        ("id: T-2", "id: T-2\nestimate: {days: 1e999, on: 2026-13-45}\nneeds_human: No"),
        ("id: T-2\nstatus: wait", "usual: &usual {status: wait}\n<<: *usual\nid: T-2"),
        ("T-1", "1.10"),
        ("T-1", "007"),
    ];
    for (from, to) in edits {
        assert!(clean().contains(from), "{from}");
        let corpus = corpus(&[("a.md", clean().replace(from, to))]);
        assert_eq!(warned(&corpus), ["blocker-satisfied T-2"], "{to:?}");
        assert_eq!(corpus.standing("p-1").unwrap().title, "Déjà vu", "{to:?}");
    }
}

#[test]
fn a_title_does_not_repeat_the_id() {
    for (heading, title) in
        [("P-1-T02: Ship", "Ship"), ("T02 — Ship", "Ship"), ("T02 is late", "T02 is late")]
    {
        let text = plan("id: P-1", &["id: P-1-T02 | status: todo"]).replace("Work", heading);
        assert_eq!(read(text.as_bytes()).tasks[0].title, title);
    }
}

#[test]
fn angle_brackets_in_a_heading_are_words_unless_they_are_markup() {
    for (heading, title) in [
        ("Replace <select> with Vec<String>", "Replace <select> with Vec<String>"),
        ("Return Box<dyn Error> or Vec<std::fs::File>", "Return Box<dyn Error> or Vec<std::fs::File>"),
        ("<a name=ship>Ship <B>now</b> <img src=new.svg><!-- soon -->", "Ship now"),
        ("Read <https://example.com>", "Read https://example.com"),
    ] {
        let text = plan("id: P", &["id: P-1 | status: todo"]).replace("Work", heading);
        assert_eq!(read(text.as_bytes()).tasks[0].title, title);
    }
}

#[test]
fn a_number_is_the_id_that_was_typed() {
    let tasks =
        ["id: 1.1 | status: done", "id: 1.10 | status: todo", "id: 2 | status: todo | depends_on: [1.10]"];
    assert_eq!(ready(&corpus(&[("a.md", plan("id: P | title: é", &tasks))])), ["1.10"]);
}

#[test]
fn a_block_counts_where_a_viewer_shows_it_as_one() {
    let block = "```task\nid: T-3\nstatus: todo\nnote: |\n  text\n```\n";
    let behind = |start: &str| block.lines().map(|line| format!("{start}{line}\n")).collect::<String>();
    let shown = [
        behind("> "),
        behind("  "),
        format!("1. Step\n\n{}", behind("   ")),
        format!("<details>\n\n{block}\n</details>"),
    ];
    let hidden = [
        format!("<!--\n\n{block}\n-->"),
        format!("<div>\n<!--\n{block}\n-->"),
        format!("````text\n{block}````"),
        format!("~~~\n{block}~~~"),
        behind("    "),
        block.replace("task", "taskfile"),
    ];
    for (extras, count) in [(&shown[..], 3), (&hidden[..], 2)] {
        for extra in extras {
            let document = read(format!("{}\n{extra}", clean()).as_bytes());
            assert_eq!((document.tasks.len(), document.problems), (count, Vec::new()), "{extra}");
        }
    }
}

#[test]
fn a_task_that_markdown_swallows_is_reported() {
    let swallowers = [
        ("<details>\n", "HTML"),
        ("<details>\n<!-- later -->\n", "HTML"),
        ("```sh\nmake\n\n", "code block is not closed"),
        ("<!-- later\n\n", "comment is not closed"),
    ];
    for (before, cause) in swallowers {
        let document = read(format!("{}\n{before}```task\nid: T-3\nstatus: todo\n```\n", clean()).as_bytes());
        assert!(document.problems[0].cause.contains(cause), "{:?}", document.problems);
    }
}

#[test]
fn a_block_that_ends_in_the_wrong_place_is_not_offered() {
    let start = "```task\nid: T-3\nstatus: todo\n";
    let ends = [
        ("how: |\n  ```sh\n  make\n  ```\nneeds_human: true\n```\n", 7, "fence within a value"),
        ("how: >-\n  ```\n  make\n  ```\nneeds_human: true\n```\n", 5, "fence within a value"),
        ("\n## Notes\n\nSee: the wiki\n", 4, "not closed"),
        ("", 3, "not closed"),
    ];
    for (end, line, cause) in ends {
        let corpus = corpus(&[("a.md", format!("{start}{end}"))]);
        let [finding] = &corpus.findings()[..] else { panic!("{end}: {:?}", corpus.findings()) };
        assert!(finding.message.contains(cause) && finding.line == Some(line), "{finding:?}");
        assert!(ready(&corpus).is_empty());
    }
    let longer = format!("`{start}{}`", ends[0].0.trim_end());
    assert!(corpus(&[("a.md", longer)]).standing("T-3").unwrap().needs_human);
}

#[test]
fn an_issue_number_is_no_comment() {
    let task =
        "id: T | status: todo #3 | title: Fix it # soon | depends_on: #7 | blocking_reason: PR #12 is open";
    let task = read(plan("id: P", &[task]).as_bytes()).tasks.remove(0);
    assert_eq!([task.status, task.title, task.blocking_reason], ["todo", "Fix it", "PR #12 is open"]);
    assert_eq!(task.depends_on, ["#7"]);
}

#[test]
fn a_slip_is_named_at_its_line_and_the_printed_line_mends_it() {
    let slips = [
        ("note: see: the wiki", "second colon"),
        ("note: ends with:", "second colon"),
        ("note: @ops must act", "first character"),
        ("note: `make` first", "first character"),
        ("note: [draft] text", "first character"),
        ("note: \"never closed", "quotes"),
        ("note: \"the \"big\" one\"", "quotes"),
        ("note: 'it's late'", "quotes"),
        ("note: \"C:\\dir\"", "backslash"),
        ("note: a\u{7}b", "control character"),
        ("needs_human:true", "colon and a space"),
        ("needs_human = true", "colon and a space"),
        ("needs_human: perhaps", "true or false"),
        ("depends_on: [A-1, B-2", "not closed"),
        ("depends_on: [`A-1`]", "item of this list"),
        ("depends_on: {what: ever}", "list of ids"),
    ];
    for (typed, cause) in slips {
        let text = |line: &str| format!("```task\nid: T-9\nstatus: todo\n{line}\npriority: low\n```\n");
        let document = read(text(typed).as_bytes());
        let [problem] = &document.problems[..] else { panic!("{typed}: {:?}", document.problems) };
        assert!(
            problem.cause.contains(cause) && problem.line == 4 && problem.id == "T-9",
            "{typed}: {problem:?}"
        );
        let mended = text(problem.edit.strip_prefix("write: ").unwrap());
        assert_eq!(read(mended.as_bytes()).problems, [], "{mended}");
    }
}

#[test]
fn a_block_that_cannot_be_read_costs_only_itself() {
    let nested = format!("id: X | status: todo | a: {}", "[".repeat(100_000));
    let aliased = format!("id: X | status: todo | a: &a 1 | b: [{}]", "*a,".repeat(101));
    let doubling: String = (1..40).map(|n| format!(" | k{n}: &k{n} [*k{0}, *k{0}]", n - 1)).collect();
    let broken = [
        (&*nested, "limit of 32 levels"),
        (&aliased, "limit of 100 YAML aliases"),
        (&format!("id: X | status: todo | k0: &k0 x{doubling}"), "expand too far"),
        (&format!("id: X | status: todo | a: {}", "x".repeat(300_000)), "limit of 256 KiB"),
        ("id: X | status: todo | status: done", "given twice"),
        ("id: X | status: todo | Status: done", "given twice"),
        ("id: X | status: todo | need_human: true", "slip for `needs_human`"),
        ("id: X | status: todo |   owner: me", "out of line"),
        (" id: X | status: todo", "out of line"),
        ("id: X | status: todo | depends_on: | \t- T-1", "tab"),
        ("id: X | status: todo | some words", "no key"),
        ("id: X | <<<<<<< HEAD | status: todo | ======= | status: done | >>>>>>> b", "conflict"),
        ("id: X | status: todo | --- | id: Y", "second YAML document"),
        ("- id: X |   status: todo", "holds a list"),
        ("id: X | status: doen", "not a task status"),
        ("id: X", "no status"),
        ("status: todo", "no id"),
    ];
    for (block, cause) in broken {
        let corpus = corpus(&[("a.md", plan("id: P", &[block, "id: T-1 | status: todo"]))]);
        let findings = corpus.findings();
        assert!(findings.len() == 1 && findings[0].message.contains(cause), "{cause}: {findings:?}");
        assert_eq!(ready(&corpus), ["T-1"], "{cause}");
    }
    assert!(read(&vec![b'x'; MAX_FILE_BYTES + 1]).problems[0].cause.contains("limit of 32 MiB"));
}

#[test]
fn broken_front_matter_keeps_the_tasks_and_offers_none() {
    let text = clean().replace("Déjà vu", "Part: two") + "```task\nid: T-3\nstatus: todo\n```\n";
    let corpus = corpus(&[("a.md", text)]);
    assert_eq!(warned(&corpus), ["task-unreadable P-1", "blocker-satisfied T-2"]);
    assert_eq!(corpus.findings()[0].line, Some(3));
    assert!(ready(&corpus).is_empty());
}

#[test]
fn front_matter_that_is_never_closed_does_not_swallow_the_tasks() {
    let text = clean().replace("active\n---", "active") + "\n---\n";
    assert_eq!(warned(&corpus(&[("a.md", text)])), ["task-unreadable ", "blocker-satisfied T-2"]);
}

#[test]
fn other_pages_are_not_judged() {
    let pages = [
        ("a.md", "---\ntitle: Not: ours\n---\n"),
        ("b.md", "---\nid: N-1\ntype: note\nstatus: evergreen\n---\n"),
    ];
    assert!(corpus(&pages).findings().is_empty());
}
