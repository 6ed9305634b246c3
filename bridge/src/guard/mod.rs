//! What the user lets Claude do.

pub mod access;
pub mod rate;
mod words;

/// Where a guard is changed, for the end of a refusal. `flag` is what `footbridge set` takes.
fn where_to_change(connection: Option<&str>, flag: &str) -> String {
    match connection {
        Some(name) => format!("under Permissions in Footbridge, or with `footbridge set {name} {flag}`"),
        None => "under Permissions in Footbridge".to_owned(),
    }
}
