//! A pull request over REST, where GitHub and Gitea agree, and the order in which its checks are read.

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::{ForgeResult, Sha};
use crate::domain::forge::ForgeKind;
use crate::domain::forge::checks::Check;
use crate::domain::forge::identity::Awaited;
use crate::domain::forge::observation::{Census, Conflict, Observation, Pull, Run};

#[derive(Serialize, Deserialize)]
struct PullReply {
    head: Head,
    state: String,
    #[serde(default)]
    merged: bool,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    /// Null while it is being worked out. A server that leaves it out will never say, so it is not waited for.
    #[serde(default = "no_objection")]
    mergeable: Option<bool>,
}

fn no_objection() -> Option<bool> {
    Some(true)
}

#[derive(Serialize, Deserialize)]
struct Head {
    sha: Sha,
}

#[derive(Serialize, Deserialize)]
struct RefReply {
    #[serde(rename = "ref")]
    name: String,
    object: Head,
}

/// Without its checks.
pub fn pull(client: &mut Client, number: u64) -> ForgeResult<Pull> {
    let pull: PullReply = client.one(&format!("/pulls/{number}"))?.ok_or_else(|| client.no_pull(number))?;
    let merged = pull.merged || pull.merged_at.is_some();
    let state = if merged { "MERGED".to_owned() } else { pull.state.to_ascii_uppercase() };
    let has_ended_on_gitea = client.access.forge == ForgeKind::Gitea && state != "OPEN";
    Ok(Pull {
        head: if has_ended_on_gitea { final_head(client, number)? } else { pull.head.sha.0 },
        // Gitea runs workflows on the head whatever the conflicts, and calls every draft unmergeable.
        merge_conflict: Conflict::of(&state, pull.mergeable)
            .filter(|_| client.access.forge == ForgeKind::GitHub),
        state,
        merged,
        merged_at: pull.merged_at,
        // Until the merge, this is a test merge.
        merge_commit: pull.merge_commit_sha.filter(|sha| merged && crate::domain::is_oid(sha)),
        checks: Vec::new(),
    })
}

/// The commit at which a pull request was merged or closed. Gitea's `head.sha` goes on following the branch after that,
/// while the pull request's own ref stays.
fn final_head(client: &mut Client, number: u64) -> ForgeResult<String> {
    let name = format!("refs/pull/{number}/head");
    // This lists every ref that starts so.
    let listed: Option<Vec<RefReply>> = client.one(&format!("/git/{name}"))?;
    let own = listed.into_iter().flatten().find(|found| found.name == name);
    own.map(|found| found.object.sha.0).ok_or_else(|| {
        client.not_found(&format!("{name}, which says at which commit pull request {number} ended,"))
    })
}

/// The pull request. If it is at the awaited head, also that commit's `checks` and `runs`, as far as they are awaited.
pub fn with_results(
    client: &mut Client,
    awaited: &Awaited,
    number: u64,
    checks: Option<impl FnOnce(&mut Client, &str) -> ForgeResult<Vec<Check>>>,
    runs: Option<impl FnOnce(&mut Client, &str) -> ForgeResult<Vec<Run>>>,
) -> ForgeResult<Observation> {
    let mut found = pull(client, number)?;
    let is_head = awaited.is_head(&found.head);
    let checks =
        checks.map(|read| if is_head { read(client, &found.head) } else { Ok(Vec::new()) }).transpose()?;
    let runs =
        runs.map(|read| if is_head { read(client, &found.head) } else { Ok(Vec::new()) }).transpose()?;
    if is_head {
        // A push while the lists were being read must not be missed, nor its cancellations blamed on us.
        found = pull(client, number)?;
    }
    Ok(match runs {
        None => Observation::Pull(Pull { checks: checks.unwrap_or_default(), ..found }),
        Some(runs) => {
            let Pull { head, state, merge_conflict, .. } = found;
            Observation::Census(Census { head, open: state == "OPEN", merge_conflict, runs, checks })
        }
    })
}
