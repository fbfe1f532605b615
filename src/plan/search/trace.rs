//! Tells a developer how a search ended.

use std::fmt::Write;

use super::track::Track;
use super::trail::TakenGuess;
use super::{Reason, Search};

impl Search<'_> {
    #[cold]
    pub(super) fn trace(&self, winner: &Track, reason: Reason) -> String {
        let finished = self.finished.iter().chain(&self.runner_up).map(|track| &**track);
        let runner_up = finished.chain(self.frontier.tracks()).min_by_key(|track| track.rank());
        let mut trace = format!("fault at byte {}: {reason:?}\n", self.fault);
        for (role, track) in [("winner", Some(winner)), ("runner-up", runner_up)] {
            if let Some(track) = track {
                // Writing to a string cannot fail.
                let _ = self.describe(role, track, &mut trace);
            }
        }
        trace
    }

    fn describe(&self, role: &str, track: &Track, trace: &mut String) -> std::fmt::Result {
        writeln!(trace, "  {role}: cost {} at byte {}", track.cost(), track.pos())?;
        for TakenGuess { guess, used, proposal, .. } in self.trail.guesses(track.trail) {
            let price = guess.price;
            write!(trace, "    {:?} {price:?} {used:?} {}", proposal.span, price.cost(*used))?;
            for cue in proposal.cues.iter() {
                write!(trace, ", {cue:?} {}", cue.cost())?;
            }
            writeln!(trace)?;
        }
        for toll in track.head.bill.tolls() {
            writeln!(trace, "    toll {toll:?} {} each", toll.cost())?;
        }
        Ok(())
    }
}
