//! Waiting on GitHub: what is awaited, what was seen there, and the verdict on it.

pub mod addresses;
pub mod checks;
pub mod envelope;
pub mod identity;
pub mod limits;
pub mod no_proxy;
pub mod observation;
pub mod reply;
pub mod repository;
pub mod step;

mod verdict;

pub use verdict::Verdict;
