//! What git finds when it looks for one hook.

use std::path::{Path, PathBuf};

use super::folder::shim_at;
use super::{
    copies, entries, is_executable, is_taken, managers, read_bytes, read_text, redirect, with_suffix,
};
use crate::domain::hooks::settings::{Invocation, Settings};
use crate::domain::hooks::{Event, Manager, calls_us, shim};
use crate::host::git::Repo;

/// How many of a hook's words are tried as names of scripts that it runs.
const MAX_NAMED: usize = 200;

#[derive(Debug)]
pub enum Site {
    Empty,
    /// `pristine` if none of its lines is changed and nobody's run before them.
    Shim {
        pristine: bool,
    },
    /// A manager's generated hook. `legacy` if the manager runs our shim, which it has moved aside.
    Generated {
        manager: Manager,
        invocation: Invocation,
        settings: Vec<Settings>,
        legacy: bool,
    },
    /// The folder is husky's, and this is where its user writes the hook.
    Husky {
        script: PathBuf,
        text: String,
    },
    /// Somebody's own hook that seems to call us or a shim, with the scripts that it names.
    Script {
        text: String,
    },
    Foreign,
}

impl Site {
    pub fn read(repo: &Repo, folder: &Path, event: Event) -> Self {
        let file = folder.join(event.name());
        let text = read_text(&file);
        if shim::is_shim(&text) {
            return Self::Shim { pristine: shim_at(&file, event).is_some_and(|found| found.comes_first()) };
        }
        if let Some(manager) = Manager::that_wrote(&text) {
            let invocation = Invocation::of(&text);
            let settings = managers::settings(repo, manager, &invocation);
            let legacy = legacy_file(&file);
            let legacy = manager.runs_legacy() && is_executable(&legacy) && is_shim(&legacy);
            if manager.runs_legacy() || !settings.is_empty() {
                return Self::Generated { manager, invocation, settings, legacy };
            }
        }
        if let Some(scripts) = managers::husky_scripts(folder) {
            let script = scripts.join(event.name());
            return Self::Husky { text: with_named_scripts(repo, &script), script };
        }
        match with_named_scripts(repo, &file) {
            text if reaches_us(&text) => Self::Script { text },
            text if copies::within(folder, event)
                .iter()
                .any(|copy| copy.is_named_in(&text, folder, event)) =>
            {
                Self::Script { text }
            }
            _ if is_taken(&file) => Self::Foreign,
            _ => Self::Empty,
        }
    }

    pub fn names_us(&self, event: Event) -> bool {
        match self {
            Self::Empty | Self::Foreign => false,
            Self::Shim { .. } | Self::Script { .. } => true,
            Self::Generated { settings, legacy, .. } => {
                *legacy || settings.iter().any(|file| file.registers(event))
            }
            Self::Husky { text, .. } => calls_us(text),
        }
    }

    /// Whether a manager runs only a part of the configuration. The shim is then the one sure way to be run.
    pub fn is_partial(&self) -> bool {
        matches!(self, Self::Generated { invocation, .. } if invocation.is_partial())
    }

    pub fn manager(&self) -> Option<Manager> {
        match self {
            Self::Generated { manager, .. } => Some(*manager),
            Self::Husky { .. } => Some(Manager::Husky),
            _ => None,
        }
    }
}

pub fn is_shim(hook: &Path) -> bool {
    shim::is_shim(&read_text(hook))
}

/// Whether the hook in `folder` is, or runs, a shim of an earlier release.
pub fn has_outdated_shim(folder: &Path, event: Event) -> bool {
    let slot = redirect::slot(folder, event);
    let text = read_text(&slot);
    let called =
        copies::within(folder, event).into_iter().filter(|copy| copy.is_named_in(&text, folder, event));
    let mut shims = called.map(|copy| copy.file).chain([slot]);
    shims.any(|file| read_bytes(&file).is_some_and(|hook| shim::is_outdated(event, &hook)))
}

/// Where pre-commit and prek keep, and go on running, the hook that they replace.
pub fn legacy_file(hook: &Path) -> PathBuf {
    with_suffix(hook, ".legacy")
}

fn reaches_us(script: &str) -> bool {
    calls_us(script) || shim::is_shim(script)
}

/// A hook's text, followed by that of each script which it seems to run and which reaches us.
fn with_named_scripts(repo: &Repo, hook: &Path) -> String {
    let mut text = read_text(hook);
    let scripts = named_files(repo, hook).into_iter().map(|script| read_text(&script));
    for script in scripts.filter(|script| reaches_us(script)) {
        text.push('\n');
        text.push_str(&script);
    }
    text
}

/// The files that `hook` may mean by the paths in its text, and the parts in its `.d` folder. They need not exist.
pub(super) fn named_files(repo: &Repo, hook: &Path) -> Vec<PathBuf> {
    let text = read_text(hook);
    let words = text.split(|c: char| c.is_whitespace() || "\"'();&|".contains(c));
    let named =
        words.filter(|word| word.contains('/') || word.ends_with(".sh")).take(MAX_NAMED).flat_map(|word| {
            // What follows a variable, as in `$top/scripts/check`, is tried from the usual places.
            let relative =
                word.split_once('/').filter(|(start, _)| start.is_empty() || start.starts_with('$'));
            let relative = relative.map_or(word, |(_, rest)| rest);
            [repo.top.join(word), repo.top.join(relative), hook.with_file_name(relative)]
        });
    named.chain(entries(&with_suffix(hook, ".d"))).collect()
}
