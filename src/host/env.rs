//! The only reader of environment variables. An empty value counts as unset, except to `exists`.

use std::ffi::OsString;
use std::path::PathBuf;

#[expect(clippy::disallowed_methods, reason = "this is the one place")]
pub fn raw(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// Whether the variable is set, even if it is empty.
#[expect(clippy::disallowed_methods, reason = "this is the one place")]
pub fn exists(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

pub fn text(name: &str) -> Option<String> {
    raw(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn path(name: &str) -> Option<PathBuf> {
    raw(name).map(PathBuf::from)
}

/// The variables whose names are `chosen`, in order of name.
pub fn all(chosen: impl Fn(&str) -> bool) -> Vec<(OsString, OsString)> {
    let mut variables: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(&chosen)).collect();
    variables.sort();
    variables
}
