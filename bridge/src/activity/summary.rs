//! A call's arguments in one line: what was acted on, and of what was written only the length.

use std::borrow::Cow;

use heck::ToSnakeCase;
use url::Url;

use crate::net::address::{looks_random, masked};
use crate::protocol::json::Raw;
use crate::secrets::blanking::Secrets;
use crate::secrets::names::names_a_secret;
use crate::system::text::excerpt;

const HIDDEN: &str = "[redacted]";
const MAX_VALUE_CHARACTERS: usize = 120;
const MAX_SUMMARY_CHARACTERS: usize = 300;
const MAX_DEPTH: usize = 5;
/// A name with more words than this is a sentence.
const MAX_WORDS: usize = 8;

/// The last word of a field that names what is acted on. Only such a field's value may have spaces and be kept.
const TARGETS: &str = "area board calendar category collection deck destination device directory domain entity \
    file filename floor folder id item label layer list model name notebook page parent path project room scene tag \
    target title uid uri url uuid vault";
/// The last word of a field that holds prose, code or a command, however short.
const WRITTEN: &str = "answer arg argv back body cmd code combination command comment content data description expression \
    field front header html input js json line markdown message note payload prompt query question replace replacement row script search \
    source sql statement stdin str string subject summary template text value";
/// Values that give nothing away, whatever their field.
const STATES: [&str; 8] = ["closed", "false", "no", "off", "on", "open", "true", "yes"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Target,
    Written,
    Secret,
    Other,
}

struct Summary<'a> {
    parts: Vec<String>,
    secrets: &'a Secrets,
    is_for_record: bool,
}

/// One line such as `path: Daily/Monday.md, content: (21 characters)`.
pub fn summarize(arguments: &Raw, secrets: &Secrets) -> String {
    one_line(arguments, Summary { parts: Vec::new(), secrets, is_for_record: true })
}

/// For a question, which is not kept: the start of each value that is no secret.
pub fn preview(arguments: &Raw, secrets: &Secrets) -> String {
    one_line(arguments, Summary { parts: Vec::new(), secrets, is_for_record: false })
}

fn one_line(arguments: &Raw, mut summary: Summary) -> String {
    summary.add("", Role::Other, arguments, 0);
    excerpt(&summary.parts.join(", "), MAX_SUMMARY_CHARACTERS)
}

impl Summary<'_> {
    /// The fields of an inner object are listed as if they stood at the top.
    fn add(&mut self, field: &str, role: Role, value: &Raw, depth: usize) {
        if self.parts.iter().map(String::len).sum::<usize>() > 4 * MAX_SUMMARY_CHARACTERS {
            return;
        }
        let is_opened = role != Role::Secret && depth < MAX_DEPTH;
        if let Some(object) = value.object().filter(|_| is_opened) {
            for (name, member) in object.members() {
                self.add(name, role_of(name, role), member, depth + 1);
            }
            return;
        }
        let shown = match value.items().filter(|_| is_opened) {
            Some(items) if items.iter().any(Raw::is_object) => {
                return items.iter().for_each(|item| self.add(field, role, item, depth + 1));
            }
            Some(items) => {
                Vec::from_iter(items.iter().take(MAX_SUMMARY_CHARACTERS).map(|it| self.shown(role, it))).join(" / ")
            }
            None => self.shown(role, value),
        };
        // A field's name can be the user's own writing too.
        let name = if field.split_whitespace().count() > 3 {
            "…".into()
        } else {
            self.secrets.without_words().blank_text(field)
        };
        self.parts.push(if name.is_empty() { shown } else { format!("{}: {shown}", excerpt(&name, 40)) });
    }

    fn shown(&self, role: Role, value: &Raw) -> String {
        let text = value.parse::<String>();
        let plain = text.as_deref().map_or_else(|| String::from_utf8_lossy(value.bytes()), Cow::Borrowed);
        let plain = plain.as_ref();
        let is_kept = match (role, &text) {
            (Role::Secret, _) => return HIDDEN.into(),
            _ if STATES.iter().any(|state| state.eq_ignore_ascii_case(plain)) => true,
            // A whole number that is written, and is as long as a door's code, may be one.
            (Role::Written, None) => {
                plain.parse::<f64>().is_ok_and(|number| number.abs() <= 999.0 || number.fract() != 0.0)
            }
            (Role::Written, Some(_)) => false,
            (Role::Target | Role::Other, None) => plain.parse::<f64>().is_ok() || plain == "null",
            (Role::Target, Some(_)) => is_name(plain),
            (Role::Other, Some(_)) => is_name(plain) && is_one_word(plain),
        };
        if !is_kept && !self.is_for_record {
            return excerpt(&self.secrets.blank_text(plain), MAX_VALUE_CHARACTERS);
        }
        if !is_kept {
            let length = plain.chars().count();
            return format!("({length} character{})", if length == 1 { "" } else { "s" });
        }
        let address = Url::parse(plain).ok().filter(|url| url.origin().is_tuple());
        self.secrets.blank_text(&address.map_or_else(|| plain.to_owned(), |url| masked(&url)))
    }
}

/// Inside what is written, a field keeps its value only if it plainly names a target.
fn role_of(field: &str, outer: Role) -> Role {
    let snake = field.to_snake_case();
    let last = snake.rsplit('_').next().unwrap_or_default();
    let is_among =
        |words: &str| words.split_whitespace().any(|word| last == word || last.strip_suffix('s') == Some(word));
    if names_a_secret(field) {
        Role::Secret
    } else if is_among(TARGETS) {
        Role::Target
    } else if is_among(WRITTEN) || last.ends_with("code") || outer == Role::Written {
        Role::Written
    } else {
        Role::Other
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= 4 * MAX_VALUE_CHARACTERS
        && text.chars().count() <= MAX_VALUE_CHARACTERS
        && text.split(' ').count() <= MAX_WORDS
        && !text.contains(char::is_control)
        && !text.starts_with("data:")
}

/// A choice, a date or a path. Scripts without spaces, such as Chinese, would pass a whole sentence as one word.
fn is_one_word(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/\\#+".contains(c)) && !looks_random(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(json: &str, expected: &str) {
        let secrets = Secrets::listed(vec!["k9Zq7w41".into()]);
        assert_eq!(summarize(&Raw::edited(json.into()), &secrets), expected);
    }

    #[test]
    fn what_was_acted_on_is_kept() {
        check("{}", "");
        check(r#"{"name":"Hall light","brightness":4000,"on":true}"#, "name: Hall light, brightness: 4000, on: true");
        check(r#"{"params":{"action":"delete","note_ids":[1,2]}}"#, "action: delete, note_ids: 1 / 2");
        check(
            r#"{"notes":[{"deckName":"My Spanish","fields":{"Front":"hola"}}]}"#,
            "deckName: My Spanish, Front: (4 characters)",
        );
        check(r#"{"value":"off"}"#, "value: off");
        check(r#"{"value":21.5,"due":"2026-05-01"}"#, "value: 21.5, due: 2026-05-01");
    }

    #[test]
    fn of_prose_code_and_commands_only_the_length_is_kept() {
        check(
            r#"{"content":"my PIN is 4711","path":"Daily/Monday.md"}"#,
            "content: (14 characters), path: Daily/Monday.md",
        );
        check(r#"{"say":"my PIN is 4711","x":"密码是四七一一"}"#, "say: (14 characters), x: (7 characters)");
        check(r#"{"text":"hunter2","args":["-p","x"]}"#, "text: (7 characters), args: (2 characters) / (1 character)");
        check(r#"{"run":"login(4711)","title":"a\nb"}"#, "run: (11 characters), title: (3 characters)");
        check(r#"{"alarmCode":471108,"usercode":"0815"}"#, "alarmCode: (6 characters), usercode: (4 characters)");
        check(r#"{"name":"door_code","value":4711}"#, "name: door_code, value: (4 characters)");
        check(r#"{"the door code is 4711":1}"#, "…: 1");
        check(&format!(r#"{{"body":"{}","id":7}}"#, "x".repeat(50_000)), "body: (50000 characters), id: 7");
    }

    #[test]
    fn a_secret_is_kept_nowhere() {
        check(r#"{"pass\u0077ord":"x","a":[{"apiKey":{"b":1}}]}"#, "password: [redacted], apiKey: [redacted]");
        check(r#"{"name":"is k9Zq7w41","k9Zq7w41":1}"#, "name: is …, …: 1");
        check(r#"{"url":"https://ada:pw@nas/a?t=1"}"#, "url: https://nas/a?…");
    }
}
