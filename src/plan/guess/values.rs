//! Guesses about literals, and about values that are missing.

use super::{GuessContext, Proposal};
use crate::grammar::{Effect, Expect, ends_token, strict_number_len};
use crate::plan::cues::quoted_key_len;
use crate::text::{count, is_among, is_word_byte};

/// `TRUE` or `nil`
pub fn literal(context: &GuessContext) -> Option<Proposal> {
    let len = count(context.rest, is_word_byte);
    let (word, after) = context.rest.split_at(len);
    let spellings = [("true", "true"), ("false", "false"), ("null nil", "null")];
    let (_, json) = spellings.into_iter().find(|(words, _)| is_among(word, words))?;
    let needs_no_guess = word == json.as_bytes() || word == b"True" || word == b"False";
    (!needs_no_guess && ends_token(after)).then(|| context.replace(len, json, Effect::VALUE))
}

/// `{"a": , "b": 2}`
pub fn missing_value(context: &GuessContext) -> Option<Proposal> {
    let is_missing = b",}".contains(&context.rest[0]) || quoted_key_len(context.rest).is_some();
    let after_colon = context.state.expect == Expect::Value && context.state.nest.has_keys();
    (is_missing && after_colon).then(|| context.insert("null", Effect::VALUE))
}

/// `{"a", "b": 2}`
pub fn lone_key(context: &GuessContext) -> Option<Proposal> {
    b",}".contains(&context.rest[0]).then(|| context.append(":null", Effect::VALUE))
}

/// Whether all of `word` is a number, or a literal of JSON or Python.
pub fn is_scalar(word: &[u8]) -> bool {
    matches!(word, b"true" | b"false" | b"null" | b"True" | b"False" | b"None")
        || !word.is_empty() && strict_number_len(word) == word.len()
}
