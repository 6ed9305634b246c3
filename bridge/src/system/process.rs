//! This process and the ones around it.

pub use imp::{Parent, allow_many_open_files, interrupted, is_alive, survive_file_size_limits};

#[cfg(unix)]
mod imp {
    use rustix::io::Errno;
    use rustix::process::{Pid, Resource, Rlimit, Signal, getppid, getrlimit, setrlimit, test_kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    /// Each call in flight holds a socket, and macOS starts programs with room for 256.
    pub fn allow_many_open_files() {
        const WANTED: u64 = 4096;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        if current.is_some_and(|current| current < WANTED) {
            let _ =
                setrlimit(Resource::Nofile, Rlimit { current: Some(maximum.unwrap_or(WANTED).min(WANTED)), maximum });
        }
    }

    /// Under a file size limit, a write that is too long then fails instead of killing the process.
    pub fn survive_file_size_limits() {
        let _ = signal(SignalKind::from_raw(Signal::XFSZ.as_raw()));
    }

    /// Takes over the signals that ask a process to stop, from now on, and completes when one comes.
    pub fn interrupted() -> impl Future<Output = ()> {
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let mut signals: Vec<_> = kinds.into_iter().filter_map(|kind| signal(kind).ok()).collect();
        std::future::poll_fn(move |context| {
            let has_come = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
            if has_come { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        })
    }

    pub fn is_alive(pid: u32) -> bool {
        let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
        pid.is_some_and(|pid| test_kill_process(pid) != Err(Errno::SRCH) && !is_zombie(pid))
    }

    /// A crashed app keeps its pid, though not its port, until its parent collects it.
    fn is_zombie(pid: Pid) -> bool {
        cfg!(target_os = "linux")
            && std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()))
                .is_ok_and(|stat| stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('Z')))
    }

    /// The process that started this one.
    pub struct Parent(Option<Pid>);

    impl Parent {
        pub fn current() -> Self {
            Self(getppid())
        }

        pub fn has_exited(&self) -> bool {
            getppid() != self.0
        }
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod imp {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, WAIT_OBJECT_0};
    use windows_sys::Win32::System::Diagnostics::ToolHelp::{
        CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
    };
    use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject};

    /// Windows sets no low limit.
    pub fn allow_many_open_files() {}

    /// Windows has none.
    pub fn survive_file_size_limits() {}

    /// Completes on Ctrl+C.
    pub async fn interrupted() {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    }

    pub fn is_alive(pid: u32) -> bool {
        match open(pid) {
            Ok(process) => !has_exited(&process),
            Err(error) => error.kind() == std::io::ErrorKind::PermissionDenied,
        }
    }

    /// The process that started this one.
    pub struct Parent(Option<OwnedHandle>);

    impl Parent {
        pub fn current() -> Self {
            Self(parent_id().and_then(|pid| open(pid).ok()))
        }

        pub fn has_exited(&self) -> bool {
            self.0.as_ref().is_some_and(has_exited)
        }
    }

    fn open(pid: u32) -> std::io::Result<OwnedHandle> {
        // SAFETY: takes no pointers.
        let handle = unsafe { OpenProcess(PROCESS_SYNCHRONIZE, 0, pid) };
        if handle.is_null() {
            return Err(std::io::Error::last_os_error());
        }
        // SAFETY: the handle is open and nothing else owns it.
        Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
    }

    fn has_exited(process: &OwnedHandle) -> bool {
        // SAFETY: the handle stays open for the call.
        unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0 }
    }

    fn parent_id() -> Option<u32> {
        // SAFETY: the snapshot is checked before use and closed by its owner; `entry` is plain data that states its size.
        unsafe {
            let handle = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
            if handle == INVALID_HANDLE_VALUE {
                return None;
            }
            let snapshot = OwnedHandle::from_raw_handle(handle);
            let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..std::mem::zeroed() };
            let mut found = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
            while found != 0 && entry.th32ProcessID != std::process::id() {
                found = Process32NextW(snapshot.as_raw_handle(), &mut entry);
            }
            (found != 0).then_some(entry.th32ParentProcessID)
        }
    }
}
