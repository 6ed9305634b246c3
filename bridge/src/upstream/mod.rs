//! The app's side of the bridge. `Upstream` is its one handle; the rest is how that talks HTTP, TLS and MCP.

mod active;
mod backoff;
mod body;
mod certificate;
mod connector;
mod credentials;
mod event;
mod event_stream;
mod failure;
mod handshake;
mod http;
mod listener;
mod liveness;
mod pause;
mod recovery;
mod redirect;
mod rejections;
mod replies;
mod retry;
mod session;
mod supervisor;
mod target;
mod timeouts;
mod tls;
mod transport;

pub use self::certificate::{Certificate, certificate};
pub use self::event::{Event, Events};
pub use self::failure::{Failure, Fault};
pub use self::recovery::{Attempt, Listed, Recovery, fetch_list};
pub use self::rejections::Rejections;
pub use self::session::{Session, next_id};
pub use self::supervisor::{Trigger, Upstream};
pub use self::timeouts::Timeouts;
