//! No file, row or process is lost or left behind.

use std::os::unix::fs::MetadataExt;

use crate::Folder;

const ROWS: &str = "{\"id\": 1, \"text\": \"[1]\"}\n{\"id\": 2, \"text\": \"[2\"}\n";

#[test]
fn a_batch_whose_ledger_fails_last_replaces_nothing() {
    let folder = Folder::with(&[("rows", ROWS), ("out", "old")]);
    let batch = "jmend batch rows -q -o out --dead-letter rows --ledger db";
    assert_eq!(folder.run("jmend batch /dev/null -q --ledger db").code, 0);
    let ledger = rusqlite::Connection::open(folder.0.path().join("db")).unwrap();
    let full = "CREATE TRIGGER full BEFORE UPDATE ON runs BEGIN SELECT raise(ABORT, 'full'); END";
    ledger.execute_batch(full).unwrap();
    assert_eq!(folder.run(batch).code, 2);
    assert_eq!(folder.read("out"), "old");
    assert_eq!(folder.read("rows"), ROWS);
    ledger.execute_batch("DROP TRIGGER full").unwrap();
    assert_eq!((folder.run(batch).code, &*folder.read("out")), (1, "{\"id\":1,\"value\":[1]}\n"));
}

#[test]
fn a_file_that_is_already_open_is_written_to() {
    let folder = Folder::with(&[("log", "old\n"), ("a", "[1,]\n")]);
    let script = "jmend a -o /dev/stdout >> log; jmend a -o /dev/fd/3 3>> log; jmend a -o /dev/stderr 2>> log";
    assert_eq!((folder.run(script).code, &*folder.read("log")), (0, "old\n[1]\n[1]\n[1]\n"));
}

#[test]
fn no_output_replaces_an_input() {
    let files = [("key", "id,a\n1,2\n"), ("rows", ROWS), ("schema", "{\"type\": \"array\"}")];
    let folder = Folder::with(&files);
    for command in [
        "score rows --key key --html key",
        "score rows --key key --html ./rows",
        "rows -o rows",
        "-o rows < rows",
        "rows --schema schema -o schema",
        "batch rows --schema schema --dead-letter schema",
        "batch -o rows < rows",
    ] {
        folder.run(&format!("jmend {command}")).assert_fails(2, "are the same file");
        assert!(files.iter().all(|(name, text)| folder.read(name) == *text), "{command}");
    }
}

#[test]
fn a_signal_stops_the_retries_and_leaves_a_ledger_that_resumes() {
    let model = "if [ -e ready ]; then echo '[2]'; else echo $$ > pid; exec sleep 60; fi";
    let folder = Folder::with(&[("rows", ROWS), ("model", model), ("prompt", "count")]);
    let batch = "jmend batch rows -q -o out --ledger db --prompt prompt --retry-with 'sh model'";
    let stop = "until [ -s pid ]; do sleep 0.05; done; kill $!; wait $!; echo $?";
    let left = "sleep 0.2; ls -A | grep -e jmend -e out; ps -o stat= -p $(cat pid) | grep -v Z";
    assert_eq!(folder.run(&format!("{batch} & {stop}; {left}")).stdout, "143\n");
    assert_eq!(folder.run(&format!("touch ready; {batch}")).code, 0);
    assert_eq!(folder.rows("out").len(), 2);
}

#[test]
fn children_in_the_background_and_many_jobs_fail_no_row() {
    let rows =
        String::from_iter((0..150).map(|id| format!("{{\"id\": {id}, \"text\": \"[2\"}}\n")));
    let folder = Folder::with(&[("rows", &rows), ("prompt", "count")]);
    let retry = "--prompt prompt --retry-jobs 1000 --retry-with 'sleep 5 & echo [2]'";
    let ran = folder.run(&format!("ulimit -n 96; jmend batch rows -q {retry}"));
    assert_eq!((ran.code, ran.outcomes().len()), (0, 150), "{}", ran.stderr);
    assert!(ran.stderr.contains("allow 16 retry jobs"), "{}", ran.stderr);
}

#[test]
fn in_place_says_what_it_could_not_keep() {
    let folder = Folder::with(&[("a", "Notes:\n{\n  \"t\": 30 // seconds\n}\n"), ("b", "[1]\n")]);
    let inode = || folder.0.path().join("b").metadata().unwrap().ino();
    let before = inode();
    let ran = folder.run("ln a twin; jmend --in-place --allow preamble,remark a b");
    let said = "jmend: a: its other hard links still hold the old text\n\
        jmend: a: removed preamble: Notes:\njmend: a: removed remark: // seconds\n";
    assert_eq!((ran.code, &*ran.stderr, inode()), (0, said, before));
}

#[test]
fn in_place_deletes_no_words_unless_their_rule_is_allowed() {
    let guide =
        "# Service\n\nCopy this:\n\n```json\n{\"workers\": 8}\n```\n\nAsk before you change it.\n";
    for (text, rules) in [
        (guide, "preamble,explanation"),
        ("// Licence: MIT\n{\n  \"workers\": 8 // never more\n}\n", "remark"),
        ("Here is the JSON:\n{\"workers\": 8}\n", "prose"),
        ("{\"workers\": 8 /* result */}\n", "comment"),
        ("<think>Eight, since nine failed.</think>{\"workers\": 8}\n", "reasoning"),
    ] {
        for all in ["", "--all"] {
            let folder = Folder::with(&[("file", text)]);
            let ran = folder.run(&format!("jmend --in-place {all} file"));
            assert_eq!((ran.code, &*folder.read("file")), (5, text), "{all}");
            assert!(
                ran.stderr.contains(&format!("--allow {rules} deletes them")),
                "{}",
                ran.stderr
            );
            let ran = folder.run(&format!("jmend --in-place {all} --compact --allow {rules} file"));
            assert_eq!((ran.code, folder.read("file").trim()), (0, r#"{"workers":8}"#), "{text}");
        }
    }
    let folder = Folder::with(&[("file", "```json\n{'workers': 8,}\n```")]);
    assert_eq!(folder.run("jmend --in-place file").code, 0);
}

#[test]
fn each_of_several_files_that_fails_is_named() {
    let folder = Folder::with(&[("good", "[1]"), ("loose", "[1,]"), ("cut", "[1")]);
    let checked = folder.run("jmend --check -- loose good cut");
    let named = Vec::from_iter(checked.stderr.lines().map(|line| line.split(": ").nth(1).unwrap()));
    assert_eq!((checked.code, named), (1, vec!["loose", "cut"]));
    let fixed = folder.run("jmend --in-place cut absent loose");
    assert_eq!((fixed.code, &*folder.read("loose"), &*folder.read("cut")), (2, "[1]", "[1"));
    assert_eq!(folder.run("jmend good loose").code, 2);
}

#[test]
fn a_response_on_one_line_is_answered_on_one() {
    let folder = Folder::with(&[("rows", r#"{"message": {"content": "[\n1\n]"}, "done": true}"#)]);
    assert_eq!(folder.run("jmend --lines --from auto rows").result(), (0, "[1]\n"));
}

#[test]
fn a_schema_reads_only_regular_files_and_quotes_none() {
    let referring = |name: &str| format!(r#"{{"$ref": "{name}"}}"#);
    let folder = Folder::with(&[
        ("zero", &referring("/dev/zero")),
        ("leak", &referring("secret")),
        ("secret", r#"{"type": "hunter2"}"#),
        ("local", &referring("list")),
        ("list", r#"{"type": "array"}"#),
        ("value", "[]"),
    ]);
    assert_eq!(folder.run("jmend value --schema local").code, 0);
    let piped = r#"echo "{\"\$ref\": \"file://$PWD/list\"}" | jmend value --schema /dev/stdin"#;
    for (script, cause) in [
        ("jmend value --schema zero", "not a regular file"),
        ("jmend value --schema leak", "cannot use the schema"),
        (piped, "not read from a file"),
    ] {
        let ran = folder.run(script);
        ran.assert_fails(2, cause);
        assert!(!ran.stderr.contains("hunter2"), "{}", ran.stderr);
    }
}

#[test]
fn tag_characters_are_shown_escaped() {
    let reply = "{\"a\u{E0041}\": \"x\u{E0042}\"}";
    let row = serde_json::json!({"id": "\u{E0043}", "text": reply}).to_string();
    let folder =
        Folder::with(&[("reply", reply), ("rows", &row), ("key", "id,a\u{E0041}\n\u{E0043},y\n")]);
    for command in [
        "reply --for-execution --report",
        "reply --for-execution --json",
        "batch rows --ledger db",
        "ledger db",
        "ledger db --json",
        "score rows --key key",
    ] {
        let shown = folder.run(&format!("jmend {command} 2>&1")).stdout;
        let is_escaped = shown.contains("\\u{e004") || shown.contains("\\udb40\\udc4");
        assert!(is_escaped && !shown.contains(|mark| mark >= '\u{E0000}'), "{command}: {shown}");
    }
}

#[test]
fn an_input_with_no_lines_replaces_no_output() {
    let folder = Folder::with(&[("empty", ""), ("out", "old")]);
    assert_eq!(folder.run("jmend --lines empty -o out").code, 3);
    assert_eq!(folder.read("out"), "old");
}
