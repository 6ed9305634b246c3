//! A thread that does slow writes in order, so that they delay no call. It starts when first needed.

use std::sync::OnceLock;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

type Chore = Box<dyn FnOnce() + Send>;

/// Past this the writes have stalled, and further ones are dropped.
const MAX_WAITING: usize = 512;

#[derive(Default)]
pub struct Worker(OnceLock<SyncSender<Chore>>);

impl Worker {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn later(&self, chore: impl FnOnce() + Send + 'static) {
        let queue = self.0.get_or_init(|| {
            let (queue, chores) = mpsc::sync_channel::<Chore>(MAX_WAITING);
            let _ = std::thread::Builder::new().spawn(move || chores.into_iter().for_each(|chore| chore()));
            queue
        });
        let _ = queue.try_send(Box::new(chore));
    }

    /// Blocks until what was handed over is done.
    pub fn flush(&self, timeout: Duration) {
        if self.0.get().is_some() {
            let (done, finished) = mpsc::channel::<()>();
            self.later(move || drop(done));
            let _ = finished.recv_timeout(timeout);
        }
    }
}
