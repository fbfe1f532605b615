//! The ways a string can be delimited.

use crate::rule::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    Double,
    Single,
    CurlyDouble,
    CurlySingle,
    FullWidth,
    // Only a guess opens the rest.
    Backtick,
    Corner,
    WhiteCorner,
    TripleDouble,
    TripleSingle,
    /// An index into `MARKERS`.
    Marker(u8),
    /// `\"`, in a document that was escaped twice.
    Escaped,
}

/// Entities and special tokens that stand for a quote.
const MARKERS: [&str; 8] =
    ["&quot;", "&#34;", "&#x22;", "&apos;", "&#39;", "&#x27;", "<|\"|>", "<escape>"];

impl Quote {
    pub fn marker(rest: &[u8]) -> Option<Self> {
        let index = MARKERS.iter().position(|marker| rest.starts_with(marker.as_bytes()))?;
        Some(Self::Marker(index as u8))
    }

    pub fn typographic(opener: char) -> Option<Self> {
        match opener {
            '“' => Some(Self::CurlyDouble),
            '‘' => Some(Self::CurlySingle),
            '＂' => Some(Self::FullWidth),
            _ => None,
        }
    }

    #[inline]
    pub fn closer(self) -> &'static str {
        match self {
            Self::Double => "\"",
            Self::Single => "'",
            Self::CurlyDouble => "”",
            Self::CurlySingle => "’",
            Self::FullWidth => "＂",
            Self::Backtick => "`",
            Self::Corner => "」",
            Self::WhiteCorner => "』",
            Self::TripleDouble => "\"\"\"",
            Self::TripleSingle => "'''",
            Self::Marker(index) => MARKERS[usize::from(index)],
            Self::Escaped => "\\\"",
        }
    }

    #[inline]
    pub fn opener(self) -> &'static str {
        match self {
            Self::CurlyDouble => "“",
            Self::CurlySingle => "‘",
            Self::Corner => "「",
            Self::WhiteCorner => "『",
            _ => self.closer(),
        }
    }

    /// The rule that rewrites these delimiters, and escapes the double quotes between them.
    #[inline]
    pub fn rule(self) -> Option<Rule> {
        match self {
            Self::Double => None,
            Self::Single => Some(Rule::SingleQuotes),
            Self::CurlyDouble | Self::CurlySingle | Self::FullWidth => Some(Rule::CurlyQuotes),
            Self::Escaped => Some(Rule::OverEscaped),
            _ => Some(Rule::OddDelimiter),
        }
    }
}
