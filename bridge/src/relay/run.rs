//! The life of the process: reading the client, keeping watch, and leaving cleanly.

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::spawn_local;
use tokio::time::{sleep, timeout};

use super::stdio::{self, Borrowed};
use super::{Config, Relay};
use crate::protocol::buffer::MessageBuffer;
use crate::protocol::message;
use crate::system::process::{self, Parent};

/// How often the settings, an absent app and the client itself are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(500);
/// For requests that were piped in before the input ended.
const FINISHING_TIME: Duration = Duration::from_millis(1500);
/// For each step of leaving. Claude Code kills a server half a second after interrupting it.
const PARTING_TIME: Duration = Duration::from_millis(200);
/// For a client that is still reading a large last answer.
const WRITING_TIME: Duration = Duration::from_secs(5);

/// Serves the client on standard input and output until it leaves. Returns whether the app was ever reached.
pub async fn serve(config: Config) -> bool {
    process::allow_many_open_files();
    process::survive_file_size_limits();
    let interrupted = process::interrupted();
    let relay = Relay::new(config);
    let (_borrowed, stdio) = Borrowed::take();
    let writer = spawn_local(relay.output.write_to(stdio.output));
    let watcher = spawn_local(keep_watch(relay, Parent::current()));
    let reader = spawn_local(async move {
        read_messages(relay, stdio.input).await;
        let _ = timeout(FINISHING_TIME, relay.calls.none_waiting()).await;
        relay.give_up_on_calls();
        let _ = timeout(WRITING_TIME, relay.output.is_written()).await;
    });
    let stoppable = [reader.abort_handle(), watcher.abort_handle()];
    tokio::select! {
        _ = reader => {}
        _ = writer => {}
        _ = watcher => {}
        () = interrupted => {}
    }
    stoppable.iter().for_each(|task| task.abort());
    relay.give_up_on_calls();
    let _ = timeout(PARTING_TIME, async { tokio::join!(relay.end_session(), relay.output.is_written()) }).await;
    relay.withdraw_presence();
    relay.recorder.flush(PARTING_TIME);
    relay.worker.flush(PARTING_TIME);
    relay.link.has_connected()
}

async fn read_messages(relay: &'static Relay, mut input: impl AsyncRead + Unpin) {
    let mut line = MessageBuffer::default();
    let take = |line: &mut MessageBuffer| match line.take() {
        Ok(text) => message::parse(&text).into_iter().for_each(|message| relay.receive(message)),
        Err(malformed) => relay.receive(Err(malformed)),
    };
    let mut chunk = Vec::with_capacity(64 * 1024);
    while input.read_buf(&mut chunk).await.is_ok_and(|count| count > 0) {
        let mut rest = &chunk[..];
        while let Some(end) = memchr::memchr(b'\n', rest) {
            line.push(&rest[..end]);
            take(&mut line);
            rest = &rest[end + 1..];
        }
        line.push(rest);
        // The requests just read go out before the next read finds that there is nothing more.
        if chunk.ends_with(b"\n") {
            tokio::task::yield_now().await;
        }
        chunk.clear();
    }
    take(&mut line);
}

/// Returns when the client is gone.
async fn keep_watch(relay: &'static Relay, parent: Parent) {
    loop {
        sleep(WATCH_INTERVAL).await;
        if parent.has_exited() || stdio::is_output_closed() {
            return;
        }
        relay.look_for_the_app();
    }
}
