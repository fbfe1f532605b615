//! Whether the source denies a phrase that it has.

use super::Source;
use crate::text::{Slice, is_among};
use crate::verify::facts::number;

/// Folded.
const DENIALS: &str = "no not never nothing without nicht kein keine ohne pas non sans sin nao sem senza niet geen не без \
    partially partly teilweise partiellement parcialmente parzialmente gedeeltelijk частично";
/// These may stand between a denial and what it denies.
const PASSED_OVER: &str = "want need a an any be is yet been encore ete sido foi stato";
/// Before `be`, these put it in the future. After a wish they deny nothing: `I want to be refunded`.
const NOT_YET: &str = "to will shall must should";
const WISHES: &str = "want wants like wish wishes prefer ask asks";
const DENYING_ANSWERS: &str = "no false nein non nee nao нет";
/// A longer answer is a sentence.
const LONGEST_FIELD: usize = 64;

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
        let rest = Some(folded.text.part(place..folded.cell(cell).end.max(place)))
            .filter(|rest| rest.len() < LONGEST_FIELD)?;
        let after_words =
            rest.trim_start_matches(|next: char| next.is_alphabetic() || " .".contains(next));
        let answer = rest
            .split_once(": ")
            .map_or(after_words, |(_, answer)| answer)
            .trim_matches([' ', '|', ':']);
        match answer {
            "" => {
                folded.next_in_row(cell).map(|next| folded.text.part(next).trim_matches([' ', '|']))
            }
            answer => Some(answer),
        }
    }
}

/// `don't want a refund`, `partially paid`, `to be paid`.
fn is_denied_by(before: &str) -> bool {
    let is = |word: &str, among| is_among(word.as_bytes(), among);
    let words = Vec::from_iter(before.rsplit(' ').skip(1).take(4));
    let word = words.iter().find(|word| !is(word, PASSED_OVER)).unwrap_or(&"");
    let is_wished = words.get(2).is_some_and(|word| is(word, WISHES));
    let is_future = matches!(words[..], ["be", link, ..] if is(link, NOT_YET)) && !is_wished;
    is_future
        || word.ends_with("n't")
        || is(word, DENIALS)
        || before.ends_with(['未', '不', '非', '没', '미'])
}

/// `Paid: no`, `Paid: $0.00`.
fn denies(answer: &str) -> bool {
    let answer = answer.trim_end_matches(['.', ' ']);
    let is_zero = || {
        number::whole(answer, None)
            .is_some_and(|number| number.readings.iter().all(|each| *each == 0))
    };
    is_among(answer.as_bytes(), DENYING_ANSWERS) || answer.len() < LONGEST_FIELD && is_zero()
}
