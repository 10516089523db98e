//! Fetches and pushes between the store and the remote, with the user's own configuration.

use std::time::Instant;

use super::objects::{HEAD_REF, Store};
use crate::domain::board::push::{Pushed, plain_words};
use crate::domain::facts::listing::{CLONE_REFS, CloneRefs};
use crate::domain::{CloneId, CommitId};
use crate::host::Result;
use crate::host::git::{GitCommand, Repo, cause};
use crate::host::process::{Exit, Output};

/// The remote's name inside the store, which has no fetch refspec and is no mirror.
const REMOTE: &str = "majordomus-board";
const CARRIED_OF_REMOTE: [&str; 5] = ["proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs"];

pub struct Transport<'a> {
    repo: &'a Repo,
    reference: &'a str,
    settings: Vec<(String, String)>,
    pub deadline: Instant,
    /// Pushes go to another URL than fetches, which may or may not be the same repository.
    pub has_push_url: bool,
    /// The clones' refs are fetched together with the board's.
    pub with_clones: bool,
}

pub enum Fetched {
    Present,
    Absent,
    OtherFormat(String),
    Failed(String),
}

impl<'a> Transport<'a> {
    pub fn new(
        repo: &'a Repo,
        remote: &str,
        reference: &'a str,
        store: &Store,
        deadline: Instant,
    ) -> Result<Self> {
        let config = repo.config()?;
        let mut settings = repo.settings_to_carry(&store.path)?;
        let own =
            |key: &str| config.all(&format!("remote.{remote}.{key}")).map(str::to_owned).collect::<Vec<_>>();
        let mut carry = |key: &str, value: Option<&String>| {
            settings.extend(value.map(|value| (format!("remote.{REMOTE}.{key}"), value.clone())))
        };
        // A remote may push to several URLs, but only one of them can decide a race.
        let (urls, push_urls) = (own("url"), own("pushurl"));
        carry("url", urls.first());
        carry("pushurl", push_urls.iter().find(|url| Some(*url) == urls.first()).or(push_urls.first()));
        CARRIED_OF_REMOTE.iter().for_each(|key| carry(key, own(key).last()));
        let rewrites_pushes = config.0.iter().any(|(key, _)| key.ends_with(".pushinsteadof"));
        let has_push_url = rewrites_pushes
            || !push_urls.is_empty() && !push_urls.iter().any(|url| Some(url) == urls.first());
        Ok(Self { repo, reference, settings, deadline, has_push_url, with_clones: false })
    }

    /// Runs at the top of the user's work tree, from which a relative URL counts.
    fn git(&self, store: &Store) -> GitCommand {
        let mut git = GitCommand::at(&self.repo.top).env("GIT_DIR", &store.path);
        git = git.env_remove("GIT_OBJECT_DIRECTORY").env_remove("GIT_ALTERNATE_OBJECT_DIRECTORIES");
        git.with_settings(&self.settings)
            .over_network(self.deadline.saturating_duration_since(Instant::now()))
    }

    pub fn fetch(&self, store: &Store, is_crowded: bool) -> Result<Fetched> {
        let board = format!("+{}:{HEAD_REF}", self.reference);
        let clones = self.with_clones.then(|| format!("+{CLONE_REFS}*:{CLONE_REFS}*"));
        match self.fetch_refs(store, is_crowded, [&board].into_iter().chain(&clones))? {
            // git fetches nothing if one ref is missing.
            Fetched::Absent if self.with_clones => Ok(match self.fetch_refs(store, is_crowded, &clones)? {
                Fetched::Present => Fetched::Absent,
                failed => failed,
            }),
            fetched => Ok(fetched),
        }
    }

    fn fetch_refs<'r>(
        &self,
        store: &Store,
        is_crowded: bool,
        refspecs: impl IntoIterator<Item = &'r String>,
    ) -> Result<Fetched> {
        // The older protocol saves a round trip, and costs a listing of every ref.
        let protocol = ["-c", if is_crowded { "protocol.version=2" } else { "protocol.version=0" }];
        // Loose objects can be dropped one by one.
        let mut git = self.git(store).args(protocol).args(["-c", "fetch.unpackLimit=100000"]);
        if !store.has_history() {
            git = git.args(["-c", "fetch.negotiationAlgorithm=noop"]); // no two commits share anything
        }
        let output = git.fetch_with(&["--prune"], REMOTE).args(refspecs).output()?;
        let said = plain_words(&String::from_utf8_lossy(&output.stderr));
        Ok(match cause(&output) {
            _ if output.succeeded() => Fetched::Present,
            _ if said.contains("couldn't find remote ref") => Fetched::Absent,
            cause if said.contains("algorithm") => Fetched::OtherFormat(cause),
            cause => Fetched::Failed(cause),
        })
    }

    /// The remote's ref update is the compare-and-swap: it happens only if the ref is still at `base`.
    pub fn board_update(&self, commit: &CommitId, base: Option<&CommitId>) -> Update {
        Update {
            reference: self.reference.to_owned(),
            commit: commit.to_owned(),
            lease: Some(base.unwrap_or_default().to_string()),
        }
    }

    pub fn push(&self, store: &Store, commit: &CommitId, base: Option<&CommitId>) -> Result<Pushed> {
        self.push_each(store, [&self.board_update(commit, base)]).map(|[pushed]| pushed)
    }

    /// One push, in which each ref has its own fate. `--force` would cancel the leases, and `--atomic` tie them.
    pub fn push_each<const N: usize>(&self, store: &Store, updates: [&Update; N]) -> Result<[Pushed; N]> {
        let output = self.send(store, &updates)?;
        Ok(updates.map(|update| classify(&output, &update.reference)))
    }

    /// Deletes those of these clones' refs that have not moved.
    pub fn delete(&self, store: &Store, refs: &CloneRefs) -> Result<()> {
        let deletions: Vec<Update> = refs
            .iter()
            .map(|(clone, commit)| Update {
                lease: Some(commit.to_string()),
                ..Update::of_clone(clone, &CommitId::default())
            })
            .collect();
        self.send(store, &deletions.iter().collect::<Vec<_>>()).map(drop)
    }

    fn send(&self, store: &Store, updates: &[&Update]) -> Result<Output> {
        let leases = updates.iter().filter_map(|update| {
            Some(format!("--force-with-lease={}:{}", update.reference, update.lease.as_ref()?))
        });
        let refspecs = updates.iter().map(|update| {
            format!("{}{}:{}", if update.lease.is_none() { "+" } else { "" }, update.commit, update.reference)
        });
        let git = self.git(store).args(["-c", "push.negotiate=false", "-c", "push.pushOption="]);
        let options = [
            "push",
            "--porcelain",
            "--no-verify",
            "--no-follow-tags",
            "--no-signed",
            "--recurse-submodules=no",
        ];
        git.args(options).args(leases).args(["--", REMOTE]).args(refspecs).output()
    }
}

pub struct Update {
    reference: String,
    pub commit: CommitId,
    /// What the ref must hold; empty if it must be absent.
    lease: Option<String>,
}

impl Update {
    /// It has one writer, so it needs no lease, and a reply that was lost costs no further push.
    pub fn of_clone(clone: &CloneId, commit: &CommitId) -> Self {
        Self { reference: format!("{CLONE_REFS}{clone}"), commit: commit.to_owned(), lease: None }
    }
}

fn classify(output: &Output, reference: &str) -> Pushed {
    let stdout = String::from_utf8_lossy(&output.stdout);
    let status = stdout.lines().find_map(|line| match line.split('\t').collect::<Vec<_>>()[..] {
        [flag, refs, verdict] if refs.split_once(':')?.1 == reference => Some((flag, verdict)),
        _ => None,
    });
    match (output.exit, status) {
        (Exit::Code(0), _) | (Exit::Code(_), Some((" " | "+" | "-" | "*" | "=", _))) => Pushed::Landed,
        (Exit::Code(_), _) => Pushed::failed(
            status.map(|(_, verdict)| verdict),
            &String::from_utf8_lossy(&output.stderr),
            cause(output),
        ),
        _ => Pushed::Uncertain(cause(output)),
    }
}
