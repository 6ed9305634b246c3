//! The Tauri side: it shows what the controller publishes and passes clicks back.

mod commands;
mod tray;
mod window;

use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use footbridge::internal::{Environment, Problem, ProblemKind};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, RunEvent, WindowEvent};
use tauri_plugin_autostart::ManagerExt;

use crate::controller::{Controller, Desktop, locked};
use crate::menu::Tray;
use crate::view::Snapshot;

/// Given to a launch at login, which opens no window.
const AT_LOGIN: &str = "--at-login";

struct Shell {
    app: AppHandle,
    /// The open window's line for snapshots.
    updates: Mutex<Option<Channel<Snapshot>>>,
    tray: Mutex<Option<Tray>>,
}

pub fn run() -> ExitCode {
    if cfg!(target_os = "linux") && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none()) {
        eprintln!("Footbridge has no display to open its window on. The `footbridge` command works without one.");
        return ExitCode::FAILURE;
    }
    let built = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if !arguments.iter().any(|argument| argument == AT_LOGIN) {
                window::open(app);
            }
        }))
        .plugin(tauri_plugin_autostart::Builder::new().arg(AT_LOGIN).build())
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(commands::handler())
        .setup(|app| {
            #[cfg(target_os = "macos")]
            app.set_activation_policy(tauri::ActivationPolicy::Accessory);
            start(app.handle());
            Ok(())
        })
        .build(tauri::generate_context!());
    match built {
        Ok(app) => {
            app.run(on_event);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("Footbridge cannot start: {error}");
            ExitCode::FAILURE
        }
    }
}

fn start(app: &AppHandle) {
    let shell = Arc::new(Shell { app: app.clone(), updates: Mutex::default(), tray: Mutex::default() });
    // Everything in the menu is also in the window, so a desktop without a tray loses nothing.
    if let Err(error) = tray::create(app) {
        eprintln!("Footbridge has no tray icon: {error}");
    }
    app.manage(shell.clone());
    app.manage(Controller::start(Environment::current(), shell));
    if !std::env::args_os().any(|argument| argument == AT_LOGIN) {
        window::open(app);
    }
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        // Without a code, it is only that the last window closed.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => window::closed(app),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::open(app),
        _ => {}
    }
}

fn controller(app: &AppHandle) -> Arc<Controller> {
    app.state::<Arc<Controller>>().inner().clone()
}

fn shell(app: &AppHandle) -> Arc<Shell> {
    app.state::<Arc<Shell>>().inner().clone()
}

impl Desktop for Shell {
    fn show(&self, snapshot: &Snapshot) {
        let updates = locked(&self.updates).clone();
        if let Some(updates) = updates {
            let _ = updates.send(snapshot.clone());
        }
        let wanted = Tray::of(snapshot);
        let before = locked(&self.tray).replace(wanted.clone());
        if let Err(error) = tray::update(&self.app, before.as_ref(), &wanted) {
            eprintln!("Footbridge cannot update its tray menu: {error}");
        }
    }

    fn starts_at_login(&self) -> bool {
        self.app.autolaunch().is_enabled().unwrap_or(false)
    }

    fn set_start_at_login(&self, on: bool) -> Result<(), Problem> {
        let launcher = self.app.autolaunch();
        if on { launcher.enable() } else { launcher.disable() }.map_err(|error| {
            Problem::new(
                ProblemKind::FileUnwritable,
                format!("Footbridge cannot change whether it starts at login: {error}."),
                "Try again, or change it in your computer's own list of login items.",
            )
        })
    }
}
