//! What an app last said of itself and its lists, for serving while it is closed.
//!
//! It is only a copy: a file that cannot be read or written counts as nothing remembered.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::connection::address::parse_address;
use crate::connection::{Connection, Finder, Source};
use crate::protocol::era::Era;
use crate::protocol::identity::Identity;
use crate::protocol::json::{Object, Raw};
use crate::protocol::lists::List;
use crate::system::files;
use crate::system::paths::Home;

const FORMAT_VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_PLACES: usize = 32;
/// After this an app is offered the era it lacked again, in case it gained it without changing its version.
const ERA_MEMORY: Duration = Duration::from_secs(24 * 60 * 60);

/// The memory of one connection at one place, so that another app's tools are never served for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn of(home: &Home, connection: &Connection) -> Self {
        let place = match &connection.finder {
            None | Some((_, Source::Default)) => {
                format!("{} {:?}", connection.preset.id, connection.saved.published_in)
            }
            Some((Finder::Address(typed), _)) => {
                parse_address(typed, connection.preset).map(String::from).unwrap_or_default()
            }
            Some((Finder::DiscoveryFile(path), _)) => path.display().to_string(),
        };
        // Hashed, because an address may hold a secret.
        let digest = ring::digest::digest(&ring::digest::SHA256, place.as_bytes());
        let place: String = digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Self { folder: folder_of(home, connection.name().unwrap_or(".unnamed")).join(place) }
    }

    pub fn identity(&self) -> Option<Identity> {
        let saved = self.load("identity")?;
        Some(Identity {
            era: saved.read("era")?,
            info: saved.get("serverInfo")?.clone(),
            capabilities: saved.child("capabilities"),
            instructions: saved.get("instructions").cloned(),
        })
    }

    pub fn save_identity(&self, identity: &Identity) {
        let saved = Object::default()
            .with("era", Raw::of(identity.era))
            .with("serverInfo", identity.info.clone())
            .with("capabilities", identity.capabilities.to_raw())
            .with("instructions", identity.instructions.clone());
        self.save("identity", saved);
    }

    pub fn list(&self, list: List) -> Option<Vec<Raw>> {
        self.load(list.field())?.get("items")?.items()
    }

    pub fn save_list(&self, list: List, items: &[Raw]) {
        self.save(list.field(), Object::default().with("items", Raw::array(items.iter().cloned())));
    }

    /// The era that the app turned down lately, and who the app was then.
    pub fn lacking(&self) -> Option<(Era, Raw)> {
        let saved = self.load("era")?;
        let is_recent = now().as_secs().abs_diff(saved.read("probedAt")?) < ERA_MEMORY.as_secs();
        Some((saved.read("lacks")?, saved.get("serverInfo")?.clone())).filter(|_| is_recent)
    }

    /// Saves who the app is, and what a probe showed of the eras it speaks.
    pub fn save_session(&self, identity: &Identity, lacks: Option<Era>) {
        self.save_identity(identity);
        if let Some(era) = lacks {
            let saved = Object::default().with("lacks", Raw::of(era)).with("serverInfo", identity.info.clone());
            self.save("era", saved.with("probedAt", Raw::of(now().as_secs())));
        } else if self.lacking().is_some_and(|(era, _)| era == identity.era) {
            let _ = fs::remove_file(self.file("era"));
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name).with_extension("json")
    }

    fn load(&self, name: &str) -> Option<Object> {
        let text = files::read_text(&self.file(name), MAX_FILE_BYTES).ok()??;
        Object::parse(&text.into()).ok().filter(|saved| saved.read("version") == Some(FORMAT_VERSION))
    }

    fn save(&self, name: &str, saved: Object) {
        let (file, saved) = (self.file(name), saved.with("version", Raw::of(FORMAT_VERSION)).to_raw());
        if saved.bytes().len() as u64 > MAX_FILE_BYTES {
            let _ = fs::remove_file(file);
        } else if fs::read(&file).ok().as_deref() != Some(saved.bytes()) {
            if let Some(parent) = self.folder.parent().filter(|_| !self.folder.exists()) {
                forget_oldest_places(parent);
            }
            let _ = files::write_private(&file, saved.bytes());
        }
    }
}

/// The definitions of the tools that the app last offered, as JSON texts. `None` if it was never reached.
pub fn cached_tools(home: &Home, connection: &Connection) -> Option<Vec<Vec<u8>>> {
    Some(Cache::of(home, connection).list(List::Tools)?.iter().map(|tool| tool.bytes().to_vec()).collect())
}

/// The file that `cached_tools` reads, for noticing a change.
pub fn cached_tools_file(home: &Home, connection: &Connection) -> PathBuf {
    Cache::of(home, connection).file(List::Tools.field())
}

pub fn forget(home: &Home, name: &str) {
    let _ = fs::remove_dir_all(folder_of(home, name));
}

fn folder_of(home: &Home, name: &str) -> PathBuf {
    home.data.join("remembered").join(name)
}

fn forget_oldest_places(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut places: Vec<_> =
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    places.sort();
    for (_, place) in places.iter().rev().skip(MAX_PLACES - 1) {
        let _ = fs::remove_dir_all(place);
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
