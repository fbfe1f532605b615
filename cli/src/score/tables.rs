//! Lays the scores out for a terminal.

use jmend::score::{Comparison, FieldScore, ItemScore, Pair, RunScore, Scores};

use crate::diagnostics::{count, harmless};
use crate::table::{percent, table};

/// What a table shows of a field, after its name and whether it passes.
const COUNTS: [&str; 8] = [
    "exact",
    "normalised",
    "null_ok",
    "missing",
    "wrong",
    "spurious",
    "failed",
    "right (95% interval)",
];
/// A smaller p-value is written with an exponent.
const SMALLEST_PLAIN_P: f64 = 0.001;

/// `worst` is how many of each run's documents to list.
pub fn describe(scores: &Scores, worst: usize) -> String {
    let Scores { rows, needed, max_spurious, .. } = scores;
    let mut parts = vec![format!(
        "The bar: {needed} of {rows} right in each field, and at most {max_spurious} spurious.\n"
    )];
    parts.extend(scores.runs.iter().map(|run| overview(run, *rows)));
    if !scores.pairs.is_empty() {
        parts.push(table(
            &["compared by", "a", "b", "only a", "only b", "p", "ahead"],
            scores.pairs.iter().flat_map(pair_rows),
        ));
        let passed = |(field, runs): &(String, Vec<String>)| {
            vec![field.clone(), if runs.is_empty() { "none".to_owned() } else { runs.join(", ") }]
        };
        parts.push(table(&["field", "passed by"], scores.passing.iter().map(passed)));
    }
    for run in &scores.runs {
        if worst > 0 && !run.documents.is_empty() {
            parts.push(wrong_cells(run, worst));
        }
    }
    parts.join("\n")
}

fn overview(run: &RunScore, rows: usize) -> String {
    let verdict = if run.pass { "passes" } else { "misses the bar" };
    let mut text = format!(
        "{} {verdict} ({} of {} scored)\n",
        harmless(&run.name),
        run.scored,
        count(run.fields.len(), "field")
    );
    text += &field_table("field", &run.fields, rows);
    for list in &run.items {
        text += &items(list);
    }
    text + "\n" + &reply_table(run, rows)
}

/// How the replies fared as wholes. A share that would tell nothing is left out.
fn reply_table(run: &RunScore, rows: usize) -> String {
    let mut lines = Vec::new();
    let mut add = |name: &str, part: usize, all: usize, interval| {
        lines.push(vec![name.to_owned(), format!("{part} of {all}"), rate(part, all, interval)]);
    };
    let replies = &run.replies;
    let has_unknown_formats = replies.unknown_format > 0;
    let has_known_formats = replies.strict_pass + replies.format_miss > 0;
    if has_known_formats || !has_unknown_formats {
        add("strict_pass", replies.strict_pass, rows, replies.strict_interval);
        add("format_miss", replies.format_miss, rows, replies.format_miss_interval);
    }
    if has_unknown_formats {
        add("unknown_format", replies.unknown_format, rows, replies.unknown_format_interval);
    }
    add("wrong_values", replies.wrong_values, rows, replies.wrong_values_interval);
    add("error", replies.error, rows, replies.error_interval);
    let silent = &run.silent_wrong;
    add("silent wrong", silent.wrong, silent.accepted, silent.interval);
    table(&[], lines.into_iter())
}

fn items(list: &ItemScore) -> String {
    let ItemScore { name, matched, right, missing, spurious, columns, .. } = list;
    let [precision, recall, f1] = [list.precision, list.recall, list.f1].map(percent);
    format!(
        "\nItems of {}: precision {precision}, recall {recall}, F1 {f1}\n\
         {matched} matched, of which {right} right in every cell; {missing} missing, {spurious} spurious\n{}",
        harmless(name),
        field_table("column", columns, *matched),
    )
}

/// `noun` heads the column of names.
fn field_table(noun: &str, fields: &[FieldScore], rows: usize) -> String {
    let header = [&[noun, ""][..], &COUNTS].concat();
    table(&header, fields.iter().map(|field| field_row(field, rows)))
}

fn field_row(field: &FieldScore, rows: usize) -> Vec<String> {
    let &FieldScore { exact, normalised, null_ok, missing, wrong, spurious, failed, .. } = field;
    if field.skipped {
        let mut cells = vec![field.name.clone(), "skipped".to_owned()];
        cells.extend(COUNTS.map(|_| "-".to_owned()));
        return cells;
    }
    let mut cells = vec![field.name.clone(), if field.pass { "pass" } else { "MISS" }.to_owned()];
    cells.extend(
        [exact, normalised, null_ok, missing, wrong, spurious, failed]
            .map(|count| count.to_string()),
    );
    cells.push(rate(field.right, rows, field.interval));
    cells
}

fn rate(part: usize, all: usize, [low, high]: [f64; 2]) -> String {
    if all == 0 {
        return "-".to_owned();
    }
    format!("{} ({} to {})", percent(part as f64 / all as f64), percent(low), percent(high))
}

fn pair_rows(pair: &Pair) -> [Vec<String>; 2] {
    let row = |test: &str, Comparison { only_a, only_b, p, ahead, .. }: &Comparison| {
        vec![
            test.to_owned(),
            pair.a.clone(),
            pair.b.clone(),
            only_a.to_string(),
            only_b.to_string(),
            if *p < SMALLEST_PLAIN_P { format!("{p:.1e}") } else { format!("{p:.3}") },
            ahead.clone().unwrap_or("neither".to_owned()),
        ]
    };
    [row("right values", &pair.right_values), row("strict passes", &pair.strict)]
}

fn wrong_cells(run: &RunScore, worst: usize) -> String {
    let shown = &run.documents[..run.documents.len().min(worst)];
    let rows = shown.iter().flat_map(|document| {
        document.cells.iter().enumerate().map(|(index, cell)| {
            let id = if index == 0 { document.id.clone() } else { String::new() };
            let [expected, found] =
                [&cell.expected, &cell.found].map(|json| json.clone().unwrap_or("-".to_owned()));
            vec![id, cell.field.clone(), cell.outcome.name().to_owned(), expected, found]
        })
    });
    let title = format!(
        "Wrong cells of {}, in the worst {} of {}\n",
        harmless(&run.name),
        shown.len(),
        count(run.documents.len(), "document")
    );
    title + &table(&["id", "field", "outcome", "key", "run"], rows)
}
