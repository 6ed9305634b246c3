//! Looking at an app's certificate, for `trust`.

use std::rc::Rc;
use std::time::Duration;

use reqwest::Method;
use reqwest::header::HeaderMap;
use tokio::time::timeout;

use super::credentials::Credential;
use super::failure::Failure;
use super::http::Http;
use super::rejections::Rejections;
use super::target::Target;
use crate::connection::address::masked;
use crate::connection::{Connection, Location};
use crate::problem::Problem;
use crate::system::paths::Home;
use crate::system::runtime;

const TIMEOUT: Duration = Duration::from_secs(10);

pub enum Certificate {
    TrustedBySystem,
    Untrusted { fingerprint: String },
}

/// Blocks. Whatever is pinned is ignored, and no token is sent.
pub fn certificate(home: &Home, app: &Connection, location: &Location) -> Result<Certificate, Problem> {
    runtime::block_on(async {
        let target = Target { trusted_certificate: None, ..Target::new(app, location) };
        let rejections = Rc::new(Rejections::new(home));
        let http = Http::new(Rc::new(app.clone()), target, Credential::default(), rejections, Rc::default())?;
        let visit = timeout(TIMEOUT, http.send(Method::HEAD, location.url.clone(), HeaderMap::new(), None, true)).await;
        match (http.rejected_certificate(), visit) {
            (Some(fingerprint), _) => Ok(Certificate::Untrusted { fingerprint }),
            (None, Ok(Err(Failure::NotSent(problem)))) => Err(problem),
            (None, Err(_)) => Err(Problem::NotAnswering { app: app.facts(), address: masked(&location.url) }),
            (None, Ok(_)) => Ok(Certificate::TrustedBySystem),
        }
    })?
}
