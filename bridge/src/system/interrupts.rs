//! Putting Ctrl+C off while other people's files are locked or half changed.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

static SIGNALS: OnceLock<Signals> = OnceLock::new();

struct Signals {
    are_obeyed: Arc<AtomicBool>,
    /// The one that came while they were not, or 0.
    pending: Arc<AtomicUsize>,
}

/// Dropping it ends the process, if that was asked for meanwhile. One is held at a time.
pub struct Deferral(&'static Signals);

pub fn defer() -> Deferral {
    let signals = SIGNALS.get_or_init(|| {
        let signals = Signals { are_obeyed: Arc::new(true.into()), pending: Arc::default() };
        #[cfg(unix)]
        let all = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
        #[cfg(not(unix))]
        let all = [SIGINT, SIGTERM];
        for signal in all {
            let _ = flag::register_conditional_default(signal, signals.are_obeyed.clone());
            let _ = flag::register_usize(signal, signals.pending.clone(), signal as usize);
        }
        signals
    });
    signals.are_obeyed.store(false, Ordering::SeqCst);
    Deferral(signals)
}

impl Deferral {
    pub fn is_interrupted(&self) -> bool {
        self.0.pending.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        self.0.are_obeyed.store(true, Ordering::SeqCst);
        if self.is_interrupted() {
            let _ = low_level::emulate_default_handler(self.0.pending.load(Ordering::SeqCst) as i32);
        }
    }
}
