//! Observations through REST. Every request is conditional, so a round in which nothing changed is free.

mod checks;
mod tags;

use std::collections::HashSet;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::client::{Client, unreadable};
use super::listing::Listing;
use super::{Answer, Sha, Trouble};
use crate::domain::forge::observation::Pull;

/// What REST remembers between rounds.
pub struct Rest {
    page_size: u8,
    /// Addresses that answered 404.
    absent: HashSet<String>,
    /// Rounds in a row in which a failed check could not be traced to its workflow run.
    untraced: u32,
}

/// One of GitHub's paged lists.
struct List<'a> {
    what: &'static str,
    path: &'a str,
    /// The field that holds the items beside a `total_count`. `None` for a bare array.
    field: Option<&'static str>,
}

#[derive(Deserialize)]
struct PullReply {
    head: Head,
    state: String,
    #[serde(default)]
    merged: bool,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
}

#[derive(Deserialize)]
struct Head {
    sha: Sha,
}

impl Rest {
    pub fn new(page_size: u8) -> Self {
        Self { page_size, absent: HashSet::new(), untraced: 0 }
    }

    /// Without its checks.
    pub fn pull(client: &mut Client, number: u64) -> Answer<Pull> {
        let pull: PullReply =
            one(client, &format!("/pulls/{number}"))?.ok_or_else(|| client.no_pull(number))?;
        let merged = pull.merged || pull.merged_at.is_some();
        Ok(Pull {
            head: pull.head.sha.0,
            state: if merged { "MERGED".to_owned() } else { pull.state.to_ascii_uppercase() },
            merged,
            merged_at: pull.merged_at,
            // Until the merge, this is a test merge.
            merge_commit: pull.merge_commit_sha.filter(|sha| merged && crate::domain::is_oid(sha)),
            checks: Vec::new(),
        })
    }

    /// False also when GitHub does not know one of the commits.
    pub fn is_ancestor(client: &mut Client, older: &str, newer: &str) -> Answer<bool> {
        match one::<Value>(client, &format!("/compare/{older}...{newer}?per_page=1")) {
            Ok(comparison) => Ok(comparison.is_some_and(|comparison| comparison["status"] == "ahead")),
            Err(Trouble::Fatal(_)) => Ok(false),
            Err(trouble) => Err(trouble),
        }
    }

    /// Every page. `None` if the list itself is not found.
    fn all<T: DeserializeOwned>(
        &self,
        client: &mut Client,
        list: List,
        id: fn(&T) -> u64,
    ) -> Answer<Option<Vec<T>>> {
        let joint = if list.path.contains('?') { '&' } else { '?' };
        let first = client.url(&format!("{}{joint}per_page={}", list.path, self.page_size));
        let (mut listing, mut url) = (Listing::new(list.what, id), first.clone());
        for number in 1.. {
            let Some(page) = client.get(&url)? else {
                return if number == 1 { Ok(None) } else { Err(Trouble::Shifted(list.what)) };
            };
            let body: Value = page.read()?;
            let items = list.field.map_or(&body, |field| &body[field]);
            let items = Vec::<T>::deserialize(items).map_err(unreadable)?;
            let total = list.field.map(|_| usize::deserialize(&body["total_count"])).transpose();
            let total = total.map_err(unreadable)?;
            // A bare array has no total, and a full last page keeps its ETag when a new page appears after it.
            let may_go_on = total.is_none() && items.len() == usize::from(self.page_size);
            let was_empty = items.is_empty();
            listing.add(items, total, page.next.is_some())?;
            if was_empty || !(page.next.is_some() || listing.is_short() || may_go_on) {
                break;
            }
            // Behind a gateway, links name the real server. The token does not go there.
            let link = page.next.and_then(|link| client.access.addresses.on_rest_server(&link));
            url = link.unwrap_or_else(|| format!("{first}&page={}", number + 1));
        }
        listing.finish().map(Some)
    }
}

fn one<T: DeserializeOwned>(client: &mut Client, path: &str) -> Answer<Option<T>> {
    client.get(&client.url(path))?.map(|page| page.read()).transpose()
}
