//! Applies live events as a consumer would, and checks what they promise.

use std::collections::HashSet;

use jmend::{Event, Live, Options, Verdict};
use serde_json::Value;

use crate::promises::is_strict;

/// The value that the events so far add up to.
#[derive(Default)]
pub struct Screen {
    pub value: Value,
    /// How often a `set` replaced something.
    pub revisions: usize,
    pub closed: HashSet<String>,
    pub verdict: Option<Verdict>,
    is_started: bool,
}

impl Screen {
    pub fn apply(&mut self, event: Event) {
        assert!(self.verdict.is_none(), "{event:?} comes after the end");
        match event {
            Event::Set { path, value, .. } => self.set(path, value),
            Event::Append { path, text, .. } => {
                assert!(!text.is_empty() && !self.closed.contains(path), "{event:?}");
                let Some(Value::String(string)) = self.value.pointer_mut(path) else {
                    panic!("{event:?} finds no string")
                };
                string.push_str(text);
            }
            Event::Close { path, .. } => {
                assert!(self.value.pointer(path).is_some(), "{event:?} finds nothing");
                assert!(self.closed.insert(path.to_owned()), "{event:?} comes twice");
            }
            Event::End { verdict, .. } => self.verdict = Some(verdict),
            _ => panic!("{event:?} is unknown"),
        }
    }

    fn set(&mut self, path: &str, json: &str) {
        assert!(is_strict(json.as_bytes()), "{json:?} is set at {path}");
        // A number can be strict and still too large for `serde_json`.
        let value = serde_json::from_str(json).unwrap_or_default();
        let was_started = std::mem::replace(&mut self.is_started, true);
        if let Some(old) = self.value.pointer_mut(path) {
            *old = value;
            self.revisions += usize::from(was_started);
            let inside = format!("{path}/");
            self.closed.retain(|closed| closed != path && !closed.starts_with(&inside));
            return;
        }
        let (parent, last) = path.rsplit_once('/').expect("a pointer");
        assert!(!self.closed.contains(parent), "{path} is added to a closed container");
        match self.value.pointer_mut(parent) {
            Some(Value::Object(members)) => {
                members.insert(last.replace("~1", "/").replace("~0", "~"), value);
            }
            Some(Value::Array(elements)) if last == elements.len().to_string() => {
                elements.push(value)
            }
            _ => panic!("{path} has no place"),
        }
    }
}

/// Feeds `input` in chunks of `sizes`. The events must add up to the snapshot on the way, and to the
/// repaired value at the end.
pub fn check(input: &[u8], sizes: impl Iterator<Item = usize>) -> Screen {
    let shown = String::from_utf8_lossy(&input[..input.len().min(2000)]);
    let (mut live, mut screen, mut rest) = (Live::new(Options::new()), Screen::default(), input);
    let agrees = |json: &str, screen: &Screen| {
        is_strict(json.as_bytes())
            && serde_json::from_str::<Value>(json).ok().is_none_or(|value| value == screen.value)
    };
    for (index, size) in sizes.chain([usize::MAX]).enumerate() {
        let (chunk, after) = rest.split_at(size.min(rest.len()));
        live.feed(chunk, |event| screen.apply(event)).expect("within the limit");
        if let Some(snapshot) =
            (index < 64 || index.is_power_of_two()).then(|| live.snapshot()).flatten()
        {
            assert!(agrees(&snapshot, &screen), "{shown:?} has the snapshot {snapshot:?}");
        }
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    let (finished, whole) = (live.finish(|event| screen.apply(event)), jmend::repair(input));
    match (finished, whole) {
        (Ok(finished), Ok(whole)) => {
            assert_eq!(finished.json(), whole.json(), "{shown:?}");
            assert_eq!(screen.verdict, Some(whole.verdict()), "{shown:?}");
            assert!(agrees(whole.json(), &screen), "{shown:?} shows {}", screen.value);
        }
        (Err(finished), Err(whole)) => assert_eq!(finished.kind(), whole.kind(), "{shown:?}"),
        _ => panic!("{shown:?} has a value in only one way"),
    }
    screen
}
