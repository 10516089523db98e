//! What earlier requests taught, so that a round in which nothing changed is free, also in a resumed wait.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Raised when a reply is read for more fields, since the kept ones would lack them.
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replies {
    /// For each address, the ETag and the fields that we read. They stand in when the forge answers 304.
    pages: BTreeMap<String, (String, Value)>,
    /// Permanent redirects, as of a renamed repository, so that each is paid for once.
    pub moved: BTreeMap<String, String>,
    /// Addresses that answered 404.
    pub absent: BTreeSet<String>,
    /// GraphQL needs more than one request for a round.
    pub prefers_rest: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Page<T> {
    pub body: T,
    /// The `Link` to the next page, wherever it leads.
    pub next: Option<String>,
    /// The length of the whole list, where a header tells it.
    pub total: Option<usize>,
}

impl Replies {
    /// The ETag, and the page that it stands for.
    pub fn get<T: DeserializeOwned>(&self, url: &str) -> Option<(String, Page<T>)> {
        let (etag, page) =
            self.pages.get(url).filter(|(etag, _)| etag.bytes().all(|byte| byte.is_ascii_graphic()))?;
        Some((etag.clone(), Page::deserialize(page).ok()?))
    }

    pub fn keep<T: Serialize>(&mut self, url: String, etag: Option<&str>, page: &Page<T>) {
        match etag {
            Some(etag) => self.pages.insert(url, (etag.to_owned(), json!(page))),
            None => self.pages.remove(&url),
        };
    }

    pub fn to_saved(&self) -> Value {
        json!({ "version": VERSION, "replies": self })
    }

    /// What is damaged, or of another version, is merely asked again.
    pub fn restore(&mut self, saved: &Value) {
        if saved["version"] == VERSION {
            *self = Self::deserialize(&saved["replies"]).unwrap_or_default();
        }
    }
}
