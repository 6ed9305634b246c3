//! A handshake app's questions for a stateless client, which takes no requests.
//!
//! The client gets `input_required` with a ticket as its `requestState`. The call stays open at the app, so when the
//! client comes back with the ticket and the answer, the tool carries on rather than starting again.

use std::rc::Rc;
use std::time::Duration;

use super::Relay;
use super::call::{Answer, Call, Caller, Fault};
use super::questions::Asked;
use crate::protocol::era::{Era, meta};
use crate::protocol::json::{Object, Raw};
use crate::protocol::message::{INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND, error};
use crate::protocol::request::{Request, subject_field};
use crate::protocol::translate::InputRequired;
use crate::system::random;

const TICKET_PREFIX: &str = "footbridge:";
const MAX_PARKED: usize = 64;
const MAX_QUEUED: usize = 64;
const PARKING_TIME: Duration = Duration::from_secs(10 * 60);
const QUESTION_KEY: &str = "question";

pub struct Ticket {
    state: Raw,
    /// The request that was answered with it, which only the same request may present.
    issued_to: Rc<Request>,
    asked: Asked,
}

/// Even an expired ticket must not reach the app, which would run the tool again.
pub fn has_ticket(request: &Request) -> bool {
    request.fields.read::<String>("requestState").is_some_and(|state| state.starts_with(TICKET_PREFIX))
}

impl Relay {
    pub(super) fn queue_question(&'static self, asked: Asked, call: Option<&Rc<Call>>) {
        let can_carry = |call: &Call| subject_field(&call.request.method).is_some() && call.is_running();
        // Some apps ask on their shared stream. The latest call in that session is then the likeliest to be waiting.

        let call = call
            .cloned()
            .or_else(|| self.calls.matching(|call| can_carry(call) && call.is_running_in(&asked.live)).pop());
        let Some(call) = call.filter(|call| can_carry(call)) else {
            return self.refuse_question(
                asked,
                METHOD_NOT_FOUND,
                "it takes questions only during a tool call, prompt or read",
            );
        };
        if !asked.question.is_answerable_with(&call.request.meta.child(meta::CAPABILITIES)) {
            self.refuse_question(asked, METHOD_NOT_FOUND, "it does not support this kind of question");
        } else if call.questions.borrow().len() >= MAX_QUEUED {
            self.refuse_question(asked, INTERNAL_ERROR, "too many questions are already open");
        } else {
            call.questions.borrow_mut().push_back(asked);
            self.advance(&call);
        }
    }

    /// If a question and a caller are both waiting, answers the one with the other.
    pub(super) fn park(&'static self, call: &Rc<Call>) {
        if call.caller.borrow().is_none() {
            return;
        }
        let Some(asked) = call.questions.borrow_mut().pop_front() else { return };
        let Some(caller) = call.caller.take() else { return };
        // Clients never say that they have given up on a question, so the oldest makes room.
        if let [oldest, others @ ..] = &self.calls.matching(|call| call.ticket.borrow().is_some())[..]
            && others.len() + 1 >= MAX_PARKED
        {
            self.abandon(oldest, Object::default());
        }
        let state = Raw::of(format!("{TICKET_PREFIX}{}", random::name()));
        let result = InputRequired {
            requests: vec![(QUESTION_KEY.to_owned(), asked.question.clone())],
            state: Some(state.clone()),
        };
        call.ticket.replace(Some(Ticket { state, issued_to: caller.request.clone(), asked }));
        call.after(PARKING_TIME, |call| self.abandon(call, Object::default()));
        let meta = Object::default().with(meta::SERVER_INFO, self.app_info());
        let result = result.to_raw().object().unwrap_or_default().with_child("_meta", &meta).to_raw();
        self.answer(caller, Ok(Answer { result, era: Era::Modern }));
    }

    pub(super) fn resume(&'static self, caller: Caller) {
        let request = caller.request.clone();
        let is_for_it = |ticket: &Ticket| {
            ticket.state.parse() == request.fields.read::<String>("requestState")
                && (&ticket.issued_to.method, &ticket.issued_to.subject) == (&request.method, &request.subject)
        };
        let call = self.calls.matching(|call| call.ticket.borrow().as_ref().is_some_and(is_for_it)).pop();
        let Some((Ticket { asked, .. }, call)) = call.and_then(|call| Some((call.ticket.take()?, call))) else {
            let words = "That question is no longer open: it was answered, has expired, or belongs to another request. \
                         The request was not run again; check in the app how far it got.";
            return self.answer(caller, Err(Fault::Error(error(INVALID_PARAMS, words), Era::Modern)));
        };
        match request.fields.child("inputResponses").remove(QUESTION_KEY) {
            Some(response) => self.reply(asked, Ok(response), Rc::downgrade(&call)),
            // The specification says to ask again.
            None => call.questions.borrow_mut().push_front(asked),
        }
        self.attend(&call, caller);
    }

    /// Puts a question back in line, for a client that comes for a job without answering it.
    pub(super) fn ask_again(&self, call: &Call) {
        if let Some(ticket) = call.ticket.take() {
            call.questions.borrow_mut().push_front(ticket.asked);
        }
    }

    /// A call that ended without waiting for its questions may only have been carrying them for another.
    pub(super) fn hand_on_questions(&'static self, call: &Call) {
        self.ask_again(call);
        call.questions.take().into_iter().for_each(|asked| self.queue_question(asked, None));
    }

    /// Tells the app that nobody will answer this call's questions.
    pub(super) fn refuse_questions(&'static self, call: &Call) {
        for asked in call.ticket.take().map(|ticket| ticket.asked).into_iter().chain(call.questions.take()) {
            self.refuse_question(asked, INTERNAL_ERROR, "the request it belongs to ended without an answer");
        }
    }
}
