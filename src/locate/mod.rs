//! Finds the value in a reply, and accounts for every byte around it.
//!
//! `walk` passes over the text once and lists markup and candidates. `choose` picks the answer, and
//! `dismiss` turns the rest into edits, lossy wherever `context` or a rival gives reason for doubt.

mod candidate;
mod choose;
mod context;
mod dismiss;
mod markup;
mod opening;
mod walk;

pub use candidate::{Candidate, Place};
pub use choose::{Answer, Fits, every_value, extend_run, select};
pub use context::{find_retraction, is_disowned};
pub use dismiss::dismiss;
pub use markup::{FenceLine, Language, Markup, fence_line, markup};
pub use opening::{Opening, opening};
pub use walk::{Survey, Walker};
