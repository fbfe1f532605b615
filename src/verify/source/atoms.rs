//! Takes a value apart into the things that can be looked for in a source.

use std::ops::Range;

use super::wanted::{self, DIGITS_OF_CODE, Wanted, Wants};
use super::{KeyName, Source, start_in};
use crate::json::{self, Node, decode};
use crate::text::{Slice, is_among};
use crate::verify::facts::chars::{count_digits, has_digit};
use crate::verify::facts::{
    Fact, Facts, Folded, Kind, Noun, Role, Text, Time, is_letters_code, stands_alone, tokens,
};

/// These may join a number and leave it one: `2x3`, `3rd`, and the `T` of a timestamp.
const BESIDE_NUMBERS: &str = "x st nd rd th t";
/// A key with fewer digits is a name, as `SHA256` is.
const DIGITS_OF_DATA_KEY: usize = 5;
/// A key with a dash or a point needs fewer digits to be data, as `SKU-998` is.
const DIGITS_OF_MARKED_DATA_KEY: usize = 3;

/// A fact or a word of a value.
pub struct Atom {
    /// What it is called in a message.
    pub noun: Noun,
    pub written: String,
    /// The source must have one of these.
    pub wanted: Vec<Wanted>,
    /// In the folded string that it is part of.
    span: Range<usize>,
}

impl Atom {
    pub fn words(folded: &str) -> Self {
        Self {
            noun: Noun::Word,
            written: folded.to_owned(),
            wanted: vec![Wanted::Words(folded.to_owned())],
            span: 0..0,
        }
    }

    pub fn is_word(&self) -> bool {
        self.noun == Noun::Word
    }
}

impl Source {
    /// The parts of a string or a number. Other values have none.
    pub(crate) fn atoms_of(&self, node: Node, key: &KeyName) -> Vec<Atom> {
        let text = node.text();
        match node.kind() {
            json::Kind::String => self.read_string(&decode(text), key).atoms(),
            // Any scalar but `true`, `false` and `null`.
            json::Kind::Scalar if !text.starts_with(['t', 'f', 'n']) => {
                let wanted = wanted::for_json_number(text, key);
                vec![Atom { noun: Noun::Number, written: text.to_owned(), wanted, span: 0..0 }]
            }
            _ => Vec::new(),
        }
    }

    /// A key is data if all of it is one fact, such as `SKU-9981`. `line1` and `SHA256` are names.
    pub(crate) fn atom_of_key(&self, key: &str) -> Option<Atom> {
        if !may_be_data(key) {
            return None;
        }
        let no_name = KeyName::default();
        let value = self.read_string(key, &no_name);
        let is_all = |fact: &Fact| fact.is_sure() && fact.span.len() == value.folded.text.len();
        let is_data =
            value.facts.iter().any(|fact| is_all(fact) && !matches!(fact.kind, Kind::Number(_)));
        if is_data { value.atoms().pop() } else { None }
    }

    fn read_string<'k>(&self, text: &str, key: &'k KeyName) -> Value<'k> {
        let folded = Folded::new(text);
        let habits = &self.0.habits.for_value(&folded.text);
        let facts = Facts::of(&Text { folded: &folded, habits, role: Role::Value }).all;
        Value { folded, facts, key }
    }
}

/// Whether a key has the digits of a code or a date, or may be an e-mail address.
fn may_be_data(key: &str) -> bool {
    let fewest_digits =
        if key.contains(['-', '.']) { DIGITS_OF_MARKED_DATA_KEY } else { DIGITS_OF_DATA_KEY };
    key.contains('@') || !key.contains('_') && count_digits(key) >= fewest_digits
}

/// A string that has been read.
struct Value<'k> {
    folded: Folded,
    facts: Vec<Fact>,
    key: &'k KeyName,
}

impl Value<'_> {
    /// Its facts and its codes in order, and then its other words.
    fn atoms(&self) -> Vec<Atom> {
        let text = &self.folded.text;
        // For each byte, whether an atom covers it.
        let mut is_taken = vec![false; text.len()];
        for fact in self.stated_facts() {
            is_taken[fact.span.clone()].fill(true);
        }
        let codes = Vec::from_iter(self.chunks().filter(|chunk| self.is_code(chunk, &is_taken)));
        let is_in_code = |span: &Range<usize>| {
            let next = codes.partition_point(|code| code.start <= span.start);
            codes[..next].last().is_some_and(|code| span.end <= code.end)
        };
        let outside_codes = self.stated_facts().filter(|fact| !is_in_code(&fact.span));
        let mut atoms = Vec::from_iter(outside_codes.flat_map(|fact| self.of_fact(fact)));
        for code in &codes {
            is_taken[code.clone()].fill(true);
            atoms.push(self.atom(Noun::Identifier, code, self.wanted(&Kind::Code, code)));
        }
        atoms.sort_by_key(|atom| atom.span.start);
        join_rival_kinds(&mut atoms);
        self.add_possible_facts(&mut atoms);
        let words = tokens(text).filter(|word| !is_taken[word.start]);
        atoms.extend(words.map(|word| self.of_word(word)));
        atoms
    }

    /// The sure facts, apart from digits such as `0042` that are no number.
    fn stated_facts(&self) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(|fact| match &fact.kind {
            Kind::Number(number) => !number.readings.is_empty(),
            _ => fact.is_sure(),
        })
    }

    /// The stretches between spaces and brackets, without the marks at their ends.
    fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        let text = &self.folded.text;
        let is_break = |mark| " ()[]{}<>=;|\"".contains(mark) || stands_alone(mark);
        let chunks = text
            .split(is_break)
            .map(|chunk| chunk.trim_matches(|mark: char| !mark.is_alphanumeric()));
        chunks.filter(|chunk| !chunk.is_empty()).map(|chunk| {
            let start = start_in(text, chunk);
            start..start + chunk.len()
        })
    }

    /// Whether the facts in a chunk leave some of it unexplained, as in `web-01` or `B12`.
    fn is_code(&self, chunk: &Range<usize>, is_taken: &[bool]) -> bool {
        let text = self.folded.text.part(chunk.clone());
        if !has_digit(text) {
            // `TSH-NVY-XL`
            let is_capitals = !self.folded.cased.part(chunk.clone()).contains(char::is_lowercase);
            return is_capitals && text.contains('-') && self.key.names_code();
        }
        let is_taken = &is_taken[chunk.clone()];
        let is_prefixed = !is_taken[0] && !starts_with_label(text);
        is_prefixed
            || tokens(text)
                .any(|token| has_stray_characters(text.part(token.clone()), &is_taken[token]))
    }

    fn of_fact(&self, Fact { span, kind, .. }: &Fact) -> Vec<Atom> {
        match kind {
            Kind::Markup => Vec::new(),
            Kind::Date(dates) if dates.is_range => {
                let end = |&date| self.atom(Noun::Date, span, vec![Wanted::Date(date)]);
                dates.readings.iter().map(end).collect()
            }
            // The time has its day, which may be another in the source's zone.
            Kind::Date(_) if self.starts_instant(span) => Vec::new(),
            Kind::Time(time) if is_filler(time) => Vec::new(),
            _ => vec![self.atom(kind.noun(), span, self.wanted(kind, span))],
        }
    }

    /// Whether a time with its day and its zone follows this date, as in `2026-03-02T21:14:00Z`.
    fn starts_instant(&self, date: &Range<usize>) -> bool {
        let later = &self.facts[self.facts.partition_point(|fact| fact.span.start < date.end)..];
        let next = later.iter().find(|fact| fact.is_sure());
        let Some(Fact { kind: Kind::Time(time), .. }) = next else { return false };
        !time.days.is_empty() && !time.offsets.is_empty() && !is_filler(time)
    }

    /// A fact that is only possible will do for each atom inside it.
    fn add_possible_facts(&self, atoms: &mut [Atom]) {
        let possible = self.facts.iter().filter(|fact| !fact.is_sure() && fact.kind != Kind::Code);
        for Fact { span, kind, .. } in possible {
            let mut others = self.wanted(kind, span);
            // The spelling of a code would match any number with these digits.
            let is_plain_phone = matches!(kind, Kind::Phone(_))
                && !self.folded.text.part(span.clone()).contains(['.', ',']);
            if !self.key.names_version() && !is_plain_phone {
                others.retain(|each| !each.is_spelling());
            }
            let first = atoms.partition_point(|atom| atom.span.start < span.start);
            for atom in atoms[first..].iter_mut().take_while(|atom| atom.span.end <= span.end) {
                atom.wanted.extend(others.iter().cloned());
            }
        }
    }

    fn of_word(&self, span: Range<usize>) -> Atom {
        let folded = self.folded.text.part(span.clone()).to_owned();
        let is_said_to_be_code = self.key.names_code() && span.len() == self.folded.text.len();
        if is_letters_code(self.folded.cased.part(span.clone()), is_said_to_be_code) {
            self.atom(Noun::Identifier, &span, vec![Wanted::Code(folded)])
        } else {
            self.atom(Noun::Word, &span, vec![Wanted::Words(folded)])
        }
    }

    fn wanted(&self, kind: &Kind, span: &Range<usize>) -> Vec<Wanted> {
        Wants { value: &self.folded, key: self.key }.for_fact(kind, span)
    }

    fn atom(&self, noun: Noun, span: &Range<usize>, wanted: Vec<Wanted>) -> Atom {
        let written = self.folded.cased.part(span.clone()).to_owned();
        Atom { noun, written, wanted, span: span.clone() }
    }
}

/// Whether the letters that start a chunk only say what follows, as in `qty:5`, `no.5` or `x5`.
fn starts_with_label(chunk: &str) -> bool {
    let after_letters = chunk.trim_start_matches(char::is_alphabetic);
    chunk.starts_with('x') || after_letters.starts_with([':', '.', '@', '/', '#', '$'])
}

/// Whether a token with digits has more than its facts have taken, apart from the likes of `rd` in `3rd`.
fn has_stray_characters(token: &str, is_taken: &[bool]) -> bool {
    let digits = token.matches(char::is_numeric).count();
    if digits == 0 {
        return false;
    }
    let left = token.char_indices().map(|(at, each)| if is_taken[at] { ' ' } else { each });
    let left = String::from_iter(left);
    // `48217903X`
    let has_check_letter = digits >= DIGITS_OF_CODE && left.ends_with('x');
    has_check_letter
        || left.split_whitespace().any(|rest| !is_among(rest.as_bytes(), BESIDE_NUMBERS))
}

/// Makes one atom of those that read the same span as different things. Any of them will do.
fn join_rival_kinds(atoms: &mut Vec<Atom>) {
    atoms.dedup_by(|later, earlier| {
        let is_rival = later.span == earlier.span && later.noun != earlier.noun;
        if is_rival {
            earlier.wanted.append(&mut later.wanted);
        }
        is_rival
    });
}

/// Midnight is how a timestamp says that it has no time: `2026-05-05T00:00:00Z`.
fn is_filler(time: &Time) -> bool {
    time.clocks == [0] && time.has_seconds && !time.days.is_empty()
}
