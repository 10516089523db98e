//! The first page of `--help`, which lists the commands by job. clap itself knows only one list.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

const GROUPS: [(&str, &[&str]); 8] = [
    ("Every day", &["context", "collisions", "update", "start", "finish"]),
    ("Setting up", &["demo", "init", "install", "uninstall", "doctor"]),
    ("Claims and checks", &["board", "claim", "release", "check"]),
    ("Sharing work out", &["tasks", "take", "decline", "ask", "review", "answer", "handover"]),
    ("Waiting", &["await", "wait", "inspect"]),
    ("Pages", &["cockpit", "handbook", "site"]),
    ("Reference", &["explain", "schema", "completions", "man"]),
    ("Run by git and coding agents", &["hook", "mcp"]),
];
pub const WIDTH: usize = 110;

pub fn grouped(definition: Command) -> Command {
    let header = *definition.get_styles().get_header();
    let mut page = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (title, names) in GROUPS {
        let members = names.iter().filter_map(|name| definition.find_subcommand(name)).enumerate();
        let mut group = Command::new(title)
            .subcommands(members.map(|(place, member)| member.clone().display_order(place)))
            .disable_help_subcommand(true)
            .max_term_width(WIDTH)
            .help_template("{subcommands}");
        let _ = writeln!(page, "{header}{title}:{header:#}\n{}", group.render_help().ansi());
    }
    let _ = write!(page, "{header}Options:{header:#}\n{{options}}{{after-help}}");
    definition.help_template(page).after_help(
        "In any clone, with no set-up, try `majordomus collisions --all`.\n\
         `majordomus help COMMAND` says more about a command, and `majordomus explain RULE` about a finding.\n",
    )
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let definition = crate::surface::cli::Cli::command();
        let mut defined: Vec<&str> = definition.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        defined.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, defined);
    }
}
