//! One look at the forge.

use std::time::Instant;

use super::request::Target;
use crate::domain::forge::step::{ForgeReading, Memory};
use crate::host::clock;
use crate::host::forge::Trouble;
use crate::host::process::Exit;
use crate::verbs::Call;

pub fn look(
    target: &mut Target,
    memory: &Memory,
    call: &Call,
    cutoff: Instant,
) -> Result<ForgeReading, Trouble> {
    let Target { awaited, observer, .. } = target;
    let observation = observer.observe(awaited, cutoff)?;
    let behind = match observation.commit() {
        Some(shown) if memory.allows_lag() && observation.is_open_pull() && !awaited.is_head(shown) => {
            is_ancestor_here(call, shown, &awaited.head)
                .map_or_else(|| observer.is_ancestor(shown, &awaited.head), Ok)?
        }
        _ => false,
    };
    Ok(ForgeReading { observation, behind, at: clock::now() })
}

/// `None` if this clone lacks either commit.
fn is_ancestor_here(call: &Call, older: &str, newer: &str) -> Option<bool> {
    match call.repo().ok()?.git(["merge-base", "--is-ancestor", older, newer]).output().ok()?.exit {
        Exit::Code(0) => Some(true),
        Exit::Code(1) => Some(false),
        _ => None,
    }
}
