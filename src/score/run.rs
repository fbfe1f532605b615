//! Judges every cell and every reply of one run.

use std::collections::HashSet;

use super::compare::{self, Unclear};
use super::field::{Expected, Members, member};
use super::items::Tally;
use super::key::{self, Key};
use super::{Cell, Scorer};
use crate::json::{Formatter, Kind, Node, Tree, brief, decode, plain_text, quote};
use crate::outcome::Verdict;
use crate::sheet::letters;

/// How many ids a warning names.
const MOST_NAMED: usize = 5;

pub struct Judged {
    pub name: String,
    /// In the order of the key.
    pub rows: Vec<Row>,
    pub is_skipped: Vec<bool>,
}

#[derive(Default)]
pub struct Row {
    line: Option<u64>,
    pub is_answered: bool,
    /// Whether it needed no repair. A batch's `value` does not tell.
    pub is_strict: Option<bool>,
    /// How many more items it has than a wide key. That may have no cell to count them in.
    pub surplus: usize,
    /// Empty if there is no value.
    cells: Vec<Cell>,
    /// The field and the value, as JSON, of each cell that is not right.
    pub found: Vec<(usize, String)>,
    /// The cells of the value that the gate passed, if it did.
    pub passed: Option<Vec<Cell>>,
    /// For each of the key's lists. Empty if there is no value.
    pub items: Vec<Tally>,
    lacks_source: bool,
}

impl Row {
    pub fn cell(&self, field: usize) -> Cell {
        self.cells.get(field).copied().unwrap_or(Cell::Failed)
    }
}

struct RunScorer<'a> {
    scorer: &'a Scorer,
    key: &'a mut Key,
    ambiguous_dates: Vec<String>,
    /// A fault in the key, which is not the run's.
    unclear: Option<String>,
}

pub fn judge(
    scorer: &Scorer,
    key: &mut Key,
    name: &str,
    text: &str,
    warnings: &mut Vec<String>,
) -> Result<Judged, String> {
    let mut rows: Vec<_> = key.ids.iter().map(|_| Row::default()).collect();
    let (mut is_skipped, mut unknown) = (vec![true; key.fields.len()], Vec::new());
    let mut judge = RunScorer { scorer, key, ambiguous_dates: Vec::new(), unclear: None };
    key::objects(text, |row, line| {
        let id = key::id_of(row, &scorer.id).or_else(|| key::id_of(row, "id"));
        let id = id.ok_or_else(|| format!("line {line} has no field {}", quote(&scorer.id)))?;
        let Some(&index) = judge.key.rows_by_id.get(&id) else {
            unknown.push(brief(&quote(&id)));
            return Ok(());
        };
        if let Some(earlier) = rows[index].line {
            return Err(key::repeated(&id, earlier, line));
        }
        let listed = member(row, "not_scored").into_iter().flat_map(|(_, list)| list.children());
        let listed: HashSet<String> =
            listed.map(|name| letters(&decode(name.text())).collect()).collect();
        let is_listed = |name: &String| {
            !listed.is_empty() && listed.contains(&String::from_iter(letters(name)))
        };
        for (is_skipped, field) in is_skipped.iter_mut().zip(&judge.key.fields) {
            *is_skipped = *is_skipped
                && (is_listed(&field.name) || field.path.first().is_some_and(is_listed));
        }
        rows[index] = Row {
            line: Some(line),
            ..judge.row(row, index).map_err(|cause| format!("line {line} {cause}"))?
        };
        Ok(())
    })
    .map_err(|cause| format!("in {name}, {cause}"))?;

    if rows.iter().all(|row| row.line.is_none()) {
        is_skipped.fill(false);
    }
    let lacking = rows.iter().zip(&judge.key.ids).filter(|(row, _)| row.lacks_source);
    let lacking = Vec::from_iter(lacking.map(|(_, (id, _))| brief(&quote(id))));
    if !lacking.is_empty()
        && lacking.len() == rows.iter().filter(|row| !row.cells.is_empty()).count()
    {
        return Err(format!("the checks need --source, or a source in the rows of {name}"));
    }
    let mut warn = |what: &str, items: &[String]| {
        let more = items
            .len()
            .checked_sub(MOST_NAMED + 1)
            .map_or(String::new(), |more| format!(" and {} more", more + 1));
        warnings.extend((!items.is_empty()).then(|| {
            format!("{name} has {what}: {}{more}", items[..items.len().min(MOST_NAMED)].join(", "))
        }));
    };
    warn("ids that the key lacks, which are not scored", &unknown);
    warn("rows with no source, which the checks refuse", &lacking);
    let absent = rows.iter().zip(&judge.key.ids).filter(|(row, _)| row.line.is_none());
    warn(
        "no row for these ids of the key",
        &Vec::from_iter(absent.map(|(_, (id, _))| brief(&quote(id)))),
    );
    warn(
        "ambiguous dates, which count as wrong unless --dates says how to read them",
        &judge.ambiguous_dates,
    );
    judge.unclear.map_or(Ok(Judged { name: name.to_owned(), rows, is_skipped }), Err)
}

impl RunScorer<'_> {
    fn row(&mut self, row: Node, index: usize) -> Result<Row, String> {
        let field = |name: &str| row.entries().find(|(key, _)| key == name).map(|(_, value)| value);
        let Some(given) = field("parsed").or(field("value")).or(field("text")) else {
            return field("error")
                .map(|_| Row::default())
                .ok_or("has no field parsed, value or text".to_owned());
        };
        let is_text = given.kind() == Kind::String;
        let text = plain_text(given.text());
        if given.text() == "null" || text.trim().is_empty() {
            return Ok(Row::default());
        }
        let mut judged = Row { is_answered: true, ..Row::default() };
        let Ok(outcome) = self.scorer.options.syntax_only().repair(&*text) else {
            return Ok(judged);
        };
        let is_of_batch = !is_text && field("parsed").is_none() && field("value").is_some();
        judged.is_strict = (!is_of_batch).then(|| !is_text || outcome.verdict() == Verdict::Accept);
        (judged.cells, judged.items) = self.cells(outcome.json(), index, Some(&mut judged.found));
        let wide =
            self.key.lists.iter().zip(&judged.items).filter(|(list, _)| list.field.is_none());
        judged.surplus = wide.map(|(_, tally)| tally.spurious.saturating_sub(tally.missing)).sum();
        let [source, locale] = ["source", "locale"].map(|name| {
            field(name).filter(|own| own.kind() == Kind::String).map(|own| decode(own.text()))
        });
        let options = self.scorer.options.clone().for_row(source.as_deref(), locale.as_deref());
        let options = options.map_err(|error| format!("cannot be used: {error}"))?;
        judged.lacks_source = options.lacks_source();
        judged.passed = match options.gate(&*text) {
            Ok(passed) if passed.json() == outcome.json() => Some(judged.cells.clone()),
            Ok(passed) => Some(self.cells(passed.json(), index, None).0),
            Err(_) => None,
        };
        Ok(judged)
    }

    fn cells(
        &mut self,
        json: &str,
        index: usize,
        mut misses: Option<&mut Vec<(usize, String)>>,
    ) -> (Vec<Cell>, Vec<Tally>) {
        let (tree, (id, line)) = (Tree::new(json), &self.key.ids[index]);
        let mut members = Members::default();
        let items =
            self.key.lists.iter_mut().map(|list| list.compare(index, tree.root(), &mut members));
        let items = Vec::from_iter(items);
        let cells = self.key.fields.iter_mut().enumerate().map(|(number, field)| {
            let found = field.find(tree.root(), &mut members);
            let list = self.key.lists.iter().position(|list| list.field == Some(number));
            let cell = match (list.map(|list| &items[list]), found) {
                (Some(tally), Some(found)) if tally.matched > 0 => {
                    Ok(compare::of_list(field, index, found, tally.is_perfect()))
                }
                _ => compare::judge(field, index, found),
            };
            let cell = cell.unwrap_or_else(|unclear| {
                match (unclear, field.cell(index)) {
                    (Unclear::Key(fault), Expected::Text(cell) | Expected::Json(cell)) => {
                        let (cell, field) =
                            (brief(&quote(cell.trim_matches('"'))), brief(&quote(&field.name)));
                        self.unclear.get_or_insert(format!(
                            "in the key, line {line} has {cell} under {field}, {fault}"
                        ));
                    }
                    _ if misses.is_none() => {}
                    _ => self.ambiguous_dates.push(format!(
                        "{} in {}",
                        brief(found.map_or("", Node::text)),
                        brief(&quote(id))
                    )),
                }
                Cell::Wrong
            });
            if let (Some(misses), Some(found), false) = (&mut misses, found, cell.is_right()) {
                misses.push((number, Formatter::compact().format(found.text())));
            }
            cell
        });
        (cells.collect(), items)
    }
}
