//! What must hold for anything that an upstream sends through the proxy, as a check that panics.

use std::sync::Arc;

use jmend::__private::relay::{Policy, Relay, Route, Ruling, Settings, Step};
use jmend::calls::Strictness;
use jmend::{Calls, Options, Provider, Rule, Tools};
use serde_json::{Value, json};

use crate::responses;

pub const PATHS: [&str; 7] = [
    "/chat/completions",
    "/messages",
    "/responses",
    "/api/chat",
    "/m:generateContent",
    "/m:streamGenerateContent",
    "/m:streamGenerateContent?alt=sse",
];
/// A request that names no model may be for another service, whose answer goes on unread.
const WITHOUT_TOOLS: &str = r#"{"model": "m"}"#;
const WITH_TOOLS: &str = r#"{"model": "m", "tools": [{"name": "ls", "parameters": {}},
    {"name": "rm", "parameters": {}}, {"name": "get_weather", "parameters": {}}]}"#;

fn started(path: &str, request: &str) -> Relay {
    let settings = Settings { retries: 0, ..Settings::new(Options::new().in_text()) };
    let policy = Arc::new(Policy::new(settings));
    Relay::new(policy, Route::of(path).unwrap(), "", request.to_owned().into())
}

/// What the proxy makes of each call in a whole chat completion.
pub fn rulings(request: &str, upstream: &str) -> Vec<Ruling> {
    let mut relay = started(PATHS[0], request);
    relay.begin("");
    relay.feed(upstream.as_bytes()).unwrap();
    relay.end(None);
    relay.attempts.into_iter().flatten().collect()
}

/// The text and the names of the calls that a client gets, if `text` comes in pieces of `len` letters.
pub fn through_chat(text: &str, tools: &Value, len: usize) -> (String, Vec<String>) {
    let event = |delta, reason| {
        let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]});
        format!("data: {chunk}\n\n")
    };
    let letters = Vec::from_iter(text.chars());
    let texts =
        letters.chunks(len).map(|piece| event(json!({"content": String::from_iter(piece)}), None));
    let events = String::from_iter(texts.chain([event(json!({}), Some("stop"))]));
    let request = json!({"tools": tools}).to_string();
    let body = relay(PATHS[0], &request, events.as_bytes(), true, 256).expect("a stream");
    let response = Options::new().read(&body).unwrap();
    let calls = response.calls.iter().filter(|call| call.id.is_some());
    (response.text.clone(), calls.map(|call| call.name.clone()).collect())
}

/// In pieces of each length, the text goes out whole or without the same calls. Gives whether any
/// were lifted.
pub fn check_splits(text: &str, tools: &Value, lens: &[usize]) -> bool {
    let (at_once, calls) = through_chat(text, tools, usize::MAX);
    let is_lifted = calls.first().is_some_and(|name| !name.starts_with("jmend_refused"));
    for &len in lens {
        let (got, same_calls) = through_chat(text, tools, len);
        assert_eq!(same_calls, calls, "{text:?}");
        if calls.is_empty() {
            assert_eq!(got, text);
        } else if is_lifted {
            assert_eq!(got.trim(), at_once.trim(), "{text:?}");
        }
    }
    is_lifted
}

/// The body that the client gets, or none for an error status.
pub fn relay(
    path: &str,
    request: &str,
    upstream: &[u8],
    is_stream: bool,
    chunk_len: usize,
) -> Option<Vec<u8>> {
    let mut relay = started(path, request);
    relay.begin(if is_stream { relay.content_type() } else { "" });
    let mut body = Vec::new();
    for chunk in upstream.chunks(chunk_len) {
        relay.feed(chunk).unwrap();
        body.extend(relay.ready());
    }
    match relay.end(None) {
        Step::Streamed => Some([body, relay.ready()].concat()),
        Step::Whole(body) => Some(body),
        _ => None,
    }
}

/// No call goes out that the gate does not pass. Gives how many did.
pub fn check(upstream: &[u8], chunk_len: usize) -> usize {
    let mut count = 0;
    for (path, request, is_stream) in PATHS.iter().flat_map(|path| {
        [(path, WITHOUT_TOOLS, false), (path, WITH_TOOLS, false), (path, WITH_TOOLS, true)]
    }) {
        let Some(body) = relay(path, request, upstream, is_stream, chunk_len) else { continue };
        for (choice, name, arguments) in calls_in(path, &body) {
            // A reader that starts late has not seen the events of other choices.
            let options = Options::new()
                .allow(Rule::RepeatedField)
                .provider(provider_of(path))
                .choice(choice)
                .strictness(Strictness::Loose);
            let reader = Calls::new(match Tools::new(request) {
                Ok(tools) => options.tools(tools).in_text(),
                Err(_) => options,
            });
            let judged =
                responses::read(reader, upstream, usize::MAX).map(|response| response.calls);
            let is_it = |call: &jmend::Call| {
                call.arguments.as_deref().is_some_and(|passed| {
                    name.as_ref().is_none_or(|name| *name == call.name)
                        && arguments.as_ref().is_none_or(|sent| *sent == value(passed))
                })
            };
            let is_stand_in = name.as_ref().is_some_and(|name| name.starts_with("jmend_refused"))
                || arguments.as_ref().is_some_and(|sent| sent["feedback"].is_string());
            let is_passed = judged.unwrap_or_default().iter().any(is_it);
            assert!(
                is_stand_in || is_passed,
                "{path} sent {name:?} {arguments:?}\nfor {}\nin {}",
                String::from_utf8_lossy(upstream),
                String::from_utf8_lossy(&body)
            );
            count += usize::from(is_passed);
        }
    }
    count
}

fn provider_of(path: &str) -> Provider {
    match path {
        "/chat/completions" => Provider::OpenAiChat,
        "/messages" => Provider::Anthropic,
        "/responses" => Provider::OpenAiResponses,
        "/api/chat" => Provider::Ollama,
        _ => Provider::Gemini,
    }
}

fn value(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or(Value::Null)
}

/// Each name and each set of arguments that a client would find, with its choice. This reads as the
/// SDKs do, and shares no code with the library.
fn calls_in(path: &str, body: &[u8]) -> Vec<(u64, Option<String>, Option<Value>)> {
    let text = String::from_utf8_lossy(body).replace("\r\n", "\n").replace('\r', "\n");
    let data = |event: &str| {
        String::from_iter(event.lines().filter_map(|line| line.strip_prefix("data:")))
    };
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let (mut found, mut tool_blocks) = (Vec::new(), Vec::new());
    let mut add = |choice: &Value, call: &Value, arguments: &Value| {
        let arguments = match arguments {
            Value::String(text) => {
                Some(text).filter(|text| !text.is_empty()).map(|text| value(text))
            }
            other => Some(other.clone()).filter(|other| !other.is_null()),
        };
        found.push((
            choice.as_u64().unwrap_or(0),
            call["name"].as_str().map(String::from),
            arguments,
        ));
    };
    let events = match path {
        "/api/chat" if value(&text).is_null() => text.lines().map(value).collect(),
        "/m:streamGenerateContent" => list(&value(&text)),
        _ => text.split("\n\n").map(data).chain([text.clone()]).map(|json| value(&json)).collect(),
    };
    for event in events {
        match path {
            "/api/chat" => {
                for call in list(&event["message"]["tool_calls"]) {
                    add(&Value::Null, &call["function"], &call["function"]["arguments"]);
                }
            }
            _ if path.starts_with("/m:") => {
                for candidate in list(&event["candidates"]) {
                    let parts = list(&candidate["content"]["parts"]);
                    for call in parts
                        .iter()
                        .map(|part| &part["functionCall"])
                        .filter(|call| call.is_object())
                    {
                        add(&candidate["index"], call, &call["args"]);
                    }
                }
            }
            "/chat/completions" => {
                for (choice, key) in list(&event["choices"])
                    .iter()
                    .flat_map(|choice| [(choice, "delta"), (choice, "message")])
                {
                    let functions = list(&choice[key]["tool_calls"])
                        .into_iter()
                        .map(|call| call["function"].clone());
                    for call in functions
                        .chain([choice[key]["function_call"].clone()])
                        .filter(Value::is_object)
                    {
                        add(&choice["index"], &call, &call["arguments"]);
                    }
                }
            }
            "/messages" => {
                for block in [list(&event["content"]), list(&event["message"]["content"])].concat()
                {
                    if block["type"] == "tool_use"
                        && (event["type"] == "message" || event["type"] == "message_start")
                    {
                        add(&Value::Null, &block, &block["input"]);
                    }
                }
                if event["type"] == "content_block_start"
                    && event["content_block"]["type"] == "tool_use"
                {
                    tool_blocks.push(event["index"].clone());
                    add(&Value::Null, &event["content_block"], &Value::Null);
                } else if event["type"] == "content_block_delta"
                    && tool_blocks.contains(&event["index"])
                {
                    add(&Value::Null, &Value::Null, &event["delta"]["partial_json"]);
                }
            }
            _ => {
                let items = [
                    list(&event["output"]),
                    list(&event["response"]["output"]),
                    vec![event["item"].clone()],
                ];
                for item in items.concat().iter().filter(|item| item["type"] == "function_call") {
                    add(&Value::Null, item, &item["arguments"]);
                }
                if event["type"] == "response.function_call_arguments.delta" {
                    add(&Value::Null, &Value::Null, &event["delta"]);
                }
            }
        }
    }
    found
}
