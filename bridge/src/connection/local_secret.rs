//! A secret that an app keeps on this computer, offered so that the user need not go looking for a token.

use std::path::Path;

use super::preset::Preset;
use super::token::Token;
use crate::system::files;

/// The first secret of the app's newest installed version. `root` is `/` outside tests.
pub fn find_local_secret(preset: &Preset, root: &Path) -> Option<Token> {
    let place = preset.local_secret.as_ref()?;
    let mut versions: Vec<(Vec<u32>, _)> = std::fs::read_dir(root.join(place.parent.trim_start_matches('/')))
        .ok()?
        .flatten()
        .filter_map(|entry| {
            let name = entry.file_name();
            let version = name.to_str()?.strip_prefix(place.folder_prefix)?;
            Some((version.split('.').map_while(|part| part.parse().ok()).collect(), entry.path()))
        })
        .collect();
    versions.sort();
    let text =
        versions.iter().rev().find_map(|(_, folder)| files::read_text(&folder.join(place.file), 1 << 20).ok()?)?;
    let entries: Vec<String> = serde_json::from_str(&text).ok()?;
    entries.iter().filter(|entry| !place.switches.contains(&entry.as_str())).find_map(|entry| Token::parse(entry).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_versions_first_real_secret_is_found() {
        let root = tempfile::tempdir().unwrap();
        let indigo = crate::connection::preset::named("indigo").unwrap();
        assert_eq!(find_local_secret(indigo, root.path()), None);
        for (version, secrets) in [("2025.2", r#"["old"]"#), ("2025.10", r#"["do-not-use-api-keys", "new"]"#)] {
            let folder = format!("Library/Application Support/Perceptive Automation/Indigo {version}/Preferences");
            std::fs::create_dir_all(root.path().join(&folder)).unwrap();
            std::fs::write(root.path().join(folder).join("secrets.json"), secrets).unwrap();
        }
        assert_eq!(find_local_secret(indigo, root.path()).unwrap().expose(), "new");
    }
}
