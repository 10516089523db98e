//! The decisions about work, each over a history that is only values.

mod authorship;
mod identity;
mod landing;
mod namesake;
mod target;
mod values;

use super::{Patches, Push, Work};

/// The record of the branch `name` of the clone `here`, which was pushed at `tip` and forks at `base`.
fn pushed_work(name: &str, base: &str, tip: &str) -> Work {
    let patches = Patches { tip: tip.into(), base: base.into(), ..Patches::default() };
    Work {
        id: name.into(),
        clone: "here".into(),
        branch: Some(name.into()),
        pushed: Some(Push { branch: name.into(), patches }),
        ..Work::default()
    }
}
