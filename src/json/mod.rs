//! Walks over JSON that is known to be strict: the output of a repair.
//!
//! Nothing here recurses or reports an error.

mod brief;
mod equal;
mod find;
mod format;
mod path;
mod places;
mod tokens;
mod tree;

pub use brief::{brief, clip};
pub use find::{Finder, segments};
pub use format::Formatter;
pub use path::{paths, push_segment};
pub use places::{Place, Places};
pub use tokens::{
    Kind, Token, Tokens, decode, decode_piece, plain_text, push_quoted, quote, string_end,
};
pub use tree::{Node, Tree, key_bits};
