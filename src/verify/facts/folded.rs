//! A folded text, with where its sentences and its cells start. A cell is a line, or a part of one
//! between bars, tabs, bare semicolons or runs of spaces.

use std::collections::HashSet;
use std::ops::Range;

use super::sentences::ends_sentence;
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
                ';' if !original[at + 1..].starts_with(char::is_whitespace) => {
                    (next.rules, gap) = (next.rules.saturating_add(1), 2)
                }
                ' ' | '\r' | '\u{3000}' => gap += 1,
                _ => {
                    if std::mem::take(&mut gap) >= 2 {
                        folded.push(&original[std::mem::replace(&mut from, at)..at]);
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
            if end < original.len() && ends_sentence(&original[..end], &original[end..]) {
                folded.push(&original[std::mem::replace(&mut from, end)..end]);
                folded.sentences.push(folded.text.len());
            }
        }
        folded.push(&original[from..]);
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
        let text = |cell| self.text[self.cell(cell)].trim();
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

    /// Adds the cells that a label at `place` stands above: its table's column, or the next line.
    pub fn add_cells_below(&self, place: usize, below: &mut HashSet<usize>) {
        let label = self.cell_at(place);
        let (header, text) = (self.row_of(label), |cell| self.text[self.cell(cell)].trim());
        if text(label).len() > LONGEST_LABEL {
            return;
        }
        if header.len() == 1 {
            let has_value = text(label).contains(": ")
                || text(label).ends_with(|last: char| last.is_ascii_digit() || last == '.');
            let is_value = |next: &str| next.len() <= LONGEST_LABEL && !next.contains(": ");
            let next =
                self.row_below(&header).filter(|row| !has_value && is_value(text(row.start)));
            return below.extend(next.into_iter().flat_map(|row| row.take(1)));
        }
        let (own, rows) = (
            self.cells[label],
            std::iter::successors(self.row_below(&header), |row| self.row_below(row)),
        );
        for row in rows {
            let cells = &self.cells[row.clone()];
            let column = match () {
                () if self.cells[header.end - 1].rules > 0 => {
                    cells.binary_search_by_key(&own.rules, |cell| cell.rules).ok()
                }
                () if row.len() == header.len() => Some(label - header.start),
                () => Some(cells.partition_point(|cell| cell.columns.1 < own.columns.0)).filter(
                    |&place| cells.get(place).is_some_and(|cell| cell.columns.0 <= own.columns.1),
                ),
            };
            let is_prose = row.len() == 1
                && cells[0].columns.0 == 0
                && text(row.start).contains(char::is_alphabetic);
            // An earlier label has had the rest of the column.
            if is_prose || column.is_some_and(|column| !below.insert(row.start + column)) {
                break;
            }
        }
    }
}
