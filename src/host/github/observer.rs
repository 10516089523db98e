//! Makes one observation, through whichever API can give it at the least cost.

use std::collections::HashMap;
use std::time::Instant;

use super::access::Access;
use super::client::Client;
use super::http::Http;
use super::rest::Rest;
use super::{Answer, Trouble, graphql};
use crate::domain::forge::envelope::Metrics;
use crate::domain::forge::identity::{Awaited, Goal};
use crate::domain::forge::limits::Holds;
use crate::domain::forge::observation::{Census, Observation};
use crate::domain::forge::repository::Repository;
use crate::host::Result;
use crate::host::cancel::Cancel;

/// How often a list that moved while it was read is read again at once.
const REREADS: usize = 2;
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

pub struct Observer {
    client: Client,
    rest: Rest,
    route: Route,
    rest_failures: u32,
    metrics: Metrics,
}

impl Observer {
    pub fn new(access: Access, repository: Repository, page_size: u8, cancel: Cancel) -> Result<Self> {
        let route = if access.token.is_some() { Route::GraphqlFirst } else { Route::RestOnly };
        let (http, holds) =
            (Http::new(&access, cancel)?, Holds { caller: access.caller(), ..Holds::default() });
        let client = Client { http, access, repository, holds, cache: HashMap::new(), moved: HashMap::new() };
        Ok(Self { client, rest: Rest::new(page_size), route, rest_failures: 0, metrics: Metrics::default() })
    }

    pub fn holds(&self) -> &Holds {
        &self.client.holds
    }

    /// Takes over the rate limits that an earlier call met with the same token.
    pub fn inherit(&mut self, holds: Holds) {
        if holds.caller == self.client.holds.caller {
            self.client.holds = holds;
        }
    }

    pub fn metrics(&self) -> Metrics {
        Metrics { api_requests: self.client.http.requests, ..self.metrics }
    }

    pub fn count_retry(&mut self) {
        self.metrics.retries += 1;
    }

    /// No request, of this call or of `is_ancestor` after it, outlasts `cutoff`.
    pub fn observe(&mut self, awaited: &Awaited, cutoff: Instant) -> Answer<Observation> {
        self.client.http.cutoff = cutoff;
        let mut answer = self.route(awaited);
        for _ in 0..REREADS {
            if matches!(answer, Err(Trouble::Shifted(_))) {
                self.count_retry();
                answer = self.route(awaited);
            }
        }
        self.metrics.observations += u64::from(answer.is_ok());
        answer
    }

    pub fn is_ancestor(&mut self, older: &str, newer: &str) -> Answer<bool> {
        Rest::is_ancestor(&mut self.client, older, newer)
    }

    fn route(&mut self, awaited: &Awaited) -> Answer<Observation> {
        if self.route != Route::RestOnly && self.client.holds.graphql_failures >= FAILURES {
            (self.route, self.client.holds.graphql_failures) = (Route::RestFirst, 0);
        }
        if self.route == Route::RestFirst {
            let answer = self.by_rest(awaited);
            self.rest_failures = in_a_row(self.rest_failures, &answer);
            if self.rest_failures < FAILURES
                && !matches!(answer, Err(Trouble::Limited { .. } | Trouble::Fatal(_)))
            {
                return answer;
            }
            (self.route, self.rest_failures) = (Route::GraphqlAgain, 0);
        }
        let before = self.client.http.requests;
        let Some(answer) = self.by_graphql(awaited) else { return self.by_rest(awaited) };
        self.client.holds.graphql_failures = in_a_row(self.client.holds.graphql_failures, &answer);
        if self.route == Route::GraphqlFirst && answer.is_ok() && self.client.http.requests > before + 1 {
            self.route = Route::RestFirst;
        }
        match answer {
            Err(Trouble::NoGraphql(_)) => {
                self.route = Route::RestOnly;
                self.by_rest(awaited)
            }
            Err(Trouble::Limited { until: first, cause: first_cause }) => {
                self.metrics.rate_limit_fallbacks += 1;
                self.by_rest(awaited).map_err(|trouble| match trouble {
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
    fn by_graphql(&mut self, awaited: &Awaited) -> Option<Answer<Observation>> {
        let (client, head) = (&mut self.client, &awaited.head);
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

    fn by_rest(&mut self, awaited: &Awaited) -> Answer<Observation> {
        let (client, rest) = (&mut self.client, &mut self.rest);
        let (number, names, which) = match &awaited.goal {
            Goal::Run { id } => return Rest::single_run(client, *id).map(Observation::Run),
            Goal::Tag { name, assets } => {
                return rest.tag(client, name, !assets.is_empty()).map(Observation::Tag);
            }
            Goal::Merge { pr } => return Rest::pull(client, *pr).map(Observation::Pull),
            Goal::Checks { pr, names, runs } => (*pr, names, *runs),
        };
        let mut pull = Rest::pull(client, number)?;
        let mut runs = Vec::new();
        if awaited.is_head(&pull.head) {
            let checks = if names.is_empty() { Vec::new() } else { rest.checks(client, &pull.head, names)? };
            runs = which.map_or(Ok(runs), |which| rest.census(client, &pull.head, which))?;
            // A push while the lists were being read must not be missed, nor its cancellations blamed on us.
            pull = Rest::pull(client, number)?;
            pull.checks = checks;
        }
        Ok(match which {
            None => Observation::Pull(pull),
            Some(_) => {
                let checks = (!names.is_empty()).then_some(pull.checks);
                Observation::Census(Census { open: pull.state == "OPEN", head: pull.head, runs, checks })
            }
        })
    }
}

/// How many rounds in a row have failed, with this one.
fn in_a_row(failures: u32, answer: &Answer<Observation>) -> u32 {
    if matches!(answer, Err(Trouble::Transient(_))) { failures.saturating_add(1) } else { 0 }
}
