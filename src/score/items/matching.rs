//! Matches a run's items with the key's, one to one, so that the most cells agree.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::ops::Range;

use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::json::{Node, plain_text};
use crate::score::compare::{is_empty, of_key, of_run};
use crate::score::field::{Expected, Field};

/// The time grows with the cube of this. Items that are equal do not count, and later ones match none.
pub const MOST_DIFFERING: usize = 1000;

/// An item's cells, each as a number that equal cells share. An empty one is `None`.
type Shape = Vec<Option<usize>>;

/// Each item of the key with the run's that matches it. Two that agree in no cell do not match.
pub fn pairs(
    columns: &[Field],
    wanted: Range<usize>,
    found: &[Vec<Option<Node>>],
) -> Vec<(usize, usize)> {
    let written = |column: &'_ Field, item| match column.cell(item) {
        Expected::Empty => None,
        Expected::Text(text) => Some(text.clone()),
        Expected::Json(json) => Some(plain_text(json).into_owned()),
    };
    let mut pairs = Vec::new();
    // Normal forms take time, and most items are as the key writes them.
    let (left, right) = pair_equal(
        wanted.map(|item| {
            (
                item,
                Vec::from_iter(columns.iter().map(|column| written(column, item).map(Cow::Owned))),
            )
        }),
        found
            .iter()
            .map(|cells| {
                Vec::from_iter(cells.iter().map(|cell| cell.map(|cell| plain_text(cell.text()))))
            })
            .enumerate(),
        &mut pairs,
    );
    let mut numbers = BTreeMap::new();
    let mut number_of = |normal| {
        let next = numbers.len();
        *numbers.entry(normal).or_insert(next)
    };
    let is_filled = |column: &Field, text: &Option<Cow<str>>| {
        text.as_ref().is_some_and(|text| !is_empty(text, &column.rules))
    };
    let left = Vec::from_iter(left.into_iter().map(|(item, texts)| {
        let shape = columns.iter().zip(&texts).map(|(column, text)| {
            is_filled(column, text).then(|| number_of(of_key(column, item).rough()))
        });
        (item, shape.collect::<Shape>())
    }));
    let right = right.into_iter().map(|(item, texts)| {
        let cells = columns.iter().zip(&texts).zip(&found[item]);
        let shape = cells.map(|((column, text), cell)| {
            Some(number_of(of_run(column, cell.filter(|_| is_filled(column, text))?).rough()))
        });
        (item, shape.collect::<Shape>())
    });
    let (mut left, mut right) = pair_equal(left.into_iter(), right, &mut pairs);
    if !left.is_empty() && !right.is_empty() {
        left.truncate(MOST_DIFFERING);
        right.truncate(MOST_DIFFERING);
        pairs.extend(pair_best(&left, &right));
    }
    pairs
}

type Items<T> = Vec<(usize, T)>;

/// No best matching is lost by this. Gives those that are left on each side, in order.
fn pair_equal<T: Eq + Hash>(
    left: impl Iterator<Item = (usize, T)>,
    right: impl Iterator<Item = (usize, T)>,
    pairs: &mut Vec<(usize, usize)>,
) -> (Items<T>, Items<T>) {
    let mut right = Vec::from_iter(right);
    let mut waiting = HashMap::<&T, Vec<usize>>::new();
    right
        .iter()
        .enumerate()
        .rev()
        .for_each(|(place, (_, cells))| waiting.entry(cells).or_default().push(place));
    let (mut is_taken, mut unmatched) = (vec![false; right.len()], Vec::new());
    for (item, cells) in left {
        match waiting.get_mut(&cells).and_then(Vec::pop) {
            Some(place) => {
                is_taken[place] = true;
                pairs.push((item, right[place].0));
            }
            None => unmatched.push((item, cells)),
        }
    }
    let mut is_taken = is_taken.into_iter();
    right.retain(|_| is_taken.next() == Some(false));
    (unmatched, right)
}

fn pair_best(left: &[(usize, Shape)], right: &[(usize, Shape)]) -> Vec<(usize, usize)> {
    // The library wants no more rows than columns.
    if left.len() > right.len() {
        return pair_best(right, left).into_iter().map(|(other, item)| (item, other)).collect();
    }
    let agreeing = |(row, column): (usize, usize)| {
        left[row]
            .1
            .iter()
            .zip(&right[column].1)
            .filter(|(one, other)| one.is_some() && one == other)
            .count() as i32
    };
    let weights = Matrix::from_fn(left.len(), right.len(), agreeing);
    let best = kuhn_munkres(&weights).1.into_iter().enumerate();
    best.filter(|&cell| weights[cell] > 0)
        .map(|(row, column)| (left[row].0, right[column].0))
        .collect()
}
