//! The text that a value was taken from, indexed for finding things in any ordinary spelling.

mod atoms;
mod calendar;
mod clock;
mod codes;
mod denial;
mod index;
mod injection;
mod keys;
mod lookup;
mod measures;
mod misreading;
mod wanted;
mod words;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use jiff::civil;
use once_cell::race::OnceBox;

pub(crate) use atoms::Atom;
pub(crate) use injection::Instructions;
pub(crate) use keys::KeyName;
pub(crate) use lookup::Lookup;

use super::Locale;
use super::facts::{Fact, Facts, Folded, Habits, Kind, Role, Text, Unit, phone, tokens};
use crate::text::{Slice, is_among};
use index::Key;
use wanted::Wanted;
use words::{Breaks, Words};

/// The text that a value was taken from. Cloning it is cheap.
///
/// ```
/// let source = jmend::Source::new("Two tickets for 28 October, at €1.200,50 each.");
/// let options = jmend::Options::new().source(source);
/// assert!(options.gate(r#"{"count": 2, "day": "2026-10-28", "price": 1200.5}"#).is_ok());
/// assert!(options.gate(r#"{"count": 2, "day": "2026-10-29", "price": 1200.5}"#).is_err());
/// ```
#[derive(Clone)]
pub struct Source(Arc<Index>);

/// These make a label another one, as in `Sub-total`.
const PREFIXES: &str = "sub sous";

/// Where something stands in the folded text, in order.
pub(crate) type Places = Vec<usize>;

struct Index {
    original: String,
    folded: Folded,
    words: Words,
    habits: Habits,
    facts: Facts,
    places: HashMap<Key, Places>,
    instructions: Instructions,
    // These are made on first use, since many values need none of them.
    dates: OnceBox<calendar::Dates>,
    times: OnceBox<clock::Times>,
    measures: OnceBox<measures::Measures>,
    dotted_codes: OnceBox<HashMap<String, Places>>,
}

impl Source {
    pub(crate) fn text(&self) -> &str {
        &self.0.original
    }

    /// Indexes `text`. Where `1.200` or `03/04/2026` has two readings, the rest of the text settles
    /// which is meant, if it can.
    pub fn new(text: impl Into<String>) -> Self {
        Self::index(text.into(), None, None)
    }

    /// Indexes `text`, whose numbers and dates then have one reading each.
    pub fn in_locale(text: impl Into<String>, locale: Locale) -> Self {
        Self::index(text.into(), Some(locale), None)
    }

    pub(crate) fn index(
        original: String,
        locale: Option<Locale>,
        today: Option<civil::Date>,
    ) -> Self {
        let folded = Folded::new(&original);
        let habits = Habits::of(&folded, locale, today);
        let facts = Facts::of(&Text { folded: &folded, habits: &habits, role: Role::Source });
        Self(Arc::new(Index {
            words: Words::new(&folded.text),
            places: index::of(&facts.all, &folded),
            instructions: Instructions::new(&folded),
            original,
            folded,
            habits,
            facts,
            dates: OnceBox::new(),
            times: OnceBox::new(),
            measures: OnceBox::new(),
            dotted_codes: OnceBox::new(),
        }))
    }

    pub(crate) fn habits(&self) -> &Habits {
        &self.0.habits
    }

    pub(crate) fn instructions(&self) -> &Instructions {
        &self.0.instructions
    }

    pub(crate) fn unit_at(&self, unit: Unit, place: usize) -> usize {
        self.0.folded.unit_at(unit, place)
    }

    /// The cells that labels at these places stand above.
    pub(crate) fn cells_below(&self, labels: &[usize]) -> HashSet<usize> {
        self.0.folded.cells_below(labels)
    }

    /// The cells beside the labels at these places that have a label of their own.
    pub(crate) fn cells_of_other_labels(&self, labels: &[usize]) -> HashSet<usize> {
        self.0.folded.cells_of_other_labels(labels)
    }

    /// Whether a prefix makes the label at `place` another, as in `Sub-total`.
    pub(crate) fn is_prefixed_at(&self, place: usize) -> bool {
        let before = self.0.folded.text.part(..place).strip_suffix(['-', ' ']).unwrap_or_default();
        let word = before.as_bytes().rsplit(|byte| !byte.is_ascii_alphabetic()).next();
        word.is_some_and(|word| is_among(word, PREFIXES))
    }

    /// Where the folded `phrase` stands as whole tokens, whatever the punctuation between them.
    pub(crate) fn find_phrase(&self, phrase: &str) -> Places {
        // A sign such as `€` is no token.
        let is_only_signs = tokens(phrase).next().is_none() && !phrase.trim().is_empty();
        if is_only_signs {
            return self
                .0
                .folded
                .text
                .match_indices(phrase.trim())
                .map(|(place, _)| place)
                .collect();
        }
        self.0.words.find(phrase, Breaks::Same)
    }

    /// The facts that start at `place`.
    fn facts_at(&self, place: usize) -> impl Iterator<Item = &Fact> {
        let all = &self.0.facts.all;
        let first = all.partition_point(|fact| fact.span.start < place);
        all[first..].iter().take_while(move |fact| fact.span.start == place)
    }

    /// Where the source has what is wanted, in order.
    fn find(&self, wanted: &Wanted) -> Places {
        let mut places = match wanted {
            Wanted::Key(key) => self.places_under(key),
            Wanted::Bare(number, measures) if self.may_mean(measures) => {
                self.places_under(&Key::Bare(number.clone()))
            }
            Wanted::Bare(..) => Places::new(),
            Wanted::Date(date) => self.places_of(*date),
            Wanted::Time(time) => self.find_time(time),
            Wanted::Phone(number) => self.find_phone(number),
            Wanted::Code(code) => self.find_identifier(code),
            Wanted::Words(phrase) => self.find_phrase(phrase),
        };
        places.sort_unstable();
        places
    }

    fn places_under(&self, key: &Key) -> Places {
        self.0.places.get(key).cloned().unwrap_or_default()
    }

    fn find_phone(&self, number: &str) -> Places {
        let is_same_line = |fact: &Fact| match &fact.kind {
            Kind::Phone(own) => phone::is_same(number, own, self.0.habits.region),
            _ => false,
        };
        let mut places = self.places_under(&Key::PhoneEnding(phone::ending(number).to_owned()));
        places.retain(|&place| self.facts_at(place).any(is_same_line));
        places
    }
}

/// The places of each key.
fn grouped<K: std::hash::Hash + Eq>(
    mentions: impl IntoIterator<Item = (K, usize)>,
) -> HashMap<K, Places> {
    let mut groups: HashMap<K, Places> = HashMap::new();
    for (key, place) in mentions {
        groups.entry(key).or_default().push(place);
    }
    groups
}

/// Where `part` starts in the `text` that it was cut from.
fn start_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
