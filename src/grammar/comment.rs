//! Comments, and the guards against what only looks like a harmless one.

use memchr::memmem;

use super::{Effect, Expect, Halt, Inside, Move, State, Step, closer_follows};
use crate::rule::Rule;
use crate::text::*;

/// Words that say data was left out, wherever they stand in a comment.
#[rustfmt::skip]
const OMISSIONS: &[&str] = &[
    "omitted", "truncated", "elided", "snip", "snipped", "left out", "not shown", "for brevity",
    "and so on", "and so forth", "and more", "many more", "go here", "goes here", "rest of the",
    "the rest", "same as above", "as before", "repeat for", "repeated for", "to be continued",
    "fill in", "todo", "placeholder", "remain unchanged", "remain the same", "unchanged below",
    "add more", "other fields", "more fields", "remaining fields", "more items", "more entries",
    "省略", "其余", "更多",
];
/// Words that say so when they open a comment that stands where further items could.
const OMISSION_OPENERS: &str = "more additional other others further remaining rest similar \
    similarly continue continued continues continuing repeat add insert plus etc and";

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
    let omits = stands_for_data(text, state, at, end);
    let rule = if omits { Rule::PlaceholderComment } else { Rule::Comment };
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
    let omits = says_omitted(&rest[..len]) || closer_follows(text, at + len);
    let rule = if omits { Rule::PlaceholderComment } else { Rule::Comment };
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

fn stands_for_data(text: Text, state: &State, at: usize, end: usize) -> bool {
    let before_closer = closer_follows(text, end);
    let own_line = at_line_start(text.behind(at, 256));
    if before_closer && (own_line || state.expect.is_first()) {
        return true;
    }
    let words = words_of(&text.bytes[at..end]);
    let first = skip(words, |byte| b"([<+ ".contains(&byte));
    let items_could_follow = before_closer || !state.nest.has_keys();
    says_omitted(words)
        || items_could_follow
            && (is_among(&first[..count(first, is_word_byte)], OMISSION_OPENERS)
                || words.ends_with(b"..."))
}

/// Whether a comment's words say that data was left out.
pub fn says_omitted(comment: &[u8]) -> bool {
    let words = words_of(comment);
    let counts_more = memmem::find_iter(words, b" more")
        .chain(memmem::find_iter(words, b" other"))
        .any(|at| words[..at].last().is_some_and(u8::is_ascii_digit));
    counts_more
        || words.starts_with(b"..")
        || words.starts_with("…".as_bytes())
        || is_among(skip_back(words, |byte| byte == b'.'), "etc")
        || find_phrase(words, OMISSIONS).is_some()
}
