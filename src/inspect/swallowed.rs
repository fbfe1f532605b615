//! Finds strings that have swallowed structure. Two faults can cancel so that the text reads as
//! JSON5: a lost quote and a stray one, or a cut and a restart in other quotes.

use std::ops::Range;

use crate::plan::{key_follows, quoted_key_len, starts_value};
use crate::rule::{Rule, RuleSet};
use crate::text::*;

fn is_quote_byte(byte: u8) -> bool {
    // An escaped quote, an apostrophe, or a byte of a curly quote.
    b"\\\"'\xE2\x80\x9C\x9D".contains(&byte)
}

/// Whether a key starts like one key with its value, and ends like the start of another.
pub fn key_holds_member(key: &[u8]) -> bool {
    let first = skip(key, |byte| is_quote_byte(byte) || is_blank(byte));
    let name = count(first, |byte| is_word_byte(byte) || b" -".contains(&byte));
    let after = skip(&first[name..], is_quote_byte);
    let Some(value) = after.strip_prefix(b":").or_else(|| after.strip_prefix("：".as_bytes()))
    else {
        return false;
    };
    let last =
        skip_back(value, |byte| is_word_byte(byte) || is_quote_byte(byte) || b" -".contains(&byte));
    let value = skip(value, is_blank);
    name > 0
        && !first[name - 1].is_ascii_digit()
        && (starts_value(value) || value.starts_with(b"+"))
        && (matches!(last, [.., b',' | b'{']) || last.ends_with("，".as_bytes()))
}

fn skip_layout(mut rest: &[u8]) -> &[u8] {
    while let [b' ', after @ ..] | [b'\\', b'n' | b'r' | b't', after @ ..] = rest {
        rest = after;
    }
    rest
}

/// Whether a string lost its end, and runs on into the next item in the document's own odd style.
pub fn string_runs_on(body: &[u8], repairs: RuleSet) -> bool {
    let styles = [Rule::SingleQuotes, Rule::CurlyQuotes, Rule::UnquotedKey];
    if !styles.iter().any(|&rule| repairs.contains(rule)) {
        return false;
    }
    // After a bracket, it may be code that the string quotes.
    let head = &body[..memchr::memchr3(b'{', b'[', b'(', body).unwrap_or(body.len())];
    let item_follows = |comma: usize| {
        let (before, after) = (&head[..comma], &head[comma + 1..]);
        let item = skip_layout(after);
        let is_indented = repairs.contains(Rule::RawControl)
            && matches!(after[..after.len() - item.len()], [b'\\', .., b' ' | b't']);
        let was_closed = ["'", "”", "“"].iter().any(|mark| before.ends_with(mark.as_bytes()));
        match item {
            [b'\'', ..] => repairs.contains(Rule::SingleQuotes) && quoted_key_len(item).is_some(),
            [0xE2, 0x80, 0x9C, ..] => repairs.contains(Rule::CurlyQuotes) && is_indented,
            _ => {
                repairs.contains(Rule::UnquotedKey)
                    && (is_indented || was_closed)
                    && key_follows(item)
            }
        }
    };
    // The second is the last byte of a full-width comma.
    memchr::memchr2_iter(b',', 0x8C, head)
        .filter(|&at| head[at] == b',' || head[..=at].ends_with("，".as_bytes()))
        .any(item_follows)
}

/// Whether a string's body holds the gap between two strings, whose quotes were of mixed kinds.
pub fn string_holds_items(body: &[u8], repairs: RuleSet) -> bool {
    // `'a","b'`: its first double quote ends an item, and its second starts one.
    let ends_and_starts = || {
        let Some(first) = memchr::memchr(b'"', body).filter(|&at| at > 1) else { return false };
        let next = body[first + 1..].strip_prefix(b",").map(skip_layout);
        let Some(item) = next.and_then(|next| next.strip_prefix(b"\\\"")) else { return false };
        // In code, `s = ", ".join(x)`, the first quote opens a string.
        let may_open = b" =(,[{+".contains(&body[first - 2]);
        let after_word = skip(item, is_word_byte);
        let is_key = after_word.len() < item.len() && after_word.starts_with(b"\\\":");
        is_key || !may_open && !item.is_empty()
    };
    // A stray quote, a line break, and an item that opens with a curly quote and ends with ours.
    let opens_item = || {
        body.starts_with(b"\\")
            && skip_layout(body).starts_with("“".as_bytes())
            && memchr::memmem::find(body, "”".as_bytes()).is_none()
    };
    (repairs.contains(Rule::SingleQuotes) || repairs.contains(Rule::CurlyQuotes))
        && ends_and_starts()
        || repairs.contains(Rule::RawControl) && opens_item()
}

/// Whether `string` opens a container that it does not close, and goes on in it with `opening`,
/// the start of the document's own first key or string.
pub fn string_holds_restart(string: &[u8], opening: &[u8]) -> bool {
    let mut closers = 0usize;
    (0..string.len()).rev().any(|at| match string[at] {
        b'}' | b']' => {
            closers += 1;
            false
        }
        b'{' | b'[' if closers > 0 => {
            closers -= 1;
            false
        }
        b'{' | b'[' => {
            let rest = skip_layout(&string[at + 1..]);
            rest.starts_with(opening) || skip(rest, is_quote_byte).starts_with(opening)
        }
        _ => false,
    })
}

/// Whether the string at `span` of `json` took in, or gave up, a part of the item next to it.
pub fn took_in_next(json: &[u8], span: Range<usize>, repairs: RuleSet) -> bool {
    let (before, body) = (&json[..span.start], &json[span.start + 1..span.end - 1]);
    holds_next_key(body, repairs)
        || closes_in_other_quotes(body)
        || repairs.contains(Rule::RawControl) && holds_layout(before, body)
        || splits_method_call(before, body)
        || (repairs.contains(Rule::RawControl) || repairs.contains(Rule::CurlyQuotes))
            && holds_first_token(json, body)
}

/// A comma and then a key in the document's own quotes, outside any brackets of the string's own.
fn holds_next_key(body: &[u8], repairs: RuleSet) -> bool {
    let is_in_style = |item: &[u8]| match item {
        [b'\'', ..] => repairs.contains(Rule::SingleQuotes) && quoted_key_len(item).is_some(),
        [0xE2, 0x80, 0x9C, key @ ..] if repairs.contains(Rule::CurlyQuotes) => {
            let after = skip(key, is_word_byte).strip_prefix("”".as_bytes());
            after.is_some_and(starts_with_colon)
        }
        _ => {
            let after = skip(item, is_word_byte);
            repairs.contains(Rule::UnquotedKey)
                && after.len() < item.len()
                && matches!(after, [b':', b' ', b'\''] | [b':', b'\''])
        }
    };
    let (mut depth, mut gap_end) = (0usize, 0);
    body.iter().enumerate().any(|(at, byte)| {
        depth = (depth + usize::from(b"{[(".contains(byte)))
            .saturating_sub(b"}])".contains(byte).into());
        // Each line break of one gap leads to the same item.
        let item = (depth == 0 && at >= gap_end).then(|| after_gap(&body[at..])).flatten();
        item.inspect(|item| gap_end = body.len() - item.len()).is_some_and(is_in_style)
    })
}

fn starts_with_colon(rest: &[u8]) -> bool {
    rest.starts_with(b":") || rest.starts_with("：".as_bytes())
}

/// What follows the comma that starts `rest`, or a line break.
fn after_gap(rest: &[u8]) -> Option<&[u8]> {
    let gap = [",", "，", r"\n"].into_iter().find(|gap| rest.starts_with(gap.as_bytes()))?;
    Some(skip_layout(&rest[gap.len()..]))
}

/// `"a“, “b"` or `"a”, key: “b"`: the first curly quote ends a word, and the next item starts with one.
fn closes_in_other_quotes(body: &[u8]) -> bool {
    let is_curly = |rest: &[u8]| matches!(rest, [0xE2, 0x80, 0x9C | 0x9D, ..]);
    let starts_curly = |item: &[u8]| {
        let value = skip(item, is_word_byte).strip_prefix(b":").map(skip_layout);
        is_curly(value.unwrap_or(item))
    };
    let first = memchr::memchr_iter(0xE2, body).find(|&at| is_curly(&body[at..]));
    // German opens a quotation with a low mark, and closes it with one of these.
    first.filter(|&at| memchr::memmem::find(&body[..at], "„".as_bytes()).is_none()).is_some_and(
        |at| at > 0 && body[at - 1] != b' ' && after_gap(&body[at + 3..]).is_some_and(starts_curly),
    )
}

/// The string starts with the indent of a line after a comma, or ends with a comma and an indent.
fn holds_layout(before: &[u8], body: &[u8]) -> bool {
    let unindented = skip_back(body, |byte| byte == b' ');
    before.ends_with(b",")
        && body.starts_with(br"\n ")
        && before[before.len().saturating_sub(4096)..].contains(&b'\n')
        || unindented.len() < body.len()
            && [r",\n", r"，\n"].iter().any(|end| unindented.ends_with(end.as_bytes()))
}

/// `"", ".join(x)"`, whose quotes were not escaped.
fn splits_method_call(before: &[u8], body: &[u8]) -> bool {
    let method = body.strip_prefix(b".").map(|name| skip(name, is_word_byte));
    method.is_some_and(|rest| rest.starts_with(b"("))
        && skip_back(before, is_blank).ends_with(b"\"\",")
}

/// The string opens the document again, and leaves it open.
fn holds_first_token(json: &[u8], body: &[u8]) -> bool {
    let first =
        skip(&json[..json.len().min(256)], |byte| is_space(byte) || b"[{\"".contains(&byte));
    let opening = &first[..count(&first[..first.len().min(4)], is_word_byte)];
    opening.len() > 2 && string_holds_restart(body, opening)
}
