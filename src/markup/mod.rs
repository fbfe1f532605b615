//! The markup in a reply: fences, code spans, quotations, tags, tokens and reasoning.
//!
//! `table` lists the markers, `marker` reads one in any shape, and the `reader` follows them through
//! a text. Values, live events and calls all use this one reader, so they agree on what is what.

mod excuse;
mod fence;
mod harmony;
mod label;
mod marker;
mod reader;
mod reasoning;
mod scope;
mod surroundings;
mod table;
#[cfg(test)]
mod tests;

pub use excuse::may_excuse_words;
pub use fence::{Language, fence_has_words, fence_line};
pub use harmony::is_half_stripped;
pub use marker::{
    KIMI_CLOSER, KIMI_OPENER, KIMI_SEPARATOR, MINIMAX, Marker, Side, ends_in_half_tag,
    ends_reasoning, marker,
};
pub use reader::{Piece, Reader};
pub use reasoning::is_mentioned;
pub use scope::{Holds, Voice};
pub use surroundings::{Place, Surroundings};
pub use table::{Role, has_words, label_words, marker_names};
