//! What reaches the board of work that was never pushed.

use super::*;
use crate::domain::board::publish::{OwnWork, Status, operation};
use crate::domain::policy::Publish;
use crate::domain::work::details::Consent;
use crate::domain::work::{Details, Patches, Place, Target};

/// Each of these words is in one thing that the clone knows.
const WORDS: [&str; 7] = ["person", "old.rs", "branch-name", "folder-name", "new.md", "host-name", "content"];

/// Returns the words that the board has after a commit under `setting`.
fn published(setting: Publish, consent: Consent) -> Vec<&'static str> {
    let worker = Worker {
        user: "person".to_owned(),
        name: "folder-name".to_owned(),
        host: "host-name".to_owned(),
        ..Worker::default()
    };
    let patches = Patches { tip: "content".into(), patch: Some("content".to_owned()), ..Patches::default() };
    let details = Details {
        place: Some(Place::Branch("branch-name".into())),
        by: worker.name.clone(),
        target: Target::Trunk,
        paths: vec!["docs/new.md".into(), "old.rs".into()],
        paths_on_remote: vec!["docs".into(), "old.rs".into()],
        described: Some(patches),
        consent,
        ..Details::default()
    };
    let work = OwnWork { details, activity: Activity::Changed, setting, ..OwnWork::default() };
    let status = Status { work: Some(work), ..Status::default() };
    let start = Edit::Start { intent: String::new(), claim: Claim::default() };
    let op = operation("1".to_owned(), terms(0).now, &worker, &status, start);
    let mut board = Board::default();
    board.apply(&op, &terms(0)).unwrap();
    let bytes = serde_json::to_string(&op).unwrap() + &String::from_utf8(board.encode().unwrap()).unwrap();
    WORDS.into_iter().filter(|word| bytes.contains(word)).collect()
}

#[test]
fn by_default_only_the_person_and_the_files_that_the_remote_has() {
    assert_eq!(published(Publish::On, Consent::None), WORDS[..2]);
}

#[test]
fn a_command_that_the_worker_types_adds_the_names_of_the_branch_and_the_session() {
    assert_eq!(published(Publish::On, Consent::Given), WORDS[..4]);
}

#[test]
fn no_setting_publishes_anything_that_comes_from_content() {
    assert_eq!(published(Publish::Names, Consent::None), WORDS[..6]);
}

#[test]
fn switching_it_off_or_abandoning_leaves_only_the_person() {
    assert_eq!(published(Publish::Off, Consent::Given), WORDS[..1]);
    assert_eq!(published(Publish::Names, Consent::Withdrawn), WORDS[..1]);
}
