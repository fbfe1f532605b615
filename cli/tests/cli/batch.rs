//! `jmend batch`: every row comes out once, in order.

use serde_json::{Value, json};

use crate::Folder;

/// Every third row is cut off.
pub fn rows(count: usize) -> String {
    let row = |id: usize| {
        let closer = if id.is_multiple_of(3) { "" } else { "}" };
        json!({"id": id, "text": format!("{{'n': {id}{closer}"), "prompt": "Count."})
    };
    (0..count).map(|id| format!("{}\n", row(id))).collect()
}

fn ids(rows: &[Value]) -> Vec<u64> {
    rows.iter().map(|row| row["id"].as_u64().unwrap()).collect()
}

#[test]
fn rows_keep_their_order_across_chunks() {
    let folder = Folder::with(&[("in", &rows(9000))]);
    let ran = folder.run("jmend batch in --dead-letter dead");
    assert_eq!(
        (ran.code, &*ran.stderr),
        (1, "jmend: 9000 rows: 0 accept, 6000 accept_after_repair, 3000 review, 0 reject\n")
    );
    assert!(ids(&ran.outcomes()).into_iter().eq((0..9000).filter(|id| id % 3 != 0)));
    assert!(ids(&folder.rows("dead")).into_iter().eq((0..9000).step_by(3)));
}

#[test]
fn a_line_that_is_no_row_is_a_dead_letter_that_can_be_fed_back() {
    let lines = [
        "\u{FEFF}{\"id\": \"a\", \"text\": \"1.50\"}\r",
        " \r",
        "Title",
        r#"{"id": 2, "reply": "1", "line": "mine"}"#,
        r#"{"text": "1"}"#,
        r#"{"id": 4, "text": {"a": 1}}"#,
        r#"{"id": 5, "text": "1", "text": "2"}"#,
        r#"{"id": 6, "text": "[[[1]]]"}"#,
    ];
    let folder = Folder::with(&[("in", &lines.join("\n"))]);
    assert_eq!(
        folder.run("jmend batch in --max-depth 2 --dead-letter dead").result(),
        (1, "{\"id\":\"a\",\"value\":1.50}\n")
    );
    let dead = folder.rows("dead");
    let causes = ["not a JSON object", "--text", "--id", "not a string", "twice", "--max-depth"];
    assert_eq!(dead.len(), causes.len());
    for ((letter, cause), line) in dead.iter().zip(causes).zip(3..) {
        assert!(
            letter["line"] == line && letter["outcome"]["error"].as_str().unwrap().contains(cause),
            "{letter}"
        );
    }
    assert_eq!(
        folder.run("jmend batch dead --dead-letter dead").result(),
        (1, "{\"id\":6,\"value\":[[[1]]]}\n")
    );
    let again = folder.rows("dead");
    assert_eq!(again[0]["outcome"], dead[0]["outcome"]);
    assert_eq!(
        folder.run("jmend batch dead --id line --text reply").outcomes(),
        [json!({"id": "mine", "value": 1})]
    );
    assert_eq!(
        (&again[0]["raw"], &again[1]["original_line"], &again[1]["line"]),
        (&json!("Title"), &json!("mine"), &json!(2))
    );
}

#[test]
fn with_no_place_for_them_dead_letters_go_to_standard_error() {
    let ran =
        Folder::with(&[("in", "{\"id\": 1, \"text\": \"no\u{9b}\"}")]).run("jmend batch -q < in");
    let letter: Value = serde_json::from_str(&ran.stderr).unwrap();
    assert!(letter["text"] == "no\u{9b}" && !ran.stderr.contains('\u{9b}'));
}

#[test]
fn providers_batch_output_is_read_as_it_is() {
    let chat = |reason| json!({"status_code": 200, "body": {"choices": [{"message": {"content": "[1]"}, "finish_reason": reason}]}});
    let message = |block| json!({"type": "succeeded", "message": {"type": "message", "content": [block], "stop_reason": "end_turn"}});
    let lines = [
        json!({"id": "x", "custom_id": "a", "response": chat("stop"), "error": null}),
        json!({"custom_id": "b", "result": message(json!({"type": "text", "text": "[2]"}))}),
        json!({"custom_id": "c", "result": message(json!({"type": "tool_use", "name": "f", "input": {"n": 3}}))}),
        json!({"custom_id": "d", "response": chat("length")}),
        json!({"custom_id": "e", "response": {"status_code": 429, "body": {"error": {"message": "Quota"}}}}),
        json!({"custom_id": "f", "response": null, "error": {"message": "Too late"}}),
        json!({"custom_id": "g", "result": {"type": "errored", "error": {"type": "error", "error": {"message": "Busy"}}}}),
        json!({"custom_id": "h", "result": {"type": "expired"}}),
    ];
    let folder = Folder::with(&[("in", &lines.map(|line| line.to_string()).join("\n"))]);
    let accepted = [
        json!({"id": "a", "value": [1]}),
        json!({"id": "b", "value": [2]}),
        json!({"id": "c", "value": {"n": 3}}),
    ];
    assert_eq!(folder.run("jmend batch in --dead-letter dead").outcomes(), accepted);
    let dead = folder.rows("dead");
    assert_eq!(dead.len(), 5);
    for (letter, says) in dead.iter().zip(["length", "Quota", "Too late", "Busy", "expired"]) {
        assert!(letter["outcome"]["feedback"].as_str().unwrap().contains(says), "{letter}");
    }
}

#[test]
fn no_more_retries_run_at_once_than_allowed() {
    let folder = Folder::with(&[("in", &rows(30))]);
    let ran = folder.run("jmend batch in --retry-jobs 2 --retry-with 'echo + >> log; sleep 0.05; echo - >> log; echo 0'");
    assert!(ran.code == 0 && ids(&ran.outcomes()).into_iter().eq(0..30));
    let log = folder.read("log");
    let running = log.lines().scan(0, |running, sign| {
        *running += if sign == "+" { 1 } else { -1 };
        Some(*running)
    });
    assert!(log.lines().count() == 20 && running.max() <= Some(2));
}

#[test]
fn files_that_would_overwrite_each_other_are_refused() {
    let folder = Folder::with(&[("in", &rows(3))]);
    for flags in ["-o ./in", "-o out --dead-letter out", "--ledger in"] {
        assert!(folder.run(&format!("jmend batch in {flags}")).stderr.contains("the same file"));
    }
    assert_eq!(folder.run("jmend batch in --dead-letter out > out").code, 2);
    assert_eq!(folder.run("jmend batch in --dead-letter in --max-bytes 9").code, 6);
    assert_eq!(folder.read("in"), rows(3));
}

#[test]
fn the_summary_counts_the_rows_that_only_words_refuse() {
    let texts = ["Sure:\n[1]", "I counted twice.\n[2]", "[3]\nOr thereabouts.", "I counted.\n[4"];
    let rows =
        String::from_iter(texts.map(|text| format!("{}\n", json!({"id": text, "text": text}))));
    let folder = Folder::with(&[("in", &rows)]);
    let said = folder.run("jmend batch in --dead-letter dead").stderr;
    let count = "2 refused only for words beside the value (see --allow preamble,explanation)\n";
    assert!(said.ends_with(count), "{said}");
    assert_eq!(folder.run("jmend batch in --allow preamble,explanation").outcomes().len(), 3);
}
