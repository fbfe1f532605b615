//! Scoring against an answer key.

use jmend::score::{Cell, Scorer, Scores};
use jmend::{Options, Schema};
use serde_json::{Value, json};

fn lines(rows: impl Iterator<Item = Value>) -> String {
    rows.map(|row| format!("{row}\n")).collect()
}

fn wire(scores: &Scores) -> Value {
    serde_json::from_str(&scores.to_json()).unwrap()
}

/// Scores runs of `count` rows, each of which is right in the rows that its range has.
fn with_right_rows(count: usize, ranges: &[std::ops::Range<usize>]) -> Scores {
    let key = lines((0..count).map(|id| json!({"id": id, "a": true})));
    let run = |right: &std::ops::Range<_>| {
        lines((0..count).map(|id| json!({"id": id, "parsed": {"a": right.contains(&id)}})))
    };
    let runs: Vec<_> = ranges.iter().map(run).collect();
    Scorer::new()
        .score(&key, &Vec::from_iter(["a", "b"].into_iter().zip(runs.iter().map(String::as_str))))
        .unwrap()
}

fn cell_with(scorer: &Scorer, key: &str, found: &str) -> Result<Cell, String> {
    let run = format!(r#"{{"id": 1, "value": {{"a": {found}}}}}"#);
    let scores = scorer.score(key, &[("run", &run)]).map_err(|error| error.to_string())?;
    let field = &scores.runs[0].fields[0];
    let counts =
        [field.exact, field.normalised, field.null_ok, field.missing, field.wrong, field.spurious];
    let cells =
        [Cell::Exact, Cell::Normalised, Cell::NullOk, Cell::Missing, Cell::Wrong, Cell::Spurious];
    Ok(counts
        .into_iter()
        .zip(cells)
        .find(|(count, _)| *count > 0)
        .map_or(Cell::Failed, |(_, cell)| cell))
}

fn sheet(cell: &str) -> String {
    format!("id,a\n1,\"{}\"\n", cell.replace('"', "\"\""))
}

#[test]
fn intervals_and_the_paired_test_have_their_known_values() {
    let scores = wire(&with_right_rows(24, &[0..18, 0..0]));
    assert_eq!(scores["runs"][0]["replies"]["strict_interval"], json!([0.551, 0.88]));
    assert_eq!(scores["runs"][1]["replies"]["strict_interval"], json!([0.0, 0.138]));
    assert_eq!(
        scores["pairs"],
        json!([{"a": "a", "b": "b", "only_a": 18, "only_b": 0, "p": 7.62939453125e-6, "ahead": "a",
            "right_values": {"only_a": 18, "only_b": 0, "p": 7.62939453125e-6, "ahead": "a"}}])
    );

    let close = with_right_rows(100, &[0..50, 0..56]).pairs.remove(0).strict;
    assert_eq!((close.p, close.ahead), (0.03125, None), "the intervals overlap");
    assert_eq!(with_right_rows(5, &[0..3, 0..3]).pairs[0].strict.p, 1.0);
}

#[test]
fn a_hundred_thousand_pairs_do_not_overflow() {
    let p = with_right_rows(100_000, &[0..50_300, 50_300..100_000]).pairs[0].strict.p;
    assert!((p - 0.058197353110).abs() < 1e-9, "{p}");
}

#[test]
fn four_spurious_values_fail_where_one_blank_passes() {
    let row = |id: usize, odd: &dyn Fn(usize, usize) -> Option<Value>| {
        let cell = |field| {
            (
                format!("f{field}"),
                odd(id, field).unwrap_or(if id == field { json!(null) } else { json!("x") }),
            )
        };
        serde_json::Map::from_iter((0..6).map(cell))
    };
    let run = |odd: &dyn Fn(usize, usize) -> Option<Value>| {
        lines((0..20).map(|id| json!({"id": id, "value": row(id, odd)})))
    };
    let spurious = run(&|id, field| (id == field && id < 4).then(|| json!("x")));
    let blank = run(&|id, field| (id == 9 && field == 0).then_some(Value::Null));
    let (key, runs) = (run(&|_, _| None), [("spurious", &*spurious), ("blank", &*blank)]);
    let scores = Scorer::new().score(&key, &runs).unwrap();
    assert_eq!(scores.runs[0].fields.iter().map(|field| field.right).sum::<usize>(), 116);
    assert_eq!((scores.runs[0].pass, scores.runs[1].pass, scores.pass), (false, true, false));
    assert_eq!(wire(&scores)["passing"]["f0"], json!(["blank"]));
    assert!(Scorer::new().max_spurious(1).score(&key, &runs).unwrap().pass);
    assert_eq!(
        [21, 10, 100].map(|rows| with_right_rows(rows, std::slice::from_ref(&(0..0))).needed),
        [20, 10, 95]
    );
}

#[test]
fn cells_are_normalised_but_never_fuzzy() {
    use Cell::*;
    #[rustfmt::skip]
    let cases = [
        ("Oslo", r#""Oslo""#, Exact), ("12.5", "12.5", Exact), ("TRUE", "true", Exact), ("a; b", r#"["a", "b"]"#, Exact),
        ("St. Olav", r#"" st.  OLAV. ""#, Normalised), ("1,200.50", "1200.5", Normalised), ("1.200,50 €", r#""1200.5""#, Normalised),
        ("1,200", "1200", Normalised), ("１２．５", "12.5", Normalised), ("2026-10-28", r#""28 October 2026""#, Normalised), ("10/28/26", r#""2026-10-28""#, Normalised),
        ("1, 2", "[1, 2.0]", Normalised), ("e\u{301}", r#""É""#, Normalised), ("Smith, J", r#"["smith, j"]"#, Normalised),
        ("(45)", "-45", Normalised), ("45.00-", "-45", Normalised), ("($1,200.00)", "-1200", Normalised), ("7/24/58", r#""1958-07-24""#, Normalised),
        ("12B", "12000000000", Wrong), ("10 kg", "10", Wrong),
        ("", "null", NullOk), ("", r#"" ""#, NullOk), ("", "[]", NullOk), ("x", "null", Missing), ("", "0", Spurious), ("", "false", Spurious),
        ("1200.51", "1200.5", Wrong), ("12345678901234567890", "12345678901234567891", Wrong), ("007", "7", Wrong), ("-5", "5", Wrong),
        (".5", "5", Wrong), ("1 2", "12", Wrong), ("C#", r#""C""#, Wrong), ("$5", r#""€5""#, Wrong), ("5%", "5", Wrong),
        ("2026-10-28", r#""2026-10-29""#, Wrong), ("2026-04-03", r#""03/04/2026""#, Wrong), ("a; b", r#"["b", "a"]"#, Wrong),
    ];
    for (cell, found, expected) in cases {
        assert_eq!(
            cell_with(&Scorer::new(), &sheet(cell), found),
            Ok(expected),
            "{cell} and {found}"
        );
    }
}

#[test]
fn a_field_can_have_rules_of_its_own() {
    let with = |rules: &str| Scorer::new().normalise(&format!("[field.A]\n{rules}"));
    for (rules, cell, found, expected) in [
        ("strip = '^INV-'", "INV-12", "12", Cell::Normalised),
        ("as_set = true", "a; b", r#"["B", "a", "a"]"#, Cell::Normalised),
        ("as_text = true", "1.10", r#""1.1""#, Cell::Wrong),
        ("empty = ['n/a']", "N/A", "null", Cell::NullOk),
        ("dates = 'month-first'", "03/04/2026", r#""2026-03-04""#, Cell::Normalised),
        ("decimal = 'comma'", "1.200", "1200", Cell::Normalised),
        ("separator = '+'", "a, b + c", r#"["a, b", "c"]"#, Cell::Exact),
    ] {
        assert_eq!(cell_with(&with(rules).unwrap(), &sheet(cell), found), Ok(expected), "{rules}");
    }
    assert!(
        with("stirp = 'x'").unwrap_err().to_string().starts_with("line 2: unknown field `stirp`")
    );
    assert!(
        cell_with(&Scorer::new().as_set("b"), &sheet("x"), "1")
            .unwrap_err()
            .contains("no such field")
    );
}

#[test]
fn a_key_gives_the_same_scores_however_it_was_saved() {
    let run = r#"{"id": "1", "value": {"total": 1.25, "to": {"city": "Oslo"}}}
                 {"id": 2.0, "value": {"total": 7.5, "to": null}}"#;
    let score =
        |key: &str| Scorer::new().ignore("notes").score(key, &[("run", run)]).unwrap().to_json();
    let clean = score("id,total,to.city,notes\n1,1.25,Oslo,a\n2,7.5,,\n");
    assert!(clean.starts_with(r#"{"pass":true"#));
    for key in [
        "\u{FEFF}Answers, week 3\r\n;;\r\nID; Total ;To.City;Notes;\r\n1;1,25; Oslo ;a;\r\n;;;;\r\n\r\n2,0;7,5;;;\r\n",
        "[draft]\nnotes\tid\ttotal\t/to/city\n\"a\nb\"\t1\t1.25\tOslo\n\t2\t7.5\n",
        "{\"id\": 1, \"total\": 1.25, \"to\": {\"city\": \"Oslo\"}, \"notes\": 1}\r\n\r\n{\"id\": \"2\", \"total\": 7.5, \"to\": null}",
    ] {
        assert_eq!(score(key), clean, "{key}");
    }
}

#[test]
fn what_is_wrong_with_a_key_is_named() {
    for (key, found, says) in [
        ("id,a\r\n\r\n1,x\r\n1.0,y", "1", r#"the id "1" is on line 3 and again on line 4"#),
        (
            "id,a\n1,03/04/2026",
            r#""2026-04-03""#,
            r#"line 2 has "03/04/2026" under "a", a date with two readings"#,
        ),
        ("id;a\n1;1,200", "1200", "--decimal"),
        ("id,a\n1,46323", r#""2026-10-28""#, "count of days"),
        ("id,a\n1,12,5", "1", "line 2 has \"5\" in column 3"),
        ("id,a\n1,\"x\n2,y\n", "1", "line 2 opens a quote"),
        ("id,a,A\n1,2,3", "1", "two columns"),
        ("doc,a\n1,2", "1", "--id"),
        ("id,a\n,2", "1", "no id"),
        ("id,a\n", "1", "no row"),
    ] {
        let error = cell_with(&Scorer::new(), key, found).unwrap_err();
        assert!(error.contains(says), "{error}");
    }
    let shown = cell_with(&Scorer::new(), "id,a\n1,03/04/2026\n2,28/10/2026", r#""2026-04-03""#);
    assert_eq!(shown, Ok(Cell::Normalised), "another row shows the order");
}

#[test]
fn replies_are_classed_and_the_gate_is_measured() {
    let key = lines((1..=8).map(|id| json!({"id": id, "n": 1})));
    let texts = [
        json!(r#"{"n": 1}"#),
        json!("{n: 1}"),
        json!(r#"{"n": 1"#),
        json!(r#"{"n": 9}"#),
        json!(r#"{"n": 2}"#),
        json!("No."),
        json!(null),
    ];
    let run = lines(
        (1..)
            .zip(texts)
            .chain([(99, json!("1"))])
            .map(|(id, text)| json!({"id": id, "text": text})),
    );
    let schema = Schema::new(r#"{"properties": {"n": {"maximum": 5}}}"#).unwrap();
    let scores =
        Scorer::new().options(Options::new().schema(schema)).score(&key, &[("run", &run)]).unwrap();
    let (replies, silent) = (&scores.runs[0].replies, &scores.runs[0].silent_wrong);
    assert_eq!(
        [replies.strict_pass, replies.format_miss, replies.wrong_values, replies.error],
        [1, 2, 3, 2]
    );
    assert_eq!((silent.wrong, silent.accepted, scores.runs[0].fields[0].failed), (1, 3, 3));
    assert!(scores.warnings[0].ends_with(r#"not scored: "99""#));
}

#[test]
fn a_field_is_skipped_only_if_every_row_lists_it() {
    let score = |scorer: Scorer, second: Value| {
        let run = lines(
            [(1, json!(["b"])), (2, second)]
                .into_iter()
                .map(|(id, skip)| json!({"id": id, "parsed": {"a": 1}, "not_scored": skip})),
        );
        let run = scorer.score("id,a,b\n1,1,x\n2,1,y", &[("run", &run)]).unwrap().runs.remove(0);
        (run.scored, run.pass, run.replies.strict_pass)
    };
    assert_eq!(score(Scorer::new(), json!(["b"])), (1, false, 2));
    assert_eq!(score(Scorer::new().allow_skip(), json!(["b"])), (1, true, 2));
    assert_eq!(score(Scorer::new().allow_skip(), json!([])), (2, false, 0));
}

#[test]
fn skipping_a_hard_field_does_not_put_a_run_ahead() {
    let key = lines((0..30).map(|id| json!({"id": id, "a": 1, "b": 1})));
    let run = |skip: Value| {
        lines((0..30).map(|id| json!({"id": id, "value": {"a": 1, "b": 2}, "not_scored": skip})))
    };
    let scores = Scorer::new()
        .score(&key, &[("skips", &run(json!(["b"]))), ("tries", &run(json!([])))])
        .unwrap();
    assert_eq!((scores.pairs[0].strict.only_a, &scores.pairs[0].strict.ahead), (0, &None));
}

#[test]
fn the_value_of_a_batch_counts_neither_as_strict_nor_as_repaired() {
    let scores =
        Scorer::new().score("id,a\n1,1\n", &[("run", r#"{"id":1,"value":{"a":1}}"#)]).unwrap();
    let replies = &scores.runs[0].replies;
    assert_eq!((replies.strict_pass, replies.format_miss, replies.unknown_format), (0, 0, 1));
}

#[test]
fn a_looping_reply_is_wrong_and_the_others_are_scored() {
    let row = |id, items: Vec<Value>| json!({"id": id, "value": {"lines": items}});
    let key = lines((1..=2).map(|id| row(id, vec![json!({"a": 1})])));
    let run =
        lines([row(1, vec![json!({"a": 2}); 5000]), row(2, vec![json!({"a": 1})])].into_iter());
    let scores = Scorer::new().score(&key, &[("run", &run)]).unwrap();
    let items = &scores.runs[0].items[0];
    assert_eq!((items.right, items.missing, items.spurious), (1, 1, 5000));
}

#[test]
fn the_page_escapes_all_data() {
    let attack = "\"'><script>{{ 7 * 7 }}";
    let key = json!({"id": attack, attack: attack}).to_string();
    let run = lines(
        [json!({"id": attack, "value": {attack: [attack]}}), json!({"id": "<b", "value": null})]
            .into_iter(),
    );
    let page = Scorer::new().score(&key, &[(attack, &run), ("other", &run)]).unwrap().to_html();
    assert!(
        page.matches("&lt;script&gt;{{ 7 * 7 }}").count() >= 8
            && !page.contains("<script")
            && !page.contains("\"<b")
    );
}

#[test]
fn a_column_of_line_items_can_be_a_set() {
    let key = r#"{"id": 1, "lines": [{"sku": "A", "tags": ["x", "y"]}]}"#;
    let run = r#"{"id": 1, "value": {"lines": [{"sku": "A", "tags": ["y", "x"]}]}}"#;
    let right_items = |scorer: Scorer| {
        let scores = wire(&scorer.score(key, &[("run", run)]).unwrap());
        scores["runs"][0]["items"]["lines"]["right"].clone()
    };
    assert_eq!(right_items(Scorer::new()), 0);
    assert_eq!(right_items(Scorer::new().as_set("lines.tags")), 1);
}
