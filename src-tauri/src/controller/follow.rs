//! The thread that refreshes the board whenever something may have changed.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use footbridge::internal::{Connection, Environment, Finder, Home, Settings, presence_folder};

use super::board::Board;
use super::sync::Waker;
use super::watch::{ANY_FILE, Watch};
use crate::heap;

/// Clients' files are many and scattered, so they are looked at rather than watched. A change shows within five seconds.
const CLIENTS_INTERVAL: Duration = Duration::from_secs(4);
const WHILE_OPEN: Duration = Duration::from_secs(1);
/// An app that crashes leaves its discovery file behind, and some folders cannot be watched.
const WHILE_UNSURE: Duration = Duration::from_secs(5);
const WHILE_IDLE: Duration = Duration::from_secs(60);
/// Lets a burst of writes end before the files are read.
const SETTLE: Duration = Duration::from_millis(40);

/// Returns once the board is gone.
pub fn follow(followed: &Weak<Board>, environment: &Environment, waker: Waker, wakes: &Receiver<()>) {
    let files_changed = Arc::new(AtomicBool::new(false));
    let flag = files_changed.clone();
    let mut watch = Watch::new(environment, move || {
        flag.store(true, Ordering::Relaxed);
        waker.wake();
    });
    let (mut covered, mut covered_at) = (Vec::new(), Instant::now());
    while let Some(board) = followed.upgrade() {
        let files = files_to_watch(environment);
        let changed = files_changed.swap(false, Ordering::Relaxed);
        if changed || watch.has_gaps || files != covered || covered_at.elapsed() >= WHILE_IDLE {
            (covered, covered_at) = (files.clone(), Instant::now());
            watch.cover(files);
            board.probe_all();
        }
        board.refresh();
        let pause = if board.is_window_open() {
            WHILE_OPEN
        } else if watch.has_gaps || board.has_found_files() {
            WHILE_UNSURE
        } else {
            WHILE_IDLE
        };
        drop(board);
        if pause != WHILE_OPEN {
            heap::release_unused();
        }
        wait(followed, wakes, pause);
    }
}

/// Returns when woken, when a client's files have changed, or after the `pause`.
fn wait(board: &Weak<Board>, wakes: &Receiver<()>, pause: Duration) {
    let began = Instant::now();
    loop {
        if wakes.recv_timeout(pause.saturating_sub(began.elapsed()).min(CLIENTS_INTERVAL)).is_ok() {
            return thread::sleep(SETTLE);
        }
        if began.elapsed() >= pause || board.upgrade().is_none_or(|board| board.have_clients_changed()) {
            return;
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
    let reports = settings.connections.keys().map(|name| presence_folder(&home, name).join(ANY_FILE));
    settings.connections.keys().filter_map(file_of).chain(reports).chain([home.settings_file()]).collect()
}
