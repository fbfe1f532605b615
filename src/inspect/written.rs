//! Bounded looks at a string as it is written in JSON, with its escapes.

use std::borrow::Cow;

use crate::json::decode_piece;

/// The first `most` bytes, or all of them.
#[inline]
pub fn head(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[..bytes.len().min(most)]
}

/// The last `most` bytes, or all of them.
#[inline]
pub fn tail(bytes: &[u8], most: usize) -> &[u8] {
    &bytes[bytes.len().saturating_sub(most)..]
}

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
