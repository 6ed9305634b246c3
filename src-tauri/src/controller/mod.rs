//! Keeps a picture of every app up to date, and carries out what the user asks. It knows no Tauri.

mod actions;
mod adding;
mod bridge;
mod clients;
mod describe;
mod diagnostics;
mod guard;
mod health;
mod monitor;
mod stamp;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use footbridge::internal::{Connection, Environment, Finder, Home, Problem, Settings};

use self::adding::Found;
use self::bridge::Bridge;
use self::monitor::Monitor;
use self::watch::Watch;
use crate::view::{Attend, Failure, Snapshot};

/// Client files and presence are not watched, so an open window looks this often.
const WHILE_OPEN: Duration = Duration::from_secs(1);
/// An app that crashes leaves its discovery file behind, and some folders cannot be watched.
const WHILE_UNSURE: Duration = Duration::from_secs(5);
const WHILE_IDLE: Duration = Duration::from_secs(60);
/// Lets a burst of writes end before the files are read.
const SETTLE: Duration = Duration::from_millis(40);

/// What the controller needs of the desktop.
pub trait Desktop: Send + Sync {
    fn show(&self, snapshot: &Snapshot);
    fn starts_at_login(&self) -> bool;
    fn set_start_at_login(&self, on: bool) -> Result<(), Problem>;
}

pub struct Controller {
    environment: Environment,
    home: Home,
    bridge: Bridge,
    desktop: Arc<dyn Desktop>,
    waker: Waker,
    window_is_open: AtomicBool,
    /// Apart from `state`, which is held while the desktop draws and so must never be awaited on its thread.
    attend: Mutex<Option<Attend>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    monitors: BTreeMap<String, Monitor>,
    clients: clients::Cache,
    found: Vec<Found>,
    /// Apps that are being added. Until their token is in place, they are neither shown nor contacted.
    arriving: BTreeSet<String>,
    shown: Option<Snapshot>,
}

/// Asks for a refresh. Many requests at once make one.
#[derive(Clone)]
struct Waker(SyncSender<()>);

impl Waker {
    fn wake(&self) {
        let _ = self.0.try_send(());
    }
}

impl Controller {
    pub fn start(environment: Environment, desktop: Arc<dyn Desktop>) -> Arc<Self> {
        let (sender, wakes) = mpsc::sync_channel(1);
        let controller = Arc::new(Self {
            home: Home::of(&environment),
            environment,
            bridge: Bridge::beside_this_program(),
            desktop,
            waker: Waker(sender),
            window_is_open: AtomicBool::new(false),
            attend: Mutex::default(),
            state: Mutex::default(),
        });
        let (follower, repairer) = (controller.clone(), controller.clone());
        thread::spawn(move || follower.follow(&wakes));
        thread::spawn(move || {
            repairer.keep_set_up();
            repairer.waker.wake();
        });
        controller
    }

    pub fn window_opened(&self) {
        self.window_is_open.store(true, Ordering::Relaxed);
        locked(&self.state).monitors.values().for_each(|monitor| monitor.recheck(false));
        self.show_again();
        self.waker.wake();
    }

    pub fn window_closed(&self) {
        self.window_is_open.store(false, Ordering::Relaxed);
        locked(&self.attend).take();
    }

    /// Has the window turn to this app.
    pub fn attend(&self, app: &str) {
        let mut attend = locked(&self.attend);
        let count = attend.as_ref().map_or(0, |last| last.count + 1);
        *attend = Some(Attend { app: app.to_owned(), count });
        self.waker.wake();
    }

    fn follow(&self, wakes: &Receiver<()>) {
        let files_changed = Arc::new(AtomicBool::new(false));
        let (flag, waker) = (files_changed.clone(), self.waker.clone());
        let mut watch = Watch::new(self.environment.local_data_folder(), move || {
            flag.store(true, Ordering::Relaxed);
            waker.wake();
        });
        let (mut covered, mut pause) = (Vec::new(), Duration::ZERO);
        loop {
            let files = self.files_to_watch();
            let changed = files_changed.swap(false, Ordering::Relaxed);
            if changed || watch.has_gaps || files != covered || pause == WHILE_IDLE {
                covered.clone_from(&files);
                watch.cover(files);
                locked(&self.state).monitors.values().for_each(Monitor::probe);
            }
            self.refresh();
            pause = if self.window_is_open.load(Ordering::Relaxed) {
                WHILE_OPEN
            } else if watch.has_gaps || !locked(&self.state).found.is_empty() {
                WHILE_UNSURE
            } else {
                WHILE_IDLE
            };
            if wakes.recv_timeout(pause).is_ok() {
                thread::sleep(SETTLE);
            }
        }
    }

    fn files_to_watch(&self) -> Vec<PathBuf> {
        let settings = Settings::load(&self.home).unwrap_or_default();
        let file_of = |name: &String| match Connection::named(name, &settings, &self.environment).ok()?.finder? {
            (Finder::DiscoveryFile(file), _) => Some(file),
            (Finder::Address(_), _) => None,
        };
        settings.connections.keys().filter_map(file_of).chain([self.home.settings_file()]).collect()
    }

    /// Reads everything afresh, and shows it if it differs from what is shown.
    fn refresh(&self) {
        let mut state = locked(&self.state);
        let (mut settings, failure) = match Settings::load(&self.home) {
            Ok(settings) => (settings, None),
            Err(problem) => (Settings::default(), Some(Failure::in_file(problem, &self.home.settings_file()))),
        };
        settings.connections.retain(|name, _| !state.arriving.contains(name));
        state.monitors.retain(|name, _| settings.connections.contains_key(name));
        let mut apps: Vec<_> =
            settings.connections.keys().map(|name| self.saved_app(name, &settings, &mut state)).collect();
        apps.sort_by_cached_key(|app| app.title.to_lowercase());
        state.found = if failure.is_none() { self.find_apps(&settings) } else { Vec::new() };
        apps.extend(state.found.iter().map(describe::found_app));
        let snapshot = Snapshot {
            apps,
            presets: describe::presets(),
            start_at_login: self.desktop.starts_at_login(),
            keep_set_up: settings.keep_claude_set_up,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            failure,
            attend: locked(&self.attend).clone(),
        };
        if state.shown.as_ref() != Some(&snapshot) {
            self.desktop.show(&snapshot);
            state.shown = Some(snapshot);
        }
    }

    fn show_again(&self) {
        locked(&self.state).shown = None;
        self.refresh();
    }

    fn saved_app(&self, name: &str, settings: &Settings, state: &mut State) -> crate::view::App {
        let connection = match Connection::named(name, settings, &self.environment) {
            Ok(connection) => connection,
            Err(problem) => {
                state.monitors.remove(name);
                return describe::unusable_app(name, problem);
            }
        };
        if !state.monitors.get(name).is_some_and(|monitor| monitor.covers(&connection)) {
            let monitor = Monitor::start(connection.clone(), self.bridge.clone(), self.waker.clone());
            state.monitors.insert(name.to_owned(), monitor);
        }
        let mut app = describe::saved_app(name, &connection, &state.monitors[name].health());
        app.clients = self.clients(&app, &mut state.clients);
        // The menu shows none of this.
        if self.window_is_open.load(Ordering::Relaxed) {
            app.used_by = self.used_by(name);
            app.tools_revision = self.tools_revision(&connection);
        }
        app
    }

    fn connection(&self, name: &str) -> Result<Connection, Problem> {
        Connection::named(name, &Settings::load(&self.home)?, &self.environment)
    }
}

/// Nothing here is left half-changed by a panic, so a poisoned lock is as good as any.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
