//! The few settings that every hook needs. Asking git costs a quarter of the hook's time, so its answer is kept
//! for as long as no file or variable that it could depend on has changed. The whole configuration can hold
//! credentials, so that is kept only in memory, for the next request of a long-lived process.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{Config, Repo};
use crate::domain::digest;
use crate::domain::spelling::Spelling;
use crate::host::cache::Cache;
use crate::host::{Result, env, identity, platform};

/// A terminal, an editor and an agent each bring an environment of their own.
const SPARE_BYTES: usize = 3 << 10;
/// A file this fresh could change again without its dates changing.
const SETTLING: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CachedConfig {
    /// Each remote's name, and a digest of its URL, which may hold a credential.
    pub remotes: Vec<(String, String)>,
    /// `majordomus.remote`.
    pub chosen_remote: Option<String>,
    /// `majordomus.publish`.
    pub publish: Option<String>,
    /// Whether `majordomus.background` is false.
    pub forbids_background: bool,
    /// Each `remote.pushDefault`, `branch.NAME.pushRemote` and `branch.NAME.remote`, if there are several remotes.
    pub push_routes: BTreeMap<String, String>,
    pub user: String,
    pub email: String,
    pub spelling: Spelling,
}

/// The files that a reading of the configuration depends on, as they were then.
#[derive(Clone, Serialize, Deserialize)]
struct Sources {
    files: Vec<PathBuf>,
    stamps: Vec<Option<[i64; 6]>>,
}

impl Sources {
    fn of(files: Vec<PathBuf>) -> Self {
        Self { stamps: stamps(&files), files }
    }

    fn are_unchanged(&self) -> bool {
        self.stamps == stamps(&self.files)
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Option<[i64; 6]>> {
    files.iter().map(|file| file.metadata().ok().map(|metadata| platform::stamp(&metadata))).collect()
}

#[derive(Serialize, Deserialize)]
struct ConfigSnapshot {
    sources: Sources,
    cached_config: CachedConfig,
}

/// This process's last reading, and the git folder that it is for.
static LAST_READING: Mutex<Option<(PathBuf, Sources, Config)>> = Mutex::new(None);

impl Repo {
    pub fn config(&self) -> Result<&Config> {
        if let Some(config) = self.config.get() {
            return Ok(config);
        }
        let (config, _) = self.read_config()?;
        Ok(self.config.get_or_init(|| config))
    }

    /// Also returns its sources, if they will show whether it still holds.
    fn read_config(&self) -> Result<(Config, Option<Sources>)> {
        let last_reading = || LAST_READING.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((git_dir, sources, config)) = &*last_reading()
            && *git_dir == self.git_dir
            && sources.are_unchanged()
        {
            return Ok((config.clone(), Some(sources.clone())));
        }
        let began = SystemTime::now();
        let (config, origins) = Config::with_origins(self.git([""; 0]))?;
        let is_fresh = |file: &PathBuf| {
            file.metadata().and_then(|found| found.modified()).is_ok_and(|at| at + SETTLING > began)
        };
        let sources = self.config_files(&config, origins).map(Sources::of);
        let sources = sources.filter(|sources| !sources.files.iter().any(is_fresh));
        *last_reading() = sources.clone().map(|sources| (self.git_dir.clone(), sources, config.clone()));
        Ok((config, sources))
    }

    pub fn cached_config(&self) -> Result<&CachedConfig> {
        if let Some(cached_config) = self.cached_config.get() {
            return Ok(cached_config);
        }
        let variables = env::all(|name| {
            name.starts_with("GIT_CONFIG") || ["HOME", "XDG_CONFIG_HOME", "PATH"].contains(&name)
        });
        let key = crate::domain::fingerprint((&self.git_dir, variables)).to_string();
        let mut cache: Cache<ConfigSnapshot> =
            Cache::open(&self.state, &format!("config-{}", identity::worktree_key(self)), SPARE_BYTES);
        if let Some(answer) = cache.get(&key).filter(|answer| answer.sources.are_unchanged()) {
            return Ok(self.cached_config.get_or_init(|| answer.cached_config.clone()));
        }
        let (config, sources) = self.read_config()?;
        config.get("core.sharedrepository").inspect(|setting| self.state.share(setting));
        let url = |name: &str| digest(config.url(name), 12);
        let is_push_route = |(key, _): &&(String, String)| {
            key == "remote.pushdefault"
                || key.starts_with("branch.") && (key.ends_with(".remote") || key.ends_with(".pushremote"))
        };
        let cached_config = CachedConfig {
            remotes: config.remotes().into_iter().map(|name| (name.to_owned(), url(name))).collect(),
            chosen_remote: config.get("majordomus.remote").filter(|name| !name.is_empty()).map(str::to_owned),
            publish: config.get("majordomus.publish").map(str::to_owned),
            forbids_background: config.get("majordomus.background").is_some()
                && !config.is_on("majordomus.background"),
            push_routes: if config.remotes().len() > 1 {
                config.0.iter().filter(is_push_route).cloned().collect()
            } else {
                BTreeMap::new()
            },
            email: config.get("user.email").unwrap_or_default().to_owned(),
            user: config.get("user.name").unwrap_or_default().to_owned(),
            spelling: Spelling {
                ignores_case: config.is_on("core.ignorecase"),
                precomposes: config.is_on("core.precomposeunicode"),
            },
        };
        if let Some(sources) = sources {
            cache.put(&key, ConfigSnapshot { sources, cached_config: cached_config.clone() });
        }
        self.config.get_or_init(|| config);
        Ok(self.cached_config.get_or_init(|| cached_config))
    }

    /// Every file that git read or would read if it were there. `None` if the answer depends on more than files.
    fn config_files(&self, config: &Config, origins: Vec<Option<PathBuf>>) -> Option<Vec<PathBuf>> {
        let home = env::path("HOME").unwrap_or_default();
        let mut files = vec![
            self.common_dir.join("config"),
            self.git_dir.join("config.worktree"),
            home.join(".gitconfig"),
            env::path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("git/config"),
        ];
        files.extend(
            ["/etc", "/usr/local/etc", "/opt/homebrew/etc"].map(|folder| Path::new(folder).join("gitconfig")),
        );
        files.extend(["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].into_iter().filter_map(env::path));
        for ((key, value), origin) in config.0.iter().zip(origins) {
            if key == "include.path" || key.starts_with("includeif.") {
                if key.starts_with("includeif.onbranch:")
                    || value.starts_with('%')
                    || value.starts_with('~') && !value.starts_with("~/")
                {
                    return None;
                }
                let beside = origin.as_deref().and_then(Path::parent).unwrap_or(&self.top);
                files.push(
                    value.strip_prefix("~/").map_or_else(|| beside.join(value), |rest| home.join(rest)),
                );
            }
            files.extend(origin);
        }
        files.iter_mut().for_each(|file| *file = self.top.join(&file));
        files.sort();
        files.dedup();
        Some(files)
    }
}
