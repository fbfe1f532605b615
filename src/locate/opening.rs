//! Judges from its first tokens whether a bracket opens a document.

use crate::grammar::{self, Quote, full_width_mark, is_unusual_space};
use crate::plan::{key_follows, starts_value};
use crate::text::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    /// `[above]`, `{your pet}`
    Prose,
    /// `[1, 3)`, `{2, 5}`: a document only if it reads as one or stands where one would.
    Weak,
    /// `{"`, `{name:`, `["`
    Strong,
}

/// The ASCII form of the opener that starts `rest`, and what follows it.
pub fn opener(rest: &[u8]) -> Option<(u8, &[u8])> {
    match rest {
        [mark @ (b'{' | b'['), after @ ..] => Some((*mark, after)),
        [0xEF, _, _, after @ ..] => {
            Some((full_width_mark(first_char(rest)?).filter(|mark| b"{[".contains(mark))?, after))
        }
        _ => None,
    }
}

/// Passes over white space, colours and comments.
pub fn skip_filler(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = skip(rest, is_space);
        let is_comment = matches!(rest, [b'/', ..] | [b'#', b' ' | b'#' | b'\n' | b'\r', ..]);
        let len = match first_char(rest) {
            Some(space) if is_unusual_space(space) => Some(space.len_utf8()),
            _ if is_comment => grammar::comment_len(rest),
            _ => grammar::colour_len(rest),
        };
        let Some(len) = len else { return rest };
        rest = &rest[len..];
    }
}

pub fn opening(rest: &[u8]) -> Opening {
    let Some((mut mark, mut after)) = opener(rest) else { return Opening::Prose };
    for nested in 0..8 {
        let first = skip_filler(after);
        match opener(first) {
            Some(inner) => (mark, after) = inner,
            None if first.is_empty() && after.len() > 256 => break,
            None => return of_first_token(mark, first, at_line_end(after), nested > 0),
        }
    }
    Opening::Strong
}

fn of_first_token(mark: u8, first: &[u8], breaks_line: bool, nested: bool) -> Opening {
    let quotes = ["\"", "'", "“", "‘", "”", "＂", "\\\"", "\\n"];
    let is_quoted = Quote::marker(first).is_some()
        || quotes.iter().any(|quote| first.starts_with(quote.as_bytes()));
    let word = grammar::key_len(&first[..first.len().min(96)]);
    let lost_a_quote = word > 0 && matches!(first[word..], [b'"' | b'\'', b':' | b',' | b']', ..]);
    let is_keyed = mark == b'{'
        && (key_follows(first) || word > 0 && skip(&first[word..], is_blank).starts_with(b":"));
    if is_quoted || is_keyed || lost_a_quote || breaks_line && (nested || !first.is_empty()) {
        return Opening::Strong;
    }
    let line = first_line(&first[..first.len().min(256)]);
    let inside = &line[..count(line, |byte| !b"]}".contains(&byte))];
    let is_weak = match first {
        [] | [b'}' | b']' | b'(' | b'+' | b'.' | b',' | b'/' | b'`' | 0xEF, ..] => true,
        _ if word == first.len() || first.starts_with("…".as_bytes()) => true,
        _ => {
            starts_value(first)
                || is_among(&first[..word], "nan infinity inf undefined nil")
                || inside.iter().any(|byte| b",\"".contains(byte))
                || mark == b'{' && inside.iter().any(|byte| b":=".contains(byte))
                || first[word..].starts_with(b"('")
        }
    };
    if is_weak { Opening::Weak } else { Opening::Prose }
}
