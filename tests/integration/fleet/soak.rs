//! Workers in several clones and worktrees go about their work while the remote vanishes, our processes are
//! killed, the disk fills and our files are cut short. `SOAK_OPERATIONS` and `SOAK_SEED` make a longer or another run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;

use super::{Fleet, Route, kill, processes_in};
use crate::harness::{BINARY, Ran, eventually};

const POLICY: &str =
    "[trunk]\nfetch_timeout = '4s'\nmax_fetch_age = '2s'\nrefresh_timeout = '20s'\n[await]\npoll = '100ms'";
const WORKERS: [&str; 6] = ["c0", "c1", "c2", "c0-tree", "c1-tree", "c2-tree"];
/// No file can grow, as on a full disk. What the command starts in the background inherits that.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0;";

#[expect(clippy::disallowed_methods, reason = "the test harness has its own environment")]
fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

struct Soak {
    fleet: Fleet,
    left: AtomicUsize,
    handovers: AtomicUsize,
    /// Who has been told, for certain, that they hold each contested path.
    holders: Mutex<HashMap<String, &'static str>>,
}

struct Worker<'a> {
    soak: &'a Soak,
    name: &'static str,
    random: Rng,
    /// Its own claims that were acknowledged. The first is its folder.
    acknowledged: Vec<String>,
    commits: usize,
}

impl Worker<'_> {
    fn sh(&self, script: &str) -> Ran {
        let ran = self.soak.fleet.sandbox.try_sh(self.name, script);
        assert!(!format!("{ran:?}").contains("internal fault"), "{script}: {ran:?}");
        ran
    }

    /// The report's data, if the command succeeded.
    fn majordomus(&mut self, words: &str) -> Option<Value> {
        let disk = if self.random.u8(..10) == 0 { FULL_DISK } else { "" };
        let ran = self.sh(&format!("{disk} exec majordomus --json {words}"));
        let could_not_record =
            disk == FULL_DISK && ran.code == 2 && ran.stdout.contains("nothing was recorded");
        assert!(
            [0, 1, 124, -1].contains(&ran.code) || could_not_record || words.starts_with("await"),
            "{words}: {ran:?}"
        );
        (ran.code == 0).then(|| ran.json()["data"].clone())
    }

    fn claim_own(&mut self, words: &str, path: String) {
        if self.majordomus(&format!("{words} {path}")).is_some_and(|data| data["paths"][0] == *path) {
            self.acknowledged.push(path);
        }
    }

    fn let_go(&self) {
        self.soak.holders.lock().unwrap().retain(|_, holder| *holder != self.name);
    }

    /// A hook that is killed stops git without a word, which is the killer's doing. Anything else must pass.
    fn assert_passes(&self, script: &str) -> bool {
        let ran = self.sh(script);
        assert!(
            !ran.stderr.contains("refused[") && !ran.stderr.contains("error: cannot"),
            "{}: {script}: {ran:?}",
            self.name
        );
        ran.code == 0
    }

    /// A visitor to one checkout offers a path, and a visitor to another takes it.
    fn hand_over(&mut self, serial: usize) {
        let (path, other) = (format!("handed/{serial}"), WORKERS[self.random.usize(..WORKERS.len())]);
        let visit = |who: &str, place: &str, words: &str| {
            let ran = self.sh(&format!(
                "MAJORDOMUS_SESSION={who}-{} exec majordomus -C ../{place} --json {words}",
                self.name
            ));
            (ran.code == 0).then(|| ran.json()["data"].clone())
        };
        let offer = visit("giver", "desk", &format!("start visit --path {path}"))
            .and_then(|_| visit("giver", "desk", &format!("handover 'Part {serial}'")));
        let taken = offer.and_then(|offer| visit("taker", other, &format!("take {}", offer["id"].as_str()?)));
        if let Some(taken) = taken.filter(|taken| taken["published"] == true) {
            let has_it = |session: &Value| {
                session["paths"].as_array().is_some_and(|paths| paths.contains(&path.as_str().into()))
            };
            let holders: Vec<Value> = self
                .soak
                .fleet
                .sessions()
                .into_iter()
                .filter(|session| session["finished"].is_null() && has_it(session))
                .collect();
            if taken["paths"].as_array().unwrap().contains(&path.as_str().into()) {
                assert!(
                    holders.len() == 1 && holders[0]["name"].as_str().unwrap().starts_with("taker"),
                    "{path}: {holders:?}"
                );
                self.soak.handovers.fetch_add(1, SeqCst);
            }
        }
        visit("taker", other, "finish --abandon");
        visit("giver", "desk", "finish --abandon");
    }

    fn step(&mut self, serial: usize) {
        let (name, contested) = (self.name, format!("contested/{}", self.random.u8(..3)));
        match self.random.u8(..22) {
            _ if self.acknowledged.is_empty() => self.claim_own("start soak --path", name.to_owned()),
            0..=2 => self.claim_own("claim", format!("own/{serial}")),
            3..=6 => {
                if self
                    .majordomus(&format!("claim {contested}"))
                    .is_some_and(|data| data["published"] == true)
                {
                    let earlier = self.soak.holders.lock().unwrap().insert(contested.clone(), name);
                    assert!(
                        earlier.is_none_or(|earlier| earlier == name),
                        "{name} and {earlier:?} both hold {contested}"
                    );
                }
            }
            7 | 8 => {
                self.let_go();
                self.majordomus("release contested");
            }
            9..=12 => self.commits += usize::from(self.assert_passes(&format!("save {name}/file"))),
            13 => {
                _ = self.assert_passes(&format!(
                    "write {name}/file; git add .; {FULL_DISK} majordomus hook pre-commit"
                ))
            }
            14 | 15 => _ = self.assert_passes("git push -q origin HEAD"),
            16 => _ = self.majordomus(&format!("await --free {contested} --timeout 200ms")),
            17 => _ = self.majordomus("context"),
            18 => _ = self.sh(&format!("write {name}/unsaved; majordomus check")),
            19 => self.hand_over(serial),
            _ => {
                self.let_go();
                self.acknowledged.clear();
                self.sh("git reset -q --hard");
                self.majordomus("finish");
            }
        }
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn cause_faults(soak: &Soak, mut random: Rng) -> [usize; 3] {
    let (root, conditions) = (&soak.fleet.sandbox.root, &soak.fleet.host.conditions);
    let is_whole = |path: PathBuf| {
        std::fs::read(path).is_ok_and(|bytes| serde_json::from_slice::<Value>(&bytes).is_ok())
    };
    let (mut caused, mut last) = ([0; 3], usize::MAX);
    while soak.left.load(SeqCst) > 0 {
        std::thread::sleep(Duration::from_millis(random.u64(..40)));
        // Faults keep pace with the work, so that a slow machine does not get more of them.
        if last - soak.left.load(SeqCst) < 2 {
            continue;
        }
        last = soak.left.load(SeqCst);
        let fault = random.usize(..3);
        caused[fault] += 1;
        match fault {
            0 => conditions.is_down.store(random.u8(..4) == 0, SeqCst),
            1 => {
                let is_ours = |pid: &i32| {
                    std::fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe == Path::new(BINARY))
                };
                random
                    .choice(processes_in(root).into_iter().filter(is_ours).collect::<Vec<_>>())
                    .into_iter()
                    .for_each(kill);
            }
            _ => {
                let mut files = files_under(&root.join(format!("c{}/.git/majordomus", random.u8(..3))));
                // An unpublished claim survives the loss of either copy of the ledger, not of both.
                let is_ledger =
                    |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("board-");
                files.retain(|path| {
                    !is_ledger(path)
                        || ["json", "copy"].into_iter().all(|copy| is_whole(path.with_extension(copy)))
                });
                if let Some(file) = random
                    .choice(files)
                    .and_then(|path| std::fs::OpenOptions::new().write(true).open(path).ok())
                {
                    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
                }
            }
        }
    }
    conditions.is_down.store(false, SeqCst);
    caused
}

fn open_claims(board: &Value) -> Vec<(String, String)> {
    let open = board["sessions"].as_array().unwrap().iter().filter(|session| session["finished"].is_null());
    let claims = |session: &Value| -> Vec<(String, String)> {
        let paths = session["paths"].as_array().into_iter().flatten();
        paths
            .map(|path| (path.as_str().unwrap().to_owned(), session["name"].as_str().unwrap().to_owned()))
            .collect()
    };
    open.flat_map(claims).collect()
}

#[test]
fn work_goes_on_under_faults() {
    let (operations, seed) = (setting("SOAK_OPERATIONS", 200), setting("SOAK_SEED", 1) as u64);
    let soak = Soak {
        fleet: Fleet::new(Route::Http, 3, POLICY),
        left: operations.into(),
        handovers: 0.into(),
        holders: Mutex::default(),
    };
    let sandbox = &soak.fleet.sandbox;
    sandbox.sh(
        "",
        "git -C origin.git config core.logAllRefUpdates always
        for c in c0 c1 c2; do git -C $c switch -qc $c; git -C $c worktree add -q ../$c-tree; done
        git -C c0 worktree add -q ../desk main",
    );
    let (workers, faults) = std::thread::scope(|scope| {
        let faults = scope.spawn(|| cause_faults(&soak, Rng::with_seed(seed)));
        let threads = (1..).zip(WORKERS).map(|(number, name)| {
            let mut worker = Worker {
                soak: &soak,
                name,
                random: Rng::with_seed(seed * 100 + number),
                acknowledged: Vec::new(),
                commits: 0,
            };
            scope.spawn(move || {
                while let Ok(serial) =
                    worker.soak.left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1))
                {
                    worker.step(serial);
                }
                worker
            })
        });
        let joined: Vec<_> = threads.collect::<Vec<_>>().into_iter().map(|thread| thread.join()).collect();
        soak.left.store(0, SeqCst);
        (joined.into_iter().map(Result::unwrap).collect::<Vec<_>>(), faults.join().unwrap())
    });

    for name in WORKERS {
        eventually("the clone is in touch again", || {
            sandbox.sh(name, "settle; majordomus --json board; settle").contains(r#""unverified":null"#)
        });
    }
    let held = open_claims(&soak.fleet.board());
    let certain = soak.holders.lock().unwrap().clone().into_iter();
    let own =
        workers.iter().flat_map(|worker| worker.acknowledged.iter().map(|path| (path.clone(), worker.name)));
    for (path, name) in own.chain(certain) {
        assert!(held.contains(&(path.clone(), name.to_owned())), "{name} has lost {path}: {held:?}");
    }
    let history =
        "git reflog --format=%H:board.json refs/majordomus/board | git cat-file --batch= | grep '^{'";
    let versions = sandbox.sh("origin.git", history);
    for version in versions.lines() {
        let claims = open_claims(&serde_json::from_str(version).unwrap());
        assert_eq!(
            claims.iter().cloned().collect::<HashMap<_, _>>().len(),
            claims.len(),
            "two holders: {version}"
        );
    }
    eventually("no process is left", || processes_in(&sandbox.root).is_empty());
    sandbox
        .sh("", "for repository in origin.git c0 c1 c2; do git -C $repository fsck --no-dangling 2>&1; done");
    let commits: usize = workers.iter().map(|worker| worker.commits).sum();
    let handovers = soak.handovers.load(SeqCst);
    let versions = versions.lines().count();
    println!(
        "{operations} operations, {commits} commits, {handovers} handovers, {versions} versions of the board; outages, kills and cuts: {faults:?}"
    );
    assert!(commits > 0 && versions > 0);
}
