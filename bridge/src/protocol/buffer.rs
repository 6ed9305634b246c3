//! Collecting one message within the size limit.

use bytes::Bytes;

use super::malformed::{Flaw, MAX_MESSAGE_BYTES, Malformed, Skim};

/// A message arriving in pieces. Past the limit the pieces are skimmed and dropped.
#[derive(Default)]
pub struct MessageBuffer {
    bytes: Vec<u8>,
    overflow: Option<Box<Skim>>,
}

impl MessageBuffer {
    pub fn expecting(size: usize) -> Self {
        Self { bytes: Vec::with_capacity(size.min(MAX_MESSAGE_BYTES)), overflow: None }
    }

    pub fn push(&mut self, piece: &[u8]) {
        if self.overflow.is_none() && self.bytes.len() + piece.len() > MAX_MESSAGE_BYTES {
            self.overflow = Some(Box::new(Skim::of(&std::mem::take(&mut self.bytes))));
        }
        match &mut self.overflow {
            Some(skim) => skim.feed(piece),
            None => self.bytes.extend_from_slice(piece),
        }
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflow.is_some()
    }

    /// Hands the message over and starts on the next.
    pub fn take(&mut self) -> Result<Bytes, Malformed> {
        let Self { bytes, overflow } = std::mem::take(self);
        overflow.map_or(Ok(bytes.into()), |skim| Err(skim.malformed(Flaw::TooLarge)))
    }
}
