//! `jmend score`: reads the files, and lays the scores out for a terminal.

use std::path::Path;

use jmend::__private::Settings;
use jmend::score::{Comparison, FieldScore, ItemScore, Pair, RunScore, Scorer, Scores};

use crate::args::Score;
use crate::diagnostics::{count, harmless, json_for_terminal, say};
use crate::input::Input;
use crate::output::Output;
use crate::status::{Status, Trouble};
use crate::table::{percent, table};
use crate::{paths, settings};

pub fn run(args: &Score) -> Result<Status, Trouble> {
    let runs = args.runs.iter().map(|run| ("a run", Some(run.as_path())));
    let inputs = [("--key", Some(args.key.as_path())), ("--normalise", args.normalise.as_deref())];
    let inputs = runs.chain(inputs).chain(paths::of_gate(&args.gate));
    paths::keep_apart(("--html", args.html.as_deref()), inputs)?;
    let read = |path: &Path| settings::read(path, &args.gate);
    let texts = args.runs.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = args.runs.iter().map(|path| name(path, args)).collect();
    let runs: Vec<_> =
        names.iter().zip(&texts).map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let (scorer, cannot_score) =
        (scorer(args)?, |error| Trouble::Usage(format!("cannot score: {error}")));
    let key = match args.key.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("xlsx")) {
        true => scorer
            .key_in_workbook(&Input::read_bytes(&args.key, args.gate.file_limit(), None)?)
            .map_err(cannot_score)?,
        false => settings::read_encoded(&args.key, &args.gate)?,
    };
    let scores = scorer.score(&key, &runs).map_err(cannot_score)?;
    scores.warnings.iter().for_each(|warning| say(warning));

    if let Some(path) = &args.html {
        let mut page = Output::to(Some(path))?;
        page.write_line(&scores.to_html()).and_then(|()| page.commit())?;
    }
    let mut output = Output::stdout();
    output.write(&if args.json {
        json_for_terminal(&scores.to_json()) + "\n"
    } else {
        describe(&scores, args.worst)
    })?;
    output.commit()?;
    Ok(if scores.pass { Status::Done } else { Status::FallsShort })
}

/// The file's name, unless another run has it too.
fn name(path: &Path, args: &Score) -> String {
    let is_unique =
        args.runs.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
    path.file_name().filter(|_| is_unique).unwrap_or(path.as_os_str()).display().to_string()
}

fn scorer(args: &Score) -> Result<Scorer, Trouble> {
    let mut scorer =
        Scorer::new().id(&args.id).bar(args.bar.0, args.bar.1).max_spurious(args.max_spurious);
    scorer = args.ignore.iter().fold(scorer, Scorer::ignore);
    scorer = args.as_set.iter().fold(scorer, Scorer::as_set);
    scorer = args.dates.into_iter().fold(scorer, Scorer::dates);
    scorer = args.decimal.into_iter().fold(scorer, Scorer::decimal);
    if args.allow_skip {
        scorer = scorer.allow_skip();
    }
    if let Some(path) = &args.normalise {
        scorer = scorer
            .normalise(&settings::read(path, &args.gate)?)
            .map_err(|error| settings::unusable("normalising rules in", path, error))?;
    }
    let own = Settings { source_per_input: true, ..Settings::default() };
    Ok(scorer.options(settings::options(&args.gate, own, None)?))
}

fn describe(scores: &Scores, worst: usize) -> String {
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
    parts.extend(
        scores
            .runs
            .iter()
            .filter(|run| worst > 0 && !run.documents.is_empty())
            .map(|run| wrong_cells(run, worst)),
    );
    parts.join("\n")
}

fn overview(run: &RunScore, rows: usize) -> String {
    let verdict = if run.pass { "passes" } else { "misses the bar" };
    let title = format!(
        "{} {verdict} ({} of {} scored)\n",
        harmless(&run.name),
        run.scored,
        count(run.fields.len(), "field")
    );
    let header = [
        "field",
        "",
        "exact",
        "normalised",
        "null_ok",
        "missing",
        "wrong",
        "spurious",
        "failed",
        "right (95% interval)",
    ];
    let (replies, silent) = (&run.replies, &run.silent_wrong);
    let shares = [
        ("strict_pass", replies.strict_pass, rows, replies.strict_interval),
        ("format_miss", replies.format_miss, rows, replies.format_miss_interval),
        ("unknown_format", replies.unknown_format, rows, replies.unknown_format_interval),
        ("wrong_values", replies.wrong_values, rows, replies.wrong_values_interval),
        ("error", replies.error, rows, replies.error_interval),
        ("silent wrong", silent.wrong, silent.accepted, silent.interval),
    ];
    let tells_nothing = |name, part| match name {
        "strict_pass" | "format_miss" => {
            replies.unknown_format > 0 && replies.strict_pass + replies.format_miss == 0
        }
        _ => name == "unknown_format" && part == 0,
    };
    let shares = shares.into_iter().filter(|&(name, part, ..)| !tells_nothing(name, part));
    let shares = shares.map(|(name, part, all, interval)| {
        vec![name.to_owned(), format!("{part} of {all}"), rate(part, all, interval)]
    });
    title
        + &table(&header, run.fields.iter().map(|field| field_row(field, rows)))
        + &String::from_iter(run.items.iter().map(|list| items(list, &header)))
        + "\n"
        + &table(&[], shares)
}

fn items(list: &ItemScore, header: &[&str]) -> String {
    let ItemScore { name, matched, right, missing, spurious, columns, .. } = list;
    let [precision, recall, f1] = [list.precision, list.recall, list.f1].map(percent);
    format!(
        "\nItems of {}: precision {precision}, recall {recall}, F1 {f1}\n\
         {matched} matched, of which {right} right in every cell; {missing} missing, {spurious} spurious\n{}",
        harmless(name),
        table(
            &[&["column"], &header[1..]].concat(),
            columns.iter().map(|column| field_row(column, *matched))
        ),
    )
}

fn field_row(field: &FieldScore, rows: usize) -> Vec<String> {
    let &FieldScore { exact, normalised, null_ok, missing, wrong, spurious, failed, .. } = field;
    if field.skipped {
        return [field.name.as_str(), "skipped"]
            .into_iter()
            .chain(["-"; 8])
            .map(str::to_owned)
            .collect();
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
    match all {
        0 => "-".to_owned(),
        _ => {
            format!("{} ({} to {})", percent(part as f64 / all as f64), percent(low), percent(high))
        }
    }
}

fn pair_rows(pair: &Pair) -> [Vec<String>; 2] {
    let row = |test: &str, Comparison { only_a, only_b, p, ahead, .. }: &Comparison| {
        vec![
            test.to_owned(),
            pair.a.clone(),
            pair.b.clone(),
            only_a.to_string(),
            only_b.to_string(),
            if *p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") },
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
