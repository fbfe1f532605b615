//! A reading from its latest guess to the next place where it must wait its turn.

use super::Search;
use crate::grammar::{self, Effect, Halt, Inside};
use crate::plan::budget::work;
use crate::plan::habits::Habits;
use crate::plan::reading::Reading;
use crate::plan::tail::Tail;
use crate::plan::weights::{Cost, Toll};
use crate::rule::Rule;

/// A reading with no fault waits after this much input, so that the others can catch up.
pub const STRIDE: usize = 1024;
/// A reading is calm once it has passed a stride and this many separators with no guess.
const CALM_TOKENS: u32 = 12;
/// A writer who departs from the guide more often than this means to.
const MOST_MISFITS: u32 = 3;
/// No guess goes further back than this many marks.
const MOST_MARKS: usize = 1024;

#[derive(Clone)]
pub struct Track {
    pub head: Reading,
    pub end: Wait,
    pub habits: Habits,
    /// Its latest guess in the search's trail.
    pub trail: Option<u32>,
    /// The reading after that guess, and before each key, value and opener since.
    pub marks: Vec<Reading>,
    calm_tokens: u32,
    /// How often it has waited at a misfit since its latest guess.
    misfits: u32,
}

/// The least is the best. Of two readings that cost the same, the one with fewer edits is right
/// more often.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub cost: Cost,
    edits: usize,
}

impl Rank {
    #[inline]
    pub fn of(reading: &Reading) -> Self {
        Self { cost: reading.bill.cost, edits: reading.state.edits }
    }
}

/// Why a track waits.
#[derive(Clone, Copy)]
pub enum Wait {
    Fault(Halt),
    /// The document is closed, and what follows gives reason to doubt that.
    Closed,
    /// The quote ahead would end a string in which an inner quote has no partner.
    Unpaired,
    /// The guide has no place for what has just been read.
    Misfit,
    /// The reading can go on with no guess.
    Stride,
    /// The text after the document is being weighed.
    Tail(Tail),
    Paused,
    /// The opener at this position passes the limit.
    TooDeep(usize),
}

impl Track {
    pub fn new(head: Reading, habits: Habits) -> Self {
        Self {
            head,
            end: Wait::Stride,
            habits,
            trail: None,
            marks: Vec::with_capacity(8),
            calm_tokens: 0,
            misfits: 0,
        }
    }

    /// Makes this a branch of `parent` at `reading`.
    #[inline]
    pub fn branch(&mut self, parent: &Self, reading: &Reading) {
        self.head.clone_from(reading);
        self.end = Wait::Stride;
        self.habits = parent.habits;
        self.trail = parent.trail;
        self.calm_tokens = 0;
        self.misfits = 0;
        self.marks.clear();
    }

    #[inline]
    pub fn pos(&self) -> usize {
        match self.end {
            Wait::Tail(tail) => tail.pos,
            _ => self.head.state.pos,
        }
    }

    #[inline]
    pub fn cost(&self) -> Cost {
        self.head.bill.cost
    }

    #[inline]
    pub fn rank(&self) -> Rank {
        Rank::of(&self.head)
    }

    /// Where its latest guess ended, or the fault that the search began with if that is later.
    pub fn troubled_until(&self, fault: usize) -> usize {
        self.habits.last.map_or(fault, |last| last.end.max(fault))
    }

    #[inline]
    pub fn is_calm(&self, fault: usize) -> bool {
        matches!(self.end, Wait::Stride)
            && self.calm_tokens >= CALM_TOKENS
            && self.pos() >= self.troubled_until(fault) + STRIDE
    }
}

impl Search<'_> {
    /// Takes every move that needs no guess. Returns `None` if the reading cannot win.
    #[inline]
    pub(super) fn follow(&mut self, track: &mut Track) -> Option<Wait> {
        // A track that has waited at an unpaired quote now passes it.
        let mut doubts_quote = !matches!(track.end, Wait::Unpaired);
        let Track { head, marks, habits, calm_tokens, misfits, .. } = track;
        head.has_misfit = false;
        let scene = self.scene;
        let start = head.state.pos;
        let to_beat = self.to_beat();
        let until = self.limits.evidence_until.min(start + STRIDE);
        if marks.len() > MOST_MARKS {
            marks.drain(..MOST_MARKS / 2);
        }
        marks.push(head.clone());
        let mut moves = 0;
        let end = loop {
            grammar::pass_raw_text(scene.text, &mut head.state, until, drop);
            let pos = head.state.pos;
            if head.state.is_done() {
                break Some(Wait::Closed);
            }
            let step = grammar::step(scene.text, &head.state);
            let next = match &step {
                Ok(next) if pos < until => next,
                _ => break Some(self.end_at(pos, step.err())),
            };
            match next.effect {
                Effect::Open(_) if head.state.nest.depth() >= self.limits.max_depth => {
                    head.bill.charge(Toll::TooDeep, 1);
                    // Openers that were only guessed say nothing of the text's depth.
                    let is_guessed = habits.rules.contains(Rule::MissingOpener);
                    break (!is_guessed).then_some(Wait::TooDeep(next.end - 1));
                }
                Effect::String(_) | Effect::Value(_) | Effect::Key | Effect::Open(_)
                    if moves > 0 && head.state.inside == Inside::Nothing =>
                {
                    marks.push(head.clone());
                }
                Effect::LEAVE if head.tally.quote_open && doubts_quote => {
                    break Some(Wait::Unpaired);
                }
                Effect::Colon => *calm_tokens += 1,
                Effect::Comma { .. } if moves > 0 => {
                    *calm_tokens += 1;
                    if head.bill.cost > to_beat || !self.visit(head, habits) {
                        break None;
                    }
                }
                _ => {}
            }
            head.take(&scene, next);
            moves += 1;
            doubts_quote = true;
            if std::mem::take(&mut head.has_misfit) && *misfits < MOST_MISFITS {
                *misfits += 1;
                break Some(Wait::Misfit);
            }
        };
        self.budget.spend(work::follow(moves, head.state.pos.saturating_sub(start)));
        end
    }

    /// Why a reading waits at `pos`. `halt` is why the grammar has no move there, if so.
    #[inline]
    fn end_at(&self, pos: usize, halt: Option<Halt>) -> Wait {
        let Some(overrun) = pos.checked_sub(self.limits.evidence_until) else {
            return halt.map_or(Wait::Stride, Wait::Fault);
        };
        // A reading that must be committed at a pause is not taken just before a fault.
        if halt == Some(Halt::Wrong) && overrun < STRIDE {
            Wait::Fault(Halt::Wrong)
        } else {
            Wait::Paused
        }
    }

    /// Weighs a stride of the text after the document. Returns `None` if the reading cannot win.
    pub(super) fn follow_tail(&mut self, track: &mut Track, mut tail: Tail) -> Option<Wait> {
        let until = self.limits.evidence_until.min(tail.pos + STRIDE);
        while tail.pos < until && !tail.is_final(self.scene.text) {
            let from = tail.pos;
            tail.advance(&self.scene, &mut track.head.bill);
            self.budget.spend(work::weigh_line(tail.pos - from));
            let is_new = self.visits.is_best(tail.future(), track.rank(), &track.habits, 0);
            if !is_new || track.cost() > self.to_beat() {
                return None;
            }
        }
        Some(Wait::Tail(tail))
    }
}
