//! Reading the bridge's answers.

use serde_json::Value;

/// The text of a tool result that succeeded.
#[track_caller]
pub fn text_of(reply: &Value) -> &str {
    let text = reply["result"]["content"][0]["text"].as_str().filter(|_| reply["result"]["isError"] != true);
    text.unwrap_or_else(|| panic!("expected a text result, got {:.600}", reply.to_string()))
}

/// The words of a failure: a JSON-RPC error, or a tool result marked `isError`.
#[track_caller]
pub fn failure_of(reply: &Value) -> &str {
    let failed_call = reply["result"]["content"][0]["text"].as_str().filter(|_| reply["result"]["isError"] == true);
    let words = reply["error"]["message"].as_str().or(failed_call);
    words.unwrap_or_else(|| panic!("expected a failure, got {:.600}", reply.to_string()))
}

/// Checks for each of `words`, whatever their case.
#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.to_lowercase().contains(&word.to_lowercase()), "{word:?} is missing from: {text:.1000}");
    }
}
