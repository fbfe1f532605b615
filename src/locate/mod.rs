//! Finds the value in a reply, and accounts for every byte around it.
//!
//! `walk` passes over the text once and lists markup and candidates in a `survey`. `choose` picks the
//! answer, and `dismiss` turns the rest into edits, lossy wherever there is reason for doubt.

mod candidate;
mod choose;
mod context;
mod dismiss;
mod opening;
mod rivals;
mod survey;
mod walk;

pub use candidate::{Candidate, Demands, Place};
pub use choose::{Answer, Fits, Keep, Selection, extend_run, select};
pub use dismiss::dismiss;
pub use opening::{Opening, opening};
pub use survey::Survey;
pub use walk::Walker;
