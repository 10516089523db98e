//! Plain values and the judgements on them. Nothing here touches files, processes, the clock or the environment.

pub mod agents;
pub mod awaiting;
pub mod board;
pub mod chains;
pub mod change;
pub mod collisions;
pub mod contact;
pub mod diff;
pub mod facts;
pub mod finding;
pub mod forge;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod git_formats;
pub mod handbook;
pub mod hooks;
pub mod ids;
pub mod job;
pub mod known;
pub mod news;
pub mod note;
pub mod path;
pub mod policy;
pub mod repair;
pub mod rules;
pub mod search;
pub mod spelling;
pub mod tasks;
pub mod text;
pub mod time;
pub mod work;

pub use ids::WorkId;
pub use ids::{BranchName, CloneId, CommitId};

/// The full id of a blob, a tree or a tag, in hex of either hash format.
pub type ObjectId = String;

/// The fields of a stored value that this release does not know. They survive a rewrite.
pub type Unknown = std::collections::BTreeMap<String, serde_json::Value>;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn is_oid(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn short(oid: &str) -> &str {
    oid.get(..10).unwrap_or(oid)
}

/// Tells values apart within one build of the program. It is never compared across builds.
pub fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(), value)
}

/// A stable name for `parts`, of `digits` hex digits (at most 64).
pub fn digest<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>, digits: usize) -> String {
    use sha2::Digest;
    let mut hasher = sha2::Sha256::new();
    for part in parts {
        hasher.update(part.as_ref());
        hasher.update([0]);
    }
    let hash = hasher.finalize();
    let nibbles = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.take(digits).filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}
