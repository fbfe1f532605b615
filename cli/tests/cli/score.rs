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
