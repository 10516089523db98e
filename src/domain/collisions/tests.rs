//! The decisions that need no git, on values.

use std::collections::BTreeMap;

use super::candidates::{self, Mark};
use super::clash::{Certainty, Kind};
use super::footprint::{Change, FilePrint, Fit};
use super::placing::move_through;
use super::{published, ranges};
use crate::domain::diff::Blobs;
use crate::domain::path::RepoPath;
use crate::domain::work::merging::{Cause, Merge};

/// The change of the file `f` from `old` to `new`, each with one letter for a line.
fn print(old: &str, new: &str) -> FilePrint {
    let file = Blobs::between(&"f".into(), Some(old.to_owned()), Some(new.to_owned()));
    FilePrint::of(&file, |letters| {
        Ok(letters.bytes().flat_map(|letter| [letter, b'\n']).collect::<Vec<u8>>())
    })
}

/// `file` as another machine knows it.
fn without_hashes(mut file: FilePrint) -> FilePrint {
    file.hash = None;
    if let Change::Lines(hunks) = &mut file.change {
        hunks.iter_mut().for_each(|hunk| hunk.hash = None);
    }
    file
}

fn certainties(ours: &FilePrint, theirs: &FilePrint) -> Vec<Certainty> {
    ranges::clashes(ours, theirs, false).into_iter().map(|clash| clash.certainty).collect()
}

#[test]
fn without_hashes_edits_of_one_range_and_length_only_may_collide() {
    let ours = print("abcde", "abXde");
    assert_eq!(certainties(&ours, &print("abcde", "abXde")), []);
    assert_eq!(certainties(&ours, &print("abcde", "abYde")), [Certainty::Certain]);
    assert_eq!(certainties(&ours, &without_hashes(print("abcde", "abXde"))), [Certainty::May]);
    assert_eq!(certainties(&ours, &without_hashes(print("abcde", "abYZde"))), [Certainty::Certain]);
    assert_eq!(certainties(&ours, &without_hashes(print("abcde", "abcYe"))), [Certainty::Certain]);
    assert_eq!(certainties(&ours, &without_hashes(print("abcde", "abcdY"))), []);
}

#[test]
fn two_renames_only_may_differ_if_one_new_name_is_hidden() {
    let ours = FilePrint { renamed_to: Some("g".into()), ..print("a", "a") };
    let theirs = FilePrint { hides_new_name: true, ..without_hashes(print("a", "a")) };
    let clashes = ranges::clashes(&ours, &theirs, false);
    assert_eq!((clashes[0].kind, clashes[0].certainty), (Kind::Rename, Certainty::May));
}

#[test]
fn a_moved_edit_shifts_or_covers_the_edit_that_it_meets() {
    let moved = |ours: &str, trunk: &str| {
        let file = move_through(&print("abcdefg", ours), &print("abcdefg", trunk), None);
        file.hunks().iter().map(|hunk| (hunk.start, hunk.old, hunk.fit)).collect::<Vec<_>>()
    };
    assert_eq!(moved("abcdXfg", "TTabcdefg"), [(6, 1, Fit::Exact)]);
    assert_eq!(moved("abcdXfg", "abcTTTfg"), [(3, 3, Fit::Rough)]);
    assert_eq!(moved("abcdXfg", "TabcdXfg"), [(5, 1, Fit::Landed)]);
}

#[test]
fn only_marks_that_are_plainly_apart_make_no_pair() {
    let lines = |span| Mark::Lines { blob: String::new(), spans: vec![span] };
    let meet = |marks: [Mark; 2]| {
        let marks = marks.map(|mark| BTreeMap::from([(RepoPath::from("p"), mark)]));
        !candidates::pairs(&marks, |_| true, |_, _| true).is_empty()
    };
    assert!(meet([lines([0, 9]), lines([9, 20])]));
    assert!(!meet([lines([0, 9]), lines([10, 20])]));
    assert!(meet([Mark::Whole, lines([10, 20])]));
    assert!(meet([Mark::Whole, Mark::Beneath]));
    assert!(!meet([Mark::Beneath, Mark::Beneath]));
}

#[test]
fn a_batch_of_merges_is_read_up_to_where_git_stopped() {
    let label = "a".repeat(40);
    let output = format!(
        "1|clean||1|f|Auto-merging|text||0|dirty|100644 new 3\td~{label}||2|d~{label}|d|CONFLICT (file/directory)|text||0|cut|"
    );
    let merges = Merge::parse_all(output.replace('|', "\0").as_bytes());
    assert_eq!(merges.len(), 2);
    assert!(merges[0].gives(&"clean".to_owned()));
    assert_eq!(merges[0].blended, ["f".into()]);
    assert_eq!((&merges[1].conflicts[0].path, merges[1].conflicts[0].cause), (&"d".into(), Cause::Folder));
}

#[test]
fn a_document_of_format_1_is_read_without_its_hashes_and_is_not_current() {
    let id = "1".repeat(40);
    let file = format!(r#"{{"path":"f","base":"{id}","change":{{"lines":[[4,1,4,2,55966]]}},"hash":3469}}"#);
    let work = format!(r#"{{"branch":"tax","tip":"{id}","lineage":{{"base":"{id}"}},"files":[{file}]}}"#);
    let document = format!(r#"{{"version":1,"work":[{work}]}}"#);
    let pieces = published::decode(document.as_bytes(), |name| name.into()).unwrap();
    let file = &pieces[0].ranges().unwrap().files[0];
    assert_eq!(pieces[0].id.as_str(), "tax");
    assert_eq!((file.hash, file.hunks()[0].hash, file.hunks()[0].shape()), (None, None, [4, 1, 2]));
    assert!(!published::is_current(document.as_bytes()));
}
