//! A request from a legacy app (elicitation, sampling, roots or a ping), which is waiting for the answer.

use std::rc::{Rc, Weak};

use tokio::task::spawn_local;

use super::call::Call;
use crate::problem::{InputFailure, Problem};
use crate::protocol::json::{Object, Raw};
use crate::protocol::message::{Message, Reply, error};
use crate::protocol::translate::InputRequest;
use crate::upstream::Session;

pub struct AppRequest {
    pub session: Rc<Session>,
    pub id: Raw,
    pub input: InputRequest,
}

impl AppRequest {
    pub fn is(&self, session: &Rc<Session>, id: &Raw) -> bool {
        Rc::ptr_eq(&self.session, session) && self.id == *id
    }

    /// If the app does not take the answer, the call that waits on it would wait for ever, so it fails.
    pub fn reply(self, reply: Reply, call: Weak<Call>) {
        let Self { session, id, .. } = self;
        spawn_local(async move {
            if let (Err(_), Some(call)) = (session.deliver(&Message::response(id, reply)).await, call.upgrade()) {
                let problem =
                    Problem::InputUnanswered { app: session.app().facts(), failure: InputFailure::NotDelivered };
                call.stop(problem, Object::default());
            }
        });
    }

    pub fn refuse(self, code: i64, why: &str) {
        self.reply(Err(error(code, format_args!("Footbridge could not put this to the client: {why}."))), Weak::new());
    }
}
