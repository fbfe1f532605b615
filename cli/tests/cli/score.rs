//! `jmend score`.

use crate::Folder;

#[test]
fn the_accepted_rows_of_a_batch_are_scored_as_they_are() {
    let replies = "{\"doc\": 1, \"text\": \"{n: 1}\"}\n{\"doc\": 2, \"text\": \"{n: 2\"}";
    let folder = Folder::with(&[("replies", replies), ("key", "Doc;N\n1;1\n2;2\n")]);
    let score = |flags: &str| {
        folder.run(&format!(
            "jmend batch replies --id doc | jmend score --key key --id doc - {flags}"
        ))
    };
    let ran = score("--json --html page");
    assert_eq!(
        (ran.code, ran.outcomes()[0]["runs"][0]["fields"]["n"]["failed"].as_u64()),
        (1, Some(1))
    );
    assert!(folder.read("page").contains("The bar is missed"));
    assert_eq!(
        ["1/2", "0.5", "50%", "0.51", "19"].map(|bar| score(&format!("--bar {bar}")).code),
        [0, 0, 0, 1, 2]
    );
}

#[test]
fn the_table_shows_no_control_character() {
    let folder = Folder::with(&[
        ("key", "id,a\u{1b}[2J\n1\u{7},x\n"),
        ("run", "{\"id\": \"1\\u0007\", \"value\": {\"a\\u001b[2J\": \"\u{9b}\"}}"),
    ]);
    let ran = folder.run("jmend score --key key run");
    assert!(
        ran.stdout.contains("wrong") && !ran.stdout.contains(['\u{1b}', '\u{7}', '\u{9b}']),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_key_may_be_a_workbook_or_in_another_encoding() {
    let run = r#"{"id": 1, "value": {"vendor": "Müller, \"Nord\"", "due": "2026-03-04", "total": 1200.5, "paid": true}}
{"id": 2, "value": {"vendor": "Lee", "due": null, "total": 95.76, "paid": false}}"#;
    let folder = Folder::with(&[("run", run)]);
    std::fs::write(folder.0.path().join("key.xlsx"), include_bytes!("key.xlsx")).unwrap();
    let ran = folder.run("jmend score --key key.xlsx run");
    assert!(ran.code == 0 && ran.stdout.contains("4 of 4 fields"), "{}{}", ran.stdout, ran.stderr);

    folder.run(
        r#"printf 'id;vendor\n1;"M\374ller, ""Nord""' > key.csv; printf '"\n2;Lee' >> key.csv"#,
    );
    assert!(folder.run("jmend score --key key.csv run").stderr.contains("--encoding"));
    assert_eq!(folder.run("jmend score --key key.csv run --encoding latin1").code, 0);
}

#[test]
fn the_silent_wrong_rate_uses_each_rows_source() {
    let row = |id, source| {
        format!("{{\"id\": {id}, \"text\": \"{{n: 9}}\", \"source\": \"{source}\"}}\n")
    };
    let run = row(1, "Total 5") + &row(2, "Total 5. Page 9.");
    let checks = "[[check]]\npath = '/n'\nnear = ['total']";
    let folder = Folder::with(&[("key", "id,n\n1,5\n2,5"), ("run", &run), ("checks", checks)]);
    let wrong = |flags| {
        let scores = folder.run(&format!("jmend score --key key run --json {flags}")).outcomes();
        scores[0]["runs"][0]["silent_wrong"]["wrong"].as_u64()
    };
    assert_eq!(["", "--checks checks"].map(wrong), [Some(1), Some(0)]);
}
