//! A string in which something was found, and what its key and its neighbours say it is for.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use super::layout::Layout;
use crate::inspect::blanks::{Blankness, blankness};
use crate::inspect::purpose::Purpose;
use crate::json::{Kind, Node, Place, decode, decode_piece};
use crate::text::Slice;

/// So many members of an object are read for what they say of each other.
const MOST_NEIGHBOURS: usize = 32;
/// So many containers around a string are searched for its key and its file.
const MOST_LEVELS: usize = 4;

pub struct Studied<'a> {
    pub place: Place<'a>,
    pub text: Cow<'a, str>,
    /// Its own key, or else the nearest around it.
    pub key: Cow<'a, str>,
    pub purpose: Option<Purpose>,
    layout: OnceCell<Layout>,
    /// Where the last finding was, so that the string is not decoded from its start for each.
    cursor: Cell<Cursor>,
}

/// One place in a string, as two offsets.
#[derive(Clone, Copy)]
struct Cursor {
    /// In the string as it is written, with its opening quote.
    written: usize,
    decoded: usize,
}

impl Cursor {
    const START: Self = Self { written: 1, decoded: 0 };
}

impl<'a> Studied<'a> {
    pub fn at(place: Place<'a>) -> Self {
        let key = place.and_ancestors().take(MOST_LEVELS).find_map(Place::key).unwrap_or_default();
        Self {
            place,
            text: decode(place.node().text()),
            purpose: Purpose::of(&key),
            key,
            layout: OnceCell::new(),
            cursor: Cell::new(Cursor::START),
        }
    }

    /// Where in `text` an offset of the output is.
    pub fn decoded_offset(&self, in_output: usize) -> usize {
        let node = self.place.node();
        let written = (in_output - node.span().start).max(Cursor::START.written);
        let last = self.cursor.get();
        let from = if last.written <= written { last } else { Cursor::START };
        let decoded = from.decoded + decode_piece(node.text().part(from.written..written)).len();
        self.cursor.set(Cursor { written, decoded });
        if self.text.is_char_boundary(decoded) { decoded } else { 0 }
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::of(&self.text))
    }

    /// Another string with this purpose in its own object.
    pub fn sibling(&self, purpose: Purpose) -> Option<Node<'a>> {
        self.neighbour(purpose, 1)
    }

    /// The path of the file that the string is about.
    pub fn target(&self) -> Option<Cow<'a, str>> {
        self.neighbour(Purpose::Path, MOST_LEVELS).map(|path| decode(path.text()))
    }

    /// The nearest string with this purpose, in its own object or in one around that.
    fn neighbour(&self, purpose: Purpose, levels: usize) -> Option<Node<'a>> {
        let containers = self.place.and_ancestors().skip(1).take(levels).map(Place::node);
        let objects = containers.filter(|container| container.kind() == Kind::Object);
        let mut members = objects.flat_map(|object| object.members().take(MOST_NEIGHBOURS));
        let is_it = |(key, value): &(Node, Node)| {
            value.kind() == Kind::String
                && value.span() != self.place.node().span()
                && Purpose::of(&decode(key.text())) == Some(purpose)
        };
        members.find(is_it).map(|(_, value)| value)
    }

    /// Whether it is only looked for. `old_summary` in a record is not.
    pub fn is_sought(&self) -> bool {
        match self.purpose {
            Some(Purpose::Sought) => true,
            Some(Purpose::Replaced) => {
                self.has_replacement() || self.key.starts_with("old") && self.target().is_some()
            }
            _ => false,
        }
    }

    pub fn has_replacement(&self) -> bool {
        self.sibling(Purpose::Replacement).is_some()
    }

    /// Whether it goes into a file, or is text that an edit of a file looks for.
    pub fn is_text_of_file(&self) -> bool {
        match self.purpose {
            Some(Purpose::Body) => true,
            Some(Purpose::Replaced | Purpose::Replacement | Purpose::Sought | Purpose::Literal) => {
                self.target().is_some()
            }
            _ => false,
        }
    }

    /// Whether it is a blank that names its own key.
    pub fn names_key(&self) -> bool {
        blankness(&self.key, &self.text) == Blankness::NamesKey
    }
}
