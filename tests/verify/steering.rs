//! What a schema adds to the search, and the answers that only a schema can find.

use jmend::{Options, Rule, Schema};
use serde_json::{Value, json};

fn under(schema: &Value) -> Options {
    Options::new().schema(Schema::new(&schema.to_string()).unwrap())
}

fn closed(properties: Value) -> Value {
    let keys = Vec::from_iter(properties.as_object().unwrap().keys().cloned());
    json!({"type": "object", "properties": properties, "required": keys, "additionalProperties": false})
}

/// The value, if one is found that fits, and whether the gate passes it.
fn reading(options: &Options, reply: &str) -> Option<(Value, bool)> {
    let outcome = options.repair(reply).ok()?;
    let fits = outcome.report().objections.iter().all(|objection| objection.rule != Rule::Schema);
    fits.then(|| (serde_json::from_str(outcome.json()).unwrap(), options.gate(reply).is_ok()))
}

#[test]
fn the_keys_of_a_schema_decide_a_guess_which_stays_lossy() {
    let shell = under(&closed(json!({"command": {"type": "string"}, "cwd": {"type": "string"}})));
    assert_eq!(
        reading(&shell, r#"{"command": "curl -d "{"a": "b", "c": "d"}" http://x", "cwd": "site"}"#),
        Some((
            json!({"command": r#"curl -d "{"a": "b", "c": "d"}" http://x"#, "cwd": "site"}),
            false
        ))
    );
    let call = under(&closed(json!({"arguments": {"type": "object"}, "name": {"type": "string"}})));
    assert_eq!(
        reading(&call, r#"{"arguments": {"p": {"t": 1}, "name": "f"}"#),
        Some((json!({"arguments": {"p": {"t": 1}}, "name": "f"}), false))
    );
}

#[test]
fn a_schema_does_not_move_a_key_of_a_valid_document() {
    let call = under(&closed(json!({"arguments": {"type": "object"}, "name": {"type": "string"}})));
    assert_eq!(reading(&call, r#"{"arguments": {"p": 1, "name": "f"}}"#), None);
}

#[test]
fn a_listed_value_passes_alone_and_is_only_found_in_a_sentence() {
    let sentiment = under(&json!({"enum": ["positive", "negative"]}));
    for whole in ["positive", "**Positive**.", "POSITIVE\n", "<think>negative?</think>positive"] {
        assert_eq!(reading(&sentiment, whole), Some((json!("positive"), true)), "{whole}");
    }
    for sentence in ["It is positive.", "not positive", "positive..."] {
        assert_eq!(reading(&sentiment, sentence), Some((json!("positive"), false)), "{sentence}");
    }
    for neither in ["positive or negative", "posit", "<think>positive"] {
        assert_eq!(reading(&sentiment, neither), None, "{neither}");
    }
    assert_eq!(reading(&under(&json!({"type": "boolean"})), "False."), Some((json!(false), true)));
}

#[test]
fn the_start_of_a_longer_listed_value_needs_an_end_signal() {
    let options = under(&json!({"enum": ["allow", "allow_once"]}));
    assert_eq!(reading(&options, "allow"), Some((json!("allow"), false)));
    let passes = |reason: &str| {
        let choice =
            json!({"message": {"role": "assistant", "content": "allow"}, "finish_reason": reason});
        let response = jmend::Options::new().read(&json!({"choices": [choice]}).to_string());
        options.gate(&response.unwrap()).is_ok()
    };
    assert!(passes("stop") && !passes("length"));
}

#[test]
fn the_items_of_a_list_are_collected_but_do_not_pass() {
    let labels = under(&json!({"type": "array", "items": {"enum": ["red", "blue"]}}));
    assert_eq!(reading(&labels, "- red\n- blue"), Some((json!(["red", "blue"]), false)));
    let rows = under(&json!({"type": "array", "items": closed(json!({"a": {"type": "number"}}))}));
    let apart = "first {\"a\": 1} and then\n{'a': 2}";
    assert_eq!(reading(&rows, apart), Some((json!([{"a": 1}, {"a": 2}]), false)));
    assert!(rows.allow(Rule::SeveralValues).gate(apart).is_err(), "its words were not read");
}

#[test]
fn a_list_of_one_and_a_lone_value_are_regrouped_only_on_request() {
    let label = json!({"enum": ["red", "blue"]});
    let (lone, keyed) = (under(&label), under(&closed(json!({"label": label}))));
    assert_eq!((reading(&lone, r#"["red"]"#), reading(&keyed, r#""red""#)), (None, None));
    assert_eq!(reading(&lone.allow(Rule::WrapInArray), r#"["red"]"#), Some((json!("red"), true)));
    assert_eq!(
        reading(&keyed.allow(Rule::UnwrapKey), "red"),
        Some((json!({"label": "red"}), true))
    );
}

#[test]
fn a_number_with_separators_is_never_its_last_group() {
    let number = under(&json!({"type": "number"}));
    assert_eq!(reading(&number, "12,111"), Some((json!(12111), false)));
    assert_eq!((reading(&number, "12,11"), reading(&number, "About 12,111 or so")), (None, None));
}
