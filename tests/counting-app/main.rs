//! The soak's app, in a process of its own so that it can be killed. It writes down each call before it answers.
//!
//! Arguments: port, token, which way to report a lost session, and the file to write to. Each line of input is a new
//! token, or is empty to have it forget its sessions. It prints a line when it listens, and after each change.

use std::fs::File;
use std::io::{self, Write};

use footbridge_tests::{MockApp, Options};

/// The three ways in which real servers say that they do not know a session.
const LOST_SESSIONS: [(u16, i64, &str); 3] = [
    (404, -32600, "Session not found"),
    (400, -32000, "Bad Request: No valid session ID provided"),
    (200, -32600, "Missing or invalid Mcp-Session-Id"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [port, token, way, runs]: [String; 4] =
        std::env::args().skip(1).collect::<Vec<_>>().try_into().map_err(|_| "give four arguments")?;
    let lost_session = LOST_SESSIONS[way.parse::<usize>()? % LOST_SESSIONS.len()];
    let (port, token) = (port.parse()?, Some(&*token.leak()));
    let app = MockApp::closed(Options { port, token, lost_session, push: true, ..Options::default() });
    let runs = File::options().append(true).create(true).open(runs)?;
    app.tool("count", move |x| {
        let number = x.arguments()["number"].as_u64().expect("a number");
        (&runs).write_all(&number.to_le_bytes()).expect("the run is written down");
        if number.is_multiple_of(3) {
            x.open_stream();
        }
        x.text(&number.to_string());
    });
    app.start();
    println!();
    for line in io::stdin().lines() {
        match &*line?.leak() {
            "" => app.forget_sessions(),
            token => app.change(|options| options.token = Some(token)),
        }
        println!();
    }
    Ok(())
}
