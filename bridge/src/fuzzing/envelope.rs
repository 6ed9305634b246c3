//! Any bytes as a line and as an event stream.

use bytes::Bytes;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::protocol::message::{Message, parse};
use crate::protocol::sse::SseParser;

pub fn check(input: &[u8]) {
    for parsed in parse(&Bytes::copy_from_slice(input)) {
        let message =
            parsed.unwrap_or_else(|flawed| Message::Response { id: flawed.id.clone(), reply: Err(flawed.error()) });
        let line = message.to_bytes();
        assert_json(&line);
        assert_eq!(parse(&line), [Ok(message.clone())]);
        agrees_with_a_full_parse(input, &message);
    }
    let piece = input.len() % 7 + 1;
    let (whole, pieces) = (stream(input, usize::MAX), stream(input, piece));
    assert_eq!((whole.events, whole.resume_point), (pieces.events, pieces.resume_point));
}

pub fn assert_json(bytes: &[u8]) {
    let text = str::from_utf8(bytes).expect("output is UTF-8");
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok(), "not JSON: {text}");
}

fn agrees_with_a_full_parse(input: &[u8], message: &Message) {
    if let (Ok(Value::Object(full)), Message::Request { id, method, params }) = (serde_json::from_slice(input), message)
    {
        assert_eq!((id.parse().as_ref(), Some(method.as_str())), (full.get("id"), full["method"].as_str()));
        let params: Option<Value> = params.as_ref().and_then(|params| params.parse());
        assert_eq!(params.as_ref(), full.get("params").filter(|params| !params.is_null()));
    }
}

fn stream(input: &[u8], piece: usize) -> SseParser {
    let mut parser = SseParser::default();
    input.chunks(piece).for_each(|piece| parser.feed(piece));
    parser.finish();
    parser
}
