//! Closes a document that stops before its end.

use super::{Container, Expect, Inside, State, number, word};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::Text;

/// Adds the edit that closes everything open, for a document that ends where `text` does.
/// Returns `false` if nothing of a value was written.
pub fn close(text: Text, state: &State, rule: Rule, edits: &mut Vec<Edit>) -> bool {
    let next = text.skip_space(state.pos);
    let half = &text.bytes[next..];
    let reads_value = state.expect.wants_value() && state.inside == Inside::Nothing;
    let number_len = number::strict_prefix(text.after(next));

    // Where the edit starts, and what completes the last token before the closers.
    let (start, completion) = if matches!(state.inside, Inside::String(_)) && !state.in_key() {
        (state.pos, "\"")
    } else if reads_value && let Some(literal) = word::completion(half) {
        (next, literal)
    } else if reads_value && number_len > 0 {
        (next + number_len, "")
    } else if !state.expect.is_pending() {
        (state.pos, "")
    } else if state.nest.containers().all(|container| container == Container::Wrapper) {
        return false;
    } else if let Some(item) = state.item {
        // `{"a": 1, "b":` loses its last key, with the comma.
        edits.truncate(item.edits);
        (item.pos, "")
    } else {
        (state.pos, filler(state))
    };
    let closers = state.nest.containers().map(Container::closer);
    let replacement: String = std::iter::once(completion).chain(closers).collect();
    edits.push(Edit::new(rule, start..text.len(), replacement));
    true
}

/// What completes an item whose start is behind the horizon and so cannot be dropped.
pub fn filler(state: &State) -> &'static str {
    match state.expect {
        Expect::Key => "\"\":null",
        Expect::Colon if state.in_key() => "\":null",
        Expect::Colon => ":null",
        _ => "null",
    }
}
