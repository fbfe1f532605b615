//! Adds the judged cells and replies up to scores.

use super::field::Expected;
use super::key::Key;
use super::run::{Judged, Row};
use super::statistics::{mcnemar, wilson};
use super::{Document, FieldScore, Miss, Pair, Replies, RunScore, Scorer, Scores, SilentWrong};
use crate::json::{Formatter, brief, quote};

const SIGNIFICANCE: f64 = 0.05;

pub fn assemble(
    scorer: &Scorer,
    key: &Key,
    needed: usize,
    judged: Vec<Judged>,
    mut warnings: Vec<String>,
) -> Scores {
    let (runs, passes): (Vec<_>, Vec<_>) =
        judged.iter().map(|run| run_score(scorer, key, needed, run)).unzip();
    let indexes = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| (a, b)));
    let pairs =
        indexes.map(|(a, b)| pair([&runs[a], &runs[b]], [&passes[a], &passes[b]])).collect();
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

/// Also gives, for each row, whether it is a strict pass.
fn run_score(scorer: &Scorer, key: &Key, needed: usize, run: &Judged) -> (RunScore, Vec<bool>) {
    let scored: Vec<_> = (0..key.fields.len()).filter(|&field| !run.is_skipped[field]).collect();
    let is_right =
        |row: &Row| row.is_answered && scored.iter().all(|&field| row.cell(field).is_right());
    let count = |test: &dyn Fn(&Row) -> bool| run.rows.iter().filter(|row| test(row)).count();
    let rows = run.rows.len();

    let passes: Vec<_> = run.rows.iter().map(|row| row.is_strict && is_right(row)).collect();
    let (strict_pass, error) =
        (passes.iter().filter(|&&passes| passes).count(), count(&|row| !row.is_answered));
    let format_miss = count(&is_right) - strict_pass;
    let wrong_values = rows - strict_pass - format_miss - error;
    let [strict_interval, format_miss_interval, wrong_values_interval, error_interval] =
        [strict_pass, format_miss, wrong_values, error].map(|count| wilson(count, rows));
    let replies = Replies {
        strict_pass,
        format_miss,
        wrong_values,
        error,
        strict_interval,
        format_miss_interval,
        wrong_values_interval,
        error_interval,
    };

    let accepted = count(&|row| row.passed.is_some());
    let wrong = count(&|row| {
        row.passed
            .as_ref()
            .is_some_and(|cells| !scored.iter().all(|&field| cells[field].is_right()))
    });
    let rate = (accepted > 0).then(|| wrong as f64 / accepted as f64);
    let silent_wrong = SilentWrong { accepted, wrong, rate, interval: wilson(wrong, accepted) };

    let fields: Vec<_> =
        (0..key.fields.len()).map(|field| field_score(scorer, key, needed, run, field)).collect();
    let pass = !scored.is_empty() && fields.iter().all(|field| field.pass);
    let (name, documents) = (run.name.clone(), documents(key, run, &scored));
    (
        RunScore { name, pass, scored: scored.len(), fields, replies, silent_wrong, documents },
        passes,
    )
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
    let [exact, normalised, null_ok, missing, wrong, spurious, failed] = counts;
    let (name, right) = (key.fields[field].name.clone(), exact + normalised + null_ok);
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
    let document = |(index, row): (usize, &Row)| {
        let miss = |&field: &usize| Miss {
            field: key.fields[field].name.clone(),
            outcome: row.cell(field),
            expected: match &key.fields[field].cells[index] {
                Expected::Empty => None,
                Expected::Text(text) => Some(quote(text)),
                Expected::Json(json) => Some(Formatter::compact().format(json)),
            },
            found: row.found.iter().find(|found| found.0 == field).map(|found| found.1.clone()),
        };
        let cells: Vec<_> =
            scored.iter().filter(|&&field| !row.cell(field).is_right()).map(miss).collect();
        (!cells.is_empty()).then(|| Document { id: key.ids[index].0.clone(), cells })
    };
    let mut documents: Vec<_> = run.rows.iter().enumerate().filter_map(document).collect();
    documents.sort_by_key(|document| std::cmp::Reverse(document.cells.len()));
    documents
}

fn pair([a, b]: [&RunScore; 2], [passes_a, passes_b]: [&Vec<bool>; 2]) -> Pair {
    let only = |mine: &[bool], theirs: &[bool]| {
        mine.iter().zip(theirs).filter(|&(&mine, &theirs)| mine && !theirs).count()
    };
    let (only_a, only_b) = (only(passes_a, passes_b), only(passes_b, passes_a));
    let p = mcnemar(only_a, only_b);
    let (better, worse) = if only_a > only_b { (a, b) } else { (b, a) };
    let is_clear =
        p < SIGNIFICANCE && better.replies.strict_interval[0] > worse.replies.strict_interval[1];
    Pair {
        a: a.name.clone(),
        b: b.name.clone(),
        only_a,
        only_b,
        p,
        ahead: is_clear.then(|| better.name.clone()),
    }
}
