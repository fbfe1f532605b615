//! Reads a text into typed facts: a source, a string of a value, or a cell of an answer key.
//!
//! Each reader offers what it finds. Of those that are sure and overlap, the longest claims its
//! characters. Numbers are read last, in what is left.

mod address;
pub mod chars;
mod claims;
mod code;
pub mod date;
#[cfg(test)]
mod examples;
mod fact;
mod folded;
mod habits;
mod layout;
mod markup;
pub mod number;
mod numerals;
pub mod phone;
mod sentences;
mod spelled;
mod text;
pub mod time;
mod tokens;
mod version;

use std::cmp::Reverse;
use std::ops::Range;

use regex::Regex;

use crate::text::Slice;
use claims::Claims;

pub use code::is_letters_code;
pub use date::{Date, Dates};
pub use fact::{Fact, Kind, Noun, Surety};
pub use folded::{Folded, Unit};
pub use habits::Habits;
pub use number::{Measure, Number};
pub use text::{Role, Text};
pub use time::Time;
pub use tokens::{stands_alone, tokens};

type Reader = fn(&Text) -> Vec<Fact>;

const READERS: [Reader; 8] = [
    markup::read,
    address::read,
    address::read_ips,
    date::read,
    time::read,
    version::read,
    phone::read,
    code::read,
];

pub struct Facts {
    /// In the order of the text. Of those that start together, the longest comes first.
    pub all: Vec<Fact>,
    claims: Claims,
}

impl Facts {
    pub fn of(text: &Text) -> Self {
        let mut facts = Self::in_figures(text);
        if text.is_source() {
            facts.all.extend(spelled::read(text));
        }
        facts.all.sort_by_key(|fact| (fact.span.start, Reverse(fact.span.end)));
        facts
    }

    /// All but the numbers in words, and not yet in order.
    fn in_figures(text: &Text) -> Self {
        let mut offered = Vec::from_iter(READERS.iter().flat_map(|read| read(text)));
        code::yield_to_dates(&mut offered);
        offered.sort_by_key(|fact| Reverse(fact.span.len()));
        let mut claims = Claims::default();
        for fact in offered.iter().filter(|fact| fact.is_sure()) {
            claims.add(&fact.span);
        }
        let numbers = number::read(text, &claims);
        if text.is_source() {
            // A link hides its numbers, but a code or a version in it still counts.
            for link in offered.iter().filter(|fact| matches!(fact.kind, Kind::Address(_))) {
                claims.remove(&link.span);
            }
        }
        offered.retain(|fact| !claims.are_cut_by(&fact.span));
        offered.sort_by_key(|fact| fact.span.start);
        time::join_days(text, &mut offered);
        offered.extend(numbers);
        Self { all: offered, claims }
    }

    /// Whether `span` takes only a piece of some fact. The marks at a fact's ends do not count.
    pub fn is_piece(&self, folded: &Folded, span: &Range<usize>) -> bool {
        let has_letters =
            |span: Range<usize>| folded.text.part(span).contains(char::is_alphanumeric);
        let before = self.claims.around(span.start).map(|claim| claim.start..span.start);
        let after = self.claims.around(span.end).map(|claim| span.end..claim.end);
        before.into_iter().chain(after).any(has_letters)
    }
}

/// Compiles a regular expression in which `#` stands for a digit.
fn pattern(form: &str) -> Regex {
    Regex::new(&form.replace('#', "[0-9]")).expect("a valid pattern")
}
