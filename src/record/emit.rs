//! Applies edits to the input. This is the only way that output is made.

use std::borrow::Cow;
use std::ops::Range;

use crate::record::Edit;

/// `range` of `input` with `edits`, which are in order and inside it. If they only trim its ends,
/// the result is borrowed.
pub fn apply<'a>(input: &'a [u8], mut range: Range<usize>, mut edits: &[Edit]) -> Cow<'a, str> {
    while let [first, rest @ ..] = edits
        && first.text.is_empty()
        && first.span.start == range.start
    {
        range.start = first.span.end;
        edits = rest;
    }
    while let [rest @ .., last] = edits
        && last.text.is_empty()
        && last.span.end == range.end
    {
        range.end = last.span.start;
        edits = rest;
    }
    if edits.is_empty() {
        return as_text(&input[range]);
    }
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut output = String::with_capacity(range.len() + added);
    // Checking once is faster than checking each gap between dense edits.
    let whole = simdutf8::basic::from_utf8(&input[range.clone()]).unwrap_or_default();
    let mut at = range.start;
    // An empty edit at the end makes the loop copy the last gap too.
    let last = Edit::new(edits[0].rule, range.end..range.end, "");
    for edit in edits.iter().chain([&last]) {
        match whole.get(at - range.start..edit.span.start - range.start) {
            Some(gap) => output.push_str(gap),
            None => output.push_str(&as_text(&input[at..edit.span.start])),
        }
        match edit.text.as_bytes() {
            // Most replacements are one quote, and a call to copy it costs more than the copy.
            &[byte @ ..0x80] => output.push(byte.into()),
            _ => output.push_str(&edit.text),
        }
        at = edit.span.end;
    }
    output.into()
}

/// The planner leaves no invalid byte outside an edit, so the fallback only rules out a panic.
fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => String::from_utf8_lossy(bytes),
    }
}
