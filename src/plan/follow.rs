//! Reads a document as far as it needs no guess: by the scan where it is strict, and by the grammar
//! elsewhere.

use super::{Document, Effort, Planner, TooDeep};
use crate::grammar::{self, Expect, Halt, Inside, Item, State};
use crate::record::Edit;
use crate::scan::{self, Bookmark, CHECKPOINT_GAP};
use crate::text::Text;

/// The scan resumes after this many bytes without an edit; sooner, it would only stall again.
const CALM: usize = 48;
/// A value of so few bytes is over before a scan would be set up.
const TINY_VALUE: usize = 8;

pub struct Followed {
    /// `None` if the document is done or paused.
    pub halt: Option<Halt>,
    /// A state some way back, from which a search could start.
    pub checkpoint: State,
}

impl Planner {
    /// Takes every move that needs no guess.
    pub(super) fn follow(
        &self,
        text: Text,
        Document { state, edits, .. }: &mut Document,
        pause: usize,
        effort: Effort,
    ) -> Result<Followed, TooDeep> {
        let mut checkpoints = Checkpoints { older: state.clone(), newer: state.clone() };
        let mut scan_from = state.pos + TINY_VALUE;
        while !state.is_done() && state.pos < pause && edits.len() < self.most_edits {
            if effort == Effort::ConfirmEnd && edits.last().is_some_and(Edit::is_lossy) {
                return Ok(Followed { halt: Some(Halt::Wrong), checkpoint: checkpoints.older });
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
                Err(halt) => {
                    return Ok(Followed { halt: Some(*halt), checkpoint: checkpoints.older });
                }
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
        Ok(Followed { halt: None, checkpoint: checkpoints.older })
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
struct Checkpoints {
    older: State,
    newer: State,
}

impl Checkpoints {
    #[inline]
    fn offer(&mut self, state: &State) {
        if state.pos >= self.newer.pos + CHECKPOINT_GAP {
            self.older = std::mem::replace(&mut self.newer, state.clone());
        }
    }
}

/// The scan starts only after a value or an opener, in an object or an array.
#[inline]
fn can_scan(state: &State) -> bool {
    state.inside == Inside::Nothing && state.expect.may_close() && state.nest.frames().in_json()
}
