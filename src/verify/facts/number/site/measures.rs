//! Gives a number the currency or the unit beside it.

use super::Site;
use crate::text::Slice;
use crate::verify::facts::chars::starts_with_digit;
use crate::verify::facts::number::measure::Units;
use crate::verify::facts::number::mention::Mention;
use crate::verify::facts::number::{Measure, currency_after, currency_before};
use crate::verify::locale::Currency;

impl Site<'_> {
    pub(super) fn units_after(&self, mention: &Mention) -> Option<Units> {
        let after = self.after(mention);
        // The quote that closes `"7"` is no inch mark.
        let is_quoted = self.before.ends_with('"') && after.starts_with('"');
        if is_quoted { None } else { Measure::after(after) }
    }

    /// `units` are what directly follows the `figures`. A scale may have taken the same word.
    pub(super) fn add_measures(&self, mention: &mut Mention, figures: &str, units: Option<Units>) {
        let has_scale_word = mention.span.len() > figures.len();
        let after = self.after(mention);
        // `5 Mio. €`
        let past_point =
            if has_scale_word { after.strip_prefix('.').unwrap_or(after) } else { after };
        // In `2 $15`, the sign is the next number's.
        let trailing = currency_after(past_point).filter(|(_, rest)| !starts_with_digit(rest));
        let leading = currency_before(self.before.strip_suffix('-').unwrap_or(self.before));
        let currency = either(leading.map(|(own, _)| own), trailing.map(|(own, _)| own));
        if let Some(currency) = currency {
            mention.number.measures.extend(Measure::of(currency));
        }
        let mut len = mention.span.len();
        if let Some((_, rest)) = trailing {
            len = len.max(self.rest.len() - rest.len());
        }

        // In `10 € 20`, the sign may be the last number's.
        let own_leading = leading.filter(|(_, rest)| !rest.trim_end().ends_with(char::is_numeric));
        if let Some((_, rest)) = own_leading {
            mention.span.start -= self.before.len() - rest.len();
            mention.has_currency_before = true;
        } else {
            // In `2 million km`, the unit follows the scale.
            let is_surely_scaled =
                has_scale_word && mention.scale.is_some_and(|scale| scale.surety.is_sure());
            let (start, units) = if is_surely_scaled {
                (mention.span.len(), Measure::after(after))
            } else {
                (figures.len(), units)
            };
            if let Some(units) = units {
                let end = start + units.len;
                mention.number.measures.extend(units.measures);
                mention.number.may_be_bare =
                    currency.is_none() && is_lone_capital(self.cased.part(figures.len()..end));
                len = len.max(end);
            }
        }
        mention.span.end = self.start + len;
    }
}

/// The currency before a number holds, unless a code after it says which that is: `$49 CAD`.
fn either<'c>(
    leading: Option<&'c Currency>,
    trailing: Option<&'c Currency>,
) -> Option<&'c Currency> {
    match (leading, trailing) {
        (Some(sign), Some(code)) if code.is_code() && sign.codes.contains(code.codes) => trailing,
        _ => leading.or(trailing),
    }
}

/// The end of `2.49 A`.
fn is_lone_capital(unit: &str) -> bool {
    matches!(unit.as_bytes(), [b' ', b'A'..=b'Z'])
}
