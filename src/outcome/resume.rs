//! Works out where a cut array stopped.

use super::{Outcome, Resume};
use crate::json::{Formatter, Kind, Tree, paths};
use crate::record::Record;
use crate::text::is_space;

/// The outermost array open at the cut that has a whole element, or else the outermost one.
/// `cut` is where the `record` of the cut stands in the output.
pub fn find(outcome: &Outcome, record: &Record, cut: usize) -> Option<Resume> {
    // A number that touches the cut may have lost digits.
    let dropped = outcome.input[record.span().start as usize..].first();
    let ends_cleanly = dropped.is_some_and(|&byte| byte == b',' || is_space(byte));

    let tree = Tree::new(&outcome.json);
    let open = std::iter::successors(Some(tree.root()), |node| node.children().last());
    let arrays =
        open.take_while(|node| node.span().end > cut).filter(|node| node.kind() == Kind::Array);
    let mut stops = arrays.map(|array| {
        let whole = array.children().take_while(|element| {
            let may_go_on =
                !ends_cleanly && element.text().ends_with(|last: char| last.is_ascii_digit());
            element.span().end + usize::from(may_go_on) <= cut
        });
        (array, whole.enumerate().last())
    });
    let outermost = stops.next()?;
    let (array, last) = std::iter::once(outermost)
        .chain(stops)
        .find(|(_, last)| last.is_some())
        .unwrap_or(outermost);
    Some(Resume {
        path: paths(&outcome.json, [array.span().start]).pop()?,
        count: last.map_or(0, |(index, _)| index + 1),
        last: last.map(|(_, element)| Formatter::compact().format(element.text())),
    })
}
