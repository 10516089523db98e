use std::sync::Arc;

use super::{plan, ready, warned};
use crate::domain::path::RepoPath;
use crate::domain::policy::{Policy, Tasks};
use crate::domain::tasks::backlog::Project;
use crate::domain::tasks::{Corpus, Role, TaskFile};

fn project(folder: &str, files: &[(String, String)]) -> Corpus {
    let tasks = Tasks { backlog: Some(folder.into()), ..Policy::default().tasks };
    let sources = files.iter().filter_map(|(path, content)| {
        let path = RepoPath::from(path.as_str());
        let role = Role::of(&path, &tasks)?;
        Some(TaskFile { peer: None, path, role, document: Arc::new(role.read(content.as_bytes())) })
    });
    Corpus::new(sources.collect())
}

/// In `lines`, ` | ` stands for a new line.
fn file(path: &str, lines: &str) -> (String, String) {
    (path.to_owned(), lines.replace(" | ", "\n") + "\n")
}

/// `place` is the folder and the id in the file's name.
fn task(place: &str, lines: &str) -> (String, String) {
    file(&format!("b/{place} - Title.md"), &format!("--- | {lines} | --- |  | Text"))
}

fn back() -> (String, String) {
    file("b/config.yml", "project_name: P | task_prefix: \"BACK\"")
}

fn states(corpus: &Corpus) -> Vec<String> {
    corpus.tasks().map(|task| format!("{} {}", task.id(), task.state())).collect()
}

#[test]
fn front_matter_may_close_on_the_line_of_a_heading() {
    let files = [
        back(),
        file("b/tasks/back-1 - Title.md", "--- | id: BACK-1 | status: Done | ---## Description | a: b: c"),
    ];
    let corpus = project("b", &files);
    assert_eq!(states(&corpus), ["BACK-1 done"]);
    assert_eq!(warned(&corpus), [""; 0]);
}

#[test]
fn the_configuration_says_what_each_status_means() {
    let config = "on_status_change: echo a: b | default_status: 'New' | statuses: | - Icebox | - New | - Ready \
        | - Blocked | - In Progress | - Done | - Shipped | labels: [";
    let mut files = vec![file("b/config.yml", config)];
    for (status, n) in
        ["Icebox", "new", "Ready", "Blocked", "In Progress", "Done", "'SHIPPED '"].iter().zip(8..)
    {
        files.push(task(&format!("tasks/task-{n}"), &format!("id: task-{n} | status: {status}")));
    }
    let corpus = project("b", &files);
    let expected = ["8 Icebox", "9 todo", "10 todo", "11 Blocked", "12 In Progress", "13 Done", "14 done"];
    assert_eq!(states(&corpus), expected.map(|state| format!("TASK-{state}")));
    assert_eq!(ready(&corpus), ["TASK-9", "TASK-10"]);
    assert!(!corpus.standing("task-13").unwrap().terminal);
    assert_eq!(warned(&corpus), [""; 0]);
}

#[test]
fn every_spelling_of_an_id_names_one_task() {
    let corpus = project(
        "b",
        &[
            back(),
            task("completed/back-24.01", "id: BACK-24.01 | status: To Do"),
            task("tasks/back-3", "id: task-3 | status: Done"),
            task("tasks/back-30", "id: BACK-30 | status: To Do | dependencies: [task-24.1, 24.1, Back-003]"),
            task("tasks/back-31", "id: BACK-31 | status: To Do | dependencies: [24.10]"),
        ],
    );
    assert_eq!(ready(&corpus), ["BACK-30"]);
    for typed in ["back-24.1", "BACK-024.01", "Task-24.1"] {
        assert_eq!(corpus.standing(typed).unwrap().claim.unwrap(), "BACK-24.01");
    }
    assert!(corpus.standing("24.1").is_none() && corpus.standing("b").is_none());
}

#[test]
fn one_number_on_two_files_is_a_duplicate_however_it_is_spelled() {
    let corpus = project(
        "b",
        &[
            back(),
            task("completed/back-01", "id: task-01 | status: Done"),
            task("tasks/back-1", "id: BACK-1 | status: Done"),
            task("tasks/back-2", "id: BACK-2 | status: To Do | dependencies: [BACK-1]"),
        ],
    );
    assert_eq!((warned(&corpus), ready(&corpus).len()), (vec!["duplicate-id BACK-1".to_owned()], 0));
}

#[test]
fn an_archived_task_ends_a_workplans_wait_but_frees_none_of_its_own() {
    let corpus = project(
        "b",
        &[
            back(),
            task("archive/tasks/back-1", "id: BACK-1 | status: Done"),
            task("archive/tasks/back-2", "id: BACK-2 | status: To Do"),
            task("archive/tasks/back-4", "id: [BACK-4"),
            task("drafts/draft-1", "id: DRAFT-1 | status: To Do"),
            task("tasks/back-2", "id: BACK-2 | status: To Do"),
            task("tasks/back-3", "id: BACK-3 | status: To Do | dependencies: [BACK-1]"),
            file("workplans/w.md", &plan("id: W", &["id: W-1 | status: todo | depends_on: back-1"])),
        ],
    );
    assert_eq!(states(&corpus), ["BACK-2 todo", "BACK-3 todo", "W-1 todo"]);
    assert_eq!(ready(&corpus), ["BACK-2", "W-1"]);
    assert_eq!(corpus.standing("back-1").unwrap().status, "archived");
    assert_eq!(warned(&corpus), [""; 0]);
}

#[test]
fn a_workplans_short_id_gives_way_and_a_long_one_clashes() {
    let tasks = [
        "id: task-1 | status: todo",
        "id: T2 | status: todo | depends_on: task-1",
        "id: BACK-2 | status: todo",
    ];
    let corpus = project(
        "b",
        &[
            back(),
            task("tasks/back-1", "id: BACK-1 | status: Done"),
            task("tasks/back-2", "id: BACK-2 | status: To Do"),
            file("workplans/w.md", &plan("id: W", &tasks)),
        ],
    );
    assert_eq!(ready(&corpus), ["W-task-1"]);
    assert_eq!(corpus.standing("task-1").unwrap().id, "BACK-1");
    assert_eq!(warned(&corpus), ["duplicate-id BACK-2"]);
}

#[test]
fn an_assignee_is_read_in_each_form() {
    let forms = [
        ("\"@ann\"", "@ann"),
        ("@ann", "@ann"),
        ("Ann: O'Neil", "Ann: O'Neil"),
        ("[@ann, '@bo'] # both", "@ann, @bo"),
        (" |   - '@ann' |   - bo", "@ann, bo"),
        ("[]", ""),
        ("''", ""),
        ("null", ""),
        ("", ""),
    ];
    for (typed, owner) in forms {
        let lines = format!("id: TASK-1 | reporter: @cy | assignee: {typed} | status: \"To Do\"");
        let corpus = project("b", &[task("tasks/task-1", &lines)]);
        assert_eq!(corpus.tasks().next().unwrap().block().owner, owner, "{typed}");
        assert_eq!(
            (ready(&corpus).len(), warned(&corpus).len()),
            (usize::from(owner.is_empty()), 0),
            "{typed}"
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let saved = |(path, text): (String, String)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let config = file("b/config.yaml", "task_prefix: back | statuses: [Open, Closed]");
    let corpus = project("b", &[config, task("tasks/back-1", "id: BACK-1 | status: Open")].map(saved));
    assert_eq!(ready(&corpus), ["BACK-1"]);
}

#[test]
fn unreadable_statuses_are_one_warning_and_no_guess() {
    let corpus = project(
        "b",
        &[
            file("b/config.yml", "project_name: P | statuses: Done"),
            task("completed/task-1", "id: TASK-1 | status: Done"),
            task("tasks/task-2", "id: TASK-2 | status: Done"),
            task("tasks/task-3", "id: TASK-3 | status: To Do"),
        ],
    );
    assert_eq!(states(&corpus), ["TASK-1 done", "TASK-2 unknown", "TASK-3 unknown"]);
    assert_eq!(warned(&corpus), ["task-unreadable "]);
}

#[test]
fn a_configuration_above_the_folder_counts_if_it_names_it() {
    let with = |root: &str| {
        let files = [
            file("app/backlog.config.yml", &format!("{root} | statuses: [Done, Live]")),
            file("app/docs/b/config.yml", "project_name: P"),
            file("app/docs/b/tasks/task-1.md", "--- | id: 1 | status: Done | ---"),
        ];
        states(&project("app/docs/b", &files))
    };
    assert_eq!(with("project_name: P | backlog_directory: \"docs/b/\""), ["TASK-1 todo"]);
    assert_eq!(with("project_name: P | backlog_directory: other"), ["TASK-1 done"]);
    assert_eq!(with("backlog_directory: docs/b"), ["TASK-1 done"]);
}

#[test]
fn a_project_is_found_where_backlog_md_finds_it() {
    let found = |files: &[(&str, &str)]| {
        let content = |path: &RepoPath| files.iter().find(|(name, _)| *name == path.as_str());
        let read = |path: &RepoPath| Some(Role::BacklogConfig.read(content(path)?.1.as_bytes()));
        let is_folder = |path: &RepoPath| files.iter().any(|(name, _)| path.contains(&(*name).into()));
        Project::find(read, is_folder).map(|project| project.series_pattern())
    };
    let hidden = [("backlog/notes.md", ""), (".backlog/config.yml", "project_name: P\ntask_prefix: 'AB'")];
    assert_eq!(found(&hidden).unwrap(), ".backlog/*/ab-{id} - *.md");
    let named = [("backlog.config.yml", "project_name: P\nbacklog_directory: docs/work")];
    assert_eq!(found(&named).unwrap(), "docs/work/*/task-{id} - *.md");
    assert_eq!(found(&[("backlog/config.yml", "queue: 3")]), None);
    assert_eq!(found(&[("backlog.config.yml", "project_name: P\nbacklog_directory: ../out")]), None);
}
