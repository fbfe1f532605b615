//! Exit statuses, and the failures that stop a run.

use std::io;

use jmend::ErrorKind;

use crate::diagnostics::{explain, say};

/// In rising order of precedence: when several apply, the greatest is the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// A repair is needed, a row is dead, or the bar is missed.
    FallsShort,
    Invalid,
    Refused,
    NoValue,
    Limit,
    Trouble,
    /// The exit code of the command that `jmend run` ran.
    OfCommand(u8),
}

impl From<Status> for u8 {
    fn from(status: Status) -> Self {
        match status {
            Status::Done => 0,
            Status::FallsShort => 1,
            Status::Trouble => 2,
            Status::NoValue => 3,
            Status::Invalid => 4,
            Status::Refused => 5,
            Status::Limit => 6,
            Status::OfCommand(code) => code,
        }
    }
}

impl Status {
    pub fn of(error: &jmend::Error) -> Self {
        match error.kind() {
            ErrorKind::NoValue => Self::NoValue,
            // This value is held back for another that was refused, and that one sets the status.
            ErrorKind::Withheld => Self::Done,
            ErrorKind::Invalid => Self::Invalid,
            ErrorKind::Refused => Self::Refused,
            ErrorKind::TooDeep | ErrorKind::TooLarge => Self::Limit,
            _ => Self::Trouble,
        }
    }
}

/// A reason why the command could not do its work.
#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error("{0}")]
    Usage(String),
    #[error("cannot read {name}: {source}")]
    Read { name: String, source: io::Error },
    #[error("cannot write {name}: {source}")]
    Write { name: String, source: io::Error },
    #[error("{}", explain(.0))]
    Library(#[from] jmend::Error),
}

impl Trouble {
    /// Says what went wrong, and gives the status for it.
    pub fn report(self) -> Status {
        // Quiet, but not exit 0: the reader did not get the whole result.
        if !self.is_closed_pipe() {
            say(&self.to_string());
        }
        self.status()
    }

    fn status(&self) -> Status {
        match self {
            Self::Read { source, .. } if source.kind() == io::ErrorKind::FileTooLarge => {
                Status::Limit
            }
            Self::Library(error) => Status::of(error),
            _ => Status::Trouble,
        }
    }

    fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
    }
}
