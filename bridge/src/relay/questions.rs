//! The app's questions (elicitation, sampling, roots) on their way to a client that takes requests.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::oneshot;
use tokio::task::spawn_local;

use super::Relay;
use super::call::{Call, Fault, Outcome};
use super::link::Live;
use crate::protocol::era::Era;
use crate::protocol::json::{Object, Raw};
use crate::protocol::message::{INTERNAL_ERROR, Message, Reply, error, own_id, words_of};
use crate::protocol::request::Request;
use crate::protocol::translate::{InputRequest, InputRequired};
use crate::system::text::excerpt;
use crate::upstream::next_id;

const MAX_OPEN_QUESTIONS: usize = 1024;
const MAX_ROUNDS: u32 = 64;
/// Times the round's number, when an app only asks to be called again.
const RETRY_PAUSE: Duration = Duration::from_millis(25);

/// A request from a handshake app, which is waiting for the answer.
pub struct Asked {
    pub live: Rc<Live>,
    pub id: Raw,
    pub question: InputRequest,
}

enum Waiter {
    App(Asked, Weak<Call>),
    Bridge(oneshot::Sender<Reply>),
}

/// By the id that the client was given.
#[derive(Default)]
pub struct Questions(RefCell<HashMap<u64, Waiter>>);

impl Relay {
    pub(super) fn take_question(&'static self, asked: Asked, call: Option<&Rc<Call>>) {
        if asked.question.method == "ping" {
            self.reply(asked, Ok(Raw::EMPTY), Weak::new());
        } else if self.introductions.client_era() == Era::Modern {
            self.queue_question(asked, call);
        } else if self.questions.0.borrow().len() >= MAX_OPEN_QUESTIONS {
            self.refuse_question(asked, INTERNAL_ERROR, "too many questions are already open");
        } else {
            let question = asked.question.clone();
            self.put(question, Waiter::App(asked, call.map(Rc::downgrade).unwrap_or_default()));
        }
    }

    fn put(&self, InputRequest { method, params }: InputRequest, waiter: Waiter) -> u64 {
        let id = next_id();
        self.questions.0.borrow_mut().insert(id, waiter);
        self.output.send(&Message::Request { id: Raw::of(id), method, params });
        id
    }

    /// A response from the client.
    pub(super) fn take_answer(&'static self, id: Option<Raw>, reply: Reply) {
        let waiter = id.as_ref().and_then(own_id).and_then(|id| self.questions.0.borrow_mut().remove(&id));
        match waiter {
            Some(Waiter::App(asked, call)) => self.reply(asked, reply, call),
            Some(Waiter::Bridge(sender)) => drop(sender.send(reply)),
            None => {}
        }
    }

    /// If the app does not take the answer, the call that waits on it would wait for ever, so it fails.
    pub(super) fn reply(&'static self, Asked { live, id, .. }: Asked, reply: Reply, call: Weak<Call>) {
        spawn_local(async move {
            if let (Err(failure), Some(call)) = (live.deliver(&Message::response(id, reply)).await, call.upgrade()) {
                let why = live.session.problem_of(failure).sentence;
                self.fail(&call, self.question_failed(format_args!("the answer was not taken ({why})")));
            }
        });
    }

    pub(super) fn refuse_question(&'static self, asked: Asked, code: i64, why: &str) {
        self.reply(
            asked,
            Err(error(code, format_args!("Footbridge could not put this to the client: {why}."))),
            Weak::new(),
        );
    }

    /// The app has cancelled one of its own requests.
    pub(super) fn take_back_question(&self, live: &Rc<Live>, params: Object) {
        let is_it = |asked: &Asked| Rc::ptr_eq(&asked.live, live) && Some(&asked.id) == params.get("requestId");
        self.withdraw(&params, |_, waiter| matches!(waiter, Waiter::App(asked, _) if is_it(asked)));
        self.calls.matching(|_| true).iter().for_each(|call| call.questions.borrow_mut().retain(|asked| !is_it(asked)));
    }

    /// Takes back the questions of a session that is over, but for those of calls still running in it.
    pub(super) fn withdraw_questions(&self, live: &Rc<Live>) {
        self.withdraw(&Object::default(), |_, waiter| {
            matches!(waiter, Waiter::App(asked, call) if Rc::ptr_eq(&asked.live, live) && call.strong_count() == 0)
        });
    }

    pub(super) fn withdraw_questions_of(&self, call: &Rc<Call>) {
        self.withdraw(
            &Object::default(),
            |_, waiter| matches!(waiter, Waiter::App(_, its) if its.as_ptr() == Rc::as_ptr(call)),
        );
    }

    fn withdraw(&self, params: &Object, is_moot: impl Fn(u64, &Waiter) -> bool) {
        for (id, _) in self.questions.0.borrow_mut().extract_if(|id, waiter| is_moot(*id, waiter)) {
            self.output.send(&Message::notification(
                "notifications/cancelled",
                params.clone().with("requestId", Raw::of(id)).to_raw(),
            ));
        }
    }

    /// Forwards a request. A stateless app's calls for input, which a handshake client cannot read, are put to it as requests.
    pub(super) async fn forward_to_the_end(&'static self, call: &Rc<Call>, request: &Request) -> Outcome {
        let mut answer = self.forward(call, request, true).await?;
        for round in 0..MAX_ROUNDS {
            let is_crossing = (request.era, answer.era) == (Era::Legacy, Era::Modern);
            let Some(InputRequired { requests: questions, state }) =
                is_crossing.then(|| InputRequired::read(&answer.result)).flatten()
            else {
                return Ok(answer);
            };
            if questions.is_empty() && state.is_none() {
                // Sending the very same request again would run it again.
                return Err(self.question_failed("it asked for input without saying what"));
            } else if questions.is_empty() {
                tokio::time::sleep(RETRY_PAUSE * round).await;
            }
            if questions.len() + self.questions.0.borrow().len() > MAX_OPEN_QUESTIONS {
                return Err(self.question_failed("too many questions are open at once"));
            }
            let responses =
                try_join_all(questions.into_iter().map(|(key, question)| self.ask_client(key, question))).await?;
            let responses =
                responses.into_iter().fold(Object::default(), |all, (key, response)| all.with(&key, response));
            let continued = request.continued((!responses.is_empty()).then(|| responses.to_raw()), state);
            answer = self.forward(call, &continued, false).await?;
        }
        Err(self.question_failed(format_args!("it was still asking after {MAX_ROUNDS} rounds")))
    }

    async fn ask_client(&'static self, key: String, question: InputRequest) -> Result<(String, Raw), Fault> {
        /// Takes the question back if its call ends first.
        struct Open(&'static Relay, u64);
        impl Drop for Open {
            fn drop(&mut self) {
                self.0.withdraw(&Object::default(), |id, _| id == self.1);
            }
        }

        if !question.is_answerable_with(&self.introductions.client().capabilities) {
            return Err(
                self.question_failed(format_args!("this client does not support {}", excerpt(&question.method, 60)))
            );
        }
        let (sender, reply) = oneshot::channel();
        let _open = Open(self, self.put(question.for_legacy_client(&key), Waiter::Bridge(sender)));
        match reply.await {
            Ok(Ok(response)) => Ok((key, response)),
            Ok(Err(error)) => {
                Err(self.question_failed(format_args!("the client said \"{}\"", excerpt(&words_of(&error), 200))))
            }
            Err(_) => Err(self.question_failed("it was withdrawn")),
        }
    }
}
