//! The least-cost search, from fault to fault. Each reading runs until it needs a guess, and waits
//! there. The one furthest behind branches next, so rivals are compared on the same text.

mod approach;
mod expand;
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

/// Why a search ended with its winner.
#[derive(Clone, Copy, Debug)]
enum Reason {
    /// It has accounted for all the text, and nothing cheaper is left.
    Cheapest,
    /// It is the cheapest, and has long needed no guess.
    Calm,
    /// Its document has ended, and it has no rival.
    Alone,
    /// Only the older part of it is committed.
    TrailFull,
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

/// Reads on from `checkpoint`, past `fault`. The document has no guess after the checkpoint.
pub fn run(
    (text, limits): (Text, Limits),
    document: &mut Document,
    (mut checkpoint, fault): (State, usize),
    (tuning, budget, room): (&Tuning, &mut Budget, &mut Room),
) -> Result<Found, TooDeep> {
    budget.earn(fault);
    budget.start_fault();
    if budget.is_spent() {
        return Ok(Found::Nothing);
    }

    let guess_from = match budget.is_tight() {
        true => limits.guess_from.max(fault.saturating_sub(256)),
        false => limits.guess_from,
    };
    while guess_from > checkpoint.pos
        && let Ok(next) = &grammar::step(text, &checkpoint)
        && next.end < guess_from
        && !checkpoint.is_done()
    {
        checkpoint.pass(next);
    }

    let Room { frontier, trail, visits, guide, places } = room;
    trail.0.clear();
    visits.forget();
    let guide = guide.clone().filter(|_| document.anchor.is_some());
    let steering = guide.map(|guide| Steering::new(guide, std::mem::take(places)));
    let scene = Scene { text, style: &document.style, steering: steering.as_ref() };
    let may_go_back = limits.looks_far && !budget.is_tight();
    let origin = match document.anchor.as_mut().filter(|_| steering.is_some()) {
        Some(anchor) => anchor.approach(&scene, checkpoint, may_go_back),
        None => Reading::new(checkpoint),
    };
    let origin = Track::new(origin, document.habits);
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
    let (winner, reason) = search.run(origin);
    tuning.trace.inspect(|tell| tell(&search.trace(&winner, reason)));
    let until = search.commits_until(&winner, reason);
    frontier.clear();
    if let Some(steering) = steering {
        *places = steering.into_places();
    }
    if let Wait::TooDeep(at) = winner.end {
        return Err(TooDeep(at));
    }

    trail.commit((winner.trail, &winner.head.state), text, document, until);
    document.habits = winner.habits;
    document.habits.last = None;
    let found = match (winner.end, reason) {
        (Wait::Tail(Tail { stop: Some(end), .. }), _) => Found::Stop(end),
        (Wait::Tail(_), _) => Found::Reading,
        (_, Reason::Stranded) => Found::Nothing,
        _ => Found::Reading,
    };
    frontier.recycle(winner);
    Ok(found)
}

struct Search<'a> {
    scene: Scene<'a>,
    limits: Limits,
    /// The fault that it began with.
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
        let mut first = self.frontier.branch(&origin, &origin.head);
        (first.end, stranded.end) = (Wait::Stride, Wait::Stride);
        self.resume(first, 0);
        let (mut furthest, mut turns) = (0, 0);
        while let Some(mut track) = self.frontier.pop() {
            let (pos, cost) = (track.pos(), track.cost());
            if pos > furthest {
                (furthest, turns) = (pos, 0);
                self.budget.earn(pos);
                self.budget.start_fault();
            }
            self.beam = if self.budget.is_tight() { self.tuning.narrow } else { self.tuning.wide };
            let is_best = cost <= self.frontier.least_cost().min(self.to_beat());
            let most = self.dearest_at(pos);
            turns += usize::from(pos == furthest);
            if cost > most || turns > self.beam.width && !is_best {
                self.frontier.recycle(track);
                continue;
            }
            if let Some(reason) = self.decides(&track).filter(|_| is_best) {
                return (track, reason);
            }
            if self.budget.is_spent() {
                stranded = if is_best { track } else { stranded };
                break;
            }
            if matches!(track.end, Wait::Stride | Wait::Tail(_)) {
                self.resume(track, 0);
                continue;
            }
            if !matches!(track.end, Wait::Fault(Halt::Cut)) {
                track.head.count(self.scene.text);
            }
            self.expand(&track, most);
            if matches!(track.end, Wait::Unpaired | Wait::Misfit) {
                self.resume(track, 0);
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

    /// Why the search can end with `track`, if that is the cheapest reading and the furthest behind.
    #[inline]
    fn decides(&self, track: &Track) -> Option<Reason> {
        match track.end {
            Wait::Tail(_) => {
                (self.frontier.is_empty() && self.finished.is_none()).then_some(Reason::Alone)
            }
            _ if track.is_calm(self.fault) => Some(Reason::Calm),
            _ => (self.trail.0.len() > self.tuning.trail && track.pos() > self.fault + 2)
                .then_some(Reason::TrailFull),
        }
    }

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

    /// Runs `track` on, and files it if it comes to `must_reach` and may win. Returns whether so.
    fn resume(&mut self, mut track: Box<Track>, must_reach: usize) -> bool {
        let end = match track.end {
            Wait::Tail(tail) => self.follow_tail(&mut track, tail),
            _ => self.follow(&mut track),
        };
        track.end = end.unwrap_or(Wait::Stride);
        if end.is_none() || track.pos() < must_reach {
            self.frontier.recycle(track);
            return false;
        }
        match track.end {
            Wait::Closed => self.close(track),
            Wait::Tail(_) => self.file_tail(track),
            Wait::Paused | Wait::TooDeep(_) => self.finish(track),
            Wait::Fault(_) | Wait::Unpaired | Wait::Misfit | Wait::Stride => {
                self.park_if_new(track)
            }
        }
    }

    /// Weighs the text after the document. If that is dear, the close is a fault too.
    fn close(&mut self, track: Box<Track>) -> bool {
        let mut rest = self.frontier.branch(&track, &track.head);
        let tail = Tail::after_document(&self.scene, &mut rest.head, &track.habits);
        let end = self.follow_tail(&mut rest, tail);
        let is_dear = end.is_none() || rest.cost() > track.cost();
        let is_kept = match end {
            Some(end) => {
                rest.end = end;
                self.file_tail(rest)
            }
            None => {
                self.frontier.recycle(rest);
                false
            }
        };
        if is_dear {
            return self.park_if_new(track) | is_kept;
        }
        self.frontier.recycle(track);
        is_kept
    }

    fn file_tail(&mut self, track: Box<Track>) -> bool {
        match track.end {
            Wait::Tail(tail)
                if !tail.is_final(self.scene.text) && tail.pos < self.limits.evidence_until =>
            {
                self.park(track)
            }
            _ => self.finish(track),
        }
    }

    #[inline]
    fn park_if_new(&mut self, track: Box<Track>) -> bool {
        if self.visit(&track.head, &track.habits) {
            return self.park(track);
        }
        self.frontier.recycle(track);
        false
    }

    #[inline]
    fn park(&mut self, track: Box<Track>) -> bool {
        if track.cost() > self.dearest_at(track.pos()) {
            self.frontier.recycle(track);
            return false;
        }
        let is_calm = track.is_calm(self.fault);
        self.frontier.push(track, is_calm, self.beam.width);
        true
    }

    fn finish(&mut self, track: Box<Track>) -> bool {
        let is_better = |other: &Option<Box<Track>>| {
            other.as_ref().is_none_or(|other| track.rank() < other.rank())
        };
        let second = match (is_better(&self.finished), is_better(&self.runner_up)) {
            (true, _) => self.finished.replace(track),
            (false, true) => Some(track),
            (false, false) => {
                self.frontier.recycle(track);
                return false;
            }
        };
        if let Some(third) = std::mem::replace(&mut self.runner_up, second) {
            self.frontier.recycle(third);
        }
        true
    }

    /// The most that a reading may cost and still beat the finished one. A trace wants the runner-up too.
    #[inline]
    fn to_beat(&self) -> Cost {
        let rival = if self.tuning.trace.is_some() { &self.runner_up } else { &self.finished };
        rival.as_ref().map_or(Cost::MAX, |rival| rival.cost() - 1)
    }

    #[inline]
    fn dearest_at(&self, pos: usize) -> Cost {
        self.to_beat().min(self.frontier.dearest_at(pos, &self.beam))
    }
}
