//! Tool lists and histories for each provider, and what a response shows while it arrives.

use jmend::__private::Slice;
use jmend::{Calls, Options, Provider, Response, Tools};
use jmend_testkit::corpora;
use serde_json::{Value, json};

const TOOLS: &str = r#"[{"name": "rm", "description": "Removes.", "inputSchema":
    {"type": "object", "properties": {"why": {}, "path": {"type": "string"}}, "required": ["path"]}}]"#;

fn read(mut calls: Calls, events: &[Value]) -> Response {
    events.iter().for_each(|event| calls.feed_event(&event.to_string()).unwrap());
    calls.finish().unwrap()
}

fn reader() -> Calls {
    Calls::new(Options::new())
}

fn history(response: &Response) -> Value {
    let messages = response.messages(|call| format!("ran {}", call.name));
    messages.iter().map(|message| serde_json::from_str::<Value>(message).unwrap()).collect()
}

fn chat(message: Value, reason: &str) -> Value {
    json!({"choices": [{"message": message, "finish_reason": reason}]})
}

fn function(id: &str, arguments: &str) -> Value {
    json!({"id": id, "type": "function", "function": {"name": "rm", "arguments": arguments}})
}

#[test]
fn a_list_of_tools_goes_to_any_provider_and_back_with_its_keys_in_order() {
    let tools = Tools::new(TOOLS).unwrap();
    for &provider in Provider::ALL {
        let spec = tools.spec(provider);
        assert!(
            spec.contains(r#""description":"Removes.""#) && spec.contains(r#"{"why":{},"path":"#),
            "{spec}"
        );
        let again = Tools::new(&spec).unwrap();
        assert_eq!(again.spec(Provider::Gemini), tools.spec(Provider::Gemini), "{provider}");
        assert!(again.gate("rm", "{path: 'a'}").is_ok() && again.gate("rm", "{}").is_err());
    }
}

#[test]
fn hosted_tools_namespaces_and_openapi_types_survive() {
    let listed = json!([
        {"type": "web_search"},
        {"type": "namespace", "name": "fs", "description": "Files", "tools": [
            {"type": "function", "name": "ls", "parameters": {"type": "OBJECT"}}]},
    ]);
    let tools = Tools::new(&listed.to_string()).unwrap();
    let spec = |provider| serde_json::from_str::<Value>(&tools.spec(provider)).unwrap();
    let ls = json!({"type": "function", "name": "ls", "parameters": {"type": "object"}, "strict": false});
    let group = json!({"type": "namespace", "name": "fs", "description": "Files", "tools": [ls]});
    assert_eq!(spec(Provider::OpenAiResponses), json!([group, listed[0]]));
    assert_eq!(spec(Provider::Anthropic)[0]["name"], "fs_ls");
    assert!(tools.gate("fs_ls", "{}").is_ok());
}

#[test]
fn a_refused_call_gets_its_feedback_and_its_sibling_is_not_run() {
    let calls = [function("a", "{'path': 'x'}"), function("b", r#"{"path": "build/ca"#)];
    let messages = history(&read(reader(), &[chat(json!({"tool_calls": calls}), "tool_calls")]));
    assert_eq!(
        messages[0]["tool_calls"],
        json!([function("a", r#"{"path":"x"}"#), function("b", "{}")])
    );
    assert!(messages[1]["content"].as_str().unwrap().contains("not run, because another call"));
    assert!(messages[2]["content"].as_str().unwrap().contains("cut off at /path"));
}

#[test]
fn a_cut_turn_with_no_call_is_followed_by_feedback() {
    let messages = history(&read(reader(), &[chat(json!({"content": "I will"}), "length")]));
    assert_eq!(messages[0], json!({"role": "assistant", "content": "I will"}));
    assert!(
        messages[1]["role"] == "user"
            && messages[1]["content"].as_str().unwrap().contains("cut off")
    );
}

#[test]
fn a_call_in_the_text_becomes_a_real_one_with_an_id() {
    let text = r#"<think>Hm.</think> On it. <tool_call>{"name": "rm", "arguments": {"path": "x"}}</tool_call>"#;
    let mut response = read(
        Calls::new(Options::new().in_text()),
        &[chat(json!({"content": text, "x": [1]}), "stop")],
    );
    response.fill_ids();
    let (id, messages) = (response.calls[0].id.clone().unwrap(), history(&response));
    let turn = json!({"role": "assistant", "content": "On it.", "x": [1], "tool_calls": [function(&id, r#"{"path":"x"}"#)]});
    assert_eq!(messages, json!([turn, {"role": "tool", "tool_call_id": id, "content": "ran rm"}]));
}

#[test]
fn signatures_stay_on_their_parts() {
    let part = |part: Value| json!({"candidates": [{"content": {"parts": [part]}}]});
    let call =
        json!({"functionCall": {"name": "rm", "args": {"id": 1}}, "thoughtSignature": "c2ln"});
    let thought = json!({"text": "Hm.", "thought": true});
    let end = json!({"candidates": [{"finishReason": "STOP"}]});
    let events = [
        part(thought.clone()),
        part(json!({"text": "On "})),
        part(json!({"text": "it."})),
        part(call.clone()),
        end,
    ];
    let result = json!({"functionResponse": {"name": "rm", "response": {"output": "ran rm"}}});
    assert_eq!(
        history(&read(reader(), &events)),
        json!([{"role": "model", "parts": [thought, {"text": "On it."}, call]}, {"role": "user", "parts": [result]}])
    );

    let delta = |delta: Value| json!({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"reasoningContent": delta}}});
    let events = [
        json!({"messageStart": {"role": "assistant"}}),
        delta(json!({"text": "H"})),
        delta(json!({"text": "m."})),
        delta(json!({"signature": "c2ln"})),
        json!({"messageStop": {"stopReason": "end_turn"}}),
    ];
    let block =
        json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}});
    assert_eq!(
        history(&read(reader(), &events)),
        json!([{"role": "assistant", "content": [block]}])
    );
}

#[test]
fn each_choice_is_judged_by_itself() {
    let choice = |index, arguments| json!({"index": index, "message": {"tool_calls": [function("a", arguments)]}, "finish_reason": "tool_calls"});
    let event = [json!({"choices": [choice(0, "{}"), choice(1, "{\"a\": \"cu")]})];
    let verdicts = [0, 1, 2]
        .map(|index| read(Calls::new(Options::new().choice(index)), &event).approved().is_some());
    assert_eq!(verdicts, [true, false, false]);
}

#[test]
fn what_is_shown_only_grows_and_never_holds_markup() {
    let texts = [
        r#"<think>Hm.</think>On it.<tool_call>{"name": "rm", "arguments": {"path": "x"}}</tool_call><|im_end|>"#,
        r#"On it.[TOOL_CALLS]rm[ARGS]{"path": "x"}"#,
        "On it.\nAction: rm\nAction Input: {\"path\": \"x\"}",
        "On it.<tool_call><function=rm><parameter=path>\nx\n</parameter></function></tool_call>",
        "On it.<|tool_calls_section_begin|><|tool_call_begin|>functions.rm:0<|tool_call_argument_begin|>{\"path\": \"x\"}<|tool_call_end|><|tool_calls_section_end|>",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>On it.<|return|>",
    ];
    for text in texts {
        let (mut calls, mut before) = (Calls::new(Options::new().in_text()), String::new());
        for character in text.chars() {
            calls
                .feed_event(&json!({"choices": [{"delta": {"content": character}}]}).to_string())
                .unwrap();
            let shown = calls.shown().trim_end().to_owned();
            assert!(
                "On it.".starts_with(&shown) && shown.starts_with(&before),
                "{shown:?} of {text}"
            );
            before = shown;
        }
        let partial =
            Vec::from_iter(calls.partial().iter().map(|call| (call.name, call.raw.contains('x'))));
        assert_eq!(partial, Vec::from_iter(text.contains("rm").then_some(("rm", true))));
        assert_eq!(calls.finish().unwrap().shown().trim_end(), "On it.");
    }
}

#[test]
fn the_history_of_each_recording_answers_every_call_and_keeps_every_signature() {
    if !corpora::is_available() {
        return;
    }
    let folders =
        Provider::ALL.iter().map(|provider| corpora::path("recordings").join(provider.name()));
    let files =
        folders.flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let mut signed = 0;
    for file in files.filter(|file| !file.to_string_lossy().ends_with(".expect.json")) {
        let (mut calls, bytes) = (reader(), std::fs::read(&file).unwrap());
        let Ok(response) = calls.feed(&bytes).and_then(|()| calls.finish()) else { continue };
        let written = history(&response).to_string();
        let approved = response.approved().unwrap_or_default().len();
        assert_eq!(written.matches("\"ran ").count(), approved, "{file:?}");
        let text = String::from_utf8_lossy(&bytes).replace("\": \"", "\":\"");
        let signatures =
            text.split("ignature\":\"").skip(1).filter_map(|rest| rest.split('"').next());
        for signature in signatures.filter(|signature| approved > 0 && !signature.contains('\\')) {
            assert!(written.contains(signature), "{file:?}");
            signed += 1;
        }
    }
    assert!(signed > 0);
}

#[test]
fn what_is_shown_keeps_up_with_a_long_text_and_a_long_call() {
    let prose = "A list `a[0]` is short, so {x} < 3 holds.\n".repeat(2000);
    let arguments =
        json!({"content": "if (a < b) { say(\"it's <b>\"); }\n".repeat(3000)}).to_string();
    for (opener, closer) in [
        (r#"<tool_call>{"name": "write", "arguments": "#, "}</tool_call>"),
        ("[TOOL_CALLS]write[ARGS]", ""),
    ] {
        let mut calls = Calls::new(Options::new().in_text());
        let feed = |calls: &mut Calls, text: &str| {
            calls
                .feed_event(&json!({"choices": [{"delta": {"content": text}}]}).to_string())
                .unwrap()
        };
        for at in (0..prose.len()).step_by(6) {
            feed(&mut calls, prose.part(at..at + 6));
            assert!(calls.shown().len() >= at, "{at}");
        }
        feed(&mut calls, opener);
        for at in (0..arguments.len()).step_by(7) {
            feed(&mut calls, arguments.part(at..arguments.len().min(at + 7)));
            assert!(at < 14 || calls.partial()[0].raw.len() >= at, "{at}");
        }
        assert_eq!(calls.partial()[0].raw, arguments);
        feed(&mut calls, closer);
        feed(&mut calls, "\nDone.");
        assert_eq!(calls.shown(), prose.clone() + "\nDone.");
    }
}
