use super::{Page, Text, Tone};
use crate::domain::hooks::Route;
use crate::verbs::hook::proof::{HookState, Proof, WorktreeHooks};
use crate::verbs::shared::installation::{Installed, Uninstalled};

fn through(route: Route) -> String {
    match route {
        Route::Shim => String::new(),
        Route::GitConfig => " through git's configuration".to_owned(),
        Route::Script => " through your own script".to_owned(),
        Route::Manager(manager) => format!(" through {}", manager.name()),
    }
}

impl Text for Installed {
    fn write(&self, page: &mut Page) {
        self.agents.iter().for_each(|settings| settings.write(page));
        for hook in &self.hooks {
            page.cell(Tone::Strong, hook.event.name(), 11)
                .cell(Tone::Good, if hook.changed { "installed" } else { "unchanged" }, 12)
                .plain(&hook.file);
            if hook.route != Route::Shim {
                page.plain(",").plain(through(hook.route));
            }
            if let Some(chained) = &hook.chained {
                page.plain(format!(", which first runs {chained}"));
            }
            page.end();
        }
    }
}

impl Text for Uninstalled {
    fn write(&self, page: &mut Page) {
        if self.removed.is_empty() {
            page.line("Nothing to remove.");
        }
        for file in &self.removed {
            page.line(format!("Removed majordomus from {file}"));
        }
    }
}

fn state(state: HookState) -> (Tone, &'static str) {
    match state {
        HookState::Proven => (Tone::Good, "proven"),
        HookState::Unverified => (Tone::Caution, "unverified"),
        HookState::Broken => (Tone::Bad, "broken"),
    }
}

impl Text for WorktreeHooks {
    fn write(&self, page: &mut Page) {
        let (tone, word) = state(self.state);
        let describe = |proof: &Proof| match (proof.state, proof.route) {
            (HookState::Proven, Some(route)) => format!("{} runs{}", proof.event.name(), through(route)),
            (other, _) => format!("{} is {}", proof.event.name(), state(other).1),
        };
        let hooks: Vec<String> = self.hooks.iter().map(describe).collect();
        page.cell(Tone::Strong, "hooks", 11).cell(tone, word, 12).line(format!(
            "{}: {}",
            self.path,
            hooks.join(", ")
        ));
    }
}
