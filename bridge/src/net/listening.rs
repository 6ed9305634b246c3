//! The programs that listen on this computer, from the system's own list. None of them is contacted.

use std::net::SocketAddr;
use std::path::Path;

use listeners::{Protocol, SocketState};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::system::environment::Platform;
use crate::system::text::excerpt;

const INTERPRETERS: [&str; 11] =
    ["bun", "deno", "dotnet", "electron", "java", "javaw", "node", "php", "python", "pythonw", "ruby"];
/// Names of scripts and folders that say nothing of which app it is.
const COMMON_NAMES: &str = "app bin build cli dist gunicorn index lib main out run server src start uvicorn venv";
/// Words in a file's name that an update may add or drop.
const BUILD_WORDS: [&str; 6] = ["alpha", "appimage", "beta", "exe", "rc", "snapshot"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listening {
    pub socket: SocketAddr,
    pub program: String,
    pub path: String,
}

/// Linux and macOS show a user only their own.
pub fn listening() -> Vec<Listening> {
    let mut all: Vec<Listening> = listeners()
        .map(|it| Listening { socket: it.socket, program: it.process.name, path: it.process.path })
        .collect();
    all.sort_by_key(|it| {
        (it.socket.port(), !it.socket.ip().is_unspecified(), !it.socket.ip().is_loopback(), it.socket)
    });
    all.dedup_by_key(|it| it.socket.port());
    all
}

fn listeners() -> impl Iterator<Item = listeners::Listener> {
    let sockets = listeners::get_all().unwrap_or_default().into_iter();
    sockets.filter(|it| it.protocol == Protocol::TCP && it.state == SocketState::Listen)
}

impl Listening {
    /// How to reach it. `localhost` is tried over IPv4 and IPv6 alike.
    pub fn authority(&self, usual_host: &str) -> String {
        match (self.socket, usual_host) {
            (SocketAddr::V4(it), "127.0.0.1") if it.ip().is_unspecified() => format!("127.0.0.1:{}", it.port()),
            (it, _) if it.ip().is_unspecified() || (it.ip().is_loopback() && it.is_ipv6()) => {
                format!("localhost:{}", it.port())
            }
            (it, _) => it.to_string(),
        }
    }

    /// Whether it is a part of the system, or of Footbridge, rather than one of the user's apps.
    pub fn is_machinery(&self, platform: Platform) -> bool {
        let (path, folders): (_, &[&str]) = match platform {
            Platform::Linux => (self.path.clone(), &["/usr/sbin/", "/sbin/", "/usr/libexec/", "/usr/lib/systemd/"]),
            Platform::MacOs => (self.path.clone(), &["/System/", "/usr/libexec/", "/usr/sbin/", "/sbin/"]),
            Platform::Windows => (self.path.to_lowercase().chars().skip(2).collect(), &[r"\windows\"]),
        };
        path.is_empty()
            || folders.iter().any(|folder| path.starts_with(folder))
            || self.program.starts_with("footbridge")
    }
}

/// The lasting name of the program that takes connections to this socket. `None` if the system does not tell.
pub fn program_at(socket: SocketAddr) -> Option<String> {
    let pid = Pid::from_u32(owner::of(socket)?);
    let facts = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_exe(UpdateKind::Always)
        .with_cmd(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, facts);
    let process = system.process(pid)?;
    let arguments: Vec<_> = process.cmd().iter().skip(1).map(|word| word.to_string_lossy()).collect();
    Some(lasting_name(&process.exe()?.to_string_lossy(), &arguments, process.cwd().unwrap_or(Path::new(""))))
}

/// A program's name without its folder and version. An interpreter runs many apps, so its script is named too.
fn lasting_name(program: &str, arguments: &[impl AsRef<str>], folder: &Path) -> String {
    let name = without_version(program);
    let mut before_code = arguments.iter().map(AsRef::as_ref).take_while(|word| !["-c", "-e", "--eval"].contains(word));
    match before_code.find(|word| !word.starts_with('-') && !word.contains(['=', ';']) && !word.contains(".jar:")) {
        Some(script) if INTERPRETERS.contains(&name.as_str()) => format!("{name} {}", script_name(script, folder)),
        _ => name,
    }
}

/// Many apps are a `server.py` or an `index.js`, and then the nearest folder with a name of its own tells them apart.
fn script_name(script: &str, working_folder: &Path) -> String {
    let is_own = |part: &&str| {
        without_version(part).split('-').next().is_some_and(|stem| !COMMON_NAMES.split(' ').any(|it| it == stem))
    };
    let path = working_folder.join(script).to_string_lossy().into_owned();
    let mut parts = path.rsplit(['/', '\\']).filter(|part| part.contains(char::is_alphabetic));
    match (parts.next().filter(|file| !is_own(file)), parts.find(is_own)) {
        (Some(file), Some(folder)) => format!("{}/{}", without_version(folder), without_version(file)),
        _ => without_version(script),
    }
}

fn without_version(path: &str) -> String {
    let file = path.trim_end_matches(" (deleted)").rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let is_version = |word: &str| {
        let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash || word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) || BUILD_WORDS.contains(&word)
    };
    let words = file.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_version(word));
    let words = words.map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let name = words.filter(|word| !word.is_empty() && !BUILD_WORDS.contains(word)).collect::<Vec<_>>().join("-");
    excerpt(if name.is_empty() { &file } else { &name }, 60)
}

/// A connection goes to the socket that is bound to its very address, or else to one that is bound to any.
fn best_match<T>(sockets: impl IntoIterator<Item = (SocketAddr, T)>, wanted: SocketAddr) -> Option<T> {
    let is_exact = |bound: &SocketAddr| bound.ip().to_canonical() == wanted.ip().to_canonical();
    let takes_any = |bound: &SocketAddr| bound.ip().is_unspecified() && (bound.is_ipv6() || wanted.is_ipv4());
    let fitting = sockets.into_iter().filter(|(it, _)| it.port() == wanted.port() && (is_exact(it) || takes_any(it)));
    fitting.min_by_key(|(bound, _)| (!is_exact(bound), bound.is_ipv6())).map(|(_, found)| found)
}

/// On Linux an app's children often inherit its socket, and the library would name whichever of them came last.
#[cfg(target_os = "linux")]
mod owner {
    use std::fs::{self, File};
    use std::io::{BufRead, BufReader};
    use std::net::{IpAddr, SocketAddr};
    use std::sync::atomic::{AtomicU32, Ordering};

    /// Linux lets only one of these have a listener for an address.
    const TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];
    const LISTEN: &str = "0A";

    /// The process that was found last is asked first, which spares a walk through all the others.
    static LAST_FOUND: AtomicU32 = AtomicU32::new(0);

    /// The eldest of the processes that hold the socket.
    pub fn of(socket: SocketAddr) -> Option<u32> {
        let inode = TABLES.into_iter().find_map(|table| super::best_match(listening_in(table), socket))?;
        let link = format!("socket:[{inode}]");
        let holds_it = |pid: &u32| {
            let mut files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
            files.any(|file| fs::read_link(file.path()).is_ok_and(|target| target.as_os_str() == link.as_str()))
        };
        let all = fs::read_dir("/proc").ok()?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        // The system's own processes are the oldest, so the walk starts from the other end.
        let holder = [LAST_FOUND.load(Ordering::Relaxed)]
            .into_iter()
            .chain(Vec::from_iter(all).into_iter().rev())
            .find(holds_it)?;
        let eldest = std::iter::successors(Some(holder), |pid| parent_of(*pid).filter(holds_it)).last()?;
        LAST_FOUND.store(eldest, Ordering::Relaxed);
        Some(eldest)
    }

    /// Each listening socket with its inode. The kernel lists those before all others.
    fn listening_in(table: &str) -> impl Iterator<Item = (SocketAddr, String)> + use<> {
        let lines = File::open(table).into_iter().flat_map(|file| BufReader::new(file).lines().map_while(Result::ok));
        lines.skip(1).map_while(|line| {
            let fields: Vec<&str> = line.split_whitespace().collect();
            let [_, local, _, LISTEN, _, _, _, _, _, inode, ..] = fields[..] else { return None };
            Some((socket_in(local)?, inode.to_owned()))
        })
    }

    /// The table gives an address as hexadecimal words, each in the processor's byte order.
    fn socket_in(field: &str) -> Option<SocketAddr> {
        let (ip, port) = field.split_once(':')?;
        let word = |at: usize| Some(u32::from_str_radix(ip.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
        let bytes = (0..ip.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
        let ip =
            <[u8; 4]>::try_from(&bytes[..]).map(IpAddr::from).or(<[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from));
        Some(SocketAddr::new(ip.ok()?, u16::from_str_radix(port, 16).ok()?))
    }

    fn parent_of(pid: u32) -> Option<u32> {
        let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod owner {
    use std::net::SocketAddr;

    pub fn of(socket: SocketAddr) -> Option<u32> {
        super::best_match(super::listeners().map(|it| (it.socket, it.process.pid)), socket)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_systems_own_programs_are_told_from_the_users() {
        let at = |path: &str| Listening { socket: ([127, 0, 0, 1], 1).into(), program: "a".into(), path: path.into() };
        for (platform, theirs, users) in [
            (Platform::Linux, "/usr/sbin/cupsd", "/opt/notes/notes"),
            (Platform::MacOs, "/usr/libexec/rapportd", "/Applications/Notes.app/Contents/MacOS/Notes"),
            (Platform::Windows, r"C:\WINDOWS\System32\svchost.exe", r"C:\Program Files\Notes\notes.exe"),
        ] {
            assert_eq!([theirs, "", users].map(|path| at(path).is_machinery(platform)), [true, true, false]);
        }
    }

    #[test]
    fn a_programs_name_survives_its_updates_and_tells_an_interpreters_scripts_apart() {
        for (command, expected) in [
            ("/opt/notes-1.2/notes --port 80", "notes"),
            ("/home/ada/Notes-1.13.0-beta.2.AppImage", "notes"),
            ("/opt/notes_v2_9f8e7d6c", "notes"),
            (r"C:\JetBrains\2026.1\idea64.exe", "idea"),
            ("/usr/bin/python3.11 /venv/bin/hass -c config", "python hass"),
            ("/usr/bin/python3.14 -u -m http.server", "python http-server"),
            ("/usr/bin/node /pkg/2.41.1/bin/n8n start", "node n8n"),
            ("/usr/bin/node -e secret()", "node"),
            ("/jdk-21/java -Dx=1 -classpath a-4.1.jar:b.jar org.apache.karaf.Main", "java org-apache-karaf-main"),
        ] {
            let words: Vec<&str> = command.split(' ').collect();
            assert_eq!(lasting_name(words[0], &words[1..], Path::new("")), expected);
        }
        assert_eq!(without_version("/opt/notes (deleted)"), "notes");
        let named =
            [("server.py", "/srv/notes-1.2"), ("./dist/index.js", "/srv/other"), ("/opt/notes/2.0/server.py", "/")];
        let named = named.map(|(script, folder)| script_name(script, Path::new(folder)));
        assert_eq!(named, ["notes/server-py", "other/index-js", "notes/server-py"]);
    }

    #[test]
    fn of_several_programs_on_a_port_the_one_that_takes_the_connection_is_named() {
        let bound = ["[::]:80", "127.0.0.2:80", "0.0.0.0:80", "127.0.0.1:81"].map(|it| (it.parse().unwrap(), it));
        let found =
            ["127.0.0.1:80", "127.0.0.2:80", "[::1]:80", "[::1]:81"].map(|it| best_match(bound, it.parse().unwrap()));
        assert_eq!(found, [Some("0.0.0.0:80"), Some("127.0.0.2:80"), Some("[::]:80"), None]);
    }
}
