//! Finds the front matter and the task blocks of a Markdown text. What a Markdown viewer would show as an
//! example or hide as a comment is no task.

use std::cmp::Ordering;
use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};

use super::document::Problem;
use super::yaml_hints;
use crate::domain::text::clean;

/// How far down the front matter may start, below a title or a comment.
const MAX_PREAMBLE_LINES: usize = 30;
const MAX_HEADING: usize = 400;

#[derive(Default)]
pub struct Outline {
    pub front_matter: Option<Yaml>,
    pub blocks: Vec<Yaml>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Yaml {
    pub source: String,
    /// The line of the opening fence.
    pub fence_line: usize,
    pub heading: String,
    /// The block does not end where its author meant it to. The line counts from 1 within `source`.
    pub bad_end: Option<Problem>,
}

pub fn outline(text: &str) -> Outline {
    let mut outline = Outline::default();
    let body_start = front_matter(text, Closing::WholeLine, &mut outline);
    let body = &text[body_start..];
    let (mut counted, mut line) = (0, 1 + text[..body_start].matches('\n').count());
    let mut heading = String::new();
    let last_comment_end = body.rfind("-->");
    let mut events = Parser::new(body).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(tag @ (Tag::Heading { .. } | Tag::CodeBlock(_) | Tag::HtmlBlock)) = event else {
            continue;
        };
        line += body.get(counted..range.start).unwrap_or_default().matches('\n').count();
        counted = counted.max(range.start);
        let inside =
            text_until(tag.to_end(), events.by_ref().map(|(event, range)| as_meant(event, body, range)));
        let typed = body.get(range.clone()).unwrap_or_default();
        match tag {
            Tag::Heading { level, .. } => {
                heading = clean(&inside, MAX_HEADING);
                let untitled = outline.front_matter.as_mut().filter(|head| head.heading.is_empty());
                if let Some(head) = untitled.filter(|_| level == HeadingLevel::H1) {
                    head.heading.clone_from(&heading);
                }
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if tags_a_task(&info) => {
                let before = body.get(..range.end - typed.trim_start().len()).unwrap_or_default();
                let indent = before.rsplit('\n').next().map_or(0, str::len);
                let bad_end = bad_end(typed, indent, &inside);
                outline.blocks.push(Yaml {
                    source: inside,
                    fence_line: line,
                    heading: heading.clone(),
                    bad_end,
                });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if !matches!(&*info, "markdown" | "md") => {
                // An example is set in a longer fence, or one of the other kind.
                let fence = fence_of(typed);
                let swallowed = inside.lines().any(|line| opens_a_task(line) && fence_of(line) == fence);
                if swallowed && outline.front_matter.is_some() {
                    let cause = "this code block is not closed, so it hides the task below it";
                    outline.hidden(line, cause, "close it before the task");
                }
            }
            Tag::HtmlBlock if !typed.trim_start().starts_with("<pre") => {
                outline.html(line, &inside, last_comment_end.is_some_and(|end| end >= range.end));
            }
            _ => {}
        }
    }
    outline
}

impl Outline {
    /// Reports the first task that `html` hides, other than in a comment that ends.
    fn html(&mut self, first_line: usize, html: &str, comment_ends_below: bool) {
        // The open comment's line, and whether a task is in it.
        let mut comment: Option<(usize, bool)> = None;
        for (line, typed) in (first_line..).zip(html.lines()) {
            if opens_a_task(typed) {
                let Some((_, has_task)) = &mut comment else {
                    let cause = "the task block is taken for part of the HTML above it";
                    return self.hidden(line, cause, "put an empty line before the block");
                };
                *has_task = true;
            }
            match typed.rfind("<!--").cmp(&typed.rfind("-->")) {
                Ordering::Greater => comment = comment.or(Some((line, false))),
                Ordering::Less => comment = None,
                Ordering::Equal => {}
            }
        }
        if let Some((line, true)) = comment.filter(|_| !comment_ends_below) {
            self.hidden(
                line,
                "this comment is not closed, so it hides the tasks below it",
                "end it with: -->",
            );
        }
    }

    fn hidden(&mut self, line: usize, cause: &str, edit: &str) {
        self.problems.push(Problem { in_task: true, ..Problem::new(line, cause, edit) });
    }
}

/// Either way, what is left of the block may be valid YAML that lacks its gate, or has keys made of prose.
fn bad_end(typed: &str, indent: usize, source: &str) -> Option<Problem> {
    let (fence, lines) = (fence_of(typed), source.lines().count());
    let closing = typed.lines().nth(lines + 1).and_then(|line| line.find(fence));
    let Some(closing_indent) = closing else {
        let line = source.lines().position(|line| line.trim().is_empty()).map_or(lines, |index| index + 1);
        return Some(yaml_hints::unclosed(line));
    };
    let last_key = source.lines().rfind(|line| line.starts_with(char::is_alphanumeric))?;
    let is_in_text = matches!(last_key.split_whitespace().nth(1)?.trim_end_matches(['-', '+']), "|" | ">");
    (is_in_text && closing_indent > indent).then(|| {
        let edit = format!("open and close the task with a longer fence: {fence}{}", &fence[..1]);
        Problem::new(lines + 1, "this fence within a value ends the task block", edit)
    })
}

/// Markdown takes `__init__` and `a*b*c` for emphasis. Returns their marks as the text that they were meant to be.
fn as_meant<'a>(event: Event<'a>, body: &'a str, range: std::ops::Range<usize>) -> Event<'a> {
    let width = match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
        _ => return event,
    };
    let typed = &body[range.clone()];
    let is_in_word = body[..range.start].ends_with(char::is_alphanumeric)
        && body[range.end..].starts_with(char::is_alphanumeric);
    let is_dunder =
        typed.starts_with("__") && !typed.contains(|c: char| c.is_whitespace() || c.is_uppercase());
    match typed.get(..width) {
        Some(mark) if is_in_word || is_dunder => Event::Text(mark.into()),
        _ => event,
    }
}

fn text_until<'a>(end: TagEnd, events: impl Iterator<Item = Event<'a>>) -> String {
    let events: Vec<Event> = events.take_while(|event| *event != Event::End(end)).collect();
    let closed: HashSet<String> = events
        .iter()
        .filter_map(|event| if let Event::InlineHtml(tag) = event { tag.strip_prefix("</") } else { None })
        .map(element)
        .collect();
    let (mut text, mut after_link) = (String::new(), "");
    for event in events {
        match event {
            Event::Text(piece) | Event::Code(piece) | Event::Html(piece) => text.push_str(&piece),
            Event::InlineHtml(tag) if !is_markup(&tag, &closed) => text.push_str(&tag),
            // Markdown takes the end of `Vec<std::fs::File>` for a link.
            Event::Start(Tag::Link { link_type: LinkType::Autolink, dest_url, .. })
                if dest_url.contains("::") =>
            {
                text.push('<');
                after_link = ">";
            }
            Event::End(TagEnd::Link) => text.push_str(std::mem::take(&mut after_link)),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text
}

/// A comment, an anchor, a badge or an element that is closed. Any other tag, as in `Vec<String>`, was meant as words.
fn is_markup(tag: &str, closed: &HashSet<String>) -> bool {
    let name = element(tag.trim_start_matches(['<', '/']));
    tag.starts_with("<!--")
        || closed.contains(&name)
        || ["a", "img"].contains(&name.as_str()) && tag.contains('=')
}

fn element(tag: &str) -> String {
    tag.chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn tags_a_task(info: &str) -> bool {
    let mut words = info.split(|c: char| c.is_whitespace() || "{}.,:".contains(c)).map(str::to_lowercase);
    words.find(|word| !matches!(word.as_str(), "" | "yaml" | "yml")).is_some_and(|word| word == "task")
        && !info.trim_end().ends_with(".yaml")
}

fn fence_of(line: &str) -> &str {
    let line = line.trim_start();
    &line[..line.len() - line.trim_start_matches(['`', '~']).len()]
}

fn opens_a_task(line: &str) -> bool {
    let fence = fence_of(line);
    fence.len() >= 3 && tags_a_task(&line.trim_start()[fence.len()..])
}

/// What ends front matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Closing {
    WholeLine,
    /// Also three dashes with text after them, as in `---## Description`, which Backlog.md reads.
    StartOfLine,
}

/// Records the front matter, and returns where the rest of the text starts.
pub fn front_matter(text: &str, closing: Closing, outline: &mut Outline) -> usize {
    let is_rule = |line: &str| line.trim_end().len() >= 3 && line.trim_end().bytes().all(|byte| byte == b'-');
    let lines = || text.split_inclusive('\n');
    let blank = lines().take_while(|line| line.trim().is_empty()).count();
    let preamble = lines().skip(blank).take(MAX_PREAMBLE_LINES);
    let opening =
        preamble.take_while(|line| fence_of(line).len() < 3).position(|line| is_rule(line.trim_start()));
    let Some(opening) = opening.map(|below| blank + below) else { return 0 };
    let start: usize = lines().take(opening + 1).map(str::len).sum();
    if lacks_opening(&text[..start]) {
        let source = text[..start].trim_end().trim_end_matches('-').to_owned();
        outline.front_matter = Some(Yaml { source, ..Yaml::default() });
        return start;
    }
    let rest = || text[start..].split_inclusive('\n');
    let ends = |line: &str| {
        is_rule(line)
            || line.trim_end() == "..."
            || closing == Closing::StartOfLine && line.starts_with("---")
    };
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let length: usize = rest().take_while(|line| !ends(line) && !is_fence(line)).map(str::len).sum();
    let source = &text[start..start + length];
    let last_line = text[start + length..].split_inclusive('\n').next().filter(|line| ends(line));
    let has_id = super::fields::salvage(source, "id").is_some();
    // Without an id, dashes below other text, or around prose, are a horizontal rule.
    let first = source.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    if !has_id && (opening > blank || !first.is_some_and(|line| line.contains(':'))) {
        return 0;
    }
    let mut head = Yaml { source: source.to_owned(), fence_line: opening + 1, ..Yaml::default() };
    if last_line.is_none() {
        let edit = "end it with a line of three dashes: ---";
        outline.problems.push(Problem::new(opening + 1, "the front matter is not closed", edit));
        head.source.truncate(source.find("\n\n").unwrap_or(length));
    }
    outline.front_matter = Some(head);
    last_line.map_or(start, |line| start + length + line.len())
}

/// Keys at the very top, with dashes only below them.
fn lacks_opening(top: &str) -> bool {
    let first_word = top.split_whitespace().next().unwrap_or_default();
    first_word.ends_with(':') && ["id", "status"].iter().all(|key| super::fields::salvage(top, key).is_some())
}
