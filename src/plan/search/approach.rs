//! Finds where in the guide a search starts, since the stretches between searches are read without it.

use crate::grammar::{self, State};
use crate::plan::guide::Place;
use crate::plan::reading::{Reading, Scene};
use crate::plan::turn::{Turn, ValueKind};
use crate::plan::weights::Bill;

/// A search starts at least so far before a misfit, and goes back at most so far for one.
const BEFORE_MISFIT: usize = 256;
const FURTHEST_MISFIT: usize = 64 << 10;

/// A state with a known place, from which the grammar alone leads to the next search.
pub struct Anchor {
    pub state: State,
    /// `None` at the start of the document.
    pub place: Option<Place>,
}

impl Anchor {
    /// The reading at `checkpoint`. If it `may_go_back`, then the one before the first misfit on the way.
    pub(super) fn approach(
        &mut self,
        scene: &Scene,
        checkpoint: State,
        may_go_back: bool,
    ) -> Reading {
        let mut reading = Reading::new(self.state.clone());
        reading.place = self.place.unwrap_or_else(|| self.first_place(scene));
        let mut passed = [reading.clone(), reading.clone()];
        let mut origin = loop {
            grammar::pass_raw_text(scene.text, &mut reading.state, checkpoint.pos, drop);
            let next = grammar::step(scene.text, &reading.state).ok();
            let is_before = reading.state.progress() < checkpoint.progress();
            let Some(next) = next.filter(|next| is_before && next.end <= checkpoint.pos) else {
                reading.state = checkpoint;
                break reading;
            };
            if reading.state.pos >= passed[1].state.pos + BEFORE_MISFIT {
                passed[0] = std::mem::replace(&mut passed[1], reading.clone());
            }
            reading.take(scene, &next);
            let is_near = checkpoint.pos - next.end < FURTHEST_MISFIT;
            if std::mem::take(&mut reading.has_misfit) && may_go_back && is_near {
                break passed[0].clone();
            }
        };
        (self.state, self.place) = (origin.state.clone(), Some(origin.place));
        origin.bill = Bill::default();
        origin
    }

    /// A document that has lost its first opener starts inside that.
    fn first_place(&self, scene: &Scene) -> Place {
        let steering = scene.steering.filter(|_| self.state.nest.has_keys());
        steering.map_or(Place::START, |steering| {
            steering.take(Place::START, Turn::Starts(ValueKind::Object)).0
        })
    }
}
