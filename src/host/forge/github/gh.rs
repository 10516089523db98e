//! What the user has told gh: its hosts and their stored logins.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use crate::domain::forge::repository::canonical_host;
use crate::domain::text;
use crate::host::cancel::Cancel;
use crate::host::env;
use crate::host::process::Spec;

const MAX_BYTES: u64 = 1 << 20;
/// A keyring may be slow to open, or be waiting for a password that nobody will type.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize)]
struct Login {
    oauth_token: Option<String>,
}

/// A file that cannot be read counts as empty: it is gh's to complain about.
fn logins() -> BTreeMap<String, Login> {
    let read = || {
        let path = config_folder()?.join("hosts.yml");
        std::fs::metadata(&path).ok().filter(|file| file.is_file() && file.len() <= MAX_BYTES)?;
        let bytes = std::fs::read(path).ok()?;
        serde_saphyr::from_str::<BTreeMap<String, Option<Login>>>(&text::decode(&bytes).text).ok()
    };
    let entries = read().unwrap_or_default().into_iter();
    entries.filter_map(|(host, login)| Some((canonical_host(&host)?, login.unwrap_or_default()))).collect()
}

fn config_folder() -> Option<PathBuf> {
    env::path("GH_CONFIG_DIR")
        .or_else(|| Some(env::path("XDG_CONFIG_HOME")?.join("gh")))
        .or_else(|| Some(env::path("HOME")?.join(".config/gh")))
}

pub fn hosts() -> Vec<String> {
    logins().into_keys().collect()
}

/// The token in gh's file, else the one that gh takes from the keyring.
pub fn token(host: &str, cancel: &Cancel) -> Option<String> {
    let in_file = logins().remove(host).and_then(|login| login.oauth_token);
    in_file.filter(|token| !token.is_empty()).or_else(|| {
        let mut command = Command::new(which::which("gh").ok()?);
        command.args(["auth", "token", "--hostname", host]).env("GH_PROMPT_DISABLED", "1");
        let spec = Spec { cancel: Some(cancel.clone()), ..Spec::new(command, PATIENCE).isolated() };
        let output = spec.run().ok().filter(|output| output.succeeded())?;
        String::from_utf8(output.stdout).ok()
    })
}
