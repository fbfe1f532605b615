//! The ways on from one reading: its plain move, a stop, and each guess that it can afford.

use super::Search;
use crate::grammar::{self, Effect, Move};
use crate::plan::budget::MOVE;
use crate::plan::guess::{self, Guess, Spot};
use crate::plan::outlook::Outlook;
use crate::plan::reading::{Cost, Reading};
use crate::plan::tail::Tail;
use crate::plan::{TooDeep, stop};
use crate::rule::Rule;

/// What a first guess about brackets costs at least, far before the fault.
const CHEAPEST_BRACKET: Cost = 9;

impl Search<'_> {
    /// Files every other way on from `reading`, and then takes its plain move if it has one.
    /// Returns the work that took, and whether it moved.
    pub(super) fn expand(&mut self, reading: &mut Reading) -> Result<(usize, bool), TooDeep> {
        let text = self.text;
        if let Some(tail) = &mut reading.tail {
            let from = tail.pos;
            reading.cost += tail.advance(text);
            return Ok((MOVE + (tail.pos - from) / 4, true));
        }
        let mut work = MOVE;
        if reading.state.pos >= reading.outlook.good_until {
            work += self.look_ahead(reading).1;
        }
        let pos = reading.state.pos;
        let mut plain = if pos < reading.outlook.quiet_until {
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
            let margin = self.beam.guess_margin;
            let mut most = self.dearest().min(self.frontier.least_cost().saturating_add(margin));
            for guess in guess::table(&spot) {
                if let Some(guessed) = self.guess(&spot, guess, most, &mut work) {
                    most = most.min(guessed.cost + margin);
                    self.file(guessed);
                }
            }
            plain
        };
        let Ok(next) = &mut plain else { return Ok((work, false)) };
        let (end, is_best) = (next.end, reading.cost == self.best);
        let fits = self.take(reading, next);
        if !fits && is_best {
            return Err(TooDeep(end - 1));
        }
        Ok((work + end.saturating_sub(pos) / 6, fits))
    }

    /// Returns where it stopped reading, and the work that took.
    pub(super) fn look_ahead(&self, reading: &mut Reading) -> (usize, usize) {
        let read;
        (reading.outlook, read) =
            Outlook::of(self.text, &reading.state, self.limits.pause, self.beam.rewind);
        (reading.state.pos + read, read / 3)
    }

    /// Far before a fault, a guess is kept only if it leads to no fault of its own on the way.
    fn guess_brackets(&mut self, spot: &Spot) -> usize {
        let (mut work, fault) = (0, spot.reading.outlook.quiet_until.min(self.fault));
        for guess in guess::about_brackets(spot) {
            if let Some(mut guessed) = self.guess(spot, guess, self.dearest(), &mut work) {
                let (reached, looking) = self.look_ahead(&mut guessed);
                work += looking;
                match reached < fault {
                    true => self.frontier.recycle(guessed),
                    false => self.file(guessed),
                }
            }
        }
        work
    }

    /// The reading after `guess`, if that applies and costs at most `most`.
    #[inline]
    fn guess(
        &mut self,
        spot: &Spot,
        guess: &Guess,
        most: Cost,
        work: &mut usize,
    ) -> Option<Box<Reading>> {
        let reading = spot.reading;
        let price = if reading.habits.contains(guess.rule) { guess.again } else { guess.first };
        if reading.cost + price - guess::GREATEST_DISCOUNT > most {
            return None;
        }
        // Guesses in a string fail at a glance; the others read ahead.
        *work += usize::from(spot.quote().is_none());
        let proposal = (guess.propose)(spot)?;
        *work += 2 * proposal.span.len();
        // Of equal guesses, the one nearest the fault is the likeliest.
        let is_early = spot.at + 1 < self.fault;
        let cost = reading.cost + (price + proposal.extra + Cost::from(is_early)).max(0);
        if cost > most {
            return None;
        }
        *work += MOVE;
        let mut next = Move::repair(guess.rule, proposal.span, proposal.text, proposal.effect);
        let mut guessed = self.frontier.copy(reading);
        (guessed.cost, guessed.calm_tokens, guessed.outlook) = (cost, 0, Outlook::default());
        guessed.habits.insert(guess.rule);
        guessed.last_guess = Some((guess.rule, next.end));
        guessed.tally.has_inner_quotes |= guess.rule == Rule::InnerQuote;
        guessed.tally.quote_open ^= proposal.pairs_quote;
        (self.take(&mut guessed, &mut next) && self.affords(guessed.cost)).then_some(guessed)
    }

    /// Returns `false`, and leaves the reading as it was, if the move nests too deeply.
    #[inline]
    fn take(&mut self, reading: &mut Reading, next: &mut Move) -> bool {
        if matches!(next.effect, Effect::Open(_))
            && reading.state.nest.depth() >= self.limits.max_depth
        {
            return false;
        }
        reading.observe(self.text, self.style, next);
        reading.state.pass(next);
        if let Some(edit) = next.edit.take() {
            self.trail.push((edit, reading.trail));
            reading.trail = Some(self.trail.len() as u32 - 1);
        }
        true
    }
}
