//! Warnings on standard error, which clients keep in their logs.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};

const MAX_WAITING: usize = 64;

pub fn start() {
    tracing_subscriber::fmt().with_writer(|| Lossy).with_max_level(tracing::Level::WARN).with_target(false).init();
}

/// Writes from a thread of its own, and drops lines rather than wait: some clients never read the stream.
struct Lossy;

impl Write for Lossy {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        static QUEUE: OnceLock<SyncSender<Vec<u8>>> = OnceLock::new();
        let queue = QUEUE.get_or_init(|| {
            let (queue, lines) = sync_channel::<Vec<u8>>(MAX_WAITING);
            let _ = std::thread::Builder::new()
                .spawn(move || lines.iter().try_for_each(|line| io::stderr().write_all(&line)));
            queue
        });
        let _ = queue.try_send(line.to_vec());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
