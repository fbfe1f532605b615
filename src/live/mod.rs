//! Shows a value while it arrives.
//!
//! `seek` finds where a value starts, `reader` turns it into a growing prefix of strict JSON, and
//! `narrator` tells that prefix as events. All of it is provisional: at the end the whole input is
//! repaired as usual, and `revise` tells the difference.

mod event;
mod narrator;
mod path;
mod reader;
mod received;
#[cfg(feature = "calls")]
mod response;
mod revise;
mod seek;

pub use event::Event;

use crate::gate::{Input, Options};
use crate::outcome::{Error, Outcome, Verdict};
use crate::plan::Planner;
use crate::text::Slice;
use event::Listener;
use narrator::Narrator;
use reader::Reader;
use received::Received;
use revise::View;
use seek::Seeker;

/// How many bytes all revisions together may walk. Each walks the whole value, and once they have
/// spent their budget the display waits.
const REVISION_ALLOWANCE: usize = 1 << 20;
/// What each byte of input adds to that budget.
const REVISION_PER_BYTE: usize = 8;

/// A value that can be shown while it arrives, behind prose and fences and through repairs.
///
/// Each chunk costs time in proportion to its own size. What is shown is for display: act only on
/// `finish(..)?.gate()?`.
///
/// ```
/// let (mut live, mut story) = (jmend::Live::new(jmend::Options::new()), String::new());
/// for chunk in ["Sure:\n```json\n{'story': 'Once up", "on a time', 'pages': 1"] {
///     live.feed(chunk, |event| {
///         if let jmend::Event::Append { path: "/story", text, .. } = event {
///             story += text;
///         }
///     })?;
/// }
/// assert_eq!(story, "Once upon a time");
/// // The number may still grow, so it is not shown yet.
/// assert_eq!(live.snapshot().unwrap(), r#"{"story": "Once upon a time"}"#);
/// assert!(live.finish(|_| {})?.gate().is_err());
/// # Ok::<(), jmend::Error>(())
/// ```
pub struct Live {
    options: Options,
    received: Received,
    planner: Planner,
    seeker: Seeker,
    /// Reads the value being shown. A later value may take its place.
    reader: Option<Reader>,
    narrator: Narrator,
    /// The prefix of strict JSON that the events have told.
    shown: String,
    /// How much of their budget the revisions have spent.
    revised_bytes: usize,
    #[cfg(feature = "calls")]
    response: Option<Box<response::Followed>>,
}

impl std::fmt::Debug for Live {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Live").finish_non_exhaustive()
    }
}

impl Live {
    /// A live value that has seen no input.
    pub fn new(options: Options) -> Self {
        Self {
            received: Received::default(),
            planner: options.syntax().planner(),
            seeker: Seeker::new(),
            reader: None,
            narrator: Narrator::default(),
            shown: String::new(),
            revised_bytes: 0,
            #[cfg(feature = "calls")]
            response: None,
            options,
        }
    }

    /// Takes the next chunk, which may end anywhere, and shows its events to `on_event`.
    ///
    /// Once a response has been fed, this takes more of that. Fails if the input passes
    /// [`Options::max_bytes`], and so does each later call.
    pub fn feed(
        &mut self,
        chunk: &(impl AsRef<[u8]> + ?Sized),
        mut on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        #[cfg(feature = "calls")]
        if self.response.is_some() {
            return self.feed_response(chunk, on_event);
        }
        self.take(chunk.as_ref(), &mut on_event)
    }

    /// The value that the events so far add up to, as strict JSON. This copies all of it.
    pub fn snapshot(&self) -> Option<String> {
        (!self.shown.is_empty()).then(|| self.narrator.closed(&self.shown))
    }

    /// Ends the input, shows the last events, and gives what [`Options::repair`] gives for it all.
    pub fn finish(mut self, on_event: impl FnMut(Event)) -> Result<Outcome<'static>, Error> {
        #[cfg(feature = "calls")]
        if let Some(response) = self.take_response()? {
            return self.end_with(&response, on_event).map(Outcome::into_owned);
        }
        let input = std::mem::take(&mut self.received).into_bytes(self.options.held_limit())?;
        self.end_with(&input, on_event).map(Outcome::into_owned)
    }

    /// Like [`finish`](Self::finish), where what was fed is the start of `whole`, or of the text of
    /// that response. A response's end is heeded, and its lone call may be the value.
    pub fn end_with<'a>(
        mut self,
        whole: impl Into<Input<'a>>,
        mut on_event: impl FnMut(Event),
    ) -> Result<Outcome<'a>, Error> {
        let result = self.options.repair(whole);
        let verdict = match &result {
            Ok(outcome) => {
                self.show_final(outcome, &mut on_event);
                outcome.verdict()
            }
            Err(error) if error.report().is_none() => return result,
            Err(_) => {
                // There is no value after all, so what was shown is taken back.
                if !self.shown.is_empty() {
                    on_event(Event::Set { path: "", value: "null", kept: 0 });
                }
                Verdict::Reject
            }
        };
        on_event(Event::End { verdict });
        result
    }

    /// The prefix of strict JSON that the events have told.
    #[cfg(feature = "relay")]
    pub(crate) fn shown(&self) -> &str {
        &self.shown
    }

    #[inline]
    fn take(&mut self, chunk: &[u8], listener: Listener) -> Result<(), Error> {
        self.received.push(chunk, self.options.held_limit())?;
        let text = self.received.text();
        loop {
            if let Some(reader) = &mut self.reader
                && !reader.is_over()
            {
                let Some(end) = reader.advance(text, &mut self.planner) else { break };
                self.seeker.resume(end);
            }
            match self.seeker.seek(text) {
                Some(document) => self.reader = Some(Reader::new(document)),
                None => break,
            }
        }
        self.show_reading(listener);
        Ok(())
    }

    /// Tells what the reader has added, or how it has changed its mind.
    fn show_reading(&mut self, listener: Listener) {
        let Some(reader) = &mut self.reader else { return };
        let agreed = reader.unchanged.min(self.shown.len());
        let old = &self.shown.as_bytes()[agreed..];
        let new = &reader.json.as_bytes()[agreed..];
        if old.is_empty() || extends(new, old) {
            let more = reader.json.part(self.shown.len()..);
            self.narrator.tell(more, usize::MAX, listener);
            self.shown.push_str(more);
        } else {
            let cost = self.shown.len() + reader.json.len();
            let budget = REVISION_ALLOWANCE + REVISION_PER_BYTE * self.received.len();
            // A reader that has only gone back may yet come to the same text again.
            if self.revised_bytes + cost > budget || old.starts_with(new) {
                return;
            }
            self.revised_bytes += cost;
            let narrator = Narrator::after(&reader.json);
            let old =
                View { json: &self.narrator.closed(&self.shown), whole_until: self.shown.len() };
            let new = View { json: &narrator.closed(&reader.json), whole_until: reader.json.len() };
            revise::tell(old, new, listener);
            self.narrator = narrator;
            self.shown.clone_from(&reader.json);
        }
        reader.unchanged = self.shown.len();
    }

    fn show_final(&mut self, outcome: &Outcome, listener: Listener) {
        let json = outcome.json().trim_ascii_start();
        let skipped = outcome.json().len() - json.len();
        let whole_until = match outcome.cut_offset() {
            Some(cut) => cut.saturating_sub(skipped),
            None => json.len(),
        };
        let told = self.shown.len();
        if told <= whole_until && extends(json.as_bytes(), self.shown.as_bytes()) {
            self.narrator.tell(json.part(told..), whole_until - told, listener);
        } else {
            let old = View { json: &self.narrator.closed(&self.shown), whole_until: told };
            revise::tell(old, View { json, whole_until }, listener);
        }
    }
}

/// A prefix that a [`Live`] has shown, with all that is open closed.
#[cfg(feature = "relay")]
pub(crate) fn closed(prefix: &str) -> String {
    Narrator::after(prefix).closed(prefix)
}

/// Whether `new` goes on from `old`, and not in the middle of a number.
pub(crate) fn extends(new: &[u8], old: &[u8]) -> bool {
    let Some(more) = new.strip_prefix(old) else { return false };
    // `[1` was told as whole, so `[12` does not extend it.
    let changes_number = old.last().is_some_and(u8::is_ascii_digit)
        && matches!(more, [b'0'..=b'9' | b'.' | b'e' | b'E', ..]);
    !changes_number
}
