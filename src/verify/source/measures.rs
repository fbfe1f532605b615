//! Which units and currencies a source speaks of, for its numbers that have none beside them.

use std::collections::HashSet;

use super::Source;
use crate::text::Slice;
use crate::verify::facts::{Kind, Measure};

/// By themselves, these are more often words.
const ALSO_WORDS: &str = "in go ha ma mi mo ms ps ton bar foot try pen ron php cop rub sar kes";

#[derive(Default)]
pub struct Measures {
    named: HashSet<Measure>,
    /// The kinds of which one is surely named.
    kinds: HashSet<&'static str>,
}

impl Source {
    /// In a table of `mg`, a bare 10 is not `10 g`. Spans of time come in all units at once.
    /// `measures` are all that one name stands for, and `g` is a gigabyte too.
    pub(super) fn may_mean(&self, measures: &[Measure]) -> bool {
        let Measures { named, kinds } = self.0.measures.get_or_init(|| Box::new(self.measures()));
        let is_meant = |measure: &Measure| named.contains(measure) || measure.kind() == "duration";
        measures.iter().any(is_meant) || measures.iter().all(|each| !kinds.contains(each.kind()))
    }

    fn measures(&self) -> Measures {
        let mut all = Measures::default();
        for fact in &self.0.facts.all {
            let Kind::Number(number) = &fact.kind else { continue };
            all.named.extend(&number.measures);
            let kinds = HashSet::<_>::from_iter(number.measures.iter().map(|each| each.kind()));
            all.kinds.extend(kinds.iter().filter(|_| kinds.len() == 1));
        }
        let text = &self.0.folded.text;
        let is_break = |mark: char| mark.is_whitespace() || "()[]<>|,;:.\"".contains(mark);
        let words = text.split(is_break).filter(|word| !word.is_empty() && word.len() < 24);
        for word in words.flat_map(|word| [word, word.split('/').next().unwrap_or(word)]) {
            let is_sure = word.chars().count() > 1
                && !crate::text::is_among(word.as_bytes(), ALSO_WORDS)
                || !word.contains(char::is_alphabetic);
            // As in the heading `Height (m)`.
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let is_sure = is_sure
                || text.part(..start).ends_with('(')
                    && text.part(start + word.len()..).starts_with(')');
            for measure in Measure::named(word) {
                all.named.insert(measure);
                all.kinds.extend(is_sure.then(|| measure.kind()));
            }
        }
        all
    }
}
