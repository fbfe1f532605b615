//! A folded text, with where its sentences and its cells start. A cell is a line, or a part of one
//! between bars, tabs, bare semicolons or runs of spaces.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::sentences::ends_sentence;
use crate::text::Slice;
use crate::verify::fold::fold_but_case;

/// A longer line is a sentence, and no label.
const LONGEST_LABEL: usize = 80;

pub struct Folded {
    pub text: String,
    /// The same, byte for byte, but with its ASCII capitals.
    pub cased: String,
    /// Where each sentence starts in `text`.
    sentences: Vec<usize>,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    start: usize,
    line: u32,
    /// How many bars or tabs stand before it. A table with those may have empty cells.
    rules: u32,
    /// Its first column and its last, in characters.
    columns: (u32, u32),
}

/// The ways to part a text, for saying that two things stand together.
#[derive(Clone, Copy)]
pub enum Unit {
    Sentence,
    Cell,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let original = &super::layout::plain(original);
        let (text, cased) = Default::default();
        let mut folded = Self { text, cased, sentences: vec![0], cells: vec![Cell::default()] };
        let (mut from, mut next, mut gap) = (0, Cell::default(), 0);
        for (at, character) in original.char_indices() {
            match character {
                '\n' => {
                    (next, gap) = (Cell { line: next.line.saturating_add(1), ..Cell::default() }, 2)
                }
                '|' | '\t' | '│' => (next.rules, gap) = (next.rules.saturating_add(1), 2),
                ';' if !original.part(at + 1..).starts_with(char::is_whitespace) => {
                    (next.rules, gap) = (next.rules.saturating_add(1), 2)
                }
                ' ' | '\r' | '\u{3000}' => gap += 1,
                _ => {
                    if std::mem::take(&mut gap) >= 2 {
                        folded.push(original.part(std::mem::replace(&mut from, at)..at));
                        folded.cells.push(Cell { start: folded.text.len(), ..next });
                    }
                    folded
                        .cells
                        .iter_mut()
                        .rev()
                        .take(1)
                        .for_each(|cell| cell.columns.1 = next.columns.0);
                }
            }
            next.columns.0 = next.columns.0.saturating_add((character != '\n').into());
            let end = at + character.len_utf8();
            if end < original.len() && ends_sentence(original.part(..end), original.part(end..)) {
                folded.push(original.part(std::mem::replace(&mut from, end)..end));
                folded.sentences.push(folded.text.len());
            }
        }
        folded.push(original.part(from..));
        folded
    }

    fn push(&mut self, original: &str) {
        let piece = fold_but_case(original);
        let piece = if self.text.ends_with(' ') { piece.trim_start() } else { &piece };
        self.text.extend(piece.chars().map(|each| each.to_ascii_lowercase()));
        self.cased += piece;
    }

    pub fn unit_at(&self, unit: Unit, place: usize) -> usize {
        match unit {
            Unit::Sentence => self.sentence_at(place),
            Unit::Cell => self.cell_at(place),
        }
    }

    pub fn sentence_at(&self, place: usize) -> usize {
        self.sentences.partition_point(|&start| start <= place).saturating_sub(1)
    }

    pub fn sentence(&self, index: usize) -> Option<Range<usize>> {
        Some(
            *self.sentences.get(index)?
                ..self.sentences.get(index + 1).copied().unwrap_or(self.text.len()),
        )
    }

    pub fn cell_at(&self, place: usize) -> usize {
        self.cells.partition_point(|cell| cell.start <= place).saturating_sub(1)
    }

    pub fn is_in_one_cell(&self, span: &Range<usize>) -> bool {
        span.end <= self.cell(self.cell_at(span.start)).end
    }

    /// With the gap after it.
    pub fn cell(&self, index: usize) -> Range<usize> {
        self.cells[index].start
            ..self.cells.get(index + 1).map_or(self.text.len(), |next| next.start)
    }

    pub fn next_in_row(&self, index: usize) -> Option<Range<usize>> {
        let next = self.cells.get(index + 1)?;
        (next.line == self.cells[index].line).then(|| self.cell(index + 1))
    }

    /// The cells on the line of this one.
    fn row_of(&self, index: usize) -> Range<usize> {
        let line = self.cells[index].line;
        self.cells.partition_point(|cell| cell.line < line)
            ..self.cells.partition_point(|cell| cell.line <= line)
    }

    fn row_below(&self, row: &Range<usize>) -> Option<Range<usize>> {
        let is_next = self.cells.get(row.end)?.line - self.cells[row.start].line <= 2;
        is_next.then(|| self.row_of(row.end))
    }

    /// The cells beside these labels that have a label of their own, as in `Tax: 4   Total: 9`.
    pub fn cells_of_other_labels(&self, labels: &[usize]) -> HashSet<usize> {
        let labelled = HashSet::<_>::from_iter(labels.iter().map(|&place| self.cell_at(place)));
        let rows = HashSet::<_>::from_iter(labelled.iter().map(|&cell| self.row_of(cell)));
        let text = |cell| self.cell_text(cell);
        let mut others = HashSet::new();
        for row in rows {
            for cell in row.clone().filter(|cell| !labelled.contains(cell)) {
                let value = cell + usize::from(text(cell).ends_with(':'));
                let is_field = value > cell || text(cell).contains(": ");
                others.extend(
                    (is_field && row.contains(&value) && !labelled.contains(&value))
                        .then_some(value),
                );
            }
        }
        others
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

    fn cell_text(&self, index: usize) -> &str {
        self.text.part(self.cell(index)).trim()
    }

    /// For a label that has its line to itself.
    fn value_below(&self, line: Range<usize>) -> Option<usize> {
        let label = self.cell_text(line.start);
        let has_value = label.contains(": ")
            || label.ends_with(|last: char| last.is_ascii_digit() || last == '.');
        let next = self.row_below(&line)?.start;
        let value = self.cell_text(next);
        (!has_value && value.len() <= LONGEST_LABEL && !value.contains(": ")).then_some(next)
    }

    fn add_columns(
        &self,
        header: Range<usize>,
        mut labels: BTreeSet<usize>,
        below: &mut HashSet<usize>,
    ) {
        for row in std::iter::successors(self.row_below(&header), |row| self.row_below(row)) {
            let is_prose = row.len() == 1
                && self.cells[row.start].columns.0 == 0
                && self.cell_text(row.start).contains(char::is_alphabetic);
            if is_prose || labels.is_empty() {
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
                // An earlier label has had the rest of the column.
                if self.under(label, &header, &row).is_some_and(|cell| !below.insert(cell)) {
                    labels.remove(&label);
                }
            }
        }
    }

    fn is_ruled(&self, header: &Range<usize>) -> bool {
        self.cells[header.end - 1].rules > 0
    }

    /// The cell of `row` in the column of `label`.
    fn under(&self, label: usize, header: &Range<usize>, row: &Range<usize>) -> Option<usize> {
        let (own, cells) = (self.cells[label], &self.cells[row.clone()]);
        let column = if self.is_ruled(header) {
            cells.binary_search_by_key(&own.rules, |cell| cell.rules).ok()?
        } else if row.len() == header.len() {
            label - header.start
        } else {
            let first = cells.partition_point(|cell| cell.columns.1 < own.columns.0);
            cells.get(first).filter(|cell| cell.columns.0 <= own.columns.1).map(|_| first)?
        };
        Some(row.start + column)
    }

    /// The cells of `header` that a cell of a shorter row may be under.
    fn above(&self, cell: usize, header: &Range<usize>) -> Range<usize> {
        let (own, labels) = (self.cells[cell], &self.cells[header.clone()]);
        let (first, end) = if self.is_ruled(header) {
            (
                labels.partition_point(|label| label.rules < own.rules),
                labels.partition_point(|label| label.rules <= own.rules),
            )
        } else {
            (
                labels.partition_point(|label| label.columns.1 < own.columns.0),
                labels.partition_point(|label| label.columns.0 <= own.columns.1),
            )
        };
        header.start + first..header.start + end.max(first)
    }
}
