//! Where a reading of a document stands, and the moves that take it on.

use std::borrow::Cow;
use std::ops::Range;

use super::nest::{Container, Nest};
use super::number::Part;
use super::quote::Quote;
use crate::record::Edit;
use crate::rule::Rule;

/// What comes next. Inside a string or a long number it is what comes after that token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// At the start, after a colon, or in a wrapper.
    Value,
    FirstElement,
    Element,
    FirstKey,
    Key,
    Colon,
    /// A comma or a closer.
    Comma,
    End,
}

/// A token that is read in several moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inside {
    Nothing,
    String(Quote),
    LineComment,
    BlockComment,
    Digits(Part),
}

/// The start of the item being read, with its comma: a cut drops an item that has no value yet.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub pos: usize,
    pub edits: usize,
    /// What was expected at `pos`.
    pub expect: Expect,
}

#[derive(Clone, Debug)]
pub struct State {
    pub pos: usize,
    pub expect: Expect,
    pub inside: Inside,
    pub nest: Nest,
    /// `None` once its start is behind the horizon.
    pub item: Option<Item>,
    /// How many edits led here.
    pub edits: usize,
    /// The document's lines start with the `>` of a block quote.
    pub is_quoted: bool,
    /// A string has opened with a single quote, so the escapes may be Python's own.
    pub has_single_quotes: bool,
}

/// Orders the states on one path, since a move that passes no text makes an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Progress {
    pub pos: usize,
    edits: usize,
}

/// What a move does to the state, apart from passing text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Nothing,
    Enter(Inside),
    Open(Container),
    Close,
    Comma {
        at: usize,
    },
    Colon,
    Key,
    /// A whole value, or the start of one that goes on `Inside`.
    Value(Inside),
    /// A quote that opens a key or a value.
    String(Quote),
}

#[derive(Clone, Debug)]
pub struct Move {
    pub end: usize,
    pub effect: Effect,
    pub edit: Option<Edit>,
}

impl Move {
    #[inline]
    pub fn plain(end: usize, effect: Effect) -> Self {
        Self { end, effect, edit: None }
    }

    /// Replaces `span` and goes on after it.
    #[inline]
    pub fn repair(
        rule: Rule,
        span: Range<usize>,
        text: impl Into<Cow<'static, str>>,
        effect: Effect,
    ) -> Self {
        Self { end: span.end, effect, edit: Some(Edit::new(rule, span, text)) }
    }
}

impl Effect {
    pub const VALUE: Self = Self::Value(Inside::Nothing);
    pub const LEAVE: Self = Self::Enter(Inside::Nothing);
}

impl Expect {
    pub fn wants_key(self) -> bool {
        matches!(self, Self::FirstKey | Self::Key)
    }

    pub fn wants_value(self) -> bool {
        matches!(self, Self::Value | Self::FirstElement | Self::Element)
    }

    #[inline]
    pub fn wants_item(self) -> bool {
        self.wants_key() || self.wants_value()
    }

    /// Whether a closer may come next: after a value, or in an empty container.
    #[inline]
    pub fn may_close(self) -> bool {
        self == Self::Comma || self.is_first()
    }

    pub fn is_first(self) -> bool {
        matches!(self, Self::FirstKey | Self::FirstElement)
    }

    /// Whether a comma, key or colon still waits for its value.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Value | Self::Element | Self::Key | Self::Colon)
    }

    /// Whether the item being read, or the first of its container, has no value yet.
    pub fn lacks_value(self) -> bool {
        self.is_pending() || self.is_first()
    }
}

impl State {
    pub fn new(pos: usize) -> Self {
        Self {
            pos,
            expect: Expect::Value,
            inside: Inside::Nothing,
            nest: Nest::EMPTY,
            item: None,
            edits: 0,
            is_quoted: false,
            has_single_quotes: false,
        }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.expect == Expect::End && self.inside == Inside::Nothing
    }

    #[inline]
    pub fn progress(&self) -> Progress {
        Progress { pos: self.pos, edits: self.edits }
    }

    /// The state at the start of its item, while that has opened and closed nothing.
    pub fn at_item(&self) -> Option<Self> {
        let Item { pos, edits, expect } = self.item?;
        let is_level = self.expect.lacks_value() || matches!(self.inside, Inside::String(_));
        if !is_level || self.nest.top() == Some(Container::Wrapper) {
            return None;
        }
        Some(Self { pos, expect, edits, inside: Inside::Nothing, ..self.clone() })
    }

    pub fn in_key(&self) -> bool {
        self.expect == Expect::Colon && matches!(self.inside, Inside::String(_))
    }

    /// Takes the move and hands back its edit.
    #[inline(always)]
    pub fn apply(&mut self, next: Move) -> Option<Edit> {
        self.pass(&next);
        next.edit
    }

    /// Takes the move and leaves it in place. Copying one that was just written stalls the CPU.
    #[inline(always)]
    pub fn pass(&mut self, &Move { end, effect, ref edit }: &Move) {
        let edits_before = self.edits;
        self.edits += usize::from(edit.is_some());
        self.pos = end;
        self.has_single_quotes |= effect == Effect::String(Quote::Single);
        match effect {
            Effect::Nothing => {}
            Effect::Enter(inside) => self.inside = inside,
            // A wrapper opens nothing in the output, so the item around it goes on.
            Effect::Open(Container::Wrapper) => {
                self.nest.push(Container::Wrapper);
                self.expect = Expect::Value;
            }
            Effect::Open(container) => {
                self.nest.push(container);
                let keyed = container.has_keys();
                self.expect = if keyed { Expect::FirstKey } else { Expect::FirstElement };
                self.item = Some(Item { pos: end, edits: self.edits, expect: self.expect });
            }
            Effect::Close => {
                self.nest.pop();
                self.finish_value();
            }
            Effect::Comma { at } => {
                if self.nest.frames().is_in(Container::Parens) {
                    self.nest.replace_top(Container::Tuple);
                }
                self.item = Some(Item { pos: at, edits: edits_before, expect: Expect::Comma });
                self.expect = if self.nest.has_keys() { Expect::Key } else { Expect::Element };
            }
            Effect::Colon => self.expect = Expect::Value,
            Effect::Key => self.expect = Expect::Colon,
            Effect::String(quote) if self.expect.wants_key() => {
                self.inside = Inside::String(quote);
                self.expect = Expect::Colon;
            }
            Effect::String(quote) => {
                self.inside = Inside::String(quote);
                self.finish_value();
            }
            Effect::Value(inside) => {
                self.inside = inside;
                self.finish_value();
            }
        }
    }

    #[inline(always)]
    fn finish_value(&mut self) {
        self.expect = if self.nest.frames().is_empty() { Expect::End } else { Expect::Comma };
    }
}
