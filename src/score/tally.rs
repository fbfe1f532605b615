//! Adds the judged cells and replies up to scores.

use super::field::Expected;
use super::items::Tally;
use super::key::Key;
use super::run::{Judged, Row};
use super::statistics::{mcnemar, wilson};
use super::{
    Comparison, Document, FieldScore, ItemScore, Miss, Pair, Replies, RunScore, Scorer, Scores,
    SilentWrong,
};
use crate::json::{Formatter, brief, quote};

/// No more cells of a run are listed. The counts have them all.
const MOST_MISSES: usize = 200_000;
const SIGNIFICANCE: f64 = 0.05;

pub fn assemble(
    scorer: &Scorer,
    key: &Key,
    needed: usize,
    judged: Vec<Judged>,
    mut warnings: Vec<String>,
) -> Scores {
    let runs: Vec<_> = judged.iter().map(|run| run_score(scorer, key, needed, run)).collect();
    let indexes = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| (a, b)));
    let pairs = indexes.map(|(a, b)| pair(&judged[a], &judged[b])).collect();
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
    let (pass, rows, max_spurious) =
        (runs.iter().all(|run| run.pass), key.ids.len(), scorer.max_spurious);
    Scores { pass, rows, needed, max_spurious, runs, pairs, passing, warnings }
}

fn is_right(row: &Row, fields: &[usize]) -> bool {
    !fields.is_empty() && row.surplus == 0 && fields.iter().all(|&field| row.cell(field).is_right())
}

fn run_score(scorer: &Scorer, key: &Key, needed: usize, run: &Judged) -> RunScore {
    let scored: Vec<_> = (0..key.fields.len()).filter(|&field| !run.is_skipped[field]).collect();
    let count = |test: &dyn Fn(&Row) -> bool| run.rows.iter().filter(|row| test(row)).count();
    let rows = run.rows.len();

    let [strict_pass, format_miss, unknown_format] = [Some(true), Some(false), None]
        .map(|is_strict| count(&|row| row.is_strict == is_strict && is_right(row, &scored)));
    let error = count(&|row| !row.is_answered);
    let wrong_values = rows - strict_pass - format_miss - unknown_format - error;
    let [strict_interval, format_miss_interval, wrong_values_interval, error_interval] =
        [strict_pass, format_miss, wrong_values, error].map(|count| wilson(count, rows));
    let replies = Replies {
        strict_pass,
        format_miss,
        unknown_format,
        unknown_format_interval: wilson(unknown_format, rows),
        wrong_values,
        error,
        strict_interval,
        format_miss_interval,
        wrong_values_interval,
        error_interval,
    };

    let accepted = count(&|row| row.passed.is_some());
    let wrong = count(&|row| {
        row.passed.as_ref().is_some_and(|cells| {
            row.surplus > 0 || !scored.iter().all(|&field| cells[field].is_right())
        })
    });
    let rate = (accepted > 0).then(|| wrong as f64 / accepted as f64);
    let silent_wrong = SilentWrong { accepted, wrong, rate, interval: wilson(wrong, accepted) };

    let fields: Vec<_> =
        (0..key.fields.len()).map(|field| field_score(scorer, key, needed, run, field)).collect();
    let surplus = run.rows.iter().map(|row| row.surplus).sum::<usize>();
    let pass = !scored.is_empty()
        && surplus <= scorer.max_spurious
        && fields.iter().all(|field| field.pass);
    let is_scored =
        |&list: &usize| key.lists[list].field.is_none_or(|field| !run.is_skipped[field]);
    let items = (0..key.lists.len())
        .filter(is_scored)
        .map(|list| item_score(scorer, key, run, list))
        .collect();
    let (name, documents) = (run.name.clone(), documents(key, run, &scored));
    RunScore { name, pass, scored: scored.len(), fields, items, replies, silent_wrong, documents }
}

fn item_score(scorer: &Scorer, key: &Key, run: &Judged, number: usize) -> ItemScore {
    let (list, mut all) = (&key.lists[number], Tally::default());
    for (index, row) in run.rows.iter().enumerate() {
        all.add(row.items.get(number).unwrap_or(&list.all_missing(index)));
    }
    let Tally { matched, right, missing, spurious, mut cells } = all;
    cells.resize(list.columns.len(), [0; 7]);
    let share = |of: usize| right as f64 / of.max(1) as f64;
    let columns = list.columns.iter().zip(cells).map(|(column, counts)| {
        counted(scorer, column.name.clone(), counts, scorer.needed(matched), false)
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

fn field_score(
    scorer: &Scorer,
    key: &Key,
    needed: usize,
    run: &Judged,
    field: usize,
) -> FieldScore {
    let (mut counts, skipped) = ([0; 7], run.is_skipped[field]);
    run.rows.iter().filter(|_| !skipped).for_each(|row| counts[row.cell(field) as usize] += 1);
    counted(scorer, key.fields[field].name.clone(), counts, needed, skipped)
}

fn counted(
    scorer: &Scorer,
    name: String,
    counts: [usize; 7],
    needed: usize,
    skipped: bool,
) -> FieldScore {
    let [exact, normalised, null_ok, missing, wrong, spurious, failed] = counts;
    let right = exact + normalised + null_ok;
    let pass = if skipped {
        scorer.allows_skip
    } else {
        right >= needed && spurious <= scorer.max_spurious
    };
    let interval = wilson(right, counts.iter().sum());
    FieldScore {
        name,
        exact,
        normalised,
        null_ok,
        missing,
        wrong,
        spurious,
        failed,
        pass,
        skipped,
        right,
        interval,
    }
}

fn documents(key: &Key, run: &Judged, scored: &[usize]) -> Vec<Document> {
    let wrong = |index: usize| {
        scored.iter().copied().filter(move |&field| !run.rows[index].cell(field).is_right())
    };
    let mut counts = Vec::from_iter((0..run.rows.len()).map(|index| (index, wrong(index).count())));
    counts.retain(|&(_, count)| count > 0);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut room = MOST_MISSES;
    let document = |(index, count): (usize, usize)| {
        let row = &run.rows[index];
        let found = |field| row.found.binary_search_by_key(&field, |found| found.0).ok();
        let miss = |field: usize| Miss {
            field: key.fields[field].name.clone(),
            outcome: row.cell(field),
            expected: match key.fields[field].cell(index) {
                Expected::Empty => None,
                Expected::Text(text) => Some(quote(text)),
                Expected::Json(json) => Some(Formatter::compact().format(json)),
            },
            found: found(field).map(|place| row.found[place].1.clone()),
        };
        let cells: Vec<_> = wrong(index).take(room).map(miss).collect();
        room -= cells.len();
        Document { id: key.ids[index].0.clone(), omitted: count - cells.len(), cells }
    };
    counts.into_iter().map(document).collect()
}

/// Over the fields that both have scored, or skipping a hard one would put a run ahead.
fn pair(a: &Judged, b: &Judged) -> Pair {
    let shared: Vec<_> = (0..a.is_skipped.len())
        .filter(|&field| !a.is_skipped[field] && !b.is_skipped[field])
        .collect();
    let is_known = [a, b]
        .iter()
        .flat_map(|run| &run.rows)
        .all(|row| row.is_strict.is_some() || !is_right(row, &shared));
    let strict =
        compare(a, b, |row| is_known && row.is_strict == Some(true) && is_right(row, &shared));
    let right_values = compare(a, b, |row| is_right(row, &shared));
    Pair { a: a.name.clone(), b: b.name.clone(), strict, right_values }
}

fn compare(a: &Judged, b: &Judged, passes: impl Fn(&Row) -> bool) -> Comparison {
    let count = |wanted| {
        a.rows.iter().zip(&b.rows).filter(|(a, b)| (passes(a), passes(b)) == wanted).count()
    };
    let (only_a, only_b, both) = (count((true, false)), count((false, true)), count((true, true)));
    let p = mcnemar(only_a, only_b);
    let [worse, better] =
        [only_a.min(only_b), only_a.max(only_b)].map(|only| wilson(both + only, a.rows.len()));
    let ahead = (p < SIGNIFICANCE && better[0] > worse[1])
        .then(|| if only_a > only_b { a } else { b }.name.clone());
    Comparison { only_a, only_b, p, ahead }
}
