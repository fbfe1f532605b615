//! What the text around a number adds to it: a currency, a scale and a sign.

use crate::text::{Slice, is_among};
use crate::verify::facts::Surety;
use crate::verify::locale::{self, Currency};

/// These name a scale somewhere, but more often a unit or something else.
pub const ALSO_UNITS: &str = "l t mm mi tn cr bi tri bio bin md mr lpa grand";
const MAY_NEGATE_BEFORE: [&str; 4] = ["minus ", "negative ", "loss of ", "down "];
const MAY_NEGATE_AFTER: &str = "w s west south below cr dr";
const DEDUCTIONS: &str = "discount credit refund rebate coupon voucher less rabatt gutschrift skonto remise \
    avoir descuento desconto sconto korting rabat скидка";
const LONGEST_CURRENCY: usize = 7;

/// A letter of a script that has spaces between its words.
pub fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic()
        || ('à'..='\u{1FFF}').contains(&character) && character != '฿' && character != '৳'
}

fn word_at(text: &str) -> &str {
    text.part(..text.find(|next| !is_letter(next)).unwrap_or(text.len()))
}

/// The currency that `text` starts with, after at most a space, and the text after that.
pub fn currency_after(text: &str) -> Option<(&'static Currency, &str)> {
    let text = text.strip_prefix(' ').unwrap_or(text);
    let ends = text.char_indices().map(|(at, last)| at + last.len_utf8()).take(LONGEST_CURRENCY);
    let is_whole = |&end: &usize| {
        !(text.part(..end).ends_with(is_letter) && text.part(end..).starts_with(is_letter))
    };
    let (currency, end) = ends
        .filter(is_whole)
        .filter_map(|end| Some((locale::currency(text.part(..end))?, end)))
        .last()?;
    let rest = text.part(end..);
    Some((
        currency,
        rest.strip_prefix('.').filter(|_| text.part(..end).ends_with(is_letter)).unwrap_or(rest),
    ))
}

/// The currency that `text` ends with, before at most a space, and the text before that.
pub fn currency_before(text: &str) -> Option<(&'static Currency, &str)> {
    let text = text.strip_suffix(' ').unwrap_or(text);
    let text = text.strip_suffix('.').filter(|rest| rest.ends_with(is_letter)).unwrap_or(text);
    let starts = text.char_indices().rev().map(|(at, _)| at).take(LONGEST_CURRENCY);
    let is_whole = |&start: &usize| {
        !(text.part(start..).starts_with(is_letter) && text.part(..start).ends_with(is_letter))
    };
    starts
        .filter(is_whole)
        .filter_map(|start| Some((locale::currency(text.part(start..))?, text.part(..start))))
        .last()
}

/// The scale that `after` starts with, as in `mil millones`: its power of ten and its length.
pub fn scale(before: &str, after: &str, language: Option<&str>) -> Option<(i64, usize, Surety)> {
    let spaced = after.strip_prefix(' ').unwrap_or(after);
    let (word, is_attached) = (word_at(spaced), spaced.len() == after.len());
    let (found_in, power) = locale::scale(word, language)?;
    let rest = spaced.part(word.len()..);
    (!rest.starts_with(|next: char| next.is_ascii_digit() || next == '/')).then_some(())?;
    let is_money = currency_after(rest.strip_prefix('.').unwrap_or(rest)).is_some();
    let has_currency = is_money || currency_before(before).is_some();
    let is_doubtful = is_among(word.as_bytes(), ALSO_UNITS)
        || word == "mil" && language.is_none_or(|own| own == "en");
    let surety = match word.chars().count() {
        _ if (word == "l" || word == "lpa") && has_currency => Surety::Maybe,
        1 if is_money || has_currency && is_attached => Surety::Surely,
        2.. if has_currency || !is_doubtful && word.len() > 2 => Surety::Surely,
        3.. => Surety::Maybe,
        _ if has_currency || is_attached && !is_doubtful || word == "bn" || word == "mn" => {
            Surety::Maybe
        }
        _ => return None,
    };
    // English has `mil` for a million, but Spanish and Portuguese have it far more often.
    let is_foreign_mil = word == "mil" && language != Some("en") && found_in == "en";
    let (power, len) =
        (if is_foreign_mil { 3 } else { i64::from(power) }, after.len() - rest.len());
    let more = rest.strip_prefix(' ').map(word_at).filter(|next| next.len() > 3);
    Some(
        match more.and_then(|next| Some((next.len(), i64::from(locale::scale(next, language)?.1))))
        {
            Some((more_len, more)) if more > power => {
                (power + more, len + 1 + more_len, Surety::Surely)
            }
            _ => (power, len, surety),
        },
    )
}

/// Whether a number is negative, given the rest of its cell on each side.
pub fn minus(before: &str, written: &str, after: &str, is_east_asian: bool) -> Option<Surety> {
    let (has_currency, leading) =
        currency_before(before).map_or((false, before), |(_, rest)| (true, rest));
    let trailing = currency_after(after).map_or(after, |(_, rest)| rest);
    let (marked, is_amount) = (leading.trim_end(), written.contains(['.', ',', '\'', ' ']));
    // After a letter or a digit it is a hyphen, but Swiss amounts have it after their currency.
    let is_sign = |rest: &str| {
        !rest.ends_with(|last: char| {
            last.is_ascii_digit() || is_letter(last) || "%)-".contains(last)
        }) || is_amount && currency_before(rest).is_some()
    };
    // In `Fr. -.50` the dash stands for no francs.
    let may_be_zero = |rest: &str| written.starts_with('.') && currency_before(rest).is_some();
    let leads = leading.strip_suffix('-').is_some_and(|rest| is_sign(rest) && !may_be_zero(rest));
    // A Japanese receipt closes its amount with a dash, so that no digit can be added.
    let is_closed = is_east_asian && has_currency;
    let trails = !is_closed
        && after.strip_prefix('-').or(trailing.strip_prefix('-')).is_some_and(|rest| {
            ends_amount(rest)
                && (written.contains(['.', ',']) || rest.trim().is_empty() && has_currency)
        });
    let bracketed = trailing.trim_start().strip_prefix(')').filter(|_| marked.ends_with('('));
    let is_last = |rest: &str| {
        !rest.trim_start().starts_with(|next: char| next.is_alphabetic() || ".,;:".contains(next))
            || currency_after(rest).is_some()
    };
    let is_after_currency = marked
        .strip_suffix('(')
        .is_some_and(|rest| !rest.ends_with(' ') && currency_before(rest).is_some());
    let is_in_column =
        |rest: &str| marked == "(" && rest.trim_matches([' ', '|']).is_empty() && written.len() < 4;
    if leads && !is_range(leading)
        || trails
        || marked.ends_with("(-)")
        || marked.ends_with("-/-")
        || marked.ends_with(['△', '▲']) && is_east_asian
        || bracketed.is_some_and(|rest| {
            is_amount && is_last(rest) || is_in_column(rest) || is_after_currency
        })
    {
        return Some(Surety::Surely);
    }
    let direction = word_at(trailing.trim_start_matches(['°', ' ']));
    let is_hinted = bracketed.is_some()
        || marked.ends_with(['△', '▲', '▼'])
        || marked.strip_suffix('-').is_some_and(follows_deduction)
        || after.trim() == "-" && !is_closed
        || MAY_NEGATE_BEFORE.iter().any(|word| leading.ends_with(word))
        || is_among(direction.as_bytes(), MAY_NEGATE_AFTER);
    is_hinted.then_some(Surety::Maybe)
}

/// A dash with a space after it mostly leads from a label to its amount, as in `Total - $5`.
fn follows_deduction(label: &str) -> bool {
    let mut words = label.split(|mark| !is_letter(mark));
    label.trim().is_empty()
        || label.trim_end().ends_with(':')
        || words.any(|word| is_among(word.as_bytes(), DEDUCTIONS))
}

/// Whether `rest`, after a dash, is neither a word nor a range's other end. A till adds a tax letter.
fn ends_amount(rest: &str) -> bool {
    let is_tax_letter = matches!(rest.trim_end().as_bytes(), [b'a'..=b'z']);
    let has_price = currency_after(rest)
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(|next: char| next.is_ascii_digit()));
    is_tax_letter
        || !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-') && !has_price
}

/// Whether the dash that ends `leading` follows another amount, as in `5€-10€` or `3月-5月`.
fn is_range(leading: &str) -> bool {
    let mut earlier = leading.chars().rev().skip(1);
    earlier.next().is_some_and(|last| !last.is_ascii())
        && earlier.next().is_some_and(|digit| digit.is_ascii_digit())
}
