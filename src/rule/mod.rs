//! Rules: the kinds of repair and of finding. Each is declared once, in `table`.

mod scope;
mod set;
mod table;
mod trust;

use std::fmt;
use std::str::FromStr;

pub(crate) use scope::Scopes;
pub use scope::{Scope, ScopeError, Scoped};
pub(crate) use set::RuleSet;
pub use table::Rule;
pub(crate) use trust::Trust;

/// How far a repair can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exactness {
    /// The text has one sensible reading, and no data is lost or invented.
    Cosmetic,
    /// A guess, a loss or an invention.
    Lossy,
}

impl Exactness {
    /// `cosmetic` or `lossy`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cosmetic => "cosmetic",
            Self::Lossy => "lossy",
        }
    }
}

/// Which of the two stages a repair belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// It makes the input strict JSON. Its span is in the input.
    Syntax,
    /// It makes the value fit the schema. Its span is in the output of the first stage.
    Schema,
}

impl Stage {
    /// `syntax` or `schema`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Schema => "schema",
        }
    }
}

/// Makes each type show as its `name`.
macro_rules! display_by_name {
    ($($kind:ty),*) => {$(
        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    )*};
}
pub(crate) use display_by_name;

display_by_name!(Exactness, Stage);

/// A use of a rule, as `jmend rules` shows it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Example {
    /// An input that the rule applies to.
    pub input: &'static [u8],
    /// The JSON that comes out.
    pub output: &'static str,
    /// What else is given, each with its text: `schema`, `source`, `checks`, `tools`, a
    /// `command` other than plain `jmend`, or the model's next `reply`.
    pub files: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Cosmetic,
    Lossy,
    Finding,
    /// A finding about the response or the call around the value.
    Response,
    /// A finding that the user asked for, with a schema, a source or a checks file.
    Check,
    /// Shown, but no reason to refuse.
    Notice,
}

struct Declaration {
    code: &'static str,
    name: &'static str,
    class: Class,
    message: &'static str,
}

impl Rule {
    /// The stable code, such as `R001` for a repair or `F001` for a finding.
    pub fn code(self) -> &'static str {
        self.declaration().code
    }

    /// The stable name, such as `trailing-comma`.
    pub fn name(self) -> &'static str {
        self.declaration().name
    }

    /// The exactness of a repair. A finding changes no byte and has none.
    pub fn exactness(self) -> Option<Exactness> {
        match self.declaration().class {
            Class::Cosmetic => Some(Exactness::Cosmetic),
            Class::Lossy => Some(Exactness::Lossy),
            Class::Finding | Class::Response | Class::Check | Class::Notice => None,
        }
    }

    /// The stage of a repair. A finding has none.
    pub fn stage(self) -> Option<Stage> {
        self.exactness()
            .map(|_| if self.code().starts_with("R0") { Stage::Syntax } else { Stage::Schema })
    }

    /// Whether it makes [`Outcome::passes_checks`](crate::Outcome::passes_checks) false: a schema
    /// error, a failed check or hidden characters.
    pub fn fails_checks(self) -> bool {
        self.is_check() || self == Rule::HiddenCharacters
    }

    pub(crate) fn is_check(self) -> bool {
        self.declaration().class == Class::Check
    }

    pub(crate) fn is_about_response(self) -> bool {
        self.declaration().class == Class::Response
    }

    /// Whether it shows that the reply stopped before its end.
    pub(crate) fn is_cut(self) -> bool {
        use Rule::*;
        matches!(
            self,
            CutOff
                | CutAfterValue
                | UnfinishedLine
                | SearchLimit
                | AbnormalEnd
                | UnclosedCall
                | TokenLimit
                | HiddenFailure
        )
    }

    /// Whether a value that is refused for it may be just what was meant.
    pub(crate) fn may_be_right(self) -> bool {
        let is_of_turn = matches!(self, Rule::SeveralCalls | Rule::LoopedCalls);
        !self.is_cut() && (!self.is_about_response() || is_of_turn)
    }

    /// Whether it shows that something stands in for data which the reply does not hold.
    pub(crate) fn is_omission(self) -> bool {
        use Rule::*;
        matches!(
            self,
            Ellipsis
                | PlaceholderComment
                | MissingValue
                | MadeUp
                | OnlyPart
                | TruncationMarker
                | OmittedCode
                | OnlyPlaceholders
                | Placeholder
                | OmittedItems
                | SchemaEcho
        )
    }

    /// The rules for words that jmend does not know to be harmless. Allow them if you asked the model
    /// for reasoning or notes.
    pub const WORDS: [Rule; 3] = [Rule::Preamble, Rule::Explanation, Rule::Remark];

    /// Whether it is one of the [`WORDS`](Self::WORDS), which change no value.
    pub fn drops_words(self) -> bool {
        Self::WORDS.contains(&self)
    }

    /// The command's flag that passes these rules.
    pub fn flag_allowing(rules: impl IntoIterator<Item = Rule>) -> String {
        let names = Vec::from_iter(RuleSet::from_iter(rules).rules().map(Rule::name));
        format!("--allow {}", names.join(","))
    }

    /// Whether it removes text from around the value that is no part of any value.
    pub(crate) fn is_around(self) -> bool {
        use Rule::*;
        matches!(
            self,
            Prose
                | Preamble
                | Explanation
                | CodeFence
                | Reasoning
                | SpecialToken
                | BlockQuote
                | ByteOrderMark
        )
    }

    pub(crate) fn is_notice(self) -> bool {
        self.declaration().class == Class::Notice
    }

    /// One line on what was found and what was done about it.
    pub fn message(self) -> &'static str {
        self.declaration().message
    }

    /// When the rule applies, and why it has its exactness.
    pub fn explanation(self) -> &'static str {
        self.reference().0
    }

    /// An input that the rule applies to, and the JSON that comes out.
    pub fn example(self) -> Example {
        self.reference().1
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.code(), self.name())
    }
}

/// The text is neither the code nor the name of a [`Rule`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("no rule has the code or name {0:?}")]
pub struct UnknownRule(String);

impl<'de> serde::Deserialize<'de> for Rule {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    /// Looks a rule up by its code or name, in any letter case.
    fn from_str(text: &str) -> Result<Self, UnknownRule> {
        let name = text.replace('_', "-");
        let named = |rule: &Rule| {
            rule.code().eq_ignore_ascii_case(&name) || rule.name().eq_ignore_ascii_case(&name)
        };
        Rule::ALL.iter().copied().find(named).ok_or_else(|| UnknownRule(text.to_owned()))
    }
}
