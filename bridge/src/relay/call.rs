//! Work in progress, and who is waiting for it.
//!
//! A `Call` is the work; a `Caller` is one request of the client's. They part when the work is parked for a question or
//! becomes a job, and a later request takes the work up again. Answering consumes the `Caller`, so none is answered twice.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::{Notify, Semaphore};
use tokio::task::{AbortHandle, spawn_local};

use super::Relay;
use super::link::Live;
use super::parking::Ticket;
use super::questions::Asked;
use crate::activity;
use crate::problem::{Problem, ProblemKind};
use crate::protocol::era::Era;
use crate::protocol::json::{Object, Raw};
use crate::protocol::message::{INTERNAL_ERROR, Message, error};
use crate::protocol::request::Request;
use crate::protocol::translate::{self, InputRequired};
use crate::upstream::next_id;

/// More than this wait their turn, so that sockets do not run out.
const MAX_AT_THE_APP: usize = 1024;
const MAX_CALLS: usize = 50_000;

pub type Outcome = Result<Answer, Fault>;

/// A result, in the form of the era it came from.
#[derive(Clone)]
pub struct Answer {
    pub result: Raw,
    pub era: Era,
}

impl Answer {
    pub fn local(result: Raw) -> Self {
        Self { result, era: Era::Legacy }
    }
}

#[derive(Clone)]
pub enum Fault {
    /// A JSON-RPC error, passed on with its code and data.
    Error(Raw, Era),
    /// There is no session with the app.
    Away(Problem),
    Problem(Problem),
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

pub struct Caller {
    pub id: Raw,
    pub request: Rc<Request>,
}

pub struct Call {
    serial: u64,
    started: Instant,
    pub request: Rc<Request>,
    pub caller: RefCell<Option<Caller>>,
    /// Kept when the work ends with nobody waiting.
    pub outcome: RefCell<Option<Outcome>>,
    /// The session it was last sent in, and its id there.
    pub sent: RefCell<Option<(Rc<Live>, u64)>>,
    /// What the app has asked and a stateless client has yet to see.
    pub questions: RefCell<VecDeque<Asked>>,
    pub ticket: RefCell<Option<Ticket>>,
    pub job: OnceCell<String>,
    task: RefCell<Option<AbortHandle>>,
    timer: RefCell<Option<AbortHandle>>,
}

impl Call {
    /// Runs `action` after a while, instead of whatever was to run before.
    pub fn after(self: &Rc<Self>, delay: Duration, action: impl FnOnce(&Rc<Self>) + 'static) {
        let call = self.clone();
        let timer = spawn_local(async move {
            tokio::time::sleep(delay).await;
            action(&call);
        });
        self.timer.replace(Some(timer.abort_handle())).inspect(AbortHandle::abort);
    }

    pub fn clear_timer(&self) {
        self.timer.take().inspect(AbortHandle::abort);
    }

    pub fn is_running_in(&self, live: &Rc<Live>) -> bool {
        self.is_running() && self.sent.borrow().as_ref().is_some_and(|(its, _)| Rc::ptr_eq(its, live))
    }

    pub fn is_running(&self) -> bool {
        self.task.borrow().is_some()
    }
}

pub struct Calls {
    all: RefCell<BTreeMap<u64, Rc<Call>>>,
    answered: Notify,
    pub turns: Semaphore,
}

impl Default for Calls {
    fn default() -> Self {
        Self { all: RefCell::default(), answered: Notify::new(), turns: Semaphore::new(MAX_AT_THE_APP) }
    }
}

impl Calls {
    /// Oldest first.
    pub fn matching(&self, wanted: impl Fn(&Call) -> bool) -> Vec<Rc<Call>> {
        self.all.borrow().values().filter(|call| wanted(call)).cloned().collect()
    }

    pub fn remove(&self, call: &Call) {
        call.clear_timer();
        self.all.borrow_mut().remove(&call.serial);
        self.answered.notify_waiters();
    }

    pub async fn none_waiting(&self) {
        while self.all.borrow().values().any(|call| call.caller.borrow().is_some()) {
            self.answered.notified().await;
        }
    }
}

impl Relay {
    pub(super) fn start(&'static self, caller: Caller) {
        if self.calls.all.borrow().len() >= MAX_CALLS {
            let sentence = format!("Footbridge already has {MAX_CALLS} requests waiting, which is its limit.");
            let problem = Problem::new(ProblemKind::TooLarge, sentence, "Retry when some have been answered.");
            return self.answer(caller, Err(problem.into()));
        }
        let call = Rc::new(Call {
            serial: next_id(),
            started: Instant::now(),
            request: caller.request.clone(),
            caller: RefCell::new(Some(caller)),
            outcome: RefCell::default(),
            sent: RefCell::default(),
            questions: RefCell::default(),
            ticket: RefCell::default(),
            job: OnceCell::new(),
            task: RefCell::default(),
            timer: RefCell::default(),
        });
        self.calls.all.borrow_mut().insert(call.serial, call.clone());
        self.run(&call, call.request.clone());
    }

    pub(super) fn run(&'static self, call: &Rc<Call>, request: Rc<Request>) {
        let running = call.clone();
        let task = spawn_local(async move {
            // Even a bug must not leave the request unanswered.
            let outcome = AssertUnwindSafe(self.perform(&running, &request)).catch_unwind().await;
            let outcome = outcome.unwrap_or_else(|_| Err(Problem::bug().into()));
            running.task.take();
            self.finish(&running, outcome);
        });
        call.task.replace(Some(task.abort_handle()));
        self.make_job_if_slow(call);
    }

    fn finish(&'static self, call: &Rc<Call>, outcome: Outcome) {
        call.outcome.replace(Some(outcome.clone()));
        if call.job.get().is_some() {
            self.keep_job_result(call);
        }
        if outcome.is_err() {
            self.withdraw_questions_of(call);
        }
        self.advance(call);
        match &outcome {
            Ok(answer) if answer.era == Era::Modern && InputRequired::read(&answer.result).is_some() => {}
            Ok(answer) if translate::is_tool_error(&answer.result) => {
                self.record(call, activity::Outcome::ToolError, None)
            }
            Ok(_) => self.record(call, activity::Outcome::Succeeded, None),
            Err(Fault::Error(..)) => self.record(call, activity::Outcome::ToolError, None),
            Err(Fault::Away(problem) | Fault::Problem(problem)) => {
                let is_refusal = matches!(problem.kind, ProblemKind::ToolBlocked | ProblemKind::RateLimited);
                let kind = if is_refusal { activity::Outcome::Refused } else { activity::Outcome::Failed };
                self.record(call, kind, Some(problem));
            }
        }
        call.sent.take();
    }

    /// Gives whoever is waiting the outcome, or else the app's next question.
    pub(super) fn advance(&'static self, call: &Rc<Call>) {
        let Some(outcome) = call.outcome.borrow().clone() else { return self.park(call) };
        let Some(caller) = call.caller.take() else { return };
        if outcome.is_ok() {
            self.hand_on_questions(call);
        } else {
            self.refuse_questions(call);
        }
        self.answer(caller, outcome);
        if call.job.get().is_none() {
            self.calls.remove(call);
        }
    }

    pub(super) fn answer(&self, Caller { id, request }: Caller, outcome: Outcome) {
        let fit = |answer: Answer| {
            let info = (request.era == Era::Modern).then(|| self.app_info());
            translate::result(answer.result, &request.method, answer.era, request.era, info.as_ref())
        };
        let reply = match outcome {
            Ok(answer) => Ok(fit(answer)),
            Err(Fault::Error(error, era)) => Err(translate::error(error, &request.method, era, request.era)),
            // Every client shows a tool's result to the model; not every client shows it an error.
            Err(Fault::Away(problem) | Fault::Problem(problem))
                if request.tool().is_some() && !request.fields.has("task") =>
            {
                Ok(fit(Answer::local(translate::tool_text(&problem.to_string(), true))))
            }
            Err(Fault::Away(problem) | Fault::Problem(problem)) => Err(error(INTERNAL_ERROR, problem)),
        };
        self.output.send(&Message::response(id, reply));
        self.calls.answered.notify_waiters();
    }

    /// The client no longer wants an answer to the request with this id.
    pub(super) fn cancel(&'static self, id: &Raw, params: &Object) {
        let is_same = |other: &Raw| other == id || other.parse::<String>().is_some_and(|text| id.parse() == Some(text));
        for call in self.calls.matching(|call| call.caller.borrow().as_ref().is_some_and(|caller| is_same(&caller.id)))
        {
            call.caller.take();
            call.clear_timer();
            // Giving up on one look at a job leaves the job running.
            if call.job.get().is_none() {
                self.abandon(&call, params.clone());
            }
        }
    }

    /// Stops the work and forgets it.
    pub(super) fn abandon(&'static self, call: &Rc<Call>, cancellation: Object) {
        if self.stop(call, cancellation) {
            self.record(call, activity::Outcome::Cancelled, None);
        }
        self.refuse_questions(call);
        self.withdraw_questions_of(call);
        self.calls.remove(call);
    }

    /// Stops the work, which then ends in `fault`.
    pub(super) fn fail(&'static self, call: &Rc<Call>, fault: Fault) {
        if self.stop(call, Object::default()) {
            self.finish(call, Err(fault));
        }
    }

    /// Whether it was still running. Dropping the task closes its stream, which is all a stateless app needs.
    fn stop(&self, call: &Call, cancellation: Object) -> bool {
        let Some(task) = call.task.take() else { return false };
        task.abort();
        if let Some((live, id)) = call.sent.borrow().clone() {
            let notice =
                Message::notification("notifications/cancelled", cancellation.with("requestId", Raw::of(id)).to_raw());
            spawn_local(async move { live.deliver(&notice).await });
        }
        true
    }

    pub(super) fn give_up_on_calls(&'static self) {
        for call in self.calls.matching(|_| true) {
            self.fail(&call, Problem::shutting_down().into());
        }
        self.close_listens();
    }

    fn record(&self, call: &Call, outcome: activity::Outcome, problem: Option<&Problem>) {
        let app = self.config.last_known();
        let Some(tool) = call.request.tool().filter(|_| self.config.wants_activity()) else { return };
        let sent_with = call.sent.borrow().as_ref().map(|(live, _)| live.session.target().token.clone());
        self.recorder.record(activity::Call {
            connection: app.name().unwrap_or_default().to_owned(),
            client: self.introductions.client_name(),
            tool: tool.to_owned(),
            arguments: call.request.fields.get("arguments").map(|arguments| arguments.bytes().clone()),
            duration: call.started.elapsed(),
            outcome,
            problem: problem.map(Problem::without_the_apps_words),
            token: sent_with.unwrap_or_else(|| self.tokens.known(&app)),
        });
    }
}
