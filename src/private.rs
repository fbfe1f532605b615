//! For the command, the proxy, the packages and the tests. Any of it may change.

#[cfg(feature = "relay")]
pub mod relay {
    pub use crate::calls::history::seed_ids;
    pub use crate::relay::{
        AgentStep, Fate, Fault, MOST_REFUSED_TURNS, Policy, Preview, Relay, Route, Ruling,
        STAND_IN, Settings, Step, Tokens,
    };
}

use crate::engine::syntax::within_limit;
use crate::gate::Options;
pub use crate::gate::{Settings, SettingsError};
pub use crate::json::{Formatter, Kind, Token, Tokens, decode, paths, quote, segments};
pub use crate::markup::{label_words, marker_names};
use crate::outcome::{Error, Outcome};
pub use crate::outcome::{line_and_column, unusable};
pub use crate::plan::{Beam, Tuning};
pub use crate::rule::Scoped;
#[cfg(feature = "score")]
pub use crate::sheet::{Sheet, SheetError, is_same_name, workbook_as_csv};
use crate::simd::Backend;
pub use crate::text::Slice;

/// The best reading under the limits of `options`, which is all that they are asked for. Only its JSON
/// and the spans of its records mean anything.
#[inline]
pub fn value_alone<'a>(options: &Options, input: &'a [u8]) -> Result<Outcome<'a>, Error> {
    options.syntax().value_alone(within_limit(input, options.held_limit())?)
}

/// Whether the error is a refusal or a missing value. Its kind may take longer to tell.
pub fn has_report(error: &Error) -> bool {
    error.has_report()
}

/// These options with other sizes.
pub fn tuned(options: Options, tuning: &'static Tuning) -> Options {
    Options { tuning, ..options }
}

/// These options on each back end that this CPU can run.
pub fn on_each_backend(options: Options) -> impl Iterator<Item = Options> {
    Backend::available().map(move |backend| Options { backend, ..options.clone() })
}
