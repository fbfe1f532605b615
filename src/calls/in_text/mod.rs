//! Finds the calls that a model wrote as text, and notices what is shaped like one but cannot be read.
//!
//! `scan` follows the text with the reader of markup. At a marker of a call, `forms` goes by what
//! follows it, so that one model's opener works with another's arguments.

mod cursor;
mod elements;
mod envelope;
mod fences;
mod follower;
mod forms;
mod gemma;
mod half_marker;
mod python;
mod react;
mod scan;
mod shown;
mod unmarked;

pub use follower::Follower;
pub use scan::{Written, read};
pub use shown::{Screen, shown, without_markup};
pub use unmarked::around_unmarked;

pub const CALL: &str = "a tool call";
