//! Turns what a language model wrote into JSON, records every repair as cosmetic or lossy, and
//! decides whether the result is safe to act on.
//!
//! [`repair`] gives the best reading. [`gate`] gives a value only if no guess was needed.
//! [`Stream`] repairs input of any length, [`Live`] shows a value while it arrives, and [`Retry`]
//! asks again.
//!
//! No feature is on by default. With `verify`, [`Options`] also takes a schema, a source text and
//! checks. `calls` gates the tool calls in providers' responses, and `score` compares runs with a key.
//!
//! ```
//! let chatty = "Sure!\n```python\n{'run': 'make test', 'quiet': True,}\n```";
//! assert_eq!(jmend::gate(chatty)?.json(), r#"{"run": "make test", "quiet": true}"#);
//!
//! let cut = r#"{"run": "rm -r build/cache"#;
//! assert_eq!(jmend::repair(cut)?.json(), r#"{"run": "rm -r build/cache"}"#);
//! let refusal = jmend::gate(cut).unwrap_err();
//! assert!(refusal.feedback().unwrap().starts_with("Your reply was cut off at /run"));
//! # Ok::<(), jmend::Error>(())
//! ```

#![warn(missing_docs, missing_debug_implementations)]
// Some helpers in the engine serve only the modules behind features.
#![cfg_attr(not(all(feature = "calls", feature = "score")), allow(dead_code, unused_imports))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(feature = "calls")]
pub mod calls;
mod engine;
#[cfg(feature = "verify")]
mod evidence;
mod gate;
mod grammar;
mod inspect;
mod json;
mod lazy;
mod lexicon;
mod live;
mod locate;
mod markup;
mod outcome;
mod plan;
#[cfg(feature = "calls")]
mod provider;
mod record;
#[cfg(feature = "relay")]
mod relay;
mod retry;
mod rule;
mod scan;
#[cfg(feature = "score")]
pub mod score;
#[cfg(feature = "score")]
mod sheet;
mod simd;
mod text;
#[cfg(feature = "calls")]
mod tools;
#[cfg(feature = "verify")]
mod verify;

pub use gate::{Input, Options, Stream};
pub use live::{Event, Live};
pub use outcome::{Error, ErrorKind, Outcome, Report, Verdict};
pub use retry::Retry;
pub use rule::Rule;
#[cfg(feature = "verify")]
pub use verify::{Checks, Schema, SetupError, Source};
#[cfg(feature = "calls")]
pub use {
    calls::{Call, Calls, Response},
    provider::Provider,
    tools::Tools,
};

/// The smaller types that those at the root take and give.
pub mod parts {
    pub use crate::gate::Settled;
    pub use crate::outcome::{Attempt, Diagnostic, Resume};
    pub use crate::record::Record;
    pub use crate::retry::Exchange;
    pub use crate::rule::{Exactness, Example, Scope, ScopeError, Stage, UnknownRule};
    #[cfg(feature = "verify")]
    pub use crate::verify::{Locale, Validator, Violation};
}

/// Finds the value in `input` and repairs it, guessing where it must.
///
/// Strict JSON comes back borrowed, byte for byte. Fails if there is no value or a limit is passed.
#[inline]
pub fn repair(input: &(impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'_>, Error> {
    engine::syntax::repair(input.as_ref())
}

/// Like [`repair`], but refuses unless every repair is cosmetic and there is no finding.
#[inline]
pub fn gate(input: &(impl AsRef<[u8]> + ?Sized)) -> Result<Outcome<'_>, Error> {
    engine::syntax::gate(input.as_ref())
}

/// The value as a `T`, if it passes the [`gate`]. A value that is no `T` has feedback too.
///
/// ```
/// #[derive(Debug, serde::Deserialize)]
/// struct Booking { seats: u8 }
/// assert_eq!(jmend::from_str::<Booking>("Done: {seats: 2}")?.seats, 2);
/// let error = jmend::from_str::<Booking>("{seats: 2.7}").unwrap_err();
/// assert!(error.feedback().unwrap().starts_with("At /seats: invalid type"));
/// # Ok::<(), jmend::Error>(())
/// ```
pub fn from_str<T: serde::de::DeserializeOwned>(input: &str) -> Result<T, Error> {
    gate(input)?.deserialize()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(all(doctest, feature = "calls"))]
#[doc = include_str!("../docs/rust.md")]
struct RustPageExamples;
