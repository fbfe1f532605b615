//! The line that opens or closes a code block.

use super::table::has_words;
use crate::text::{
    Words, count, first_line, is_among, is_blank, is_space, is_word_byte, skip, skip_back,
};

/// A shorter run of marks is neither a fence nor a delimiter.
pub const FEWEST_MARKS: usize = 3;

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
    /// No name, or one such as `text` that rules nothing out.
    Unnamed,
    Other,
}

/// A run of three or more backticks or tildes, and what follows it on its line.
pub struct FenceLine {
    pub marks: usize,
    pub language: Language,
    /// The length of the marks, the language and the attributes.
    pub len: usize,
}

pub fn fence_line(rest: &[u8]) -> Option<FenceLine> {
    let [mark @ (b'`' | b'~'), ..] = *rest else { return None };
    let marks = count(rest, |byte| byte == mark);
    if marks < FEWEST_MARKS {
        return None;
    }
    let mut info = skip(&rest[marks..], is_blank);
    // Some models put the language on the next line.
    if let Some(next_line) = info.strip_prefix(b"\n")
        && skip_back(first_line(next_line), is_blank) == b"json"
    {
        info = next_line;
    }
    if !info.first().is_some_and(u8::is_ascii_alphabetic) {
        return Some(FenceLine { marks, language: Language::Unnamed, len: marks });
    }
    let in_name = |byte| is_word_byte(byte) || b"+-#/".contains(&byte);
    let (name, after_name) = info.split_at(count(info, in_name));
    let len = rest.len() - after_name.len() + attributes_len(first_line(after_name));
    Some(FenceLine { marks, language: language_named(name), len })
}

fn language_named(name: &[u8]) -> Language {
    if name.windows("json".len()).any(|part| part.eq_ignore_ascii_case(b"json")) {
        Language::Json
    } else if name.starts_with(b"tool") || is_among(name, "text txt plaintext") {
        Language::Unnamed
    } else {
        Language::Other
    }
}

/// All the rest of the line if it reads as ` title="a.json"` does, and otherwise none of it.
fn attributes_len(line: &[u8]) -> usize {
    let has_content = || line.iter().any(|byte| b"{[`".contains(byte));
    if line.contains(&b'=') && !has_content() { line.len() } else { 0 }
}

/// Whether this line of a fence has more than a known label, as ```` ```do-not-run ```` does.
pub fn fence_has_words(line: &[u8]) -> bool {
    let info = skip(line, |byte| is_space(byte) || b"`~".contains(&byte));
    let (label, attributes) = info.split_at(count(info, |byte| !is_space(byte)));
    let mut parts =
        label.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.any(|part| !LABELS.has(&part.to_ascii_lowercase())) || has_words(attributes)
}
