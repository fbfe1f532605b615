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
    /// A repair that has one sensible reading.
    Cosmetic(Stage),
    /// A repair that guesses, loses or invents.
    Lossy(Stage),
    /// A reason to doubt the value, which changes none of its bytes.
    Finding,
    /// A finding about the response or the call around the value.
    Response,
    /// A finding that the user asked for, with a schema, a source or a checks file.
    Check,
    /// Shown, but no reason to refuse.
    Notice,
}

/// What a rule's row may say of it, beside its class.
#[derive(Clone, Copy)]
enum Property {
    /// It shows that the reply stopped before its end.
    Cut,
    /// It shows that something stands in for data which the reply does not hold.
    Omission,
    /// It removes text from around the value that is no part of any value.
    Around,
    /// It drops words that jmend does not know to be harmless.
    Words,
    /// It drops words that are taken to be harmless, such as stock words or reasoning.
    HarmlessWords,
    /// It faults the turn as a whole, so each of the calls may still be right.
    OfTurn,
    /// It is no check, but fails a value that is checked.
    FailsChecks,
    /// Each finding's own message names the keys at fault, and so takes the place of advice.
    OwnMessage,
}

impl Property {
    const fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// The parts of a row that repairs, verdicts and reports need.
struct Declaration {
    code: &'static str,
    name: &'static str,
    class: Class,
    /// The [`Property::bit`] of each.
    properties: u16,
    message: &'static str,
    advice: Option<&'static str>,
}

/// The parts of a row that only the list of rules shows.
struct Reference {
    explanation: &'static str,
    example: Example,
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
            Class::Cosmetic(_) => Some(Exactness::Cosmetic),
            Class::Lossy(_) => Some(Exactness::Lossy),
            Class::Finding | Class::Response | Class::Check | Class::Notice => None,
        }
    }

    /// The stage of a repair. A finding has none.
    pub fn stage(self) -> Option<Stage> {
        match self.declaration().class {
            Class::Cosmetic(stage) | Class::Lossy(stage) => Some(stage),
            Class::Finding | Class::Response | Class::Check | Class::Notice => None,
        }
    }

    /// One line on what was found and what was done about it.
    pub fn message(self) -> &'static str {
        self.declaration().message
    }

    /// What to tell the model of it, as the end of a sentence.
    pub(crate) fn advice(self) -> Option<&'static str> {
        self.declaration().advice
    }

    /// When the rule applies, and why it has its exactness.
    pub fn explanation(self) -> &'static str {
        self.reference().explanation
    }

    /// An input that the rule applies to, and the JSON that comes out.
    pub fn example(self) -> Example {
        self.reference().example
    }

    /// The rules for words that jmend does not know to be harmless. Allow them if you asked the model
    /// for reasoning or notes.
    pub const WORDS: [Rule; 3] = Self::all_with(Property::Words);

    /// Whether it is one of the [`WORDS`](Self::WORDS), which change no value.
    pub fn drops_words(self) -> bool {
        self.has(Property::Words)
    }

    /// The command's flag that passes these rules.
    pub fn flag_allowing(rules: impl IntoIterator<Item = Rule>) -> String {
        let names = Vec::from_iter(RuleSet::from_iter(rules).rules().map(Rule::name));
        format!("--allow {}", names.join(","))
    }

    /// Whether it makes [`Outcome::passes_checks`](crate::Outcome::passes_checks) false: a schema
    /// error, a failed check or hidden characters.
    pub fn fails_checks(self) -> bool {
        self.is_check() || self.has(Property::FailsChecks)
    }

    /// Whether a value that is refused for it may be just what was meant.
    pub(crate) fn may_be_right(self) -> bool {
        !self.is_cut() && (!self.is_about_response() || self.has(Property::OfTurn))
    }

    pub(crate) fn is_check(self) -> bool {
        self.declaration().class == Class::Check
    }

    pub(crate) fn is_about_response(self) -> bool {
        self.declaration().class == Class::Response
    }

    pub(crate) fn is_notice(self) -> bool {
        self.declaration().class == Class::Notice
    }

    /// See [`Property::Cut`].
    pub(crate) fn is_cut(self) -> bool {
        self.has(Property::Cut)
    }

    /// See [`Property::Omission`].
    pub(crate) fn is_omission(self) -> bool {
        self.has(Property::Omission)
    }

    /// See [`Property::Around`].
    pub(crate) fn is_around(self) -> bool {
        self.has(Property::Around)
    }

    /// See [`Property::HarmlessWords`].
    pub(crate) fn drops_harmless_words(self) -> bool {
        self.has(Property::HarmlessWords)
    }

    /// Whether its findings' messages tell the model enough, with no advice.
    pub(crate) fn has_own_message(self) -> bool {
        self.is_check() || self.has(Property::OwnMessage)
    }

    const fn has(self, property: Property) -> bool {
        self.declaration().properties & property.bit() != 0
    }

    /// A constant that this fills does not compile unless exactly `N` rules have the property.
    const fn all_with<const N: usize>(property: Property) -> [Rule; N] {
        let mut found = [Self::ALL[0]; N];
        let mut len = 0;
        let mut rest = Self::ALL;
        while let [rule, later @ ..] = rest {
            if rule.has(property) {
                found[len] = *rule;
                len += 1;
            }
            rest = later;
        }
        assert!(len == N);
        found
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
