//! No repository is ever damaged.

use crate::harness::Ran;
use crate::simulation::Simulation;

/// Checks the acting worker's clone. A step can damage no other, and the remote checks what is pushed to it.
pub fn check(sim: &mut Simulation) {
    let name = sim.worker().name;
    let fsck = Ran::from(sim.sandbox.command(name, "git").args(["fsck", "--no-dangling"]).output().unwrap());
    if fsck.code != 0 {
        // Again, for the transcript.
        let outcome = sim.run_git("git fsck --no-dangling");
        panic!("git fsck fails in {name}:\n{}", outcome.output);
    }
}
