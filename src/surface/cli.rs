//! The command line. Each verb's request struct is its definition.

use std::ffi::OsString;
use std::io::{stderr, stdout};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{ColorChoice, CommandFactory, Parser};

use super::help;
use super::terminal::{self, Spinner};
use crate::render::text::Text;
use crate::render::{json, text};
use crate::verbs::{self, Call, Failure, Report, Surface, Verb};

/// Keeps the people and coding agents of one repository current, announced and out of each other's way
#[derive(Debug, Parser)]
#[command(name = "majordomus", version, max_term_width = help::WIDTH)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Print one JSON object on stdout, for refusals and errors too
    #[arg(long, global = true)]
    pub json: bool,
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Do not use the network; what needs it is unverified
    #[arg(long, global = true)]
    pub offline: bool,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    Demo(verbs::demo::Demo),
    Init(verbs::init::Init),
    Install(verbs::install::Install),
    Uninstall(verbs::uninstall::Uninstall),
    Doctor(verbs::doctor::Doctor),
    Collisions(verbs::collisions::ListCollisions),
    #[command(alias = "status")]
    Context(verbs::context::Context),
    Start(verbs::start::Start),
    Check(verbs::check::Check),
    Finish(verbs::finish::Finish),
    Update(verbs::update::Update),
    Claim(verbs::claim::Claim),
    Release(verbs::release::Release),
    Board(verbs::board::Board),
    Ask(verbs::items::Ask),
    Review(verbs::items::Review),
    Take(verbs::items::Take),
    Handover(verbs::items::Handover),
    Answer(verbs::items::AnswerCommand),
    Decline(verbs::items::Decline),
    #[command(subcommand)]
    Tasks(verbs::tasks::Tasks),
    Await(verbs::awaiting::Await),
    Wait(verbs::forge::Wait),
    Inspect(verbs::forge::Inspect),
    Mcp(super::mcp::Mcp),
    Cockpit(super::cockpit::Cockpit),
    Handbook(verbs::handbook::Handbook),
    Site(verbs::site::Site),
    Explain(verbs::explain::Explain),
    Schema(super::reference::Schema),
    Completions(super::reference::Completions),
    Man(super::reference::Man),
    #[command(subcommand)]
    Hook(super::hook::Hook),
}

pub fn main(args: Vec<OsString>) -> u8 {
    let Cli { global, command } = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(plain) => {
            // Laying the help out takes time, so only a line that runs no command pays for it.
            let error = help::grouped(Cli::command()).try_get_matches_from(&args).err();
            return usage_error(&error.unwrap_or(plain), &args);
        }
    };
    match command {
        Command::Demo(request) => global.run(request),
        Command::Init(request) => global.run(request),
        Command::Install(request) => global.run(request),
        Command::Uninstall(request) => global.run(request),
        Command::Doctor(request) => global.run(request),
        Command::Collisions(request) => super::collisions::run(&global, request),
        Command::Context(request) => global.run(request),
        Command::Start(request) => global.run(request),
        Command::Check(request) => global.run(request),
        Command::Finish(request) => global.run(request),
        Command::Update(request) => global.run(request),
        Command::Claim(request) => global.run(request),
        Command::Release(request) => global.run(request),
        Command::Board(request) => global.run(request),
        Command::Ask(request) => global.run(request),
        Command::Review(request) => global.run(request),
        Command::Take(request) => global.run(request),
        Command::Handover(request) => global.run(request),
        Command::Answer(request) => global.run(request),
        Command::Decline(request) => global.run(request),
        Command::Tasks(verbs::tasks::Tasks::List(request)) => global.run(request),
        Command::Tasks(verbs::tasks::Tasks::Check(request)) => global.run(request),
        Command::Tasks(verbs::tasks::Tasks::Graph(request)) => global.run(request),
        Command::Await(request) => global.run(request),
        Command::Wait(request) => super::forge::wait(&global, request),
        Command::Inspect(request) => super::forge::inspect(&global, request),
        Command::Mcp(server) => server.run(&global),
        Command::Cockpit(request) => request.run(&global),
        Command::Handbook(request) => global.run(request),
        Command::Site(request) => global.run(request),
        Command::Explain(request) => global.run(request),
        Command::Schema(request) => global.run(request),
        Command::Completions(request) => global.run(request),
        Command::Man(request) => global.run(request),
        Command::Hook(hook) => hook.run(&global),
    }
}

impl Global {
    /// The call that these flags describe, and the spinner that shows its progress.
    pub fn call(&self) -> (Call, Arc<Spinner>) {
        let spinner = Arc::new(Spinner::default());
        let mut call = Call::new(Surface::Cli, self.dir.clone());
        call.offline = self.offline;
        call.progress = spinner.clone();
        (call, spinner)
    }

    pub fn run<V: Verb<Data: Text>>(&self, request: V) -> u8 {
        self.run_with(request, |report| self.print(V::NAME, report))
    }

    /// As `run`. `show` shows the report, and returns the exit code.
    pub fn run_with<V: Verb>(&self, request: V, show: impl FnOnce(&Report<V::Data>) -> u8) -> u8 {
        let (call, spinner) = self.call();
        if V::INTERRUPTIBLE {
            // Without the handlers a signal still ends the process, only less tidily.
            let _ = call.cancel.on_signals();
        }
        let outcome = super::perform(request, &call);
        spinner.clear();
        let code = match outcome {
            Ok(report) => show(&report),
            Err(failure) => self.fail(V::NAME, &failure),
        };
        call.cancel.exit_code().unwrap_or(code)
    }

    /// Prints `report` as text or JSON, and returns its exit code.
    pub fn print<D: Text + serde::Serialize>(&self, verb: &str, report: &Report<D>) -> u8 {
        terminal::write_stdout(&if self.json {
            format!("{}\n", json::report(verb, report))
        } else {
            text::report(report, terminal::colors(self.color, &stdout()))
        });
        report.exit_code()
    }

    pub fn fail(&self, verb: &str, failure: &Failure) -> u8 {
        if self.json {
            terminal::write_stdout(&format!("{}\n", json::failure(verb, failure)));
        } else {
            terminal::write_stderr(&text::failure(failure, terminal::colors(self.color, &stderr())));
        }
        Failure::EXIT_CODE
    }
}

fn usage_error(error: &clap::Error, args: &[OsString]) -> u8 {
    if !error.use_stderr() || !args.iter().take_while(|arg| *arg != "--").any(|arg| arg == "--json") {
        let _ = error.print();
        return if error.use_stderr() { Failure::EXIT_CODE } else { 0 };
    }
    let rendered = error.render().to_string();
    let cause = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let message = cause.split_whitespace().collect::<Vec<_>>().join(" ");
    if super::forge::VERBS.contains(&verb_named(args).as_str()) {
        return super::forge::usage_error(message, args);
    }
    let failure = Failure { message, repair: None };
    terminal::write_stdout(&format!("{}\n", json::failure(&verb_named(args), &failure)));
    Failure::EXIT_CODE
}

/// The verb in a command line that could not be parsed, as far as it can be told.
fn verb_named(args: &[OsString]) -> String {
    let definition = Cli::command();
    let (mut level, mut words) = (&definition, Vec::new());
    for arg in args.iter().skip(1) {
        if let Some(deeper) = level.find_subcommand(arg) {
            words.push(deeper.get_name());
            level = deeper;
        }
    }
    words.join(" ")
}
