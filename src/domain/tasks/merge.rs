//! The trunk's plans with a checkout's own changes, as they would be after an update.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::tracker::TaskFile;

/// A file that one side changed is that side's. If both did it is the trunk's, with the tasks that the checkout added.
pub fn merge(base: Vec<TaskFile>, own: Vec<TaskFile>, trunk: Vec<TaskFile>) -> Vec<TaskFile> {
    let mut files: BTreeMap<_, [Option<TaskFile>; 3]> = BTreeMap::new();
    for (side, sources) in [base, own, trunk].into_iter().enumerate() {
        for source in sources {
            let versions = files.entry((source.peer.clone(), source.path.clone())).or_default();
            versions[side] = Some(source);
        }
    }
    let document = |source: &Option<TaskFile>| source.as_ref().map(|source| source.document.clone());
    let merged = files.into_values().filter_map(|[base, own, trunk]| {
        if document(&trunk) == document(&base) {
            return own;
        }
        let mut trunk = trunk?;
        let known: HashSet<&String> = base
            .iter()
            .chain([&trunk])
            .flat_map(|source| &source.document.tasks)
            .map(|task| &task.id)
            .collect();
        let own = own.iter().flat_map(|source| &source.document.tasks);
        let added: Vec<_> = own.filter(|task| !known.contains(&task.id)).cloned().collect();
        if !added.is_empty() {
            Arc::make_mut(&mut trunk.document).tasks.extend(added);
        }
        Some(trunk)
    });
    merged.collect()
}
