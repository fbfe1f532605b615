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
        let gated = folder().run(&format!("jmend cut --for-execution --retry-with {flags}"));
        assert!(gated.result() == (5, "") && gated.stderr.contains(says), "{}", gated.stderr);
        let plain = folder().run(&format!("jmend cut --retry-with {flags}"));
        assert!(plain.code == 0 && plain.stdout.ends_with("buil\"}"));
    }
}

#[test]
fn a_large_prompt_does_not_block_a_command_that_echoes_or_ignores_it() {
    let folder = Folder::with(&[("cut", &format!("{{\"a\": \"{}", "x".repeat(1 << 20)))]);
    assert_eq!(folder.run("jmend cut --for-execution --retry-with cat").code, 5);
    assert_eq!(
        folder.run("jmend cut --for-execution --retry-with 'printf [1]'").result(),
        (0, "[1]")
    );
}
