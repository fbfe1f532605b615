//! Scoring lists of objects, equal spellings, and which run is ahead.

use jmend::score::Scorer;
use serde_json::{Value, json};

fn score(key: &str, runs: &[(&str, &str)]) -> Value {
    serde_json::to_value(Scorer::new().score(key, runs).unwrap()).unwrap()
}

fn run_with(value: &Value) -> String {
    json!({"id": 1, "value": value}).to_string()
}

fn lines(items: &[(&str, u32)]) -> Value {
    json!({"lines": Value::from_iter(items.iter().map(|(sku, qty)| json!({"sku": sku, "qty": qty})))})
}

fn items(key: &[(&str, u32)], found: &[(&str, u32)]) -> Value {
    let key = json!({"id": 1, "lines": lines(key)["lines"]}).to_string();
    score(&key, &[("run", &run_with(&lines(found)))])["runs"][0]["items"]["lines"].take()
}

#[test]
fn items_match_in_any_order_and_count_when_every_cell_is_right() {
    let key = [("a", 1), ("b", 2), ("c", 3), ("d", 4)];
    assert_eq!(items(&key, &[("d", 4), ("b", 2), ("a", 1), ("c", 3)])["f1"], 1.0);

    let scored = items(&key, &[("c", 3), ("b", 9), ("x", 7), ("a", 1), ("y", 8)]);
    let figures = ["matched", "right", "missing", "spurious", "precision", "recall"];
    assert_eq!(figures.map(|name| scored[name].as_f64().unwrap()), [3.0, 2.0, 1.0, 2.0, 0.4, 0.5]);
    assert_eq!(
        (&scored["columns"]["qty"]["wrong"], &scored["columns"]["sku"]["exact"]),
        (&json!(1), &json!(3))
    );
}

#[test]
fn the_matching_is_the_best_one_and_one_to_one() {
    // The first item could take either, and the second only the first.
    assert_eq!(items(&[("a", 1), ("a", 2)], &[("a", 3), ("b", 1)])["matched"], 2);
    let doubled = items(&[("a", 1)], &[("a", 1), ("a", 1)]);
    assert_eq!((&doubled["right"], &doubled["spurious"]), (&json!(1), &json!(1)));
}

#[test]
fn a_wide_key_with_blank_items_scores_a_perfect_run_as_perfect() {
    let key = "id,lines.0.sku,lines.0.qty,lines.1.sku,lines.1.qty\n1,a,1,,\n";
    let passes = |found| score(key, &[("run", &run_with(&lines(found)))])["pass"] == true;
    assert!(passes(&[("a", 1)]) && !passes(&[("a", 1), ("b", 2)]) && !passes(&[("a", 2)]));
    let longer = run_with(&lines(&[("a", 1), ("b", 2)]));
    let run = &score("id,lines.0.sku\n1,a\n", &[("run", &longer)])["runs"][0];
    assert_eq!((&run["pass"], &run["silent_wrong"]["wrong"]), (&json!(false), &json!(1)));
}

#[test]
fn equal_spellings_are_normalised_and_one_wrong_digit_is_wrong() {
    let cases = [
        ("7%", json!(0.07), json!(0.08)),
        ("no", json!(false), json!(true)),
        ("FALSCH", json!(false), json!(true)),
        ("EUR 310.25", json!(310.25), json!(310.26)),
        ("9. Mai 2026", json!("2026-05-09"), json!("2026-05-08")),
        ("0.3", json!(0.1 + 0.2), json!(0.3000001)),
        ("NL91ABNA0417164300", json!("NL91 ABNA 0417 1643 00"), json!("NL91 ABNA 0417 1643 01")),
    ];
    for (key, equal, other) in cases {
        let runs = [equal, other].map(|value| run_with(&json!({"v": value})));
        let scores = score(&format!("id,v\n1,{key}"), &[("equal", &runs[0]), ("other", &runs[1])]);
        let cells = |run: usize, cell: &str| scores["runs"][run]["fields"]["v"][cell].as_u64();
        assert_eq!((cells(0, "normalised"), cells(1, "wrong")), (Some(1), Some(1)), "{key}");
    }
}

#[test]
fn right_values_in_a_fence_are_ahead_of_bare_wrong_ones() {
    let rows = |text: &dyn Fn(u32) -> String| {
        String::from_iter((0..20).map(|id| format!("{}\n", json!({"id": id, "text": text(id)}))))
    };
    let key = String::from_iter((0..20).map(|id| format!("{{\"id\": {id}, \"n\": 1}}\n")));
    let fenced = rows(&|_| "```json\n{\"n\": 1}\n```".to_owned());
    let bare = rows(&|id| format!("{{\"n\": {}}}", id % 2));
    let pair = &score(&key, &[("fenced", &fenced), ("bare", &bare)])["pairs"][0];
    assert_eq!(
        (&pair["right_values"]["ahead"], &pair["ahead"]),
        (&json!("fenced"), &json!("bare"))
    );
}
