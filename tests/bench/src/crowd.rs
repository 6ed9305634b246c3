//! The other processes on a user's machine, which a bridge passes when it looks for the owner of a port.

use std::io::{self, PipeWriter};
use std::process::{Command, Stdio};

use footbridge_tests::Process;

/// All of them wait on one pipe, so they end even if the benchmark is killed.
pub struct Crowd {
    _pipe: PipeWriter,
    _processes: Vec<Process>,
}

impl Crowd {
    pub fn start(size: usize) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut cat = Command::new("cat");
        cat.stdin(reader).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { _pipe: writer, _processes: (0..size).map(|_| Process::spawn(&mut cat)).collect() })
    }
}
