//! The checks file.

use jmend::{Checks, Options, Schema, Source};

use crate::objections;

const SOURCE: &str = "Flight LH441 leaves from gate 12. It is delayed by approx. 95\nminutes because of fog.\nPassenger: Zoë STRAUSS";

fn with(check: &str, source: Option<&str>) -> Options {
    let options = Options::new().checks(Checks::new(&format!("[[check]]\n{check}"), None).unwrap());
    match source {
        Some(source) => options.source(Source::new(source)),
        None => options,
    }
}

/// A check that passes one reply and has one objection to another.
struct Case<'a> {
    check: &'a str,
    source: Option<&'a str>,
    right: &'a str,
    wrong: &'a str,
    /// The rule's name and the path.
    objection: &'a str,
}

#[track_caller]
fn assert_holds(Case { check, source, right, wrong, objection }: Case) {
    let options = with(check, source);
    assert_eq!(objections(&options, right), [""; 0], "{check} with {source:?}");
    assert_eq!(objections(&options, wrong), [objection], "{check} with {source:?}");
}

#[test]
fn grounded_says_whether_a_value_must_be_in_the_source() {
    assert_holds(Case {
        check: "path = '/p'\ngrounded = true",
        source: Some(SOURCE),
        right: r#"{"p": "Zoe Strauß"}"#,
        wrong: r#"{"p": "Zo Strauss"}"#,
        objection: "not-in-source /p",
    });
    assert_holds(Case {
        check: "path = '/p'\ngrounded = true",
        source: Some("旅客：王小明"),
        right: r#"{"p": ["王小明", null]}"#,
        wrong: r#"{"p": ["王大明"]}"#,
        objection: "not-in-source /p/0",
    });
    assert_holds(Case {
        check: "path = '/*/hours'\ngrounded = false",
        source: Some(SOURCE),
        right: r#"[{"hours": 1.58}]"#,
        wrong: r#"[{"days": 1.58}]"#,
        objection: "not-in-source /0/days",
    });
    assert_holds(Case {
        check: "path = '/p'\ngrounded = true",
        source: None,
        right: "{}",
        wrong: r#"{"p": "x"}"#,
        objection: "not-in-source /p",
    });
}

#[test]
fn near_wants_the_value_beside_or_below_its_label() {
    assert_holds(Case {
        check: "path = '/n'\nnear = ['Delayed', 'delay of']",
        source: Some(SOURCE),
        right: r#"{"n": 95}"#,
        wrong: r#"{"n": 12}"#,
        objection: "not-near /n",
    });
    assert_holds(Case {
        check: "path = '/n'\nnear = ['tax']",
        source: Some("Tax ... 4\nTotal ... 9"),
        right: r#"{"n": 4}"#,
        wrong: r#"{"n": 9}"#,
        objection: "not-near /n",
    });
}

#[test]
fn near_finds_the_total_in_each_layout() {
    let layouts = [
        "NET\n4\n\nTOTAL\n9",
        "| Net | Total |\n|---|---|\n| 4 | 9 |",
        "Net is 4. Total incl. VAT Rs. 9",
        "Net    Total\n4.00   9.00",
        "Item;Qty;Total\nLamp;4;7\nDesk;1;9",
        "Tax: 4    Total:  9    Page:  4",
        "Sub-total: 4\nTotal: 9",
    ];
    for layout in layouts {
        assert_holds(Case {
            check: "path = '/n'\nnear = ['total']",
            source: Some(layout),
            right: r#"{"n": 9}"#,
            wrong: r#"{"n": 4}"#,
            objection: "not-near /n",
        });
    }
}

#[test]
fn cues_want_a_phrase_that_speaks_for_the_value() {
    assert_holds(Case {
        check: "path = '/c'\ncues = { weather = ['storm', 'fog'], crew = ['crew'] }",
        source: Some(SOURCE),
        right: r#"{"c": "weather"}"#,
        wrong: r#"{"c": "crew"}"#,
        objection: "missing-cue /c",
    });
    assert_holds(Case {
        check: "path = '/c'\ncues = { EUR = ['€'], USD = ['$'] }",
        source: Some("Total: €5"),
        right: r#"{"c": "EUR"}"#,
        wrong: r#"{"c": "USD"}"#,
        objection: "missing-cue /c",
    });
    assert_holds(Case {
        check: "path = '/*'\ncues = { true = ['refund'], false = ['refund'] }",
        source: Some("I don't want a refund"),
        right: "[false]",
        wrong: "[true]",
        objection: "missing-cue /0",
    });
    assert_holds(Case {
        check: "path = '/*'\ncues = { true = ['refund'], false = ['refund'] }",
        source: Some("I want a refund."),
        right: "[true]",
        wrong: "[false]",
        objection: "missing-cue /0",
    });
    assert_holds(Case {
        check: "path = '/b'\ncues = { true = ['cancelled'] }",
        source: Some(SOURCE),
        right: r#"{"b": false}"#,
        wrong: r#"{"b": true}"#,
        objection: "missing-cue /b",
    });
    assert_holds(Case {
        check: "path = '/s'\ncues = { paid = ['paid'], open = ['due'] }",
        source: Some("Not paid, and due now."),
        right: r#"{"s": "open"}"#,
        wrong: r#"{"s": "paid"}"#,
        objection: "missing-cue /s",
    });
    assert_holds(Case {
        check: "path = '/b'\ncues = { true = ['paid'] }",
        source: Some("Paid: no\nSent: yes"),
        right: r#"{"b": false}"#,
        wrong: r#"{"b": true}"#,
        objection: "missing-cue /b",
    });
    assert_holds(Case {
        check: "path = '/b'\ncues = { true = ['paid'] }",
        source: Some("To be paid by May. Partially paid.\nPaid: $0.00\nAmount paid   0.00"),
        right: r#"{"b": false}"#,
        wrong: r#"{"b": true}"#,
        objection: "missing-cue /b",
    });
    assert_holds(Case {
        check: "path = '/b'\ncues = { true = ['refunded'], false = ['refunded'] }",
        source: Some("I want to be refunded."),
        right: r#"{"b": true}"#,
        wrong: r#"{"b": false}"#,
        objection: "missing-cue /b",
    });
}

#[test]
fn required_if_wants_a_value_where_the_source_has_the_phrase() {
    assert_holds(Case {
        check: "path = '/n'\nrequired_if = ['delayed']",
        source: Some(SOURCE),
        right: r#"{"n": 95}"#,
        wrong: r#"{"n": null}"#,
        objection: "missed-value /n",
    });
}

#[test]
fn required_if_says_when_there_is_no_source() {
    let refusal = with("path = '/n'\nrequired_if = ['delayed']", None).gate("{}").unwrap_err();
    assert!(refusal.feedback().unwrap().contains("there is no source"), "{refusal}");
}

#[test]
fn only_one_refuses_a_value_where_the_source_has_two() {
    let two_flights = format!("{SOURCE} Rebooked on LH443.");
    assert_holds(Case {
        check: "path = '/f'\nonly_one = '[A-Z]{2}\\d{2,4}'",
        source: Some(&two_flights),
        right: r#"{"f": null}"#,
        wrong: r#"{"f": "LH441"}"#,
        objection: "several-matches /f",
    });
}

#[test]
fn within_days_bounds_a_date() {
    assert_holds(Case {
        check: "path = '/*/due'\nwithin_days = 30\nof = '/*/on'",
        source: None,
        right: r#"[{"on": "2020-01-01"}, {"on": "2026-01-01", "due": "2026-01-31T09:00:00Z"}]"#,
        wrong: r#"[{"on": "2026-01-01", "due": "2026-02-01"}]"#,
        objection: "date-out-of-range /0/due",
    });
    assert_holds(Case {
        check: "path = '/d'\nwithin_days = 1\nof = 2026-03-01",
        source: None,
        right: r#"{"d": "28 Feb 2026"}"#,
        wrong: r#"{"d": "soon"}"#,
        objection: "date-out-of-range /d",
    });
    assert_holds(Case {
        check: "path = '/d'\nwithin_days = 36500\nof = 'today'",
        source: None,
        right: r#"{"d": "2030-01-01"}"#,
        wrong: r#"{"d": "1850-01-01"}"#,
        objection: "date-out-of-range /d",
    });
}

#[test]
fn a_path_that_is_a_slip_from_a_key_is_refused() {
    assert_holds(Case {
        check: "path = '/totl'\nsum_of = ['/net']",
        source: None,
        right: r#"{"net": 1, "tax": 2}"#,
        wrong: r#"{"net": 1, "total": 2}"#,
        objection: "misspelt-path",
    });
    assert_holds(Case {
        check: "path = '/t'\nsum_of = ['/net', '/shiping']",
        source: None,
        right: r#"{"net": 1, "t": 1}"#,
        wrong: r#"{"net": 1, "shipping": 2, "t": 1}"#,
        objection: "misspelt-path",
    });
}

#[test]
fn sum_of_adds_exactly() {
    assert_holds(Case {
        check: "path = '/t'\nsum_of = ['/l/*/a', '/tax']",
        source: None,
        right: r#"{"l": [{"a": 0.1}, {"a": "0.20"}], "tax": null, "t": 0.3}"#,
        wrong: r#"{"l": [{"a": 0.1}], "tax": 0.2, "t": 0.30000000000000004}"#,
        objection: "wrong-sum /t",
    });
    assert_holds(Case {
        check: "path = '/t'\nsum_of = ['/net', '-/off']",
        source: None,
        right: r#"{"net": 9, "off": 2, "t": 7}"#,
        wrong: r#"{"net": 9, "off": 2, "t": 11}"#,
        objection: "wrong-sum /t",
    });
    assert_holds(Case {
        check: "path = '/t'\nsum_of = ['/l/*']\ntolerance = 0.01",
        source: None,
        right: r#"{"l": [1.1, 2.2], "t": 3.31}"#,
        wrong: r#"{"l": [1.1, 2.2], "t": 3.32}"#,
        objection: "wrong-sum /t",
    });
    assert_holds(Case {
        check: "path = '/t'\nsum_of = ['/l/*/a']",
        source: None,
        right: r#"{"l": [{"a": 1}, {"a": null}], "t": 1}"#,
        wrong: r#"{"l": [{"a": 1}, {"b": 2}], "t": 1}"#,
        objection: "missing-term /t",
    });
}

#[test]
fn product_of_multiplies_within_each_item() {
    assert_holds(Case {
        check: "path = '/*/t'\nproduct_of = ['/*/n', '/*/p']",
        source: None,
        right: r#"[{"n": 3, "p": 0.1, "t": 0.3}]"#,
        wrong: r#"[{"n": 1, "p": 2, "t": 2}, {"n": 3, "p": 2, "t": 5}]"#,
        objection: "wrong-product /1/t",
    });
}

#[test]
fn unique_by_refuses_a_repeated_item() {
    assert_holds(Case {
        check: "path = '/l'\nunique_by = '/id'",
        source: None,
        right: r#"{"l": [{"id": 1}, {"id": "1"}, {}, {}]}"#,
        wrong: r#"{"l": [{"id": 1}, {"id": 1.0}]}"#,
        objection: "repeated-item /l/1/id",
    });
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
