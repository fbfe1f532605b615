//! The readings that take in more figures than the first run of digits.

use bigdecimal::BigDecimal;

use super::Site;
use crate::text::Slice;
use crate::verify::facts::chars::{leading_digits, skip_space, starts_with_digit};
use crate::verify::facts::number::currency::{currency_after, currency_before, skip_currency};
use crate::verify::facts::number::mention::Mention;
use crate::verify::facts::number::scale::{CENTS, Scale, scaled};
use crate::verify::facts::number::{Measure, decimal, readings, runs};
use crate::verify::facts::{Role, Surety, numerals};

/// What stands between a number and its power of ten. Folding turns `10³` into `10 3`.
const EXPONENT_MARKS: [&str; 7] = ["e", "x10^", " x 10^", "×10^", " × 10^", "×10 ", " × 10 "];
/// A space and three digits.
const GROUP_LEN: usize = " 000".len();
const MOST_GROUPS: usize = 6;
/// Up to here, a number before a dash and two digits more often starts a range: `10-15`.
const MOST_ROUBLES_IN_DOUBT: i32 = 100;

pub struct Longer {
    pub number: BigDecimal,
    /// From the first digit.
    pub len: usize,
    pub surety: Surety,
}

impl Site<'_> {
    /// Puts the longer reading first. If the shorter one still counts, gives where that ends.
    pub(super) fn lengthen(&self, mention: &mut Mention, longer: Option<Longer>) -> Option<usize> {
        let Longer { number, len, surety } = longer?;
        let is_sure = surety.is_sure() || self.role == Role::Value;
        let shorter_end = mention.span.end;
        let own = &mut mention.number;
        if is_sure {
            own.look_alikes.append(&mut own.readings);
        }
        for run in runs(self.rest.part(..len), mention.span.len()) {
            own.look_alikes.extend(readings(self.rest.part(run)).all());
        }
        own.readings.insert(0, number);
        mention.span.end = self.start + len;
        (!is_sure).then_some(shorter_end)
    }

    /// Lengthens the digits by their myriads, their exponent or their further groups.
    pub(super) fn lengthen_whole(&self, mention: &mut Mention) -> Option<usize> {
        let Some(longer) = self.with_myriads() else {
            return self.lengthen(mention, self.with_exponent().or_else(|| self.with_spaces()));
        };
        // A range may share a lone unit, as in `400〜600万`.
        let added = self.rest.part(self.digits.len()..longer.len).trim();
        if let Some(power) = added.parse().ok().and_then(numerals::unit) {
            mention.scale = Some(Scale { power, surety: longer.surety });
        }
        self.lengthen(mention, Some(longer))
    }

    /// `whole` with the cents or the fraction after it.
    pub(super) fn with_part_of_one(&self, whole: &Mention) -> Option<Longer> {
        self.with_cents(whole)
            .or_else(|| self.with_kopecks(whole))
            .or_else(|| self.with_half(whole))
            .or_else(|| self.with_fraction(whole))
    }

    /// `33万`. A small unit with no currency, as in `3千`, is in doubt, since it may start a word.
    fn with_myriads(&self) -> Option<Longer> {
        if !self.habits.is_east_asian {
            return None;
        }
        let (number, len) = numerals::read(self.rest)?;
        let added = self.rest.part(self.digits.len().min(len)..len);
        let has_unit = added.contains(|next| numerals::unit(next).is_some());
        // `2.5千克` is in kilograms.
        if !has_unit || Measure::after(self.after_digits()).is_some() {
            return None;
        }
        let is_sure = added.contains(['万', '萬', '만', '亿', '億', '억'])
            || currency_after(self.rest.part(len..)).is_some();
        Some(Longer { number, len, surety: Surety::sure_if(is_sure) })
    }

    /// `1e-3`, `1.4 x 10^3`.
    fn with_exponent(&self) -> Option<Longer> {
        let rest = EXPONENT_MARKS.iter().find_map(|mark| self.after_digits().strip_prefix(mark))?;
        let unsigned = rest.strip_prefix(['+', '-']).unwrap_or(rest);
        let after = unsigned.trim_start_matches(|next: char| next.is_ascii_digit());
        if after.starts_with(char::is_alphabetic) {
            return None;
        }
        let exponent = rest.part(..rest.len() - after.len());
        let number = decimal(&format!("{}e{exponent}", self.digits.replace(',', ".")))?;
        // A blood count of `4.5 x 10^9` is as often given without its power.
        let surety = Surety::sure_if(self.after_digits().starts_with('e'));
        Some(Longer { number, len: self.rest.len() - after.len(), surety })
    }

    /// `19 000` or `1 200,50`. Where a locale has no such groups, they may be a row of numbers.
    fn with_spaces(&self) -> Option<Longer> {
        let first = self.digits;
        let is_group = |part: &&[u8]| matches!(part, [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        let chunks = self.after_digits().as_bytes().chunks(GROUP_LEN);
        let count = chunks.take(MOST_GROUPS).take_while(is_group).count();
        let (groups, rest) = self.after_digits().halves(GROUP_LEN * count);
        let may_lead = first.len() < GROUP_LEN && !first.starts_with('0');
        if count == 0 || !may_lead || starts_with_digit(rest) {
            return None;
        }
        let fraction = rest.strip_prefix([',', '.']).map_or("", leading_digits);
        let has_fraction = !fraction.is_empty();
        let number = decimal(&format!("{first}{}.{fraction}0", groups.replace(' ', "")))?;
        let len = first.len() + groups.len() + usize::from(has_fraction) + fraction.len();
        let after = self.rest.part(len..);

        let is_usual = self.habits.marks.is_some_and(|(_, group)| matches!(group, ' ' | '\''));
        let has_currency =
            currency_after(after).is_some() || currency_before(self.before).is_some();
        let is_likely = is_usual || has_currency || has_fraction && rest.starts_with(',');
        // In `2 150,00 300,00`, the first may be a quantity.
        let is_in_row =
            has_fraction && matches!(skip_currency(after).as_bytes(), [b' ', b'0'..=b'9', ..]);
        // A source that writes `1,200.50` may have `19 000`, but its `1 250.00` is two numbers.
        let is_against_habit =
            self.role == Role::Source && self.habits.marks == Some(('.', ',')) && !is_likely;
        let is_plainly_one = (groups.ends_with("000") || count > 1) && !is_in_row;
        if is_against_habit && !is_plainly_one {
            return None;
        }
        Some(Longer { number, len, surety: Surety::sure_if(is_likely && !is_in_row) })
    }

    /// `40€92` and `146 Fr. 50`. In `2 € 15`, the first may be a quantity.
    fn with_cents(&self, whole: &Mention) -> Option<Longer> {
        let (currency, rest) = currency_after(self.after(whole))?;
        let (cents, after) = split_two_digits(skip_space(rest))?;
        let has_own_cents = self.digits.ends_with(",00") || self.digits.ends_with(".00");
        if has_own_cents || after.starts_with(['%', '/', ':', '-']) {
            return None;
        }
        let units = whole.number.readings.iter().find(|number| number.is_integer())?;
        let is_spaced = self.after(whole).starts_with(' ') || rest.starts_with(' ');
        // East Asian text has no spaces anywhere, so their lack says nothing.
        let is_one_token = !is_spaced && !self.habits.is_east_asian;
        let is_word = currency.written.chars().count() > 1 && !currency.is_code();
        let is_last = after.trim_end_matches(['.', ' ']).is_empty() || after.starts_with(" коп");
        Some(Longer {
            number: plus_cents(units, cents)?,
            len: self.rest.len() - after.len(),
            surety: Surety::sure_if(is_one_token || is_word && is_last),
        })
    }

    /// `72100-50`, as Russian bills have it.
    fn with_kopecks(&self, whole: &Mention) -> Option<Longer> {
        if !matches!(self.habits.language, Some("ru" | "uk")) {
            return None;
        }
        let (kopecks, after) = split_two_digits(self.after(whole).strip_prefix('-')?)?;
        let roubles = whole.number.readings.first()?;
        let is_sure = *roubles > MOST_ROUBLES_IN_DOUBT;
        if after.starts_with('-') || !roubles.is_integer() || !is_sure && self.role == Role::Value {
            return None;
        }
        Some(Longer {
            number: plus_cents(roubles, kopecks)?,
            len: whole.span.len() + "-00".len(),
            surety: Surety::sure_if(is_sure),
        })
    }

    /// `2 and a half`.
    fn with_half(&self, whole: &Mention) -> Option<Longer> {
        let after = self.after(whole).strip_prefix(" and a half")?;
        let number = whole.number.readings.first()? + decimal("0.5")?;
        Some(Longer { number, len: self.rest.len() - after.len(), surety: Surety::Surely })
    }

    /// `1 1/2` or `2-3/8`. It is sure only before a unit.
    fn with_fraction(&self, whole: &Mention) -> Option<Longer> {
        let [b' ' | b'-', above @ b'1'..=b'7', b'/', below @ (b'2' | b'4' | b'8'), ..] =
            *self.after(whole).as_bytes()
        else {
            return None;
        };
        let len = whole.span.len() + " 1/2".len();
        let after = self.rest.part(len..);
        if above >= below || starts_with_digit(after) {
            return None;
        }
        let part = BigDecimal::from(above - b'0') / BigDecimal::from(below - b'0');
        let number = (whole.number.readings.first()? + part).normalized();
        Some(Longer { number, len, surety: Surety::sure_if(Measure::after(after).is_some()) })
    }
}

/// The number that starts `text`, if it has just two digits, and the rest.
fn split_two_digits(text: &str) -> Option<(&str, &str)> {
    let run = runs(text, 0).next()?;
    (run == (0..2)).then(|| text.halves(run.end))
}

fn plus_cents(units: &BigDecimal, cents: &str) -> Option<BigDecimal> {
    Some((units + scaled(&decimal(cents)?, CENTS)).normalized())
}
