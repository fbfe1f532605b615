//! What a source with no locale shows of its habits, by its numbers, its currencies and its language.

use std::collections::HashSet;

use super::{DIVIDED_ON_DATES, agreed, language, other_mark};
use crate::text::Slice;
use crate::verify::facts::Folded;
use crate::verify::facts::number::{currency_after, currency_before, readings, runs};
use crate::verify::locale::{self, Currency, Locale, Order};

/// The regions of this language disagree on the decimal mark, as Mexico and Spain do.
const DIVIDED_ON_NUMBERS: &str = "es";
/// A longer run of digits and marks is a list, and has no vote.
const LONGEST_VOTING_NUMBER: usize = 29;

/// How many votes each clue has for a decimal mark.
mod weight {
    pub const CURRENCY: usize = 5;
    /// Beside a currency, or with two kinds of mark.
    pub const SURE_NUMBER: usize = 4;
    pub const LANGUAGE: usize = 2;
    /// Only Ireland and Malta have euros and a decimal point.
    pub const EUROS: usize = 2;
    pub const EUROS_IN_ENGLISH: usize = 1;
    /// `14.30` may be only a time.
    pub const OTHER_NUMBER: usize = 1;
}

pub struct Clues<'a> {
    folded: &'a str,
    pub language: Option<&'static str>,
    currencies: Vec<&'static Currency>,
}

impl<'a> Clues<'a> {
    pub fn of(text: &'a Folded) -> Self {
        let folded = &text.text;
        Self { folded, language: language::of(folded), currencies: currencies_in(text) }
    }

    /// The decimal mark and the mark between groups, if the clues lean clearly to one pair.
    pub fn marks(&self) -> Option<(char, char)> {
        let of_language = self.locale_of_language(DIVIDED_ON_NUMBERS);
        let mut votes = votes_of_numbers(self.folded);
        for currency in &self.currencies {
            if let Some(decimal) = agreed(currency.homes().map(|home| home.decimal)) {
                votes.add(decimal, weight::CURRENCY);
            }
        }
        if self.has_euros() {
            let is_english = self.language == Some("en");
            votes.add(',', if is_english { weight::EUROS_IN_ENGLISH } else { weight::EUROS });
        }
        if let Some(locale) = of_language {
            votes.add(locale.decimal, weight::LANGUAGE);
        }
        let decimal = votes.winner()?;
        let model = self.homes().chain(of_language).find(|locale| locale.decimal == decimal);
        Some((decimal, model.map_or(other_mark(decimal), |locale| locale.group)))
    }

    /// The order of a date's parts in the language, or else in all the homes of the currencies.
    pub fn order(&self) -> Option<Order> {
        if let Some(locale) = self.locale_of_language(DIVIDED_ON_DATES) {
            return Some(locale.order);
        }
        let of_euros = self.has_euros().then_some(Order::Day);
        agreed(self.homes().map(|home| home.order).chain(of_euros))
    }

    /// The language's usual locale, unless it is the `divided` one.
    fn locale_of_language(&self, divided: &str) -> Option<Locale> {
        self.language.filter(|&language| language != divided)?.parse().ok()
    }

    fn homes(&self) -> impl Iterator<Item = Locale> {
        self.currencies.iter().flat_map(|currency| currency.homes())
    }

    fn has_euros(&self) -> bool {
        self.currencies.iter().any(|currency| currency.codes == "EUR")
    }
}

/// For each decimal mark.
#[derive(Default)]
struct Votes {
    point: usize,
    comma: usize,
}

impl Votes {
    fn add(&mut self, decimal: char, weight: usize) {
        if decimal == ',' {
            self.comma += weight;
        } else {
            self.point += weight;
        }
    }

    /// The mark with more than twice the other's votes.
    fn winner(&self) -> Option<char> {
        if self.point > 2 * self.comma {
            Some('.')
        } else if self.comma > 2 * self.point {
            Some(',')
        } else {
            None
        }
    }
}

fn votes_of_numbers(text: &str) -> Votes {
    let mut votes = Votes::default();
    for run in runs(text, 0).filter(|run| run.len() <= LONGEST_VOTING_NUMBER) {
        let before = text.part(..run.start);
        let digits = text.part(run.clone());
        let after = text.part(run.end..);
        let Some(decimal) = decimal_shown_by(digits, after) else { continue };
        let has_currency = currency_before(before).is_some()
            || currency_after(after.trim_start_matches([',', '-'])).is_some();
        let has_both_marks = digits.contains('.') && digits.contains(',');
        // In `[1,2]` or `v1.2`, a mark says nothing.
        let is_in_list_or_code =
            before.ends_with(|last: char| last.is_ascii_alphabetic() || ",[/".contains(last));
        if has_currency || has_both_marks || digits.contains('\'') {
            votes.add(decimal, weight::SURE_NUMBER);
        } else if !is_in_list_or_code {
            votes.add(decimal, weight::OTHER_NUMBER);
        }
    }
    votes
}

fn decimal_shown_by(digits: &str, after: &str) -> Option<char> {
    let readings = readings(digits);
    match (readings.with_point, readings.with_comma) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        // `1.200,-`
        (Some(_), Some(_)) if after.starts_with(",-") => Some(','),
        // `1'200`
        (Some(_), Some(_)) if digits.contains('\'') => Some('.'),
        _ => None,
    }
}

/// Each currency once. A sign or a word counts beside a number. A code counts anywhere, but only in
/// capitals.
fn currencies_in(text: &Folded) -> Vec<&'static Currency> {
    let folded = &text.text;
    let beside_numbers = runs(folded, 0).flat_map(|run| {
        [currency_before(folded.part(..run.start)), currency_after(folded.part(run.end..))]
    });
    let signs = beside_numbers.flatten().map(|(currency, _)| currency).filter(|own| !own.is_code());
    let words = text.cased.split(|next: char| !next.is_ascii_alphabetic());
    let codes = words
        .filter(|word| word.len() == "EUR".len() && !word.contains(char::is_lowercase))
        .filter_map(|word| locale::currency(&word.to_lowercase()))
        .filter(|own| own.is_code());
    let mut seen = HashSet::new();
    signs.chain(codes).filter(|currency| seen.insert(currency.codes)).collect()
}
