//! Responses that real providers sent.

use jmend::calls::End;
use jmend::{Calls, Options, Provider, Rule};
use jmend_testkit::responses::{check, printed, read};
use jmend_testkit::{corpora, is_value};
use serde_json::Value;

/// Each recording's name and bytes, and what it says.
fn recordings() -> Vec<(String, Vec<u8>, Value)> {
    let mut recordings = Vec::new();
    for provider in Provider::ALL {
        for entry in
            std::fs::read_dir(corpora::path(&format!("recordings/{}", provider.name()))).unwrap()
        {
            let path = entry.unwrap().path();
            if !path.to_string_lossy().ends_with(".expect.json") {
                let expected = std::fs::read(path.with_extension("expect.json")).unwrap();
                let name = format!("{}/{}", provider.name(), path.file_name().unwrap().display());
                recordings.push((
                    name,
                    std::fs::read(path).unwrap(),
                    serde_json::from_slice(&expected).unwrap(),
                ));
            }
        }
    }
    assert_eq!(recordings.len(), 86);
    recordings
}

pub fn say_what_is_expected() {
    for (name, bytes, expected) in recordings() {
        for chunk_len in [1, 2, 7, 4096] {
            check(&bytes, chunk_len, false);
        }
        let response = check(&bytes, 61, false).expect(&name);
        assert_eq!(response.provider.unwrap().name(), expected["provider"], "{name}");
        assert_eq!(response.end.name(), expected["end"], "{name}: {:?}", response.reason);
        assert_eq!(response.text, expected["text"], "{name}");
        assert_eq!(response.approved().is_some(), response.end == End::Complete, "{name}");
        assert_eq!(printed(&check(&bytes, 61, true).unwrap()), printed(&response), "{name}");

        // The expected calls are listed whatever the end.
        let lenient = Calls::new(Options::new().allow(Rule::AbnormalEnd));
        let calls = read(lenient, &bytes, usize::MAX).unwrap().calls;
        let expected = expected["calls"].as_array().unwrap();
        assert_eq!(calls.len(), expected.len(), "{name}");
        for (call, expected) in calls.iter().zip(expected) {
            assert_eq!(
                (call.id.as_deref(), &*call.name),
                (expected["id"].as_str(), expected["name"].as_str().unwrap())
            );
            let arguments = call.arguments.as_deref().unwrap_or("null");
            assert!(is_value(arguments, &expected["arguments"]), "{name}: {call:?}");
        }
    }
}

pub fn pass_nothing_when_cut() {
    #[rustfmt::skip]
    const SIGNALS: [&str; 8] = [
        "\"finish_reason\":\"", "[DONE]", "\"response.completed\"", "\"stop_reason\":\"",
        "\"finishReason\"", "\"done\":true", "\"stopReason\"", "\"status\":\"completed\"",
    ];
    for (name, bytes, _) in recordings() {
        let whole = printed(&read(Calls::new(Options::new()), &bytes, usize::MAX).unwrap());
        let is_whole = name.contains("-whole");
        let is_signal = |at: &usize| {
            let solid = bytes[*at..].iter().filter(|byte| **byte != b' ');
            SIGNALS[..if is_whole { 8 } else { 7 }]
                .iter()
                .any(|signal| solid.clone().take(signal.len()).eq(signal.as_bytes()))
        };
        let first_signal = match is_whole {
            true => bytes.trim_ascii_end().len(),
            false => (0..bytes.len()).find(is_signal).unwrap_or(bytes.len()),
        };
        // Each cut reads all that comes before it, so the middle of a long recording is sampled.
        let stride = 1 + bytes.len().pow(2) / 8_000_000;
        let is_tried = |end: &usize| {
            end.is_multiple_of(stride)
                || end.abs_diff(first_signal) < 150
                || end + 150 > bytes.len()
        };
        for end in (0..bytes.len()).filter(is_tried) {
            let Ok(response) = read(Calls::new(Options::new()), &bytes[..end], usize::MAX) else {
                continue;
            };
            assert!(end >= first_signal || response.approved().is_none(), "{name} at {end}");
            assert!(printed(&response).iter().all(|call| whole.contains(call)), "{name} at {end}");
        }
    }
}
