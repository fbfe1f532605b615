//! What must hold for any provider's response, as checks that panic.

use jmend::calls::End;
use jmend::{Calls, Options, Response};

use crate::promises::is_strict;

pub fn read(mut calls: Calls, input: &[u8], chunk_len: usize) -> Result<Response, jmend::Error> {
    input.chunks(chunk_len).try_for_each(|chunk| calls.feed(chunk))?;
    calls.finish()
}

/// The lines that `jmend calls` would print.
pub fn printed(response: &Response) -> Vec<String> {
    response.approved().into_iter().flatten().map(|call| call.to_json()).collect()
}

/// Chunks change nothing, and a call passes only whole, after a normal end.
pub fn check(input: &[u8], chunk_len: usize, in_text: bool) -> Option<Response> {
    let options = if in_text { Options::new().in_text() } else { Options::new() };
    check_with(&options, input, chunk_len)
}

pub fn check_with(options: &Options, input: &[u8], chunk_len: usize) -> Option<Response> {
    let shown = String::from_utf8_lossy(&input[..input.len().min(2000)]);
    let [whole, chunked] = [usize::MAX, chunk_len].map(|len| read(options.reader(), input, len));
    let outline = |result: &Result<Response, jmend::Error>| {
        result.as_ref().map(Response::to_json).map_err(ToString::to_string)
    };
    assert_eq!(outline(&whole), outline(&chunked), "chunks change {shown:?}");
    let response = whole.ok()?;
    assert!(is_strict(response.to_json().as_bytes()), "{shown:?}");
    for call in &response.calls {
        assert_eq!(call.arguments.is_some(), call.report.verdict.is_accepted(), "{shown:?}");
        assert_eq!(call.arguments.is_none(), call.report.feedback.is_some(), "{shown:?}");
        if let Some(arguments) = &call.arguments {
            assert!(response.end == End::Complete && !call.name.is_empty(), "{shown:?}");
            assert!(arguments.starts_with('{') && is_strict(arguments.as_bytes()), "{shown:?}");
        }
    }
    Some(response)
}
