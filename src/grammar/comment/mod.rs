//! Comments: where one ends, and the move that removes it.

mod doubt;
mod lookalike;

use memchr::memmem;

pub use doubt::doubt_in_comment;

use super::{Effect, Halt, Inside, Move, State, Step};
use crate::rule::Rule;
use crate::text::utf8::PUNCTUATION_START;
use crate::text::{
    LONGEST_CHARACTER, PIECE, Text, first_char, is_space, skip, skip_back, starts_with_any,
};

/// How far back from a comment the start of its line is looked for.
const LINE_REACH: usize = 256;
const LITERALS: &str = "true false null none";

pub fn step(text: Text, state: &State, at: usize) -> Step {
    let rest = text.after(at);
    let (kind, opener_len) = match rest {
        [b'/', b'*', ..] => (Inside::BlockComment, 2),
        [b'/', b'/', ..] => (Inside::LineComment, 2),
        [b'#', ..] => (Inside::LineComment, 1),
        [b'/'] => return Err(Halt::Cut),
        _ => return Err(Halt::Wrong),
    };
    let ends_text = at + rest.len() == text.len();
    let (len, inside) = piece(&rest[opener_len..], kind, ends_text);
    let end = at + opener_len + len;
    if lookalike::may_be_data(text.behind(at, LINE_REACH), &text.bytes[at..end], state) {
        return Err(Halt::Wrong);
    }
    let rule = doubt::doubt_in_value(text, state, at..end).unwrap_or(Rule::Comment);
    Ok(Move::repair(rule, at..end, "", Effect::Enter(inside)))
}

/// Goes on with a comment that is longer than a piece.
pub fn rest(text: Text, state: &State) -> Step {
    let at = state.pos;
    let rest = text.after(at);
    if rest.is_empty() {
        return Err(Halt::Cut);
    }
    let ends_text = at + rest.len() == text.len();
    let (len, inside) = piece(rest, state.inside, ends_text);
    // The guards cannot see all of such a comment, so one before a closer is always lossy.
    let rule = if closer_follows(text, at + len) {
        Rule::PlaceholderComment
    } else {
        doubt_in_comment(&rest[..len]).unwrap_or(Rule::Comment)
    };
    Ok(Move::repair(rule, at..at + len, "", Effect::Enter(inside)))
}

/// The length of the comment that starts `rest`, if it ends within it.
pub fn comment_len(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'*', body @ ..] => Some("/*".len() + end_in(body, Inside::BlockComment)?),
        [b'/', b'/', ..] | [b'#', ..] => {
            Some(end_in(rest, Inside::LineComment).unwrap_or(rest.len()))
        }
        _ => None,
    }
}

/// Whether `comment`, which was read from one piece, may go on after that piece.
pub fn outruns_piece(comment: &[u8]) -> bool {
    // A piece may stop short of a character.
    !comment.starts_with(b"/*") && comment.len() > PIECE - LONGEST_CHARACTER
}

/// How much of `body` belongs to the comment, and whether the comment goes on after that.
fn piece(body: &[u8], kind: Inside, ends_text: bool) -> (usize, Inside) {
    if let Some(end) = end_in(body, kind) {
        (end, Inside::Nothing)
    } else if !ends_text {
        // The next piece starts a little early, in case this one ends inside the terminator.
        (body.len() - 2, kind)
    } else if kind == Inside::LineComment {
        (body.len(), Inside::Nothing)
    } else {
        (body.len(), kind)
    }
}

/// Where a comment of this kind ends: after its `*/`, or before its line break.
fn end_in(body: &[u8], kind: Inside) -> Option<usize> {
    if kind == Inside::BlockComment {
        return memmem::find(body, b"*/").map(|at| at + "*/".len());
    }
    let breaks_line =
        |&at: &usize| starts_with_any(&body[at..], ["\n", "\r", "\u{2028}", "\u{2029}"]);
    memchr::memchr3_iter(b'\n', b'\r', PUNCTUATION_START, body).find(breaks_line)
}

/// The comment without its marks and the space inside them.
fn words_of(comment: &[u8]) -> &[u8] {
    let is_frame = |byte| b"/*#".contains(&byte) || is_space(byte);
    skip_back(skip(comment, is_frame), is_frame)
}

fn closer_follows(text: Text, at: usize) -> bool {
    matches!(first_char(text.after(text.skip_space(at))), Some('}' | ']' | ')' | '｝' | '］'))
}
