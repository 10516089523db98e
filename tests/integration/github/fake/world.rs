//! What the repository acme/app holds, written in TOML. It has one pull request, 7, and one tag.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct World {
    /// Where the pull request, the runs and the tag are. One digit stands for forty of it.
    pub head: String,
    /// `open`, `closed` or `merged`.
    pub pull: String,
    /// `mergeable`, `conflicting` or `unknown`.
    pub mergeable: String,
    /// Commits that GitHub can compare, oldest first.
    pub history: Vec<String>,
    #[serde(rename = "suite")]
    pub suites: Vec<Suite>,
    /// Context and state, newest first.
    pub statuses: Vec<(String, String)>,
    pub tag: Option<String>,
    /// How many tag objects stand between the tag and the commit.
    pub tag_depth: usize,
    /// `draft` or `published`.
    pub release: Option<String>,
    /// How many releases of other tags are listed before it.
    pub newer_releases: usize,
    /// Name and state.
    pub assets: Vec<(String, String)>,
    pub hidden: bool,
    pub renamed: bool,
}

/// A check suite, and for Actions also the workflow run, which has the same id.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Suite {
    pub id: u64,
    pub app: String,
    pub workflow: String,
    pub event: String,
    pub attempt: u64,
    /// A status, or the conclusion once it is completed. By default it follows from the jobs.
    pub state: Option<String>,
    /// Name and state.
    pub jobs: Vec<(String, String)>,
}

impl Default for World {
    fn default() -> Self {
        Self {
            head: "a".into(),
            pull: "open".into(),
            mergeable: "mergeable".into(),
            history: Vec::new(),
            suites: Vec::new(),
            statuses: Vec::new(),
            tag: None,
            tag_depth: 0,
            release: None,
            newer_releases: 0,
            assets: Vec::new(),
            hidden: false,
            renamed: false,
        }
    }
}

impl Default for Suite {
    fn default() -> Self {
        let (app, workflow, event) = ("github-actions".into(), "CI".into(), "push".into());
        Self { id: 1, app, workflow, event, attempt: 1, state: None, jobs: Vec::new() }
    }
}

impl World {
    pub fn read(text: &str) -> Self {
        let world: Self = toml::from_str(text).unwrap();
        let whole = |id: &str| if id.len() == 1 { id.repeat(40) } else { id.to_owned() };
        Self {
            head: whole(&world.head),
            history: world.history.iter().map(|id| whole(id)).collect(),
            ..world
        }
    }

    /// The type and id of the object that is `depth` tags above the commit.
    pub fn object(&self, depth: usize) -> (&'static str, String) {
        if depth == 0 { ("commit", self.head.clone()) } else { ("tag", format!("{depth:040}")) }
    }
}

impl Suite {
    pub fn is_actions(&self) -> bool {
        self.app == "github-actions"
    }

    /// Past 32 bits, as real ids are.
    pub fn suite_id(&self) -> u64 {
        70_000_000_000 + self.id
    }

    pub fn workflow_id(&self) -> u64 {
        self.workflow.bytes().map(u64::from).sum()
    }

    pub fn state(&self) -> &str {
        let mut states = self.jobs.iter().map(|(_, state)| state.as_str());
        match &self.state {
            Some(state) => state,
            None if self.jobs.is_empty() => "queued",
            None if states.clone().any(|state| split(state).0 != "completed") => "in_progress",
            None => {
                states.find(|state| !["success", "skipped", "neutral"].contains(state)).unwrap_or("success")
            }
        }
    }
}

/// A state as a status and a conclusion.
pub fn split(state: &str) -> (&str, Option<&str>) {
    match state {
        "queued" | "in_progress" | "waiting" | "pending" | "requested" | "completed" => (state, None),
        conclusion => ("completed", Some(conclusion)),
    }
}
