//! The app's tools by name, for the guards and for the headers of a stateless call.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Relay;
use super::call::Fault;
use crate::problem::{Problem, ProblemKind};
use crate::protocol::json::Raw;
use crate::protocol::lists::List;
use crate::protocol::message::words_of;
use crate::system::text::excerpt;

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
    /// Why there is no list, if there is none.
    problem: Option<Problem>,
}

impl Definitions {
    pub fn learn(&self, tools: &[Raw]) {
        let mut by_name: HashMap<String, Vec<Raw>> = HashMap::new();
        for (name, tool) in tools.iter().filter_map(|tool| Some((name_of(tool)?, tool))) {
            by_name.entry(name).or_default().push(tool.clone());
        }
        self.known.replace(Some(Known { at: Instant::now(), by_name, problem: None }));
    }

    pub fn forget(&self) {
        self.known.take();
    }

    fn get(&self, tool: &str, is_good_enough: impl Fn(&Known) -> bool) -> Option<Result<Vec<Raw>, Problem>> {
        let known = self.known.borrow();
        let known = known.as_ref().filter(|known| is_good_enough(known))?;
        Some(known.problem.clone().map_or_else(|| Ok(known.by_name.get(tool).cloned().unwrap_or_default()), Err))
    }
}

impl Relay {
    /// Empty if the app does not list the tool. A list that fails stops only a call that a guard must judge.
    pub(super) async fn definitions_of(&'static self, tool: &str, is_for_guard: bool) -> Result<Vec<Raw>, Fault> {
        let asked = Instant::now();
        let is_good_enough = |known: &Known| {
            !is_for_guard
                || known.at >= asked
                || (known.at.elapsed() < FRESH_FOR_GUARDS && known.by_name.contains_key(tool))
        };
        if self.definitions.get(tool, is_good_enough).is_none() {
            let _listing = self.definitions.listing.lock().await;
            if self.definitions.get(tool, is_good_enough).is_none() {
                self.fetch_definitions().await?;
            }
        }
        match self.definitions.get(tool, |_| true) {
            Some(Err(problem)) if is_for_guard => Err(problem.into()),
            found => Ok(found.and_then(Result::ok).unwrap_or_default()),
        }
    }

    async fn fetch_definitions(&'static self) -> Result<(), Fault> {
        let reason = match self.fetch_list(List::Tools).await {
            Ok(_) => return Ok(()),
            Err(away @ Fault::Away(_)) => return Err(away),
            Err(Fault::Problem(problem)) if problem.kind == ProblemKind::TokenRejected => Err(problem),
            Err(Fault::Problem(problem)) => Ok(problem.sentence),
            Err(Fault::Error(error, _)) => Ok(excerpt(&words_of(&error), 200)),
        };
        let problem =
            reason.map_or_else(|problem| problem, |why| Problem::tools_unknown(&self.config.last_known(), &why));
        self.definitions.known.replace(Some(Known {
            at: Instant::now(),
            by_name: HashMap::new(),
            problem: Some(problem),
        }));
        Ok(())
    }
}

pub fn name_of(tool: &Raw) -> Option<String> {
    tool.member("name")?.parse()
}
