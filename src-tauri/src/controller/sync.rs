//! What the controller's threads share.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Asks for a refresh. Many requests at once make one.
#[derive(Clone)]
pub struct Waker(SyncSender<()>);

impl Waker {
    pub fn new() -> (Self, Receiver<()>) {
        let (sender, wakes) = mpsc::sync_channel(1);
        (Self(sender), wakes)
    }

    pub fn wake(&self) {
        let _ = self.0.try_send(());
    }
}

/// Nothing here is left half-changed by a panic, so a poisoned lock is as good as any.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
