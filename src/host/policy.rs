//! Finds the policy that governs a checkout.

use std::io::{ErrorKind, Read};
use std::path::Path;

use super::Result;
use super::git::Repo;
use super::remote::Remotes;
use crate::domain::policy::{self, FILE, Policy};

/// The work tree's policy, else the trunk's copy, else `None`.
pub fn load(repo: &Repo) -> Result<Option<Policy>> {
    if let Some(policy) = in_folder(&repo.top) {
        return Ok(Some(policy));
    }
    Ok(Remotes::new(repo, &Policy::default())?
        .trunk_copy()
        .map(|bytes| crate::domain::rules::read_policy(&bytes)))
}

pub fn in_folder(top: &Path) -> Option<Policy> {
    let path = top.join(FILE);
    let mut bytes = Vec::new();
    let read = std::fs::metadata(&path).and_then(|metadata| {
        // A cloned link could lead to a pipe or a device, where reading would hang.
        if !metadata.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        std::fs::File::open(&path)?.take(policy::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)
    });
    match read {
        Ok(_) => Some(crate::domain::rules::read_policy(&bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(Policy::unreadable(&format!("the file cannot be read: {error}"))),
    }
}
