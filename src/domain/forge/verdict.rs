//! What one observation of the expected commit says.

use super::checks::Check;
use super::envelope::State;
use super::identity::Goal;
use super::observation::{Conflict, Exclusion, Observation, Outcome, Pull, Run, SingleRun, Tag};
use crate::domain::short;
use crate::domain::text::{clean, count, list, nearest, quoted};

/// How many names a reason lists, and how long each may be.
const SHOWN: usize = 4;
const NAME: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub state: State,
    pub reason: String,
    /// What has ended the wait, as opposed to progress. A resumed wait reports it when these move.
    pub(super) facts: Vec<String>,
}

impl Verdict {
    pub fn new(state: State, reason: impl Into<String>) -> Self {
        Self { state, reason: reason.into(), facts: Vec::new() }
    }

    pub(super) fn resting_on(self, facts: impl IntoIterator<Item = String>) -> Self {
        Self { facts: facts.into_iter().collect(), ..self }
    }

    /// Both must hold, and a failure of either ends the wait.
    fn and(self, other: Self) -> Self {
        let weight =
            |verdict: &Self| [State::Waiting, State::Changed].iter().position(|s| *s == verdict.state);
        match weight(&self).cmp(&weight(&other)) {
            std::cmp::Ordering::Greater => self,
            std::cmp::Ordering::Less => other,
            std::cmp::Ordering::Equal => Self::new(self.state, format!("{}; {}", self.reason, other.reason))
                .resting_on(self.facts.into_iter().chain(other.facts)),
        }
    }
}

pub(super) fn judge(goal: &Goal, observation: &Observation) -> Verdict {
    match (goal, observation) {
        (Goal::Checks { pr, names, runs: None }, Observation::Pull(pull)) => {
            let (verdict, conflict) = (named(names, &pull.checks), pull.merge_conflict);
            if names.iter().any(|name| may_lack_a_run(name, &pull.checks)) {
                unless_conflict(verdict, *pr, conflict)
            } else {
                mentioning_conflict(verdict, *pr, conflict)
            }
        }
        (Goal::Checks { pr, names, .. }, Observation::Census(census)) => {
            let verdict = match &census.checks {
                Some(checks) => runs(&census.runs).and(named(names, checks)),
                None => runs(&census.runs),
            };
            unless_conflict(verdict, *pr, census.merge_conflict)
        }
        (Goal::Merge { pr }, Observation::Pull(pull)) => merge(*pr, pull),
        (Goal::Run { .. }, Observation::Run(run)) => single_run(run),
        (Goal::Tag { assets, .. }, Observation::Tag(tag)) => release(tag, assets),
        _ => Verdict::new(State::OperationalError, "internal fault: something else was observed"),
    }
}

/// Whether Actions reports this check, but from no `pull_request` run.
fn may_lack_a_run(name: &str, checks: &[Check]) -> bool {
    let events: Vec<&str> =
        checks.iter().filter(|check| check.is_named(name)).filter_map(Check::event).collect();
    !events.is_empty() && !events.contains(&"pull_request")
}

/// The runs that a conflict keeps from starting leave no trace, so those that did start prove too little.
fn unless_conflict(verdict: Verdict, pr: u64, conflict: Option<Conflict>) -> Verdict {
    match conflict {
        Some(Conflict::Found) => {
            Verdict::new(State::Changed, conflicted(pr)).resting_on([conflicted(pr)]).and(verdict)
        }
        Some(Conflict::Undetermined) if verdict.state == State::Satisfied => Verdict::new(
            State::Waiting,
            format!(
                "{}; GitHub has yet to say whether pull request {pr} has a merge conflict",
                verdict.reason
            ),
        ),
        _ => verdict,
    }
}

/// A check that is not reported yet may come from elsewhere than Actions, so the wait goes on.
fn mentioning_conflict(verdict: Verdict, pr: u64, conflict: Option<Conflict>) -> Verdict {
    match (verdict.state, conflict) {
        (State::Waiting, Some(Conflict::Found)) => verdict.and(Verdict::new(State::Waiting, conflicted(pr))),
        _ => verdict,
    }
}

fn conflicted(pr: u64) -> String {
    format!("pull request {pr} has a merge conflict, so GitHub starts no pull_request workflow for it")
}

fn named(names: &[String], checks: &[Check]) -> Verdict {
    let (mut failures, mut running, mut absent) = (Vec::new(), Vec::new(), Vec::new());
    for name in names {
        let reported: Vec<&Check> = checks.iter().filter(|check| check.is_named(name)).collect();
        for failed in reported.iter().filter(|check| check.outcome() == Outcome::Failed) {
            let (name, ending) = (quoted(name, NAME), ending(failed.conclusion.as_deref()));
            failures.push(if failed.is_expected() {
                format!("a workflow run {ending}, and did not reach check {name}")
            } else {
                format!("check {name} {ending}")
            });
        }
        if reported.is_empty() {
            absent.push(name);
        } else if reported.iter().any(|check| check.outcome() == Outcome::Pending) {
            running.push(quoted(name, NAME));
        }
    }
    failures.dedup();
    let done = names.len() - running.len() - absent.len();
    if !failures.is_empty() {
        return Verdict::new(State::Changed, list(&failures, SHOWN)).resting_on(failures);
    }
    if done > 0 && done == names.len() {
        let names = list(names.iter().map(|name| quoted(name, NAME)), SHOWN);
        return Verdict::new(State::Satisfied, format!("{names} passed"));
    }
    let mut parts = vec![format!("{done} of {} passed", count(names.len(), "check"))];
    if !running.is_empty() {
        parts.push(format!("running: {}", list(running, SHOWN)));
    }
    if !absent.is_empty() {
        let others = checks.iter().map(|check| &check.name);
        parts.push(format!("not reported: {}", missing(&absent, names, others)));
    }
    Verdict::new(State::Waiting, parts.join("; "))
}

/// Lists names that the forge does not have, each with the name that it may be a slip for.
fn missing<'a>(absent: &[&String], awaited: &[String], present: impl Iterator<Item = &'a String>) -> String {
    let others: Vec<&str> = present.filter(|name| !awaited.contains(name)).map(String::as_str).collect();
    let described = absent.iter().enumerate().map(|(index, name)| {
        let alike = |other: &&str| {
            let (name, other) = (name.to_lowercase(), other.to_lowercase());
            other.contains(&name) || strsim::normalized_damerau_levenshtein(&name, &other) >= 0.7
        };
        let candidates = others.iter().copied().take_while(|_| index < SHOWN).filter(alike);
        match nearest(name, candidates) {
            Some(other) => format!("{} (there is {})", quoted(name, NAME), quoted(other, NAME)),
            None => quoted(name, NAME),
        }
    });
    list(described, SHOWN)
}

fn runs(listed: &[Run]) -> Verdict {
    let title = |run: &Run| run.name.as_ref().map_or_else(|| run.id.to_string(), |name| quoted(name, NAME));
    let mut failures = Vec::new();
    for run in listed.iter().filter(|run| !run.is_unrelated()) {
        let before = failures.len();
        failures.extend(run.jobs.iter().filter(|job| job.outcome() == Outcome::Failed).map(|job| {
            format!("job {} of {} {}", quoted(&job.name, NAME), title(run), ending(job.conclusion.as_deref()))
        }));
        if failures.len() == before && run.outcome() == Outcome::Failed {
            failures.push(format!("workflow {} {}", title(run), ending(run.conclusion.as_deref())));
        }
    }
    let runs: Vec<&Run> = listed.iter().filter(|run| run.excluded.is_none()).collect();
    let own = listed.iter().find(|run| run.excluded == Some(Exclusion::OwnRun));
    let besides =
        own.map(|run| format!(", apart from {}, which runs this wait", title(run))).unwrap_or_default();
    let jobs = |outcome| runs.iter().flat_map(|run| &run.jobs).filter(|job| job.outcome() == outcome).count();
    let (passed, running, failed) = (jobs(Outcome::Passed), jobs(Outcome::Pending), jobs(Outcome::Failed));
    let tally = format!("{} done, {running} running, {failed} failed", count(passed, "job"));
    let is_pending = |run: &&Run| {
        run.outcome() == Outcome::Pending || run.jobs.iter().any(|job| job.outcome() == Outcome::Pending)
    };
    let pending = list(runs.iter().copied().filter(is_pending).map(title), SHOWN);
    if !failures.is_empty() {
        let tally = if failed > 0 { format!(" ({tally})") } else { String::new() };
        Verdict::new(State::Changed, list(&failures, SHOWN) + &tally).resting_on(failures)
    } else if runs.is_empty() {
        Verdict::new(State::Waiting, format!("no workflow has started for this head{besides}"))
    } else if !pending.is_empty() {
        Verdict::new(State::Waiting, format!("{tally}; waiting for {pending}"))
    } else {
        let (runs, jobs) = (count(runs.len(), "workflow run"), count(passed, "job"));
        Verdict::new(State::Satisfied, format!("{runs} with {jobs} passed{besides}"))
    }
}

fn ending(conclusion: Option<&str>) -> String {
    match conclusion.unwrap_or_default().to_ascii_lowercase().as_str() {
        "failure" => "failed".to_owned(),
        "cancelled" => "was cancelled".to_owned(),
        "timed_out" => "timed out".to_owned(),
        "startup_failure" => "failed to start".to_owned(),
        "action_required" => "needs approval or another action".to_owned(),
        other => format!("ended as {}", quoted(other, 40)),
    }
}

fn merge(number: u64, pull: &Pull) -> Verdict {
    let (state, words) = match (&pull.merge_commit, pull.state.as_str()) {
        (Some(commit), _) if pull.merged => (State::Satisfied, format!("was merged as {}", short(commit))),
        _ if pull.merged => (State::Satisfied, "was merged".to_owned()),
        (_, "CLOSED") => (State::Changed, "was closed without merging".to_owned()),
        _ => {
            let is_stuck = pull.merge_conflict == Some(Conflict::Found);
            let conflict = if is_stuck { ", and has a merge conflict" } else { "" };
            return Verdict::new(State::Waiting, format!("pull request {number} is open{conflict}"));
        }
    };
    Verdict::new(state, format!("pull request {number} {words}")).resting_on([pull.state.clone()])
}

/// Unlike a census, this asks that the run did its work, so `skipped` is not enough.
fn single_run(run: &SingleRun) -> Verdict {
    let (id, conclusion) = (run.run_id, run.conclusion.as_deref());
    let verdict = match Outcome::of(run.status.as_deref(), conclusion, false) {
        Outcome::Pending => {
            let status = run.status.as_deref().filter(|status| *status != "completed");
            let status = clean(status.unwrap_or("without a conclusion"), 40).replace('_', " ");
            return Verdict::new(State::Waiting, format!("run {id} is {status}"));
        }
        _ if conclusion == Some("success") => Verdict::new(State::Satisfied, format!("run {id} succeeded")),
        _ => Verdict::new(State::Changed, format!("run {id} {}", ending(conclusion))),
    };
    verdict.resting_on(run.conclusion.clone())
}

fn release(seen: &Tag, assets: &[String]) -> Verdict {
    let tag = clean(&seen.tag, NAME);
    let waiting = |reason: String| Verdict::new(State::Waiting, reason);
    let release = match (&seen.target, &seen.release) {
        (None, _) => return waiting(format!("there is no tag {tag} yet")),
        (Some(target), _) if assets.is_empty() => {
            return Verdict::new(State::Satisfied, format!("tag {tag} points at {}", short(target)));
        }
        (_, Some(release)) if !release.draft => release,
        _ => return waiting(format!("tag {tag} has no published release yet")),
    };
    let lacking = assets.iter().filter(|name| release.assets.binary_search(name).is_err());
    let (uploading, absent): (Vec<_>, Vec<_>) = lacking.partition(|name| release.uploading.contains(name));
    let names = |names: &[&String]| list(names.iter().map(|name| quoted(name, NAME)), SHOWN);
    if !absent.is_empty() {
        waiting(format!("release {tag} lacks {}", missing(&absent, assets, release.assets.iter())))
    } else if !uploading.is_empty() {
        waiting(format!("release {tag} is still uploading {}", names(&uploading)))
    } else {
        let all: Vec<&String> = assets.iter().collect();
        Verdict::new(State::Satisfied, format!("release {tag} is published with {}", names(&all)))
    }
}
