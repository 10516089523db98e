//! Reads one workplan or decision. A block that cannot be read costs only itself, and keeps its id so that nothing else is
//! taken for it.

use std::borrow::Cow;

use super::document::{Block, Document, Problem};
use super::markdown::{self, Yaml};
use super::yaml::{self, Entry, Value};
use super::{fields, fingerprint, status, yaml_hints};
use crate::domain::text;

pub const MAX_FILE_BYTES: usize = 32 << 20;

impl Document {
    pub fn too_large() -> Self {
        let cause = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        Self::unreadable(cause, "split it into several files")
    }
}

pub fn read(bytes: &[u8]) -> Document {
    let decoded = text::decode(bytes);
    let mut text = Cow::Borrowed(decoded.text.as_str());
    // Pasted text brings spaces that look like any other, but that Markdown and YAML take for letters.
    let odd_spaces = ['\u{a0}', '\u{2007}', '\u{2009}', '\u{202f}', '\u{3000}'];
    if !text.is_ascii() {
        text = text.replace(odd_spaces, " ").replace(['\u{200b}', '\u{feff}'], "").into();
    }
    let outline = markdown::outline(&text);
    let problems = decoded.fault.iter().map(Problem::from).chain(outline.problems).collect();
    let mut document = Document { problems, ..Document::default() };
    for yaml in &outline.blocks {
        let (mut task, mut problems) = block(yaml);
        if problems.is_empty() {
            problems.extend(incomplete(&task));
        }
        document.record(&mut task, problems, true);
        task.flawed |= decoded.is_damaged(&yaml.source);
        if !task.id.is_empty() {
            document.tasks.push(task);
        }
    }
    if let Some(yaml) = &outline.front_matter {
        let (mut head, problems) = block(yaml);
        document.record(&mut head, problems, false);
        head.flawed |= decoded.is_damaged(&yaml.source);
        // Pages that are no workplans have front matter too, and it is not ours to judge.
        if head.id.is_empty() && outline.blocks.is_empty() && head.declared_type != "workplan" {
            return Document::default();
        }
        document.head = head;
    }
    document
}

impl Document {
    fn record(&mut self, block: &mut Block, problems: Vec<Problem>, in_task: bool) {
        block.flawed = !problems.is_empty();
        let placed =
            |problem| Problem { id: block.id.clone(), in_task, fingerprint: block.fingerprint, ..problem };
        self.problems.extend(problems.into_iter().map(placed));
    }
}

impl Block {
    /// With its place, and no key yet.
    pub(super) fn of(yaml: &Yaml) -> Self {
        let (line, fingerprint) = (yaml.fence_line, fingerprint(&yaml.source));
        Self { line, status_line: line, depends_line: line, fingerprint, ..Self::default() }
    }
}

fn block(yaml: &Yaml) -> (Block, Vec<Problem>) {
    let Yaml { source, fence_line, heading, bad_end } = yaml;
    let (line, mut block) = (*fence_line, Block::of(yaml));
    let problems = match bad_end.clone().map_or_else(|| entries(source), Err) {
        Ok(entries) => fields::fill(&mut block, &entries, source, line),
        Err(problem) => {
            let salvaged = |key| fields::salvage(source, key);
            if let Some((id, below)) = salvaged("id") {
                (block.id, block.line) = (id, line + below);
            }
            block.residual =
                salvaged("flavor").is_some_and(|(flavor, _)| fields::word(&flavor) == "residual");
            vec![Problem { line: line + problem.line, ..problem }]
        }
    };
    if block.title.is_empty() {
        block.title = title(heading, &block.id);
    }
    (block, problems)
}

pub fn entries(source: &str) -> Result<Vec<Entry>, Problem> {
    match yaml::parse(source) {
        Ok(Value::Map(entries)) => Ok(entries),
        Ok(Value::Null) => Ok(Vec::new()),
        Ok(_) => Err(yaml_hints::find(source, usize::MAX).unwrap_or_else(|| {
            Problem::new(
                1,
                "the block does not hold keys and values",
                "write one `key: value` a line, and one task a block",
            )
        })),
        Err(fault) => Err(yaml_hints::explain(source, &fault)),
    }
}

fn incomplete(task: &Block) -> Option<Problem> {
    let choose = || format!("write `status:` with {}", status::TASK.choices());
    if task.id.is_empty() {
        Some(Problem::new(task.line, "the task has no id", "add: id: ID"))
    } else if task.status.is_empty() {
        Some(Problem::new(task.line, "the task has no status", choose()))
    } else if status::TASK.find(&task.status).is_none() {
        Some(Problem::new(task.status_line, format!("`{}` is not a task status", task.status), choose()))
    } else {
        None
    }
}

/// The heading, without a label that only repeats what the block says.
fn title(heading: &str, id: &str) -> String {
    let marks = [':', '—', '–', '-'];
    let unlabelled = [id, id.rsplit('-').next().unwrap_or(id), "Task"].into_iter().find_map(|label| {
        let rest = heading.strip_prefix(label)?.trim_start().strip_prefix(marks)?.strip_prefix(' ')?;
        Some(rest).filter(|rest| !rest.trim().is_empty())
    });
    text::clean(unlabelled.unwrap_or(heading), 200)
}
