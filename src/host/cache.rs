//! What has been worked out before, by key. A file is sealed with its content and the build of the program, so one
//! that is damaged or another build's reads as empty. Losing one costs time, and changes no answer.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::platform;
use super::state::StateDir;
use crate::domain::fingerprint;

const VERSION: u32 = 2;

/// Tells builds apart, even under one version number.
static BUILD: LazyLock<Option<Vec<i64>>> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    program.map(|metadata| platform::stamp(&metadata)[1..4].to_vec())
});

/// It is saved when it is dropped.
pub struct Cache<'a, V: Serialize> {
    state: &'a StateDir,
    file: String,
    spare: usize,
    /// Each value with its place in the file; 0 once this run has used it.
    entries: HashMap<String, (usize, Arc<V>)>,
    grew: bool,
}

fn seal(body: &[u8]) -> Vec<u8> {
    format!("{VERSION} {:016x}\n", fingerprint((&*BUILD, body))).into_bytes()
}

impl<'a, V: Serialize + DeserializeOwned> Cache<'a, V> {
    /// It keeps the entries in use, as many bytes again, and `spare` bytes more.
    pub fn open(state: &'a StateDir, name: &str, spare: usize) -> Self {
        let file = format!("cache/{name}.json");
        let bytes = std::fs::read(state.path(&file)).unwrap_or_default();
        let (head, body) =
            bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let saved: Option<Vec<(String, V)>> =
            (head == seal(body)).then(|| serde_json::from_slice(body).ok()).flatten();
        let entries =
            saved.into_iter().flatten().zip(1..).map(|((key, value), age)| (key, (age, Arc::new(value))));
        Self { state, file, spare, entries: entries.collect(), grew: false }
    }

    pub fn get(&mut self, key: &str) -> Option<Arc<V>> {
        let (age, value) = self.entries.get_mut(key)?;
        *age = 0;
        Some(value.clone())
    }

    pub fn put(&mut self, key: &str, value: V) -> Arc<V> {
        self.grew = true;
        self.entries.entry(key.to_owned()).insert_entry((0, Arc::new(value))).get().1.clone()
    }
}

impl<V: Serialize> Drop for Cache<'_, V> {
    fn drop(&mut self) {
        if !self.grew {
            return;
        }
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_by_key(|(_, (age, _))| *age);
        let (mut room, mut kept) = (self.spare, Vec::new());
        for (key, (age, value)) in entries {
            let entry = serde_json::to_string(&(key, &**value)).unwrap_or_default();
            let Some(left) =
                (if *age == 0 { Some(room + entry.len()) } else { room.checked_sub(entry.len()) })
            else {
                break;
            };
            room = left;
            kept.push(entry);
        }
        let body = format!("[{}]", kept.join(",")).into_bytes();
        // Renaming over a file makes some file systems flush it, which a cache is not worth.
        self.state.remove(&self.file);
        let _ = self.state.write_bytes(&self.file, &[seal(&body), body].concat());
    }
}
