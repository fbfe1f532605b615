//! One thing that a text states.

use std::fmt;
use std::net::IpAddr;
use std::ops::Range;

use super::{Dates, Measure, Number, Time};

#[derive(Clone, Debug)]
pub struct Fact {
    /// In the folded text.
    pub span: Range<usize>,
    pub kind: Kind,
    pub surety: Surety,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// With a measure it is an amount or a quantity. Each end of a range is one.
    Number(Number),
    Date(Dates),
    /// With its day and its zone, it is an instant.
    Time(Time),
    /// Its digits, after a plus if it has a country's code.
    Phone(String),
    Ip(IpAddr),
    /// With no `v`.
    Version(String),
    Code,
    /// A URL or an e-mail address, without what people add or leave out freely.
    Address(String),
    /// An attribute of a tag, which states nothing.
    Markup,
}

/// A fact that is only possible claims no characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surety {
    Maybe,
    Surely,
}

/// What a message calls a fact, or a part of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    Number,
    Amount,
    Quantity,
    Date,
    Time,
    Phone,
    Address,
    Version,
    Identifier,
    Markup,
    Word,
}

impl Fact {
    pub(super) fn new(span: Range<usize>, kind: Kind, is_sure: bool) -> Self {
        Self { span, kind, surety: Surety::sure_if(is_sure) }
    }

    pub(super) fn sure(span: Range<usize>, kind: Kind) -> Self {
        Self { span, kind, surety: Surety::Surely }
    }

    pub(super) fn possible(span: Range<usize>, kind: Kind) -> Self {
        Self { span, kind, surety: Surety::Maybe }
    }

    pub fn is_sure(&self) -> bool {
        self.surety.is_sure()
    }
}

impl Kind {
    pub fn noun(&self) -> Noun {
        match self {
            Self::Number(number) => match number.measures.first() {
                None => Noun::Number,
                Some(Measure::Currency(_)) => Noun::Amount,
                Some(Measure::Unit(_)) => Noun::Quantity,
            },
            Self::Date(_) => Noun::Date,
            Self::Time(_) => Noun::Time,
            Self::Phone(_) => Noun::Phone,
            Self::Ip(_) | Self::Address(_) => Noun::Address,
            Self::Version(_) => Noun::Version,
            Self::Code => Noun::Identifier,
            Self::Markup => Noun::Markup,
        }
    }
}

impl Surety {
    pub(super) fn sure_if(is_sure: bool) -> Self {
        if is_sure { Self::Surely } else { Self::Maybe }
    }

    pub(super) fn is_sure(self) -> bool {
        self == Self::Surely
    }
}

impl fmt::Display for Noun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "number",
            Self::Amount => "amount",
            Self::Quantity => "quantity",
            Self::Date => "date",
            Self::Time => "time",
            Self::Phone => "telephone number",
            Self::Address => "address",
            Self::Version => "version",
            Self::Identifier => "identifier",
            Self::Markup => "markup",
            Self::Word => "word",
        })
    }
}
