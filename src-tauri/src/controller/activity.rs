//! The Activity tab's list.

use footbridge::internal::activity::{self, CallOutcome, Entry};
use footbridge::internal::{Home, Problem};

use super::client_rows::client_title;
use super::stamp::stamp;
use crate::view::{Activity, CallMark, CallRow};

/// `None` if the record is still at revision `since`.
pub fn read(home: &Home, name: &str, since: Option<&str>) -> Result<Option<Activity>, Problem> {
    let revision = stamp([activity::file(home, name)], ());
    if since == Some(&revision) {
        return Ok(None);
    }
    let calls = activity::read(home, name)?.into_iter().rev().map(call).collect();
    Ok(Some(Activity { calls, revision }))
}

fn call(entry: Entry) -> CallRow {
    let (outcome, reason) = match entry.outcome {
        CallOutcome::Succeeded => (CallMark::Done, ""),
        CallOutcome::ToolError => (CallMark::Failed, "The app reported an error. Claude was given its words."),
        CallOutcome::Failed => (CallMark::Failed, "The call failed."),
        CallOutcome::Cancelled => (CallMark::Failed, "The call was cancelled before the app answered."),
        CallOutcome::Refused => (CallMark::Refused, "Footbridge refused the call."),
    };
    CallRow {
        time: entry.time,
        client: client_title(&entry.client),
        tool: entry.tool,
        milliseconds: entry.duration_ms.round() as u64,
        outcome,
        arguments: if entry.arguments == "{}" { String::new() } else { entry.arguments },
        reason: entry.problem.map_or_else(|| reason.to_owned(), |problem| problem.sentence),
    }
}
