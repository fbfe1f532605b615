//! Bounded looks at a string as it is written in JSON, with its escapes.

use std::borrow::Cow;

use crate::json::decode_piece;

/// A string without its quotes.
#[inline(always)]
pub fn body_of(string: &[u8]) -> &[u8] {
    &string[1..string.len() - 1]
}

/// Where the line of a string starts that `before` ends in: after a quote or a `\n`.
pub fn line_start(mut before: &[u8]) -> usize {
    loop {
        before = match before {
            [] | [.., b'"'] | [.., b'\\', b'n'] => return before.len(),
            [earlier @ .., _] => earlier,
        };
    }
}

/// The text of a piece of a string's body, which a limit may have cut inside a character.
pub fn decoded(piece: &[u8]) -> Cow<'_, str> {
    match String::from_utf8_lossy(piece) {
        Cow::Borrowed(piece) => decode_piece(piece),
        Cow::Owned(piece) => decode_piece(&piece).into_owned().into(),
    }
}
