//! `jmend score`: reads the key and the runs, and writes their scores.

mod tables;

use std::path::Path;

use jmend::__private::Settings;
use jmend::SetupError;
use jmend::score::Scorer;

use crate::args::Score;
use crate::diagnostics::{json_for_terminal, say};
use crate::input::Input;
use crate::output::Output;
use crate::paths::{self, Named};
use crate::settings;
use crate::status::{Status, Trouble};

pub fn run(args: &Score) -> Result<Status, Trouble> {
    check_paths(args)?;
    let read = |path: &Path| settings::read(path, &args.gate);
    let texts = args.runs.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = args.runs.iter().map(|path| name(path, args)).collect();
    let runs: Vec<_> =
        names.iter().zip(&texts).map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let scorer = scorer(args)?;
    let key = read_key(args, &scorer)?;
    let scores = scorer.score(&key, &runs).map_err(cannot_score)?;
    for warning in &scores.warnings {
        say(warning);
    }

    if let Some(path) = &args.html {
        let mut page = Output::to(Some(path))?;
        page.write_line(&scores.to_html())?;
        page.commit()?;
    }
    let mut output = Output::stdout();
    if args.json {
        output.write_line(&json_for_terminal(&scores.to_json()))?;
    } else {
        output.write(&tables::describe(&scores, args.worst))?;
    }
    output.commit()?;
    Ok(if scores.pass { Status::Done } else { Status::FallsShort })
}

fn check_paths(args: &Score) -> Result<(), Trouble> {
    let runs = args.runs.iter().map(|run| Named::new("a run", Some(run)));
    let key = Named::new("--key", Some(&args.key));
    let rules = Named::new("--normalise", args.normalise.as_deref());
    let inputs = runs.chain([key, rules]).chain(paths::of_gate(&args.gate));
    paths::keep_apart(Named::new("--html", args.html.as_deref()), inputs)
}

/// The file's name, or its whole path if another run has that name too.
fn name(path: &Path, args: &Score) -> String {
    let is_unique =
        args.runs.iter().filter(|other| other.file_name() == path.file_name()).count() == 1;
    match path.file_name() {
        Some(name) if is_unique => name.display().to_string(),
        _ => path.display().to_string(),
    }
}

fn scorer(args: &Score) -> Result<Scorer, Trouble> {
    let mut scorer =
        Scorer::new().id(&args.id).bar(args.bar.right, args.bar.of).max_spurious(args.max_spurious);
    for field in &args.ignore {
        scorer = scorer.ignore(field);
    }
    for field in &args.as_set {
        scorer = scorer.as_set(field);
    }
    if let Some(order) = args.dates {
        scorer = scorer.dates(order);
    }
    if let Some(mark) = args.decimal {
        scorer = scorer.decimal(mark);
    }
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

fn read_key(args: &Score, scorer: &Scorer) -> Result<String, Trouble> {
    if args.key.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("xlsx")) {
        let workbook = Input::read_bytes(&args.key, args.gate.file_limit(), None)?;
        scorer.key_in_workbook(&workbook).map_err(cannot_score)
    } else {
        settings::read_encoded(&args.key, &args.gate)
    }
}

fn cannot_score(error: SetupError) -> Trouble {
    Trouble::Usage(format!("cannot score: {error}"))
}
