//! The patterns of stock words, and how one is read from its line.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::sentence::Sentence;
use crate::text::Slice;

/// Any one of its rows of parts.
#[derive(Clone, Default)]
pub struct Pattern {
    /// The rows that start with a unit, sorted by it. Each is stored without that unit.
    indexed: Vec<(Unit, Row)>,
    others: Vec<(Firsts, Row)>,
    firsts: Firsts,
}

type Row = Arc<[Part]>;

#[derive(Clone)]
pub enum Part {
    Unit(Unit),
    /// `( )`, or a class
    Group(Arc<Pattern>),
    /// `{ }`
    Optional(Pattern),
    /// `_`
    Slot,
}

/// A word or a mark, as its number in a `Vocabulary`.
pub type Unit = u16;

/// The units of one language, by number.
#[derive(Default)]
pub struct Vocabulary(HashMap<String, Unit>);

/// A filter of the units that a match can start with. Several units share a bit.
type Firsts = u128;
/// For what can match no unit at all, or one that is not listed.
const ANY_FIRST: Firsts = Firsts::MAX;
/// The lowest bit is for the units that are not listed, and the listed ones share the others.
const BITS_FOR_LISTED: Unit = Firsts::BITS as Unit - 1;

struct Parser<'a> {
    rest: &'a str,
    classes: &'a HashMap<&'a str, Pattern>,
    vocabulary: &'a mut Vocabulary,
}

impl Pattern {
    pub fn parse(
        written: &str,
        classes: &HashMap<&str, Pattern>,
        vocabulary: &mut Vocabulary,
    ) -> Option<Self> {
        Parser { rest: written, classes, vocabulary }.until(None)
    }

    /// Takes in the rows of `more`.
    pub fn add(&mut self, more: &Self) {
        self.indexed.extend_from_slice(&more.indexed);
        self.indexed.sort_by_key(|(first, _)| *first);
        self.others.extend_from_slice(&more.others);
        self.firsts |= more.firsts;
    }

    pub fn starts_with(&self, unit: Unit) -> bool {
        self.rows_after(unit).next().is_some()
    }

    pub fn may_start_with(&self, units: Firsts) -> bool {
        self.firsts & units != 0
    }

    /// The rows that do not start with a plain unit, and may match from one of `units` on.
    pub fn other_rows(&self, units: Firsts) -> impl Iterator<Item = &Row> {
        self.others.iter().filter(move |(firsts, _)| firsts & units != 0).map(|(_, row)| row)
    }

    /// The rest of each row that starts with `unit`.
    pub fn rows_after(&self, unit: Unit) -> impl Iterator<Item = &Row> {
        let from = self.indexed.partition_point(|(first, _)| *first < unit);
        self.indexed[from..].iter().take_while(move |(first, _)| *first == unit).map(|(_, row)| row)
    }

    fn add_row(&mut self, row: &[Part]) {
        self.firsts |= firsts_of(row);
        match row {
            [Part::Unit(first), rest @ ..] => {
                let at = self.indexed.partition_point(|(other, _)| other < first);
                self.indexed.insert(at, (*first, rest.into()));
            }
            [Part::Group(only)] => self.add(only),
            _ => self.others.push((firsts_of(row), row.into())),
        }
    }
}

impl Vocabulary {
    pub fn number(&self, unit: &str) -> Option<Unit> {
        self.0.get(unit).copied()
    }

    pub fn look_up(&self, sentence: &Sentence) -> SmallVec<[Option<Unit>; 32]> {
        sentence.units().map(|unit| self.number(unit)).collect()
    }

    fn add(&mut self, unit: &str) -> Unit {
        let next = self.0.len() as Unit;
        *self.0.entry(unit.to_owned()).or_insert(next)
    }
}

impl<'a> Parser<'a> {
    /// Reads rows up to the `closer` of their group, or to the end of the line.
    fn until(&mut self, closer: Option<char>) -> Option<Pattern> {
        let mut pattern = Pattern::default();
        let mut row = Vec::new();
        let mut words = Sentence::default();
        loop {
            let token = self.next_token();
            match token {
                "(" => row.push(Part::Group(self.until(Some(')'))?.into())),
                "{" => row.push(Part::Optional(self.until(Some('}'))?)),
                "_" => row.push(Part::Slot),
                "|" => pattern.add_row(&std::mem::take(&mut row)),
                "" | ")" | "}" => {
                    pattern.add_row(&row);
                    return (token.chars().next() == closer).then_some(pattern);
                }
                _ => match token.strip_prefix('@') {
                    Some(name) => row.push(Part::Group(self.classes.get(name)?.clone().into())),
                    None => {
                        words.read(token.as_bytes())?;
                        row.extend(words.units().map(|unit| Part::Unit(self.vocabulary.add(unit))));
                    }
                },
            }
        }
    }

    /// A word, a bracket or a bar. It is empty at the end of the line.
    fn next_token(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let len = match rest.find([' ', '(', ')', '{', '}', '|']) {
            Some(0) => 1,
            Some(word_len) => word_len,
            None => rest.len(),
        };
        let (token, after) = rest.halves(len);
        self.rest = after;
        token
    }
}

pub fn bit_of(unit: Option<Unit>) -> Firsts {
    match unit {
        Some(unit) => 2 << (unit % BITS_FOR_LISTED),
        None => 1,
    }
}

fn firsts_of(row: &[Part]) -> Firsts {
    match row {
        [Part::Unit(unit), ..] => bit_of(Some(*unit)),
        [Part::Group(group), ..] => group.firsts,
        [Part::Optional(optional), rest @ ..] => optional.firsts | firsts_of(rest),
        [Part::Slot, ..] | [] => ANY_FIRST,
    }
}
