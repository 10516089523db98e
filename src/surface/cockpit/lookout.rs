//! Looks at the repository for the pages. One thread asks the remote, so no page ever waits for it.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::domain::policy::Policy;
use crate::host::remote::AskOutcome;
use crate::surface::guarded;
use crate::verbs::look::{self, Comparison, ProjectView};
use crate::verbs::{Call, Surface};

pub type Seen = Arc<Result<ProjectView, String>>;

pub struct Lookout {
    post: Arc<Post>,
    visits: SyncSender<()>,
    /// The newest look, and when it began.
    last: Mutex<Option<(Instant, Seen)>>,
}

struct Post {
    dir: Option<PathBuf>,
    offline: bool,
    /// The last answer, and until when it counts as the current one.
    answer: Mutex<Option<(AskOutcome, Instant)>>,
    comparison: Mutex<Option<Arc<Comparison>>>,
}

impl Lookout {
    pub fn start(dir: Option<PathBuf>, offline: bool) -> std::io::Result<Self> {
        let post = Arc::new(Post { dir, offline, answer: Mutex::default(), comparison: Mutex::default() });
        let (visits, visited) = mpsc::sync_channel(1);
        let asker = post.clone();
        std::thread::Builder::new().spawn(move || asker.keep_asking(&visited))?;
        Ok(Self { post, visits, last: Mutex::default() })
    }

    /// A look that began no earlier than `arrived`. Requests that queue up behind one look share the next.
    pub fn look(&self, arrived: Instant) -> Seen {
        let _ = self.visits.try_send(());
        let mut last = locked(&self.last);
        if let Some((_, seen)) = last.as_ref().filter(|(began, _)| *began >= arrived) {
            return seen.clone();
        }
        let began = Instant::now();
        let answer = locked(&self.post.answer).filter(|(_, until)| began < *until).map(|(answer, _)| answer);
        let comparison = locked(&self.post.comparison).clone();
        let look = guarded(|| ProjectView::at_checkout(&self.post.call(), answer, comparison));
        let seen = Arc::new(look.map_err(|error| format!("{error:#}")));
        *last = Some((began, seen.clone()));
        seen
    }
}

impl Post {
    /// A call remembers git's configuration, so each look has a new one.
    fn call(&self) -> Call {
        let mut call = Call::new(Surface::Cockpit, self.dir.clone());
        call.offline = self.offline;
        call
    }

    /// Asks and compares at the start, and then at most once a poll, for as long as somebody looks.
    fn keep_asking(&self, visited: &Receiver<()>) {
        loop {
            // Whatever keeps us from asking keeps the next look from seeing, and the page then says so.
            let asked = guarded(|| look::ask(&self.call())).ok();
            let poll = asked.as_ref().map_or(Policy::default().awaiting.poll, |asked| asked.poll);
            *locked(&self.answer) =
                asked.and_then(|asked| Some((asked.answer?, Instant::now() + poll + asked.patience)));
            let comparison = guarded(|| look::compare(&self.call())).ok();
            *locked(&self.comparison) = comparison.map(Arc::new);
            std::thread::sleep(poll);
            if visited.recv().is_err() {
                return;
            }
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
