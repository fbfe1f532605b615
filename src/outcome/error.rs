//! Why there is no result.

use std::sync::LazyLock;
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

/// Many callers only ask whether the gate passes, and a report costs more than the verdict.
type LazyReport = LazyLock<Report, Box<dyn FnOnce() -> Report + Send>>;

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("no JSON value found: {reason}")]
    NoValue { reason: &'static str, report: Report },
    #[error("refused: {}", report.summary())]
    Refused { kind: ErrorKind, report: LazyReport },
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
        match *self.0 {
            Cause::NoValue { .. } => ErrorKind::NoValue,
            Cause::Refused { kind, .. } => kind,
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
            Cause::NoValue { report, .. } | Cause::Deserialize { report, .. } => Some(report),
            Cause::Refused { report, .. } => Some(report),
            _ => None,
        }
    }

    /// A short message that tells the model what to do differently.
    pub fn feedback(&self) -> Option<&str> {
        self.report()?.feedback.as_deref()
    }

    pub(crate) fn no_value(is_blank: bool, is_cut: bool) -> Self {
        let reason = match (is_blank, is_cut) {
            (true, _) => "the input is empty",
            (_, true) => "the input ends inside a reasoning block, fence or tag",
            _ => "the input is only prose or reasoning",
        };
        Self::without_value(reason, is_cut)
    }

    pub(crate) fn without_value(reason: &'static str, is_cut: bool) -> Self {
        Self(Box::new(Cause::NoValue { reason, report: Report::rejection(is_cut) }))
    }

    /// Adds findings about the response around a missing value.
    pub(crate) fn with_findings(mut self, findings: impl IntoIterator<Item = Finding>) -> Self {
        if let Cause::NoValue { report, .. } = &mut *self.0 {
            report.object_to_nothing(findings);
        }
        self
    }

    pub(crate) fn with_attempts(mut self, attempts: Vec<Attempt>) -> Self {
        if let Cause::NoValue { report, .. } = &mut *self.0 {
            report.attempts = attempts;
        }
        self
    }

    pub(crate) fn unknown_format(cause: String) -> Self {
        Self(Box::new(Cause::UnknownFormat(cause)))
    }

    pub(crate) fn refused(outcome: Outcome<'static>) -> Self {
        Self::reporting(refusal_kind(&outcome), move || Report::withheld(&outcome))
    }

    /// For one of many outcomes, which cannot each keep a copy of their input.
    pub(crate) fn refused_at_once(outcome: &Outcome) -> Self {
        let report = Report::withheld(outcome);
        Self::reporting(refusal_kind(outcome), || report)
    }

    pub(crate) fn reporting(
        kind: ErrorKind,
        report: impl FnOnce() -> Report + Send + 'static,
    ) -> Self {
        Self(Box::new(Cause::Refused { kind, report: LazyLock::new(Box::new(report)) }))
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
