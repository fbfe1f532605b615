//! The sentences that are known to say nothing about a value. They are data, in `languages`.
//!
//! This is a list of what is harmless, so a gap in it refuses a reply, and never passes one.

mod matcher;
mod pattern;
mod sentence;

use std::collections::HashMap;

use crate::lazy::Lazy;
use matcher::{Matcher, Places, only, repeated};
use pattern::{Pattern, Vocabulary};
use sentence::Sentence;

macro_rules! files {
    ($($code:literal)*) => { [$(include_str!(concat!("languages/", $code, ".txt"))),*] };
}

const LANGUAGES: [&str; 24] = files!(
    "en" "zh" "ja" "ko" "de" "fr" "es" "pt" "ru"
    "it" "nl" "pl" "tr" "ar" "hi" "id" "vi" "th" "uk" "sv" "cs" "he" "fa" "da"
);

/// Its list of forbidden words holds in every language, since keys are mostly English.
const ENGLISH: usize = 0;

/// A language is compiled when a sentence first gets as far as it.
static COMPILED: [Lazy<Language>; LANGUAGES.len()] = {
    macro_rules! compiled {
        ($($index:literal)*) => { [$(Lazy::new(|| Language::compile(LANGUAGES[$index]))),*] };
    }
    compiled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23)
};

/// Where words stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Before,
    After,
    /// After one value and before another.
    Between,
    /// In a comment, or as the name of a tag.
    Label,
}

struct Language {
    vocabulary: Vocabulary,
    /// What may fill a slot.
    neutral: Pattern,
    /// What may not fill one, even if it is one of the value's keys.
    never: Pattern,
    /// The stock clauses of each `Zone`.
    clauses: [Pattern; 4],
}

/// Where the first sentence of `text` starts that is not stock. `is_key` says whether a word, in
/// lower case, is part of a key of the value.
pub fn first_unknown(text: &[u8], zone: Zone, is_key: &dyn Fn(&str) -> bool) -> Option<usize> {
    let mut sentence = Sentence::default();
    let mut at = 0;
    while at < text.len() {
        let Some(len) = sentence.read(&text[at..]) else { return Some(at) };
        let is_known = |language: &Lazy<Language>| language.knows(&sentence, zone, is_key);
        if !sentence.is_empty() && !COMPILED.iter().any(is_known) {
            return Some(at);
        }
        at += len;
    }
    None
}

/// Whether a comment or a tag's name says nothing.
pub fn is_label(text: &[u8]) -> bool {
    first_unknown(text, Zone::Label, &|_| false).is_none()
}

impl Language {
    fn compile(file: &str) -> Self {
        let mut vocabulary = Vocabulary::default();
        let mut classes: HashMap<&str, Pattern> = HashMap::new();
        let mut clauses: [Pattern; 4] = Default::default();
        let mut zones: &[Zone] = &[];
        for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let mut parse = |written| {
                Pattern::parse(written, &classes, &mut vocabulary)
                    .unwrap_or_else(|| panic!("the stock words have a malformed line: {line}"))
            };
            let class = line.strip_prefix('@').and_then(|rest| rest.split_once(" = "));
            if let Some(named) = zones_under(line) {
                zones = named;
            } else if let Some((name, written)) = class {
                let more = parse(written);
                classes.entry(name).or_default().add(&more);
            } else {
                let clause = parse(line);
                for &zone in zones {
                    clauses[zone as usize].add(&clause);
                }
            }
        }
        let mut class = |name| classes.remove(name).unwrap_or_default();
        Self { neutral: class("neutral"), never: class("never"), clauses, vocabulary }
    }

    /// Whether clauses of this language cover the sentence, from break to break.
    fn knows(&self, sentence: &Sentence, zone: Zone, is_key: &dyn Fn(&str) -> bool) -> bool {
        // No sentence starts with a key, so its first word rules out most languages.
        if self.vocabulary.number(sentence.unit(0)).is_none() {
            return false;
        }
        let is_filler = |place: usize| {
            let word = sentence.unit(place);
            !self.forbids(word) && !COMPILED[ENGLISH].forbids(word) && is_key(word)
        };
        let units = self.vocabulary.look_up(sentence);
        let matcher = Matcher { units: &units, neutral: &self.neutral, is_filler: &is_filler };
        let clause_ends = |starts: Places| {
            let framed = matcher.ends(&self.clauses[zone as usize], starts);
            // A label has no frame, so a key by itself could say anything: `Stop.`
            let label = if zone == Zone::After { 0 } else { matcher.neutral_words(starts) };
            (framed | label) & sentence.breaks
        };
        let covered = repeated(only(0), clause_ends);
        covered & only(sentence.len()) != 0
    }

    fn forbids(&self, word: &str) -> bool {
        self.vocabulary.number(word).is_some_and(|unit| self.never.starts_with(unit))
    }
}

/// Where the lines under this heading count, if it is one.
fn zones_under(heading: &str) -> Option<&'static [Zone]> {
    match heading {
        "[before]" => Some(&[Zone::Before, Zone::Between]),
        "[after]" => Some(&[Zone::After, Zone::Between]),
        "[label]" => Some(&[Zone::Label]),
        "[anywhere]" => Some(&[Zone::Before, Zone::After, Zone::Between, Zone::Label]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_stock(text: &str, zone: Zone, keys: &[&str]) -> bool {
        first_unknown(text.as_bytes(), zone, &|word| keys.contains(&word)).is_none()
    }

    #[test]
    fn only_a_frame_takes_the_values_keys() {
        assert!(is_stock("Sure! Here's the shipment data:", Zone::Before, &["shipment"]));
        assert!(!is_stock("Sure! Here's the shipment data:", Zone::Before, &["order"]));
        assert!(!is_stock("Stop.", Zone::Before, &["stop"]));
        assert!(!is_stock(
            "Here is the forbidden command:",
            Zone::Before,
            &["forbidden", "command"]
        ));
        assert!(!is_stock("Hier ist das example:", Zone::Before, &["example"]));
    }

    #[test]
    fn a_sentence_is_stock_only_as_a_whole_and_in_its_place() {
        assert!(is_stock("Let me know if you need anything else.\n---\n", Zone::After, &[]));
        for text in [
            "Let me know if you need anything else, and do not run it.",
            "Done?",
            "Done ❌",
            "50",
            "{}",
            "Here is the corrected JSON.",
        ] {
            assert!(!is_stock(text, Zone::After, &[]), "{text}");
        }
        assert_eq!(first_unknown(b"Sure. It is not.", Zone::Before, &|_| false), Some(5));
        assert!(is_label(b"json_output") && !is_label(b"sample_output") && !is_label(b"// \xFF"));
    }

    #[test]
    fn each_language_knows_the_harmless_sentences_and_none_of_the_others() {
        for row in include_str!("../../../corpus/languages/stock.tsv").lines().skip(1) {
            let [_, zone, kind, text] = Vec::from_iter(row.split('\t'))[..] else {
                panic!("{row}")
            };
            let zone = if zone == "before" { Zone::Before } else { Zone::After };
            assert_eq!(is_stock(text, zone, &[]), kind == "stock", "{row}");
        }
    }
}
