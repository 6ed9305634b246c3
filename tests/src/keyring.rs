//! A real gnome-keyring on a session bus that belongs to one scratch home. Linux only.

use std::io::Write;
use std::process::Stdio;

use crate::{Home, Process, Run, eventually};

/// No service folders, so the bus starts nothing by itself and no prompt can appear on the user's screen.
const BUS_CONFIG: &str = r#"<busconfig>
  <type>session</type>
  <listen>ADDRESS</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;
const LOGIN: &str = "/org/freedesktop/secrets/collection/login";

pub struct Keyring<'a> {
    home: &'a Home,
    daemon: Process,
    _bus: Process,
}

impl<'a> Keyring<'a> {
    /// Unlocked. Everything run in `home` finds it until it is dropped; what was saved is there at the next start.
    pub fn start(home: &'a Home) -> Self {
        let config = home.write(".bus.conf", BUS_CONFIG.replace("ADDRESS", &home.bus_address()));
        let mut bus = home.command("dbus-daemon");
        let bus = Process::spawn(bus.args(["--nofork", "--config-file"]).arg(config).stderr(Stdio::null()));
        let ping = ["org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetId"];
        eventually("the session bus listens", || call(home, ping, &[]).is_some());

        let mut daemon = home.command("gnome-keyring-daemon");
        daemon.args(["--foreground", "--unlock", "--components=secrets"]);
        let mut daemon = Process::spawn(daemon.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
        daemon.0.stdin.take().unwrap().write_all(b"login password").unwrap();
        let keyring = Self { home, daemon, _bus: bus };
        eventually("the keyring is unlocked", || keyring.property("Locked").is_some_and(|is| is.contains("false")));
        keyring
    }

    pub fn lock(&self) {
        let lock = ["org.freedesktop.secrets", "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Lock"];
        call(self.home, lock, &[&format!("[objectpath '{LOGIN}']")]).expect("the keyring locks");
    }

    /// Makes it hang, as a keychain does while its prompt goes unanswered.
    pub fn freeze(&self) {
        self.daemon.signal("STOP");
    }

    /// How many secrets it holds.
    pub fn count(&self) -> usize {
        self.property("Items").unwrap().matches(LOGIN).count()
    }

    fn property(&self, name: &str) -> Option<String> {
        let get = ["org.freedesktop.secrets", LOGIN, "org.freedesktop.DBus.Properties.Get"];
        call(self.home, get, &["org.freedesktop.Secret.Collection", name])
    }
}

fn call(home: &Home, [service, object, method]: [&str; 3], arguments: &[&str]) -> Option<String> {
    let mut gdbus = home.command("gdbus");
    gdbus.args(["call", "--session", "--dest", service, "--object-path", object, "--method", method]).args(arguments);
    let output = Run::from(gdbus).output();
    (output.code == Some(0)).then_some(output.stdout)
}
