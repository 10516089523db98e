//! What the git hooks do, and the background jobs that serve them.

pub mod background;
mod pre_commit;
mod pre_push;
pub mod proof;
mod pushed_ref;
pub mod watchers;

pub use pre_commit::pre_commit;
pub use pre_push::pre_push;
