//! Why there is no result.

use std::sync::OnceLock;
use std::{fmt, io};

use super::{Attempt, Outcome, Report};
use crate::inspect::Finding;
use crate::rule::Rule;

/// A refusal by the gate, or a reason why there is no value.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Cause>);

/// `unwrap` and a failing `main` show this, so it gives the reason.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}({:?})", self.kind(), self.to_string())
    }
}

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input holds no value.
    NoValue,
    /// There is a value, but the gate does not pass it.
    Refused,
    /// The gate does not pass the value, only because it fails the schema or a check.
    Invalid,
    /// The gate would pass the value, but not another in the same text.
    Withheld,
    /// Containers nest deeper than [`Options::max_depth`](crate::Options::max_depth).
    TooDeep,
    /// The input is longer than [`Options::max_bytes`](crate::Options::max_bytes).
    TooLarge,
    /// The input is not a response in a known format, or not in the one required.
    UnknownFormat,
    /// The value does not fit the type it was to be deserialized into.
    Deserialize,
    /// Reading or writing failed.
    Io,
}

/// An error that is worked out when someone asks. Many callers only ask whether the gate passes,
/// and the reasons cost more than that. It is a refusal or a missing value, and never a limit.
struct Deferred {
    work_out: Box<dyn Fn() -> Error + Send + Sync>,
    known: OnceLock<Error>,
}

impl Deferred {
    fn error(&self) -> &Error {
        self.known.get_or_init(&self.work_out)
    }
}

impl fmt::Debug for Deferred {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.error().fmt(formatter)
    }
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("no JSON value found: {reason}")]
    NoValue { reason: &'static str, report: Report },
    #[error("refused: {}", report.summary())]
    Refused { kind: ErrorKind, report: Report },
    #[error("{}", .0.error())]
    Deferred(Deferred),
    #[error("containers nest deeper than the limit of {limit}, at byte {at}")]
    TooDeep { limit: usize, at: u64 },
    #[error("the input is longer than the limit of {limit} bytes")]
    TooLarge { limit: u64 },
    #[error("the input is not a provider's response that can be read: {0}")]
    UnknownFormat(String),
    #[error("{error}{}", report.first_field())]
    Deserialize { error: serde_json::Error, report: Report },
    #[error(transparent)]
    Io(io::Error),
}

impl Error {
    /// The category, to branch on.
    pub fn kind(&self) -> ErrorKind {
        match &*self.0 {
            Cause::NoValue { .. } => ErrorKind::NoValue,
            Cause::Refused { kind, .. } => *kind,
            Cause::Deferred(deferred) => deferred.error().kind(),
            Cause::TooDeep { .. } => ErrorKind::TooDeep,
            Cause::TooLarge { .. } => ErrorKind::TooLarge,
            Cause::UnknownFormat(_) => ErrorKind::UnknownFormat,
            Cause::Deserialize { .. } => ErrorKind::Deserialize,
            Cause::Io(_) => ErrorKind::Io,
        }
    }

    /// The verdict with its records and findings, for a refusal or a missing value. It never
    /// holds the value, though its feedback and `resume` quote small parts, for asking again.
    pub fn report(&self) -> Option<&Report> {
        match &*self.0 {
            Cause::NoValue { report, .. }
            | Cause::Refused { report, .. }
            | Cause::Deserialize { report, .. } => Some(report),
            Cause::Deferred(deferred) => deferred.error().report(),
            _ => None,
        }
    }

    /// Whether [`report`](Self::report) gives one, without the work of making it.
    pub(crate) fn has_report(&self) -> bool {
        matches!(*self.0, Cause::Deferred(_)) || self.report().is_some()
    }

    /// A short message that tells the model what to do differently.
    pub fn feedback(&self) -> Option<&str> {
        self.report()?.feedback.as_deref()
    }

    pub(crate) fn no_value(is_blank: bool, is_cut: bool) -> Self {
        let reason = if is_blank {
            "the input is empty"
        } else if is_cut {
            "the input ends inside a reasoning block, fence or tag"
        } else {
            "the input is only prose or reasoning"
        };
        Self(Box::new(Cause::NoValue { reason, report: Report::rejection(is_cut) }))
    }

    /// For a response with no text in which to look for a value.
    pub(crate) fn no_text(reason: &'static str) -> Self {
        let is_cut = false;
        Self(Box::new(Cause::NoValue { reason, report: Report::rejection(is_cut) }))
    }

    /// Adds findings about the response around a missing value.
    pub(crate) fn with_findings(self, findings: impl IntoIterator<Item = Finding>) -> Self {
        self.with_rejection(|report| report.add_to_rejection(findings))
    }

    pub(crate) fn with_attempts(self, attempts: Vec<Attempt>) -> Self {
        self.with_rejection(|report| report.attempts = attempts)
    }

    /// Changes the report, if there is no value.
    fn with_rejection(mut self, change: impl FnOnce(&mut Report)) -> Self {
        match &mut *self.0 {
            Cause::NoValue { report, .. } => change(report),
            Cause::Deferred(Deferred { work_out, known }) => {
                return known.take().unwrap_or_else(work_out).with_rejection(change);
            }
            _ => {}
        }
        self
    }

    pub(crate) fn unknown_format(cause: String) -> Self {
        Self(Box::new(Cause::UnknownFormat(cause)))
    }

    pub(crate) fn deferred(work_out: impl Fn() -> Self + Send + Sync + 'static) -> Self {
        let deferred = Deferred { work_out: Box::new(work_out), known: OnceLock::new() };
        Self(Box::new(Cause::Deferred(deferred)))
    }

    pub(crate) fn refused(outcome: &Outcome) -> Self {
        Self::reporting(refusal_kind(outcome), Report::withheld(outcome))
    }

    pub(crate) fn reporting(kind: ErrorKind, report: Report) -> Self {
        Self(Box::new(Cause::Refused { kind, report }))
    }

    pub(crate) fn too_deep(limit: usize, at: u64) -> Self {
        Self(Box::new(Cause::TooDeep { limit, at }))
    }

    pub(crate) fn too_large(limit: u64) -> Self {
        Self(Box::new(Cause::TooLarge { limit }))
    }

    pub(crate) fn deserialize(error: serde_json::Error, report: Report) -> Self {
        Self(Box::new(Cause::Deserialize { error, report }))
    }
}

fn refusal_kind(outcome: &Outcome) -> ErrorKind {
    if outcome.is_accepted() {
        ErrorKind::Withheld
    } else if outcome.trusts_records() && outcome.objections().all(Rule::is_check) {
        ErrorKind::Invalid
    } else {
        ErrorKind::Refused
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self(Box::new(Cause::Io(error)))
    }
}

impl From<Error> for io::Error {
    /// An I/O failure comes back as it was; anything else is invalid data.
    fn from(error: Error) -> Self {
        match *error.0 {
            Cause::Io(error) => error,
            cause => Self::new(io::ErrorKind::InvalidData, Error(Box::new(cause))),
        }
    }
}
