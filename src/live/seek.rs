//! Finds where a value starts in a text that is still arriving.
//!
//! This is a quick forecast of what `locate` will decide once it has seen all of the text.

use crate::locate::{Opening, opening};
use crate::markup::{Language, Piece, Place, Reader, Role, Surroundings, Voice};
use crate::plan::{Document, Setting};
use crate::text::*;

/// No first token that matters is longer.
const LONGEST_OPENING: usize = 200;

pub struct Seeker {
    reader: Reader,
    /// Where the value being shown stands.
    shown: Option<Place>,
}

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
                Piece::Unopened(_, closer) if closer.role == Some(Role::Reasoning) => {
                    self.shown = None
                }
                Piece::Text if text.after(self.reader.pos).starts_with("\u{FEFF}".as_bytes()) => {
                    self.reader.pass_value(self.reader.pos + '\u{FEFF}'.len_utf8(), true);
                }
                Piece::Text => match self.look(text) {
                    Sight::Unclear => return None,
                    Sight::Prose => self.reader.pass_prose(1),
                    Sight::Value(place) => {
                        self.shown = Some(place);
                        let setting =
                            self.reader.language().map_or(Setting::Open, |_| Setting::Fenced);
                        return Some(
                            Document::new(text, self.reader.pos, setting)
                                .quoted(self.reader.in_quote()),
                        );
                    }
                },
                _ => {}
            }
        }
    }

    fn look(&self, text: Text) -> Sight {
        let (reader, at) = (&self.reader, self.reader.pos);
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
            return if is_fresh && self.shown.is_none() {
                Sight::Value(Place::Aside)
            } else {
                Sight::Prose
            };
        }
        if self
            .shown
            .is_some_and(|shown| shown > place || reader.language() == Some(Language::Other))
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
