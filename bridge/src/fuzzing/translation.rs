//! Any request, result or tool, put in the form of either era. The input is a request and a result, a line each.

use bytes::Bytes;
use reqwest::header::{HeaderName, HeaderValue};

use super::envelope::assert_json;
use crate::protocol::era::{Era, LogLevel};
use crate::protocol::headers;
use crate::protocol::identity::{ClientIdentity, Identity};
use crate::protocol::json::{Object, Raw};
use crate::protocol::message::{Message, parse};
use crate::protocol::request::Request;
use crate::protocol::translate::{self, InputRequired};

const ERAS: [Era; 2] = [Era::Legacy, Era::Modern];
/// All that translation may touch.
const TRANSLATED: [&str; 8] =
    ["_meta", "resultType", "ttlMs", "cacheScope", "cursor", "nextCursor", "structuredContent", "content"];

pub fn check(input: &[u8]) {
    let mut lines = input.splitn(2, |byte| *byte == b'\n').map(Bytes::copy_from_slice);
    let Some(Ok(Message::Request { method, params, .. })) = parse(&lines.next().unwrap_or_default()).pop() else {
        return;
    };
    let request = match Request::read(method, params) {
        Ok(request) => request,
        Err(error) => return assert_json(error.bytes()),
    };
    let result = lines.next().and_then(|line| Object::parse(&line).ok()).unwrap_or_default();
    for era in ERAS {
        check_request(&request, era);
        check_result(&request, &result, era);
    }
    let params = headers::param_headers(&result.to_raw()).unwrap_or_default();
    for (name, value) in headers::of_request(&request, &params) {
        assert!(HeaderName::try_from(&name).is_ok() && HeaderValue::try_from(&value).is_ok(), "{name}: {value}");
    }
}

/// The app is asked for the very tool that the guards saw, in its own era.
fn check_request(request: &Request, app: Era) {
    let params = translate::params(request, app, &ClientIdentity::of(request), Some(LogLevel::Info));
    let sent = Request::read(request.method.clone(), params).expect("a translated request is valid");
    assert_eq!((&sent.subject, payload(&sent.fields)), (&request.subject, payload(&request.fields)));
    assert!(sent.era == app || ["initialize", "server/discover", "subscriptions/listen"].contains(&&*request.method));
}

fn check_result(request: &Request, result: &Object, app: Era) {
    let (raw, identity) = (result.to_raw(), Identity::read(app, result, "App"));
    let translated = translate::result(raw.clone(), &request.method, app, request.era, Some(&identity.info));
    assert_eq!(payload(&translated.object().expect("a result stays an object")), payload(result));
    assert_json(identity.hello(request).bytes());
    assert_json(translate::error(raw.clone(), &request.method, app, request.era).bytes());
    translate::subscribed(Some(&raw), result.get("id")).inspect(|params| assert_json(params.bytes()));
    if let Some(asked) = InputRequired::read(&raw) {
        assert_eq!(InputRequired::read(&asked.to_raw()).map(|again| again.state), Some(asked.state));
    }
}

fn payload(object: &Object) -> Vec<(&str, &Raw)> {
    object.members().filter(|(name, _)| !TRANSLATED.contains(name)).collect()
}
