//! The ways, right and wrong, in which the mock app can answer one request.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::ops::Deref;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Request, Shared};
use crate::{TIMEOUT, wait_for};

pub(super) trait Wire: Read + Write + Send {}
impl<T: Read + Write + Send> Wire for T {}

/// Write errors are ignored throughout: tests provoke broken connections.
pub struct Exchange<'a> {
    pub request: Request,
    pub(super) app: &'a Shared,
    pub(super) wire: &'a mut dyn Wire,
    pub(super) socket: &'a TcpStream,
    pub(super) streaming: bool,
    /// On the 2024 transport, messages go to the stream that was opened first.
    pub(super) detour: Option<Sender<String>>,
}

impl Deref for Exchange<'_> {
    type Target = Request;

    fn deref(&self) -> &Request {
        &self.request
    }
}

pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub(super) fn event_of(message: &Value) -> String {
    format!("event: message\ndata: {message}\n\n")
}

impl Exchange<'_> {
    /// Bytes straight onto the connection.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        let _ = self.wire.write_all(bytes.as_ref()).and_then(|()| self.wire.flush());
    }

    /// Any whole HTTP response.
    pub fn respond(&mut self, status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} \r\n{headers}Content-Length: {}\r\n\r\n", body.len());
        self.write([head.as_bytes(), body].concat());
    }

    pub fn status(&mut self, status: u16) {
        self.respond(status, &[], "");
    }

    pub fn json(&mut self, status: u16, body: impl AsRef<[u8]>) {
        self.respond(status, &[("Content-Type", "application/json")], body);
    }

    pub fn html(&mut self, status: u16, body: &str) {
        self.respond(status, &[("Content-Type", "text/html")], body);
    }

    /// `result` as the response to this request, in its era.
    pub fn envelope(&self, mut result: Value) -> Value {
        if self.is_modern() && result["resultType"].is_null() {
            result["resultType"] = json!("complete");
        }
        json!({"jsonrpc": "2.0", "id": self.id(), "result": result})
    }

    /// Answers on the stream if one was opened, else as JSON.
    pub fn result(&mut self, result: Value) {
        self.conclude(200, &self.envelope(result));
    }

    pub fn text(&mut self, text: &str) {
        self.result(text_result(text));
    }

    pub fn error(&mut self, status: u16, code: i64, message: &str) {
        self.error_object(status, json!({"code": code, "message": message}));
    }

    pub fn error_object(&mut self, status: u16, error: Value) {
        self.conclude(status, &json!({"jsonrpc": "2.0", "id": self.id(), "error": error}));
    }

    /// An error from the transport layer, which in the official SDKs has not read the id.
    pub fn refuse(&mut self, status: u16, code: i64, message: &str) {
        let id = if status == 200 { self.id() } else { &Value::Null };
        self.json(status, json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}).to_string());
    }

    fn conclude(&mut self, status: u16, message: &Value) {
        if self.streaming || self.detour.is_some() {
            self.event(message);
            self.end_stream();
        } else {
            self.json(status, message.to_string());
        }
    }

    pub fn open_stream(&mut self) {
        if self.detour.is_none() && !std::mem::replace(&mut self.streaming, true) {
            self.write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
        }
    }

    /// Part of an event stream, which is opened if need be.
    pub fn chunk(&mut self, bytes: impl AsRef<[u8]>) {
        let bytes = bytes.as_ref();
        if let Some(stream) = &self.detour {
            let _ = stream.send(String::from_utf8_lossy(bytes).into_owned());
        } else {
            self.open_stream();
            self.write([format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat());
        }
    }

    pub fn event(&mut self, message: &Value) {
        self.chunk(event_of(message));
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.event(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request of the app's own, as before 2026, and gives the whole reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = format!("question-{}", self.app.next_number());
        self.event(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        wait_for("the app's question is answered", || {
            let state = self.app.state();
            state.seen.iter().find(|seen| seen.method().is_empty() && *seen.id() == id).map(|seen| seen.message.clone())
        })
    }

    pub fn end_stream(&mut self) {
        if std::mem::take(&mut self.streaming) {
            self.write("0\r\n\r\n");
        }
    }

    /// Drops the connection, as a crash does.
    pub fn hang_up(&mut self) {
        self.streaming = false;
        let _ = self.socket.shutdown(Shutdown::Both);
    }

    /// Answers a proxy's `CONNECT` by joining the connection to a port on loopback.
    pub fn tunnel(&mut self, port: u16) {
        let (near, far) = (self.socket, TcpStream::connect(("127.0.0.1", port)).unwrap());
        self.write("HTTP/1.1 200 OK\r\n\r\n");
        let carry = |mut from: &TcpStream, mut to: &TcpStream| {
            let _ = std::io::copy(&mut from, &mut to);
            let _ = to.shutdown(Shutdown::Both);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| carry(near, &far));
            carry(&far, near);
        });
    }

    /// Says nothing more. True once the bridge has closed the connection, false if it never does.
    pub fn wait_for_close(&mut self) -> bool {
        let deadline = Instant::now() + TIMEOUT * 4;
        while Instant::now() < deadline {
            if self.closes_within(Duration::from_secs(1)) {
                return true;
            }
        }
        false
    }

    pub(super) fn closes_within(&mut self, time: Duration) -> bool {
        let _ = self.socket.set_read_timeout(Some(time));
        let read = self.wire.read(&mut [0]);
        let _ = self.socket.set_read_timeout(None);
        !read.is_err_and(|why| {
            matches!(why.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
        })
    }
}
