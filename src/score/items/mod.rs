//! Line items: the lists of objects in a key, and how a run's items compare with them.

mod matching;

use std::collections::HashMap;
use std::ops::Range;

use super::Cell;
use super::compare;
use super::field::{Expected, Field, Members};
use crate::json::{Kind, Node, Tree};
use crate::sheet::letters;

/// Each item is judged in every column, however few of them it has.
const MOST_COLUMNS: usize = 100;

pub struct List {
    /// Finds the list in a run's value.
    pub whole: Field,
    /// The key's field that holds it. A wide key has a field for each column of each item instead.
    pub field: Option<usize>,
    /// Their rows are the items of all the key's rows, counted through.
    pub columns: Vec<Field>,
    /// Those of each row of the key.
    items: Vec<Range<usize>>,
    /// Where each item stands in a wide key, which may leave some blank.
    places: Vec<usize>,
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
    /// The cells of matched items, by column and then by [`Cell`].
    pub cells: Vec<[usize; 7]>,
}

impl Tally {
    pub fn is_perfect(&self) -> bool {
        self.right == self.matched && self.missing + self.spurious == 0
    }

    pub fn add(&mut self, other: &Self) {
        (self.matched, self.right) = (self.matched + other.matched, self.right + other.right);
        (self.missing, self.spurious) =
            (self.missing + other.missing, self.spurious + other.spurious);
        self.cells.resize(self.cells.len().max(other.cells.len()), [0; 7]);
        self.cells
            .iter_mut()
            .flatten()
            .zip(other.cells.iter().flatten())
            .for_each(|(all, more)| *all += more);
    }
}

impl List {
    pub fn all_in(fields: &[Field], rows: usize) -> Result<Vec<Self>, String> {
        let nested = fields
            .iter()
            .enumerate()
            .filter_map(|(number, field)| Self::in_cells(number, field, rows));
        let mut wide = Vec::<Vec<&Field>>::new();
        for (field, (place, _)) in
            fields.iter().filter_map(|field| Some((field, field.index_at()?)))
        {
            match wide.iter_mut().find(|group| {
                group[0]
                    .index_at()
                    .is_some_and(|(own, _)| group[0].path[..own] == field.path[..place])
            }) {
                _ if place + 1 == field.path.len() => {}
                Some(group) => group.push(field),
                None => wide.push(vec![field]),
            }
        }
        let lists = Vec::from_iter(
            nested.chain(wide.iter().filter_map(|group| Self::in_columns(group, rows))),
        );
        match lists.iter().find(|list| list.columns.len() > MOST_COLUMNS) {
            Some(list) => Err(format!(
                "the items of {} have more than {MOST_COLUMNS} columns",
                list.whole.name
            )),
            None => Ok(lists),
        }
    }

    fn new(name: String, path: Vec<String>, field: Option<usize>) -> Self {
        let (columns, items, places, by_name) = Default::default();
        Self { whole: Field::new(name, path), field, columns, items, places, by_name }
    }

    /// For the last item so far.
    fn set(&mut self, path: &[String], cell: Expected) {
        let name = path.join(".");
        let column = *self.by_name.entry(letters(&name).collect()).or_insert(self.columns.len());
        if column == self.columns.len() {
            self.columns.push(Field::new(name, path.to_vec()));
        }
        self.columns[column].set(self.places.len() - 1, cell);
    }

    fn end_row(&mut self) {
        self.items.push(self.items.last().map_or(0, |last| last.end)..self.places.len());
    }

    /// `None` unless every cell of the field is empty or a list of objects.
    fn in_cells(number: usize, field: &Field, rows: usize) -> Option<Self> {
        let mut list = Self::new(field.name.clone(), field.path.clone(), Some(number));
        for row in 0..rows {
            let json = match field.cell(row) {
                Expected::Empty => "[]".into(),
                Expected::Json(json) | Expected::Text(json) if !json.starts_with('[') => {
                    return None;
                }
                Expected::Json(json) => json.into(),
                Expected::Text(text) => {
                    crate::engine::syntax::gate(text.as_bytes()).ok()?.into_json()
                }
            };
            for (place, item) in Tree::new(&json).root().children().enumerate() {
                (item.kind() == Kind::Object).then(|| list.places.push(place))?;
                for (name, value) in item.entries().filter(|(_, value)| value.text() != "null") {
                    list.set(&[name.into_owned()], Expected::Json(value.text().to_owned()));
                }
            }
            list.end_row();
        }
        (!list.columns.is_empty()).then_some(list)
    }

    fn in_columns(fields: &[&Field], rows: usize) -> Option<Self> {
        let (at, _) = fields[0].index_at()?;
        let mut fields =
            Vec::from_iter(fields.iter().filter_map(|field| Some((field.index_at()?.1, field))));
        fields.sort_by_key(|&(index, _)| index);
        let path = fields[0].1.path[..at].to_vec();
        let mut list = Self::new(path.join("."), path, None);
        for row in 0..rows {
            let is_filled = |field: &Field| !matches!(field.cell(row), Expected::Empty);
            for item in fields
                .chunk_by(|one, next| one.0 == next.0)
                .filter(|item| item.iter().any(|(_, field)| is_filled(field)))
            {
                list.places.push(item[0].0);
                item.iter().for_each(|(_, field)| {
                    list.set(&field.path[at + 1..], field.cell(row).clone())
                });
            }
            list.end_row();
        }
        Some(list)
    }

    pub fn all_missing(&self, row: usize) -> Tally {
        Tally { missing: self.items[row].len(), ..Tally::default() }
    }

    /// For a wide key, it also tells `members` which of the run's items stands at each place.
    pub fn compare<'t>(&mut self, row: usize, value: Node<'t>, members: &mut Members<'t>) -> Tally {
        let Some(list) = self.whole.find(value, members).filter(|list| list.kind() == Kind::Array)
        else {
            return self.all_missing(row);
        };
        let (wanted, nodes) = (self.items[row].clone(), Vec::from_iter(list.children()));
        let cells_of = |&item: &Node<'t>| {
            let cells = self.columns.iter_mut().map(|column| column.find(item, members));
            cells.map(|cell| cell.filter(|cell| cell.text() != "null")).collect()
        };
        // What a looping reply has beyond these is spurious, unseen.
        let seen = nodes.iter().take(wanted.len() + matching::MOST_DIFFERING);
        let found: Vec<Vec<_>> = seen.map(cells_of).collect();
        let pairs = matching::pairs(&self.columns, wanted.clone(), &found);
        let (matched, cells) = (pairs.len(), vec![[0; 7]; self.columns.len()]);
        let mut tally = Tally {
            matched,
            right: 0,
            missing: wanted.len() - matched,
            spurious: nodes.len() - matched,
            cells,
        };
        for &(item, other) in &pairs {
            let judged = self.columns.iter().zip(&found[other]).map(|(column, &cell)| {
                match (cell, column.cell(item)) {
                    (None, Expected::Empty) => Cell::NullOk,
                    (None, _) => Cell::Missing,
                    _ => compare::judge(column, item, cell).unwrap_or(Cell::Wrong),
                }
            });
            let counted = judged.zip(&mut tally.cells).map(|(cell, counts)| {
                counts[cell as usize] += 1;
                usize::from(!cell.is_right())
            });
            tally.right += usize::from(counted.sum::<usize>() == 0);
        }
        if self.field.is_none() {
            members.orders.insert(list.span().start, self.in_key_order(&pairs, &nodes));
        }
        tally
    }

    /// The items that match none take the places that are left, in their own order.
    fn in_key_order<'t>(
        &self,
        pairs: &[(usize, usize)],
        nodes: &[Node<'t>],
    ) -> Vec<Option<Node<'t>>> {
        const FARTHEST: usize = 10_000;
        let mut left = Vec::from_iter(nodes.iter().copied().map(Some));
        let placed: HashMap<_, _> =
            pairs.iter().map(|&(item, other)| (self.places[item], left[other].take())).collect();
        let len = placed
            .keys()
            .map(|place| place.saturating_add(1))
            .chain([nodes.len()])
            .max()
            .unwrap_or(0);
        let mut left = left.into_iter().flatten();
        (0..len.min(FARTHEST))
            .map(|place| placed.get(&place).copied().flatten().or_else(|| left.next()))
            .collect()
    }
}
