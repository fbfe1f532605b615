//! The first stage: from bytes to edits, with no knowledge of schemas.

mod around;
pub mod syntax;
mod windows;

pub use windows::{Engine, Round};
