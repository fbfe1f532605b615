//! The least-cost search, from fault to fault. Each reading runs until it needs a guess, and waits
//! there. The one furthest behind branches next, so rivals are compared on the same text.

mod approach;
mod expand;
mod filing;
mod frontier;
mod trace;
mod track;
mod trail;
mod visits;

use std::sync::Arc;

use super::TooDeep;
use super::budget::Budget;
use super::document::Document;
use super::guide::{Guide, Places, Steering};
use super::reading::{Reading, Scene};
use super::tail::Tail;
use super::tuning::{Beam, Tuning};
use super::weights::Cost;
use crate::grammar::{self, Halt, State};
use crate::text::Text;
pub use approach::Anchor;
use frontier::Frontier;
use track::{STRIDE, Track, Wait};
use trail::Trail;
use visits::Visits;

/// When work is short, no guess is made further before the fault than this.
const TIGHT_REACH: usize = 256;
/// A full trail is committed only once a reading is more than so many bytes past the fault.
const LEAST_PROGRESS: usize = 2;

/// One search: to read on from `checkpoint`, past `fault`.
pub struct Task<'a> {
    pub text: Text<'a>,
    pub limits: Limits,
    /// The document has no guess after this state.
    pub checkpoint: State,
    pub fault: usize,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// No guess is made before here.
    guess_from: usize,
    /// Nothing is committed far past here.
    pause: usize,
    /// Readings go on a little further, so that what is committed at a pause has been borne out.
    evidence_until: usize,
    max_depth: usize,
    /// The fault may come from a bracket at any distance.
    pub looks_far: bool,
}

impl Limits {
    pub fn new(text: Text, guess_from: usize, pause: usize, max_depth: usize) -> Self {
        let evidence_until = pause + STRIDE.min(text.len().saturating_sub(pause) / 4);
        Self { guess_from, pause, evidence_until, max_depth, looks_far: false }
    }
}

pub enum Found {
    /// The document now stands after the fault, or at its end.
    Reading,
    /// The document stops unclosed at this position.
    Stop(usize),
    /// The budget is spent or no reading survived. The document stands at the furthest one.
    Nothing,
}

impl Found {
    fn of(winner: &Track, reason: Reason) -> Self {
        match (winner.end, reason) {
            (Wait::Tail(Tail { stop: Some(end), .. }), _) => Self::Stop(end),
            (Wait::Tail(_), _) => Self::Reading,
            (_, Reason::Stranded) => Self::Nothing,
            _ => Self::Reading,
        }
    }
}

/// Why a search ended with its winner.
#[derive(Clone, Copy, Debug)]
enum Reason {
    /// The winner has accounted for all the text, and nothing cheaper is left.
    Cheapest,
    /// The winner is the cheapest, and has long needed no guess.
    Calm,
    /// The winner's document has ended, and it has no rival.
    Alone,
    /// Too many guesses are held, so the older part of the winner is committed.
    TrailFull,
    /// No reading got through, and the winner only came furthest.
    Stranded,
}

/// The memory that one search leaves to the next.
pub struct Room {
    frontier: Frontier,
    trail: Trail,
    visits: Visits,
    guide: Option<Arc<Guide>>,
    places: Places,
}

impl Room {
    pub fn new(guide: Option<Arc<Guide>>) -> Box<Self> {
        Box::new(Self {
            frontier: Frontier::default(),
            trail: Trail::default(),
            visits: Visits::new(),
            guide,
            places: Places::default(),
        })
    }
}

/// Runs the search, and takes `document` along the reading that wins.
pub fn run(
    Task { text, limits, mut checkpoint, fault }: Task,
    document: &mut Document,
    tuning: &Tuning,
    budget: &mut Budget,
    room: &mut Room,
) -> Result<Found, TooDeep> {
    budget.earn(fault);
    budget.start_fault();
    if budget.is_spent() {
        return Ok(Found::Nothing);
    }
    let earliest = if budget.is_tight() { fault.saturating_sub(TIGHT_REACH) } else { 0 };
    pass_until(text, &mut checkpoint, limits.guess_from.max(earliest));

    let Room { frontier, trail, visits, guide, places } = room;
    trail.clear();
    visits.forget();
    let steering = match guide {
        Some(guide) if document.anchor.is_some() => {
            Some(Steering::new(Arc::clone(guide), std::mem::take(places)))
        }
        _ => None,
    };
    let scene = Scene { text, style: &document.style, steering: steering.as_ref() };
    let may_go_back = limits.looks_far && !budget.is_tight();
    let origin = match &mut document.anchor {
        Some(anchor) if steering.is_some() => anchor.approach(&scene, checkpoint, may_go_back),
        _ => Reading::new(checkpoint),
    };
    let mut search = Search {
        scene,
        limits,
        fault,
        tuning,
        beam: tuning.wide,
        budget,
        frontier,
        trail,
        visits,
        finished: None,
        runner_up: None,
    };
    let (winner, reason) = search.run(Track::new(origin, document.habits));
    if let Some(tell) = tuning.trace {
        tell(&search.trace(&winner, reason));
    }
    let until = search.commits_until(&winner, reason);
    frontier.clear();
    if let Some(steering) = steering {
        *places = steering.into_places();
    }
    if let Wait::TooDeep(at) = winner.end {
        return Err(TooDeep(at));
    }

    trail.commit(&winner, text, document, until);
    let found = Found::of(&winner, reason);
    frontier.recycle(winner);
    Ok(found)
}

/// Takes the moves that end before `pos`.
#[inline]
fn pass_until(text: Text, state: &mut State, pos: usize) {
    while pos > state.pos
        && let Ok(next) = &grammar::step(text, state)
        && next.end < pos
        && !state.is_done()
    {
        state.pass(next);
    }
}

struct Search<'a> {
    scene: Scene<'a>,
    limits: Limits,
    /// The fault that the search began with.
    fault: usize,
    tuning: &'a Tuning,
    beam: Beam,
    budget: &'a mut Budget,
    frontier: &'a mut Frontier,
    trail: &'a mut Trail,
    visits: &'a mut Visits,
    /// The cheapest reading that has accounted for all the text that concerns it.
    finished: Option<Box<Track>>,
    runner_up: Option<Box<Track>>,
}

impl Search<'_> {
    fn run(&mut self, origin: Track) -> (Box<Track>, Reason) {
        // The cheapest reading that has come to a fault, and so far the furthest.
        let mut stranded = self.frontier.branch(&origin, &origin.head);
        let first = self.frontier.branch(&origin, &origin.head);
        self.resume(first);
        let mut furthest = 0;
        let mut turns_at_furthest = 0;
        while let Some(mut track) = self.frontier.pop() {
            let pos = track.pos();
            let cost = track.cost();
            if pos > furthest {
                furthest = pos;
                turns_at_furthest = 0;
                self.budget.earn(pos);
                self.budget.start_fault();
            }
            self.beam = if self.budget.is_tight() { self.tuning.narrow } else { self.tuning.wide };
            let is_best = cost <= self.frontier.least_cost().min(self.to_beat());
            let most = self.dearest_at(pos);
            turns_at_furthest += usize::from(pos == furthest);
            let is_crowded_out = turns_at_furthest > self.beam.width && !is_best;
            if cost > most || is_crowded_out {
                self.frontier.recycle(track);
                continue;
            }
            if is_best && let Some(reason) = self.decides(&track) {
                return (track, reason);
            }
            if self.budget.is_spent() {
                if is_best {
                    stranded = track;
                }
                break;
            }
            if matches!(track.end, Wait::Stride | Wait::Tail(_)) {
                self.resume(track);
                continue;
            }
            if !matches!(track.end, Wait::Fault(Halt::Cut)) {
                track.head.count(self.scene.text);
            }
            self.expand(&track, most);
            // A reading that only waits at a doubt may also go on as it is.
            if matches!(track.end, Wait::Unpaired | Wait::Misfit) {
                self.resume(track);
                continue;
            }
            let is_further = is_best && pos > stranded.pos();
            let spare = if is_further { std::mem::replace(&mut stranded, track) } else { track };
            self.frontier.recycle(spare);
        }
        match self.finished.take() {
            Some(finished) => {
                self.frontier.recycle(stranded);
                (finished, Reason::Cheapest)
            }
            None => (stranded, Reason::Stranded),
        }
    }

    /// Why the search can end with `track`, if that is the cheapest reading and the furthest
    /// behind.
    #[inline]
    fn decides(&self, track: &Track) -> Option<Reason> {
        if matches!(track.end, Wait::Tail(_)) {
            let is_alone = self.frontier.is_empty() && self.finished.is_none();
            return is_alone.then_some(Reason::Alone);
        }
        if track.is_calm(self.fault) {
            return Some(Reason::Calm);
        }
        let is_full = self.trail.len() > self.tuning.trail;
        (is_full && track.pos() > self.fault + LEAST_PROGRESS).then_some(Reason::TrailFull)
    }

    /// How far the document follows the winner.
    fn commits_until(&self, winner: &Track, reason: Reason) -> usize {
        match (reason, winner.end) {
            (Reason::Calm, _) => winner.troubled_until(self.fault) + 1,
            // Where rivals have long differed, the winner's older half has the most evidence.
            (Reason::TrailFull, _) => {
                let paths = self.frontier.tracks().chain([winner]).map(|track| track.trail);
                // The next search starts afresh, so it needs some text before its first fault.
                let shared =
                    self.trail.shared_until(paths).min(winner.pos().saturating_sub(STRIDE));
                shared.max(self.fault.midpoint(winner.pos())) + 1
            }
            (_, Wait::Paused) => self.limits.pause,
            _ => usize::MAX,
        }
    }

    /// The most that a reading may cost and still beat the finished one. A trace wants the
    /// runner-up too.
    #[inline]
    fn to_beat(&self) -> Cost {
        let rival = if self.tuning.trace.is_some() { &self.runner_up } else { &self.finished };
        rival.as_ref().map_or(Cost::MAX, |rival| rival.cost() - 1)
    }

    /// The most that a reading at `pos` may cost and still be kept.
    #[inline]
    fn dearest_at(&self, pos: usize) -> Cost {
        self.to_beat().min(self.frontier.dearest_at(pos, &self.beam))
    }
}
