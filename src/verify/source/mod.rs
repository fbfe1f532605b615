//! The text that a value was taken from, indexed for finding things in any ordinary spelling.

mod atoms;
mod calendar;
mod codes;
mod folded;
mod habits;
mod injection;
mod lookup;
mod numbers;
mod sentences;
mod words;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use once_cell::race::OnceBox;

pub(crate) use atoms::{Atom, Kind as AtomKind, atoms_of};
pub(crate) use folded::Unit;
pub(crate) use injection::Instructions;
pub(crate) use lookup::Lookup;
pub(crate) use numbers::{decimal, written_number};
pub(crate) use words::tokens;

use super::dates::Date;
use super::{Locale, times};
use crate::json::{brief, quote};
use crate::text::is_among;
use calendar::Dates;
use folded::Folded;
use habits::Habits;
use words::Words;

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

/// Folded.
const DENIALS: &str = "no not never nothing without nicht kein keine ohne pas non sans sin nao sem senza niet geen не без";
/// These may stand between a denial and what it denies.
const PASSED_OVER: &str = "want need a an any be is yet been encore ete sido foi stato";

const DENYING_ANSWERS: &str = "no false nein non nee nao нет";
const PREFIXES: &str = "sub sous";

/// Where something stands in the folded text, in order.
pub(crate) type Places = Vec<usize>;

struct Index {
    original: String,
    folded: Folded,
    words: Words,
    habits: Habits,
    numbers: HashMap<BigDecimal, Places>,
    look_alikes: HashMap<BigDecimal, Places>,
    /// The mention at each of their places, and what it is.
    meant: HashMap<usize, (Range<usize>, Option<BigDecimal>)>,
    instructions: Instructions,
    // Most values need none of these, and their patterns take time to compile.
    dates: OnceBox<Dates>,
    times: OnceBox<HashMap<u32, Places>>,
    addresses: OnceBox<HashMap<String, Places>>,
    dotted_codes: OnceBox<HashMap<String, Places>>,
}

impl Source {
    pub(crate) fn text(&self) -> &str {
        &self.0.original
    }

    /// Indexes `text`. Where `1.200` or `03/04/2026` has two readings, the rest of the text settles
    /// which is meant, if it can.
    pub fn new(text: impl Into<String>) -> Self {
        Self::index(text.into(), None)
    }

    /// Indexes `text`, whose numbers and dates then have one reading each.
    pub fn in_locale(text: impl Into<String>, locale: Locale) -> Self {
        Self::index(text.into(), Some(locale))
    }

    pub(crate) fn index(original: String, locale: Option<Locale>) -> Self {
        let folded = Folded::new(&original);
        let (words, habits) =
            (Words::new(&folded.text), Habits::of(&original, &folded.text, locale));
        let (mut numbers, mut look_alikes) =
            (grouped(numbers::in_words(&folded.text)), HashMap::<_, Places>::new());
        let mut meant = HashMap::new();
        for numbers::Mention { span, readings, look_alikes: others } in
            numbers::mentions(&folded, &habits)
        {
            let place = span.start;
            meant.extend((!others.is_empty()).then(|| (place, (span, readings.first().cloned()))));
            readings.into_iter().for_each(|number| numbers.entry(number).or_default().push(place));
            others
                .into_iter()
                .for_each(|number| look_alikes.entry(number).or_default().push(place));
        }
        let instructions = Instructions::new(&folded);
        let (dates, times, addresses, dotted_codes) = Default::default();
        Self(Arc::new(Index {
            original,
            folded,
            words,
            habits,
            numbers,
            look_alikes,
            meant,
            instructions,
            dates,
            times,
            addresses,
            dotted_codes,
        }))
    }

    pub(crate) fn instructions(&self) -> &Instructions {
        &self.0.instructions
    }

    pub(crate) fn unit_at(&self, unit: Unit, place: usize) -> usize {
        self.0.folded.unit_at(unit, place)
    }

    /// The cells that labels at these places stand above.
    pub(crate) fn cells_below(&self, labels: &[usize]) -> HashSet<usize> {
        let mut below = HashSet::new();
        labels.iter().for_each(|&place| self.0.folded.add_cells_below(place, &mut below));
        below
    }

    pub(crate) fn cells_of_other_labels(&self, labels: &[usize]) -> HashSet<usize> {
        self.0.folded.cells_of_other_labels(labels)
    }

    /// Whether a prefix makes the label at `place` another, as in `Sub-total`.
    pub(crate) fn is_prefixed_at(&self, place: usize) -> bool {
        let before = self.0.folded.text[..place].strip_suffix(['-', ' ']).unwrap_or_default();
        let word = before.as_bytes().rsplit(|byte| !byte.is_ascii_alphabetic()).next();
        word.is_some_and(|word| is_among(word, PREFIXES))
    }

    /// Where the folded `phrase` stands as whole tokens, whatever the punctuation between them.
    pub(crate) fn find_phrase(&self, phrase: &str) -> Places {
        // A sign such as `€` is no token.
        match tokens(phrase).next().is_none() && !phrase.trim().is_empty() {
            true => {
                self.0.folded.text.match_indices(phrase.trim()).map(|(place, _)| place).collect()
            }
            false => self.0.words.find(phrase, true),
        }
    }

    /// Whether the words just before `place` deny it, as in `don't want a refund`, or its answer
    /// does, as in `Paid: no`.
    pub(crate) fn is_denied_at(&self, place: usize) -> bool {
        let folded = &self.0.folded;
        let start = folded.sentence(folded.sentence_at(place)).map_or(0, |sentence| sentence.start);
        let before = &folded.text[start..place];
        let mut words = before.rsplit(' ').skip(1).take(4);
        let word = words.find(|word| !is_among(word.as_bytes(), PASSED_OVER)).unwrap_or_default();
        let rest = &folded.text[place..folded.cell(folded.cell_at(place)).end.max(place)];
        let answer = Some(rest)
            .filter(|rest| rest.len() < 64)
            .and_then(|rest| rest.split_once(": "))
            .map_or("", |(_, answer)| answer);
        word.ends_with("n't")
            || is_among(answer.trim_end_matches(['.', ' ']).as_bytes(), DENYING_ANSWERS)
            || is_among(word.as_bytes(), DENIALS)
            || before.ends_with(['未', '不', '非', '没', '미'])
    }

    fn find(&self, atom: &Atom) -> Places {
        let index = &*self.0;
        let text = &index.folded.text;
        let mut places: Places = match &atom.kind {
            AtomKind::Word => self.find_phrase(&atom.text),
            AtomKind::Number(readings) => readings
                .iter()
                .flat_map(|number| index.numbers.get(number))
                .flatten()
                .copied()
                .collect(),
            AtomKind::Digits(readings) => {
                let either =
                    |number| [&index.numbers, &index.look_alikes].map(|known| known.get(number));
                let is_code =
                    |place: &usize| index.meant.get(place).is_some_and(|meant| meant.1.is_none());
                let places = readings.iter().flat_map(either).flatten().flatten().copied();
                places.filter(|place| !is_code(place)).collect()
            }
            // As a date, it has been looked for under each way that it is mentioned.
            AtomKind::Date(_) => Places::new(),
            AtomKind::Time(readings) => {
                let each = || {
                    times::times(text).flat_map(|(span, readings)| {
                        readings.into_iter().map(move |time| (time, span.start))
                    })
                };
                let times = index.times.get_or_init(|| Box::new(grouped(each())));
                readings.iter().flat_map(|time| times.get(time)).flatten().copied().collect()
            }
            AtomKind::Address => {
                let addresses = index
                    .addresses
                    .get_or_init(|| Box::new(grouped(atoms::addresses_in_source(text))));
                return addresses.get(atoms::bare_address(&atom.text)).cloned().unwrap_or_default();
            }
            AtomKind::Identifier => self.find_identifier(&atom.text),
        };
        // What looked like a date or a number may be a code, and a code may be an amount and its unit.
        if places.is_empty() {
            places = match &atom.kind {
                AtomKind::Date(_) | AtomKind::Time(_) => self.find_phrase(&atom.text),
                AtomKind::Number(_) | AtomKind::Digits(_)
                    if atom.text.len() >= 7
                        && atom.text.bytes().all(|byte| byte.is_ascii_digit()) =>
                {
                    self.find_identifier(&atom.text)
                }
                AtomKind::Identifier => numbers::before_unit(&atom.text)
                    .and_then(|number| {
                        index.numbers.get(&number).or(index.look_alikes.get(&number)).cloned()
                    })
                    .unwrap_or_default(),
                _ => places,
            };
        }
        places.sort_unstable();
        places
    }

    /// How the source has the digits of an atom that it does not have, if it has them at all.
    pub(crate) fn misreading(&self, atom: &Atom) -> Option<String> {
        let index = &*self.0;
        let quoted = |span: &Range<usize>| brief(&quote(index.folded.text[span.clone()].trim()));
        match &atom.kind {
            AtomKind::Number(readings) => {
                let place =
                    *readings.iter().find_map(|number| index.look_alikes.get(number))?.first()?;
                Some(match index.meant.get(&place)? {
                    (span, Some(meant)) if *meant < 0 => {
                        format!(
                            "its {} is marked as negative, so it is {}",
                            quoted(span),
                            brief(&meant.to_plain_string())
                        )
                    }
                    (span, Some(meant)) => {
                        format!("its {} is {}", quoted(span), brief(&meant.to_plain_string()))
                    }
                    (span, None) => format!("it has the code {}, with its zeros", quoted(span)),
                })
            }
            AtomKind::Date(readings) => {
                let span = readings.iter().find_map(|date| self.dates().look_alikes.get(date))?;
                Some(format!("its {} has the day and the month in another order", quoted(span)))
            }
            _ => None,
        }
    }
}

fn grouped<K: std::hash::Hash + Eq>(
    mentions: impl IntoIterator<Item = (K, usize)>,
) -> HashMap<K, Places> {
    let mut groups: HashMap<K, Places> = HashMap::new();
    mentions.into_iter().for_each(|(key, place)| groups.entry(key).or_default().push(place));
    groups
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
