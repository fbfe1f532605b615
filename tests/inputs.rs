//! Responses as inputs, and the settings that the shells give.

use jmend::__private::{Settings, SettingsError};
use jmend::{Error, ErrorKind, Options, Retry};
use serde_json::{Value, json};

fn build(settings: Value) -> Result<Options, SettingsError> {
    Settings::from_json(&settings.to_string())?.build(None, None)
}

fn run(settings: Value, input: &str) -> Result<String, Error> {
    Ok(build(settings).unwrap().gate(input)?.json().to_owned())
}

fn response(text: &str, arguments: &[&str], reason: &str) -> String {
    let calls = Vec::from_iter(
        arguments
            .iter()
            .map(|arguments| json!({"function": {"name": "f", "arguments": arguments}})),
    );
    json!({"choices": [{"message": {"content": text, "tool_calls": calls}, "finish_reason": reason}]}).to_string()
}

#[test]
fn a_lone_call_is_the_value_and_another_in_the_text_is_its_rival() {
    let options = Options::new();
    let gate = |text, calls| {
        let response = options.read(&response(text, calls, "stop")).unwrap();
        options.gate(&response).map(|value| value.json().to_owned()).map_err(|error| error.kind())
    };
    assert_eq!(gate("", &["{'n': 1}"]), Ok(r#"{"n": 1}"#.to_owned()));
    assert_eq!(gate(r#"{"n":1}"#, &[r#"{"n": 1}"#]), Ok(r#"{"n":1}"#.to_owned()));
    assert_eq!(gate(r#"{"n":2}"#, &[r#"{"n":1}"#]), Err(ErrorKind::Refused));
    assert_eq!(gate("", &[r#"{"n": 1"#]), Err(ErrorKind::Refused));
    assert_eq!(gate("", &["{}", r#"{"n":1}"#]), Err(ErrorKind::NoValue));
    assert_eq!(gate("Here it is.", &["{}"]), Ok("{}".to_owned()));
}

#[test]
fn an_empty_cut_response_is_never_complete() {
    let options = Options::new();
    for text in ["", "Let me"] {
        let response = options.read(&response(text, &[], "length")).unwrap();
        for error in
            [options.repair(&response).unwrap_err(), options.repair_all(&response).unwrap_err()]
        {
            assert!(!error.report().unwrap().complete);
        }
    }
}

#[test]
fn a_retry_must_answer_a_response_with_one_whose_end_is_heeded() {
    let first = Options::new().read(&response(r#"{"n": 1"#, &[], "length")).unwrap();
    let retry = Retry::new(Options::new()).prompt("Count.").retries(4);
    let mut exchange = retry.start(&first);
    exchange.reply(&response(r#"{"n": 12}"#, &[], "length"));
    assert!(exchange.prompt().unwrap().contains("cut off"));
    exchange.reply(r#"{"detail": "Internal Server Error"}"#);
    exchange.reply(&response(r#"{"n": 123}"#, &[], "stop"));
    assert_eq!(exchange.prompt(), None);
    let outcome = exchange.finish().unwrap();
    assert_eq!((outcome.json(), outcome.attempts().len()), (r#"{"n": 123}"#, 4));
    assert!(outcome.attempts()[2].error.as_ref().unwrap().contains("not a provider's response"));

    let plain = retry.or_plain_text().run(&first, |_| Ok::<_, String>(r#"{"n": 12}"#));
    assert_eq!(plain.unwrap().gate().unwrap().json(), r#"{"n": 12}"#);
}

#[test]
fn the_date_is_passed_in() {
    let checks = "[[check]]\npath = '/day'\nwithin_days = 3\nof = 'today'";
    let on = |today| run(json!({"checks": checks, "today": today}), r#"{"day": "1999-01-02"}"#);
    assert!(on("1999-01-01").is_ok() && on("1999-02-01").is_err());
}

#[test]
fn settings_that_contradict_or_do_nothing_are_refused() {
    assert!(matches!(build(json!({"no_coerce": true})), Err(SettingsError::NeedsSchema)));
    for config in [
        json!({"allow": ["R030"], "deny": ["cut-off"]}),
        json!({"provider": "x"}),
        json!({"alow": []}),
        json!({"checks": "[[check]]\npath = '/a'\nwithin_days = 1\nof = 'today'", "today": "soon"}),
        json!({"allow": ["day-first-date", "month-first-date"]}),
    ] {
        assert!(matches!(build(config), Err(SettingsError::Options(_))));
    }
}

#[test]
fn every_result_has_one_wire_form() {
    let outcome = jmend::repair("{n: 123456789012345678901}").unwrap();
    assert_eq!(serde_json::to_string(&outcome).unwrap(), outcome.report().to_json());
    let refusal = serde_json::to_value(jmend::gate("[1").unwrap_err()).unwrap();
    assert_eq!((&refusal["verdict"], &refusal["value"]), (&json!("review"), &Value::Null));
    let limit = serde_json::to_value(run(json!({"max_bytes": 1}), "[1]").unwrap_err()).unwrap();
    assert!(limit["verdict"] == "reject" && limit["error"].as_str().unwrap().contains("limit"));
}

#[test]
fn a_value_that_is_not_of_its_type_has_a_path_and_feedback() {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct Line {
        count: u8,
    }
    assert_eq!(jmend::from_str::<Vec<Line>>("[{count: 1},]").unwrap(), [Line { count: 1 }]);
    assert_eq!(jmend::from_str::<Vec<Line>>("[{count: 1}").unwrap_err().kind(), ErrorKind::Refused);
    let error = jmend::from_str::<Vec<Line>>("[{count: 1}, {count: 300}]").unwrap_err();
    assert_eq!(
        (error.kind(), &*error.report().unwrap().objections[0].path),
        (ErrorKind::Deserialize, "/1/count")
    );
    assert!(
        error.to_string().ends_with("first at /1/count")
            && error.feedback().unwrap().contains("expected u8")
    );
}
