//! One HTTP request, as the mock app received it.

use std::collections::BTreeMap;
use std::io::BufRead;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::meta_key;

#[derive(Clone, Debug)]
pub struct Request {
    pub verb: String,
    /// With its query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    /// As they were spelled.
    pub header_names: Vec<String>,
    pub body: String,
    /// The body as JSON, or null.
    pub message: Value,
}

impl Request {
    pub(super) fn read(wire: &mut impl BufRead) -> Option<Self> {
        let mut lines = wire.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let (verb, rest) = first.split_once(' ')?;
        let (header_names, headers): (Vec<String>, BTreeMap<_, _>) = lines
            .filter_map(|line| {
                let (name, value) = line.split_once(':')?;
                Some((name.to_owned(), (name.to_lowercase(), value.trim().to_owned())))
            })
            .collect();
        let mut body = vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
        wire.read_exact(&mut body).ok()?;
        let body = String::from_utf8(body).ok()?;
        let message = crate::client::parse(&body);
        Some(Self {
            verb: verb.to_owned(),
            path: rest.split(' ').next()?.to_owned(),
            headers,
            header_names,
            body,
            message,
        })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// A header with its `=?base64?…?=` wrapping, if any, taken off.
    pub fn decoded_header(&self, name: &str) -> Option<String> {
        let value = self.header(name)?;
        match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
            Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
            None => Some(value.to_owned()),
        }
    }

    /// The JSON-RPC method, or an empty string.
    pub fn method(&self) -> &str {
        self.message["method"].as_str().unwrap_or_default()
    }

    pub fn id(&self) -> &Value {
        &self.message["id"]
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    pub fn arguments(&self) -> &Value {
        &self.params()["arguments"]
    }

    /// One of the specification's own `_meta` fields, by its short name.
    pub fn meta(&self, name: &str) -> &Value {
        &self.params()["_meta"][meta_key(name)]
    }

    pub fn is_modern(&self) -> bool {
        !self.meta("protocolVersion").is_null()
    }
}
