//! Takes a value apart into the things that can be looked for in a source.

use std::ops::Range;

use bigdecimal::BigDecimal;

use super::index::{Key, Part};
use super::{KeyName, Source};
use crate::json::{self, Node, decode};
use crate::text::{Slice, is_among};
use crate::verify::facts::{
    Date, Fact, Facts, Folded, Kind, Measure, Number, Role, Surety, Text, Time, is_letters_code,
    number, stands_alone, tokens,
};

/// With fewer, digits are a number and no code.
const DIGITS_OF_CODE: usize = 6;
/// These may join a number and leave it one: `2x3`, `3rd`, and the `T` of a timestamp.
const BESIDE_NUMBERS: &str = "x st nd rd th t";

pub struct Atom {
    /// What it is called in a message.
    pub noun: &'static str,
    pub written: String,
    /// The source must have one of these.
    pub wanted: Vec<Wanted>,
    span: Range<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Wanted {
    Key(Key),
    /// With no measure beside it, as in a table, if the source may mean one of these.
    Bare(BigDecimal, Vec<Measure>),
    Date(Date),
    Time(Time),
    Phone(String),
    /// These two are folded.
    Code(String),
    Words(String),
}

impl Atom {
    pub fn words(folded: &str) -> Self {
        Self {
            noun: "word",
            written: folded.to_owned(),
            wanted: vec![Wanted::Words(folded.to_owned())],
            span: 0..0,
        }
    }

    pub fn is_word(&self) -> bool {
        self.noun == "word"
    }
}

impl Source {
    /// The parts of a string or a number. Other values have none.
    pub(crate) fn atoms_of(&self, node: Node, key: &KeyName) -> Vec<Atom> {
        match node.kind() {
            json::Kind::String => self.read_value(&decode(node.text()), key, |value| value.atoms()),
            json::Kind::Scalar if !node.text().starts_with(['t', 'f', 'n']) => {
                let readings = Vec::from_iter(number::decimal(node.text()));
                let mut wanted = for_number(&Number { readings, ..Number::default() }, key, false);
                wanted.extend(for_digits(node.text()));
                wanted.extend(
                    key.names_version().then(|| Wanted::Key(Key::Version(node.text().to_owned()))),
                );
                vec![Atom { noun: "number", written: node.text().to_owned(), wanted, span: 0..0 }]
            }
            _ => Vec::new(),
        }
    }

    /// A key is data if all of it is one fact, such as `SKU-9981`. `line1` and `SHA256` are names.
    pub(crate) fn atom_of_key(&self, key: &str) -> Option<Atom> {
        let digits = key.bytes().filter(u8::is_ascii_digit).count();
        let is_name =
            key.contains('_') || digits < if key.contains(['-', '.', '@']) { 3 } else { 5 };
        if is_name && !key.contains('@') {
            return None;
        }
        self.read_value(key, &KeyName::default(), |value| {
            let is_all = |fact: &Fact| {
                fact.span.len() == value.folded.text.len() && fact.surety == Surety::Surely
            };
            let is_data = value
                .facts
                .iter()
                .any(|fact| is_all(fact) && !matches!(fact.kind, Kind::Number(_)));
            value.atoms().pop().filter(|_| is_data)
        })
    }

    fn read_value<T>(&self, text: &str, key: &KeyName, take: impl FnOnce(&Value) -> T) -> T {
        let folded = &Folded::new(text);
        let habits = &self.0.habits.for_value(&folded.text);
        let facts = Facts::of(&Text { folded, habits, role: Role::Value }).all;
        take(&Value { folded, facts, key })
    }
}

/// A string that has been read.
struct Value<'a> {
    folded: &'a Folded,
    facts: Vec<Fact>,
    key: &'a KeyName,
}

impl Value<'_> {
    fn atoms(&self) -> Vec<Atom> {
        let text = &self.folded.text;
        let is_stated = |fact: &&Fact| match &fact.kind {
            Kind::Number(number) => !number.readings.is_empty(),
            _ => fact.surety == Surety::Surely,
        };
        let mut is_taken = vec![false; text.len()];
        for fact in self.facts.iter().filter(is_stated) {
            is_taken[fact.span.clone()].fill(true);
        }
        let codes = Vec::from_iter(self.chunks().filter(|chunk| self.is_code(chunk, &is_taken)));
        let is_in_code = |span: &Range<usize>| {
            let next = codes.partition_point(|code| code.start <= span.start);
            codes[..next].last().is_some_and(|code| span.end <= code.end)
        };
        let stated = self.facts.iter().filter(is_stated).filter(|fact| !is_in_code(&fact.span));
        let mut atoms = Vec::from_iter(stated.flat_map(|fact| self.of_fact(fact)));
        for code in &codes {
            is_taken[code.clone()].fill(true);
            atoms.push(self.atom("identifier", code, self.wanted(&Kind::Code, code)));
        }
        atoms.sort_by_key(|atom| atom.span.start);
        self.add_other_readings(&mut atoms);
        let words = tokens(text).filter(|word| !is_taken[word.start]);
        atoms.extend(words.map(|word| self.of_word(word)));
        atoms
    }

    /// The stretches between spaces and brackets, without the marks at their ends.
    fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        let text = &self.folded.text;
        let is_break = |mark| " ()[]{}<>=;|\"".contains(mark) || stands_alone(mark);
        let chunks = text
            .split(is_break)
            .map(|chunk| chunk.trim_matches(|mark: char| !mark.is_alphanumeric()));
        chunks.filter(|chunk| !chunk.is_empty()).map(|chunk| {
            let start = chunk.as_ptr().addr() - text.as_ptr().addr();
            start..start + chunk.len()
        })
    }

    /// Whether the facts in a chunk leave some of it unexplained, as in `web-01` or `12B`.
    fn is_code(&self, chunk: &Range<usize>, is_taken: &[bool]) -> bool {
        let text = self.folded.text.part(chunk.clone());
        if !text.contains(|next: char| next.is_ascii_digit()) {
            // `TSH-NVY-XL`
            let is_capitals = !self.folded.cased.part(chunk.clone()).contains(char::is_lowercase);
            return is_capitals && text.contains('-') && self.key.names_code();
        }
        let is_taken = &is_taken[chunk.clone()];
        let leaves_more = |token: Range<usize>| {
            let own = text.part(token.clone()).char_indices();
            let left = String::from_iter(
                own.map(|(at, each)| if is_taken[token.start + at] { ' ' } else { each }),
            );
            let digits = text.part(token).matches(char::is_numeric).count();
            // `48217903X` ends in a check letter.
            if digits >= DIGITS_OF_CODE && left.ends_with('x') {
                return true;
            }
            let is_word = digits == 0;
            !is_word
                && left.split_whitespace().any(|rest| !is_among(rest.as_bytes(), BESIDE_NUMBERS))
        };
        let label_len = text.find(|next: char| !next.is_alphabetic()).unwrap_or(0);
        let is_prefixed =
            !is_taken[0] && !text.part(label_len..).starts_with([':', '.', '@', '/', '#', '$']);
        is_prefixed && !text.starts_with('x') || tokens(text).any(leaves_more)
    }

    fn of_fact(&self, Fact { span, kind, .. }: &Fact) -> Vec<Atom> {
        match kind {
            Kind::Markup => Vec::new(),
            Kind::Date(dates) if dates.is_range => {
                let end = |&date| self.atom(kind.name(), span, vec![Wanted::Date(date)]);
                dates.readings.iter().map(end).collect()
            }
            // The time has its day, which may be another in the source's zone.
            Kind::Date(_) if self.starts_instant(span) => Vec::new(),
            // Midnight is how a timestamp says that it has no time.
            Kind::Time(time) if is_filler(time) => Vec::new(),
            _ => vec![self.atom(kind.name(), span, self.wanted(kind, span))],
        }
    }

    fn starts_instant(&self, date: &Range<usize>) -> bool {
        let later = &self.facts[self.facts.partition_point(|fact| fact.span.start < date.end)..];
        let next = later.iter().find(|fact| fact.surety == Surety::Surely);
        matches!(next, Some(Fact { kind: Kind::Time(time), .. }) if !time.days.is_empty() && !time.offsets.is_empty() && !is_filler(time))
    }

    fn wanted(&self, kind: &Kind, span: &Range<usize>) -> Vec<Wanted> {
        let text = self.folded.text.part(span.clone());
        let as_code = Wanted::Code(text.to_owned());
        match kind {
            Kind::Number(_)
                if self.key.names_version() && text.contains('.') && text == self.folded.text =>
            {
                Vec::new()
            }
            Kind::Number(number) => {
                let is_among_words = text.len() + "(-)".len() < self.folded.text.len();
                let mut wanted = for_number(number, self.key, is_among_words);
                // `12A` is a seat as often as a current, and `12B` more often than twelve billion.
                if let [figures @ .., last] = self.folded.cased.part(span.clone()).as_bytes()
                    && last.is_ascii_alphabetic()
                    && figures.iter().all(u8::is_ascii_digit)
                    && !self.folded.text.part(..span.start).ends_with('-')
                {
                    wanted.retain(|each| {
                        last.is_ascii_lowercase() || !matches!(each, Wanted::Bare(..))
                    });
                    wanted.push(as_code);
                }
                wanted.extend(for_digits(text));
                // `RM500` may be a room.
                let is_glued = text.starts_with(char::is_alphabetic)
                    && text.chars().all(char::is_alphanumeric);
                wanted.extend(is_glued.then(|| Wanted::Code(text.to_owned())));
                wanted
            }
            Kind::Date(dates) => {
                // `2026-03` may be a code.
                let days = dates.readings.iter().copied().map(Wanted::Date);
                days.chain([as_code]).collect()
            }
            Kind::Time(time) => vec![Wanted::Time(time.clone())],
            Kind::Phone(number) => vec![Wanted::Phone(number.clone()), as_code],
            Kind::Ip(address) => vec![Wanted::Key(Key::Ip(*address))],
            Kind::Version(version) => vec![Wanted::Key(Key::Version(version.clone())), as_code],
            Kind::Address(address) => vec![Wanted::Key(Key::Address(address.clone()))],
            Kind::Code => {
                let parts = self
                    .key
                    .parts()
                    .filter_map(|part| Some(Key::Part(part, number::decimal(text)?)));
                [as_code].into_iter().chain(parts.map(Wanted::Key)).collect()
            }
            Kind::Markup => Vec::new(),
        }
    }

    /// A fact that is only possible, or that has the same span, will do for each atom inside it.
    fn add_other_readings(&self, atoms: &mut Vec<Atom>) {
        atoms.dedup_by(|later, earlier| {
            let is_other_kind = later.span == earlier.span && later.noun != earlier.noun;
            earlier.wanted.extend(later.wanted.iter().filter(|_| is_other_kind).cloned());
            is_other_kind
        });
        let is_other = |fact: &&Fact| fact.surety == Surety::Maybe && fact.kind != Kind::Code;
        for Fact { span, kind, .. } in self.facts.iter().filter(is_other) {
            // The spelling of a code would match any number with these digits.
            let mut others = self.wanted(kind, span);
            let keeps_spelling = self.key.names_version()
                || matches!(kind, Kind::Phone(_))
                    && !self.folded.text.part(span.clone()).contains(['.', ',']);
            others.retain(|each| {
                keeps_spelling
                    || !matches!(
                        each,
                        Wanted::Code(_) | Wanted::Words(_) | Wanted::Key(Key::Version(_))
                    )
            });
            let first = atoms.partition_point(|atom| atom.span.start < span.start);
            for atom in atoms[first..].iter_mut().take_while(|atom| atom.span.end <= span.end) {
                atom.wanted.extend(others.iter().cloned());
            }
        }
    }

    fn of_word(&self, span: Range<usize>) -> Atom {
        let (written, folded) =
            (self.folded.cased.part(span.clone()), self.folded.text.part(span.clone()).to_owned());
        let is_said_to_be = self.key.names_code() && span.len() == self.folded.text.len();
        match is_letters_code(written, is_said_to_be) {
            true => self.atom("identifier", &span, vec![Wanted::Code(folded)]),
            false => self.atom("word", &span, vec![Wanted::Words(folded)]),
        }
    }

    fn atom(&self, noun: &'static str, span: &Range<usize>, wanted: Vec<Wanted>) -> Atom {
        Atom {
            noun,
            written: self.folded.cased.part(span.clone()).to_owned(),
            wanted,
            span: span.clone(),
        }
    }
}

fn is_filler(time: &Time) -> bool {
    time.clocks == [0] && time.has_seconds && !time.days.is_empty()
}

/// Words may give a number its sign, as in `a refund of 5`, and may speak of a date by its year.
fn for_number(number: &Number, key: &KeyName, is_among_words: bool) -> Vec<Wanted> {
    let mut wanted = Vec::new();
    let negated =
        number.readings.iter().filter(|each| is_among_words && **each > 0).map(|each| -each);
    for reading in number.readings.iter().cloned().chain(negated) {
        for &measure in &number.measures {
            let (amount, of) = measure.base(&reading);
            wanted.push(Wanted::Key(Key::Measured(amount.clone(), of)));
            wanted.push(Wanted::Bare(reading.clone(), number.measures.clone()));
            wanted.extend(measure.is_percent().then(|| Wanted::Bare(amount, vec![measure])));
        }
        if number.measures.is_empty() {
            let scaled = key.scales().map(|power| Key::Number(number::scaled(&reading, power)));
            let parts = key.parts().chain(is_among_words.then_some(Part::Year));
            let parts = parts.map(|part| Key::Part(part, reading.clone()));
            wanted.extend(
                [Key::Number(reading.clone())]
                    .into_iter()
                    .chain(scaled)
                    .chain(parts)
                    .map(Wanted::Key),
            );
        }
    }
    wanted
}

/// A long number may be a code or a telephone number, which the source has in groups.
fn for_digits(text: &str) -> Vec<Wanted> {
    match text.len() >= DIGITS_OF_CODE && text.bytes().all(|byte| byte.is_ascii_digit()) {
        true => vec![Wanted::Code(text.to_owned()), Wanted::Phone(text.to_owned())],
        false => Vec::new(),
    }
}
