//! The least-cost search. All readings advance together from a checkpoint before the fault; equal
//! ones merge, dear ones are dropped, and the cheapest is committed once it has run calmly.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::budget::Budget;
use super::document::{Document, Style};
use super::guess::{self, Spot};
use super::outlook::Outlook;
use super::reading::{Cost, Reading};
use super::tail::Tail;
use super::{TooDeep, stop};
use crate::grammar::{self, Edit, Expect, Inside, Move, State};
use crate::rule::Rule;
use crate::text::Text;

/// How many readings go on from one position, and how much dearer than the best they may be.
#[derive(Clone, Copy)]
struct Beam {
    width: usize,
    margin: Cost,
}

const WIDE: Beam = Beam { width: 16, margin: 26 };
const NARROW: Beam = Beam { width: 3, margin: 17 };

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
        beam: WIDE,
        best: 0,
        queue: BinaryHeap::new(),
        readings: Vec::new(),
        vacant: Vec::new(),
        trail: Vec::new(),
        finished: None,
    };
    let (reading, found) =
        search.run(Reading::new(document.state.clone(), document.habits), budget)?;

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
    /// Position, cost and slot in `readings`.
    queue: BinaryHeap<Reverse<(usize, Cost, u32)>>,
    readings: Vec<Option<Reading>>,
    vacant: Vec<u32>,
    /// The edits of all readings, each with the one before it.
    trail: Vec<(Edit, Option<u32>)>,
    /// The cheapest reading that has accounted for all the text that concerns it.
    finished: Option<Reading>,
}

impl Search<'_> {
    fn run(&mut self, first: Reading, budget: &mut Budget) -> Result<(Reading, Found), TooDeep> {
        let mut leader = first.clone();
        self.file(first);
        let (mut here, mut passed) = (usize::MAX, Vec::<Reading>::new());
        while let Some(Reverse((pos, cost, slot))) = self.queue.pop() {
            let Some(mut reading) = self.readings[slot as usize].take() else { continue };
            self.vacant.push(slot);
            if pos != here {
                (here, self.best) =
                    (pos, self.queue.iter().fold(cost, |best, next| best.min(next.0.1)));
                passed.clear();
                budget.earn(pos);
                self.beam = if budget.is_low() { NARROW } else { WIDE };
                if cost == self.best {
                    leader = reading.clone();
                    if self.is_decided(&reading) {
                        return Ok(ending(reading));
                    }
                    if budget.is_spent() {
                        break;
                    }
                }
            }
            if passed.len() >= self.beam.width
                || !self.affords(cost)
                || passed.iter().any(|other| other.merges_with(&reading))
            {
                continue;
            }
            if reading.tail.is_none() && pos >= reading.outlook.good_until {
                let read;
                (reading.outlook, read) = Outlook::of(self.text, &reading.state, self.limits.pause);
                budget.spend(read / 16);
            }
            budget.spend(self.expand(&reading)?);
            passed.push(reading);
        }
        Ok(match self.finished.take() {
            Some(finished) => ending(finished),
            None if leader.tail.is_some() => ending(leader),
            None => (leader, Found::Nothing),
        })
    }

    /// Whether the search can end with `best`, the cheapest reading and the furthest behind.
    fn is_decided(&self, best: &Reading) -> bool {
        if self.finished.as_ref().is_some_and(|finished| finished.cost <= best.cost) {
            return false;
        }
        let pos = best.pos();
        if pos >= self.limits.pause {
            return true;
        }
        if best.tail.is_some() {
            return self.queue.is_empty() && self.finished.is_none();
        }
        let state = &best.state;
        let guessed_at = best.last_guess.map_or(0, |(_, at)| at).max(self.fault);
        let has_paid = state.inside == Inside::Nothing
            && matches!(state.expect, Expect::Value | Expect::Element)
            && (best.calm_tokens >= CALM_TOKENS && pos >= guessed_at + CALM_BYTES
                || self.trail.len() > LONGEST_TRAIL / 2);
        pos > self.fault && (has_paid || self.trail.len() > LONGEST_TRAIL)
    }

    fn affords(&self, cost: Cost) -> bool {
        cost <= self.best + self.beam.margin
            && self.finished.as_ref().is_none_or(|finished| cost < finished.cost)
    }

    /// Files every way on from `reading`, and returns the work that took.
    fn expand(&mut self, reading: &Reading) -> Result<usize, TooDeep> {
        let text = self.text;
        if let Some(mut tail) = reading.tail {
            let (from, cost) = (tail.pos, reading.cost + tail.advance(text));
            self.file(Reading { tail: Some(tail), cost, ..reading.clone() });
            return Ok(1 + (tail.pos - from) / 32);
        }
        let spot = Spot::new(text, self.style, reading);
        let is_quiet = spot.pos < reading.outlook.quiet_until;
        let plain = match spot.quote().filter(|_| !is_quiet) {
            Some(quote) => {
                grammar::string_step(text, spot.state, quote, guess::next_in_string(&spot))
            }
            None => grammar::step(text, spot.state),
        };
        let mut work = 1;
        if !is_quiet && let Some((end, cost)) = stop::propose(&spot, plain.as_ref().err().copied())
        {
            let (tail, cost) = (Some(Tail::after_stop(end)), reading.cost + cost);
            self.file(Reading { tail, cost, ..reading.clone() });
        }
        if let Ok(next) = plain {
            work += next.end.saturating_sub(spot.pos) / 32;
            let end = next.end;
            if !self.take(reading.clone(), next) && reading.cost == self.best {
                return Err(TooDeep(end - 1));
            }
        }
        if is_quiet && !reading.outlook.brackets_in_doubt {
            return Ok(work);
        }
        for guess in
            guess::table(&spot).iter().filter(|guess| !is_quiet || guess.is_about_brackets())
        {
            let price = if reading.habits.contains(guess.rule) { guess.again } else { guess.first };
            if !self.affords(reading.cost + price - guess::GREATEST_DISCOUNT) {
                continue;
            }
            let Some(proposal) = (guess.propose)(&spot) else { continue };
            // Of equal guesses, the one nearest the fault is the likeliest.
            let is_early = spot.at + 1 < self.fault;
            let cost = reading.cost + (price + proposal.extra + Cost::from(is_early)).max(0);
            if self.affords(cost) {
                work += 1 + proposal.span.len() / 32;
                let next = Move::repair(guess.rule, proposal.span, proposal.text, proposal.effect);
                let mut guessed = Reading {
                    cost,
                    calm_tokens: 0,
                    outlook: Outlook::default(),
                    ..reading.clone()
                };
                guessed.habits.insert(guess.rule);
                guessed.last_guess = Some((guess.rule, next.end));
                guessed.tally.has_inner_quotes |= guess.rule == Rule::InnerQuote;
                guessed.tally.quote_open ^= proposal.pairs_quote;
                self.take(guessed, next);
            }
        }
        Ok(work)
    }

    /// Returns `false` if the move nests too deeply.
    fn take(&mut self, mut reading: Reading, next: Move) -> bool {
        reading.observe(self.text, self.style, &next);
        if let Some(edit) = reading.state.apply(next) {
            self.trail.push((edit, reading.trail));
            reading.trail = Some(self.trail.len() as u32 - 1);
        }
        let fits = reading.state.nest.depth() <= self.limits.max_depth;
        if fits {
            self.file(reading);
        }
        fits
    }

    fn file(&mut self, mut reading: Reading) {
        if !self.affords(reading.cost) {
            return;
        }
        if reading.state.is_done() && reading.tail.is_none() {
            reading.end_document(self.text);
        }
        if reading.tail.is_some_and(|tail| tail.is_final(self.text)) {
            self.finished = Some(reading);
            return;
        }
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.readings.push(None);
            self.readings.len() as u32 - 1
        });
        self.queue.push(Reverse((reading.pos(), reading.cost, slot)));
        self.readings[slot as usize] = Some(reading);
    }
}

fn ending(reading: Reading) -> (Reading, Found) {
    let stop = reading.tail.and_then(|tail| tail.stop);
    (reading, stop.map_or(Found::Reading, Found::Stop))
}
