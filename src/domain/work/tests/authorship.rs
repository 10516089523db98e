use super::values::{Values, change};
use crate::domain::work::authorship::{Sources, own_part};

const COMMITS: &[[&str; 3]] = &[["root", "", "a=0"], ["theirs", "root", "a=1 b=1"], ["trunk", "root", "c=1"]];

#[test]
fn what_the_trunk_or_a_colleague_wrote_is_not_authored() {
    let sources = Sources {
        replaced: None,
        base: Some(&"root".into()),
        trunk: Some(&"trunk".into()),
        tracking: None,
        others: vec!["theirs".into()],
        squash_message: String::new(),
    };
    let files = [("a", "2"), ("b", "1"), ("c", "1"), ("d", "1")].map(change).to_vec();
    let history = Values { commits: COMMITS, ..Values::default() };
    assert_eq!(own_part(&history, files, &sources).unwrap(), [("a", "2"), ("d", "1")].map(change));
}
