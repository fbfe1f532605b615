//! The records of an outcome. Past the first million they are packed into a few bytes each, since
//! an input can have one for every byte.

use std::borrow::Cow;

use crate::record::{Edit, Record};
use crate::rule::{Rule, RuleSet};

pub const MOST_UNPACKED: usize = 1 << 20;
/// Once there are this many kinds, a new replacement is spelt out in each of its records.
const MOST_NUMBERED: usize = 120;
/// This bit of a packed byte says that its number goes on in the next.
const GOES_ON: u8 = 0x80;

#[derive(Clone, Debug, Default)]
pub struct Records {
    listed: Vec<Record>,
    packed: Option<Box<Packed>>,
}

/// Each record is the gap before it, its length and its kind, as numbers of seven bits to a byte.
#[derive(Clone, Debug, Default)]
struct Packed {
    bytes: Vec<u8>,
    count: usize,
    rules: RuleSet,
    /// Where the last record's span ends.
    end: usize,
    kinds: Vec<Kind>,
}

/// What many packed records have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Kind {
    rule: Rule,
    /// With `None`, each record is followed by its own: a length, and then the bytes.
    replacement: Option<&'static str>,
}

impl Records {
    #[inline]
    pub fn of(edits: Vec<Edit>) -> Self {
        // Collecting reuses the memory of the edits.
        Self { listed: edits.into_iter().map(|edit| Record::new(edit, 0)).collect(), packed: None }
    }

    pub fn extend(&mut self, edits: impl IntoIterator<Item = Edit>) {
        for edit in edits {
            if self.packed.is_none() && self.listed.len() < MOST_UNPACKED {
                self.listed.push(Record::new(edit, 0));
            } else {
                self.packed.get_or_insert_default().push(edit);
            }
        }
    }

    pub fn push_front(&mut self, edit: Edit) {
        self.listed.insert(0, Record::new(edit, 0));
    }

    pub fn rename(&mut self, rule: Rule, other: Rule) {
        for record in self.listed.iter_mut().filter(|record| record.rule == rule) {
            record.rule = other;
        }
        if let Some(packed) = &mut self.packed {
            for kind in packed.kinds.iter_mut().filter(|kind| kind.rule == rule) {
                kind.rule = other;
            }
            packed.rules = packed.kinds.iter().map(|kind| kind.rule).collect();
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub fn len(&self) -> usize {
        self.listed.len() + self.packed.as_ref().map_or(0, |packed| packed.count)
    }

    /// Each rule that is used, at least once.
    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        let packed = self.packed.iter().flat_map(|packed| packed.rules.rules());
        self.listed.iter().map(Record::rule).chain(packed)
    }

    pub fn iter(&self) -> Cursor<'_> {
        Cursor { listed: self.listed.iter(), packed: self.packed.as_deref(), at: 0, end: 0 }
    }
}

impl Packed {
    fn push(&mut self, Edit { rule, span, text }: Edit) {
        let mut kind = Kind { rule, replacement: None };
        if let Cow::Borrowed(text) = text {
            let with_text = Kind { rule, replacement: Some(text) };
            if self.kinds.len() < MOST_NUMBERED || self.kinds.contains(&with_text) {
                kind = with_text;
            }
        }
        let kind_number = self.number_of(kind);
        // The second stage starts again from the front, and that gap wraps round.
        self.push_number(span.start.wrapping_sub(self.end));
        self.push_number(span.len());
        self.push_number(kind_number);
        if kind.replacement.is_none() {
            self.push_number(text.len());
            self.bytes.extend_from_slice(text.as_bytes());
        }
        self.end = span.end;
        self.count += 1;
    }

    /// Lists the kind if it is new.
    fn number_of(&mut self, kind: Kind) -> usize {
        if let Some(number) = self.kinds.iter().position(|&known| known == kind) {
            return number;
        }
        self.kinds.push(kind);
        self.rules.insert(kind.rule);
        self.kinds.len() - 1
    }

    #[inline]
    fn push_number(&mut self, mut number: usize) {
        while number >= usize::from(GOES_ON) {
            self.bytes.push(number as u8 | GOES_ON);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }
}

/// Gives the listed records, and then unpacks the others.
#[derive(Clone)]
pub struct Cursor<'a> {
    listed: std::slice::Iter<'a, Record>,
    packed: Option<&'a Packed>,
    /// The next of the packed bytes.
    at: usize,
    /// Where the span of the last unpacked record ends.
    end: usize,
}

impl Iterator for Cursor<'_> {
    type Item = Record;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some(record) = self.listed.next() {
            return Some(record.clone());
        }
        let Packed { bytes, kinds, .. } = self.packed?;
        let gap = self.take_number(bytes)?;
        let span_len = self.take_number(bytes)?;
        let kind = kinds[self.take_number(bytes)?];
        let text = match kind.replacement {
            Some(text) => Cow::Borrowed(text),
            None => Cow::Owned(self.take_text(bytes)?),
        };
        let start = self.end.wrapping_add(gap);
        self.end = start + span_len;
        Some(Record::new(Edit::new(kind.rule, start..self.end, text), 0))
    }
}

impl Cursor<'_> {
    #[inline]
    fn take_number(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut number = 0;
        let mut shift = 0;
        loop {
            let byte = *bytes.get(self.at)?;
            self.at += 1;
            number |= usize::from(byte & !GOES_ON) << shift;
            if byte & GOES_ON == 0 {
                return Some(number);
            }
            shift += 7;
        }
    }

    fn take_text(&mut self, bytes: &[u8]) -> Option<String> {
        let len = self.take_number(bytes)?;
        let text = &bytes[self.at..self.at + len];
        self.at += len;
        Some(String::from_utf8_lossy(text).into_owned())
    }
}
