//! How a source writes its numbers and dates: as its locale says, or else as it shows itself.

use std::collections::HashSet;

use jiff::civil;

use super::date::{Date, Mention};
use super::folded::Folded;
use super::number::{currency_after, currency_before, readings, runs};
use super::tokens;
use crate::text::{Slice, is_among};
use crate::verify::locale::{self, Currency, Locale, Order};

/// Folded words that are common in one language's letters and bills, and rare in the others'.
const COMMON_WORDS: [(&str, &str); 7] = [
    (
        "en",
        "the and of for your is it to with at due invoice amount paid costs quantity please from will",
    ),
    (
        "de",
        "und der die das rechnung betrag vom bis fur ihre ihr wir stuck mwst gesamt summe zu mit von ist",
    ),
    ("fr", "le les du votre vous facture montant et au ttc tva payer pour est sur une"),
    ("es", "el los las su factura importe fecha y pago usted hasta"),
    ("pt", "da do dos em nao fatura uma sua seu ate ao"),
    ("it", "il di della fattura importo totale che gli alla"),
    ("nl", "het een van uw voor factuur bedrag totaal btw te wij"),
];
const SCRIPTS: [(&str, std::ops::RangeInclusive<char>); 7] = [
    ("ko", '가'..='힣'),
    ("ja", 'ぁ'..='ヿ'),
    ("zh", '一'..='鿿'),
    ("ru", 'а'..='я'),
    ("hi", 'अ'..='ह'),
    ("th", 'ก'..='ฮ'),
    ("ar", 'ا'..='ي'),
];
/// Their regions disagree: Mexico and Spain on numbers, America and Britain on dates.
const DIVIDED_ON_NUMBERS: &str = "es";
const DIVIDED_ON_DATES: &str = "en";
/// A number beside a currency, or with both marks, counts for most. `14.30` may be only a time.
const WEIGHTS: Weights = Weights { sure_number: 4, currency: 5, language: 2, other_number: 1 };

struct Weights {
    sure_number: usize,
    currency: usize,
    language: usize,
    other_number: usize,
}

#[derive(Clone, Default)]
pub struct Habits {
    pub language: Option<&'static str>,
    /// The decimal mark, and the mark between groups.
    pub marks: Option<(char, char)>,
    pub is_east_asian: bool,
    pub order: Option<Order>,
    /// Only a locale tells it.
    pub region: Option<&'static str>,
    /// In place of the clock's date.
    pub today: Option<civil::Date>,
    is_given: bool,
}

impl Habits {
    /// For a text too short to show any.
    pub fn unknown(folded: &str) -> Self {
        let is_east_asian =
            folded.contains(|next| SCRIPTS[..3].iter().any(|(_, script)| script.contains(&next)));
        Self { is_east_asian, ..Self::default() }
    }

    /// For a string that was taken from a source with these habits. It is written as that is, or as JSON is.
    pub fn for_value(&self, folded: &str) -> Self {
        let marks = self.marks.filter(|&(decimal, _)| decimal == '.');
        Self { marks, language: self.language, today: self.today, ..Self::unknown(folded) }
    }

    pub fn in_language(language: Option<&'static str>) -> Self {
        Self { language, ..Self::default() }
    }

    /// For a decimal point, or else for a decimal comma.
    pub fn with_decimal(decimal: char) -> Self {
        Self { marks: Some((decimal, if decimal == '.' { ',' } else { '.' })), ..Self::default() }
    }

    pub fn of_locale(locale: Locale) -> Self {
        let Locale { language, region, decimal, group, order } = locale;
        Self {
            language: Some(language),
            marks: Some((decimal, group)),
            is_east_asian: SCRIPTS[..3].iter().any(|script| script.0 == language),
            order: Some(order),
            region,
            today: None,
            is_given: true,
        }
    }

    pub fn of(text: &Folded, locale: Option<Locale>, today: Option<civil::Date>) -> Self {
        let folded = &*text.text;
        let is_east_asian = Self::unknown(folded).is_east_asian;
        if let Some(given) = locale.map(Self::of_locale) {
            return Self { is_east_asian: is_east_asian || given.is_east_asian, today, ..given };
        }
        let (language, currencies) = (language_of(folded), currencies_in(&text.cased, folded));
        let of_language = |divided| {
            language.filter(|&own| own != divided).and_then(|own| own.parse::<Locale>().ok())
        };
        let homes = || currencies.iter().flat_map(|currency| currency.homes());
        let mut votes = votes_of_numbers(folded);
        let of_currencies = currencies
            .iter()
            .filter_map(|currency| agreed(currency.homes().map(|home| home.decimal)));
        let has_euros = currencies.iter().any(|currency| currency.codes == "EUR");
        // Only Ireland and Malta have euros and a decimal point.
        let of_euros =
            has_euros.then_some((',', if language == Some("en") { 1 } else { WEIGHTS.language }));
        let of_words =
            of_language(DIVIDED_ON_NUMBERS).map(|usual| (usual.decimal, WEIGHTS.language));
        for (decimal, weight) in
            of_currencies.map(|mark| (mark, WEIGHTS.currency)).chain(of_euros).chain(of_words)
        {
            votes[usize::from(decimal == ',')] += weight;
        }
        let decimal = match votes {
            [point, comma] if point > 2 * comma => Some('.'),
            [point, comma] if comma > 2 * point => Some(','),
            _ => None,
        };
        let usual = homes()
            .chain(of_language(DIVIDED_ON_NUMBERS))
            .find(|usual| Some(usual.decimal) == decimal);
        let marks = decimal.map(|decimal| {
            (decimal, usual.map_or(if decimal == '.' { ',' } else { '.' }, |usual| usual.group))
        });
        let order = of_language(DIVIDED_ON_DATES).map(|usual| usual.order);
        let order =
            order.or(agreed(homes().map(|home| home.order).chain(has_euros.then_some(Order::Day))));
        Self { language, marks, is_east_asian, order, region: None, today, is_given: false }
    }

    /// How the dates without dots are written, and those with. One `18/03/2026` settles those like it.
    pub(super) fn orders(&self, mentions: &[Mention]) -> Orders {
        let shown = |has_dots: bool| {
            let alike = mentions.iter().filter(|each| each.has_dots == has_dots && each.is_sure);
            let sure = alike.filter_map(|mention| {
                let mut orders = mention
                    .readings
                    .iter()
                    .filter(|(order, date)| *order != Some(Order::Year) && date.year.is_some());
                orders.next().filter(|_| orders.next().is_none())?.0
            });
            Vec::from_iter(sure)
        };
        let of_names = mentions
            .iter()
            .filter_map(|mention| mention.language.filter(|&own| own != DIVIDED_ON_DATES));
        let of_names = agreed(of_names.filter_map(|own| Some(own.parse::<Locale>().ok()?.order)));
        let usual = self.order.or(of_names.filter(|_| self.language.is_none()));
        let orders = [false, true].map(|has_dots| match (usual, shown(has_dots)) {
            (Some(Order::Day | Order::Month), _) if self.is_given => usual,
            (_, shown) if !shown.is_empty() => agreed(shown.into_iter()),
            _ if has_dots => Some(Order::Day),
            (usual, _) => usual.filter(|&usual| usual != Order::Year),
        });
        Orders { by_dots: orders, is_year_first: usual == Some(Order::Year) }
    }
}

#[derive(Default)]
pub struct Orders {
    by_dots: [Option<Order>; 2],
    is_year_first: bool,
}

impl Orders {
    /// The readings that are meant, and the others.
    pub fn settle(&self, mention: &Mention) -> (Vec<Date>, Vec<Date>) {
        let has = |order: &Order| mention.readings.iter().any(|reading| reading.0 == Some(*order));
        let is_yearless = mention.readings.iter().all(|(_, date)| date.year.is_none());
        let year_first = if is_yearless { Order::Month } else { Order::Year };
        let year_first = self.is_year_first.then_some(year_first).filter(has);
        let meant = year_first.or(self.by_dots[usize::from(mention.has_dots)].filter(has));
        let is_meant = |order: Option<Order>| match meant {
            Some(_) => order == meant,
            None => mention.readings.len() == 1 || order != Some(Order::Year),
        };
        let dates = |wanted: bool| {
            let readings = mention.readings.iter().filter(|(order, _)| is_meant(*order) == wanted);
            readings.map(|&(_, date)| date).collect()
        };
        (dates(true), dates(false))
    }
}

fn agreed<T: PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|first| all.all(|other| other == *first))
}

/// For a decimal point, and for a decimal comma.
fn votes_of_numbers(text: &str) -> [usize; 2] {
    let mut votes = [0; 2];
    for run in runs(text, 0).filter(|run| run.len() < 30) {
        let (before, digits, after) =
            (text.part(..run.start), text.part(run.clone()), text.part(run.end..));
        let is_comma = match readings(digits) {
            [Some(_), Some(_)] if after.starts_with(",-") => true,
            [Some(_), Some(_)] if digits.contains('\'') => false,
            [point, comma] if point.is_some() != comma.is_some() => comma.is_some(),
            _ => continue,
        };
        let has_currency = currency_before(before).is_some()
            || currency_after(after.trim_start_matches([',', '-'])).is_some();
        let is_sure =
            has_currency || digits.contains('\'') || digits.contains('.') && digits.contains(',');
        // In a row of values with commas between them, or in a code, a mark says nothing.
        if is_sure
            || !before.ends_with(|last: char| last.is_ascii_alphabetic() || ",[/".contains(last))
        {
            votes[usize::from(is_comma)] +=
                if is_sure { WEIGHTS.sure_number } else { WEIGHTS.other_number };
        }
    }
    votes
}

/// Each once. A code counts anywhere, but only in capitals.
fn currencies_in(original: &str, folded: &str) -> Vec<&'static Currency> {
    let beside = runs(folded, 0).flat_map(|run| {
        [currency_before(folded.part(..run.start)), currency_after(folded.part(run.end..))]
    });
    let is_code = |currency: &&Currency| currency.written == currency.codes;
    let signs =
        beside.flatten().map(|(currency, _)| currency).filter(|currency| !is_code(currency));
    let capitals = original
        .split(|next: char| !next.is_ascii_alphabetic())
        .filter(|word| word.len() == 3 && !word.contains(char::is_lowercase));
    let codes = capitals.filter_map(|word| locale::currency(&word.to_lowercase())).filter(is_code);
    let mut seen = HashSet::new();
    signs.chain(codes).filter(|currency| seen.insert(currency.codes)).collect()
}

fn language_of(text: &str) -> Option<&'static str> {
    const ENOUGH: usize = 2000;
    let mut counts = [0; COMMON_WORDS.len()];
    for word in tokens(text).take(ENOUGH).map(|token| text.part(token).as_bytes()) {
        for (count, (_, words)) in counts.iter_mut().zip(COMMON_WORDS) {
            *count += usize::from(is_among(word, words));
        }
    }
    let most = counts.into_iter().max().unwrap_or(0);
    let by_script = SCRIPTS.iter().find(|(_, script)| {
        text.chars().take(ENOUGH).filter(|next| script.contains(next)).count() > most
    });
    let mut leaders = counts.iter().zip(COMMON_WORDS).filter(|(count, _)| **count == most);
    by_script
        .map(|script| script.0)
        .or(leaders.next().filter(|_| leaders.next().is_none()).map(|(_, (language, _))| language))
}
