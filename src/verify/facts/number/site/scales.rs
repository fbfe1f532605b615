//! Multiplies a number by the scale after it, or divides it by the name of a hundredth.

use super::Site;
use super::longer::Longer;
use crate::text::{Slice, is_among};
use crate::verify::facts::chars::{is_letter, leading_digits, skip_space, starts_with_digit};
use crate::verify::facts::number::measure::Units;
use crate::verify::facts::number::mention::Mention;
use crate::verify::facts::number::scale::{CENTS, Scale, scale_after, scaled};
use crate::verify::facts::number::{Measure, currency_before, decimal};
use crate::verify::facts::{Role, Surety, numerals};

const HUNDREDTHS: [Hundredth; 3] = [
    Hundredth { names: "p pence", currency: Some("GBP"), surety: Surety::Surely },
    Hundredth {
        names: "¢ cent cents centimes centavos centimos",
        currency: None,
        surety: Surety::Surely,
    },
    Hundredth { names: "c ct", currency: None, surety: Surety::Maybe },
];

struct Hundredth {
    names: &'static str,
    /// If only one has it.
    currency: Option<&'static str>,
    surety: Surety,
}

impl Site<'_> {
    /// `units` are what the word after the number may also be.
    pub(super) fn add_scale(&self, mention: &mut Mention, units: Option<Units>) {
        let after = self.after(mention);
        let language = self.habits.language;
        // `$(6.1) million`
        if let Some(before) = self.before.strip_suffix('(')
            && let Some(after) = after.strip_prefix(')')
            && let Some((scale, _)) = scale_after(before, after, language)
        {
            mention.multiply(scale);
        }
        let Some((mut scale, len)) = scale_after(self.before, after, language) else {
            return self.add_hundredth(mention);
        };
        // A value's `5b` can mean nothing else, but its `5m` may be metres.
        let is_meant = self.role == Role::Value && units.is_none() && !after.starts_with(' ');
        // `3k` is thousands, but `4K` is a screen, and `401k` a pension.
        let is_thousands = len == 1
            && self.cased.part(mention.span.len()..).starts_with('k')
            && self.digits != "401";
        if is_meant || is_thousands {
            scale.surety = Surety::Surely;
        }
        mention.multiply(scale);
        mention.scale = Some(scale);
        mention.span.end += len;
        let longer = self.with_smaller_scale(mention, scale);
        self.lengthen(mention, longer);
    }

    /// `2 crore 35 lakh`.
    fn with_smaller_scale(&self, mention: &Mention, larger: Scale) -> Option<Longer> {
        let rest = self.after(mention).strip_prefix(' ')?;
        let (digits, after) = rest.halves(leading_digits(rest).len());
        let (smaller, len) = scale_after("", after, self.habits.language)?;
        let part = scaled(&decimal(digits)?, smaller.power);
        if !smaller.surety.is_sure() || part >= numerals::ten_to(larger.power) {
            return None;
        }
        Some(Longer {
            number: (mention.number.readings.last()? + part).normalized(),
            len: self.rest.len() - after.len() + len,
            surety: Surety::Surely,
        })
    }

    fn add_hundredth(&self, mention: &mut Mention) {
        let Some((hundredth, len)) = self.hundredth(self.after(mention)) else { return };
        let scale = Scale { power: CENTS, surety: hundredth.surety };
        mention.multiply(scale);
        mention.scale = Some(scale);
        if scale.surety.is_sure() {
            mention.number.measures.extend(hundredth.currency.map(Measure::Currency));
            mention.span.end += len;
        }
    }

    /// The hundredth that `after` starts with, and its length: `85p`, but not `1080p` or `4 p. 12`.
    fn hundredth(&self, after: &str) -> Option<(&'static Hundredth, usize)> {
        let from_word = skip_space(after);
        let rest = from_word.trim_start_matches(|next| is_letter(next) || next == '¢');
        let word = from_word.part(..from_word.len() - rest.len());
        let hundredth = HUNDREDTHS.iter().find(|each| is_among(word.as_bytes(), each.names))?;
        let is_named = word.len() > 1 || !after.starts_with(' ') && self.may_be_cents(word);
        (is_named && !starts_with_digit(rest)).then(|| (hundredth, after.len() - rest.len()))
    }

    /// Whether one letter after the digits may be money. In a value, `20c` is not.
    fn may_be_cents(&self, letter: &str) -> bool {
        let whole = self.digits.split(['.', ',']).next().unwrap_or_default();
        let is_below_hundred = whole.len() <= 2;
        is_below_hundred
            && currency_before(self.before).is_none()
            && (self.role == Role::Source || letter == "p")
    }
}
