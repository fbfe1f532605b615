//! Finds the markup of a tool call in a key or a string, where a parser lost its place.

use crate::json::decode;
use crate::markup::{Role, Side, marker};
use crate::text::*;

/// Whom GPT's routing header addresses, and the words that stand before it.
const RECIPIENTS: [&str; 2] = ["functions.", "multi_tool_use."];
const CHANNELS: [&str; 4] = ["assistant", "analysis", "commentary", "final"];

/// Whether the string `body` ends in the markup of a call that it did not open.
pub fn ends_in_leaked_markup(mut body: &[u8]) -> bool {
    while let [rest @ .., b'\\', b'n'] | [rest @ .., b' '] = body {
        body = rest;
    }
    let body = before_channel(body);
    if !body.ends_with(b">") {
        return false;
    }
    let near = &body[body.len().saturating_sub(96)..];
    let Some(start) = memchr::memrchr(b'<', near).filter(|&at| {
        matches!(near[at + 1..], [b'/' | b'|' | 0xEF | b'\\', ..] | [.., b'|', b'>'])
    }) else {
        return false;
    };
    let (text, tag) = body.split_at(body.len() - (near.len() - start));
    // HTML ends in a closer that it opened.
    if let [b'<', b'/', name @ .., b'>'] = tag
        && name.first().is_some_and(u8::is_ascii_alphabetic)
        && text.strip_prefix(b"<").is_some_and(|first| first.starts_with(name))
    {
        return false;
    }
    let tag = decode(&["\"", &String::from_utf8_lossy(tag), "\""].concat()).into_owned();
    let Some(found) = marker(tag.as_bytes()).filter(|found| found.len == tag.len()) else {
        return false;
    };
    let text = if found.is_token { before_tokens(before_channel(text)) } else { text };
    // A marker by itself is data, and so is one that a sentence names.
    let is_named =
        text.is_empty() || matches!(text, [.., word, b' '] if word.is_ascii_alphabetic());
    let is_of_call = matches!(found.role, Some(Role::Call | Role::Argument))
        || found.is_token && found.role != Some(Role::Reasoning) && tag.contains(['|', '｜']);
    let opener = match tag.strip_prefix("</").filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) => &[b"<", &name.as_bytes()[..name.len() - 1]].concat(),
        None => &tag.as_bytes()[..2],
    };
    !is_named && is_of_call && memchr::memmem::find(text, opener).is_none()
}

/// `text` without the name of a role or a channel that follows its last special token.
fn before_channel(text: &[u8]) -> &[u8] {
    let before = CHANNELS.iter().find_map(|channel| text.strip_suffix(channel.as_bytes()));
    before.filter(|before| before.ends_with(b"|>")).unwrap_or(text)
}

/// `text` without the special tokens that it ends in.
fn before_tokens(mut text: &[u8]) -> &[u8] {
    let is_token =
        |tag: &[u8]| marker(tag).is_some_and(|found| found.is_token && found.len == tag.len());
    while let Some(start) =
        memchr::memrchr(b'<', text).filter(|&start| start > 0 && is_token(&text[start..]))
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
        [_, b'p', b'a', b'r', b'a', ..] | [_, b'a', b'r', b'g', ..] | [_, b'|' | 0xEF, ..]
    )
}

/// Whether the string `body` closes an argument that it did not open, and goes on with the next.
pub fn runs_into_next_argument(body: &str) -> bool {
    let text = decode(&["\"", body, "\""].concat()).into_owned();
    let mut tags =
        text.match_indices('<').filter_map(|(at, _)| Some((at, marker(&text.as_bytes()[at..])?)));
    let is_call = |role| matches!(role, Some(Role::Call | Role::Argument));
    let Some((at, first)) = tags.find(|(_, tag)| is_call(tag.role)) else { return false };
    let (before, after) = (text.part(..at).trim_end(), text.part(at + first.len..).trim_start());
    first.role == Some(Role::Argument)
        && !first.is_empty_tag()
        && match first.side {
            Side::Closes => {
                marker(after.as_bytes()).is_some_and(|next| next.is(Role::Argument, Side::Opens))
            }
            // The closer was named after its key.
            _ => before.rfind("</").is_some_and(|closer| {
                before.ends_with('>')
                    && !before.contains(&["<", before.part(closer + 2..before.len() - 1)].concat())
            }),
        }
}

/// Whether a key holds a call's markup, or any special token.
pub fn key_holds_markup(key: &str) -> bool {
    key.match_indices('<').filter_map(|(at, _)| marker(&key.as_bytes()[at..])).any(|tag| {
        tag.len < key.len()
            && (tag.is_token || matches!(tag.role, Some(Role::Call | Role::Argument)))
    })
}

/// Whether the token `written` closes a tag of its own `key` that it did not open, and ends there or
/// goes on with another element.
pub fn closes_own_key(key: &str, written: &str) -> bool {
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

/// Whether the `=` at `at` is that of a routing header, such as `analysis to=functions.save`, which
/// the text does not quote.
#[inline]
pub fn is_routing_header(json: &[u8], at: usize) -> bool {
    let Some(before) = json[..at].strip_suffix(b"to") else { return false };
    let after = &json[at + 1..];
    if !RECIPIENTS.iter().any(|recipient| after.starts_with(recipient.as_bytes())) {
        return false;
    }
    let near = &before[before.len().saturating_sub(256)..];
    let line = &near[super::stand_ins::line_start(near)..];
    let opens_quotation = near[..near.len() - line.len()].ends_with(b"\\\"");
    let words = skip_back(line, is_blank);
    let has_channel = CHANNELS.iter().any(|channel| words.ends_with(channel.as_bytes()));
    let has_tokens = memchr::memmem::find(line, b"<|").is_some();
    let is_quoted = opens_quotation
        || b"`'".iter().any(|mark| {
            let marks = memchr::memchr_iter(*mark, line);
            marks
                .filter(|&at| {
                    at == 0
                        || !is_word_byte(line[at - 1])
                        || line.get(at + 1).is_none_or(|&next| !is_word_byte(next))
                })
                .count()
                % 2
                == 1
        });
    // A transcript has each header at the start of a line, and its message after it.
    let is_transcript = has_tokens && {
        let rest = &after[..after.len().min(256)];
        memchr::memmem::find(rest, b"<|message|>").is_some()
            && skip(line, is_blank).starts_with(b"<|")
    };
    let is_junk = !line.is_ascii()
        || !after[..count(&after[..after.len().min(64)], |byte| byte != b'"')].is_ascii();
    !is_quoted && !is_transcript && (has_channel || is_junk && !line.is_empty())
}

/// Whether a key holds the rest of some JSON, because a quote closed the string before it too early.
pub fn key_holds_json(key: &str) -> bool {
    let quotes = key.matches('"').count();
    if quotes == 0 || serde_json::from_str::<serde::de::IgnoredAny>(key).is_ok() {
        return false;
    }
    let value_follows = |(at, _): (usize, &str)| {
        let value = key.part(at + 2..).trim_start();
        let starts = ["\"", "{\"", "[", "true", "false", "null"];
        value.is_empty()
            || value.starts_with(char::is_numeric)
            || starts.iter().any(|start| value.starts_with(start))
    };
    let count = |marks: [char; 2]| key.matches(marks).count();
    key.match_indices("\":").any(value_follows)
        || key.trim_start().starts_with([',', ':', '}', ']'])
        || count(['{', '[']) != count(['}', ']'])
        || quotes % 2 == 1 && (key.contains("\",") || key.contains("\"}"))
}
