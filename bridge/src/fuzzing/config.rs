//! Any bytes as a client's file: an entry goes in, changes nothing else, and comes out again.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item};

use crate::clients::{Document, Format, Syntax, Traces};
use crate::system::text::decode;

const KEY: &str = "servers";
const NAME: &str = "app";

pub fn check(input: &[u8]) {
    for syntax in [Syntax::Json, Syntax::JsonWithCommentsAndTrailingCommas, Syntax::Toml] {
        // A refusal leaves the file alone, which is always allowed.
        let _ = add_and_remove(input, Format { syntax, reads_bom: true });
    }
}

fn add_and_remove(input: &[u8], format: Format) -> Option<()> {
    let entry = json!({ "command": "/a \"b\"\\c", "args": ["serve"] });
    let is_json = format.syntax != Syntax::Toml;
    let mut document = Document::parse(input, format, Traces::default()).ok()?;
    // A file that its client could not read comes back as UTF-8.
    let original = if document.unreadable_encoding.is_some() { decode(input)?.into_bytes() } else { input.to_vec() };
    let former = document.entry(KEY, NAME).ok()?;
    document.put_entry(KEY, NAME, &entry, former.is_some()).ok()?;
    let was_unlisted = is_json && document.set_listed("enabled", NAME, true).ok()?;
    let edited = document.bytes().ok()?;
    let before = others(input, format);
    assert!(before.is_none() || others(&edited, format) == before, "{}", String::from_utf8_lossy(&edited));

    let mut document = Document::parse(&edited, format, document.traces).expect("an edited file opens");
    assert_eq!(document.entry(KEY, NAME), Ok(Some(entry)));
    let came_back = document.remove_entry(KEY, NAME).expect("an entry that went in comes out");
    let former = former.filter(|_| came_back || is_json);
    if was_unlisted {
        document.set_listed("enabled", NAME, false).expect("a name that was listed comes off");
    }
    let restored = document.bytes().expect("a restored file parses");
    assert_eq!((document.entry(KEY, NAME), others(&restored, format)), (Ok(former), before));
    // TOML that is written inline gets its values back, but not always its layout.
    assert!(!is_json || restored == original, "{}", String::from_utf8_lossy(&restored));
    Some(())
}

/// Every value outside the entry and the list, by its path, as a parser that did no editing sees it.
/// `None` for JSON with comments, which that parser does not read.
fn others(file: &[u8], format: Format) -> Option<BTreeMap<Vec<String>, String>> {
    let (text, mut values) = (decode(file).unwrap_or_default(), BTreeMap::new());
    if format.syntax == Syntax::Toml {
        flatten_toml(text.parse::<DocumentMut>().expect("it is TOML").as_item(), Vec::new(), &mut values);
    } else {
        let root: Map<String, Value> = serde_json::from_str(&text).ok()?;
        for (key, value) in root.iter().filter(|(key, _)| *key != "enabled") {
            match value.as_object().filter(|_| key == KEY) {
                Some(entries) => values
                    .extend(entries.iter().map(|(name, entry)| (vec![key.clone(), name.clone()], entry.to_string()))),
                None => values.extend((key != KEY).then(|| (vec![key.clone()], value.to_string()))),
            }
        }
    }
    values.retain(|path, _| !path.starts_with(&[KEY.into(), NAME.into()]));
    Some(values)
}

fn flatten_toml(item: &Item, path: Vec<String>, values: &mut BTreeMap<Vec<String>, String>) {
    let below = |step: String| [&path[..], &[step]].concat();
    if let Some(table) = item.as_table_like() {
        table.iter().for_each(|(key, item)| flatten_toml(item, below(key.into()), values));
    } else if let Some(text) = item.as_str() {
        values.insert(path, text.replace("\r\n", "\n"));
    } else if item.is_array() || item.is_array_of_tables() {
        let items = (0..).map_while(|index: usize| Some((index, item.get(index)?)));
        items.for_each(|(index, item)| flatten_toml(item, below(index.to_string()), values));
    } else if let Some(value) = item.as_value() {
        values.insert(path, value.clone().decorated("", "").to_string());
    }
}
