//! Plans the edits for one document, at three speeds: the scan over strict stretches, the grammar
//! alone over faults with one reading, and the search where that halts.

mod backslashes;
mod budget;
mod cues;
mod document;
mod guess;
mod guide;
mod habits;
mod reading;
mod rows;
mod search;
mod stop;
mod tail;
mod turn;
// It is public only for tests.
#[allow(missing_docs)]
mod tuning;
mod weights;

pub use cues::{key_follows, quoted_key_len, starts_value};
pub use document::{Document, Setting, put_in_order};
pub use guide::{Guide, OtherKeys, Spot};
pub use search::Found;
pub use tuning::{Beam, Tuning};
pub use turn::{KeyHash, ValueKind};

use std::sync::Arc;

use crate::grammar::{self, Expect, Halt, Inside, Item, State};
use crate::record::Edit;
use crate::rule::Rule;
use crate::scan::{self, Bookmark, CHECKPOINT_GAP};
use crate::simd::Backend;
use crate::text::{Text, is_space, skip_back};
use budget::Budget;

/// The scan resumes after this many bytes without an edit; sooner, it would only stall again.
const CALM: usize = 48;

pub struct Planner {
    backend: Backend,
    max_depth: usize,
    pub tuning: &'static Tuning,
    budget: Budget,
    room: Option<Box<search::Room>>,
    /// It must be set before the first search.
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
    /// It needs a guess, and none was allowed or found.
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
            document.anchor = Some(search::Anchor { state: document.state.clone(), place: None });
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

    /// Reads from `checkpoint` past the fault that `document` stands at, and no further than `pause`
    /// calls for. Nothing is closed, since more text may come.
    pub fn search(
        &mut self,
        text: Text,
        document: &mut Document,
        checkpoint: State,
        pause: usize,
    ) -> Result<Found, TooDeep> {
        let limits = search::Limits::new(text, checkpoint.pos, pause, self.max_depth);
        // Earlier guesses after the checkpoint are open to question again.
        let fault = document.state.pos;
        document.rewind(checkpoint.clone());
        self.search_within((text, limits), document, (checkpoint, fault))
    }

    fn search_within(
        &mut self,
        stretch: (Text, search::Limits),
        document: &mut Document,
        start: (State, usize),
    ) -> Result<Found, TooDeep> {
        let room = self.room.get_or_insert_with(|| search::Room::new(self.guide.clone()));
        search::run(stretch, document, start, (self.tuning, &mut self.budget, room))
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
            let (halt, mut checkpoint) = self.follow(text, document, pause, effort)?;
            let state = &document.state;
            let mut guess_from = checkpoint.pos;
            match halt {
                None if !state.is_done() => {
                    // A pause steps back to keep a checkpoint or an unfinished item unsettled.
                    let floor = pause.min(state.pos).saturating_sub(self.tuning.horizon / 32);
                    document.step_back(checkpoint, floor);
                    return Ok(Ending::Paused);
                }
                None if effort == Effort::NoGuess => return Ok(Ending::Whole),
                None if !self.continues(text, state.pos) => return Ok(Ending::Whole),
                Some(_) if effort != Effort::Search => return Ok(Ending::Stuck),
                // Only a text that ends like a document can hide a lost bracket further back.
                Some(Halt::Cut) if !ends_in_closer(text) => {
                    guess_from = state.item.map_or(guess_from, |item| item.pos);
                    if let Some(start) = state.at_item().filter(|start| start.pos > checkpoint.pos)
                    {
                        checkpoint = start;
                    }
                }
                _ => {}
            }
            let mut limits = search::Limits::new(text, guess_from, pause, self.max_depth);
            limits.looks_far = halt != Some(Halt::Cut) || ends_in_closer(text);
            let fault = document.state.pos;
            match self.search_within((text, limits), document, (checkpoint, fault))? {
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

    /// Takes every move that needs no guess. Returns why it halted, unless the document is done or
    /// paused, and a checkpoint some way back.
    fn follow(
        &self,
        text: Text,
        Document { state, edits, .. }: &mut Document,
        pause: usize,
        effort: Effort,
    ) -> Result<(Option<Halt>, State), TooDeep> {
        let mut checkpoints = Checkpoints([state.clone(), state.clone()]);
        // A tiny value is over before a scan would be set up.
        let mut scan_from = state.pos + 8;
        while !state.is_done() && state.pos < pause && edits.len() < self.most_edits {
            if effort == Effort::ConfirmEnd && edits.last().is_some_and(Edit::is_lossy) {
                return Ok((Some(Halt::Wrong), checkpoints.older()));
            }
            checkpoints.offer(state);
            if state.pos >= scan_from && can_scan(state) {
                let from = state.pos;
                scan_from = self.scan(text.until(pause), state, &mut checkpoints) + CALM;
                if state.pos > from {
                    continue;
                }
            }
            if state.inside != Inside::Nothing {
                grammar::pass_raw_text(text, state, pause, |edit| edits.push(edit));
            } else if grammar::take_single_quoted(text, state, edits) {
                scan_from = scan_from.max(state.pos + CALM);
                if state.is_done() {
                    break;
                }
            }
            let mut step = grammar::step(text, state);
            let next = match &mut step {
                Ok(next) => next,
                Err(halt) => return Ok((Some(*halt), checkpoints.older())),
            };
            state.pass(next);
            if let Some(edit) = next.edit.take() {
                edits.push(edit);
                scan_from = scan_from.max(state.pos + CALM);
            }
            if state.expect.is_first() && state.nest.depth() > self.max_depth {
                return Err(TooDeep(state.pos - 1));
            }
        }
        Ok((None, checkpoints.older()))
    }

    /// Skips the strict stretch ahead, and returns where the scan stopped.
    fn scan(&self, text: Text, state: &mut State, checkpoints: &mut Checkpoints) -> usize {
        let bytes = &text.bytes[..text.valid_until(state.pos)];
        let from = Bookmark { pos: state.pos, frames: state.nest.frames(), expect: state.expect };
        let room = self.max_depth.saturating_sub(state.nest.outer_depth());
        let scanned = scan::scan(self.backend, bytes, from, room);
        let [older, newer] = scanned.checkpoints;
        for Bookmark { pos, frames, expect } in [older, newer, scanned.reached] {
            if pos > state.pos {
                checkpoints.offer(state);
                state.nest.set_frames(frames);
                state.expect = if state.nest.top().is_some() { expect } else { Expect::End };
                state.item = Some(Item { pos, edits: state.edits, expect });
                state.pos = pos;
            }
        }
        scanned.stopped_at
    }
}

/// The two latest states that a search could rewind to. The older is at least a gap back.
struct Checkpoints([State; 2]);

impl Checkpoints {
    #[inline]
    fn offer(&mut self, state: &State) {
        if state.pos >= self.0[1].pos + CHECKPOINT_GAP {
            self.0[0] = std::mem::replace(&mut self.0[1], state.clone());
        }
    }

    fn older(self) -> State {
        let [older, _] = self.0;
        older
    }
}

#[inline]
fn can_scan(state: &State) -> bool {
    state.inside == Inside::Nothing
        && (state.expect == Expect::Comma || state.expect.is_first())
        && state.nest.frames().in_json()
}

fn ends_in_closer(text: Text) -> bool {
    let end = text.behind(text.len(), 256);
    matches!(skip_back(end, |byte| is_space(byte) || byte == b'`').last(), Some(b'}' | b']'))
}
