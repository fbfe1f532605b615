//! The least-cost search. All readings advance together from a checkpoint before the fault; equal
//! ones merge, dear ones are dropped, and the cheapest is committed once it has run calmly.

mod expand;
mod frontier;

use super::TooDeep;
use super::budget::{Budget, MOVE};
use super::document::{Document, Style};
use super::outlook::REWIND;
use super::reading::{Cost, Future, Reading};
use crate::grammar::{self, Expect, Halt, Inside, State};
use crate::record::Edit;
use crate::text::Text;
use frontier::Frontier;

#[derive(Clone, Copy)]
struct Beam {
    /// How many readings go on from one position.
    width: usize,
    /// How much dearer than the best they may be.
    margin: Cost,
    /// How much dearer than the best of the other readings a guess may be.
    guess_margin: Cost,
    rewind: usize,
}

const WIDE: Beam = Beam { width: 16, margin: 26, guess_margin: 26, rewind: REWIND };
const NARROW: Beam = Beam { width: 3, margin: 17, guess_margin: 4, rewind: 1 };

impl Beam {
    #[inline]
    fn within(budget: &Budget) -> Self {
        if budget.is_low() { NARROW } else { WIDE }
    }
}

/// Most faults take one guess or none, and a search that allows no more is many times quicker. It
/// runs under each of these in turn until some reading gets through, and at last under none.
const CEILINGS: [Cost; 3] = [8, 14, 22];

/// A reading is committed after this much input and this many items with no guess.
const CALM_BYTES: usize = 1024;
const CALM_TOKENS: u32 = 12;
/// Past this many edits under consideration the best reading is committed, which bounds memory.
const LONGEST_TRAIL: usize = 60_000;

#[derive(Clone, Copy)]
pub struct Limits {
    /// No guess is made before here.
    pub guess_from: usize,
    pub pause: usize,
    pub max_depth: usize,
}

pub enum Found {
    /// The document now stands after the fault, or at its end.
    Reading,
    /// The document stops unclosed at this position.
    Stop(usize),
    /// The budget is spent or no reading survived. The document stands at the furthest one.
    Nothing,
}

/// Reads on from `checkpoint`, past the fault that `document` stands at.
pub fn run(
    text: Text,
    document: &mut Document,
    checkpoint: State,
    limits: Limits,
    budget: &mut Budget,
) -> Result<Found, TooDeep> {
    let fault = document.state.pos;
    budget.earn(fault);
    if budget.is_spent() {
        return Ok(Found::Nothing);
    }
    document.rewind(checkpoint);
    let guess_from = match budget.is_low() {
        true => limits.guess_from.max(fault.saturating_sub(64)),
        false => limits.guess_from,
    };
    while let Ok(next) = grammar::step(text, &document.state)
        && next.end < guess_from
        && !document.state.is_done()
    {
        document.take(next);
    }

    let mut search = Search {
        text,
        style: &document.style,
        limits,
        fault,
        beam: Beam::within(budget),
        best: 0,
        ceiling: 0,
        frontier: Frontier::default(),
        trail: Vec::new(),
        finished: None,
    };
    let mut first = Reading::new(document.state.clone(), document.habits);
    budget.spend(search.look_ahead(&mut first).1);
    let (reading, found) = search.deepen(&first, budget)?;

    let (mut trail, kept) = (search.trail, document.edits.len());
    let mut link = reading.trail;
    while let Some(index) = link {
        let (edit, earlier) = &mut trail[index as usize];
        document.edits.push(Edit::new(
            edit.rule,
            edit.span.clone(),
            std::mem::take(&mut edit.text),
        ));
        link = *earlier;
    }
    document.edits[kept..].reverse();
    (document.state, document.habits) = (reading.state, reading.habits);
    Ok(found)
}

struct Search<'a> {
    text: Text<'a>,
    style: &'a Style,
    limits: Limits,
    fault: usize,
    beam: Beam,
    /// The least cost among the readings at or past the current position.
    best: Cost,
    ceiling: Cost,
    frontier: Frontier,
    /// The edits of all readings, each with the one before it.
    trail: Vec<(Edit, Option<u32>)>,
    /// The cheapest reading that has accounted for all the text that concerns it.
    finished: Option<Box<Reading>>,
}

impl Search<'_> {
    fn deepen(
        &mut self,
        first: &Reading,
        budget: &mut Budget,
    ) -> Result<(Reading, Found), TooDeep> {
        // With little budget there is none for starting again.
        for ceiling in if budget.is_low() { &[][..] } else { &CEILINGS } {
            let (reading, found) = self.run(first, *ceiling, budget)?;
            if !matches!(found, Found::Nothing) || budget.is_spent() {
                return Ok((reading, found));
            }
        }
        self.run(first, Cost::MAX, budget)
    }

    fn run(
        &mut self,
        first: &Reading,
        ceiling: Cost,
        budget: &mut Budget,
    ) -> Result<(Reading, Found), TooDeep> {
        (self.best, self.ceiling) = (0, ceiling);
        self.trail.clear();
        budget.spend(20 * MOVE);
        // The cheapest reading that has come to a dead end, and so far the furthest.
        let mut stranded = Box::new(first.clone());
        let (mut here, mut passed) = (usize::MAX, Vec::<Future>::new());
        self.frontier.push(stranded.clone());
        while let Some(mut reading) = self.frontier.pop() {
            let (pos, cost) = (reading.pos(), reading.cost);
            if pos != here {
                (here, self.best) = (pos, self.frontier.least_cost().min(cost));
                passed.clear();
                budget.earn(pos);
                self.beam = Beam::within(budget);
                if cost == self.best && self.is_decided(&reading) {
                    return Ok(ending(*reading));
                }
                if cost == self.best && budget.is_spent() {
                    stranded = reading;
                    break;
                }
            }
            let future = reading.future();
            if passed.len() >= self.beam.width || !self.affords(cost) || passed.contains(&future) {
                self.frontier.recycle(reading);
                continue;
            }
            passed.push(future);
            let (work, has_moved) = self.expand(&mut reading)?;
            budget.spend(work);
            if has_moved && self.affords(reading.cost) {
                self.file(reading);
            } else if cost == self.best {
                self.frontier.recycle(std::mem::replace(&mut stranded, reading));
            } else {
                self.frontier.recycle(reading);
            }
        }
        let is_last_try = ceiling == Cost::MAX || budget.is_spent();
        Ok(match self.finished.take() {
            Some(finished) => ending(*finished),
            None if stranded.tail.is_some() && is_last_try => ending(*stranded),
            None => (*stranded, Found::Nothing),
        })
    }

    /// Whether the search can end with `best`, the cheapest reading and the furthest behind.
    fn is_decided(&self, best: &Reading) -> bool {
        if self.finished.as_ref().is_some_and(|finished| finished.cost <= best.cost) {
            return false;
        }
        let pos = best.pos();
        // A reading that must be committed early is not taken just before its next fault.
        let can_go_on = || !matches!(grammar::step(self.text, &best.state), Err(Halt::Wrong));
        if pos >= self.limits.pause {
            return pos - self.limits.pause > CALM_BYTES || best.tail.is_some() || can_go_on();
        }
        if best.tail.is_some() {
            // Under a ceiling it may be alone only because its rivals were not let in.
            let is_proven = self.ceiling == Cost::MAX || pos > best.state.pos + CALM_BYTES;
            return self.frontier.is_empty() && self.finished.is_none() && is_proven;
        }
        let state = &best.state;
        let guessed_at = best.last_guess.map_or(0, |(_, at)| at).max(self.fault);
        let has_paid = state.inside == Inside::Nothing
            && matches!(state.expect, Expect::Value | Expect::Element)
            && (best.calm_tokens >= CALM_TOKENS && pos >= guessed_at + CALM_BYTES
                || self.trail.len() > LONGEST_TRAIL / 2);
        pos > self.fault
            && (has_paid
                || self.trail.len() > LONGEST_TRAIL / 4 * 3 && can_go_on()
                || self.trail.len() > LONGEST_TRAIL)
    }

    /// The most that a reading may cost and still be followed.
    #[inline]
    fn dearest(&self) -> Cost {
        let to_beat = self.finished.as_ref().map_or(Cost::MAX, |finished| finished.cost - 1);
        to_beat.min(self.ceiling).min(self.best + self.beam.margin)
    }

    fn affords(&self, cost: Cost) -> bool {
        cost <= self.dearest()
    }

    #[inline]
    fn file(&mut self, mut reading: Box<Reading>) {
        if reading.state.is_done() && reading.tail.is_none() {
            reading.end_document(self.text);
        }
        if !reading.tail.is_some_and(|tail| tail.is_final(self.text)) {
            self.frontier.push(reading);
        } else if self.finished.as_ref().is_none_or(|finished| reading.rank() < finished.rank()) {
            self.finished = Some(reading);
        }
    }
}

fn ending(reading: Reading) -> (Reading, Found) {
    let stop = reading.tail.and_then(|tail| tail.stop);
    (reading, stop.map_or(Found::Reading, Found::Stop))
}
