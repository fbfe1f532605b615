//! The targets of the second stage.

use jmend::parts::Stage;
use jmend::{Checks, Options, Outcome, Rule, Schema, Source};
use jmend_testkit::promises::{is_strict, replay};
use serde_json::{Value, json};

use crate::seeds::{self, Seeds, bytes_of, joined};
use crate::{fired, text_parts};

/// No seed has it, and no mutation is likely to.
const ABSENT_NUMBER: &str = "7391460528";
const NESTED_SCHEMA: &str = r##"{"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [
    {"type": "object", "additionalProperties": false, "required": ["id"], "properties": {
        "id": {"type": "integer", "maximum": 9, "default": 0}, "kind": {"enum": ["Plain", "none"]},
        "on": {"type": "string", "format": "date"}, "name": {"type": "string", "pattern": "^(?!a)."}, "items": {"$ref": "#"}}},
    {"type": "array", "items": {"$ref": "#"}}, {"type": ["number", "boolean", "null"]}]}}}"##;

/// The output is strict, its records give it, and the gate says what the verdict says.
pub fn check_outcome<'a>(options: &Options, text: &'a [u8]) -> Option<Outcome<'a>> {
    let outcome = options.repair(text).ok();
    let accepted = outcome.as_ref().filter(|outcome| outcome.is_accepted()).map(Outcome::json);
    assert_eq!(options.gate(text).ok().as_ref().map(Outcome::json), accepted);
    let outcome = outcome?;
    let report = outcome.report();
    assert!(is_strict(outcome.json().as_bytes()) && is_strict(report.to_json().as_bytes()));
    assert!(replay(text, outcome.records()) == outcome.json().as_bytes());
    assert_eq!(report.feedback.is_none(), outcome.is_accepted());
    fired::note(&report);
    Some(outcome)
}

/// What passes fits the schema as it stands, and what fits is never changed. An input is a reply,
/// and then its schema.
pub fn schemas(input: &[u8]) {
    let [text, written] = text_parts(input);
    let Ok(schema) = Schema::new(&written) else { return };
    let usual = Options::new().schema(schema);
    let validating = usual.clone().no_coerce();
    let fits = |json: &str| validating.repair(json).is_ok_and(|outcome| outcome.passes_checks());
    let other_order = [Rule::DayFirstDate, Rule::MonthFirstDate][input.len() % 2];
    let repairs = Rule::ALL.iter().copied().filter(|&rule| rule.stage() == Some(Stage::Schema));
    let eager = repairs.filter(|&rule| rule != other_order).fold(usual.clone(), Options::coerce);
    for options in [usual, eager] {
        let Some(outcome) = check_outcome(&options, text.as_bytes()) else { continue };
        assert!(!outcome.is_accepted() || fits(outcome.json()), "passed {}", outcome.json());
        if is_strict(text.as_bytes()) && fits(&text) && outcome.is_accepted() {
            assert_eq!(outcome.json(), text);
        }
    }

    // The proxy reads a schema more loosely.
    let Ok(parameters) = serde_json::from_str::<Value>(&written) else { return };
    let request = json!({"model": "m", "tools": [{"name": "f", "parameters": parameters}]});
    let message =
        json!({"tool_calls": [{"id": "1", "function": {"name": "f", "arguments": text}}]});
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
    let rulings = jmend_testkit::relayed::rulings(&request.to_string(), &body.to_string());
    rulings.iter().for_each(|ruling| fired::note(&ruling.report));
}

/// A number that the source lacks never passes, and how the source was saved changes no verdict.
/// An input is a reply, its source, its checks and a locale.
pub fn sources(input: &[u8]) {
    let [text, source, checks, locale] = text_parts(input);
    let against = |source: &str| {
        Options::new().source(match locale.parse() {
            Ok(locale) => Source::in_locale(source, locale),
            Err(_) => Source::new(source),
        })
    };
    let with_checks =
        |options| Checks::new(&checks, None).into_iter().fold(options, Options::checks);
    let plain = against(&source);
    // The fuzzer learns the number from comparisons, and puts it into the source.
    let digits = source.replace(|letter: char| !letter.is_ascii_digit(), "");
    assert!(digits.contains(ABSENT_NUMBER) || plain.gate(&format!("[{ABSENT_NUMBER}]")).is_err());
    let outcome = check_outcome(&with_checks(plain), text.as_bytes());

    if !source.contains(['\r', '\u{FEFF}']) {
        let saved = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
        let passes = outcome.is_some_and(|outcome| outcome.is_accepted());
        assert_eq!(with_checks(against(&saved)).gate(&text).is_ok(), passes, "saved on Windows");
    }
}

fn task_file(row: &Value, ending: &str) -> Vec<u8> {
    seeds::read(&format!("corpus/extraction/{}.{ending}", row["task"].as_str().expect("a task")))
}

pub fn seed_schemas() -> Seeds {
    let extractions = seeds::cases(&["extraction/cases"]).into_iter().step_by(8);
    let extractions = extractions.map(|row| {
        let schema: Value = serde_json::from_slice(&task_file(&row, "schema.json")).expect("JSON");
        joined(&[&bytes_of(&row["reply"]), &bytes_of(&schema)])
    });
    let nested = seeds::examples(&[]).map(|text| joined(&[&text, NESTED_SCHEMA.as_bytes()]));
    seeds::examples(&["schema"]).chain(nested).chain(extractions).collect()
}

pub fn seed_sources() -> Seeds {
    let documents = seeds::cases(&["documents/tuned-on", "documents/awkward-tuned-on"]);
    let documents = documents.iter().map(|row| {
        let [value, source, locale] = ["right", "source", "locale"].map(|key| bytes_of(&row[key]));
        joined(&[&value, &source, b"", &locale])
    });
    let extractions = seeds::cases(&["extraction/cases"]).into_iter().step_by(4).map(|row| {
        let checks = task_file(&row, "checks.toml");
        joined(&[&bytes_of(&row["reply"]), &bytes_of(&row["source"]), &checks])
    });
    seeds::examples(&["source", "checks"]).chain(documents).chain(extractions).collect()
}
