//! `--retry-with` on the main command.

use crate::Folder;

fn folder() -> Folder {
    Folder::with(&[("cut", r#"{"run": "$(touch hacked); rm -r buil"#), ("prompt", "Tidy up.")])
}

#[test]
fn the_prompt_goes_to_standard_input_and_nowhere_else() {
    let folder = folder();
    let ran = folder.run(r#"jmend cut --for-execution --json --prompt prompt --retry-with 'cat > seen; echo "{a: $#}"'"#);
    let outcome = &ran.outcomes()[0];
    assert_eq!((ran.code, outcome["value"].to_string()), (0, r#"{"a":0}"#.to_owned()));
    assert_eq!(outcome["attempts"][0]["records"][0]["name"], "cut-off");
    assert!(
        folder.read("seen").starts_with("Tidy up.")
            && folder.read("seen").contains("$(touch hacked)")
    );
    assert_eq!(folder.run("ls").stdout, "cut\nprompt\nseen\n");
}

#[test]
fn a_failing_command_is_reported_and_the_first_reply_is_kept() {
    for (flags, says) in [
        ("'echo {}; echo no key >&2; exit 7'", "exit status: 7: no key"),
        ("no-such-client", "not found"),
        ("'sleep 600; echo {}' --retry-timeout 0.1", "--retry-timeout"),
        ("yes --max-bytes 1000", "--max-bytes"),
    ] {
        let gated = folder()
            .run(&format!("jmend cut --prompt prompt --for-execution --retry-with {flags}"));
        gated.assert_fails(5, says);
        let plain = folder().run(&format!("jmend cut --prompt prompt --retry-with {flags}"));
        assert!(plain.code == 0 && plain.stdout.ends_with("buil\"}"));
    }
}

#[test]
fn a_large_prompt_does_not_block_a_command_that_echoes_or_ignores_it() {
    let folder = Folder::with(&[("cut", &format!("{{\"a\": \"{}", "x".repeat(1 << 20)))]);
    assert_eq!(folder.run("jmend cut --for-execution --prompt cut --retry-with cat").code, 5);
    assert_eq!(
        folder.run("jmend cut --for-execution --prompt cut --retry-with 'printf [1]'").result(),
        (0, "[1]")
    );
}

#[test]
fn with_no_task_a_reply_that_lacks_something_is_not_sent_back() {
    let schema = r#"{"required": ["amount"], "properties": {"amount": {"type": "number"}}}"#;
    let folder = Folder::with(&[("schema", schema), ("prompt", "Read the bill.")]);
    let retry =
        r#"--for-execution --schema schema --retry-with 'cat > seen; echo {\"amount\": 100}'"#;
    for (reply, code) in [
        (r#"{"amount": 10"#, 5),
        ("No invoice was found in this document.", 3),
        (r#"{"vendor": "Acme"}"#, 4),
        (r#"{"amount": 1, "lines": [1, 2, ...]}"#, 5),
    ] {
        folder.write("reply", reply);
        let blind = folder.run(&format!("rm -f seen; jmend reply {retry}"));
        assert!(blind.result() == (code, "") && blind.stderr.contains("--prompt"), "{reply}");
        assert_eq!(folder.run("test -e seen").code, 1, "{reply}");
        assert_eq!(folder.run(&format!("jmend reply --prompt prompt {retry}")).code, 0, "{reply}");
        assert!(folder.read("seen").contains(r#""required":["amount"]"#), "{reply}");
    }
    folder.write("reply", r#"{"amount": 1,00}"#);
    assert_eq!(folder.run(&format!("jmend reply {retry}")).code, 0);

    folder.write("rows", r#"{"id": 1, "text": "{\"amount\": 10"}"#);
    let batch = folder.run("jmend batch rows --retry-with 'echo {}'");
    batch.assert_fails(1, "1 row got no new reply");
}

#[test]
fn under_from_a_reply_that_is_no_response_is_a_failed_attempt() {
    let first = r#"{"type":"message","content":[{"type":"text","text":"{\"n\": 1"}],"stop_reason":"max_tokens"}"#;
    let other = r#"{"choices":[{"message":{"content":"{\"n\": 12}"},"finish_reason":"stop"}]}"#;
    let folder = Folder::with(&[("first", first), ("prompt", "Count.")]);
    for body in [r#"{"detail": "Internal Server Error"}"#, other] {
        folder.write("body", body);
        let ran = folder.run(
            "jmend first --from anthropic --for-execution --prompt prompt --retry-with 'cat body'",
        );
        assert!(
            ran.result() == (5, "") && ran.stderr.contains("not a provider's response"),
            "{body}"
        );
    }
}
