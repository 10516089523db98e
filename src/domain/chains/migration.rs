//! Reads what one file says about its place in a chain.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::python::{self, Placed, Statement, Token, Value};
use crate::domain::text;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "MigrationTool")]
pub enum Tool {
    Alembic,
    Django,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    Migration(Migration),
    /// A helper, or a file of another tool.
    Other,
    Unreadable(Unreadable),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unreadable {
    pub line: Option<usize>,
    pub cause: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Migration {
    /// Alembic's `revision`. Django names a migration after its file.
    pub revision: Option<Link>,
    /// `down_revision`, or `dependencies` on any app.
    pub parents: Vec<Link>,
    /// Where the parents are set, or else the line of Django's class.
    pub parents_line: usize,
    /// Django's `replaces`, which a squashed migration has.
    pub replaces: Vec<Link>,
    /// Django's `run_before`.
    pub children: Vec<Link>,
}

/// The name of a migration, as a file gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Django's app label. It is empty for Alembic.
    pub app: String,
    pub name: String,
    pub line: usize,
}

impl Migration {
    pub fn tool(&self) -> Tool {
        if self.revision.is_some() { Tool::Alembic } else { Tool::Django }
    }

    fn names(&self) -> [Vec<(&str, &str)>; 4] {
        [self.revision.as_slice(), &self.parents, &self.replaces, &self.children]
            .map(|links| links.iter().map(|link| (link.app.as_str(), link.name.as_str())).collect())
    }
}

impl Reading {
    /// Whether both give a migration the same place in its chain, on whichever lines.
    pub fn has_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            _ if std::ptr::eq(self, other) => true,
            (Self::Migration(one), Self::Migration(other)) => one.names() == other.names(),
            _ => self == other,
        }
    }

    pub fn unavailable(cause: impl Into<String>) -> Self {
        Self::Unreadable(Unreadable { line: None, cause: cause.into() })
    }
}

pub fn read(bytes: &[u8]) -> Reading {
    match read_migration(bytes) {
        Ok(Some(migration)) => Reading::Migration(migration),
        Ok(None) => Reading::Other,
        Err(unreadable) => Reading::Unreadable(unreadable),
    }
}

fn unreadable(line: usize, cause: impl Into<String>) -> Unreadable {
    Unreadable { line: Some(line), cause: cause.into() }
}

fn read_migration(bytes: &[u8]) -> Result<Option<Migration>, Unreadable> {
    let decoded = text::decode(bytes);
    // Python allows other encodings, so bytes that are not UTF-8 matter only where they are in a name.
    if let Some(fault) = decoded.fault.as_ref().filter(|_| decoded.text.contains('\0')) {
        return Err(unreadable(fault.line, &fault.cause));
    }
    if !["down_revision", "Migration"].iter().any(|word| decoded.text.contains(word)) {
        return Ok(None);
    }
    let statements = python::statements(&decoded.text)
        .map_err(|line| unreadable(line, "a string or a bracket is never closed"))?;
    if let Some(marker) = statements.iter().find(|statement| statement.tokens[0].0 == Token::Sign('<')) {
        return Err(unreadable(marker.line(), "it has conflict markers"));
    }
    let module = Block::new(&statements);
    let class = statements.iter().rposition(|statement| statement.starts_with(&["class", "Migration"]));
    if module.sets("revision") && module.sets("down_revision") {
        alembic(&module).map(Some)
    } else if let Some(place) = class {
        let header = &statements[place];
        let body = &statements[place + 1..];
        let length = body.iter().take_while(|statement| statement.indent > header.indent).count();
        django(header, &Block::new(&body[..length]), &module)
    } else {
        Ok(None)
    }
}

fn alembic(module: &Block) -> Result<Migration, Unreadable> {
    let link = |value: Value| match value {
        Value::Text { text, line } if is_name(&text) => Some(Link { app: String::new(), name: text, line }),
        _ => None,
    };
    let (revision, line) = module.value("revision", module)?.unwrap_or((Value::Computed, 1));
    let revision = link(revision).ok_or_else(|| unreadable(line, "`revision` is not a plain string"))?;
    let (parents, parents_line) = module.value("down_revision", module)?.unwrap_or((Value::Computed, 1));
    let parents: Option<Vec<Link>> = match parents {
        Value::None => Some(Vec::new()),
        Value::Text { text, .. } if text.is_empty() => Some(Vec::new()),
        Value::Sequence(items) => items.into_iter().map(link).collect(),
        single => link(single).map(|parent| vec![parent]),
    };
    let parents = parents.ok_or_else(|| {
        unreadable(parents_line, "`down_revision` is not None, a string or a tuple of strings")
    })?;
    Ok(Migration {
        revision: Some(revision),
        parents,
        parents_line,
        replaces: Vec::new(),
        children: Vec::new(),
    })
}

fn django(header: &Statement, class: &Block, module: &Block) -> Result<Option<Migration>, Unreadable> {
    // Other tools call their class `Migration` too.
    if !["dependencies", "operations"].iter().any(|name| class.sets(name)) {
        return Ok(None);
    }
    let links = |name: &str| {
        let Some((value, line)) = class.value(name, module)? else { return Ok((Vec::new(), header.line())) };
        let links = django_links(value)
            .ok_or_else(|| unreadable(line, format!("`{name}` is not a plain list of pairs of strings")))?;
        Ok((links, line))
    };
    let (parents, parents_line) = links("dependencies")?;
    let replaces = links("replaces")?.0;
    let children = links("run_before")?.0;
    Ok(Some(Migration { revision: None, parents, parents_line, replaces, children }))
}

fn django_links(list: Value) -> Option<Vec<Link>> {
    let Value::Sequence(items) = list else { return None };
    let mut links = Vec::new();
    for item in items {
        match item {
            // It stands for the first migration of the app that a setting names.
            Value::Call(function) if function == "swappable_dependency" => {}
            Value::Sequence(pair) => match &pair[..] {
                [Value::Text { text: app, .. }, Value::Text { text: name, line }] if is_name(name) => {
                    links.push(Link { app: app.clone(), name: name.clone(), line: *line });
                }
                _ => return None,
            },
            _ => return None,
        }
    }
    Some(links)
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c| text::is_unsafe(c) || c == char::REPLACEMENT_CHARACTER)
}

/// The body of a module or a class.
struct Block<'a> {
    /// The last plain assignment to each name, and its line.
    assigned: HashMap<&'a str, (&'a [Placed], usize)>,
    /// The names that are set under a condition, extended or changed by a method, with the line.
    changed: HashMap<&'a str, usize>,
}

impl<'a> Block<'a> {
    fn new(statements: &'a [Statement]) -> Self {
        let mut block = Self { assigned: HashMap::new(), changed: HashMap::new() };
        let indent = statements.first().map_or(0, |first| first.indent);
        // Names within a function or a class are that one's own.
        let mut is_in_definition = false;
        for statement in statements {
            if statement.indent <= indent {
                is_in_definition =
                    ["def", "async", "class"].iter().any(|word| statement.starts_with(&[word]));
            }
            match (statement.assignment(), &statement.tokens[..]) {
                (_, [(owner, _), (Token::Sign('.'), _), (Token::Word(name), line), ..])
                    if owner.is_word("self") && is_in_definition =>
                {
                    block.changed.insert(name, *line);
                }
                _ if is_in_definition => {}
                (Some((name, value)), _) if statement.indent == indent => {
                    block.assigned.insert(name, (value, statement.line()));
                }
                (_, [(Token::Word(name), line), (Token::Sign('=' | '+' | '.' | '['), _), ..]) => {
                    block.changed.insert(name, *line);
                }
                _ => {}
            }
        }
        block
    }

    fn sets(&self, name: &str) -> bool {
        self.assigned.contains_key(name) || self.changed.contains_key(name)
    }

    /// Returns the value of `name` and its line. It may use the constants of `module`.
    fn value(&self, name: &str, module: &Block<'a>) -> Result<Option<(Value, usize)>, Unreadable> {
        if let Some(line) = self.changed.get(name) {
            return Err(unreadable(*line, format!("`{name}` is only known once the file runs")));
        }
        let constant = |name: &str| match module.assigned.get(name) {
            Some((tokens, _)) if !module.changed.contains_key(name) => Some(*tokens),
            _ => None,
        };
        Ok(self.assigned.get(name).map(|(tokens, line)| (python::value(tokens, &constant), *line)))
    }
}
