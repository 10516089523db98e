use super::{Page, Text, Tone};
use crate::verbs::demo::Played;

impl Text for Played {
    fn write(&self, page: &mut Page) {
        for step in &self.steps {
            if !step.caption.is_empty() {
                page.gap().put(Tone::Strong, format!("# {}", step.caption)).end();
            }
            page.put(Tone::Faint, format!("{}$ ", step.clone)).put(Tone::Command, &step.command).end();
            for line in step.output.lines() {
                page.line(line);
            }
        }
        page.gap().line(match &self.folder {
            Some(folder) => format!("The clones ana and ben are in {folder}."),
            None => {
                "Nothing was left behind. `majordomus demo DIR` keeps the team for you to explore.".to_owned()
            }
        });
    }
}
