//! Works out where a cut array stopped.

use std::ops::Range;

use super::{Outcome, Resume};
use crate::json::{Formatter, Kind, Tokens, paths};
use crate::record::Record;
use crate::text::{Slice, is_space};

/// The outermost array open at the cut that has a whole element, or else the outermost one.
/// `cut` is where the `record` of the cut stands in the output.
pub fn find(outcome: &Outcome, record: &Record, cut: usize) -> Option<Resume> {
    let json = outcome.json();
    let dropped = outcome.input[record.held_span().start..].first();
    let ends_cleanly = dropped.is_some_and(|&byte| byte == b',' || is_space(byte));
    // A number that touches the cut may have lost digits, as the `3` of `[1, 2, 3` may.
    let may_be_short =
        |end: usize| end == cut && !ends_cleanly && json.as_bytes()[end - 1].is_ascii_digit();

    let mut open = Vec::new();
    for token in Tokens::new(json).take_while(|token| token.span.end <= cut) {
        let Range { start, end } = token.span;
        let whole_item = match token.kind {
            Kind::Object | Kind::Array => {
                let is_array = token.kind == Kind::Array;
                open.push(Container { is_array, start, count: 0, last: None });
                continue;
            }
            Kind::Close => open.pop()?.start..end,
            Kind::Scalar if may_be_short(end) => continue,
            Kind::Scalar | Kind::String | Kind::Key => start..end,
        };
        if let Some(container) = open.last_mut() {
            container.count += 1;
            container.last = Some(whole_item);
        }
    }
    let arrays = || open.iter().filter(|container| container.is_array);
    let array = arrays().find(|array| array.count > 0).or_else(|| arrays().next())?;
    Some(Resume {
        path: paths(json, [array.start]).pop()?,
        count: array.count,
        last: array.last.clone().map(|last| Formatter::compact().format(json.part(last))),
    })
}

struct Container {
    is_array: bool,
    start: usize,
    /// How many whole items it has.
    count: usize,
    /// The span of the last whole item.
    last: Option<Range<usize>>,
}
