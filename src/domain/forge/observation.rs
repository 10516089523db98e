//! What was seen on the forge, in one form whichever API told it. Statuses and conclusions stay text, because
//! forges add new ones.

use schemars::JsonSchema;
use serde::Serialize;

use super::checks::Check;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Observation {
    Pull(Pull),
    Census(Census),
    Run(SingleRun),
    Tag(Tag),
    Wake { wake_at: String },
    Nothing {},
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ObservedPull")]
pub struct Pull {
    pub head: String,
    /// `OPEN`, `CLOSED` or `MERGED`.
    pub state: String,
    pub merged: bool,
    pub merged_at: Option<String>,
    pub merge_commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_conflict: Option<Conflict>,
    pub checks: Vec<Check>,
}

/// A merge conflict, on a forge where that keeps workflows from running.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "MergeConflict")]
pub enum Conflict {
    Found,
    /// GitHub is still working it out.
    Undetermined,
}

impl Conflict {
    /// GitHub works out `mergeable` for open pull requests only.
    pub fn of(state: &str, mergeable: Option<bool>) -> Option<Self> {
        match (state, mergeable) {
            ("OPEN" | "CLOSED", Some(false)) => Some(Self::Found),
            ("OPEN", None) => Some(Self::Undetermined),
            _ => None,
        }
    }
}

/// Every workflow run of a head, with its jobs.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Census {
    pub head: String,
    #[serde(skip)]
    pub open: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge_conflict: Option<Conflict>,
    pub runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<Check>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "WorkflowRun")]
pub struct Run {
    pub id: u64,
    pub name: Option<String>,
    #[serde(skip)]
    pub workflow: String,
    pub event: String,
    pub attempt: Option<u64>,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub url: Option<String>,
    /// Why it is listed but not awaited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excluded: Option<Exclusion>,
    pub jobs: Vec<Job>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "RunExclusion")]
pub enum Exclusion {
    /// An event such as `schedule`, which is not about the commit. The run decides nothing.
    UnrelatedEvent,
    /// The wait is one of its jobs, so it cannot end first. Only its failures count.
    OwnRun,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: u64,
    pub name: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub completed_at: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SingleRun {
    pub run_id: u64,
    pub head: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ObservedTag")]
pub struct Tag {
    pub tag: String,
    /// What the tag finally points at. Null while there is no such tag.
    pub target: Option<String>,
    pub release: Option<Release>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ObservedRelease")]
pub struct Release {
    pub draft: bool,
    pub prerelease: bool,
    pub url: Option<String>,
    pub assets: Vec<String>,
    /// Assets that are listed, but whose upload has not finished.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub uploading: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Pending,
    Passed,
    Failed,
}

impl Outcome {
    /// The status can lag, so a conclusion with a completion time also counts as the end. A conclusion
    /// that we do not know is a failure, and an end without one is still pending.
    pub fn of(status: Option<&str>, conclusion: Option<&str>, has_end_time: bool) -> Self {
        let ended = has_end_time || status.is_some_and(|status| status.eq_ignore_ascii_case("completed"));
        match conclusion.filter(|_| ended).map(str::to_ascii_lowercase).as_deref() {
            None | Some("") => Self::Pending,
            Some("success" | "skipped" | "neutral") => Self::Passed,
            Some(_) => Self::Failed,
        }
    }
}

impl Run {
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.status.as_deref(), self.conclusion.as_deref(), false)
    }

    /// Its jobs decide nothing, and need not be read.
    pub fn is_unrelated(&self) -> bool {
        self.excluded == Some(Exclusion::UnrelatedEvent)
    }
}

impl Job {
    pub fn outcome(&self) -> Outcome {
        Outcome::of(self.status.as_deref(), self.conclusion.as_deref(), self.completed_at.is_some())
    }
}

impl Observation {
    /// The commit that the pull request, run or tag is at.
    pub fn commit(&self) -> Option<&str> {
        match self {
            Self::Pull(Pull { head, .. })
            | Self::Census(Census { head, .. })
            | Self::Run(SingleRun { head, .. }) => Some(head),
            Self::Tag(tag) => tag.target.as_deref(),
            Self::Wake { .. } | Self::Nothing {} => None,
        }
    }

    pub fn is_open_pull(&self) -> bool {
        match self {
            Self::Pull(pull) => pull.state == "OPEN",
            Self::Census(census) => census.open,
            _ => false,
        }
    }
}
