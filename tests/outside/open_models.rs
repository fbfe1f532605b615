//! CanIToolCall's fixtures, read where `make open-models` installs them.

use std::path::PathBuf;
use std::{env, fs};

use jmend::{Calls, Options, Tools};
use jmend_testkit::corpora::parse_rows;
use jmend_testkit::{is_value, responses};
use serde_json::Value;

pub fn folder() -> Option<PathBuf> {
    env::var_os("JMEND_CANITOOLCALL").map(PathBuf::from)
}

fn fixtures() -> Vec<Value> {
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let families = entries(folder().unwrap()).filter(|path| path.is_dir());
    let files =
        families.flat_map(entries).filter(|path| path.extension() == Some("jsonl".as_ref()));
    files.flat_map(|file| parse_rows(&fs::read(file).unwrap())).collect()
}

pub fn no_call_is_wrong() {
    let (fixtures, mut with_calls, mut exact) = (fixtures(), 0, 0);
    for row in &fixtures {
        let text = row["raw_output"].as_str().unwrap().as_bytes();
        responses::check(text, 1, true);
        let tools = Tools::new(&row["tools"].to_string());
        let reader = tools.into_iter().fold(Calls::new(Options::new().in_text()), Calls::tools);
        let response = responses::read(reader, text, 7).ok();
        let approved = response.as_ref().and_then(|response| response.approved());
        let (calls, none) = (approved.unwrap_or_default(), Vec::new());
        let expected = row["expected"]["tool_calls"].as_array().unwrap_or(&none);
        let is_exact = calls.len() == expected.len()
            && calls.iter().zip(expected).all(|(call, expected)| {
                expected["name"] == call.name
                    && is_value(call.arguments.as_ref().unwrap(), &expected["arguments"])
            });
        assert!(is_exact || calls.is_empty(), "{} gives a wrong call", row["id"]);
        with_calls += usize::from(!expected.is_empty());
        exact += usize::from(!expected.is_empty() && is_exact);
    }
    println!("CanIToolCall: {exact} of {with_calls} exact; none of {} wrong", fixtures.len());
    assert!(with_calls > 0 && exact * 100 >= with_calls * 96);
}
