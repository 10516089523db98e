//! What `doctor` says about the trunk's chains of migrations and its series of identifiers.

use schemars::JsonSchema;
use serde::Serialize;

use crate::domain::CommitId;
use crate::domain::chains::chain::Chain;
use crate::domain::chains::migration::Tool;
use crate::domain::facts::identifiers;
use crate::domain::note::Note;
use crate::domain::path::RepoPath;
use crate::host;
use crate::host::chains::ChainReader;
use crate::verbs::shared::judge;
use crate::verbs::shared::workspace::Workspace;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChainHealth {
    pub folder: RepoPath,
    /// Null if the chain is unverified, or is listed in the policy and has no migration.
    pub tool: Option<Tool>,
    pub migrations: usize,
    pub heads: Vec<String>,
    /// Why the heads are not known.
    pub unverified: Option<String>,
}

/// Returns the trunk's chains, and notes the numbers that it has more than once.
pub fn diagnose(workspace: &mut Workspace) -> Vec<ChainHealth> {
    let Some(tip) = workspace.trunk_tip().or(workspace.head.commit.as_ref()).cloned() else {
        return Vec::new();
    };
    let chains = chains(workspace, &tip).unwrap_or_else(|fault| {
        workspace.notes.push(Note::NotChecked(format!("the trunk's migrations: {fault}")));
        Vec::new()
    });
    match duplicates(workspace, &tip, &chains) {
        Ok(notes) => workspace.notes.extend(notes),
        Err(fault) => workspace.notes.push(Note::NotChecked(format!("the trunk's numbers: {fault}"))),
    }
    chains
}

fn chains(workspace: &Workspace, tip: &CommitId) -> host::Result<Vec<ChainHealth>> {
    let reader = ChainReader::new(workspace.repo, workspace.policy.chains());
    let listed = reader.layout.listed;
    let folders = match listed {
        Some(listed) => listed.iter().cloned().collect(),
        None => reader.chains_in(tip)?,
    };
    let mut chains = Vec::new();
    for folder in folders {
        let files = reader.in_commit(tip, &folder)?;
        let mut health = ChainHealth {
            folder: folder.clone(),
            tool: None,
            migrations: 0,
            heads: Vec::new(),
            unverified: None,
        };
        match Chain::new(&folder, &files) {
            Ok(chain) if chain.nodes.is_empty() && listed.is_none() => continue,
            Ok(chain) => {
                health.tool = chain.tool();
                health.migrations = chain.nodes.len();
                health.heads = chain.head_names();
            }
            Err(gap) => health.unverified = Some(gap.to_string()),
        }
        chains.push(health);
    }
    Ok(chains)
}

fn duplicates(workspace: &Workspace, tip: &CommitId, chains: &[ChainHealth]) -> host::Result<Vec<Note>> {
    let mut notes = Vec::new();
    for series in workspace.policy.identifiers.iter().filter(|series| !series.is_tags()) {
        let files = judge::bearers(workspace.repo, series, tip, None)?;
        let repeated = identifiers::repeated(series, files.iter().map(|file| &file.path));
        let is_in_chain = |path: &RepoPath| {
            let folder = workspace.policy.chains().chain_of(path);
            chains.iter().any(|chain| chain.tool.is_some() && Some(&chain.folder) == folder.as_ref())
        };
        if let Some((_, example)) = repeated.first() {
            notes.push(Note::RepeatedNumbers {
                ids: repeated.iter().map(|(id, _)| id.clone()).collect(),
                example: example.clone(),
                spans_folders: repeated
                    .iter()
                    .any(|(_, pair)| series.folder_of(&pair[0]) != series.folder_of(&pair[1])),
            });
        }
        if files.iter().any(|file| series.identify(file.path.as_str()).is_some() && is_in_chain(&file.path)) {
            notes.push(Note::SeriesOverChain(series.name.clone()));
        }
    }
    Ok(notes)
}
