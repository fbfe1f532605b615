//! The patterns of stock words. One is matched from a whole set of places at once, so nothing backtracks.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::sentence::Sentence;
use crate::text::Slice;

/// A bit for each place between the units of a sentence.
pub type Places = u64;
type Unit = u16;

/// The units of one language, by number.
#[derive(Default)]
pub struct Vocabulary(HashMap<String, Unit>);

/// Any one of its rows of parts.
#[derive(Clone, Default)]
pub struct Pattern {
    /// Those that start with a unit, in its order, without it.
    indexed: Vec<(Unit, Row)>,
    others: Vec<(Firsts, Row)>,
    firsts: Firsts,
}

/// A filter of the units that a match can start with. Several units share a bit.
type Firsts = u128;
/// For what can match no unit at all, or one that is not listed.
const ANY_FIRST: Firsts = Firsts::MAX;

fn bit_of(unit: Option<Unit>) -> Firsts {
    unit.map_or(1, |unit| 2 << (unit % 127))
}

fn firsts_of(row: &[Part]) -> Firsts {
    match row {
        [Part::Unit(unit), ..] => bit_of(Some(*unit)),
        [Part::Group(group), ..] => group.firsts,
        [Part::Optional(optional), rest @ ..] => optional.firsts | firsts_of(rest),
        [Part::Slot, ..] | [] => ANY_FIRST,
    }
}

type Row = Arc<[Part]>;

#[derive(Clone)]
enum Part {
    Unit(Unit),
    Group(Arc<Pattern>),
    Optional(Pattern),
    Slot,
}

pub struct Matcher<'a> {
    pub units: &'a [Option<Unit>],
    pub neutral: &'a Pattern,
    /// Whether the unit after a place may fill a slot, though it is not neutral.
    pub is_filler: &'a dyn Fn(usize) -> bool,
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

    pub fn add(&mut self, more: &Self) {
        self.indexed.extend_from_slice(&more.indexed);
        self.indexed.sort_by_key(|(first, _)| *first);
        self.others.extend_from_slice(&more.others);
        self.firsts |= more.firsts;
    }

    pub fn starts_with(&self, unit: Unit) -> bool {
        self.rows_after(unit).next().is_some()
    }

    fn rows_after(&self, unit: Unit) -> impl Iterator<Item = &Row> {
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

impl Parser<'_> {
    /// Reads rows up to the `closer` of their group, or to the end of the line.
    fn until(&mut self, closer: Option<char>) -> Option<Pattern> {
        let (mut pattern, mut row, mut words) =
            (Pattern::default(), Vec::new(), Sentence::default());
        loop {
            self.rest = self.rest.trim_start();
            let len = self.rest.find([' ', '(', ')', '{', '}', '|']).unwrap_or(self.rest.len());
            let next = self.rest.chars().next();
            let token;
            (token, self.rest) = self.rest.halves(len.max(next.map_or(0, char::len_utf8)));
            match token {
                "(" => row.push(Part::Group(self.until(Some(')'))?.into())),
                "{" => row.push(Part::Optional(self.until(Some('}'))?)),
                "_" => row.push(Part::Slot),
                "|" => pattern.add_row(&std::mem::take(&mut row)),
                "" | ")" | "}" => {
                    pattern.add_row(&row);
                    return (next == closer).then_some(pattern);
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
}

impl Matcher<'_> {
    /// Where a match can end that starts at one of `starts`.
    pub fn ends(&self, pattern: &Pattern, starts: Places) -> Places {
        let next_units = each(starts).fold(0, |bits, place| bits | bit_of(self.unit_at(place)));
        if pattern.firsts & next_units == 0 {
            return 0;
        }
        let mut ends = 0;
        for place in each(starts) {
            let rows = self.unit_at(place).into_iter().flat_map(|unit| pattern.rows_after(unit));
            ends |= rows.fold(0, |ends, row| ends | self.row_ends(row, 2 << place));
        }
        let others = pattern.others.iter().filter(|(firsts, _)| firsts & next_units != 0);
        others.fold(ends, |ends, (_, row)| ends | self.row_ends(row, starts))
    }

    pub fn neutral_words(&self, starts: Places) -> Places {
        repeated(starts, |starts| self.ends(self.neutral, starts))
    }

    fn row_ends(&self, row: &[Part], mut places: Places) -> Places {
        for part in row {
            if places == 0 {
                break;
            }
            places = match part {
                Part::Unit(unit) => self.past(places, |place| self.unit_at(place) == Some(*unit)),
                Part::Group(pattern) => self.ends(pattern, places),
                Part::Optional(pattern) => places | self.ends(pattern, places),
                Part::Slot => repeated(places, |starts| {
                    self.ends(self.neutral, starts) | self.past(starts, self.is_filler)
                }),
            };
        }
        places
    }

    fn unit_at(&self, place: usize) -> Option<Unit> {
        self.units.get(place).copied().flatten()
    }

    /// The places one unit on from those of `starts` where that unit `fits`.
    fn past(&self, starts: Places, fits: impl Fn(usize) -> bool) -> Places {
        let fitting = each(starts).filter(|&place| place < self.units.len() && fits(place));
        fitting.fold(0, |ends, place| ends | 2 << place)
    }
}

/// Where one or more steps in a row can end.
pub fn repeated(starts: Places, step: impl Fn(Places) -> Places) -> Places {
    let (mut reached, mut new) = (0, step(starts));
    while new != 0 {
        reached |= new;
        new = step(new) & !reached;
    }
    reached
}

fn each(places: Places) -> impl Iterator<Item = usize> {
    let without_lowest = |rest: &Places| Some(rest & rest.wrapping_sub(1));
    let sets = std::iter::successors(Some(places), without_lowest).take_while(|&rest| rest != 0);
    sets.map(|rest| rest.trailing_zeros() as usize)
}
