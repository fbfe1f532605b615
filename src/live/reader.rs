//! Reads one document as it arrives, into a prefix of strict JSON that ends where it can be shown.
//!
//! It follows the grammar, and at a fault asks the search to read on to near the end of the input.

use crate::grammar::{self, Effect, Halt, Inside, Move, State};
use crate::plan::{Document, Found, Planner, put_in_order};
use crate::record::emit;
use crate::text::{Text, count, is_space};

/// A search rewinds between one and two of these before the fault.
const CHECKPOINT_GAP: usize = 192;
/// After a guess, any progress makes a checkpoint.
const GAP_AFTER_GUESS: usize = 1;
/// A guess waits for this much of what follows the fault.
const LOOKAHEAD: usize = 32;
/// A search pauses this far before the end of the input.
const UNSEARCHED: usize = LOOKAHEAD / 2;
/// A search that stops this near to the end may only have run out of input.
const NEAR_END: usize = 3;
/// Such a search is tried again after this many more bytes, and one more for each `REREAD_PER_WAIT`
/// that it must read again.
const SHORTEST_WAIT: usize = LOOKAHEAD / 4;
const REREAD_PER_WAIT: usize = 16;
/// Edits that no search can go back to are dropped once there are this many.
const MOST_SPENT_EDITS: usize = 64;
/// How many bytes must follow a faulty escape before it is taken for one.
const AFTER_ESCAPE: usize = 2;
/// How many bytes after a number show whether it goes on, as `1` does with `e+5`.
const AFTER_NUMBER: usize = "e+5".len();

pub struct Reader {
    document: Document,
    pub json: String,
    /// `json` has not changed before here since the caller last set this.
    pub unchanged: usize,
    /// The end of the input that `json` stands for.
    written: Mark,
    /// The end of the input that it could stand for.
    showable: Mark,
    /// A search starts from here.
    older: Checkpoint,
    newer: Checkpoint,
    /// There is a fault, and nothing to do until the input is this long.
    waits_for: usize,
    has_guessed: bool,
    is_over: bool,
}

/// A position in the input, and how many edits come before it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mark {
    pos: usize,
    edits: usize,
}

#[derive(Clone)]
struct Checkpoint {
    state: State,
    json_len: usize,
}

impl Mark {
    fn of(state: &State) -> Self {
        Self { pos: state.pos, edits: state.edits }
    }
}

impl Reader {
    pub fn new(document: Document) -> Self {
        let mark = Mark::of(&document.state);
        let checkpoint = Checkpoint { state: document.state.clone(), json_len: 0 };
        Self {
            document,
            json: String::new(),
            unchanged: 0,
            written: mark,
            showable: mark,
            older: checkpoint.clone(),
            newer: checkpoint,
            waits_for: 0,
            has_guessed: false,
            is_over: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Reads what has arrived. Once the document is over, returns where it ended.
    #[inline]
    pub fn advance(&mut self, text: Text, planner: &mut Planner) -> Option<usize> {
        while text.len() >= self.waits_for && !self.is_over {
            match self.follow(text, planner.max_depth()) {
                Halt::Cut => break,
                Halt::Wrong => self.guess(text, planner),
            }
        }
        self.write(text);
        if !self.is_over {
            return None;
        }
        // Input that is too deep will be refused, so nothing after it is worth showing.
        let state = &self.document.state;
        Some(if state.nest.depth() > planner.max_depth() { usize::MAX } else { state.pos })
    }

    /// Takes the grammar's moves, up to a fault or to the end of what has come.
    #[inline]
    fn follow(&mut self, text: Text, max_depth: usize) -> Halt {
        loop {
            let state = &mut self.document.state;
            if state.inside == Inside::Nothing && !state.is_done() {
                // White space is passed for good, or a long run would be read again for each chunk.
                state.pos += count(&text.bytes[state.pos..], is_space);
            }
            self.is_over = state.is_done() || state.nest.depth() > max_depth;
            let next = if self.is_over || state.pos == text.len() {
                Err(Halt::Cut)
            } else {
                grammar::step(text, state)
            };
            match next {
                Ok(next) if !may_go_on(text, state, &next) => {
                    // A quote is often not the end of its string. The next token will tell.
                    let is_in_doubt = next.effect == Effect::LEAVE;
                    self.document.take(next);
                    if !is_in_doubt {
                        self.mark_showable(text, CHECKPOINT_GAP);
                    }
                }
                Err(Halt::Wrong) => return Halt::Wrong,
                _ => {
                    // A last quote is trusted only in a document that has needed no guess.
                    if !self.has_guessed || self.is_over {
                        self.mark_showable(text, CHECKPOINT_GAP);
                    }
                    return Halt::Cut;
                }
            }
        }
    }

    #[cold]
    fn guess(&mut self, text: Text, planner: &mut Planner) {
        let fault = self.document.state.pos;
        if text.len() < fault + LOOKAHEAD {
            self.waits_for = fault + LOOKAHEAD;
            return;
        }
        let checkpoint = self.go_back(fault);
        self.has_guessed = true;
        let pause = text.len() - UNSEARCHED;
        let found = planner.search(text, &mut self.document, checkpoint.clone(), pause);
        let state = &self.document.state;
        let is_at_end = |pos| pos + NEAR_END >= text.len();
        let needs_more = match found {
            Ok(Found::Reading) => is_at_end(state.pos) && state.inside == Inside::Nothing,
            Ok(Found::Stop(end)) => is_at_end(end),
            _ => false,
        };
        if needs_more && !state.is_done() {
            // Each new try reads it all again, so the wait grows with the distance.
            let distance = text.len() - checkpoint.pos;
            self.waits_for = text.len() + SHORTEST_WAIT + distance / REREAD_PER_WAIT;
            self.document.rewind(checkpoint);
        } else {
            self.is_over = !matches!(found, Ok(Found::Reading));
            self.mark_showable(text, GAP_AFTER_GUESS);
        }
    }

    /// Takes back the JSON since a checkpoint before `fault`, and gives the state at that checkpoint.
    fn go_back(&mut self, fault: usize) -> State {
        // Where faults are dense, going far back for each would soon spend the budget.
        if self.has_guessed && self.older.state.pos + CHECKPOINT_GAP / 2 < fault {
            self.older = self.newer.clone();
        }
        self.newer = self.older.clone();
        let Checkpoint { state, json_len } = self.older.clone();
        self.json.truncate(json_len);
        self.unchanged = self.unchanged.min(json_len);
        self.written = Mark::of(&state);
        self.showable = self.written;
        state
    }

    /// Lets all that was read be shown, unless it ends in a number or still waits for a value.
    #[inline]
    fn mark_showable(&mut self, text: Text, checkpoint_gap: usize) {
        let state = &self.document.state;
        if state.expect.is_pending() || matches!(state.inside, Inside::Digits(_)) {
            return;
        }
        self.showable = Mark::of(state);
        if state.pos >= self.newer.state.pos + checkpoint_gap {
            let state = state.clone();
            self.write(text);
            let checkpoint = Checkpoint { state, json_len: self.json.len() };
            self.older = std::mem::replace(&mut self.newer, checkpoint);
            self.forget_edits();
        }
    }

    /// No search goes back before the older checkpoint, so its edits need not be kept.
    fn forget_edits(&mut self) {
        let count = self.older.state.edits;
        if count < MOST_SPENT_EDITS {
            return;
        }
        self.document.edits.drain(..count);
        self.written.edits -= count;
        self.showable.edits -= count;
        for state in [&mut self.document.state, &mut self.older.state, &mut self.newer.state] {
            state.edits -= count;
            if let Some(item) = &mut state.item {
                item.edits = item.edits.saturating_sub(count);
            }
        }
    }

    /// Adds what has become showable to `json`.
    #[inline]
    fn write(&mut self, text: Text) {
        let to = self.showable;
        let from = std::mem::replace(&mut self.written, to);
        if from == to {
            return;
        }
        let mut edits = self.document.edits[from.edits..to.edits].to_vec();
        put_in_order(&mut edits);
        self.json.push_str(&emit::apply(text.bytes, from.pos..to.pos, &edits));
    }
}

/// Whether the input that is still to come could make `next` a different move.
#[inline]
fn may_go_on(text: Text, state: &State, next: &Move) -> bool {
    let after = &text.bytes[next.end..];
    match (state.inside, next.effect) {
        (Inside::String(_), Effect::LEAVE) => false,
        (Inside::String(_), _) => {
            after.len() < AFTER_ESCAPE && next.edit.is_some() && text.bytes[state.pos] == b'\\'
        }
        (Inside::Digits(_), _) | (_, Effect::Value(Inside::Digits(_))) => {
            after.len() < AFTER_NUMBER && after.iter().all(|byte| b"0123456789.eE+-".contains(byte))
        }
        (_, Effect::Value(_) | Effect::Key | Effect::Enter(_) | Effect::Nothing) => {
            after.is_empty()
        }
        _ => false,
    }
}
