//! The connection's settings, followed while the bridge runs.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use crate::connection::settings::Settings;
use crate::connection::{Connection, Overrides};
use crate::problem::Problem;
use crate::system::environment::Environment;
use crate::system::paths::Home;

type Resolved = Result<Rc<Connection>, Problem>;

pub struct Config {
    pub home: Home,
    name: Option<String>,
    flags: Overrides,
    environment: Environment,
    file: PathBuf,
    stamp: Cell<Option<Stamp>>,
    current: RefCell<Resolved>,
    last_known: RefCell<Rc<Connection>>,
}

/// Tells one state of the file from another at the cost of a single system call.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    size: u64,
    identity: (u64, i64),
}

impl Config {
    pub fn new(name: Option<String>, flags: Overrides, environment: Environment) -> Self {
        let home = Home::of(&environment);
        let unresolved = Rc::new(Connection::unresolved(name.as_deref()));
        let config = Self {
            file: home.settings_file(),
            home,
            name,
            flags,
            environment,
            stamp: Cell::default(),
            current: RefCell::new(Err(Problem::no_address("the app"))),
            last_known: RefCell::new(unresolved),
        };
        config.stamp.set(config.stamp_now());
        let _ = config.reload();
        config
    }

    pub fn current(&self) -> Resolved {
        self.current.borrow().clone()
    }

    /// For wording, and for anything else that must go on when the settings cannot be read.
    pub fn last_known(&self) -> Rc<Connection> {
        self.last_known.borrow().clone()
    }

    /// Settings that were never read may well say no.
    pub fn wants_activity(&self) -> bool {
        let app = self.last_known.borrow();
        app.finder.is_some() && !app.saved.activity_off
    }

    /// Returns what was in effect before.
    pub fn reload_if_changed(&self) -> Option<Resolved> {
        let stamp = self.stamp_now();
        (self.stamp.replace(stamp) != stamp).then(|| self.reload())
    }

    fn reload(&self) -> Resolved {
        let was_restricted = self.last_known().saved.is_restricted();
        let settings = if self.name.is_some() { Settings::load(&self.home) } else { Ok(Settings::default()) };
        let resolved = match (settings, self.name.as_deref()) {
            // A slip in editing the file need not stop a working conversation that had no restrictions to lose.
            (Err(problem), _) if !was_restricted && self.current().is_ok() && Settings::is_garbled(&self.home) => {
                tracing::warn!("{problem}");
                self.current()
            }
            (Err(problem), _) => Err(problem),
            // Falling back on the preset would lift the restrictions unasked.
            (Ok(settings), Some(name)) if was_restricted && !settings.connections.contains_key(name) => {
                Err(Problem::unknown_connection(name))
            }
            (Ok(settings), name) => Connection::resolve(name, &self.flags, &settings, &self.environment).map(Rc::new),
        };
        if let Ok(app) = &resolved {
            self.last_known.replace(app.clone());
        }
        self.current.replace(resolved)
    }

    fn stamp_now(&self) -> Option<Stamp> {
        self.name.as_ref()?;
        let metadata = std::fs::metadata(&self.file).ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0);
        Some(Stamp { modified: metadata.modified().ok(), size: metadata.len(), identity })
    }
}
