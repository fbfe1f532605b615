//! Counts the values of enum-like fields: those with a few short values that come again and again.

use std::collections::HashMap;

use serde_json::Value;

const MOST_FIELDS: usize = 1000;
const MOST_VALUES: usize = 20;
const LONGEST_VALUE: usize = 64;
/// How often the values of an enum-like field come, on average.
const FEWEST_USES: i64 = 2;

/// The fields of the accepted values, by path.
#[derive(Default)]
pub struct Census(HashMap<String, Field>);

enum Field {
    /// Each value, with how often it came.
    Counted(Vec<(Value, i64)>),
    NotEnumLike,
}

impl Census {
    /// A value that nests too deeply for `serde_json` goes uncounted.
    pub fn count(&mut self, json: &str) {
        if let Ok(value) = serde_json::from_str(json) {
            self.visit(&mut String::new(), value);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (path, field) in other.0 {
            let Field::Counted(values) = field else {
                self.0.insert(path, Field::NotEnumLike);
                continue;
            };
            for (value, count) in values {
                self.add(&path, value, count);
            }
        }
    }

    /// Each path with a value as JSON, and how often it came.
    pub fn counts(&self) -> impl Iterator<Item = (&str, String, i64)> {
        let fields = self.0.iter().filter_map(|(path, field)| match field {
            Field::Counted(values) if come_again(values) => Some((path, values)),
            _ => None,
        });
        fields.flat_map(|(path, values)| {
            values.iter().map(|(value, count)| (path.as_str(), value.to_string(), *count))
        })
    }

    /// `serde_json` has limited the depth, and so this recursion.
    fn visit(&mut self, path: &mut String, value: Value) {
        let len = path.len();
        match value {
            Value::Object(members) => {
                for (key, member) in members {
                    push_step(path, &key);
                    self.visit(path, member);
                    path.truncate(len);
                }
            }
            Value::Array(elements) => {
                path.push_str("/*");
                for element in elements {
                    self.visit(path, element);
                }
                path.truncate(len);
            }
            scalar => self.add(path, scalar, 1),
        }
    }

    fn add(&mut self, path: &str, value: Value, count: i64) {
        if !self.0.contains_key(path) && self.0.len() < MOST_FIELDS {
            self.0.insert(path.to_owned(), Field::Counted(Vec::new()));
        }
        let Some(field) = self.0.get_mut(path) else { return };
        let Field::Counted(values) = field else { return };
        let is_label =
            !value.is_f64() && value.as_str().is_none_or(|text| text.len() <= LONGEST_VALUE);
        match values.iter().position(|(known, _)| *known == value) {
            Some(index) => values[index].1 += count,
            None if is_label && values.len() < MOST_VALUES => values.push((value, count)),
            None => *field = Field::NotEnumLike,
        }
    }
}

fn come_again(values: &[(Value, i64)]) -> bool {
    let uses: i64 = values.iter().map(|(_, count)| count).sum();
    uses >= FEWEST_USES * values.len() as i64
}

/// Adds `key` to a JSON Pointer.
fn push_step(path: &mut String, key: &str) {
    path.push('/');
    if key.contains(['~', '/']) {
        path.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        path.push_str(key);
    }
}
