//! What only the tray app calls.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::system::environment::{Environment, Platform};

struct World {
    home: tempfile::TempDir,
    environment: Environment,
    bridge: PathBuf,
}

impl World {
    fn with(clients: &[&str]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let (environment, bridge) = (Environment::new(Platform::Linux, home.path(), &[]), home.path().join("b"));
        fs::write(&bridge, "a bridge").unwrap();
        for client in clients {
            let client = Client::named(client).unwrap();
            let request = Install { name: "indigo".into(), client, scope: Scope::Home, direct: false, force: false };
            install(&environment, &request, &bridge).unwrap();
        }
        Self { home, environment, bridge }
    }

    fn edit(&self, file: &str, change: impl FnOnce(String) -> String) {
        let path = self.home.path().join(file);
        fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
    }

    fn present(&self) -> Vec<(&'static str, SetupState)> {
        let clients = status(&self.environment, "indigo").unwrap();
        clients.iter().filter(|client| client.present).map(|it| (it.client.id, it.state)).collect()
    }
}

#[test]
fn keeping_set_up_repairs_entries_and_revives_nothing_that_the_user_removed() {
    use SetupState::{NeedsRepair, NotSetUp, SetUp};
    let world = World::with(&["claude-code", "cursor", "windsurf", "codex"]);
    world.edit(".claude/settings.json", |_| "{}".into());
    world.edit(".cursor/mcp.json", |_| "{}".into());
    world.edit(".codeium/windsurf/mcp_config.json", |_| "{ broken".into());
    world.edit(".codex/config.toml", |text| text.replace("bin", "old"));
    fs::remove_file(installed_copy::path(&world.environment)).unwrap();
    assert_eq!(world.present()[3], ("codex", NeedsRepair));
    assert_eq!(keep_set_up(&world.environment, &world.bridge).unwrap().changes.len(), 1);
    let states = [("claude-code", NeedsRepair), ("cursor", NotSetUp), ("windsurf", NeedsRepair), ("codex", SetUp)];
    assert_eq!(world.present(), states);
}

#[test]
fn keeping_set_up_takes_over_an_entry_written_by_hand_only_once_its_program_is_gone() {
    let world = World::with(&["cursor"]);
    let program = world.home.path().join("footbridge");
    let by_hand =
        serde_json::json!({ "mcpServers": { "indigo": { "command": program, "args": ["serve", "indigo"] } } });
    fs::write(world.home.path().join(".mcp.json"), by_hand.to_string()).unwrap();
    fs::write(&program, "").unwrap();
    assert_eq!(keep_set_up(&world.environment, &world.bridge).unwrap().changes, []);
    fs::remove_file(program).unwrap();
    assert_eq!(keep_set_up(&world.environment, &world.bridge).unwrap().changes.len(), 1);
}

#[test]
fn keeping_set_up_copies_nothing_until_something_is_set_up() {
    let world = World::with(&[]);
    assert_eq!(keep_set_up(&world.environment, &world.bridge).unwrap(), Plan::default());
    assert!(!installed_copy::path(&world.environment).exists());
    assert_eq!(world.present(), []);
}

#[test]
fn a_read_only_file_holds_up_neither_the_copy_nor_another_client() {
    let world = World::with(&["cursor", "codex"]);
    for file in [".cursor/mcp.json", ".codex/config.toml"] {
        world.edit(file, |text| text.replace("bin", "old"));
    }
    let stuck = world.home.path().join(".cursor/mcp.json");
    let mut permissions = fs::metadata(&stuck).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(stuck, permissions).unwrap();
    fs::remove_file(installed_copy::path(&world.environment)).unwrap();
    assert!(keep_set_up(&world.environment, &world.bridge).unwrap().notes[0].contains("read-only"));
    assert_eq!(world.present(), [("cursor", SetupState::NeedsRepair), ("codex", SetupState::SetUp)]);
}

#[test]
fn keeping_set_up_leaves_an_entry_switched_off() {
    let world = World::with(&["codex"]);
    world.edit(".codex/config.toml", |text| text + "enabled = false\n");
    assert_eq!(keep_set_up(&world.environment, &world.bridge).unwrap().changes, []);
}
