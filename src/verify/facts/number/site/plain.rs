//! Reads a run of digits by itself.

use super::Site;
use crate::verify::facts::Role;
use crate::verify::facts::chars::is_figures;
use crate::verify::facts::number::mention::Mention;
use crate::verify::facts::number::{NO_CENTS, Number, decimal, readings};

/// With a leading zero, longer digits are a code and no number.
const LONGEST_PADDED_IN_SOURCE: usize = 3;
const LONGEST_PADDED_IN_VALUE: usize = 2;

impl Site<'_> {
    pub(super) fn plain(&self) -> Mention {
        let mut number = self.by_marks();
        if self.role == Role::Source && self.may_be_several(&number) {
            let marks: &[char] = if self.digits.contains(',') { &[','] } else { &['.', '\''] };
            number.readings.extend(self.digits.split(marks).filter_map(decimal));
        }
        if self.is_padded_code() {
            number.look_alikes.append(&mut number.readings);
        }
        Mention { span: self.start..self.start + self.digits.len(), number, ..Mention::default() }
    }

    /// `1,200` has two readings, unless something says which mark is the decimal one.
    fn by_marks(&self) -> Number {
        let both = readings(self.digits);
        let (readings, look_alikes) = match (both.with_point, both.with_comma) {
            (Some(point), Some(comma)) if point != comma => match self.has_decimal_comma() {
                Some(true) => (vec![comma], vec![point]),
                Some(false) => (vec![point], vec![comma]),
                None => (vec![point, comma], Vec::new()),
            },
            (point, comma) => (Vec::from_iter(point.or(comma)), Vec::new()),
        };
        Number { readings, look_alikes, ..Number::default() }
    }

    /// For digits with one mark and three after it. Where a comma is neither of a locale's marks it is
    /// the decimal one, as in Swiss prose, and such a point stands between groups.
    fn has_decimal_comma(&self) -> Option<bool> {
        let has_comma = self.digits.contains(',');
        // In `1.200,-` the mark can only be between groups.
        if NO_CENTS.iter().any(|end| self.after_digits().starts_with(end)) {
            return Some(!has_comma);
        }
        let (decimal, group) = self.habits.marks?;
        Some(if has_comma { group != ',' } else { decimal != '.' })
    }

    /// Whether the marks may stand between numbers, as in `1,2,3` or `[100,200]`.
    fn may_be_several(&self, number: &Number) -> bool {
        if number.readings.is_empty() {
            return true;
        }
        let has_two_readings = number.readings.len() + number.look_alikes.len() > 1;
        // `(100,200, 300)`, but not the amount `(1,200)`
        let starts_tuple = self.before.ends_with('(')
            && has_two_readings
            && !self.after_digits().starts_with([')', ' ']);
        self.digits.contains(',') && (self.before.ends_with(['[', ',']) || starts_tuple)
    }

    /// `0042`
    fn is_padded_code(&self) -> bool {
        let longest = match self.role {
            Role::Source => LONGEST_PADDED_IN_SOURCE,
            Role::Value => LONGEST_PADDED_IN_VALUE,
        };
        self.digits.starts_with('0') && self.digits.len() > longest && is_figures(self.digits)
    }
}
