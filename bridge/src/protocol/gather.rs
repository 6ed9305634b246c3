//! Collecting one message within the size limit, and making out what can be of one that breaks a limit.

use bytes::Bytes;

use super::json::Raw;
use super::message::{Flaw, Malformed};

pub const MOST_MESSAGE_BYTES: usize = 64 << 20;
pub const MOST_NESTING: usize = 512;
const MOST_ID_BYTES: usize = 1024;

/// A message arriving in pieces. Past the limit the pieces are skimmed and dropped.
#[derive(Default)]
pub struct Gather {
    bytes: Vec<u8>,
    overflow: Option<Box<Skim>>,
}

impl Gather {
    pub fn expecting(size: usize) -> Self {
        Self { bytes: Vec::with_capacity(size.min(MOST_MESSAGE_BYTES)), overflow: None }
    }

    pub fn push(&mut self, piece: &[u8]) {
        if self.overflow.is_none() && self.bytes.len() + piece.len() > MOST_MESSAGE_BYTES {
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

pub fn is_too_deep(json: &[u8]) -> bool {
    // Counting brackets is far quicker than following strings, and nearly always settles it.
    memchr::memchr2_iter(b'[', b'{', json).nth(MOST_NESTING).is_some() && Skim::of(json).deepest > MOST_NESTING
}

/// Follows JSON's brackets and strings in constant memory, to find the id that an error should be sent to.
#[derive(Default)]
pub struct Skim {
    depth: usize,
    deepest: usize,
    in_string: bool,
    after_backslash: bool,
    /// The start of the top-level member being read.
    member: Vec<u8>,
    id: Option<Raw>,
    has_method: bool,
}

impl Skim {
    pub fn of(json: &[u8]) -> Self {
        let mut skim = Self::default();
        skim.feed(json);
        skim
    }

    pub fn malformed(mut self, flaw: Flaw) -> Malformed {
        self.end_member();
        Malformed { id: self.id, is_request: self.has_method, flaw }
    }

    fn feed(&mut self, mut rest: &[u8]) {
        while let Some(&byte) = rest.first() {
            let mut length = 1;
            if self.after_backslash {
                self.after_backslash = false;
            } else if self.in_string {
                match byte {
                    b'"' => self.in_string = false,
                    b'\\' => self.after_backslash = true,
                    _ => length = memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len()),
                }
            } else if self.is_separator(byte) {
                self.end_member();
                rest = &rest[1..];
                continue;
            }
            if self.depth == 1 {
                let room = MOST_ID_BYTES.saturating_sub(self.member.len());
                self.member.extend_from_slice(&rest[..length.min(room)]);
            }
            rest = &rest[length..];
        }
    }

    /// Takes a byte outside any string, and tells whether it lies between top-level members.
    fn is_separator(&mut self, byte: u8) -> bool {
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => {
                self.depth += 1;
                self.deepest = self.deepest.max(self.depth);
                return self.depth == 1;
            }
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0;
            }
            b',' => return self.depth == 1,
            _ => {}
        }
        false
    }

    fn end_member(&mut self) {
        let member = self.member.trim_ascii();
        self.has_method |= member.starts_with(br#""method""#);
        if member.starts_with(br#""id""#) {
            let object = super::json::Object::parse(&[b"{", member, b"}"].concat().into());
            self.id = object.ok().and_then(|mut object| object.remove("id")).filter(super::message::is_valid_id);
        }
        self.member.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_found_wherever_it_stands_and_however_the_message_is_cut_up() {
        let json = br#"{"method":"m","params":{"id":1,"text":"\"id\":2,}\\"}, "id" : "a,\"b"}"#;
        for size in 1..json.len() {
            let mut skim = Skim::default();
            json.chunks(size).for_each(|piece| skim.feed(piece));
            let malformed = skim.malformed(Flaw::TooLarge);
            assert_eq!((malformed.id, malformed.is_request), (Some(Raw::of("a,\"b")), true));
        }
    }

    #[test]
    fn brackets_in_strings_are_not_nesting() {
        assert!(!is_too_deep(format!(r#"{{"a":"{}"}}"#, "[".repeat(9999)).as_bytes()));
        assert!(!is_too_deep("[".repeat(MOST_NESTING).as_bytes()));
        assert!(is_too_deep("[".repeat(MOST_NESTING + 1).as_bytes()));
    }
}
