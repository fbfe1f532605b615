//! Unquoted tokens: literals, keys and ellipses.

use super::{Effect, Expect, Halt, Move, State, Step};
use super::{full_width_mark, is_unusual_space, number, strict_escape};
use crate::rule::Rule;
use crate::text::{ByteSet, Text, count, first_char, is_space};

/// Each literal as written, the rule that rewrites it, and its JSON.
const LITERALS: &[(&str, Option<Rule>, &str)] = &[
    ("true", None, "true"),
    ("false", None, "false"),
    ("null", None, "null"),
    ("True", Some(Rule::PythonConstant), "true"),
    ("False", Some(Rule::PythonConstant), "false"),
    ("None", Some(Rule::PythonConstant), "null"),
    ("undefined", Some(Rule::Undefined), "null"),
];
const KEY_BYTES: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$-.";
const NON_FINITE: &[&str] = &["NaN", "Infinity", "nan", "inf"];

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
    if let Some(&(word, rule, json)) = LITERALS.iter().find(|(word, ..)| is_whole(rest, word)) {
        let end = at + word.len();
        return Ok(match rule {
            None => Move::plain(end, Effect::VALUE),
            Some(rule) => Move::repair(rule, at..end, json, Effect::VALUE),
        });
    }
    let sign = usize::from(matches!(rest[0], b'+' | b'-'));
    if let Some(word) = NON_FINITE.iter().find(|word| is_whole(&rest[sign..], word)) {
        let span = at..at + sign + word.len();
        return Ok(Move::repair(Rule::NonFiniteNumber, span, "null", Effect::VALUE));
    }
    match rest[0] {
        b'+' | b'-' | b'.' => number::step(text, at),
        _ if at + rest.len() == text.len() && completion(rest).is_some() => Err(Halt::Cut),
        _ => Err(Halt::Wrong),
    }
}

/// The JSON for the literal that `half` is the start of.
pub fn completion(half: &[u8]) -> Option<&'static str> {
    let mut literals = LITERALS.iter().filter(|_| !half.is_empty());
    literals.find(|(word, ..)| word.as_bytes().starts_with(half)).map(|&(.., json)| json)
}

/// Whether a number or a literal may end before `rest`.
#[inline]
pub fn ends_token(rest: &[u8]) -> bool {
    match rest {
        [] | [b',' | b'}' | b']' | b')' | b'#', ..] | [b'/'] | [b'/', b'/' | b'*', ..] => true,
        // No move follows these, but the search can then mend them apart from the token.
        [b';' | b'"' | b'\\' | b'{' | b'[' | b'<' | 0x1B, ..] | [b'.', b' ' | b'\n' | b'"', ..] => {
            true
        }
        [byte, ..] if is_space(*byte) => true,
        _ => first_char(rest)
            .is_some_and(|c| c == '、' || full_width_mark(c).is_some() || is_unusual_space(c)),
    }
}

fn ellipsis_len(rest: &[u8]) -> Option<usize> {
    let dots = count(rest, |byte| byte == b'.');
    let marks = rest.chunks(3).take_while(|&mark| mark == "…".as_bytes()).count();
    (dots >= 2 || marks > 0).then_some(dots + 3 * marks)
}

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
        len += count(&rest[len..], |byte| const { &ByteSet::of(KEY_BYTES) }.contains(byte));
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
    let rest = text.ahead(at, 1024);
    let word = &rest[..key_len(rest)];
    // Python and JavaScript turn these into other strings than the one written.
    let is_respelled = match word {
        b"True" | b"False" | b"None" => true,
        [b'0'..=b'9' | b'-' | b'.', ..] => {
            number::strict_prefix(word) < word.len() || word.iter().any(u8::is_ascii_alphabetic)
        }
        _ => false,
    };
    let end = at + word.len();
    if end == text.len() {
        return Err(Halt::Cut);
    }
    if word.is_empty() || is_respelled {
        return Err(Halt::Wrong);
    }
    let quoted = ["\"", &String::from_utf8_lossy(word), "\""].concat();
    Ok(Move::repair(Rule::UnquotedKey, at..end, quoted, Effect::Key))
}
