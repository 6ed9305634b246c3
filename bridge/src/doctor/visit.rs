//! One visit to the app, made the way a bridge makes it.

use std::rc::Rc;
use std::time::Duration;

use tokio::time::timeout;

use crate::connection::Overrides;
use crate::connection::cache::Cache;
use crate::connection::config::Config;
use crate::problem::{Problem, ReplyFault};
use crate::protocol::era::Era;
use crate::protocol::headers::param_headers;
use crate::protocol::lists::List;
use crate::protocol::message::words_of;
use crate::protocol::{mend, translate};
use crate::system::environment::Environment;
use crate::system::runtime;
use crate::system::text::excerpt;
use crate::upstream::{Fault, Listed, Session, Timeouts, Trigger, Upstream, fetch_list};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Visit {
    /// The app's own name and version.
    pub app: String,
    pub protocol_version: String,
    pub tools: Result<Inventory, Problem>,
}

pub struct Inventory {
    pub usable: usize,
    pub malformed: Option<Problem>,
}

/// Blocks. Starts a session, lists the tools, caches them and ends the session.
pub fn visit(name: &str, environment: &Environment, trigger: Trigger) -> Result<Visit, Problem> {
    let config = Rc::new(Config::new(Some(name.to_owned()), Overrides::default(), environment.clone()));
    let cache = Rc::new(Cache::new(&config.home));
    let visited = runtime::block_on(async {
        let (upstream, _) = Upstream::new(config, cache.clone(), Timeouts::CHECKING);
        let session = upstream.connect(trigger).await?;
        let tools = match fetch_list(&upstream, List::Tools, Trigger::Background).await {
            Ok(listed) => Ok(inventory(&listed)),
            Err(Fault::Unavailable(problem @ (Problem::TokenRejected { .. } | Problem::Forbidden { .. }))) => {
                return Err(problem);
            }
            Err(Fault::Unavailable(problem) | Fault::Problem(problem)) => Err(problem),
            Err(Fault::Error(error, _)) => {
                let fault = ReplyFault::Error(excerpt(&words_of(&error), 200));
                Err(Problem::UnexpectedReply { app: session.app().facts(), fault, may_have_run: false })
            }
        };
        let _ = timeout(CLOSE_TIMEOUT, upstream.close(CLOSE_TIMEOUT / 2)).await;
        Ok(Visit { app: label(&session), protocol_version: excerpt(&session.version, 80), tools })
    });
    cache.flush(CLOSE_TIMEOUT);
    visited?
}

fn label(session: &Session) -> String {
    let info = session.identity.info.object().unwrap_or_default();
    let name =
        info.read::<String>("name").filter(|name| !name.is_empty()).unwrap_or_else(|| session.app().title().into());
    excerpt(&session.blank(&format!("{name} {}", info.read::<String>("version").unwrap_or_default())), 80)
}

fn inventory(Listed { items, has_null_cursor, session, .. }: &Listed) -> Inventory {
    let (mut mended, mut left_out) = (Vec::new(), Vec::new());
    for (index, tool) in items.iter().enumerate() {
        let name = List::Tools
            .key_of(tool)
            .map_or_else(|| format!("number {}", index + 1), |name| excerpt(&session.blank(&name), 60));
        let readable = mend::item(List::Tools, tool).and_then(|tool| translate::tool(tool, session.era()));
        match readable.filter(|_| session.era() == Era::Legacy || param_headers(tool).is_ok()) {
            None => left_out.push(name),
            Some(readable) if readable != *tool => mended.push(name),
            Some(_) => {}
        }
    }
    let (usable, is_sound) =
        (items.len() - left_out.len(), mended.is_empty() && left_out.is_empty() && !has_null_cursor);
    Inventory {
        usable,
        malformed: (!is_sound).then(|| Problem::MalformedTools {
            app: session.app().facts(),
            mended,
            left_out,
            has_null_cursor: *has_null_cursor,
        }),
    }
}
