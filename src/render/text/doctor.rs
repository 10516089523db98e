//! `doctor` and `init`.

use super::{Page, Text, Tone};
use crate::domain::policy::discovery::Discovered;
use crate::domain::text;
use crate::verbs::Report;
use crate::verbs::doctor::Diagnosed;
use crate::verbs::init::Initialised;
use crate::verbs::shared::ordering::ChainHealth;

impl Text for Diagnosed {
    fn write(&self, page: &mut Page) {
        page.facts(&self.joining.facts).gap();
        match (self.has_policy, self.policy_mistakes) {
            (false, _) => page.row("policy", Tone::Bad, "missing", ""),
            (true, 0) => page.row("policy", Tone::Good, "ok", ""),
            (true, mistakes) => page.row("policy", Tone::Bad, "invalid", &text::count(mistakes, "mistake")),
        };
        self.worktrees.iter().for_each(|worktree| worktree.write(page));
        self.agents.iter().for_each(|agent| agent.write(page));
        match (&self.board.place, self.board.readable, self.board.writable) {
            (None, ..) => page.row("board", Tone::Plain, "closed", "by the policy"),
            (Some(place), ..) if !self.board.tried => page.row("board", Tone::Caution, "unverified", place),
            (Some(place), true, true) => {
                page.row("board", Tone::Good, "ok", &format!("read and written: {place}"))
            }
            (Some(place), true, false) => page.row("board", Tone::Bad, "read-only", place),
            (Some(place), false, _) => page.row("board", Tone::Bad, "unreadable", place),
        };
        self.chains.iter().for_each(|chain| chain.write(page));
        page.heading("bounds");
        let set = self
            .bounds
            .iter()
            .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
        let entries: Vec<(&str, String)> = set
            .filter_map(|(key, value)| {
                let (table, name) = key.split_once('.')?;
                Some(match value.as_array() {
                    Some(items) if items.len() > LISTED => {
                        (table, format!("{name} = [{},…]", first_items(items)))
                    }
                    _ => (table, format!("{name} = {value}")),
                })
            })
            .collect();
        for table in entries.chunk_by(|a, b| a.0 == b.0) {
            for (row, entries) in table.chunks(3).enumerate() {
                let words: Vec<&str> = entries.iter().map(|(_, entry)| entry.as_str()).collect();
                page.plain("  ")
                    .cell(Tone::Faint, if row == 0 { table[0].0 } else { "" }, "collisions ".len())
                    .line(words.join(", "));
            }
        }
    }
}

/// A longer list in the policy is cut short. `--json` has all of it.
const LISTED: usize = 3;

fn first_items(items: &[serde_json::Value]) -> String {
    items.iter().take(LISTED).map(ToString::to_string).collect::<Vec<_>>().join(",")
}

impl Text for ChainHealth {
    fn write(&self, page: &mut Page) {
        let folder = &self.folder;
        match (&self.unverified, self.tool) {
            (Some(cause), _) => page.row("chain", Tone::Caution, "unverified", cause),
            (None, None) => page.row("chain", Tone::Caution, "empty", &format!("{folder} has no migration")),
            (None, Some(tool)) => {
                let migrations = text::count(self.migrations, &format!("{tool} migration"));
                let detail = format!("{folder}: {migrations}, up to {}", text::list(&self.heads, 4));
                match self.heads.len() {
                    1 => page.row("chain", Tone::Good, "ok", &detail),
                    heads => page.row("chain", Tone::Caution, &text::count(heads, "head"), &detail),
                }
            }
        };
    }
}

impl Text for Initialised {
    fn write(&self, page: &mut Page) {
        page.line(match &self.personal_policy {
            _ if !self.wrote_policy => "kept the policy that is there".to_owned(),
            Some(file) => format!("wrote {file}, which applies to all worktrees of this clone"),
            None => "wrote policy.toml".to_owned(),
        });
        if let Some(folder) = &self.backlog {
            page.line(format!(
                "it takes tasks from the Backlog.md project in {folder}, and reserves their numbers"
            ));
        }
        let Discovered { shared_paths, long_lived, bots, migrations, series } = &self.discovered;
        let findings = [
            ("anybody may change these, and their collisions are muted", shared_paths),
            ("work may be bound for these long-lived branches", long_lived),
            ("collisions with these bots' branches are muted", bots),
            ("these folders seem to hold migrations", migrations),
            ("to reserve the numbers of these files, give each pattern a name under [identifiers]", series),
        ];
        for (meaning, names) in findings.into_iter().filter(|(_, names)| !names.is_empty()) {
            page.line(format!("{meaning}: {}", text::list(names, 6)));
        }
        self.installed.write(page);
        match &self.remote {
            Some(remote) if self.remotes.len() > 1 => page.line(format!(
                "of the remotes {}, {remote} holds the trunk; `git config majordomus.remote NAME` chooses another",
                text::list(&self.remotes, 6)
            )),
            Some(remote) => page.line(format!("{remote} holds the trunk")),
            None if self.remotes.is_empty() => page.line("there is no remote, so the local trunk is the authority"),
            None => page,
        };
        match &self.board {
            Some(place) => page
                .line(format!("the board will be published as {place}, for all who can read it:"))
                .line(format!("  {}", self.publish.summary())),
            None if self.board_enabled => page.line("the board stays in this clone and publishes nothing"),
            None => page.line("the board is closed and publishes nothing"),
        };
        if self.wrote_policy && self.announce == crate::domain::policy::Announce::Explicit {
            page.line("each worker begins with `majordomus start`; with `init --announce auto`, or announce = \"auto\" under [board], nobody has to");
        }
    }

    fn write_report(report: &Report<Self>, page: &mut Page) {
        report.data.write(page);
        page.remarks(&report.notes, &report.findings)
            .gap()
            .plain("next: ")
            .put(Tone::Command, &report.data.next)
            .end();
    }
}
