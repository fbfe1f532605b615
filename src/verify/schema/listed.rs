//! Finds the values that a schema lists, where a reply has them as plain words.

use std::ops::Range;

use regex::RegexBuilder;
use serde_json::Value;

use super::Shapes;

/// In a sentence, a value that is no longer counts only in its own case: `A`, but not `a`.
const SHORT: usize = 2;

/// Each value as it would be written in prose, and as JSON. The longest come first.
pub struct Listed(Vec<(String, String)>);

impl Listed {
    pub fn of(shapes: &Shapes) -> Self {
        let booleans = [true, false].map(Value::Bool);
        let lists_boolean = shapes.lists(Value::is_boolean);
        let booleans = booleans.iter().filter(|_| shapes.admits("boolean") && !lists_boolean);
        let spelt = shapes.listed().chain(booleans).filter_map(|value| match value {
            Value::String(text) if text.trim().is_empty() => None,
            Value::String(text) => Some((text.clone(), value.to_string())),
            Value::Bool(_) | Value::Number(_) => Some((value.to_string(), value.to_string())),
            _ => None,
        });
        let mut all = Vec::from_iter(spelt);
        all.sort_by(|one, other| other.0.len().cmp(&one.0.len()).then(one.cmp(other)));
        all.dedup();
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The JSON of the one value that `words` are: as they stand, or else in another case.
    pub fn named_by(&self, words: &str) -> Option<&str> {
        let only = |is_it: &dyn Fn(&str) -> bool| {
            let mut found = self.0.iter().filter(|(text, _)| is_it(text));
            found.next().filter(|_| found.next().is_none()).map(|(_, json)| &**json)
        };
        let lower = words.to_lowercase();
        only(&|text| text == words).or_else(|| only(&|text| text.to_lowercase() == lower))
    }

    /// Whether a longer value starts with `words`, so that they may be what a cut has left of it.
    pub fn may_go_on(&self, words: &str) -> bool {
        let lower = words.to_lowercase();
        self.0
            .iter()
            .any(|(text, _)| text.len() > words.len() && text.to_lowercase().starts_with(&lower))
    }

    /// The first place of each value that `text` names as whole words, with its JSON.
    pub fn mentions(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let pattern = |(words, _): &(String, String)| {
            // Scripts with no spaces have no ends of words to find.
            let edge = |letter: Option<char>| {
                if letter.is_some_and(is_of_spaced_word) { r"\b" } else { "" }
            };
            let case = if words.len() <= SHORT { "-i" } else { "i" };
            format!(
                "{}(?{case}:{}){}",
                edge(words.chars().next()),
                regex::escape(words),
                edge(words.chars().last())
            )
        };
        let all = Vec::from_iter(self.0.iter().map(pattern)).join("|");
        let Ok(regex) = RegexBuilder::new(&all).build() else { return Vec::new() };
        let mut seen = std::collections::HashSet::new();
        let named = regex.find_iter(text).filter(|found| seen.insert(found.as_str()));
        let mut found = Vec::from_iter(
            named.filter_map(|found| Some((found.range(), self.named_by(found.as_str())?))),
        );
        let mut values = std::collections::HashSet::new();
        found.retain(|(_, json)| values.insert(*json));
        found
    }
}

fn is_of_spaced_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < '\u{0E00}'
}
