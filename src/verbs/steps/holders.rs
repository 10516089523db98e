//! Who holds which task on the board.

use std::collections::BTreeMap;

use super::workspace::Workspace;
use crate::verbs::Call;

/// Task ids, and the name of the session that has taken each, as far as the board can be read.
pub fn task_holders(call: &Call) -> BTreeMap<String, String> {
    let Ok(workspace) = Workspace::asked(call) else { return BTreeMap::new() };
    let takers = workspace.view.board.takers(&workspace.view.terms);
    takers.map(|(item, name)| (item.to_owned(), name.to_owned())).collect()
}
