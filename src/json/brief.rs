//! Quotes input in messages: short, on one line, and with nothing that a terminal would act on.

use super::Formatter;
use crate::text::Slice;

/// How many characters of a value are quoted.
const LONGEST: usize = 60;
/// How many characters are read for those, since white space is left out.
const MOST_READ: usize = 4 * LONGEST;

/// The start of `json`, compact and escaped.
pub fn brief(json: &str) -> String {
    let end = json.char_indices().nth(MOST_READ).map_or(json.len(), |(at, _)| at);
    let compact = Formatter::compact().format(json.part(..end));
    let mut clipped = clip(&compact, LONGEST);
    let has_ellipsis = compact.chars().count() > LONGEST;
    if end < json.len() && !has_ellipsis {
        clipped += "...";
    }
    clipped
}

/// The start of `text`, with control and invisible characters escaped.
pub fn clip(text: &str, longest: usize) -> String {
    let mut clipped = String::new();
    for character in text.chars().take(longest) {
        match character {
            '"' | '\'' | '\\' => clipped.push(character),
            _ => clipped.extend(character.escape_debug()),
        }
    }
    if text.chars().nth(longest).is_some() {
        clipped += "...";
    }
    clipped
}
