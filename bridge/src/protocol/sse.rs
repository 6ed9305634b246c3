//! Server-sent events, parsed as they arrive. No line is buffered, so the size limit holds for any input.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::buffer::MessageBuffer;
use super::malformed::Malformed;

const MAX_NAME_BYTES: usize = 16;
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Debug, PartialEq)]
pub struct SseEvent {
    /// Empty for an ordinary message.
    pub name: String,
    pub data: Result<Bytes, Malformed>,
}

/// Where a stream had got to, for taking it up again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResumePoint {
    pub last_id: Option<Vec<u8>>,
    pub retry: Option<Duration>,
}

#[derive(Default)]
pub struct SseParser {
    pub resume_point: ResumePoint,
    pub events: VecDeque<SseEvent>,
    place: Place,
    after_return: bool,
    field: Vec<u8>,
    value: Vec<u8>,
    name: String,
    id: Option<Vec<u8>>,
    data: Option<MessageBuffer>,
}

#[derive(Default, PartialEq)]
enum Place {
    #[default]
    Field,
    AfterColon,
    Value,
}

impl SseParser {
    pub fn feed(&mut self, mut rest: &[u8]) {
        while !rest.is_empty() {
            if std::mem::take(&mut self.after_return) && rest[0] == b'\n' {
                rest = &rest[1..];
                continue;
            }
            let Some(end) = memchr::memchr2(b'\n', b'\r', rest) else { return self.extend_line(rest) };
            self.extend_line(&rest[..end]);
            self.end_line();
            self.after_return = rest[end] == b'\r';
            rest = &rest[end + 1..];
        }
    }

    /// Some apps end their stream without the blank line. What they sent is offered, but not resumed from: it may be cut.
    pub fn finish(&mut self) {
        self.id = None;
        self.end_event();
    }

    pub fn has_overflowed(&self) -> bool {
        self.data.as_ref().is_some_and(MessageBuffer::has_overflowed)
    }

    /// How much of an unfinished event is in memory.
    pub fn held_bytes(&self) -> usize {
        self.data.as_ref().map_or(0, MessageBuffer::held_bytes)
    }

    fn extend_line(&mut self, mut piece: &[u8]) {
        if self.place == Place::Field {
            let colon = memchr::memchr(b':', piece);
            extend_up_to(&mut self.field, &piece[..colon.unwrap_or(piece.len())], MAX_NAME_BYTES);
            let Some(colon) = colon else { return };
            piece = &piece[colon + 1..];
            self.place = Place::AfterColon;
            if self.field() == b"data" {
                match &mut self.data {
                    Some(data) => data.push(b"\n"),
                    None => self.data = Some(MessageBuffer::default()),
                }
            }
        }
        if self.place == Place::AfterColon && !piece.is_empty() {
            piece = piece.strip_prefix(b" ").unwrap_or(piece);
            self.place = Place::Value;
        }
        match (self.field() == b"data", &mut self.data) {
            (true, Some(data)) => data.push(piece),
            _ => extend_up_to(&mut self.value, piece, MAX_VALUE_BYTES),
        }
    }

    fn end_line(&mut self) {
        let value = std::mem::take(&mut self.value);
        match self.field() {
            b"" if self.place == Place::Field => self.end_event(),
            b"event" => self.name = String::from_utf8_lossy(&value).into_owned(),
            b"id" => self.id = Some(value),
            b"retry" => {
                let milliseconds = str::from_utf8(&value).ok().and_then(|digits| digits.parse().ok());
                self.resume_point.retry = milliseconds.map(Duration::from_millis).or(self.resume_point.retry);
            }
            _ => {}
        }
        self.field.clear();
        self.place = Place::Field;
    }

    fn end_event(&mut self) {
        if let Some(id) = self.id.take() {
            self.resume_point.last_id = Some(id).filter(|id| !id.is_empty());
        }
        let name = std::mem::take(&mut self.name);
        self.events.extend(self.data.take().map(|mut data| SseEvent { name, data: data.take() }));
    }

    fn field(&self) -> &[u8] {
        self.field.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.field)
    }
}

fn extend_up_to(buffer: &mut Vec<u8>, piece: &[u8], max: usize) {
    buffer.extend_from_slice(&piece[..piece.len().min(max - buffer.len())]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_however_the_stream_is_cut_up() {
        let stream = "\u{feff}data: é\r\ndata:  b\r\n: note\r\nid: 7\r\n\r\nretry: 250\revent: endpoint\rdata:/x\r\rid: 8\ndata: cut";
        for size in 1..stream.len() {
            let mut parser = SseParser::default();
            stream.as_bytes().chunks(size).for_each(|piece| parser.feed(piece));
            parser.finish();
            let event = |name: &str, data: &'static str| SseEvent { name: name.into(), data: Ok(data.into()) };
            assert_eq!(parser.events, [event("", "é\n b"), event("endpoint", "/x"), event("", "cut")]);
            assert_eq!(
                parser.resume_point,
                ResumePoint { last_id: Some("7".into()), retry: Some(Duration::from_millis(250)) }
            );
        }
    }
}
