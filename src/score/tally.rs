//! Adds the judged cells and replies up to scores.

use std::cmp::Reverse;

use super::counts::Counts;
use super::field::Expected;
use super::items::Tally;
use super::key::Key;
use super::reply::Row;
use super::run::Judged;
use super::statistics::{mcnemar, wilson};
use super::{
    Cell, Comparison, Document, FieldScore, ItemScore, Miss, Pair, Replies, RunScore, Scorer,
    Scores, SilentWrong,
};
use crate::json::{Formatter, brief, quote};

/// No more cells of a run are listed. The counts have them all.
const MOST_MISSES: usize = 200_000;
/// A run is ahead of another only if p is lower.
const SIGNIFICANCE: f64 = 0.05;

pub fn assemble(
    scorer: &Scorer,
    key: &Key,
    judged: &[Judged],
    mut warnings: Vec<String>,
) -> Scores {
    let runs: Vec<_> = judged.iter().map(|run| run_score(scorer, key, run)).collect();
    let mut pairs = Vec::new();
    for (index, earlier) in judged.iter().enumerate() {
        pairs.extend(judged[index + 1..].iter().map(|later| pair(earlier, later)));
    }
    let mut passing = Vec::new();
    for (index, field) in key.fields.iter().enumerate() {
        let passed = runs.iter().filter(|run| run.fields[index].pass && !run.fields[index].skipped);
        passing.push((field.name.clone(), passed.map(|run| run.name.clone()).collect()));
        if runs.iter().all(|run| run.fields[index].failed == key.ids.len()) {
            warnings.push(format!(
                "no run has the field {}; if it holds notes, leave it out with --ignore",
                brief(&quote(&field.name))
            ));
        }
    }
    Scores {
        pass: runs.iter().all(|run| run.pass),
        rows: key.ids.len(),
        needed: scorer.needed(key.ids.len()),
        max_spurious: scorer.max_spurious,
        runs,
        pairs,
        passing,
        warnings,
    }
}

fn is_right(row: &Row, fields: &[usize]) -> bool {
    !fields.is_empty() && row.surplus == 0 && fields.iter().all(|&field| row.cell(field).is_right())
}

fn run_score(scorer: &Scorer, key: &Key, run: &Judged) -> RunScore {
    let scored: Vec<_> = (0..key.fields.len()).filter(|&field| !run.is_skipped[field]).collect();
    let fields: Vec<_> =
        (0..key.fields.len()).map(|field| field_score(scorer, key, run, field)).collect();
    let surplus = run.rows.iter().map(|row| row.surplus).sum::<usize>();
    let pass = !scored.is_empty()
        && surplus <= scorer.max_spurious
        && fields.iter().all(|field| field.pass);
    let is_scored =
        |&list: &usize| key.lists[list].field.is_none_or(|field| !run.is_skipped[field]);
    let lists = (0..key.lists.len()).filter(is_scored);
    RunScore {
        name: run.name.clone(),
        pass,
        scored: scored.len(),
        fields,
        items: lists.map(|list| item_score(scorer, key, run, list)).collect(),
        replies: replies(&run.rows, &scored),
        silent_wrong: silent_wrong(&run.rows, &scored),
        documents: documents(key, run, &scored),
    }
}

fn replies(rows: &[Row], scored: &[usize]) -> Replies {
    let right_with = |is_strict| {
        rows.iter().filter(|row| row.is_strict == is_strict && is_right(row, scored)).count()
    };
    let strict_pass = right_with(Some(true));
    let format_miss = right_with(Some(false));
    let unknown_format = right_with(None);
    let error = rows.iter().filter(|row| !row.is_answered).count();
    let wrong_values = rows.len() - strict_pass - format_miss - unknown_format - error;
    let interval = |count| wilson(count, rows.len());
    Replies {
        strict_pass,
        format_miss,
        unknown_format,
        unknown_format_interval: interval(unknown_format),
        wrong_values,
        error,
        strict_interval: interval(strict_pass),
        format_miss_interval: interval(format_miss),
        wrong_values_interval: interval(wrong_values),
        error_interval: interval(error),
    }
}

fn silent_wrong(rows: &[Row], scored: &[usize]) -> SilentWrong {
    let mut accepted = 0;
    let mut wrong = 0;
    for row in rows {
        let Some(cells) = &row.passed else { continue };
        accepted += 1;
        if row.surplus > 0 || scored.iter().any(|&field| !cells[field].is_right()) {
            wrong += 1;
        }
    }
    let rate = (accepted > 0).then(|| wrong as f64 / accepted as f64);
    SilentWrong { accepted, wrong, rate, interval: wilson(wrong, accepted) }
}

fn item_score(scorer: &Scorer, key: &Key, run: &Judged, number: usize) -> ItemScore {
    let list = &key.lists[number];
    let mut all = Tally::default();
    for (index, row) in run.rows.iter().enumerate() {
        all.add(row.value.items.get(number).unwrap_or(&list.all_missing(index)));
    }
    let Tally { matched, right, missing, spurious, mut cells } = all;
    cells.resize(list.columns.len(), Counts::default());
    let share = |of: usize| right as f64 / of.max(1) as f64;
    let columns = list.columns.iter().zip(cells).map(|(column, counts)| {
        counted(scorer, column.name.clone(), counts, scorer.needed(matched))
    });
    ItemScore {
        name: list.whole.name.clone(),
        matched,
        right,
        missing,
        spurious,
        precision: share(matched + spurious),
        recall: share(matched + missing),
        f1: 2.0 * share(2 * matched + missing + spurious),
        columns: columns.collect(),
    }
}

fn field_score(scorer: &Scorer, key: &Key, run: &Judged, field: usize) -> FieldScore {
    let name = key.fields[field].name.clone();
    let needed = scorer.needed(key.ids.len());
    let mut counts = Counts::default();
    if run.is_skipped[field] {
        let uncounted = counted(scorer, name, counts, needed);
        return FieldScore { pass: scorer.allows_skip, skipped: true, ..uncounted };
    }
    for row in &run.rows {
        counts.count(row.cell(field));
    }
    counted(scorer, name, counts, needed)
}

fn counted(scorer: &Scorer, name: String, counts: Counts, needed: usize) -> FieldScore {
    let right = counts.of(Cell::Exact) + counts.of(Cell::Normalised) + counts.of(Cell::NullOk);
    FieldScore {
        name,
        exact: counts.of(Cell::Exact),
        normalised: counts.of(Cell::Normalised),
        null_ok: counts.of(Cell::NullOk),
        missing: counts.of(Cell::Missing),
        wrong: counts.of(Cell::Wrong),
        spurious: counts.of(Cell::Spurious),
        failed: counts.of(Cell::Failed),
        pass: right >= needed && counts.of(Cell::Spurious) <= scorer.max_spurious,
        skipped: false,
        right,
        interval: wilson(right, counts.total()),
    }
}

/// The rows with a cell that is not right, the worst first.
fn documents(key: &Key, run: &Judged, scored: &[usize]) -> Vec<Document> {
    let wrong_fields = |index: usize| {
        scored.iter().copied().filter(move |&field| !run.rows[index].cell(field).is_right())
    };
    let mut counts =
        Vec::from_iter((0..run.rows.len()).map(|index| (index, wrong_fields(index).count())));
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let mut room = MOST_MISSES;
    let mut documents = Vec::new();
    for (index, count) in counts {
        let listed = wrong_fields(index).take(room);
        let cells = Vec::from_iter(listed.map(|field| miss(key, run, index, field)));
        room -= cells.len();
        documents.push(Document {
            id: key.ids[index].text.clone(),
            omitted: count - cells.len(),
            cells,
        });
    }
    documents
}

fn miss(key: &Key, run: &Judged, index: usize, field: usize) -> Miss {
    let row = &run.rows[index];
    Miss {
        field: key.fields[field].name.clone(),
        outcome: row.cell(field),
        expected: match key.fields[field].cell(index) {
            Expected::Empty => None,
            Expected::Text(text) => Some(quote(text)),
            Expected::Json(json) => Some(Formatter::compact().format(json)),
        },
        found: row.found_in(field).cloned(),
    }
}

/// Compares two runs in the fields that both have scored, or skipping a hard one would put a run
/// ahead.
fn pair(a: &Judged, b: &Judged) -> Pair {
    let shared: Vec<_> = (0..a.is_skipped.len())
        .filter(|&field| !a.is_skipped[field] && !b.is_skipped[field])
        .collect();
    // Strict passes are compared only if every right reply tells whether it is one.
    let mut rows = a.rows.iter().chain(&b.rows);
    let is_known = rows.all(|row| row.is_strict.is_some() || !is_right(row, &shared));
    let strict =
        compare(a, b, |row| is_known && row.is_strict == Some(true) && is_right(row, &shared));
    let right_values = compare(a, b, |row| is_right(row, &shared));
    Pair { a: a.name.clone(), b: b.name.clone(), strict, right_values }
}

fn compare(a: &Judged, b: &Judged, passes: impl Fn(&Row) -> bool) -> Comparison {
    let rows = || a.rows.iter().zip(&b.rows);
    let only_a = rows().filter(|(a, b)| passes(a) && !passes(b)).count();
    let only_b = rows().filter(|(a, b)| !passes(a) && passes(b)).count();
    let both = rows().filter(|(a, b)| passes(a) && passes(b)).count();
    let p = mcnemar(only_a, only_b);
    let [_, most_of_worse] = wilson(both + only_a.min(only_b), a.rows.len());
    let [least_of_better, _] = wilson(both + only_a.max(only_b), a.rows.len());
    let is_clear = p < SIGNIFICANCE && least_of_better > most_of_worse;
    let better = if only_a > only_b { a } else { b };
    Comparison { only_a, only_b, p, ahead: is_clear.then(|| better.name.clone()) }
}
