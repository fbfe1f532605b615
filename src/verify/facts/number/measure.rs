//! What makes a number an amount or a quantity.

use std::collections::HashMap;

use bigdecimal::BigDecimal;

use super::decimal;
use crate::lazy::Lazy;
use crate::text::{Slice, is_among};
use crate::verify::facts::chars::{is_letter, skip_space};
use crate::verify::fold::fold;
use crate::verify::locale::{self, Currency};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Measure {
    /// By its ISO code.
    Currency(&'static str),
    /// A row of `UNITS`.
    Unit(usize),
}

/// The units that one name in a text may stand for.
#[derive(Clone, Copy)]
pub struct Units {
    pub measures: &'static [Measure],
    /// Of the name, with any space before it.
    pub len: usize,
}

impl Measure {
    /// The units whose name starts `text`, after at most a space.
    pub(super) fn after(text: &str) -> Option<Units> {
        let from_name = skip_space(text);
        let Units { measures, len } = longest_name(from_name)?;
        let (name, rest) = from_name.halves(len);
        let is_something_else = if text.starts_with(' ') {
            // `3 in stock`
            let is_word = is_among(name.as_bytes(), ALSO_WORDS)
                && rest.trim_start().starts_with(char::is_alphanumeric);
            let opens_quotation = name.starts_with(['"', '\'']);
            is_word || opens_quotation
        } else {
            // `21st`
            name == "st"
        };
        (!is_something_else).then_some(Units { measures, len: text.len() - rest.len() })
    }

    pub(super) fn of(currency: &Currency) -> impl Iterator<Item = Self> + use<> {
        currency.codes.split(' ').map(Self::Currency)
    }

    /// What a folded word may stand for by itself.
    pub fn named(word: &str) -> Vec<Self> {
        let currencies = locale::currency(word).into_iter().flat_map(Self::of);
        let units = BY_NAME.get(word).into_iter().flatten().copied();
        currencies.chain(units).collect()
    }

    /// What it measures.
    pub fn kind(self) -> &'static str {
        let Self::Unit(row) = self else { return "money" };
        let (kind, ..) = UNITS[row];
        kind
    }

    #[cfg(test)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Currency(code) => code,
            Self::Unit(row) => UNITS[row].2.split('|').next().unwrap_or_default(),
        }
    }

    pub fn is_percent(self) -> bool {
        self.kind() == "share"
    }

    pub fn is_duration(self) -> bool {
        self.kind() == "duration"
    }

    /// `number` of this in its kind's base unit, with that kind or a currency's code. So equal amounts
    /// are equal: 1.5 kg is 1500 g.
    pub fn base(self, number: &BigDecimal) -> (BigDecimal, &'static str) {
        match self {
            Self::Currency(code) => (number.clone(), code),
            Self::Unit(row) => {
                let (kind, factor, _) = UNITS[row];
                ((number * decimal(factor).unwrap_or_default()).normalized(), kind)
            }
        }
    }
}

/// The units with the longest name that starts `text` and does not end inside a word.
fn longest_name(text: &str) -> Option<Units> {
    let ends = text.char_indices().map(|(at, last)| at + last.len_utf8());
    let is_inside_word = |end: usize| {
        text.part(..end).ends_with(char::is_alphanumeric) && text.part(end..).starts_with(is_letter)
    };
    ends.take_while(|&end| end <= LONGEST_NAME)
        .filter(|&end| !is_inside_word(end))
        .filter_map(|len| Some(Units { measures: BY_NAME.get(text.part(..len))?, len }))
        .last()
}

/// Each row has a kind, a factor to that kind's base unit, and the unit's names. Where no factor
/// converts two units, as with °C and °F, an odd one such as 1.000001 keeps their amounts unequal.
#[rustfmt::skip]
const UNITS: &[(&str, &str, &str)] = &[
    ("share", "0.01", "%|percent|pct|per cent|prozent|pour cent|por ciento"),
    ("mass", "1", "g|gm|gms|gr|gram|grams|gramm|grammes|gramos|grammi|г|гр|克|グラム"),
    ("mass", "1e-3", "mg|milligram|milligrams|milligramm|мг|毫克"),
    ("mass", "1e-6", "mcg|µg|ug|microgram|micrograms|mikrogramm|мкг|微克"),
    ("mass", "1e3", "kg|kgs|kilo|kilos|kilogram|kilograms|kilogramm|кг|公斤|千克|キロ"),
    ("mass", "1e6", "t|tonne|tonnes|ton|tons|tonnen|т|吨|トン"),
    ("mass", "10", "dag|dkg"),
    ("mass", "6350.29318", "st|stone"),
    ("mass", "453.59237", "lb|lbs|pound|pounds"),
    ("mass", "28.349523125", "oz|ounce|ounces"),
    ("volume", "1", "l|lt|ltr|ltrs|litre|litres|liter|liters|litros|litri|л|升"),
    ("volume", "1e-3", "ml|mls|cc|millilitre|millilitres|milliliter|milliliters|мл|毫升"),
    ("volume", "1e-2", "cl"),
    ("volume", "0.1", "dl"),
    ("volume", "1e-6", "µl|ul"),
    ("volume", "0.946352946", "qt|qts|quart|quarts"),
    ("volume", "0.2365882365", "cup|cups"),
    ("volume", "1e3", "m3|m³|cbm|м3|м³"),
    ("volume", "0.0295735295625", "fl oz|fl. oz|floz|fluid ounces|oz|ounce|ounces"),
    ("volume", "3.785411784", "gal|gallon|gallons"),
    ("volume", "0.00492892159375", "tsp|teaspoon|teaspoons"),
    ("volume", "0.01478676478125", "tbsp|tablespoon|tablespoons"),
    ("length", "1", "m|mtr|mtrs|metre|metres|meter|meters|metros|metri|м|米"),
    ("length", "1e-9", "nm"),
    ("length", "1e-6", "µm|micron|microns"),
    ("length", "1e-3", "mm|millimetres|millimeters|мм|毫米"),
    ("length", "1e-2", "cm|cms|centimetres|centimeters|см|厘米"),
    ("length", "1e3", "km|kms|kilometre|kilometres|kilometer|kilometers|км|公里|千米|キロ"),
    ("length", "0.0254", "in|inch|inches|zoll|\"|”|″|''"),
    ("length", "0.3048", "ft|foot|feet|'|′"),
    ("length", "0.9144", "yd|yds|yard|yards"),
    ("length", "1609.344", "mi|mile|miles"),
    ("area", "1", "m2|m²|sqm|sq m|sq. m|qm|mq|square metres|square meters|м2|м²|平方米"),
    ("area", "0.09290304", "ft2|ft²|sft|sqft|sq ft|sq. ft|sq.ft|sf|square feet"),
    ("area", "0.83612736", "sq yd|sq yds|sq.yd|sq.yds|sq. yd|sq. yds|square yards"),
    ("area", "1e6", "km2|km²|sq km"),
    ("area", "1e4", "ha|hectare|hectares"),
    ("area", "4046.8564224", "acre|acres"),
    ("speed", "1", "km/h|km/u|kmh|kph|kmph|km/hr|км/ч"),
    ("speed", "1.609344", "mph"),
    ("speed", "3.6", "m/s|м/с"),
    ("speed", "1.852", "kn|kt|kts|knots"),
    ("duration", "1", "s|sec|secs|second|seconds|sekunden|秒"),
    ("duration", "1e-3", "ms|msec|milliseconds"),
    ("duration", "1e-6", "µs"),
    ("duration", "1e-9", "ns"),
    ("duration", "60", "m|min|mins|minute|minutes|minuten|minutos|minuti|мин|минут|分钟"),
    ("duration", "3600", "h|hr|hrs|hour|hours|std|stunden|heures|horas|ч|часов|小时|時間"),
    ("duration", "86400", "d|day|days|tage|tagen|jours|dias|giorni|dagen|dni|дней|天"),
    ("duration", "604800", "wk|wks|week|weeks|wochen|semaines|semanas|settimane|weken|tygodni|tygodnie|недели|недель|週間|周"),
    ("duration", "2629800", "mo|mos|mth|mths|month|months|monate|monaten|mois|meses|mesi|maanden|miesięcy|miesiące|месяца|месяцев|ヶ月|か月|个月"),
    ("duration", "31557600", "yr|yrs|year|years|jahre|jahren|ans|anos|anni|jaar|lat|lata|лет"),
    ("data", "1", "bytes"),
    ("data", "1e3", "kb|kilobytes|ko|кб"),
    ("data", "1e6", "mb|m|megabytes|mo|мб"),
    ("data", "1e9", "gb|g|gigs|gigabytes|go|гб"),
    ("data", "1e12", "tb|t|terabytes|тб"),
    ("data", "1024", "kib|ki"),
    ("data", "1048576", "mib|mi"),
    ("data", "1073741824", "gib|gi"),
    ("data", "1099511627776", "tib"),
    ("data", "1e15", "pb"),
    ("data rate", "8", "kb/s"),
    ("data rate", "8388.608", "mib/s"),
    ("data rate", "1", "kbps|kbit/s"),
    ("data rate", "1e3", "mbps|mbit/s|mbit|мбит/с"),
    ("data rate", "1e6", "gbps|gbit/s|gbit"),
    ("data rate", "8e3", "mb/s"),
    ("data rate", "8e6", "gb/s"),
    ("power", "1", "w|watt|watts|вт"),
    ("power", "1e3", "kw|kwp|квт"),
    ("power", "1e6", "mw"),
    ("power", "745.7", "hp|bhp"),
    ("power", "735.5", "ps|cv"),
    ("energy", "3600", "wh"),
    ("energy", "3.6e6", "kwh"),
    ("energy", "3.6e9", "mwh"),
    ("energy", "1e3", "kj"),
    ("energy", "4184", "kcal|cal|calories"),
    ("charge", "1", "ah"),
    ("charge", "1e-3", "mah"),
    ("voltage", "1", "v|volt|volts"),
    ("voltage", "1e-3", "mv"),
    ("voltage", "1e3", "kv"),
    ("current", "1", "a|amp|amps"),
    ("current", "1e-3", "ma"),
    ("frequency", "1", "hz"),
    ("frequency", "1e3", "khz"),
    ("frequency", "1e6", "mhz"),
    ("frequency", "1e9", "ghz"),
    ("pressure", "1e3", "kpa"),
    ("pressure", "1e2", "hpa|mbar"),
    ("pressure", "1e5", "bar"),
    ("pressure", "6894.757", "psi"),
    ("pressure", "133.322", "mmhg"),
    ("temperature", "1", "°c|° c|ºc|c|celsius|degrees c|degrees celsius"),
    ("temperature", "1.000001", "°f|° f|ºf|f|fahrenheit|degrees f|degrees fahrenheit"),
    ("dose", "1", "mg/kg"),
    ("dose", "1e-3", "mcg/kg|µg/kg"),
    ("substance", "1", "mmol"),
    ("substance", "1.000001", "meq"),
    ("activity", "1", "iu|i.e|ui|ie|ме"),
    ("torque", "1", "nm|n·m"),
    ("torque", "1.355818", "lb-ft|ft-lb|ft-lbs|ft lbs|ft·lb"),
    ("concentration", "1", "g/l|mg/ml|г/л"),
    ("concentration", "10", "g/dl|gm/dl|g%|gm%"),
    ("concentration", "1e-2", "mg/dl"),
    ("concentration", "1e-3", "mg/l|µg/ml|mcg/ml"),
    ("concentration", "1e-5", "µg/dl|ug/dl|mcg/dl"),
    ("concentration", "1e-6", "µg/l|ug/l|ng/ml"),
    ("concentration", "1e-8", "ng/dl"),
    ("concentration", "1e-9", "ng/l|pg/ml"),
    ("concentration", "1.000001", "mmol/l|ммоль/л"),
    ("concentration", "1.000001e-3", "µmol/l|umol/l|мкмоль/л"),
    ("concentration", "1.000001e-6", "nmol/l"),
    ("concentration", "1.000001e-9", "pmol/l"),
];
/// After a space, one of these is a unit only if no word follows.
const ALSO_WORDS: &str = "a in ha ma mi ans d st ti";
/// In bytes.
const LONGEST_NAME: usize = 24;

static BY_NAME: Lazy<HashMap<String, Vec<Measure>>> = Lazy::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (row, (.., names)) in UNITS.iter().enumerate() {
        for name in names.split('|') {
            by_name.entry(fold(name)).or_default().push(Measure::Unit(row));
        }
    }
    // Two names of one unit may fold alike.
    for units in by_name.values_mut() {
        units.dedup();
    }
    by_name
});

#[test]
fn examples() {
    let rows = [
        ("Dose: 10 mg", "10 mg"),
        ("5.4 mmol/L, 98 mg/dL", "5.4 mmol/l; 98 mg/dl"),
        ("85 m² and 3 in stock", "85 m2; 3"),
        ("2x500mg", "2; 500 mg"),
        ("Total £49.00", "49 GBP"),
        ("$49 CAD", "49 CAD"),
        ("2 £15.00", "2; 15 GBP"),
        ("Bread 85p, fee 50 cents", "0.85 GBP; 0.5"),
        ("1080p", "1080"),
        ("Total - £222.10", "222.1 GBP"),
        ("Итого 72100-50", "72100.5"),
    ];
    crate::verify::facts::examples::check_numbers(&rows);
    assert!(UNITS.iter().all(|(_, factor, _)| decimal(factor).is_some()));
}
