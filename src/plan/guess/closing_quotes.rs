//! Guesses about the quote that closes a string: it is missing, wrong, misplaced or one too many.

use super::{GuessContext, Proposal};
use crate::grammar::{Effect, Inside, Quote};
use crate::plan::cues::{self, ends_in_quote, quoted_key_len, structure_follows};
use crate::plan::weights::Cue;
use crate::text::{Slice, at_line_end, count_back, first_char, is_blank, skip_back};

/// `{"height:720}` or `{"a": "one, "b": 2}`
pub fn missing(context: &GuessContext) -> Option<Proposal> {
    if context.state.in_key() {
        return context.rest.starts_with(b":").then(|| close_over(context, 0));
    }
    // The quote goes directly after the text, not after the space that follows it.
    if skip_back(context.string_so_far(), is_blank).ends_with(b"\n") {
        return None;
    }
    missing_before_structure(context).or_else(|| missing_before_key(context))
}

/// The string ends at a comma, a closer or a line break, after which the document goes on.
#[inline]
fn missing_before_structure(context: &GuessContext) -> Option<Proposal> {
    let GuessContext { rest, state, reading, .. } = *context;
    let before = context.string_so_far();
    let next = cues::skip_space(rest);
    let breaks_line = matches!(rest[0], b'\n' | b'\r') && !before.ends_with(b"\r");
    let goes_on = if breaks_line {
        matches!(next, [b'"' | b'{', ..]) || structure_follows(rest, state)
    } else {
        b",}])".contains(&rest[0]) && structure_follows(rest, state)
    };
    if !goes_on || next.is_empty() {
        return None;
    }
    // `"f(a, b)`
    let in_own_brackets = reading.tally.brackets > 0 && !breaks_line;
    let after_comma = before.ends_with(b",") && breaks_line;
    let after_mark = after_comma || ends_in_quote(before) || reading.tally.escaped_quote_open;
    let spaces = if breaks_line && next.starts_with(b"\"") { final_spaces(before) } else { 0 };
    Some(
        close_over(context, spaces)
            .cue(in_own_brackets && rest[0] == b',', Cue::UnclosedBeforeOwnComma)
            .cue(in_own_brackets && rest[0] != b',', Cue::UnclosedBeforeOwnBracket)
            .cue(after_mark, Cue::UnclosedAfterMark),
    )
}

/// The quote and the comma were lost together: `{"a": "one "b": 2}`.
#[inline]
fn missing_before_key(context: &GuessContext) -> Option<Proposal> {
    let before = context.string_so_far();
    let starts_member = context.state.nest.has_keys() && quoted_key_len(context.rest).is_some();
    if !starts_member || skip_back(before, is_blank).ends_with(b",") {
        return None;
    }
    Some(close_over(context, final_spaces(before)).cue(true, Cue::UnclosedBeforeKey))
}

/// Writes the closing quote in place of the string's last `len` bytes.
#[inline]
fn close_over(context: &GuessContext, len: usize) -> Proposal {
    Proposal { span: context.at - len..context.at, ..context.append("\"", Effect::LEAVE) }
}

fn final_spaces(string: &[u8]) -> usize {
    count_back(string, |byte| byte == b' ')
}

/// `{"carrier": "Nordpost', "signed": false}`
pub fn wrong(context: &GuessContext) -> Option<Proposal> {
    let mark = first_char(context.rest).filter(|mark| "\"'`“”‘’＂」』".contains(*mark))?;
    let len = mark.len_utf8();
    let is_right = context.rest.starts_with(context.quote()?.closer().as_bytes());
    if is_right || !structure_follows(&context.rest[len..], context.state) {
        return None;
    }
    let before = String::from_utf8_lossy(context.string_so_far());
    // `"IN ('a', 'b'`
    let is_in_list = before.split(mark).skip(1).any(|after| after.starts_with(','));
    Some(
        context
            .replace(len, "\"", Effect::LEAVE)
            .cue(ends_pair(&before, mark), Cue::WrongQuoteEndsPair)
            .cue(is_in_list, Cue::WrongQuoteInList),
    )
}

/// Whether `mark` would end a quotation that is open in `string`.
fn ends_pair(string: &str, mark: char) -> bool {
    let opener = match mark {
        '”' => '“',
        '’' => '‘',
        '」' => '「',
        '』' => '『',
        other => other,
    };
    let Some(last) = string.rfind([opener, mark]) else { return false };
    let (lead, quotation) = string.halves(last);
    let follows_word = lead.ends_with(|letter: char| letter.is_ascii_alphanumeric());
    quotation.starts_with(opener)
        && !follows_word
        && (opener != mark || string.matches(mark).count() % 2 == 1)
}

/// `"one " + "two"`, or the same with only space between the two.
pub fn join(context: &GuessContext) -> Option<Proposal> {
    let quote = context.quote()?;
    let between = context.rest.strip_prefix(quote.closer().as_bytes())?;
    let joint = cues::skip_space(between);
    let has_operator = matches!(joint, [b'+' | b'\\', ..]);
    let next = cues::skip_space(&joint[usize::from(has_operator)..]);
    let next_quote = if has_operator { cues::opening_quote(next).unwrap_or(quote) } else { quote };
    let after = next.strip_prefix(next_quote.opener().as_bytes())?;
    let quotes_touch = next.len() == between.len();
    if quotes_touch || context.state.in_key() {
        return None;
    }
    let len = context.rest.len() - after.len();
    let in_list = !context.state.nest.has_keys();
    let tally = context.reading.tally;
    Some(
        context
            .replace(len, "", Effect::Enter(Inside::String(next_quote)))
            .cue(has_operator, Cue::JoinWithOperator)
            .cue(!has_operator && !in_list && at_line_end(between), Cue::JoinAcrossLines)
            .cue(!has_operator && in_list, Cue::JoinInList)
            .cue(tally.quote_open || tally.has_inner_quotes, Cue::JoinAmongInnerQuotes),
    )
}

/// `"C:\dir\"`
pub fn after_backslash(context: &GuessContext) -> Option<Proposal> {
    if !could_end_at_escaped_quote(context) || context.reading.tally.escaped_quote_open {
        return None;
    }
    let before = context.string_so_far();
    let is_path = before.ends_with(b":") || before.contains(&b'\\') && !before.contains(&b'$');
    Some(context.replace(1, "\\\\", Effect::Nothing).cue(!is_path, Cue::BackslashOutsidePath))
}

/// `{"to": "Vienna\", "seats": 5}`
pub fn escaped(context: &GuessContext) -> Option<Proposal> {
    let ends_pair = context.reading.tally.escaped_quote_open;
    could_end_at_escaped_quote(context)
        .then(|| context.replace(2, "\"", Effect::LEAVE).cue(ends_pair, Cue::EscapedQuoteEndsPair))
}

/// Whether a `\"` stands at the context, and the document could go on after it.
fn could_end_at_escaped_quote(context: &GuessContext) -> bool {
    let Some(after) = context.rest.strip_prefix(b"\\\"") else { return false };
    context.quote() == Some(Quote::Double)
        && !after.is_empty()
        && structure_follows(after, context.state)
}

/// `"Noor," "last":` or `"habitat:" "river"`
pub fn after_separator(context: &GuessContext) -> Option<Proposal> {
    let in_key = context.state.in_key();
    let separator = if in_key { b':' } else { b',' };
    let after = context.rest.strip_prefix(b"\"")?;
    if context.string_so_far().last() != Some(&separator) {
        return None;
    }
    let next = cues::skip_space(after);
    let fits = if in_key {
        cues::starts_value(next) && after[0] == b' '
    } else {
        quoted_key_len(next).is_some()
    };
    // The separator is dropped here, and a second guess puts it after the quote.
    let span = context.at - 1..context.at + 1;
    (fits && context.quote() == Some(Quote::Double))
        .then(|| Proposal { span, ..context.replace(1, "\"", Effect::LEAVE) })
}
