//! All that the window can ask for. It has no Tauri capability, so it reaches nothing else.

use std::path::PathBuf;

use footbridge::internal::{Problem, ProblemKind};
use tauri::ipc::{Channel, Invoke};
use tauri::{AppHandle, Manager, WebviewWindow, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};

use super::{controller, shell};
use crate::controller::{Controller, locked};
use crate::view::{Action, Activity, Failure, Field, NewApp, Picker, Preview, Snapshot, Step, Target, Tool};

type Reply<T = ()> = Result<T, Failure>;

pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
    tauri::generate_handler![
        watch,
        act,
        add,
        check,
        preview,
        test,
        fingerprint,
        tools,
        activity,
        pick,
        save_extension,
        show_file,
        set_start_at_login,
        set_keep_set_up,
        diagnostics,
        close,
        quit
    ]
}

/// Runs work that blocks, away from the window's thread.
async fn blocking<T: Send + 'static>(
    handle: &AppHandle,
    work: impl FnOnce(&Controller) -> Result<T, Problem> + Send + 'static,
) -> Reply<T> {
    let controller = controller(handle);
    let outcome = tauri::async_runtime::spawn_blocking(move || work(&controller)).await.map_err(|error| {
        Problem::new(ProblemKind::UnexpectedReply, format!("Footbridge ran into a fault: {error}."), "Try again.")
    })?;
    Ok(outcome?)
}

#[tauri::command]
async fn watch(handle: AppHandle, updates: Channel<Snapshot>) -> Reply {
    locked(&shell(&handle).updates).replace(updates);
    blocking(&handle, |controller| {
        controller.window_opened();
        Ok(())
    })
    .await
}

#[tauri::command]
async fn act(handle: AppHandle, name: String, action: Action) -> Reply {
    blocking(&handle, move |controller| controller.act(&name, action)).await
}

#[tauri::command]
async fn add(handle: AppHandle, app: NewApp) -> Reply {
    blocking(&handle, move |controller| controller.add(&app)).await
}

#[tauri::command]
async fn check(handle: AppHandle, preset: Option<String>, field: Field, value: String) -> Reply<String> {
    blocking(&handle, move |controller| controller.check(preset.as_deref(), field, &value)).await
}

#[tauri::command]
async fn preview(handle: AppHandle, name: String, target: Target) -> Reply<Vec<Preview>> {
    blocking(&handle, move |controller| controller.preview(&name, &target)).await
}

#[tauri::command]
async fn test(handle: AppHandle, name: String, steps: Channel<Step>) -> Reply {
    blocking(&handle, move |controller| controller.test(&name, |step| drop(steps.send(step)))).await
}

#[tauri::command]
async fn fingerprint(handle: AppHandle, name: String) -> Reply<String> {
    blocking(&handle, move |controller| controller.fingerprint(&name)).await
}

#[tauri::command]
async fn tools(handle: AppHandle, name: String) -> Reply<Vec<Tool>> {
    blocking(&handle, move |controller| controller.tools(&name)).await
}

#[tauri::command]
async fn activity(handle: AppHandle, name: String, since: Option<String>) -> Reply<Option<Activity>> {
    blocking(&handle, move |controller| controller.activity(&name, since.as_deref())).await
}

#[tauri::command]
async fn pick(window: WebviewWindow, picker: Picker) -> Reply<Option<PathBuf>> {
    let dialog = file_dialog(&window, window.path().home_dir());
    blocking(window.app_handle(), move |_| {
        Ok(local(match picker {
            Picker::File => dialog.set_title("Choose a discovery file").blocking_pick_file(),
            Picker::Folder => dialog.set_title("Choose a project folder").blocking_pick_folder(),
        }))
    })
    .await
}

#[tauri::command]
async fn save_extension(window: WebviewWindow, name: String) -> Reply<Option<String>> {
    let downloads = window.path().download_dir().or_else(|_| window.path().home_dir());
    let dialog = file_dialog(&window, downloads).set_title("Save the extension");
    let dialog = dialog.set_file_name(format!("{name}.mcpb")).add_filter("Claude Desktop extension", &["mcpb"]);
    blocking(window.app_handle(), move |controller| {
        local(dialog.blocking_save_file()).map(|file| controller.save_extension(&name, &file)).transpose()
    })
    .await
}

#[tauri::command]
async fn show_file(handle: AppHandle, path: PathBuf) -> Reply {
    blocking(&handle, move |_| {
        tauri_plugin_opener::reveal_item_in_dir(&path).map_err(|error| {
            let sentence = format!("Footbridge cannot show {}: {error}.", path.display());
            Problem::new(ProblemKind::FileUnreadable, sentence, "Open it from your file manager.")
        })
    })
    .await
}

#[tauri::command]
async fn set_start_at_login(handle: AppHandle, on: bool) -> Reply {
    blocking(&handle, move |controller| controller.set_start_at_login(on)).await
}

#[tauri::command]
async fn set_keep_set_up(handle: AppHandle, on: bool) -> Reply {
    blocking(&handle, move |controller| controller.set_keep_set_up(on)).await
}

#[tauri::command]
async fn diagnostics(handle: AppHandle) -> Reply<String> {
    blocking(&handle, |controller| Ok(controller.diagnostics())).await
}

#[tauri::command]
fn close(window: WebviewWindow) {
    let _ = window.close();
}

#[tauri::command]
fn quit(handle: AppHandle) {
    handle.exit(0);
}

fn file_dialog(window: &WebviewWindow, start: tauri::Result<PathBuf>) -> FileDialogBuilder<Wry> {
    window.dialog().file().set_parent(window).set_directory(start.unwrap_or_default())
}

fn local(picked: Option<FilePath>) -> Option<PathBuf> {
    picked?.into_path().ok()
}
