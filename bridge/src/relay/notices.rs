//! Notifications, each taken to where it belongs on the other side.

use std::rc::Rc;

use tokio::task::spawn_local;

use super::Relay;
use super::call::Call;
use super::link::Live;
use super::questions::Asked;
use crate::protocol::era::{Era, LogLevel, meta};
use crate::protocol::json::Raw;
use crate::protocol::lists::List;
use crate::protocol::message::Message;
use crate::protocol::translate::InputRequest;

impl Relay {
    /// A notification from the client.
    pub(super) fn take_notice(&'static self, method: String, params: Option<Raw>) {
        match method.as_str() {
            "notifications/initialized" => self.look_for_the_app(),
            "notifications/cancelled" => {
                let fields = params.and_then(|params| params.object()).unwrap_or_default();
                if let Some(id) = fields.get("requestId") {
                    self.cancel(id, &fields);
                    self.cancel_listen(id);
                }
            }
            // Anything else without an id could be a call that no guard has seen.
            other if other.starts_with("notifications/") => {
                if let Some(live) = self.link.current() {
                    spawn_local(async move { live.deliver(&Message::Notification { method, params }).await });
                }
            }
            _ => {}
        }
    }

    /// Something the app said, on the stream of `call` or unprompted.
    pub(super) async fn hear(&'static self, live: &Rc<Live>, call: Option<&Rc<Call>>, message: Message) {
        match message {
            Message::Request { id, method, params } => {
                self.take_question(Asked { live: live.clone(), id, question: InputRequest { method, params } }, call);
            }
            Message::Notification { method, params } => self.hear_notice(live, call, &method, params),
            Message::Response { .. } => {}
        }
        self.output.has_room().await;
    }

    fn hear_notice(&'static self, live: &Rc<Live>, call: Option<&Rc<Call>>, method: &str, params: Option<Raw>) {
        if let Some(list) = List::of_notification(method) {
            if list == List::Tools {
                self.definitions.forget();
            }
            return self.publish_change(list, params.as_ref());
        }
        let pass = |params| self.output.send(&Message::notification(method, params));
        let is_stateless = self.introductions.client_era() == Era::Modern;
        match method {
            "notifications/subscriptions/acknowledged" => live.listen_acknowledged.notify_waiters(),
            "notifications/resources/updated" => self.publish_update(method, params.as_ref()),
            "notifications/cancelled" => {
                if let Some(params) = params.and_then(|params| params.object()) {
                    self.take_back_question(live, params);
                }
            }
            "notifications/progress" => {
                params.and_then(|params| self.progress(call, params)).into_iter().for_each(|params| pass(Some(params)))
            }
            "notifications/message" if is_stateless && !self.wants_log(call, params.as_ref()) => {}
            // A stateless client hears only what belongs to a request or a subscription.
            "notifications/elicitation/complete" if is_stateless => {}
            "notifications/message" => pass(params),
            _ if is_stateless && call.is_none() => {}
            _ => pass(params),
        }
    }

    /// Progress under the token of the request now waiting. Clients treat a token they do not know as a fault.
    fn progress(&self, call: Option<&Rc<Call>>, params: Raw) -> Option<Raw> {
        let fields = params.object()?;
        let token = fields.get("progressToken")?;
        let owns = |call: &Call| call.request.meta.get("progressToken") == Some(token);
        let Some(call) = call.cloned().or_else(|| self.calls.matching(owns).pop()) else {
            // A handshake-era task goes on reporting after its call has been answered.
            return self.link.current().filter(|live| live.session.identity.offers("tasks")).map(|_| params);
        };
        let wanted = call.caller.borrow().as_ref()?.request.meta.get("progressToken")?.clone();
        Some(if wanted == *token { params } else { fields.with("progressToken", wanted).to_raw() })
    }

    /// Whether a waiting stateless request asked for log messages of this level.
    fn wants_log(&self, call: Option<&Rc<Call>>, params: Option<&Raw>) -> bool {
        let level =
            params.and_then(|params| params.member("level")?.parse::<LogLevel>()).unwrap_or(LogLevel::Emergency);
        let wants = |call: &Call| {
            let lowest =
                call.caller.borrow().as_ref().and_then(|caller| caller.request.meta.read::<LogLevel>(meta::LOG_LEVEL));
            lowest.is_some_and(|lowest| level >= lowest)
        };
        call.map_or_else(|| !self.calls.matching(wants).is_empty(), |call| wants(call))
    }
}
