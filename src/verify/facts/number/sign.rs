//! Whether a number is negative.

use super::currency::{currency_after, currency_before, skip_currency};
use crate::text::is_among;
use crate::verify::facts::Surety;
use crate::verify::facts::chars::{is_letter, leading_word, starts_with_digit};

const MAY_NEGATE_BEFORE: [&str; 4] = ["minus ", "negative ", "loss of ", "down "];
/// Points of the compass, and a ledger's credit and debit.
const MAY_NEGATE_AFTER: &str = "w s west south below cr dr";
const DEDUCTIONS: &str = "discount credit refund rebate coupon voucher less rabatt gutschrift skonto remise \
    avoir descuento desconto sconto korting rabat скидка";
/// Alone in a cell, up to so many digits in brackets are an amount, and more may be a year.
const LONGEST_IN_COLUMN: usize = 3;

/// A number with the rest of its cell on each side.
pub struct Sides<'a> {
    /// What stands before it and its currency.
    leading: &'a str,
    has_currency_before: bool,
    written: &'a str,
    after: &'a str,
    /// What stands after it and its currency.
    trailing: &'a str,
    is_east_asian: bool,
}

impl<'a> Sides<'a> {
    pub fn new(before: &'a str, written: &'a str, after: &'a str, is_east_asian: bool) -> Self {
        let currency = currency_before(before);
        Self {
            leading: currency.map_or(before, |(_, rest)| rest),
            has_currency_before: currency.is_some(),
            written,
            after,
            trailing: skip_currency(after),
            is_east_asian,
        }
    }

    /// How sure it is that the number is negative, if anything says so.
    pub fn minus(&self) -> Option<Surety> {
        if self.has_leading_minus()
            || self.has_trailing_minus()
            || self.has_ledger_mark()
            || self.has_ledger_brackets()
        {
            return Some(Surety::Surely);
        }
        self.has_hint().then_some(Surety::Maybe)
    }

    /// `-5` or `-$5`.
    fn has_leading_minus(&self) -> bool {
        let Some(before_dash) = self.leading.strip_suffix('-') else { return false };
        let follows_currency = currency_before(before_dash).is_some();
        let is_hyphen = before_dash.ends_with(|last: char| {
            last.is_ascii_digit() || is_letter(last) || "%)-".contains(last)
        });
        // Swiss amounts have their sign after the currency: `CHF-12.50`.
        let is_sign = !is_hyphen || follows_currency && self.is_like_amount();
        // In `Fr. -.50` the dash stands for no francs.
        let is_zero = follows_currency && self.written.starts_with('.');
        is_sign && !is_zero && !ends_with_marked_number(before_dash)
    }

    /// `12.50-`, or `$12-` at the end of a cell.
    fn has_trailing_minus(&self) -> bool {
        let Some(rest) = self.after.strip_prefix('-').or(self.trailing.strip_prefix('-')) else {
            return false;
        };
        let is_amount =
            self.written.contains(['.', ',']) || self.has_currency_before && rest.trim().is_empty();
        is_amount && !self.may_close_with_dash() && ends_amount(rest)
    }

    /// `(-) 5`, the Dutch `-/- 5`, or the Japanese `△5`.
    fn has_ledger_mark(&self) -> bool {
        let marks = self.leading.trim_end();
        marks.ends_with("(-)")
            || marks.ends_with("-/-")
            || marks.ends_with(['△', '▲']) && self.is_east_asian
    }

    /// Whether it is in a ledger's brackets, and not in a sentence's.
    fn has_ledger_brackets(&self) -> bool {
        let Some((before, after)) = self.outside_brackets() else { return false };
        let is_in_sentence = after
            .trim_start()
            .starts_with(|next: char| next.is_alphabetic() || ".,;:".contains(next))
            && currency_after(after).is_none();
        // `(1,200)`
        let is_last_amount = self.is_like_amount() && !is_in_sentence;
        // `| (45) |`
        let is_in_column = before.is_empty()
            && after.trim_matches([' ', '|']).is_empty()
            && self.written.len() <= LONGEST_IN_COLUMN;
        // `$(45)`
        let is_after_currency = !before.ends_with(' ') && currency_before(before).is_some();
        is_last_amount || is_in_column || is_after_currency
    }

    /// `(45)`, `▼5`, `Discount - 5`, `5 -`, `loss of 5` or `112.07 W`.
    fn has_hint(&self) -> bool {
        let marks = self.leading.trim_end();
        let next_word = leading_word(self.trailing.trim_start_matches(['°', ' ']));
        self.outside_brackets().is_some()
            || marks.ends_with(['△', '▲', '▼'])
            || marks.strip_suffix('-').is_some_and(may_deduct)
            || self.after.trim() == "-" && !self.may_close_with_dash()
            || MAY_NEGATE_BEFORE.iter().any(|word| self.leading.ends_with(word))
            || is_among(next_word.as_bytes(), MAY_NEGATE_AFTER)
    }

    /// What stands before and after its brackets, if it has them.
    fn outside_brackets(&self) -> Option<(&str, &str)> {
        let before = self.leading.trim_end().strip_suffix('(')?;
        let after = self.trailing.trim_start().strip_prefix(')')?;
        Some((before, after))
    }

    /// Whether it has decimals or groups.
    fn is_like_amount(&self) -> bool {
        self.written.contains(['.', ',', '\'', ' '])
    }

    /// A Japanese receipt closes `¥5,000-` with a dash, so that no digit can be added.
    fn may_close_with_dash(&self) -> bool {
        self.is_east_asian && self.has_currency_before
    }
}

/// Whether a dash and a space after `label` may be a minus. They mostly lead from a label to its
/// amount, as in `Total - $5`.
fn may_deduct(label: &str) -> bool {
    let mut words = label.split(|mark| !is_letter(mark));
    label.trim().is_empty()
        || label.trim_end().ends_with(':')
        || words.any(|word| is_among(word.as_bytes(), DEDUCTIONS))
}

/// Whether `rest`, after a dash, is neither a word nor a range's other end. A till adds a tax letter.
fn ends_amount(rest: &str) -> bool {
    let is_tax_letter = matches!(rest.trim_end().as_bytes(), [b'a'..=b'z']);
    let is_word_or_number = rest.starts_with(|next: char| next.is_alphanumeric() || next == '-');
    let is_price =
        currency_after(rest).is_some_and(|(_, rest)| starts_with_digit(rest.trim_start()));
    is_tax_letter || !is_word_or_number && !is_price
}

/// Whether `text` ends as the start of a range does in `5€-10€` or `3月-5月`.
fn ends_with_marked_number(text: &str) -> bool {
    let mut backwards = text.chars().rev();
    backwards.next().is_some_and(|mark| !mark.is_ascii())
        && backwards.next().is_some_and(|digit| digit.is_ascii_digit())
}
