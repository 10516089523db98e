//! `cockpit`: a read-only page on loopback.

mod lookout;
mod routes;
mod token;

use std::io::{ErrorKind, stdout};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Serialize;

use self::lookout::Lookout;
use self::token::Token;
use super::cli::Global;
use super::{guarded, terminal};
use crate::domain::repair::Action;
use crate::render::json;
use crate::render::text::{Page, Tone};
use crate::verbs::{Call, Failure, Report};

const NAME: &str = "cockpit";

/// Serve a live, read-only page of the sessions, their collisions and the tasks
#[derive(Debug, clap::Args)]
pub struct Cockpit {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 7420)]
    pub port: u16,
}

/// Printed once, as soon as the server listens.
#[derive(Serialize, JsonSchema)]
pub struct Listening {
    /// With the token, which is new at each start. Whoever has it can read the pages.
    url: String,
    port: u16,
}

impl Cockpit {
    /// Serves until a signal ends the process. It holds nothing that would need putting away.
    pub fn run(self, global: &Global) -> u8 {
        let (call, _) = global.call();
        match guarded(|| self.serve(global, &call)) {
            Ok(()) => 0,
            Err(error) => global.fail(NAME, &Failure::describe(&error, &call.place())),
        }
    }

    fn serve(self, global: &Global, call: &Call) -> anyhow::Result<()> {
        call.repo()?;
        let listener = listen(self.port)?;
        let port = listener.local_addr()?.port();
        let token = Token::new()?;
        let lookout = Arc::new(Lookout::start(global.dir.clone(), global.offline)?);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.context("cannot start the server")?.block_on(async {
            listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            announce(
                global,
                Listening { url: format!("http://{}:{port}/{token}/", Ipv4Addr::LOCALHOST), port },
            );
            Ok(axum::serve(listener, routes::router(lookout, port, token)).await?)
        })
    }
}

fn listen(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        let message = match error.kind() {
            ErrorKind::AddrInUse => format!("port {port} is in use, perhaps by another cockpit"),
            _ => format!("cannot listen on port {port}: {error}"),
        };
        if port == 0 {
            anyhow::anyhow!(message)
        } else {
            Failure::mended_by(Action::CockpitOnFreePort, message)
        }
    })
}

fn announce(global: &Global, listening: Listening) {
    if global.json {
        return terminal::write_stdout(&format!("{}\n", json::report(NAME, &Report::new(listening))));
    }
    let mut page = Page::new(terminal::colors(global.color, &stdout()));
    page.plain("the cockpit is at ").put(Tone::Command, listening.url).end().line("Ctrl-C stops it");
    terminal::write_stdout(&page.finish());
}
