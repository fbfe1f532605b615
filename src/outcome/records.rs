//! The records of an outcome. Past the first million they are packed into a few bytes each, since
//! an input can have one for every byte.

use std::borrow::Cow;

use crate::record::{Edit, Record};
use crate::rule::{Rule, RuleSet};

pub const MOST_UNPACKED: usize = 1 << 20;
/// So many replacements get a number, and the others are spelt out.
const MOST_NUMBERED: usize = 120;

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
    end: usize,
    /// A kind with no replacement has its own after it.
    kinds: Vec<(Rule, Option<&'static str>)>,
}

impl Records {
    #[inline]
    pub fn of(edits: Vec<Edit>) -> Self {
        // Collecting reuses the memory of the edits.
        Self { listed: edits.into_iter().map(|edit| Record::new(edit, 0)).collect(), packed: None }
    }

    pub fn extend(&mut self, edits: impl IntoIterator<Item = Edit>) {
        for edit in edits {
            match self.packed.is_none() && self.listed.len() < MOST_UNPACKED {
                true => self.listed.push(Record::new(edit, 0)),
                false => self.packed.get_or_insert_default().push(edit),
            }
        }
    }

    pub fn push_front(&mut self, edit: Edit) {
        self.listed.insert(0, Record::new(edit, 0));
    }

    pub fn rename(&mut self, rule: Rule, other: Rule) {
        let listed = self.listed.iter_mut().map(|record| &mut record.rule);
        let kinds =
            self.packed.iter_mut().flat_map(|packed| &mut packed.kinds).map(|kind| &mut kind.0);
        listed.chain(kinds).filter(|own| **own == rule).for_each(|own| *own = other);
        if let Some(packed) = &mut self.packed {
            packed.rules = packed.kinds.iter().map(|kind| kind.0).collect();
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
        let numbered = |kinds: &[_], text| kinds.iter().position(|&kind| kind == (rule, text));
        let fixed = if let Cow::Borrowed(text) = text { Some(text) } else { None };
        let fixed = fixed
            .filter(|_| self.kinds.len() < MOST_NUMBERED || numbered(&self.kinds, fixed).is_some());
        let kind = numbered(&self.kinds, fixed).unwrap_or_else(|| {
            self.kinds.push((rule, fixed));
            self.rules.insert(rule);
            self.kinds.len() - 1
        });
        // The second stage starts again from the front, and that gap wraps round.
        let gap = span.start.wrapping_sub(std::mem::replace(&mut self.end, span.end));
        for mut number in
            [gap, span.len(), kind].into_iter().chain(fixed.is_none().then_some(text.len()))
        {
            while number >= 0x80 {
                self.bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.bytes.push(number as u8);
        }
        if fixed.is_none() {
            self.bytes.extend_from_slice(text.as_bytes());
        }
        self.count += 1;
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    listed: std::slice::Iter<'a, Record>,
    packed: Option<&'a Packed>,
    at: usize,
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
        let mut number = || {
            let (mut number, mut shift) = (0, 0);
            loop {
                let byte = *bytes.get(self.at)?;
                (number, shift, self.at) =
                    (number | usize::from(byte & 0x7F) << shift, shift + 7, self.at + 1);
                if byte < 0x80 {
                    return Some(number);
                }
            }
        };
        let (gap, len, (rule, fixed)) = (number()?, number()?, kinds[number()?]);
        let text = match fixed {
            Some(text) => Cow::Borrowed(text),
            None => {
                let len = number()?;
                self.at += len;
                String::from_utf8_lossy(&bytes[self.at - len..self.at]).into_owned().into()
            }
        };
        let start = self.end.wrapping_add(gap);
        self.end = start + len;
        Some(Record::new(Edit::new(rule, start..self.end, text), 0))
    }
}
