//! The guesses of all readings in a search, and how the winner's become a document's edits.
//!
//! The moves between guesses are not kept, since the grammar makes them again.

use std::borrow::Cow;

use super::Anchor;
use crate::grammar::{self, Inside, Move, State};
use crate::plan::Document;
use crate::plan::guess::{Guess, Proposal};
use crate::plan::guide::Place;
use crate::plan::weights::Use;
use crate::text::Text;

/// A commit goes on this far to leave a string, whose tally the next search would lack.
const WAY_OUT: usize = 256;

#[derive(Default)]
pub struct Trail(pub Vec<Step>);

pub struct Step {
    pub earlier: Option<u32>,
    pub at: State,
    pub guess: &'static Guess,
    pub used: Use,
    pub proposal: Proposal,
    /// Where it leads to in the guide.
    pub place: Place,
}

impl Trail {
    /// The steps that lead to `last`, latest first.
    pub fn path(&self, last: Option<u32>) -> impl Iterator<Item = usize> {
        std::iter::successors(last, |&index| self.0[index as usize].earlier).map(|at| at as usize)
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
        shared.flatten().map_or(0, |index| self.0[index as usize].proposal.span.end)
    }

    /// Takes `document` along the path to `last` and on to `head`, or only until it passes `until`.
    pub fn commit(
        &mut self,
        (last, head): (Option<u32>, &State),
        text: Text,
        document: &mut Document,
        until: usize,
    ) {
        let path: Vec<_> = self.path(last).collect();
        // Up to its first guess, the winner made the edits that the document has.
        let first = path.last().map_or(head, |&index| &self.0[index].at);
        if first.progress() <= document.state.progress() {
            document.rewind(first.clone());
        }
        for index in path.into_iter().rev() {
            let Step { at, guess, proposal, place, .. } = &mut self.0[index];
            if !advance(text, document, at, until) {
                return;
            }
            let written = std::mem::replace(&mut proposal.text, Cow::Borrowed(""));
            document.take(Move::repair(
                guess.rule,
                proposal.span.clone(),
                written,
                proposal.effect,
            ));
            if let Some(anchor) = &mut document.anchor {
                *anchor = Anchor { state: document.state.clone(), place: Some(*place) };
            }
        }
        advance(text, document, head, until);
    }
}

/// Returns whether it came to `goal` before `until`.
fn advance(text: Text, document: &mut Document, goal: &State, until: usize) -> bool {
    loop {
        let Document { state, edits, .. } = document;
        grammar::pass_raw_text(text, state, goal.pos, |edit| edits.push(edit));
        if state.pos >= until && (state.inside == Inside::Nothing || state.pos - until > WAY_OUT) {
            return false;
        }
        if state.edits == goal.edits && goal.pos < until || state.progress() >= goal.progress() {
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
