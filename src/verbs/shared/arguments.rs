//! Checks what a worker typed before any of it reaches the board.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use crate::domain::board::{Wanted, issues, limits};
use crate::domain::path::{self, RepoPath};
use crate::domain::policy::Policy;
use crate::domain::policy::series::Identifier;
use crate::domain::repair::Action;
use crate::domain::text;
use crate::host::git::Repo;
use crate::host::platform;
use crate::verbs::Failure;

/// `what` names the text in a message, such as "the intent".
pub fn words(what: &str, typed: &str, limit: usize) -> anyhow::Result<String> {
    match text::clean(typed, usize::MAX) {
        words if words.is_empty() => bail!("{what} is empty"),
        words if words.chars().count() > limit => {
            bail!("{what} has {} characters, and the limit is {limit}", words.chars().count())
        }
        words => Ok(words),
    }
}

/// The path that `typed` names, in git's spelling.
pub fn path(repo: &Repo, typed: &Path) -> anyhow::Result<RepoPath> {
    Ok(repo.respell(vec![resolve(repo, typed)?])?.remove(0))
}

/// A path as git takes it: from the current folder, from the top after `:/`, or in git's double quotes.
fn resolve(repo: &Repo, typed: &Path) -> anyhow::Result<RepoPath> {
    let raw = platform::bytes(typed.as_os_str());
    let quoted =
        typed.to_str().and_then(|text| text.strip_prefix('"')?.strip_suffix('"')).map(path::unescape);
    let name = quoted.as_deref().unwrap_or(raw);
    let shown = text::clean(&typed.to_string_lossy(), 200);
    let resolved = match name {
        [] => bail!("a path is empty; the current folder is `.`"),
        [b':', b'/', rest @ ..] => RepoPath::resolve(&RepoPath::top(), rest),
        [b'/', ..] => inside(&repo.top, &PathBuf::from(platform::os_string(name))),
        _ => RepoPath::resolve(&repo.folder, name),
    };
    let path = resolved.ok_or_else(|| anyhow!("{shown} is outside the repository"))?;
    if repo.cached_config()?.spelling.key(path.as_str()).split('/').any(|part| part == ".git") {
        bail!("{shown} is inside a git folder, where nothing is claimed");
    }
    if path.as_str().len() > limits::PATH_BYTES {
        bail!("{shown} is longer than the limit of {} bytes", limits::PATH_BYTES);
    }
    // Brackets and braces are ordinary in file names, so only these two mark a pattern.
    if quoted.is_none() && path.as_str().contains(['*', '?']) && repo.file(&path).symlink_metadata().is_err()
    {
        bail!("{shown} is a pattern, and claims are literal files and folders; name the folder instead");
    }
    Ok(path)
}

/// An absolute path may reach the work tree through a link, and may not exist yet.
pub fn inside(top: &Path, absolute: &Path) -> Option<RepoPath> {
    let direct = absolute.strip_prefix(top).map(Path::to_path_buf).ok();
    let through_links = || {
        absolute.ancestors().find_map(|folder| {
            let real = folder.canonicalize().ok()?;
            Some(real.strip_prefix(top).ok()?.join(absolute.strip_prefix(folder).ok()?))
        })
    };
    RepoPath::resolve(&RepoPath::top(), platform::bytes(direct.or_else(through_links)?.as_os_str()))
}

/// Returns the issue that `typed` names, as in `#42`, unless a file has that name.
pub fn issue(repo: &Repo, typed: &Path) -> Option<String> {
    let issue = issues::parse(typed.to_str()?)?;
    let is_file = path(repo, typed).is_ok_and(|path| repo.file(&path).symlink_metadata().is_ok());
    (!is_file).then_some(issue)
}

/// Fails if one of the `paths` that are to be claimed is an issue.
pub fn reject_issues(repo: &Repo, paths: &[PathBuf]) -> anyhow::Result<()> {
    match paths.iter().find_map(|typed| issue(repo, typed)) {
        Some(item) => {
            let cause = format!("{item} is an issue and not a path, so it is taken and not claimed");
            Err(Failure::mended_by(Action::Take { item }, cause))
        }
        None => Ok(()),
    }
}

pub fn claims(
    repo: &Repo,
    policy: &Policy,
    paths: &[PathBuf],
    ids: &[String],
) -> anyhow::Result<Vec<Wanted>> {
    if paths.len().max(ids.len()) > limits::CLAIMS {
        bail!("a session holds at most {} claims of a kind; claim a folder instead", limits::CLAIMS);
    }
    let paths = paths.iter().map(|typed| resolve(repo, typed)).collect::<anyhow::Result<_>>()?;
    let paths = repo.respell(paths)?.into_iter().map(|path| Ok(Wanted::Path(path)));
    let ids = ids.iter().map(|typed| {
        Identifier::parse(typed, &policy.identifiers).map(Wanted::Id).map_err(|cause| anyhow!(cause))
    });
    let mut wanted = Vec::new();
    for one in paths.chain(ids) {
        let one = one?;
        if !wanted.contains(&one) {
            wanted.push(one);
        }
    }
    Ok(wanted)
}
