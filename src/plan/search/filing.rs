//! Where a reading goes once it has run: to wait its turn, among the finished, or back to the
//! spares.
//!
//! A `bool` that is returned here says whether the reading was kept.

use super::Search;
use super::track::{Track, Wait};
use crate::plan::tail::Tail;

impl Search<'_> {
    /// Runs `track` on, and files it if it may win.
    #[inline]
    pub(super) fn resume(&mut self, track: Box<Track>) {
        self.resume_past(track, 0);
    }

    /// Runs `track` on, and files it if it comes to `must_reach` and may win.
    pub(super) fn resume_past(&mut self, mut track: Box<Track>, must_reach: usize) -> bool {
        let end = match track.end {
            Wait::Tail(tail) => self.follow_tail(&mut track, tail),
            _ => self.follow(&mut track),
        };
        track.end = end.unwrap_or(Wait::Stride);
        if end.is_none() || track.pos() < must_reach {
            return self.discard(track);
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
            None => self.discard(rest),
        };
        if is_dear {
            return self.park_if_new(track) | is_kept;
        }
        self.frontier.recycle(track);
        is_kept
    }

    fn file_tail(&mut self, track: Box<Track>) -> bool {
        let has_more_to_weigh = matches!(track.end, Wait::Tail(tail)
            if !tail.is_final(self.scene.text) && tail.pos < self.limits.evidence_until);
        if has_more_to_weigh { self.park(track) } else { self.finish(track) }
    }

    #[inline]
    fn park_if_new(&mut self, track: Box<Track>) -> bool {
        if self.visit(&track.head, &track.habits) { self.park(track) } else { self.discard(track) }
    }

    #[inline]
    fn park(&mut self, track: Box<Track>) -> bool {
        if track.cost() > self.dearest_at(track.pos()) {
            return self.discard(track);
        }
        let is_calm = track.is_calm(self.fault);
        self.frontier.push(track, is_calm, self.beam.width);
        true
    }

    fn finish(&mut self, track: Box<Track>) -> bool {
        let is_better = |other: &Option<Box<Track>>| {
            other.as_ref().is_none_or(|other| track.rank() < other.rank())
        };
        let second = if is_better(&self.finished) {
            self.finished.replace(track)
        } else if is_better(&self.runner_up) {
            Some(track)
        } else {
            return self.discard(track);
        };
        if let Some(third) = std::mem::replace(&mut self.runner_up, second) {
            self.frontier.recycle(third);
        }
        true
    }

    #[inline]
    fn discard(&mut self, track: Box<Track>) -> bool {
        self.frontier.recycle(track);
        false
    }
}
