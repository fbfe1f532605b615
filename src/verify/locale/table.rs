//! The facts from CLDR and libphonenumber. They are a table, since libraries with all of their data
//! would take minutes to build and double the JavaScript package.

use std::collections::HashMap;

use super::{Locale, Order};
use crate::lazy::Lazy;
use crate::verify::fold::fold;

/// What people write and CLDR does not list, as rows of `cldr.tsv`.
const INFORMAL: &str = "\
months\tde\t\t\tmrz
months\ten\tjany\tfeby\t\t\t\t\t\taugt\tseptr\toctr\tnovr\tdecr
months\tes\t\t\t\t\t\t\t\t\tsep set
months\tth\tม.ค\tก.พ\tมี.ค\tเม.ย\tพ.ค\tมิ.ย\tก.ค\tส.ค\tก.ย\tต.ค\tพ.ย\tธ.ค
scales\ten\thundred=2 mn=6 mm=6 mio=6 mil=6 mln=6 bln=9 lakhs=5 lac=5 lacs=5 crores=7 lpa=5 grand=3
scales\tde\ttsd=3 t=3 teur=3 mill=6
scales\tfr\tmds=9 mrd=9
scales\tit\tmila=3
scales\tru\tт=3 к=3
currency\tFr\tCHF\tde-CH
currency\tSFr\tCHF\tde-CH
currency\tUS$\tUSD\t
currency\teuro euros евро\tEUR\t
currency\tdollar dollars bucks\tUSD AUD CAD HKD NZD SGD\t
currency\tpound pounds quid\tGBP\t
currency\trupees\tINR PKR\t
currency\tyen\tJPY\t
currency\tyuan\tCNY\t
currency\tfranken francs\tCHF\t
currency\tC$\tCAD\t
currency\tAU$\tAUD\t
currency\tS$\tSGD\t
currency\tRMB\tCNY\tzh-CN
currency\t元\tCNY TWD\tzh-CN
currency\t円\tJPY\tja-JP
currency\t원\tKRW\tko-KR
currency\tр руб рублей рубля\tRUB\tru-RU
currency\tгрн\tUAH\tuk-UA
currency\treais\tBRL\tpt-BR
currency\tRs\tINR PKR\ten-IN
currency\tTL\tTRY\ttr-TR";
/// A word is looked up in the text's own language, and then in these in turn.
const COMMON: [&str; 22] = [
    "en", "de", "fr", "es", "pt", "it", "nl", "ru", "pl", "sv", "da", "nb", "fi", "cs", "tr", "uk",
    "ro", "hu", "el", "id", "hi", "ar",
];

static TABLE: Lazy<Table> = Lazy::new(Table::read);

/// By the folded word.
type Meanings = HashMap<String, Vec<Meaning>>;

#[derive(Default)]
struct Table {
    locales: HashMap<String, Locale>,
    months: Meanings,
    scales: Meanings,
    currencies: HashMap<String, Currency>,
    /// The year before each era's first.
    eras: HashMap<String, i16>,
    dialling: Vec<Dialling>,
}

/// What a word stands for in one language.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub language: &'static str,
    /// A month's number, or a scale's power of ten.
    pub value: i8,
}

/// How a region's telephone numbers start.
pub struct Dialling {
    pub region: &'static str,
    /// From abroad.
    pub code: &'static str,
    /// At home. It may be empty.
    pub trunk: &'static str,
}

/// One way to write a currency.
pub struct Currency {
    /// A sign, a word or a code: `$`, `euros` or `CHF`.
    pub written: &'static str,
    /// The ISO codes that it may stand for, with spaces between them.
    pub codes: &'static str,
    homes: &'static str,
}

impl Currency {
    /// Whether it is written as its ISO code.
    pub fn is_code(&self) -> bool {
        self.written == self.codes
    }

    /// Where it is used. One that is used everywhere has none.
    pub fn homes(&self) -> impl Iterator<Item = Locale> {
        self.homes.split_whitespace().filter_map(|tag| tag.parse().ok())
    }
}

impl Table {
    fn read() -> Self {
        let mut table = Self::default();
        for line in include_str!("cldr.tsv").lines().chain(INFORMAL.lines()) {
            table.add(&Vec::from_iter(line.split('\t')));
        }
        table
    }

    /// Gives `None` at a row that is malformed.
    fn add(&mut self, row: &[&'static str]) -> Option<()> {
        match *row {
            ["locale", tag, decimal, group, order] => {
                let locale = Locale {
                    language: tag.split('-').next()?,
                    region: None,
                    decimal: decimal.chars().next()?,
                    group: group.replace('_', " ").chars().next()?,
                    order: match order {
                        "DMY" => Order::Day,
                        "MDY" => Order::Month,
                        _ => Order::Year,
                    },
                };
                self.locales.insert(tag.to_lowercase(), locale);
            }
            ["months", language, ref months @ ..] => {
                for (month, names) in (1..).zip(months) {
                    for name in names.split_whitespace() {
                        let meaning = Meaning { language, value: month };
                        self.months.entry(fold(name)).or_default().push(meaning);
                    }
                }
            }
            ["scales", language, scales] => {
                for (word, power) in scales.split(' ').filter_map(|scale| scale.split_once('=')) {
                    let meaning = Meaning { language, value: power.parse().ok()? };
                    self.scales.entry(fold(word)).or_default().push(meaning);
                }
            }
            ["currency", spellings, codes, homes] => {
                for written in spellings.split(' ') {
                    self.currencies.insert(fold(written), Currency { written, codes, homes });
                }
            }
            ["dialling", region, code, trunk] => {
                self.dialling.push(Dialling { region, code, trunk })
            }
            ["era", names, year] => {
                let year = year.parse().ok()?;
                self.eras.extend(names.split(' ').map(|name| (fold(name), year)));
            }
            _ => {}
        }
        Some(())
    }
}

/// The meaning of `word` in `language`, or else in the first common language that has it.
fn meaning(meanings: &Meanings, word: &str, language: Option<&str>) -> Option<Meaning> {
    let known = meanings.get(word)?;
    let mut languages = language.into_iter().chain(COMMON);
    languages
        .find_map(|language| known.iter().find(|meaning| meaning.language == language))
        .copied()
}

pub fn locale(lower_tag: &str) -> Option<Locale> {
    TABLE.locales.get(lower_tag).copied()
}

/// The month that a folded word names, counted from 1.
pub fn month(word: &str, language: Option<&str>) -> Option<Meaning> {
    meaning(&TABLE.months, word, language)
}

/// The power of ten that a folded word names.
pub fn scale(word: &str, language: Option<&str>) -> Option<Meaning> {
    meaning(&TABLE.scales, word, language)
}

/// The currency that a folded word or sign names.
pub fn currency(word: &str) -> Option<&'static Currency> {
    TABLE.currencies.get(word)
}

/// The year before the first of the era with this folded name.
pub fn era(name: &str) -> Option<i16> {
    TABLE.eras.get(name).copied()
}

pub fn dialling() -> impl Iterator<Item = &'static Dialling> {
    TABLE.dialling.iter()
}
