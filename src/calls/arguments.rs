//! Joins the fragments of a call's arguments, and sorts out servers that do not simply append.

use serde::de::IgnoredAny;

use super::field::Field;
use super::joined::Joined;
use crate::json::Tree;
use crate::text::Slice;

/// What a server writes for half a character.
const LOST: char = char::REPLACEMENT_CHARACTER;
/// What some servers send before they know the arguments.
const PLACEHOLDER: &str = "{}";
const DISAGREES: Ambiguous = Ambiguous("the response gives two versions of the arguments");

#[derive(Default)]
pub struct Arguments {
    joined: Joined,
    fragments: usize,
    /// Where the first fragment ends in `joined`, and where the last one starts.
    first_len: usize,
    last_start: usize,
    /// Some fragment did not start with the one before it.
    is_piecewise: bool,
    /// A character was split between two fragments, and each half was replaced.
    has_split_letter: bool,
    /// All of the arguments at once, as the provider last stated them.
    stated: Option<String>,
    /// The provider stated `{}`, which stands only if nothing else comes.
    has_placeholder: bool,
}

/// The fragments have more than one reading.
pub struct Ambiguous(pub &'static str);

/// The arguments of a call that is still arriving.
pub struct Arriving<'a> {
    pub text: &'a str,
    /// While this stays the same, `text` only grows.
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    Fragments,
    Stated,
    FragmentsAfterPlaceholder,
}

impl Source {
    /// How many bits it takes as a number.
    pub const BITS: u32 = 2;
}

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
        if fragment.is_string() {
            self.joined.push(fragment);
        } else {
            self.joined.push_str(fragment.raw());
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
        if new.is_empty() {
            return;
        }
        self.has_split_letter |= earlier.ends_with(LOST) && new.starts_with(LOST);
        self.is_piecewise |= !new.starts_with(earlier.part(self.last_start..));
        if self.fragments == 0 {
            self.first_len = new.len();
        }
        self.fragments += 1;
        self.last_start = start;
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
            (PLACEHOLDER, _) => self.has_placeholder = true,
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

    /// What has come. Unlike [`text`](Self::text), this parses nothing.
    pub fn so_far(&self) -> Arriving<'_> {
        let all = self.joined.as_str();
        if let Some(stated) = &self.stated
            && all.is_empty()
        {
            Arriving { text: stated, source: Source::Stated }
        } else if self.fragments > 1 && all.part(..self.first_len) == PLACEHOLDER {
            Arriving { text: all.part(self.first_len..), source: Source::FragmentsAfterPlaceholder }
        } else {
            Arriving { text: all, source: Source::Fragments }
        }
    }

    /// The text that was meant, or else all that was sent.
    pub fn text(&self) -> &str {
        self.meant().unwrap_or(self.joined.as_str())
    }

    pub fn ambiguity(&self) -> Option<Ambiguous> {
        self.meant().err()
    }

    fn meant(&self) -> Result<&str, Ambiguous> {
        let all = self.joined.as_str();
        match &self.stated {
            Some(stated) if all.trim().is_empty() || completes(stated, all) => Ok(stated),
            Some(stated) if is_same(stated, all) => Ok(all),
            Some(_) => Err(DISAGREES),
            None if all.is_empty() && self.has_placeholder => Ok(PLACEHOLDER),
            None => self.meant_by_fragments(),
        }
    }

    fn meant_by_fragments(&self) -> Result<&str, Ambiguous> {
        let all = self.joined.as_str();
        if is_json_or_its_start(all) {
            return Ok(all);
        }
        let (first, after_first) = all.halves(self.first_len);
        let (before_last, last) = all.halves(self.last_start);
        // `{}` and then `{"a": 1}`
        if first == PLACEHOLDER && is_json(after_first) {
            return Ok(after_first);
        }
        // Each fragment repeats all that came before: `{"a"` and then `{"a": 1}`
        if !self.is_piecewise && !is_json(first) && is_json(last) {
            return Ok(last);
        }
        // Sent again at the end: `{"a"`, `: 1}` and then `{"a": 1}`. A second call would have come
        // in pieces, as the first did.
        if self.fragments > 2 && is_json(before_last) && is_same(before_last, &unquoted(last)) {
            return Ok(before_last);
        }
        if holds_several(all) {
            let message = "several sets of arguments came as one call; make each call once";
            return Err(Ambiguous(message));
        }
        Ok(all)
    }
}

/// Whether the last fragments were lost. If `stated` only ends an open string, or makes up an empty
/// value, they may as well have been cut.
fn completes(stated: &str, fragments: &str) -> bool {
    let Some(added) = stated.strip_prefix(fragments) else { return false };
    let added = added.trim_end_matches(|mark: char| mark.is_whitespace() || "}]".contains(mark));
    let only_closes_brackets = added.is_empty();
    let is_filler = ["", "null", "{", "["].contains(&added.trim_matches([' ', '"', ':', ',']));
    (only_closes_brackets || !is_filler) && is_json(stated)
}

/// The contents of `text` if it is a JSON string, or else all of it.
fn unquoted(text: &str) -> String {
    serde_json::from_str(text).unwrap_or_else(|_| text.to_owned())
}

fn is_json_or_its_start(text: &str) -> bool {
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => true,
        Err(error) => error.is_eof(),
    }
}

pub fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// `{"a": 1}{"a": 2}`
fn holds_several(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next().is_some_and(|first| first.is_ok())
        && text.part(values.byte_offset()..).trim_start().starts_with('{')
}

/// Whether two texts are equal, as they stand or as JSON.
pub fn is_same(left: &str, right: &str) -> bool {
    left == right || is_json(left) && is_json(right) && Tree::new(left).equals(&Tree::new(right))
}
