//! Validation, repairs towards a schema, and the feedback on both.

use jmend::parts::{Exactness, Stage};
use jmend::{ErrorKind, Options, Rule, Schema};
use jmend_testkit::damage;
use jmend_testkit::promises::{is_strict, replay};
use jmend_testkit::words::Words;

use crate::objections;

/// As Pydantic writes a discriminated union, a nullable field and a recursive model.
const ORDER: &str = r##"{
  "$defs": {
    "Cat": {"type": "object", "properties": {"kind": {"const": "cat"}, "lives": {"type": "integer"}}, "required": ["kind", "lives"]},
    "Dog": {"type": "object", "properties": {"kind": {"const": "dog"}, "lives": {"type": "boolean"}}, "required": ["kind"]},
    "Size": {"enum": ["small", "extra_large"], "type": "string"}
  },
  "type": "object", "additionalProperties": false, "required": ["order_id"],
  "properties": {
    "order_id": {"type": "integer", "minimum": 1},
    "pet": {"oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}]},
    "size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]},
    "due": {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]},
    "parts": {"type": "array", "items": {"$ref": "#"}}
  }
}"##;

fn with(schema: &str) -> Options {
    Options::new().schema(Schema::new(schema).unwrap())
}

/// The value that passes, after checking that its records give it.
fn passed(options: &Options, reply: &str) -> Option<String> {
    let outcome = options.repair(reply).unwrap();
    assert_eq!(replay(reply.as_bytes(), outcome.records()), outcome.json().as_bytes(), "{reply}");
    outcome.gate().ok().map(|outcome| outcome.json().to_owned())
}

#[test]
fn one_reading_is_cosmetic() {
    let date = r#"{"type": "string", "format": "date"}"#;
    #[rustfmt::skip]
    let cases = [
        (r#"{"type": "number"}"#, r#""1.50""#, "1.50"),
        (r#"{"type": "number"}"#, r#""-0.100""#, "-0.100"),
        (r#"{"type": "integer"}"#, r#""123456789012345678901234567890""#, "123456789012345678901234567890"),
        (r#"{"type": ["integer", "null"]}"#, r#""-2""#, "-2"),
        (r#"{"type": ["integer", "null"]}"#, r#""null""#, "null"),
        (r#"{"anyOf": [{"type": "integer"}, {"type": "number"}]}"#, r#""2""#, "2"),
        (r#"{"type": "boolean"}"#, r#""False""#, "false"),
        (r#"{"enum": [1, 2]}"#, r#""2""#, "2"),
        (r#"{"type": "array", "items": {"type": "integer"}}"#, r#""['1', \"2\"]""#, "[1, 2]"),
        (r#"{"type": "object", "properties": {"n": {"type": "integer"}}}"#, r#""{\"n\": \"1\"}""#, r#"{"n": 1}"#),
        (r#"{"enum": ["inProgress", "done"]}"#, r#""IN-PROGRESS""#, r#""inProgress""#),
        (r#"{"type": "string", "enum": ["Été"]}"#, r#""éTÉ""#, r#""Été""#),
        (date, r#""Wednesday, 28th of October 2026""#, r#""2026-10-28""#),
        (date, r#""28/10/2026""#, r#""2026-10-28""#),
        (date, r#""10/28/2026""#, r#""2026-10-28""#),
        (date, r#""3.3.2026""#, r#""2026-03-03""#),
        (date, r#""2026/1/5""#, r#""2026-01-05""#),
        (date, r#""Sept. 5 2026""#, r#""2026-09-05""#),
        (r#"{"format": "date-time"}"#, r#""2026-10-28 09:30:00+01:00""#, r#""2026-10-28T09:30:00+01:00""#),
        (ORDER, r#"{orderId: '7', Size: 'Extra Large', due: '5 Jan 2027',}"#, r#"{"order_id": 7, "size": "extra_large", "due": "2027-01-05"}"#),
        (ORDER, r#"{"order_id": 1, "pet": {"kind": "Cat", "lives": "9"}}"#, r#"{"order_id": 1, "pet": {"kind": "cat", "lives": 9}}"#),
        (ORDER, r#"{"order_id": 1, "parts": "[{\"OrderId\": \"2\"}]"}"#, r#"{"order_id": 1, "parts": [{"order_id": 2}]}"#),
        (r#"{"properties": {"path": {}, "dry_run": {}}, "required": ["path"]}"#, r#"{"Path": "/", "dryRun": true}"#, r#"{"path": "/", "dry_run": true}"#),
    ];
    for (schema, reply, expected) in cases {
        assert_eq!(passed(&with(schema), reply).as_deref(), Some(expected), "{reply}");
        assert_eq!(passed(&with(schema).no_coerce(), reply), None, "{reply}");
    }
}

#[test]
fn a_guess_is_never_cosmetic() {
    let (integer, date) = (r#"{"type": "integer"}"#, r#"{"format": "date"}"#);
    #[rustfmt::skip]
    let cases: [(&str, &[&str]); 11] = [
        (integer, &["2.7", r#""2.7""#, r#""1,5""#, r#""007""#, r#""1.000""#, r#""""#, r#""0x10""#, "true", r#""2.0000000000000000001""#, r#""null""#]),
        (r#"{"type": "number"}"#, &[r#""1,200""#, r#""1.200""#, r#""5%""#, r#""NaN""#, r#""1e999""#]),
        (r#"{"type": "boolean"}"#, &[r#""yes""#, "1", r#""1""#, r#""null""#]),
        (r#"{"type": "string"}"#, &["5", "null"]),
        (r#"{"type": "array"}"#, &[r#""a""#, r#""[1, 2""#, r#""[1] or [2]""#, r#""[1, ...]""#, r#""[1] (see) [1]""#]),
        (r#"{"enum": ["A", "-r", "v12", "ls -l", "1-2"]}"#, &[r#""A-""#, r#""-R""#, r#""v1-2""#, r#""ls -L""#, r#""12""#, r#"" A""#]),
        (r#"{"enum": ["Mb", "MB"]}"#, &[r#""mb""#]),
        (r#"{"anyOf": [{"const": "Mb"}, {"const": "MB"}]}"#, &[r#""mb""#]),
        (r#"{"anyOf": [{"const": "TRUE"}, {"type": "boolean"}]}"#, &[r#""true""#]),
        (date, &[r#""03/04/2026""#, r#""28/10/26""#, r#""October 28""#, r#""February 30, 2026""#, r#""Monday, October 28, 2026""#, r#""October 28-29, 2026""#, r#""2026-10-28T23:00:00Z""#]),
        (ORDER, &[r#"{"orderId": 1, "OrderID": 2}"#, r#"{"order_id": 1, "orderId": 2}"#, r#"{"order_id": 0}"#, r#"{"order_id": 1, "x": 1}"#, "{}"]),
    ];
    for (schema, replies) in cases {
        for reply in replies {
            let options = with(schema);
            assert_eq!(
                options
                    .gate(reply)
                    .map(|passed| passed.json().to_owned())
                    .map_err(|error| error.kind()),
                Err(ErrorKind::Invalid),
                "{reply}"
            );
        }
    }
}

#[test]
fn a_value_that_fits_is_never_changed() {
    let options = with(
        r#"{"properties": {"id": {"type": ["string", "integer"]}, "dry_run": {"default": true}}}"#,
    )
    .coerce(Rule::FillDefault);
    let reply = r#"{"id": "2", "DryRun": "true"}"#;
    assert_eq!(passed(&options.allow(Rule::MisspeltKey), reply).as_deref(), Some(reply));
}

#[test]
fn lossy_repairs_combine_and_each_is_refused_until_allowed() {
    let schema = r#"{"additionalProperties": false, "required": ["a", "b"], "properties": {
        "a": {"default": 1}, "b": {"default": "x"}, "n": {"type": "array", "items": {"type": "integer", "maximum": 9}}}}"#;
    let lossy = || {
        Rule::ALL.iter().copied().filter(|rule| {
            rule.stage() == Some(Stage::Schema) && rule.exactness() == Some(Exactness::Lossy)
        })
    };
    let coercing = lossy().fold(with(schema), Options::coerce);
    let allowing = lossy().fold(coercing.clone(), Options::allow);
    let cases = [
        (r#"{"x": 0, "n": "12,5", "y": 0}"#, r#"{"n": [9],"a":1,"b":"x"}"#),
        (r#"{"x": 0}"#, r#"{"a":1,"b":"x"}"#),
        ("{}", r#"{"a":1,"b":"x"}"#),
    ];
    for (reply, expected) in cases {
        assert_eq!(passed(&coercing, reply), None);
        assert_eq!(passed(&allowing, reply).as_deref(), Some(expected));
    }
    let mut used = objections(&coercing, cases[0].0)
        .into_iter()
        .map(|objection| objection.split(' ').next().unwrap().to_owned())
        .collect::<Vec<_>>();
    used.sort();
    assert_eq!(
        used,
        [
            "clip-to-range",
            "drop-unknown-key",
            "fill-default",
            "loose-number",
            "round-to-integer",
            "wrap-in-array"
        ]
    );
}

/// Whatever is switched on, the output is strict and its records give it.
#[test]
fn repairs_keep_the_promises_on_any_value() {
    let schema = r##"{"$ref": "#/$defs/any", "$defs": {"any": {"anyOf": [
        {"type": "object", "additionalProperties": false, "required": ["id", "kind"], "properties": {
            "id": {"type": "integer", "maximum": 9, "default": 0}, "kind": {"enum": ["Plain", "none"], "default": "none"},
            "userId": {"type": "string"}, "tags": {"type": "array", "items": {"type": "string"}}, "items": {"$ref": "#"}}},
        {"type": "array", "items": {"$ref": "#"}}, {"type": ["integer", "string", "boolean", "null"]}]}}}"##;
    let options = Rule::ALL.iter().copied().fold(with(schema), Options::coerce);
    let (mut rng, words, mut repaired) = (fastrand::Rng::with_seed(1), Words::own(), 0);
    for _ in 0..3000 {
        let text = damage::mixed_case(&mut rng, &words).text;
        let Ok(outcome) = options.repair(&text) else { continue };
        assert!(
            is_strict(outcome.json().as_bytes())
                && is_strict(outcome.report().to_json().as_bytes()),
            "{text}"
        );
        assert_eq!(replay(text.as_bytes(), outcome.records()), outcome.json().as_bytes(), "{text}");
        repaired += usize::from(
            outcome.records().any(|record| record.rule().stage() == Some(Stage::Schema)),
        );
    }
    assert!(repaired > 250, "{repaired}");
}

#[test]
fn the_schema_chooses_among_rivals_but_the_choice_is_lossy() {
    for reply in [
        "{\"order_id\": \"1\"}\nIts result:\n{\"status\": \"ok\"}",
        "{\"order_id\": \"1\"}\n{\"status\": \"ok\"}",
    ] {
        assert_eq!(with(ORDER).repair(reply).unwrap().json(), r#"{"order_id": 1}"#);
        assert_eq!(objections(&with(ORDER).allow_words(), reply), ["rival-value"]);
    }
}

#[test]
fn wrappers_and_drafts() {
    let inner = r#"{"type": "object", "required": ["name"]}"#;
    #[rustfmt::skip]
    let wrappers = [
        r#"{"type": "function", "function": {"name": "f", "parameters": @}}"#, r#"{"type": "function", "name": "f", "parameters": @}"#,
        r#"{"name": "f", "input_schema": @}"#, r#"[{"name": "f", "inputSchema": @}]"#, r#"{"toolSpec": {"name": "f", "inputSchema": {"json": @}}}"#,
        r#"{"type": "json_schema", "json_schema": {"name": "f", "strict": true, "schema": @}}"#,
        r#"{"response_format": {"type": "json_schema", "schema": @}}"#, "\u{FEFF}// ours\r\n@",
    ];
    for wrapper in wrappers {
        let options = with(&wrapper.replace('@', inner));
        assert!(options.gate(r#"{"name": 1}"#).is_ok() && options.gate("{}").is_err(), "{wrapper}");
    }
    let draft_4 = with(
        r#"{"$schema": "http://json-schema.org/draft-04/schema#", "maximum": 5, "exclusiveMaximum": true}"#,
    );
    assert!(draft_4.gate("4").is_ok() && draft_4.gate("5").is_err());
    assert!(with(r#"{"format": "email"}"#).gate(r#""nobody""#).is_err());
}

#[test]
fn an_unusable_schema_says_why() {
    let cases = [
        (r#"{"type": "obj"}"#, "/type"),
        (r#"{"type": "int"}"#, r#"(did you mean "integer"?), expected one of "array", "#),
        (r#"{"type": "object""#, "it is not JSON at line 1, column 18 (R030 cut-off)"),
        (r#"{"city": "Oslo"}"#, "no JSON Schema keyword"),
        (r#"[{"name": "a"}, {"name": "b"}]"#, "list of 2"),
        (r#"{"$ref": "https://schemas.example/a.json"}"#, "never fetched"),
        (r#"{"$ref": "other.json"}"#, "not read from a file"),
    ];
    for (schema, cause) in cases {
        let error = Schema::new(schema).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_chain_of_references_has_a_limit_and_a_flat_list_has_none() {
    use serde_json::{Value, json};
    let to = |index: usize| json!({"$ref": format!("#/$defs/{index}")});
    let chain = |len: usize| {
        let link = |index: usize| (index.to_string(), json!({"items": to((index + 1) % len)}));
        json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..len).map(link))}).to_string()
    };
    assert!(Schema::new(&chain(100)).is_ok());
    let error = Schema::new(&chain(5001)).unwrap_err().to_string();
    assert!(error.contains("a chain of more than 10000 subschemas"), "{error}");

    let keys = (0..10_001).map(|index| (index.to_string(), to(0)));
    let flat = json!({"properties": Value::from_iter(keys), "$defs": {"0": {"type": "null"}}});
    assert!(Schema::new(&flat.to_string()).is_ok());
}

#[test]
fn a_value_too_deep_to_validate_does_not_pass() {
    assert_eq!(objections(&with("{}"), &("[".repeat(200) + &"]".repeat(200))), ["schema"]);
}

#[test]
fn feedback_names_each_path_what_was_found_and_what_is_allowed() {
    let replies = [
        r#"{"order_idd": 1, "size": "smal", "due": "soon", "pet": {"kind": "cat", "lives": "many"}}"#,
        r#"{"order_id": 0, "size": 3, "pet": {"kind": "cow"}, "parts": [{"order_id": 2}, {"order_id": "3"#,
    ];
    let feedback = replies
        .map(|reply| with(ORDER).gate(reply).unwrap_err().feedback().unwrap().replace(". ", ".\n"));
    insta::assert_snapshot!(feedback.join("\n\n"));
}

#[test]
fn feedback_is_bounded_and_escaped() {
    let listed: Vec<_> = (0..5000).map(|n| format!("value-{n}")).collect();
    let options = with(&serde_json::json!({"additionalProperties": {"enum": listed}}).to_string());
    let reply: serde_json::Map<_, _> = (0..300)
        .map(|n| (format!("\x1b{n}{}", "k".repeat(500)), "\u{9b}\n".repeat(500).into()))
        .collect();
    let error = options.gate(&serde_json::to_string(&reply).unwrap()).unwrap_err();
    let feedback = error.feedback().unwrap();
    assert_eq!(error.report().unwrap().findings.len(), 100);
    assert!(
        feedback.len() <= 2000
            && !feedback.contains(char::is_control)
            && feedback.contains("more faults"),
        "{feedback}"
    );
}

/// Listing every branch's errors at 60 levels would never end.
#[test]
fn a_fault_deep_in_nested_unions_is_refused_and_a_shallow_one_mended() {
    let kind = |name| {
        let inner = serde_json::json!({"$ref": "#"});
        serde_json::json!({"properties": {"kind": {"const": name}, "size": {"type": "integer"}, "inner": inner}})
    };
    let schema = serde_json::json!({"anyOf": (["a", "b", "c", "d"].map(kind))}).to_string();
    let options = jmend::Options::new().schema(jmend::Schema::new(&schema).unwrap());
    let tree = |depth, size| {
        r#"{"kind":"d","inner":"#.repeat(depth)
            + &format!(r#"{{"kind":"d","size":{size}}}"#)
            + &"}".repeat(depth)
    };
    assert!(options.gate(&tree(60, "1")).is_ok());
    assert_eq!(options.gate(&tree(4, r#""1""#)).unwrap().json(), tree(4, "1"));
    let refusal = options.gate(&tree(60, r#""1""#)).unwrap_err();
    assert!(refusal.feedback().unwrap().contains("unions nest too deeply"));
}
