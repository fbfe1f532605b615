//! The tokens of strict JSON, as spans.

// These are public only for the Python package.
#![allow(missing_docs)]

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{count, is_space, plain_len};

/// Most strings end within this many bytes, before a vector search would be set up.
const SHORT_STRING: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    Close,
    Key,
    String,
    /// A number or a literal.
    Scalar,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
    pub has_escape: bool,
}

#[derive(Debug)]
pub struct Tokens<'a> {
    bytes: &'a [u8],
    pos: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(json: &'a str) -> Self {
        Self { bytes: json.as_bytes(), pos: 0 }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let bytes = self.bytes;
        let is_gap = |byte| is_space(byte) || byte == b',' || byte == b':';
        let start = self.pos + count(&bytes[self.pos..], is_gap);
        let mut end = start + 1;
        let mut has_escape = false;
        let kind = match bytes.get(start)? {
            b'{' => Kind::Object,
            b'[' => Kind::Array,
            b'}' | b']' => Kind::Close,
            b'"' => {
                let closer;
                (closer, has_escape) = string_end(&bytes[end..]);
                end += closer? + 1;
                let next = bytes[end..].iter().find(|&&byte| !is_space(byte));
                if next == Some(&b':') { Kind::Key } else { Kind::String }
            }
            _ => {
                end += count(&bytes[end..], |byte| {
                    !matches!(byte, b',' | b'}' | b']') && !is_space(byte)
                });
                Kind::Scalar
            }
        };
        self.pos = end;
        Some(Token { kind, span: start..end, has_escape })
    }
}

/// Where the closing quote is in the rest of a string, and whether an escape comes before it.
#[inline]
pub fn string_end(rest: &[u8]) -> (Option<usize>, bool) {
    let mut at = plain_len(&rest[..rest.len().min(SHORT_STRING)], b'"');
    match rest.get(at) {
        Some(b'"') => return (Some(at), false),
        None => return (None, false),
        Some(_) => {}
    }
    let mut has_escape = false;
    while let Some(gap) = rest.get(at..).and_then(|ahead| memchr::memchr2(b'"', b'\\', ahead)) {
        if rest[at + gap] == b'"' {
            return (Some(at + gap), has_escape);
        }
        has_escape = true;
        at += gap + 2;
    }
    (None, has_escape)
}

/// A string's text, or any other token as it is written.
pub fn plain_text(token: &str) -> Cow<'_, str> {
    if token.starts_with('"') { decode(token) } else { token.into() }
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    let mut string = String::with_capacity(text.len() + 2);
    push_quoted(&mut string, text);
    string
}

pub fn push_quoted(json: &mut String, text: &str) {
    let needs_escapes = text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
    if needs_escapes {
        *json += &serde_json::Value::from(text).to_string();
    } else {
        json.extend(["\"", text, "\""]);
    }
}

/// The text of a string token.
pub fn decode(string: &str) -> Cow<'_, str> {
    let body = string.get(1..string.len().saturating_sub(1)).unwrap_or_default();
    if !body.contains('\\') {
        return body.into();
    }
    serde_json::from_str::<String>(string).map_or(body.into(), Cow::Owned)
}

/// The text of a piece of a string's body, which has no quotes around it.
pub fn decode_piece(written: &str) -> Cow<'_, str> {
    if !written.contains('\\') {
        return written.into();
    }
    decode(&["\"", written, "\""].concat()).into_owned().into()
}
