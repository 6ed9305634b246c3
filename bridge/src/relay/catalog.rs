//! The app's lists: passed on and remembered while it runs, served from memory while it does not.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::pin::pin;
use std::rc::Rc;
use std::time::Duration;

use tokio::task::spawn_local;
use tokio::time::timeout;

use super::call::{Answer, Call, Fault, Outcome};
use super::definitions::name_of;
use super::forward::Recovery;
use super::{Relay, jobs};
use crate::connection::Connection;
use crate::guard::access::Rules;
use crate::problem::Problem;
use crate::protocol::era::Era;
use crate::protocol::headers::param_headers;
use crate::protocol::identity::Identity;
use crate::protocol::json::Raw;
use crate::protocol::lists::{List, Page};
use crate::protocol::message::code_of;
use crate::protocol::request::Request;
use crate::protocol::translate;

/// How long a list that is remembered waits for the app. Claude Code may give a list only five seconds.
const CACHED_LIST_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Catalog {
    /// The client may have been given something in the app's place.
    was_absent: Cell<bool>,
    /// The lists the greeting declared, other than tools.
    declared: RefCell<Vec<List>>,
    /// A hash of each whole list as the client last got it.
    served: RefCell<BTreeMap<List, u64>>,
    hasher: RandomState,
    /// The pages so far of a list that the client is reading, and the cursor that comes next.
    paging: RefCell<BTreeMap<List, Page>>,
    /// The client's list of tools is from when jobs were off, so it could not collect one.
    is_unready_for_jobs: Cell<bool>,
}

impl Catalog {
    pub fn note_absence(&self) {
        self.was_absent.set(true);
    }

    pub fn note_declared(&self, identity: &Identity) {
        let declared = [List::Prompts, List::Resources].into_iter().filter(|list| identity.offers(list.capability()));
        self.declared.replace(declared.collect());
    }

    pub fn client_can_collect_jobs(&self) -> bool {
        !self.is_unready_for_jobs.get()
    }

    /// Adds a page to those before it, and returns the whole list once it is complete.
    fn collect(&self, list: List, cursor: Option<String>, page: &Page) -> Option<Vec<Raw>> {
        let before = self.paging.borrow_mut().remove(&list);
        let mut items =
            if cursor.is_some() { before.filter(|before| before.next == cursor)?.items } else { Vec::new() };
        items.extend_from_slice(&page.items);
        if page.next.is_none() {
            return Some(items);
        }
        self.paging.borrow_mut().insert(list, Page { items, next: page.next.clone() });
        None
    }
}

impl Relay {
    pub(super) async fn list(&'static self, call: &Rc<Call>, request: &Request, list: List) -> Outcome {
        let app = self.app()?;
        let cursor = request.fields.read::<String>("cursor").filter(|cursor| !cursor.is_empty());
        let recall = || self.remembered(&app).list(list).filter(|_| cursor.is_none());
        let mut forwarding = pin!(self.forward(call, request, true));
        let outcome = match timeout(CACHED_LIST_TIMEOUT, &mut forwarding).await {
            Ok(outcome) => outcome,
            Err(_) => match recall() {
                Some(items) => return self.stand_in_for_a_slow_app(list, items),
                None => forwarding.await,
            },
        };
        match outcome {
            Ok(answer) => self.pass_on(call, list, cursor, answer),
            Err(Fault::Away(problem)) => match recall() {
                Some(items) => self.stand_in(list, items),
                // One error is enough to say what to turn on, and the app may have no such list at all.
                None if list != List::Tools && cursor.is_none() => self.stand_in(list, Vec::new()),
                None => Err(Fault::Away(problem)),
            },
            // The greeting may have declared more than the app turns out to have.
            Err(Fault::Error(error, _))
                if call
                    .sent
                    .borrow()
                    .as_ref()
                    .is_some_and(|(live, _)| live.session.is_not_offered(list, code_of(&error))) =>
            {
                self.pass_on(call, list, cursor, Answer::local(list.result(Vec::new())))
            }
            Err(fault) => Err(fault),
        }
    }

    /// The client hears of it later if the app's own list turns out to differ.
    fn stand_in_for_a_slow_app(&'static self, list: List, items: Vec<Raw>) -> Outcome {
        self.catalog.served.borrow_mut().insert(list, self.catalog.hasher.hash_one(&items));
        self.compare_lists();
        self.stand_in(list, items)
    }

    fn stand_in(&self, list: List, items: Vec<Raw>) -> Outcome {
        let items = if list == List::Tools { self.offered_tools(&*self.app()?, items, true) } else { items };
        Ok(Answer::local(list.result(items)))
    }

    fn pass_on(&self, call: &Call, list: List, cursor: Option<String>, answer: Answer) -> Outcome {
        let app = self.config.current()?;
        let Some(page) = list.page(&answer.result) else {
            let is_guarded = list == List::Tools && Rules::of(&app).is_restricted();
            let unreadable = || Problem::unexpected_reply(&app, "its list has the wrong shape").into();
            return if is_guarded { Err(unreadable()) } else { Ok(answer) };
        };
        if let (Some(whole), Some((live, _))) = (self.catalog.collect(list, cursor, &page), call.sent.borrow().as_ref())
        {
            let whole = self.learn(live.session.app(), list, whole, answer.era);
            self.catalog.served.borrow_mut().insert(list, self.catalog.hasher.hash_one(&whole));
        }
        if list != List::Tools {
            return Ok(answer);
        }
        let tools = self.offered_tools(&app, usable(page.items.clone(), answer.era), page.next.is_none());
        if tools == page.items {
            return Ok(answer);
        }
        let result = answer.result.object().unwrap_or_default().with(list.field(), Raw::array(tools));
        let result = if answer.era == Era::Modern { translate::uncached(result) } else { result };
        Ok(Answer { result: result.to_raw(), ..answer })
    }

    /// A page of tools as the user's settings let the client see it.
    fn offered_tools(&self, app: &Connection, mut tools: Vec<Raw>, is_last_page: bool) -> Vec<Raw> {
        let rules = Rules::of(app);
        if rules.is_restricted() {
            tools.retain(|tool| name_of(tool).is_some_and(|name| rules.check(&name, Some(tool.bytes())).is_ok()));
        }
        let are_jobs_on = app.saved.job_after_seconds.is_some();
        self.catalog.is_unready_for_jobs.set(!are_jobs_on);
        if are_jobs_on {
            tools = jobs::fit_for_jobs(tools);
        }
        tools.extend((is_last_page && self.offers_job_tool()).then(jobs::job_tool));
        tools
    }

    /// Takes note of a whole list, and returns what is usable of it.
    fn learn(&self, app: &Connection, list: List, mut items: Vec<Raw>, era: Era) -> Vec<Raw> {
        if list == List::Tools {
            self.definitions.learn(&items);
            items = usable(items, era);
        }
        let (remembered, copy) = (self.remembered(app), items.clone());
        self.worker.later(move || remembered.save_list(list, &copy));
        items
    }

    /// Asks the app for a whole list on the bridge's own account.
    pub(super) async fn fetch_list(&'static self, list: List) -> Result<Vec<Raw>, Fault> {
        let mut recovery = Recovery::new(true);
        loop {
            let live = self.connect().await.map_err(Fault::Away)?;
            match live.session.list(list, &async |message| self.hear(&live, None, message).await).await {
                Ok(items) => return Ok(self.learn(live.session.app(), list, items, live.session.era())),
                Err(failure) => recovery.after(self, &live, failure, false).await?,
            }
        }
    }

    /// If the app had been away, tells the client to ask for every list again.
    pub(super) fn announce_return(&self) -> bool {
        let was_absent = self.catalog.was_absent.replace(false);
        if was_absent {
            self.announce(List::Tools);
            self.catalog.declared.borrow().iter().for_each(|list| self.announce(*list));
        }
        was_absent
    }

    /// After a break that the client never saw, tells it only of lists that have changed.
    pub(super) fn compare_lists(&'static self) {
        // Held until the end, so that an app which loses every session cannot keep this going.
        let served = self.catalog.served.take();
        spawn_local(async move {
            let mut unchanged = Vec::new();
            for (list, hash) in served {
                match self.fetch_list(list).await {
                    Ok(items) if self.catalog.hasher.hash_one(&items) != hash => self.announce(list),
                    _ => unchanged.push((list, hash)),
                }
            }
            for (list, hash) in unchanged {
                self.catalog.served.borrow_mut().entry(list).or_insert(hash);
            }
        });
    }
}

/// The specification has clients leave out a tool whose header annotations are invalid.
fn usable(mut tools: Vec<Raw>, era: Era) -> Vec<Raw> {
    if era == Era::Modern {
        tools.retain(|tool| {
            let warn = |why: &_| tracing::warn!("The tool {:?} is left out: {why}.", name_of(tool).unwrap_or_default());
            param_headers(tool).inspect_err(warn).is_ok()
        });
    }
    tools
}
