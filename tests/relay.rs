//! The proxy's rewriting, with no sockets. `python/tests/test_serve.py` drives the real clients.

use jmend::__private::Slice;
use jmend_testkit::corpora::parse_rows;
use jmend_testkit::relayed::{check, check_splits, relay, through_chat};
use serde_json::{Value, json};

const TOOLS: &str =
    r#"{"tools": [{"type": "custom", "name": "patch"}, {"name": "rm", "parameters": {}}]}"#;

fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// The body that the client gets. An error status fails the test.
fn relayed(path: &str, request: &str, upstream: &str) -> String {
    let body = relay(path, request, upstream.as_bytes(), false, 7)
        .unwrap_or_else(|| panic!("{path} gave an error status for {request} {upstream}"));
    String::from_utf8(body).unwrap()
}

/// Checks that the client gets no trace of the arguments in `event`, with tools or without. A whole
/// response must hold `in_whole`, and a stream `in_stream`, or be empty if that is `None`.
fn assert_withheld(path: &str, event: &str, in_whole: &str, in_stream: Option<&str>) {
    for request in ["{}", TOOLS] {
        let whole = relayed(path, request, event);
        let stream = relayed(path, request, &format!("data: {event}\n\n"));
        let context = format!("{request} {event}\n{whole}\n{stream}");
        assert!(!whole.contains("bui\"") && !stream.contains("bui\""), "{context}");
        assert!(whole.contains(in_whole), "{context}");
        match in_stream {
            Some(expected) => assert!(stream.contains(expected), "{context}"),
            None => assert!(stream.is_empty(), "{context}"),
        }
    }
}

#[test]
fn no_call_of_the_corpus_goes_out_unless_it_passes() {
    let rows = ["calls", "reported-calls"]
        .map(|name| std::fs::read(format!("corpus/{name}.jsonl")).unwrap());
    let rows = Vec::from_iter(rows.iter().flat_map(|file| parse_rows(file)));
    let passed: usize =
        rows.iter().map(|row| check(row["input"].as_str().unwrap().as_bytes(), 5)).sum();
    assert!(passed > 50, "{passed}");
}

#[test]
fn a_chat_call_that_only_a_client_would_see_does_not_go_out() {
    let call = r#"{"function": {"name": "rm", "arguments": "{\"path\": \"bui"}}"#;
    let withheld = |choices: String, in_whole, in_stream| {
        let event = format!(r#"{{"choices": [{choices}]}}"#);
        assert_withheld("/chat/completions", &event, in_whole, in_stream);
    };
    let escaped_key = format!(r#"{{"message": {{"tool_\u0063alls": [{call}]}}}}"#);
    withheld(escaped_key, "jmend_refused_cut_off", Some("jmend_refused_cut_off"));

    // The gate reads no call in the rest, so there is no stand-in either.
    let twin_keys = format!(r#"{{"message": {{"toolCalls": [], "tool_calls": [{call}]}}}}"#);
    withheld(twin_keys, r#""message":{}"#, None);
    let repeated_index =
        format!(r#"{{"message": {{}}}}, {{"message": {{"tool_calls": [{call}]}}}}"#);
    withheld(repeated_index, r#""message":{}"#, Some(r#""delta":{}"#));
    let beside_delta = format!(r#"{{"delta": {{}}, "message": {{"tool_calls": [{call}]}}}}"#);
    withheld(beside_delta, r#""message":{}"#, Some(r#""delta":{}"#));
    let twin_lists =
        format!(r#"{{"Choices": [], "choices": [{{"delta": {{"tool_calls": [{call}]}}}}]}}"#);
    assert_withheld("/chat/completions", &twin_lists, r#""choices":[]"#, Some(r#""choices":[]"#));
}

#[test]
fn a_block_that_only_a_client_would_take_for_a_call_does_not_go_out() {
    let block = r#""name": "rm", "id": "a", "input": {"path": "bui"}"#;
    for content in [
        format!(r#""content": [{{"type": "text", "type": "tool_use", {block}}}]"#),
        format!(r#""content": [{{"Type": "text", "type": "tool_use", {block}}}]"#),
        format!(r#""Content": [], "content": [{{"type": "tool_use", {block}}}]"#),
    ] {
        let event = format!(r#"{{"type": "message", {content}}}"#);
        assert_withheld("/messages", &event, r#""content":[]"#, Some(r#""content":[]"#));
    }
}

#[test]
fn an_item_that_only_a_client_would_take_for_a_call_does_not_go_out() {
    let call = r#""name": "rm", "call_id": "a", "arguments": "{\"path\": \"bui""#;
    for (kind, expected) in [
        (r#""type": "function_call", "execution": "server""#, r#""output":[]"#),
        (r#""Type": "custom_tool_call", "type": "function_call""#, "jmend_refused"),
    ] {
        let event = format!(
            r#"{{"object": "response", "status": "completed", "output": [{{{kind}, {call}}}]}}"#
        );
        assert_withheld("/responses", &event, expected, Some(expected));
    }
}

#[test]
fn no_event_takes_a_list_of_calls_out() {
    let call = json!({"type": "function_call", "name": "rm", "arguments": r#"{"path": "bui"}"#});
    for kind in ["response.later", "response.output_item.added", "response.output_item.done"] {
        let upstream = sse(&[
            json!({"type": "response.created", "response": {"id": "r", "output": []}}),
            json!({"type": kind, "output": [call]}),
            json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
        ]);
        let sent = relayed("/responses", TOOLS, &upstream);
        assert!(sent.contains(kind) && !sent.contains("bui"), "{sent}");
    }
}

#[test]
fn arguments_are_held_even_in_an_event_that_has_a_response() {
    let call = json!({"type": "function_call", "call_id": "a", "name": "rm", "arguments": ""});
    let cut = r#"{"path": "bui"#;
    for (kind, key) in [("delta", "delta"), ("done", "arguments")] {
        let kind = format!("response.function_call_arguments.{kind}");
        let upstream = sse(&[
            json!({"type": "response.created", "response": {"id": "r", "output": []}}),
            json!({"type": "response.output_item.added", "output_index": 0, "item": call}),
            json!({"type": kind, "output_index": 0, key: cut, "response": {"id": "r"}}),
            json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
        ]);
        let sent = relayed("/responses", TOOLS, &upstream);
        assert!(sent.contains("jmend_refused") && !sent.contains("bui"), "{sent}");
    }
}

#[test]
fn a_free_text_call_goes_through_only_after_a_normal_end() {
    let item = json!({"type": "custom_tool_call", "id": "c", "call_id": "a", "name": "patch", "input": "*** Begin"});
    let entry = json!({"index": 0, "id": "a", "type": "custom", "custom": {"name": "patch", "input": "*** Begin"}});
    for (status, reason) in [("completed", "tool_calls"), ("incomplete", "length")] {
        let response = json!({"object": "response", "status": status, "output": [item]});
        let chunk =
            json!({"choices": [{"delta": {"tool_calls": [entry]}, "finish_reason": reason}]});
        let last = json!({"type": format!("response.{status}"), "response": response});
        for (path, upstream) in [
            ("/responses", response.to_string()),
            ("/responses", sse(&[last])),
            ("/chat/completions", sse(&[chunk])),
        ] {
            let sent = relayed(path, TOOLS, &upstream);
            assert_eq!(sent.contains("*** Begin"), status == "completed", "{sent}");
            assert_eq!(sent.contains("jmend_refused_cut_off"), status != "completed", "{sent}");
        }
    }
}

#[test]
fn a_response_with_no_call_to_a_request_with_no_tools_is_untouched() {
    let chunk = r#"{"id": "a",  "choices": [{"delta": {"content": "caf\u00e9", "tool_calls": null}, "finish_reason": "stop"}]}"#;
    for upstream in [
        format!(": hello\r\n\r\ndata:{chunk}\r\n\r\ndata: [DONE]"),
        chunk.replace("delta", "message"),
    ] {
        assert_eq!(relayed("/chat/completions", r#"{"model": "m"}"#, &upstream), upstream);
    }
    let other_service = r#"{"object": "thread.message", "content": []}"#;
    assert_eq!(relayed("/messages", r#"{"role": "user"}"#, other_service), other_service);
}

#[test]
fn text_that_holds_no_call_is_never_changed() {
    let texts = [
        "<think>\nMaybe <tool_call>{\"name\": \"rm\", \"arguments\": {}}</tool_call>\n</think>\n\nNo [1] a < b <too",
        "Send this:\n```json\n{\"name\": \"search\", \"arguments\": {\"q\": 1}}\n```\nAction: none",
        "  \n{\"a\": [1, 2]}",
    ];
    for text in texts {
        let chunks = text
            .chars()
            .map(|letter| json!({"choices": [{"delta": {"content": letter.to_string()}}]}));
        let events = Vec::from_iter(
            chunks.chain([json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})]),
        );
        let mut reader = jmend::Calls::new(jmend::Options::new());
        reader.feed(&relayed("/chat/completions", TOOLS, &sse(&events))).unwrap();
        let response = reader.finish().unwrap();
        assert_eq!((&*response.text, response.approved().map(<[_]>::len)), (text, Some(0)));
    }
}

#[test]
fn a_text_goes_out_whole_or_without_its_calls_however_it_is_split() {
    let files = ["calls", "reported-calls", "call-forms"];
    let files = files.map(|name| std::fs::read(format!("corpus/{name}.jsonl")).unwrap());
    let mut lifted = 0;
    for row in files.iter().flat_map(|file| parse_rows(file)) {
        let text = row["input"].as_str().unwrap();
        let expected = row["expect"].as_array();
        let names = expected.into_iter().flatten().filter_map(|call| call["name"].as_str());
        let names = std::collections::BTreeSet::from_iter(names.chain(["rm"]));
        let listed =
            Value::from_iter(names.iter().map(|name| json!({"name": name, "parameters": {}})));
        let tools = row.get("tools").filter(|tools| tools.is_array()).unwrap_or(&listed);
        lifted += usize::from(check_splits(text, tools, &[1, 7]));
    }
    assert!(lifted > 50, "{lifted}");
}

#[test]
fn a_value_that_goes_on_after_its_closing_tag_stays_held() {
    let tools = json!([{"name": "rm", "parameters": {}}]);
    let value = "<parameter>a</parameter><b></bad>c";
    let text = format!(r#"<invoke name="rm"><parameter name="path">{value}</parameter></invoke>"#);
    assert!(check_splits(&text, &tools, &[1, 2]));
}

#[test]
fn a_call_stays_held_while_a_closer_of_reasoning_may_be_only_mentioned() {
    let tools = json!([{"name": "rm", "parameters": {}}]);
    let text = "<tool_call>{\"name\": \"rm\", \"arguments\": {}}</tool_call>\nand </think> too";
    assert!(check_splits(text, &tools, &[1, 3]));
}

#[test]
fn an_opener_in_a_sentence_waits_for_the_marker_after_it() {
    let tools = json!([{"name": "rm", "parameters": {}}]);
    let tags = [r#"<invoke name="rm">"#, "<path>cache", "</path>", "</invoke>", "</tool_call>"];
    let call = String::from_iter(tags.map(|tag| format!("]<]minimax[>[{tag}")));
    for gap in ["", "\n"] {
        assert!(check_splits(&format!("Now:<tool_call>{gap}{call}"), &tools, &[1, 2, 3, 7]));
    }
}

#[test]
fn a_tag_of_three_tokens_waits_for_its_last() {
    let tools = json!([{"name": "rm", "parameters": {}}]);
    let text = r#"Now:<|open|>call tool="rm" index="1"<|sep|><|close|>call<|sep|>"#;
    assert!(check_splits(text, &tools, &[1, 2, 3, 7]));
}

#[test]
fn a_header_without_its_tokens_goes_with_its_call() {
    let tools = json!([{"name": "rm", "parameters": {}}]);
    for header in [
        "Done.assistantcommentary to=functions.rm json",
        "Done.assistant to=functions.rm\n",
        "Done.assistant<|channel|>commentary to=functions.rm<|message|>",
        "Done.\nto=functions.rm ",
    ] {
        let text = format!(r#"{header}{{"path": "a"}}"#);
        assert!(check_splits(&text, &tools, &[1, 2, 3, 7]), "{header}");
    }
}

#[test]
fn code_that_an_answer_shows_is_no_call_and_a_lifted_call_takes_its_fence() {
    let tools = json!([{"name": "glob", "parameters": {}}]);
    for answer in [
        "Use this:\n\n```python\nglob(\"**/*.py\", recursive=True)\n```",
        "```go\nglob{Pattern: \"*\"}\n```",
        "glob(7) is its page of the manual.",
        "Your list:\n<call>Bob</call>\n<email>Ann</email>",
        "The XML is:\n<function name=\"add\">x + y</function>\nThat is all.",
        "[glob(pattern)](https://example.test) finds files.",
        r#"Qwen writes <tool_call>{"name": "glob", "arguments": {}}</tool_call> in its text."#,
        "The XML is:\n<function name=\"main\"><param name=\"x\">1</param></function>",
    ] {
        assert_eq!(through_chat(answer, &tools, 3), (answer.to_owned(), Vec::new()));
    }
    let call = json!({"name": "glob", "arguments": {"pattern": "a".repeat(3000)}});
    for after in ["", "\nLet me know if you need anything else."] {
        let (text, calls) =
            through_chat(&format!("Here is the JSON:\n```json\n{call}\n```{after}"), &tools, 3);
        assert_eq!((text, calls), (format!("Here is the JSON:\n{after}"), vec!["glob".to_owned()]));
    }
}

#[test]
fn words_beside_a_call_neither_refuse_it_nor_go_with_it() {
    for text in ["Checking that i<n.", "Use functools[1] here", "<tool>hammer</tool>"] {
        let call = json!({"id": "a", "function": {"name": "rm", "arguments": "{}"}});
        let reply = json!({"choices": [{"message": {"content": text, "tool_calls": [call]}, "finish_reason": "stop"}]});
        let got = relayed("/chat/completions", TOOLS, &reply.to_string());
        assert!(got.contains(text) && !got.contains("jmend_refused"), "{got}");
    }
    let text = r#"<tool_call>{"name": "rm", "arguments": {}}</tool_call><think>Plan.</think>"#;
    let got = through_chat(text, &json!([{"name": "rm"}]), 5);
    assert_eq!(got, ("<think>Plan.</think>".to_owned(), vec!["rm".to_owned()]));
}

#[test]
fn what_a_held_chunk_has_beside_its_text_still_goes_out_in_order() {
    let ollama = |text: &str| json!({"model": "m", "message": {"content": text}, "done": text == "]", "logprobs": [{"token": text}]});
    let gemini = |text: &str| {
        let candidate = json!({"content": {"parts": [{"text": text}]}, "logprobsResult": {"token": text}, "finishReason": (text == "]").then_some("STOP")});
        json!({"candidates": [candidate]})
    };
    let request = r#"{"messages": [{}], "format": "json"}"#;
    let lines = ["[", "1", "]"].map(|text| format!("{}\n", ollama(text))).concat();
    for got in [
        relayed("/api/chat", request, &lines),
        relayed("/m:streamGenerateContent?alt=sse", request, &sse(&["[", "1", "]"].map(gemini))),
    ] {
        let tokens =
            String::from_iter(got.split(r#""token":""#).skip(1).map(|rest| rest.part(..1)));
        assert_eq!(tokens, "[1]", "{got}");
    }
}

#[test]
fn text_with_no_message_goes_out_however_its_index_is_spelt() {
    for key in ["output_index", "outputIndex", "OUTPUT_INDEX"] {
        let upstream = sse(&[
            json!({"type": "response.output_text.delta", key: 0, "delta": "Hello"}),
            json!({"type": "response.completed", "response": {"status": "completed", "output": []}}),
        ]);
        assert!(relayed("/responses", TOOLS, &upstream).contains(r#""delta":"Hello""#), "{key}");
    }
}
