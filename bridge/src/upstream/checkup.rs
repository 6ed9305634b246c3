//! Single visits to an app, for `doctor` and `trust`. Both block.

use std::rc::Rc;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::time::timeout;

use super::http::Http;
use super::{Failure, Session, Target};
use crate::connection::address::masked;
use crate::connection::cache::Cache;
use crate::connection::token::Token;
use crate::connection::{Connection, Location};
use crate::problem::Problem;
use crate::protocol::era::Era;
use crate::protocol::identity::ClientIdentity;
use crate::protocol::lists::List;
use crate::system::paths::Home;
use crate::system::runtime;
use crate::system::text::excerpt;

const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Checkup {
    pub name: String,
    pub version: String,
    pub protocol_version: String,
    pub tool_count: Result<usize, Problem>,
}

/// Starts a session as the bridge would, lists the tools, remembers them and ends the session.
pub fn checkup(
    connection: &Connection,
    location: &Location,
    token: Option<Token>,
    home: &Home,
) -> Result<Checkup, Problem> {
    runtime::block_on(async {
        let target = Target::new(connection, location, token);
        let session =
            Session::open(Rc::new(connection.clone()), target, &ClientIdentity::default(), Era::Legacy, TIMEOUT)
                .await?;
        let tools = session.pumping(session.list(List::Tools, &async |_| {})).await;
        let _ = timeout(Duration::from_secs(1), session.end()).await;
        let tools = tools.map_err(|failure| session.problem_of(failure));
        let remembered = Cache::of(home, connection);
        remembered.save_identity(&session.identity);
        let tool_count = tools.inspect(|tools| remembered.save_list(List::Tools, tools)).map(|tools| tools.len());
        let info = session.identity.info.object().unwrap_or_default();
        let label = |field| excerpt(&info.read::<String>(field).unwrap_or_default(), 80);
        let protocol_version = excerpt(&session.version, 80);
        Ok(Checkup { name: label("name"), version: label("version"), protocol_version, tool_count })
    })?
}

pub enum Certificate {
    TrustedBySystem,
    Untrusted { fingerprint: String },
}

/// Looks at the certificate of an app on HTTPS, whatever is pinned. No token is sent.
pub fn certificate(connection: &Connection, location: &Location) -> Result<Certificate, Problem> {
    runtime::block_on(async {
        let target = Target { trusted_certificate: None, ..Target::new(connection, location, None) };
        let http = Http::new(Rc::new(connection.clone()), target)?;
        let visit = timeout(TIMEOUT, http.send(Method::HEAD, location.url.clone(), HeaderMap::new(), None, true)).await;
        match (http.rejected_certificate(), visit) {
            (Some(fingerprint), _) => Ok(Certificate::Untrusted { fingerprint }),
            (None, Ok(Err(Failure::NotSent(problem)))) => Err(problem),
            (None, Err(_)) => Err(Problem::not_answering(connection, &masked(&location.url))),
            (None, Ok(_)) => Ok(Certificate::TrustedBySystem),
        }
    })?
}
