//! The configuration that sends git to a hooks folder of ours.
//!
//! No one value of `core.hooksPath` can do that. An absolute one leads nowhere when the clone is moved or mounted
//! elsewhere, a relative one leads nowhere in a linked worktree, and git then runs no hook at all. So each value is
//! included under the condition that makes it right, and where none is, the user's own setting stands.

/// The pattern that every git folder matches. A plain `[include]` would be overwritten by `git config include.path`.
pub const ALWAYS: &[u8] = b"/";
/// The git folder of a main worktree that holds it at its top.
pub const AT_THE_TOP: &[u8] = b"**/.git";

fn quoted(value: &[u8]) -> Vec<u8> {
    let escaped = value.iter().flat_map(|&byte| match byte {
        b'\n' => b"\\n".to_vec(),
        b'"' | b'\\' => vec![b'\\', byte],
        _ => vec![byte],
    });
    [b'"'].into_iter().chain(escaped).chain([b'"']).collect()
}

pub fn hooks_path(value: &[u8]) -> Vec<u8> {
    [&b"[core]\n\thooksPath = "[..], &quoted(value), b"\n"].concat()
}

/// A section that includes `file` where the git folder matches `pattern`.
pub fn section(pattern: &[u8], file: &[u8]) -> Vec<u8> {
    [&b"[includeIf "[..], &quoted(&[b"gitdir:", pattern].concat()), b"]\n\tpath = ", &quoted(file), b"\n"]
        .concat()
}

/// A pattern for this path followed by `end`. With a slash at its end, it matches what lies beneath.
pub fn pattern(path: &[u8], end: &str) -> Vec<u8> {
    let literal = |&byte: &u8| if b"*[\\\n".contains(&byte) { b'?' } else { byte };
    path.iter().map(literal).chain(end.bytes()).collect()
}

/// `config` with `sections` before its last `[core]`. That is where `git config core.hooksPath` writes, so a tool
/// that sets the key later gets what it asked for.
pub fn insert(config: &[u8], sections: &[u8]) -> Vec<u8> {
    let lines: Vec<&[u8]> = config.split_inclusive(|&byte| byte == b'\n').collect();
    let is_core = |line: &&[u8]| line.trim_ascii_start().to_ascii_lowercase().starts_with(b"[core]");
    let (before, after) = lines.split_at(lines.iter().rposition(is_core).unwrap_or(lines.len()));
    let gap: &[u8] = if before.last().is_some_and(|line| !line.ends_with(b"\n")) { b"\n" } else { b"" };
    [&before.concat(), gap, sections, &after.concat()].concat()
}
