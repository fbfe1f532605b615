//! The inputs of the speed table, made from the outside corpora.

use jmend_testkit::corpora;
use serde_json::Value;

pub struct Workload {
    pub name: &'static str,
    pub texts: Vec<String>,
}

fn file(name: &str) -> String {
    String::from_utf8(corpora::read(&format!("speed/{name}.json"))).unwrap()
}

fn one(name: &'static str, text: String) -> Workload {
    Workload { name, texts: vec![text] }
}

pub fn valid() -> Vec<Workload> {
    let rows = corpora::rows("model-output/tool-calls.jsonl");
    let calls = rows.iter().map(|row| row["arguments"].to_string()).collect();
    let source: String =
        include_str!("../src/engine/syntax.rs").chars().cycle().take(193_000).collect();
    let write = serde_json::json!({"path": "src/engine/syntax.rs", "content": source}).to_string();
    let files = ["twitter", "citm_catalog", "canada"].map(|name| one(name, file(name)));
    files
        .into_iter()
        .chain([Workload { name: "calls", texts: calls }, one("file-write", write)])
        .collect()
}

pub fn real_calls() -> Workload {
    let rows = corpora::rows("model-output/arguments.jsonl");
    let texts = rows.iter().map(|row| row["text"].as_str().unwrap().to_owned()).collect();
    Workload { name: "real-calls", texts }
}

pub fn broken() -> Vec<Workload> {
    let twitter = file("twitter");
    let replies = Vec::from_iter(corpora::replies().into_iter().map(|reply| reply.text));
    let is_repaired = |text: &&String| jsonrepair_rs::jsonrepair(text).is_ok();
    let repaired = replies.iter().filter(is_repaired).cloned().collect();
    vec![
        one(
            "fenced",
            format!("Here is the data you asked for:\n\n```json\n{twitter}\n```\n\nAnything else?"),
        ),
        one("cut", String::from_utf8_lossy(&twitter.as_bytes()[..twitter.len() * 9 / 10]).into()),
        one("trailing-commas", with_trailing_commas(&twitter, 10_000)),
        one("python-repr", python_repr(&serde_json::from_str(&file("citm_catalog")).unwrap())),
        Workload { name: "replies", texts: replies },
        Workload { name: "replies-that-the-rival-repairs", texts: repaired },
    ]
}

/// In indented JSON, a closer that starts a line is never in a string.
fn with_trailing_commas(indented: &str, gap: usize) -> String {
    let (mut text, mut last) = (String::new(), 0);
    for line in indented.lines() {
        if text.len() >= last + gap && line.trim_start().starts_with(['}', ']']) {
            text.push(',');
            last = text.len();
        }
        text.extend(["\n", line]);
    }
    text
}

fn python_repr(value: &Value) -> String {
    let quoted = |text: &str| match text.contains('\'') && !text.contains('"') {
        true => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
    };
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(python_repr)).join(", "))
        }
        Value::Object(members) => {
            let members = members
                .iter()
                .map(|(key, value)| format!("{}: {}", quoted(key), python_repr(value)));
            format!("{{{}}}", Vec::from_iter(members).join(", "))
        }
    }
}
