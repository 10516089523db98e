//! Every parser that we wrote, as a function of bytes that must not panic and must keep its promise.
//! `tests/fuzz` drives them with libFuzzer; the tests below, with mutations of each example.

use std::sync::Arc;

use super::board::{Board, Terms};
use super::forge::addresses::{Addresses, authority};
use super::forge::limits::Hold;
use super::forge::reply::{QueryError, Reply};
use super::forge::repository::{canonical_host, is_loopback};
use super::hooks::settings::Settings;
use super::hooks::{Event, Manager, husky};
use super::path::RepoPath;
use super::policy::Policy;
use super::policy::series::{self, Identifier, Series};
use super::{
    agents, awaiting, change, diff, facts, forge, git_formats, handbook, tasks, text, time, work::patch,
};

pub struct Parser {
    pub name: &'static str,
    /// Well-formed input to start from.
    pub example: &'static [u8],
    pub run: fn(&[u8]),
}

pub const PARSERS: [Parser; 15] = [
    Parser {
        name: "migration",
        example: b"'''a'''\nrevision: str = 'b'\ndown_revision = ('a', \"c\")\n\0class Migration(m.M):\n  dependencies = [('m', '1'), m.swappable_dependency(U)]\n  replaces = [('m', '0')]\n",
        run: migrations,
    },
    Parser {
        name: "footprints",
        example: br#"{"version":2,"work":[{"id":"a1","user":"u","email":"e","branch":"b","base":"2222222222222222222222222222222222222222","commits":[7],"at":"2026-01-01T00:00:00Z","adds_in":["."],"files":[{"path":"a","renamed":true,"base":"3333333333333333333333333333333333333333","change":{"lines":[[1,2,0],[4294967295,4294967295,3]]}},{"path":"a","base":"3333333333333333333333333333333333333333","change":{"lines":[[0,9,1]]}}]}]}"#,
        run: footprints,
    },
    Parser {
        name: "policy",
        example: b"[trunk]\nmax_behind = 3\nexempt = ['a/*']\nfetch_timeout = '1m 2s'\n[identifiers]\nadr = 'd/{id}-*'\n[rules]\nidle = 'off'\n",
        run: |bytes| assert!(crate::domain::rules::read_policy(bytes).mistakes.iter().all(|mistake| mistake.line > 0 && mistake.column > 0)),
    },
    Parser {
        name: "workplan",
        example: b"---\nid: W\nstatus: blocked\n---\n## a\n```task\nid: A\nstatus: done\n```\n```task\nid: B\nstatus: wait\ndepends_on: [A, B]\n```\n",
        run: workplan,
    },
    Parser {
        name: "backlog",
        example: b"---\nid: back-01.2\nstatus: A\nassignee: [@a, 'b']\ndependencies:\n  - task-1.2\n---\nproject_name: p\ntask_prefix: back\nstatuses: [A, 'B']\n",
        run: backlog,
    },
    Parser {
        name: "board",
        example: br#"{"version":1,"sessions":[{"id":"a","name":"a","seen":"2026-01-01T00:00:00Z","paths":["s"],"ids":["n:1"]}],"items":[{"id":"q","answers":[{}]}]}"#,
        run: board,
    },
    Parser {
        name: "git-output",
        example: b":100644 100644 a b R90\0x\0y\x001\t2\t\0x\0y\0\nref: refs/heads/m\tHEAD\nHEAD 1 refs/heads/m 0\nindex a..b\n+x\n",
        run: git_output,
    },
    Parser {
        name: "git-formats",
        example: b"DIRC\0\0\0\x02\0\0\0\x01forty bytes that say when and by whom...an id of twenty byte\0\x01a\0TREE\0\0\0\x19\x001 0\nan id of twenty byte",
        run: git_formats,
    },
    Parser { name: "names", example: b"**/m/V{id}__*.sql\na/m/V1.2__x\\303.sql", run: names },
    Parser { name: "arguments", example: b"https://user@github.com:443/owner/repo.git", run: arguments },
    Parser {
        name: "hook-settings",
        example: b"# note\nrepos:\n  - repo: local\n    hooks: []\npre-commit:\n  commands:\n    a: {run: b}\n",
        run: hook_settings,
    },
    Parser {
        name: "agents",
        example: br#"{"hooks": {"PreToolUse": [{"hooks": []}]}, "hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": "*** Add File: a"}}"#,
        run: agent_files,
    },
    Parser { name: "handbook", example: b"# Notes\n\n```\n<!-- x -->\n```\r\n", run: handbook_block },
    Parser {
        name: "github-reply",
        example: b"403\nlink: </a>; rel=\"prev\", <https://git.test/b>; rel=\"next\"\ndate: Thu, 01 Jan 2026 00:00:00 GMT\nretry-after: 7\nx-ratelimit-remaining: 0\nx-ratelimit-reset: 1800000900\n\n{\"message\":\"secondary\",\"errors\":[{\"type\":\"RATE_LIMITED\"}]}",
        run: github_reply,
    },
    Parser {
        name: "github-settings",
        example: b"http://[::1]:81/api/v3/\nhttps://localhost/api/graphql\n10.1.2.3:8443\n*.git.test, a:443,10.0.0.0/8",
        run: github_settings,
    },
];

fn workplan(bytes: &[u8]) {
    task_files(bytes, &[("w.md", tasks::Role::Either)]);
}

fn backlog(bytes: &[u8]) {
    let task = tasks::Role::BacklogTask(tasks::backlog::Folder::Tasks);
    task_files(bytes, &[("b/config.yml", tasks::Role::BacklogConfig), ("b/tasks/back-1.md", task)]);
}

fn task_files(bytes: &[u8], files: &[(&str, tasks::Role)]) {
    let source = |&(path, role): &(&str, tasks::Role)| tasks::TaskFile {
        peer: None,
        path: path.into(),
        role,
        document: Arc::new(role.read(bytes)),
    };
    let corpus = tasks::Corpus::new(files.iter().map(source).collect());
    assert!(corpus.findings().iter().all(|finding| finding.line != Some(0)));
    drop((corpus.ready(), corpus.graph()));
}

fn footprints(bytes: &[u8]) {
    use super::collisions::{placing, published, ranges};
    diff::blobs(bytes);
    super::work::merging::Merge::parse_all(bytes);
    let Ok(pieces) = published::decode(bytes, |_| "id".into()) else { return };
    let files = pieces.iter().filter_map(|piece| piece.ranges()).flat_map(|ranges| &ranges.files);
    let files: Vec<_> = files.take(20).collect();
    for (ours, theirs) in files.iter().flat_map(|ours| files.iter().map(move |theirs| (ours, theirs))) {
        assert_eq!(
            ranges::clashes(ours, theirs, false).is_empty(),
            ranges::clashes(theirs, ours, false).is_empty()
        );
        ranges::clashes(&placing::move_through(ours, theirs, None), theirs, false);
    }
    assert!(
        pieces
            .iter()
            .all(|piece| !piece.with().contains(text::is_unsafe) && !piece.name().contains(text::is_unsafe))
    );
}

fn board(bytes: &[u8]) {
    let Ok(mut board) = Board::decode(bytes) else { return };
    let terms = Terms::new(&Policy::default().board, jiff::Timestamp::constant(1_800_000_000, 0));
    assert!(board.session_views("a", &terms).iter().all(|view| !view.intent.contains(text::is_unsafe)));
    board.tidy(&terms, |_, _| true);
    assert!(Board::decode(&board.encode().unwrap_or_default()).is_ok());
}

fn git_output(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    drop((
        change::fold(diff::parse(bytes, true)),
        patch::ids(bytes),
        facts::pushed::PushedRef::parse_all(&text),
    ));
    drop(facts::listing::Listing::parse(&text, Some("refs/b/b")).trunk("origin", None));
}

fn git_formats(bytes: &[u8]) {
    for id_length in [20, 32] {
        assert!(git_formats::noted_tree(bytes, id_length).is_none_or(|id| id.len() == id_length));
        assert!(git_formats::tree_entries(bytes, id_length).flatten().all(|[.., id]| id.len() == id_length));
    }
}

/// Zero bytes part the files of a chain.
fn migrations(bytes: &[u8]) {
    use super::chains::{chain::Files, fork, migration};
    let file = |(number, source)| {
        (format!("m/migrations/{number}.py").as_str().into(), Arc::new(migration::read(source)))
    };
    let after: Files = bytes.split(|&byte| byte == 0).enumerate().map(file).collect();
    let before: Files = after.clone().into_iter().step_by(2).collect();
    let folder = RepoPath::from("m/migrations");
    assert_eq!(fork::find(&folder, &after, &after, &[]), Ok(None));
    drop(fork::find(&folder, &before, &after, &[]));
    if let Ok(extension) = fork::Extension::new(&folder, &before, after) {
        assert_eq!(fork::between(&folder, &before, [&extension, &extension]), Ok(None));
    }
}

fn names(bytes: &[u8]) {
    let path = RepoPath::from_bytes(bytes);
    assert!(bytes.is_empty() || path.to_bytes() == bytes);
    drop((RepoPath::resolve(&path, bytes), path.argument(&"a/b".into())));
    let text = text::decode(bytes).text;
    let (pattern, name) = text.split_once('\n').unwrap_or((&text, ""));
    drop(super::path::Globs::new([pattern]).map(|globs| facts::newest_release([name], &globs).is_some()));
    if let Ok(series) = Series::new("s", pattern) {
        drop((series::above("s", &series.identify(name)), Identifier::parse(name, &[series])));
    }
}

fn arguments(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    drop((
        time::parse_seconds_or_duration(&text).map(time::rough),
        awaiting::handle::Handle::parse(&text).is_ok(),
    ));
    drop((forge::repository::Repository::parse(&text), forge::repository::Repository::from_url(&text)));
    assert!(text.contains('\0') || shlex::split(&text::shell_word(&text)) == Some(vec![text.to_string()]));
}

fn hook_settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes).into_owned();
    drop(husky::register(&text, Event::PrePush).map(|edited| husky::unregister(&edited, Event::PrePush)));
    for (manager, name) in
        [(Manager::PreCommit, "c.yaml"), (Manager::Prek, "c.toml"), (Manager::Lefthook, "c.yml")]
    {
        let settings = Settings { manager, name: name.to_owned(), text: text.clone() };
        if let Some(text) = settings.register(Event::PreCommit) {
            let edited = Settings { text, ..settings };
            assert!(edited.registers(Event::PreCommit));
            drop((edited.unregister(Event::PreCommit), edited.only_ours()));
        }
    }
}

fn agent_files(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for agent in agents::Agent::ALL {
        drop(agent.read(bytes));
        for file in agent.files().into_iter().map(agents::settings::File::permitting) {
            if let Ok(edited) = file.add(&text) {
                assert!(file.missing(&edited).is_ok_and(|missing| missing.is_empty()));
                drop(file.remove(&edited));
            }
        }
    }
}

fn handbook_block(bytes: &[u8]) {
    if let Ok(edited) = handbook::block::Holder::read(bytes).and_then(|holder| holder.with("text\n")) {
        assert!(
            handbook::block::Holder::read(&edited).is_ok_and(|holder| holder.stale_line("text\n").is_none())
        );
    }
}

/// A status, headers, an empty line and a body.
fn github_reply(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (head, body) = text.split_once("\n\n").unwrap_or((&text, ""));
    let headers = head.lines().filter_map(|line| line.split_once(':'));
    let reply = Reply {
        status: head.lines().next().and_then(|status| status.parse().ok()).unwrap_or(200),
        headers: headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        body: body.to_owned(),
    };
    assert!(!reply.message().contains(text::is_unsafe));
    let (now, mut hold) = (jiff::Timestamp::constant(1_800_000_000, 0), Hold::default());
    let parsed = serde_json::from_str(body).unwrap_or_default();
    // A limit that is met is also heeded, which means that it ends within about an hour.
    assert_eq!(hold.note(&reply, &QueryError::all(&parsed), now), hold.until(now));
    let server = Addresses::new("git.test", None, None).ok();
    let followed = server.zip(reply.next_page()).and_then(|(server, link)| server.on_rest_server(link));
    assert!(followed.is_none_or(|url| url.starts_with("https://git.test/")));
}

/// A line each for the two addresses, a server and `NO_PROXY`.
fn github_settings(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.split('\n');
    let [rest, graphql, server, no_proxy] = [(); 4].map(|()| lines.next().unwrap_or_default());
    std::hint::black_box(forge::no_proxy::is_exempt(server, no_proxy));
    let set = |url: &str| (!url.is_empty()).then(|| url.to_owned());
    let Ok(addresses) = Addresses::new("git.test", set(rest), set(graphql)) else { return };
    // The token leaves the machine only over TLS, and only for its own host.
    for url in [&addresses.rest, &addresses.graphql] {
        let server = &authority(url).unwrap_or_default();
        let is_own = canonical_host(server).as_ref() == Some(&addresses.host);
        assert!(is_loopback(server) || (is_own && url.to_lowercase().starts_with("https://")), "{url}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutations_of_each_example_break_no_parser() {
        let mut random = fastrand::Rng::with_seed(1);
        for parser in &PARSERS {
            for _ in 0..200 {
                let mut input = parser.example.to_vec();
                for _ in 0..random.usize(..4) {
                    let start = random.usize(..=input.len());
                    let end = (start + random.usize(..6)).min(input.len());
                    let pieces: [&[u8]; 8] =
                        [b"", b"\n", b"\"", b"\xff", "é".as_bytes(), b"[", b"\0", b"9999999999999999999"];
                    input.splice(start..end, pieces[random.usize(..pieces.len())].iter().copied());
                }
                assert!(
                    std::panic::catch_unwind(|| (parser.run)(&input)).is_ok(),
                    "{}: {}",
                    parser.name,
                    input.escape_ascii()
                );
            }
        }
    }
}
