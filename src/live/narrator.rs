//! Tells a growing prefix of strict JSON as events.

use std::fmt::Write;

use super::event::{Event, Listener};
use super::path::Path;
use crate::json::{decode, push_segment, string_end};
use crate::text::{Slice, count, is_space};

#[derive(Default)]
pub struct Narrator {
    /// The path of the value being told.
    pub path: Path,
    open: Vec<Level>,
    in_string: bool,
}

/// An array or an object that is open.
struct Level {
    path_len: usize,
    next: Next,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Key,
    /// The value of a member, whose key is in the path already.
    Member,
    Element(usize),
}

/// What one step has told.
struct Told {
    len: usize,
    /// It closed the value at the path.
    closes: bool,
}

impl Narrator {
    /// A narrator for a value that stands at `path`.
    pub fn at(path: Path) -> Self {
        Self { path, ..Self::default() }
    }

    /// A narrator as it would be after telling `prefix`.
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
        if self.in_string {
            json.push('"');
        }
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
            let Told { len, closes } = if self.in_string {
                self.string_body(rest, listener)
            } else {
                self.token(rest, listener)
            };
            at += len;
            if closes && at <= whole_until {
                listener(Event::Close { path: &self.path.text });
            }
        }
    }

    #[inline]
    fn string_body(&mut self, rest: &str, listener: Listener) -> Told {
        let (end, has_escape) = string_end(rest.as_bytes());
        let body = rest.part(..end.unwrap_or(rest.len()));
        if has_escape {
            self.path.append(&decode(&["\"", body, "\""].concat()), listener);
        } else if !body.is_empty() {
            self.path.append(body, listener);
        }
        let closes = end.is_some();
        self.in_string = !closes;
        Told { len: body.len() + usize::from(closes), closes }
    }

    fn token(&mut self, rest: &str, listener: Listener) -> Told {
        let bytes = rest.as_bytes();
        let gap = count(bytes, is_gap);
        if gap > 0 {
            return Told { len: gap, closes: false };
        }
        if let Some(level) = self.open.last_mut() {
            if level.next != Next::Member {
                self.path.truncate(level.path_len);
            }
            match (bytes[0], level.next) {
                (b'}' | b']', _) => {
                    self.open.pop();
                    return Told { len: 1, closes: true };
                }
                (b'"', Next::Key) => {
                    let (body_len, _) = string_end(&bytes[1..]);
                    let len = body_len.map_or(rest.len(), |len| len + "\"\"".len());
                    push_segment(&mut self.path.text, &decode(rest.part(..len)));
                    level.next = Next::Member;
                    return Told { len, closes: false };
                }
                (_, Next::Element(index)) => {
                    // Writing to a string cannot fail.
                    let _ = write!(self.path.text, "/{index}");
                    level.next = Next::Element(index + 1);
                }
                _ => level.next = Next::Key,
            }
        }
        Told { len: self.start_value(rest, listener), closes: false }
    }

    /// Tells a whole scalar, or the opener of any other value. Returns its length.
    #[inline]
    fn start_value(&mut self, rest: &str, listener: Listener) -> usize {
        let bytes = rest.as_bytes();
        let path_len = self.path.text.len();
        let empty = match bytes[0] {
            b'"' => {
                self.in_string = true;
                "\"\""
            }
            b'{' => {
                self.open.push(Level { path_len, next: Next::Key });
                "{}"
            }
            b'[' => {
                self.open.push(Level { path_len, next: Next::Element(0) });
                "[]"
            }
            _ => {
                let len = 1 + count(&bytes[1..], |byte| !is_gap(byte) && !b"]}".contains(&byte));
                self.path.set(rest.part(..len), listener);
                return len;
            }
        };
        self.path.set(empty, listener);
        1
    }
}

#[inline]
fn is_gap(byte: u8) -> bool {
    is_space(byte) || byte == b',' || byte == b':'
}
