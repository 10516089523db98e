//! What a wait is for.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::policy::is_ref_name;
use crate::domain::text::{list, quoted};

const MAX_NAMES: usize = 1000;
const MAX_NAME_BYTES: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "WaitSubject")]
pub enum Kind {
    /// The checks of a pull request's exact head have passed
    ChecksTerminal,
    /// A pull request is merged at that head
    PrMerged,
    /// One workflow run has succeeded
    WorkflowTerminal,
    /// A tag points at that commit
    TagTarget,
    /// The tag's release is published with these assets
    ReleaseAssets,
    /// The deadline has come (wait only)
    WakeAt,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

/// Two waits of one kind are the same wait when this is equal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Identity {
    pub repo: Option<String>,
    pub pr: Option<u64>,
    pub head: Option<String>,
    pub run_id: Option<u64>,
    pub tag: Option<String>,
    pub checks: Vec<String>,
    pub assets: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_workflows: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub newest_runs: bool,
}

/// An identity that has all that its kind needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Awaited {
    /// A commit id in lower case, or the start of one.
    pub head: String,
    pub goal: Goal,
    /// The workflow run of this repository that the wait is a job of.
    pub own_run: Option<u64>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Goal {
    Checks {
        pr: u64,
        names: Vec<String>,
        runs: Option<Runs>,
    },
    Merge {
        pr: u64,
    },
    Run {
        id: u64,
    },
    /// With no assets, the release does not matter.
    Tag {
        name: String,
        assets: Vec<String>,
    },
}

/// Which workflow runs a census counts.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Runs {
    All,
    Newest,
}

impl Awaited {
    pub fn is_head(&self, commit: &str) -> bool {
        commit.starts_with(&self.head)
    }
}

impl Identity {
    /// A short head is the same as the whole one, which a fetch between two calls may have made known.
    pub fn is_same(&self, other: &Self) -> bool {
        let folded = |identity: &Self| Self {
            repo: identity.repo.as_deref().map(str::to_lowercase),
            head: None,
            ..identity.clone()
        };
        let is_same_head = match (&self.head, &other.head) {
            (Some(one), Some(other)) => one.starts_with(other) || other.starts_with(one),
            (one, other) => one == other,
        };
        is_same_head && folded(self) == folded(other)
    }

    /// `None` for `wake-at`, which awaits nothing on a forge. An error names the flags at fault.
    pub fn goal(&self, kind: Kind) -> Result<Option<Goal>, String> {
        self.is_complete(kind)?;
        self.is_judged_whole(kind)?;
        self.is_well_formed()?;
        let runs = self.all_workflows.then_some(if self.newest_runs { Runs::Newest } else { Runs::All });
        Ok(match kind {
            Kind::ChecksTerminal => self.pr.map(|pr| Goal::Checks { pr, names: self.checks.clone(), runs }),
            Kind::PrMerged => self.pr.map(|pr| Goal::Merge { pr }),
            Kind::WorkflowTerminal => self.run_id.map(|id| Goal::Run { id }),
            Kind::TagTarget | Kind::ReleaseAssets => {
                self.tag.clone().map(|name| Goal::Tag { name, assets: self.assets.clone() })
            }
            Kind::WakeAt => None,
        })
    }

    fn is_complete(&self, kind: Kind) -> Result<(), String> {
        let pr = ("--pr", self.pr.is_some());
        let head = ("--head", self.head.is_some());
        let tag = ("--tag", self.tag.is_some());
        let selector = self.all_workflows || !self.checks.is_empty();
        let needed = match kind {
            Kind::ChecksTerminal => vec![pr, head, ("--all-workflows or at least one --check", selector)],
            Kind::PrMerged => vec![pr, head],
            Kind::WorkflowTerminal => vec![("--run-id", self.run_id.is_some()), head],
            Kind::TagTarget => vec![tag, head],
            Kind::ReleaseAssets => vec![tag, head, ("at least one --asset", !self.assets.is_empty())],
            Kind::WakeAt => vec![],
        };
        let missing = list(needed.iter().filter(|(_, given)| !given).map(|(flag, _)| flag), 3);
        if missing.is_empty() { Ok(()) } else { Err(format!("{kind} needs {missing}")) }
    }

    /// A condition that was silently ignored would make `satisfied` claim too much.
    fn is_judged_whole(&self, kind: Kind) -> Result<(), String> {
        let conditions = [
            ("--check", !self.checks.is_empty(), Kind::ChecksTerminal),
            ("--all-workflows", self.all_workflows, Kind::ChecksTerminal),
            ("--asset", !self.assets.is_empty(), Kind::ReleaseAssets),
        ];
        match conditions.into_iter().find(|&(_, given, owner)| given && owner != kind) {
            Some((flag, _, owner)) => Err(format!("{flag} belongs to {owner}; {kind} would not judge it")),
            None if self.newest_runs && !self.all_workflows => {
                Err("--newest-runs needs --all-workflows".into())
            }
            None => Ok(()),
        }
    }

    fn is_well_formed(&self) -> Result<(), String> {
        if let Some(pr) = self.pr.filter(|&pr| pr == 0 || i32::try_from(pr).is_err()) {
            return Err(format!("--pr {pr} is not the number of a pull request"));
        }
        if let Some(tag) = self.tag.as_ref().filter(|tag| tag.len() > MAX_NAME_BYTES || !is_ref_name(tag)) {
            return Err(format!("--tag {} is not a valid tag name", quoted(tag, 80)));
        }
        for (flag, names) in [("--check", &self.checks), ("--asset", &self.assets)] {
            if names.len() > MAX_NAMES {
                return Err(format!("{flag} is given more than the limit of {MAX_NAMES} times"));
            }
            if names.iter().any(|name| name.is_empty() || name.len() > MAX_NAME_BYTES) {
                return Err(format!("{flag} needs a name of 1 to {MAX_NAME_BYTES} bytes"));
            }
        }
        Ok(())
    }

    /// The flags that give this identity, apart from the repository.
    pub fn flags(&self) -> Vec<String> {
        let number = |value: Option<u64>| value.map(|value| value.to_string());
        let single = [
            ("--pr", number(self.pr)),
            ("--run-id", number(self.run_id)),
            ("--tag", self.tag.clone()),
            ("--head", self.head.clone()),
        ];
        let valued = (single.into_iter().filter_map(|(flag, value)| Some((flag, value?))))
            .chain(self.checks.iter().map(|name| ("--check", name.clone())))
            .chain(self.assets.iter().map(|name| ("--asset", name.clone())));
        let switches = [("--all-workflows", self.all_workflows), ("--newest-runs", self.newest_runs)];
        let switches = switches.into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.to_owned());
        valued.flat_map(|(name, value)| flag(name, value)).chain(switches).collect()
    }
}

/// A flag and its value, joined where the value could be taken for a flag.
pub fn flag(name: &str, value: String) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{name}={value}")] } else { vec![name.to_owned(), value] }
}
