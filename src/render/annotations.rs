//! Findings as GitHub Actions workflow commands, which show at their lines in a pull request.

use crate::domain::finding::Finding;
use crate::domain::path::RepoPath;
use crate::domain::text::{clean, is_unsafe};

pub fn finding(finding: &Finding) -> String {
    let mut properties = Vec::new();
    properties.extend(finding.path.as_ref().map(file));
    properties.extend(finding.line.map(|line| format!("line={line}")));
    properties.push(format!("title={}", finding.rule));
    let repair = finding.repair.as_ref().map(|repair| format!("repair: {repair}"));
    let lines: Vec<&str> =
        [&finding.message].into_iter().chain(&finding.hints).chain(&repair).map(String::as_str).collect();
    let level = if finding.refuses() { "error" } else { "warning" };
    format!("::{level} {}::{}", properties.join(","), message(&lines.join("\n")))
}

/// A warning at a file and its first and last line, as far as `place` gives them.
pub fn warning(title: &str, place: Option<(&RepoPath, Option<[u32; 2]>)>, text: &str) -> String {
    let mut properties = Vec::new();
    if let Some((path, lines)) = place {
        properties.push(file(path));
        properties.extend(lines.map(|[first, last]| format!("line={first},endLine={last}")));
    }
    properties.push(format!("title={}", property(title)));
    format!("::warning {}::{}", properties.join(","), message(&clean(text, 2000)))
}

/// A name with a control character keeps its escapes, since the log is shown as a terminal would show it.
fn file(path: &RepoPath) -> String {
    let name = String::from_utf8_lossy(&path.to_bytes()).into_owned();
    let has_control = name.contains(|c| is_unsafe(c) && c != '\n');
    format!("file={}", property(if has_control { path.as_str() } else { &name }))
}

pub fn note(note: &str) -> String {
    format!("::notice::{}", message(note))
}

fn message(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
