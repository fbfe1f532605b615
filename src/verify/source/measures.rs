//! Which units and currencies a source speaks of, for its numbers that have none beside them.

use std::collections::HashSet;

use super::{Source, start_in};
use crate::text::{Slice, is_among};
use crate::verify::facts::{Fact, Kind, Measure};

/// By themselves, these are more often words.
const ALSO_WORDS: &str = "in go ha ma mi mo ms ps ton bar foot try pen ron php cop rub sar kes";
/// No name of a measure has more bytes.
const LONGEST_NAME: usize = 23;

#[derive(Default)]
pub struct Measures {
    /// All that some word of the source may stand for.
    named: HashSet<Measure>,
    /// The kinds, such as mass, of which some measure is surely named.
    kinds: HashSet<&'static str>,
}

impl Measures {
    fn of(facts: &[Fact], folded: &str) -> Self {
        let mut all = Self::default();
        for fact in facts {
            if let Kind::Number(number) = &fact.kind {
                all.add_beside_number(&number.measures);
            }
        }
        let is_break = |mark: char| mark.is_whitespace() || "()[]<>|,;:.\"".contains(mark);
        for word in folded.split(is_break).filter(|word| (1..=LONGEST_NAME).contains(&word.len())) {
            all.add_word(word, folded);
            // `mg/day`
            if let Some((numerator, _)) = word.split_once('/') {
                all.add_word(numerator, folded);
            }
        }
        all
    }

    /// `5 kg` surely names a mass, but `5 m` may be a length or a time.
    fn add_beside_number(&mut self, measures: &[Measure]) {
        self.named.extend(measures);
        if let Some(first) = measures.first()
            && measures.iter().all(|each| each.kind() == first.kind())
        {
            self.kinds.insert(first.kind());
        }
    }

    /// `word` is a part of `folded`.
    fn add_word(&mut self, word: &str, folded: &str) {
        let is_sign = !word.contains(char::is_alphabetic);
        let is_distinct = word.chars().count() > 1 && !is_among(word.as_bytes(), ALSO_WORDS);
        // As in the heading `Height (m)`.
        let start = start_in(folded, word);
        let is_bracketed = folded.part(..start).ends_with('(')
            && folded.part(start + word.len()..).starts_with(')');
        for measure in Measure::named(word) {
            self.named.insert(measure);
            if is_sign || is_distinct || is_bracketed {
                self.kinds.insert(measure.kind());
            }
        }
    }
}

impl Source {
    /// Whether a bare number may be in one of `measures`, which are all that one name stands for.
    /// In a table of `mg`, a bare 10 is not `10 g`.
    pub(super) fn may_mean(&self, measures: &[Measure]) -> bool {
        let read = || Box::new(Measures::of(&self.0.facts.all, &self.0.folded.text));
        let Measures { named, kinds } = self.0.measures.get_or_init(read);
        // One text has spans of time in all units at once.
        let is_meant = measures.iter().any(|each| named.contains(each) || each.is_duration());
        let names_rival = measures.iter().any(|each| kinds.contains(each.kind()));
        is_meant || !names_rival
    }
}
