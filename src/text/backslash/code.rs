//! Tells an escape of the code that a string holds from an escape of the string itself.

use super::key_before;
use crate::text::*;

const REACH: usize = 256;
/// The last word of a key whose value is code.
const CODE_KEYS: &str = "command commands cmd run exec sh bash shell script code source snippet sql \
    pattern regex regexp re replace replacement expr expression args argv";
/// Programs that a command often starts with, and a sentence seldom.
const PROGRAMS: &str = "echo printf grep egrep rg sed awk tr xargs git cd ls cat rm mv cp mkdir \
    touch curl ssh sudo perl python node jq";

/// Whether the Python or JavaScript escape at `at`, in a string in `quote`, may be code as it stands.
pub fn may_belong_to_code(bytes: &[u8], at: usize, quote: u8, is_python: bool) -> bool {
    let (start, string) = string_around(bytes, at, quote);
    let (before, escape) = string.split_at(at - start);
    // What `repr` writes for a character that cannot be printed.
    let is_unprintable = matches!(
        escape,
        [_, b'x', b'0' | b'1' | b'8' | b'9', ..]
            | [_, b'x', b'7', b'f', ..]
            | [_, b'x', b'a', b'0' | b'd', ..]
            | [_, b'U', ..]
    );
    if is_python && is_unprintable {
        return false;
    }
    let first_word = &string[..count(string, |byte| byte != b' ')];
    if is_among(key_before(bytes, start), CODE_KEYS)
        || first_word.first().is_some_and(u8::is_ascii_lowercase) && is_among(first_word, PROGRAMS)
        || quote != b'\'' && quotes_in(before) % 2 == 1
    {
        return true;
    }
    let is_wordy =
        |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte >= 0x80);
    match escape {
        [_, b'\'', after @ ..] if is_wordy(before.last()) && is_wordy(after.first()) => false,
        [_, b'\'', ..] => has_syntax(string) || quotes_in(string) > 0,
        [_, b'x', b'0'..=b'7', ..] | [_, b'0' | b'v', ..] if quote != b'\'' => {
            has_syntax(string) || string.contains(&b' ')
        }
        _ => has_syntax(string),
    }
}

/// Whether the string in `quote` around the `\"` at `at` has double quotes with no backslash too.
/// Its writer then needed none, so that this one is the code's.
pub fn has_raw_double_quotes(bytes: &[u8], at: usize, quote: u8) -> bool {
    let (_, string) = string_around(bytes, at, quote);
    memchr::memchr_iter(b'"', string).any(|at| !is_escaped(string, at))
}

/// Where the string starts and what it holds, as far as `REACH`.
fn string_around(bytes: &[u8], at: usize, quote: u8) -> (usize, &[u8]) {
    let is_edge = |&edge: &usize| bytes[edge] == quote && !is_escaped(bytes, edge);
    let (floor, ceiling) = (at.saturating_sub(REACH), bytes.len().min(at + REACH));
    let start = (floor..at).rfind(is_edge).map_or(floor, |edge| edge + 1);
    (start, &bytes[start..(at + 2..ceiling).find(is_edge).unwrap_or(ceiling)])
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    count_back(&bytes[at.saturating_sub(8)..at], |byte| byte == b'\\') % 2 == 1
}

/// Single quotes with no backslash, other than apostrophes inside words.
fn quotes_in(text: &[u8]) -> usize {
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphabetic);
    let quotes = memchr::memchr_iter(b'\'', text).filter(|&at| !is_escaped(text, at));
    quotes.filter(|&at| !(is_letter(at.wrapping_sub(1)) && is_letter(at + 1))).count()
}

fn has_syntax(string: &[u8]) -> bool {
    (0..string.len()).any(|at| match string[at..] {
        [b'=' | b'|' | b'{' | b'}' | b'`', ..]
        | [b'&', b'&', ..]
        | [b'\\', b'\\', ..]
        | [b'/', b'\\', ..] => true,
        [b'$', next, ..] => next.is_ascii_alphabetic() || next == b'(',
        [b' ', b'-', next, ..] => next.is_ascii_alphabetic() || next == b'-',
        [b' ', b'>' | b'<', b' ' | b'>', ..] => true,
        [name, b'(', ..] => is_word_byte(name),
        _ => false,
    })
}

/// Where `\n` and its like stand inside the quotes that open and close on this line of code.
pub fn escapes_in_literals(line: &[u8]) -> Vec<usize> {
    let (mut escapes, mut in_closed_literals) = (Vec::new(), 0);
    let has_literal = || memchr::memchr2(b'"', b'\'', line).is_some();
    if memchr::memchr(b'\\', line).is_none() || !has_literal() || starts_as_sentence(line) {
        return escapes;
    }
    let (mut open_quote, mut bytes) = (None, line.iter().enumerate().peekable());
    while let Some((at, &byte)) = bytes.next() {
        match byte {
            b'\\' => {
                let escaped = bytes.next_if(|(_, next)| b"\\bfnrt".contains(next));
                if open_quote.is_some() && escaped.is_some_and(|(_, &next)| next != b'\\') {
                    escapes.push(at);
                }
            }
            _ if open_quote == Some(byte) => {
                (open_quote, in_closed_literals) = (None, escapes.len())
            }
            b'\'' if is_apostrophe(&line[..at]) => {}
            b'"' | b'\'' => open_quote = open_quote.or(Some(byte)),
            _ => {}
        }
    }
    escapes.truncate(in_closed_literals);
    escapes
}

/// Prose that quotes a text may mean the line break: `The output will be 'a\nb'`.
fn starts_as_sentence(line: &[u8]) -> bool {
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_alphabetic);
    let line = skip(line, |byte| byte.is_ascii_digit() || b".- ".contains(&byte));
    let mut words = line.split(|&byte| byte == b' ');
    words
        .next()
        .is_some_and(|first| is_word(first) && matches!(first, [b'A'..=b'Z', b'a'..=b'z', ..]))
        && words.take(6).filter(|word| is_word(word)).count() >= 3
}

/// As in `it's`, and not as in `f'{x}'` or `awk -F'\t'`.
fn is_apostrophe(before: &[u8]) -> bool {
    let word =
        &before[before.len() - count_back(before, |byte| is_word_byte(byte) || byte == b'-')..];
    !matches!(word, [] | [b'-', ..] | b"f" | b"r" | b"b" | b"u" | b"rb" | b"fr" | b"rf")
}
