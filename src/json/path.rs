//! JSON Pointers for offsets into strict JSON.

use super::tokens::{Kind, Tokens, decode};
use crate::text::Slice;

/// A longer pointer stops at an ancestor, or one huge key would be repeated for every record in it.
const LONGEST: usize = 4096;

enum Segment<'a> {
    Key(&'a str),
    /// How many elements have started.
    Elements(usize),
}

/// The pointer for each of the ascending `offsets`: that of the value or member whose token holds
/// the offset, or else that of the container around it.
pub fn paths(json: &str, offsets: impl IntoIterator<Item = usize>) -> Vec<String> {
    let mut offsets = offsets.into_iter().peekable();
    let mut paths = Vec::new();
    // For each open container, the item that the walk is at.
    let mut open = Vec::new();
    for token in Tokens::new(json) {
        // The gap before a token is the container's own, and so is its closer.
        let gap_end = if token.kind == Kind::Close { token.span.end } else { token.span.start };
        while offsets.next_if(|&offset| offset < gap_end).is_some() {
            paths.push(pointer(&open[..open.len().saturating_sub(1)]));
        }
        match (token.kind, open.last_mut()) {
            (Kind::Close, _) => drop(open.pop()),
            (Kind::Key, Some(segment)) => *segment = Segment::Key(json.part(token.span.clone())),
            (_, Some(Segment::Elements(count))) => *count += 1,
            _ => {}
        }
        while offsets.next_if(|&offset| offset < token.span.end).is_some() {
            paths.push(pointer(&open));
        }
        if offsets.peek().is_none() {
            break;
        }
        if matches!(token.kind, Kind::Object | Kind::Array) {
            open.push(Segment::Elements(0));
        }
    }
    paths.extend(offsets.map(|_| String::new()));
    paths
}

fn pointer(segments: &[Segment]) -> String {
    let mut pointer = String::new();
    for segment in segments {
        let key_len = if let Segment::Key(key) = segment { key.len() } else { 0 };
        if pointer.len() + key_len > LONGEST {
            break;
        }
        match segment {
            Segment::Key(key) => push_segment(&mut pointer, &decode(key)),
            Segment::Elements(count) => push_segment(&mut pointer, &(count - 1).to_string()),
        }
    }
    pointer
}

/// Extends a pointer by a decoded key or an index.
pub fn push_segment(pointer: &mut String, segment: &str) {
    pointer.push('/');
    if segment.contains(['~', '/']) {
        pointer.push_str(&segment.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(segment);
    }
}
