//! The ways round one fault: a stop or a guess, at the fault first and then further and further back.

use super::Search;
use super::track::{Track, Wait};
use super::trail::Step;
use crate::grammar::{self, Effect, Halt, Inside, Move, State};
use crate::plan::guess::{self, Guess, GuessContext, Guesses};
use crate::plan::habits::Site;
use crate::plan::reading::Reading;
use crate::plan::tail::Tail;
use crate::plan::weights::{Cost, Cue, Toll};
use crate::plan::{cues, stop};
use crate::rule::Rule;

/// A guess within this many marks of the fault may lead to another before it.
const NEAR: usize = 3;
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

impl Search<'_> {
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
        let near = marks.len().checked_sub(NEAR).map_or(0, |index| marks[index].state.pos);
        let mut until = track.head.state.progress();
        for (age, mark) in marks.iter().rev().enumerate() {
            if self.frontier.least_cost_past(track.pos()) <= track.cost() + self.beam.enough {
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
        let rest = self.scene.text.after(track.pos());
        let next = cues::skip_space(rest);
        !matches!(track.end, Wait::Fault(Halt::Wrong))
            || track.head.state.expect.wants_key()
            || rest.starts_with(b"\n") && !cues::starts_value(next)
            || matches!(next, [b'{' | b'}' | b'[' | b']' | b')' | b',' | b':' | b'`' | b'<', ..])
    }

    /// Asks at each context from `mark` to `until`.
    fn walk(&mut self, round: &mut Round, mark: &Reading, until: (usize, usize)) {
        let (scene, habits, mut reading) = (self.scene, &round.track.habits, mark.clone());
        let (mut next_spot, mut wanted) = (None, None);
        while reading.state.progress() < until && reading.bill.cost <= round.most {
            let (pos, spare) = (
                reading.state.pos,
                round.most - reading.bill.cost - self.earliness(round, until.0),
            );
            let step = match reading.state.inside {
                Inside::String(quote) if !round.is_far => {
                    let wanted = *wanted.get_or_insert_with(|| Guesses::in_string(habits, spare));
                    let find = |state: &State, from| {
                        guess::next_in_string(&scene, state, quote, wanted, from)
                    };
                    let mut next = next_spot
                        .filter(|&next| next >= pos)
                        .unwrap_or_else(|| find(&reading.state, pos));
                    if next == pos {
                        reading.count(scene.text);
                        self.ask(round, &GuessContext::new(&scene, &reading, habits), None);
                        next = pos + 1;
                        // Most quotes end their string.
                        if scene.text.get(pos) != Some(quote.closer().as_bytes()[0]) {
                            next = find(&reading.state, next);
                        }
                    }
                    self.budget.spend(8 + (next - next_spot.unwrap_or(pos).min(next)) / 2);
                    next_spot = Some(next);
                    grammar::pass_raw_text(scene.text, &mut reading.state, next.min(until.0), drop);
                    if reading.state.pos > pos {
                        continue;
                    }
                    grammar::string_step(scene.text, &reading.state, quote, next.min(until.0))
                }
                Inside::Nothing => {
                    self.ask(round, &GuessContext::new(&scene, &reading, habits), None);
                    grammar::step(scene.text, &reading.state)
                }
                _ => {
                    grammar::pass_raw_text(scene.text, &mut reading.state, until.0, drop);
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

    /// `halt` is why the grammar has no move at the context, if so.
    fn ask(&mut self, round: &mut Round, context: &GuessContext, halt: Option<Halt>) {
        self.budget.spend(24);
        if !round.is_far
            && let Some((end, bill)) = stop::propose(context, halt)
            && bill.cost <= round.most
        {
            let mut stopped = self.frontier.branch(round.track, context.reading);
            (stopped.head.bill, stopped.end) = (bill, Wait::Tail(Tail::after_stop(end)));
            self.launch(round, stopped);
        }
        let guesses =
            if round.is_far { Guesses::about_brackets(context) } else { Guesses::at(context) };
        let cost = context.reading.bill.cost + self.earliness(round, context.pos);
        for guess in guesses {
            if cost + guess.floor(context.habits, context.pos) <= round.most {
                self.try_guess(round, context, guess);
            }
        }
    }

    /// What a guess at `pos` pays for being before the fault.
    #[inline]
    fn earliness(&self, round: &Round, pos: usize) -> Cost {
        Cost::from(pos + 1 < round.track.pos()) * Cue::Early.cost()
    }

    fn try_guess(&mut self, round: &mut Round, context: &GuessContext, guess: &'static Guess) {
        let reading = context.reading;
        self.budget.spend(10);
        let Some(proposal) = (guess.propose)(context) else { return };
        let site = Site { key: reading.key, depth: reading.state.nest.depth() };
        let used = context.habits.use_of(guess.rule, guess.price, site);
        let price = guess.price.cost(used);
        self.budget.spend(proposal.span.len() * 3);
        // Of equal guesses, the one nearest the fault is the likeliest.
        let distance = round.track.pos().saturating_sub(context.pos);
        let mut proposal = proposal.cue(distance > 1, Cue::Early);
        let cues: Cost = proposal.cues.iter().map(Cue::cost).sum();
        let mut bill = reading.bill;
        bill.cost += (price + cues).max(0);
        bill.charge(Toll::PerDoublingOfDistance, distance.max(1).ilog2() as Cost);
        let nests = matches!(proposal.effect, Effect::Open(_));
        if bill.cost > round.most || nests && site.depth >= self.limits.max_depth {
            return;
        }

        let mut branch = self.frontier.branch(round.track, reading);
        let written = std::mem::take(&mut proposal.text);
        let next = Move::repair(guess.rule, proposal.span.clone(), written, proposal.effect);
        branch.habits.add(guess.rule, guess.price, site, next.end);
        branch.head.bill = bill;
        branch.head.tally.has_inner_quotes |= guess.rule == Rule::InnerQuote;
        branch.head.tally.quote_open ^= proposal.pairs_quote;
        branch.head.take(&self.scene, &next);
        proposal.text = next.edit.map(|edit| edit.text).unwrap_or_default();

        let place = branch.head.place;
        let (index, earlier) = (self.trail.0.len(), branch.trail);
        (branch.trail, branch.end) = (Some(index as u32), Wait::Stride);
        if self.launch(round, branch) {
            self.trail.0.push(Step {
                earlier,
                at: reading.state.clone(),
                guess,
                used,
                proposal,
                place,
            });
        }
    }

    /// Returns whether the branch was kept.
    #[inline]
    fn launch(&mut self, round: &mut Round, branch: Box<Track>) -> bool {
        let is_kept = self.resume(branch, round.must_reach);
        if is_kept {
            round.most = round.most.min(self.dearest_at(round.track.pos()));
        }
        is_kept
    }
}
