//! The app's tools by name, for the guards and for the headers of a stateless call.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Relay;
use super::call::Fault;
use crate::protocol::json::Raw;
use crate::protocol::lists::List;

/// Not every app announces a changed tool, and a guard should not go by an old label for long.
const FRESH_FOR_GUARDS: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Definitions {
    known: RefCell<Option<Known>>,
    /// Held while listing, so that many calls share one list.
    listing: Mutex<()>,
}

struct Known {
    at: Instant,
    /// An app may list a name twice; a guard must then pass both.
    by_name: HashMap<String, Vec<Raw>>,
}

impl Definitions {
    pub fn learn(&self, tools: &[Raw]) {
        let mut by_name: HashMap<String, Vec<Raw>> = HashMap::new();
        for (name, tool) in tools.iter().filter_map(|tool| Some((name_of(tool)?, tool))) {
            by_name.entry(name).or_default().push(tool.clone());
        }
        self.known.replace(Some(Known { at: Instant::now(), by_name }));
    }

    pub fn forget(&self) {
        self.known.take();
    }

    fn get(&self, tool: &str, is_good_enough: impl Fn(&Known) -> bool) -> Option<Vec<Raw>> {
        let known = self.known.borrow();
        Some(known.as_ref().filter(|known| is_good_enough(known))?.by_name.get(tool).cloned().unwrap_or_default())
    }
}

impl Relay {
    /// Empty if the app does not list the tool, or gives no list.
    pub(super) async fn definitions_of(&'static self, tool: &str, is_for_guard: bool) -> Result<Vec<Raw>, Fault> {
        let asked = Instant::now();
        let is_good_enough = |known: &Known| {
            !is_for_guard
                || known.at >= asked
                || (known.at.elapsed() < FRESH_FOR_GUARDS && known.by_name.contains_key(tool))
        };
        if let Some(definitions) = self.definitions.get(tool, is_good_enough) {
            return Ok(definitions);
        }
        let _listing = self.definitions.listing.lock().await;
        if let Some(definitions) = self.definitions.get(tool, is_good_enough) {
            return Ok(definitions);
        }
        match self.fetch_list(List::Tools).await {
            Err(away @ Fault::Away(_)) => return Err(away),
            Err(_) => self.definitions.learn(&[]),
            Ok(_) => {}
        }
        Ok(self.definitions.get(tool, |_| true).unwrap_or_default())
    }
}

pub fn name_of(tool: &Raw) -> Option<String> {
    tool.member("name")?.parse()
}
