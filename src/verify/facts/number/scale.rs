//! The word after a number that multiplies it, such as `k` or `million`.

use bigdecimal::BigDecimal;

use super::{currency_after, currency_before};
use crate::text::{Slice, is_among};
use crate::verify::facts::chars::{leading_word, skip_space, starts_with_digit};
use crate::verify::facts::{Surety, numerals};
use crate::verify::locale;

/// These name a scale somewhere, but more often a unit or something else.
const ALSO_UNITS: &str = "l t mm mi tn cr bi tri bio bin md mr lpa grand";
/// A scale of this length is a word, and no letter or two that may stand for anything.
const SHORTEST_WORD: usize = 3;
/// A scale that follows another is written out, as in `mil millones`.
const SHORTEST_SECOND_WORD: usize = 4;
/// The power of ten of a currency's hundredth.
pub const CENTS: i64 = -2;

#[derive(Clone, Copy)]
pub struct Scale {
    /// Of ten.
    pub power: i64,
    pub surety: Surety,
}

pub fn scaled(number: &BigDecimal, power: i64) -> BigDecimal {
    (number * numerals::ten_to(power)).normalized()
}

pub fn is_mostly_scale(word: &str) -> bool {
    locale::scale(word, None).is_some() && !is_among(word.as_bytes(), ALSO_UNITS)
}

/// The scale that `after` starts with, and its length. `before` stands before the number.
pub fn scale_after(before: &str, after: &str, language: Option<&str>) -> Option<(Scale, usize)> {
    let word = leading_word(skip_space(after));
    let meaning = locale::scale(word, language)?;
    let rest = skip_space(after).part(word.len()..);
    // `85 m2`, `5 m/s`
    if starts_with_digit(rest) || rest.starts_with('/') {
        return None;
    }
    let is_before_currency = currency_after(rest.strip_prefix('.').unwrap_or(rest)).is_some();
    let is_english_or_unknown = language.is_none_or(|own| own == "en");
    let candidate = Candidate {
        word,
        is_attached: !after.starts_with(' '),
        is_before_currency,
        has_currency: is_before_currency || currency_before(before).is_some(),
        is_doubtful: is_among(word.as_bytes(), ALSO_UNITS)
            || word == "mil" && is_english_or_unknown,
    };
    let surety = candidate.surety()?;
    // English has `mil` for a million, but Spanish and Portuguese have it far more often.
    let is_foreign_mil = word == "mil" && language != Some("en") && meaning.language == "en";
    let power = if is_foreign_mil { 3 } else { i64::from(meaning.value) };
    let len = after.len() - rest.len();
    if let Some(next) = rest.strip_prefix(' ').map(leading_word)
        && next.len() >= SHORTEST_SECOND_WORD
        && let Some(larger) = locale::scale(next, language)
        && i64::from(larger.value) > power
    {
        let both = Scale { power: power + i64::from(larger.value), surety: Surety::Surely };
        return Some((both, len + " ".len() + next.len()));
    }
    Some((Scale { power, surety }, len))
}

/// A word that names a scale somewhere, and how it stands by its number.
struct Candidate<'a> {
    word: &'a str,
    /// No space parts it from the number.
    is_attached: bool,
    is_before_currency: bool,
    /// On either side.
    has_currency: bool,
    /// It more often means something else.
    is_doubtful: bool,
}

impl Candidate<'_> {
    /// `None` if it is no scale here, as in `5 m`.
    fn surety(&self) -> Option<Surety> {
        let Self { word, is_attached, is_before_currency, has_currency, is_doubtful } = *self;
        // `₹5 L` may be lakhs or litres.
        if has_currency && matches!(word, "l" | "lpa") {
            return Some(Surety::Maybe);
        }
        let letters = word.chars().count();
        let is_sure = if letters == 1 {
            // `5 k€` and `$5m`
            is_before_currency || has_currency && is_attached
        } else {
            // `$5 bn` and `5 million`
            has_currency || !is_doubtful && word.len() >= SHORTEST_WORD
        };
        // `5 grand`, `$5 m`, `5m` and `5 bn`
        let is_possible = letters >= SHORTEST_WORD
            || has_currency
            || is_attached && !is_doubtful
            || matches!(word, "bn" | "mn");
        (is_sure || is_possible).then_some(Surety::sure_if(is_sure))
    }
}
