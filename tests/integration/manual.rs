//! The manual's links lead somewhere, the README lists every page, and a case runs each transcript.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn top() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn read(file: &Path) -> String {
    fs::read_to_string(top().join(file)).unwrap()
}

/// Returns the Markdown files in `folder`, as paths from the top of the project.
fn markdown_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(top().join(folder)).unwrap();
    let files = entries.map(|entry| Path::new(folder).join(entry.unwrap().file_name()));
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md")).collect()
}

fn pages() -> Vec<PathBuf> {
    [markdown_in("docs"), markdown_in("docs/reference")].concat()
}

fn links(text: &str) -> Vec<String> {
    let addresses = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    });
    addresses.collect()
}

/// Returns the anchor that GitHub gives to each heading of `text`.
fn anchors(text: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut words = String::new();
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(part) | Event::Code(part) => words.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(words.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    if !top().join(&target).exists() {
        return false;
    }
    anchor.is_empty() || anchors(&read(&target)).iter().any(|heading| heading == anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([PathBuf::from("README.md")]) {
        for link in links(&read(&page)) {
            if !link.starts_with("https://") && !leads_somewhere(&page, &link) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read(Path::new("README.md"));
    let (_, tables) = readme.split_once("\n## Manual\n").unwrap();
    let listed = links(tables);
    for page in pages() {
        assert!(listed.iter().any(|link| Path::new(link) == page), "{} is not listed", page.display());
    }
}

#[test]
fn a_case_runs_each_page_that_has_a_transcript() {
    let cases: String = markdown_in("cases").iter().map(|case| read(case)).collect();
    for page in pages().iter().filter(|page| read(page).contains("```console")) {
        let line = format!("Then run [the recipe](../{}).", page.display());
        assert!(cases.contains(&line), "no case runs {}", page.display());
    }
}
