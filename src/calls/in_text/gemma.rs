//! Gemma's arguments: bare keys, and raw strings between two tokens.

use super::cursor::Cursor;
use crate::json::{quote, string_end};
use crate::rule::Rule;
use crate::text::Slice;

const DELIMITERS: [&str; 2] = ["<|\"|>", "<escape>"];
const ENDS_OF_KEY: [char; 9] = [':', '=', '<', '{', '}', '[', ']', ',', '\n'];

/// The arguments so far, as JSON.
#[derive(Default)]
struct Rewritten {
    json: String,
    /// The brackets that are open.
    open: Vec<char>,
    wants_key: bool,
    follows_key: bool,
}

impl Cursor<'_> {
    /// Rewrites the keys and strings as JSON. The rest is left for the gate to judge.
    pub fn gemma_arguments(&mut self) {
        let mut out = Rewritten::default();
        self.rest = self.rest.trim_start();
        while let Some(next) = self.rest.chars().next() {
            if let Some(delimiter) = DELIMITERS.into_iter().find(|it| self.rest.starts_with(it)) {
                let Some((text, rest)) = self.rest.part(delimiter.len()..).split_once(delimiter)
                else {
                    self.rest = "";
                    break;
                };
                out.json += &quote(text);
                self.rest = rest;
            } else if next == '<' {
                // A token ends the call, whatever is open.
                break;
            } else {
                self.skip(out.add(self.rest, next));
            }
            out.note_what_follows(next);
            if out.open.is_empty() {
                break;
            }
        }
        let is_open = !out.open.is_empty() || out.json.is_empty();
        if is_open && !self.rest.is_empty() {
            self.last().fault(Rule::MalformedCall, "a token stands where no string starts");
        }
        self.set_arguments(&out.json, is_open);
    }
}

impl Rewritten {
    /// Takes the string, the key or the character that starts `rest` with `first`. Returns its length.
    fn add(&mut self, rest: &str, first: char) -> usize {
        if let Some(len) = quoted_len(rest, first) {
            self.json += rest.part(..len);
            return len;
        }
        // Gemma 4 slips into Python's keywords.
        if first == '=' && self.follows_key {
            self.json.push(':');
            return 1;
        }
        if self.wants_key && !first.is_whitespace() && !"}'".contains(first) {
            let len = rest.find(ENDS_OF_KEY).unwrap_or(rest.len()).max(first.len_utf8());
            self.json += &quote(rest.part(..len).trim_end());
            return len;
        }
        self.json.push(first);
        if "{[".contains(first) {
            self.open.push(first);
        } else if "}]".contains(first) {
            self.open.pop();
        }
        first.len_utf8()
    }

    /// Works out what may come after the piece that started with `first`.
    fn note_what_follows(&mut self, first: char) {
        self.follows_key = self.wants_key && (first.is_alphanumeric() || first == '_');
        let starts_member = self.open.last() == Some(&'{') && "{,".contains(first);
        self.wants_key = starts_member || self.wants_key && first.is_whitespace();
    }
}

/// The length of the string that starts `rest` with the quote `first`, with both quotes.
fn quoted_len(rest: &str, first: char) -> Option<usize> {
    match first {
        '"' => match string_end(&rest.as_bytes()[1..]) {
            (Some(body_len), _) => Some(body_len + "\"\"".len()),
            (None, _) => Some(rest.len()),
        },
        '\'' => single_quoted_len(rest),
        _ => None,
    }
}

/// A token ends the search, since the first quote may be an apostrophe.
fn single_quoted_len(rest: &str) -> Option<usize> {
    let starts_token = |text: &str| text.starts_with("<|") || text.starts_with("<tool_call|>");
    let mut bytes = rest.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, b'\'') => return Some(at + 1),
            (at, b'<') if starts_token(rest.part(at..)) => return None,
            _ => {}
        }
    }
}
