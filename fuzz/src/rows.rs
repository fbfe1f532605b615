//! The readers of rows, through `jmend batch` and the scorer. An input is a format's name, a file,
//! and a run to score with that file as its key. For a workbook, the file is its sheet.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use jmend::score::Scorer;
use jmend_testkit::promises::is_strict;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::parts;
use crate::seeds::{self, Seeds, joined};

const FORMATS: [&str; 4] = ["jsonl", "json", "csv", "xlsx"];
const SHEET: &str = "xl/worksheets/sheet1.xml";
/// The exit statuses of a batch that has read all its rows.
const FINISHED: [u8; 2] = [0, 1];

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
/// The files in a small workbook.
static WORKBOOK: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let mut archive = ZipArchive::new(Cursor::new(seeds::read("cli/tests/cli/rows.xlsx"))).unwrap();
    let unpacked = |name: &str| {
        let mut bytes = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        (name.to_owned(), bytes)
    };
    ["_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels", SHEET].map(unpacked).into()
});

fn workbook_with(sheet: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in WORKBOOK.iter() {
        archive.start_file(name, stored).unwrap();
        archive.write_all(if name == SHEET { sheet } else { bytes }).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn check(input: &[u8]) {
    let [format, file, run] = parts(input);
    let format = FORMATS.into_iter().find(|name| name.as_bytes() == format).unwrap_or("csv");
    let file = if format == "xlsx" { &workbook_with(file) } else { file };
    check_batch(format, file);

    let scorer = Scorer::new();
    let key = match format {
        "xlsx" => scorer.key_in_workbook(file).unwrap_or_default(),
        _ => String::from_utf8_lossy(file).into_owned(),
    };
    if let Ok(scores) = scorer.score(&key, &[("run", &String::from_utf8_lossy(run))]) {
        assert!(is_strict(scores.to_json().as_bytes()));
        assert!(!scores.to_html().contains("<zzyzx"), "a cell became markup");
    }
}

/// A batch writes both its files whole, in lines of JSON, or it writes neither.
fn check_batch(format: &str, file: &[u8]) {
    let [rows, accepted, dead] = ["rows", "accepted", "dead"].map(|name| FOLDER.path().join(name));
    fs::write(&rows, file).unwrap();
    let words = ["jmend", "batch", "--quiet", "--format", format].map(Into::into);
    let files = [rows, "--output".into(), accepted.clone(), "--dead-letter".into(), dead.clone()];
    let status = jmend_cli::run(words.into_iter().chain(files.map(Into::into)));
    for path in [accepted, dead] {
        assert_eq!(path.exists(), FINISHED.contains(&status), "exit status {status}");
        let Ok(written) = fs::read_to_string(&path) else { continue };
        fs::remove_file(path).unwrap();
        for line in written.lines() {
            assert!(serde_json::from_str::<&serde_json::value::RawValue>(line).is_ok(), "{line}");
        }
    }
}

pub fn seeds() -> Seeds {
    let first_lines = |name| {
        let file = seeds::read(&format!("examples/{name}"));
        Vec::from_iter(file.split_inclusive(|&byte| byte == b'\n').take(4)).concat()
    };
    let [replies, key, run] =
        ["batch/replies.jsonl", "score/key.csv", "score/model.jsonl"].map(first_lines);
    let sheet = &WORKBOOK[WORKBOOK.len() - 1].1;
    let items = br#"{"id": 1, "total": 1.5, "due": "2026-03-04", "lines": [{"name": "<zzyzx>", "n": 2}, {"name": "b", "n": 1}]}"#;
    let answer = br#"{"id": 1, "value": {"total": "1,50", "due": "4 March 2026", "lines": [{"name": "B", "n": 1}]}}"#;
    let cells =
        br#"<row r="9"><c r="A9"><v>46000.5</v></c><c r="B9" t="b"><v>1</v></c></row></sheetData>"#;
    let typed =
        String::from_utf8_lossy(sheet).replace("</sheetData>", &String::from_utf8_lossy(cells));
    vec![
        joined(&[b"jsonl", &replies, &replies]),
        joined(&[b"jsonl", items, answer]),
        joined(&[
            b"json",
            br#"[{"id": 1, "text": "{a: 1}", "source": "1"}, {"id": "b", "text": "[2"}]"#,
        ]),
        joined(&[b"csv", &key, &run]),
        joined(&[
            b"csv",
            "\u{FEFF}Replies\r\n\r\nID;Text;Locale\r\n1;\"{\"\"a\"\": 1}\";de\r\n".as_bytes(),
            answer,
        ]),
        joined(&[b"csv", b"id,text,lines/1/name,lines/1/n\n1,[1],<zzyzx>,2\n", answer]),
        joined(&[b"xlsx", sheet, br#"{"id": "a", "value": {"text": "x"}}"#]),
        joined(&[b"xlsx", typed.as_bytes()]),
    ]
}
