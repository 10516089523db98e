//! The scripts that we write into a hooks folder, and the command of a hook in git's configuration.
//!
//! People and tools add lines to whatever hook they find. So a script of ours is read as a part of a file, and what
//! is above and below it outlives an upgrade and a removal.

use super::earlier::Earlier;
use super::{Event, UNLESS_IT_COULD_NOT_RUN};
use crate::domain::text::shell_word;

const MARK: &str = "# majordomus shim, format ";
const SHEBANG: &str = "#!/bin/sh\n";
/// How the lines begin that differ between one script and another.
const VARIABLES: [&str; 4] = ["earlier=", "program=", "name=", "hook="];

/// Each format that a release has written, today's first.
type Formats = [&'static str; 3];

const FORWARDER: Formats = [
    include_str!("../../../hooks/forwarder"),
    include_str!("../../../hooks/format-2/forwarder"),
    include_str!("../../../hooks/format-1/forwarder"),
];

fn formats(event: Event) -> Formats {
    match event {
        Event::PreCommit => [
            include_str!("../../../hooks/pre-commit"),
            include_str!("../../../hooks/format-2/pre-commit"),
            include_str!("../../../hooks/format-1/pre-commit"),
        ],
        Event::PrePush => [
            include_str!("../../../hooks/pre-push"),
            include_str!("../../../hooks/format-2/pre-push"),
            include_str!("../../../hooks/format-1/pre-push"),
        ],
    }
}

/// One word on one line, so that a shim can be told from an edited one line by line.
pub(super) fn one_line(path: &str) -> String {
    if !path.contains('\n') {
        return shell_word(path).into_owned();
    }
    format!("\"$(printf %b {})\"", shell_word(&path.replace('\\', "\\\\").replace('\n', "\\n")))
}

fn fill(formats: Formats, earlier: &Earlier, variable: &str, value: Option<&str>) -> String {
    let lines = formats[0].lines().map(|line| match value {
        Some(value) if line == variable => format!("{variable}{}\n", one_line(value)),
        _ if line.starts_with("earlier=") => format!("{}\n", earlier.0),
        _ => format!("{line}\n"),
    });
    lines.collect()
}

/// `program` is for when it is not on PATH. A shim that a team shares has none.
pub fn render(event: Event, program: Option<&str>, earlier: &Earlier) -> String {
    fill(formats(event), earlier, "program=", program)
}

/// Runs the hook `name` of the earlier folder, and nothing of ours.
pub fn forwarder(name: &str, earlier: &Earlier) -> String {
    fill(FORWARDER, earlier, "name=", Some(name))
}

/// Whether we wrote this hook, whatever has been done to it since.
pub fn is_shim(hook: &str) -> bool {
    hook.lines().any(|line| line.starts_with(MARK))
}

/// Whether `hook` holds a shim for `event` in the format of an earlier release.
pub fn is_outdated(event: Event, hook: &[u8]) -> bool {
    formats(event)[1..].iter().any(|format| Found::read(format, hook).is_some())
}

/// A script of any release, with none of its own lines changed, in a file that may hold more.
#[derive(Debug, Clone)]
pub struct Found {
    /// From the file's first line.
    above: Vec<u8>,
    below: Vec<u8>,
    variables: Vec<String>,
}

impl Found {
    pub fn shim(event: Event, file: &[u8]) -> Option<Self> {
        formats(event).into_iter().find_map(|format| Self::read(format, file))
    }

    pub fn forwarder(file: &[u8]) -> Option<Self> {
        FORWARDER.into_iter().find_map(|format| Self::read(format, file))
    }

    fn read(format: &str, file: &[u8]) -> Option<Self> {
        let ours: Vec<&str> = format.split_inclusive('\n').skip(1).collect();
        let lines: Vec<&[u8]> = file.split_inclusive(|&byte| byte == b'\n').collect();
        let start = lines.iter().position(|line| *line == ours[0].as_bytes())?;
        let mut variables = Vec::new();
        for (line, our) in lines.get(start..start + ours.len())?.iter().zip(&ours) {
            match VARIABLES.into_iter().find(|variable| our.starts_with(variable)) {
                Some(variable) if line.starts_with(variable.as_bytes()) => {
                    variables.push(str::from_utf8(line).ok()?.trim_end().to_owned());
                }
                _ if *line == our.as_bytes() => {}
                _ => return None,
            }
        }
        Some(Self { above: lines[..start].concat(), below: lines[start + ours.len()..].concat(), variables })
    }

    fn variable(&self, start: &str) -> Option<&String> {
        self.variables.iter().find(|line| line.starts_with(start))
    }

    pub fn earlier(&self) -> Earlier {
        self.variable("earlier=").map_or_else(Earlier::beside, |line| Earlier(line.clone()))
    }

    /// Whether both are one installation's shim. A shim that was written for a team to share names no program.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let program = self.variable("program=").filter(|line| *line != "program=");
        program.is_some() && program == other.variable("program=")
    }

    /// Whether nobody's lines run before ours, so that none can keep ours from counting.
    pub fn comes_first(&self) -> bool {
        self.above == SHEBANG.as_bytes()
    }

    /// The file with `script` in the place of the one that was found.
    pub fn replaced_by(&self, script: &str) -> Vec<u8> {
        [&self.above, script.trim_start_matches(SHEBANG).as_bytes(), &self.below].concat()
    }

    /// The file without our script, if anything was added to it.
    pub fn additions(&self) -> Option<Vec<u8>> {
        (!self.comes_first() || !self.below.trim_ascii().is_empty()).then(|| self.replaced_by(""))
    }
}

/// The value of `hook.NAME.command`. git appends the hook's arguments, hence the function.
pub fn configured_command(event: Event, program: &str) -> String {
    format!(
        "run() {{ m={}; if command -v majordomus >/dev/null; then m=majordomus; elif [ ! -x \"$m\" ]; then \
         echo majordomus is missing, so nothing is checked >&2; return; fi; \
         MAJORDOMUS_PUSHER=$PPID \"$m\" hook {} \"$@\" || {UNLESS_IT_COULD_NOT_RUN}; }}; run",
        one_line(program),
        event.name()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_do_not_make_a_shim_edited_but_a_changed_line_does() {
        for event in Event::ALL {
            let earlier = Earlier::annex_of("it's hooks", event);
            let shim = render(event, Some("/it's\nhere/m"), &earlier);
            let found = Found::shim(event, shim.as_bytes()).unwrap();
            assert!(found.comes_first() && found.additions().is_none());
            assert_eq!(found.earlier().annexed().as_deref(), Some("it's hooks"));
            for edited in [shim.replace("|| exit\n", "\n"), shim.replace('\n', "\r\n")] {
                assert!(is_shim(&edited) && Found::shim(event, edited.as_bytes()).is_none());
            }
        }
    }

    #[test]
    fn what_surrounds_a_shim_of_any_format_is_kept_byte_for_byte() {
        let around = |shim: &str| {
            [b"#!/bin/bash\nlint\n", shim.trim_start_matches(SHEBANG).as_bytes(), b"echo caf\xe9"].concat()
        };
        for event in Event::ALL {
            let new = render(event, None, &Earlier::beside());
            for format in formats(event) {
                let found = Found::shim(event, &around(format)).unwrap();
                assert!(!found.comes_first());
                assert_eq!(found.replaced_by(&new), around(&new));
                assert_eq!(found.additions(), Some(around("")));
            }
        }
    }
}
