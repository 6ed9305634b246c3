//! Messages of one era in the form of the other. Only the outermost members change.

use super::era::{Era, LogLevel, meta};
use super::identity::ClientIdentity;
use super::json::{Object, Raw};
use super::lists::{List, read_cursor, write_cursor};
use super::message::{
    INTERNAL_ERROR, INVALID_PARAMS, RESOURCE_NOT_FOUND, URL_ELICITATION_REQUIRED, code_of, with_addition,
};
use super::request::{CALL_TOOL, Request};

/// A request's parameters for an app of era `to`. `log_level` is what a legacy client last set.
pub fn params(request: &Request, to: Era, client: &ClientIdentity, log_level: Option<LogLevel>) -> Option<Raw> {
    let meta = match (request.era, to) {
        (Era::Legacy, Era::Modern) => client.sign(request.meta.clone()).with(meta::LOG_LEVEL, log_level.map(Raw::of)),
        // An app of both eras would take these keys to mean that the session is not used.
        (_, Era::Legacy) if request.meta.has(meta::VERSION) => {
            let keys = [meta::VERSION, meta::CLIENT_INFO, meta::CAPABILITIES, meta::LOG_LEVEL];
            keys.into_iter().fold(request.meta.clone(), |meta, key| meta.with(key, None))
        }
        _ => return request.params.clone(),
    };
    let mut fields = request.fields.clone();
    if List::of_method(&request.method).is_some() {
        fields = fields.with("cursor", write_cursor(request.cursor().as_deref(), to));
    }
    Some(fields.with_child("_meta", &meta).to_raw())
}

pub fn result(result: Raw, method: &str, from: Era, to: Era, app_info: Option<&Raw>) -> Raw {
    let Some(fields) = (from != to).then(|| result.object()).flatten() else { return result };
    let meta = fields.child("_meta");
    let fields = match method {
        CALL_TOOL if to == Era::Legacy => with_object_content(fields),
        _ if List::of_method(method).is_some() => {
            let next = read_cursor(fields.get("nextCursor"), from);
            fields.with("nextCursor", write_cursor(next.as_deref(), to))
        }
        _ => fields,
    };
    let fields = match to {
        Era::Legacy => {
            let fields =
                ["resultType", "ttlMs", "cacheScope"].into_iter().fold(fields, |fields, key| fields.with(key, None));
            fields.with_child("_meta", &meta.with(meta::SERVER_INFO, None))
        }
        Era::Modern => {
            let fields = fields.with_child("_meta", &meta.with(meta::SERVER_INFO, app_info.cloned()));
            let fields = fields.with_default("resultType", Raw::of("complete"));
            let is_cacheable =
                matches!(method, "server/discover" | "resources/read") || List::of_method(method).is_some();
            if is_cacheable { uncached(fields) } else { fields }
        }
    };
    fields.to_raw()
}

/// In the legacy era structured content is an object. Any other value goes as text, unless there is text already.
fn with_object_content(mut result: Object) -> Object {
    if !result.has("structuredContent") || result.get("structuredContent").is_some_and(Raw::is_object) {
        return result;
    }
    let value = result.remove("structuredContent").unwrap_or(Raw::NULL);
    let mut content = result.get("content").and_then(Raw::items).unwrap_or_default();
    if !content.iter().any(|block| block.member("type") == Some(Raw::of("text"))) {
        content.push(Raw::of(serde_json::json!({ "type": "text", "text": String::from_utf8_lossy(value.bytes()) })));
    }
    result.with("content", Raw::array(content))
}

/// A tool as a client of era `to` can use it. `None` if it cannot.
pub fn tool(tool: Raw, to: Era) -> Option<Raw> {
    let fields = tool.object()?;
    let is_object_schema =
        |schema: &Raw| schema.member("type").and_then(|kind| kind.parse::<String>()).as_deref() == Some("object");
    match to {
        Era::Legacy if fields.get("outputSchema").is_some_and(|schema| !is_object_schema(schema)) => {
            Some(fields.with("outputSchema", None).to_raw())
        }
        // The legacy era's tasks are not offered to a modern client.
        Era::Modern if fields.child("execution").read::<String>("taskSupport").as_deref() == Some("required") => None,
        _ => Some(tool),
    }
}

/// Marks a result as this user's own and as stale at once.
pub fn uncached(result: Object) -> Object {
    result.with("ttlMs", Raw::of(0)).with("cacheScope", Raw::of("private"))
}

pub fn error(error: Raw, method: &str, from: Era, to: Era) -> Raw {
    let code = match (method, from, to, code_of(&error)) {
        ("resources/read", Era::Legacy, Era::Modern, Some(RESOURCE_NOT_FOUND)) => INVALID_PARAMS,
        ("resources/read", Era::Modern, Era::Legacy, Some(INVALID_PARAMS)) => RESOURCE_NOT_FOUND,
        (_, Era::Legacy, Era::Modern, Some(URL_ELICITATION_REQUIRED)) => return with_links_in_words(&error),
        _ => return error,
    };
    error.object().map_or(error, |fields| fields.with("code", Raw::of(code)).to_raw())
}

/// The modern era has no error for "open these pages first", so its message says so.
fn with_links_in_words(error: &Raw) -> Raw {
    let elicitations = error.member("data").and_then(|data| data.member("elicitations")?.items()).unwrap_or_default();
    let links: Vec<String> = elicitations.iter().filter_map(|elicitation| elicitation.member("url")?.parse()).collect();
    let advice = format!("The user must first open {} in a browser. Then try again.", links.join(" and "));
    let error = if links.is_empty() { error.clone() } else { with_addition(error, advice) };
    error.object().unwrap_or_default().with("code", Raw::of(INTERNAL_ERROR)).to_raw()
}

/// A notification's parameters, marked as belonging to a subscription or, with `None`, to none.
pub fn subscribed(params: Option<&Raw>, subscription: Option<&Raw>) -> Option<Raw> {
    let fields = params.and_then(Raw::object).unwrap_or_default();
    let meta = fields.child("_meta");
    if subscription.is_none() && !meta.has(meta::SUBSCRIPTION) {
        return params.cloned();
    }
    Some(fields.with_child("_meta", &meta.with(meta::SUBSCRIPTION, subscription.cloned())).to_raw())
}

/// Something an app asks of the client: elicitation, sampling or roots.
#[derive(Clone, Debug, PartialEq)]
pub struct InputRequest {
    pub method: String,
    pub params: Option<Raw>,
}

impl InputRequest {
    pub fn is_answerable_with(&self, capabilities: &Object) -> bool {
        let needed = match self.method.as_str() {
            "elicitation/create" => "elicitation",
            "sampling/createMessage" => "sampling",
            "roots/list" => "roots",
            _ => return false,
        };
        let (params, declared) =
            (self.params.as_ref().and_then(Raw::object).unwrap_or_default(), capabilities.child(needed));
        let has_feature = match (needed, params.read::<String>("mode").as_deref()) {
            ("elicitation", Some("url")) => declared.has("url"),
            // An empty `elicitation` means forms.
            ("elicitation", _) => declared.is_empty() || declared.has("form"),
            ("sampling", _) => !params.has("tools") || declared.has("tools"),
            _ => true,
        };
        capabilities.get(needed).is_some() && has_feature
    }

    /// The legacy era requires an id on an elicitation that sends the user to a web page.
    pub fn for_legacy_client(mut self, key: &str) -> Self {
        let fields = self.params.as_ref().and_then(Raw::object).unwrap_or_default();
        if fields.read::<String>("mode").as_deref() == Some("url") {
            self.params = Some(fields.with_default("elicitationId", Raw::of(key)).to_raw());
        }
        self
    }
}

/// A modern result that asks for input before the request can finish.
#[derive(Debug, PartialEq)]
pub struct InputRequired {
    pub requests: Vec<(String, InputRequest)>,
    pub state: Option<Raw>,
}

impl InputRequired {
    pub fn read(result: &Raw) -> Option<Self> {
        // Spares a large ordinary result from being parsed.
        memchr::memmem::find(result.bytes(), b"input_required")?;
        let result = result
            .object()
            .filter(|result| result.read::<String>("resultType").as_deref() == Some("input_required"))?;
        let input_request = |(key, request): (&str, &Raw)| {
            let request = request.object().unwrap_or_default();
            let method = request.read("method").unwrap_or_default();
            (key.to_owned(), InputRequest { method, params: request.get("params").cloned() })
        };
        let requests = result.child("inputRequests").members().map(input_request).collect();
        Some(Self { requests, state: result.get("requestState").cloned() })
    }

    pub fn to_raw(&self) -> Raw {
        let requests = self.requests.iter().fold(Object::default(), |requests, (key, input_request)| {
            let request = Object::default()
                .with("method", Raw::of(&input_request.method))
                .with("params", input_request.params.clone());
            requests.with_child(key, &request)
        });
        let result = Object::default().with("resultType", Raw::of("input_required"));
        result.with_child("inputRequests", &requests).with("requestState", self.state.clone()).to_raw()
    }
}

/// A tool result of one text.
pub fn tool_text(text: &str, is_error: bool) -> Raw {
    Raw::of(serde_json::json!({ "content": [{ "type": "text", "text": text }], "isError": is_error }))
}

pub fn is_tool_error(result: &Raw) -> bool {
    memchr::memmem::find(result.bytes(), b"\"isError\"").is_some() && result.member("isError") == Some(Raw::TRUE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::json::object;

    const PAYLOAD: &str = r#"{"n": [1.10, 1E3, 12345678901234567890123]}"#;

    #[test]
    fn a_request_taken_to_the_other_era_and_back_is_unchanged() {
        let original =
            object(&format!(r#"{{"name":"t","arguments":{PAYLOAD},"_meta":{{"progressToken":1}}}}"#)).to_raw();
        let legacy = Request::read("tools/call".into(), Some(original.clone())).unwrap();
        let modern = params(&legacy, Era::Modern, &ClientIdentity::default(), Some(LogLevel::Info));
        let modern = Request::read("tools/call".into(), modern).unwrap();
        assert_eq!((modern.era, modern.meta.read(meta::LOG_LEVEL)), (Era::Modern, Some(LogLevel::Info)));
        assert_eq!(params(&modern, Era::Legacy, &ClientIdentity::default(), None), Some(original));
    }

    #[test]
    fn a_result_taken_to_the_other_era_and_back_is_unchanged() {
        let original = object(&format!(r#"{{"contents":{PAYLOAD}}}"#)).to_raw();
        let modern = result(original.clone(), "resources/read", Era::Legacy, Era::Modern, Some(&Raw::EMPTY));
        assert_eq!(modern.member("cacheScope"), Some(Raw::of("private")));
        assert_eq!(modern.member("resultType"), Some(Raw::of("complete")));
        assert_eq!(result(modern, "resources/read", Era::Modern, Era::Legacy, None), original);
    }

    #[test]
    fn only_a_missing_resource_changes_its_code() {
        let translated = |method| {
            let original = crate::protocol::message::error(INVALID_PARAMS, "no");
            code_of(&error(original, method, Era::Modern, Era::Legacy))
        };
        assert_eq!(
            [translated("resources/read"), translated("tools/call")],
            [Some(RESOURCE_NOT_FOUND), Some(INVALID_PARAMS)]
        );
    }
}
