//! Puts the pages of a list together, and notices when the list moved between them.

use std::collections::HashSet;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::client::{Client, Fields};
use super::{ForgeResult, Trouble};
use crate::domain::forge::ForgeKind;

const MAX_ITEMS: usize = 20_000;

/// The size of a page, which each forge is told in its own way.
#[derive(Clone, Copy)]
pub struct Paging {
    pub forge: ForgeKind,
    pub size: u8,
}

/// One page of a REST list.
pub trait Items: Fields {
    type Item;

    /// Also the length that the page claims for the whole list.
    fn split(self) -> (Vec<Self::Item>, Option<usize>);
}

impl<T: Fields> Items for Vec<T> {
    type Item = T;

    fn split(self) -> (Self, Option<usize>) {
        (self, None)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Counted<T> {
    pub total_count: usize,
    #[serde(alias = "workflow_runs", alias = "jobs", alias = "check_runs")]
    items: Vec<T>,
}

impl<T: Fields> Items for Counted<T> {
    type Item = T;

    fn split(self) -> (Vec<T>, Option<usize>) {
        (self.items, Some(self.total_count))
    }
}

impl Paging {
    pub fn page(self, path: &str, number: usize) -> String {
        let (size, joint) = (self.size, if path.contains('?') { '&' } else { '?' });
        match self.forge {
            ForgeKind::GitHub if number == 1 => format!("{path}{joint}per_page={size}"),
            ForgeKind::GitHub => format!("{path}{joint}per_page={size}&page={number}"),
            // Without a number it may send the whole list, and still link to a second page.
            ForgeKind::Gitea => format!("{path}{joint}limit={size}&page={number}"),
        }
    }

    /// Every page. `None` if the list itself is not found.
    pub fn all<P: Items>(
        self,
        client: &mut Client,
        what: &'static str,
        path: &str,
        id: fn(&P::Item) -> u64,
    ) -> ForgeResult<Option<Vec<P::Item>>> {
        let (mut listing, mut url) = (Listing::new(what, id), client.url(&self.page(path, 1)));
        for number in 1.. {
            let Some(page) = client.get::<P>(&url)? else {
                return if number == 1 { Ok(None) } else { Err(Trouble::Shifted(what)) };
            };
            let (items, total) = page.body.split();
            let total = total.or(page.total);
            // A full last page keeps its ETag when a new page appears after it.
            let may_go_on = total.is_none() && items.len() == usize::from(self.size);
            let was_empty = items.is_empty();
            listing.add(items, total, page.next.is_some())?;
            if was_empty || !(page.next.is_some() || listing.is_short() || may_go_on) {
                break;
            }
            // Behind a gateway, links name the real server. The token does not go there.
            let link = page.next.and_then(|link| client.access.addresses.on_rest_server(&link));
            url = link.unwrap_or_else(|| client.url(&self.page(path, number + 1)));
        }
        listing.finish().map(Some)
    }
}

pub struct Listing<T, Id> {
    what: &'static str,
    id: fn(&T) -> Id,
    total: Option<usize>,
    seen: HashSet<Id>,
    items: Vec<T>,
}

impl<T, Id: Eq + Hash> Listing<T, Id> {
    pub fn new(what: &'static str, id: fn(&T) -> Id) -> Self {
        Self { what, id, total: None, seen: HashSet::new(), items: Vec::new() }
    }

    /// `total` is the length that this page claims for the whole list, and `more` that another follows.
    pub fn add(&mut self, page: Vec<T>, total: Option<usize>, more: bool) -> ForgeResult<()> {
        if total.unwrap_or(0).max(self.items.len() + page.len()) > MAX_ITEMS {
            return Err(Trouble::Fatal(format!(
                "there are more {} than the limit of {MAX_ITEMS}",
                self.what
            )));
        }
        let recounted = self.total.is_some() && self.total != total;
        let repeated = !page.iter().all(|item| self.seen.insert((self.id)(item)));
        if recounted || repeated || (more && page.is_empty()) {
            return Err(Trouble::Shifted(self.what));
        }
        self.total = total;
        self.items.extend(page);
        Ok(())
    }

    /// Whether the list is said to be longer than what has been read.
    fn is_short(&self) -> bool {
        self.total > Some(self.items.len())
    }

    pub fn finish(self) -> ForgeResult<Vec<T>> {
        match self.total {
            Some(total) if total != self.items.len() => Err(Trouble::Shifted(self.what)),
            _ => Ok(self.items),
        }
    }
}
