//! Whether two values are the same: strings decoded, numbers exactly, members in any order.

use super::tokens::{Kind, decode};
use super::tree::Node;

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
            let same = match left.kind() {
                Kind::Array => {
                    pending.extend(left.children().zip(right.children()));
                    left.children().count() == right.children().count()
                }
                Kind::Object if !may_be_alike(keys_len(left), keys_len(right)) => false,
                Kind::Object => {
                    let (left, right) = (sorted_members(left), sorted_members(right));
                    let pairs = || left.iter().zip(&right);
                    pending.extend(pairs().map(|(left, right)| (left.1, right.1)));
                    left.len() == right.len() && pairs().all(|(left, right)| left.0 == right.0)
                }
                _ if !may_be_alike(left.text().len(), right.text().len()) => false,
                Kind::Scalar => {
                    exact(left.text()).is_some_and(|left| Some(left) == exact(right.text()))
                }
                _ => decode(left.text()) == decode(right.text()),
            };
            if !same {
                return false;
            }
        }
        true
    }
}

/// Whether texts of these lengths can be two spellings of one thing. An escape takes up to six bytes
/// for one, and no number is padded with a thousand zeros.
fn may_be_alike(left_len: usize, right_len: usize) -> bool {
    left_len.max(right_len) <= 6 * left_len.min(right_len) + 1000
}

fn keys_len(object: Node) -> usize {
    object.members().map(|(key, _)| key.text().len()).sum()
}

fn sorted_members<'t>(object: Node<'t>) -> Vec<(std::borrow::Cow<'t, str>, Node<'t>)> {
    let mut members: Vec<_> =
        object.members().map(|(key, value)| (decode(key.text()), value)).collect();
    members.sort_by(|left, right| left.0.cmp(&right.0));
    members
}

/// A number as its sign, its significant digits, and the power of ten of the last of them.
fn exact(number: &str) -> Option<(bool, String, i128)> {
    let unsigned = number.strip_prefix('-').unwrap_or(number);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [integer, fraction].concat();
    let significant = digits.trim_end_matches('0');
    let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    Some(match significant.trim_start_matches('0') {
        "" => (false, String::new(), 0),
        digits => (
            unsigned != number,
            digits.to_owned(),
            i128::from(exponent.parse::<i64>().ok()?) + shift,
        ),
    })
}
