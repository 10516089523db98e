//! The cockpit's server, over real sockets.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::harness::{Sandbox, eventually};

struct Cockpit {
    child: Child,
    port: u16,
    token: String,
}

impl Cockpit {
    fn start(sandbox: &Sandbox, dir: &str) -> Self {
        let mut child = sandbox
            .majordomus(dir, &["cockpit", "--port", "0", "--json"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let data = &serde_json::from_str::<serde_json::Value>(&line).unwrap()["data"];
        let port = u16::try_from(data["port"].as_u64().unwrap()).unwrap();
        let path = data["url"].as_str().unwrap().strip_prefix(&format!("http://127.0.0.1:{port}/")).unwrap();
        Self { child, port, token: path.strip_suffix('/').unwrap().to_owned() }
    }

    /// `TOKEN` in the request stands for this cockpit's.
    fn send(&self, request: &str, headers: &str) -> String {
        let request = request.replace("TOKEN", &self.token);
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        stream
            .write_all(format!("{request} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n").as_bytes())
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn get(&self, path: &str) -> String {
        self.send(&format!("GET /TOKEN{path}"), &format!("Host: 127.0.0.1:{}\r\n", self.port))
    }

    /// Returns the sessions, branches and tasks that a search for `typed` lists.
    fn finds(&self, typed: &str) -> Vec<String> {
        let page = self.get(&format!("/?q={}", typed.replace(' ', "+")));
        let kinds =
            [("session", "<tr data-key=\""), ("branch", "<li data-key=\""), ("task", "<li id=\"task-")];
        let found = page.lines().filter_map(|line| {
            let (kind, rest) = kinds.iter().find_map(|(kind, tag)| Some((kind, line.strip_prefix(tag)?)))?;
            Some(format!("{kind} {}", rest.split([' ', '"']).next()?))
        });
        found.collect()
    }

    #[track_caller]
    fn comes_to_show(&self, words: &str) {
        eventually(words, || self.get("/").contains(words));
    }
}

impl Drop for Cockpit {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn team(policy: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("", &format!("team one two <<'END'\n{policy}\nEND"));
    sandbox
}

const EAGER: &str = "[await]\npoll = '200ms'";

#[test]
fn it_answers_only_reads_for_its_own_host() {
    let sandbox = team("");
    let cockpit = Cockpit::start(&sandbox, "one");
    let host = |name: &str| format!("Host: {name}:{}\r\n", cockpit.port);
    let requests = [
        ("GET /TOKEN/", host("127.0.0.1"), 200),
        ("GET /TOKEN/live.js", host("LocalHost"), 200),
        ("HEAD /TOKEN/", host("localhost"), 200),
        ("GET /TOKEN/policy.toml", host("localhost"), 404),
        ("GET /TOKEN/../policy.toml", host("localhost"), 404),
        ("POST /TOKEN/", host("localhost"), 405),
        ("DELETE /TOKEN/nothing", host("localhost"), 405),
        ("OPTIONS /TOKEN/", host("localhost"), 405),
        ("GET /TOKEN/", host("other.test"), 403),
        ("GET /TOKEN/", host("localhost.other.test"), 403),
        ("GET /TOKEN/", "Host: localhost:1\r\n".to_owned(), 403),
        ("GET /TOKEN/", String::new(), 403),
        ("GET /TOKEN/", host("localhost") + &host("other.test"), 403),
        ("GET http://other.test/TOKEN/", host("localhost"), 403),
    ];
    for (request, headers, status) in requests {
        let response = cockpit.send(request, &headers);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{request} {headers}: {response}");
        assert!(response.contains("content-security-policy: default-src 'none';"), "{response}");
        assert_eq!(response.ends_with("\r\n\r\n"), request.starts_with("HEAD"), "{request}");
    }
    // Linux lists each listening socket, with its address in hex.
    if let Ok(sockets) = std::fs::read_to_string("/proc/net/tcp") {
        let loopback = u32::from_ne_bytes(Ipv4Addr::LOCALHOST.octets());
        assert!(sockets.contains(&format!("{loopback:08X}:{:04X} 00000000:0000 0A", cockpit.port)));
    }
}

#[test]
fn every_route_needs_the_token_of_this_run() {
    let sandbox = team("");
    let (cockpit, other) = (Cockpit::start(&sandbox, "one"), Cockpit::start(&sandbox, "one"));
    assert_eq!(cockpit.token.len(), 32);
    let host = format!("Host: 127.0.0.1:{}\r\n", cockpit.port);
    let pages = ["", "collisions", "tasks", "needs-human", "handbook", "?q=a"];
    let wrong =
        ["", "/", &format!("/{}", other.token), &format!("/{}", &cockpit.token[..31]), "/TOKEN0", "/x/TOKEN"];
    for route in pages.into_iter().chain(["live.js", "majordomus.css", "majordomus.svg"]) {
        assert!(cockpit.get(&format!("/{route}")).starts_with("HTTP/1.1 200"), "{route}");
        for prefix in wrong {
            let response = cockpit.send(&format!("GET {prefix}/{route}"), &host);
            assert!(response.starts_with("HTTP/1.1 403"), "{prefix}/{route}: {response}");
            assert!(
                response.ends_with("new at each start.\n") && !response.contains(&cockpit.token),
                "{response}"
            );
        }
    }
    // This route's answer holds the token.
    assert!(cockpit.get("").contains(&format!("location: /{}/\r\n", cockpit.token)));
    assert!(!cockpit.send("GET /guess", &host).contains(&cockpit.token));
}

#[test]
fn it_says_why_it_cannot_start() {
    let sandbox = team("");
    let first = Cockpit::start(&sandbox, "one");
    let port = first.port.to_string();
    assert_eq!(
        sandbox.run("one", &["cockpit", "--port", &port]).exits(2).stderr,
        format!(
            "error: port {port} is in use, perhaps by another cockpit\n  repair: majordomus cockpit --port 0\n"
        )
    );
    assert!(sandbox.run("", &["cockpit", "--port", "0"]).exits(2).stderr.contains("git"));
}

#[test]
fn it_follows_the_policy_without_a_restart() {
    let sandbox = team("[trunk]\nmax_behind = 31\nmax_fetch_age = '0s'");
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("(bound 31), asked");
    cockpit.comes_to_show("Board read");
    sandbox.sh("one", "edit policy.toml s/31/7/");
    assert!(cockpit.get("/").contains("(bound 7)"));
    assert!(cockpit.get("/handbook").contains("more than 7 commits behind"));
}

#[test]
fn it_sees_sessions_come_and_land_and_writes_nothing() {
    let sandbox = team(EAGER);
    sandbox.sh("one", "git switch -qc topic; majordomus start 'own work' --path a; save a; git push -q origin topic; settle");
    let cockpit = Cockpit::start(&sandbox, "one");
    sandbox.sh("two", "majordomus start 'work elsewhere' --path b; settle");
    cockpit.comes_to_show("work elsewhere");
    let state = || {
        sandbox.sh("one", "git ls-remote origin 'refs/majordomus/*'; git status -s; git for-each-ref refs/heads refs/remotes")
    };
    let before = state();
    sandbox.sh("origin.git", "git update-ref refs/heads/main topic");
    cockpit.comes_to_show("closed as");
    drop(cockpit);
    sandbox.sh("one", "settle");
    assert_eq!(state(), before);
}

#[test]
fn many_tabs_ask_the_remote_once_and_none_waits_for_it() {
    let sandbox = team("[trunk]\nfetch_timeout = '10m'\n[await]\npoll = '1h'");
    let script = "echo asked >>\"$ROOT/asked\"\nwhile [ -e \"$ROOT/silent\" ]; do sleep 0.1; done\nexec git upload-pack \"$ROOT/origin.git\"";
    std::fs::write(sandbox.root.join("ssh"), script).unwrap();
    let reroute = "git config core.sshCommand \"sh $ROOT/ssh\"; git config ssh.variant simple; git remote set-url origin host.test:origin.git";
    sandbox.sh("one", &format!("{reroute}; touch ../silent"));
    let cockpit = Cockpit::start(&sandbox, "one");
    eventually("the first question", || sandbox.root.join("asked").exists());
    assert!(cockpit.get("/").contains("Board not read yet"));
    sandbox.sh("", "rm silent");
    cockpit.comes_to_show("Board read");
    let asked = || sandbox.sh("one", "settle; cat ../asked");
    let before = asked();
    std::thread::scope(|tabs| {
        for _ in 0..12 {
            tabs.spawn(|| assert!(cockpit.get("/").contains("Board read")));
        }
    });
    assert_eq!(asked(), before);
}

#[test]
fn it_says_what_it_cannot_know_and_recovers() {
    let sandbox = team(EAGER);
    sandbox.sh("two", "majordomus start 'work elsewhere' --path b; settle");
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("work elsewhere");
    sandbox.sh("", "mv origin.git gone.git");
    cockpit.comes_to_show("Unverified, last read");
    assert!(cockpit.get("/").contains("work elsewhere"));
    sandbox.sh("one", "majordomus site --out ../site --with-board; grep -q Unverified ../site/board.html; ! grep -r origin.git ../site");
    sandbox.sh("", "mv gone.git origin.git; mv one/.git/HEAD HEAD");
    let response = cockpit.get("/");
    assert!(response.starts_with("HTTP/1.1 503") && response.contains("cannot be read"), "{response}");
    sandbox.sh("", "mv HEAD one/.git/HEAD");
    cockpit.comes_to_show("Board read");
}

#[test]
fn nothing_is_just_now_while_the_remote_hangs() {
    let sandbox = team(&format!("[trunk]\nfetch_timeout = '1s'\n{EAGER}"));
    let hang = "while [ -e \"$ROOT/silent\" ]; do sleep 0.1; done; git upload-pack";
    sandbox.sh("one", &format!("git config remote.origin.uploadpack '{hang}'"));
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("Board read just now");
    eventually("a comparison", || cockpit.get("/collisions").contains("as seen just now"));
    sandbox.sh("", "touch silent");
    eventually("ages that grow", || {
        !["/", "/collisions"].map(|path| cockpit.get(path)).concat().contains("just now")
    });
    sandbox.sh("", "rm silent");
    cockpit.comes_to_show("Board read just now");
}

#[test]
fn the_search_finds_what_the_pages_print() {
    let sandbox = team(&format!("{EAGER}\n[identifiers]\nadr = 'adr/{{id}}-*.md'"));
    sandbox.sh(
        "seed",
        "workplan P 'status: active'; task P-1 Passkeys 'status: todo'; task P-2 Recovery 'status: todo' 'depends_on: [P-1]'
        task P-3 Retention 'status: wait' 'needs_human: true' 'decision_id: DEC-7' 'blocking_reason: Legal'
        write src/auth/password.rs; git add .; git commit -qm Plan; git push -q origin main",
    );
    sandbox.sh("two", "git pull -q; majordomus start Paging --path src/api/orders.rs; settle");
    sandbox.sh(
        "one",
        "git pull -q; git switch -qc keys; majordomus start Passkeys --path src/auth --id adr:0014; majordomus take P-1
        save src/auth/passkey.rs; git push -q origin keys; majordomus review; settle",
    );
    let cockpit = Cockpit::start(&sandbox, "one");
    eventually("a comparison", || cockpit.get("/collisions").contains("1 piece of unlanded work"));
    assert_eq!(cockpit.finds("api/orders.rs"), ["session two"]);
    assert_eq!(cockpit.finds("passkey.rs"), ["session one", "branch keys"]);
    assert_eq!(cockpit.finds("password.rs"), ["session one"]);
    assert_eq!(cockpit.finds("adr:14"), ["session one"]);
    assert_eq!(cockpit.finds("DEC-7"), ["task P-3"]);
    assert_eq!(cockpit.finds("blocked"), ["task P-2", "task P-3"]);
    assert_eq!(cockpit.finds("needs a person"), ["task P-3"]);
    assert_eq!(cockpit.finds("in review"), ["branch keys", "task P-1"]);
}

#[test]
fn it_shows_a_requested_review_and_then_the_branch_that_landed_for_a_task() {
    let sandbox = team(EAGER);
    sandbox.sh(
        "seed",
        "workplan P 'status: active'; task P-1 Parse 'status: todo'; git add .; git commit -qm Plan; git push -q origin main",
    );
    sandbox.sh(
        "two",
        "git pull -q; git switch -qc parser; majordomus take P-1; majordomus claim src; save src/a; git push -q origin parser; settle",
    );
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("<code>parser</code>");
    assert!(cockpit.get("/").contains("In review <span class=\"count\">0<"));
    sandbox.sh("two", "majordomus review; settle");
    cockpit.comes_to_show("In review <span class=\"count\">1<");
    sandbox.sh("", "squash parser");
    let hint = "may be done</span> <code>parser</code> has landed";
    cockpit.comes_to_show(hint);
    assert!(cockpit.get("/tasks").contains(hint));
    assert!(cockpit.get("/").contains("In review <span class=\"count\">0<"));
}

#[test]
fn it_shows_the_trunks_tasks_with_the_checkouts_own() {
    let sandbox = team(EAGER);
    let land = "git add .; git commit -qm Plan; git push -q origin main";
    sandbox.sh("seed", &format!("workplan P 'status: active'; task P-1 Shipped 'status: todo'; task P-2 Dropped 'status: todo'; {land}"));
    sandbox.sh("one", "git pull -q; WORKPLAN=workplans/P.md; task P-9 'Only here' 'status: todo'");
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("Shipped");
    let gate = "task P-3 'Sign it' 'status: wait' 'needs_human: true' 'blocking_reason: in person'";
    sandbox.sh(
        "seed",
        &format!(
            "workplan P 'status: active'; task P-1 Shipped 'status: done'; {gate}; echo >>policy.toml; {land}"
        ),
    );
    cockpit.comes_to_show("Sign it");
    let page = cockpit.get("/");
    assert!(page.contains("Only here") && !page.contains("Shipped") && !page.contains("Dropped"), "{page}");
    assert!(
        page.contains("newer tasks of origin/main") && page.contains("has a newer policy.toml"),
        "{page}"
    );
}

#[test]
fn a_distance_follows_the_trunk_and_a_lost_board_is_told() {
    let sandbox = team(EAGER);
    sandbox.sh(
        "",
        "advance 1; majordomus -C one start here; majordomus -C two start elsewhere --path b; advance 21",
    );
    let cockpit = Cockpit::start(&sandbox, "one");
    cockpit.comes_to_show("up to 22<");
    let page = cockpit.get("/");
    assert!(page.contains("1 when last seen") && page.contains("<span>22<"), "{page}");
    sandbox.sh("origin.git", "git update-ref -d refs/majordomus/board");
    cockpit.comes_to_show("The board was deleted or rewound");
    assert!(cockpit.get("/tasks?q=b").contains("Board incomplete"));
    sandbox.sh("two", "majordomus board; settle");
    eventually("a whole board", || cockpit.get("/?q=b/file").contains("elsewhere"));
    assert!(!cockpit.get("/").contains("deleted or rewound"));
}

#[test]
fn it_follows_collisions_and_says_what_it_could_not_compare() {
    let sandbox = team(EAGER);
    let cockpit = Cockpit::start(&sandbox, "one");
    eventually("a comparison", || cockpit.get("/collisions").contains("No collisions."));
    let branch = |name: &str| {
        format!(
            "git switch -qc '{name}' main; echo '{name}' >README; git commit -qam Edit; git push -q origin HEAD"
        )
    };
    sandbox.sh("seed", &[branch("<x-left>"), branch("right")].join("\n"));
    eventually("the collision", || cockpit.get("/collisions").contains("README:1"));
    assert!(!cockpit.get("/collisions").contains("<x-"));
    assert!(cockpit.get("/?q=right").contains("README:1") && !cockpit.get("/?q=READ/x").contains("README:1"));
    sandbox.sh("", "mv origin.git gone.git");
    eventually("the doubt", || cockpit.get("/collisions").contains("There may be more"));
}

#[test]
fn markup_is_text_on_every_page() {
    let sandbox = team("[lanes]\n'`<x-lane>' = '`[a](x-link)'\n[gate]\ncommands = ['` <x-gate>']");
    sandbox.sh(
        "one",
        r#"git switch -qc '"><x-branch>'; git config user.name '<x-user>'
        majordomus start '<x-intent>' --path '<x-path>'; majordomus ask '<x-ask>'
        workplan P 'status: active'
        task T1 a 'title: "\"><x-title>\u202e"' 'status: wait' 'needs_human: true' 'blocking_reason: <x-reason>' 'depends_on: ["<x-id>"]'
        task T2 b 'title: <x-ready>' 'status: todo'
        task T3 c 'status: <x-status>'
        majordomus site --out ../site --with-board"#,
    );
    let cockpit = Cockpit::start(&sandbox, "one");
    let live = ["/", "/tasks", "/needs-human", "/handbook", "/?q=%22%3E%3Cx-", "/?q=x-&q=%FF", "/?q=x-"]
        .map(|path| cockpit.get(path))
        .concat();
    assert!(live.replace("&#60;", "&lt;").contains("T3: <code>&lt;x_status"));
    for pages in [live, sandbox.sh("site", "cat *.html")] {
        assert!(!pages.contains("<x-") && !pages.contains("href=\"x-link") && !pages.contains('\u{202e}'));
        let pages = pages.replace("&#60;", "&lt;");
        for place in
            ["lane", "gate", "branch", "user", "intent", "path", "ask", "title", "reason", "id", "ready"]
        {
            assert!(pages.contains(&format!("&lt;x-{place}")), "{place}");
        }
    }
}
