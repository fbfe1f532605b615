//! The checks file.

use jmend::{Checks, Options, Schema, Source};

use crate::objections;

const SOURCE: &str = "Flight LH441 leaves from gate 12. It is delayed by approx. 95\nminutes because of fog.\nPassenger: Zoë STRAUSS";

fn with(check: &str, source: Option<&str>) -> Options {
    let options = Options::new().checks(Checks::new(&format!("[[check]]\n{check}"), None).unwrap());
    source.map(Source::new).into_iter().fold(options, Options::source)
}

#[test]
fn each_check_passes_the_right_value_and_names_the_wrong_one() {
    let two_flights = format!("{SOURCE} Rebooked on LH443.");
    #[rustfmt::skip]
    let cases = [
        ("path = '/p'\ngrounded = true", Some(SOURCE), r#"{"p": "Zoe Strauß"}"#, r#"{"p": "Zo Strauss"}"#, "not-in-source /p"),
        ("path = '/p'\ngrounded = true", Some("旅客：王小明"), r#"{"p": ["王小明", null]}"#, r#"{"p": ["王大明"]}"#, "not-in-source /p/0"),
        ("path = '/*/hours'\ngrounded = false", Some(SOURCE), r#"[{"hours": 1.58}]"#, r#"[{"days": 1.58}]"#, "not-in-source /0/days"),
        ("path = '/n'\nnear = ['Delayed', 'delay of']", Some(SOURCE), r#"{"n": 95}"#, r#"{"n": 12}"#, "not-near /n"),
        ("path = '/c'\ncues = { weather = ['storm', 'fog'], crew = ['crew'] }", Some(SOURCE), r#"{"c": "weather"}"#, r#"{"c": "crew"}"#, "missing-cue /c"),
        ("path = '/c'\ncues = { EUR = ['€'], USD = ['$'] }", Some("Total: €5"), r#"{"c": "EUR"}"#, r#"{"c": "USD"}"#, "missing-cue /c"),
        ("path = '/*'\ncues = { true = ['refund'], false = ['refund'] }", Some("I don't want a refund"), "[false]", "[true]", "missing-cue /0"),
        ("path = '/*'\ncues = { true = ['refund'], false = ['refund'] }", Some("I want a refund."), "[true]", "[false]", "missing-cue /0"),
        ("path = '/n'\nnear = ['tax']", Some("Tax ... 4\nTotal ... 9"), r#"{"n": 4}"#, r#"{"n": 9}"#, "not-near /n"),
        ("path = '/n'\nrequired_if = ['delayed']", Some(SOURCE), r#"{"n": 95}"#, r#"{"n": null}"#, "missed-value /n"),
        ("path = '/b'\ncues = { true = ['cancelled'] }", Some(SOURCE), r#"{"b": false}"#, r#"{"b": true}"#, "missing-cue /b"),
        ("path = '/f'\nonly_one = '[A-Z]{2}\\d{2,4}'", Some(&*two_flights), r#"{"f": null}"#, r#"{"f": "LH441"}"#, "several-matches /f"),
        ("path = '/*/due'\nwithin_days = 30\nof = '/*/on'", None, r#"[{"on": "2020-01-01"}, {"on": "2026-01-01", "due": "2026-01-31T09:00:00Z"}]"#, r#"[{"on": "2026-01-01", "due": "2026-02-01"}]"#, "date-out-of-range /0/due"),
        ("path = '/d'\nwithin_days = 1\nof = 2026-03-01", None, r#"{"d": "28 Feb 2026"}"#, r#"{"d": "soon"}"#, "date-out-of-range /d"),
        ("path = '/d'\nwithin_days = 36500\nof = 'today'", None, r#"{"d": "2030-01-01"}"#, r#"{"d": "1850-01-01"}"#, "date-out-of-range /d"),
        ("path = '/t'\nsum_of = ['/l/*/a', '/tax']", None, r#"{"l": [{"a": 0.1}, {"a": "0.20"}], "tax": null, "t": 0.3}"#, r#"{"l": [{"a": 0.1}], "tax": 0.2, "t": 0.30000000000000004}"#, "wrong-sum /t"),
        ("path = '/s'\ncues = { paid = ['paid'], open = ['due'] }", Some("Not paid, and due now."), r#"{"s": "open"}"#, r#"{"s": "paid"}"#, "missing-cue /s"),
        ("path = '/n'\nnear = ['total']", Some("NET\n4\n\nTOTAL\n9"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("| Net | Total |\n|---|---|\n| 4 | 9 |"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("Net is 4. Total incl. VAT Rs. 9"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("Net    Total\n4.00   9.00"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("Item;Qty;Total\nLamp;4;7\nDesk;1;9"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("Tax: 4    Total:  9    Page:  4"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/n'\nnear = ['total']", Some("Sub-total: 4\nTotal: 9"), r#"{"n": 9}"#, r#"{"n": 4}"#, "not-near /n"),
        ("path = '/b'\ncues = { true = ['paid'] }", Some("Paid: no\nSent: yes"), r#"{"b": false}"#, r#"{"b": true}"#, "missing-cue /b"),
        ("path = '/b'\ncues = { true = ['paid'] }", Some("To be paid by May. Partially paid.\nPaid: $0.00\nAmount paid   0.00"), r#"{"b": false}"#, r#"{"b": true}"#, "missing-cue /b"),
        ("path = '/b'\ncues = { true = ['refunded'], false = ['refunded'] }", Some("I want to be refunded."), r#"{"b": true}"#, r#"{"b": false}"#, "missing-cue /b"),
        ("path = '/t'\nsum_of = ['/net', '-/off']", None, r#"{"net": 9, "off": 2, "t": 7}"#, r#"{"net": 9, "off": 2, "t": 11}"#, "wrong-sum /t"),
        ("path = '/totl'\nsum_of = ['/net']", None, r#"{"net": 1, "tax": 2}"#, r#"{"net": 1, "total": 2}"#, "misspelt-path"),
        ("path = '/t'\nsum_of = ['/net', '/shiping']", None, r#"{"net": 1, "t": 1}"#, r#"{"net": 1, "shipping": 2, "t": 1}"#, "misspelt-path"),
        ("path = '/t'\nsum_of = ['/l/*']\ntolerance = 0.01", None, r#"{"l": [1.1, 2.2], "t": 3.31}"#, r#"{"l": [1.1, 2.2], "t": 3.32}"#, "wrong-sum /t"),
        ("path = '/t'\nsum_of = ['/l/*/a']", None, r#"{"l": [{"a": 1}, {"a": null}], "t": 1}"#, r#"{"l": [{"a": 1}, {"b": 2}], "t": 1}"#, "missing-term /t"),
        ("path = '/*/t'\nproduct_of = ['/*/n', '/*/p']", None, r#"[{"n": 3, "p": 0.1, "t": 0.3}]"#, r#"[{"n": 1, "p": 2, "t": 2}, {"n": 3, "p": 2, "t": 5}]"#, "wrong-product /1/t"),
        ("path = '/l'\nunique_by = '/id'", None, r#"{"l": [{"id": 1}, {"id": "1"}, {}, {}]}"#, r#"{"l": [{"id": 1}, {"id": 1.0}]}"#, "repeated-item /l/1/id"),
        ("path = '/p'\ngrounded = true", None, "{}", r#"{"p": "x"}"#, "not-in-source /p"),
    ];
    for (check, source, right, wrong, objection) in cases {
        assert_eq!(objections(&with(check, source), right), [""; 0], "{check}");
        assert_eq!(objections(&with(check, source), wrong), [objection], "{check}");
    }
}

#[test]
fn a_check_that_only_warns_gives_a_notice() {
    let options = with("path = '/t'\nsum_of = ['/a']\nwarn = true", None);
    let report = options.gate(r#"{"a": 1, "t": 2}"#).unwrap().report();
    assert_eq!(
        Vec::from_iter(report.notices.iter().map(|notice| notice.rule.name())),
        ["wrong-sum"]
    );
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let schema = r#"{"properties": {"total": {"type": "number"}, "any": {}, "lines": {"items": {"properties": {"id": {}}}}}}"#;
    let schema = Schema::new(schema).unwrap();
    let cases = [
        ("path = '/total'\ngrouned = true", "line 3: unknown field `grouned`"),
        (
            "path = '/totl'\ngrounded = true",
            "line 2: the schema has no \"totl\" in the path \"/totl\"; did you mean \"total\"?",
        ),
        ("path = '/total/x'\ngrounded = true", "line 2: the schema has no \"x\""),
        ("path = '/total'\nsum_of = ['/lines/*/amount']", "line 3: the schema has no \"amount\""),
        ("path = '/lines'\nunique_by = '/sku'", "line 3: the schema has no \"sku\""),
        ("path = 'total'\ngrounded = true", "line 2: the path \"total\" must start with a slash"),
        ("path = '/total'\nonly_one = '('", "line 3: in the pattern: unclosed group"),
        ("path = '/total'\nwithin_days = 3", "line 1: `within_days` and `of` go together"),
        (
            "path = '/total'\nwithin_days = 3\nof = '03/04/2026'",
            "line 4: the date \"03/04/2026\" has two readings",
        ),
        ("path = '/total'", "line 1: the check on \"/total\" checks nothing"),
    ];
    for (check, expected) in cases {
        let error =
            Checks::new(&format!("[[check]]\n{check}"), Some(&schema)).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(
        Checks::new(
            "\u{FEFF}[[check]]\r\npath = '/any/thing/*'\r\ngrounded = true\r\n",
            Some(&schema)
        )
        .is_ok()
    );
}
