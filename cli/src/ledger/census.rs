//! Counts the values of enum-like fields: those with a few short values that come again and again.

use std::collections::HashMap;

use serde_json::Value;

const MOST_FIELDS: usize = 1000;
const MOST_VALUES: usize = 20;
const LONGEST_VALUE: usize = 64;

/// By path. `None` for a field that has proved not to be enum-like.
#[derive(Default)]
pub struct Census(HashMap<String, Option<Vec<(Value, i64)>>>);

impl Census {
    /// A value that nests too deeply for `serde_json` goes uncounted.
    pub fn count(&mut self, json: &str) {
        if let Ok(value) = serde_json::from_str(json) {
            self.visit(&mut String::new(), value);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (path, values) in other.0 {
            match values {
                Some(values) => {
                    values.into_iter().for_each(|(value, count)| self.add(&path, value, count))
                }
                None => drop(self.0.insert(path, None)),
            }
        }
    }

    /// Each path with a value as JSON, and how often it came.
    pub fn counts(&self) -> impl Iterator<Item = (&str, String, i64)> {
        let fields = self.0.iter().filter_map(|(path, values)| Some((path, values.as_ref()?)));
        let repeats = |values: &[(Value, i64)]| {
            values.iter().map(|(_, count)| count).sum::<i64>() >= 2 * values.len() as i64
        };
        fields.filter(move |(_, values)| repeats(values)).flat_map(|(path, values)| {
            values.iter().map(|(value, count)| (path.as_str(), value.to_string(), *count))
        })
    }

    /// `serde_json` has limited the depth, and so this recursion.
    fn visit(&mut self, path: &mut String, value: Value) {
        let len = path.len();
        match value {
            Value::Object(members) => members.into_iter().for_each(|(key, member)| {
                path.push('/');
                match key.contains(['~', '/']) {
                    true => path.push_str(&key.replace('~', "~0").replace('/', "~1")),
                    false => path.push_str(&key),
                }
                self.visit(path, member);
                path.truncate(len);
            }),
            Value::Array(elements) => {
                path.push_str("/*");
                elements.into_iter().for_each(|element| self.visit(path, element));
                path.truncate(len);
            }
            scalar => self.add(path, scalar, 1),
        }
    }

    fn add(&mut self, path: &str, value: Value, count: i64) {
        if !self.0.contains_key(path) && self.0.len() < MOST_FIELDS {
            self.0.insert(path.to_owned(), Some(Vec::new()));
        }
        let Some(field) = self.0.get_mut(path) else { return };
        let Some(values) = field else { return };
        let is_label =
            !value.is_f64() && value.as_str().is_none_or(|text| text.len() <= LONGEST_VALUE);
        match values.iter().position(|(known, _)| *known == value) {
            Some(index) => values[index].1 += count,
            None if is_label && values.len() < MOST_VALUES => values.push((value, count)),
            None => *field = None,
        }
    }
}
