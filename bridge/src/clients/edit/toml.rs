//! Entries in TOML.
//!
//! `toml_edit` evens out line ends and the order of dotted keys, so it is given only the entry's own tables. It gets
//! the whole file only where entries are written inline, and have no lines of their own.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, DocumentMut, Item, Table, TableLike, TomlError};

use super::{Flaw, Traces, digest, line_end_of};

pub fn check(text: &str) -> Result<(), Flaw> {
    parse(text).map(drop)
}

pub fn entry(text: &str, key: &str, name: &str) -> Result<Option<Value>, Flaw> {
    let document = parse(text)?;
    let Some(entries) = document.get(key) else { return Ok(None) };
    let misshapen = || Flaw::at(text, entries.span().unwrap_or_default().start, format!("{key} must be a table"));
    Ok(entries.as_table_like().ok_or_else(misshapen)?.get(name).map(to_json))
}

pub fn put_entry(
    text: &mut String,
    traces: &mut Traces,
    key: &str,
    name: &str,
    entry: &Value,
    displaces: bool,
) -> Result<(), Flaw> {
    let line_end = line_end_of(text);
    let block = |from: &str| with_entry(from, key, name, entry).map(|block| block.trim().replace('\n', line_end));
    let mut edited = text.clone();
    if let Some(lines) = lines_of(text, key, name)? {
        if displaces {
            traces.keep(key, name, &text[lines.clone()]);
        }
        edited.replace_range(lines.clone(), &block(if displaces { "" } else { &text[lines] })?);
    } else if text.is_empty() {
        traces.take(key, name);
        edited = block("")? + line_end;
    } else {
        traces.take(key, name);
        edited.insert_str(without_line_end(text).len(), &format!("{line_end}{line_end}{}", block("")?));
    }
    if check(&edited).is_err() {
        let rest = if displaces { without_entry(text, key, name)? } else { text.clone() };
        edited = with_entry(&rest, key, name, entry)?.replace('\n', line_end);
        if displaces || self::entry(text, key, name)?.is_none() {
            traces.rewritten.insert(name.to_owned(), (digest(&edited), text.clone()));
        }
    }
    *text = edited;
    Ok(())
}

pub fn remove_entry(text: &mut String, key: &str, name: &str, displaced: Option<&str>) -> Result<(), Flaw> {
    match (lines_of(text, key, name)?, displaced) {
        (Some(lines), Some(displaced)) => text.replace_range(lines, displaced),
        (Some(Range { start: 0, end }), None) => *text = text[end..].trim_start_matches(['\r', '\n']).to_owned(),
        (Some(Range { start, end }), None) => {
            let start = without_line_end(without_line_end(&text[..start])).len();
            text.replace_range(start..end, "");
        }
        (None, _) => *text = without_entry(text, key, name)?.replace('\n', line_end_of(text)),
    }
    Ok(())
}

/// `text` with the entry's fields set. A field that already has its value keeps its spelling and comments.
pub fn with_entry(text: &str, key: &str, name: &str, entry: &Value) -> Result<String, Flaw> {
    rewritten(text, key, |entries| {
        let table = entries.entry(name).or_insert(Item::Table(Table::new())).as_table_like_mut();
        if let Some((table, fields)) = table.zip(entry.as_object()) {
            let dropped: Vec<String> =
                table.iter().map(|(field, _)| field.to_owned()).filter(|field| !fields.contains_key(field)).collect();
            dropped.iter().for_each(|field| drop(table.remove(field)));
            for (field, value) in fields {
                if table.get(field).map(to_json).as_ref() != Some(value) {
                    table.insert(field, Item::Value(to_toml(value)));
                }
            }
        }
    })
}

fn without_entry(text: &str, key: &str, name: &str) -> Result<String, Flaw> {
    rewritten(text, key, |entries| drop(entries.remove(name)))
}

fn rewritten(text: &str, key: &str, change: impl FnOnce(&mut dyn TableLike)) -> Result<String, Flaw> {
    let mut document: DocumentMut = text.parse().map_err(|error| flaw(text, &error))?;
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let entries = document.entry(key).or_insert(Item::Table(unwritten));
    if let Some(entries) = entries.as_table_like_mut() {
        change(entries);
    }
    Ok(document.to_string().replace("\r\n", "\n"))
}

/// From the entry's header to the end of its last line, if those lines hold the entry and nothing else.
fn lines_of(text: &str, key: &str, name: &str) -> Result<Option<Range<usize>>, Flaw> {
    let document = parse(text)?;
    let Some(entry) = document.get(key).and_then(|entries| entries.get(name)) else { return Ok(None) };
    let Some(Range { start, end }) = extent(entry) else { return Ok(None) };
    let end = text[end..].find(['\r', '\n']).map_or(text.len(), |more| end + more);
    let alone = serde_json::json!({ key: { name: to_json(entry) } });
    Ok(parse(&text[start..end]).is_ok_and(|lines| to_json(lines.as_item()) == alone).then_some(start..end))
}

fn extent(item: &Item) -> Option<Range<usize>> {
    let inner = item.as_table().into_iter().flat_map(Table::iter).filter_map(|(_, item)| extent(item));
    inner.chain(item.span()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

fn without_line_end(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}

fn parse(text: &str) -> Result<Document<&str>, Flaw> {
    Document::parse(text).map_err(|error| flaw(text, &error))
}

fn flaw(text: &str, error: &TomlError) -> Flaw {
    Flaw::at(text, error.span().unwrap_or_default().start, error.message())
}

/// Enough to compare entries: Footbridge writes only strings, lists and tables.
fn to_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key.to_owned(), to_json(item))).collect()
    } else if let Some(list) = item.as_array() {
        list.iter().map(|value| to_json(&Item::Value(value.clone()))).collect()
    } else {
        item.as_str().map_or(Value::Null, Value::from)
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(values) => values.iter().map(to_toml).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key, to_toml(value))).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
