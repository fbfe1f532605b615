//! Tells an escape of the code that a string holds from an escape of the string itself.

use super::key_before;
use crate::text::{count_back, is_among, is_word_byte, leading, skip, trailing};

/// How far from an escape its string is looked at.
const REACH: usize = 256;
/// So many backslashes in a row are counted, to tell whether a quote is escaped.
const MOST_BACKSLASHES: usize = 8;
/// The last word of a key whose value is code.
const CODE_KEYS: &str = "command commands cmd run exec sh bash shell script code source snippet sql \
    pattern regex regexp re replace replacement expr expression args argv";
/// Programs that a command often starts with, and a sentence seldom.
const PROGRAMS: &str = "echo printf grep egrep rg sed awk tr xargs git cd ls cat rm mv cp mkdir \
    touch curl ssh sudo perl python node jq";

/// Whether the Python or JavaScript escape at `at`, in a string in `quote`, may be code as it
/// stands.
pub fn may_belong_to_code(bytes: &[u8], at: usize, quote: u8, is_python: bool) -> bool {
    let (start, string) = string_around(bytes, at, quote);
    let (before, escape) = string.split_at(at - start);
    if is_python && is_unprintable(escape) {
        return false;
    }
    let is_code = is_among(key_before(bytes, start), CODE_KEYS) || starts_with_program(string);
    // `"x = '\x41'"`
    let is_in_literal = || quote != b'\'' && quotes_in(before) % 2 == 1;
    if is_code || is_in_literal() {
        return true;
    }
    let is_wordy = |byte: Option<&u8>| {
        byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
    };
    match escape {
        // `"the florist\'s order"`
        [_, b'\'', after @ ..] if is_wordy(before.last()) && is_wordy(after.first()) => false,
        [_, b'\'', ..] => has_syntax(string) || quotes_in(string) > 0,
        // `"split at \0"`
        [_, b'x', b'0'..=b'7', ..] | [_, b'0' | b'v', ..] if quote != b'\'' => {
            has_syntax(string) || string.contains(&b' ')
        }
        _ => has_syntax(string),
    }
}

/// Whether `escape` is what Python's `repr` writes for a character that cannot be printed: `\x1b`.
fn is_unprintable(escape: &[u8]) -> bool {
    matches!(
        escape,
        [_, b'x', b'0' | b'1' | b'8' | b'9', ..]
            | [_, b'x', b'7', b'f', ..]
            | [_, b'x', b'a', b'0' | b'd', ..]
            | [_, b'U', ..]
    )
}

fn starts_with_program(string: &[u8]) -> bool {
    let first_word = leading(string, |byte| byte != b' ');
    first_word.first().is_some_and(u8::is_ascii_lowercase) && is_among(first_word, PROGRAMS)
}

/// Whether the string in `quote` around the `\"` at `at` has double quotes with no backslash too.
/// Its writer then needed none, so the backslash at `at` is the code's.
pub fn has_raw_double_quotes(bytes: &[u8], at: usize, quote: u8) -> bool {
    let (_, string) = string_around(bytes, at, quote);
    memchr::memchr_iter(b'"', string).any(|at| !is_escaped(string, at))
}

/// Where the string starts and what it holds, as far as `REACH`.
fn string_around(bytes: &[u8], at: usize, quote: u8) -> (usize, &[u8]) {
    let is_edge = |&edge: &usize| bytes[edge] == quote && !is_escaped(bytes, edge);
    let floor = at.saturating_sub(REACH);
    let ceiling = bytes.len().min(at + REACH);
    let start = (floor..at).rfind(is_edge).map_or(floor, |edge| edge + 1);
    let end = (at + 2..ceiling).find(is_edge).unwrap_or(ceiling);
    (start, &bytes[start..end])
}

fn is_escaped(bytes: &[u8], at: usize) -> bool {
    count_back(&bytes[at.saturating_sub(MOST_BACKSLASHES)..at], |byte| byte == b'\\') % 2 == 1
}

/// Counts the single quotes with no backslash, other than apostrophes inside words.
fn quotes_in(text: &[u8]) -> usize {
    let is_letter = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphabetic);
    let quotes = memchr::memchr_iter(b'\'', text).filter(|&at| !is_escaped(text, at));
    quotes.filter(|&at| !(is_letter(at.wrapping_sub(1)) && is_letter(at + 1))).count()
}

/// Whether `string` has a mark that code has and prose seldom: `a=b`, `$HOME`, `ls -l` or `f(x)`.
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
    let has_literal = || memchr::memchr2(b'"', b'\'', line).is_some();
    if memchr::memchr(b'\\', line).is_none() || !has_literal() || starts_as_sentence(line) {
        return Vec::new();
    }
    let mut escapes = Vec::new();
    let mut in_closed_literals = 0;
    let mut open_quote = None;
    let mut bytes = line.iter().enumerate().peekable();
    while let Some((at, &byte)) = bytes.next() {
        if byte == b'\\' {
            let escaped = bytes.next_if(|(_, next)| b"\\bfnrt".contains(next));
            if open_quote.is_some() && escaped.is_some_and(|(_, &next)| next != b'\\') {
                escapes.push(at);
            }
        } else if open_quote == Some(byte) {
            open_quote = None;
            in_closed_literals = escapes.len();
        } else if byte == b'"' || byte == b'\'' && !is_apostrophe(&line[..at]) {
            open_quote.get_or_insert(byte);
        }
    }
    escapes.truncate(in_closed_literals);
    escapes
}

/// Prose that quotes a text may mean the line break: `The output will be 'a\nb'`.
fn starts_as_sentence(line: &[u8]) -> bool {
    // After the first word, so many of the next few must be plain words.
    const WORDS_NEEDED: usize = 3;
    const WORDS_SEEN: usize = 6;
    let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_alphabetic);
    let is_capitalised =
        |word: &[u8]| is_word(word) && matches!(word, [b'A'..=b'Z', b'a'..=b'z', ..]);
    let after_bullet = skip(line, |byte| byte.is_ascii_digit() || b".- ".contains(&byte));
    let mut words = after_bullet.split(|&byte| byte == b' ');
    words.next().is_some_and(is_capitalised)
        && words.take(WORDS_SEEN).filter(|word| is_word(word)).count() >= WORDS_NEEDED
}

/// As in `it's`, and not as in `f'{x}'` or `awk -F'\t'`.
fn is_apostrophe(before: &[u8]) -> bool {
    let word = trailing(before, |byte| is_word_byte(byte) || byte == b'-');
    !matches!(word, [] | [b'-', ..] | b"f" | b"r" | b"b" | b"u" | b"rb" | b"fr" | b"rf")
}
