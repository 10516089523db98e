//! A reply from a forge, and what its headers and errors say.

use serde_json::Value;

use crate::domain::text::clean;

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// The forge's own words for a refusal. Empty for any other reply.
    pub fn message(&self) -> String {
        let body = (self.status >= 300).then(|| serde_json::from_str::<Value>(&self.body).ok()).flatten();
        clean(body.unwrap_or_default()["message"].as_str().unwrap_or_default(), 200)
    }

    /// The link to the next page, wherever it leads.
    pub fn next_page(&self) -> Option<&str> {
        let mut links = self.header("link")?.split('<').filter_map(|link| link.split_once('>'));
        links.find(|(_, relation)| relation.contains("rel=\"next\"")).map(|(url, _)| url)
    }
}

/// One of the `errors` of a GraphQL reply.
pub struct QueryError<'a> {
    pub kind: &'a str,
    pub message: &'a str,
}

impl<'a> QueryError<'a> {
    /// Leaves out those that only explain why a field is null.
    pub fn all(body: &'a Value) -> Vec<Self> {
        let errors = body["errors"].as_array().into_iter().flatten().map(|error| Self {
            kind: error["type"].as_str().unwrap_or_default(),
            message: error["message"].as_str().unwrap_or_default(),
        });
        errors.filter(|error| error.kind != "NOT_FOUND").collect()
    }

    pub fn may_pass(&self) -> bool {
        self.message.starts_with("Something went wrong")
            || matches!(self.kind, "INTERNAL" | "SERVICE_UNAVAILABLE" | "TIMEOUT")
    }
}
