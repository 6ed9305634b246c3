//! JSON that is taken apart one level at a time, so that everything below keeps its bytes.

use std::fmt;

use bytes::Bytes;
use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Keeps the index of a container from outgrowing the message itself.
const MAX_MEMBERS: usize = 500_000;

/// One valid JSON value, shared rather than copied.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Raw(Bytes);

impl Raw {
    pub const EMPTY: Self = Self::constant("{}");
    pub const NULL: Self = Self::constant("null");
    pub const TRUE: Self = Self::constant("true");

    const fn constant(json: &'static str) -> Self {
        Self(Bytes::from_static(json.as_bytes()))
    }

    pub fn of(value: impl serde::Serialize) -> Self {
        serde_json::to_vec(&value).map_or(Self::NULL, |json| Self(json.into()))
    }

    pub fn array(items: impl IntoIterator<Item = Raw>) -> Self {
        let items: Vec<Bytes> = items.into_iter().map(|item| item.0).collect();
        Self([b"[", &items.join(&b',')[..], b"]"].concat().into())
    }

    pub fn bytes(&self) -> &Bytes {
        &self.0
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.0).ok()
    }

    pub fn is_object(&self) -> bool {
        self.0.starts_with(b"{")
    }

    pub fn is_string(&self) -> bool {
        self.0.starts_with(b"\"")
    }

    /// This and `items` look at the first byte, since the parser would quote a whole string in its error.
    pub fn object(&self) -> Option<Object> {
        self.is_object().then(|| Object::parse(&self.0).ok())?
    }

    pub fn items(&self) -> Option<Vec<Raw>> {
        self.0.starts_with(b"[").then(|| parse_items(&self.0).ok())?
    }

    /// For bytes that were one valid value, and have been changed only within its strings.
    pub fn edited(json: Vec<u8>) -> Self {
        Self(json.into())
    }

    /// One member of an object.
    pub fn member(&self, name: &str) -> Option<Raw> {
        self.object()?.remove(name)
    }
}

/// An object's members in order. As in JavaScript, the last of several with one name counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object(Vec<(String, Raw)>);

impl Object {
    pub fn parse(json: &Bytes) -> serde_json::Result<Self> {
        let mut deserializer = serde_json::Deserializer::from_slice(json);
        let object = deserializer.deserialize_map(Members(json))?;
        deserializer.end().map(|()| object)
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, &Raw)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A member's value, with `null` counting as absent.
    pub fn get(&self, name: &str) -> Option<&Raw> {
        self.0.iter().rfind(|(key, _)| key == name).map(|(_, value)| value).filter(|value| **value != Raw::NULL)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse()
    }

    /// A member that is an object, or an empty one.
    pub fn child(&self, name: &str) -> Object {
        self.get(name).and_then(Raw::object).unwrap_or_default()
    }

    pub fn remove(&mut self, name: &str) -> Option<Raw> {
        let value = self.get(name).cloned();
        self.0.retain(|(key, _)| key != name);
        value
    }

    /// Sets a member, or with `None` removes it.
    pub fn with(mut self, name: &str, value: impl Into<Option<Raw>>) -> Self {
        self.0.retain(|(key, _)| key != name);
        self.0.extend(value.into().map(|value| (name.to_owned(), value)));
        self
    }

    /// Sets a member that is absent.
    pub fn with_default(self, name: &str, value: Raw) -> Self {
        if self.get(name).is_some() { self } else { self.with(name, value) }
    }

    /// Sets a member to an object, or removes it if that is empty.
    pub fn with_child(self, name: &str, child: &Object) -> Self {
        self.with(name, (!child.is_empty()).then(|| child.to_raw()))
    }

    pub fn to_raw(&self) -> Raw {
        let size: usize = self.0.iter().map(|(name, value)| name.len() + value.0.len() + 4).sum();
        let mut json = Vec::with_capacity(size + 2);
        json.push(b'{');
        for (index, (name, value)) in self.0.iter().enumerate() {
            if index > 0 {
                json.push(b',');
            }
            // Writing a string to memory cannot fail.
            let _ = serde_json::to_writer(&mut json, name);
            json.push(b':');
            json.extend_from_slice(&value.0);
        }
        json.push(b'}');
        Raw(json.into())
    }
}

impl FromIterator<(String, Raw)> for Object {
    fn from_iter<I: IntoIterator<Item = (String, Raw)>>(members: I) -> Self {
        Self(members.into_iter().collect())
    }
}

pub fn parse_items(json: &Bytes) -> serde_json::Result<Vec<Raw>> {
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    let items = deserializer.deserialize_seq(Items(json))?;
    deserializer.end().map(|()| items)
}

fn slice_of<E: de::Error>(whole: &Bytes, part: &RawValue, count: usize) -> Result<Raw, E> {
    if count >= MAX_MEMBERS {
        return Err(E::custom(format_args!("more than {MAX_MEMBERS} members")));
    }
    Ok(Raw(whole.slice_ref(part.get().as_bytes())))
}

struct Members<'a>(&'a Bytes);

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Object;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Object, A::Error> {
        let mut members = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            members.push((name, slice_of(self.0, value, members.len())?));
        }
        Ok(Object(members))
    }
}

struct Items<'a>(&'a Bytes);

impl<'a> Visitor<'a> for Items<'a> {
    type Value = Vec<Raw>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut sequence: A) -> Result<Vec<Raw>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element::<&RawValue>()? {
            items.push(slice_of(self.0, item, items.len())?);
        }
        Ok(items)
    }
}

#[cfg(test)]
pub fn object(json: &str) -> Object {
    Object::parse(&Bytes::copy_from_slice(json.as_bytes())).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn editing_one_member_leaves_the_others_bytes_alone() {
        let edited = object(r#"{"a": [1.10, 1E3, "\u00e9"], "b": 1, "b": 2}"#).with("b", Raw::TRUE);
        assert_eq!(edited.to_raw().bytes(), r#"{"a":[1.10, 1E3, "\u00e9"],"b":true}"#);
    }

    #[test]
    fn names_are_compared_unescaped_and_the_last_counts() {
        assert_eq!(object(r#"{"name": 1, "n\u0061me": 2}"#).read("name"), Some(2));
    }
}
