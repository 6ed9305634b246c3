//! Plain HTTP to this computer, the usual case, straight through hyper.
//!
//! It needs no TLS, proxy or name lookup, and reqwest's layers for those take a quarter of the bridge's time for a call.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::net::SocketAddr;
use std::time::Duration;

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::{Client, Error};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use reqwest::{Body, Request, Response, ResponseBuilderExt};
use tower::util::{ServiceFn, service_fn};

use crate::connection::locate::localhost;

type Resolve = fn(Name) -> Ready<Result<std::array::IntoIter<SocketAddr, 2>, Infallible>>;

#[derive(Clone)]
pub struct Loopback(Client<HttpConnector<ServiceFn<Resolve>>, Body>);

impl Loopback {
    pub fn new(connect_patience: Duration, idle_connection_life: Duration) -> Self {
        // The only name that comes here is "localhost".
        let resolve: Resolve = |_| ready(Ok(localhost(0).into_iter()));
        let mut connector = HttpConnector::new_with_resolver(service_fn(resolve));
        connector.set_nodelay(true);
        connector.set_connect_timeout(Some(connect_patience));
        let mut builder = Client::builder(TokioExecutor::new());
        Self(builder.pool_timer(TokioTimer::new()).pool_idle_timeout(idle_connection_life).build(connector))
    }

    /// `None` if the address is one that HTTP cannot carry.
    pub async fn execute(&self, request: Request) -> Option<Result<Response, Error>> {
        let url = request.url().clone();
        let (mut head, body) = match self.0.request(request.try_into().ok()?).await {
            Ok(response) => response.into_parts(),
            Err(error) => return Some(Err(error)),
        };
        // reqwest takes a response's address from an extension that only its builder can set.
        head.extensions = http::Response::builder().url(url).body(()).ok()?.into_parts().0.extensions;
        Some(Ok(http::Response::from_parts(head, Body::wrap(body)).into()))
    }
}
