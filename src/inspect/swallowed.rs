//! Finds strings that have swallowed structure. Two faults can cancel so that the text reads as
//! JSON5: a lost quote and a stray one, or a cut and a restart in other quotes.
//!
//! Strings are read as the output writes them, so a line break is `\n` and a double quote is `\"`.

use std::ops::Range;

use super::written::body_of;
use crate::plan::{key_follows, quoted_key_len, starts_value};
use crate::rule::{Rule, RuleSet};
use crate::text::utf8::{FULL_WIDTH_COMMA_END, PUNCTUATION_START};
use crate::text::{
    ByteSet, PIECE, Slice, count, first_bytes, is_blank, is_space, is_word_byte, last_bytes, skip,
    skip_back,
};

const CURLY_OPENER: &[u8] = "“".as_bytes();
const CURLY_CLOSER: &[u8] = "”".as_bytes();
const FULL_WIDTH_COMMA: &[u8] = "，".as_bytes();
/// How many bytes at the start of the document its first word is looked for in.
const FIRST_WORD_REACH: usize = 256;
/// A restart is told by this many letters of the document's first word.
const FEWEST_OPENING_LETTERS: usize = 3;
const MOST_OPENING_LETTERS: usize = 4;

/// Whether a key starts like one key with its value, and ends like the start of another:
/// `force: false, path`.
pub fn key_holds_member(key: &[u8]) -> bool {
    let is_in_name = |byte| is_word_byte(byte) || b" -".contains(&byte);
    let past_quotes = |text| skip(text, |byte| is_quote_byte(byte) || is_blank(byte));
    let unquoted = past_quotes(after_comment(past_quotes(key)));
    let (name, after_name) = unquoted.split_at(count(unquoted, is_in_name));
    let Some(rest) = after_colon(skip(after_name, is_quote_byte)) else { return false };
    // A name that ends in a digit may be a time or a verse: `12:30, noon`.
    let has_name = name.last().is_some_and(|last| !last.is_ascii_digit());
    let value = skip(rest, is_blank);
    let has_value = starts_value(value) || value.starts_with(b"+");
    let before_last_name = skip_back(rest, |byte| is_in_name(byte) || is_quote_byte(byte));
    let starts_another = matches!(before_last_name, [.., b',' | b'{'])
        || before_last_name.ends_with(FULL_WIDTH_COMMA);
    has_name && has_value && starts_another
}

/// `key` without the block comment that a stray quote took into its start: `/* note */ force`
fn after_comment(key: &[u8]) -> &[u8] {
    let Some(comment) = key.strip_prefix(b"/*") else { return key };
    memchr::memmem::find(comment, b"*/").map_or(key, |end| &comment[end + "*/".len()..])
}

/// Whether a key holds the rest of some JSON, because a quote closed the string before it too early.
/// `key` is decoded.
pub fn key_holds_json(key: &str) -> bool {
    let quotes = key.matches('"').count();
    let is_whole_json = || serde_json::from_str::<serde::de::IgnoredAny>(key).is_ok();
    if quotes == 0 || is_whole_json() {
        return false;
    }
    let holds_member =
        key.match_indices("\":").any(|(at, colon)| may_start_value(key.part(at + colon.len()..)));
    let starts_midway = key.trim_start().starts_with([',', ':', '}', ']']);
    let is_unbalanced = key.matches(['{', '[']).count() != key.matches(['}', ']']).count();
    let ends_string = quotes % 2 == 1 && (key.contains("\",") || key.contains("\"}"));
    holds_member || starts_midway || is_unbalanced || ends_string
}

fn may_start_value(rest: &str) -> bool {
    let value = rest.trim_start();
    let starts = ["\"", "{\"", "[", "true", "false", "null"];
    value.is_empty()
        || value.starts_with(char::is_numeric)
        || starts.iter().any(|start| value.starts_with(start))
}

/// Whether a string lost its end, and runs on into the next item in the document's own odd style:
/// `{'a': "red, 'size': 'M"}`.
pub fn string_runs_on(body: &[u8], repairs: RuleSet) -> bool {
    let styles = [Rule::SingleQuotes, Rule::CurlyQuotes, Rule::UnquotedKey];
    if !styles.iter().any(|&rule| repairs.contains(rule)) {
        return false;
    }
    // After a bracket, it may be code that the string quotes.
    let text = &body[..memchr::memchr3(b'{', b'[', b'(', body).unwrap_or(body.len())];
    memchr::memchr2_iter(b',', FULL_WIDTH_COMMA_END, text)
        .filter(|&at| text[at] == b',' || text[..=at].ends_with(FULL_WIDTH_COMMA))
        .any(|comma| item_follows(&text[..comma], &text[comma + 1..], repairs))
}

/// Whether the comma between `before` and `after` leads to an item in the document's own style.
fn item_follows(before: &[u8], after: &[u8], repairs: RuleSet) -> bool {
    let item = skip_layout(after);
    let gap = &after[..after.len() - item.len()];
    // The gap starts with a line break, and ends with a space or a `\t`.
    let is_indented = repairs.contains(Rule::RawControl) && matches!(gap, [b'\\', .., b' ' | b't']);
    if item.starts_with(b"'") {
        return starts_single_quoted_key(item, repairs);
    }
    if item.starts_with(CURLY_OPENER) {
        return repairs.contains(Rule::CurlyQuotes) && is_indented;
    }
    let was_closed = [b"'", CURLY_CLOSER, CURLY_OPENER].iter().any(|mark| before.ends_with(mark));
    repairs.contains(Rule::UnquotedKey) && (is_indented || was_closed) && key_follows(item)
}

/// Whether a string's body holds the gap between two strings, whose quotes were of mixed kinds.
pub fn string_holds_items(body: &[u8], repairs: RuleSet) -> bool {
    let has_other_quotes =
        repairs.contains(Rule::SingleQuotes) || repairs.contains(Rule::CurlyQuotes);
    has_other_quotes && ends_and_starts_item(body)
        || repairs.contains(Rule::RawControl) && opens_curly_item(body)
}

/// `'a","b'`: its first double quote ends an item, and its second starts one.
fn ends_and_starts_item(body: &[u8]) -> bool {
    let Some(quote) = memchr::memchr(b'"', body) else { return false };
    let [.., before_quote, _backslash] = &body[..quote] else { return false };
    let Some(gap) = body[quote + 1..].strip_prefix(b",") else { return false };
    let Some(item) = skip_layout(gap).strip_prefix(b"\\\"") else { return false };
    // In code, `s = ", ".join(x)`, the first quote opens a string.
    let may_open = b" =(,[{+".contains(before_quote);
    let after_word = skip(item, is_word_byte);
    let is_key = after_word.len() < item.len() && after_word.starts_with(b"\\\":");
    is_key || !may_open && !item.is_empty()
}

/// A stray quote, a line break, and an item that opens with a curly quote and ends with a straight one.
fn opens_curly_item(body: &[u8]) -> bool {
    body.starts_with(b"\\")
        && skip_layout(body).starts_with(CURLY_OPENER)
        && memchr::memmem::find(body, CURLY_CLOSER).is_none()
}

/// Whether `string` opens a container that it does not close, and goes on in it with `opening`,
/// the start of the document's own first key or string.
pub fn string_holds_restart(string: &[u8], opening: &[u8]) -> bool {
    let mut closers = 0usize;
    for (at, byte) in string.iter().enumerate().rev() {
        match byte {
            b'}' | b']' => closers += 1,
            b'{' | b'[' if closers > 0 => closers -= 1,
            b'{' | b'[' => {
                let rest = skip_layout(&string[at + 1..]);
                if rest.starts_with(opening) || skip(rest, is_quote_byte).starts_with(opening) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

/// Whether the string at `span` of `json` took in, or gave up, a part of the item next to it.
pub fn took_in_next(json: &[u8], span: Range<usize>, repairs: RuleSet) -> bool {
    let before = &json[..span.start];
    let body = body_of(&json[span]);
    let has_raw_lines = repairs.contains(Rule::RawControl);
    let may_hide_restart = has_raw_lines || repairs.contains(Rule::CurlyQuotes);
    holds_next_key(body, repairs)
        || closes_in_other_quotes(body)
        || has_raw_lines && (starts_with_indent(before, body) || ends_with_indent(body))
        || splits_method_call(before, body)
        || may_hide_restart && holds_first_token(json, body)
}

/// A comma and then a key in the document's own quotes, outside any brackets of the string's own.
fn holds_next_key(body: &[u8], repairs: RuleSet) -> bool {
    let mut depth = 0usize;
    let mut gap_end = 0;
    for (at, byte) in body.iter().enumerate() {
        match byte {
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0
            && at >= gap_end
            && let Some(item) = after_gap(&body[at..])
        {
            if starts_key_in_style(item, repairs) {
                return true;
            }
            // Each later line break of this gap leads to the same item.
            gap_end = body.len() - item.len();
        }
    }
    false
}

/// `'size':` or `“size”:`, or a `size: 'M` whose quote never closes, if the document has such keys.
fn starts_key_in_style(item: &[u8], repairs: RuleSet) -> bool {
    if item.starts_with(b"'") {
        return starts_single_quoted_key(item, repairs);
    }
    if let Some(key) = item.strip_prefix(CURLY_OPENER) {
        let after_key = skip(key, is_word_byte).strip_prefix(CURLY_CLOSER);
        return repairs.contains(Rule::CurlyQuotes) && after_key.and_then(after_colon).is_some();
    }
    let after_key = skip(item, is_word_byte);
    let value = after_key.strip_prefix(b": '").or(after_key.strip_prefix(b":'"));
    repairs.contains(Rule::UnquotedKey)
        && after_key.len() < item.len()
        && value.is_some_and(|value| !value.contains(&b'\''))
}

fn starts_single_quoted_key(item: &[u8], repairs: RuleSet) -> bool {
    repairs.contains(Rule::SingleQuotes) && quoted_key_len(item).is_some()
}

/// `"a“, “b"` or `"a”, key: “b"`: the first curly quote ends a word, and the next item starts with one.
fn closes_in_other_quotes(body: &[u8]) -> bool {
    let is_curly = |rest: &[u8]| rest.starts_with(CURLY_OPENER) || rest.starts_with(CURLY_CLOSER);
    let mut marks = memchr::memchr_iter(PUNCTUATION_START, body);
    let Some(first) = marks.find(|&at| is_curly(&body[at..])) else { return false };
    let before = &body[..first];
    let ends_word = before.last().is_some_and(|&last| last != b' ');
    // German opens a quotation with a low mark, and closes it with one of these.
    if !ends_word || memchr::memmem::find(before, "„".as_bytes()).is_some() {
        return false;
    }
    let Some(item) = after_gap(&body[first + CURLY_CLOSER.len()..]) else { return false };
    let value_of_member = skip(item, is_word_byte).strip_prefix(b":").map(skip_layout);
    is_curly(value_of_member.unwrap_or(item))
}

/// The string starts with the indent of a line after a comma, in a document of several lines.
fn starts_with_indent(before: &[u8], body: &[u8]) -> bool {
    before.ends_with(b",")
        && body.starts_with(br"\n ")
        && last_bytes(before, PIECE).contains(&b'\n')
}

/// The string ends with a comma, a line break and an indent.
fn ends_with_indent(body: &[u8]) -> bool {
    let unindented = skip_back(body, |byte| byte == b' ');
    unindented.len() < body.len()
        && [r",\n", r"，\n"].iter().any(|end| unindented.ends_with(end.as_bytes()))
}

/// `"", ".join(x)"`, whose quotes were not escaped.
fn splits_method_call(before: &[u8], body: &[u8]) -> bool {
    let Some(method) = body.strip_prefix(b".") else { return false };
    skip(method, is_word_byte).starts_with(b"(") && skip_back(before, is_blank).ends_with(b"\"\",")
}

/// The string opens the document again, and leaves it open.
fn holds_first_token(json: &[u8], body: &[u8]) -> bool {
    let start = first_bytes(json, FIRST_WORD_REACH);
    let first = skip(start, |byte| is_space(byte) || b"[{\"".contains(&byte));
    let opening = &first[..count(first_bytes(first, MOST_OPENING_LETTERS), is_word_byte)];
    opening.len() >= FEWEST_OPENING_LETTERS && string_holds_restart(body, opening)
}

/// Whether a byte is part of an escaped quote, an apostrophe or a curly quote.
fn is_quote_byte(byte: u8) -> bool {
    const { &ByteSet::of(r#"\"'“”"#.as_bytes()) }.contains(byte)
}

/// What follows the colon that starts `rest`.
fn after_colon(rest: &[u8]) -> Option<&[u8]> {
    rest.strip_prefix(b":").or_else(|| rest.strip_prefix("：".as_bytes()))
}

/// What follows the comma or the line break that starts `rest`, and the layout after that.
fn after_gap(rest: &[u8]) -> Option<&[u8]> {
    let gap = [",", "，", r"\n"].into_iter().find(|gap| rest.starts_with(gap.as_bytes()))?;
    Some(skip_layout(&rest[gap.len()..]))
}

/// `rest` without the spaces, line breaks and tabs that it starts with.
fn skip_layout(mut rest: &[u8]) -> &[u8] {
    while let [b' ', after @ ..] | [b'\\', b'n' | b'r' | b't', after @ ..] = rest {
        rest = after;
    }
    rest
}
