//! Which century a year of two digits is in.

use std::ops::RangeInclusive;

use super::mention::Mention;
use super::{Date, Dates};
use crate::text::is_among;
use crate::verify::facts::{Text, tokens};
use crate::verify::today;

/// A year of two digits is no further ahead than this.
const MOST_YEARS_AHEAD: i16 = 20;
/// Nor is it further back than this, so a year from ten to twenty ahead is in either century.
const MOST_YEARS_BACK: i16 = 90;
const MOST_YEARS_SINCE_BIRTH: i16 = 105;
const BIRTH: &str = "dob birth birthdate birthday born geb geboren geburtsdatum naissance nacimiento \
    nascimento nascita nato nata geboortedatum urodzenia рождения";

pub struct Centuries {
    this_year: i16,
    speaks_of_birth: bool,
    /// The word for a birth has no date beside it, so it heads a column.
    has_column_of_births: bool,
}

impl Centuries {
    /// Only a text with a year of two digits needs the clock.
    pub fn if_needed(text: &Text, mentions: &[Mention]) -> Option<Self> {
        if !mentions.iter().any(|mention| mention.has_short_year) {
            return None;
        }
        let speaks_of_birth =
            tokens(text.all()).any(|word| is_among(text.at(&word).as_bytes(), BIRTH));
        let has_column_of_births = speaks_of_birth
            && !mentions.iter().any(|mention| text.is_labelled(&mention.span, BIRTH));
        let this_year = today(text.habits.today).year();
        Some(Self { this_year, speaks_of_birth, has_column_of_births })
    }

    /// Puts each reading in its likely centuries. In the others it is a look-alike.
    pub fn settle(&self, text: &Text, mention: &Mention, dates: &mut Dates) {
        let likely_years = self.likely_years(text, mention);
        let in_both = dates.readings.iter().flat_map(|&date| [date, a_century_earlier(date)]);
        let (likely, unlikely): (Vec<_>, Vec<_>) =
            in_both.partition(|date| date.year.is_some_and(|year| likely_years.contains(&year)));
        dates.readings = likely;
        dates.look_alikes.extend(unlikely);
    }

    fn likely_years(&self, text: &Text, mention: &Mention) -> RangeInclusive<i16> {
        // `DOB 14/7/45`
        let is_birth = self.speaks_of_birth && text.is_labelled(&mention.span, BIRTH);
        let may_be_birth = is_birth || self.has_column_of_births || text.is_value();
        let back = if may_be_birth { MOST_YEARS_SINCE_BIRTH } else { MOST_YEARS_BACK };
        let ahead = if is_birth { 0 } else { MOST_YEARS_AHEAD };
        self.this_year - back..=self.this_year + ahead
    }
}

/// A date that had a year of two digits, in this century unless that is too far ahead.
pub fn likeliest(date: Date) -> Date {
    let latest = today(None).year() + MOST_YEARS_AHEAD;
    if date.year.is_some_and(|year| year > latest) { a_century_earlier(date) } else { date }
}

fn a_century_earlier(date: Date) -> Date {
    Date { year: date.year.map(|year| year - 100), ..date }
}
