//! The Permissions tab's list. Every decision is the bridge's own.

use footbridge::internal::manage::{KnownTool, known_tools, known_tools_file};
use footbridge::internal::{Access, Connection, ConnectionSettings, Decision, Home, Rules};
use serde_json::Value;

use super::stamp::stamp;
use crate::view::{Tool, ToolKind};

const MAX_DESCRIPTION: usize = 400;

pub fn tools(home: &Home, app: &Connection) -> Vec<Tool> {
    let at_level = |access| Rules::new(&ConnectionSettings { access, ..ConnectionSettings::default() }, app.preset);
    let (rules, read_only, no_deletes) = (Rules::of(app), at_level(Access::ReadOnly), at_level(Access::NoDeletes));
    let tool = |KnownTool { name, definition }| {
        let decide = |rules: &Rules| rules.decide(&name, Some(&definition));
        let kind = match (decide(&read_only).allows(), decide(&no_deletes).allows()) {
            (true, _) => ToolKind::Reads,
            (false, true) => ToolKind::Changes,
            (false, false) => ToolKind::Deletes,
        };
        let decision = decide(&rules);
        let exception = matches!(decision, Decision::SwitchedOn | Decision::SwitchedOff);
        let json: Value = serde_json::from_slice(&definition).unwrap_or_default();
        let description = json["description"].as_str().unwrap_or_default().chars().take(MAX_DESCRIPTION).collect();
        Tool { name, description, kind, allowed: decision.allows(), exception }
    };
    known_tools(home, app).into_iter().flatten().map(tool).collect()
}

pub fn revision(home: &Home, app: &Connection) -> String {
    stamp([known_tools_file(home, app)], (app.saved.access, &app.saved.allow_tools, &app.saved.deny_tools))
}
