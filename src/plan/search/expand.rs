//! The ways round one fault: a stop or a guess, at the fault first and then further and further
//! back.

use super::Search;
use super::track::{Track, Wait};
use super::trail::TakenGuess;
use crate::grammar::{self, Effect, Halt, Inside, Move, Progress, Quote, State};
use crate::plan::budget::work;
use crate::plan::guess::{self, Guess, GuessContext, Guesses, Proposal};
use crate::plan::habits::Site;
use crate::plan::reading::Reading;
use crate::plan::tail::Tail;
use crate::plan::weights::{Bill, Cost, Cue, Toll};
use crate::plan::{cues, stop};
use crate::rule::Rule;

/// A guess within this many marks of the fault may lead to another before it.
const NEAR: usize = 3;
/// No branch starts at more than this above the reading that it branches from.
const DEAREST_GUESS: Cost = 260;
/// About what a first guess about brackets costs at least.
const CHEAPEST_BRACKET: Cost = 80;

/// The expansion of one track.
struct Round<'t> {
    track: &'t Track,
    /// The most that a branch may cost when it starts.
    most: Cost,
    /// A branch that halts before here has only moved the fault back.
    must_reach: usize,
    /// Far back, only brackets are in doubt.
    is_far: bool,
}

impl Round<'_> {
    /// What a guess at `pos` pays for being before the fault.
    #[inline]
    fn earliness(&self, pos: usize) -> Cost {
        Cost::from(pos + 1 < self.track.pos()) * Cue::Early.cost()
    }
}

/// What a walk has found out about the places in its strings at which to ask.
struct Lookout {
    /// The guesses that the walk could afford at its first string.
    wanted: Guesses,
    next: Option<usize>,
}

impl Search<'_> {
    /// Starts every branch of `track` that costs no more than `most`.
    pub(super) fn expand(&mut self, track: &Track, most: Cost) {
        let most = most.min(track.cost() + DEAREST_GUESS);
        let mut round = Round { track, most, must_reach: 0, is_far: false };
        let context = GuessContext::new(&self.scene, &track.head, &track.habits);
        match track.end {
            Wait::Fault(halt) => self.ask(&mut round, &context, Some(halt)),
            Wait::Unpaired => return self.ask(&mut round, &context, None),
            _ => {}
        }
        let marks = &track.marks;
        let near = if marks.len() < NEAR { 0 } else { marks[marks.len() - NEAR].state.pos };
        let mut until = track.head.state.progress();
        for (age, mark) in marks.iter().rev().enumerate() {
            let has_cheap_way_past =
                self.frontier.least_cost_past(track.pos()) <= track.cost() + self.beam.enough;
            if has_cheap_way_past {
                break;
            }
            round.must_reach = if age < NEAR { 0 } else { near };
            if age == self.beam.rewind {
                if self.budget.is_tight() || !self.doubts_brackets(track) {
                    break;
                }
                round.is_far = true;
            }
            if round.is_far && marks[0].bill.cost + CHEAPEST_BRACKET > round.most {
                break;
            }
            self.walk(&mut round, mark, until);
            until = mark.state.progress();
        }
    }

    /// Whether the fault may come from a bracket, at any distance.
    fn doubts_brackets(&self, track: &Track) -> bool {
        if !matches!(track.end, Wait::Fault(Halt::Wrong)) || track.head.state.expect.wants_key() {
            return true;
        }
        let rest = self.scene.text.after(track.pos());
        let next = cues::skip_space(rest);
        let may_start_prose = rest.starts_with(b"\n") && !cues::starts_value(next);
        may_start_prose
            || matches!(next, [b'{' | b'}' | b'[' | b']' | b')' | b',' | b':' | b'`' | b'<', ..])
    }

    /// Asks at each context from `mark` to `until`.
    fn walk(&mut self, round: &mut Round, mark: &Reading, until: Progress) {
        let scene = self.scene;
        let habits = &round.track.habits;
        let mut reading = mark.clone();
        let mut lookout = None;
        while reading.state.progress() < until && reading.bill.cost <= round.most {
            let pos = reading.state.pos;
            let step = match reading.state.inside {
                Inside::String(quote) if !round.is_far => {
                    let lookout = lookout.get_or_insert_with(|| {
                        let spare = round.most - reading.bill.cost - round.earliness(until.pos);
                        Lookout { wanted: Guesses::in_string(habits, spare), next: None }
                    });
                    let next = self.ask_in_string(round, &mut reading, quote, lookout);
                    let limit = next.min(until.pos);
                    grammar::pass_raw_text(scene.text, &mut reading.state, limit, drop);
                    if reading.state.pos > pos {
                        continue;
                    }
                    grammar::string_step(scene.text, &reading.state, quote, limit)
                }
                Inside::Nothing => {
                    self.ask(round, &GuessContext::new(&scene, &reading, habits), None);
                    grammar::step(scene.text, &reading.state)
                }
                _ => {
                    grammar::pass_raw_text(scene.text, &mut reading.state, until.pos, drop);
                    if reading.state.pos > pos {
                        continue;
                    }
                    grammar::step(scene.text, &reading.state)
                }
            };
            let Ok(next) = &step else { break };
            reading.take(&scene, next);
        }
    }

    /// Asks where `reading` stands, if anything may apply there. Returns the next place to look at.
    #[inline(always)]
    fn ask_in_string(
        &mut self,
        round: &mut Round,
        reading: &mut Reading,
        quote: Quote,
        lookout: &mut Lookout,
    ) -> usize {
        let scene = self.scene;
        let pos = reading.state.pos;
        let wanted = lookout.wanted;
        let find = |state: &State, from| guess::next_in_string(&scene, state, quote, wanted, from);
        let mut next = match lookout.next {
            Some(next) if next >= pos => next,
            _ => find(&reading.state, pos),
        };
        if next == pos {
            reading.count(scene.text);
            self.ask(round, &GuessContext::new(&scene, reading, &round.track.habits), None);
            next = pos + 1;
            // Most quotes end their string.
            if scene.text.get(pos) != Some(quote.closer().as_bytes()[0]) {
                next = find(&reading.state, next);
            }
        }
        let looked_from = lookout.next.unwrap_or(pos);
        self.budget.spend(work::look_in_string(next.saturating_sub(looked_from)));
        lookout.next = Some(next);
        next
    }

    /// Starts a branch for each stop and guess that applies at the context.
    /// `halt` is why the grammar has no move at the context, if so.
    fn ask(&mut self, round: &mut Round, context: &GuessContext, halt: Option<Halt>) {
        self.budget.spend(work::ASK);
        if !round.is_far
            && let Some(stop) = stop::propose(context, halt)
            && stop.bill.cost <= round.most
        {
            let mut stopped = self.frontier.branch(round.track, context.reading);
            stopped.head.bill = stop.bill;
            stopped.end = Wait::Tail(Tail::after_stop(stop.end));
            self.launch(round, stopped);
        }
        let guesses =
            if round.is_far { Guesses::about_brackets(context) } else { Guesses::at(context) };
        let cost = context.reading.bill.cost + round.earliness(context.pos);
        for guess in guesses {
            if cost + guess.floor(context.habits, context.pos) <= round.most {
                self.try_guess(round, context, guess);
            }
        }
    }

    fn try_guess(&mut self, round: &mut Round, context: &GuessContext, guess: &'static Guess) {
        let reading = context.reading;
        self.budget.spend(work::TRY_GUESS);
        let Some(proposal) = (guess.propose)(context) else { return };
        let site = Site { key: reading.key, depth: reading.state.nest.depth() };
        let used = context.habits.use_of(guess.rule, guess.price, site);
        self.budget.spend(work::weigh_proposal(proposal.span.len()));
        let distance = round.track.pos().saturating_sub(context.pos);
        let mut proposal = proposal.cue(distance > 1, Cue::Early);
        let bill = bill_after(reading.bill, guess.price.cost(used), &proposal, distance);
        let nests = matches!(proposal.effect, Effect::Open(_));
        if bill.cost > round.most || nests && site.depth >= self.limits.max_depth {
            return;
        }

        let mut branch = self.frontier.branch(round.track, reading);
        // The move borrows the proposal's text, which saves a copy.
        let written = std::mem::take(&mut proposal.text);
        let next = Move::repair(guess.rule, proposal.span.clone(), written, proposal.effect);
        branch.habits.add(guess.rule, guess.price, site, next.end);
        branch.head.bill = bill;
        branch.head.tally.has_inner_quotes |= guess.rule == Rule::InnerQuote;
        branch.head.tally.quote_open ^= proposal.pairs_quote;
        branch.head.take(&self.scene, &next);
        proposal.text = next.edit.map(|edit| edit.text).unwrap_or_default();

        let place = branch.head.place;
        let earlier = branch.trail;
        // The guess gets this index only if the branch is kept.
        branch.trail = Some(self.trail.len() as u32);
        if self.launch(round, branch) {
            let at = reading.state.clone();
            self.trail.push(TakenGuess { earlier, at, guess, used, proposal, place });
        }
    }

    /// Returns whether the branch was kept.
    #[inline]
    fn launch(&mut self, round: &mut Round, branch: Box<Track>) -> bool {
        let is_kept = self.resume_past(branch, round.must_reach);
        if is_kept {
            round.most = round.most.min(self.dearest_at(round.track.pos()));
        }
        is_kept
    }
}

/// Adds a guess that is made `distance` bytes before the fault. Cues never make it a gain.
#[inline(always)]
fn bill_after(mut bill: Bill, price: Cost, proposal: &Proposal, distance: usize) -> Bill {
    let cues: Cost = proposal.cues.iter().map(Cue::cost).sum();
    bill.cost += (price + cues).max(0);
    // Of equal guesses, the one nearest the fault is the likeliest.
    bill.charge(Toll::PerDoublingOfDistance, distance.max(1).ilog2() as Cost);
    bill
}
