//! Waiting on a forge: what is awaited, what was seen there, and the verdict on it.

pub mod addresses;
pub mod census;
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

/// The kind of server that hosts a repository.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    derive_more::Display,
    clap::ValueEnum,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
pub enum ForgeKind {
    GitHub,
    Gitea,
}
