//! One request and its reply, bounded in time and size, and abandoned at once on cancellation.

use std::io::Read;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use ureq::http::Request;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Error};

use super::access::Access;
use super::{ForgeResult, Trouble, proxy, tls};
use crate::domain::forge::ForgeKind;
use crate::domain::forge::addresses::authority;
use crate::domain::forge::reply::Reply;
use crate::host::cancel::Cancel;
use crate::host::trace;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_MIB: usize = 16;
const GLANCE: Duration = Duration::from_millis(25);
/// Anything shorter is a placeholder, and could occur in a reply by chance.
const SHORTEST_SECRET: usize = 8;

pub struct Http {
    agent: Agent,
    forge: ForgeKind,
    secret: Option<String>,
    cancel: Cancel,
    /// No request outlasts this.
    pub cutoff: Instant,
    pub requests: u64,
}

pub enum Ask<'a> {
    Get { etag: Option<&'a str> },
    Post(String),
}

impl Http {
    pub fn new(access: &Access, cancel: Cancel) -> crate::host::Result<Self> {
        let addresses = &access.addresses;
        let proxy = proxy::for_server(&authority(&addresses.rest).unwrap_or_default())?;
        let plain = [&addresses.rest, &addresses.graphql]
            .iter()
            .all(|url| url.is_empty() || url.starts_with("http:"));
        let roots = if plain { Vec::new() } else { tls::roots() };
        let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but the other provider is 69 MB of C"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            // Refusals carry the rate limits, and where a redirect may lead is our decision.
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(REQUEST_TIMEOUT))
            .user_agent(concat!("majordomus/", env!("CARGO_PKG_VERSION")))
            .accept(match access.forge {
                ForgeKind::GitHub => "application/vnd.github+json",
                ForgeKind::Gitea => "application/json",
            });
        let secret = access.token.as_ref().map(|token| token.secret.clone());
        Ok(Self {
            agent: config.build().new_agent(),
            forge: access.forge,
            secret,
            cancel,
            cutoff: Instant::now(),
            requests: 0,
        })
    }

    pub fn send(&mut self, url: &str, ask: Ask) -> ForgeResult<Reply> {
        let server = authority(url).unwrap_or_default();
        self.may_go_on(&server)?;
        let _span = trace::span(|| self.redacted(format!("request {url}")));
        let mut request = Request::builder().uri(url);
        if self.forge == ForgeKind::GitHub {
            request = request.header("x-github-api-version", "2022-11-28");
        }
        if let Some(secret) = &self.secret {
            request = request.header("authorization", format!("Bearer {secret}"));
        }
        let (request, body) = match ask {
            Ask::Get { etag: Some(etag) } => (request.header("if-none-match", etag), None),
            Ask::Get { etag: None } => (request, None),
            Ask::Post(body) => {
                (request.method("POST").header("content-type", "application/json"), Some(body))
            }
        };
        self.requests += 1;
        // A blocking read cannot be interrupted, so it runs on a thread that we can walk away from.
        let (agent, (sender, receiver)) = (self.agent.clone(), mpsc::channel());
        std::thread::Builder::new()
            .spawn(move || sender.send(exchange(&agent, request, body)).is_ok())
            .map_err(|error| Trouble::Transient(format!("cannot start a request: {error}")))?;
        loop {
            match receiver.recv_timeout(GLANCE) {
                Ok(Ok(reply)) => return Ok(Reply { body: self.redacted(reply.body), ..reply }),
                Ok(Err(error)) => {
                    return Err(trouble(&server, self.agent.config().proxy().is_some(), &error));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => self.may_go_on(&server)?,
                Err(_) => return Err(Trouble::Fatal(format!("internal fault in a request to {server}"))),
            }
        }
    }

    fn may_go_on(&self, server: &str) -> ForgeResult<()> {
        if self.cancel.is_cancelled() {
            Err(Trouble::Cancelled)
        } else if Instant::now() >= self.cutoff {
            Err(too_slow(server))
        } else {
            Ok(())
        }
    }

    /// A gateway may echo a request's headers.
    pub fn redacted(&self, text: String) -> String {
        match &self.secret {
            Some(secret) if secret.len() >= SHORTEST_SECRET && text.contains(secret) => {
                text.replace(secret, "***")
            }
            _ => text,
        }
    }
}

fn exchange(
    agent: &Agent,
    request: ureq::http::request::Builder,
    body: Option<String>,
) -> Result<Reply, Error> {
    let response = match body {
        Some(body) => agent.run(request.body(body)?)?,
        None => agent.run(request.body(())?)?,
    };
    let (head, body) = response.into_parts();
    // The limit is on what is unpacked, not on what was sent.
    let (mut bytes, limit) = (Vec::new(), (MAX_MIB << 20) as u64);
    if body.into_reader().take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(Error::BodyExceedsLimit(limit));
    }
    let headers = head.headers.iter();
    Ok(Reply {
        status: head.status.as_u16(),
        headers: headers
            .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())))
            .collect(),
        body: String::from_utf8_lossy(&bytes).into(),
    })
}

fn too_slow(server: &str) -> Trouble {
    Trouble::Transient(format!("{server} did not answer in time"))
}

fn trouble(server: &str, proxied: bool, error: &Error) -> Trouble {
    let way = if proxied { " through the proxy in HTTPS_PROXY" } else { "" };
    let tls = match error {
        Error::Rustls(error) => Some(error),
        Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>()),
        _ => None,
    };
    match (error, tls) {
        (_, Some(rustls::Error::InvalidCertificate(fault))) => Trouble::Fatal(tls::distrust(server, fault)),
        (Error::BodyExceedsLimit(_), _) => Trouble::Fatal(format!(
            "the reply from {server} is larger than the limit of {MAX_MIB} MiB; try a smaller --rest-page-size"
        )),
        (Error::ConnectProxyFailed(cause), _) if cause.contains("403") || cause.contains("407") => {
            Trouble::Fatal(format!("the proxy refuses to connect to {server}: {cause}"))
        }
        (Error::Http(_) | Error::BadUri(_) | Error::LargeResponseHeader(..), _) => {
            Trouble::Fatal(format!("cannot talk to {server}: {error}"))
        }
        (Error::Timeout(_), _) => too_slow(server),
        (Error::Io(cause), _) => Trouble::Transient(format!("cannot reach {server}{way}: {cause}")),
        _ => Trouble::Transient(format!("cannot reach {server}{way}: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_to_connect_names_the_proxy_that_may_be_at_fault() {
        let said = |proxied| trouble("git.test", proxied, &Error::HostNotFound).to_string();
        assert_eq!(said(false), "cannot reach git.test: host not found");
        assert_eq!(said(true), "cannot reach git.test through the proxy in HTTPS_PROXY: host not found");
    }
}
