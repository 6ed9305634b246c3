//! Getting one request to the app, at most once unless that is harmless.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use super::Relay;
use super::call::{Answer, Call, Fault, Outcome};
use super::link::Live;
use crate::guard::access::Rules;
use crate::problem::Problem;
use crate::protocol::era::Era;
use crate::protocol::headers::{ParamHeader, param_headers};
use crate::protocol::message::{HEADER_MISMATCH, INVALID_PARAMS, error};
use crate::protocol::request::Request;
use crate::upstream::{Failure, Refusal, next_id};

/// Enough for an app that restarts, forgets its session and changes its token all at once.
const MAX_RESENDS: u32 = 3;

/// The one place that decides whether a request is sent again.
pub struct Recovery {
    is_harmless: bool,
    resends: u32,
}

impl Recovery {
    pub fn new(is_harmless: bool) -> Self {
        Self { is_harmless, resends: 0 }
    }

    /// Returns `Ok` if the request is to be sent again. `has_begun` says that the app was heard working on it.
    pub async fn after(
        &mut self,
        relay: &'static Relay,
        live: &Rc<Live>,
        failure: Failure,
        has_begun: bool,
    ) -> Result<(), Fault> {
        let is_safe = match &failure {
            Failure::NotSent(_) => {
                relay.retire(live);
                true
            }
            Failure::CutOff => self.is_harmless,
            Failure::Refused(refusal) => !has_begun && self.was_turned_away(relay, live, refusal).await,
            Failure::Final(_) => false,
        };
        self.resends += 1;
        if is_safe && self.resends <= MAX_RESENDS {
            return Ok(());
        }
        Err(match failure {
            Failure::Refused(Refusal { error: Some(error), status, .. }) if status != 401 => {
                Fault::Error(error, live.session.era())
            }
            other => live.session.problem_of(other).into(),
        })
    }

    /// Whether the refusal was for a token or a session that can be replaced.
    async fn was_turned_away(&self, relay: &'static Relay, live: &Rc<Live>, refusal: &Refusal) -> bool {
        if refusal.status == 401 {
            relay.tokens.invalidate();
            if !relay.target().await.is_ok_and(|(_, target)| target == *live.session.target()) {
                return true;
            }
            if !refusal.mentions_session() {
                return false;
            }
        }
        if !live.session.is_lost(refusal).await {
            return false;
        }
        if refusal.is_from_the_door() {
            relay.retire(live);
            return true;
        }
        // The tool and the list may have failed for a reason they share. It was the session only if a new one works,
        // and, unless the app says so itself, the old one still does not.
        relay.retire_and_end(live.clone());
        let Ok(renewed) = relay.connect().await else { return self.is_harmless };
        renewed.session.takes_requests().await
            && (self.is_harmless
                || (!refusal.reads_as_a_crash() && (refusal.mentions_session() || live.session.is_lost(refusal).await)))
    }
}

impl Relay {
    /// One exchange with the app. `is_new` is false for the later rounds of a call that asks questions.
    pub(super) async fn forward(&'static self, call: &Rc<Call>, request: &Request, is_new: bool) -> Outcome {
        let _turn = self.calls.turns.acquire().await;
        let mut recovery = Recovery::new(request.is_harmless());
        let (mut is_counted, mut has_relisted) =
            (!is_new || request.tool().is_none() || self.rounds.is_expected(request), false);
        loop {
            let (live, mirrors) = self.clear(request).await?;
            if !std::mem::replace(&mut is_counted, true) {
                self.rate.borrow_mut().admit(&self.config.last_known(), Instant::now())?;
            }
            self.ensure_log_level(&live, request).await;
            self.output.has_room().await;
            let (id, has_begun) = (next_id(), Cell::new(false));
            call.sent.replace(Some((live.clone(), id)));
            let hear = async |message| {
                has_begun.set(true);
                self.hear(&live, Some(call), message).await;
            };
            match live.session.request(id, request, &mirrors, self.subscriptions.log_level(), &hear).await {
                Ok(result) => {
                    if request.era == Era::Modern && live.session.era() == Era::Modern {
                        self.rounds.note(request, &result);
                    }
                    return Ok(Answer { result, era: live.session.era() });
                }
                // The specification's cure: the tool's headers may have changed since it was listed.
                Err(Failure::Refused(refusal))
                    if refusal.code() == Some(HEADER_MISMATCH)
                        && refusal.status == 400
                        && !std::mem::replace(&mut has_relisted, true)
                        && self.has_other_mirrors(request, &mirrors).await => {}
                Err(failure) => recovery.after(self, &live, failure, has_begun.get()).await?,
            }
        }
    }

    /// Checks a request against the user's rules, and finds the session and the headers to send it with.
    async fn clear(&'static self, request: &Request) -> Result<(Rc<Live>, Vec<ParamHeader>), Fault> {
        let Some(tool) = request.tool() else { return Ok((self.session().await.map_err(Fault::Away)?, Vec::new())) };
        // What the name alone decides is decided at once, even while the app is closed.
        let by_name = |rules: &Rules| if rules.needs_definition(tool) { Ok(()) } else { rules.check(tool, None) };
        by_name(&Rules::of(&*self.app()?))?;
        let live = self.session().await.map_err(Fault::Away)?;
        let rules = Rules::of(&*self.config.current()?);
        let is_guarded = rules.needs_definition(tool);
        if !is_guarded && live.session.era() == Era::Legacy {
            return by_name(&rules).map(|()| (live, Vec::new())).map_err(Fault::from);
        }
        let definitions = self.definitions_of(tool, is_guarded).await?;
        if definitions.is_empty() {
            rules.check(tool, None)?;
        }
        definitions.iter().try_for_each(|definition| rules.check(tool, Some(definition.bytes())))?;
        let live = if live.is_retired() { self.session().await.map_err(Fault::Away)? } else { live };
        let mirrors = definitions.last().filter(|_| live.session.era() == Era::Modern).map(param_headers).transpose();
        let invalid = |why| error(INVALID_PARAMS, Problem::unusable_tool(live.session.app(), tool, why));
        let mirrors = mirrors.map_err(|why| Fault::Error(invalid(why), request.era))?;
        Ok((live, mirrors.unwrap_or_default()))
    }

    async fn has_other_mirrors(&'static self, request: &Request, sent: &[ParamHeader]) -> bool {
        self.definitions.forget();
        request.tool().is_some() && self.clear(request).await.is_ok_and(|(_, mirrors)| mirrors != sent)
    }
}
