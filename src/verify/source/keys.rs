//! What the words of a key say about its value.

use super::index::Part;
use crate::text::is_among;
use crate::verify::fold;

/// A key with one of these words may hold that part of a longer fact.
const PARTS: [(Part, &str); 10] = [
    (
        Part::Year,
        "year years yr fy jahr annee ano anno год vintage founded built born since published released",
    ),
    (Part::Month, "month monat mois mes mese"),
    (Part::Day, "day tag jour dia giorno"),
    (Part::Hour, "hour hours hrs stunde"),
    (Part::Minute, "minute minutes mins"),
    (Part::Second, "second seconds secs"),
    (Part::Tail, "last lastfour ending suffix"),
    (Part::Group, "area prefix country dial dialing calling vorwahl"),
    (Part::Locator, "port id number issue pr page"),
    (Part::Release, "major minor patch build"),
];
/// Under a key with one of these words, the value may count in that power of ten.
const SCALES: [(i64, &str); 6] = [
    (-2, "cent cents pence p minor paise centavos"),
    (3, "k km thousand thousands tsd"),
    (5, "lakh lakhs lpa"),
    (6, "m mn mm mio million millions"),
    (7, "cr crore crores"),
    (9, "b bn mrd billion billions"),
];
/// A key that ends with one of these holds a code.
const CODES: &str = "pnr ref reference locator confirmation bic swift sku coupon voucher promo";
/// After one of `CODES`, these still name a code.
const CODE_ENDINGS: &str = "code number no id";
const VERSIONS: &str = "version firmware release";
/// No more characters of a key are read.
const LONGEST_KEY: usize = 80;

/// The folded words of a value's key, or of the key of the list that holds it.
#[derive(Clone, Default)]
pub struct KeyName(Vec<String>);

impl KeyName {
    pub fn new(key: &str) -> Self {
        let mut spaced = String::new();
        for next in key.chars().take(LONGEST_KEY) {
            // `birthYear`
            if next.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(next);
        }
        let folded = fold(&spaced);
        let words =
            folded.split(|mark: char| !mark.is_alphabetic()).filter(|word| !word.is_empty());
        Self(words.map(str::to_owned).collect())
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        PARTS.iter().filter(|(_, words)| self.has(words)).map(|&(part, _)| part)
    }

    pub fn scales(&self) -> impl Iterator<Item = i64> {
        SCALES.iter().filter(|(_, words)| self.has(words)).map(|&(power, _)| power)
    }

    pub fn names_code(&self) -> bool {
        let mut words =
            self.0.iter().rev().skip_while(|word| is_among(word.as_bytes(), CODE_ENDINGS));
        words.next().is_some_and(|last| is_among(last.as_bytes(), CODES))
    }

    pub fn names_version(&self) -> bool {
        self.has(VERSIONS)
    }

    fn has(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_among(word.as_bytes(), words))
    }
}
