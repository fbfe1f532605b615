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
use crate::score::normal::Normal;

/// How many items that are equal to none are matched on each side, since the time grows with the
/// cube of this. Later ones stay unmatched.
pub const MOST_DIFFERING: usize = 1000;

/// An item of the key and the run's item that matches it, by their numbers.
pub struct Pair {
    pub wanted: usize,
    pub found: usize,
}

struct Item<T> {
    number: usize,
    cells: Vec<Option<T>>,
}

/// The items of each side that have no match yet, in order.
struct Unmatched<T> {
    wanted: Vec<Item<T>>,
    found: Vec<Item<T>>,
}

/// `wanted` are rows of the `columns`, and `found` has the cells of each of the run's items. Two
/// items that agree in no cell do not match.
pub fn pairs(columns: &[Field], wanted: Range<usize>, found: &[Vec<Option<Node>>]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    // Normal forms take time, and most items are as the key writes them.
    let written = as_written(columns, wanted, found).pair_equal(&mut pairs);
    let normalised = as_normalised(written, columns, found).pair_equal(&mut pairs);
    normalised.pair_best(&mut pairs);
    pairs
}

fn as_written<'a>(
    columns: &'a [Field],
    wanted: Range<usize>,
    found: &[Vec<Option<Node<'a>>>],
) -> Unmatched<Cow<'a, str>> {
    let wanted = wanted.map(|number| {
        let cells = columns.iter().map(|column| match column.cell(number) {
            Expected::Empty => None,
            Expected::Text(text) => Some(text.into()),
            Expected::Json(json) => Some(plain_text(json)),
        });
        Item { number, cells: cells.collect() }
    });
    let found = found.iter().enumerate().map(|(number, cells)| {
        let cells = cells.iter().map(|cell| cell.map(|node| plain_text(node.text())));
        Item { number, cells: cells.collect() }
    });
    Unmatched { wanted: wanted.collect(), found: found.collect() }
}

/// Each cell becomes a code that the cells with the same normal form share. An empty one has none.
fn as_normalised(
    written: Unmatched<Cow<str>>,
    columns: &[Field],
    found: &[Vec<Option<Node>>],
) -> Unmatched<usize> {
    let mut codes = BTreeMap::new();
    let mut code_of = |normal: Normal| {
        let next = codes.len();
        *codes.entry(normal.rough()).or_insert(next)
    };
    let is_filled = |column: &Field, text: Option<Cow<str>>| {
        text.is_some_and(|text| !is_empty(&text, &column.rules))
    };
    let mut coded = Unmatched { wanted: Vec::new(), found: Vec::new() };
    for Item { number, cells } in written.wanted {
        let cells = columns
            .iter()
            .zip(cells)
            .map(|(column, text)| is_filled(column, text).then(|| code_of(of_key(column, number))));
        coded.wanted.push(Item { number, cells: cells.collect() });
    }
    for Item { number, cells } in written.found {
        let cells = columns.iter().zip(cells).zip(&found[number]).map(|((column, text), &node)| {
            let node = node?;
            is_filled(column, text).then(|| code_of(of_run(column, node)))
        });
        coded.found.push(Item { number, cells: cells.collect() });
    }
    coded
}

impl<T: Eq + Hash> Unmatched<T> {
    /// Pairs the items whose cells are all equal, and gives the rest. No best matching is lost by
    /// it.
    fn pair_equal(self, pairs: &mut Vec<Pair>) -> Self {
        // In reverse, so that the earliest of equal items is taken first.
        let mut waiting = HashMap::<_, Vec<usize>>::new();
        for (place, item) in self.found.iter().enumerate().rev() {
            waiting.entry(&item.cells).or_default().push(place);
        }
        let mut is_taken = vec![false; self.found.len()];
        let mut wanted = Vec::new();
        for item in self.wanted {
            match waiting.get_mut(&item.cells).and_then(Vec::pop) {
                Some(place) => {
                    is_taken[place] = true;
                    pairs.push(Pair { wanted: item.number, found: self.found[place].number });
                }
                None => wanted.push(item),
            }
        }
        let left = self.found.into_iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
        Self { wanted, found: left.map(|(item, _)| item).collect() }
    }
}

impl Unmatched<usize> {
    fn pair_best(self, pairs: &mut Vec<Pair>) {
        let Self { mut wanted, mut found } = self;
        if wanted.is_empty() || found.is_empty() {
            return;
        }
        wanted.truncate(MOST_DIFFERING);
        found.truncate(MOST_DIFFERING);
        // The library wants no more rows than columns.
        if wanted.len() <= found.len() {
            pairs.extend(assign(&wanted, &found).map(|(wanted, found)| Pair { wanted, found }));
        } else {
            pairs.extend(assign(&found, &wanted).map(|(found, wanted)| Pair { wanted, found }));
        }
    }
}

/// The numbers of each row's item and of its column's, in the matching where the most cells agree.
fn assign(rows: &[Item<usize>], columns: &[Item<usize>]) -> impl Iterator<Item = (usize, usize)> {
    let agreeing = |(row, column): (usize, usize)| {
        let cells = rows[row].cells.iter().zip(&columns[column].cells);
        cells.filter(|(one, other)| one.is_some() && one == other).count() as i32
    };
    let weights = Matrix::from_fn(rows.len(), columns.len(), agreeing);
    let (_, column_of_row) = kuhn_munkres(&weights);
    let best = column_of_row.into_iter().enumerate().filter(move |&cell| weights[cell] > 0);
    best.map(|(row, column)| (rows[row].number, columns[column].number))
}
