//! Our entry in the configuration of pre-commit, prek or lefthook. It is added as text, so comments and layout
//! stay, and an edit counts only if the file then parses to what it was plus our entry.

use std::path::Path;

use serde_json::Value;

use super::{Event, Manager, block, calls_us, outline, portable_call};

/// lefthook runs commands in the order of their names, and a formatter before us may restage files.
const LEFTHOOK_COMMAND: &str = "zz-majordomus";

/// The names that a manager's configuration can have, in the order in which it looks.
pub fn file_names(manager: Manager) -> Vec<String> {
    let names: &[&str] = match manager {
        Manager::PreCommit => &[".pre-commit-config.yaml"],
        Manager::Prek => &["prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml"],
        Manager::Lefthook => return lefthook_names("").chain(lefthook_names("-local")).collect(),
        Manager::Husky => &[],
    };
    names.iter().map(|&name| name.to_owned()).collect()
}

fn lefthook_names(kind: &str) -> impl Iterator<Item = String> {
    ["yml", "yaml", "json", "jsonc", "toml"]
        .into_iter()
        .flat_map(move |format| ["", ".", ".config/"].map(|start| format!("{start}lefthook{kind}.{format}")))
}

/// What a hook that pre-commit or prek generated tells its manager.
#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    /// The subproject in which it runs, from the top of the work tree.
    pub folder: Option<String>,
    /// The configuration, from there.
    pub config: Option<String>,
    /// Whether it names entries or projects to run, or to skip.
    pub selects: bool,
}

impl Invocation {
    pub fn of(hook: &str) -> Self {
        let arguments = hook.lines().find_map(|line| line.split_once("hook-impl"));
        let words = arguments.and_then(|(_, rest)| shlex::split(rest.trim_end_matches(')')));
        let words: Vec<String> = words.into_iter().flatten().take_while(|word| word != "--").collect();
        let value = |flag| words.iter().find_map(|word| word.strip_prefix(flag)).map(str::to_owned);
        let selects = value("--skip=").is_some() || words.iter().any(|word| !word.starts_with('-'));
        Self { folder: value("--cd="), config: value("--config="), selects }
    }

    /// Whether it runs only a part of what the repository configures, so that an entry of ours may be left out.
    pub fn is_partial(&self) -> bool {
        self.folder.is_some() || self.selects
    }

    /// Where the manager looks for its configuration, in order and from the top of the work tree.
    pub fn candidates(&self, manager: Manager) -> Vec<String> {
        let folder = Path::new(self.folder.as_deref().unwrap_or_default());
        let paths = match &self.config {
            Some(config) => vec![folder.join(config)],
            None => {
                let names = file_names(manager);
                folder.ancestors().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
            }
        };
        paths.iter().map(|path| path.display().to_string()).collect()
    }
}

/// One configuration file.
#[derive(Debug, Clone)]
pub struct Settings {
    pub manager: Manager,
    /// From the top of the work tree.
    pub name: String,
    pub text: String,
}

impl Settings {
    fn is_toml(&self) -> bool {
        self.name.ends_with(".toml")
    }

    fn is_json(&self) -> bool {
        self.name.ends_with(".json") || self.name.ends_with(".jsonc")
    }

    fn with(&self, text: String) -> Self {
        Self { text, manager: self.manager, name: self.name.clone() }
    }

    fn parse(&self) -> Option<Value> {
        let text = self.text.trim_start_matches('\u{feff}');
        if self.is_toml() { toml::from_str(text).ok() } else { serde_saphyr::from_str(text).ok() }
    }

    pub fn registers(&self, event: Event) -> bool {
        match self.ours() {
            None => super::calling_lines(&self.text).any(|line| line.contains(event.name())),
            Some(ours) if self.manager == Manager::Lefthook => calls_us(&ours[event.name()].to_string()),
            Some(ours) => repos_for(&ours, event).next().is_some(),
        }
    }

    /// Whether the entry names our repository, which the manager fetches and builds when it first runs it.
    pub fn pins(&self, event: Event) -> bool {
        self.ours().is_some_and(|ours| repos_for(&ours, event).any(|repo| repo["repo"] != "local"))
    }

    fn ours(&self) -> Option<Value> {
        let mut value = self.parse()?;
        sift(&mut value, true);
        Some(value)
    }

    /// The same configuration with nobody's entries but ours, to prove them without running the others.
    pub fn only_ours(&self) -> Option<String> {
        let mut value = self.ours()?;
        let top = value.as_object_mut()?;
        top.retain(|key, _| key != "extends" && key != "remotes");
        if self.is_toml() { toml::to_string(&value).ok() } else { Some(value.to_string()) }
    }

    fn others(&self) -> Option<Value> {
        let mut value = self.parse()?;
        sift(&mut value, false);
        prune(&mut value);
        Some(value)
    }

    /// The text with our entry. `None` if that cannot be done safely.
    pub fn register(&self, event: Event) -> Option<String> {
        if self.is_json() {
            return None;
        }
        let text = self.unregister(event).unwrap_or_else(|| self.text.clone());
        let edited = self.with(if self.is_toml() {
            block::insert(&text, usize::MAX, &block::marked(event, &self.lines(event), 0))
        } else {
            self.add_to_yaml(&text, event)
        });
        let is_sound = edited.others()? == self.others()? && edited.registers(event);
        // An entry that is already right stays where it is, and as a formatter has laid it out.
        let is_same = block::body(&edited.text, event) == block::body(&self.text, event)
            || edited.parse() == self.parse();
        is_sound.then(|| if is_same { self.text.clone() } else { edited.text })
    }

    fn add_to_yaml(&self, text: &str, event: Event) -> String {
        let has = |path: &[&str]| outline::end_of(text, path).found == path.len();
        let (jobs, commands) = ([event.name(), "jobs"], [event.name(), "commands"]);
        let (path, entry): (&[&str], _) = match self.manager {
            Manager::Lefthook if has(&jobs) && !has(&commands) => {
                (&jobs, lefthook_yaml("- name: majordomus", event))
            }
            Manager::Lefthook => (&commands, lefthook_yaml(&format!("{LEFTHOOK_COMMAND}:"), event)),
            _ => (&["repos"], pre_commit_yaml(event)),
        };
        let text = replace_line_start(text, "repos: []", "repos:");
        let opening = outline::end_of(&text, path);
        let body = nest(&path[opening.found..], &entry);
        block::insert(&text, opening.line, &block::marked(event, &body, opening.indent))
    }

    /// The text without the entry that we added. `None` if there is none, or if more would go with it.
    pub fn unregister(&self, event: Event) -> Option<String> {
        let mut edited = self.with(block::remove(&self.text, event)?);
        if edited.parse()?.get("repos").is_some_and(Value::is_null) {
            edited.text = replace_line_start(&edited.text, "repos:", "repos: []");
        }
        (edited.others()? == self.others()?).then_some(edited.text)
    }

    /// Our entry as a document of its own, in this file's format, for someone to merge in.
    pub fn lines(&self, event: Event) -> String {
        let yaml = match self.manager {
            Manager::Lefthook => {
                nest(&[event.name(), "commands"], &lefthook_yaml(&format!("{LEFTHOOK_COMMAND}:"), event))
            }
            _ => nest(&["repos"], &pre_commit_yaml(event)),
        };
        let value = || serde_saphyr::from_str::<Value>(&yaml).unwrap_or_default();
        if self.is_toml() {
            toml::to_string(&value()).unwrap_or_default().replace("\n\n", "\n")
        } else if self.is_json() {
            format!("{:#}", value())
        } else {
            yaml
        }
    }
}

/// The `repos` of pre-commit or prek with a hook that names the event.
fn repos_for(settings: &Value, event: Event) -> impl Iterator<Item = &Value> {
    let names_event = move |hook: &Value| {
        ["id", "entry", "args"].iter().any(|key| hook[key].to_string().contains(event.name()))
    };
    let repos = settings["repos"].as_array().into_iter().flatten();
    repos.filter(move |repo| repo["hooks"].as_array().into_iter().flatten().any(names_event))
}

fn pre_commit_yaml(event: Event) -> String {
    let (call, event) = (folded(&format!("sh -c '{}'", portable_call(event, "")), 8), event.name());
    format!(
        "- repo: local\n  hooks:\n    - id: majordomus-{event}\n      name: majordomus\n      entry: {call}\n      \
         language: system\n      stages: [{event}]\n      always_run: true\n      pass_filenames: false\n      verbose: true"
    )
}

fn lefthook_yaml(head: &str, event: Event) -> String {
    // git's arguments are left out, since lefthook would paste a remote's URL into the command unquoted.
    let input = if event == Event::PrePush { "\n  use_stdin: true" } else { "" };
    format!("{head}\n  run: {}{input}", folded(&portable_call(event, ""), 4))
}

/// A YAML scalar in lines so short that the team's linter accepts them.
fn folded(line: &str, indent: usize) -> String {
    let lines = line.replace("|| ", "||\n").replace("; then", ";\nthen").replace("; else", ";\nelse");
    format!(">-\n{lines}").replace('\n', &format!("\n{:indent$}", ""))
}

fn nest(keys: &[&str], entry: &str) -> String {
    keys.iter().rfold(entry.to_owned(), |inner, key| format!("{key}:\n  {}", inner.replace('\n', "\n  ")))
}

fn replace_line_start(text: &str, old: &str, new: &str) -> String {
    let replaced = |line: &str| line.strip_prefix(old).map_or(line.to_owned(), |rest| format!("{new}{rest}"));
    text.split_inclusive('\n').map(replaced).collect()
}

fn is_ours(name: &str, entry: &Value) -> bool {
    let text = |key| entry[key].as_str().unwrap_or_default();
    [name, text("id"), text("name")]
        .iter()
        .any(|name| name.starts_with("majordomus") || *name == LEFTHOOK_COMMAND)
        || calls_us(&format!("{} {}", text("entry"), entry["args"]))
        || calls_us(text("run"))
}

/// Keeps only our entries, or only the others, in every list of things to run.
fn sift(value: &mut Value, ours: bool) {
    let keep = |name: &str, entry: &Value| entry.get("group").is_some() || is_ours(name, entry) == ours;
    let is_empty = |list: &Value| list.as_array().is_some_and(Vec::is_empty);
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| sift(item, ours));
            items.retain(|item| !is_empty(&item["hooks"]) && !is_empty(&item["group"]["jobs"]));
        }
        Value::Object(entries) => {
            for (key, inner) in entries {
                match (key.as_str(), &mut *inner) {
                    ("hooks" | "jobs" | "setup", Value::Array(list)) => list.retain(|entry| keep("", entry)),
                    ("commands" | "scripts", Value::Object(named)) => {
                        named.retain(|name, entry| keep(name, entry))
                    }
                    _ => {}
                }
                sift(inner, ours);
            }
        }
        _ => {}
    }
}

/// Drops keys that hold nothing, since adding or removing an entry may add or remove those above it.
fn prune(value: &mut Value) {
    if let Value::Object(entries) = value {
        entries.values_mut().for_each(prune);
        entries.retain(|_, inner| !inner.is_null());
    }
    if value.as_object().is_some_and(|entries| entries.is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
    {
        *value = Value::Null;
    }
}

#[cfg(test)]
mod tests;
