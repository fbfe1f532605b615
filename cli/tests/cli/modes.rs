//! Flags, exit statuses and diagnostics.

use serde_json::json;

use crate::{CUT, jmend};

#[test]
fn valid_input_comes_back_byte_for_byte() {
    for text in [" {\"b\": 1.50, \"a\": []}", "\"x\"\r\n"] {
        for args in ["", "--for-execution", "-"] {
            let ran = jmend(args, text);
            assert_eq!((ran.result(), &*ran.stderr), ((0, text), ""));
        }
    }
}

#[test]
fn a_lossy_repair_earns_one_line_unless_quiet() {
    let ran = jmend("", "[NaN, 1");
    assert_eq!((ran.result(), ran.stderr.lines().count()), ((0, "[null, 1]"), 1));
    assert!(ran.stderr.contains("R032"));
    assert_eq!(jmend("-q", "[NaN, 1").stderr, "");
    assert_eq!(jmend("", "[1,]").stderr, "");
}

#[test]
fn a_lossy_repair_is_placed_as_its_refusal_is() {
    let input = "[\n\"é\", NaN]";
    for args in ["", "--json", "--all", "--events", "--for-execution"] {
        let said = jmend(args, input).stderr;
        assert!(said.contains(" at line 2, column 6: "), "{args}: {said}");
    }
    for args in ["--lines", "--lines --for-execution"] {
        let said = jmend(args, "[1]\n[\"é\", NaN]\n").stderr;
        assert!(said.starts_with("jmend: input line 2: "), "{args}: {said}");
        assert!(said.contains(" at line 1, column 7: "), "{args}: {said}");
    }
}

#[test]
fn a_lossy_repair_far_into_a_stream_has_its_line_and_column() {
    const ITEMS: usize = 1 << 20;
    for (item, line, column) in [("\"é\",\n", ITEMS + 1, 1), ("\"é\", ", 1, 5 * ITEMS + 2)] {
        let items = item.repeat(ITEMS);
        let said = jmend("", format!("[{items}NaN, {items}1]")).stderr;
        assert!(said.contains(&format!(" at line {line}, column {column}: ")), "{said}");
    }
}

#[test]
fn a_refusal_prints_no_part_of_the_value() {
    let ran = jmend("--for-execution", CUT);
    assert_eq!(ran.result(), (5, ""));
    assert!(ran.stderr.contains("cut-off") && !ran.stderr.contains("rm -r"));
    let ran = jmend("--for-execution --json", CUT);
    assert_eq!((ran.code, &ran.outcomes()[0]["verdict"]), (5, &json!("review")));
    assert!(!ran.stdout.contains("rm -r"));
    assert_eq!(jmend("--json", CUT).outcomes()[0]["value"], json!({"run": "rm -r build/cache"}));
}

#[test]
fn allow_and_deny_take_codes_and_names() {
    assert_eq!(jmend("--for-execution --allow R053", "[1 2]").result(), (0, "[1, 2]"));
    assert_eq!(jmend("--for-execution --allow duplicate-key,r032", r#"{"a":1,"a":NaN}"#).code, 0);
    assert_eq!(jmend("--for-execution --deny trailing-comma", "[1,]").result(), (5, ""));
    assert_eq!(jmend("--allow nonsense", "1").code, 2);
    assert_eq!(jmend("--allow R001 --deny R001", "1").code, 2);
}

#[test]
fn check_prints_no_value() {
    assert_eq!(jmend("--check", "[1]").result(), (0, ""));
    assert_eq!(jmend("--check", "[1,]").result(), (1, ""));
    assert_eq!(jmend("--check --for-execution", CUT).result(), (5, ""));
    assert_eq!(jmend("--check", "words").result(), (3, ""));
}

#[test]
fn no_value_is_exit_3_with_the_cause() {
    for (input, cause) in
        [("", "empty"), ("I cannot do that.", "prose"), ("<think>{}", "reasoning block")]
    {
        jmend("", input).assert_fails(3, cause);
        let ran = jmend("--json", input);
        assert_eq!((ran.code, &ran.outcomes()[0]["verdict"]), (3, &json!("reject")));
    }
}

#[test]
fn limits_name_their_flag() {
    for mode in ["", "--json", "--all", "--for-execution"] {
        for (flag, input) in [("--max-depth", "[[[1]]]"), ("--max-bytes", "[1]")] {
            let ran = jmend(&format!("{mode} {flag} 2"), input);
            assert!(
                ran.result() == (6, "") && ran.stderr.contains(flag),
                "{mode} {flag}: {}",
                ran.stderr
            );
        }
    }
}

#[test]
fn every_line_gets_one_line() {
    let input = "{a: 1}\r\nwords\n[1\n2";
    assert_eq!(jmend("--lines", input).result(), (3, "{\"a\": 1}\n\n[1]\n2\n"));
    assert_eq!(jmend("--lines --for-execution", "[1\n[2]\n").result(), (5, "\n[2]\n"));
    assert_eq!(jmend("--lines --max-bytes 3", "[1, 2, 3]\n[2]\r\n").result(), (6, "\n[2]\n"));
    let verdicts: Vec<_> = jmend("--lines --json", input)
        .outcomes()
        .iter()
        .map(|outcome| outcome["verdict"].clone())
        .collect();
    assert_eq!(verdicts, ["accept_after_repair", "reject", "review", "accept"]);
    assert!(jmend("--lines", input).stderr.contains("input line 3: lossy"));
}

#[test]
fn all_prints_each_value_or_under_the_gate_none() {
    let calls = "<tool_call>{\n\"a\": 1}</tool_call>\nSee [1].\n<tool_call>{'b': 2}</tool_call>";
    assert_eq!(jmend("--all --for-execution", calls).result(), (0, "{\"a\":1}\n{\"b\": 2}\n"));
    assert_eq!(jmend("--all", "{\"a\": 1}\n{\"b\": 2").result(), (0, "{\"a\": 1}\n{\"b\": 2}\n"));
    assert_eq!(jmend("--all --for-execution", "{\"a\": 1}\n{\"b\": 2").result(), (5, ""));
    assert_eq!(jmend("--all --for-execution", "{\"a\": 1}\n<tool_call>").result(), (5, ""));
}

#[test]
fn reformatting_keeps_order_and_digits() {
    let input = "{b: [1.50, 1e2], a: {}}";
    assert_eq!(jmend("--compact", input).result(), (0, "{\"b\":[1.50,1e2],\"a\":{}}\n"));
    let indented = "{\n \"b\": [\n  1.50,\n  1e2\n ],\n \"a\": {}\n}\n";
    assert_eq!(jmend("--indent 1", input).result(), (0, indented));
    assert_eq!(jmend("--indent 1 --for-execution", input).result(), (0, indented));
}

#[test]
fn the_report_reads_like_a_compilers() {
    let long = format!("{{\"pad\": \"{}\", \"dir\": \"D:\\backup\", \"n\": [1 2", "x".repeat(200));
    insta::assert_snapshot!(
        jmend("--report examples/reply.txt", "").stderr + &jmend("--report", long).stderr
    );
}

#[test]
fn control_characters_never_reach_a_diagnostic() {
    let input = "\x1b[2J\u{9b}\u{202e} {\"k\x1b]0;x\x07\": \u{1b}[31m, \"\\u001b\": [1";
    for args in ["--report", "--report --for-execution", "", "--lines --report"] {
        let stderr = jmend(args, input).stderr;
        let is_harmful = |mark: char| (mark.is_control() && mark != '\n') || mark == '\u{202e}';
        assert!(!stderr.is_empty() && !stderr.contains(is_harmful), "{stderr:?}");
    }
}

#[test]
fn rules_and_completions() {
    assert_eq!(jmend("rules", "").stdout.lines().count(), jmend::Rule::ALL.len());
    assert!(jmend("rules r030", "").stdout.starts_with("R030 cut-off (lossy)"));
    assert_eq!(jmend("rules nonsense", "").code, 2);
    assert!(jmend("completions bash", "").stdout.contains("--for-execution"));
}
