use std::path::{Path, PathBuf};

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::finding::Finding;
use crate::domain::handbook::{self, block::Holder};
use crate::domain::note::Note;
use crate::domain::policy::Policy;
use crate::domain::repair::Action;
use crate::domain::rules::{handbook_stale, policy_invalid};
use crate::host::{self, pages, platform};
use crate::verbs::shared::arguments;
use crate::verbs::{Call, Failure, Report, Verb};

/// Print how workers keep together under this policy, or keep that in a file
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Handbook {
    /// Keep it as a marked block in FILE, such as AGENTS.md, and leave the rest alone
    #[arg(long, value_name = "FILE")]
    pub into: Option<PathBuf>,
    /// Write nothing, and exit 1 if the block is stale; without --into, check every block
    #[arg(long)]
    pub check: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Handout {
    pub markdown: String,
    /// The files that were written or checked.
    pub files: Vec<HandbookCopy>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct HandbookCopy {
    pub path: String,
    pub state: CopyState,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CopyState {
    Current,
    Written,
    Stale,
    Missing,
    /// The file cannot be read, or its marks do not pair up.
    Unusable,
}

impl Verb for Handbook {
    const NAME: &'static str = "handbook";
    type Data = Handout;

    fn run(self, call: &Call) -> anyhow::Result<Report<Handout>> {
        let policy = host::policy::load(call.repo()?)?;
        let notes = policy.is_none().then_some(Note::DefaultHandbook);
        let policy = policy.unwrap_or_default();
        let markdown = handbook::markdown(&policy);
        let copies = match (&self.into, self.check) {
            (None, false) => Vec::new(),
            (Some(file), false) => vec![(write(call, file, &markdown)?, None)],
            (Some(file), true) => vec![check(call, file, &markdown)?],
            (None, true) => {
                Some(check_all(call, &markdown)?).filter(|copies| !copies.is_empty()).ok_or_else(|| {
                    let into = Action::Handbook { into: "AGENTS.md".to_owned() };
                    Failure::mended_by(into, "no Markdown file here holds the handbook")
                })?
            }
        };
        let (files, findings): (Vec<_>, Vec<_>) = copies.into_iter().unzip();
        let mistakes =
            policy.mistakes.iter().map(|mistake| policy_invalid::finding(mistake).lenient_if(true));
        let findings = findings.into_iter().flatten().chain(mistakes).collect();
        Ok(Report::new(Handout { markdown, files }).findings(findings).notes(notes.into_iter().collect()))
    }
}

/// What `doctor` has to say of the copies in the work tree.
pub fn diagnose(call: &Call, policy: &Policy) -> anyhow::Result<Vec<Finding>> {
    Ok(check_all(call, &handbook::markdown(policy))?.into_iter().filter_map(|(_, finding)| finding).collect())
}

fn write(call: &Call, file: &Path, markdown: &str) -> anyhow::Result<HandbookCopy> {
    let (path, place) = (file.display().to_string(), call.dir.join(file));
    let bytes = pages::read_holder(&place)?.unwrap_or_default();
    let untouched = |fault| anyhow!("{path} is left as it is: {fault}");
    let holder = Holder::read(&bytes).map_err(untouched)?;
    let real = place.canonicalize().unwrap_or(place.clone());
    let name = real.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // A program may be reading a .txt, as it does requirements.txt.
    let is_prose = [".md", ".mdc", ".mdx", ".markdown"].iter().any(|end| name.ends_with(end))
        || name.ends_with(".txt") && bytes.is_empty()
        || name.starts_with('.') && name.ends_with("rules");
    if !is_prose && !holder.has_block() {
        let into = Action::Handbook { into: "AGENTS.md".to_owned() };
        return Err(Failure::mended_by(
            into,
            format!("{path} is left as it is: the handbook goes into a Markdown file, or a new text file"),
        ));
    }
    if holder.has_block() && holder.stale_line(markdown).is_none() {
        return Ok(HandbookCopy { path, state: CopyState::Current });
    }
    pages::write_holder(&place, &holder.with(markdown).map_err(untouched)?)?;
    Ok(HandbookCopy { path, state: CopyState::Written })
}

fn check(call: &Call, file: &Path, markdown: &str) -> anyhow::Result<(HandbookCopy, Option<Finding>)> {
    let path = file.display().to_string();
    let bytes = pages::read_holder(&call.dir.join(file))?.unwrap_or_default();
    let (state, finding) =
        match Holder::read(&bytes).map(|holder| (holder.has_block(), holder.stale_line(markdown))) {
            Ok((true, None)) => (CopyState::Current, None),
            Ok((true, Some(line))) => (CopyState::Stale, Some(handbook_stale::stale(&path).line(line))),
            Ok((false, _)) => (CopyState::Missing, Some(handbook_stale::missing(&path))),
            Err(fault) => (CopyState::Unusable, Some(handbook_stale::unusable(format!("{path}: {fault}")))),
        };
    let place = arguments::path(call.repo()?, file).unwrap_or_else(|_| path.as_str().into());
    Ok((HandbookCopy { path, state }, finding.map(|finding| finding.path(place))))
}

fn check_all(call: &Call, markdown: &str) -> anyhow::Result<Vec<(HandbookCopy, Option<Finding>)>> {
    let repo = call.repo()?;
    let to_top = "../".repeat(repo.folder.as_str().split('/').filter(|_| !repo.folder.is_top()).count());
    let mut copies = Vec::new();
    for holder in pages::holders(repo)? {
        // Nobody named this file, so one that shows no sign of a block is none of our business.
        let bytes = pages::read_holder(&repo.file(&holder)).ok().flatten().unwrap_or_default();
        if crate::domain::text::decode(&bytes).text.contains("majordomus handbook -->") {
            let file = PathBuf::from(platform::os_string([to_top.as_bytes(), &holder.to_bytes()].concat()));
            copies.extend(
                Some(check(call, &file, markdown)?).filter(|(copy, _)| copy.state != CopyState::Missing),
            );
        }
    }
    Ok(copies)
}
