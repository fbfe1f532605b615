//! Guards against data that only looks like a comment. The grammar halts there, and the search
//! decides.

use memchr::memmem;

use super::{LITERALS, words_of};
use crate::grammar::{Expect, State};
use crate::text::{
    is_among, is_blank, is_space, is_word_byte, last_line, leading, skip, skip_back,
};

/// Whether `comment` may be a value, or the rest of a string that was closed too early.
pub fn may_be_data(before: &[u8], comment: &[u8], state: &State) -> bool {
    let line = skip_back(last_line(before), is_blank);
    is_bare_value(before, comment, state)
        || is_division(line, comment, state)
        || lost_opening_quote(comment, state)
        || !line.is_empty() && (ends_string(before, line, comment) || holds_member(comment))
}

/// `#fff` or `//cdn.example`
fn is_bare_value(before: &[u8], comment: &[u8], state: &State) -> bool {
    match comment {
        [b'#', next, ..] if !is_space(*next) && *next != b'#' => {
            let value_may_stand_here = !state.nest.has_keys() || state.expect == Expect::Value;
            let is_glued_on = !before.last().is_some_and(|&byte| is_space(byte));
            let is_colour = leading(&comment[1..], is_word_byte).iter().all(u8::is_ascii_hexdigit);
            value_may_stand_here || is_glued_on || is_colour || comment.contains(&b':')
        }
        [b'/', b'/', next, ..] if next.is_ascii_alphanumeric() => {
            let word = leading(words_of(comment), |byte| !is_space(byte));
            word.windows(2).any(|pair| b"./".contains(&pair[0]) && is_word_byte(pair[1]))
        }
        _ => false,
    }
}

/// `7 // 2`
fn is_division(line: &[u8], comment: &[u8], state: &State) -> bool {
    let follows_number =
        state.expect == Expect::Comma && matches!(line.last(), Some(b'0'..=b'9' | b')'));
    if !follows_number || !comment.starts_with(b"//") {
        return false;
    }
    let words = words_of(comment);
    words.iter().any(u8::is_ascii_digit)
        && words.iter().all(|byte| b"0123456789 .,+-*/%()[]{}".contains(byte))
}

/// `# Title",` but not `# at most 12"`, whose quote is an inch mark.
fn lost_opening_quote(comment: &[u8], state: &State) -> bool {
    let count_of = |quote| memchr::memchr_iter(quote, comment).count();
    match skip_back(comment, |byte| is_blank(byte) || b",}]".contains(&byte)) {
        [.., before, b'"'] => !before.is_ascii_digit() && count_of(b'"') % 2 == 1,
        [.., b'\''] => count_of(b'\'') == 1 && !state.nest.has_keys(),
        _ => false,
    }
}

/// Whether `line` ends in a string whose true end is in the comment: `"see "#intro" first"`.
fn ends_string(before: &[u8], line: &[u8], comment: &[u8]) -> bool {
    let last_token = skip_back(line, |byte| is_blank(byte) || b",:]}".contains(&byte));
    let mut quotes = ["\"", "'", "”", "’"].into_iter().map(str::as_bytes);
    let Some(quote) = quotes.find(|quote| last_token.ends_with(quote)) else { return false };
    let is_glued_on = before.ends_with(quote);
    if is_glued_on { memmem::find(comment, quote).is_some() } else { has_closer(comment, quote) }
}

/// Whether a `quote` in `comment` has no partner, and one is followed as the end of a string is.
fn has_closer(comment: &[u8], quote: &[u8]) -> bool {
    let mut is_unpaired = false;
    let mut could_close = false;
    for at in memmem::find_iter(comment, quote) {
        let after = &comment[at + quote.len()..];
        let is_apostrophe = quote != b"\""
            && after.first().is_some_and(u8::is_ascii_alphabetic)
            && is_word_byte(comment[at - 1]);
        if !is_apostrophe {
            is_unpaired = !is_unpaired;
            could_close |= matches!(skip(after, is_blank), [] | [b',' | b'}' | b']' | b':', ..]);
        }
    }
    is_unpaired && could_close
}

/// `// note "b": 2`
fn holds_member(comment: &[u8]) -> bool {
    let starts_value = |value: &[u8]| {
        matches!(value, [b'"' | b'\'' | b'0'..=b'9' | b'[' | b'{', ..])
            || is_among(leading(value, is_word_byte), LITERALS)
    };
    (0..comment.len()).any(|at| match &comment[at..] {
        [b'"' | b'\'', b':', value @ ..] => starts_value(skip(value, is_blank)),
        _ => false,
    })
}
