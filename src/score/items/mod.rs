//! Line items: the lists of objects in a key, and how a run's items compare with them.

mod in_key;
mod matching;

use std::collections::HashMap;
use std::ops::Range;

use super::Cell;
use super::compare;
use super::counts::Counts;
use super::field::{Expected, Field, Members};
use crate::json::{Kind, Node};
use matching::Pair;

/// No item is put at a later place of a wide key, whatever index a header has.
const MOST_PLACES: usize = 10_000;

pub struct List {
    /// Finds the list in a run's value.
    pub whole: Field,
    /// The key's field that holds it. A wide key has a field for each column of each item instead.
    pub field: Option<usize>,
    /// Their rows are the items of all the key's rows, counted through.
    pub columns: Vec<Field>,
    /// The items of each row of the key.
    items: Vec<Range<usize>>,
    /// Where each item stands in a wide key, which may leave some blank.
    places: Vec<usize>,
    /// Each column's index, by the letters of its name.
    by_name: HashMap<String, usize>,
}

/// How the items of one row, or of many, compare.
#[derive(Clone, Default)]
pub struct Tally {
    pub matched: usize,
    /// Of those matched, the ones whose every cell is right.
    pub right: usize,
    pub missing: usize,
    pub spurious: usize,
    /// The cells of matched items, by column.
    pub cells: Vec<Counts>,
}

impl Tally {
    pub fn is_perfect(&self) -> bool {
        self.right == self.matched && self.missing + self.spurious == 0
    }

    pub fn add(&mut self, other: &Self) {
        self.matched += other.matched;
        self.right += other.right;
        self.missing += other.missing;
        self.spurious += other.spurious;
        self.cells.resize(self.cells.len().max(other.cells.len()), Counts::default());
        for (all, more) in self.cells.iter_mut().zip(&other.cells) {
            all.add(more);
        }
    }
}

impl List {
    pub fn is_wide(&self) -> bool {
        self.field.is_none()
    }

    pub fn all_missing(&self, row: usize) -> Tally {
        Tally { missing: self.items[row].len(), ..Tally::default() }
    }

    /// Compares the list in `value` with that of the key's `row`. For a wide key, it also tells
    /// `members` which of the run's items stands at each place.
    pub fn compare<'t>(&mut self, row: usize, value: Node<'t>, members: &mut Members<'t>) -> Tally {
        let list = match self.whole.find(value, members) {
            Some(list) if list.kind() == Kind::Array => list,
            _ => return self.all_missing(row),
        };
        let wanted = self.items[row].clone();
        let nodes = Vec::from_iter(list.children());
        // What a looping reply has beyond these is spurious, unseen.
        let seen = nodes.iter().take(wanted.len() + matching::MOST_DIFFERING);
        let found = Vec::from_iter(seen.map(|&item| self.cells_of(item, members)));
        let pairs = matching::pairs(&self.columns, wanted.clone(), &found);
        let mut tally = Tally {
            matched: pairs.len(),
            right: 0,
            missing: wanted.len() - pairs.len(),
            spurious: nodes.len() - pairs.len(),
            cells: vec![Counts::default(); self.columns.len()],
        };
        for pair in &pairs {
            self.count_item(pair.wanted, &found[pair.found], &mut tally);
        }
        if self.is_wide() {
            members.orders.insert(list.span().start, self.in_key_order(&pairs, &nodes));
        }
        tally
    }

    /// The value of a run's item in each column. A null is no value.
    fn cells_of<'t>(&mut self, item: Node<'t>, members: &mut Members<'t>) -> Vec<Option<Node<'t>>> {
        let cells = self.columns.iter_mut().map(|column| column.find(item, members));
        cells.map(|cell| cell.filter(|cell| cell.text() != "null")).collect()
    }

    /// Judges the cells that were `found` for the key's `item`.
    fn count_item(&self, item: usize, found: &[Option<Node>], tally: &mut Tally) {
        let mut is_right = true;
        for (index, column) in self.columns.iter().enumerate() {
            let cell = match (found[index], column.cell(item)) {
                (None, Expected::Empty) => Cell::NullOk,
                (None, _) => Cell::Missing,
                (found, _) => compare::judge(column, item, found).unwrap_or(Cell::Wrong),
            };
            tally.cells[index].count(cell);
            is_right &= cell.is_right();
        }
        tally.right += usize::from(is_right);
    }

    /// The run's items, each at the place of its match. Those with none take the places that are
    /// left, in their own order.
    fn in_key_order<'t>(&self, pairs: &[Pair], nodes: &[Node<'t>]) -> Vec<Option<Node<'t>>> {
        let mut unplaced = Vec::from_iter(nodes.iter().copied().map(Some));
        let mut placed = HashMap::new();
        let mut len = nodes.len();
        for pair in pairs {
            let place = self.places[pair.wanted];
            placed.insert(place, nodes[pair.found]);
            unplaced[pair.found] = None;
            len = len.max(place.saturating_add(1));
        }
        let mut unplaced = unplaced.into_iter().flatten();
        (0..len.min(MOST_PLACES))
            .map(|place| placed.get(&place).copied().or_else(|| unplaced.next()))
            .collect()
    }
}
