//! Builds terminal text. All that is put on a page is stripped of control characters, so nobody's words
//! can move the cursor or forge a line.

use std::fmt::Write;

use owo_colors::{OwoColorize, Style};

use crate::domain::finding::Finding;
use crate::domain::note::Note;
use crate::domain::repair::Repair;
use crate::domain::text::is_unsafe;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Caution,
    Bad,
    Command,
}

pub struct Page {
    text: String,
    color: bool,
    /// Starts each finding and note, where our lines stand among git's.
    pub speaker: &'static str,
}

impl Page {
    pub fn new(color: bool) -> Self {
        Self { text: String::new(), color, speaker: "" }
    }

    pub fn put(&mut self, tone: Tone, words: impl AsRef<str>) -> &mut Self {
        let safe = words.as_ref().replace(is_unsafe, " ");
        let style = match tone {
            Tone::Plain => None,
            Tone::Strong => Some(Style::new().bold()),
            Tone::Faint => Some(Style::new().dimmed()),
            Tone::Good => Some(Style::new().green()),
            Tone::Caution => Some(Style::new().yellow()),
            Tone::Bad => Some(Style::new().red().bold()),
            Tone::Command => Some(Style::new().cyan()),
        };
        match style.filter(|_| self.color) {
            Some(style) => write!(self.text, "{}", safe.style(style)).unwrap_or_default(),
            None => self.text.push_str(&safe),
        }
        self
    }

    pub fn plain(&mut self, words: impl AsRef<str>) -> &mut Self {
        self.put(Tone::Plain, words)
    }

    /// Puts `words` in a column of `width` characters.
    pub fn cell(&mut self, tone: Tone, words: impl AsRef<str>, width: usize) -> &mut Self {
        let padding = width.saturating_sub(words.as_ref().chars().count()).max(1);
        self.put(tone, words).plain(" ".repeat(padding))
    }

    pub fn end(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self
    }

    pub fn line(&mut self, words: impl AsRef<str>) -> &mut Self {
        self.plain(words).end()
    }

    /// An empty line, unless the page is empty or already ends with one.
    pub fn gap(&mut self) -> &mut Self {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self
    }

    pub fn heading(&mut self, words: impl AsRef<str>) -> &mut Self {
        self.gap().put(Tone::Strong, words).end()
    }

    pub fn note(&mut self, note: &Note) -> &mut Self {
        self.plain(self.speaker).put(Tone::Strong, "note").line(format!(": {note}"))
    }

    pub fn finding(&mut self, finding: &Finding) -> &mut Self {
        let (tone, word) =
            if finding.refuses() { (Tone::Bad, "refused") } else { (Tone::Caution, "warning") };
        self.plain(self.speaker).put(tone, format!("{word}[{}]", finding.rule)).plain(": ");
        if let (Some(path), Some(line)) = (&finding.path, finding.line) {
            self.put(Tone::Strong, format!("{path}:{line}")).plain(": ");
        }
        self.line(&finding.message);
        for hint in &finding.hints {
            self.line(format!("  {hint}"));
        }
        self.repair(finding.repair.as_ref());
        for alternative in &finding.alternatives {
            self.plain(format!("  or, {}: ", alternative.purpose))
                .put(Tone::Command, alternative.command.to_string())
                .end();
        }
        self
    }

    pub fn repair(&mut self, repair: Option<&Repair>) -> &mut Self {
        match repair {
            Some(repair) => self.plain("  repair: ").put(Tone::Command, repair.to_string()).end(),
            None => self,
        }
    }

    pub fn remarks(&mut self, notes: &[Note], findings: &[Finding]) -> &mut Self {
        if !notes.is_empty() || !findings.is_empty() {
            self.gap();
        }
        for note in notes {
            self.note(note);
        }
        for finding in findings {
            self.finding(finding);
        }
        self
    }

    /// Only for text that is all our own, such as a completion script.
    pub fn verbatim(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self) -> String {
        self.text
    }
}
