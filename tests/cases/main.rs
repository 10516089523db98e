//! Runs each transcript in `cases/`, and those in the README, with real sh and git.
//!
//! In a `console` block, `$ ` starts a command and `> ` continues it. The lines after it are its stdout and
//! stderr, and `? N` is its exit code when that is not 0. `[..]` matches within a line and `...` matches
//! any lines. One shell runs the whole file. A line `Then run [NAME](FILE).` adds that file's steps.
//! `BLESS=1` rewrites the steps that differ. A step that takes five minutes, or `STEP_SECONDS`, ends its case.
//! A case whose name ends in `_on_linux` runs only there. The others keep to what macOS has too.
//! A case that writes `github.toml` gets a GitHub on loopback, which serves what that file describes.

#[path = "../integration/github/fake/mod.rs"]
mod github;
#[path = "../support/mod.rs"]
mod support;
mod watchdog;

use std::fmt::Write;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::process::Stdio;

use snapbox::IntoData;
use support::{PRELUDE, Sandbox};

struct Step {
    command: String,
    /// The lines of the file that hold the expected result.
    result: Range<usize>,
}

fn steps(lines: &[&str]) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut fence = None;
    for (index, line) in lines.iter().enumerate() {
        let next = index + 1;
        if fence.is_none() {
            fence = line.strip_suffix("console").filter(|ticks| ticks.starts_with("```"));
        } else if fence == Some(line) {
            fence = None;
        } else if let Some(command) = line.strip_prefix("$ ") {
            steps.push(Step { command: command.to_owned(), result: next..next });
        } else if let Some(step) = steps.last_mut() {
            match line.strip_prefix("> ").or((*line == ">").then_some("")) {
                Some(more) if step.result.is_empty() => {
                    write!(step.command, "\n{more}").unwrap();
                    step.result = next..next;
                }
                _ => step.result.end = next,
            }
        }
    }
    steps
}

/// What each step printed, followed by its exit code unless that was 0.
fn perform(path: &Path, steps: &[Step]) -> datatest_stable::Result<Vec<String>> {
    let sandbox = Sandbox::new();
    let home = sandbox.root.join(".home");
    let mut script = PRELUDE.to_owned();
    let github = (steps.iter().any(|step| step.command.contains("github.toml")))
        .then(|| github::GitHub::following(sandbox.root.join("github.toml")));
    for (name, value) in github.iter().flat_map(github::GitHub::environment) {
        writeln!(script, "export {name}={value}").unwrap();
    }
    for (number, step) in steps.iter().enumerate() {
        let output = format!("\"$ROOT/.home/{number}.out\"");
        let code = format!("\"$ROOT/.home/{number}.code\"");
        writeln!(script, "{{ {}\n}} >{output} 2>&1; echo $? >{code}; LAST={output}", step.command).unwrap();
    }
    std::fs::write(home.join("case.sh"), script).unwrap();
    let mut shell = sandbox.command("", "sh");
    shell.arg(home.join("case.sh")).stdout(Stdio::null()).stderr(File::create(home.join("shell.err"))?);
    let hung = watchdog::run(shell, &sandbox.root, |step| home.join(format!("{step}.code")).exists())?;
    let read = |name: String| {
        std::fs::read(home.join(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    if let Some(number) = hung {
        let step = steps.get(number).ok_or("the shell did not end after the last step")?;
        let printed = read(format!("{number}.out")).unwrap_or_default();
        eprintln!(
            "{}:{}: $ {}\n--- printed so far\n{printed}",
            path.display(),
            step.result.start,
            step.command
        );
        return Err(format!("timed out in `{}`", step.command).into());
    }
    let shell_errors = read("shell.err".to_owned())?;
    let result = |number: usize| {
        let printed = read(format!("{number}.out")).unwrap_or_default();
        let mut printed = printed.replace(sandbox.root.to_str().unwrap(), "[ROOT]");
        if !printed.is_empty() && !printed.ends_with('\n') {
            printed.push('\n');
        }
        match read(format!("{number}.code")) {
            Ok(code) if code == "0\n" => printed,
            Ok(code) => format!("{printed}? {code}"),
            Err(_) => {
                format!("{printed}the shell ended: {}\n", shell_errors.trim())
            }
        }
    };
    Ok((0..steps.len()).map(result).collect())
}

fn exit_line(result: &str) -> Option<&str> {
    result.lines().last().filter(|line| line.starts_with("? ") || line.starts_with("the shell ended"))
}

fn run(path: &Path, source: String) -> datatest_stable::Result<()> {
    let included = source.lines().find_map(|line| line.strip_prefix("Then run [")?.split(['(', ')']).nth(1));
    let whole = source.clone()
        + &included
            .map(|file| std::fs::read_to_string(path.with_file_name(file)))
            .transpose()?
            .unwrap_or_default();
    let lines: Vec<&str> = whole.lines().collect();
    let steps = steps(&lines);
    assert!(!steps.is_empty(), "{} has no commands", path.display());
    let results = perform(path, &steps)?;
    let mut blessed = lines.clone();
    let mut failures = Vec::new();
    for (step, actual) in steps.iter().zip(&results).rev() {
        let expected: String = lines[step.result.clone()].iter().flat_map(|line| [line, "\n"]).collect();
        let comparison = snapbox::Assert::new().normalize_paths(false).try_eq(
            None,
            actual.into_data(),
            (&expected).into_data(),
        );
        // A wildcard never stands for an exit code.
        if comparison.is_err() || exit_line(actual) != exit_line(&expected) {
            let place = format!("{}:{}", path.display(), step.result.start);
            failures
                .push(format!("{place}: $ {}\n--- expected\n{expected}--- actual\n{actual}", step.command));
            let before = &lines[step.result.clone()];
            blessed.splice(step.result.clone(), actual.lines().map(|line| with_wildcards(line, before)));
        }
    }
    #[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
    if std::env::var_os("BLESS").is_some() && !failures.is_empty() && included.is_none() {
        return Ok(std::fs::write(path, blessed.join("\n") + "\n")?);
    }
    failures.reverse();
    for failure in &failures {
        eprintln!("{failure}");
    }
    if failures.is_empty() { Ok(()) } else { Err(format!("{} steps differ", failures.len()).into()) }
}

/// Returns the line of `before` whose wildcards match `line`, or else `line` itself.
fn with_wildcards<'a>(line: &'a str, before: &[&'a str]) -> &'a str {
    let matches = |pattern: &&&str| {
        let assert = snapbox::Assert::new().normalize_paths(false);
        pattern.contains("[..]") && assert.try_eq(None, line.into_data(), (**pattern).into_data()).is_ok()
    };
    before.iter().find(matches).copied().unwrap_or(line)
}

const CASES: &str =
    if cfg!(target_os = "linux") { r"^\d{4}_.*\.md$" } else { r"^\d{4}_.*(?<!_on_linux)\.md$" };

datatest_stable::harness! {
    { test = run, root = "cases", pattern = CASES },
}
