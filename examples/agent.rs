//! An agent's loop: gate each response, run its calls only if all pass, and send the results or
//! the feedback back. Saved responses stand in for the model, so it needs no network.
//!
//! Run it with `cargo run --features calls --example agent`.

use std::error::Error;

use jmend::{Call, Calls, Options, Tools};

#[derive(serde::Deserialize)]
struct Remove {
    path: String,
}

/// The first answer is cut off inside its path. Told so, the model makes the call again.
fn ask_model(tool_results: &[String]) -> &'static [u8] {
    match tool_results.len() {
        0 => include_bytes!("calls/cut.sse"),
        1 => include_bytes!("calls/whole.sse"),
        _ => br#"{"choices": [{"message": {"content": "It is gone."}, "finish_reason": "stop"}]}"#,
    }
}

fn execute(call: &Call) -> Result<String, Box<dyn Error>> {
    let Remove { path } = serde_json::from_str(call.arguments.as_deref().ok_or("not approved")?)?;
    Ok(format!("removed {path}"))
}

fn converse() -> Result<Vec<String>, Box<dyn Error>> {
    let tools = Tools::new(include_str!("calls/tools.json"))?;
    let mut results = Vec::new();
    for _turn in 0..5 {
        let mut calls = Calls::new(Options::new()).tools(tools.clone());
        for chunk in ask_model(&results).chunks(16) {
            calls.feed(chunk)?;
        }
        let response = calls.finish()?;
        match response.approved() {
            Some([]) => return Ok([results, vec![response.text]].concat()),
            Some(approved) => {
                for call in approved {
                    results.push(execute(call)?);
                }
            }
            None if response.calls.is_empty() => {
                return Err(response.failure().unwrap_or_default().into());
            }
            None => results.extend(response.calls.into_iter().map(|call| {
                call.report
                    .feedback
                    .unwrap_or("Not run, since another call was refused.".to_owned())
            })),
        }
    }
    Err("the model did not finish".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    converse()?.iter().for_each(|message| println!("{message}"));
    Ok(())
}

#[test]
fn only_the_whole_call_runs() {
    let messages = converse().unwrap();
    assert!(messages[0].starts_with("The call was not run."));
    assert_eq!(messages[1..], ["removed build/cache/old", "It is gone."]);
}
