//! What a response has said so far, for display.

use super::Calls;
use super::arguments::{Arriving, Source};
use super::assembler::{Draft, Progress};
use super::in_text::{Follower, Screen};
use crate::gate::Options;

/// How a response starts. Input that may be one of these is not shown as bare text.
const OPENINGS: [&str; 6] = ["data:", "event:", "HTTP/", ":", "{", "[{"];
/// So many bytes at the start of the input are searched for one of those.
const OPENING_REACH: usize = 64;

#[derive(Default)]
pub struct SoFar {
    follower: Follower,
    screen: Screen,
    /// The whole characters of the input, while that is shown as bare text.
    bare: Option<String>,
    /// The length of the text when it was last followed.
    followed_len: usize,
    /// The response had ended by then.
    was_over: bool,
}

/// A call that is still arriving. It has not been judged, so it is only for display.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Partial<'a> {
    /// Its id, if one has come.
    pub id: Option<&'a str>,
    /// The tool, as far as it is known.
    pub name: &'a str,
    /// The text of its arguments. A [`Live`](crate::Live) shows that as a value.
    pub raw: &'a str,
    /// While this stays the same, `raw` only grows.
    pub revision: u64,
}

impl Calls {
    /// The text so far with no markup and no reasoning, fit for a screen. An end that may be the start
    /// of markup is held back; [`Response::shown`](crate::Response::shown) has it all.
    pub fn shown(&mut self) -> &str {
        self.catch_up();
        self.so_far.screen.shown()
    }

    /// The calls so far, with those in the text if they are read.
    pub fn partial(&mut self) -> Vec<Partial<'_>> {
        if self.options.calls.in_text {
            self.catch_up();
        }
        let sent = self.events.assembler.drafts.iter().filter_map(|draft| Partial::of(draft, 0));
        let mut calls = Vec::from_iter(sent);
        if self.options.calls.in_text {
            let written = self.so_far.follower.drafts();
            calls.extend(written.filter_map(|(draft, rewrites)| Partial::of(draft, rewrites)));
        }
        calls
    }

    /// The arguments so far and their revision, if the server has sent just one call.
    pub(crate) fn lone_arguments(&self) -> Option<(&str, u64)> {
        let [draft] = &self.events.assembler.drafts[..] else { return None };
        let Arriving { text, source } = draft.arguments.so_far();
        Some((text, source as u64))
    }

    fn catch_up(&mut self) {
        let mut so_far = std::mem::take(&mut self.so_far);
        so_far.take_bare(self.bare_text());
        let out = &self.events.assembler;
        let is_over = out.has_stopped() || out.progress == Progress::Over;
        so_far.follow(self.text(), is_over, &self.options);
        self.so_far = so_far;
    }

    /// The input, if it is to be shown as bare text.
    fn bare_text(&self) -> Option<&[u8]> {
        let bare = self.bare.as_deref()?;
        let start = bare[..bare.len().min(OPENING_REACH)].trim_ascii_start();
        let may_open =
            |opening: &&str| opening.bytes().zip(start).all(|(one, &other)| one == other);
        (self.events.is_text || !OPENINGS.iter().any(may_open)).then_some(bare)
    }
}

impl SoFar {
    /// Starts again if the input has proved to be bare text, or not to be.
    fn take_bare(&mut self, bare: Option<&[u8]>) {
        if bare.is_some() != self.bare.is_some() {
            *self = Self::default();
        }
        let Some(bytes) = bare else { return };
        let text = self.bare.get_or_insert_default();
        if let Some(chunk) = bytes[text.len()..].utf8_chunks().next() {
            text.push_str(chunk.valid());
        }
    }

    /// Reads on in the bare text, or else in `text_of_events`, and redraws what that changes.
    fn follow(&mut self, text_of_events: &str, is_over: bool, options: &Options) {
        let text = self.bare.as_deref().unwrap_or(text_of_events);
        let has_just_ended = is_over && !self.was_over;
        let has_grown = text.len() > self.followed_len;
        self.followed_len = text.len();
        self.was_over = is_over;
        let changed_from = if has_just_ended {
            self.follower.end(text, options);
            0
        } else if has_grown {
            self.follower.follow(text, options)
        } else {
            return;
        };
        let markup = self.follower.markup_after(changed_from);
        self.screen.redraw(text, changed_from..self.follower.undecided_from(), &markup);
    }
}

impl<'a> Partial<'a> {
    /// `None` until the call has a name. `rewrites` counts the changes to its arguments.
    fn of(draft: &'a Draft, rewrites: u64) -> Option<Self> {
        if draft.name.is_empty() {
            return None;
        }
        let Arriving { text, source } = draft.arguments.so_far();
        let revision = rewrites << Source::BITS | source as u64;
        Some(Self { id: draft.id.as_deref(), name: &draft.name, raw: text, revision })
    }
}
