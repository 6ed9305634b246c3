//! The one window. It exists only while it is open: a web view costs more memory than all the rest.

use std::sync::Mutex;

use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder};

use super::{controller, shell};
use crate::controller::locked;

const LABEL: &str = "main";

pub fn open(app: &AppHandle) {
    static OPENING: Mutex<()> = Mutex::new(());
    let app = app.clone();
    // On Windows, making a web view inside an event handler deadlocks.
    std::thread::spawn(move || {
        let _one_at_a_time = locked(&OPENING);
        if let Err(error) = show(&app) {
            eprintln!("Footbridge cannot open its window: {error}");
        }
    });
}

fn show(app: &AppHandle) -> tauri::Result<()> {
    #[cfg(target_os = "macos")]
    app.set_activation_policy(tauri::ActivationPolicy::Regular)?;
    let window = match app.get_webview_window(LABEL) {
        Some(window) => window,
        None => WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
            .title("Footbridge")
            .inner_size(960.0, 720.0)
            .min_inner_size(760.0, 520.0)
            .prevent_overflow()
            .center()
            .on_navigation(is_our_page)
            .build()?,
    };
    window.unminimize()?;
    window.set_focus()
}

pub fn closed(app: &AppHandle) {
    locked(&shell(app).updates).take();
    controller(app).window_closed();
    #[cfg(target_os = "macos")]
    let _ = app.set_activation_policy(tauri::ActivationPolicy::Accessory);
}

fn is_our_page(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}
