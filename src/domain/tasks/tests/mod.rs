mod backlog;
mod properties;
mod reading;
mod resolving;

use std::sync::Arc;

use super::{Corpus, Document, Role, TaskFile};

fn read(bytes: &[u8]) -> Document {
    Role::Plan.read(bytes)
}

/// A workplan. In `head` and each task, ` | ` stands for a new line.
fn plan(head: &str, tasks: &[&str]) -> String {
    let blocks: String = tasks.iter().map(|task| format!("\n## Work\n\n```task\n{task}\n```\n")).collect();
    format!("---\n{head}\n---\n{blocks}").replace(" | ", "\n")
}

/// A path that starts with `../` lies in a peer, and one that has `decisions/` in it is a decision.
fn corpus(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Corpus {
    let sources = files.iter().map(|(path, content)| {
        let path = path.as_ref();
        TaskFile {
            peer: path.strip_prefix("../").and_then(|rest| rest.split('/').next()).map(str::to_owned),
            path: path.into(),
            role: if path.contains("decisions/") { Role::Decision } else { Role::Plan },
            document: Arc::new(read(content.as_ref())),
        }
    });
    Corpus::new(sources.collect())
}

/// Each finding as `rule subject`.
fn warned(corpus: &Corpus) -> Vec<String> {
    let findings = corpus.findings().into_iter();
    findings.map(|finding| format!("{} {}", finding.rule, finding.subject.unwrap_or_default())).collect()
}

fn ready(corpus: &Corpus) -> Vec<String> {
    corpus.ready().into_iter().map(|offer| offer.id).collect()
}
