//! HTTP to one origin, and to no other.

use std::borrow::Cow;
use std::error::Error;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, LOCATION, USER_AGENT};
use reqwest::{Method, Request, Response};
use url::Url;

use super::tls::Verifier;
use super::{Failure, Refusal, Target};
use crate::connection::Connection;
use crate::connection::address::{is_local, masked};
use crate::connection::locate::localhost;
use crate::problem::{Problem, ProblemKind};
use crate::system::environment::Platform;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// Shorter than servers keep an idle connection: a call sent just as they close one would have an unknown outcome.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_millis(1500);
const MAX_REDIRECTS: usize = 5;

#[derive(Clone)]
pub struct Http {
    pub app: Rc<Connection>,
    pub target: Target,
    client: reqwest::Client,
    verifier: Arc<Verifier>,
    authorization: Option<HeaderValue>,
}

impl Http {
    pub fn new(app: Rc<Connection>, target: Target) -> Result<Self, Problem> {
        let (url, verifier) = (&target.url, Verifier::new(target.trusted_certificate.clone()));
        let failed = |error| Problem::secure_connection_failed(&app, &masked(url), error);
        let client = client_for(&target, &verifier).map_err(failed)?;
        let authorization = match &target.token {
            Some(token) => HeaderValue::from_str(&token.authorization()).ok(),
            // reqwest turns a name and password in the address into the header.
            None => {
                client.get(url.clone()).build().ok().and_then(|mut request| request.headers_mut().remove(AUTHORIZATION))
            }
        };
        let authorization = authorization.map(|mut value| {
            value.set_sensitive(true);
            value
        });
        Ok(Self { app, target, client, verifier, authorization })
    }

    /// Sends a request, following redirects within the origin. Unlike a browser, it keeps a POST a POST.
    ///
    /// A 302 may also follow a POST that has run, so it is followed only if the request `is_repeatable`.
    pub async fn send(
        &self,
        method: Method,
        url: Url,
        mut headers: HeaderMap,
        body: Option<Bytes>,
        is_repeatable: bool,
    ) -> Result<Response, Failure> {
        headers.insert(USER_AGENT, HeaderValue::from_static(concat!("footbridge/", env!("CARGO_PKG_VERSION"))));
        headers.extend(self.authorization.clone().map(|value| (AUTHORIZATION, value)));
        let (mut url, mut tried) = (self.within_origin(url)?, Vec::new());
        loop {
            let mut request = Request::new(method.clone(), url);
            *request.headers_mut() = headers.clone();
            *request.body_mut() = body.clone().map(Into::into);
            let response = self.execute(request).await?;
            let status = response.status().as_u16();
            let location = response.headers().get(LOCATION).filter(|_| matches!(status, 301 | 302 | 307 | 308));
            let Some(next) = location.and_then(|location| response.url().join(location.to_str().ok()?).ok()) else {
                return Ok(response);
            };
            url = self.within_origin(next)?;
            if status == 302 && !is_repeatable {
                return Ok(response);
            }
            tried.push(response.url().clone());
            if tried.len() > MAX_REDIRECTS || tried.contains(&url) {
                let place = format!("{} again and again", self.scrubbed(&masked(&url)));
                return Err(Failure::Final(Problem::redirected(&self.app, &place)));
            }
        }
    }

    pub fn within_origin(&self, mut url: Url) -> Result<Url, Failure> {
        let own = &self.target.url;
        if (url.scheme(), url.host(), url.port()) != (own.scheme(), own.host(), own.port()) {
            return Err(Failure::Final(Problem::redirected(&self.app, &self.scrubbed(&masked(&url)))));
        }
        if has_credentials(&url) {
            let _ = (url.set_username(""), url.set_password(None));
        }
        Ok(url)
    }

    /// An app's words without the secrets that it may be repeating back.
    pub fn scrubbed(&self, words: &str) -> String {
        let url = &self.target.url;
        let as_written = url
            .query()
            .unwrap_or_default()
            .split('&')
            .map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value).into());
        let token = self.target.token.as_ref().map(|token| token.expose());
        let secrets = token
            .into_iter()
            .chain(url.password())
            .map(Cow::from)
            .chain(as_written)
            .chain(url.query_pairs().map(|(_, value)| value));
        // Replacing something as short as "key" would garble the words and give the secret away.
        secrets.filter(|secret| secret.len() > 3).fold(words.to_owned(), |words, secret| words.replace(&*secret, "…"))
    }

    /// The words for a 401 or a 403.
    pub fn access_problem(&self, refusal: &Refusal) -> Problem {
        let (words, sent_one) = (refusal.words.to_lowercase(), self.target.token.is_some());
        match refusal.status {
            // Servers guard against DNS rebinding by refusing names they do not know themselves by.
            403 if ["host", "origin"].iter().any(|word| words.contains(word)) => {
                Problem::name_refused(&self.app, refusal)
            }
            403 => Problem::token_rejected(&self.app, sent_one, refusal),
            status => Problem::token_rejected(&self.app, sent_one, format_args!("HTTP {status}")),
        }
    }

    /// Whether the discovery file has stopped naming this process at this address. The port may be a stranger's by now.
    pub fn has_moved_away(&self) -> bool {
        match self.app.locate() {
            Ok(location) => {
                let now = Target::new(&self.app, &location, None);
                (now.url, now.pid) != (self.target.url.clone(), self.target.pid)
            }
            Err(problem) => problem.kind == ProblemKind::NotRunning,
        }
    }

    pub fn rejected_certificate(&self) -> Option<String> {
        self.verifier.rejected()
    }

    /// Only a failure to connect proves that nothing was sent.
    async fn execute(&self, request: Request) -> Result<Response, Failure> {
        self.client.execute(request).await.map_err(|error| {
            if error.is_connect() { self.not_connected(&error, error.is_timeout()) } else { Failure::CutOff }
        })
    }

    fn not_connected(&self, error: &(dyn Error + 'static), timed_out: bool) -> Failure {
        let (app, url) = (&self.app, &self.target.url);
        let mut kind = if timed_out { io::ErrorKind::TimedOut } else { io::ErrorKind::Other };
        for cause in causes(error) {
            if let Some(tls) = cause.downcast_ref::<rustls::Error>() {
                return Failure::NotSent(match (self.verifier.rejected(), &self.target.trusted_certificate) {
                    (Some(fingerprint), None) => Problem::certificate_untrusted(app, &fingerprint),
                    (Some(fingerprint), Some(_)) => Problem::certificate_changed(app, &fingerprint),
                    (None, _) => Problem::secure_connection_failed(app, &masked(url), tls),
                });
            }
            kind = cause.downcast_ref::<io::Error>().map_or(kind, io::Error::kind);
        }
        Failure::NotSent(match kind {
            io::ErrorKind::UnexpectedEof if url.scheme() == "https" => {
                Problem::secure_connection_failed(app, &masked(url), "it hung up")
            }
            _ => app.not_reached(url, kind, Platform::CURRENT),
        })
    }
}

fn client_for(target: &Target, verifier: &Arc<Verifier>) -> Result<reqwest::Client, Box<dyn Error>> {
    let builder = reqwest::Client::builder()
        .tls_backend_preconfigured(verifier.client_config()?)
        .http1_only()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .resolve_to_addrs("localhost", &localhost(0))
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_CONNECTION_LIFE);
    // A proxy tunnels HTTPS unread, but would see a token sent over plain HTTP.
    let is_direct = is_local(&target.url) || (target.token.is_some() && target.url.scheme() == "http");
    Ok(if is_direct { builder.no_proxy() } else { builder }.build().map_err(reqwest::Error::without_url)?)
}

fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// The chain of causes, including those that `io::Error` wraps but leaves out of `source`.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &dyn Error),
        None => (*error).source(),
    })
}
