//! What scripts may rely on. A line may be added to these snapshots, but never changed or removed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{jmend, root, run, shell};

/// A line of the help that is indented further goes on with a description.
const DEEPEST_FLAG: usize = 6;
/// These fields hold the user's own JSON.
const OPAQUE: [&str; 5] = ["value", "arguments", "last", "expected", "found"];

#[test]
fn the_flags_are_as_pinned() {
    let mut flags = Vec::new();
    for command in ["", "calls", "batch", "ledger", "score", "rules", "completions", "man", "serve"]
    {
        let help = jmend(&format!("{command} --help"), "").stdout;
        let indent = |line: &str| line.len() - line.trim_start().len();
        for line in help.lines().filter(|line| indent(line) <= DEEPEST_FLAG).map(str::trim) {
            // Two spaces part a flag from its description.
            let flag = line.split("  ").next().unwrap();
            if flag.starts_with('-') {
                flags.push(format!("jmend {command} {flag}"));
            }
        }
    }
    insta::assert_snapshot!(flags.join("\n"));
}

fn add_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                add_fields(path, item, fields);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                // Under these stand the user's own names.
                let is_by_name = path.ends_with(".fields") || path.ends_with(".passing");
                let path = format!("{path}.{}", if is_by_name { "*" } else { key });
                if !OPAQUE.contains(&key.as_str()) {
                    add_fields(&path, member, fields);
                }
                fields.insert(path);
            }
        }
        _ => {}
    }
}

#[test]
fn the_output_fields_are_as_pinned() {
    let batch = "jmend batch examples/batch/replies.jsonl --schema examples/batch/order.json";
    let outputs = [
        ("outcome", r#"printf '[{"a": 1, "a": 2}, [3' | jmend --json"#.to_owned()),
        ("outcome", "printf '[1' | jmend --json --retry-with false".to_owned()),
        ("event", "printf '[\"a\"]' | jmend --events".to_owned()),
        ("call", "jmend calls examples/calls/whole.sse".to_owned()),
        ("response", "jmend calls --json examples/calls/whole.sse".to_owned()),
        ("row", format!("{batch} --dead-letter $OUT/dead --ledger $OUT/ledger")),
        ("dead letter", "cat $OUT/dead".to_owned()),
        ("dead letter", "echo x | jmend batch --dead-letter $OUT/dead; cat $OUT/dead".to_owned()),
        ("ledger", "jmend ledger --json $OUT/ledger".to_owned()),
        ("score", "cd examples/score; jmend score --json --key key.csv *.jsonl".to_owned()),
    ];
    let scratch = tempfile::tempdir().unwrap();
    let mut fields = BTreeSet::new();
    for (name, script) in outputs {
        let mut command = assert_cmd::Command::from_std(shell(root(), &script));
        let rows = run(command.env("OUT", scratch.path())).outcomes();
        assert!(!rows.is_empty(), "{script}");
        for row in &rows {
            add_fields(name, row, &mut fields);
        }
    }
    insta::assert_snapshot!(Vec::from_iter(fields).join("\n"));
}
