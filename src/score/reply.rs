//! Judges one reply of a run: its form, each of its cells, and what the gate makes of it.

use super::compare::{self, Unclear};
use super::field::{Expected, Members};
use super::items::Tally;
use super::key::Key;
use super::{Cell, Scorer};
use crate::gate::Options;
use crate::json::{Formatter, Kind, Node, Tree, brief, decode, plain_text, quote};
use crate::outcome::Verdict;

/// How a run has answered one row of the key.
#[derive(Default)]
pub struct Row {
    pub is_answered: bool,
    /// Whether it needed no repair. A batch's `value` does not tell.
    pub is_strict: Option<bool>,
    /// How many more items it has than a wide key, which may have no cell to count them in.
    pub surplus: usize,
    pub value: JudgedValue,
    /// The cells of the value that the gate passed, if it did.
    pub passed: Option<Vec<Cell>>,
    pub lacks_source: bool,
}

/// Its lists are empty if the reply has no value.
#[derive(Default)]
pub struct JudgedValue {
    /// For each of the key's fields.
    cells: Vec<Cell>,
    /// For each of the key's lists.
    pub items: Vec<Tally>,
    /// The field and the JSON of each cell that is not right, in order.
    misses: Vec<(usize, String)>,
}

impl Row {
    pub fn has_value(&self) -> bool {
        !self.value.cells.is_empty()
    }

    pub fn cell(&self, field: usize) -> Cell {
        self.value.cells.get(field).copied().unwrap_or(Cell::Failed)
    }

    /// What the reply has in a field that is not right, as JSON.
    pub fn found_in(&self, field: usize) -> Option<&String> {
        let misses = &self.value.misses;
        let place = misses.binary_search_by_key(&field, |&(field, _)| field).ok()?;
        Some(&misses[place].1)
    }
}

/// Which value of a reply is judged.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    /// The one that is scored, with only its syntax repaired.
    Scored,
    /// The one that the gate passes, if that differs. Its misses are counted, and not listed.
    Passed,
}

pub struct ReplyJudge<'a> {
    pub scorer: &'a Scorer,
    pub key: &'a mut Key,
    /// As a warning shows them.
    pub ambiguous_dates: Vec<String>,
    /// The first cell of the key that is unclear, which is not the run's fault.
    pub fault_in_key: Option<String>,
}

impl<'a> ReplyJudge<'a> {
    pub fn new(scorer: &'a Scorer, key: &'a mut Key) -> Self {
        Self { scorer, key, ambiguous_dates: Vec::new(), fault_in_key: None }
    }

    /// Judges a run's `row` against the key's row at `index`. An error reads on from "line 3".
    pub fn row(&mut self, row: Node, index: usize) -> Result<Row, String> {
        let parsed = entry(row, "parsed");
        let of_batch = entry(row, "value");
        let Some(given) = parsed.or(of_batch).or(entry(row, "text")) else {
            return match entry(row, "error") {
                Some(_) => Ok(Row::default()),
                None => Err("has no field parsed, value or text".to_owned()),
            };
        };
        let text = plain_text(given.text());
        if given.text() == "null" || text.trim().is_empty() {
            return Ok(Row::default());
        }
        let Ok(outcome) = self.scorer.options.syntax_only().repair(&*text) else {
            return Ok(Row { is_answered: true, ..Row::default() });
        };
        let is_strict = if given.kind() == Kind::String {
            Some(outcome.verdict() == Verdict::Accept)
        } else if parsed.is_none() && of_batch.is_some() {
            None
        } else {
            Some(true)
        };
        let value = self.value(outcome.json(), index, Version::Scored);
        let options = self.options_for(row)?;
        let passed = match options.gate(&*text) {
            Ok(passed) if passed.json() == outcome.json() => Some(value.cells.clone()),
            Ok(passed) => Some(self.value(passed.json(), index, Version::Passed).cells),
            Err(_) => None,
        };
        Ok(Row {
            is_answered: true,
            is_strict,
            surplus: self.surplus(&value.items),
            value,
            passed,
            lacks_source: options.lacks_source(),
        })
    }

    /// The gate, with the row's own source and locale.
    fn options_for(&self, row: Node) -> Result<Options, String> {
        let string = |name| {
            let own = entry(row, name)?;
            (own.kind() == Kind::String).then(|| decode(own.text()))
        };
        let source = string("source");
        let locale = string("locale");
        let options = self.scorer.options.clone().for_row(source.as_deref(), locale.as_deref());
        options.map_err(|error| format!("cannot be used: {error}"))
    }

    fn surplus(&self, items: &[Tally]) -> usize {
        let wide = self.key.lists.iter().zip(items).filter(|(list, _)| list.is_wide());
        wide.map(|(_, tally)| tally.spurious.saturating_sub(tally.missing)).sum()
    }

    fn value(&mut self, json: &str, index: usize, version: Version) -> JudgedValue {
        let tree = Tree::new(json);
        let mut members = Members::default();
        let mut judged = JudgedValue::default();
        // The lists come first, since matching their items tells where a wide key's fields are.
        for list in &mut self.key.lists {
            judged.items.push(list.compare(index, tree.root(), &mut members));
        }
        for field in 0..self.key.fields.len() {
            let found = self.key.fields[field].find(tree.root(), &mut members);
            let cell = self.cell(field, index, found, &judged.items).unwrap_or_else(|unclear| {
                match unclear {
                    Unclear::Key(fault) => self.note_fault_in_key(field, index, fault),
                    Unclear::DateInRun if version == Version::Scored => {
                        self.note_date(index, found)
                    }
                    Unclear::DateInRun => {}
                }
                Cell::Wrong
            });
            if version == Version::Scored
                && !cell.is_right()
                && let Some(found) = found
            {
                judged.misses.push((field, Formatter::compact().format(found.text())));
            }
            judged.cells.push(cell);
        }
        judged
    }

    /// A list in which some item has a match is judged by its `items`.
    fn cell(
        &self,
        number: usize,
        index: usize,
        found: Option<Node>,
        items: &[Tally],
    ) -> Result<Cell, Unclear> {
        let field = &self.key.fields[number];
        if let Some(found) = found
            && let Some(list) = self.key.lists.iter().position(|list| list.field == Some(number))
            && items[list].matched > 0
        {
            if !items[list].is_perfect() {
                return Ok(Cell::Wrong);
            }
            return Ok(compare::of_right_list(field, index, found));
        }
        compare::judge(field, index, found)
    }

    fn note_fault_in_key(&mut self, field: usize, index: usize, fault: &str) {
        let field = &self.key.fields[field];
        if self.fault_in_key.is_none()
            && let Expected::Text(cell) | Expected::Json(cell) = field.cell(index)
        {
            let line = self.key.ids[index].line;
            let cell = brief(&quote(cell.trim_matches('"')));
            let name = brief(&quote(&field.name));
            self.fault_in_key =
                Some(format!("in the key, line {line} has {cell} under {name}, {fault}"));
        }
    }

    fn note_date(&mut self, index: usize, found: Option<Node>) {
        let date = brief(found.map_or("", Node::text));
        let id = brief(&quote(&self.key.ids[index].text));
        self.ambiguous_dates.push(format!("{date} in {id}"));
    }
}

/// The first member of `row` with this very name.
fn entry<'t>(row: Node<'t>, name: &str) -> Option<Node<'t>> {
    row.entries().find(|(key, _)| key == name).map(|(_, value)| value)
}
