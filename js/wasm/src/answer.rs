//! A result as one string, since each crossing into JavaScript costs more than a small repair.
//!
//! An answer is a report on one line, and then the repaired text, if there is any. A failure that
//! has no report has its cause under `error`.

use jmend::__private::quote;
use jmend::parts::Diagnostic;
use jmend::{Error, ErrorKind, Report};

#[cfg(feature = "core")]
pub fn answer(result: Result<jmend::Outcome, Error>, input: &[u8]) -> String {
    match result {
        Ok(outcome) => {
            let mut report = outcome.report();
            report.value = None;
            in_utf16(&mut report, input);
            report.to_json() + "\n" + outcome.json()
        }
        Err(error) => failure(&error, input),
    }
}

pub fn failure(error: &Error, input: &[u8]) -> String {
    match error.report().cloned() {
        Some(mut report) => {
            in_utf16(&mut report, input);
            report.to_json()
        }
        None => {
            let is_limit = matches!(error.kind(), ErrorKind::TooDeep | ErrorKind::TooLarge);
            format!(r#"{{"error":{},"isLimit":{is_limit}}}"#, quote(&error.to_string()))
        }
    }
}

/// Makes each span index the JavaScript string. A lone surrogate came as one invalid byte.
pub fn in_utf16(report: &mut Report, input: &[u8]) {
    let Report { records, findings, notices, objections, .. } = report;
    let mut offsets = Vec::new();
    for Diagnostic { span, input_span, .. } in
        [records, findings, notices, objections].into_iter().flatten()
    {
        span.clone_from(input_span);
        offsets.extend([&mut span.start, &mut span.end]);
    }
    offsets.sort_by_cached_key(|offset| **offset);
    let (mut bytes, mut units) = (0, 0);
    for offset in offsets {
        units += utf16_len(input.get(bytes..*offset).unwrap_or_default());
        (bytes, *offset) = (*offset, units);
    }
}

/// In sums that fit a byte, which the compiler turns into vectors.
pub fn utf16_len(bytes: &[u8]) -> usize {
    let units = |&byte: &u8| u8::from(byte & 0xC0 != 0x80) + u8::from(byte & 0xF8 == 0xF0);
    bytes.chunks(112).map(|chunk| usize::from(chunk.iter().map(units).sum::<u8>())).sum()
}
