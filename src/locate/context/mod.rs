//! What the shape of the text next to a value says about it, in any language. Each guard is narrow,
//! since a gate that refuses chatty replies gets switched off.

mod after;
mod before;
mod ending;

use crate::lexicon::{self, Meaning};
use crate::markup::marker;
use crate::plan::{quoted_key_len, starts_value};
use crate::text::utf8::TERMINAL_CODE_START;
use crate::text::{PIECE, Text, count, first_line, is_blank, is_space, last_line, skip, skip_back};
pub use after::{after_filler, doubt_after, fills, starts_member};
pub use before::{is_fragment, is_inside_document};
pub use ending::{ends_in_opening_line, ends_open};

/// How far from a value the text is looked at.
const REACH: usize = 256;
/// How far from a value or a mark the nearest other mark or word is looked for.
pub const NEARBY: usize = 64;
/// A longer value is neither a citation nor a checkbox.
const LONGEST_TRIVIAL: usize = 40;

/// Whether two values with `gap` between them stand back to back.
pub fn is_separator(gap: &[u8]) -> bool {
    gap.len() <= PIECE && gap.iter().all(|&byte| is_space(byte) || byte == b',' || byte == b';')
}

/// Whether the quote at `at` starts a member that stands outside any object. `is_fresh` says that no
/// prose comes before it.
pub fn is_loose_member(text: Text, at: usize, is_fresh: bool) -> bool {
    let before = skip_back(text.behind(at, NEARBY), is_blank);
    let stands_as_member = matches!(before, [] | [.., b'\n' | b',' | b'}' | b']']);
    // `Result: "n": 1}`, at the start of the reply
    let follows_first_label = || at < NEARBY && before.ends_with(b":") && !before.contains(&b'\n');
    if !(is_fresh || stands_as_member || follows_first_label()) {
        return false;
    }
    let rest = text.ahead(at, REACH);
    let Some(key_len) = quoted_key_len(rest) else { return false };
    let value = skip(&rest[key_len..], is_space);
    value.is_empty() || starts_value(value)
}

/// Whether a value is so slight that amid a sentence it is more likely a citation or a checkbox:
/// `[x]` or `[1, 2]`.
pub fn is_slight(written: &[u8]) -> bool {
    if written.len() > LONGEST_TRIVIAL || written.contains(&b':') {
        return false;
    }
    let commas = written.iter().filter(|&&byte| byte == b',').count();
    let has_only_numbers = || written.iter().all(|byte| b"[]{}0123456789, -".contains(byte));
    commas == 0 || commas == 1 && has_only_numbers()
}

/// Whether the words between `floor` and `start` end in a sentence with this meaning.
pub fn is_led_in(meaning: Meaning, text: Text, start: usize, floor: usize) -> bool {
    let reach = start.saturating_sub(floor).min(REACH);
    let mut words = skip_back(text.behind(start, reach), is_space);
    // The line that opens the value's fence is no sentence.
    let line = last_line(words);
    if skip(line, is_blank).starts_with(b"```") {
        words = &words[..words.len() - line.len()];
    }
    lexicon::leads_with(meaning, words, 0..words.len())
}

/// Whether the rest of the sentence that goes on at `end` has this meaning.
pub fn is_led_out(meaning: Meaning, text: Text, end: usize) -> bool {
    let line = first_line(text.ahead(end, REACH));
    lexicon::leads_with(meaning, line, 0..count(line, |byte| byte != b'.'))
}

/// Whether there are words on both sides of a value: in `before`, and on its line from `end` on.
pub fn is_mid_sentence(before: &[u8], text: Text, end: usize) -> bool {
    has_letters(before) && has_letters(until_markup(first_line(text.ahead(end, REACH))))
}

fn has_letters(line: &[u8]) -> bool {
    line.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic))
}

/// The part of `line` before its first marker or fence.
fn until_markup(line: &[u8]) -> &[u8] {
    let is_markup = |&at: &usize| marker(&line[at..]).is_some() || line[at..].starts_with(b"```");
    let marks = memchr::memchr3_iter(b'<', b'[', b'`', line);
    let first_code = memchr::memchr(TERMINAL_CODE_START, line);
    &line[..marks.chain(first_code).filter(is_markup).min().unwrap_or(line.len())]
}
