//! What the text next to a value says about it. These are the guards against prose that only
//! looks harmless; each is narrow, since a gate that refuses chatty replies gets switched off.

use super::markup::{self, Markup};
use super::opening::skip_filler;
use crate::plan::{quoted_key_len, starts_value};
use crate::rule::Rule;
use crate::text::*;

const REACH: usize = 256;

#[rustfmt::skip]
const RETRACTIONS: &[&str] = &[
    "wait,", "wait!", "wait...", "wait no", "no wait", "oops", "whoops", "correction:", "scratch that",
    "ignore that", "ignore the above", "ignore my", "disregard that", "disregard the", "disregard my",
    "i meant", "my mistake", "i made a mistake", "i made an error", "i was wrong", "i misread",
    "that is wrong", "that's wrong", "that was wrong", "this is wrong", "that is incorrect",
    "that's incorrect", "that was incorrect", "that is not right", "that's not right",
    "that should be", "that should have been", "actually, no", "on second thought", "never mind",
    ];
const WARNINGS: &[&str] =
    &["do not run", "don't run", "never run", "do not execute", "don't execute", "never execute"];
#[rustfmt::skip]
const CORRECTIONS: &[&str] = &[
    "sorry", "apologies", "should be", "should have been", "should read", "correct", "corrected",
    "correction", "actually", "instead", "rather", "wait", "oops", "meant", "fixed", "revised",
    "alternatively", "make that", "make it", "answer is", "final answer",
];
const ANSWER_LABELS: &str = "answer result output response final json call arguments args \
    observation action updated or";

/// Whether the value at `start` is an inner part of what stands before it.
pub fn is_fragment(text: Text, start: usize, end: usize) -> bool {
    let before = text.behind(start, REACH);
    let solid = skip_back(before, is_space);
    let line = last_line(before);
    let glued_word = &before[before.len() - count_back(before, is_word_byte)..];
    let joins = match solid {
        [.., b'=' | b'(' | b'[' | b'{'] => !solid.ends_with(b"==="),
        [earlier @ .., b','] => {
            let item = skip_back(earlier, is_space);
            let word = &item[item.len() - count_back(item, is_word_byte)..];
            matches!(item.last(), Some(b'"' | b'\'' | b'}' | b']' | b'0'..=b'9'))
                || is_among(word, "true false null none")
        }
        [earlier @ .., b':'] => {
            ends_in_key(skip_back(earlier, is_blank)) || is_in_yaml(text, start, end)
        }
        _ if at_line_start(before) => false,
        [.., b':', b'*'] | [.., b':', b'*', b'*'] => false,
        [.., b'*', b'*'] => !text.after(end).starts_with(b"**"),
        [.., b'-'] => skip(skip_back(line, is_blank), is_blank) == b"-",
        [.., last] => b"\"'+|&*\\%^$".contains(last),
        [] => false,
    };
    joins || in_call(line) || !glued_word.is_empty() && !is_among(glued_word, "json assistant")
}

/// A quoted key that is not part of a sentence.
fn ends_in_key(before: &[u8]) -> bool {
    let [key @ .., quote @ (b'"' | b'\'')] = before else { return false };
    let line = last_line(key);
    memchr::memrchr(*quote, line)
        .is_none_or(|at| matches!(skip_back(&line[..at], is_blank), [] | [.., b',' | b'{']))
}

/// Whether `line` has a parenthesis open that is glued to a name.
fn in_call(line: &[u8]) -> bool {
    let mut closed = 0;
    for at in (1..line.len()).rev() {
        match line[at] {
            b')' => closed += 1,
            b'(' if closed > 0 => closed -= 1,
            b'(' => return is_word_byte(line[at - 1]),
            _ => {}
        }
    }
    false
}

/// Whether the value's label and a line next to it both read as `lower_case_key:`.
fn is_in_yaml(text: Text, start: usize, end: usize) -> bool {
    let is_entry = |line: &[u8]| {
        let entry = skip(line, |byte| is_blank(byte) || byte == b'-');
        let key = count(entry, |byte| is_word_byte(byte) || byte == b'-');
        entry.first().is_some_and(u8::is_ascii_lowercase)
            && matches!(entry[key..], [b':'] | [b':', b' ' | b'\r', ..])
    };
    let mut above = skip_back(text.behind(start, REACH), is_space).rsplit(|&byte| byte == b'\n');
    let below = text.ahead(end, REACH).split(|&byte| byte == b'\n').nth(1);
    above.next().is_some_and(is_entry)
        && (above.next().is_some_and(is_entry) || below.is_some_and(is_entry))
}

/// What the text directly after a value gives reason to doubt.
pub fn doubt_after(text: Text, end: usize) -> Option<Rule> {
    let rest = text.ahead(end, REACH);
    let (line, next) = (first_line(rest), skip(rest, is_space));
    if markup::markup(next).is_some() {
        return None;
    }
    let is_operand = match skip(line, is_blank) {
        [b'.', method, ..] => is_word_byte(*method),
        [b'*', b'*', ..] => false,
        [b'+' | b'*' | b'|' | b'&' | b'%' | b'=' | b'^', ..] | [b'/', b' ', ..] => true,
        [b'i', b'f', b' ', condition @ ..] => find_phrase(condition, &["else"]).is_some(),
        _ => matches!(line, [b'(' | b'[', ..]),
    };
    let is_glued = match line {
        [] | [b'`' | b'<', ..] | [b'*', b'*', ..] | [b'/', b'/' | b'*', ..] => false,
        [b'.' | b'!' | b';'] | [b'.' | b'!' | b';', b' ' | b'\r' | b'`' | b'<', ..] => false,
        [first, ..] => {
            !is_space(*first)
                && first_char(line)
                    .is_none_or(|c| c != '。' && !crate::grammar::is_unusual_space(c))
        }
    };
    let goes_on = || {
        matches!(next, [b',' | b':' | b'"' | b'\'', ..] | [b'.', b'.', ..])
            || ["，", "：", "…", "“", "”"].iter().any(|mark| next.starts_with(mark.as_bytes()))
            || memchr::memchr_iter(b'"', line).count() % 2 == 1
            || starts_bare_member(next)
            || holds_member(line)
    };
    is_operand.then_some(Rule::Fragment).or((is_glued || goes_on()).then_some(Rule::Leftover))
}

/// Whether two values with `gap` between them stand back to back.
pub fn is_separator(gap: &[u8]) -> bool {
    gap.len() <= PIECE && gap.iter().all(|&byte| is_space(byte) || byte == b',' || byte == b';')
}

/// Whether `line` has a quoted key and a value, before any code span or other value.
fn holds_member(line: &[u8]) -> bool {
    let open = &line[..memchr::memchr3(b'`', b'{', b'[', line).unwrap_or(line.len())];
    memchr::memchr_iter(b'"', open).any(|at| {
        quoted_key_len(&line[at..])
            .is_some_and(|len| starts_value(skip(&line[at + len..], is_blank)))
    })
}

/// `size: 2,` as in a JavaScript object.
fn starts_bare_member(rest: &[u8]) -> bool {
    let line = skip_back(first_line(rest), is_blank);
    let key = count(line, is_word_byte);
    let value = line[key..].strip_prefix(b":").map(|value| skip(value, is_blank));
    key > 0 && line[0].is_ascii_lowercase() && value.is_some_and(starts_value)
}

/// Whether the quote at `at` starts a member that stands outside any object. `fresh` says that no
/// prose comes before it.
pub fn is_loose_member(text: Text, at: usize, fresh: bool) -> bool {
    let rest = text.ahead(at, REACH);
    let before = skip_back(text.behind(at, 64), is_blank);
    let is_first_line = at < 64 && !before.contains(&b'\n');
    (fresh
        || matches!(before, [] | [.., b'\n' | b',' | b'}' | b']'])
        || is_first_line && before.ends_with(b":"))
        && quoted_key_len(rest).is_some_and(|len| {
            let value = skip(&rest[len..], is_space);
            value.is_empty() || starts_value(value)
        })
}

/// Whether nothing but comments stands between `end` and the end of the fence, tag or text.
pub fn fills(text: Text, end: usize) -> bool {
    let next = after_filler(text, end);
    next.is_empty()
        || markup::fence_line(next).is_some()
        || matches!(markup::markup(next), Some((Markup::Close | Markup::Token, _)))
}

pub fn after_filler<'a>(text: Text<'a>, end: usize) -> &'a [u8] {
    let rest = text.after(end);
    skip_filler(rest.strip_prefix(b";").unwrap_or(rest))
}

/// Whether a value is so slight that amid a sentence it is more likely a citation or a checkbox.
pub fn is_trivial(written: &[u8]) -> bool {
    let commas = || written.iter().filter(|&&byte| byte == b',').count();
    let numbers_only = || written.iter().all(|byte| b"[]{}0123456789, -".contains(byte));
    written.len() <= 40
        && !written.contains(&b':')
        && (commas() == 0 || commas() == 1 && numbers_only())
}

/// The end of the last line with words on it between `floor` and `start`, other than a fence line.
fn lead_in<'a>(text: Text<'a>, start: usize, floor: usize) -> &'a [u8] {
    let before = text.behind(start, (start - floor.min(start)).min(REACH));
    let mut lines = before.rsplit(|&byte| byte == b'\n').map(|line| skip(line, is_blank));
    let line =
        lines.find(|line| !line.starts_with(b"```") && line.iter().any(u8::is_ascii_alphabetic));
    let line = skip_back(line.unwrap_or_default(), |byte| is_blank(byte) || b"`*".contains(&byte));
    &line[line.len().saturating_sub(72)..]
}

/// Whether the words before `start` say that what follows replaces an earlier value.
pub fn is_correction(text: Text, start: usize, floor: usize) -> bool {
    let words = lead_in(text, start, floor);
    find_phrase(words, RETRACTIONS)
        .or(find_phrase(words, &["sorry", "corrected", "should be"]))
        .is_some()
}

/// Whether the words before `start` offer what follows as an answer or a correction.
pub fn is_offered(text: Text, start: usize, floor: usize) -> bool {
    let words = lead_in(text, start, floor);
    let label = words.strip_suffix(b":").map(|label| skip_back(label, |byte| byte == b'*'));
    let is_label = |label: &[u8]| {
        is_among(&label[label.len() - count_back(label, is_word_byte)..], ANSWER_LABELS)
    };
    find_phrase(words, CORRECTIONS).is_some() || label.is_some_and(is_label)
}

/// Where `prose` takes back what came before it.
pub fn find_retraction(prose: &[u8]) -> Option<usize> {
    find_phrase(prose, RETRACTIONS).or_else(|| find_phrase(prose, WARNINGS))
}

/// Whether the words before `start` say not to act on what follows.
pub fn is_disowned(text: Text, start: usize) -> bool {
    find_phrase(lead_in(text, start, 0), WARNINGS).is_some()
}

/// Whether a reply that ends with `prose` stops in the middle of something.
pub fn ends_open(prose: &[u8]) -> bool {
    let solid = skip_back(&prose[prose.len().saturating_sub(REACH)..], is_space);
    let line = last_line(solid);
    let excess = |open: &[u8], close: &[u8]| {
        line.iter().fold(0u32, |depth, byte| {
            (depth + u32::from(open.contains(byte))).saturating_sub(close.contains(byte).into())
        })
    };
    let announced = skip_back(solid, |byte| b"*_".contains(&byte));
    announced.ends_with(b":")
        || announced.ends_with("：".as_bytes())
        || markup::ends_in_half_tag(solid)
        || line.len() < solid.len() && matches!(skip(line, is_blank), b"`" | b"``")
        || excess(b"([{", b")]}") > 0 && !solid.ends_with(b":(") && !solid.ends_with(b".")
}
