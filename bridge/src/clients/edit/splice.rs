//! Adding an item to a JSON object or array in the style of its neighbours. `remove` undoes `append` exactly.

use std::ops::Range;

use jsonc_parser::Scanner;
use jsonc_parser::tokens::Token;
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::syntax::line_end_of;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// Where an object or array is in the text.
pub struct Container {
    pub range: Range<usize>,
    pub items: Vec<Item>,
}

pub struct Item {
    /// A member's key, or an element's text if it is a string.
    pub name: Option<String>,
    pub range: Range<usize>,
    pub value: Range<usize>,
}

impl Container {
    /// The last of that name, which is the one a client reads.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.items.iter().rposition(|item| item.name.as_deref() == Some(name))
    }

    /// It holds not even a comment.
    pub fn is_blank(&self, text: &str) -> bool {
        text[self.inside()].trim().is_empty()
    }

    fn inside(&self) -> Range<usize> {
        self.range.start + 1..self.range.end - 1
    }
}

/// Adds a member, or an element if there is no `key`.
pub fn append(text: &mut String, container: &Container, key: Option<&str>, value: &Value) {
    let (line_end, unit, inside) = (line_end_of(text), indent_unit(text), container.inside());
    let gap = if text.contains("\": ") || !text.contains("\":") { " " } else { "" };
    let label = key.map(|key| format!("{}:{gap}", Value::from(key))).unwrap_or_default();
    let on_new_line = |indent: &str| format!("{line_end}{indent}{label}{}", pretty(value, line_end, indent, &unit));
    let Some(last) = container.items.last() else {
        let outer = indent_at(text, container.range.start);
        let item = on_new_line(&format!("{outer}{unit}"));
        let (range, item) = match marks(text, inside.clone()).pop() {
            Some(comment) => (comment.range.end..comment.range.end, item),
            None if key.is_none() => (inside, value.to_string()),
            None => (inside, format!("{item}{line_end}{outer}")),
        };
        return text.replace_range(range, &item);
    };
    let following = marks(text, last.range.end..inside.end);
    let comma = following.iter().find(|mark| mark.is_comma).map(|comma| comma.range.end);
    let mut at = comma.unwrap_or(last.range.end);
    let item = if starts_its_line(text, last.range.start) {
        // A comment at the end of the neighbour's line stays with the neighbour.
        for mark in &following {
            if mark.range.start >= at && !text[at..mark.range.start].contains(LINE_ENDS) {
                at = mark.range.end;
            }
        }
        on_new_line(indent_at(text, last.range.start))
    } else {
        format!("{gap}{label}{value}")
    };
    text.insert_str(at, &item);
    text.insert(if comma.is_some() { at + item.len() } else { last.range.end }, ',');
}

pub fn replace_value(text: &mut String, item: &Item, value: &Value) {
    let written = if starts_its_line(text, item.range.start) {
        pretty(value, line_end_of(text), indent_at(text, item.range.start), &indent_unit(text))
    } else {
        value.to_string()
    };
    text.replace_range(item.value.clone(), &written);
}

pub fn remove(text: &mut String, container: &Container, index: usize) {
    let (item, inside) = (&container.items[index], container.inside());
    let from = container.items[..index].last().map_or(inside.start, |previous| previous.range.end);
    let to = container.items.get(index + 1).map_or(inside.end, |next| next.range.start);
    let before = marks(text, from..item.range.start);
    let mut cut = before.last().map_or(from, |mark| mark.range.end)..item.range.end;
    let comma_after = marks(text, item.range.end..to).into_iter().find(|mark| mark.is_comma);
    if let Some(comma) = &comma_after {
        text.remove(comma.range.start);
    }
    let rest = text[cut.end..].trim_start_matches([' ', '\t']);
    if before.last().is_some_and(|mark| mark.ends_line) && !rest.starts_with(LINE_ENDS) {
        // Without its line end, the comment would swallow what follows.
        cut.start = item.range.start;
    } else if item.range.start == inside.start {
        cut.end = text.len() - rest.len();
    }
    text.replace_range(cut, "");
    if let Some(comma) = before.iter().find(|mark| mark.is_comma && comma_after.is_none()) {
        text.remove(comma.range.start);
    }
}

/// A comma or a comment between items.
struct Mark {
    range: Range<usize>,
    is_comma: bool,
    ends_line: bool,
}

fn marks(text: &str, gap: Range<usize>) -> Vec<Mark> {
    let mut scanner = Scanner::new(&text[gap.clone()], &Default::default());
    let mut marks = Vec::new();
    while let Ok(Some(token)) = scanner.scan() {
        marks.push(Mark {
            range: gap.start + scanner.token_start()..gap.start + scanner.token_end(),
            is_comma: token == Token::Comma,
            ends_line: matches!(token, Token::CommentLine(_)),
        });
    }
    marks
}

fn pretty(value: &Value, line_end: &str, indent: &str, unit: &str) -> String {
    let mut bytes = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(unit.as_bytes()));
    match value.serialize(&mut serializer) {
        Ok(()) => String::from_utf8_lossy(&bytes).replace('\n', &format!("{line_end}{indent}")),
        Err(_) => value.to_string(),
    }
}

fn line_up_to(text: &str, offset: usize) -> &str {
    text[..offset].rsplit(LINE_ENDS).next().unwrap_or_default()
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_at(text: &str, offset: usize) -> &str {
    leading_space(line_up_to(text, offset))
}

fn starts_its_line(text: &str, offset: usize) -> bool {
    line_up_to(text, offset).trim().is_empty()
}

fn indent_unit(text: &str) -> String {
    let first_member = text.split(LINE_ENDS).find(|line| line.trim_start().starts_with('"'));
    first_member.map_or("  ", leading_space).to_owned()
}
