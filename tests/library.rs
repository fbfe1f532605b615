//! The library as a caller uses it.

use std::io::{self, Read};

use jmend::__private::{Formatter, Slice};
use jmend::{ErrorKind, Options, Stream, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Deserialize, PartialEq)]
struct Call<'a> {
    run: &'a str,
    serial: u128,
}

#[test]
fn a_gated_value_deserializes_with_all_its_digits() {
    let passed =
        jmend::gate("```\n{run: 'ls', serial: 340282366920938463463374607431768211455}\n```")
            .unwrap();
    assert_eq!(passed.deserialize::<Call>().unwrap(), Call { run: "ls", serial: u128::MAX });
    assert_eq!(passed.deserialize::<Vec<u8>>().unwrap_err().kind(), ErrorKind::Deserialize);
}

#[test]
fn a_refusal_has_reasons_and_feedback_but_no_value() {
    let error = jmend::gate(r#"{"run": "rm -r build/cache"#).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    assert!(error.feedback().unwrap().contains("cut off"));
    assert_eq!(error.report().unwrap().verdict, Verdict::Review);
    assert!(!format!("{error} {error:?} {}", error.report().unwrap().to_json()).contains("rm -r"));
    let _: Box<dyn std::error::Error + Send + Sync> = error.into();
}

#[test]
fn the_report_has_the_fields_of_the_contract() {
    let report = jmend::repair(r#"{"items": [{"id": 1}, {"id": 2"#).unwrap().report();
    let record = json!({
        "code": "R030", "name": "cut-off", "exactness": "lossy", "stage": "syntax", "start": 30, "end": 30, "line": 1, "column": 31,
        "path": "/items/1", "replacement": "}]}", "message": jmend::Rule::CutOff.message(),
    });
    let expected = json!({
        "verdict": "review", "value": {"items": [{"id": 1}, {"id": 2}]}, "complete": false, "records": [record], "omitted": 0,
        "findings": [], "objections": [record], "feedback": report.feedback, "resume": {"path": "/items", "count": 1, "last": {"id": 1}},
    });
    assert_eq!(serde_json::from_str::<Value>(&report.to_json()).unwrap(), expected);
}

#[test]
fn the_verdict_sees_records_that_the_report_omits() {
    let text = format!("[{}NaN]", "None, ".repeat(1500));
    let outcome = jmend::repair(&text).unwrap();
    let report = outcome.report();
    assert_eq!(
        (outcome.records().count(), report.records.len(), report.omitted),
        (1501, 1000, 501)
    );
    assert_eq!((report.verdict, &*report.objections[0].path), (Verdict::Review, "/1500"));
}

#[test]
fn a_huge_key_is_not_repeated_for_every_record() {
    let text = format!("{{\"a\": {{\"{}\": [{}1]}}}}", "k".repeat(100_000), "None, ".repeat(1000));
    assert!(
        jmend::repair(&text).unwrap().report().records.iter().all(|record| record.path == "/a")
    );
}

#[test]
fn each_of_several_values_has_its_own_verdict_and_position() {
    let outcomes =
        Options::new().repair_all("{a: 1}\n[1, 2],[3]\nAnd é {\"b\": NaN} or\n{\"c\": [").unwrap();
    let summary: Vec<_> =
        outcomes.iter().map(|outcome| (outcome.json(), outcome.verdict().is_accepted())).collect();
    assert_eq!(
        summary,
        [
            ("{\"a\": 1}", true),
            ("[1, 2]", true),
            ("[3]", false),
            ("{\"b\": null}", false),
            ("{\"c\": []}", false)
        ]
    );
    let record = &outcomes[3].report().records[1];
    assert_eq!((record.line, record.column, &*record.path), (3, 13, "/b"));
}

#[test]
fn limits_fail_a_stream_for_good() {
    assert_eq!(Options::new().max_bytes(3).repair("[1] ").unwrap_err().kind(), ErrorKind::TooLarge);
    let mut stream = Stream::new(Options::new());
    assert_eq!(stream.feed(&"[".repeat(2 << 20)).unwrap_err().kind(), ErrorKind::TooDeep);
    assert_eq!(stream.feed("]").unwrap_err().kind(), ErrorKind::TooDeep);
    assert_eq!(stream.finish().unwrap_err().kind(), ErrorKind::TooDeep);
}

#[test]
fn a_failed_read_is_not_taken_for_the_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let mut output = Vec::new();
    let error =
        Stream::new(Options::new()).pipe(b"[1, 2".chain(Broken), &mut output, |_| {}).unwrap_err();
    assert_eq!((io::Error::from(error).kind(), output.len()), (io::ErrorKind::ConnectionReset, 0));
}

#[test]
fn formatting_does_not_depend_on_the_pieces() {
    let json = r#" {"a" : [ ], "b\\":{"c\" ":[1.50 ,{ }]}, "é": "x, y: [z]"} "#;
    let expected = "{\n \"a\": [],\n \"b\\\\\": {\n  \"c\\\" \": [\n   1.50,\n   {}\n  ]\n },\n \"é\": \"x, y: [z]\"\n}";
    for (split, _) in json.char_indices() {
        let mut formatter = Formatter::indented(1);
        assert_eq!(
            formatter.format(json.part(..split)) + &formatter.format(json.part(split..)),
            expected
        );
    }
}
