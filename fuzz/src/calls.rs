//! The targets that read tool calls. An input is a response or a text, and then its request.

use jmend::{Live, Options, Tools};
use jmend_testkit::promises::is_strict;
use serde_json::{Value, json};

use crate::seeds::{self, Seeds, bytes_of, joined};
use crate::{fired, parts, text_parts};

const CASES: [&str; 5] =
    ["calls", "call-forms", "call-variants", "calls-held-out", "reported-calls"];
const REQUEST_WITH_EVIDENCE: &str = r##"{"messages": [{"role": "user", "content": "Write [Name] in a.py"},
    {"role": "tool", "tool_call_id": "a", "content": "a()\n# ... existing code ...\nb()"}],
    "tools": [{"name": "edit", "description": "Mark what stays with // ... existing code ...", "parameters": {}}]}"##;

fn with_request(request: &str) -> Options {
    Tools::new(request).into_iter().fold(Options::new(), Options::tools)
}

pub fn check_response(body: &[u8], options: &Options) {
    let response = jmend_testkit::responses::check_with(options, body, 1 + body.len() % 7);
    response.iter().flat_map(|response| &response.calls).for_each(|call| fired::note(&call.report));
}

/// Chunks change nothing, and a call passes only whole, after a normal end.
pub fn responses(input: &[u8]) {
    let [body, request] = parts(input);
    let options = with_request(&String::from_utf8_lossy(request));
    check_response(body, &options);
    check_response(body, &options.clone().in_text());

    let mut live = Live::new(options);
    let fed = body.chunks(61).try_for_each(|chunk| live.feed_response(chunk, |_| {}));
    if let Ok(outcome) = fed.and_then(|()| live.finish(|_| {})) {
        assert!(is_strict(outcome.json().as_bytes()));
        fired::note(&outcome.report());
    }
}

/// Whatever the upstream sends, no call goes out that the gate did not pass.
pub fn relayed(input: &[u8]) {
    jmend_testkit::relayed::check(input, 1 + input.len() % 61);
}

/// However a text is split, the proxy lifts the same calls from it, or leaves it whole.
pub fn in_text(input: &[u8]) {
    let [text, request] = text_parts(input);
    let body = json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
    check_response(body.to_string().as_bytes(), &with_request(&request).in_text());

    let listed = serde_json::from_str(&request).ok().filter(Value::is_array);
    let tools = listed.filter(|_| Tools::new(&request).is_ok());
    let tools = tools.unwrap_or_else(|| json!([{"name": "rm", "parameters": {}}]));
    jmend_testkit::relayed::check_splits(&text, &tools, &[1 + text.len() % 7]);
}

fn seeds_where(is_wanted: impl Fn(&Value) -> bool) -> Seeds {
    let seed = |row: &Value| joined(&[&bytes_of(&row["input"]), &bytes_of(&row["tools"])]);
    let cases = seeds::cases(&CASES);
    cases.iter().filter(|row| is_wanted(row)).map(seed).chain(seeds::examples(&["tools"])).collect()
}

fn is_in_text(row: &Value) -> bool {
    let has_flag = row["args"].as_array().is_some_and(|args| args.contains(&json!("--in-text")));
    has_flag || row["in_text"] == true
}

pub fn seed_responses() -> Seeds {
    seeds_where(|row| !is_in_text(row))
}

pub fn seed_bodies() -> Seeds {
    seed_responses().iter().map(|seed| parts::<2>(seed)[0].to_vec()).collect()
}

pub fn seed_texts() -> Seeds {
    let call = json!({"name": "edit", "arguments": {"a": "[Name]", "b": "a()\n# ... existing code ...\nb()"}});
    let call = format!("<tool_call>{call}</tool_call>");
    let with_evidence = joined(&[call.as_bytes(), REQUEST_WITH_EVIDENCE.as_bytes()]);
    [seeds_where(is_in_text), vec![with_evidence]].concat()
}
