//! Finds why dropping a comment may lose something: it stands for data, holds data, or warns.

use std::ops::Range;

use super::{LINE_REACH, LITERALS, closer_follows, words_of};
use crate::grammar::{State, key_len, strict_number_len};
use crate::lexicon::{self, Zones};
use crate::rule::Rule;
use crate::text::{Text, at_line_start, is_among, is_blank, leading, skip, starts_with_any};

/// A comment such as `default: 5` describes a value, and is no member.
const LABELS: &str = "default unit units min max range note type format example";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    OwnLine,
    BesideValue,
}

/// Why the comment at `span`, inside a value, is more than a remark, if it is.
pub fn doubt_in_value(text: Text, state: &State, span: Range<usize>) -> Option<Rule> {
    let is_before_closer = closer_follows(text, span.end);
    let has_own_line = at_line_start(text.behind(span.start, LINE_REACH));
    let words = words_of(&text.bytes[span]);
    let items_could_follow = is_before_closer || !state.nest.has_keys();
    // `[/* the rows */]`
    let stands_as_last_item = is_before_closer && (has_own_line || state.expect.is_first());
    // `[1, /* and then... */ 9]`
    let trails_off = items_could_follow && words.ends_with(b"...");
    if stands_as_last_item || trails_off {
        return Some(Rule::PlaceholderComment);
    }
    let zones = if items_could_follow { Zones::GAP } else { Zones::COMMENT };
    let layout = if has_own_line { Layout::OwnLine } else { Layout::BesideValue };
    doubt_in_words(words, zones, layout)
}

/// Why `comment` is more than a remark, going by its words alone.
pub fn doubt_in_comment(comment: &[u8]) -> Option<Rule> {
    doubt_in_words(words_of(comment), Zones::COMMENT, Layout::BesideValue)
}

fn doubt_in_words(words: &[u8], zones: Zones, layout: Layout) -> Option<Rule> {
    if starts_with_any(words, ["..", "…"]) {
        return Some(Rule::PlaceholderComment);
    }
    if let Some(rule) = lexicon::remark(words, zones).next() {
        return Some(rule);
    }
    let mut lines = words.split(|&byte| byte == b'\n');
    lines.any(|line| is_data(words_of(line), layout)).then_some(Rule::CommentedData)
}

/// `"dry_run": true`, `2,` or `{"id": 3}`. Beside a value, `default: 5` and `60` only remark on it.
fn is_data(line: &[u8], layout: Layout) -> bool {
    let has_own_line = layout == Layout::OwnLine;
    let has_comma = line.ends_with(b",");
    let item = line.strip_suffix(b",").unwrap_or(line);
    let is_quoted = matches!(item, [b'"' | b'\'', ..]);
    let (key, after_key) = item.split_at(any_key_len(item));
    if let Some(after_colon) = skip(after_key, is_blank).strip_prefix(b":") {
        let value = skip(after_colon, is_blank);
        if is_quoted {
            return is_value(leading(value, |byte| byte != b','))
                || matches!(value, [b'"' | b'{' | b'[', ..]);
        }
        if !key.is_empty() {
            let reads_as_code = has_comma || has_own_line || key.contains(&b'_');
            return is_value(value) && !is_among(key, LABELS) && reads_as_code;
        }
    }
    if item.starts_with(b"{\"") || is_value(item) && has_comma {
        return true;
    }
    // `1, 2, 3,` or `"spare"`
    let is_list = item.split(|&byte| byte == b',').all(|part| is_value(part.trim_ascii()));
    let is_one_string = is_quoted && !item.contains(&b',');
    is_list && has_own_line && (has_comma || is_one_string)
}

/// The length of the key that starts `item`, with any quotes.
fn any_key_len(item: &[u8]) -> usize {
    match item {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            memchr::memchr(*quote, rest).map_or(0, |len| len + 2)
        }
        _ => key_len(item),
    }
}

fn is_value(value: &[u8]) -> bool {
    match value {
        [quote @ (b'"' | b'\''), body @ .., last] => last == quote && !body.contains(quote),
        [b'{' | b'['] | [b'{', .., b'}'] | [b'[', .., b']'] => true,
        [] => false,
        _ => is_among(value, LITERALS) || strict_number_len(value) == value.len(),
    }
}
