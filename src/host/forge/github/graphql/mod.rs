//! Observations through GraphQL, which usually takes one request for a round.

mod pull;
mod tag;

pub use pull::pull;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use tag::tag;

use crate::domain::forge::limits::Api;
use crate::domain::forge::reply::QueryError;
use crate::domain::text::quoted;
use crate::host::clock;
use crate::host::forge::client::Client;
use crate::host::forge::http::Ask;
use crate::host::forge::listing::Listing;
use crate::host::forge::{ForgeResult, Trouble};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Connection<T> {
    total_count: usize,
    page_info: PageInfo,
    nodes: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Connection<T> {
    /// This page and all after it. `next` gives `None` if the list is gone.
    fn all(
        mut self,
        what: &'static str,
        id: fn(&T) -> String,
        mut next: impl FnMut(String) -> ForgeResult<Option<Self>>,
    ) -> ForgeResult<Vec<T>> {
        let mut listing = Listing::new(what, id);
        loop {
            let PageInfo { has_next_page, end_cursor } = self.page_info;
            listing.add(self.nodes, Some(self.total_count), has_next_page)?;
            match end_cursor.filter(|_| has_next_page) {
                Some(cursor) => self = next(cursor)?.ok_or(Trouble::Shifted(what))?,
                None => return listing.finish(),
            }
        }
    }
}

/// Runs a query that starts at the repository.
fn in_repository<T: DeserializeOwned>(
    client: &mut Client,
    text: &str,
    mut variables: Value,
) -> ForgeResult<T> {
    #[derive(Deserialize)]
    #[serde(bound = "T: DeserializeOwned")]
    struct Data<T> {
        /// Null if it was not found, but never left out.
        #[serde(deserialize_with = "Option::deserialize")]
        repository: Option<T>,
    }
    variables["owner"] = json!(client.repository.owner);
    variables["name"] = json!(client.repository.name);
    query::<Data<T>>(client, text, &variables)?.repository.ok_or_else(|| client.no_repository())
}

/// The query's `data`, in which a null field is one that GitHub did not find.
fn query<T: DeserializeOwned>(client: &mut Client, text: &str, variables: &Value) -> ForgeResult<T> {
    client.heed(client.holds.graphql)?;
    let request = json!({ "query": text, "variables": variables }).to_string();
    let reply = client.http.send(&client.access.addresses.graphql, Ask::Post(request))?;
    let parsed = serde_json::from_str::<Value>(&reply.body);
    let errors = parsed.as_ref().map(QueryError::all).unwrap_or_default();
    if let Some(until) = client.holds.note(Api::Graphql, &reply, &errors, clock::now()) {
        return Err(client.limited(until));
    }
    match (reply.status, errors.first()) {
        (200, None) => (parsed.and_then(|body| T::deserialize(&body["data"])))
            .map_err(|error| Trouble::Garbled(client.unreadable(&error))),
        (200, Some(error)) => {
            let cause = format!("GitHub's GraphQL API answered {}", quoted(error.message, 200));
            Err(if error.may_pass() { Trouble::Transient(cause) } else { Trouble::NoGraphql(cause) })
        }
        _ => Err(match client.refusal(&reply) {
            Trouble::Fatal(cause) => Trouble::NoGraphql(cause),
            passing => passing,
        }),
    }
}
