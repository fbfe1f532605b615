//! `--config`.

use crate::{Folder, Ran};

const CALL: &str = r#"<function=edit>{"code": "a()\n// ... existing code ...\n"}</function>"#;

fn gate_call(config: &str, flags: &str) -> Ran {
    let folder = Folder::with(&[("jmend.toml", config), ("call.txt", CALL)]);
    folder.run(&format!("jmend calls call.txt {flags}"))
}

#[test]
fn a_file_holds_flags_and_is_read_only_when_named() {
    let config = "\u{FEFF}in-text = true\r\nallow = ['omitted-code@edit']\r\nupstream = 'http://127.0.0.1:1'\r\nretries = 2\r\n";
    assert_eq!(gate_call(config, "--config jmend.toml").code, 0);
    assert_eq!(gate_call(config, "--in-text").code, 5);
    assert_eq!(gate_call("in_text = true\nallow = 'omitted-code'", "--config=jmend.toml").code, 0);
}

#[test]
fn flags_win_and_lists_add_up() {
    let config = "in-text = true\nallow = ['omitted-code@edit']\nmax-bytes = 9";
    for (flags, code) in [
        ("", 6),
        ("--max-bytes 999", 0),
        ("--max-bytes 999 --allow missing-comma", 0),
        ("--max-bytes 999 --deny omitted-code", 5),
    ] {
        assert_eq!(
            gate_call(config, &format!("--config jmend.toml {flags}")).code,
            code,
            "{flags}"
        );
    }
    assert_eq!(
        gate_call(
            "deny = ['omitted-code']",
            "--config jmend.toml --in-text --allow omitted-code@edit"
        )
        .code,
        0
    );
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (config, fault) in [
        ("in-text = true\n\nalow = []", "line 3: \"alow\" is no flag"),
        ("\nallow = ['omited-code']", "line 2: allow: \"omited-code\" cannot be used: no rule"),
        ("in-text = 'yes'", "line 1: in-text takes true or false"),
        ("max-depth = -1", "line 1: max-depth"),
        ("\n[serve]\nretries = 1", "line 2: \"serve\" is no flag"),
        ("in-text = true\nallow = [", "line 2"),
    ] {
        gate_call(config, "--config jmend.toml").assert_fails(2, fault);
    }
}

#[test]
fn a_path_starts_beside_the_file() {
    let folder = Folder::with(&[("reply.txt", r#"{"n": "x"}"#)]);
    folder.run("mkdir etc");
    folder.write("etc/schema.json", r#"{"properties": {"n": {"type": "integer"}}}"#);
    folder.write("etc/gate.toml", "schema = 'schema.json'\nfor-execution = true");
    assert_eq!(folder.run("jmend --config etc/gate.toml reply.txt").code, 4);
}
