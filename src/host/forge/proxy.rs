//! Chooses a proxy as gh does. ureq's own choice ignores the scheme and would proxy loopback.

use ureq::{Proxy, ProxyProtocol};

use crate::domain::forge::no_proxy::is_exempt;
use crate::domain::forge::repository::is_loopback;
use crate::host::{Error, Result, env};

/// Whatever is not on loopback is https, so only that proxy matters.
pub fn for_server(server: &str) -> Result<Option<Proxy>> {
    let either_case = |name: &str| env::text(name).or_else(|| env::text(&name.to_ascii_lowercase()));
    let direct = is_loopback(server) || is_exempt(server, &either_case("NO_PROXY").unwrap_or_default());
    let Some(address) = either_case("HTTPS_PROXY").filter(|_| !direct) else { return Ok(None) };
    let proxy = Proxy::new(address.trim()).ok();
    let proxy = proxy.filter(|proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https));
    let unusable = || Error::Other("HTTPS_PROXY is not the address of an http or https proxy".to_owned());
    proxy.map(Some).ok_or_else(unusable)
}
