//! Unquoted tokens: literals, keys and ellipses.

use super::{Effect, Expect, Halt, Move, State, Step};
use super::{full_width_mark, is_unusual_space, number, strict_escape};
use crate::rule::Rule;
use crate::text::{ByteSet, Text, count, first_char, is_space};

struct Literal {
    written: &'static str,
    /// The rule that rewrites it, unless it is JSON already.
    rule: Option<Rule>,
    json: &'static str,
}

const LITERALS: &[Literal] = &[
    Literal { written: "true", rule: None, json: "true" },
    Literal { written: "false", rule: None, json: "false" },
    Literal { written: "null", rule: None, json: "null" },
    Literal { written: "True", rule: Some(Rule::PythonConstant), json: "true" },
    Literal { written: "False", rule: Some(Rule::PythonConstant), json: "false" },
    Literal { written: "None", rule: Some(Rule::PythonConstant), json: "null" },
    Literal { written: "undefined", rule: Some(Rule::Undefined), json: "null" },
];
const KEY_BYTES: &ByteSet =
    &ByteSet::of(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$-.");
const NON_FINITE: &[&str] = &["NaN", "Infinity", "nan", "inf"];
const LONGEST_KEY: usize = 1024;
const ESC: u8 = b'\x1B';

pub fn step(text: Text, state: &State, at: usize) -> Step {
    let rest = text.after(at);
    if let Some(len) = ellipsis_len(rest) {
        return Ok(ellipsis(text, state, at, at + len));
    }
    if state.expect.wants_key() {
        return key(text, at);
    }
    let is_whole =
        |rest: &[u8], word: &str| rest.strip_prefix(word.as_bytes()).is_some_and(ends_token);
    if let Some(literal) = LITERALS.iter().find(|literal| is_whole(rest, literal.written)) {
        let end = at + literal.written.len();
        return Ok(match literal.rule {
            None => Move::plain(end, Effect::VALUE),
            Some(rule) => Move::repair(rule, at..end, literal.json, Effect::VALUE),
        });
    }
    let sign = usize::from(matches!(rest[0], b'+' | b'-'));
    if let Some(word) = NON_FINITE.iter().find(|word| is_whole(&rest[sign..], word)) {
        let span = at..at + sign + word.len();
        return Ok(Move::repair(Rule::NonFiniteNumber, span, "null", Effect::VALUE));
    }
    if matches!(rest[0], b'+' | b'-' | b'.') {
        return number::step(text, at);
    }
    let is_half_literal = at + rest.len() == text.len() && completion(rest).is_some();
    Err(if is_half_literal { Halt::Cut } else { Halt::Wrong })
}

/// The JSON for the literal that `half` is the start of.
pub fn completion(half: &[u8]) -> Option<&'static str> {
    if half.is_empty() {
        return None;
    }
    let literal = LITERALS.iter().find(|literal| literal.written.as_bytes().starts_with(half))?;
    Some(literal.json)
}

/// Whether a number or a literal may end before `rest`.
#[inline]
pub fn ends_token(rest: &[u8]) -> bool {
    match rest {
        [] | [b',' | b'}' | b']' | b')' | b'#', ..] | [b'/'] | [b'/', b'/' | b'*', ..] => true,
        // No move follows these, but the search can then mend them apart from the token.
        [b';' | b'"' | b'\\' | b'{' | b'[' | b'<' | ESC, ..] => true,
        [b'.', b' ' | b'\n' | b'"', ..] => true,
        [byte, ..] if is_space(*byte) => true,
        _ => first_char(rest)
            .is_some_and(|c| c == '、' || full_width_mark(c).is_some() || is_unusual_space(c)),
    }
}

fn ellipsis_len(rest: &[u8]) -> Option<usize> {
    let dots = count(rest, |byte| byte == b'.');
    let mark = "…".as_bytes();
    let marks = rest.chunks(mark.len()).take_while(|&chunk| chunk == mark).count();
    (dots >= 2 || marks > 0).then_some(dots + marks * mark.len())
}

/// As a key's value it becomes `null`. As an item it is dropped, with its comma.
fn ellipsis(text: Text, state: &State, at: usize, end: usize) -> Move {
    if state.expect == Expect::Value {
        return Move::repair(Rule::Ellipsis, at..end, "null", Effect::VALUE);
    }
    let next = text.skip_space(end);
    let end = if text.get(next) == Some(b',') { next + 1 } else { end };
    Move::repair(Rule::Ellipsis, at..end, "", Effect::Nothing)
}

/// The length of the word at the start of `rest`: a JSON5 identifier, which may also hold `-`
/// and `.`, or a number.
pub fn key_len(rest: &[u8]) -> usize {
    let in_word =
        |c: char| unicode_ident::is_xid_continue(c) || matches!(c, '\u{200C}' | '\u{200D}');
    let mut len = 0;
    loop {
        len += count(&rest[len..], |byte| KEY_BYTES.contains(byte));
        len += match first_char(&rest[len..]) {
            Some('\\') if rest.get(len + 1) == Some(&b'u') => match strict_escape(&rest[len..]) {
                Some(escape) => escape,
                None => return len,
            },
            Some(character) if !character.is_ascii() && in_word(character) => character.len_utf8(),
            _ => return len,
        };
    }
}

fn key(text: Text, at: usize) -> Step {
    let rest = text.ahead(at, LONGEST_KEY);
    let word = &rest[..key_len(rest)];
    let end = at + word.len();
    if end == text.len() {
        return Err(Halt::Cut);
    }
    if word.is_empty() || is_respelled(word) {
        return Err(Halt::Wrong);
    }
    let quoted = ["\"", &String::from_utf8_lossy(word), "\""].concat();
    Ok(Move::repair(Rule::UnquotedKey, at..end, quoted, Effect::Key))
}

/// Whether Python or JavaScript would turn this key into another string: `True`, `1e3` or `0x10`.
fn is_respelled(key: &[u8]) -> bool {
    match key {
        b"True" | b"False" | b"None" => true,
        [b'0'..=b'9' | b'-' | b'.', ..] => {
            number::strict_prefix(key) < key.len() || key.iter().any(u8::is_ascii_alphabetic)
        }
        _ => false,
    }
}
