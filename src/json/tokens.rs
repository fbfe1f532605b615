//! The tokens of strict JSON, as spans.

// These are public only for the Python package.
#![allow(missing_docs)]

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{count, is_space, plain_len};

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
        let start = self.pos
            + count(&bytes[self.pos..], |byte| is_space(byte) || byte == b',' || byte == b':');
        let (mut end, mut has_escape) = (start + 1, false);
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
    // Most strings are over before a vector search would be set up.
    let (mut at, mut has_escape) = (plain_len(&rest[..rest.len().min(32)], b'"'), false);
    match rest.get(at) {
        Some(b'"') => return (Some(at), false),
        None => return (None, false),
        Some(_) => {}
    }
    loop {
        match rest.get(at..).and_then(|ahead| memchr::memchr2(b'"', b'\\', ahead)) {
            Some(gap) if rest[at + gap] == b'\\' => (at, has_escape) = (at + gap + 2, true),
            closer => return (closer.map(|gap| at + gap), has_escape),
        }
    }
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
    match text.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..0x20)) {
        true => *json += &serde_json::Value::from(text).to_string(),
        false => json.extend(["\"", text, "\""]),
    }
}

/// The text of a string token.
pub fn decode(string: &str) -> Cow<'_, str> {
    let body = string.get(1..string.len().saturating_sub(1)).unwrap_or_default();
    match body.contains('\\') {
        true => serde_json::from_str::<String>(string).map_or(body.into(), Cow::Owned),
        false => body.into(),
    }
}
