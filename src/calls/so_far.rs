//! What a response has said so far, for display.

use super::Calls;
use super::assembler::Progress;
use super::in_text::{Follower, Screen};

/// How a response starts. Input that may be one of these is not shown as bare text.
const OPENINGS: [&str; 6] = ["data:", "event:", "HTTP/", ":", "{", "[{"];

#[derive(Default)]
pub struct SoFar {
    follower: Follower,
    screen: Screen,
    /// The whole characters of the input, while that is shown as bare text.
    bare: Option<String>,
    /// The length of the text that was read, and whether the response had ended.
    read: (usize, bool),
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
        let sent = self.events.assembler.drafts.iter().map(|draft| (draft, 0));
        let written = self.so_far.follower.drafts().filter(|_| self.options.calls.in_text);
        let drafts = sent.chain(written);
        let partial = drafts.filter(|(draft, _)| !draft.name.is_empty()).map(|(draft, reading)| {
            let (raw, revision) = draft.arguments.so_far();
            Partial {
                id: draft.id.as_deref(),
                name: &draft.name,
                raw,
                revision: reading << 2 | revision,
            }
        });
        partial.collect()
    }

    /// The arguments so far and their revision, if the server has sent just one call.
    pub(crate) fn lone_arguments(&self) -> Option<(&str, u64)> {
        let [draft] = &self.events.assembler.drafts[..] else { return None };
        Some(draft.arguments.so_far())
    }

    fn catch_up(&mut self) {
        let mut so_far = std::mem::take(&mut self.so_far);
        let bare = self.bare_text();
        if bare.is_some() != so_far.bare.is_some() {
            so_far = SoFar { bare: bare.map(|_| String::new()), ..SoFar::default() };
        }
        if let Some((text, bytes)) = so_far.bare.as_mut().zip(bare) {
            text.extend(bytes[text.len()..].utf8_chunks().next().map(|chunk| chunk.valid()));
        }
        let (out, text) = (&self.events.assembler, so_far.bare.as_deref().unwrap_or(self.text()));
        let (follower, screen, read) = (&mut so_far.follower, &mut so_far.screen, &mut so_far.read);
        let is_over = out.signal.is_some() || out.progress == Progress::Over;
        let (len, was_over) = std::mem::replace(read, (text.len(), is_over));
        let changed_from = if is_over && !was_over {
            follower.end(text, &self.options);
            Some(0)
        } else {
            (text.len() > len).then(|| follower.follow(text, &self.options))
        };
        if let Some(from) = changed_from {
            screen.redraw(text, from..follower.undecided_from(), &follower.markup_after(from));
        }
        self.so_far = so_far;
    }

    fn bare_text(&self) -> Option<&[u8]> {
        let bare = self.bare.as_deref()?;
        let start = bare[..bare.len().min(64)].trim_ascii_start();
        let may_open =
            |opening: &&str| opening.bytes().zip(start).all(|(one, &other)| one == other);
        (self.events.is_text || !OPENINGS.iter().any(may_open)).then_some(bare)
    }
}
