//! The line that opens or closes a code block.

use super::table::has_words;
use crate::text::*;

/// What a fence may be labelled with. A model often names the wrong language, but means nothing by it.
static LABELS: Words = Words::of(
    "json jsonc json5 jsonl ndjson jsonlines jsonp geojson hjson ld application text txt plain plaintext \
    tool call calls code use request function output result response answer data markdown md \
    python python3 py javascript js jsx typescript ts tsx node yaml yml toml xml html css scss less \
    bash sh shell zsh console powershell c cpp csharp cs java kotlin scala swift go rust ruby perl php \
    lua r sql graphql http ini makefile vbnet arduino",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Json,
    Unnamed,
    Other,
}

/// A run of three or more backticks or tildes, and what follows it on its line.
pub struct FenceLine {
    pub marks: usize,
    pub language: Language,
    /// With the language and attributes.
    pub len: usize,
}

pub fn fence_line(rest: &[u8]) -> Option<FenceLine> {
    let mark = *rest.first().filter(|mark| b"`~".contains(mark))?;
    let marks = count(rest, |byte| byte == mark);
    if marks < 3 {
        return None;
    }
    let info = skip(&rest[marks..], is_blank);
    // Some models put the language on the next line.
    let next_line =
        info.strip_prefix(b"\n").filter(|line| skip_back(first_line(line), is_blank) == b"json");
    let info = next_line.unwrap_or(info);
    let name = match info.first() {
        Some(first) if first.is_ascii_alphabetic() => {
            &info[..count(info, |byte| is_word_byte(byte) || b"+-#/".contains(&byte))]
        }
        _ => &[],
    };
    let language = match name {
        _ if name.windows(4).any(|part| part.eq_ignore_ascii_case(b"json")) => Language::Json,
        _ if name.is_empty()
            || name.starts_with(b"tool")
            || is_among(name, "text txt plaintext") =>
        {
            Language::Unnamed
        }
        _ => Language::Other,
    };
    let attributes = first_line(&info[name.len()..]);
    let has_attributes =
        attributes.contains(&b'=') && !attributes.iter().any(|b| b"{[`".contains(b));
    let len = match name {
        [] => marks,
        _ => {
            rest.len() - info.len() + name.len() + if has_attributes { attributes.len() } else { 0 }
        }
    };
    Some(FenceLine { marks, language, len })
}

/// Whether this line of a fence has more than a known label, as ```` ```do-not-run ```` does.
pub fn fence_has_words(line: &[u8]) -> bool {
    let info = skip(line, |byte| is_space(byte) || b"`~".contains(&byte));
    let (label, attributes) = info.split_at(count(info, |byte| !is_space(byte)));
    let mut parts =
        label.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.any(|part| !LABELS.has(&part.to_ascii_lowercase())) || has_words(attributes)
}
