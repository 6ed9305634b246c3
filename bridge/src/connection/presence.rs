//! Which clients are using a connection right now.
//!
//! Each bridge holds a lock on a file of its own, so a bridge that was killed is seen to be gone.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::system::files;
use crate::system::paths::Home;
use crate::system::text::excerpt;

/// A running bridge's mark. Dropping it withdraws the mark.
pub struct Presence {
    path: PathBuf,
    _locked: File,
}

impl Presence {
    pub fn announce(home: &Home, connection: &str, client: &str) -> io::Result<Self> {
        let folder = folder(home, connection);
        marks(&folder).filter(|path| is_abandoned(path)).for_each(|path| drop(fs::remove_file(path)));
        // It gets its real name once locked, so that nobody takes it for abandoned.
        let draft = folder.join(format!("{}.new", std::process::id()));
        let mut file = files::open_private(&draft, OpenOptions::new().read(true).write(true).truncate(true))?;
        file.write_all(excerpt(client, 80).as_bytes())?;
        file.lock_shared()?;
        let path = draft.with_extension("client");
        fs::rename(&draft, &path)?;
        Ok(Self { path, _locked: file })
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The names that clients with a running bridge to this connection gave, each once.
pub fn clients_using(home: &Home, connection: &str) -> Vec<String> {
    let mut clients: Vec<String> = marks(&folder(home, connection))
        .filter(|path| !is_abandoned(path))
        .filter_map(|path| files::read_text(&path, 1024).ok().flatten())
        .collect();
    clients.sort();
    clients.dedup();
    clients
}

fn folder(home: &Home, connection: &str) -> PathBuf {
    home.data.join("presence").join(connection)
}

fn marks(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "client"))
}

fn is_abandoned(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bridge_that_holds_its_lock_is_present() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home { config: scratch.path().into(), data: scratch.path().into() };
        let presence = Presence::announce(&home, "studio", "claude-code").unwrap();
        fs::write(folder(&home, "studio").join("1.client"), "killed").unwrap();
        assert_eq!(clients_using(&home, "studio"), ["claude-code"]);
        drop(presence);
        assert!(clients_using(&home, "studio").is_empty());
    }
}
