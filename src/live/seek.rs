//! Finds where a value starts in a text that is still arriving.
//!
//! This is a quick forecast of what `locate` will decide once it has seen all of the text.

use crate::locate::{Opening, opening};
use crate::markup::{Language, Piece, Place, Reader, Role, Surroundings, Voice};
use crate::plan::{Document, Setting};
use crate::text::Text;

/// How much of a value's start is looked at. No first token that matters is longer.
const LONGEST_OPENING: usize = 200;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

pub struct Seeker {
    reader: Reader,
    /// Where the value being shown stands.
    shown: Option<Place>,
}

/// What starts where the reader stands.
enum Sight {
    /// More input will tell.
    Unclear,
    Prose,
    Value(Place),
}

impl Seeker {
    pub fn new() -> Self {
        Self { reader: Reader::growing(), shown: None }
    }

    /// Goes on after a value.
    pub fn resume(&mut self, end: usize) {
        self.reader.pass_value(end.max(self.reader.pos + 1), false);
    }

    /// The next value that is at least as likely an answer as the one being shown.
    pub fn seek(&mut self, text: Text) -> Option<Document> {
        loop {
            match self.reader.next(text, text.len())? {
                // After a lone `</think>`, all that came before was reasoning.
                Piece::Unopened(_, closer) if closer.role == Some(Role::Reasoning) => {
                    self.shown = None
                }
                Piece::Text if text.after(self.reader.pos).starts_with(BYTE_ORDER_MARK) => {
                    self.reader.pass_value(self.reader.pos + BYTE_ORDER_MARK.len(), true);
                }
                Piece::Text => match self.look(text) {
                    Sight::Unclear => return None,
                    Sight::Prose => self.reader.pass_prose(1),
                    Sight::Value(place) => {
                        self.shown = Some(place);
                        return Some(self.document(text));
                    }
                },
                _ => {}
            }
        }
    }

    /// The document that starts where the reader stands.
    fn document(&self, text: Text) -> Document {
        let setting =
            if self.reader.language().is_some() { Setting::Fenced } else { Setting::Open };
        Document::new(text, self.reader.pos, setting).quoted(self.reader.in_quote())
    }

    fn look(&self, text: Text) -> Sight {
        let reader = &self.reader;
        let at = reader.pos;
        let rest = text.ahead(at, LONGEST_OPENING);
        if !b"\"{[".contains(&rest[0]) {
            return Sight::Prose;
        }
        let Surroundings { place, voice, starts_line, is_fresh, .. } =
            Surroundings::of(reader, text, at);
        if voice <= Voice::Thought {
            return Sight::Prose;
        }
        if rest[0] == b'"' {
            // A string counts only with nothing before it, and has the lowest place.
            let is_first = is_fresh && self.shown.is_none();
            return if is_first { Sight::Value(Place::Aside) } else { Sight::Prose };
        }
        // A value in a sentence, or in a block of Python, does not replace one that was fenced as JSON.
        if let Some(shown) = self.shown
            && (shown > place || reader.language() == Some(Language::Other))
        {
            return Sight::Prose;
        }
        let has_ended =
            rest.len() == LONGEST_OPENING || rest.iter().any(|byte| b"]}".contains(byte));
        match opening(rest) {
            Opening::Strong => Sight::Value(place),
            Opening::Weak if starts_line && self.shown.is_none() => Sight::Value(place),
            Opening::Weak if !has_ended => Sight::Unclear,
            _ => Sight::Prose,
        }
    }
}
