//! Items of a list that a client could not read. One of them makes a strict client reject the whole list.

use super::json::{Object, Raw};
use super::lists::List;

type Fits = fn(&Raw) -> bool;

const TEXT: Fits = Raw::is_string;
const OBJECT: Fits = Raw::is_object;
const FLAG: Fits = |value| value.parse::<bool>().is_some();
const NUMBER: Fits = |value| value.parse::<f64>().is_some();
const TEXTS: Fits = |value| value.items().is_some_and(|items| items.iter().all(Raw::is_string));
const ICONS: Fits = |value| value.items().is_some_and(|icons| icons.iter().all(is_icon));
const THEME: Fits = |value| is_one_of(value, &["light", "dark"]);
const TASK_SUPPORT: Fits = |value| is_one_of(value, &["forbidden", "optional", "required"]);
const ROLES: Fits =
    |value| value.items().is_some_and(|roles| roles.iter().all(|role| is_one_of(role, &["user", "assistant"])));
const PRIORITY: Fits = |value| value.parse::<f64>().is_some_and(|priority| (0.0..=1.0).contains(&priority));

/// The optional members of any kind of item, and the shape that each must have.
const OPTIONAL: [(&str, Fits); 9] = [
    ("title", TEXT),
    ("description", TEXT),
    ("mimeType", TEXT),
    ("size", NUMBER),
    ("icons", ICONS),
    ("annotations", OBJECT),
    ("execution", OBJECT),
    ("outputSchema", OBJECT),
    ("_meta", OBJECT),
];
const ANNOTATIONS: [(&str, Fits); 8] = [
    ("title", TEXT),
    ("readOnlyHint", FLAG),
    ("destructiveHint", FLAG),
    ("idempotentHint", FLAG),
    ("openWorldHint", FLAG),
    ("audience", ROLES),
    ("priority", PRIORITY),
    ("lastModified", TEXT),
];

/// The item as a client can read it: with its own bytes if it is sound, and `None` if it is past mending.
pub fn item(list: List, item: &Raw) -> Option<Raw> {
    let key = list.key_of(item)?;
    edit(item, |fields| {
        let fields = without_misshapen(fields, &OPTIONAL);
        let fields = edit_member(fields, "annotations", |hints| Some(without_misshapen(hints, &ANNOTATIONS)))?;
        match list {
            List::Tools => tool(fields),
            List::Prompts => Some(prompt(fields)),
            List::Resources | List::ResourceTemplates => {
                Some(without_misshapen(fields, &[("name", TEXT)]).with_default("name", Raw::of(&key)))
            }
        }
    })
}

fn tool(fields: Object) -> Option<Object> {
    let fields = without_misshapen(fields, &[("inputSchema", OBJECT)]).with_default("inputSchema", Raw::EMPTY);
    let fields = edit_member(fields, "execution", |execution| {
        Some(without_misshapen(execution, &[("taskSupport", TASK_SUPPORT)]))
    })?;
    let fields = edit_member(fields, "inputSchema", |schema| {
        let object = Raw::of("object");
        match schema.get("type") {
            Some(kind) if kind.parse::<String>().as_deref() == Some("object") => Some(members(schema)),
            // Arguments are always an object, so a schema that rules one out describes no call.
            Some(kind) if !kind.items().is_some_and(|kinds| kinds.contains(&object)) => None,
            _ => Some(members(schema.with("type", object))),
        }
    })?;
    edit_member(fields, "outputSchema", |schema| Some(members(schema)))
}

fn members(schema: Object) -> Object {
    let schema = without_misshapen(schema, &[("properties", OBJECT), ("required", TEXTS)]);
    let properties = schema.child("properties");
    if properties.members().all(|(_, property)| property.is_object()) {
        return schema;
    }
    let as_object = |(name, property): (&str, &Raw)| match property.parse::<bool>() {
        _ if property.is_object() => (name.to_owned(), property.clone()),
        Some(false) => (name.to_owned(), Object::default().with("not", Raw::EMPTY).to_raw()),
        _ => (name.to_owned(), Raw::EMPTY),
    };
    schema.with("properties", properties.members().map(as_object).collect::<Object>().to_raw())
}

fn prompt(fields: Object) -> Object {
    let Some(arguments) = fields.get("arguments").and_then(Raw::items) else { return fields.with("arguments", None) };
    let mend = |argument: &Raw| {
        argument.member("name").filter(Raw::is_string)?;
        edit(argument, |argument| Some(without_misshapen(argument, &[("description", TEXT), ("required", FLAG)])))
    };
    let mended: Vec<Raw> = arguments.iter().filter_map(mend).collect();
    if mended == arguments { fields } else { fields.with("arguments", Raw::array(mended)) }
}

fn is_icon(icon: &Raw) -> bool {
    let shapes = [("mimeType", TEXT), ("sizes", TEXTS), ("theme", THEME)];
    icon.object()
        .is_some_and(|icon| icon.get("src").is_some_and(TEXT) && without_misshapen(icon.clone(), &shapes) == icon)
}

fn is_one_of(value: &Raw, words: &[&str]) -> bool {
    value.parse::<String>().is_some_and(|word| words.contains(&word.as_str()))
}

fn without_misshapen(fields: Object, shapes: &[(&str, Fits)]) -> Object {
    shapes.iter().fold(fields, |fields, (name, fits)| match fields.has(name) && !fields.get(name).is_some_and(fits) {
        true => fields.with(name, None),
        false => fields,
    })
}

fn edit(object: &Raw, change: impl FnOnce(Object) -> Option<Object>) -> Option<Raw> {
    let before = object.object()?;
    let after = change(before.clone())?;
    Some(if after == before { object.clone() } else { after.to_raw() })
}

fn edit_member(fields: Object, name: &str, change: impl FnOnce(Object) -> Option<Object>) -> Option<Object> {
    let Some(before) = fields.get(name) else { return Some(fields) };
    let after = edit(before, change)?;
    Some(if after == *before { fields } else { fields.with(name, after) })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn mended(list: List, value: Value) -> Option<Value> {
        item(list, &Raw::of(value)).and_then(|item| item.parse())
    }

    #[test]
    fn a_sound_item_keeps_its_bytes() {
        let text = r#"[{ "name": "a", "inputSchema": { "type": "object", "properties": {"n": {"minimum": 1.50}} } }]"#;
        let tool = crate::protocol::json::parse_items(&text.into()).unwrap().remove(0);
        assert_eq!(item(List::Tools, &tool), Some(tool));
    }

    #[test]
    fn a_schema_is_mended_to_mean_what_it_meant() {
        let object = json!({"type": "object"});
        for (schema, expected) in [
            (Value::Null, &object),
            (json!([]), &object),
            (json!({}), &object),
            (json!({"type": ["object", "null"]}), &object),
            (json!({"type": "object", "properties": [], "required": null}), &object),
            (json!({"type": "object", "properties": null, "required": true}), &object),
            (
                json!({"properties": {"any": true, "none": false, "n": {"type": "integer"}}}),
                &json!({"type": "object", "properties": {"any": {}, "none": {"not": {}}, "n": {"type": "integer"}}}),
            ),
        ] {
            let tool = mended(List::Tools, json!({"name": "a", "inputSchema": schema})).unwrap();
            assert_eq!(&tool["inputSchema"], expected);
        }
    }

    #[test]
    fn optional_members_of_the_wrong_shape_are_dropped() {
        let hints = json!({"readOnlyHint": true, "destructiveHint": null});
        let tool =
            json!({"name": "a", "description": null, "outputSchema": null, "annotations": hints, "vendor": null});
        let expected = json!({"name": "a", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}, "vendor": null});
        assert_eq!(mended(List::Tools, tool), Some(expected));
        let prompt = json!({"name": "a", "arguments": [{"name": "b", "required": null}, 5]});
        assert_eq!(mended(List::Prompts, prompt), Some(json!({"name": "a", "arguments": [{"name": "b"}]})));
        assert_eq!(
            mended(List::Resources, json!({"uri": "a:b", "size": "5"})),
            Some(json!({"uri": "a:b", "name": "a:b"}))
        );
    }

    #[test]
    fn so_are_those_that_are_wrong_further_down() {
        let tool = |icon, support| {
            let tool = json!({"name": "a", "icons": [icon], "execution": {"taskSupport": support}});
            let tool = mended(List::Tools, tool).unwrap();
            (tool.get("icons").is_some(), tool["execution"].get("taskSupport").is_some())
        };
        assert_eq!(tool(json!({"src": "a:b", "sizes": ["48x48"]}), json!("optional")), (true, true));
        assert_eq!(tool(json!({"src": "a:b", "sizes": "48x48"}), json!("never")), (false, false));
        assert_eq!(tool(json!({"src": "a:b", "mimeType": null}), Value::Null), (false, false));
    }

    #[test]
    fn what_could_never_be_called_is_left_out() {
        for tool in
            [Value::Null, json!({"name": 5}), json!({}), json!({"name": "a", "inputSchema": {"type": "string"}})]
        {
            assert_eq!(mended(List::Tools, tool), None);
        }
    }
}
