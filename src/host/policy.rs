//! Finds the policy that governs a checkout.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::Result;
use super::git::Repo;
use super::remote::Remotes;
use crate::domain::policy::{self, FILE, Owner, Policy};

/// Returns the personal policy while the trunk has none; else the work tree's policy; else the trunk's copy.
pub fn load(repo: &Repo) -> Result<Option<Policy>> {
    if let Some(personal) = in_file(&personal_file(repo)) {
        let personal = Policy { owner: Owner::Person, ..personal };
        // A branch that merely proposes a policy must not make this clone publish.
        if !Remotes::new(repo, &personal)?.trunk_has_policy() {
            return Ok(Some(personal));
        }
    }
    if let Some(policy) = in_folder(&repo.top) {
        return Ok(Some(policy));
    }
    Ok(Remotes::new(repo, &Policy::default())?
        .trunk_copy()
        .map(|bytes| crate::domain::rules::read_policy(&bytes)))
}

pub fn is_personal(repo: &Repo) -> Result<bool> {
    Ok(load(repo)?.is_some_and(|policy| policy.owner == Owner::Person))
}

pub fn personal_file(repo: &Repo) -> PathBuf {
    repo.common_dir.join(policy::PERSONAL_FILE)
}

pub fn in_folder(top: &Path) -> Option<Policy> {
    in_file(&top.join(FILE))
}

fn in_file(path: &Path) -> Option<Policy> {
    let mut bytes = Vec::new();
    let read = std::fs::metadata(path).and_then(|metadata| {
        // A cloned link could lead to a pipe or a device, where reading would hang.
        if !metadata.is_file() {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        std::fs::File::open(path)?.take(policy::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)
    });
    match read {
        Ok(_) => Some(crate::domain::rules::read_policy(&bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => Some(Policy::unreadable(&format!("the file cannot be read: {error}"))),
    }
}
