//! Large values, long numbers, and the files that a schema may read.

use jmend::__private::Slice;
use jmend::{Options, Rule, Schema};
use jmend_testkit::{heavy, promises};
use serde_json::json;

fn options(schema: &str) -> Options {
    Options::new().schema(Schema::new(schema).unwrap())
}

#[test]
fn the_heavy_jobs_get_the_right_verdicts() {
    for job in heavy::JOBS {
        assert!(((job.make)(job.full_size / 40).run)(), "{}", job.name);
    }
}

#[test]
fn numbers_are_compared_as_they_are_written() {
    let (id, next) = ("89014103211118510720", "89014103211118510721");
    let pair = |one, other| format!("[{one}, {other}]");
    #[rustfmt::skip]
    let cases = [
        (format!(r#"{{"enum": ["x", {id}]}}"#), id.to_owned(), next.to_owned()),
        (format!(r#"{{"const": {{"a": [{next}]}}}}"#), format!(r#"{{"a": [{next}.0]}}"#), format!(r#"{{"a": [{id}]}}"#)),
        (format!(r#"{{"properties": {{"const": {{"const": {next}}}}}}}"#), format!(r#"{{"const": {next}}}"#), format!(r#"{{"const": {id}}}"#)),
        (format!(r#"{{"not": {{"minimum": {next}}}}}"#), id.to_owned(), next.to_owned()),
        (r#"{"type": "number", "maximum": 100}"#.into(), "99.99999999999999999".into(), "100.00000000000000001".into()),
        (r#"{"exclusiveMaximum": 100}"#.into(), "99.99999999999999999".into(), "100.00000000000000000".into()),
        (r#"{"minimum": 100.00000000000000001}"#.into(), "101".into(), "100".into()),
        (r#"{"exclusiveMinimum": 0}"#.into(), "1e-400".into(), "-1e-400".into()),
        (r#"{"type": "integer", "minimum": 0}"#.into(), "1.00000000000000000000".into(), "1.00000000000000000001".into()),
        (r#"{"multipleOf": 2}"#.into(), id.to_owned(), next.to_owned()),
        (r#"{"type": "array", "items": {"type": "integer"}, "uniqueItems": true}"#.into(), pair(id, next), pair(next, next)),
        (r#"{"$schema": "http://json-schema.org/draft-04/schema#", "maximum": 1, "exclusiveMaximum": true}"#.into(), "0.99999999999999999".into(), "1.00000000000000000".into()),
    ];
    for (schema, right, wrong) in cases {
        let options = options(&schema);
        assert_eq!(
            options.gate(&right).map(|outcome| outcome.json().len()).ok(),
            Some(right.len()),
            "{schema}"
        );
        assert!(options.gate(&wrong).is_err(), "{schema} passed {wrong}");
    }
}

#[test]
fn a_long_number_leaves_other_repairs_and_gets_a_clear_message() {
    let options = options(r#"{"properties": {"n": {"type": "integer"}, "x": {"maximum": 3}}}"#);
    let mended = options.gate(r#"{"n": "2", "x": 2.9999999999999999999}"#).unwrap();
    assert_eq!(mended.json(), r#"{"n": 2, "x": 2.9999999999999999999}"#);
    let refusal = options.gate(r#"{"x": 3.0000000000000000001}"#).unwrap_err();
    let finding = &refusal.report().unwrap().findings[0];
    assert_eq!(
        (&*finding.path, &*finding.message),
        ("/x", "found 3.0000000000000000001, expected at most 3")
    );
}

#[test]
fn a_large_value_is_repaired_as_its_small_twin_is() {
    let row = json!({"properties": {"n": {"type": "integer"}, "note": {"type": "string"}}, "required": ["n"]});
    let tuple = json!({"prefixItems": [{"type": "integer"}], "minItems": 3});
    let schema = json!({"properties": {"rows": {"items": row}, "tuple": tuple, "map": {"additionalProperties": {"type": "boolean"}}}});
    let options = options(&schema.to_string()).coerce(Rule::DropNull);
    let count = 30_000;
    let value = |row: &str, first: &str, flag: &str| {
        let map = Vec::from_iter((0..count).map(|key| format!(r#""k{key}":{flag}"#))).join(",");
        let (rows, texts) = (vec![row; count].join(","), r#","5""#.repeat(2 * count));
        format!(r#"{{"rows":[{rows}],"tuple":[{first}{texts}],"map":{{{map}}}}}"#)
    };
    let written = value(r#"{"N":"1","note":null}"#, r#""5""#, r#""true""#);
    let outcome = options.repair(&written).unwrap();
    assert!(outcome.passes_checks() && outcome.json() == value(r#"{"n":1}"#, "5", "true"));
    assert!(promises::replay(written.as_bytes(), outcome.records()) == outcome.json().as_bytes());
}

#[test]
fn schema_errors_are_capped_and_keep_their_places() {
    let value = format!("[{}{}1]", r#""7","#.repeat(100_000), "[],".repeat(100_000));
    let refusal = options(r#"{"items": {"type": "integer"}}"#).gate(&value).unwrap_err();
    let findings = &refusal.report().unwrap().findings;
    assert_eq!((findings.len(), &*findings[99].path), (100, "/100099"));
    assert_eq!(value.part(findings[99].input_span.clone()), "[]");
}

#[test]
fn a_long_string_that_matches_a_look_ahead_passes() {
    let options = options(&json!({"items": {"pattern": r"(?=.*[A-Z])(?=.*\d)"}}).to_string());
    assert!(options.gate(&json!(["a".repeat(200_000) + "B2"]).to_string()).is_ok());
}

#[test]
fn records_past_the_first_million_are_all_kept() {
    let text = format!("[{}{{é: 0x10}}, \"a\", \"... 5 more rows\"]", "'',".repeat(600_000));
    let outcome = promises::check(text.as_bytes()).unwrap();
    let report = outcome.report();
    assert_eq!(report.records.len() + report.omitted, 1_200_002);
    assert_eq!(text.part(report.findings[0].input_span.clone()), "\"... 5 more rows\"");
    assert!(promises::replay(text.as_bytes(), outcome.records()) == outcome.json().as_bytes());
}
