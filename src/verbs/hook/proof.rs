//! Proves, for each worktree, that git would run us and that our exit code counts.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::finding::Finding;
use crate::domain::hooks::{Event, Manager, Route, husky};
use crate::domain::note::Note;
use crate::domain::rules::hook_broken::{self, Fault, Problem};
use crate::domain::text;
use crate::host::git::Repo;
use crate::host::hooks::copies::Circle;
use crate::host::hooks::layout::{self, Layout};
use crate::host::hooks::probe::{self, Outcome, Prober};
use crate::host::hooks::site::{self, Site};
use crate::host::hooks::{configured, copies, is_executable, is_taken, managers, redirect, shown};
use crate::verbs::Call;

#[derive(Debug, Default)]
pub struct Diagnosis {
    pub worktrees: Vec<WorktreeHooks>,
    pub findings: Vec<Finding>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorktreeHooks {
    pub path: String,
    /// The worst state among its hooks.
    pub state: HookState,
    pub hooks: Vec<Proof>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Proof {
    pub event: Event,
    pub state: HookState,
    /// How git reaches us, or is meant to.
    pub route: Option<Route>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HookState {
    Proven,
    Unverified,
    Broken,
}

pub enum Verdict {
    Proven,
    Unverified(String),
    /// With the folder or file at fault.
    Broken(Fault, PathBuf),
}

pub fn diagnose(call: &Call) -> anyhow::Result<Diagnosis> {
    let here = call.repo()?;
    let others = here.worktrees()?.into_iter().map(|worktree| worktree.path).filter(|path| *path != here.top);
    let (mut diagnosis, mut problems, mut prober) = (Diagnosis::default(), Vec::new(), Prober::default());
    for top in [here.top.clone()].into_iter().chain(others) {
        let path = top.display().to_string();
        call.progress.status(&format!("trying the hooks of {path}"));
        let repo = if top == here.top { Ok(here.clone()) } else { Repo::open_other(&top) };
        let mut hooks = Vec::new();
        for event in Event::ALL {
            let examined = match &repo {
                Ok(repo) => examine(repo, event, &mut prober).map_err(|error| error.to_string()),
                Err(error) => Err(error.to_string()),
            };
            let (route, verdict) = examined.unwrap_or_else(|cause| (None, Verdict::Unverified(cause)));
            let (state, note) = match verdict {
                Verdict::Proven => match route {
                    Some(Route::Manager(manager)) => {
                        (HookState::Proven, manager.hides(event).then_some(Note::OneRefOnly(manager)))
                    }
                    _ => (HookState::Proven, None),
                },
                Verdict::Unverified(why) => {
                    (HookState::Unverified, Some(Note::HookUnverified(event, path.clone(), why)))
                }
                Verdict::Broken(fault, place) => {
                    let elsewhere = (top != here.top).then(|| path.clone());
                    let problem =
                        Problem { events: vec![event], fault, place: shown(here, &place), elsewhere };
                    hook_broken::gather(&mut problems, problem);
                    (HookState::Broken, None)
                }
            };
            if let Some(note) = note.filter(|note| !diagnosis.notes.contains(note)) {
                diagnosis.notes.push(note);
            }
            hooks.push(Proof { event, state, route });
        }
        let state = hooks.iter().map(|proof| proof.state).max().unwrap_or(HookState::Unverified);
        diagnosis.worktrees.push(WorktreeHooks { path, state, hooks });
    }
    diagnosis.findings = problems.iter().map(hook_broken::finding).collect();
    Ok(diagnosis)
}

fn examine(repo: &Repo, event: Event, prober: &mut Prober) -> anyhow::Result<(Option<Route>, Verdict)> {
    if configured::has(repo.config()?, event) && configured::are_supported(repo)? {
        let place = repo.common_dir.join("config");
        let verdict = match configured::disabled_by(repo.config()?, event) {
            Some(key) => Verdict::Broken(Fault::Disabled(key), place),
            None => judge(probe::configured_hook(repo, event)?, place),
        };
        return Ok((Some(Route::GitConfig), verdict));
    }
    let layout = Layout::read(repo)?;
    let folder = layout.overridden.as_ref().unwrap_or(&layout.folder);
    let site = Site::read(repo, folder, event);
    let route = match &site {
        Site::Empty | Site::Foreign => None,
        Site::Shim { .. } | Site::Generated { legacy: true, .. } => Some(Route::Shim),
        Site::Script { .. } => Some(Route::Script),
        Site::Generated { .. } | Site::Husky { .. } => site.manager().map(Route::Manager),
    };
    let verdict = match obstacle(repo, &layout, folder, &site, event)? {
        Some(_) if layout.overridden.is_some() => overridden(),
        Some(verdict) => verdict,
        None if site::has_outdated_shim(folder, event) => Verdict::Unverified(
            "an earlier release wrote the shim, and `majordomus install` replaces it".to_owned(),
        ),
        None => match prober.file_hook(repo, folder, &site, event)? {
            Outcome::NeverReached(said)
                if let Some(verdict) = managers_fault(repo, &site, folder, event, &said) =>
            {
                verdict
            }
            Outcome::NeverReached(_) | Outcome::Ignored | Outcome::Starved
                if let Some(lines) = needs_lines(repo, &site, event) =>
            {
                lines
            }
            outcome => judge(outcome, written_in(repo, &site, folder)),
        },
    };
    Ok((route, verdict))
}

/// Why a manager did not come to us, where our entry is not at fault.
fn managers_fault(repo: &Repo, site: &Site, folder: &Path, event: Event, said: &str) -> Option<Verdict> {
    let Site::Generated { manager, settings, .. } = site else { return None };
    if ["not found", "find lefthook", "No module named"].iter().any(|words| said.contains(words)) {
        return Some(Verdict::Broken(Fault::ManagerMissing(*manager, said.to_owned()), folder.to_owned()));
    }
    if site.is_partial() {
        return Some(Verdict::Broken(Fault::Partial(*manager), folder.to_owned()));
    }
    let main = settings.first()?;
    if main.pins(event) && !said.is_empty() {
        let (name, said) = (manager.name(), text::quoted(said, 200));
        let why = format!(
            "{name} has to fetch and build majordomus, which it does at the first commit; it said {said}"
        );
        return Some(Verdict::Unverified(why));
    }
    let main =
        Some(main).filter(|main| main.pins(event) || main.register(event).as_ref() == Some(&main.text))?;
    Some(Verdict::Broken(Fault::Skipped(*manager, said.to_owned()), repo.top.join(&main.name)))
}

fn judge(outcome: Outcome, place: PathBuf) -> Verdict {
    match outcome {
        Outcome::Counts => Verdict::Proven,
        Outcome::Unknown(why) => Verdict::Unverified(why),
        Outcome::Ignored => Verdict::Broken(Fault::Ignored, place),
        Outcome::Starved => Verdict::Broken(Fault::Starved, place),
        Outcome::ProgramMissing => Verdict::Broken(Fault::ProgramMissing, place),
        Outcome::NeverReached(said) => Verdict::Broken(Fault::NeverReached(said), place),
    }
}

pub fn overridden() -> Verdict {
    Verdict::Broken(Fault::Overridden { undo: layout::undo_override() }, PathBuf::from("core.hooksPath"))
}

/// Where a person would look for the line that calls us.
fn written_in(repo: &Repo, site: &Site, folder: &Path) -> PathBuf {
    match site {
        Site::Generated { settings, .. } if let Some(main) = settings.first() => repo.top.join(&main.name),
        Site::Husky { script, .. } => script.parent().unwrap_or(folder).to_owned(),
        _ => folder.to_owned(),
    }
}

/// The lines to add, if a manager is in charge and `install` cannot add them.
fn needs_lines(repo: &Repo, site: &Site, event: Event) -> Option<Verdict> {
    let (manager, lines, file) = match site {
        Site::Generated { manager, settings, legacy: false, .. } if !site.is_partial() => {
            let main = settings.first().filter(|main| !managers::can_register(repo, main, event))?;
            (*manager, main.lines(event), repo.top.join(&main.name))
        }
        Site::Husky { script, .. } if !managers::can_register_with_husky(repo, script, event) => {
            (Manager::Husky, husky::lines(event), script.clone())
        }
        _ => return None,
    };
    Some(Verdict::Broken(Fault::NeedsLines(manager, lines.lines().map(str::to_owned).collect()), file))
}

/// What is wrong that shows without running anything.
pub fn obstacle(
    repo: &Repo,
    layout: &Layout,
    folder: &Path,
    site: &Site,
    event: Event,
) -> anyhow::Result<Option<Verdict>> {
    let hook = folder.join(event.name());
    let broken = |fault| Some(Verdict::Broken(fault, folder.to_owned()));
    let lacks_husky = matches!(site, Site::Husky { script, .. } if *script != hook) && !is_taken(&hook);
    if let Some(Circle { hook, copy }) = copies::circle(repo, folder, event) {
        return Ok(broken(Fault::Circle { hook: shown(repo, &hook), copy: shown(repo, &copy.file) }));
    }
    Ok(match site.manager() {
        _ if lacks_husky => {
            broken(Fault::HuskyAbsent { copyable: managers::husky_elsewhere(repo, folder)?.is_some() })
        }
        Some(manager) if !site.names_us(event) && site.is_partial() => broken(Fault::Partial(manager)),
        Some(manager) if !site.names_us(event) => needs_lines(repo, site, event)
            .or(Some(Verdict::Broken(Fault::Unregistered(manager), written_in(repo, site, folder)))),
        None if !site.names_us(event) => broken(Fault::Missing {
            chosen_by: layout.settings.last().map(|last| shown(repo, Path::new(&last.file))),
        }),
        _ if !is_executable(&hook) => broken(Fault::NotExecutable(vec![hook.display().to_string()])),
        Some(manager) => {
            managers::switched_off(manager).and_then(|name| broken(Fault::SwitchedOff(manager, name)))
        }
        None if redirect::is_ours(folder) && !redirect::is_forwarding(repo, layout)? => {
            broken(Fault::NotForwarding)
        }
        None => None,
    })
}
