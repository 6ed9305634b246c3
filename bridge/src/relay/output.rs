//! The only way to standard output: whole messages, a line each.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;

use bytes::Bytes;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Notify;

use crate::protocol::message::Message;
use crate::system::memory::FROM_APP;

/// Below this, copying a payload costs less than a write of its own.
const LARGE_PAYLOAD: usize = 64 * 1024;
/// Above this backlog the app is not read, so a client that stops reading does not fill the memory.
const HIGH_WATER: usize = 4 << 20;

#[derive(Default)]
pub struct Output {
    pieces: RefCell<VecDeque<Bytes>>,
    /// What follows `pieces`; small messages collect here and go out in one write.
    tail: RefCell<Vec<u8>>,
    unwritten: Cell<usize>,
    filled: Notify,
    drained: Notify,
}

impl Output {
    pub fn send(&self, message: &Message) {
        let (head, payload) = message.parts();
        let payload = on_one_line(payload);
        self.unwritten.update(|unwritten| unwritten + head.len() + payload.len() + 2);
        let mut tail = self.tail.borrow_mut();
        tail.extend_from_slice(&head);
        if payload.len() < LARGE_PAYLOAD {
            tail.extend_from_slice(&payload);
        } else {
            self.pieces.borrow_mut().extend([std::mem::take(&mut *tail).into(), FROM_APP.count(payload)]);
        }
        tail.extend_from_slice(b"}\n");
        self.filled.notify_one();
    }

    pub async fn has_room(&self) {
        self.down_to(HIGH_WATER).await;
    }

    pub async fn is_written(&self) {
        self.down_to(0).await;
    }

    /// Writes until the client stops taking it.
    pub async fn write_to(&self, mut sink: impl AsyncWrite + Unpin) -> io::Result<()> {
        loop {
            let piece = self.pieces.borrow_mut().pop_front().unwrap_or_else(|| self.tail.take().into());
            if piece.is_empty() {
                self.filled.notified().await;
                continue;
            }
            sink.write_all(&piece).await?;
            sink.flush().await?;
            self.unwritten.update(|unwritten| unwritten - piece.len());
            self.drained.notify_waiters();
        }
    }

    async fn down_to(&self, bytes: usize) {
        while self.unwritten.get() > bytes {
            self.drained.notified().await;
        }
    }
}

/// In valid JSON a raw line break can only be white space between values.
fn on_one_line(json: Bytes) -> Bytes {
    if memchr::memchr2(b'\n', b'\r', &json).is_none() {
        return json;
    }
    let mut line = Vec::from(json);
    line.retain(|byte| !matches!(byte, b'\n' | b'\r'));
    line.into()
}
