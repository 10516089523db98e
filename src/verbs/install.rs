use std::path::{Path, PathBuf};

use anyhow::bail;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::agents::Agent;
use crate::domain::hooks::settings::Settings;
use crate::domain::hooks::{Event, Manager, Route, block};
use crate::domain::note::Note;
use crate::domain::repair::Action;
use crate::domain::rules::hook_broken::{self, Problem};
use crate::host::git::Repo;
use crate::host::hooks::folder::{self, Change};
use crate::host::hooks::layout::{self, Layout, Zone};
use crate::host::hooks::probe::{Outcome, Prober};
use crate::host::hooks::site::{self, Site};
use crate::host::hooks::{self, configured, copies, is_executable, is_taken, managers, redirect, shown};
use crate::host::policy;
use crate::host::remote::Remotes;
use crate::verbs::agents::setup;
use crate::verbs::hook::proof::{Verdict, obstacle, overridden};
use crate::verbs::shared::installation::{Installed, InstalledHook, exclusively, without_own_edits};
use crate::verbs::{Call, Report, Verb};

/// Install the pre-commit and pre-push hooks, beside any that are there
#[derive(Debug, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Install {
    /// Register in git's configuration (git 2.54 or later), where no hook manager or core.hooksPath interferes
    #[arg(long)]
    pub git_config: bool,
    /// Instead, add the hooks and the MCP server to this coding agent's project settings; may be repeated
    #[arg(long = "agent", value_name = "NAME", value_delimiter = ',', conflicts_with = "git_config")]
    pub agents: Vec<Agent>,
    /// With --agent, also let it call the MCP tools without asking; `finish` runs the gate
    #[arg(long, requires = "agents")]
    pub headless: bool,
}

impl Verb for Install {
    const NAME: &'static str = "install";
    type Data = Installed;

    fn run(self, call: &Call) -> anyhow::Result<Report<Installed>> {
        if !self.agents.is_empty() {
            return setup::install(call, self.agents.into_iter().collect(), self.headless);
        }
        let mut report = git_hooks(call, self.git_config)?;
        report.notes.extend(commit_note(call, &report.data.to_commit));
        let remotes = Remotes::new(call.repo()?, &call.policy()?)?;
        let publishes = |remote: &str| Note::Publishes(remote.to_owned(), remotes.publish_setting(None));
        if report.data.hooks.iter().any(|hook| hook.changed) {
            report.notes.extend(remotes.board_remote().map(publishes));
        }
        Ok(report)
    }
}

pub(super) fn git_hooks(call: &Call, in_config: bool) -> anyhow::Result<Report<Installed>> {
    let repo = call.repo()?;
    let mut job = Job {
        repo,
        program: hooks::program()?,
        is_personal: policy::is_personal(repo)?,
        hooks: Vec::new(),
        notes: Vec::new(),
        written: Vec::new(),
    };
    let edited = hooks::edited(repo)?;
    exclusively(repo, || job.install(in_config))?;
    let problems = job.remaining_problems()?;
    let findings = problems.iter().map(|problem| hook_broken::finding(problem).lenient_if(true)).collect();
    let to_commit = without_own_edits(hooks::unstaged(repo, &job.written)?, &edited, &mut job.notes);
    Ok(Report::new(Installed { hooks: job.hooks, agents: Vec::new(), to_commit })
        .notes(job.notes)
        .findings(findings))
}

pub(super) fn commit_note(call: &Call, files: &[String]) -> Option<Note> {
    let add = Action::git(["add"].into_iter().chain(files.iter().map(String::as_str)));
    (!files.is_empty()).then(|| Note::CommitChange(call.repair(add)))
}

pub(super) fn change_notes(repo: &Repo, change: &Change) -> impl Iterator<Item = Note> {
    let kept = change.kept.iter().map(|file| Note::Kept(shown(repo, file)));
    kept.chain(change.put_back.iter().map(|file| Note::PutBack(shown(repo, file))))
}

struct Job<'a> {
    repo: &'a Repo,
    program: PathBuf,
    /// Whether no file of the work tree may change.
    is_personal: bool,
    hooks: Vec<InstalledHook>,
    notes: Vec<Note>,
    written: Vec<PathBuf>,
}

/// What one hook needs.
enum Step {
    /// It already reaches us, in a way that is not ours to redo.
    Leave(Route, PathBuf),
    /// `works` if a shim is there already, and counts in spite of the lines that were put above it.
    Shim {
        slot: PathBuf,
        works: bool,
    },
    Register(Settings),
    Husky(PathBuf),
}

impl Job<'_> {
    fn install(&mut self, asked_for_config: bool) -> anyhow::Result<()> {
        let (repo, layout) = (self.repo, Layout::read(self.repo)?);
        let has_config = || configured::are_supported(repo);
        if asked_for_config && !has_config()? {
            let (major, minor) = configured::SINCE;
            bail!("--git-config needs git {major}.{minor} or later");
        }
        let is_configured =
            Event::ALL.into_iter().any(|event| repo.config().is_ok_and(|all| configured::has(all, event)));
        if asked_for_config || ((is_configured || layout.overridden.is_some()) && has_config()?) {
            return self.configure();
        }
        if is_configured {
            self.notes.push(Note::HooksMoveToFiles);
            Event::ALL.into_iter().try_for_each(|event| configured::remove(repo, event).map(drop))?;
        }
        if redirect::is_in_force(repo, &layout)? {
            return self.redirect(&layout);
        }
        let zone = layout.zone(repo);
        for event in Event::ALL {
            self.notes.extend(change_notes(repo, &copies::break_circle(repo, &layout.folder, event)?));
        }
        let steps = [self.plan(&layout, zone, Event::PreCommit)?, self.plan(&layout, zone, Event::PrePush)?];
        let fits = |step: &Step| {
            let Step::Shim { slot, .. } = step else {
                return !self.is_personal || matches!(step, Step::Leave(..));
            };
            if self.is_personal && zone != Zone::Private {
                return false;
            }
            let is_free = !is_taken(slot) || site::is_shim(slot);
            zone != Zone::Outside && (is_free || (zone == Zone::Private && folder::can_move(slot)))
        };
        if steps.iter().all(fits) {
            return steps
                .into_iter()
                .zip(Event::ALL)
                .try_for_each(|(step, event)| self.apply(step, &layout, zone, event));
        }
        // Configured hooks run first, so they would not see what a pre-commit hook restages.
        if !is_executable(&layout.folder.join(Event::PreCommit.name())) && has_config()? {
            return self.configure();
        }
        self.redirect(&layout)
    }

    /// Whether the hook reaches us and heeds our answer. Only what a person wrote is tried; ours is written again.
    fn works(&self, folder: &Path, site: &Site, event: Event) -> anyhow::Result<bool> {
        Ok(site.names_us(event)
            && is_executable(&folder.join(event.name()))
            && Prober::default().file_hook(self.repo, folder, site, event)? == Outcome::Counts)
    }

    fn plan(&self, layout: &Layout, zone: Zone, event: Event) -> anyhow::Result<Step> {
        let hook = layout.folder.join(event.name());
        let site = Site::read(self.repo, &layout.folder, event);
        let works = || self.works(&layout.folder, &site, event);
        Ok(match &site {
            Site::Shim { pristine } if (*pristine && is_executable(&hook)) || works()? => {
                if folder::can_renew(&hook, zone, event) {
                    Step::Shim { slot: hook, works: true }
                } else {
                    Step::Leave(Route::Shim, hook)
                }
            }
            Site::Script { .. } if works()? => Step::Leave(Route::Script, hook),
            Site::Generated { legacy: false, .. } if site.is_partial() && !works()? => {
                Step::Shim { slot: site::legacy_file(&hook), works: false }
            }
            Site::Generated { manager, settings, legacy: false, .. } if let Some(main) = settings.first() => {
                let listed = settings.iter().find(|file| file.registers(event));
                match listed {
                    Some(file)
                        if file.pins(event) || (block::body(&file.text, event).is_none() && works()?) =>
                    {
                        Step::Leave(Route::Manager(*manager), self.repo.top.join(&file.name))
                    }
                    _ => Step::Register(main.clone()),
                }
            }
            Site::Generated { .. } => Step::Shim { slot: site::legacy_file(&hook), works: false },
            Site::Husky { script, text } if block::body(text, event).is_none() && works()? => {
                Step::Leave(Route::Manager(Manager::Husky), script.clone())
            }
            Site::Husky { script, .. } => Step::Husky(script.clone()),
            _ => Step::Shim { slot: hook, works: false },
        })
    }

    fn apply(&mut self, step: Step, layout: &Layout, zone: Zone, event: Event) -> anyhow::Result<()> {
        let repo = self.repo;
        let private_path =
            self.program.to_str().filter(|_| zone == Zone::Private && matches!(step, Step::Shim { .. }));
        let recorded = private_path.is_none() && hooks::record_program(repo, &self.program)?;
        let (route, file, written) = match step {
            Step::Leave(route, file) => (route, file, Some(false)),
            Step::Shim { slot, works } => {
                let change = folder::place(repo, &slot, event, private_path, works)?;
                self.notes.extend(change_notes(repo, &change));
                (Route::Shim, slot, Some(!change.files.is_empty()))
            }
            Step::Register(settings) => {
                let written = managers::register(repo, &settings, event)?;
                (Route::Manager(settings.manager), repo.top.join(&settings.name), written)
            }
            Step::Husky(script) => {
                if !script.starts_with(&layout.folder)
                    && !is_taken(&layout.folder.join(event.name()))
                    && let Some(generated) = managers::husky_elsewhere(repo, &layout.folder)?
                {
                    managers::copy_missing(&generated, &layout.folder)?;
                    self.notes.push(Note::HooksCopied(generated.display().to_string()));
                }
                let written = managers::register_with_husky(repo, &script, event)?;
                (Route::Manager(Manager::Husky), script, written)
            }
        };
        let program = self.program.to_str().filter(|_| zone == Zone::Private);
        let renewed = copies::renew(repo, &layout.folder, event, program)?;
        let Some(written) = written else { return Ok(()) };
        if written {
            self.written.push(file.clone());
        }
        if let Route::Manager(manager) = route {
            self.notes.extend(manager.hides(event).then_some(Note::OneRefOnly(manager)));
        }
        let chained = folder::chained(repo, &layout.folder, event)
            .filter(|hook| route == Route::Shim && is_executable(hook));
        self.done(event, route, &file, chained, written || recorded || !renewed.files.is_empty());
        Ok(())
    }

    fn configure(&mut self) -> anyhow::Result<()> {
        let repo = self.repo;
        let mut changed = Vec::new();
        for event in Event::ALL {
            changed.push(configured::add(repo, event, &self.program.to_string_lossy())?);
        }
        // Shims would make us run twice.
        self.notes.extend(change_notes(repo, &redirect::remove(repo)?));
        let folder = Layout::read(repo)?.folder;
        let is_private = |folder: &Path| layout::zone(repo, folder) == Zone::Private;
        // A copy that is not ours to remove needs its chained hook to stay where it is.
        let chains = |event| folder::chained(repo, &folder, event).is_some();
        if is_private(&folder) || !Event::ALL.into_iter().any(chains) {
            for folder in [&repo.common_dir.join("hooks"), &folder].into_iter().filter(|it| is_private(it)) {
                self.notes.extend(change_notes(repo, &folder::clear(repo, folder)?));
            }
        }
        for (event, changed) in Event::ALL.into_iter().zip(changed) {
            if Site::read(repo, &folder, event).names_us(event) {
                let hook = shown(repo, &folder.join(event.name()));
                self.notes.push(Note::RunsTwice(hook));
            }
            self.done(event, Route::GitConfig, &repo.common_dir.join("config"), None, changed);
        }
        Ok(())
    }

    fn redirect(&mut self, layout: &Layout) -> anyhow::Result<()> {
        let earlier = redirect::replaced(self.repo, layout)?.folder;
        let mut wrapped = Vec::new();
        for event in Event::ALL.into_iter().filter(|_| redirect::is_ours(&layout.folder)) {
            let site = Site::read(self.repo, &layout.folder, event);
            let has_copy = !copies::within(&layout.folder, event).is_empty();
            if has_copy && matches!(site, Site::Script { .. }) && self.works(&layout.folder, &site, event)? {
                wrapped.push(event);
            }
        }
        let (ours, change) = redirect::install(self.repo, layout, self.program.to_str(), &wrapped)?;
        if self.program.to_str().is_none() {
            hooks::record_program(self.repo, &self.program)?;
        }
        if !redirect::is_ours(&layout.folder) && earlier != Path::new(layout::NOWHERE) {
            self.notes
                .push(Note::Redirected { from: shown(self.repo, &earlier), to: shown(self.repo, &ours) });
        }
        self.notes.extend(change_notes(self.repo, &change));
        for event in Event::ALL {
            let chained =
                Some(self.repo.top.join(&earlier).join(event.name())).filter(|hook| is_executable(hook));
            let route = if wrapped.contains(&event) { Route::Script } else { Route::Shim };
            self.done(event, route, &redirect::slot(&ours, event), chained, !change.files.is_empty());
        }
        Ok(())
    }

    fn done(&mut self, event: Event, route: Route, file: &Path, chained: Option<PathBuf>, changed: bool) {
        let (file, chained) = (shown(self.repo, file), chained.map(|hook| shown(self.repo, &hook)));
        self.hooks.push(InstalledHook { event, route, file, chained, changed });
    }

    /// What still keeps git from running us, so that "installed" is never the last word when it is not true.
    fn remaining_problems(&self) -> anyhow::Result<Vec<Problem>> {
        let mut problems = Vec::new();
        if self.hooks.iter().any(|hook| hook.route == Route::GitConfig) {
            return Ok(problems);
        }
        let layout = Layout::read(self.repo)?;
        for event in Event::ALL {
            let site = Site::read(self.repo, &layout.folder, event);
            let in_files = obstacle(self.repo, &layout, &layout.folder, &site, event)?;
            for verdict in in_files.into_iter().chain(layout.overridden.is_some().then(overridden)) {
                if let Verdict::Broken(fault, place) = verdict {
                    let place = shown(self.repo, &place);
                    hook_broken::gather(
                        &mut problems,
                        Problem { events: vec![event], fault, place, elsewhere: None },
                    );
                }
            }
        }
        Ok(problems)
    }
}
