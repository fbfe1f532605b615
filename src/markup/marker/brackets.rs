//! Finds a marker's name and side, in any of the brackets that models write.

use super::name::Form;
use super::{LONGEST, Marker, Side};
use crate::markup::harmony;
use crate::markup::table::{Reach, Role};
use crate::text::utf8::{FULL_WIDTH_START, PUNCTUATION_START, TERMINAL_CODE_START};
use crate::text::{
    at_line_start, count, first_char, first_line, is_blank, is_word_byte, last_line, skip,
    whole_characters,
};

/// MiniMax M3 writes this before each tag.
pub const MINIMAX: &str = "]<]minimax[>[";
/// Kimi K3 spells a tag as three tokens: `<|open|>think<|sep|>`.
pub const KIMI_OPENER: &str = "<|open|>";
pub const KIMI_CLOSER: &str = "<|close|>";
pub const KIMI_SEPARATOR: &str = "<|sep|>";
const BARS: [&str; 2] = ["|", "｜"];
/// The one odd bracket that prose does not use.
const TRIANGLE: &str = "◁";
const ODD_BRACKETS: [(&str, &str); 5] =
    [(TRIANGLE, "▷"), ("⟨", "⟩"), ("⟦", "⟧"), ("‹", "›"), ("<<", ">>")];

const LONGEST_NAME: usize = 64;
const SHORTEST_IN_SQUARE_BRACKETS: usize = 3;
/// With both brackets.
const LONGEST_IN_ODD_BRACKETS: usize = 64;

/// The marker that starts `rest`.
pub fn marker(rest: &[u8]) -> Option<Marker<'_>> {
    let rest = whole_characters(rest, LONGEST);
    let comment = |side, len| Marker::named(b"!--", side, len, Form::Tag);
    match rest {
        [b'<', b'!', b'-', b'-', ..] => Some(comment(Side::Opens, "<!--".len())),
        [b'-', b'-', b'>', ..] => Some(comment(Side::Closes, "-->".len())),
        [b'<', b'<', ..] | [PUNCTUATION_START, ..] => in_odd_brackets(rest),
        [b'<', ..] => harmony::header(rest).or_else(|| in_angles(rest)),
        [b'[', ..] => in_square_brackets(rest),
        [b']', ..] => {
            let tag = in_angles(rest.strip_prefix(MINIMAX.as_bytes())?)?;
            Some(Marker { len: MINIMAX.len() + tag.len, is_token: true, ..tag })
        }
        [TERMINAL_CODE_START, b'[', code @ ..] => {
            let parameters = count(code, |byte| (b'0'..=b'?').contains(&byte));
            let len = "\x1B[m".len() + parameters;
            code.get(parameters)?.is_ascii_alphabetic().then(|| Marker::padding(len))
        }
        _ => None,
    }
}

/// Whether `rest` starts with a marker that closes reasoning.
#[inline]
pub fn ends_reasoning(rest: &[u8]) -> bool {
    let may_close =
        matches!(rest, [b'<', ..] | [b'[', b'/', ..]) || rest.starts_with(TRIANGLE.as_bytes());
    may_close && marker(rest).is_some_and(|marker| marker.is(Role::Reasoning, Side::Closes))
}

/// Whether `before` ends in the start of a tag or token.
pub fn ends_in_half_tag(before: &[u8]) -> bool {
    let line = last_line(before);
    let Some(at) = memchr::memrchr(b'<', line) else { return false };
    match &line[at + 1..] {
        [] => true,
        inside @ [b'/' | b'|' | b'a'..=b'z' | b'A'..=b'Z' | FULL_WIDTH_START, ..] => {
            // `<invoke name="sea`, but not `if a <b then`
            let has_attributes = || inside.contains(&b'=') && at_line_start(&line[..at]);
            !inside.contains(&b'>') && (!inside.contains(&b' ') || has_attributes())
        }
        _ => false,
    }
}

/// `<answer>`, `<|im_end|>`, `<|turn>` and `<turn|>`
fn in_angles(rest: &[u8]) -> Option<Marker<'_>> {
    let rest = rest.strip_prefix(b"<")?;
    let (inside, after) = rest.split_at(count(rest, |byte| !b"<>{\n".contains(&byte)));
    let after = after.strip_prefix(b">")?;
    let len = inside.len() + "<>".len();
    let (closes, inside) = strip_slash(inside);
    let side = if closes { Side::Closes } else { Side::Opens };
    let alone = if closes { Side::Closes } else { Side::Alone };
    let marker = match (strip_bar(inside), strip_bar_back(inside)) {
        (Some(barred), Some(_)) => {
            let name = strip_bar_back(barred)?;
            kimi_tag(name, len, after).or_else(|| token(name, alone, len))?
        }
        (Some(barred), None) => match dsml_tag(barred) {
            Some(tag) => element(tag, side, len, Form::Token)?,
            None => token(barred, side, len)?,
        },
        (None, Some(name)) => token(name, Side::Closes, len)?,
        (None, None) => element(inside, side, len, Form::Tag)?,
    };
    Some(if marker.reach == Reach::Header { marker.with_author(after) } else { marker })
}

/// What stands between bars. A slash before the name overrules `side`, as in `<|/think|>`.
fn token<'a>(inside: &[u8], side: Side, len: usize) -> Option<Marker<'a>> {
    let (closes, name) = strip_slash(inside);
    let side = if closes { Side::Closes } else { side };
    let is_name = (1..=LONGEST_NAME).contains(&name.len())
        && !name.contains(&b'"')
        && name.trim_ascii() == name;
    is_name.then(|| Marker::named(name, side, len, Form::Token))
}

/// The tag that stands `after` the token `<|open|>` or `<|close|>`.
fn kimi_tag<'a>(token_name: &[u8], token_len: usize, after: &'a [u8]) -> Option<Marker<'a>> {
    let side = match token_name {
        b"open" => Side::Opens,
        b"close" => Side::Closes,
        _ => return None,
    };
    let tag = &after[..memchr::memmem::find(after, KIMI_SEPARATOR.as_bytes())?];
    element(tag, side, token_len + tag.len() + KIMI_SEPARATOR.len(), Form::Token)
}

/// DeepSeek's `｜DSML｜invoke`, whose bars servers double or respell.
fn dsml_tag(barred: &[u8]) -> Option<&[u8]> {
    ["DSML", "GCML"]
        .iter()
        .find_map(|dialect| skip_bars(barred).strip_prefix(dialect.as_bytes()))
        .map(skip_bars)
}

/// A name with any attributes, such as `invoke name="now"`.
fn element(inside: &[u8], side: Side, len: usize, form: Form) -> Option<Marker<'_>> {
    let in_name = |byte| is_word_byte(byte) || b":-.|".contains(&byte) || !byte.is_ascii();
    let (name, attributes) = inside.split_at(count(inside, in_name));
    let is_name = name.len() <= LONGEST_NAME && first_char(name)?.is_alphabetic();
    if !is_name || !are_attributes(attributes) {
        return None;
    }
    let form = if is_name_of_token(name) { Form::Token } else { form };
    let marker = Marker { attributes, ..Marker::named(name, side, len, form) };
    // `<br/>` holds nothing, but `<invoke name="now"/>` is still a call.
    let is_padding = marker.is_empty_tag()
        && !marker.is_token
        && !matches!(marker.role, Some(Role::Call | Role::Argument));
    Some(if is_padding { Marker::padding(len) } else { marker })
}

/// Whether a tag can have this after its name. `<your answer here>` is no tag.
fn are_attributes(after_name: &[u8]) -> bool {
    let has_value = matches!(after_name, [b' ' | b'=', ..]) && after_name.contains(&b'=');
    has_value || matches!(skip(after_name, is_blank), [] | [b'/'])
}

/// `<unused94>` and `<seed:think>` are tokens, though their brackets are a tag's.
fn is_name_of_token(name: &[u8]) -> bool {
    let is_numbered =
        |stem: &&str| matches!(name.strip_prefix(stem.as_bytes()), Some([b'0'..=b'9', ..]));
    ["ctrl", "unused"].iter().any(is_numbered) || name.iter().any(|byte| b":|".contains(byte))
}

/// `[INST]`. Prose has such brackets too, so only a known name in capitals counts, or any closer.
fn in_square_brackets(rest: &[u8]) -> Option<Marker<'_>> {
    let (closes, inside) = strip_slash(&rest[1..]);
    let in_name =
        |byte: u8| byte.is_ascii_uppercase() || byte == b'_' || closes && byte.is_ascii_lowercase();
    let (name, after) = inside.split_at(count(inside, in_name));
    if name.len() < SHORTEST_IN_SQUARE_BRACKETS || !after.starts_with(b"]") {
        return None;
    }
    let len = name.len() + "[]".len() + usize::from(closes);
    let side = if closes { Side::Closes } else { Side::Alone };
    let marker = Marker::named(name, side, len, Form::Token);
    (marker.role.is_some() || closes).then_some(marker)
}

/// `◁think▷`. Prose uses the other odd brackets too, so those count only around a name of reasoning.
fn in_odd_brackets(rest: &[u8]) -> Option<Marker<'_>> {
    let &(opener, closer) =
        ODD_BRACKETS.iter().find(|(opener, _)| rest.starts_with(opener.as_bytes()))?;
    let line = first_line(&rest[opener.len()..rest.len().min(LONGEST_IN_ODD_BRACKETS)]);
    let inside = &line[..memchr::memmem::find(line, closer.as_bytes())?];
    let (closes, name) = strip_slash(inside);
    if name.is_empty() || name.contains(&b' ') {
        return None;
    }
    let len = opener.len() + inside.len() + closer.len();
    let side = if closes { Side::Closes } else { Side::Alone };
    let marker = Marker::named(name, side, len, Form::Token);
    (opener == TRIANGLE || marker.role == Some(Role::Reasoning)).then_some(marker)
}

fn strip_bar(text: &[u8]) -> Option<&[u8]> {
    BARS.iter().find_map(|bar| text.strip_prefix(bar.as_bytes()))
}

fn strip_bar_back(text: &[u8]) -> Option<&[u8]> {
    BARS.iter().find_map(|bar| text.strip_suffix(bar.as_bytes()))
}

fn skip_bars(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = strip_bar(skip(text, is_blank)) {
        text = rest;
    }
    skip(text, is_blank)
}

/// Whether `text` starts with a slash, and the rest of it.
fn strip_slash(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'/', name @ ..] => (true, name),
        _ => (false, text),
    }
}
