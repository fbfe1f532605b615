//! Finds the markup of a tool call in a key or a string, where a parser lost its place.

use super::routing::CHANNELS;
use super::written::decoded;
use crate::json::{decode, decode_piece};
use crate::markup::{Marker, Role, Side, marker};
use crate::text::utf8::FULL_WIDTH_START;
use crate::text::{Slice, last_bytes};

/// How many bytes at the end of a string its last tag is looked for in.
const LONGEST_TAG: usize = 96;

/// Whether a tag is that of a call, or of one of its arguments.
pub fn is_of_call(tag: &Marker) -> bool {
    matches!(tag.role, Some(Role::Call | Role::Argument))
}

/// Each marker in `text` that starts with `<`, and where it starts.
pub fn tags_in(text: &str) -> impl Iterator<Item = (usize, Marker<'_>)> {
    text.match_indices('<').filter_map(|(at, _)| Some((at, marker(&text.as_bytes()[at..])?)))
}

/// Whether the string `body` ends in the markup of a call that it did not open: `Noon.</parameter>`.
pub fn ends_in_leaked_markup(body: &[u8]) -> bool {
    let Some((text, tag)) = split_last_tag(body) else { return false };
    if is_whole_element(text, tag) {
        return false;
    }
    let tag = decoded(tag);
    let Some(found) = marker(tag.as_bytes()).filter(|found| found.len == tag.len()) else {
        return false;
    };
    let text = if found.is_token { before_tokens(before_channel(text)) } else { text };
    // A marker by itself is data, and so is one that a sentence names: `It ends with <|im_end|>`.
    let is_named =
        text.is_empty() || matches!(text, [.., word, b' '] if word.is_ascii_alphabetic());
    // `<|im_end|>`
    let is_template_token =
        found.is_token && found.role != Some(Role::Reasoning) && tag.contains(['|', '｜']);
    !is_named && (is_of_call(&found) || is_template_token) && !has_opener(text, &tag)
}

/// The text before the closing tag or special token that `body` ends in, and that tag.
fn split_last_tag(mut body: &[u8]) -> Option<(&[u8], &[u8])> {
    while let [rest @ .., b'\\', b'n'] | [rest @ .., b' '] = body {
        body = rest;
    }
    let body = before_channel(body);
    if !body.ends_with(b">") {
        return None;
    }
    let near = last_bytes(body, LONGEST_TAG);
    let tag = &near[memchr::memrchr(b'<', near)?..];
    // `</a>`, `<|a|>`, `<｜a｜>`, `<\/a>` or `<a|>`
    let may_close =
        matches!(tag[1], b'/' | b'|' | FULL_WIDTH_START | b'\\') || tag.ends_with(b"|>");
    may_close.then(|| body.split_at(body.len() - tag.len()))
}

/// Whether `text` starts with the tag that `closer` closes, as HTML does.
fn is_whole_element(text: &[u8], closer: &[u8]) -> bool {
    let [b'<', b'/', name @ .., b'>'] = closer else { return false };
    name.first().is_some_and(u8::is_ascii_alphabetic)
        && text.strip_prefix(b"<").is_some_and(|first| first.starts_with(name))
}

/// Whether `text` has a tag of the same name as a closing `tag`, or a token that starts like it.
fn has_opener(text: &[u8], tag: &str) -> bool {
    let opener = match tag.strip_prefix("</") {
        Some(name) if name.starts_with(char::is_alphabetic) => {
            &[b"<", &name.as_bytes()[..name.len() - 1]].concat()
        }
        _ => &tag.as_bytes()[.."<|".len()],
    };
    memchr::memmem::find(text, opener).is_some()
}

/// `text` without the name of a role or a channel that follows its last special token.
fn before_channel(text: &[u8]) -> &[u8] {
    match CHANNELS.iter().find_map(|channel| text.strip_suffix(channel.as_bytes())) {
        Some(before) if before.ends_with(b"|>") => before,
        _ => text,
    }
}

/// `text` without the special tokens that it ends in.
fn before_tokens(mut text: &[u8]) -> &[u8] {
    let is_token =
        |tag: &[u8]| marker(tag).is_some_and(|found| found.is_token && found.len == tag.len());
    while let Some(start) = memchr::memrchr(b'<', text)
        && start > 0
        && is_token(&text[start..])
    {
        text = before_channel(&text[..start]);
    }
    text
}

/// Whether `rest` may start the tag of an argument. Most tags are HTML, or generics in code.
#[inline(always)]
pub fn may_start_argument(rest: &[u8]) -> bool {
    matches!(
        rest,
        [_, b'p', b'a', b'r', b'a', ..]
            | [_, b'a', b'r', b'g', ..]
            | [_, b'|' | FULL_WIDTH_START, ..]
    )
}

/// Whether the string `body` closes an argument that it did not open, and goes on with the next:
/// `a.txt</parameter><parameter=mode>w`.
pub fn runs_into_next_argument(body: &str) -> bool {
    let text = decode_piece(body);
    let Some((at, first)) = tags_in(&text).find(|(_, tag)| is_of_call(tag)) else { return false };
    if first.role != Some(Role::Argument) || first.is_empty_tag() {
        return false;
    }
    if first.side == Side::Closes {
        let after = text.part(at + first.len..).trim_start();
        marker(after.as_bytes()).is_some_and(|next| next.is(Role::Argument, Side::Opens))
    } else {
        // The closer was named after its key: `a.txt</path><parameter=mode>w`.
        ends_in_unopened_closer(text.part(..at).trim_end())
    }
}

fn ends_in_unopened_closer(text: &str) -> bool {
    let Some((_, name)) = text.strip_suffix('>').and_then(|text| text.rsplit_once("</")) else {
        return false;
    };
    !text.contains(&["<", name].concat())
}

/// Whether a key holds a call's markup or any special token, and more than that.
pub fn key_holds_markup(key: &str) -> bool {
    tags_in(key).any(|(_, tag)| tag.len < key.len() && (tag.is_token || is_of_call(&tag)))
}

/// Whether the token `written` closes a tag of its own `key` that it did not open, and ends there or
/// goes on with another element: `"path": "a.txt</path>"`.
pub fn closes_own_key(key: &str, written: &str) -> bool {
    // Most strings are turned away before they are decoded.
    let mut tags = memchr::memchr_iter(b'<', written.as_bytes()).map(|at| written.part(at + 1..));
    let closes_key = |tag: &str| tag.strip_prefix('/').is_some_and(|name| name.starts_with(key));
    if key.is_empty() || !tags.any(closes_key) {
        return false;
    }
    let text = decode(written);
    let Some((before, after)) = text.split_once(&format!("</{key}>")) else { return false };
    let opens_next = matches!(after.trim_start().as_bytes(), [b'<', b'a'..=b'z' | b'A'..=b'Z', ..]);
    let is_only_tag = after.trim().is_empty() && !before.trim().is_empty() && !before.contains('<');
    !before.contains(&format!("<{key}")) && (opens_next || is_only_tag)
}
