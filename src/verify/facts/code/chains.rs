//! Codes with no spaces: one token, or a chain of parts that hyphens, underscores or slashes join.

use std::ops::Range;

use regex::Regex;

use crate::lazy::Lazy;
use crate::text::Slice;
use crate::verify::facts::chars::{has_digit, is_figures, starts_with_digit};
use crate::verify::facts::{Fact, Kind, Text, number, pattern};
use crate::verify::locale;

/// A shorter token of letters and digits is a name, as `H2O` is.
const SHORTEST_MIXED: usize = 5;
const SHORTEST_HASH: usize = 7;
const SHORTEST_IBAN: usize = 15;
/// After a word, a token of this length is a code without the word.
const SHORTEST_LABELLED: usize = 11;
const FEWEST_DIGITS_AFTER_PREFIX: usize = 3;
const FEWEST_DIGITS_WITHOUT_LETTERS: usize = 6;

static CHAIN: Lazy<Regex> = Lazy::new(|| pattern(r"[a-z0-9]+(?:(?:[-_/]|[.,:]#)[a-z0-9]*)*"));

pub fn read(text: &Text) -> Vec<Fact> {
    let mut spans = Vec::new();
    for chain in CHAIN.find_iter(text.all()) {
        if !is_list(chain.as_str()) {
            spans.extend(code_in(text, chain.range()));
            continue;
        }
        let mut start = chain.start();
        for item in chain.as_str().split('/') {
            spans.extend(code_in(text, start..start + item.len()));
            start += item.len() + "/".len();
        }
    }
    spans.into_iter().map(|span| Fact::sure(span, Kind::Code)).collect()
}

/// In `RE-101/RE-102` and `AB-123/XL`, the slash is no part of a code.
fn is_list(chain: &str) -> bool {
    chain.contains('-') && chain.split('/').all(|item| item.starts_with(char::is_alphabetic))
}

/// The code in a chain, without the words or masks at its ends.
fn code_in(text: &Text, chain: Range<usize>) -> Option<Range<usize>> {
    let written = text.folded.cased.part(chain.clone());
    if !has_digit(written) {
        return None;
    }
    let parts = Vec::from_iter(written.split(['-', '_', '/']));
    let leading = parts.iter().take_while(|part| is_word_or_mask(part)).count();
    let trailing = parts.iter().rev().take_while(|part| is_word_or_mask(part)).count();
    let len_with_marks = |parts: &[&str]| parts.iter().map(|part| part.len() + 1).sum::<usize>();
    let start = len_with_marks(&parts[..leading]);
    let end = len_with_marks(&parts[..parts.len() - trailing]) - 1;
    let code = written.part(start..end);
    if code.contains([',', '.', ':']) {
        return None;
    }
    let is_code = match &parts[leading..parts.len() - trailing] {
        [token] => is_mixed(token),
        parts => is_joined(code, parts),
    };
    is_code.then(|| chain.start + start..chain.start + end)
}

/// The `like` of `INV-123-like`, or the `XXXX` of `XXXX-1234`.
fn is_word_or_mask(part: &str) -> bool {
    !has_digit(part) && (part.contains(char::is_lowercase) || part.bytes().all(|each| each == b'X'))
}

/// Whether one token is a code, as `4F7K2P` or a hash is.
fn is_mixed(token: &str) -> bool {
    let has_lower_case = token.contains(char::is_lowercase);
    // `FR76...` is an IBAN, and no francs.
    let is_long = token.len() >= SHORTEST_IBAN && token.starts_with(char::is_alphabetic);
    if is_long && !has_lower_case {
        return true;
    }
    let is_hash = token.len() >= SHORTEST_HASH && is_hexadecimal(token);
    token.len() >= SHORTEST_MIXED && (is_hash || !has_lower_case) && !is_numbers(token)
}

/// Whether all the letters before digits may stand before a number, as in `2X500ML` and `EUR1200`.
fn is_numbers(token: &str) -> bool {
    let lower = token.to_ascii_lowercase();
    let mut before_digits = lower.rsplit(|next: char| next.is_ascii_digit()).skip(1);
    before_digits.all(|letters| letters.is_empty() || number::may_stand_before(letters))
}

/// Whether `chain`, which has these parts, is one code.
fn is_joined(chain: &str, parts: &[&str]) -> bool {
    if parts.iter().any(|part| part.is_empty() || is_word_or_formula(part)) {
        return false;
    }
    if parts.iter().any(|part| has_leading_zero(part)) {
        // `0900-1700`
        let is_span_of_time =
            matches!(parts, [from, to] if is_round_time(from) && is_round_time(to));
        return !is_span_of_time;
    }
    let digits = chain.matches(char::is_numeric).count();
    let has_prefix = || {
        let is_price =
            parts.len() <= 2 && locale::currency(&parts[0].to_ascii_lowercase()).is_some();
        !has_digit(parts[0]) && !is_price && digits >= FEWEST_DIGITS_AFTER_PREFIX
    };
    // `FV/123/2026`, but not `BA123/BA456` or `12/24/36`
    if chain.contains('/') {
        return has_prefix() && parts.iter().any(|part| is_figures(part));
    }
    match parts {
        // `12-4F7K2P`, but not `10KG-15KG` or `6-PACK`
        [first, second] if starts_with_digit(first) => is_mixed(first) || is_mixed(second),
        // `INV-2041`, but not `COVID-19` or `EUR-1200`
        [first, second] if !has_digit(first) => has_prefix() && !is_label_and_code(first, second),
        _ => {
            if parts.iter().all(|part| is_figures(part)) {
                digits >= FEWEST_DIGITS_WITHOUT_LETTERS
            } else {
                !is_count_and_words(parts)
            }
        }
    }
}

/// A part of `2-for-1` or `TiO2-SiO2`.
fn is_word_or_formula(part: &str) -> bool {
    part.contains(char::is_lowercase) && !is_hexadecimal(part)
}

/// `0042`, but not the `05` of a date.
fn has_leading_zero(part: &str) -> bool {
    is_figures(part) && part.len() > "05".len() && part.starts_with('0')
}

/// Four digits from `0100` to `2400`, in steps of five.
fn is_round_time(part: &str) -> bool {
    is_figures(part)
        && part.len() == "0900".len()
        && ("0100"..="2400").contains(&part)
        && part.ends_with(['0', '5'])
}

/// `IFSC-TVRB0001164`. Two letters are a prefix, and too few for a label.
fn is_label_and_code(word: &str, token: &str) -> bool {
    word.len() > 2 && token.len() >= SHORTEST_LABELLED && !is_figures(token)
}

/// `2-YEAR-OLD`
fn is_count_and_words(parts: &[&str]) -> bool {
    parts[0].len() <= 2 && is_figures(parts[0]) && !parts[1..].iter().any(|part| has_digit(part))
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
