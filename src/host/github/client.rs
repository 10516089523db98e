//! GitHub's two APIs as requests for JSON: conditional, redirected, paged and within the rate limits.

use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::access::Access;
use super::http::{Ask, Http};
use super::{Answer, Trouble};
use crate::domain::forge::addresses::authority;
use crate::domain::forge::limits::{Hold, Holds};
use crate::domain::forge::reply::{QueryError, Reply};
use crate::domain::forge::repository::Repository;
use crate::domain::text::{clean, quoted};
use crate::host::clock;

const MAX_REDIRECTS: usize = 5;

pub struct Client {
    pub http: Http,
    pub access: Access,
    pub repository: Repository,
    pub holds: Holds,
    /// The last reply for each address, to stand in when GitHub answers 304.
    pub cache: HashMap<String, Cached>,
    /// Permanent redirects, as of a renamed repository, so that each is paid for once.
    pub moved: HashMap<String, String>,
}

pub struct Cached {
    etag: String,
    page: Page,
}

#[derive(Clone)]
pub struct Page {
    body: Rc<str>,
    /// The `Link` to the next page, wherever it leads.
    pub next: Option<String>,
}

impl Page {
    pub fn read<T: DeserializeOwned>(&self) -> Answer<T> {
        serde_json::from_str(&self.body).map_err(unreadable)
    }
}

impl Client {
    /// The address of `path` under the repository.
    pub fn url(&self, path: &str) -> String {
        format!("{}/repos/{}{path}", self.access.addresses.rest, self.repository)
    }

    /// `None` for what is absent or hidden from us: GitHub does not say which.
    pub fn get(&mut self, url: &str) -> Answer<Option<Page>> {
        self.heed(self.holds.rest)?;
        let mut url = url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            if let Some(target) = self.moved.get(&url) {
                url.clone_from(target);
                continue;
            }
            let cached = self.cache.get(&url);
            let reply = self.http.send(&url, Ask::Get { etag: cached.map(|cached| cached.etag.as_str()) })?;
            if let Some(until) = self.holds.rest.note(&reply, &[], clock::now()) {
                return Err(self.limited(until));
            }
            match (reply.status, cached) {
                (304, Some(cached)) => return Ok(Some(cached.page.clone())),
                (200, _) => return Ok(Some(self.keep(url, &reply))),
                (301 | 302 | 307 | 308, _) => url = self.follow(url, &reply)?,
                // An empty repository answers 409 when asked for a ref.
                (404 | 409, _) => return Ok(None),
                _ => return Err(self.refusal(&reply)),
            }
        }
        Err(Trouble::Fatal(format!("GitHub redirected a request more than {MAX_REDIRECTS} times")))
    }

    fn keep(&mut self, url: String, reply: &Reply) -> Page {
        let next = reply.next_page().map(str::to_owned);
        let page = Page { body: reply.body.as_str().into(), next };
        match reply.header("etag") {
            Some(etag) => self.cache.insert(url, Cached { etag: etag.to_owned(), page: page.clone() }),
            None => self.cache.remove(&url),
        };
        page
    }

    fn follow(&mut self, url: String, reply: &Reply) -> Answer<String> {
        let location = reply.header("location").unwrap_or_default();
        let Some(target) = self.access.addresses.on_rest_server(location) else {
            let server = quoted(&self.http.redacted(authority(location).unwrap_or_default().to_owned()), 80);
            return Err(Trouble::Fatal(format!("a redirect to another server, {server}, was not followed")));
        };
        if matches!(reply.status, 301 | 308) {
            self.moved.insert(url, target.clone());
        }
        Ok(target)
    }

    /// The query's `data`, in which a null field is one that GitHub did not find. The repository's `owner`
    /// and `name` are added to the variables of a query that declares them.
    pub fn query<T: DeserializeOwned>(&mut self, query: &str, mut variables: Value) -> Answer<T> {
        self.heed(self.holds.graphql)?;
        if query.contains("$owner") {
            variables["owner"] = json!(self.repository.owner);
            variables["name"] = json!(self.repository.name);
        }
        let request = json!({ "query": query, "variables": variables }).to_string();
        let reply = self.http.send(&self.access.addresses.graphql, Ask::Post(request))?;
        let parsed = serde_json::from_str::<Value>(&reply.body);
        let errors = parsed.as_ref().map(QueryError::all).unwrap_or_default();
        if let Some(until) = self.holds.graphql.note(&reply, &errors, clock::now()) {
            return Err(self.limited(until));
        }
        match (reply.status, errors.first()) {
            (200, None) => T::deserialize(&parsed.map_err(unreadable)?["data"]).map_err(unreadable),
            (200, Some(error)) => {
                let cause = format!("GitHub's GraphQL API answered {}", quoted(error.message, 200));
                Err(if error.may_pass() { Trouble::Transient(cause) } else { Trouble::NoGraphql(cause) })
            }
            _ => Err(match self.refusal(&reply) {
                Trouble::Fatal(cause) => Trouble::NoGraphql(cause),
                passing => passing,
            }),
        }
    }

    fn heed(&self, hold: Hold) -> Answer<()> {
        hold.until(clock::now()).map_or(Ok(()), |until| Err(self.limited(until)))
    }

    fn limited(&self, until: Timestamp) -> Trouble {
        let advice =
            if self.access.token.is_none() { format!("; {}", self.access.advice()) } else { String::new() };
        Trouble::Limited { until, cause: format!("GitHub's rate limit holds until {until:.0}{advice}") }
    }

    fn refusal(&self, reply: &Reply) -> Trouble {
        let mut cause = format!("GitHub answered {}", reply.status);
        if let Some(message) = Some(reply.message()).filter(|message| !message.is_empty()) {
            let _ = write!(cause, " {}", quoted(&message, 200));
        }
        match reply.status {
            408 | 500.. => return Trouble::Transient(cause),
            401 | 403 => drop(write!(cause, "; {}", self.access.advice())),
            _ => {}
        }
        if let Some(needed) = reply.header("x-accepted-github-permissions").filter(|_| reply.status == 403) {
            let _ = write!(cause, ", and needs {}", clean(&self.http.redacted(needed.to_owned()), 100));
        }
        Trouble::Fatal(cause)
    }

    /// `thing` is absent or hidden, and waiting would not bring it.
    pub fn not_found(&self, thing: &str) -> Trouble {
        let (host, advice) = (self.access.host(), self.access.advice());
        Trouble::Fatal(format!("{thing} was not found on {host}, or is private and hidden from us; {advice}"))
    }

    pub fn no_repository(&self) -> Trouble {
        self.not_found(&format!("repository {}", self.repository))
    }

    pub fn no_pull(&self, number: u64) -> Trouble {
        self.not_found(&format!("pull request {number} of {}", self.repository))
    }
}

pub fn unreadable(error: serde_json::Error) -> Trouble {
    let fault = if error.is_data() { "is not of the expected shape" } else { "is not JSON" };
    Trouble::Fatal(format!("GitHub's reply {fault}: {}", clean(&error.to_string(), 200)))
}
