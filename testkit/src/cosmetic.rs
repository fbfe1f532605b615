//! Faults that leave one reading: other dialects, and the text that models put around a value.

use fastrand::Rng;
use jmend::__private::Slice;

use crate::document::{Document, Kind, Token};
use crate::pick;

type Respelling = fn(&mut Document, &mut Rng);

const RESPELLINGS: &[Respelling] = &[
    single_quotes,
    python_constants,
    tuples,
    unquoted_keys,
    trailing_commas,
    comments,
    curly_quotes,
    raw_line_breaks,
    full_width,
    json5_numbers,
];

const SURROUNDINGS: &[(&str, &str)] = &[
    ("```json\n", "\n```"),
    ("```\n", "\n```\n"),
    ("Here is the result:\n\n```json\n", "\n```\n\nLet me know if you'd like changes!"),
    (
        "Sure! Per the spec [1], it's:\r\n```JSON\r\n",
        "\r\n```\r\nThe `id` field (see {docs}) is optional",
    ),
    ("The call is below.\n", "\n\nHope that helps."),
    ("<think>Maybe {\"draft\": [1]}? No.</think>\n", ""),
    ("So [2, 3] won't do.</think>\n\n", "\n"),
    ("<tool_call>\n", "\n</tool_call>"),
    ("<|start|>assistant<|channel|>final<|message|>", "<|return|>"),
    ("", "<|im_end|>"),
    ("\u{FEFF}", "\n"),
    ("Result: ", ""),
];

/// Rewrites the document in one to three other dialects.
pub fn respell(document: &mut Document, rng: &mut Rng) {
    for _ in 0..rng.usize(1..=3) {
        pick(rng, RESPELLINGS)(document, rng);
    }
}

/// Text to put before a value and after it.
pub fn surroundings(rng: &mut Rng) -> (&'static str, &'static str) {
    pick(rng, SURROUNDINGS)
}

fn rewrite(document: &mut Document, mut new_text: impl FnMut(&Token) -> Option<String>) {
    for token in &mut document.tokens {
        if let Some(text) = new_text(token) {
            token.text = text;
        }
    }
}

/// The body of a strict string, with its escaped double quotes made raw.
pub fn with_raw_quotes(strict: &str) -> String {
    let body = strict.part(1..strict.len() - 1);
    body.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\\\")
}

pub fn single_quotes(document: &mut Document, rng: &mut Rng) {
    // Python switches to double quotes rather than escape an apostrophe.
    let as_python = rng.bool();
    rewrite(document, |token| {
        let text = token.decoded()?;
        let keeps_double = as_python && text.contains('\'') && !text.contains('"');
        (!keeps_double).then(|| format!("'{}'", with_raw_quotes(&token.text).replace('\'', "\\'")))
    });
}

fn python_constants(document: &mut Document, _: &mut Rng) {
    rewrite(document, |token| {
        let constants = [("true", "True"), ("false", "False"), ("null", "None")];
        constants
            .iter()
            .find(|(json, _)| token.text == *json)
            .map(|(_, python)| (*python).to_owned())
    });
}

fn tuples(document: &mut Document, rng: &mut Rng) {
    let Some(open) = document.find(rng, |token| token.text == "[" && !token.path.is_empty()) else {
        return;
    };
    let Some(close) = document.closer_of(open).filter(|&close| document.tokens[close].text == "]")
    else {
        return;
    };
    let path = &document.tokens[open].path;
    let has_comma =
        document.tokens.iter().any(|token| token.kind == Kind::Comma && token.path == *path);
    let closer = &mut document.tokens[close];
    if !has_comma && close > open + 1 && !closer.space.contains(',') {
        closer.space.insert(0, ',');
    }
    closer.text = ")".to_owned();
    document.tokens[open].text = "(".to_owned();
}

fn unquoted_keys(document: &mut Document, _: &mut Rng) {
    let is_word = |key: &String| {
        key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphabetic() || c == '_')
    };
    rewrite(document, |token| token.decoded().filter(is_word).filter(|_| token.kind == Kind::Key));
}

fn trailing_commas(document: &mut Document, rng: &mut Rng) {
    for index in 1..document.tokens.len() {
        let follows_item = document.tokens[index - 1].kind != Kind::Opener;
        let closer = &mut document.tokens[index];
        if closer.kind == Kind::Closer && follows_item && !closer.space.contains(',') && rng.bool()
        {
            closer.space.insert(0, ',');
        }
    }
}

fn comments(document: &mut Document, rng: &mut Rng) {
    let remarks = [
        "required",
        "the user's choice",
        "see https://example.org/docs",
        "1 hour",
        "e.g. \"abc\"",
        "in [0, 1]",
        "默认值",
    ];
    for index in 1..document.tokens.len() {
        let follows_comma = document.tokens[index - 1].kind == Kind::Comma;
        let (token, remark) = (&mut document.tokens[index], pick(rng, &remarks));
        if follows_comma && rng.usize(..3) == 0 && token.space.trim().is_empty() {
            token.space = match (token.space.contains('\n'), rng.usize(..3)) {
                (true, 0) => format!(" // {remark}{}", token.space),
                (true, 1) => format!("{0}# {remark}{0}", token.space),
                _ => format!(" /* {remark} */{}", token.space),
            };
        }
    }
}

fn curly_quotes(document: &mut Document, _: &mut Rng) {
    rewrite(document, |token| {
        (!token.decoded()?.contains(['“', '”']))
            .then(|| format!("“{}”", with_raw_quotes(&token.text)))
    });
}

fn raw_line_breaks(document: &mut Document, _: &mut Rng) {
    let raw = |part: &str| part.replace("\\n", "\n").replace("\\t", "\t");
    rewrite(document, |token| {
        (token.kind == Kind::String)
            .then(|| token.text.split("\\\\").map(raw).collect::<Vec<_>>().join("\\\\"))
    });
}

fn full_width(document: &mut Document, _: &mut Rng) {
    rewrite(document, |token| match &*token.text {
        "," => Some("，".to_owned()),
        ":" => Some("：".to_owned()),
        _ => None,
    });
}

fn json5_numbers(document: &mut Document, rng: &mut Rng) {
    rewrite(document, |token| match (token.text.parse::<u32>(), token.text.strip_prefix("0.")) {
        _ if token.kind != Kind::Number => None,
        (Ok(number), _) => {
            rng.choice([format!("0x{number:X}"), format!("+{number}"), format!("{number}.")])
        }
        (_, fraction) => fraction.map(|digits| format!(".{digits}")),
    });
}
