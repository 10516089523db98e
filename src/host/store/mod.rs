//! Keeps the board: the clone's ledger, the private repository, and the pushes between them.

mod ledger;
mod mailbox;
mod moving;
mod objects;
mod publisher;
mod submit;
mod sync;
mod transport;

pub use submit::Submitted;
pub use sync::Sight;
