//! Guesses about keys and values that have no quotes at all.

use super::values::is_scalar;
use super::{GuessContext, Proposal};
use crate::grammar::Effect;
use crate::plan::cues::{self, WIDE_MARK_LEN, key_follows, quoted_key_len, structure_follows};
use crate::plan::weights::Cue;
use crate::rule::Rule;
use crate::text::utf8::{CJK_START, FULL_WIDTH_START};
use crate::text::{
    ByteSet, at_line_end, count, first_bytes, is_blank, is_space, leading, skip, skip_back,
    starts_with_any,
};

const LONGEST_KEY: usize = 80;
/// A key with more spaces is more likely a sentence.
const MOST_SPACES_IN_KEY: usize = 2;
/// So many scalars with spaces between them, within so many bytes, make a row.
const SCALARS_IN_ROW: usize = 4;
const ROW_REACH: usize = 96;

/// `{first name: "Ada"}`
pub fn key(context: &GuessContext) -> Option<Proposal> {
    static ENDS: ByteSet = ByteSet::of(b":=,\"'{}[]\n");
    let near = first_bytes(context.rest, LONGEST_KEY);
    let len = count(near, |byte| !ENDS.contains(byte));
    let key = skip_back(&near[..len], |byte| is_blank(byte) || byte == b'*');
    if matches!(key, [] | [b'*', ..]) || !matches!(near.get(len), Some(b':' | b'=')) {
        return None;
    }
    let spaces = key.iter().filter(|&&byte| byte == b' ').count();
    Some(
        context
            .replace(key.len(), in_quotes(key)?, Effect::Key)
            .cue(spaces > MOST_SPACES_IN_KEY, Cue::BareKeyManyWords)
            .cue(is_in_wide_marks(key), Cue::BareInMarks),
    )
}

/// `{"city": New York}`
pub fn value(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let is_comment = starts_with_any(rest, ["/*", "// ", "# "]);
    let is_escaped_layout = matches!(rest, [b'\\', b'n', b' ' | b'\\', ..]);
    let is_quoted = cues::opening_quote(rest).is_some();
    if is_quoted || is_escaped_layout || is_comment || state.nest.top().is_none() {
        return None;
    }
    // However long a row of scalars is, it has lost its commas.
    if !state.nest.has_keys() && starts_row_of_scalars(rest) {
        return None;
    }
    let bare = skip_back(&rest[..value_len(context)], is_blank);
    if bare.is_empty() || is_scalar(bare) {
        return None;
    }
    let quotes = bare.iter().filter(|&&byte| byte == b'"').count();
    let first = leading(bare, |byte| byte != b',');
    let has_comma = first.len() < bare.len();
    let before_bracket = leading(bare, |byte| !b"[{".contains(&byte));
    Some(
        context
            .replace(bare.len(), in_quotes(bare)?, Effect::VALUE)
            .cue(bare.contains(&b' '), Cue::BareHasSpace)
            .cue(is_in_wide_marks(bare), Cue::BareInMarks)
            .cue(has_only_scalars(bare), Cue::BareScalarsOnly)
            .cue(is_scalar(before_bracket), Cue::BareScalarThenBracket)
            .cue(has_comma && !bare.contains(&b'('), Cue::BareHasComma)
            .cue(has_comma && is_scalar(first), Cue::BareScalarThenComma)
            .cue(key_follows(bare) || bare.ends_with(b":"), Cue::BareLikeKey)
            .cue(quotes > 0, cue_for_quotes(quotes)),
    )
}

/// `1 2 3 4 5`
fn starts_row_of_scalars(rest: &[u8]) -> bool {
    let words = first_bytes(rest, ROW_REACH).split(|&byte| byte == b' ');
    words.take(SCALARS_IN_ROW).take_while(|word| is_scalar(word)).count() == SCALARS_IN_ROW
}

/// `1; 2; true.`
fn has_only_scalars(bare: &[u8]) -> bool {
    bare.split(|byte| b" ,;".contains(byte))
        .map(|word| word.strip_suffix(b".").unwrap_or(word))
        .all(|word| word.is_empty() || is_scalar(word))
}

/// Bare text runs to the end of its line, or to the first place where the document goes on.
fn value_len(context: &GuessContext) -> usize {
    let rest = context.rest;
    let mut depth = 0usize;
    for (at, &byte) in rest.iter().enumerate() {
        match byte {
            b'\n' => return at,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            // A quoted key ends the text even inside its brackets. A sentence keeps its full stop.
            b',' | b';' | b'.' if quoted_key_len(cues::skip_space(&rest[at + 1..])).is_some() => {
                if byte != b'.' || is_scalar(&rest[..at]) {
                    return at;
                }
            }
            _ => {
                if depth == 0 && document_goes_on(context, &rest[at..]) {
                    return at;
                }
            }
        }
    }
    rest.len()
}

/// Whether bare text that has no bracket open ends before `rest`.
#[inline(always)]
fn document_goes_on(context: &GuessContext, rest: &[u8]) -> bool {
    let state = context.state;
    let is_over_escaped = || context.habits.rules.contains(Rule::OverEscaped);
    match rest {
        [b']' | b'}', ..] | [b'<', b'|', ..] => true,
        [b')', ..] => !state.nest.frames().in_json(),
        [b'"', ..] => quoted_key_len(rest).is_some(),
        [b'\\', ..] => is_over_escaped(),
        [b',', next @ ..] => {
            let ends_any_item = is_over_escaped() || !state.nest.has_keys();
            ends_any_item || at_line_end(next) || structure_follows(rest, state)
        }
        [b' ', next @ ..] => starts_with_any(next, ["// ", "# "]) || quoted_key_len(next).is_some(),
        [CJK_START | FULL_WIDTH_START, ..] => cues::after_wide_comma(rest).is_some_and(|next| {
            at_line_end(next) || cues::loose_key_follows(cues::skip_space(next))
        }),
        _ => false,
    }
}

/// A value of several lines with no quotes: code in its own brackets, or a paragraph.
pub fn lines(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, .. } = *context;
    let is_comment = starts_with_any(rest, ["/*", "//", "#"]);
    let after_parentheses = cues::skip_space(skip(rest, |byte| byte == b'('));
    let starts_value =
        cues::starts_loose_value(after_parentheses) || cues::opening_quote(rest).is_some();
    let is_one_line = |text| memchr::memchr(b'\n', text).is_none();
    if !state.nest.has_keys() || is_comment || starts_value || is_one_line(rest) {
        return None;
    }
    let mut lines = Lines::default();
    let len = (0..rest.len()).find(|&at| lines.end_at(rest[at], &rest[at + 1..]));
    let bare = skip_back(&rest[..len.unwrap_or(rest.len())], is_space);
    if is_one_line(bare) {
        return None;
    }
    let quotes = memchr::memchr_iter(b'"', bare).count();
    Some(
        context
            .replace(bare.len(), in_quotes(bare)?, Effect::VALUE)
            .cue(lines.is_code != Some(true), Cue::BareLinesInProse)
            .cue(quotes > 0, cue_for_quotes(quotes)),
    )
}

/// What the bare lines so far have left open. Parentheses are often miscounted, so only other
/// brackets hide the object's own.
#[derive(Default)]
struct Lines {
    brackets: usize,
    parentheses: usize,
    /// Whether the first line broke inside an expression. `None` while it lasts.
    is_code: Option<bool>,
}

impl Lines {
    /// Passes `byte`, and returns whether the object goes on there.
    #[inline(always)]
    fn end_at(&mut self, byte: u8, after: &[u8]) -> bool {
        match byte {
            b'(' => self.parentheses += 1,
            b')' => self.parentheses = self.parentheses.saturating_sub(1),
            b'{' | b'[' => self.brackets += 1,
            b'}' | b']' if self.brackets > 0 => self.brackets -= 1,
            b'}' | b']' => return true,
            b',' if self.brackets == 0 => return self.end_at_comma(after),
            b'\n' => return self.end_at_line_break(after),
            _ => {}
        }
        false
    }

    fn end_at_comma(&self, after: &[u8]) -> bool {
        let next = cues::skip_space(after);
        quoted_key_len(next).is_some()
            || self.parentheses == 0 && (cues::loose_key_follows(next) || next.starts_with(b"}"))
    }

    fn end_at_line_break(&mut self, after: &[u8]) -> bool {
        let next = cues::skip_space(after);
        let in_expression =
            self.brackets + self.parentheses > 0 || matches!(next, [b'(' | b')' | b':' | b';', ..]);
        let is_code = *self.is_code.get_or_insert(in_expression);
        if next.starts_with(b"```") || self.brackets == 0 && quoted_key_len(next).is_some() {
            return true;
        }
        let starts_paragraph =
            at_line_end(after) && next.first().is_some_and(u8::is_ascii_uppercase);
        if in_expression {
            is_code && starts_paragraph
        } else {
            starts_paragraph || cues::loose_key_follows(next) || cues::starts_with_mark(next)
        }
    }
}

fn cue_for_quotes(count: usize) -> Cue {
    if count % 2 == 1 { Cue::BareUnpairedQuote } else { Cue::BarePairedQuotes }
}

/// `bare` as a JSON string, unless it is not UTF-8.
fn in_quotes(bare: &[u8]) -> Option<String> {
    serde_json::to_string(std::str::from_utf8(bare).ok()?).ok()
}

/// `“text”`, whose marks are more likely its quotes.
fn is_in_wide_marks(text: &[u8]) -> bool {
    cues::starts_with_wide_mark(text)
        && text.last_chunk::<WIDE_MARK_LEN>().is_some_and(|last| cues::starts_with_wide_mark(last))
}
