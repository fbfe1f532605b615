//! Whether the source denies a phrase that it has.

use super::Source;
use crate::text::{Slice, is_among};
use crate::verify::facts::number;

/// Folded words that deny what follows them, in whole or in part.
const DENIALS: &str = "no not never nothing without nicht kein keine ohne pas non sans sin nao sem senza niet geen не без \
    partially partly teilweise partiellement parcialmente parzialmente gedeeltelijk частично";
/// These may stand between a denial and what it denies.
const PASSED_OVER: &str = "want need a an any be is yet been encore ete sido foi stato";
/// Before `be`, these put it in the future. After a wish they deny nothing: `I want to be refunded`.
const NOT_YET: &str = "to will shall must should";
const WISHES: &str = "want wants like wish wishes prefer ask asks";
const DENYING_ANSWERS: &str = "no false nein non nee nao нет";
/// A label and its answer are no longer than this, in bytes. More is a sentence.
const LONGEST_FIELD: usize = 63;
/// How many words before a phrase may hold its denial.
const WORDS_BEFORE: usize = 4;
/// In Chinese, Japanese and Korean, these deny the word that they start.
const DENYING_PREFIXES: [char; 5] = ['未', '不', '非', '没', '미'];

impl Source {
    pub(crate) fn is_denied_at(&self, place: usize) -> bool {
        let folded = &self.0.folded;
        let start = folded.sentence(folded.sentence_at(place)).map_or(0, |sentence| sentence.start);
        is_denied_by(folded.text.part(start..place)) || self.answer_at(place).is_some_and(denies)
    }

    /// What follows the label at `place`, in its cell or the next: `no` in `Paid: no`.
    fn answer_at(&self, place: usize) -> Option<&str> {
        let folded = &self.0.folded;
        let cell = folded.cell_at(place);
        let field = folded.text.part(place..folded.cell(cell).end.max(place));
        if field.len() > LONGEST_FIELD {
            return None;
        }
        let after_label = match field.split_once(": ") {
            Some((_, answer)) => answer,
            None => {
                field.trim_start_matches(|next: char| next.is_alphabetic() || " .".contains(next))
            }
        };
        let answer = after_label.trim_matches([' ', '|', ':']);
        if !answer.is_empty() {
            return Some(answer);
        }
        let next = folded.next_in_row(cell)?;
        Some(folded.text.part(next).trim_matches([' ', '|']))
    }
}

/// `don't want a refund`, `partially paid`, `to be paid`.
fn is_denied_by(before: &str) -> bool {
    let is = |word: &str, among| is_among(word.as_bytes(), among);
    let backwards = Vec::from_iter(before.rsplit(' ').skip(1).take(WORDS_BEFORE));
    let is_future = match backwards[..] {
        ["be", _, wish, ..] if is(wish, WISHES) => false,
        ["be", link, ..] => is(link, NOT_YET),
        _ => false,
    };
    let nearest = backwards.iter().find(|word| !is(word, PASSED_OVER));
    let is_negated = nearest.is_some_and(|word| word.ends_with("n't") || is(word, DENIALS));
    is_future || is_negated || before.ends_with(DENYING_PREFIXES)
}

/// `Paid: no`, `Paid: $0.00`.
fn denies(answer: &str) -> bool {
    let answer = answer.trim_end_matches(['.', ' ']);
    let is_zero = || {
        number::whole(answer, None)
            .is_some_and(|number| number.readings.iter().all(|each| *each == 0))
    };
    is_among(answer.as_bytes(), DENYING_ANSWERS) || answer.len() <= LONGEST_FIELD && is_zero()
}
