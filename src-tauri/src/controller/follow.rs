//! The thread that refreshes the board whenever something may have changed.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use footbridge::internal::{Connection, Environment, Finder, Home, Settings};

use super::board::Board;
use super::sync::Waker;
use super::watch::Watch;

/// Client files and presence are not watched, so an open window looks this often.
const WHILE_OPEN: Duration = Duration::from_secs(1);
/// An app that crashes leaves its discovery file behind, and some folders cannot be watched.
const WHILE_UNSURE: Duration = Duration::from_secs(5);
const WHILE_IDLE: Duration = Duration::from_secs(60);
/// Lets a burst of writes end before the files are read.
const SETTLE: Duration = Duration::from_millis(40);

/// Returns once the board is gone.
pub fn follow(board: &Weak<Board>, environment: &Environment, waker: Waker, wakes: &Receiver<()>) {
    let files_changed = Arc::new(AtomicBool::new(false));
    let flag = files_changed.clone();
    let mut watch = Watch::new(environment.local_data_folder(), move || {
        flag.store(true, Ordering::Relaxed);
        waker.wake();
    });
    let (mut covered, mut pause) = (Vec::new(), Duration::ZERO);
    while let Some(board) = board.upgrade() {
        let files = files_to_watch(environment);
        let changed = files_changed.swap(false, Ordering::Relaxed);
        if changed || watch.has_gaps || files != covered || pause == WHILE_IDLE {
            covered.clone_from(&files);
            watch.cover(files);
            board.probe_all();
        }
        board.refresh();
        pause = if board.is_window_open() {
            WHILE_OPEN
        } else if watch.has_gaps || board.has_found_apps() {
            WHILE_UNSURE
        } else {
            WHILE_IDLE
        };
        drop(board);
        if wakes.recv_timeout(pause).is_ok() {
            thread::sleep(SETTLE);
        }
    }
}

fn files_to_watch(environment: &Environment) -> Vec<PathBuf> {
    let home = Home::of(environment);
    let settings = Settings::load(&home).unwrap_or_default();
    let file_of = |name: &String| match Connection::named(name, &settings, environment).ok()?.finder? {
        (Finder::DiscoveryFile(file), _) => Some(file),
        (Finder::Address(_), _) => None,
    };
    settings.connections.keys().filter_map(file_of).chain([home.settings_file()]).collect()
}
