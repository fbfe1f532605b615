//! The guesses of all readings in a search, and how the winner's become a document's edits.
//!
//! The moves between guesses are not kept, since the grammar makes them again.

use super::Anchor;
use super::track::Track;
use crate::grammar::{self, Inside, Move, State};
use crate::plan::Document;
use crate::plan::guess::{Guess, Proposal};
use crate::plan::guide::Place;
use crate::plan::weights::Use;
use crate::text::Text;

/// A commit goes on this far to leave a string, whose tally the next search would lack.
const WAY_OUT: usize = 256;

#[derive(Default)]
pub struct Trail(Vec<TakenGuess>);

/// A guess that some reading has made. The guesses form a tree, in which each points to its parent.
pub struct TakenGuess {
    /// The index of that reading's guess before this one.
    pub earlier: Option<u32>,
    /// The state in which it was made.
    pub at: State,
    pub guess: &'static Guess,
    pub used: Use,
    pub proposal: Proposal,
    /// Where it leads to in the guide.
    pub place: Place,
}

impl Trail {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn push(&mut self, guess: TakenGuess) {
        self.0.push(guess);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The guesses that lead to `last`, earliest first.
    pub fn guesses(&self, last: Option<u32>) -> impl Iterator<Item = &TakenGuess> {
        self.path(last).into_iter().rev().map(|index| &self.0[index])
    }

    /// The indexes of the guesses that lead to `last`, latest first.
    fn path(&self, last: Option<u32>) -> Vec<usize> {
        let path = std::iter::successors(last, |&index| self.0[index as usize].earlier);
        path.map(|index| index as usize).collect()
    }

    /// Where the latest guess that all these paths share ends.
    pub fn shared_until(&self, paths: impl Iterator<Item = Option<u32>>) -> usize {
        let shared = paths.reduce(|mut one, mut other| {
            while one != other {
                let later = if one > other { &mut one } else { &mut other };
                *later = later.and_then(|index| self.0[index as usize].earlier);
            }
            one
        });
        let Some(Some(index)) = shared else { return 0 };
        self.0[index as usize].proposal.span.end
    }

    /// Takes `document` the way that `winner` went, or only until it passes `until`.
    pub fn commit(&mut self, winner: &Track, text: Text, document: &mut Document, until: usize) {
        document.habits = winner.habits;
        document.habits.last = None;
        let head = &winner.head.state;
        let path = self.path(winner.trail);
        // Up to its first guess, the winner made the edits that the document has.
        let first = path.last().map_or(head, |&index| &self.0[index].at);
        if first.progress() <= document.state.progress() {
            document.rewind(first.clone());
        }
        for index in path.into_iter().rev() {
            let TakenGuess { at, guess, proposal, place, .. } = &mut self.0[index];
            if !advance(text, document, at, until) {
                return;
            }
            let written = std::mem::take(&mut proposal.text);
            let span = proposal.span.clone();
            document.take(Move::repair(guess.rule, span, written, proposal.effect));
            if let Some(anchor) = &mut document.anchor {
                *anchor = Anchor { state: document.state.clone(), place: Some(*place) };
            }
        }
        advance(text, document, head, until);
    }
}

/// Takes `document` by the grammar to `goal`. Returns whether it came there before `until`.
fn advance(text: Text, document: &mut Document, goal: &State, until: usize) -> bool {
    loop {
        let Document { state, edits, .. } = document;
        grammar::pass_raw_text(text, state, goal.pos, |edit| edits.push(edit));
        if state.pos >= until && (state.inside == Inside::Nothing || state.pos - until > WAY_OUT) {
            return false;
        }
        // With no edit left to make on the way, the document can jump to the goal.
        let may_jump = state.edits == goal.edits && goal.pos < until;
        if may_jump || state.progress() >= goal.progress() {
            debug_assert_eq!(state.edits, goal.edits);
            document.state.clone_from(goal);
            return true;
        }
        let step = match state.inside {
            Inside::String(quote) => grammar::string_step(text, state, quote, goal.pos),
            _ => grammar::step(text, state),
        };
        match step {
            Ok(next) => document.take(next),
            Err(_) => return false,
        }
    }
}
