//! Judges one run: matches its rows with the key's, and warns of what does not go together.

use std::collections::HashSet;

use super::Scorer;
use super::field::member;
use super::key::{self, Key};
use super::reply::{ReplyJudge, Row};
use crate::json::{Node, brief, decode, quote};
use crate::sheet::letters;

/// How many ids a warning names.
const MOST_NAMED: usize = 5;

pub struct Judged {
    pub name: String,
    /// In the order of the key.
    pub rows: Vec<Row>,
    /// For each field, whether every row lists it in `not_scored`.
    pub is_skipped: Vec<bool>,
}

pub fn judge(
    scorer: &Scorer,
    key: &mut Key,
    name: &str,
    text: &str,
    warnings: &mut Vec<String>,
) -> Result<Judged, String> {
    let mut run = Run {
        rows: key.ids.iter().map(|_| Row::default()).collect(),
        lines: vec![None; key.ids.len()],
        is_skipped: vec![true; key.fields.len()],
        unknown_ids: Vec::new(),
        judge: ReplyJudge::new(scorer, key),
    };
    key::objects(text, |row, line| run.add(row, line))
        .map_err(|cause| format!("in {name}, {cause}"))?;
    run.finish(name, warnings)
}

/// A run while it is read.
struct Run<'a> {
    judge: ReplyJudge<'a>,
    rows: Vec<Row>,
    /// The line that answers each row of the key, if one does.
    lines: Vec<Option<u64>>,
    is_skipped: Vec<bool>,
    /// As a warning shows them.
    unknown_ids: Vec<String>,
}

impl Run<'_> {
    fn add(&mut self, row: Node, line: u64) -> Result<(), String> {
        let id_field = &self.judge.scorer.id;
        let id = key::id_of(row, id_field).or_else(|| key::id_of(row, "id"));
        let id = id.ok_or_else(|| format!("line {line} has no field {}", quote(id_field)))?;
        let Some(&index) = self.judge.key.rows_by_id.get(&id) else {
            self.unknown_ids.push(brief(&quote(&id)));
            return Ok(());
        };
        if let Some(earlier) = self.lines[index].replace(line) {
            return Err(key::repeated(&id, earlier, line));
        }
        self.keep_skipped_by(row);
        self.rows[index] =
            self.judge.row(row, index).map_err(|cause| format!("line {line} {cause}"))?;
        Ok(())
    }

    /// A field stays skipped only if `row` lists it too, or the object that it is in.
    fn keep_skipped_by(&mut self, row: Node) {
        let names = member(row, "not_scored").into_iter().flat_map(|(_, list)| list.children());
        let listed: HashSet<String> =
            names.map(|name| letters(&decode(name.text())).collect()).collect();
        let is_listed = |name: &String| {
            !listed.is_empty() && listed.contains(&String::from_iter(letters(name)))
        };
        for (is_skipped, field) in self.is_skipped.iter_mut().zip(&self.judge.key.fields) {
            if *is_skipped {
                *is_skipped = is_listed(&field.name) || field.path.first().is_some_and(is_listed);
            }
        }
    }

    fn finish(mut self, name: &str, warnings: &mut Vec<String>) -> Result<Judged, String> {
        if self.lines.iter().all(Option::is_none) {
            self.is_skipped.fill(false);
        }
        let without_source = self.ids_where(|index| self.rows[index].lacks_source);
        let with_value = self.rows.iter().filter(|row| row.has_value()).count();
        if !without_source.is_empty() && without_source.len() == with_value {
            return Err(format!("the checks need --source, or a source in the rows of {name}"));
        }
        let mut warn = |what: &str, items: &[String]| {
            if !items.is_empty() {
                warnings.push(format!("{name} has {what}: {}", first_few(items)));
            }
        };
        warn("ids that the key lacks, which are not scored", &self.unknown_ids);
        warn("rows with no source, which the checks refuse", &without_source);
        warn(
            "no row for these ids of the key",
            &self.ids_where(|index| self.lines[index].is_none()),
        );
        warn(
            "ambiguous dates, which count as wrong unless --dates says how to read them",
            &self.judge.ambiguous_dates,
        );
        match self.judge.fault_in_key {
            Some(fault) => Err(fault),
            None => {
                Ok(Judged { name: name.to_owned(), rows: self.rows, is_skipped: self.is_skipped })
            }
        }
    }

    /// The ids of the key's rows whose indexes pass `test`, as a warning shows them.
    fn ids_where(&self, test: impl Fn(usize) -> bool) -> Vec<String> {
        let ids = self.judge.key.ids.iter().enumerate().filter(|&(index, _)| test(index));
        ids.map(|(_, id)| brief(&quote(&id.text))).collect()
    }
}

fn first_few(items: &[String]) -> String {
    if items.len() <= MOST_NAMED {
        return items.join(", ");
    }
    format!("{} and {} more", items[..MOST_NAMED].join(", "), items.len() - MOST_NAMED)
}
