//! Tells a developer how a search ended.

use std::fmt::Write;

use super::track::Track;
use super::{Reason, Search};

impl Search<'_> {
    #[cold]
    pub(super) fn trace(&self, winner: &Track, reason: Reason) -> String {
        let finished = self.finished.iter().chain(&self.runner_up).map(|track| &**track);
        let runner_up = finished.chain(self.frontier.tracks()).min_by_key(|track| track.rank());
        let mut trace = format!("fault at byte {}: {reason:?}\n", self.fault);
        for (role, track) in [("winner", Some(winner)), ("runner-up", runner_up)] {
            // Writing to a string cannot fail.
            let _ = track.map(|track| self.describe(role, track, &mut trace));
        }
        trace
    }

    fn describe(&self, role: &str, track: &Track, trace: &mut String) -> std::fmt::Result {
        writeln!(trace, "  {role}: cost {} at byte {}", track.cost(), track.pos())?;
        for index in Vec::from_iter(self.trail.path(track.trail)).into_iter().rev() {
            let step = &self.trail.0[index];
            let (price, span) = (step.guess.price, &step.proposal.span);
            write!(trace, "    {span:?} {price:?} {:?} {}", step.used, price.cost(step.used))?;
            for cue in step.proposal.cues.iter() {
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
