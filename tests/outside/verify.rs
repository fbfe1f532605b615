//! Schemas on real tool calls, and source checks on real extractions.

use fastrand::Rng;
use jmend::__private::Slice;
use jmend::{Options, Schema, Source};
use jmend_testkit::sources::Accepted;
use jmend_testkit::{corpora, is_value, promises};
use serde_json::Value;

/// Quotes every number, boolean and array, and changes the case of every listed value.
fn loosen(value: &Value, schema: &Value) -> Value {
    match value {
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (key.clone(), loosen(member, &schema["properties"][key])))
            .collect(),
        // Where case tells listed values apart, another case is just another valid value.
        Value::String(text) if schema["enum"].is_array() => {
            let listed = schema["enum"].as_array().unwrap();
            [text.to_uppercase().into(), text.to_lowercase().into()]
                .into_iter()
                .find(|recased| !listed.contains(recased))
                .unwrap_or_else(|| value.clone())
        }
        // With no type declared, the quoted form is valid too.
        Value::Number(_) | Value::Bool(_) | Value::Array(_) if schema.get("type").is_some() => {
            value.to_string().into()
        }
        _ => value.clone(),
    }
}

pub fn tool_calls() {
    let (mut loosened, mut restored) = (0, 0);
    for row in corpora::rows("model-output/tool-calls.jsonl") {
        let options = Options::new().schema(Schema::new(&row["schema"].to_string()).unwrap());
        let right = row["arguments"].to_string();
        assert!(
            options.gate(&right).is_ok_and(|passed| passed.records().next().is_none()),
            "{}",
            row["id"]
        );

        let loose = loosen(&row["arguments"], &row["schema"]).to_string();
        for text in [&right, &loose] {
            assert!(
                (0..text.len()).all(|end| options.gate(&text.as_bytes()[..end]).is_err()),
                "{} passed when cut",
                row["id"]
            );
        }
        loosened += usize::from(loose != right);
        match options.gate(&loose) {
            Ok(passed) => {
                assert!(
                    is_value(passed.json(), &row["arguments"]),
                    "{}: {}",
                    row["id"],
                    passed.json()
                );
                assert_eq!(
                    promises::replay(loose.as_bytes(), passed.records()),
                    passed.json().as_bytes()
                );
                restored += usize::from(loose != right);
            }
            Err(error) => println!("{}: {:?}", row["id"], error.feedback()),
        }
    }
    println!("tool calls: {restored} of {loosened} restored");
    assert!(loosened > 0 && restored * 100 >= loosened * 99);
}

/// The record with one digit of one value changed, if it has a digit.
fn with_changed_digit(record: &Value, rng: &mut Rng) -> Option<String> {
    let mut changed = record.clone();
    let (mut pending, mut leaves) = (vec![&mut changed], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(elements) => pending.extend(elements),
            Value::Object(members) => pending.extend(members.values_mut()),
            leaf => leaves
                .extend(leaf.to_string().contains(|c: char| c.is_ascii_digit()).then_some(leaf)),
        }
    }
    let leaf = rng.choice(leaves)?;
    let text = leaf.to_string();
    *leaf = std::iter::repeat_with(|| {
        let (at, digit) =
            rng.choice(text.match_indices(|c: char| c.is_ascii_digit()).collect::<Vec<_>>())?;
        let other = Some(rng.digit(10).to_string()).filter(|other| other != digit)?;
        serde_json::from_str(&[text.part(..at), &other, text.part(at + 1..)].concat()).ok()
    })
    .find_map(|leaf| leaf)?;
    Some(changed.to_string())
}

pub fn extractions() {
    let rows = corpora::rows("model-output/extractions.jsonl");
    let (mut rng, mut refused, mut changed, mut caught) = (Rng::with_seed(1), 0, 0, 0);
    for row in &rows {
        let options = Options::new().source(Source::new(row["source_text"].as_str().unwrap()));
        if let Err(error) = options.gate(&row["record"].to_string()) {
            println!("{}: {:?}", row["id"], error.feedback());
            refused += 1;
            continue;
        }
        for wrong in (0..20).filter_map(|_| with_changed_digit(&row["record"], &mut rng)) {
            (changed, caught) = (changed + 1, caught + usize::from(options.gate(&wrong).is_err()));
        }
    }
    println!(
        "extractions: {refused} of {} right records refused; {caught} of {changed} changed digits caught",
        rows.len()
    );
    assert!(changed > 0 && refused <= 5 && caught * 100 >= changed * 95);
}

pub fn documents() {
    let rows = corpora::rows("documents/sources.jsonl");
    let [with_locale, without] = [true, false].map(|has_locale| Accepted::among(&rows, has_locale));
    println!("documents: {with_locale} with their locale; {without} with none");
    assert!(with_locale.is_within(95, 5) && without.is_within(92, 12));
}
