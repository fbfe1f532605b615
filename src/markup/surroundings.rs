//! What the markup says of a place where a value or a call may start. Values, live events and calls
//! all go by this one account.

use super::{Language, Reader, Voice};
use crate::text::Text;

/// Where a value stands, from the least likely place for an answer to the most likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// In a code span, or in a block in another language.
    Aside,
    Sentence,
    Line,
    Fenced,
}

/// What holds a value or a call, so that it may be only shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    CodeSpan,
    BlockQuote,
    Fence,
}

#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    pub place: Place,
    pub voice: Voice,
    pub frame: Option<Frame>,
    pub starts_line: bool,
    /// Only values and comments have come since the start of the text, fence or tag.
    pub is_fresh: bool,
    /// There is prose somewhere before it.
    pub follows_prose: bool,
    /// A marker has opened a tool call.
    pub is_in_call: bool,
}

impl Surroundings {
    pub fn of(reader: &Reader, text: Text, at: usize) -> Self {
        let frame = if reader.code_span(at).is_some() {
            Some(Frame::CodeSpan)
        } else if reader.in_quote() {
            Some(Frame::BlockQuote)
        } else {
            reader.language().map(|_| Frame::Fence)
        };
        let starts_line = reader.starts_line(text, at);
        let is_code = frame == Some(Frame::CodeSpan) || reader.language() == Some(Language::Other);
        let place = if is_code {
            Place::Aside
        } else if !starts_line {
            Place::Sentence
        } else if reader.language() == Some(Language::Json) {
            Place::Fenced
        } else {
            Place::Line
        };
        Self {
            place,
            voice: reader.voice(text, at),
            frame,
            starts_line,
            is_fresh: reader.is_fresh(),
            follows_prose: reader.prose_end().is_some(),
            is_in_call: reader.scope().is_in_marked_call(),
        }
    }

    /// Whether it is in a code span or a block quote, or someone else's. A fence may hold an answer.
    pub fn is_quoted(&self) -> bool {
        matches!(self.frame, Some(Frame::CodeSpan | Frame::BlockQuote))
            || self.voice == Voice::Other
    }

    pub fn is_fenced(&self) -> bool {
        self.frame == Some(Frame::Fence)
    }
}
