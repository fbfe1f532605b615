//! What a response has said so far, for display.

use super::assembler::{Draft, Progress};
use super::{Calls, in_text};

/// The text is read from its start each time. All of that may take this many bytes, and this many
/// more for each byte of text. Past that the display lags a little, and the cost stays linear.
const ALLOWANCE: usize = 32 << 20;
const PER_BYTE: usize = 64;
/// A byte of a call costs about this many of prose.
const IN_CALL: usize = 8;
/// How a response starts. Input that may be one of these is not shown as bare text.
const OPENINGS: [&str; 6] = ["data:", "event:", "HTTP/", ":", "{", "[{"];

#[derive(Default)]
pub struct SoFar {
    shown: String,
    written: Vec<Draft>,
    /// The length of the text that was read, and whether the response had ended.
    read: (usize, bool),
    spent: usize,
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
        &self.so_far.shown
    }

    /// The calls so far, with those in the text if they are read.
    pub fn partial(&mut self) -> Vec<Partial<'_>> {
        if self.options.calls.in_text {
            self.catch_up();
        }
        let sent = self.events.assembler.drafts.iter().map(|draft| (draft, 0));
        let written = self.so_far.written.iter().filter(|_| self.options.calls.in_text);
        let drafts = sent.chain(written.map(|draft| (draft, self.so_far.spent as u64)));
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

    fn catch_up(&mut self) {
        let (out, spent) = (&self.events.assembler, self.so_far.spent);
        let is_over = out.signal.is_some() || out.progress == Progress::Over;
        let bytes = self.bare_text().unwrap_or(self.text().as_bytes());
        let has_just_ended = is_over && !self.so_far.read.1;
        if !has_just_ended
            && (bytes.len() == self.so_far.read.0 || is_overspent(spent, bytes.len()))
        {
            return;
        }
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let in_text::Written { drafts, mut markup, .. } = in_text::read(text, &self.options);
        if !is_over {
            markup.push(in_text::undecided_from(text, self.options.calls.in_text)..text.len());
        }
        let (shown, read) = (in_text::shown(text, &markup), (bytes.len(), is_over));
        let in_calls: usize = drafts.iter().map(|draft| draft.arguments.so_far().0.len()).sum();
        let spent = spent + bytes.len() + IN_CALL * in_calls;
        self.so_far = SoFar { shown, written: drafts, read, spent };
    }

    fn bare_text(&self) -> Option<&[u8]> {
        let bare = self.bare.as_deref()?;
        let start = bare[..bare.len().min(64)].trim_ascii_start();
        let may_open =
            |opening: &&str| opening.bytes().zip(start).all(|(one, &other)| one == other);
        (self.events.is_text || !OPENINGS.iter().any(may_open)).then_some(bare)
    }
}

pub fn is_overspent(spent: usize, len: usize) -> bool {
    spent > ALLOWANCE + PER_BYTE * len
}
