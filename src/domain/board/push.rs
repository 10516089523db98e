//! What a failed push means, from git's words and the host's.

use crate::domain::text;

#[derive(Debug, Clone, PartialEq)]
pub enum Pushed {
    Landed,
    /// Somebody else's write came first.
    Outraced,
    /// The host refuses forced updates of this ref.
    NeedsParent,
    /// The remote uses the other hash format.
    OtherFormat,
    /// The host will not have this ref.
    RefusedRef(String),
    /// We may not push at all.
    Denied(String),
    /// The host or the way to it failed. It may have landed.
    Uncertain(String),
}

const RACES: &[&str] = &[
    "stale info",
    "cannot lock ref",
    "failed to lock",
    "failed to update ref",
    "incorrect old value",
    "already exists",
    "but expected",
    "tf401028",
];
const OUTAGES: &[&str] = &[
    "error: 5",
    "http 5",
    "error: 429",
    "http 429",
    "error: 408",
    "hung up",
    "unexpected disconnect",
    "timed out",
    "reset by peer",
    "empty reply",
    "early eof",
    "broken pipe",
    "connection closed",
    "failed to connect",
    "couldn't connect",
    "connection refused",
    "recv failure",
    "commit_refs",
    "internal server error",
    "(failure)",
    "try again",
    "temporarily",
    "failed to report status",
];
const FORCED: &[&str] = &["non-fast-forward", "force push", "force-push", "forcepush"];
const DENIALS: &[&str] = &[
    "error: 401",
    "error: 403",
    "http 401",
    "permission denied",
    "denied to",
    "access denied",
    "not allowed to push code",
    "write access",
    "genericcontribute",
    "authentication",
    "read-only",
    "read only",
    "could not read username",
    "unpacker error",
    "unable to create temporary",
    "archived",
];

/// git's words in lower case, without the URLs, paths and refs, whose names may spell anything.
pub fn plain_words(said: &str) -> String {
    let is_name = |word: &&str| {
        word.contains(['/', '@']) || word.contains(".git") || word.trim_end_matches(':').contains(':')
    };
    let unquoted = said.lines().filter(|line| !line.starts_with("To ")).flat_map(|line| {
        // A path may hold spaces, and git puts it in quotes.
        let (start, end) = (line.find(" '").unwrap_or(line.len()), line.rfind('\'').map_or(0, |at| at + 1));
        match line.get(start..end).filter(is_name) {
            Some(_) => [&line[..start], &line[end..]],
            None => [line, ""],
        }
    });
    let words: Vec<&str> = unquoted.flat_map(str::split_whitespace).filter(|word| !is_name(word)).collect();
    words.join(" ").to_lowercase()
}

/// Whether git's words lay a failure to the host or to the way there, and so not to this clone.
pub fn is_outage(said: &str) -> bool {
    let said = plain_words(said);
    OUTAGES.iter().chain(&["unable to access", "could not read from remote"]).any(|sign| said.contains(sign))
}

impl Pushed {
    /// `verdict` is what `push --porcelain` said of the ref, if the host got as far as that. `cause` is git's first error.
    pub fn failed(verdict: Option<&str>, stderr: &str, cause: String) -> Self {
        let said = plain_words(&format!("{}\n{stderr}", verdict.unwrap_or_default()));
        let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
        let rejection = verdict.and_then(|verdict| verdict.strip_prefix("[remote rejected] ")).map(|why| {
            let mut remarks = stderr.lines().filter_map(|line| line.strip_prefix("remote:")).map(str::trim);
            text::clean(&format!("{why} {}", remarks.find(|line| !line.is_empty()).unwrap_or_default()), 200)
        });
        match rejection {
            _ if says(&["hash algorithm"]) => Self::OtherFormat,
            _ if verdict.is_some() && says(RACES) => Self::Outraced,
            Some(_) if says(FORCED) => Self::NeedsParent,
            // The listing was allowed and the update was not, which is how agents' sandboxes refuse a ref.
            None if says(&["http 403"]) => Self::RefusedRef(cause),
            why if says(&["error: 5", "http 5"]) => Self::Uncertain(why.unwrap_or(cause)),
            why if says(DENIALS) => Self::Denied(why.unwrap_or(cause)),
            why if says(OUTAGES) => Self::Uncertain(why.unwrap_or(cause)),
            Some(why) => Self::RefusedRef(why),
            None if verdict.is_some() => Self::Uncertain(cause),
            None => Self::Denied(cause),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_host_is_understood_whatever_the_repository_is_called() {
        let rejected = |why: &str| format!("[remote rejected] ({why})");
        let azure = |right: &str| {
            rejected(&format!("TF401027: You need the Git '{right}' permission to perform this action."))
        };
        let samples = [
            (
                "Uncertain",
                String::new(),
                "fatal: unable to access 'URL/': The requested URL returned error: 502",
            ),
            (
                "Uncertain",
                String::new(),
                "error: RPC failed; HTTP 502 curl 22\nerror: failed to push some refs to 'URL'",
            ),
            ("Uncertain", rejected("failure"), "remote: fatal error in commit_refs\nTo URL"),
            ("Uncertain", rejected("Internal Server Error"), "remote: Internal Server Error"),
            ("Uncertain", "[remote failure] (remote failed to report status)".to_owned(), ""),
            (
                "Denied",
                String::new(),
                "remote: Permission to o/r.git denied to u.\nfatal: unable to access 'URL/': The requested URL returned error: 403",
            ),
            ("Denied", rejected("permission denied"), "error: failed to push some refs to 'URL'"),
            (
                "Denied",
                rejected("pre-receive hook declined"),
                "remote: Gitea: User permission denied for writing.",
            ),
            (
                "Denied",
                rejected("pre-receive hook declined"),
                "remote: GitLab: You are not allowed to push code to this project.",
            ),
            ("Denied", azure("GenericContribute"), ""),
            ("NeedsParent", azure("ForcePush"), ""),
            (
                "NeedsParent",
                rejected("non-fast-forward"),
                "remote: error: denying non-fast-forward refs/heads/board",
            ),
            (
                "RefusedRef",
                rejected("hook declined"),
                "remote: only branches\nerror: failed to push some refs to 'URL'",
            ),
            ("RefusedRef", rejected("deny updating a hidden ref"), ""),
            ("RefusedRef", String::new(), "error: RPC failed; HTTP 403 curl 22"),
            ("Outraced", "[rejected] (stale info)".to_owned(), "error: failed to push some refs to 'URL'"),
        ];
        for url in [
            "https://host/o/r.git",
            "https://host/authentication.git",
            "host:read-only",
            "/srv/already exists/force push",
        ] {
            for (meaning, verdict, stderr) in &samples {
                let verdict = Some(verdict.as_str()).filter(|verdict| !verdict.is_empty());
                let pushed = Pushed::failed(verdict, &stderr.replace("URL", url), String::new());
                assert!(format!("{pushed:?}").starts_with(meaning), "{url} {verdict:?} {stderr}: {pushed:?}");
            }
        }
    }
}
