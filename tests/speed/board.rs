//! What reaching the remote costs, at 50 ms a request.

use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use crate::git_http::GitHost;
use crate::harness::Sandbox;
use crate::measure::{bounded, figure, interleaved, percentile, time};
use crate::repository::{self, LARGE, SMALL};

fn serve_slowly(sandbox: &Sandbox, clones: &[String]) -> GitHost {
    let host = GitHost::serve(sandbox);
    for clone in clones {
        sandbox.sh(clone, &format!("git remote set-url origin {} && majordomus context", host.url));
    }
    host.conditions.delay_ms.store(50, SeqCst);
    host
}

pub fn remote() {
    for (name, size) in [("small", SMALL), ("large", LARGE)] {
        let sandbox = repository::build(size);
        let _host = serve_slowly(&sandbox, &["work".to_owned()]);
        let medians = interleaved(3, 20, |contestant| {
            let script =
                "settle; git reset -q --soft main~3; write mine/file; git commit -qam Step --no-verify
                echo refs/heads/topic $(git rev-parse HEAD) refs/heads/topic 0 >../pushed";
            sandbox.sh("work", script);
            // The shell stands for `git push`, whose end a job of the hook waits for.
            let line =
                ["git fetch -q", "majordomus context", "majordomus hook pre-push origin url"][contestant];
            let mut command = sandbox.command("work", "sh");
            command.args(["-c", &format!("{line}; exit $?")]);
            command.stdin(std::fs::File::open(sandbox.root.join("pushed")).unwrap());
            time(command)
        });
        figure(&format!("git fetch with nothing new, {name} repository"), medians[0], "ms");
        bounded("context over it", medians[1] / medians[0], 2.0);
        bounded("pre-push of one commit over it", medians[2] / medians[0], 2.0);
    }
}

/// Milliseconds until all have succeeded, each being run again while it says "not yet".
fn all_at_once(commands: impl Iterator<Item = Command>) -> f64 {
    let began = Instant::now();
    std::thread::scope(|scope| {
        for mut command in commands {
            scope.spawn(move || {
                let mut codes =
                    std::iter::repeat_with(|| command.stdout(Stdio::null()).status().unwrap().code());
                assert_eq!(codes.find(|code| *code != Some(124)), Some(Some(0)));
            });
        }
    });
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn burst() {
    let sandbox = Sandbox::new();
    let clones: Vec<String> = (0..20).map(|number| format!("c{number}")).collect();
    sandbox.sh("", &format!("team {} </dev/null", clones.join(" ")));
    let _host = serve_slowly(&sandbox, &clones);
    let mut serial = 0;
    let medians = interleaved(2, 5, |contestant| {
        serial += 1;
        let racers = if contestant == 0 { &clones[..1] } else { &clones[..] };
        racers.iter().for_each(|clone| drop(sandbox.sh(clone, "majordomus context; settle")));
        all_at_once(racers.iter().map(|clone| {
            sandbox.majordomus(clone, &["start", "burst", "--path", &format!("{clone}/{serial}")])
        }))
    });
    figure("one lone write", medians[0], "ms");
    figure("20 clones at once", medians[1], "ms");
    bounded("the burst over the lone write", medians[1] / medians[0], 10.0);
}

/// Ten thousand real writes, one after another.
pub fn longevity() {
    let sandbox = Sandbox::new();
    sandbox.sh("", "team young old </dev/null; cp -R origin.git other.git; git -C young remote set-url origin ../other.git");
    let cycle = |clone: &str, serial: usize| {
        let ask = sandbox.run(clone, &["--json", "ask", &format!("question {serial:05}")]).exits(0).json();
        sandbox.run(clone, &["answer", ask["data"]["id"].as_str().unwrap(), "yes"]).exits(0);
        let millis =
            time(sandbox.majordomus(clone, &["start", "work", "--path", &format!("src/{serial:05}")]));
        sandbox.run(clone, &["finish"]).exits(0);
        millis
    };
    (0..25).for_each(|serial| _ = cycle("young", serial));
    for serial in 0..2500 {
        cycle("old", serial);
        // A host collects what no ref reaches; a bare folder must be told to.
        if serial % 100 == 99 {
            sandbox.sh("origin.git", "git prune");
        }
    }
    let bytes = |dir: &str, script: &str| {
        sandbox.sh(dir, &format!("{script} | wc -c")).trim().parse::<f64>().unwrap()
    };
    let board = |origin| bytes(origin, "git show refs/majordomus/board:board.json");
    let store =
        |clone| bytes(clone, "find .git/majordomus/store .git/majordomus/board-* -type f -exec cat {} +");
    bounded(
        "the board after 10,000 operations over after 100",
        board("origin.git") / board("other.git"),
        1.1,
    );
    bounded("the local store", store("old") / store("young"), 1.1);
    let (young, old): (Vec<f64>, Vec<f64>) =
        (3000..3030).map(|serial| (cycle("young", serial), cycle("old", serial))).unzip();
    bounded("the time of a write", percentile(old, 0.5) / percentile(young, 0.5), 1.2);
}
