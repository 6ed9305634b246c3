//! A small desktop app to try Footbridge on, built on the official Rust SDK. It is not shipped.

mod notebook;

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use clap::Parser;
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tempfile::{NamedTempFile, TempPath};
use tokio::net::TcpListener;

use notebook::Notebook;

/// Serves a notebook over MCP on loopback, and publishes a discovery file while it runs.
#[derive(Parser)]
struct Arguments {
    /// The port to listen on [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Require this access token
    #[arg(long)]
    token: Option<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let Arguments { port, token } = Arguments::parse();
    let quit = quit_signal()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let address = listener.local_addr()?;
    let published = publish(address, token.as_deref())?;
    println!("Sample Notes is listening at http://{address}/mcp and has published {}", published.display());
    tokio::select! {
        failure = serve(listener, token) => failure,
        () = quit => Ok(()),
    }
}

async fn serve(listener: TcpListener, token: Option<String>) -> io::Result<()> {
    let notebook = Notebook::with_examples();
    let sessions = Arc::new(LocalSessionManager::default());
    let mcp = StreamableHttpService::new(move || Ok(notebook.clone()), sessions, StreamableHttpServerConfig::default());
    let credentials = token.map(|token| format!("Bearer {token}"));
    let respond = service_fn(move |request: Request<Incoming>| {
        let given = request.headers().get("authorization");
        let admitted = credentials.as_ref().is_none_or(|wanted| given.is_some_and(|given| given == wanted));
        let mcp = mcp.clone();
        async move {
            if admitted {
                return Ok::<_, Infallible>(mcp.handle(request).await);
            }
            let mut refusal = Response::new(Empty::new().boxed());
            *refusal.status_mut() = StatusCode::UNAUTHORIZED;
            Ok(refusal)
        }
    });
    loop {
        let (socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), respond.clone()));
    }
}

/// Writes the discovery file, owner-only. It is removed when the result is dropped.
fn publish(address: SocketAddr, token: Option<&str>) -> io::Result<TempPath> {
    let data: PathBuf = dirs::data_local_dir().ok_or_else(|| io::Error::other("this user has no data folder"))?;
    let folder = data.join("footbridge.sample-app");
    std::fs::create_dir_all(&folder)?;
    let record = json!({
        "name": "Sample Notes",
        "version": env!("CARGO_PKG_VERSION"),
        "pid": std::process::id(),
        "updatedAt": SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis(),
        "bindAddress": address.ip(),
        "port": address.port(),
        "mcp": format!("http://{address}/mcp"),
        "token": token,
        "lanAddresses": [],
    });
    let (mut file, path) = (NamedTempFile::new_in(&folder)?, folder.join("server.json"));
    file.write_all(format!("{record:#}\n").as_bytes())?;
    file.persist(&path)?;
    TempPath::try_from_path(path)
}

#[cfg(unix)]
fn quit_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn quit_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
