//! Quotes input in messages: short, on one line, and with nothing that a terminal would act on.

use super::Formatter;
use crate::text::Slice;

const LONGEST: usize = 60;

/// The start of `json`, compact and escaped.
pub fn brief(json: &str) -> String {
    let start = json.part(..json.char_indices().nth(4 * LONGEST).map_or(json.len(), |(at, _)| at));
    let compact = Formatter::compact().format(start);
    clip(&compact, LONGEST)
        + if start.len() < json.len() && compact.chars().count() <= LONGEST { "..." } else { "" }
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
    clipped + if text.chars().nth(longest).is_some() { "..." } else { "" }
}
