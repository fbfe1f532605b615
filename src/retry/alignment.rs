//! Lines the elements of a cut list up with those of the reply that should continue it.

use crate::json::Node;

/// How much a repeated record weighs as a sign that the list is sent again. A number or a word weighs
/// 1, since it may repeat by chance.
const SURE_SIGN: usize = 2;

pub struct Alignment {
    /// How many of the old elements stay.
    pub kept: usize,
    /// How many of the new elements only repeat those.
    pub repeated: usize,
}

impl Alignment {
    /// `None` unless `new` continues `old`, or takes its place.
    pub fn of(old: &[Node], new: &[Node]) -> Option<Self> {
        // `[1, 2]` and then `[2, 3]`, as the prompt asks.
        let repeated = overlap(old, new);
        if repeated > 0 || new.is_empty() {
            return Some(Self { kept: old.len(), repeated });
        }
        if starts_again(old, new) {
            return (new.len() > old.len()).then_some(Self { kept: 0, repeated: 0 });
        }
        // `[1, 2, 3, 4]` and then `[2, 3, 5]`
        let first_two = &new[..new.len().min(2)];
        let starts_inside =
            (0..old.len()).any(|from| agreement(&old[from..], first_two) >= SURE_SIGN);
        // `[1, 2]` and then `["Sorry"]`
        let is_foreign = old
            .iter()
            .all(|element| element.kind() == old[0].kind() && element.kind() != new[0].kind());
        (!starts_inside && !is_foreign).then_some(Self { kept: old.len(), repeated: 0 })
    }
}

/// Whether `new`, which is not empty, is the list again from its start with changes, as `[1, 9, 3, 4]`
/// is after `[1, 2, 3]`.
fn starts_again(old: &[Node], new: &[Node]) -> bool {
    let half = old.len().min(new.len()) / 2;
    if agreement(old, new) >= SURE_SIGN.max(half) {
        return true;
    }
    let (Some(&first), Some(&last)) = (old.first(), old.last()) else { return false };
    is_same(first, new[0]) && new.iter().any(|&element| is_same(element, last))
}

/// The weight of the elements that are the same at the same place.
fn agreement(old: &[Node], new: &[Node]) -> usize {
    let same = old.iter().zip(new).filter(|(old, new)| is_same(**old, **new));
    same.map(|(element, _)| element.size().min(SURE_SIGN)).sum()
}

/// `"2"` is 2 here, since a schema may yet make it so.
fn is_same(left: Node, right: Node) -> bool {
    let differ_in_quotes = || {
        left.kind() != right.kind()
            && left.text().trim_matches('"') == right.text().trim_matches('"')
    };
    left.equals(right) || differ_in_quotes()
}

/// The most elements that both end `old` and start `new`, by Knuth, Morris and Pratt.
fn overlap(old: &[Node], new: &[Node]) -> usize {
    // For each length of a start of `new`, the longest shorter start that also ends it.
    let mut borders = vec![0; new.len() + 1];
    let advance = |borders: &[usize], mut matched: usize, element: Node| loop {
        if new.get(matched).is_some_and(|&next| is_same(next, element)) {
            return matched + 1;
        }
        if matched == 0 {
            return 0;
        }
        matched = borders[matched];
    };
    for index in 1..new.len() {
        borders[index + 1] = advance(&borders, borders[index], new[index]);
    }
    old.iter().fold(0, |matched, &element| advance(&borders, matched, element))
}
