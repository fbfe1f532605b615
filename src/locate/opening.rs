//! Judges from its first tokens whether a bracket opens a document.

use crate::grammar::{self, Quote, full_width_mark, is_unusual_space};
use crate::plan::{key_follows, starts_value};
use crate::text::utf8::FULL_WIDTH_START;
use crate::text::{at_line_end, count, first_char, first_line, is_among, is_blank, is_space, skip};

/// So many brackets in a row open a document, whatever follows them.
const MOST_OPENERS: usize = 8;
/// So does a bracket before more white space and comments than this, if nothing else is in sight.
const LONGEST_FILLER: usize = 256;
const LONGEST_KEY: usize = 96;
/// How much of the line after a bracket is searched for the marks of a list or an object.
const LINE_IN_SIGHT: usize = 256;
/// With an escaped quote and an escaped line break, which start a document that was itself a string.
const QUOTES: [&str; 8] = ["\"", "'", "“", "‘", "”", "＂", "\\\"", "\\n"];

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
        [FULL_WIDTH_START, _, _, after @ ..] => match full_width_mark(first_char(rest)?)? {
            mark @ (b'{' | b'[') => Some((mark, after)),
            _ => None,
        },
        _ => None,
    }
}

/// Passes over white space, colours and comments.
pub fn skip_filler(mut rest: &[u8]) -> &[u8] {
    loop {
        rest = skip(rest, is_space);
        let Some(len) = filler_len(rest) else { return rest };
        rest = &rest[len..];
    }
}

fn filler_len(rest: &[u8]) -> Option<usize> {
    if let Some(space) = first_char(rest).filter(|&first| is_unusual_space(first)) {
        return Some(space.len_utf8());
    }
    let is_comment = matches!(rest, [b'/', ..] | [b'#', b' ' | b'#' | b'\n' | b'\r', ..]);
    if is_comment { grammar::comment_len(rest) } else { grammar::colour_len(rest) }
}

pub fn opening(rest: &[u8]) -> Opening {
    let Some((mut mark, mut after)) = opener(rest) else { return Opening::Prose };
    for depth in 0..MOST_OPENERS {
        let first = skip_filler(after);
        if let Some(inner) = opener(first) {
            (mark, after) = inner;
            continue;
        }
        let is_out_of_sight = first.is_empty() && after.len() > LONGEST_FILLER;
        // Prose does not end a line with a bracket, but a cut reply may end with a single one.
        let breaks_line = at_line_end(after) && (depth > 0 || !first.is_empty());
        if is_out_of_sight || breaks_line {
            return Opening::Strong;
        }
        return of_first_token(mark, first);
    }
    Opening::Strong
}

/// `first` is the text after the opener `mark`, from its first token on.
fn of_first_token(mark: u8, first: &[u8]) -> Opening {
    let (word, after_word) =
        first.split_at(grammar::key_len(&first[..first.len().min(LONGEST_KEY)]));
    let is_quoted = Quote::marker(first).is_some()
        || QUOTES.iter().any(|quote| first.starts_with(quote.as_bytes()));
    // `{name": 1}`
    let lost_a_quote =
        !word.is_empty() && matches!(after_word, [b'"' | b'\'', b':' | b',' | b']', ..]);
    let has_bare_key = || !word.is_empty() && skip(after_word, is_blank).starts_with(b":");
    let is_keyed = mark == b'{' && (key_follows(first) || has_bare_key());
    if is_quoted || is_keyed || lost_a_quote {
        return Opening::Strong;
    }
    // `[tru`, at the end of the text
    let is_cut = after_word.is_empty();
    // `[ObjectId('7')]`
    let starts_call = after_word.starts_with(b"('");
    let is_weak = is_cut
        || starts_call
        || starts_with_mark_of_document(first)
        || starts_value(first)
        || is_among(word, "nan infinity inf undefined nil")
        || has_separators(mark, first);
    if is_weak { Opening::Weak } else { Opening::Prose }
}

/// `[]`, `[(1, 2)]`, `[.5]`, `[…]`
fn starts_with_mark_of_document(first: &[u8]) -> bool {
    matches!(first, [b'}' | b']' | b'(' | b'+' | b'.' | b',' | b'/' | b'`', ..])
        || first.starts_with(&[FULL_WIDTH_START])
        || first.starts_with("…".as_bytes())
}

/// `[red, green]`, `{a = 1}`
fn has_separators(mark: u8, first: &[u8]) -> bool {
    let line = first_line(&first[..first.len().min(LINE_IN_SIGHT)]);
    let inside = &line[..count(line, |byte| !b"]}".contains(&byte))];
    let separators: &[u8] = if mark == b'{' { b",\":=" } else { b",\"" };
    inside.iter().any(|byte| separators.contains(byte))
}
