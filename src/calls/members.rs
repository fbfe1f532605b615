//! An object that is kept to be sent back. Its values stay as written, so signatures survive.

use std::collections::BTreeMap;

use super::field::{Field, is_same_key};
use crate::json::{Tree, decode, push_quoted, quote};
use crate::text::Slice;

/// Each key, with its value as JSON.
#[derive(Clone, Debug, Default)]
pub struct Members(BTreeMap<String, String>);

impl Members {
    /// The members of `object`, apart from nulls and those under the keys in `except`.
    pub fn of(object: Field, except: &[&str]) -> Self {
        let mut members = Self::default();
        members.update(object, except);
        members
    }

    /// Like [`of`](Self::of), but with the nulls, for a client that must see what the server sent.
    pub fn with_nulls(object: Field, except: &[&str]) -> Self {
        let kept = object.members().filter(|(key, _)| !key.is_any_key(except));
        let json = |value: Field| if value.exists() { value.raw() } else { "null" }.to_owned();
        Self(kept.map(|(key, value)| (key.str().into_owned(), json(value))).collect())
    }

    pub fn update(&mut self, object: Field, except: &[&str]) {
        self.add(object, except, Self::set);
    }

    /// Adds a part of a streamed object, in which strings and lists go on where they stopped.
    pub fn extend(&mut self, delta: Field, except: &[&str]) {
        self.add(delta, except, Self::append);
    }

    fn add(&mut self, object: Field, except: &[&str], add: fn(&mut Self, &str, &str)) {
        for (key, value) in object.members() {
            if value.exists() && !key.is_any_key(except) {
                add(self, &key.str(), value.raw());
            }
        }
    }

    /// Goes on with the string or the list under `key`. Any other value is replaced.
    pub fn append(&mut self, key: &str, json: &str) {
        let Some(kept) = self.0.get_mut(key) else { return self.set(key, json) };
        let is_empty = |json: &str| json.part(1..json.len() - 1).trim().is_empty();
        let separator = match (kept.as_bytes()[0], json.as_bytes()[0]) {
            (b'"', b'"') => "",
            (b'[', b'[') if is_empty(kept) || is_empty(json) => "",
            (b'[', b'[') => ",",
            _ => return self.set(key, json),
        };
        kept.pop();
        kept.extend([separator, json.part(1..)]);
    }

    pub fn set(&mut self, key: &str, json: &str) {
        self.0.insert(key.to_owned(), json.to_owned());
    }

    pub fn with(mut self, key: &str, json: &str) -> Self {
        self.set(key, json);
        self
    }

    /// With a string, if there is one.
    pub fn with_text<'a>(self, key: &str, text: impl Into<Option<&'a str>>) -> Self {
        match text.into() {
            Some(text) => self.with_only(key, &quote(text)),
            None => self,
        }
    }

    pub fn with_list(self, key: &str, items: impl IntoIterator<Item = Self>) -> Self {
        let items = Vec::from_iter(items.into_iter().map(|item| item.to_json()));
        self.with(key, &format!("[{}]", items.join(",")))
    }

    /// An object with `self` under its one key.
    pub fn under(&self, key: &str) -> Self {
        Self::default().with(key, &self.to_json())
    }

    /// With the members of `earlier` that it lacks, or has as null.
    pub fn over(mut self, earlier: Self) -> Self {
        for (key, json) in earlier.0 {
            if self.get(&key).is_none_or(|later| later == "null") {
                self.0.insert(key, json);
            }
        }
        self
    }

    /// The object under `key`, to be changed and put back.
    pub fn inner(&self, key: &str) -> Self {
        Self::with_nulls(Field::new(Tree::new(self.get(key).unwrap_or("null")).root()), &[])
    }

    pub fn only(&self, keys: &[&str]) -> Self {
        let kept = self.0.iter().filter(|(key, _)| keys.contains(&key.as_str()));
        Self(kept.map(|(key, json)| (key.clone(), json.clone())).collect())
    }

    pub fn without(mut self, key: &str) -> Self {
        self.0.retain(|other, _| !is_same_key(other, key));
        self
    }

    /// With this member, and no other that a client might take for it.
    pub fn with_only(self, key: &str, json: &str) -> Self {
        self.without(key).with(key, json)
    }

    pub fn with_number(self, key: &str, number: usize) -> Self {
        self.with_only(key, &number.to_string())
    }

    pub fn text(&self, key: &str) -> Option<std::borrow::Cow<'_, str>> {
        self.get(key).filter(|json| json.starts_with('"')).map(decode)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn is_of_type(&self, kind: &str) -> bool {
        self.get("type").is_some_and(|json| json.trim_matches('"') == kind)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some value is neither null nor an empty string.
    pub fn says_something(&self) -> bool {
        self.0.values().any(|json| !["null", "\"\""].contains(&json.as_str()))
    }

    pub fn to_json(&self) -> String {
        const MARKS_PER_MEMBER: usize = r#""":,"#.len();
        let lens = self.0.iter().map(|(key, json)| key.len() + json.len() + MARKS_PER_MEMBER);
        let mut object = String::with_capacity(lens.sum::<usize>() + "{}".len());
        for (key, json) in &self.0 {
            object.push(if object.is_empty() { '{' } else { ',' });
            push_quoted(&mut object, key);
            object.extend([":", json]);
        }
        object + if self.is_empty() { "{}" } else { "}" }
    }
}

/// An object that starts with one string.
pub fn object(key: &str, text: &str) -> Members {
    Members::default().with_text(key, text)
}

/// A message for each role that has something to say, with that under `key`.
pub fn by_role(key: &str, said: [(&str, Vec<Members>); 2]) -> Vec<Members> {
    let said = said.into_iter().filter(|(_, blocks)| !blocks.is_empty());
    said.map(|(role, blocks)| object("role", role).with_list(key, blocks)).collect()
}
