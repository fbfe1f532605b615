//! `calls`, `--from` and `--events`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::{PROGRAM, jmend};

const TOOLS: &str = "calls --tools examples/calls/tools.json";

fn chat(content: &str, reason: &str) -> String {
    let chunk = |delta, reason: Option<&str>| json!({"choices": [{"delta": delta, "finish_reason": reason}]});
    format!(
        "data: {}\n\ndata: {}\n\n",
        chunk(json!({"content": content}), None),
        chunk(json!({}), Some(reason))
    )
}

#[test]
fn calls_has_a_status_for_each_way_to_end() {
    assert_eq!(jmend(&format!("{TOOLS} examples/calls/cut.sse"), "").result(), (5, ""));
    assert_eq!(jmend(TOOLS, chat("Hello", "stop")).result(), (3, ""));
    assert_eq!(jmend(TOOLS, chat("Hello", "length")).result(), (5, ""));
    assert_eq!(
        jmend(&format!("{TOOLS} --max-bytes 9 examples/calls/whole.sse"), "").result(),
        (6, "")
    );
    for unknown in ["", "Hello", r#"{"path": "a"}"#] {
        jmend(TOOLS, unknown).assert_fails(2, "--in-text");
    }
    let failed = jmend(TOOLS, r#"{"error": {"message": "Bad key\u001b[2J"}}"#);
    assert!(
        failed.code == 5 && failed.stderr.contains("Bad key") && !failed.stderr.contains('\x1b')
    );
}

#[test]
fn one_refused_call_withholds_all_and_gets_feedback() {
    let text = "<function=list_files>{}</function><function=remov>{\"path\": \"a\"}</function>";
    assert_eq!(jmend(&format!("{TOOLS} --in-text"), text).result(), (5, ""));
    let ran = jmend(&format!("{TOOLS} --in-text --json"), text);
    let calls = &ran.outcomes()[0]["calls"];
    assert_eq!(
        (ran.code, &calls[0]["verdict"], &calls[1]["arguments"]),
        (5, &json!("accept"), &json!(null))
    );
    assert!(calls[1]["feedback"].as_str().unwrap().contains(r#"are "remove", "list_files""#));
}

#[test]
fn from_takes_the_text_and_heeds_the_end() {
    assert_eq!(
        jmend("--from auto --for-execution", chat("{a: 1}", "stop")).result(),
        (0, r#"{"a": 1}"#)
    );
    assert_eq!(
        jmend("--from openai-chat --for-execution", chat("[1]", "length")).result(),
        (5, "")
    );
    assert_eq!(jmend("--from anthropic", chat("[1]", "stop")).result(), (2, ""));
    let cut = jmend("--from auto", chat("[1]", "length"));
    assert!(cut.result() == (0, "[1]") && cut.stderr.contains("cut off"));
    let events = jmend("--from auto --events", chat("[1]", "length")).outcomes();
    assert_eq!(events.last(), Some(&json!({"event": "end", "verdict": "review"})));
}

#[test]
fn events_come_before_the_input_ends() {
    let mut child = Command::new(PROGRAM)
        .args(["--events", "--quiet"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for (chunk, event) in
        [("{", r#""value":{}"#), (r#""a": ""#, r#""value":"""#), ("hi", r#""text":"hi""#)]
    {
        input.write_all(chunk.as_bytes()).unwrap();
        assert!(lines.next().unwrap().unwrap().contains(event));
    }
    drop(input);
    assert_eq!(lines.last().unwrap().unwrap(), r#"{"event":"end","verdict":"review"}"#);
    assert!(child.wait().unwrap().success());
}

#[test]
fn events_are_not_for_execution() {
    assert_eq!(jmend("--events --for-execution", "1").result(), (2, ""));
    assert_eq!(
        jmend("--events", "No.").result(),
        (3, "{\"event\":\"end\",\"verdict\":\"reject\"}\n")
    );
}
