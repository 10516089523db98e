//! A remote holds no content that nobody has pushed to it.

use crate::simulation::Simulation;
use crate::simulation::record::markers;
use crate::simulation::team::{FORK, ORIGIN};

/// Searches every object of every remote, also those that no ref leads to any more.
pub fn check(sim: &mut Simulation) {
    for remote in [ORIGIN, FORK] {
        let repository = sim.history.open(remote);
        let objects = repository.odb().unwrap();
        let mut new_ids = Vec::new();
        objects
            .foreach(|id| {
                if sim.record.searched_objects.insert((remote, *id)) {
                    new_ids.push(*id);
                }
                true
            })
            .unwrap();
        for id in new_ids {
            let object = objects.read(id).unwrap();
            check_text(sim, remote, &String::from_utf8_lossy(object.data()));
        }
    }
}

fn check_text(sim: &Simulation, remote: &'static str, text: &str) {
    for marker in markers(text) {
        let is_shared = sim.record.shared.contains(&(remote, marker.clone()));
        assert!(is_shared, "{remote} holds {marker}, which nobody has pushed there:\n{text}");
    }
}
