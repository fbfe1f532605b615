//! The least-cost search. All readings advance together from a checkpoint before the fault; equal
//! ones merge, dear ones are dropped, and the cheapest is committed once it has run calmly.

use super::budget::Budget;
use super::document::{Document, Style};
use super::frontier::Frontier;
use super::guess::{self, Guess, Spot};
use super::outlook::Outlook;
use super::reading::{Cost, Future, Reading};
use super::tail::Tail;
use super::{TooDeep, stop};
use crate::grammar::{self, Edit, Effect, Expect, Inside, Move, State};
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

/// Most faults take one guess or none, and a search that allows no more is many times quicker. It
/// runs under each of these in turn until some reading gets through, and at last under none.
const CEILINGS: [Cost; 3] = [8, 14, 22];

/// What a first guess about brackets costs at least, far before the fault.
const CHEAPEST_BRACKET: Cost = 9;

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
        ceiling: 0,
        frontier: Frontier::default(),
        trail: Vec::new(),
        finished: None,
    };
    let first = Reading::new(document.state.clone(), document.habits);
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
    fn deepen(&mut self, first: &Reading, budget: &mut Budget) -> Result<(Reading, Found), TooDeep> {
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
                self.beam = if budget.is_low() { NARROW } else { WIDE };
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
        if pos >= self.limits.pause {
            return true;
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
        pos > self.fault && (has_paid || self.trail.len() > LONGEST_TRAIL)
    }

    fn affords(&self, cost: Cost) -> bool {
        cost <= self.ceiling.min(self.best + self.beam.margin)
            && self.finished.as_ref().is_none_or(|finished| cost < finished.cost)
    }

    /// Files every other way on from `reading`, and then takes its plain move if it has one.
    /// Returns the work that took, and whether it moved.
    fn expand(&mut self, reading: &mut Reading) -> Result<(usize, bool), TooDeep> {
        let text = self.text;
        if let Some(tail) = &mut reading.tail {
            let from = tail.pos;
            reading.cost += tail.advance(text);
            return Ok((1 + (tail.pos - from) / 32, true));
        }
        let mut work = 1;
        if reading.state.pos >= reading.outlook.good_until {
            work += self.look_ahead(reading) / 16;
        }
        let pos = reading.state.pos;
        let plain = if pos < reading.outlook.quiet_until {
            if reading.outlook.brackets_in_doubt && self.affords(reading.cost + CHEAPEST_BRACKET) {
                work += self.guess_brackets(&Spot::new(text, self.style, reading));
            }
            grammar::step(text, &reading.state)
        } else {
            let spot = Spot::new(text, self.style, reading);
            let plain = match spot.quote() {
                Some(quote) => {
                    grammar::string_step(text, spot.state, quote, guess::next_in_string(&spot))
                }
                None => grammar::step(text, spot.state),
            };
            if let Some((end, cost)) = stop::propose(&spot, plain.as_ref().err().copied())
                && self.affords(reading.cost + cost)
            {
                let mut stopped = self.frontier.copy(reading);
                (stopped.tail, stopped.cost) = (Some(Tail::after_stop(end)), reading.cost + cost);
                self.file(stopped);
            }
            for guess in guess::table(&spot) {
                if let Some(guessed) = self.guess(&spot, guess, &mut work) {
                    self.file(guessed);
                }
            }
            plain
        };
        let Ok(next) = plain else { return Ok((work, false)) };
        let (end, is_best) = (next.end, reading.cost == self.best);
        let fits = self.take(reading, next);
        if !fits && is_best {
            return Err(TooDeep(end - 1));
        }
        Ok((work + end.saturating_sub(pos) / 32, fits))
    }

    /// Returns how far it read.
    fn look_ahead(&self, reading: &mut Reading) -> usize {
        let read;
        (reading.outlook, read) = Outlook::of(self.text, &reading.state, self.limits.pause);
        read
    }

    /// Far before a fault, a guess is kept only if it leads to no fault of its own on the way.
    fn guess_brackets(&mut self, spot: &Spot) -> usize {
        let (mut work, fault) = (0, spot.reading.outlook.quiet_until.min(self.fault));
        for guess in guess::about_brackets(spot) {
            if let Some(mut guessed) = self.guess(spot, guess, &mut work) {
                let read = self.look_ahead(&mut guessed);
                work += read / 16;
                match guessed.state.pos + read < fault {
                    true => self.frontier.recycle(guessed),
                    false => self.file(guessed),
                }
            }
        }
        work
    }

    /// The reading after `guess`, if that applies and can be afforded.
    #[inline]
    fn guess(&mut self, spot: &Spot, guess: &Guess, work: &mut usize) -> Option<Box<Reading>> {
        let reading = spot.reading;
        let price = if reading.habits.contains(guess.rule) { guess.again } else { guess.first };
        if !self.affords(reading.cost + price - guess::GREATEST_DISCOUNT) {
            return None;
        }
        let proposal = (guess.propose)(spot)?;
        // Of equal guesses, the one nearest the fault is the likeliest.
        let is_early = spot.at + 1 < self.fault;
        let cost = reading.cost + (price + proposal.extra + Cost::from(is_early)).max(0);
        if !self.affords(cost) {
            return None;
        }
        *work += 1 + proposal.span.len() / 32;
        let next = Move::repair(guess.rule, proposal.span, proposal.text, proposal.effect);
        let mut guessed = self.frontier.copy(reading);
        (guessed.cost, guessed.calm_tokens, guessed.outlook) = (cost, 0, Outlook::default());
        guessed.habits.insert(guess.rule);
        guessed.last_guess = Some((guess.rule, next.end));
        guessed.tally.has_inner_quotes |= guess.rule == Rule::InnerQuote;
        guessed.tally.quote_open ^= proposal.pairs_quote;
        (self.take(&mut guessed, next) && self.affords(guessed.cost)).then_some(guessed)
    }

    /// Returns `false`, and leaves the reading as it was, if the move nests too deeply.
    #[inline]
    fn take(&mut self, reading: &mut Reading, next: Move) -> bool {
        if matches!(next.effect, Effect::Open(_))
            && reading.state.nest.depth() >= self.limits.max_depth
        {
            return false;
        }
        reading.observe(self.text, self.style, &next);
        if let Some(edit) = reading.state.apply(next) {
            self.trail.push((edit, reading.trail));
            reading.trail = Some(self.trail.len() as u32 - 1);
        }
        true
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
