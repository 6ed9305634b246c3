//! Telling a stateless client's answer to a question from a new call, so that the rate limit counts the call once.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};

use crate::protocol::json::Raw;
use crate::protocol::request::Request;
use crate::protocol::translate::InputRequired;

const MAX_EXPECTED: usize = 256;

/// The next rounds that apps have asked for. A `requestState` that the client made up is not among them.
#[derive(Default)]
pub struct Rounds {
    expected: RefCell<VecDeque<u64>>,
    hasher: RandomState,
}

impl Rounds {
    pub fn note(&self, request: &Request, result: &Raw) {
        let Some(InputRequired { state, .. }) = InputRequired::read(result) else { return };
        let mut expected = self.expected.borrow_mut();
        expected.truncate(MAX_EXPECTED - 1);
        expected.push_front(self.key(request, state.as_ref()));
    }

    /// True once for each round that was asked for.
    pub fn is_expected(&self, request: &Request) -> bool {
        if !request.fields.has("requestState") && !request.fields.has("inputResponses") {
            return false;
        }
        let (key, mut expected) = (self.key(request, request.fields.get("requestState")), self.expected.borrow_mut());
        expected.iter().position(|other| *other == key).and_then(|index| expected.remove(index)).is_some()
    }

    fn key(&self, request: &Request, state: Option<&Raw>) -> u64 {
        self.hasher.hash_one((&request.subject, state.and_then(Raw::parse::<String>)))
    }
}
