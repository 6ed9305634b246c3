//! An MCP endpoint on loopback that does as little as it can, so that the bridge is what gets timed.

use std::io::{self, BufRead, BufReader, IoSlice, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::thread;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::MIB;

const HELLO: &str = r#""result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"timed","version":"1"}}"#;
const TOOLS: &str = r#""result":{"tools":[{"name":"fill","inputSchema":{"type":"object"}}]}"#;
const NO_SUCH_METHOD: &str = r#""error":{"code":-32601,"message":"No such method"}"#;

static FILLER: LazyLock<String> = LazyLock::new(|| "x".repeat(64 * MIB));

#[derive(Deserialize)]
struct Request<'a> {
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Params {
    arguments: Fill,
}

/// The one tool answers with this many bytes, as JSON or as an event stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fill {
    bytes: usize,
    stream: bool,
}

pub fn start() -> io::Result<SocketAddr> {
    LazyLock::force(&FILLER);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || listener.incoming().flatten().for_each(|socket| drop(thread::spawn(|| converse(socket)))));
    Ok(address)
}

/// Reads the head of a request or a response: its first line and the length of its body.
pub fn read_head(wire: &mut impl BufRead) -> io::Result<(String, u64)> {
    let mut lines = wire.lines();
    let (first, mut length) = (lines.next().ok_or(io::ErrorKind::UnexpectedEof)??, 0);
    for line in lines {
        match line?.split_once(':') {
            None => break,
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse().map_err(io::Error::other)?;
            }
            Some(_) => {}
        }
    }
    Ok((first, length))
}

fn converse(socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let (mut wire, mut body) = (BufReader::new(&socket), Vec::new());
    loop {
        let (first, length) = read_head(&mut wire)?;
        body.clear();
        wire.by_ref().take(length).read_to_end(&mut body)?;
        match first.split(' ').take(2).collect::<Vec<_>>()[..] {
            ["POST", "/mcp"] => answer(&socket, serde_json::from_slice(&body)?)?,
            [_, "/mcp"] => respond(&socket, 405, "text/plain", &[])?,
            _ => respond(&socket, 404, "text/plain", &[])?,
        }
    }
}

fn answer(socket: &TcpStream, Request { id, method, params }: Request) -> io::Result<()> {
    let Some(id) = id else { return respond(socket, 202, "text/plain", &[]) };
    let Fill { bytes, stream } = params.arguments;
    let [start, middle, end] = match method {
        "initialize" => [HELLO, "", ""],
        "tools/list" => [TOOLS, "", ""],
        "tools/call" => [r#""result":{"content":[{"type":"text","text":""#, &FILLER[..bytes], r#""}]}"#],
        _ => [NO_SUCH_METHOD, "", ""],
    };
    let (kind, before, after) =
        if stream { ("text/event-stream", "data: ", "\n\n") } else { ("application/json", "", "") };
    respond(socket, 200, kind, &[before, r#"{"jsonrpc":"2.0","id":"#, id.get(), ",", start, middle, end, "}", after])
}

fn respond(mut socket: &TcpStream, status: u16, kind: &str, body: &[&str]) -> io::Result<()> {
    let length: usize = body.iter().map(|part| part.len()).sum();
    let head = format!("HTTP/1.1 {status} \r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n\r\n");
    let mut parts: Vec<IoSlice> = [&*head].iter().chain(body).map(|part| IoSlice::new(part.as_bytes())).collect();
    let mut unsent = &mut parts[..];
    while !unsent.is_empty() {
        let sent = socket.write_vectored(unsent)?;
        IoSlice::advance_slices(&mut unsent, sent);
    }
    Ok(())
}
