//! Keeps the board: the clone's ledger, the private repository, and the pushes between them.

mod clones;
mod delay;
mod ledger;
mod mailbox;
mod moving;
mod objects;
mod publisher;
mod pushing;
mod submit;
mod sync;
mod transport;

pub use submit::Submitted;
pub use sync::ListedBoard;
