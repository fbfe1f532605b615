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
    let (mut paths, mut open) = (Vec::new(), Vec::new());
    for token in Tokens::new(json) {
        let between = if token.kind == Kind::Close { token.span.end } else { token.span.start };
        while offsets.next_if(|&offset| offset < between).is_some() {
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
        match token.kind {
            _ if offsets.peek().is_none() => break,
            Kind::Object | Kind::Array => open.push(Segment::Elements(0)),
            _ => {}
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
    match segment.contains(['~', '/']) {
        true => pointer.push_str(&segment.replace('~', "~0").replace('/', "~1")),
        false => pointer.push_str(segment),
    }
}
