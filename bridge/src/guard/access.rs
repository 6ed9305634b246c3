//! Which tools Claude may use. The levels go by the app's own labels and names.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::words::{Deletes, deletes};
use crate::connection::Connection;
use crate::connection::preset::Preset;
use crate::connection::settings::ConnectionSettings;
use crate::problem::{Access, Decision, Problem};
use crate::system::text::excerpt;

/// The specification asks for at most 128. A longer name is not searched for words.
const MAX_NAME_BYTES: usize = 1024;

/// Rules are equal when they allow the same tools.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    access: Access,
    allowed: BTreeSet<String>,
    denied: BTreeSet<String>,
    preset: &'static Preset,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Labels {
    read_only_hint: Option<bool>,
    destructive_hint: Option<bool>,
}

impl Rules {
    pub fn of(app: &Connection) -> Self {
        Self::new(&app.saved, app.preset)
    }

    pub fn new(saved: &ConnectionSettings, preset: &'static Preset) -> Self {
        let set = |names: &[String]| names.iter().cloned().collect();
        Self { access: saved.access, allowed: set(&saved.allow_tools), denied: set(&saved.deny_tools), preset }
    }

    /// False when the name alone decides.
    pub fn needs_definition(&self, tool: &str) -> bool {
        self.decide_by_name(tool).is_none()
    }

    /// `definition` is the tool's JSON from `tools/list`.
    pub fn decide(&self, tool: &str, definition: Option<&[u8]>) -> Decision {
        self.decide_by_name(tool).unwrap_or_else(|| {
            definition.and_then(labels_in).map_or(Decision::DefinitionUnknown, |labels| self.by_labels(tool, &labels))
        })
    }

    pub fn check(&self, app: &Connection, tool: &str, definition: Option<&[u8]>) -> Result<(), Problem> {
        let decision = self.decide(tool, definition);
        if decision.allows() {
            return Ok(());
        }
        let tool = excerpt(&tool[..tool.floor_char_boundary(MAX_NAME_BYTES)], 128);
        Err(Problem::ToolBlocked { app: app.facts(), tool, level: self.access, decision })
    }

    fn decide_by_name(&self, tool: &str) -> Option<Decision> {
        // An app may forgive another case or stray space, so whatever blocks must too.
        let is_tool = |name: &str| name.eq_ignore_ascii_case(tool.trim());
        if self.allowed.contains(tool) && !self.denied.contains(tool) {
            Some(Decision::SwitchedOn)
        } else if self.denied.contains(tool) || self.denied.iter().any(|name| is_tool(name)) {
            Some(Decision::SwitchedOff)
        } else if self.access == Access::Full {
            Some(Decision::FullAccess)
        } else if tool.len() > MAX_NAME_BYTES {
            Some(Decision::DefinitionUnknown)
        } else if self.preset.code_tools.iter().any(|name| is_tool(name)) {
            Some(Decision::RunsAnyCode)
        } else {
            (self.access == Access::NoDeletes && deletes(tool) == Deletes::Yes).then_some(Decision::NamedLikeDeleting)
        }
    }

    fn by_labels(&self, tool: &str, labels: &Labels) -> Decision {
        let is_known_to_read = self.preset.reading_prefixes.iter().any(|prefix| tool.starts_with(prefix));
        let is_marked_destructive = labels.destructive_hint == Some(true);
        if labels.read_only_hint == Some(true) && (self.access == Access::ReadOnly || !is_marked_destructive) {
            Decision::OnlyReads
        } else if is_marked_destructive {
            Decision::MarkedDestructive
        } else if deletes(tool) != Deletes::No {
            Decision::NamedLikeDeleting
        } else if is_known_to_read && labels.read_only_hint.is_none() {
            Decision::OnlyReads
        } else if self.access == Access::ReadOnly {
            Decision::MayChangeThings
        } else {
            Decision::NoSignOfDeleting
        }
    }
}

/// Switches one tool on or off. An exception is saved only where the access level would decide otherwise.
pub fn switch_tool(
    saved: &mut ConnectionSettings,
    preset: &'static Preset,
    tool: &str,
    definition: Option<&[u8]>,
    on: bool,
) {
    saved.allow_tools.retain(|name| name != tool);
    saved.deny_tools.retain(|name| name != tool);
    let decision = Rules::new(saved, preset).decide(tool, definition);
    if decision.allows() != on || decision == Decision::DefinitionUnknown {
        if on { &mut saved.allow_tools } else { &mut saved.deny_tools }.push(tool.to_owned());
    }
}

fn labels_in(definition: &[u8]) -> Option<Labels> {
    #[derive(Deserialize)]
    struct Definition {
        annotations: Option<Labels>,
    }

    serde_json::from_slice::<Definition>(definition).ok().map(|tool| tool.annotations.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Decision::*;
    use crate::problem::Reader;

    const PLAIN: Option<&[u8]> = Some(b"{}");
    const READS: Option<&[u8]> = Some(br#"{"annotations":{"readOnlyHint":true}}"#);
    const BOTH: Option<&[u8]> = Some(br#"{"annotations":{"readOnlyHint":true,"destructiveHint":true}}"#);
    const WRITES: Option<&[u8]> = Some(br#"{"annotations":{"readOnlyHint":false}}"#);
    const DESTROYS: Option<&[u8]> = Some(br#"{"annotations":{"destructiveHint":true}}"#);

    fn indigo(access: Access) -> Connection {
        let mut connection = Connection::unresolved(Some("indigo"));
        connection.saved.access = access;
        connection
    }

    #[test]
    fn each_level_goes_by_labels_names_and_the_preset() {
        for (tool, definition, read_only, no_deletes) in [
            ("look", READS, OnlyReads, OnlyReads),
            ("trash_size", READS, OnlyReads, OnlyReads),
            ("get_devices", PLAIN, OnlyReads, OnlyReads),
            ("get_ready", WRITES, MayChangeThings, NoSignOfDeleting),
            ("move", PLAIN, MayChangeThings, NoSignOfDeleting),
            ("get_rid", DESTROYS, MarkedDestructive, MarkedDestructive),
            ("drop_table", PLAIN, NamedLikeDeleting, NamedLikeDeleting),
            ("find_and_delete", PLAIN, NamedLikeDeleting, NamedLikeDeleting),
            ("preview_delete", READS, OnlyReads, NamedLikeDeleting),
            ("muddled", BOTH, OnlyReads, MarkedDestructive),
            ("run_script", None, RunsAnyCode, RunsAnyCode),
            ("get_devices", None, DefinitionUnknown, DefinitionUnknown),
            ("move", Some(br#"{"annotations":{"destructiveHint":"yes"}}"#), DefinitionUnknown, DefinitionUnknown),
        ] {
            let under = |access| Rules::of(&indigo(access)).decide(tool, definition);
            assert_eq!(
                [Access::ReadOnly, Access::NoDeletes, Access::Full].map(under),
                [read_only, no_deletes, FullAccess]
            );
        }
    }

    #[test]
    fn an_exception_beats_the_level_and_needs_no_definition() {
        let mut connection = indigo(Access::ReadOnly);
        connection.saved.allow_tools = vec!["delete_draft".into(), "both".into()];
        connection.saved.deny_tools = vec!["get_keys".into(), "both".into()];
        let rules = Rules::of(&connection);
        assert_eq!(rules.decide("delete_draft", None), SwitchedOn);
        assert_eq!(rules.decide("Delete_draft", PLAIN), NamedLikeDeleting);
        assert_eq!(["get_keys", " GET_keys", "both"].map(|tool| rules.decide(tool, READS)), [SwitchedOff; 3]);
        assert!(!rules.needs_definition("get_keys") && rules.needs_definition("get_devices"));
    }

    #[test]
    fn switching_a_tool_back_leaves_no_exception() {
        let Connection { mut saved, preset, .. } = indigo(Access::ReadOnly);
        let before = saved.clone();
        switch_tool(&mut saved, preset, "move", PLAIN, true);
        switch_tool(&mut saved, preset, "look", READS, false);
        assert_eq!((&saved.allow_tools[..], &saved.deny_tools[..]), (&["move".into()][..], &["look".into()][..]));
        switch_tool(&mut saved, preset, "move", PLAIN, false);
        switch_tool(&mut saved, preset, "look", READS, true);
        assert_eq!(saved, before);
    }

    #[test]
    fn a_refusal_suggests_a_command_that_is_safe_to_paste() {
        let app = indigo(Access::ReadOnly);
        let step = |tool| Rules::of(&app).check(&app, tool, PLAIN).unwrap_err().report(Reader::Claude).next_step;
        assert!(step("move").contains("`footbridge set indigo --allow-tool move`"));
        assert!(step("a;reboot").contains("`footbridge set indigo --allow-tool TOOL`"));
    }
}
