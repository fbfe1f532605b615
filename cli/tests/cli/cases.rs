//! Case files whose rows name their own arguments, and the table of forms in `docs/calls.md`.

use std::fs;

use jmend::Provider;
use jmend_testkit::corpora::parse_rows;
use jmend_testkit::{events, is_value, promises, responses};
use serde_json::{Value, json};

use crate::{Folder, Ran, jmend_in, root};

/// What can be wrong with the command's answer to a row.
#[derive(Debug, PartialEq)]
enum Fault {
    Passed,
    PassedAsAnotherValue,
    Refused,
    CallNotNoticed,
    PlainRepairIsWrong,
    /// The row's `known_miss` is out of date.
    PlainRepairIsNowRight,
}

fn rows(name: &str) -> Vec<Value> {
    parse_rows(&fs::read(root().join("corpus").join(name)).unwrap())
}

fn args(row: &Value) -> String {
    let given = row["args"].as_array().into_iter().flatten().map(|arg| arg.as_str().unwrap());
    let mut args = Vec::from_iter(given);
    if row.get("tools").is_some() && args.first() != Some(&"calls") {
        args.insert(0, "calls");
    }
    args.join(" ")
}

fn is_call(row: &Value) -> bool {
    args(row).starts_with("calls")
}

fn input(row: &Value) -> &str {
    row["input"].as_str().unwrap()
}

fn run_row(row: &Value, gate: &str) -> Ran {
    let folder = Folder::with(&[]);
    let mut args = args(row);
    for file in ["schema", "tools"].into_iter().filter(|file| row.get(file).is_some()) {
        folder.write(file, &row[file].to_string());
        args += &format!(" --{file} {file}");
    }
    jmend_in(folder.0.path(), &format!("{args} {gate}"), input(row))
}

fn calls(list: &[Value]) -> Value {
    list.iter().map(|call| json!([call["name"], call["arguments"]])).collect()
}

fn is_expected(row: &Value, ran: &Ran) -> bool {
    match row.get("expect") {
        Some(Value::Array(expect)) if is_call(row) => calls(&ran.outcomes()) == calls(expect),
        Some(expect) => is_value(&ran.stdout, expect),
        None => true,
    }
}

fn gate_fault(row: &Value, ran: &Ran) -> Option<Fault> {
    const NO_VALUE: i32 = 3;
    match (ran.code, row["gate"].as_str()) {
        (0, Some("refuse")) => Some(Fault::Passed),
        (0, _) if !is_expected(row, ran) => Some(Fault::PassedAsAnotherValue),
        (1.., Some("pass")) => Some(Fault::Refused),
        (NO_VALUE, _) if row["has_call"] == true => Some(Fault::CallNotNoticed),
        _ => None,
    }
}

/// Plain repair gives the expected value, except on a row that is marked as a known miss.
fn plain_repair_fault(row: &Value) -> Option<Fault> {
    if !args(row).is_empty() || row["gate"] == "either" {
        return None;
    }
    let is_right = is_expected(row, &run_row(row, ""));
    if row.get("known_miss").is_some() {
        is_right.then_some(Fault::PlainRepairIsNowRight)
    } else {
        (!is_right).then_some(Fault::PlainRepairIsWrong)
    }
}

/// The row's fault, and a line that shows it.
fn fault(row: &Value) -> Option<(Fault, String)> {
    let past_words = "--for-execution --allow preamble,explanation,remark";
    let ran = run_row(row, if is_call(row) { "" } else { past_words });
    let fault = gate_fault(row, &ran).or_else(|| plain_repair_fault(row))?;
    let line = format!("{}: {fault:?}: {}{}", row["id"], ran.stdout, ran.stderr);
    Some((fault, line))
}

fn check_all(rows: &[Value]) {
    let faults: Vec<String> = rows.iter().filter_map(fault).map(|(_, line)| line).collect();
    assert!(!rows.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn reported_replies() {
    let rows = rows("reported-replies.jsonl");
    check_all(&rows);
    for input in rows.iter().map(|row| input(row).as_bytes()) {
        promises::check_chunked(input, std::iter::repeat(3));
        events::check(input, std::iter::repeat(2));
    }
}

#[test]
fn reported_calls() {
    let rows =
        ["reported-calls.jsonl", "call-forms.jsonl", "call-variants.jsonl"].map(rows).concat();
    check_all(&rows);
    for row in rows {
        responses::check(input(&row).as_bytes(), 1, args(&row).contains("--in-text"));
    }
}

#[test]
fn no_damaged_call_of_the_held_out_ones_passes() {
    let rows = rows("calls-held-out.jsonl").into_iter();
    let (honest, others): (Vec<_>, Vec<_>) = rows.partition(|row| row["gate"] == "pass");
    check_all(&others);
    let faults = Vec::from_iter(honest.iter().filter_map(fault));
    assert!(faults.iter().all(|(fault, _)| *fault == Fault::Refused), "{faults:?}");
    assert!(faults.len() <= 4, "{faults:?}");
}

#[test]
fn each_form_in_the_manual_is_read_whole_or_not_at_all() {
    let page = fs::read_to_string(root().join("docs/calls.md")).unwrap();
    let (_, table) = page.split_once("| Model or provider |").unwrap();
    let mut providers = Vec::new();
    for line in table.lines().skip(2).take_while(|line| line.starts_with('|')) {
        let [_, flags, example] = Vec::from_iter(line.trim_matches('|').split(" | "))[..] else {
            panic!("{line}")
        };
        let flags = flags.trim_matches('`');
        let example =
            example.trim().trim_matches('`').trim().replace(r"\|", "|").replace('⏎', "\n");
        providers.extend(flags.strip_prefix("--from "));
        let is_refused = flags == "Refused";
        let args = ["calls", if is_refused { "--in-text" } else { flags }];
        let expect = json!([{"name": "ls", "arguments": {"path": "src"}}]);
        let gate = if is_refused { "refuse" } else { "pass" };
        check_all(&[json!({
            "id": line, "input": example, "args": args, "gate": gate, "expect": expect, "has_call": true,
        })]);

        // Only markers may be missing from a call that passes.
        let arguments_end = example.rfind("src").unwrap() + "src".len();
        for end in 0..=example.len() {
            let response = responses::check(&example.as_bytes()[..end], 1, args[1] == "--in-text");
            for call in response.iter().flat_map(responses::printed) {
                let is_whole = call.ends_with(r#""name":"ls","arguments":{"path":"src"}}"#);
                assert!(is_whole && end > arguments_end, "{line} at {end}");
            }
        }
    }
    assert_eq!(providers, Vec::from_iter(Provider::ALL.iter().map(|provider| provider.name())));
}
