//! Whether the text after a value shows that the value has ended.

use super::REACH;
use crate::grammar::is_unusual_space;
use crate::locate::opening::skip_filler;
use crate::markup::{Role, Side, fence_line, marker};
use crate::plan::{quoted_key_len, starts_value};
use crate::rule::Rule;
use crate::text::{
    Text, count, first_char, first_line, is_among, is_blank, is_space, is_word_byte, skip,
    skip_back,
};

/// What the text directly after a value gives reason to doubt.
pub fn doubt_after(text: Text, end: usize) -> Option<Rule> {
    let rest = text.ahead(end, REACH);
    let line = first_line(rest);
    let next = skip(rest, is_space);
    if marker(next).is_some() {
        None
    } else if continues_expression(line) {
        Some(Rule::Fragment)
    } else if is_glued(line) || continues_document(line, next) {
        Some(Rule::Leftover)
    } else {
        None
    }
}

/// Whether nothing but comments stands between `end` and the end of the fence, tag or text.
pub fn fills(text: Text, end: usize) -> bool {
    let next = after_filler(text, end);
    if next.is_empty() || fence_line(next).is_some() {
        return true;
    }
    marker(next).is_some_and(|marker| match marker.side {
        Side::Opens => false,
        Side::Closes => true,
        Side::Alone => marker.role != Some(Role::Call),
    })
}

/// What follows a value that ends at `end`, past a semicolon, white space and comments.
pub fn after_filler<'a>(text: Text<'a>, end: usize) -> &'a [u8] {
    let rest = text.after(end);
    let next = skip_filler(rest.strip_prefix(b";").unwrap_or(rest));
    // The fence that closes a quoted block.
    let quoted = skip(next, |byte| byte == b'>' || is_blank(byte));
    if fence_line(quoted).is_some() { quoted } else { next }
}

/// Whether the rest of a value's line makes it an operand: `.items()`, ` + more` or ` if a else b`.
fn continues_expression(line: &[u8]) -> bool {
    match skip(line, is_blank) {
        [b'.', method, ..] => is_word_byte(*method),
        // The end of bold text
        [b'*', b'*', ..] => false,
        [b'+' | b'*' | b'|' | b'&' | b'%' | b'=' | b'^', ..] | [b'/', b' ', ..] => true,
        [b'i', b'f', b' ', condition @ ..] => {
            condition.split(|&byte| !is_word_byte(byte)).any(|word| is_among(word, "else"))
        }
        _ => matches!(line, [b'(' | b'[', ..]),
    }
}

/// Whether something other than markup, a comment or the end of a sentence touches the value.
fn is_glued(line: &[u8]) -> bool {
    match line {
        [] | [b'`' | b'<', ..] | [b'*', b'*', ..] | [b'/', b'/' | b'*', ..] => false,
        [b'.' | b'!' | b';'] | [b'.' | b'!' | b';', b' ' | b'\r' | b'`' | b'<', ..] => false,
        [first, ..] => {
            let sets_apart = |mark| mark == '。' || is_unusual_space(mark);
            !is_space(*first) && !first_char(line).is_some_and(sets_apart)
        }
    }
}

/// Whether the rest of the value's `line`, or what comes `next` on any line, reads as more JSON.
fn continues_document(line: &[u8], next: &[u8]) -> bool {
    let starts_with_mark = matches!(next, [b',' | b':' | b'"' | b'\'', ..] | [b'.', b'.', ..])
        || ["，", "：", "…", "“", "”"].iter().any(|mark| next.starts_with(mark.as_bytes()));
    let has_unpaired_quote = || memchr::memchr_iter(b'"', line).count() % 2 == 1;
    starts_with_mark || has_unpaired_quote() || starts_bare_member(next) || holds_member(line)
}

/// `size: 2,` as in a JavaScript object.
fn starts_bare_member(rest: &[u8]) -> bool {
    let line = skip_back(first_line(rest), is_blank);
    let (key, after_key) = line.split_at(count(line, is_word_byte));
    let Some(value) = after_key.strip_prefix(b":") else { return false };
    key.first().is_some_and(u8::is_ascii_lowercase) && starts_value(skip(value, is_blank))
}

/// Whether `line` has a quoted key and a value, before any code span or other value.
fn holds_member(line: &[u8]) -> bool {
    let open = &line[..memchr::memchr3(b'`', b'{', b'[', line).unwrap_or(line.len())];
    memchr::memchr_iter(b'"', open).any(|at| starts_member(&line[at..]))
}

/// Whether `rest` starts with a quoted key, and a value on the same line.
pub fn starts_member(rest: &[u8]) -> bool {
    quoted_key_len(rest).is_some_and(|len| starts_value(skip(&rest[len..], is_blank)))
}
