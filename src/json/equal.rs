//! Whether two values are the same: strings decoded, numbers exactly, members in any order.

use std::borrow::Cow;

use super::tokens::{Kind, decode};
use super::tree::Node;

/// An escape such as `\u0041` takes this many bytes for one.
const LONGEST_ESCAPE: usize = 6;
/// No number is padded with more zeros than this.
const MOST_PADDING: usize = 1000;

/// The pairs of nodes that are yet to be compared.
type Pending<'l, 'r> = Vec<(Node<'l>, Node<'r>)>;

impl Node<'_> {
    /// Takes time in proportion to the smaller of the two.
    pub fn equals(self, other: Node) -> bool {
        let mut pending = vec![(self, other)];
        while let Some((left, right)) = pending.pop() {
            if left.kind() != right.kind() || left.size() != right.size() {
                return false;
            }
            if left.text() == right.text() {
                continue;
            }
            let may_be_same = match left.kind() {
                Kind::Array => pair_elements(left, right, &mut pending),
                Kind::Object => pair_members(left, right, &mut pending),
                _ => is_respelling(left, right),
            };
            if !may_be_same {
                return false;
            }
        }
        true
    }
}

/// Returns whether the arrays have the same length.
fn pair_elements<'l, 'r>(left: Node<'l>, right: Node<'r>, pending: &mut Pending<'l, 'r>) -> bool {
    pending.extend(left.children().zip(right.children()));
    left.children().count() == right.children().count()
}

/// Returns whether the objects have the same keys.
fn pair_members<'l, 'r>(left: Node<'l>, right: Node<'r>, pending: &mut Pending<'l, 'r>) -> bool {
    if !may_be_alike(keys_len(left), keys_len(right)) {
        return false;
    }
    let left = sorted_members(left);
    let right = sorted_members(right);
    for ((left_key, left_value), (right_key, right_value)) in left.iter().zip(&right) {
        if left_key != right_key {
            return false;
        }
        pending.push((*left_value, *right_value));
    }
    left.len() == right.len()
}

/// Whether two tokens of one kind that are written differently mean the same, as `1.0` and `1` do.
fn is_respelling(left: Node, right: Node) -> bool {
    if !may_be_alike(left.text().len(), right.text().len()) {
        return false;
    }
    if left.kind() == Kind::Scalar {
        let number = Decimal::of(left.text());
        number.is_some() && number == Decimal::of(right.text())
    } else {
        decode(left.text()) == decode(right.text())
    }
}

/// Whether texts of these lengths can be two spellings of one thing.
fn may_be_alike(left_len: usize, right_len: usize) -> bool {
    left_len.max(right_len) <= LONGEST_ESCAPE * left_len.min(right_len) + MOST_PADDING
}

fn keys_len(object: Node) -> usize {
    object.members().map(|(key, _)| key.text().len()).sum()
}

fn sorted_members<'t>(object: Node<'t>) -> Vec<(Cow<'t, str>, Node<'t>)> {
    let mut members: Vec<_> =
        object.members().map(|(key, value)| (decode(key.text()), value)).collect();
    members.sort_by(|(left_key, _), (right_key, _)| left_key.cmp(right_key));
    members
}

/// A number in the one form that all its spellings share. The default is zero.
#[derive(Default, PartialEq)]
struct Decimal {
    is_negative: bool,
    /// With no zero at either end.
    digits: String,
    /// The power of ten of the last digit.
    exponent: i128,
}

impl Decimal {
    /// `None` for a literal, or for an exponent that is too long to read.
    fn of(number: &str) -> Option<Self> {
        let unsigned = number.strip_prefix('-').unwrap_or(number);
        if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let padded = [integer, fraction].concat();
        let digits = padded.trim_matches('0');
        if digits.is_empty() {
            return Some(Self::default());
        }
        let trailing_zeros = padded.len() - padded.trim_end_matches('0').len();
        let shift = trailing_zeros as i128 - fraction.len() as i128;
        Some(Self {
            is_negative: number.starts_with('-'),
            digits: digits.to_owned(),
            exponent: i128::from(exponent.parse::<i64>().ok()?) + shift,
        })
    }
}
