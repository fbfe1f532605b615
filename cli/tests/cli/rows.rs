//! `jmend batch` on rows as people have them.

use serde_json::json;

use crate::Folder;

const LINES: &str =
    "{\"id\": \"a\", \"text\": \"{n: 1}\"}\n{\"id\": \"b\", \"text\": \"[2, 3]\"}\n";
const ACCEPTED: &str = "{\"id\":\"a\",\"value\":{\"n\":1}}\n{\"id\":\"b\",\"value\":[2,3]}\n";

#[test]
fn each_format_gives_the_same_rows() {
    let folder = Folder::with(&[
        ("lines.json", LINES),
        (
            "array.json",
            "\u{FEFF}[\n{\"id\": \"a\", \"text\": \"{n: 1}\"},\n{\"id\": \"b\",\n\"text\": \"[2, 3]\"}]",
        ),
        ("plain.csv", "id,text\na,{n: 1}\nb,\"[2, 3]\"\n"),
        ("saved.CSV", "\u{FEFF}Replies, March\r\n\r\nID;Text\r\na;{n: 1}\r\n;\r\nb;\"[2,\r\n3]\""),
    ]);
    folder.run("gzip -k plain.csv array.json; gzip < lines.json > lines.jsonl.gz");
    folder.run("mkdir each; echo '{n: 1}' > each/a; echo '[2, 3]' > each/b; echo x > each/.hidden");
    let inputs =
        "lines.json array.json plain.csv saved.CSV plain.csv.gz array.json.gz lines.jsonl.gz each";
    for input in inputs.split(' ').chain(["--format csv < plain.csv"]) {
        assert_eq!(folder.run(&format!("jmend batch {input}")).result(), (0, ACCEPTED), "{input}");
    }
}

#[test]
fn a_file_in_no_usable_format_leaves_the_old_output() {
    let folder = Folder::with(&[
        ("table.txt", "id,text\na,1\n"),
        ("cut.json", "[{\"id\": 1, \"text\": \"1\"}, {\"id\""),
        ("open.csv", "id,text\na,1\nb,\"[2\nc,3\n"),
        ("other.csv", "id,reply\na,1\n"),
        ("fake.jsonl.gz", LINES),
        ("out", "old"),
    ]);
    for input in ["table.txt", "cut.json", "open.csv", "other.csv", "fake.jsonl.gz"] {
        let ran = folder.run(&format!("jmend batch {input} -o out --dead-letter dead"));
        assert_eq!((ran.code, ran.stderr.lines().count()), (2, 1), "{input}: {}", ran.stderr);
        assert!(ran.stderr.contains(input) && folder.read("out") == "old", "{input}");
    }
}

#[test]
fn fields_may_be_pointers_and_may_be_kept() {
    let row =
        json!({"meta": {"n": 7}, "out": ["{total: 5}"], "doc": {"body": "Total 5"}, "tag": "x"});
    let folder = Folder::with(&[("in", &row.to_string())]);
    let ran =
        folder.run("jmend batch in --id /meta/n --text /out/0 --source-field /doc/body --keep tag");
    assert_eq!(ran.outcomes(), [json!({"id": 7, "value": {"total": 5}, "tag": "x"})]);
    assert_eq!(folder.run("jmend batch in --id /meta/n --text /out/0 --source-field tag").code, 1);
}

#[test]
fn from_heeds_how_each_response_ended() {
    let row = |id, reason| {
        let choice = json!({"index": 0, "message": {"content": "[1]"}, "finish_reason": reason});
        json!({"id": id, "text": json!({"choices": [choice]}).to_string()})
    };
    let folder = Folder::with(&[("in", &format!("{}\n{}", row(1, "stop"), row(2, "length")))]);
    assert_eq!(
        folder.run("jmend batch in --from auto").result(),
        (1, "{\"id\":1,\"value\":[1]}\n")
    );
}

#[test]
fn another_encoding_is_named_and_never_guessed() {
    let folder = Folder::with(&[]);
    folder.run(r#"printf 'id,text\n1,"[""K\366ln""]"\n' > in.csv"#);
    let ran = folder.run("jmend batch in.csv");
    assert!(ran.code == 2 && ran.stderr.contains("--encoding"), "{}", ran.stderr);
    let ran = folder.run("jmend batch in.csv --encoding windows-1252");
    assert_eq!(ran.outcomes()[0]["value"], json!(["Köln"]));
    assert_eq!(folder.run("jmend batch in.csv --encoding euc-kr").code, 2);
}

#[test]
fn a_row_has_its_own_locale_and_a_right_value_is_not_retried() {
    let row = |id, locale: Option<&str>| json!({"id": id, "text": "[3700]", "source": "3.700", "locale": locale});
    let rows = format!("{}\n{}\n{}", row(1, None), row(2, Some("en-US")), row(3, Some("german")));
    let folder = Folder::with(&[("in", &rows)]);
    let ran = folder
        .run("jmend batch in --locale de --dead-letter dead --retry-with 'echo >> asked; echo no'");
    assert_eq!(ran.result(), (1, "{\"id\":1,\"value\":[3700]}\n"));
    assert_eq!((folder.rows("dead").len(), &*folder.read("asked")), (2, "\n"));
}

#[test]
fn a_row_with_no_source_is_counted_and_costs_no_call() {
    let rows = "{\"id\": 1, \"text\": \"{n: 5}\", \"source\": \"Total 5\"}\n{\"id\": 2, \"text\": \"{n: 5}\", \"source\": null}";
    let folder =
        Folder::with(&[("in", rows), ("checks", "[[check]]\npath = '/n'\nnear = ['total']")]);
    assert!(folder.run("jmend batch in").stderr.ends_with("; 1 had no source\n"));
    let ran = folder
        .run("jmend batch in --checks checks --dead-letter dead --retry-with 'echo >> asked'");
    assert_eq!((ran.outcomes().len(), &*folder.read("asked")), (1, ""));
    assert!(folder.rows("dead")[0]["outcome"]["error"].as_str().unwrap().contains("source"));
}

#[test]
fn a_source_field_that_no_row_has_is_an_error() {
    let folder = Folder::with(&[("in.csv", "id,text,ocr\n1,[5],Total 5\n"), ("out", "old")]);
    let ran = folder.run("jmend batch in.csv --source-field orc -o out --quiet");
    assert_eq!((ran.code, &*folder.read("out")), (2, "old"));
    assert!(ran.stderr.contains("\"orc\""), "{}", ran.stderr);
}

#[test]
fn a_dead_letter_has_its_line_whatever_ends_the_lines() {
    for end in ["\n", "\r\n"] {
        let folder = Folder::with(&[("in.csv", &["id,text", "1,[1]", "2,nope", ""].join(end))]);
        folder.run("jmend batch in.csv --dead-letter dead");
        assert_eq!(folder.rows("dead")[0]["line"], 3);
    }
}

#[test]
fn a_row_of_a_sheet_has_its_own_line_number() {
    for end in ["\n", "\r\n", "\r"] {
        let sheet = ["Replies", "", "id,text", "a,[1]", "", "", "b,[2", ""].join(end);
        let ran = Folder::with(&[("rows.csv", &sheet)]).run("jmend batch rows.csv");
        assert!(ran.stderr.contains(r#""line":7,"#), "{end:?}: {}", ran.stderr);
    }
}

#[test]
fn a_workbook_is_a_batch_too() {
    let workbook = crate::root().join("cli/tests/cli/rows.xlsx");
    let ran = Folder::with(&[]).run(&format!("jmend batch '{}'", workbook.display()));
    assert_eq!(ran.result(), (1, ACCEPTED));
    assert!(ran.stderr.contains(r#""id":"c","text":"[4","line":7,"#), "{}", ran.stderr);
}

#[test]
fn a_row_that_has_lost_its_source_is_a_dead_letter() {
    let rows =
        [json!({"source": "Total 5"}), json!({"source": " "}), json!({"source": null}), json!({})];
    let row = |(id, mut row): (usize, serde_json::Value)| {
        row["id"] = id.into();
        row["text"] = "[5]".into();
        format!("{row}\n")
    };
    let folder =
        Folder::with(&[("rows", &String::from_iter(rows.into_iter().enumerate().map(row)))]);
    let ids = |flags| {
        let accepted = folder.run(&format!("jmend batch rows {flags}")).outcomes();
        Vec::from_iter(accepted.iter().map(|row| row["id"].clone()))
    };
    assert_eq!(ids(""), [0, 3]);
    assert_eq!(ids("--source-field source"), [0]);
}

#[test]
fn a_pass_over_dead_letters_adds_to_the_output() {
    let folder = Folder::with(&[(
        "rows",
        "{\"id\":1,\"text\":\"{a: 1}\"}\n{\"id\":2,\"text\":\"{a: 2\"}\n",
    )]);
    let both = "{\"id\":1,\"value\":{\"a\":1}}\n{\"id\":2,\"value\":{\"a\":2}}\n";
    folder.run("jmend batch rows -o ok --dead-letter dead; cp dead again");
    for input in ["dead", "again", "dead"] {
        let script =
            format!("jmend batch {input} -o ok --dead-letter dead --allow cut-off && cat ok");
        assert_eq!(folder.run(&script).result(), (0, both), "{input}");
    }
    assert_eq!(folder.run("head -1 rows | jmend batch -o ok && wc -l < ok").stdout.trim(), "1");
}

#[test]
fn a_row_far_past_the_limit_stops_a_sheet_or_an_array() {
    let long = "a".repeat(9 << 20);
    let sheet = format!("id,text\n1,\"{long}");
    let array = format!("[{{\"text\": \"{long}");
    let folder = Folder::with(&[("rows.csv", &sheet), ("rows.json", &array)]);
    for input in ["rows.csv", "rows.json"] {
        let ran = folder.run(&format!("jmend batch {input} --max-bytes 1000"));
        assert!(ran.code == 6 && ran.stderr.contains("--max-bytes"), "{}", ran.stderr);
    }
}

#[test]
fn a_blank_line_stays_in_a_file_that_is_mended() {
    let folder = Folder::with(&[("rows", "{\"a\": 1}\n\n{a: 2,}\n\n")]);
    let ran = folder.run("jmend --lines --in-place rows && cat rows");
    assert_eq!(ran.result(), (0, "{\"a\": 1}\n\n{\"a\": 2}\n\n"));
}
