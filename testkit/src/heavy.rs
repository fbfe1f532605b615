//! Jobs far below the limits that could take quadratic time or far too much memory. `make bounds`
//! runs them at full size, and the tests at a small one.

use jmend::score::Scorer;
use jmend::{Calls, Checks, ErrorKind, Live, Options, Rule, Schema, Source, Tools};
use serde_json::{Value, json};

pub struct Heavy {
    pub name: &'static str,
    pub full_size: usize,
    pub make: fn(usize) -> Job,
}

pub struct Job {
    /// Of all its inputs.
    pub bytes: usize,
    /// Returns whether the verdict was right.
    pub run: Box<dyn Fn() -> bool>,
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]", Vec::from_iter((0..count).map(item)).join(","))
}

/// `expected` is how the value ends if it passes.
fn gated(
    value: String,
    more: usize,
    options: impl Fn() -> Options + 'static,
    expected: Option<&str>,
) -> Job {
    let (bytes, expected) = (value.len() + more, expected.map(str::to_owned));
    let run = move || match (options().gate(&value), &expected) {
        (Ok(outcome), Some(end)) => outcome.json().ends_with(end),
        (Err(error), None) => error.kind() == ErrorKind::Invalid,
        _ => false,
    };
    Job { bytes, run: Box::new(run) }
}

fn against(schema: Value, value: String, expected: Option<&str>) -> Job {
    let schema = schema.to_string();
    gated(
        value,
        schema.len(),
        move || Options::new().schema(Schema::new(&schema).unwrap()),
        expected,
    )
}

fn checked(checks: &'static str, value: String, source: String, expected: Option<&str>) -> Job {
    let bytes = source.len();
    let options = move || {
        let checks = (!checks.is_empty()).then(|| Checks::new(checks, None).unwrap());
        let options = checks.into_iter().fold(Options::new(), Options::checks);
        if source.is_empty() { options } else { options.source(Source::new(&source)) }
    };
    gated(value, bytes, options, expected)
}

/// Letters alone, so that separators and case are only spelling.
fn word(index: usize) -> String {
    index.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

fn empty_objects(count: usize, keys: usize) -> Job {
    let items = json!({"required": Vec::from_iter((0..keys).map(word))});
    against(json!({"items": items}), list(count, |_| "{}".into()), None)
}

fn quoted_numbers(count: usize) -> Job {
    let list_of_them =
        json!({"anyOf": [{"type": "array", "items": {"type": "integer"}}, {"type": "null"}]});
    let schema =
        json!({"properties": {"ids": list_of_them, "n": {"type": "integer"}}, "required": ["ids"]});
    let value = format!(r#"{{"Ids":{},"n":"2"}}"#, list(count, |_| r#""1""#.into()));
    against(schema, value, Some(r#"1,1],"n":2}"#))
}

fn cut_list(count: usize) -> Job {
    let value = format!("[{}", "'',".repeat(count));
    let resumed = move |value: &str| {
        jmend::gate(value).err()?.report()?.resume.clone().map(|resume| resume.count)
    };
    Job { bytes: value.len(), run: Box::new(move || resumed(&value) == Some(count)) }
}

fn dates(count: usize, checks: &'static str) -> Job {
    let value = list(count, |index| format!("\"{}-05-05\"", 1000 + index));
    checked(checks, value, "5 May. ".repeat(4 * count), checks.is_empty().then_some("]"))
}

fn enum_values(count: usize, written: fn(usize) -> String, options: Options) -> Job {
    let names =
        Vec::from_iter((0..count).map(|index| format!("item_{}_{}", word(index), word(7 * index))));
    let (schema, last) =
        (json!({"items": {"enum": names}}).to_string(), format!("\"{}\"]", names[count - 1]));
    let value =
        list(count, |index| format!("\"{}_{}_{}\"", written(index), word(index), word(7 * index)));
    gated(
        value,
        schema.len(),
        move || options.clone().schema(Schema::new(&schema).unwrap()),
        Some(&last),
    )
}

fn misspelt_tools(count: usize) -> Job {
    let tools = list(count, |index| json!({"name": format!("get_{}", word(index))}).to_string());
    let call = |index| {
        json!({"function": {"name": format!("gte_{}", word(index)), "arguments": {}}}).to_string()
    };
    let response =
        format!(r#"{{"message": {{"tool_calls": {}}}, "done": true}}"#, list(count, call));
    let bytes = tools.len() + response.len();
    let run = move || {
        let mut calls = Calls::new(Options::new()).tools(Tools::new(&tools).unwrap());
        let response = calls.feed(&response).and_then(|()| calls.finish()).unwrap();
        response.calls.len() == count && response.calls.iter().all(|call| call.arguments.is_none())
    };
    Job { bytes, run: Box::new(run) }
}

fn chain(count: usize) -> Job {
    let link =
        |index: usize| (index.to_string(), json!({"$ref": format!("#/$defs/{}", index + 1)}));
    let end = (count.to_string(), json!({"properties": {"n": {"type": "integer"}}}));
    let schema =
        json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..count).map(link).chain([end]))});
    against(schema, r#"{"n": "1"}"#.to_owned(), Some("1}"))
}

fn scored(key: String, run: String, passes: bool) -> Job {
    let bytes = key.len() + run.len();
    let run = move || {
        Scorer::new().score(&key, &[("run", &run)]).is_ok_and(|scores| scores.pass == passes)
    };
    Job { bytes, run: Box::new(run) }
}

fn sparse_key(rows: usize) -> Job {
    let header = String::from_iter((0..1000).map(|field| format!(",f{}", word(field))));
    let key = String::from_iter((0..rows).map(|row| format!("{row},x\n")));
    let run = String::from_iter(
        (0..rows).map(|row| format!("{{\"id\": {row}, \"value\": {{\"fa\": \"x\"}}}}\n")),
    );
    scored(format!("id{header}\n{key}"), run, false)
}

fn respelt_fields(fields: usize) -> Job {
    let header = String::from_iter((0..fields).map(|field| format!(",The Field {}", word(field))));
    let key = String::from_iter((0..200).map(|row| format!("{row}{}\n", ",1".repeat(fields))));
    let value =
        Value::from_iter((0..fields).map(|field| (format!("the_field_{}", word(field)), 1)));
    let run =
        String::from_iter((0..200).map(|row| format!("{}\n", json!({"id": row, "value": value}))));
    scored(format!("id{header}\n{key}"), run, true)
}

/// The last element closes too early, so the whole list is told again.
fn long_key(size: usize) -> Job {
    let text = format!(r#"{{"{}": {}, 2]}}"#, "k".repeat(size), list(4 * size, |_| "1".into()));
    let bytes = text.len();
    let run = move || {
        let mut live = Live::new(Options::new());
        let fed = text.as_bytes().chunks(256).try_for_each(|chunk| live.feed(chunk, |_| {}));
        fed.and_then(|()| live.finish(|_| {})).is_ok_and(|outcome| outcome.json().ends_with("2]}"))
    };
    Job { bytes, run: Box::new(run) }
}

/// The string stands between `before` and `after`.
fn beside_long_string(count: usize, before: &str, after: &'static str) -> Job {
    let (asides, long) = ("see {\"a\":\"x\"} x\n".repeat(count), r"\n".repeat(8 * count));
    let text = format!("{asides}```json\n{before}{long}{after}\n```");
    let bytes = text.len();
    let run = move || jmend::repair(&text).is_ok_and(|outcome| outcome.json().ends_with(after));
    Job { bytes, run: Box::new(run) }
}

fn wide_header(count: usize) -> Job {
    let source = format!("{}\n{}", "total  ".repeat(count), "5  6\n".repeat(count));
    checked("[[check]]\npath = '/t'\nnear = ['total']", r#"{"t": 5}"#.into(), source, Some("}"))
}

const SHARES: &str = "[[check]]\npath = '/lines/*/total'\nsum_of = ['/parts/*']";

#[rustfmt::skip]
pub const JOBS: &[Heavy] = &[
    Heavy { name: "empty objects that need ten keys", full_size: 600_000, make: |n| empty_objects(n, 10) },
    Heavy { name: "empty objects that need 1,000 keys", full_size: 600_000, make: |n| empty_objects(n, 1000) },
    Heavy { name: "quoted numbers in a list of integers", full_size: 4_000_000, make: |n| {
        against(json!({"items": {"type": "integer"}}), list(n, |_| r#""1""#.into()), Some("1,1]"))
    } },
    Heavy { name: "the same in a union, under a misspelt key", full_size: 1_000_000, make: quoted_numbers },
    Heavy { name: "single quotes under the gate", full_size: 30_000_000, make: |n| {
        gated(format!("[{}1]", "'',".repeat(n)), 0, Options::new, Some("\"\",1]"))
    } },
    Heavy { name: "the same, cut", full_size: 10_000_000, make: cut_list },
    Heavy { name: "dates against one that has no year", full_size: 8000, make: |n| dates(n, "") },
    Heavy { name: "the same, near a phrase", full_size: 8000, make: |n| dates(n, "[[check]]\npath = '/*'\nnear = ['due']") },
    Heavy { name: "a pattern that looks ahead", full_size: 200_000, make: |n| {
        against(json!({"pattern": r"(?=.*[A-Z])(?=.*\d)"}), json!("a".repeat(n)).to_string(), None)
    } },
    Heavy { name: "respelt values of a long enum", full_size: 5000, make: |n| enum_values(n, |_| "ITEM".into(), Options::new()) },
    Heavy { name: "misspelt values of a long enum", full_size: 5000, make: |n| {
        enum_values(n, |_| "itme".into(), Options::new().coerce(Rule::NearestEnum).allow(Rule::NearestEnum))
    } },
    Heavy { name: "a sum for each item", full_size: 20_000, make: |n| {
        let (lines, parts) = (list(n, |_| format!(r#"{{"total":{n}}}"#)), list(n, |_| "1".into()));
        checked(SHARES, format!(r#"{{"lines":{lines},"parts":{parts}}}"#), String::new(), Some("}"))
    } },
    Heavy { name: "candidates beside a long string", full_size: 30_000, make: |n| beside_long_string(n, r#"{"a":""#, r#"\n"}"#) },
    Heavy { name: "candidates beside a long first item", full_size: 6000, make: |n| beside_long_string(n, r#"[""#, r#"\n"]"#) },
    Heavy { name: "a wide header above short rows", full_size: 100_000, make: wide_header },
    Heavy { name: "calls to misspelt tools", full_size: 2000, make: misspelt_tools },
    Heavy { name: "a chain of references", full_size: 20_000, make: chain },
    Heavy { name: "a key of 1,000 nearly empty columns", full_size: 10_000, make: sparse_key },
    Heavy { name: "fields whose names are respelt", full_size: 1000, make: respelt_fields },
    Heavy { name: "a live list under a long key", full_size: 100_000, make: long_key },
];
