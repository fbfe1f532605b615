//! Tool calls from providers' responses. Most cases are rows of `corpus/calls.jsonl`.

use jmend::__private::Slice;
use jmend::calls::End;
use jmend::{Calls, ErrorKind, Options, Outcome, Provider, Response, Rule, Tools};
use jmend_testkit::responses::{check, printed, read};
use jmend_testkit::{corpora, is_value};
use serde_json::{Value, json};

fn reader(row: &Value) -> Calls {
    let tools = row.get("tools").map(|tools| Tools::new(&tools.to_string()).unwrap());
    let options = tools.into_iter().fold(Options::new(), Options::tools);
    Calls::new(if row["in_text"] == true { options.in_text() } else { options })
}

fn is_as_expected(row: &Value, response: Option<&Response>) -> bool {
    let approved = response.map(Response::approved);
    let is_right = match (&row["expect"], approved) {
        (Value::Array(expected), Some(Some(calls))) => {
            expected.len() == calls.len()
                && expected.iter().zip(calls).all(|(expected, call)| {
                    expected["name"] == call.name
                        && expected.get("id").is_none_or(|id| id.as_str() == call.id.as_deref())
                        && is_value(call.arguments.as_ref().unwrap(), &expected["arguments"])
                })
        }
        (Value::Array(_), Some(None)) => return row["or_refuse"] == true,
        (expect, None) => expect == "unknown" || expect == "nothing",
        (expect, Some(None)) => expect == "refuse" || expect == "nothing",
        (expect, Some(Some(calls))) => {
            calls.is_empty() && (expect == "none" || expect == "nothing")
        }
    };
    let Some(response) = response else { return is_right };
    let mut said =
        response.calls.iter().flat_map(|call| &call.report.feedback).chain(&response.reason);
    is_right
        && row.get("end").is_none_or(|end| end == response.end.name())
        && row["says"].as_str().is_none_or(|words| said.any(|text| text.contains(words)))
}

fn rows() -> Vec<Value> {
    corpora::parse_rows(include_bytes!("../corpus/calls.jsonl"))
}

#[test]
fn each_case_gives_what_it_expects() {
    let fault = |row: &Value| {
        let input = row["input"].as_str().unwrap().as_bytes();
        check(input, 1, row["in_text"] == true);
        let result = read(reader(row), input, 5);
        let shown = result.as_ref().map_or_else(ToString::to_string, Response::to_json);
        (!is_as_expected(row, result.as_ref().ok())).then(|| format!("{}: {shown}", row["id"]))
    };
    let faults: Vec<_> = rows().iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_cut_never_changes_a_call_that_passes() {
    for row in rows().iter().filter(|row| row["expect"].is_array()) {
        let input = row["input"].as_str().unwrap();
        // Until its closing tag comes, nothing in bare text shows that this is reasoning.
        if input.contains("</think>") && !input.contains("<think>") {
            continue;
        }
        let input = input.as_bytes();
        let lines = |end| {
            read(reader(row), &input[..end], usize::MAX)
                .map_or(Vec::new(), |response| printed(&response))
        };
        let whole = lines(input.len());
        for end in 0..input.len() {
            assert!(lines(end).iter().all(|line| whole.contains(line)), "{} at {end}", row["id"]);
        }
    }
}

#[test]
fn arguments_keep_their_digits_and_key_order() {
    let arguments = r#"{"z":123456789012345678901234567890,"a":1.50,"e":1E5}"#;
    let mut calls = Calls::new(Options::new());
    let block = format!(r#"{{"type":"tool_use","id":"t","name":"f","input":{arguments}}}"#);
    calls
        .feed_event(&format!(
            r#"{{"type":"message","content":[{block}],"stop_reason":"tool_use"}}"#
        ))
        .unwrap();
    assert_eq!(
        printed(&calls.finish().unwrap()),
        [format!(r#"{{"id":"t","name":"f","arguments":{arguments}}}"#)]
    );
}

/// One of Bedrock's binary frames.
fn frame(header: &str, name: &str, payload: Value) -> Vec<u8> {
    let text_header =
        [&[header.len() as u8], header.as_bytes(), &[7, 0, name.len() as u8], name.as_bytes()]
            .concat();
    let headers = [&b"\x01n\x04\0\0\0\x07"[..], &text_header].concat();
    let payload = payload.to_string();
    let mut bytes = [16 + headers.len() + payload.len(), headers.len()]
        .map(|len| (len as u32).to_be_bytes())
        .concat();
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes.extend([&headers, payload.as_bytes()].concat());
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}

#[test]
fn binary_frames_are_read_and_checked() {
    let event = |name, payload| frame(":event-type", name, payload);
    let stream = [
        event("messageStart", json!({})),
        event(
            "contentBlockStart",
            json!({"contentBlockIndex": 0, "start": {"toolUse": {"toolUseId": "t", "name": "f"}}}),
        ),
        event(
            "contentBlockDelta",
            json!({"contentBlockIndex": 0, "delta": {"toolUse": {"input": "{\"n\": 12}"}}}),
        ),
        event("contentBlockStop", json!({"contentBlockIndex": 0})),
        event("messageStop", json!({"stopReason": "tool_use"})),
    ]
    .concat();
    assert_eq!(
        printed(&check(&stream, 3, false).unwrap()),
        [r#"{"id":"t","name":"f","arguments":{"n":12}}"#]
    );
    for at in 0..stream.len() {
        let mut damaged = stream.clone();
        damaged[at] ^= 1;
        for input in [&damaged[..], &stream[..at]] {
            assert!(
                check(input, 9, false).is_none_or(|response| response.approved().is_none()),
                "{at}"
            );
        }
    }
    let failed =
        [stream, frame(":exception-type", "throttlingException", json!({"message": "Slow down"}))];
    let response = check(&failed.concat(), 5, false).unwrap();
    assert_eq!((response.end, response.reason.as_deref()), (End::Error, Some("Slow down")));
}

#[test]
fn a_marker_that_is_too_long_never_ends_inside_a_character() {
    for header in ["<|start|>", "<|channel|>commentary to=", "<|channel|>final<|constrain|>"] {
        for (padding, letter) in (0..4).flat_map(|len| ["é", "你", "𠀀"].map(|one| (len, one)))
        {
            let text = format!("{header}{}{}", "a".repeat(padding), letter.repeat(200));
            let response = check(text.as_bytes(), 64, true).unwrap();
            assert!(response.approved().is_none_or(<[_]>::is_empty), "{text}");
        }
    }
}

#[test]
fn a_value_in_the_text_heeds_the_end() {
    let respond = |content: &str, reason: &str| {
        let body = json!({"choices": [{"message": {"content": content}, "finish_reason": reason}]});
        check(body.to_string().as_bytes(), 8, false).unwrap()
    };
    let options = Options::new();
    assert_eq!(
        options
            .repair(&respond("12", "stop"))
            .map(Outcome::into_owned)
            .unwrap()
            .gate()
            .unwrap()
            .json(),
        "12"
    );
    let report =
        options.repair(&respond("12", "length")).map(Outcome::into_owned).unwrap().report();
    assert_eq!((report.objections[0].rule, report.complete), (Rule::AbnormalEnd, false));
    let error =
        options.repair(&respond("Let me think", "length")).map(Outcome::into_owned).unwrap_err();
    assert!(error.kind() == ErrorKind::NoValue && error.feedback().unwrap().contains("cut off"));
}

#[test]
fn the_wrong_format_and_limits_are_errors() {
    let body = br#"{"message": {"tool_calls": [{"function": {"name": "f", "arguments": {"a": [[1]]}}}]}, "done": true}"#;
    let kind = |calls| read(calls, body, 4).unwrap_err().kind();
    assert_eq!(
        kind(Calls::new(Options::new().provider(Provider::Gemini))),
        ErrorKind::UnknownFormat
    );
    assert_eq!(kind(Calls::new(Options::new().max_bytes(50))), ErrorKind::TooLarge);
    assert_eq!(kind(Calls::new(Options::new().max_depth(2))), ErrorKind::TooDeep);
}

#[test]
fn an_unusable_tool_list_names_its_fault() {
    for (tools, fault) in [
        (r#"{"type": "object"}"#, "lists no tool"),
        (r#"[{"name": "f"}, {"name": "f"}]"#, "\"f\": it is listed twice"),
        (r#"[{"name": "f"}, {"na"#, "not JSON"),
    ] {
        let error = Tools::new(tools).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn a_schema_that_cannot_be_compiled_costs_only_its_own_tool() {
    let list = r#"[{"name": "f", "input_schema": {"type": "text"}},
        {"name": "g", "input_schema": {"required": ["n"]}}]"#;
    let tools = Tools::new(list).unwrap();
    assert!(matches!(tools.warnings(), [only] if only.contains("the tool \"f\": at /type")));
    assert!(tools.gate("f", r#"{"any": 1}"#).is_ok() && tools.gate("f", r#"{"any": "#).is_err());
    assert!(tools.gate("g", "{}").is_err());
}

/// How many arguments each call in the text has, if all are approved.
fn argument_counts(text: &str, options: &Options) -> Option<Vec<usize>> {
    let response = options.read(text).ok()?;
    let count = |arguments: &str| {
        serde_json::from_str::<Value>(arguments).unwrap().as_object().unwrap().len()
    };
    Some(response.approved()?.iter().map(|call| count(call.arguments.as_ref().unwrap())).collect())
}

#[test]
fn a_damaged_tag_never_lets_one_value_take_in_the_next() {
    let mut tried = 0;
    for row in corpora::parse_rows(include_bytes!("../corpus/call-forms.jsonl")) {
        let text = row["input"].as_str().unwrap();
        let tools = row.get("tools").and_then(|tools| Tools::new(&tools.to_string()).ok());
        let options = tools.into_iter().fold(Options::new().in_text(), Options::tools);
        let Some(counts) = argument_counts(text, &options) else { continue };
        for (start, _) in text.match_indices('<') {
            let (before, onward) = text.halves(start);
            let Some((tag, after)) = onward.split_once('>') else { continue };
            if tag.contains('\n') || !counts.iter().any(|&count| count > 1) {
                continue;
            }
            let without_start = format!("{}>", tag.trim_start_matches('<'));
            let misspelt = format!("{}>", tag.replacen('a', "", 1));
            for damaged in [&without_start, &misspelt, tag, ""] {
                let damaged = [before, damaged, after].concat();
                let left = argument_counts(&damaged, &options).unwrap_or_default();
                assert!(left.is_empty() || left == counts, "{damaged}");
                tried += 1;
            }
        }
    }
    assert!(tried > 1000, "{tried}");
}

#[test]
fn a_value_may_name_its_own_closing_tag() {
    let options = Options::new().in_text();
    let call = |value| format!("<function=save><parameter=body>{value}</parameter></function>");
    for value in [r#"print("</parameter>")"#, "the </parameter> tag", "<parameter>a</parameter>b"] {
        assert_eq!(argument_counts(&call(value), &options), Some(vec![1]), "{value}");
    }
    assert_eq!(argument_counts(&call("a</parameter>b"), &options), None);
}

#[test]
fn a_bracket_that_holds_no_calls_is_read_only_once() {
    let options = Options::new().in_text();
    // Read again from each opener, these would not end for hours.
    for piece in ["\n{", "</think>{", "</think>{\"a\":", "\n[{"] {
        let response = options.read(&format!("See:{}", piece.repeat(50_000))).unwrap();
        assert!(response.approved().is_none_or(<[_]>::is_empty), "{piece}");
    }
}
