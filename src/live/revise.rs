//! Tells the difference between the value that was shown and a new reading of it.

use std::borrow::Cow;
use std::collections::HashSet;

use super::event::{Event, Listener};
use super::narrator::Narrator;
use super::path::Path;
use crate::json::{Kind, Node, Tree, decode, push_segment};
use crate::text::Slice;

/// Strict JSON in which whatever ends after `whole_until` is still open.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub json: &'a str,
    pub whole_until: usize,
}

impl View<'_> {
    fn is_whole(self, node: Node) -> bool {
        node.span().end <= self.whole_until
    }
}

enum Task<'t> {
    Compare { segment: Option<Cow<'t, str>>, before: Option<Node<'t>>, after: Node<'t> },
    Close,
}

pub fn tell(old: View, new: View, listener: Listener) {
    let (old_tree, new_tree) = (Tree::new(old.json), Tree::new(new.json));
    let (before, after) = (Some(old_tree.root()), new_tree.root());
    let mut tasks = vec![(0, Task::Compare { segment: None, before, after })];
    let mut path = Path::default();
    while let Some((path_len, task)) = tasks.pop() {
        path.truncate(path_len);
        let Task::Compare { segment, before, after } = task else {
            listener(Event::Close { path: &path.text });
            continue;
        };
        if let Some(segment) = segment {
            push_segment(&mut path.text, &segment);
        }
        let Some(before) = before.filter(|&before| grows_into(old, before, new, after)) else {
            let whole_until = new.whole_until.saturating_sub(after.span().start);
            let mut narrator = Narrator::at(path);
            narrator.tell(after.text(), whole_until, listener);
            path = narrator.path;
            continue;
        };
        if after.kind() != Kind::Scalar && new.is_whole(after) && !old.is_whole(before) {
            tasks.push((path.text.len(), Task::Close));
        }
        if after.kind() == Kind::String {
            let whole = decode(after.text());
            let text = whole.part(decode(before.text()).len()..);
            if !text.is_empty() {
                path.append(text, listener);
            }
        }
        let (first, mut earlier) = (tasks.len(), before.entries());
        tasks.extend(after.entries().map(|(segment, after)| {
            let before = earlier.next().map(|(_, before)| before);
            (path.text.len(), Task::Compare { segment: Some(segment), before, after })
        }));
        tasks[first..].reverse();
    }
}

/// Whether `before` can stay where it is, with only its parts revised and more added if it is open.
fn grows_into(old: View, before: Node, new: View, after: Node) -> bool {
    let is_closed = old.is_whole(before);
    match after.kind() {
        kind if kind != before.kind() => false,
        Kind::Scalar => before.text() == after.text(),
        _ if is_closed && !new.is_whole(after) => false,
        Kind::String if is_closed => decode(before.text()) == decode(after.text()),
        Kind::String => decode(after.text()).starts_with(&*decode(before.text())),
        kind => {
            let mut later = after.entries().map(|(segment, _)| segment);
            // Revising the first of a repeated key would undo the last.
            let has_repeat = || {
                let mut seen = HashSet::new();
                kind == Kind::Object && !before.entries().all(|(key, _)| seen.insert(key))
            };
            before.entries().all(|(segment, _)| later.next() == Some(segment))
                && !(is_closed && later.next().is_some())
                && (!has_repeat() || before.text() == after.text())
        }
    }
}
