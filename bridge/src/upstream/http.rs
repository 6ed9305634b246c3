//! HTTP to one origin, and to no other.

use std::error::Error;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, Request, Response};
use url::Url;

use super::tls::Verifier;
use super::{Failure, Target};
use crate::connection::Connection;
use crate::connection::address::{is_local, masked};
use crate::connection::locate::localhost;
use crate::problem::Problem;
use crate::system::environment::Platform;

const CONNECT_PATIENCE: Duration = Duration::from_secs(4);
/// Shorter than servers keep an idle connection: a call sent just as they close one would have an unknown outcome.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_millis(1500);
const MOST_REDIRECTS: usize = 5;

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
        let failed = |error: &dyn Error| Problem::secure_connection_failed(&app, &masked(&target.url), error);
        let verifier = Verifier::new(target.trusted_certificate.clone());
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(verifier.client_config().map_err(|error| failed(&error))?)
            .user_agent(concat!("footbridge/", env!("CARGO_PKG_VERSION")))
            .http1_only()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .resolve_to_addrs("localhost", &localhost(0))
            .connect_timeout(CONNECT_PATIENCE)
            .pool_idle_timeout(IDLE_CONNECTION_LIFE);
        // A proxy tunnels HTTPS unread, but would see a token sent over plain HTTP.
        if is_local(&target.url) || (target.token.is_some() && target.url.scheme() == "http") {
            builder = builder.no_proxy();
        }
        let client = builder.build().map_err(|error| failed(&error.without_url()))?;
        let authorization = match &target.token {
            Some(token) => HeaderValue::from_str(&token.authorization()).ok(),
            // reqwest turns a name and password in the address into the header.
            None => client
                .get(target.url.clone())
                .build()
                .ok()
                .and_then(|mut request| request.headers_mut().remove(AUTHORIZATION)),
        };
        let authorization = authorization.map(|mut value| {
            value.set_sensitive(true);
            value
        });
        Ok(Self { app, target, client, verifier, authorization })
    }

    /// Sends a request, following redirects within the origin. Unlike a browser, it keeps a POST a POST.
    pub async fn send(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Option<Bytes>,
    ) -> Result<Response, Failure> {
        headers.extend(self.authorization.clone().map(|value| (AUTHORIZATION, value)));
        let mut url = self.within_origin(url.clone())?;
        for _ in 0..=MOST_REDIRECTS {
            let mut request = Request::new(method.clone(), url);
            *request.headers_mut() = headers.clone();
            *request.body_mut() = body.clone().map(Into::into);
            let response = self.client.execute(request).await.map_err(|error| self.failure_of(&error))?;
            let location =
                matches!(response.status().as_u16(), 301 | 302 | 307 | 308).then(|| response.headers().get(LOCATION));
            match location.flatten().and_then(|location| response.url().join(location.to_str().ok()?).ok()) {
                Some(next) => url = self.within_origin(next)?,
                None => return Ok(response),
            }
        }
        Err(Failure::Final(Problem::redirected(
            &self.app,
            &format!("{} again and again", self.scrubbed(&masked(&url))),
        )))
    }

    pub fn within_origin(&self, mut url: Url) -> Result<Url, Failure> {
        if url.origin() != self.target.url.origin() {
            return Err(Failure::Final(Problem::redirected(&self.app, &self.scrubbed(&masked(&url)))));
        }
        if !url.username().is_empty() || url.password().is_some() {
            let _ = (url.set_username(""), url.set_password(None));
        }
        Ok(url)
    }

    /// An app's words without the secrets that it may be repeating back.
    pub fn scrubbed(&self, words: &str) -> String {
        let secrets = [self.target.token.as_ref().map(|token| token.expose()), self.target.url.query()];
        // Replacing something as short as "key" would garble the words and give the secret away.
        secrets
            .into_iter()
            .flatten()
            .filter(|secret| secret.len() > 3)
            .fold(words.to_owned(), |words, secret| words.replace(secret, "…"))
    }

    pub fn rejected_certificate(&self) -> Option<String> {
        self.verifier.rejected()
    }

    fn failure_of(&self, error: &reqwest::Error) -> Failure {
        if !error.is_connect() {
            return Failure::CutOff;
        }
        let (app, url) = (&self.app, &self.target.url);
        let mut kind = if error.is_timeout() { io::ErrorKind::TimedOut } else { io::ErrorKind::Other };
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

/// The chain of causes, including those that `io::Error` wraps but leaves out of `source`.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| match error.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as &dyn Error),
        None => (*error).source(),
    })
}
