//! One file for each verb: a request goes in and a report comes out. A verb neither prints nor exits.

pub mod agents;
pub mod awaiting;
pub mod board;
pub mod check;
pub mod claim;
pub mod collisions;
pub mod context;
pub mod demo;
pub mod doctor;
pub mod explain;
pub mod finish;
pub mod forge;
pub mod handbook;
pub mod hook;
pub mod init;
pub mod install;
pub mod items;
pub mod look;
pub mod release;
pub mod shared;
pub mod site;
pub mod start;

pub mod tasks;
pub mod uninstall;
pub mod update;

mod call;
mod report;

pub use call::{Call, Progress, Surface};
pub use report::{Failure, Report};

/// A request. Its struct gives the verb's flags, help and MCP input schema.
pub trait Verb: clap::Args + serde::de::DeserializeOwned + schemars::JsonSchema {
    /// As typed on the command line, such as `tasks list`.
    const NAME: &'static str;
    /// Whether it runs long enough to need an orderly end on SIGINT and SIGTERM.
    const INTERRUPTIBLE: bool = false;
    /// Whether an update that was killed is completed or undone first.
    const SETTLES_UPDATE: bool = true;
    type Data: serde::Serialize + schemars::JsonSchema;

    fn run(self, call: &Call) -> anyhow::Result<Report<Self::Data>>;
}
