//! A thread that does the bridge's disk writes in order, so that a slow disk delays no call.

use std::cell::OnceCell;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

type Job = Box<dyn FnOnce() + Send>;

/// Past this the disk has stalled, and writes are dropped.
const MAX_WAITING: usize = 64;

#[derive(Default)]
pub struct Worker(OnceCell<SyncSender<Job>>);

impl Worker {
    pub fn later(&self, job: impl FnOnce() + Send + 'static) {
        let queue = self.0.get_or_init(|| {
            let (queue, jobs) = mpsc::sync_channel::<Job>(MAX_WAITING);
            let _ = std::thread::Builder::new().spawn(move || jobs.into_iter().for_each(|job| job()));
            queue
        });
        let _ = queue.try_send(Box::new(job));
    }

    /// Blocks until what was handed over is done.
    pub fn flush(&self, timeout: Duration) {
        let (done, finished) = mpsc::channel::<()>();
        self.later(move || drop(done));
        let _ = finished.recv_timeout(timeout);
    }
}
