//! Stdin and stdout as rmcp has them, with two things added: word of the input's end, so that a long call does not
//! outlast its client, and an answer to a line that is not JSON, which rmcp drops in silence.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::{AsyncRwTransport, DEFAULT_MAX_LINE_LENGTH};
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncRead, ReadBuf, Stdin, Stdout};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Input, Stdout>,
    unparsed: mpsc::UnboundedReceiver<String>,
    /// Tasks of their own, since `receive` may be dropped at any moment.
    answers: JoinSet<io::Result<()>>,
}

impl Stdio {
    /// The second says when stdin has closed.
    pub fn open() -> (Self, watch::Receiver<bool>) {
        let ((closed, has_closed), (errors, unparsed)) = (watch::channel(false), mpsc::unbounded_channel());
        let input = Input { stdin: tokio::io::stdin(), line: Vec::new(), errors, closed };
        let inner = AsyncRwTransport::new_server(input, tokio::io::stdout());
        (Self { inner, unparsed, answers: JoinSet::new() }, has_closed)
    }

    fn answer(&mut self, cause: String) {
        while self.answers.try_join_next().is_some() {}
        let error = ErrorData::parse_error(format!("the line is not JSON: {cause}"), None);
        self.answers.spawn(self.inner.send(TxJsonRpcMessage::<RoleServer>::error(error, None)));
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = loop {
            tokio::select! {
                Some(cause) = self.unparsed.recv() => self.answer(cause),
                message = self.inner.receive() => break message,
            }
        };
        while let Ok(cause) = self.unparsed.try_recv() {
            self.answer(cause);
        }
        while message.is_none() && self.answers.join_next().await.is_some() {}
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

struct Input {
    stdin: Stdin,
    line: Vec<u8>,
    errors: mpsc::UnboundedSender<String>,
    closed: watch::Sender<bool>,
}

impl Input {
    fn inspect(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            // rmcp itself answers a request that is too long.
            if self.line.len() <= DEFAULT_MAX_LINE_LENGTH {
                self.line.extend(part);
            }
            if part.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                let json = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
                if line.len() <= DEFAULT_MAX_LINE_LENGTH
                    && !json.is_empty()
                    && let Err(error) = serde_json::from_slice::<serde_json::Value>(json)
                {
                    let _ = self.errors.send(error.to_string());
                }
            }
        }
    }
}

impl AsyncRead for Input {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let (room, before) = (buffer.remaining(), buffer.filled().len());
        let outcome = ready!(Pin::new(&mut self.stdin).poll_read(task, buffer));
        self.inspect(&buffer.filled()[before..]);
        if room > 0 && buffer.remaining() == room {
            self.closed.send_replace(true);
        }
        Poll::Ready(outcome)
    }
}
