//! The readings that wait their turn in a search: the furthest behind first, then the best
//! ranked, then the one that came first.

use super::track::{Rank, STRIDE, Track};
use crate::plan::reading::Reading;
use crate::plan::tuning::Beam;
use crate::plan::weights::Cost;

// Tracks are large and change places often, so each stays in its box.
#[allow(clippy::vec_box)]
#[derive(Default)]
pub struct Frontier {
    /// Sorted with the next last. There are few, so this beats a heap.
    waiting: Vec<Waiting>,
    /// Tracks that are no longer needed, kept for their memory.
    spare: Vec<Box<Track>>,
}

struct Waiting {
    order: Order,
    is_calm: bool,
    track: Box<Track>,
}

/// The least goes next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Order {
    pos: usize,
    rank: Rank,
}

impl Frontier {
    /// Past `width` readings, the worst ranked is dropped.
    #[inline]
    pub fn push(&mut self, track: Box<Track>, is_calm: bool, width: usize) {
        let order = Order { pos: track.pos(), rank: track.rank() };
        let last_after = self.waiting.iter().rposition(|other| other.order > order);
        let index = last_after.map_or(0, |index| index + 1);
        self.waiting.insert(index, Waiting { order, is_calm, track });
        while self.waiting.len() > width {
            let dearest =
                (0..self.waiting.len()).max_by_key(|&index| self.waiting[index].order.rank);
            let dropped = self.waiting.remove(dearest.unwrap_or_default());
            self.spare.push(dropped.track);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Box<Track>> {
        self.waiting.pop().map(|waiting| waiting.track)
    }

    pub fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.waiting.iter().map(|waiting| &*waiting.track)
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    #[inline]
    pub fn least_cost(&self) -> Cost {
        self.waiting.iter().map(|waiting| waiting.order.rank.cost).min().unwrap_or(Cost::MAX)
    }

    #[inline]
    pub fn least_cost_past(&self, pos: usize) -> Cost {
        let ahead = self.waiting.iter().take_while(|waiting| waiting.order.pos > pos);
        ahead.map(|waiting| waiting.order.rank.cost).min().unwrap_or(Cost::MAX)
    }

    /// The most that a reading at `pos` may cost beside the rivals that have come as far. The
    /// further ahead a rival is, the more of the text has borne it out.
    #[inline]
    pub fn dearest_at(&self, pos: usize, beam: &Beam) -> Cost {
        let mut dearest = Cost::MAX;
        for rival in &self.waiting {
            let Some(lead) = rival.order.pos.checked_sub(pos) else { break };
            let lead = lead.min(STRIDE) as Cost;
            let slack = if rival.is_calm && lead > 0 {
                0
            } else {
                beam.far_slack.max(beam.level_slack - lead * beam.waning)
            };
            dearest = dearest.min(rival.order.rank.cost + slack);
        }
        dearest
    }

    #[inline]
    pub fn branch(&mut self, parent: &Track, reading: &Reading) -> Box<Track> {
        let fresh = || Box::new(Track::new(reading.clone(), parent.habits));
        let mut track = self.spare.pop().unwrap_or_else(fresh);
        track.branch(parent, reading);
        track
    }

    #[inline]
    pub fn recycle(&mut self, track: Box<Track>) {
        self.spare.push(track);
    }

    pub fn clear(&mut self) {
        self.spare.extend(self.waiting.drain(..).map(|waiting| waiting.track));
    }
}
