//! Rules that are allowed or denied for one tool or at one path.

use jmend::calls::{Ending, RawCall};
use jmend::{Options, Report, Rule, Schema};
use serde_json::json;

const LAZY: &str = "a()\n// ... rest of the file ...\n";

fn allowing(flag: &str) -> Options {
    let list = flag.trim_start_matches("--allow ").trim_matches('\'');
    list.split(',').fold(Options::new(), |options, each| match each.split_once('@') {
        Some((rule, scope)) => options.allow_in(rule.parse().unwrap(), scope.parse().unwrap()),
        None => options.allow(each.parse().unwrap()),
    })
}

fn call(options: &Options, name: &str, arguments: &str) -> Report {
    let response = options.judge("", &[RawCall::new(name, arguments)], &Ending::normal());
    response.unwrap().calls.remove(0).report
}

#[test]
fn a_scope_covers_its_tool_and_its_path_and_no_more() {
    let arguments = json!({"edits": [{"code": LAZY}], "path": "a.js"}).to_string();
    for (scope, passes_call, passes_value) in [
        ("edit_file", true, false),
        ("edit_*", true, false),
        ("*", true, false),
        ("edit", false, false),
        ("edit_file/edits", true, false),
        ("edit_file/edits/*/code", true, false),
        ("edit_file/edits/1", false, false),
        ("edit_file/path", false, false),
        ("/edits/0/code", true, true),
        ("/*/*/code", true, true),
        ("/code", false, false),
        ("/edits/0/code/more", false, false),
    ] {
        let options = allowing(&format!("omitted-code@{scope}"));
        let verdict = call(&options, "edit_file", &arguments).verdict;
        assert_eq!(verdict.is_accepted(), passes_call, "{scope}");
        assert_eq!(options.gate(&arguments).is_ok(), passes_value, "{scope}");
    }
}

#[test]
fn a_denial_outweighs_an_allowance_and_covers_repairs() {
    let options = allowing("omitted-code").deny_in(Rule::OmittedCode, "write".parse().unwrap());
    let arguments = json!({"code": LAZY}).to_string();
    assert!(call(&options, "merge", &arguments).verdict.is_accepted());
    let refused = call(&options, "write", &arguments);
    assert!(!refused.verdict.is_accepted() && refused.flag.is_none());

    let options = Options::new().deny_in(Rule::SingleQuotes, "/run".parse().unwrap());
    assert!(options.gate(r#"{"why": 'a', "run": "ls"}"#).is_ok());
    let refusal = options.gate(r#"{"why": 'a', "run": 'ls'}"#).unwrap_err();
    assert_eq!(refusal.report().unwrap().objections[0].path, "/run");
}

#[test]
fn nothing_hides_behind_many_that_are_allowed() {
    let mut value = json!({"a": vec![LAZY; 300], "z": "fine"});
    let options = allowing("omitted-code@/a");
    assert!(options.gate(&value.to_string()).is_ok());
    value["z"] = LAZY.into();
    assert!(options.gate(&value.to_string()).is_err());

    let schema = r#"{"properties": {"a": {"items": {"type": "null"}}, "z": {"type": "null"}}}"#;
    let options = allowing("schema@/a").schema(Schema::new(schema).unwrap());
    assert!(options.gate(r#"{"a": [1], "z": null}"#).is_ok());
    assert!(options.gate(r#"{"a": [1], "Z": null}"#).is_err());
    assert!(options.gate(&json!({"a": vec![1; 300], "z": 1}).to_string()).is_err());

    let repeats = format!("{}1{}", r#"{"k": 0, "k": "#.repeat(60), "}".repeat(60));
    let text = format!(r#"{{"a": {repeats}, "z": {{"k": 1, "k": 2}}}}"#);
    assert!(allowing("duplicate-key@/a").gate(&text).is_err());
}

#[test]
fn a_schema_repair_is_switched_on_only_in_its_scope() {
    let schema = Schema::new(r#"{"additionalProperties": {"type": "integer"}}"#).unwrap();
    let options = allowing("round-to-integer@/a").schema(schema);
    assert_eq!(options.gate(r#"{"a": 1.5}"#).unwrap().json(), r#"{"a": 2}"#);
    let outcome = options.repair(r#"{"a": 1.5, "b": 1.5}"#).unwrap();
    assert_eq!((outcome.json(), outcome.passes_checks()), (r#"{"a": 2, "b": 1.5}"#, false));
}

#[test]
fn a_refusal_names_the_narrowest_flag_that_passes_it() {
    let many = json!({"rows": vec![json!({"code": LAZY}); 9]}).to_string();
    for (name, arguments, flag) in [
        ("edit", &*json!({"code": LAZY}).to_string(), "--allow omitted-code@edit/code"),
        (
            "grep",
            r#"{"a": "\d", "b": "\w"}"#,
            "--allow unknown-escape@grep/a,unknown-escape@grep/b",
        ),
        ("edit", &many, "--allow 'omitted-code@edit/rows/*/code'"),
        ("a/b", &json!({"$(x), y": LAZY}).to_string(), "--allow 'omitted-code@a*/*'"),
    ] {
        assert_eq!(call(&Options::new(), name, arguments).flag.as_deref(), Some(flag));
        assert!(call(&allowing(flag), name, arguments).verdict.is_accepted(), "{flag}");
    }
    let refusal = jmend::gate(&json!({"code": LAZY}).to_string()).unwrap_err();
    assert!(refusal.to_string().ends_with("give --allow omitted-code@/code"), "{refusal}");
    assert!(!refusal.feedback().unwrap().contains("--allow"));
    assert_eq!(call(&Options::new(), "sh", r#"{"run": "rm -r build/ca"#).flag, None);
}
