//! What git tells pre-push.

use crate::domain::{CommitId, is_oid};

#[derive(Debug, Clone, PartialEq)]
pub struct PushedRef {
    /// As typed, so perhaps `HEAD` or `HEAD~1`.
    pub local_ref: String,
    /// An object id or, from a hook manager, a revision.
    pub local: String,
    pub remote_ref: String,
    /// What the remote has there now.
    pub remote: Option<CommitId>,
}

impl PushedRef {
    /// Deletions are left out, as is anything that is neither a branch nor a tag.
    pub fn parse_all(input: &str) -> Vec<Self> {
        let is_real = |oid: &&str| !oid.bytes().all(|digit| digit == b'0');
        let lines = input.lines().filter_map(|line| {
            // What was typed may hold spaces, as in `HEAD@{2 days ago}`.
            let mut fields = line.trim_end().rsplitn(4, ' ');
            let (remote, remote_ref, local) =
                (fields.next()?, fields.next()?, fields.next().filter(is_real)?);
            let remote = Some(remote).filter(|oid| is_oid(oid) && is_real(oid)).map(CommitId::from);
            Some(Self {
                local_ref: fields.next()?.to_owned(),
                local: local.to_owned(),
                remote_ref: remote_ref.to_owned(),
                remote,
            })
        });
        // Gerrit takes commits for review under refs/for/.
        lines
            .filter(|pushed| {
                ["refs/heads/", "refs/tags/", "refs/for/"]
                    .iter()
                    .any(|kind| pushed.remote_ref.starts_with(kind))
            })
            .collect()
    }
}
