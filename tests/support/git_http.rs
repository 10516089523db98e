//! A git host on loopback: `git http-backend` behind a small server that can be slow, fail or vanish.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use crate::support::Sandbox;

#[derive(Default)]
pub struct Conditions {
    /// Added to every request.
    pub delay_ms: AtomicU64,
    /// Connections are closed unanswered.
    pub is_down: AtomicBool,
    /// So many pushes land, and are then answered with 502.
    pub garbled_pushes: AtomicUsize,
    /// So many pushes are answered with 502 before they begin.
    pub dropped_pushes: AtomicUsize,
    /// Pushing is answered with 403.
    pub is_read_only: AtomicBool,
    /// Requests without exactly one `X-Team: secret` header are answered with 401.
    pub needs_header: AtomicBool,
    /// Requests without the user `tester` and the password `secret` are answered with 401.
    pub needs_password: AtomicBool,
    /// Pushing is answered with 401, whatever the password.
    pub refuses_password_for_pushes: AtomicBool,
    /// Pushing is answered with 429.
    pub limits_pushes: AtomicBool,
    /// Fetches of objects are answered with 503, though refs are listed.
    pub fails_fetches: AtomicBool,
    pub refused_requests: AtomicUsize,
    pub requests: AtomicUsize,
    pub pushes: AtomicUsize,
}

pub struct GitHost {
    /// Of the sandbox's `origin.git`.
    pub url: String,
    pub conditions: Arc<Conditions>,
}

impl GitHost {
    pub fn serve(sandbox: &Sandbox) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/origin.git", listener.local_addr().unwrap());
        let conditions = Arc::new(Conditions::default());
        let template = sandbox.command("", "git");
        let mut env: Vec<_> = template
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
            .collect();
        env.push(("GIT_PROJECT_ROOT".into(), sandbox.root.clone().into()));
        let (shared, git) = (conditions.clone(), sandbox.root.join(".home/bin/git"));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let mut backend = std::process::Command::new(&git);
                backend.arg("http-backend").env_clear().envs(env.clone());
                let conditions = shared.clone();
                // A client that is killed in mid-request is no fault of the server's.
                std::thread::spawn(move || drop(answer(stream, backend, &conditions)));
            }
        });
        Self { url, conditions }
    }
}

fn answer(
    mut stream: TcpStream,
    mut backend: std::process::Command,
    conditions: &Conditions,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let values = |name: &'static str| {
        head.iter()
            .filter_map(|line| line.split_once(": "))
            .filter(move |(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    };
    let header = |name| values(name).next().unwrap_or_default();
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body)?;
    if header("transfer-encoding") == "chunked" {
        body = read_chunks(&mut reader)?;
    }
    let mut request = head.first().map_or("", String::as_str).split(' ');
    let (method, target) = (request.next().unwrap_or_default(), request.next().unwrap_or_default());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    conditions.requests.fetch_add(1, SeqCst);
    if conditions.is_down.load(SeqCst) {
        return Ok(());
    }
    std::thread::sleep(Duration::from_millis(conditions.delay_ms.load(SeqCst)));
    let mut reply = |status: &str, headers: &str, body: &[u8]| {
        let head = format!(
            "HTTP/1.1 {status}\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
            body.len()
        );
        stream.write_all(&[head.as_bytes(), body].concat())
    };
    let is_unauthorised = conditions.needs_header.load(SeqCst) && values("x-team").ne(["secret"])
        || conditions.needs_password.load(SeqCst) && header("authorization") != "Basic dGVzdGVyOnNlY3JldA=="
        || conditions.refuses_password_for_pushes.load(SeqCst) && target.ends_with("git-receive-pack");
    if is_unauthorised {
        return reply("401 Unauthorized", "WWW-Authenticate: Basic realm=\"git\"\r\n", b"");
    }
    if target.ends_with("git-receive-pack")
        && conditions.dropped_pushes.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok()
    {
        return reply("502 Bad Gateway", "", b"");
    }
    if conditions.limits_pushes.load(SeqCst) && target.ends_with("git-receive-pack") {
        conditions.refused_requests.fetch_add(1, SeqCst);
        return reply("429 Too Many Requests", "", b"");
    }
    if conditions.fails_fetches.load(SeqCst) && String::from_utf8_lossy(&body).contains("command=fetch") {
        return reply("503 Service Unavailable", "", b"");
    }
    if conditions.is_read_only.load(SeqCst) && target.ends_with("git-receive-pack") {
        return reply("403 Forbidden", "", b"");
    }
    backend.envs([
        ("REQUEST_METHOD", method),
        ("PATH_INFO", path),
        ("QUERY_STRING", query),
        ("GIT_HTTP_EXPORT_ALL", "1"),
    ]);
    backend.envs([
        ("CONTENT_TYPE", header("content-type")),
        ("HTTP_CONTENT_ENCODING", header("content-encoding")),
    ]);
    backend.envs([
        ("GIT_PROTOCOL", header("git-protocol")),
        ("REMOTE_USER", "tester"),
        ("CONTENT_LENGTH", &body.len().to_string()),
    ]);
    let mut child = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&body));
    let output = child.wait_with_output()?.stdout;
    if path.ends_with("/git-receive-pack") {
        conditions.pushes.fetch_add(1, SeqCst);
        if conditions.garbled_pushes.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
            return reply("502 Bad Gateway", "", b"");
        }
    }
    let end = output.windows(4).position(|window| window == b"\r\n\r\n").ok_or(io::ErrorKind::InvalidData)?;
    let headers = String::from_utf8_lossy(&output[..end + 2]);
    let status = headers.lines().find_map(|line| line.strip_prefix("Status: ")).unwrap_or("200 OK");
    reply(status, &headers, &output[end + 4..])
}

fn read_chunks(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let mut line = String::new();
        reader.read_line(&mut line)?;
        let size = usize::from_str_radix(line.trim(), 16).map_err(io::Error::other)?;
        let mut chunk = vec![0; size + 2];
        reader.read_exact(&mut chunk)?;
        body.extend(&chunk[..size]);
        if size == 0 {
            return Ok(body);
        }
    }
}
