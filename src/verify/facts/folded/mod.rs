//! A folded text, with where its sentences and its cells start. A cell is a line, or a part of one
//! between bars, tabs, bare semicolons or runs of spaces.

mod labels;

use std::ops::Range;

use super::layout;
use super::sentences::ends_sentence;
use crate::text::Slice;
use crate::verify::fold::fold_but_case;

/// So many spaces part two cells. A line break or a rule counts as that many.
const GAP_BETWEEN_CELLS: usize = 2;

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
    /// How many rules, such as bars or tabs, stand before it. A table with those may have empty cells.
    rules: u32,
    /// Columns are counted in characters of the original line.
    first_column: u32,
    last_column: u32,
}

/// The ways to part a text, for saying that two things stand together.
#[derive(Clone, Copy)]
pub enum Unit {
    Sentence,
    Cell,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let original = &layout::plain(original);
        let mut folded = Self {
            text: String::new(),
            cased: String::new(),
            sentences: vec![0],
            cells: vec![Cell::default()],
        };
        // Folding changes lengths, so the text is folded up to each place that is noted.
        let mut folded_until = 0;
        // The cell that would start at this character.
        let mut here = Cell::default();
        let mut gap = 0;
        for (at, character) in original.char_indices() {
            let end = at + character.len_utf8();
            let (so_far, rest) = original.halves(end);
            if character == '\n' {
                here = Cell { line: here.line.saturating_add(1), ..Cell::default() };
                gap = GAP_BETWEEN_CELLS;
            } else if is_rule(character, rest) {
                here.rules = here.rules.saturating_add(1);
                gap = GAP_BETWEEN_CELLS;
            } else if matches!(character, ' ' | '\r' | '\u{3000}') {
                gap += 1;
            } else {
                if gap >= GAP_BETWEEN_CELLS {
                    folded.push(original.part(folded_until..at));
                    folded_until = at;
                    folded.cells.push(Cell { start: folded.text.len(), ..here });
                }
                gap = 0;
                if let Some(cell) = folded.cells.last_mut() {
                    cell.last_column = here.first_column;
                }
            }
            if character != '\n' {
                here.first_column = here.first_column.saturating_add(1);
            }
            if !rest.is_empty() && ends_sentence(so_far, rest) {
                folded.push(original.part(folded_until..end));
                folded_until = end;
                folded.sentences.push(folded.text.len());
            }
        }
        folded.push(original.part(folded_until..));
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
        let start = *self.sentences.get(index)?;
        let end = self.sentences.get(index + 1).copied().unwrap_or(self.text.len());
        Some(start..end)
    }

    pub fn cell_at(&self, place: usize) -> usize {
        self.cells.partition_point(|cell| cell.start <= place).saturating_sub(1)
    }

    /// The span of a cell, with the gap after it.
    pub fn cell(&self, index: usize) -> Range<usize> {
        let end = self.cells.get(index + 1).map_or(self.text.len(), |next| next.start);
        self.cells[index].start..end
    }

    /// The span of the cell that holds `place`.
    pub fn cell_around(&self, place: usize) -> Range<usize> {
        self.cell(self.cell_at(place))
    }

    pub fn is_in_one_cell(&self, span: &Range<usize>) -> bool {
        span.end <= self.cell_around(span.start).end
    }

    /// The span of the cell after this one, if that is on the same line.
    pub fn next_in_row(&self, index: usize) -> Option<Range<usize>> {
        let next = self.cells.get(index + 1)?;
        (next.line == self.cells[index].line).then(|| self.cell(index + 1))
    }
}

/// Whether it is drawn between cells. The semicolon in `a;b` is, and the one in `a; b` is not.
fn is_rule(character: char, rest: &str) -> bool {
    match character {
        '|' | '\t' | '│' => true,
        ';' => !rest.starts_with(char::is_whitespace),
        _ => false,
    }
}
