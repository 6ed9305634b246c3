//! The Permissions and Activity tabs. Every decision is the bridge's own.

use std::collections::HashSet;

use footbridge::internal::{
    Access, ActivityEntry, Connection, ConnectionSettings, Decision, Outcome, Problem, Rules, activity_file,
    cached_tools, cached_tools_file, read_activity, switch_tool,
};
use serde_json::Value;

use super::Controller;
use super::clients::client_title;
use super::stamp::stamp;
use crate::view::{Activity, Call, CallOutcome, Tool, ToolKind};

const MAX_DESCRIPTION: usize = 400;

struct Definition {
    name: String,
    description: String,
    json: Vec<u8>,
}

impl Controller {
    pub fn tools(&self, name: &str) -> Result<Vec<Tool>, Problem> {
        let connection = self.connection(name)?;
        let at_level = |access| {
            let mut plain = connection.clone();
            plain.saved = ConnectionSettings { access, ..ConnectionSettings::default() };
            Rules::of(&plain)
        };
        let (rules, read_only, no_deletes) =
            (Rules::of(&connection), at_level(Access::ReadOnly), at_level(Access::NoDeletes));
        let tool = |Definition { name, description, json }| {
            let decide = |rules: &Rules| rules.decide(&name, Some(&json));
            let kind = match (decide(&read_only).allows(), decide(&no_deletes).allows()) {
                (true, _) => ToolKind::Reads,
                (false, true) => ToolKind::Changes,
                (false, false) => ToolKind::Deletes,
            };
            let decision = decide(&rules);
            let exception = matches!(decision, Decision::SwitchedOn | Decision::SwitchedOff);
            Tool { name, description, kind, allowed: decision.allows(), exception }
        };
        Ok(self.definitions(&connection).map(tool).collect())
    }

    pub(super) fn tools_revision(&self, connection: &Connection) -> String {
        let saved = &connection.saved;
        stamp([cached_tools_file(&self.home, connection)], (saved.access as u8, &saved.allow_tools, &saved.deny_tools))
    }

    pub(super) fn switch_tool(&self, name: &str, tool: &str, on: bool) -> Result<(), Problem> {
        let connection = self.connection(name)?;
        let json = self.definitions(&connection).find(|known| known.name == tool).map(|known| known.json);
        self.change(name, |saved| switch_tool(saved, connection.preset, tool, json.as_deref(), on))
    }

    /// The tools that the app last offered, each name once.
    fn definitions(&self, connection: &Connection) -> impl Iterator<Item = Definition> + use<> {
        let mut seen = HashSet::new();
        cached_tools(&self.home, connection).unwrap_or_default().into_iter().filter_map(move |json| {
            let tool: Value = serde_json::from_slice(&json).ok()?;
            let name = tool["name"].as_str().filter(|name| seen.insert((*name).to_owned()))?.to_owned();
            let description = tool["description"].as_str().unwrap_or_default().chars().take(MAX_DESCRIPTION).collect();
            Some(Definition { name, description, json })
        })
    }

    /// `None` if the record is still at revision `since`.
    pub fn activity(&self, name: &str, since: Option<&str>) -> Result<Option<Activity>, Problem> {
        let revision = stamp([activity_file(&self.home, name)], ());
        if since == Some(&revision) {
            return Ok(None);
        }
        let calls = read_activity(&self.home, name)?.into_iter().rev().map(call).collect();
        Ok(Some(Activity { calls, revision }))
    }
}

fn call(entry: ActivityEntry) -> Call {
    let (outcome, reason) = match entry.outcome {
        Outcome::Succeeded => (CallOutcome::Done, ""),
        Outcome::ToolError => (CallOutcome::Failed, "The app reported an error. Claude was given its words."),
        Outcome::Failed => (CallOutcome::Failed, "The call failed."),
        Outcome::Cancelled => (CallOutcome::Failed, "The call was cancelled before the app answered."),
        Outcome::Refused => (CallOutcome::Refused, "Footbridge refused the call."),
    };
    Call {
        time: entry.time,
        client: client_title(&entry.client),
        tool: entry.tool,
        milliseconds: entry.duration_ms.round() as u64,
        outcome,
        arguments: if entry.arguments == "{}" { String::new() } else { entry.arguments },
        reason: entry.problem.map_or_else(|| reason.to_owned(), |problem| problem.sentence),
    }
}
