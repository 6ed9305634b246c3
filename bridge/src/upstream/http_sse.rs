//! The HTTP+SSE transport of 2024-11-05: messages are posted to one address, and all answers come on one stream.

use std::cell::RefCell;
use std::collections::HashMap;

use tokio::sync::{Mutex, oneshot};

use super::Failure;
use super::event_stream::{Arrival, EventStream, messages_in};
use super::wire::Wire;
use crate::connection::address::masked;
use crate::problem::Problem;
use crate::protocol::json::Raw;
use crate::protocol::malformed::{Flaw, Malformed};
use crate::protocol::message::{Message, own_id};
use crate::protocol::sse::{Event, ResumePoint};

type Waiting = HashMap<u64, oneshot::Sender<Result<Raw, Failure>>>;

pub struct SharedStream {
    events: Mutex<EventStream>,
    /// `None` once the stream has ended.
    waiting: RefCell<Option<Waiting>>,
    /// Errors that came without an id, and the requests that were waiting then.
    unplaced: RefCell<Vec<(Failure, Vec<u64>)>>,
}

impl SharedStream {
    /// Opens the stream and points `wire` at the address it names. `None` if the app does not use this transport.
    pub async fn open(wire: &mut Wire) -> Option<Result<Self, Failure>> {
        let mut events = wire.open_stream(ResumePoint::default()).await.ok()?;
        let Arrival::Event(Event { name, data: Ok(address) }) = events.next().await? else { return None };
        let address = str::from_utf8(&address).ok().filter(|_| name == "endpoint")?;
        Some(wire.http.within_origin(wire.url().join(address.trim()).ok()?).map(|url| {
            wire.url.replace(url);
            Self {
                events: Mutex::new(events),
                waiting: RefCell::new(Some(Waiting::new())),
                unplaced: RefCell::default(),
            }
        }))
    }

    /// Gets its answer only while `pump` runs.
    pub async fn request(&self, wire: &Wire, id: u64, message: &Message) -> Result<Raw, Failure> {
        let (sender, answer) = oneshot::channel();
        match self.waiting.borrow_mut().as_mut() {
            Some(waiting) => {
                waiting.retain(|_, sender| !sender.is_closed());
                waiting.insert(id, sender);
            }
            None => {
                return Err(Failure::NotSent(Problem::not_running(
                    &wire.http.app,
                    Some(&masked(&wire.http.target.url)),
                )));
            }
        }
        wire.deliver(message, Vec::new()).await?;
        answer.await.unwrap_or(Err(Failure::CutOff))
    }

    /// Hands answers to their requests and the rest to `hear`, until the stream ends.
    pub async fn pump(&self, wire: &Wire, hear: &impl AsyncFn(Message)) {
        let mut events = self.events.lock().await;
        while let Some(arrival) = events.next().await {
            let Arrival::Event(event) = arrival else { continue };
            for message in messages_in(event) {
                let (id, outcome) = match message {
                    Ok(Message::Response { id, reply }) => (id, reply.map_err(|error| wire.refusal(200, error, true))),
                    Ok(message) => {
                        hear(message).await;
                        continue;
                    }
                    Err(malformed @ Malformed { is_request: true, .. }) => {
                        wire.refuse(&malformed).await;
                        continue;
                    }
                    Err(Malformed { id, flaw: flaw @ (Flaw::TooLarge | Flaw::TooDeep), .. }) => {
                        (id, Err(wire.too_large(flaw)))
                    }
                    Err(Malformed { id, flaw, .. }) => {
                        (id, Err(Failure::Final(Problem::unexpected_reply(&wire.http.app, flaw))))
                    }
                };
                self.settle(id.as_ref().and_then(own_id), outcome);
            }
        }
        self.close();
    }

    fn settle(&self, id: Option<u64>, outcome: Result<Raw, Failure>) {
        let mut waiting = self.waiting.borrow_mut();
        let Some(waiting) = waiting.as_mut() else { return };
        let mut unplaced = self.unplaced.borrow_mut();
        match (id, outcome) {
            (Some(id), outcome) => drop(waiting.remove(&id).map(|sender| sender.send(outcome))),
            (None, Err(failure @ Failure::Refused(_))) => unplaced.push((failure, waiting.keys().copied().collect())),
            (None, _) => {}
        }
        // Such errors belong to the requests left over once the others have been answered.
        let errors = unplaced.len();
        unplaced.retain_mut(|(failure, suspects)| {
            suspects.retain(|id| waiting.contains_key(id));
            if suspects.len() > errors {
                return true;
            }
            suspects
                .iter()
                .filter_map(|id| waiting.remove(id))
                .for_each(|sender| drop(sender.send(Err(failure.clone()))));
            false
        });
    }

    /// Fails every request that is still waiting.
    pub fn close(&self) {
        self.waiting.take();
    }
}
