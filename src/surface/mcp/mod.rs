//! `majordomus mcp`: the verbs as tools, over stdio. The async runtime starts here and serves the protocol
//! alone; each call runs on a thread of its own.

mod arguments;
mod schema;
mod server;
mod tools;
mod transport;

use std::sync::Arc;

use anyhow::Context;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::signal::unix::{SignalKind, signal};

use super::cli::Global;
use super::terminal;
use crate::verbs::Failure;
pub(super) use schema::WORKTREE;
use server::{Calls, Server};
use transport::Stdio;

/// Serve the commands as MCP tools on stdin and stdout
#[derive(Debug, clap::Args)]
pub struct Mcp {}

impl Mcp {
    pub fn run(self, global: &Global) -> u8 {
        let Err(error) = serve(global) else { return 0 };
        // Even with --json, stdout belongs to the protocol.
        terminal::write_stderr(&format!("error: {error:#}\n"));
        Failure::EXIT_CODE
    }
}

fn serve(global: &Global) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let calls = Arc::new(Calls::new(global));
    let outcome = runtime.block_on(async {
        let (mut terminate, mut interrupt, mut hang_up) = (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
            signal(SignalKind::hangup())?,
        );
        tokio::select! {
            outcome = converse(calls.clone()) => outcome,
            _ = terminate.recv() => Ok(()),
            _ = interrupt.recv() => Ok(()),
            _ = hang_up.recv() => Ok(()),
        }
    });
    // This drops the requests, which cancels their calls. It does not wait for the thread that reads stdin.
    runtime.shutdown_background();
    calls.wait_for_all();
    outcome
}

async fn converse(calls: Arc<Calls>) -> anyhow::Result<()> {
    calls.attach_home();
    let (stdio, closed) = Stdio::open();
    match Server::new(calls, closed).serve(stdio).await {
        Ok(service) => service.waiting().await.map(drop).context("the server stopped"),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error).context("the client did not begin as MCP requires"),
    }
}
