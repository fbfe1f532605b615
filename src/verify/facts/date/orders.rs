//! Whether a text's `03/04/2026` has the day or the month first.

use super::Dates;
use super::mention::{Mention, Reading};
use crate::verify::facts::habits::{DIVIDED_ON_DATES, Habits, agreed, only};
use crate::verify::locale::{Locale, Order};

/// Dates with dots are settled apart from the others, since one text may have both habits.
#[derive(Default)]
pub struct Orders {
    with_dots: Option<Order>,
    without_dots: Option<Order>,
    is_year_first: bool,
}

impl Orders {
    /// A locale's order of day and month holds. Otherwise, one `18/03/2026` settles those like it.
    pub fn of(habits: &Habits, mentions: &[Mention]) -> Self {
        let usual = match (habits.order, habits.language) {
            (None, None) => order_of_month_names(mentions),
            (order, _) => order,
        };
        let day_or_month = usual.filter(|&usual| usual != Order::Year);
        let is_year_first = usual == Some(Order::Year);
        if habits.is_given && day_or_month.is_some() {
            return Self { with_dots: usual, without_dots: usual, is_year_first };
        }
        let sure = mentions.iter().filter(|mention| mention.is_sure);
        Self {
            with_dots: shown_or(sure.clone().filter(|each| each.has_dots), Some(Order::Day)),
            without_dots: shown_or(sure.filter(|each| !each.has_dots), day_or_month),
            is_year_first,
        }
    }

    /// Parts a mention's readings into those that are meant and their look-alikes.
    pub fn settle(&self, mention: &Mention) -> Dates {
        let meant = self.meant(mention);
        let is_meant = |reading: &Reading| match meant {
            Some(_) => reading.order == meant,
            // With nothing to go by, the year comes first only if it must.
            None => reading.order != Some(Order::Year) || mention.readings.len() == 1,
        };
        let mut dates =
            Dates { readings: Vec::new(), look_alikes: Vec::new(), is_range: mention.is_range };
        for reading in &mention.readings {
            if is_meant(reading) {
                dates.readings.push(reading.date);
            } else {
                dates.look_alikes.push(reading.date);
            }
        }
        dates
    }

    /// The text's order, if the mention can be read in it.
    fn meant(&self, mention: &Mention) -> Option<Order> {
        let allows = |order| mention.readings.iter().any(|reading| reading.order == Some(order));
        // Where the year comes first, the month comes before the day.
        let largest_first = if mention.has_year() { Order::Year } else { Order::Month };
        if self.is_year_first && allows(largest_first) {
            return Some(largest_first);
        }
        let usual = if mention.has_dots { self.with_dots } else { self.without_dots };
        usual.filter(|&order| allows(order))
    }
}

/// The order that the languages of the months' names agree on.
fn order_of_month_names(mentions: &[Mention]) -> Option<Order> {
    let languages = mentions.iter().filter_map(|mention| mention.language);
    let telling = languages.filter(|&language| language != DIVIDED_ON_DATES);
    let locales = telling.filter_map(|language| language.parse::<Locale>().ok());
    agreed(locales.map(|locale| locale.order))
}

/// The order that the mentions agree on, or `usual` if none of them shows one.
fn shown_or<'a>(
    mentions: impl Iterator<Item = &'a Mention>,
    usual: Option<Order>,
) -> Option<Order> {
    let mut shown = mentions.filter_map(order_shown_by).peekable();
    if shown.peek().is_some() { agreed(shown) } else { usual }
}

/// `18/03/2026` can only have the day first.
fn order_shown_by(mention: &Mention) -> Option<Order> {
    let has_year_last =
        |reading: &&Reading| reading.date.year.is_some() && reading.order != Some(Order::Year);
    only(mention.readings.iter().filter(has_year_last))?.order
}
