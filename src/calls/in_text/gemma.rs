//! Gemma's arguments: bare keys, and raw strings between two tokens.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::json::{quote, string_end};
use crate::rule::Rule;
use crate::text::Slice;

const DELIMITERS: [&str; 2] = ["<|\"|>", "<escape>"];

impl Cursor<'_> {
    /// Rewrites the keys and strings as JSON. The rest is left for the gate to judge.
    pub fn gemma_arguments(&mut self) {
        let (mut json, mut open, mut wants_key) = (String::new(), Vec::new(), false);
        let mut follows_key = false;
        self.rest = self.rest.trim_start();
        while let Some(next) = self.rest.chars().next() {
            let delimiter =
                DELIMITERS.into_iter().find(|delimiter| self.rest.starts_with(delimiter));
            let len = match (delimiter, next) {
                (Some(delimiter), _) => {
                    let Some((text, _)) = self.rest.part(delimiter.len()..).split_once(delimiter)
                    else {
                        self.rest = "";
                        break;
                    };
                    json += &quote(text);
                    text.len() + 2 * delimiter.len()
                }
                // A token ends the call, whatever is open.
                (_, '<') => break,
                (_, '"') => {
                    let len = string_end(&self.rest.as_bytes()[1..])
                        .0
                        .map_or(self.rest.len(), |end| end + 2);
                    json += self.rest.part(..len);
                    len
                }
                (_, '\'') if single_quoted_len(self.rest).is_some() => {
                    let len = single_quoted_len(self.rest).unwrap_or(1);
                    json += self.rest.part(..len);
                    len
                }
                // Gemma 4 slips into Python's keywords.
                (_, '=') if follows_key => {
                    json.push(':');
                    1
                }
                _ if wants_key && !next.is_whitespace() && !"}'".contains(next) => {
                    let len = self
                        .rest
                        .find([':', '=', '<', '{', '}', '[', ']', ',', '\n'])
                        .unwrap_or(self.rest.len())
                        .max(next.len_utf8());
                    json += &quote(self.rest.part(..len).trim_end());
                    len
                }
                _ => {
                    json.push(next);
                    open.extend("{[".contains(next).then_some(next));
                    open.pop_if(|_| "}]".contains(next));
                    next.len_utf8()
                }
            };
            follows_key = wants_key && (next.is_alphanumeric() || next == '_');
            wants_key = open.last() == Some(&'{') && "{,".contains(next)
                || wants_key && next.is_whitespace();
            self.skip(len);
            if open.is_empty() {
                break;
            }
        }
        let is_open = !open.is_empty() || json.is_empty();
        if is_open && !self.rest.is_empty() {
            self.last().fault(Rule::MalformedCall, "a token stands where no string starts");
        }
        (self.last().arguments, self.last().is_open) = (Arguments::of(&json), is_open);
    }
}

/// With both quotes. A token ends the search, since the first may be an apostrophe.
fn single_quoted_len(rest: &str) -> Option<usize> {
    let mut bytes = rest.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, b'\'') => return Some(at + 1),
            (at, b'<')
                if rest.part(at..).starts_with("<|")
                    || rest.part(at..).starts_with("<tool_call|>") =>
            {
                return None;
            }
            _ => {}
        }
    }
}
