//! Numbers, amounts, quantities and ranges. Each number is normalised, so that equal ones hash alike.

mod currency;
mod figures;
mod measure;
mod mention;
mod range;
mod scale;
mod shared;
mod sign;
mod site;
mod whole;

use bigdecimal::BigDecimal;

pub use currency::{currency_after, currency_before};
pub use figures::{decimal, readings, runs};
pub use measure::Measure;
pub use scale::scaled;
pub use site::may_stand_before;
pub use whole::{whole, written_number};

use super::{Claims, Fact, Kind, Text};

/// What follows an amount to say that it has no cents, as in `50,-`.
const NO_CENTS: [&str; 3] = [",-", ".-", "/-"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Number {
    /// The likeliest first.
    pub readings: Vec<BigDecimal>,
    /// What its digits would be without their sign or scale, or with their marks misread.
    pub look_alikes: Vec<BigDecimal>,
    /// What the word or the sign beside it may stand for.
    pub measures: Vec<Measure>,
    /// Its measure is one capital, which may also be a flag or a tax class, as in `2.49 A`.
    pub may_be_bare: bool,
}

/// Every number in what the other facts have left.
pub(super) fn read(text: &Text, claims: &Claims) -> Vec<Fact> {
    let gaps = claims.gaps(text.all().len());
    let mut all = Vec::from_iter(gaps.flat_map(|gap| mention::within(text, gap)));
    range::share(text, &mut all);
    shared::take_unit_from_next_cell(text, &mut all);
    shared::add_smaller_units(text, &mut all);
    shared::join_hundredths(text, &mut all);
    shared::apply_heading(text, &mut all);
    all.into_iter().map(|each| Fact::sure(each.span, Kind::Number(each.number))).collect()
}
