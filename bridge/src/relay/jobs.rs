//! Slow calls as jobs, for clients that give up on waiting: the call runs on, and its result is collected later.

use std::rc::Rc;
use std::time::Duration;

use serde_json::json;

use super::Relay;
use super::call::{Answer, Call, Caller, Fault};
use super::definitions::name_of;
use crate::problem::{Problem, ProblemKind};
use crate::protocol::json::Raw;
use crate::protocol::request::Request;
use crate::protocol::translate::{InputRequired, tool_text};
use crate::system::random;

const JOB_TOOL: &str = "footbridge_job";
const MAX_POLL: Duration = Duration::from_secs(20);
const RESULT_LIFE: Duration = Duration::from_secs(10 * 60);
const MAX_JOBS: usize = 100;
const MAX_RESULT_BYTES: usize = 128 << 20;

/// A page of tools as it is offered when jobs are on.
pub fn fit_for_jobs(tools: Vec<Raw>) -> Vec<Raw> {
    // Any call may now answer with a job's id, which a client would reject as not matching the schema.
    let without_schema = |tool: Raw| match tool.object().filter(|fields| fields.has("outputSchema")) {
        Some(fields) => fields.with("outputSchema", None).to_raw(),
        None => tool,
    };
    tools.into_iter().filter(|tool| name_of(tool).as_deref() != Some(JOB_TOOL)).map(without_schema).collect()
}

pub fn job_tool() -> Raw {
    Raw::of(json!({
        "name": JOB_TOOL,
        "description": "Collects the result of a slow tool call that answered with a job_id. Waits a little; \
                        if the job is still running, call this again. Never repeat the original call.",
        "inputSchema": {
            "type": "object",
            "properties": { "job_id": { "type": "string", "description": "The job_id that the slow call gave." } },
            "required": ["job_id"],
        },
        "annotations": { "title": "Collect a slow call's result", "readOnlyHint": true },
    }))
}

impl Relay {
    /// Jobs under way can still be collected after the user turns jobs off.
    pub(super) fn offers_job_tool(&self) -> bool {
        self.job_delay().is_some() || !self.jobs().is_empty()
    }

    pub(super) fn is_job_poll(&self, request: &Request) -> bool {
        request.tool() == Some(JOB_TOOL) && self.offers_job_tool()
    }

    pub(super) fn make_job_if_slow(&'static self, call: &Rc<Call>) {
        // A task is the protocol's own kind of job.
        let delay = match call.job.get() {
            _ if call.request.tool().is_none() || call.request.fields.has("task") => None,
            Some(_) => Some(self.job_delay().unwrap_or(MAX_POLL).min(MAX_POLL)),
            None => self.job_delay(),
        };
        match delay {
            Some(delay) => call.after(delay, |call| self.answer_for_now(call)),
            None => call.clear_timer(),
        }
    }

    fn answer_for_now(&'static self, call: &Rc<Call>) {
        let can_become_a_job =
            || self.job_delay().is_some() && self.catalog.client_can_collect_jobs() && self.make_room_for_a_job();
        if call.job.get().is_none() && !can_become_a_job() {
            return;
        }
        let Some(caller) = call.caller.take() else { return };
        let id = call.job.get_or_init(random::name);
        let text = json!({
            "job_id": id,
            "status": "running",
            "next": format!("The call is still running. Call {JOB_TOOL} with this job_id to get its result. Do not repeat the call."),
        });
        self.answer(caller, Ok(Answer::local(tool_text(&text.to_string(), false))));
    }

    pub(super) fn poll_job(&'static self, caller: Caller) {
        let request = caller.request.clone();
        let id = request.fields.child("arguments").read::<String>("job_id").map(|id| id.trim().to_owned());
        let Some(call) = self.jobs().into_iter().find(|call| call.job.get() == id.as_ref()) else {
            let problem = Problem::new(
                ProblemKind::BadInput,
                "There is no job with that job_id. A result is kept for ten minutes, in the conversation that started it.",
                "Check in the app whether the work was done before starting it again.",
            );
            return self.answer(caller, Err(problem.into()));
        };
        // One request waits for a job at a time.
        self.answer_for_now(&call);
        let (responses, state) =
            (request.fields.get("inputResponses").cloned(), request.fields.get("requestState").cloned());
        let asked_for_input = |outcome: &mut Result<Answer, Fault>| {
            (responses.is_some() || state.is_some())
                && outcome.as_ref().is_ok_and(|answer| InputRequired::read(&answer.result).is_some())
        };
        let is_continued = call.outcome.borrow_mut().take_if(asked_for_input).is_some();
        if is_continued {
            self.run(&call, Rc::new(call.request.continued(responses, state)));
        }
        self.ask_again(&call);
        self.attend(&call, caller);
    }

    /// Lets a request wait for work that is already under way.
    pub(super) fn attend(&'static self, call: &Rc<Call>, caller: Caller) {
        call.caller.replace(Some(caller));
        if call.is_running() {
            self.make_job_if_slow(call);
        }
        self.advance(call);
    }

    pub(super) fn keep_job_result(&'static self, call: &Rc<Call>) {
        call.after(RESULT_LIFE, |call| self.calls.remove(call));
        let finished = self.jobs().into_iter().filter(|other| !other.is_running() && !Rc::ptr_eq(other, call));
        let mut total = size_of_result(call);
        for other in finished.rev() {
            total += size_of_result(&other);
            if total > MAX_RESULT_BYTES {
                self.calls.remove(&other);
            }
        }
    }

    /// With no room, the call is simply waited for.
    fn make_room_for_a_job(&self) -> bool {
        let jobs = self.jobs();
        jobs.len() < MAX_JOBS
            || jobs.iter().find(|job| !job.is_running()).map(|oldest| self.calls.remove(oldest)).is_some()
    }

    fn jobs(&self) -> Vec<Rc<Call>> {
        self.calls.matching(|call| call.job.get().is_some())
    }

    fn job_delay(&self) -> Option<Duration> {
        self.app().ok()?.saved.job_after_seconds.map(|seconds| Duration::from_secs(seconds.into()))
    }
}

fn size_of_result(call: &Call) -> usize {
    match &*call.outcome.borrow() {
        Some(Ok(Answer { result: json, .. }) | Err(Fault::Error(json, _))) => json.bytes().len(),
        _ => 0,
    }
}
