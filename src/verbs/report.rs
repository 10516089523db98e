//! What a verb returns.

use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::{Place, Repair};

#[derive(Debug)]
pub struct Report<D> {
    pub data: D,
    pub findings: Vec<Finding>,
    /// What the reader should know and no rule covers, such as what could not be asked.
    pub notes: Vec<Note>,
    /// Nothing is wrong, but what was asked for has not happened yet.
    pub not_yet: bool,
    /// The answer is one for which the caller has asked to get exit code 1.
    pub is_negative: bool,
}

impl<D> Report<D> {
    pub fn new(data: D) -> Self {
        Self { data, findings: Vec::new(), notes: Vec::new(), not_yet: false, is_negative: false }
    }

    pub fn findings(self, findings: Vec<Finding>) -> Self {
        Self { findings, ..self }
    }

    pub fn notes(self, notes: Vec<Note>) -> Self {
        Self { notes, ..self }
    }

    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(Finding::refuses)
    }

    pub fn exit_code(&self) -> u8 {
        match (self.is_refused() || self.is_negative, self.not_yet) {
            (true, _) => 1,
            (false, true) => 124,
            (false, false) => 0,
        }
    }

    /// Words every repair for a reader who stands at `place`.
    pub fn placed(mut self, place: &Place) -> Self {
        for finding in &mut self.findings {
            let alternatives = finding.alternatives.iter_mut().map(|alternative| &mut alternative.command);
            finding.repair.iter_mut().chain(alternatives).for_each(|repair| repair.place = place.clone());
        }
        self
    }
}

/// An error that a command mends. Any other error is a plain `anyhow` one.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub repair: Option<Repair>,
}

impl Failure {
    pub const EXIT_CODE: u8 = 2;

    pub fn mended_by(repair: impl Into<Repair>, message: impl Into<String>) -> anyhow::Error {
        Self { message: message.into(), repair: Some(repair.into()) }.into()
    }

    pub fn describe(error: &anyhow::Error, place: &Place) -> Self {
        let repair = error.downcast_ref::<Self>().and_then(|failure| failure.repair.clone());
        Self {
            message: format!("{error:#}"),
            repair: repair.map(|repair| Repair { place: place.clone(), ..repair }),
        }
    }
}
