//! Tells a growing prefix of strict JSON as events.

use std::fmt::Write;

use super::event::{Event, Listener};
use super::path::Path;
use crate::json::{decode, push_segment, string_end};
use crate::text::{Slice, count, is_space};

#[derive(Default)]
pub struct Narrator {
    /// Of the value being told.
    pub path: Path,
    open: Vec<Level>,
    in_string: bool,
}

struct Level {
    path_len: usize,
    next: Next,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Key,
    Member,
    Element(usize),
}

impl Narrator {
    /// For a value that stands at `path`.
    pub fn at(path: Path) -> Self {
        Self { path, ..Self::default() }
    }

    /// As it would be after telling `prefix`.
    pub fn after(prefix: &str) -> Self {
        let mut narrator = Self::default();
        narrator.tell(prefix, 0, &mut |_| {});
        narrator.path.forget();
        narrator
    }

    /// The `prefix` that has been told, with all that is open closed.
    pub fn closed(&self, prefix: &str) -> String {
        let closer = |level: &Level| if matches!(level.next, Next::Element(_)) { ']' } else { '}' };
        let mut json = prefix.to_owned();
        json.extend(self.in_string.then_some('"'));
        json.extend(self.open.iter().rev().map(closer));
        json
    }

    /// Tells the next piece, in which only a string value may be unfinished, and not in an escape.
    /// What closes at or after `whole_until` was closed by a repair, and is not told as whole.
    #[inline]
    pub fn tell(&mut self, piece: &str, whole_until: usize, listener: Listener) {
        let mut at = 0;
        while at < piece.len() {
            let rest = piece.part(at..);
            let (len, closes) = match self.in_string {
                true => self.string_body(rest, listener),
                false => self.token(rest, listener),
            };
            at += len;
            if closes && at <= whole_until {
                listener(Event::Close { path: &self.path.text });
            }
        }
    }

    /// Like `token`, returns the length that it took, and whether that closed the value at `path`.
    #[inline]
    fn string_body(&mut self, rest: &str, listener: Listener) -> (usize, bool) {
        let (end, has_escape) = string_end(rest.as_bytes());
        let body = rest.part(..end.unwrap_or(rest.len()));
        if has_escape {
            self.path.append(&decode(&["\"", body, "\""].concat()), listener);
        } else if !body.is_empty() {
            self.path.append(body, listener);
        }
        self.in_string = end.is_none();
        (body.len() + usize::from(end.is_some()), end.is_some())
    }

    fn token(&mut self, rest: &str, listener: Listener) -> (usize, bool) {
        let bytes = rest.as_bytes();
        let is_gap = |byte| is_space(byte) || byte == b',' || byte == b':';
        if let gap @ 1.. = count(bytes, is_gap) {
            return (gap, false);
        }
        if let Some(level) = self.open.last_mut() {
            if level.next != Next::Member {
                self.path.truncate(level.path_len);
            }
            level.next = match (bytes[0], level.next) {
                (b'}' | b']', _) => return (1, self.open.pop().is_some()),
                (b'"', Next::Key) => {
                    let len = string_end(&bytes[1..]).0.map_or(rest.len(), |end| end + 2);
                    push_segment(&mut self.path.text, &decode(rest.part(..len)));
                    level.next = Next::Member;
                    return (len, false);
                }
                (_, Next::Element(index)) => {
                    // Writing to a string cannot fail.
                    let _ = write!(self.path.text, "/{index}");
                    Next::Element(index + 1)
                }
                _ => Next::Key,
            };
        }
        let path_len = self.path.text.len();
        let (len, value) = match bytes[0] {
            b'"' => (1, "\"\""),
            b'{' => (1, "{}"),
            b'[' => (1, "[]"),
            _ => {
                let len = 1 + count(&bytes[1..], |byte| !is_gap(byte) && !b"]}".contains(&byte));
                (len, rest.part(..len))
            }
        };
        match bytes[0] {
            b'{' => self.open.push(Level { path_len, next: Next::Key }),
            b'[' => self.open.push(Level { path_len, next: Next::Element(0) }),
            first => self.in_string = first == b'"',
        }
        self.path.set(value, listener);
        (len, false)
    }
}
