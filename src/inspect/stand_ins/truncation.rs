//! Finds the note at the end of a string that says it was shortened: `[truncated]`.

use super::{LONGEST_LINE, SHORTENED, after_ellipsis, counts_text};
use crate::inspect::written::{body_of, decoded, line_start};
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::utf8::{ELLIPSIS, ELLIPSIS_END, FULL_WIDTH_PAREN_END};
use crate::text::{Cues, is_blank, is_word_byte, last_bytes, skip, skip_back, words_in};

/// In bytes, with its opener: a note that shares its line with other text is terse.
const LONGEST_ASIDE: usize = 64;
const MOST_WORDS_IN_ASIDE: usize = 8;
const FEWEST_LETTERS_IN_ASIDE: usize = 4;
/// A comment of fewer words is no sentence that an aside could belong to.
const FEWEST_WORDS_IN_SENTENCE: usize = 3;

/// What an agent takes out of a result or of its history.
const PARTS: Cues =
    Cues::of("output response result content contents file text body input argument arguments");
/// How an agent says that it has taken something out.
const CLEARED: Cues = Cues::of("cleared removed compacted pruned stripped");
/// The elements that an agent puts its own notes in.
const NOTE_TAGS: [&str; 5] = ["system-reminder", "system", "note", "notice", "warning"];

/// The rule for a string that ends in a short bracketed note, if that says it was shortened.
#[inline(always)]
pub fn closing_note(string: &[u8]) -> Option<Rule> {
    let body = body_of(string);
    match *body.last()? {
        // A closer, or the end of `truncated`.
        b']' | b')' | b'>' | FULL_WIDTH_PAREN_END | b'd' | b'D' => read_closing_note(body),
        // What may trail after one of those.
        b'n' | b' ' | b'.' | ELLIPSIS_END => read_closing_note(without_trail(body)),
        _ => None,
    }
}

/// `body` without the line breaks, spaces and dots that it ends in.
fn without_trail(mut body: &[u8]) -> &[u8] {
    loop {
        if let [rest @ .., b'\\', b'n'] | [rest @ .., b' ' | b'.'] = body {
            body = rest;
        } else if let Some(rest) = body.strip_suffix(ELLIPSIS) {
            body = rest;
        } else {
            return body;
        }
    }
}

fn read_closing_note(body: &[u8]) -> Option<Rule> {
    let (opener, unclosed) = match body {
        [unclosed @ .., b']'] => ("[", unclosed),
        [unclosed @ .., b')'] => ("(", unclosed),
        [unclosed @ .., b'>'] => ("<", unclosed),
        [.., b'd' | b'D'] => return ends_in_bare_marker(body).then_some(Rule::TruncationMarker),
        _ => ("（", body.strip_suffix("）".as_bytes())?),
    };
    if note_on_own_line(unclosed, opener).is_some_and(tells_of_cut) {
        return Some(Rule::TruncationMarker);
    }
    let aside = last_aside(unclosed, opener)?;
    lexicon::remark(aside, Zones::NOTE).find(|&rule| rule != Rule::OmittedItems)
}

/// `... truncated`
fn ends_in_bare_marker(body: &[u8]) -> bool {
    let (before, word) = body.split_at(body.len().saturating_sub("truncated".len()));
    let before = skip_back(before, is_blank);
    word.eq_ignore_ascii_case(b"truncated")
        && (before.ends_with(b"...") || before.ends_with(ELLIPSIS))
}

/// The words of a note that has the last line to itself: `[Lines 1-50 of 200 shown]`. `unclosed` is
/// the string up to the note's closer.
fn note_on_own_line<'a>(unclosed: &'a [u8], opener: &str) -> Option<&'a [u8]> {
    let near = last_bytes(unclosed, LONGEST_LINE);
    let line = match last_start(near, r"\n") {
        Some(line_break) => &near[line_break + r"\n".len()..],
        None if unclosed.len() <= LONGEST_LINE => unclosed,
        None => return None,
    };
    let line = skip(line, is_blank);
    let line = skip(after_ellipsis(line).unwrap_or(line), is_blank);
    let mut note = line.strip_prefix(opener.as_bytes())?;
    if opener == "<"
        && let Some(content) = NOTE_TAGS.iter().find_map(|tag| content_of_element(note, tag))
    {
        note = content;
    }
    let has_brackets = note.iter().any(|byte| b"<>[]{}".contains(byte));
    let is_one_word = note.is_ascii() && !note.contains(&b' ');
    (!has_brackets && !is_one_word).then_some(note)
}

/// `element` lacks its first `<` and its last `>`: `note>Output cleared</note`.
fn content_of_element<'a>(element: &'a [u8], tag: &str) -> Option<&'a [u8]> {
    let content = element.strip_prefix(tag.as_bytes())?.strip_prefix(b">")?;
    content.strip_suffix(tag.as_bytes())?.strip_suffix(b"</")
}

/// Whether a note on its own line, which may be a sentence or two, says that text is missing.
fn tells_of_cut(note: &[u8]) -> bool {
    let note = decoded(note);
    let words = words_in(&note);
    if counts_text(&words) {
        return true;
    }
    let is_code = note.contains(['"', '=', '(']);
    // `[Old tool result content cleared]`
    let names_loss = PARTS.any_of(&words) && (SHORTENED.any_of(&words) || CLEARED.any_of(&words));
    let says_so =
        || lexicon::remark(note.as_bytes(), Zones::NOTE).any(|rule| rule == Rule::TruncationMarker);
    !is_code && (names_loss || says_so())
}

/// The words after the last `opener`, if they may be a marker: `First, [truncated]`.
fn last_aside<'a>(unclosed: &'a [u8], opener: &str) -> Option<&'a [u8]> {
    let near = last_bytes(unclosed, LONGEST_ASIDE);
    let start = last_start(near, opener)?;
    let aside = &near[start + opener.len()..];
    // Code that only names a marker has it in quotes, or as an argument: `print(truncated)`.
    let has_marks_of_code = aside.iter().any(|byte| b"\"'=/_".contains(byte));
    let is_argument = opener == "(" && near[..start].last().is_some_and(|&byte| is_word_byte(byte));
    if has_marks_of_code || is_argument {
        return None;
    }
    let before = &unclosed[..unclosed.len() - aside.len() - opener.len()];
    if opener == "(" && ends_in_sentence_of_comment(before) {
        return None;
    }
    let letters = aside.iter().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    let words = aside.split(|&byte| byte == b' ');
    let may_be_marker =
        letters.count() >= FEWEST_LETTERS_IN_ASIDE && words.count() <= MOST_WORDS_IN_ASIDE;
    may_be_marker.then_some(aside)
}

/// Whether an aside after `before` belongs to a comment: `// The user name (truncated to fit)`.
fn ends_in_sentence_of_comment(before: &[u8]) -> bool {
    let near = last_bytes(before, LONGEST_LINE);
    let line = &near[line_start(near)..];
    let starts_out_of_reach = line.len() == near.len() && near.len() < before.len();
    if starts_out_of_reach {
        return false;
    }
    let starts = ["// ", "# "].map(|marks| memchr::memmem::rfind(line, marks.as_bytes()));
    let Some(start) = starts.into_iter().flatten().max() else { return false };
    let comment = String::from_utf8_lossy(&line[start..]);
    words_in(&comment).len() >= FEWEST_WORDS_IN_SENTENCE
        && !comment.trim_end().ends_with(['.', '…'])
}

/// Where `marks` last stand in a short text, which is over before a search for a substring is set up.
fn last_start(text: &[u8], marks: &str) -> Option<usize> {
    let marks = marks.as_bytes();
    memchr::memrchr_iter(*marks.first()?, text).find(|&at| text[at..].starts_with(marks))
}
