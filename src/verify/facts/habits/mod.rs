//! How a source writes its numbers and dates: as its locale says, or else as it shows itself.

mod clues;
mod language;

use jiff::civil;

use super::Folded;
use crate::verify::locale::{Locale, Order};
use clues::Clues;

/// The regions of this language disagree on the order of a date's parts.
pub const DIVIDED_ON_DATES: &str = "en";

#[derive(Clone, Default)]
pub struct Habits {
    pub language: Option<&'static str>,
    /// The decimal mark, and the mark between groups.
    pub marks: Option<(char, char)>,
    pub is_east_asian: bool,
    pub order: Option<Order>,
    /// Known only from a locale.
    pub region: Option<&'static str>,
    /// In place of the clock's date.
    pub today: Option<civil::Date>,
    /// They come from a locale, and not from the text.
    pub(super) is_given: bool,
}

impl Habits {
    pub fn of(text: &Folded, locale: Option<Locale>, today: Option<civil::Date>) -> Self {
        let is_east_asian = language::has_east_asian_script(&text.text);
        if let Some(given) = locale.map(Self::of_locale) {
            return Self { is_east_asian: is_east_asian || given.is_east_asian, today, ..given };
        }
        let clues = Clues::of(text);
        Self {
            language: clues.language,
            marks: clues.marks(),
            is_east_asian,
            order: clues.order(),
            region: None,
            today,
            is_given: false,
        }
    }

    pub fn of_locale(locale: Locale) -> Self {
        let Locale { language, region, decimal, group, order } = locale;
        Self {
            language: Some(language),
            marks: Some((decimal, group)),
            is_east_asian: language::is_east_asian(language),
            order: Some(order),
            region,
            today: None,
            is_given: true,
        }
    }

    /// For a text too short to show more than its script.
    pub fn unknown(folded: &str) -> Self {
        Self { is_east_asian: language::has_east_asian_script(folded), ..Self::default() }
    }

    /// For a string that was taken from a source with these habits. It may be written as the source is
    /// or as JSON is, so the source's marks hold only if they have a decimal point too.
    pub fn for_value(&self, folded: &str) -> Self {
        let marks = self.marks.filter(|&(decimal, _)| decimal == '.');
        Self { marks, language: self.language, today: self.today, ..Self::unknown(folded) }
    }

    pub fn in_language(language: Option<&'static str>) -> Self {
        Self { language, ..Self::default() }
    }

    /// For a decimal point, or else for a decimal comma.
    pub fn with_decimal(decimal: char) -> Self {
        Self { marks: Some((decimal, other_mark(decimal))), ..Self::default() }
    }
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// The item that all of them are, if there are any.
pub fn agreed<T: PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
    let first = all.next()?;
    all.all(|other| other == first).then_some(first)
}

/// The item, if there is exactly one.
pub fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    let first = all.next()?;
    all.next().is_none().then_some(first)
}
