//! Joins the fragments of a call's arguments, and sorts out servers that do not simply append.

use serde::de::IgnoredAny;

use super::field::Field;
use super::joined::Joined;
use crate::json::Tree;
use crate::text::Slice;

const LOST: char = char::REPLACEMENT_CHARACTER;

#[derive(Default)]
pub struct Arguments {
    joined: Joined,
    fragments: usize,
    first_len: usize,
    last_start: usize,
    /// Some fragment did not start with the one before it.
    is_piecewise: bool,
    /// A character was split between two fragments, and each half was replaced.
    has_split_letter: bool,
    /// All of the arguments at once, as the provider last stated them.
    stated: Option<String>,
    /// It stated `{}`, which stands only if nothing else comes.
    has_placeholder: bool,
}

/// The fragments have more than one reading.
pub struct Ambiguous(pub &'static str);

impl Arguments {
    pub fn of(text: &str) -> Self {
        Self { stated: Some(text.to_owned()), ..Self::default() }
    }

    /// Goes on with the text that it was made [`of`](Self::of).
    pub fn state_more(&mut self, text: &str) {
        self.stated.get_or_insert_default().push_str(text);
    }

    /// A piece of text. Some servers send an object in its place.
    pub fn push(&mut self, fragment: Field) {
        let start = self.joined.as_str().len();
        match fragment.is_string() {
            true => self.joined.push(fragment),
            false => self.joined.push_str(fragment.raw()),
        }
        self.note_fragment(start);
    }

    pub fn push_bytes(&mut self, fragment: &[u8]) {
        let start = self.joined.as_str().len();
        self.joined.push_bytes(fragment);
        self.note_fragment(start);
    }

    fn note_fragment(&mut self, start: usize) {
        let (earlier, new) = self.joined.as_str().halves(start);
        if !new.is_empty() {
            self.has_split_letter |= earlier.ends_with(LOST) && new.starts_with(LOST);
            self.is_piecewise |= !new.starts_with(earlier.part(self.last_start..));
            self.first_len = if self.fragments == 0 { new.len() } else { self.first_len };
            (self.fragments, self.last_start) = (self.fragments + 1, start);
        }
    }

    /// All of the arguments, which any fragments must agree with. A placeholder says nothing.
    pub fn state(&mut self, whole: Field) -> Result<(), Ambiguous> {
        let mut text = Self::default();
        text.push(whole);
        if text.is_damaged() {
            return Err(Ambiguous("the arguments hold half a character"));
        }
        match (text.joined.as_str(), &self.stated) {
            ("", _) => {}
            ("{}", _) => self.has_placeholder = true,
            (text, Some(earlier)) if !is_same(text, earlier) => return Err(DISAGREES),
            (text, _) => self.stated = Some(text.to_owned()),
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.fragments == 0 && self.stated.is_none()
    }

    /// Whether the text so far ends as an object does. This takes no time, and so is only a sign.
    pub fn seem_whole(&self) -> bool {
        self.joined.as_str().ends_with('}')
    }

    pub fn is_damaged(&self) -> bool {
        self.joined.is_damaged() || self.has_split_letter
    }

    /// What has come, at no cost, and a number that changes unless that only grows.
    pub fn so_far(&self) -> (&str, u64) {
        let all = self.joined.as_str();
        match &self.stated {
            Some(stated) if all.is_empty() => (stated, 1),
            _ if self.fragments > 1 && all.part(..self.first_len) == "{}" => (all.part(2..), 2),
            _ => (all, 0),
        }
    }

    /// The text that was meant, or else all that was sent.
    pub fn text(&self) -> (&str, Option<Ambiguous>) {
        let all = self.joined.as_str();
        let (earlier, last) = all.halves(self.last_start);
        match &self.stated {
            Some(stated) if all.trim().is_empty() => return (stated, None),
            Some(stated) if completes(stated, all) => return (stated, None),
            Some(stated) => return (all, (!is_same(stated, all)).then_some(DISAGREES)),
            None if all.is_empty() && self.has_placeholder => return ("{}", None),
            None => {}
        }
        // Valid JSON, and the start of valid JSON, mean what they say.
        let error = serde_json::from_str::<IgnoredAny>(all).err().filter(|error| !error.is_eof());
        let decoded_last =
            || serde_json::from_str::<String>(last).unwrap_or_else(|_| last.to_owned());
        match all.part(..self.first_len) {
            _ if error.is_none() => (all, None),
            "{}" if is_json(all.part(2..)) => (all.part(2..), None),
            // Each fragment repeats all that came before.
            first if !self.is_piecewise && !is_json(first) && is_json(last) => (last, None),
            // Sent again at the end. A second call would have come in pieces, as the first did.
            _ if self.fragments > 2 && is_json(earlier) && is_same(earlier, &decoded_last()) => {
                (earlier, None)
            }
            _ if holds_several(all) => (
                all,
                Some(Ambiguous("several sets of arguments came as one call; make each call once")),
            ),
            _ => (all, None),
        }
    }
}

const DISAGREES: Ambiguous = Ambiguous("the response gives two versions of the arguments");

/// Whether the last fragments were lost. If `stated` only ends an open string, or makes up an empty
/// value, they may as well have been cut.
fn completes(stated: &str, fragments: &str) -> bool {
    let is_bracket = |mark: char| mark.is_whitespace() || "}]".contains(mark);
    let is_filler =
        |added: &str| ["", "null", "{", "["].contains(&added.trim_matches([' ', '"', ':', ',']));
    let added = stated.strip_prefix(fragments).map(|rest| rest.trim_end_matches(is_bracket));
    added.is_some_and(|added| added.is_empty() || !is_filler(added)) && is_json(stated)
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn holds_several(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next().is_some_and(|first| first.is_ok())
        && text.part(values.byte_offset()..).trim_start().starts_with('{')
}

pub fn is_same(left: &str, right: &str) -> bool {
    left == right || is_json(left) && is_json(right) && Tree::new(left).equals(&Tree::new(right))
}
