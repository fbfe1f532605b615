//! Reads a text into typed facts: a source, a string of a value, or a cell of an answer key.
//!
//! Each reader offers what it finds. Of those that are sure and overlap, the longest claims its
//! characters. Numbers are read last, in what is left.

mod address;
mod code;
pub mod date;
#[cfg(test)]
mod examples;
mod folded;
mod habits;
mod layout;
mod markup;
pub mod number;
mod numerals;
pub mod phone;
mod sentences;
mod spelled;
mod time;
mod tokens;
mod version;
mod zone;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::Range;

use regex::{Captures, Regex};

use crate::text::Slice;

pub use code::is_letters_code;
pub use date::{Date, Dates};
pub use folded::{Folded, Unit};
pub use habits::Habits;
pub use number::{Measure, Number};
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

#[derive(Clone, Debug)]
pub struct Fact {
    /// In the folded text.
    pub span: Range<usize>,
    pub kind: Kind,
    pub surety: Surety,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// With a measure it is an amount or a quantity. Each end of a range is one.
    Number(Number),
    Date(Dates),
    /// With its day and its zone, it is an instant.
    Time(Time),
    /// Its digits, after a plus if it has a country's code.
    Phone(String),
    Ip(IpAddr),
    /// With no `v`.
    Version(String),
    Code,
    /// A URL or an e-mail address, without what people add or leave out freely.
    Address(String),
    /// An attribute of a tag, which states nothing.
    Markup,
}

/// A fact that is only possible claims no characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surety {
    Maybe,
    Surely,
}

/// A source may mean any of its readings. A value is held to what it plainly says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Source,
    Value,
}

/// What a reader gets.
pub struct Text<'a> {
    pub folded: &'a Folded,
    pub habits: &'a Habits,
    pub role: Role,
}

pub struct Facts {
    pub all: Vec<Fact>,
    claims: Claims,
}

/// Spans that do not overlap, by their starts.
#[derive(Default)]
struct Claims(BTreeMap<usize, usize>);

impl Facts {
    /// In order.
    pub fn of(text: &Text) -> Self {
        let mut facts = Self::in_figures(text);
        if text.role == Role::Source {
            facts.all.extend(spelled::read(text));
        }
        facts.all.sort_by_key(|fact| (fact.span.start, Reverse(fact.span.end)));
        facts
    }

    fn in_figures(text: &Text) -> Self {
        let mut offered = Vec::from_iter(READERS.iter().flat_map(|read| read(text)));
        code::yield_to_dates(&mut offered);
        offered.sort_by_key(|fact| Reverse(fact.span.len()));
        let mut claims = Claims::default();
        for fact in offered.iter().filter(|fact| fact.surety == Surety::Surely) {
            claims.add(&fact.span);
        }
        // A code or a version in a link is still one.
        let links = offered.iter().filter(|fact| matches!(fact.kind, Kind::Address(_)));
        let numbers = number::read(text, &claims);
        for link in links.filter(|_| text.role == Role::Source) {
            claims.remove(&link.span);
        }
        offered.retain(|fact| !claims.cut_by(&fact.span));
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

impl Claims {
    fn add(&mut self, span: &Range<usize>) {
        let last = self.0.range(..span.end).next_back();
        if last.is_none_or(|(_, &end)| end <= span.start) {
            self.0.insert(span.start, span.end);
        }
    }

    fn remove(&mut self, span: &Range<usize>) {
        if self.0.get(&span.start) == Some(&span.end) {
            self.0.remove(&span.start);
        }
    }

    /// The claim that has characters on both sides of `at`.
    fn around(&self, at: usize) -> Option<Range<usize>> {
        let (&start, &end) = self.0.range(..at).next_back()?;
        (at < end).then_some(start..end)
    }

    fn cut_by(&self, span: &Range<usize>) -> bool {
        self.around(span.start).is_some() || self.around(span.end).is_some()
    }

    /// The stretches of a text of `len` bytes that nothing has claimed.
    fn gaps(&self, len: usize) -> impl Iterator<Item = Range<usize>> {
        let starts = [0].into_iter().chain(self.0.values().copied());
        starts.zip(self.0.keys().copied().chain([len])).map(|(start, end)| start..end)
    }
}

impl Fact {
    fn new(span: Range<usize>, kind: Kind, is_sure: bool) -> Self {
        Self { span, kind, surety: if is_sure { Surety::Surely } else { Surety::Maybe } }
    }
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number(number) => number.measures.first().map_or("number", Measure::noun),
            Self::Date(_) => "date",
            Self::Time(_) => "time",
            Self::Phone(_) => "telephone number",
            Self::Ip(_) | Self::Address(_) => "address",
            Self::Version(_) => "version",
            Self::Code => "identifier",
            Self::Markup => "markup",
        }
    }
}

impl<'a> Text<'a> {
    fn all(&self) -> &'a str {
        &self.folded.text
    }

    fn before(&self, span: &Range<usize>) -> &'a str {
        self.all().part(..span.start)
    }

    fn after(&self, span: &Range<usize>) -> &'a str {
        self.all().part(span.end..)
    }

    fn has_digits(&self) -> bool {
        self.all().bytes().any(|byte| byte.is_ascii_digit())
    }

    /// Whether `span` is all of a value.
    fn is_whole_value(&self, span: &Range<usize>) -> bool {
        self.role == Role::Value && span.len() == self.all().trim().len()
    }

    fn starts_token(&self, span: &Range<usize>) -> bool {
        !self.before(span).ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
    }

    fn ends_token(&self, span: &Range<usize>) -> bool {
        !self.after(span).starts_with(|next: char| next.is_ascii_alphanumeric())
    }

    /// Whether one of the few words before `span` is among `labels`.
    fn is_labelled(&self, span: &Range<usize>, labels: &str) -> bool {
        const REACH: usize = 32;
        let before = self.before(span);
        let start = (before.len().saturating_sub(REACH)..).find(|&at| before.is_char_boundary(at));
        let near = before.part(start.unwrap_or(before.len())..);
        let since_digits = near.rsplit(|last: char| last.is_ascii_digit()).next().unwrap_or(near);
        let is_label = |word: &str| crate::text::is_among(word.as_bytes(), labels);
        since_digits.split(|mark: char| !mark.is_alphabetic()).any(is_label)
    }

    /// What `read` makes of each match. Where that is nothing, the search goes on after the match's
    /// first token, since a true one may start inside it.
    fn matches<T>(
        &self,
        pattern: &Regex,
        read: impl Fn(&Captures) -> Option<T>,
        end: impl Fn(&T) -> usize,
    ) -> Vec<T> {
        let (text, mut at, mut all) = (self.all(), 0, Vec::new());
        while let Some(found) = pattern.captures_at(text, at) {
            let start = found.get_match().start();
            let item = read(&found);
            at = item.as_ref().map_or_else(|| start + tokens::first_len(text.part(start..)), &end);
            all.extend(item);
        }
        all
    }

    fn facts(&self, pattern: &Regex, read: impl Fn(&Captures) -> Option<Fact>) -> Vec<Fact> {
        self.matches(pattern, read, |fact| fact.span.end)
    }
}

/// `#` stands for a digit.
fn pattern(form: &str) -> Regex {
    Regex::new(&form.replace('#', "[0-9]")).expect("a valid pattern")
}
