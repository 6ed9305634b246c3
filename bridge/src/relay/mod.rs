//! One conversation between a client and an app.
//!
//! It all runs on one thread. `Relay` holds the state; each file here adds the methods for one concern.

mod backoff;
mod call;
mod catalog;
mod definitions;
mod forward;
mod greeting;
mod jobs;
mod link;
mod listener;
mod notices;
mod output;
mod parking;
mod questions;
mod rounds;
mod run;
mod stdio;
mod subscriptions;
mod tokens;

use std::cell::RefCell;
use std::rc::Rc;

use self::call::{Answer, Call, Caller, Fault, Outcome};
pub use self::run::serve;
use crate::activity::Recorder;
use crate::connection::Connection;
use crate::connection::cache::Cache;
pub use crate::connection::config::Config;
use crate::guard::access::Rules;
use crate::guard::rate::RateLimit;
use crate::problem::Problem;
use crate::protocol::json::Raw;
use crate::protocol::lists::List;
use crate::protocol::malformed::Malformed;
use crate::protocol::message::Message;
use crate::protocol::request::Request;
use crate::system::worker::Worker;

struct Relay {
    config: Config,
    output: output::Output,
    calls: call::Calls,
    introductions: greeting::Introductions,
    link: link::Link,
    tokens: tokens::Tokens,
    catalog: catalog::Catalog,
    definitions: definitions::Definitions,
    subscriptions: subscriptions::Subscriptions,
    questions: questions::Questions,
    rate: RefCell<RateLimit>,
    rounds: rounds::Rounds,
    recorder: Recorder,
    worker: Worker,
}

impl Relay {
    /// The relay lasts as long as the process, which lets its tasks simply borrow it.
    fn new(config: Config) -> &'static Self {
        Box::leak(Box::new(Self {
            recorder: Recorder::new(&config.home),
            config,
            output: Default::default(),
            calls: Default::default(),
            introductions: Default::default(),
            link: Default::default(),
            tokens: Default::default(),
            catalog: Default::default(),
            definitions: Default::default(),
            subscriptions: Default::default(),
            questions: Default::default(),
            rate: Default::default(),
            rounds: Default::default(),
            worker: Default::default(),
        }))
    }

    /// Takes one message from the client.
    fn receive(&'static self, message: Result<Message, Malformed>) {
        match message {
            Ok(Message::Request { id, method, params }) => match Request::read(method, params) {
                Ok(request) => self.accept(Caller { id, request: Rc::new(request) }),
                Err(error) => self.output.send(&Message::response(id, Err(error))),
            },
            Ok(Message::Notification { method, params }) => self.take_notice(method, params),
            Ok(Message::Response { id, reply }) => self.take_answer(id, reply),
            Err(malformed) => {
                let error = malformed.error();
                // The id of a broken answer is one of ours, and may equal that of a request the client has running.
                let id = match malformed {
                    Malformed { id, is_request: true, .. } => id,
                    Malformed { id, .. } => {
                        self.take_answer(id, Err(error.clone()));
                        None
                    }
                };
                self.output.send(&Message::Response { id, reply: Err(error) });
            }
        }
    }

    fn accept(&'static self, caller: Caller) {
        if caller.request.method == "ping" {
            return self.answer(caller, Ok(Answer::local(Raw::EMPTY)));
        }
        self.meet(&caller.request);
        if caller.request.method == "subscriptions/listen" {
            self.open_listen(caller);
        } else if parking::has_ticket(&caller.request) {
            self.resume(caller);
        } else if self.is_job_poll(&caller.request) {
            self.poll_job(caller);
        } else {
            self.start(caller);
        }
    }

    async fn perform(&'static self, call: &Rc<Call>, request: &Request) -> Outcome {
        match request.method.as_str() {
            "initialize" | "server/discover" => self.greet(request).await,
            "logging/setLevel" => self.set_log_level(call, request).await,
            "resources/subscribe" => self.subscribe(call, request, true).await,
            "resources/unsubscribe" => self.subscribe(call, request, false).await,
            method => match List::of_method(method) {
                Some(list) => self.list(call, request, list).await,
                None => self.forward_to_the_end(call, request).await,
            },
        }
    }

    /// The connection as the settings have it now. If they change which tools are offered, the client is told.
    fn app(&self) -> Result<Rc<Connection>, Problem> {
        if let Some(before) = self.config.reload_if_changed() {
            let offer = |app: &Connection| (Rules::of(app), app.saved.job_after_seconds.is_some());
            if before.as_deref().ok().map(offer) != self.config.current().as_deref().ok().map(offer) {
                self.announce(List::Tools);
            }
        }
        self.config.current()
    }

    fn remembered(&self, app: &Connection) -> Cache {
        Cache::of(&self.config.home, app)
    }

    fn question_failed(&self, why: impl std::fmt::Display) -> Fault {
        Problem::question_unanswered(&self.config.last_known(), why).into()
    }
}
