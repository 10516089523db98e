//! The request for the site, and the writing of its files. The surface has the pages rendered in between.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::finding::Trait;
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::text;
use crate::host::pages::{self, Author};
use crate::verbs::look::ProjectView;
use crate::verbs::{Call, Failure, Report};

/// Write the handbook, the tasks and their graph as static pages
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Site {
    /// The folder to write to; other files in it are left alone
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Publish the board too: names, hosts, branches, intents, claims and asks
    #[arg(long)]
    #[serde(default)]
    pub with_board: bool,
    /// Replace files of the same names that majordomus did not write
    #[arg(long)]
    #[serde(default)]
    pub force: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Published {
    pub out: String,
    /// The files that were written, within `out`.
    pub files: Vec<&'static str>,
    /// Pages of an earlier run that are no longer part of the site.
    pub removed: Vec<&'static str>,
    pub with_board: bool,
}

impl Site {
    /// A file without content is one that this site does not have, though an earlier one may have had it.
    pub fn publish(
        self,
        call: &Call,
        look: ProjectView,
        files: &[(&'static str, Option<String>)],
    ) -> anyhow::Result<Report<Published>> {
        let (folder, out) = (call.dir.join(&self.out), self.out.display().to_string());
        let authors =
            files.iter().map(|(name, _)| pages::author(&folder.join(name))).collect::<Result<Vec<_>, _>>()?;
        let foreign = files
            .iter()
            .zip(&authors)
            .filter(|((_, content), author)| content.is_some() && **author == Author::Other);
        let foreign = text::list(foreign.map(|((name, _), _)| name), files.len());
        if !foreign.is_empty() && !self.force {
            let message = format!(
                "nothing was written: majordomus did not write {foreign} in {out}, or somebody has edited it since; choose another folder, or replace it"
            );
            return Err(Failure::mended_by(
                Action::ReplaceSite { out, with_board: self.with_board },
                message,
            ));
        }
        let mut notes = look.notes;
        notes.extend((!foreign.is_empty()).then(|| Note::Replaced(foreign.clone())));
        notes.extend(look.team.and_then(|team| team.overview.unverified).map(Note::PageUnverified));
        let mut published =
            Published { out, files: Vec::new(), removed: Vec::new(), with_board: self.with_board };
        for ((name, content), author) in files.iter().zip(authors) {
            match (content, author) {
                (Some(content), _) => {
                    pages::write_stamped(&folder.join(name), content)?;
                    published.files.push(name);
                }
                (None, Author::Us) => {
                    pages::remove(&folder.join(name))?;
                    published.removed.push(name);
                }
                (None, Author::Other) => notes.push(Note::Stays(name)),
                (None, Author::Nobody) => {}
            }
        }
        let mistakes = look.warnings.into_iter().filter(|warning| warning.is(Trait::OfPolicy));
        Ok(Report::new(published).findings(mistakes.collect()).notes(notes))
    }
}
