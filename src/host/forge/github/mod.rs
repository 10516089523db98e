//! GitHub, through whichever of its two APIs can answer at the least cost.

mod gh;
mod graphql;
mod locate;
mod rest;

pub use locate::{locate, repository};
use rest::Rest;

use super::access::Access;
use super::client::Client;
use super::{Forge, ForgeResult, Trouble};
use crate::domain::forge::identity::{Awaited, Goal};
use crate::domain::forge::observation::Observation;
use crate::host::clock;

/// How deep tags of tags are followed.
const MAX_TAG_DEPTH: usize = 32;
/// After this many failures of one API in a row, the other is tried. Large requests can time out for good.
const FAILURES: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Route {
    GraphqlFirst,
    /// GraphQL needed more than one request for a round, or kept failing. REST's repeats are free.
    RestFirst,
    /// REST was tried in its place, and would not do.
    GraphqlAgain,
    RestOnly,
}

pub(super) struct GitHub {
    rest: Rest,
    route: Route,
    rest_failures: u32,
}

impl Forge for GitHub {
    fn observe(&mut self, client: &mut Client, awaited: &Awaited) -> ForgeResult<Observation> {
        if self.route == Route::GraphqlFirst && client.replies.prefers_rest {
            self.route = Route::RestFirst;
        }
        if self.route != Route::RestOnly && client.holds.graphql_failures >= FAILURES {
            (self.route, client.holds.graphql_failures) = (Route::RestFirst, 0);
        }
        if self.route == Route::RestFirst {
            let answer = self.rest.observe(client, awaited);
            self.rest_failures = in_a_row(self.rest_failures, &answer);
            // A later call cannot go on counting REST's failures, so it starts from GraphQL.
            client.replies.prefers_rest &= self.rest_failures == 0;
            let is_refused = match answer {
                Err(Trouble::Limited { .. }) => client.holds.graphql.until(clock::now()).is_none(),
                ref answer => matches!(answer, Err(Trouble::Fatal(_))),
            };
            if self.rest_failures < FAILURES && !is_refused {
                return answer;
            }
            (self.route, self.rest_failures) = (Route::GraphqlAgain, 0);
        }
        self.graphql_first(client, awaited)
    }

    fn is_ancestor(&self, client: &mut Client, older: &str, newer: &str) -> ForgeResult<bool> {
        Rest::is_ancestor(client, older, newer)
    }
}

impl GitHub {
    pub fn new(access: &Access, page_size: u8) -> Self {
        let route = if access.token.is_some() { Route::GraphqlFirst } else { Route::RestOnly };
        Self { rest: Rest::new(page_size), route, rest_failures: 0 }
    }

    fn graphql_first(&mut self, client: &mut Client, awaited: &Awaited) -> ForgeResult<Observation> {
        let mut before = client.http.requests;
        let mut answer = self.by_graphql(client, awaited);
        if matches!(answer, Some(Err(Trouble::Garbled(_)))) {
            client.metrics.retries += 1;
            before = client.http.requests;
            answer = self.by_graphql(client, awaited);
        }
        let Some(answer) = answer else { return self.rest.observe(client, awaited) };
        client.holds.graphql_failures = in_a_row(client.holds.graphql_failures, &answer);
        client.replies.prefers_rest =
            self.route == Route::GraphqlFirst && answer.is_ok() && client.http.requests > before + 1;
        match answer {
            Err(Trouble::Garbled(_)) => self.rest.observe(client, awaited),
            Err(Trouble::NoGraphql(_)) => {
                self.route = Route::RestOnly;
                self.rest.observe(client, awaited)
            }
            Err(Trouble::Limited { until: first, cause: first_cause }) => {
                client.metrics.rate_limit_fallbacks +=
                    u64::from(client.holds.rest.until(clock::now()).is_none());
                self.rest.observe(client, awaited).map_err(|trouble| match trouble {
                    Trouble::Limited { until, .. } if first < until => {
                        Trouble::Limited { until: first, cause: first_cause }
                    }
                    trouble => trouble,
                })
            }
            answer => answer,
        }
    }

    /// `None` where GraphQL cannot serve. It has no runs by commit or by number, and no jobs.
    fn by_graphql(&self, client: &mut Client, awaited: &Awaited) -> Option<ForgeResult<Observation>> {
        let head = &awaited.head;
        Some(match &awaited.goal {
            _ if self.route == Route::RestOnly => return None,
            Goal::Checks { runs: Some(_), .. } | Goal::Run { .. } => return None,
            Goal::Checks { pr, names, .. } => graphql::pull(client, *pr, head, names).map(Observation::Pull),
            Goal::Merge { pr } => graphql::pull(client, *pr, head, &[]).map(Observation::Pull),
            Goal::Tag { name, assets } => {
                graphql::tag(client, &self.rest, name, assets).map(Observation::Tag)
            }
        })
    }
}

/// How many rounds in a row have failed, with this one.
fn in_a_row(failures: u32, answer: &ForgeResult<Observation>) -> u32 {
    if matches!(answer, Err(Trouble::Transient(_) | Trouble::Garbled(_))) {
        failures.saturating_add(1)
    } else {
        0
    }
}

fn too_deep(tag: &str) -> Trouble {
    Trouble::Fatal(format!("tag {tag} is nested deeper than the limit of {MAX_TAG_DEPTH} tags"))
}
