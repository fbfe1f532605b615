//! JSON Lines.

use serde::de::IgnoredAny;

use super::{Sink, unusable};
use crate::diagnostics::clip;
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

/// A file with no row among this many lines, or this many bytes, is not JSON Lines.
const MOST_DOUBTED: usize = 1000;
const MOST_DOUBTED_BYTES: usize = 16 << 20;

/// While the file `is_doubted`, its lines wait: in another format, each would be a dead letter.
pub fn read(mut input: Input, limit: u64, mut is_doubted: bool, sink: Sink) -> Result<(), Trouble> {
    let (mut line, mut number, mut waiting) = (Vec::new(), 0, Vec::<(u64, Vec<u8>)>::new());
    let mut doubted_bytes = 0;
    while waiting.len() < MOST_DOUBTED
        && doubted_bytes < MOST_DOUBTED_BYTES
        && input.read_line(limit, &mut line)?
    {
        number += 1;
        let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line);
        let is_in_array = waiting.first().is_some_and(|(_, first)| first.trim_ascii() == b"[");
        is_doubted = is_doubted && (is_in_array || !looks_like_row(text, limit));
        if is_doubted {
            doubted_bytes += text.len();
            waiting.extend((!text.trim_ascii().is_empty()).then(|| (number, text.to_vec())));
        } else if !waiting.drain(..).all(|(number, line)| sink(number, &line, true))
            || !sink(number, text, input.has_line())
        {
            break;
        }
    }
    let Some((_, first)) = waiting.first() else { return Ok(()) };
    let advice = match std::str::from_utf8(first) {
        _ if first.starts_with(b"\x1f\x8b") => {
            "; it is gzipped, so give it a name that ends in .gz".to_owned()
        }
        Ok(first) => format!(". It starts: {}. Name its format with --format", clip(first, 60)),
        Err(_) => NAME_THE_ENCODING.to_owned(),
    };
    Err(unusable(
        &input.name,
        &format!("it is not JSON Lines, with an object on each line{advice}"),
    ))
}

/// A row that is cut or too long counts. A line of an object that is spread over many does not.
fn looks_like_row(line: &[u8], limit: u64) -> bool {
    let is_object = || {
        line.trim_ascii_start().starts_with(b"{")
            && serde_json::from_slice::<IgnoredAny>(line).is_ok()
    };
    line.len() as u64 > limit
        || line.starts_with(b"{\"") && !line.ends_with(b",") && !line.contains(&b'\r')
        || is_object()
}
