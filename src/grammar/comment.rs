//! Comments, and the guards against what only looks like a harmless one.

use memchr::memmem;

use super::{
    Effect, Expect, Halt, Inside, Move, State, Step, closer_follows, key_len, strict_number_len,
};
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::*;

pub fn step(text: Text, state: &State, at: usize) -> Step {
    let rest = text.after(at);
    let (kind, opener) = match rest {
        [b'/', b'*', ..] => (Inside::BlockComment, 2),
        [b'/', b'/', ..] => (Inside::LineComment, 2),
        [b'#', ..] => (Inside::LineComment, 1),
        [b'/'] => return Err(Halt::Cut),
        _ => return Err(Halt::Wrong),
    };
    let (len, inside) = piece(&rest[opener..], kind, at + rest.len() == text.len());
    let end = at + opener + len;
    let comment = &text.bytes[at..end];
    if may_be_data(text.behind(at, 256), comment, state) {
        return Err(Halt::Wrong);
    }
    let rule = doubt(text, state, at, end).unwrap_or(Rule::Comment);
    Ok(Move::repair(rule, at..end, "", Effect::Enter(inside)))
}

/// Goes on with a comment that is longer than a piece.
pub fn rest(text: Text, state: &State) -> Step {
    let (at, rest) = (state.pos, text.after(state.pos));
    if rest.is_empty() {
        return Err(Halt::Cut);
    }
    let (len, inside) = piece(rest, state.inside, at + rest.len() == text.len());
    // The guards cannot see all of such a comment, so one before a closer is always lossy.
    let before_closer = closer_follows(text, at + len).then_some(Rule::PlaceholderComment);
    let rule = before_closer.or_else(|| doubt_in_comment(&rest[..len])).unwrap_or(Rule::Comment);
    Ok(Move::repair(rule, at..at + len, "", Effect::Enter(inside)))
}

/// How much of `body` belongs to the comment, and whether the comment goes on after that.
fn piece(body: &[u8], kind: Inside, ends_text: bool) -> (usize, Inside) {
    let end = match kind {
        Inside::BlockComment => memmem::find(body, b"*/").map(|at| at + 2),
        _ => memchr::memchr3_iter(b'\n', b'\r', 0xE2, body).find(|&at| {
            body[at] != 0xE2 || matches!(first_char(&body[at..]), Some('\u{2028}' | '\u{2029}'))
        }),
    };
    match end {
        Some(end) => (end, Inside::Nothing),
        None if ends_text && kind == Inside::LineComment => (body.len(), Inside::Nothing),
        None if ends_text => (body.len(), kind),
        // The next piece starts a little early, in case this one ends inside the terminator.
        None => (body.len() - 2, kind),
    }
}

/// The length of the comment that starts `rest`, if it ends within it.
pub fn comment_len(rest: &[u8]) -> Option<usize> {
    let (kind, opener) = match rest {
        [b'/', b'*', ..] => (Inside::BlockComment, 2),
        [b'/', b'/', ..] | [b'#', ..] => (Inside::LineComment, 1),
        _ => return None,
    };
    let (len, inside) = piece(&rest[opener..], kind, true);
    (inside == Inside::Nothing).then_some(opener + len)
}

/// Whether `comment`, which was read from one piece, may go on after that piece.
pub fn outruns_piece(comment: &[u8]) -> bool {
    // A piece may stop short of a character.
    !comment.starts_with(b"/*") && comment.len() > PIECE - LONGEST_CHARACTER
}

fn words_of(comment: &[u8]) -> &[u8] {
    let is_frame = |byte| b"/*#".contains(&byte) || is_space(byte);
    skip_back(skip(comment, is_frame), is_frame)
}

/// `#fff`, `//cdn.example`, `7 // 2`, or the rest of a string that was closed too early.
fn may_be_data(before: &[u8], comment: &[u8], state: &State) -> bool {
    let words = words_of(comment);
    let line = skip_back(last_line(before), is_blank);
    let is_data = match comment {
        [b'#', next, ..] if !is_space(*next) && *next != b'#' => {
            let word = &comment[1..1 + count(&comment[1..], is_word_byte)];
            !state.nest.has_keys()
                || state.expect == Expect::Value
                || !before.last().is_some_and(|&byte| is_space(byte))
                || word.iter().all(u8::is_ascii_hexdigit)
                || comment.contains(&b':')
        }
        [b'/', b'/', next, ..] if next.is_ascii_alphanumeric() => {
            let word = &words[..count(words, |byte| !is_space(byte))];
            word.windows(2).any(|pair| b"./".contains(&pair[0]) && is_word_byte(pair[1]))
        }
        _ => false,
    };
    let divides = comment.starts_with(b"//")
        && state.expect == Expect::Comma
        && matches!(line.last(), Some(b'0'..=b'9' | b')'))
        && words.iter().any(u8::is_ascii_digit)
        && words.iter().all(|byte| b"0123456789 .,+-*/%()[]{}".contains(byte));
    let lost_opening_quote = match skip_back(comment, |byte| {
        is_blank(byte) || b",}]".contains(&byte)
    }) {
        [.., before, b'"'] => {
            !before.is_ascii_digit() && memchr::memchr_iter(b'"', comment).count() % 2 == 1
        }
        [.., b'\''] => memchr::memchr_iter(b'\'', comment).count() == 1 && !state.nest.has_keys(),
        _ => false,
    };
    is_data
        || divides
        || lost_opening_quote
        || !line.is_empty() && continues_line(before, line, comment)
}

/// Whether a comment that follows `line` holds the end of a string, or a further member.
fn continues_line(before: &[u8], line: &[u8], comment: &[u8]) -> bool {
    let holds_member = || {
        let members =
            comment.windows(2).enumerate().filter(|(_, pair)| matches!(pair, [b'"' | b'\'', b':']));
        members.map(|(at, _)| skip(&comment[at + 2..], is_blank)).any(|value| {
            matches!(value.first(), Some(b'"' | b'\'' | b'0'..=b'9' | b'[' | b'{'))
                || is_among(&value[..count(value, is_word_byte)], "true false null none")
        })
    };
    let last_token = skip_back(line, |byte| is_blank(byte) || b",:]}".contains(&byte));
    let ends_string = ["\"", "'", "”", "’"].iter().map(|quote| quote.as_bytes()).any(|quote| {
        let mut rests = memmem::find_iter(comment, quote).map(|at| &comment[at + quote.len()..]);
        let closes =
            |rest: &[u8]| matches!(skip(rest, is_blank), [] | [b',' | b'}' | b']' | b':', ..]);
        let is_apostrophe =
            |rest: &&[u8]| quote != b"\"" && rest.first().is_some_and(u8::is_ascii_alphabetic);
        if !last_token.ends_with(quote) {
            return false;
        }
        if before.ends_with(quote) {
            return rests.next().is_some();
        }
        let opening =
            |rest: &[u8]| !is_word_byte(comment[comment.len() - rest.len() - quote.len() - 1]);
        let quotes: Vec<_> = rests.filter(|rest| !is_apostrophe(rest) || opening(rest)).collect();
        quotes.len() % 2 == 1 && quotes.iter().any(|rest| closes(rest))
    });
    ends_string || holds_member()
}

/// Why the comment at `at..end` is more than a remark, if it is.
fn doubt(text: Text, state: &State, at: usize, end: usize) -> Option<Rule> {
    let before_closer = closer_follows(text, end);
    let own_line = at_line_start(text.behind(at, 256));
    let words = words_of(&text.bytes[at..end]);
    let items_could_follow = before_closer || !state.nest.has_keys();
    if before_closer && (own_line || state.expect.is_first())
        || items_could_follow && words.ends_with(b"...")
    {
        return Some(Rule::PlaceholderComment);
    }
    let zones = if items_could_follow { Zones::GAP } else { Zones::COMMENT };
    doubt_in_words(words, zones, own_line)
}

/// The same, for a comment that stands outside the value.
pub fn doubt_in_comment(comment: &[u8]) -> Option<Rule> {
    doubt_in_words(words_of(comment), Zones::COMMENT, false)
}

fn doubt_in_words(words: &[u8], zones: Zones, own_line: bool) -> Option<Rule> {
    if words.starts_with(b"..") || words.starts_with("…".as_bytes()) {
        return Some(Rule::PlaceholderComment);
    }
    let said = lexicon::remark(words, zones).next();
    said.or(words
        .split(|&byte| byte == b'\n')
        .any(|line| is_data(words_of(line), own_line))
        .then_some(Rule::CommentedData))
}

/// `"dry_run": true`, `2,` or `{"id": 3}`. Beside a value, `default: 5` and `60` only remark on it.
fn is_data(line: &[u8], own_line: bool) -> bool {
    let (item, has_comma) = line.strip_suffix(b",").map_or((line, false), |item| (item, true));
    let is_value = |value: &[u8]| match value {
        [quote @ (b'"' | b'\''), body @ .., last] => last == quote && !body.contains(quote),
        [b'{' | b'['] | [b'{', .., b'}'] | [b'[', .., b']'] => true,
        _ => {
            is_among(value, "true false null none")
                || !value.is_empty() && strict_number_len(value) == value.len()
        }
    };
    let key_len = match item {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            memchr::memchr(*quote, rest).map_or(0, |len| len + 2)
        }
        _ => key_len(item),
    };
    let is_quoted = matches!(item, [b'"' | b'\'', ..]);
    match skip(&item[key_len..], is_blank).strip_prefix(b":").map(|value| skip(value, is_blank)) {
        Some(value) if is_quoted => {
            is_value(&value[..count(value, |byte| byte != b',')])
                || matches!(value, [b'"' | b'{' | b'[', ..])
        }
        Some(value) if key_len > 0 => {
            let remarks = is_among(
                &item[..key_len],
                "default unit units min max range note type format example",
            );
            is_value(value)
                && !remarks
                && (has_comma || own_line || item[..key_len].contains(&b'_'))
        }
        _ => {
            let is_list = item.split(|&byte| byte == b',').all(|part| is_value(part.trim_ascii()));
            item.starts_with(b"{\"")
                || is_value(item) && has_comma
                || is_list && own_line && (has_comma || !item.contains(&b',') && is_quoted)
        }
    }
}
