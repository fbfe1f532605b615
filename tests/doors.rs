//! One judge behind every door.

use jmend::calls::{Ending, RawCall, Strictness};
use jmend::{ErrorKind, Options, Rule, Schema, Tools};
use jmend_testkit::doors;

fn objections(options: &Options, text: &str) -> Vec<Rule> {
    let Err(errors) = options.gate_all(text) else { return Vec::new() };
    let reports = errors.iter().filter_map(|error| error.report());
    reports.flat_map(|report| report.objections.iter().map(|each| each.rule)).collect()
}

#[test]
fn every_door_gives_the_verdict_of_the_gate() {
    doors::texts().iter().for_each(|text| doors::check(text));
}

#[test]
fn a_value_that_outgrows_a_small_horizon_gets_no_better_verdict() {
    for text in doors::texts().iter().step_by(2) {
        doors::check(&text.replacen(": \"", &format!(": \"{}", "a".repeat(1100)), 1));
    }
}

#[test]
fn all_values_answer_for_what_is_dropped_beside_them() {
    let fenced = |amount| format!("```json\n{{\"amount\": {amount}}}\n```\n");
    for rival in [
        "Or `{\"amount\": 50}`.",
        "\"amount\": 50",
        "```yaml\namount: 50\n```",
        "```python\npay({\"amount\": 50})\n```",
    ] {
        for text in [fenced(500) + rival, fenced(500) + rival + "\n" + &fenced(7)] {
            assert!(objections(&Options::new(), &text).contains(&Rule::OtherValue), "{text}");
        }
    }
    let two = format!("<think>Both.</think>\nHere:\n{}{}", fenced(500), fenced(7));
    let values = Options::new().gate_all(&two).unwrap();
    assert_eq!([values[0].json(), values[1].json()], [r#"{"amount": 500}"#, r#"{"amount": 7}"#]);
    for rule in [Rule::Prose, Rule::Reasoning, Rule::CodeFence] {
        assert!(objections(&Options::new().deny(rule), &two).contains(&rule), "{rule}");
    }
}

#[test]
fn one_refusal_withholds_all_values() {
    let errors = Options::new().gate_all("{\"a\": 1}\n{\"a\": NaN}").unwrap_err();
    let kinds = Vec::from_iter(errors.iter().map(jmend::Error::kind));
    assert_eq!(kinds, [ErrorKind::Withheld, ErrorKind::Refused]);
}

#[test]
fn size_changes_no_verdict() {
    for len in [600_000, 1_100_000, 2_500_000] {
        let value = format!(r#"{{"p": "{}", "n": 1}}"#, "a".repeat(len));
        let spaced = "\n".repeat(len);
        for (text, rule) in [
            (format!("If you sent {value} it would fail."), Rule::MidSentence),
            (format!("```json\n{value}\n```\n\"n\": 2"), Rule::OtherValue),
            (format!("```json\n{{\"n\": 1}}\n```{spaced}```yaml\nn: 2\n```"), Rule::OtherValue),
        ] {
            let error = Options::new().allow_words().gate(&text).map(|_| ()).unwrap_err();
            let objections = &error.report().unwrap().objections;
            assert!(objections.iter().any(|each| each.rule == rule), "{len}: {error}");
        }
        assert!(jmend::gate(&format!("Here it is:\n```json\n{value}\n```\n")).is_ok(), "{len}");
    }
}

#[test]
fn a_number_is_cut_unless_its_fence_or_tag_closes() {
    for text in ["```json\n12", "```json\n-1.5\n", "```\n12", "<answer>12", "<|begin_of_box|>12"] {
        let outcome = jmend::repair(text).unwrap();
        assert!(!outcome.is_accepted() && !outcome.is_complete(), "{text}");
    }
    for text in ["12", "```json\n12\n```", "<answer>12</answer>", "```json\n[12]", "```json\ntrue"]
    {
        assert!(jmend::gate(text).is_ok(), "{text}");
    }
}

#[test]
fn allow_passes_just_what_it_names() {
    let lazy = r#"{"content": "fn main() {\n    // ... existing code ...\n}\n"}"#;
    for (text, named, other) in [
        (lazy, Rule::OmittedCode, Rule::TruncationMarker),
        (r#"{"path": "src\types.ts"}"#, Rule::PathEscape, Rule::UnintendedEscape),
    ] {
        assert!(Options::new().allow(named).gate(text).is_ok(), "{text}");
        assert!(Options::new().allow(other).gate(text).is_err(), "{text}");
    }
    for (&allowed, &rule) in
        Rule::ALL.iter().flat_map(|one| Rule::ALL.iter().map(move |other| (one, other)))
    {
        let expected = rule == allowed || Options::new().trusts(rule);
        assert_eq!(Options::new().allow(allowed).trusts(rule), expected, "{allowed}: {rule}");
    }
}

#[test]
fn allow_switches_a_lossy_schema_repair_on() {
    let options = Options::new().schema(Schema::new(r#"{"type": "integer"}"#).unwrap());
    assert_eq!(options.clone().allow(Rule::RoundToInteger).gate("2.7").unwrap().json(), "3");
    assert!(options.clone().coerce(Rule::RoundToInteger).gate("2.7").is_err());
    assert!(options.no_coerce().allow(Rule::RoundToInteger).gate("2.7").is_err());
}

#[test]
fn deny_holds_for_what_stands_around_a_call_in_the_text() {
    let call = r#"<tool_call>{"name": "rm", "arguments": {"path": "build"}}</tool_call>"#;
    let is_approved = |options: Options, text: &str| {
        let response = options.in_text().judge(text, &[], &Ending::normal()).unwrap();
        response.approved().is_some_and(|calls| calls.len() == 1)
    };
    for (rule, text) in [
        (Rule::Prose, format!("Älä suorita tätä.\n{call}")),
        (Rule::Prose, format!("{call}\nÄlä suorita tätä.")),
        (Rule::Reasoning, format!("<think>Tidy up.</think>{call}")),
        (Rule::CodeFence, format!("```\n{call}\n```")),
        (Rule::SpecialToken, format!("{call}<|im_end|>")),
    ] {
        assert!(is_approved(Options::new(), &text), "{text}");
        assert!(!is_approved(Options::new().deny(rule), &text), "{text}");
        assert!(is_approved(Options::new().deny(rule), call), "{rule}");
    }
}

#[test]
fn typed_calls_need_a_known_and_normal_end() {
    let calls = [RawCall::new("rm", r#"{"path": "a"}"#), RawCall::new("rm", r#"{"path": "b"}"#)];
    let judge = |reason: Option<&str>, native: Option<&str>, used_tokens| {
        let [reason, native_reason] = [reason, native].map(|word| word.map(str::to_owned));
        let ending = Ending {
            reason,
            native_reason,
            used_tokens,
            token_limit: Some(100),
            ..Ending::default()
        };
        Options::new().judge("", &calls, &ending).unwrap()
    };
    for reason in ["stop", "tool_calls", "tool-calls", "tool_call", "end_turn", "STOP", "completed"]
    {
        assert!(judge(Some(reason), Some("anything"), Some(99)).approved().is_some(), "{reason}");
    }
    assert!(judge(Some("weird_abort"), None, None).approved().is_none());
    for cut in [
        judge(None, None, None),
        judge(Some("length"), None, None),
        judge(Some("stop"), Some("MAX_TOKENS"), None),
        judge(Some("stop"), None, Some(100)),
    ] {
        let asks_for_less = cut
            .calls
            .iter()
            .map(|call| call.report.feedback.as_ref().unwrap().contains("write less"));
        assert_eq!(Vec::from_iter(asks_for_less), [false, true], "{:?}", cut.reason);
    }
}

#[test]
fn only_a_loose_gate_passes_what_an_agents_own_validator_would() {
    let schema = r#"{"properties": {"at": {"format": "date"}, "n": {"type": "integer"},
        "name": {"pattern": "^\\w+$"}}, "additionalProperties": false}"#;
    let tools = format!(
        r#"[{{"name": "f", "parameters": {schema}}}, {{"name": "patch", "type": "custom"}}]"#
    );
    let exact = Options::new().tools(Tools::new(&tools).unwrap());
    let loose = exact.clone().strictness(Strictness::Loose);
    let passes = |options: &Options, call: &RawCall| {
        options
            .judge("", std::slice::from_ref(call), &Ending::normal())
            .unwrap()
            .approved()
            .is_some()
    };
    let free_text = RawCall { is_free_text: true, ..RawCall::new("patch", "*** Begin") };
    let fitting_loosely =
        [r#"{"at": "soon"}"#, r#"{"n": null}"#, r#"{"n": 1, "why": 1}"#, r#"{"name": "Zoé"}"#];
    for call in fitting_loosely.map(|json| RawCall::new("f", json)).iter().chain([&free_text]) {
        assert!(passes(&loose, call) && !passes(&exact, call), "{call:?}");
    }
    for json in [r#"{"name": "a b"}"#, r#"{"n": 1.5}"#, r#"{"nam": "a"}"#] {
        assert!(!passes(&loose, &RawCall::new("f", json)), "{json}");
    }
}
