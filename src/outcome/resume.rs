//! Works out where a cut array stopped.

use std::ops::Range;

use super::{Outcome, Resume};
use crate::json::{Formatter, Kind, Tokens, paths};
use crate::record::Record;
use crate::text::{Slice, is_space};

struct Container {
    is_array: bool,
    start: usize,
    /// How many whole items it has, and the last of them.
    count: usize,
    last: Option<Range<usize>>,
}

/// The outermost array open at the cut that has a whole element, or else the outermost one.
/// `cut` is where the `record` of the cut stands in the output.
pub fn find(outcome: &Outcome, record: &Record, cut: usize) -> Option<Resume> {
    // A number that touches the cut may have lost digits.
    let dropped = outcome.input[record.span().start as usize..].first();
    let ends_cleanly = dropped.is_some_and(|&byte| byte == b',' || is_space(byte));

    let (json, mut open) = (&*outcome.json, Vec::new());
    for token in Tokens::new(json).take_while(|token| token.span.end <= cut) {
        let Range { start, end } = token.span;
        let whole = match token.kind {
            Kind::Object | Kind::Array => {
                open.push(Container {
                    is_array: token.kind == Kind::Array,
                    start,
                    count: 0,
                    last: None,
                });
                continue;
            }
            Kind::Close => open.pop()?.start..end,
            _ if end == cut && !ends_cleanly && json.as_bytes()[end - 1].is_ascii_digit() => {
                continue;
            }
            _ => start..end,
        };
        if let Some(container) = open.last_mut() {
            (container.count, container.last) = (container.count + 1, Some(whole));
        }
    }
    let mut arrays = open.iter().filter(|container| container.is_array);
    let array = arrays.clone().find(|array| array.count > 0).or(arrays.next())?;
    Some(Resume {
        path: paths(json, [array.start]).pop()?,
        count: array.count,
        last: array.last.clone().map(|last| Formatter::compact().format(json.part(last))),
    })
}
