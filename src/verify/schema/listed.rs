//! Finds the values that a schema lists, where a reply has them as plain words.

use std::collections::HashSet;
use std::ops::Range;

use regex::RegexBuilder;
use serde_json::Value;

use super::Shapes;

/// In a sentence, a value of up to so many bytes counts only in its own case: `A`, but not `a`.
const LONGEST_CASED: usize = 2;
/// The start of Thai. The scripts from here on are taken to have no spaces between words.
const FIRST_UNSPACED: char = '\u{0E00}';

/// The values that a schema lists. The longest come first.
pub struct Listed(Vec<Entry>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// As it would be written in prose.
    words: String,
    json: String,
}

impl Listed {
    pub fn of(shapes: &Shapes) -> Self {
        let mut all = Vec::from_iter(shapes.listed().filter_map(Entry::of));
        if shapes.admits("boolean") && !shapes.lists(Value::is_boolean) {
            all.extend([true, false].map(Value::Bool).iter().filter_map(Entry::of));
        }
        all.sort_by(|one, other| other.words.len().cmp(&one.words.len()).then(one.cmp(other)));
        all.dedup();
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The JSON of the one value that `words` are: as they stand, or else in another case.
    pub fn named_by(&self, words: &str) -> Option<&str> {
        let lower = words.to_lowercase();
        self.only(|own| own == words).or_else(|| self.only(|own| own.to_lowercase() == lower))
    }

    /// The JSON of the value whose words pass `test`, if there is just one.
    fn only(&self, test: impl Fn(&str) -> bool) -> Option<&str> {
        let mut found = self.0.iter().filter(|entry| test(&entry.words));
        let first = found.next()?;
        found.next().is_none().then_some(&first.json)
    }

    /// Whether a longer value starts with `words`, so that they may be what a cut has left of it.
    pub fn may_go_on(&self, words: &str) -> bool {
        let lower = words.to_lowercase();
        let mut longer = self.0.iter().filter(|entry| entry.words.len() > words.len());
        longer.any(|entry| entry.words.to_lowercase().starts_with(&lower))
    }

    /// The first place of each value that `text` names as whole words, with its JSON.
    pub fn mentions(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let any = Vec::from_iter(self.0.iter().map(Entry::pattern)).join("|");
        let Ok(regex) = RegexBuilder::new(&any).build() else { return Vec::new() };
        let mut seen_words = HashSet::new();
        let mut seen_values = HashSet::new();
        let mut mentions = Vec::new();
        for found in regex.find_iter(text) {
            if seen_words.insert(found.as_str())
                && let Some(json) = self.named_by(found.as_str())
                && seen_values.insert(json)
            {
                mentions.push((found.range(), json));
            }
        }
        mentions
    }
}

impl Entry {
    fn of(value: &Value) -> Option<Self> {
        let words = match value {
            Value::String(text) if !text.trim().is_empty() => text.clone(),
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            _ => return None,
        };
        Some(Self { words, json: value.to_string() })
    }

    /// A regular expression for its words.
    fn pattern(&self) -> String {
        // Scripts with no spaces have no ends of words to find.
        let edge = |letter: Option<char>| {
            if letter.is_some_and(is_of_spaced_word) { r"\b" } else { "" }
        };
        let start = edge(self.words.chars().next());
        let end = edge(self.words.chars().last());
        let case = if self.words.len() <= LONGEST_CASED { "-i" } else { "i" };
        format!("{start}(?{case}:{}){end}", regex::escape(&self.words))
    }
}

fn is_of_spaced_word(letter: char) -> bool {
    letter.is_alphanumeric() && letter < FIRST_UNSPACED
}
