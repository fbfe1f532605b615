//! Plans the edits for one document, at three speeds: the scan over strict stretches, the grammar
//! alone over faults with one reading, and the search where that halts.

mod backslashes;
mod budget;
mod cues;
mod document;
mod follow;
mod guess;
mod guide;
mod habits;
mod reading;
mod rows;
mod search;
mod stop;
mod style;
mod tail;
mod tally;
mod turn;
// It is public only for tests.
#[allow(missing_docs)]
mod tuning;
mod weights;

pub use cues::{key_follows, quoted_key_len, starts_value};
pub use document::{Document, put_in_order};
pub use guide::{Guide, OtherKeys, Spot};
pub use search::Found;
pub use style::Setting;
pub use tuning::{Beam, Tuning};
pub use turn::{KeyHash, ValueKind};

use std::sync::Arc;

use crate::grammar::{Halt, State};
use crate::rule::Rule;
use crate::simd::Backend;
use crate::text::{Text, is_space, skip_back};
use budget::Budget;
use follow::Followed;
use search::{Anchor, Limits, Room, Task};

/// A pause steps back by at most the horizon divided by this.
const STEP_BACK_DIVISOR: usize = 32;
/// So much white space and fence may follow the last closer of a text.
const CLOSER_REACH: usize = 256;

pub struct Planner {
    backend: Backend,
    max_depth: usize,
    pub tuning: &'static Tuning,
    budget: Budget,
    room: Option<Box<Room>>,
    /// What the schema expects. It must be set before the first search.
    pub guide: Option<Arc<Guide>>,
    /// A document with this many edits pauses where it stands.
    pub most_edits: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// The document stopped before its end and was closed.
    Cut,
    /// The reading reached the pause, and can go on in the next window.
    Paused,
    /// The document needs a guess, and none was allowed or found.
    Stuck,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    NoGuess,
    /// Any lossy repair gives the document up. The search only makes sure that it has ended.
    ConfirmEnd,
    Search,
}

/// The depth limit was passed at this position.
pub struct TooDeep(pub usize);

impl Planner {
    pub fn new(backend: Backend, max_depth: usize, tuning: &'static Tuning) -> Self {
        Self {
            backend,
            max_depth,
            tuning,
            budget: Budget::new(tuning),
            room: None,
            guide: None,
            most_edits: usize::MAX,
        }
    }

    /// Moves on to a window that starts `by` bytes later.
    pub fn rebase(&mut self, by: usize) {
        self.budget.rebase(by);
    }

    /// Reads until the document ends or passes `pause`. Its state then stands at its end, and its
    /// edits are in order.
    pub fn read(
        &mut self,
        text: Text,
        document: &mut Document,
        pause: usize,
        effort: Effort,
    ) -> Result<Ending, TooDeep> {
        let start = document.state.pos;
        if self.guide.is_some() && start == document.style.start {
            document.anchor = Some(Anchor { state: document.state.clone(), place: None });
        }
        let ending = self.plan(text, document, pause, effort)?;
        if ending != Ending::Stuck {
            document.settle(text, start);
        }
        Ok(ending)
    }

    pub fn max_depth(&self) -> usize {
        self.max_depth
    }

    /// Reads from `checkpoint` past the fault that `document` stands at, and no further than
    /// `pause` calls for. Nothing is closed, since more text may come.
    pub fn search(
        &mut self,
        text: Text,
        document: &mut Document,
        checkpoint: State,
        pause: usize,
    ) -> Result<Found, TooDeep> {
        let limits = Limits::new(text, checkpoint.pos, pause, self.max_depth);
        let fault = document.state.pos;
        // Earlier guesses after the checkpoint are open to question again.
        document.rewind(checkpoint.clone());
        self.run_search(Task { text, limits, checkpoint, fault }, document)
    }

    fn run_search(&mut self, task: Task, document: &mut Document) -> Result<Found, TooDeep> {
        let room = self.room.get_or_insert_with(|| Room::new(self.guide.clone()));
        search::run(task, document, self.tuning, &mut self.budget, room)
    }

    /// Whether a document that closed at `end` may have closed too early.
    pub fn continues(&mut self, text: Text, end: usize) -> bool {
        tail::continues(text, end, &mut self.budget)
    }

    /// Whether `continues` could not afford to look, so that its "no" proves nothing.
    pub fn cannot_tell(&self, text: Text, end: usize) -> bool {
        self.budget.is_low() && !tail::is_plainly_over(text, end)
    }

    fn plan(
        &mut self,
        text: Text,
        document: &mut Document,
        pause: usize,
        effort: Effort,
    ) -> Result<Ending, TooDeep> {
        loop {
            let followed = self.follow(text, document, pause, effort)?;
            let state = &document.state;
            if followed.halt.is_some() {
                if effort != Effort::Search {
                    return Ok(Ending::Stuck);
                }
            } else if !state.is_done() {
                // A pause steps back to keep a checkpoint or an unfinished item unsettled.
                let most = self.tuning.horizon / STEP_BACK_DIVISOR;
                let floor = pause.min(state.pos).saturating_sub(most);
                document.step_back(followed.checkpoint, floor);
                return Ok(Ending::Paused);
            } else if effort == Effort::NoGuess || !self.continues(text, state.pos) {
                return Ok(Ending::Whole);
            }
            let task = self.task_at(text, state, followed, pause);
            match self.run_search(task, document)? {
                Found::Reading if document.state.is_done() => return Ok(Ending::Whole),
                Found::Reading => {}
                Found::Stop(end) => return Ok(document.close(text.until(end), Rule::CutOff)),
                Found::Nothing if document.state.pos == document.style.start => {
                    return Ok(Ending::Stuck);
                }
                Found::Nothing => {
                    let end = stop::end_of_block(text, document.state.pos, pause);
                    return Ok(document.close(text.until(end), Rule::SearchLimit));
                }
            }
        }
    }

    /// The search for a document that the grammar has taken as far as `state`.
    fn task_at<'a>(
        &self,
        text: Text<'a>,
        state: &State,
        followed: Followed,
        pause: usize,
    ) -> Task<'a> {
        let Followed { halt, mut checkpoint } = followed;
        // At a cut, only a text that ends like a document can hide a lost bracket further back.
        let looks_far = halt != Some(Halt::Cut) || ends_in_closer(text);
        let mut guess_from = checkpoint.pos;
        if !looks_far {
            if let Some(item) = state.item {
                guess_from = item.pos;
            }
            if let Some(start) = state.at_item()
                && start.pos > checkpoint.pos
            {
                checkpoint = start;
            }
        }
        let mut limits = Limits::new(text, guess_from, pause, self.max_depth);
        limits.looks_far = looks_far;
        Task { text, limits, checkpoint, fault: state.pos }
    }
}

fn ends_in_closer(text: Text) -> bool {
    let end = text.behind(text.len(), CLOSER_REACH);
    matches!(skip_back(end, |byte| is_space(byte) || byte == b'`').last(), Some(b'}' | b']'))
}
