//! Standard input and output, without a thread in between where the system allows it.

use std::pin::Pin;

use tokio::io::{AsyncRead, AsyncWrite};

pub struct Stdio {
    pub input: Pin<Box<dyn AsyncRead>>,
    pub output: Pin<Box<dyn AsyncWrite>>,
}

pub use imp::{Borrowed, is_output_closed};

#[cfg(unix)]
mod imp {
    use std::io::{stdin, stdout};
    use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
    use tokio::net::UnixStream;
    use tokio::net::unix::pipe;

    use super::Stdio;

    /// The streams are shared with whoever started the bridge, so they are given back as they were found.
    pub struct Borrowed([Option<OFlags>; 2]);

    impl Borrowed {
        pub fn take() -> (Self, Stdio) {
            let borrowed = Self([fcntl_getfl(stdin()).ok(), fcntl_getfl(stdout()).ok()]);
            let mut stdio = Stdio { input: Box::pin(tokio::io::stdin()), output: Box::pin(tokio::io::stdout()) };
            if let Some(pipe) =
                copy_if(stdin().as_fd(), FileType::Fifo).and_then(|fd| pipe::Receiver::from_owned_fd(fd).ok())
            {
                stdio.input = Box::pin(pipe);
            } else if let Some(socket) = socket(stdin().as_fd()) {
                stdio.input = Box::pin(socket);
            }
            if let Some(pipe) =
                copy_if(stdout().as_fd(), FileType::Fifo).and_then(|fd| pipe::Sender::from_owned_fd(fd).ok())
            {
                // A large result then crosses in a few steps rather than in hundreds.
                #[cfg(target_os = "linux")]
                let _ = rustix::pipe::fcntl_setpipe_size(&pipe, 256 * 1024);
                stdio.output = Box::pin(pipe);
            } else if let Some(socket) = socket(stdout().as_fd()) {
                stdio.output = Box::pin(socket);
            }
            (borrowed, stdio)
        }
    }

    impl Drop for Borrowed {
        fn drop(&mut self) {
            self.0[0].map(|flags| fcntl_setfl(stdin(), flags));
            self.0[1].map(|flags| fcntl_setfl(stdout(), flags));
        }
    }

    pub fn is_output_closed() -> bool {
        let stdout = stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
        poll(&mut watched, Some(&Timespec::default())).is_ok()
            && watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    }

    fn copy_if(fd: BorrowedFd<'_>, kind: FileType) -> Option<OwnedFd> {
        (FileType::from_raw_mode(fstat(fd).ok()?.st_mode) == kind).then(|| fd.try_clone_to_owned().ok())?
    }

    /// Node gives its children sockets rather than pipes.
    fn socket(fd: BorrowedFd<'_>) -> Option<UnixStream> {
        let socket = std::os::unix::net::UnixStream::from(copy_if(fd, FileType::Socket)?);
        socket.set_nonblocking(true).ok()?;
        UnixStream::from_std(socket).ok()
    }
}

#[cfg(not(unix))]
mod imp {
    use super::Stdio;

    pub struct Borrowed;

    impl Borrowed {
        pub fn take() -> (Self, Stdio) {
            (Self, Stdio { input: Box::pin(tokio::io::stdin()), output: Box::pin(tokio::io::stdout()) })
        }
    }

    /// Here it shows at the next write.
    pub fn is_output_closed() -> bool {
        false
    }
}
