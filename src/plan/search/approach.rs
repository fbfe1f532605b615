//! Finds where in the guide a search starts, since the stretches between searches are read without
//! it.

use crate::grammar::{self, State};
use crate::plan::guide::Place;
use crate::plan::reading::{Reading, Scene};
use crate::plan::turn::{Turn, ValueKind};
use crate::plan::weights::Bill;

/// A search starts at least so far before a misfit.
const BEFORE_MISFIT: usize = 256;
/// A search goes back at most so far for a misfit.
const FURTHEST_MISFIT: usize = 64 << 10;

/// A state with a known place, from which the grammar alone leads to the next search.
pub struct Anchor {
    pub state: State,
    /// `None` at the start of the document.
    pub place: Option<Place>,
}

impl Anchor {
    /// The reading that a search starts with: the one at `checkpoint` or, if it `may_go_back`, one
    /// before the first misfit on the way. The anchor moves there.
    pub(super) fn approach(
        &mut self,
        scene: &Scene,
        checkpoint: State,
        may_go_back: bool,
    ) -> Reading {
        let mut reading = Reading::new(self.state.clone());
        reading.place = self.place.unwrap_or_else(|| self.first_place(scene));
        let mut older = reading.clone();
        let mut newer = reading.clone();
        let mut origin = loop {
            grammar::pass_raw_text(scene.text, &mut reading.state, checkpoint.pos, drop);
            let is_before = reading.state.progress() < checkpoint.progress();
            let next = match grammar::step(scene.text, &reading.state) {
                Ok(next) if is_before && next.end <= checkpoint.pos => next,
                _ => {
                    reading.state = checkpoint;
                    break reading;
                }
            };
            if reading.state.pos >= newer.state.pos + BEFORE_MISFIT {
                older = std::mem::replace(&mut newer, reading.clone());
            }
            reading.take(scene, &next);
            let is_near = checkpoint.pos - next.end < FURTHEST_MISFIT;
            if std::mem::take(&mut reading.has_misfit) && may_go_back && is_near {
                break older;
            }
        };
        self.state = origin.state.clone();
        self.place = Some(origin.place);
        origin.bill = Bill::default();
        origin
    }

    /// A document that has lost its first opener starts inside that.
    fn first_place(&self, scene: &Scene) -> Place {
        match scene.steering {
            Some(steering) if self.state.nest.has_keys() => {
                let (place, _) = steering.take(Place::START, Turn::Starts(ValueKind::Object));
                place
            }
            _ => Place::START,
        }
    }
}
