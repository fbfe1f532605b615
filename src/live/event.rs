//! One change to the value being shown.

use crate::json::quote;
use crate::outcome::Verdict;

/// One change to a [`Live`](crate::Live) value. Applied in order, the events give the final value.
///
/// Paths are JSON Pointers. On valid input nothing is ever revised, except by a repeated key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Puts a value at a path, in place of any that was there.
    #[non_exhaustive]
    Set {
        /// Where it goes. In an array, this may be the index after the last.
        path: &'a str,
        /// As JSON: a whole number or literal, or an empty string, array or object.
        value: &'a str,
        /// How much of the path is surely as in the `Set` or `Append` before, in bytes. With it,
        /// a listener need not follow a long path again for each event.
        kept: usize,
    },
    /// Extends a string.
    #[non_exhaustive]
    Append {
        /// Where the string is.
        path: &'a str,
        /// Whole characters, decoded.
        text: &'a str,
        /// As for `Set`.
        kept: usize,
    },
    /// A string or a container is whole. One that was cut off never closes.
    #[non_exhaustive]
    Close {
        /// Where it is.
        path: &'a str,
    },
    /// The last event.
    #[non_exhaustive]
    End {
        /// The verdict on the whole input.
        verdict: Verdict,
    },
}

pub(super) type Listener<'l> = &'l mut dyn FnMut(Event);

impl Event<'_> {
    /// The event as one line of JSON, as `jmend --events` prints it.
    pub fn to_json(self) -> String {
        match self {
            Self::Set { path, value, .. } => {
                format!(r#"{{"event":"set","path":{},"value":{value}}}"#, quote(path))
            }
            Self::Append { path, text, .. } => {
                format!(r#"{{"event":"append","path":{},"text":{}}}"#, quote(path), quote(text))
            }
            Self::Close { path } => format!(r#"{{"event":"close","path":{}}}"#, quote(path)),
            Self::End { verdict } => format!(r#"{{"event":"end","verdict":"{}"}}"#, verdict.name()),
        }
    }
}
