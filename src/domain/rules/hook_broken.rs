use crate::domain::finding::{Finding, Level, Rule};
use crate::domain::hooks::{Event, Manager};
use crate::domain::repair::Action;
use crate::domain::text::{list, quoted};

pub static RULE: Rule = Rule {
    name: "hook-broken",
    default: Level::Refuse,
    configurable: false,
    traits: &[],
    fires: |_| {
        "`doctor` finds that git would not run a hook of ours, or would not heed its refusal.".to_owned()
    },
    explanation: "`doctor` has git run each hook in each worktree while majordomus refuses on purpose, and checks \
        that majordomus was reached and that the hook failed. Other people's checks are left out of that run. \
        `install` mends most faults, and shows as a warning any that it cannot.",
};

/// Why a hook does not count.
#[derive(Debug, Clone, PartialEq)]
pub enum Fault {
    /// Nothing of ours is where git looks. Holds the file that sets `core.hooksPath`, if one does.
    Missing {
        chosen_by: Option<String>,
    },
    /// The files that git does not run.
    NotExecutable(Vec<String>),
    Unregistered(Manager),
    /// The manager was installed for a subproject, or for chosen entries.
    Partial(Manager),
    /// We cannot add our entry to the manager's configuration; these lines do it.
    NeedsLines(Manager, Vec<String>),
    /// husky's generated folder is not in this worktree; `copyable` if another one has it.
    HuskyAbsent {
        copyable: bool,
    },
    /// `core.hooksPath` comes from the environment; the shell command takes it out.
    Overridden {
        undo: Vec<String>,
    },
    SwitchedOff(Manager, &'static str),
    /// This key of git's configuration is false.
    Disabled(String),
    /// Our entry is right, and something else in the manager's configuration keeps it from running.
    /// Holds what the manager last said.
    Skipped(Manager, String),
    ProgramMissing,
    /// The manager's generated hook cannot start it. Holds what it last said.
    ManagerMissing(Manager, String),
    /// The hook ended before it came to us. Holds what it last said.
    NeverReached(String),
    Ignored,
    /// pre-push runs us without git's input.
    Starved,
    /// Our folder no longer passes on to the one that `core.hooksPath` would otherwise name.
    NotForwarding,
    /// The chained `hook` runs `copy`, a shim that chains that same hook.
    Circle {
        hook: String,
        copy: String,
    },
}

/// A fault, with the hooks that have it.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    pub events: Vec<Event>,
    pub fault: Fault,
    /// The folder or file at fault.
    pub place: String,
    /// The worktree, unless it is the reader's.
    pub elsewhere: Option<String>,
}

/// Adds a problem, as part of an earlier one if a single repair mends both.
pub fn gather(problems: &mut Vec<Problem>, new: Problem) {
    for known in problems.iter_mut().filter(|known| known.place == new.place) {
        match (&mut known.fault, &new.fault) {
            (Fault::NotExecutable(files), Fault::NotExecutable(more)) => extend_with_new(files, more),
            (fault, other) if fault == other => {}
            _ => continue,
        }
        return extend_with_new(&mut known.events, &new.events);
    }
    problems.push(new);
}

fn extend_with_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}

pub fn finding(problem: &Problem) -> Finding {
    let Problem { events, fault, place, elsewhere } = problem;
    let hooks = list(events.iter().map(|event| event.name()), 2);
    let said = |words: &str| {
        if words.is_empty() { String::new() } else { format!("; it said {}", quoted(words, 200)) }
    };
    let there = |action: Action| match elsewhere {
        Some(worktree) => Action::In(worktree.clone(), Box::new(action)),
        None => action,
    };
    let install = || vec![there(Action::Install)];
    let (cause, repair) = match fault {
        Fault::Missing { chosen_by: None } => (format!("nothing in {place} runs majordomus"), install()),
        Fault::Missing { chosen_by: Some(file) } => (
            format!("core.hooksPath in {file} sends git to {place}, where nothing runs majordomus"),
            install(),
        ),
        Fault::NotExecutable(files) => (
            format!("git ignores a hook in {place} that is not executable"),
            vec![Action::program(["chmod", "+x"].into_iter().chain(files.iter().map(String::as_str)))],
        ),
        Fault::Unregistered(manager) => {
            (format!("{} is in charge, and {place} does not run majordomus", manager.name()), install())
        }
        Fault::Partial(manager) => (
            format!(
                "{} was installed for only some of the checks, and majordomus is not among them",
                manager.name()
            ),
            install(),
        ),
        Fault::NeedsLines(manager, _) => (
            format!("{} is in charge, and {place} cannot be edited safely; add these lines", manager.name()),
            vec![Action::Doctor],
        ),
        Fault::HuskyAbsent { copyable } => (
            format!("git runs no hooks at all, since husky has not generated {place}"),
            match (copyable, elsewhere) {
                (true, _) => install(),
                (false, None) => vec![Action::program([
                    "sh",
                    "-c",
                    "cd \"$(git rev-parse --show-toplevel)\" && npx husky",
                ])],
                (false, Some(worktree)) => {
                    vec![Action::program(["sh", "-c", "cd \"$0\" && npx husky", worktree])]
                }
            },
        ),
        Fault::Overridden { undo } => (
            "this environment overrides core.hooksPath, as Gemini CLI's shell does, so git skips the hooks"
                .to_owned(),
            vec![Action::Program(undo.clone())],
        ),
        Fault::SwitchedOff(manager, variable) => (
            format!("{variable} in this environment makes {} skip majordomus", manager.name()),
            vec![Action::program(["unset", variable])],
        ),
        Fault::Disabled(key) => (
            format!("{key} is false in git's configuration"),
            vec![there(Action::git(["config", key, "true"]))],
        ),
        Fault::Skipped(manager, words) => (
            format!("{} does not run our entry in {place}{}", manager.name(), said(words)),
            vec![Action::Doctor],
        ),
        Fault::ProgramMissing => (format!("{place} cannot find the majordomus program"), install()),
        Fault::ManagerMissing(manager, words) => {
            let name = manager.name();
            let mut again = vec![name, "install"];
            if manager.runs_legacy() {
                again.extend(events.iter().flat_map(|event| ["-t", event.name()]));
            }
            (format!("git's hook cannot start {name}{}", said(words)), vec![Action::program(again)])
        }
        Fault::NeverReached(words) => {
            (format!("the hook in {place} ends before it runs majordomus{}", said(words)), install())
        }
        Fault::Ignored => (format!("the hook in {place} passes although majordomus refuses"), install()),
        Fault::Starved => (
            format!("the hook in {place} does not hand the pushed refs to majordomus, so every push passes"),
            install(),
        ),
        Fault::NotForwarding => {
            (format!("{place} no longer runs all the hooks that git would run without it"), install())
        }
        Fault::Circle { hook, copy } => (format!("{hook} and {copy} call each other"), install()),
    };
    let mut finding = Finding::new(&RULE, format!("{hooks}: {cause}")).subject(place);
    match fault {
        Fault::NeedsLines(_, lines) => finding.hints.clone_from(lines),
        Fault::Skipped(_, words) if words.is_empty() => {
            finding = finding
                .hint("Remove the `skip`, `only` or `exclude` that covers it, there or in a local override.");
        }
        Fault::Overridden { .. } => {
            finding = finding
                .hint("With git 2.54 or later, `majordomus install --git-config` is not affected by it.");
        }
        _ => {}
    }
    finding.repair(repair)
}
