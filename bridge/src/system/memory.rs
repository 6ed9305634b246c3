//! The memory budget that messages share. One that does not fit is not read on until there is room.

use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use tokio::sync::{Mutex, Notify};

/// Smaller messages are bounded by their number.
pub const COUNTED_MESSAGE_BYTES: usize = 2 << 10;
/// A message that has grown to this size waits for room before any more of it is read.
pub const LARGE_MESSAGE_BYTES: usize = 128 << 10;

// A part for each direction, so that requests cannot take the room that their own answers need.
pub static FROM_APP: Budget = Budget::new(256 << 20);
pub static FROM_CLIENT: Budget = Budget::new(128 << 20);

pub struct Budget {
    max_bytes: usize,
    used: AtomicUsize,
    queue: Mutex<()>,
    freed: Notify,
}

/// Part of a budget, given back when this is dropped.
pub struct Reservation(&'static Budget, usize);

struct Counted {
    bytes: Bytes,
    _reservation: Reservation,
}

impl Budget {
    const fn new(max_bytes: usize) -> Self {
        Self { max_bytes, used: AtomicUsize::new(0), queue: Mutex::const_new(()), freed: Notify::const_new() }
    }

    /// Waits its turn for room to read a message of up to this size.
    pub async fn reserve(&'static self, bytes: usize) -> Reservation {
        let _turn = self.queue.lock().await;
        while self.used.load(Ordering::Relaxed) + bytes > self.max_bytes {
            self.freed.notified().await;
        }
        self.take(bytes)
    }

    /// Counts a message that is in memory already, for as long as any slice of it is kept.
    pub fn count(&'static self, bytes: Bytes) -> Bytes {
        if bytes.len() < COUNTED_MESSAGE_BYTES {
            return bytes;
        }
        Bytes::from_owner(Counted { _reservation: self.take(bytes.len()), bytes })
    }

    fn take(&'static self, bytes: usize) -> Reservation {
        self.used.fetch_add(bytes, Ordering::Relaxed);
        Reservation(self, bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.used.fetch_sub(self.1, Ordering::Relaxed);
        self.0.freed.notify_one();
    }
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_message_holds_its_room_until_its_last_slice_is_dropped() {
        static BUDGET: Budget = Budget::new(3 * LARGE_MESSAGE_BYTES);
        let slice = BUDGET.count(vec![0; 2 * LARGE_MESSAGE_BYTES].into()).slice(..1);
        assert!(BUDGET.reserve(LARGE_MESSAGE_BYTES).now_or_never().is_some());
        let mut waiting = Box::pin(BUDGET.reserve(2 * LARGE_MESSAGE_BYTES));
        assert!((&mut waiting).now_or_never().is_none());
        assert!(BUDGET.reserve(1).now_or_never().is_none(), "it went ahead of its turn");
        drop(slice);
        assert!(waiting.now_or_never().is_some());
    }
}
