//! Finds the value in a reply, and accounts for every byte around it.
//!
//! `walk` passes over the text once and lists markup and candidates in a `survey`. `choose` picks the
//! answer, and `dismiss` turns the rest into edits. An edit is lossy where it drops one of the `rivals`,
//! where `doubts` has a reason, and where `wording` does not know the words.

mod candidate;
mod choose;
mod context;
mod dismiss;
mod doubts;
mod opening;
mod rivals;
mod survey;
#[cfg(test)]
mod tests;
mod walk;
mod wording;

pub use candidate::Demands;
pub use choose::{Answer, Choice, Fits, Keep, Selection, select};
pub use dismiss::{Dismissal, Ruled};
#[cfg(test)]
pub use doubts::{MISPLACED, PART_OF_MORE, UNLESS_LAST};
pub use opening::{Opening, opening};
pub use rivals::Order;
pub use survey::Survey;
pub use walk::Walker;
pub use wording::Wording;
