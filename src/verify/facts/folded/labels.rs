//! Which cells a label speaks for. Cells are known by their indexes here, and a row is a range of those.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::Folded;
use crate::text::Slice;
use crate::verify::facts::chars::ends_with_digit;

/// A longer cell is a sentence, and no label.
const LONGEST_LABEL: usize = 80;
/// A table may have one line with no cells between two of its rows.
const MOST_LINES_APART: u32 = 2;

type Row = Range<usize>;

impl Folded {
    /// The cells beside the labels at these places that have a label of their own: the `4` in
    /// `Tax:  4  Total:  9`, for `Total`.
    pub fn cells_of_other_labels(&self, places: &[usize]) -> HashSet<usize> {
        let labels = HashSet::<_>::from_iter(places.iter().map(|&place| self.cell_at(place)));
        let rows = HashSet::<_>::from_iter(labels.iter().map(|&label| self.row_of(label)));
        let mut others = HashSet::new();
        for row in rows {
            let other_labels = row.clone().filter(|cell| !labels.contains(cell));
            let values = other_labels.filter_map(|cell| self.value_of_field(cell));
            others.extend(values.filter(|value| row.contains(value) && !labels.contains(value)));
        }
        others
    }

    /// The cell with the value of the field that starts in this one: the next after `Tax:`, and the
    /// same for `Tax: 4`.
    fn value_of_field(&self, cell: usize) -> Option<usize> {
        let text = self.cell_text(cell);
        if text.ends_with(':') {
            return Some(cell + 1);
        }
        text.contains(": ").then_some(cell)
    }

    /// The cells that labels at these places stand above: their table's column, or the next line.
    pub fn cells_below(&self, places: &[usize]) -> HashSet<usize> {
        let labels = places.iter().map(|&place| self.cell_at(place));
        let mut labels = Vec::from_iter(BTreeSet::from_iter(labels));
        labels.retain(|&label| self.cell_text(label).len() <= LONGEST_LABEL);
        let mut below = HashSet::new();
        for labels in labels.chunk_by(|&one, &next| self.cells[one].line == self.cells[next].line) {
            let header = self.row_of(labels[0]);
            if header.len() == 1 {
                below.extend(self.value_below(header));
            } else {
                self.add_columns(header, labels.iter().copied().collect(), &mut below);
            }
        }
        below
    }

    /// The first cell of the next row, for a label that has its line to itself and no value yet.
    fn value_below(&self, line: Row) -> Option<usize> {
        let label = self.cell_text(line.start);
        let has_value = label.contains(": ") || ends_with_digit(label) || label.ends_with('.');
        let next = self.row_below(&line)?.start;
        let below = self.cell_text(next);
        let is_value = below.len() <= LONGEST_LABEL && !below.contains(": ");
        (!has_value && is_value).then_some(next)
    }

    /// Adds the cells under these labels of `header`, as far down as the table goes.
    fn add_columns(&self, header: Row, mut labels: BTreeSet<usize>, below: &mut HashSet<usize>) {
        for row in std::iter::successors(self.row_below(&header), |row| self.row_below(row)) {
            if self.is_prose(&row) || labels.is_empty() {
                break;
            }
            // A short row under a wide header asks only the labels near its cells.
            let asked = if labels.len() <= row.len() {
                labels.clone()
            } else {
                let near = row.clone().flat_map(|cell| labels.range(self.above(cell, &header)));
                near.copied().collect()
            };
            for label in asked {
                let Some(cell) = self.under(label, &header, &row) else { continue };
                let is_new = below.insert(cell);
                // An earlier label has had the rest of the column.
                if !is_new {
                    labels.remove(&label);
                }
            }
        }
    }

    /// Whether the row is only words at the margin, which end a table.
    fn is_prose(&self, row: &Row) -> bool {
        row.len() == 1
            && self.cells[row.start].first_column == 0
            && self.cell_text(row.start).contains(char::is_alphabetic)
    }

    /// The cell of `row` in the column of `label`.
    fn under(&self, label: usize, header: &Row, row: &Row) -> Option<usize> {
        let heading = self.cells[label];
        let cells = &self.cells[row.clone()];
        if self.is_ruled(header) {
            let column = cells.binary_search_by_key(&heading.rules, |cell| cell.rules).ok()?;
            return Some(row.start + column);
        }
        if row.len() == header.len() {
            return Some(row.start + (label - header.start));
        }
        let column = cells.partition_point(|cell| cell.last_column < heading.first_column);
        let overlaps = cells.get(column)?.first_column <= heading.last_column;
        overlaps.then_some(row.start + column)
    }

    /// The cells of `header` that a cell of a shorter row may be under.
    fn above(&self, cell: usize, header: &Row) -> Range<usize> {
        let own = self.cells[cell];
        let labels = &self.cells[header.clone()];
        let Range { start, end } = if self.is_ruled(header) {
            labels.partition_point(|label| label.rules < own.rules)
                ..labels.partition_point(|label| label.rules <= own.rules)
        } else {
            labels.partition_point(|label| label.last_column < own.first_column)
                ..labels.partition_point(|label| label.first_column <= own.last_column)
        };
        header.start + start..header.start + end.max(start)
    }

    fn is_ruled(&self, header: &Row) -> bool {
        self.cells[header.end - 1].rules > 0
    }

    fn row_of(&self, cell: usize) -> Row {
        let line = self.cells[cell].line;
        let start = self.cells.partition_point(|cell| cell.line < line);
        let end = self.cells.partition_point(|cell| cell.line <= line);
        start..end
    }

    fn row_below(&self, row: &Row) -> Option<Row> {
        let lines_apart = self.cells.get(row.end)?.line - self.cells[row.start].line;
        (lines_apart <= MOST_LINES_APART).then(|| self.row_of(row.end))
    }

    fn cell_text(&self, cell: usize) -> &str {
        self.text.part(self.cell(cell)).trim()
    }
}
