//! Finds the calls that a model wrote as text, and notices what is shaped like one but cannot be read.
//!
//! `scan` follows the text with the reader of markup. At a marker of a call, `forms` goes by what
//! follows it, so that one model's opener works with another's arguments. `follower` scans a text
//! that is still arriving, and `shown` takes the markup out of one.

mod cursor;
mod elements;
mod envelope;
mod follower;
mod forms;
mod gemma;
mod half_marker;
mod nested;
mod python;
mod react;
mod scan;
mod shown;
mod written;

pub use follower::Follower;
pub use scan::read;
pub use shown::{Screen, shown, without_markup};
pub use written::{CutIn, Written};
