//! A thread for each saved app, so that one which is slow to answer delays no other.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use footbridge::internal::Connection;

use super::bridge::Bridge;
use super::health::{Checked, Health};
use super::{Waker, locked};

/// With the two seconds a probe may take, a change shows within five.
const PROBE_INTERVAL: Duration = Duration::from_secs(3);

enum Message {
    Probe,
    Recheck { visibly: bool },
    Checked(u64, Checked),
    Tested(Checked),
    Stop,
}

pub struct Monitor {
    connection: Connection,
    health: Arc<Mutex<Health>>,
    inbox: Sender<Message>,
}

impl Monitor {
    pub fn start(connection: Connection, bridge: Bridge, waker: Waker) -> Self {
        let (inbox, messages) = mpsc::channel();
        let monitor = Self { connection: connection.clone(), health: Arc::default(), inbox: inbox.clone() };
        let shared = monitor.health.clone();
        thread::spawn(move || {
            let (mut health, mut message) = (Health::default(), Message::Probe);
            loop {
                let probe = !matches!(message, Message::Checked(..));
                match message {
                    Message::Stop => return,
                    Message::Checked(round, outcome) => health.checked(round, outcome, Instant::now()),
                    Message::Tested(outcome) => health.tested(outcome, Instant::now()),
                    Message::Recheck { visibly } => {
                        health.invalidate(Instant::now());
                        health.verdict.take_if(|_| visibly);
                        report(&health, &shared, &waker);
                    }
                    Message::Probe => {}
                }
                if probe && let Some(round) = health.probed(connection.probe(), Instant::now()) {
                    let (bridge, inbox) = (bridge.clone(), inbox.clone());
                    let name = connection.name().unwrap_or_default().to_owned();
                    thread::spawn(move || drop(inbox.send(Message::Checked(round, bridge.doctor(&name, drop)))));
                }
                report(&health, &shared, &waker);
                message = match messages.recv_timeout(PROBE_INTERVAL) {
                    Ok(message) => message,
                    Err(RecvTimeoutError::Timeout) => Message::Probe,
                    Err(RecvTimeoutError::Disconnected) => return,
                };
            }
        });
        monitor
    }

    /// Whether what this monitor has learnt still holds after the settings changed. Permissions have no bearing on it.
    pub fn covers(&self, new: &Connection) -> bool {
        let old = &self.connection;
        (old.preset.id, old.title(), &old.finder) == (new.preset.id, new.title(), &new.finder)
            && old.saved.token_saved_at == new.saved.token_saved_at
            && old.saved.trusted_certificate == new.saved.trusted_certificate
    }

    pub fn health(&self) -> Health {
        locked(&self.health).clone()
    }

    pub fn probe(&self) {
        let _ = self.inbox.send(Message::Probe);
    }

    /// Takes the outcome of a test that the user ran.
    pub fn tested(&self, outcome: Checked) {
        let _ = self.inbox.send(Message::Tested(outcome));
    }

    /// Unless `visibly`, the old verdict stands until there is a new one.
    pub fn recheck(&self, visibly: bool) {
        let _ = self.inbox.send(Message::Recheck { visibly });
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        let _ = self.inbox.send(Message::Stop);
    }
}

fn report(health: &Health, shared: &Mutex<Health>, waker: &Waker) {
    let mut shared = locked(shared);
    if *shared != *health {
        shared.clone_from(health);
        waker.wake();
    }
}
