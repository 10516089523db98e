//! A remote holds no content that nobody has pushed to it, no name that nobody has pushed or typed, and no host name.

use crate::simulation::Simulation;
use crate::simulation::record::markers;
use crate::simulation::team::{FORK, ORIGIN};

/// Searches the names of every remote's refs, and all its objects, also those that no ref leads to any more.
pub fn check(sim: &mut Simulation) {
    for remote in [ORIGIN, FORK] {
        let repository = sim.history.open(remote);
        for reference in repository.references().unwrap() {
            check_text(sim, remote, reference.unwrap().name().unwrap());
        }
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
    // A test cannot give the machine a marked name, and the real one may be short. So only a whole value counts.
    let host = short_host_name();
    for form in [format!("\"{host}\""), format!("\"{host}."), format!("@{host}>"), format!("@{host}.")] {
        assert!(!text.contains(&form), "{remote} holds the host name {host}:\n{text}");
    }
    for marker in markers(text) {
        let is_shared = sim.record.shared.contains(&(remote, marker.clone()));
        assert!(is_shared, "{remote} holds {marker}, which nobody has pushed or typed:\n{text}");
    }
}

fn short_host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap().to_owned()
}
