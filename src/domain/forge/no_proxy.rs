//! Reads `NO_PROXY` as gh does. With ureq's own reader, `github.com` would not cover `api.github.com`, and neither
//! ports nor address ranges would work.

use std::net::IpAddr;

use super::repository::without_port;

/// A name covers its subdomains; with a leading dot, only those.
pub fn is_exempt(server: &str, no_proxy: &str) -> bool {
    let server = server.to_ascii_lowercase();
    let name = without_port(&server);
    let port = server.strip_prefix(name).filter(|port| !port.is_empty()).unwrap_or(":443");
    no_proxy.to_ascii_lowercase().split(',').map(str::trim).filter(|entry| !entry.is_empty()).any(|entry| {
        let domain = entry.strip_suffix(port).unwrap_or(entry).trim_start_matches('*');
        let beneath = name.strip_suffix(domain.trim_start_matches('.')).is_some_and(|sub| sub.ends_with('.'));
        entry == "*" || name == domain || beneath || is_in_range(name, entry).unwrap_or(false)
    })
}

fn is_in_range(address: &str, range: &str) -> Option<bool> {
    let (network, bits) = range.split_once('/')?;
    let (IpAddr::V4(address), IpAddr::V4(network)) = (address.parse().ok()?, network.parse().ok()?) else {
        return None;
    };
    Some((address.to_bits() ^ network.to_bits()).leading_zeros() >= bits.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_gh_reads_it() {
        for exempt in ["*", "git.test", "a, .GIT.test", "*.git.test", "api.git.test:443"] {
            assert!(is_exempt("api.git.test", exempt), "{exempt}");
        }
        for proxied in ["", ",", "it.test", ".api.git.test", "api.git.test:80"] {
            assert!(!is_exempt("api.git.test", proxied), "{proxied}");
        }
        assert!(is_exempt("10.1.2.3:8443", "10.0.0.0/8"));
        assert!(!is_exempt("11.1.2.3", "10.0.0.0/8"));
    }
}
