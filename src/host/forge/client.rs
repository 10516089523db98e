//! A forge's APIs as requests for JSON: conditional, redirected and within the rate limits.

use std::fmt::Write;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::access::Access;
use super::http::{Ask, Http};
use super::replies::{Page, Replies};
use super::{ForgeResult, Trouble};
use crate::domain::forge::addresses::authority;
use crate::domain::forge::envelope::Metrics;
use crate::domain::forge::limits::{Api, Hold, Holds};
use crate::domain::forge::reply::Reply;
use crate::domain::forge::repository::Repository;
use crate::domain::text::{clean, quoted};
use crate::host::cancel::Cancel;
use crate::host::clock;

const MAX_REDIRECTS: usize = 5;

pub struct Client {
    pub http: Http,
    pub access: Access,
    pub repository: Repository,
    pub holds: Holds,
    pub replies: Replies,
    pub metrics: Metrics,
}

/// The fields that we read of a reply. Only they are kept.
pub trait Fields: Serialize + DeserializeOwned {}
impl<T: Serialize + DeserializeOwned> Fields for T {}

/// A reply of which it only matters that there is one.
#[derive(Serialize, serde::Deserialize)]
struct Anything {}

impl Client {
    pub fn new(access: Access, repository: Repository, cancel: Cancel) -> crate::host::Result<Self> {
        let (http, holds) =
            (Http::new(&access, cancel)?, Holds { caller: access.caller(), ..Holds::default() });
        Ok(Self { http, access, repository, holds, replies: Replies::default(), metrics: Metrics::default() })
    }

    /// The address of `path` under the repository.
    pub fn url(&self, path: &str) -> String {
        format!("{}/repos/{}{path}", self.access.addresses.rest, self.repository)
    }

    /// What is at `path` under the repository.
    pub fn one<T: Fields>(&mut self, path: &str) -> ForgeResult<Option<T>> {
        Ok(self.get(&self.url(path))?.map(|page| page.body))
    }

    /// Tells a thing that is absent from a repository that is hidden.
    pub fn ensure_repository(&mut self) -> ForgeResult<()> {
        self.one::<Anything>("")?.map(drop).ok_or_else(|| self.no_repository())
    }

    /// `None` for what is absent or hidden from us: a forge does not say which.
    pub fn get<T: Fields>(&mut self, url: &str) -> ForgeResult<Option<Page<T>>> {
        self.heed(self.holds.rest)?;
        let mut url = url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            // It may be from a state file, which is no more to be trusted with the token than a reply.
            let moved = self.replies.moved.get(&url);
            if let Some(target) = moved.and_then(|target| self.access.addresses.on_rest_server(target)) {
                url = target;
                continue;
            }
            let (etag, kept) = self.replies.get(&url).unzip();
            let reply = self.http.send(&url, Ask::Get { etag: etag.as_deref() })?;
            if let Some(until) = self.holds.note(Api::Rest, &reply, &[], clock::now()) {
                return Err(self.limited(until));
            }
            match reply.status {
                304 if kept.is_some() => return Ok(kept),
                200 => return self.read(url, &reply).map(Some),
                301 | 302 | 307 | 308 => url = self.follow(url, &reply)?,
                // An empty repository answers 409 when asked for a ref.
                404 | 409 => return Ok(None),
                _ => return Err(self.refusal(&reply)),
            }
        }
        Err(Trouble::Fatal(format!(
            "{} redirected a request more than {MAX_REDIRECTS} times",
            self.access.forge
        )))
    }

    fn read<T: Fields>(&mut self, url: String, reply: &Reply) -> ForgeResult<Page<T>> {
        let body = serde_json::from_str(&reply.body).map_err(|error| {
            if error.is_eof() {
                Trouble::Garbled(self.unreadable(&error))
            } else {
                Trouble::Fatal(self.unreadable(&error))
            }
        })?;
        let total = reply.header("x-total-count").and_then(|total| total.parse().ok());
        let page = Page { body, next: reply.next_page().map(str::to_owned), total };
        self.replies.keep(url, reply.header("etag"), &page);
        Ok(page)
    }

    fn follow(&mut self, url: String, reply: &Reply) -> ForgeResult<String> {
        let location = reply.header("location").unwrap_or_default();
        let Some(target) = self.access.addresses.on_rest_server(location) else {
            let server = quoted(&self.http.redacted(authority(location).unwrap_or_default()), 80);
            return Err(Trouble::Fatal(format!("a redirect to another server, {server}, was not followed")));
        };
        if matches!(reply.status, 301 | 308) {
            self.replies.moved.insert(url, target.clone());
        }
        Ok(target)
    }

    pub fn heed(&self, hold: Hold) -> ForgeResult<()> {
        hold.until(clock::now()).map_or(Ok(()), |until| Err(self.limited(until)))
    }

    pub fn limited(&self, until: Timestamp) -> Trouble {
        let advice =
            if self.access.token.is_none() { format!("; {}", self.access.advice()) } else { String::new() };
        Trouble::Limited {
            until,
            cause: format!("{}'s rate limit holds until {until:.0}{advice}", self.access.forge),
        }
    }

    pub fn refusal(&self, reply: &Reply) -> Trouble {
        let mut cause = format!("{} answered {}", self.access.forge, reply.status);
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

    pub fn unreadable(&self, error: &serde_json::Error) -> String {
        let fault = match error.classify() {
            serde_json::error::Category::Data => "is not of the expected shape",
            serde_json::error::Category::Eof => "is empty or cut short",
            _ => "is not JSON",
        };
        format!("{}'s reply {fault}: {}", self.access.forge, clean(&error.to_string(), 200))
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

/// As one segment of a path.
pub fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
