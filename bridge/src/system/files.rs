//! Reading and writing files so that a crash, or a second writer, loses nothing.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use atomic_write_file::AtomicWriteFile;

use super::text;

const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

/// A file's text, or `None` if there is no such file.
pub fn read_text(path: &Path, max_bytes: u64) -> io::Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other?,
    };
    // Opening a pipe or a device could block for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} KiB", max_bytes / 1024)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?.take(max_bytes).read_to_end(&mut bytes)?,
    };
    text::decode(&bytes).map(Some).ok_or_else(|| io::Error::other("it is not UTF-8 text"))
}

/// Makes a folder, and any above it, that only its owner can open.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens one of Footbridge's own files, making it and its folder owner-only if they are new.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    create_folder_of(path)?;
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true).open(path)
}

/// Replaces one of Footbridge's own files in one step. A symbolic link stays a link.
pub fn write_private(path: &Path, contents: &[u8]) -> io::Result<()> {
    create_folder_of(path)?;
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        atomic_write_file::unix::OpenOptionsExt::preserve_mode(&mut options, false);
    }
    let mut file = options.open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
    file.write_all(contents)?;
    file.commit()
}

/// Takes the lock file at `path`. It is released when the returned file is dropped, or its process dies.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_private(path, OpenOptions::new().write(true))?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                return Err(io::Error::new(io::ErrorKind::TimedOut, "another Footbridge is still changing it"));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

fn create_folder_of(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_private_folder)
}
