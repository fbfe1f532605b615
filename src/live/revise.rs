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
    /// Tells how `before` becomes `after`. The root has no `segment`, and a new value no `before`.
    Compare {
        segment: Option<Cow<'t, str>>,
        before: Option<Node<'t>>,
        after: Node<'t>,
    },
    Close,
}

pub fn tell(old: View, new: View, listener: Listener) {
    let old_tree = Tree::new(old.json);
    let new_tree = Tree::new(new.json);
    let root =
        Task::Compare { segment: None, before: Some(old_tree.root()), after: new_tree.root() };
    // Each task comes with the length of the path that it starts from.
    let mut tasks = vec![(0, root)];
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
            path = tell_anew(new, after, path, listener);
            continue;
        };
        let has_closed =
            after.kind() != Kind::Scalar && new.is_whole(after) && !old.is_whole(before);
        if has_closed {
            tasks.push((path.text.len(), Task::Close));
        }
        if after.kind() == Kind::String {
            let whole = decode(after.text());
            let added = whole.part(decode(before.text()).len()..);
            if !added.is_empty() {
                path.append(added, listener);
            }
        }
        let first = tasks.len();
        let mut earlier = before.entries();
        for (segment, after) in after.entries() {
            let before = earlier.next().map(|(_, before)| before);
            tasks.push((path.text.len(), Task::Compare { segment: Some(segment), before, after }));
        }
        // The last task is taken first.
        tasks[first..].reverse();
    }
}

/// Tells all of `node`, in place of whatever stood at `path`.
fn tell_anew(view: View, node: Node, path: Path, listener: Listener) -> Path {
    let mut narrator = Narrator::at(path);
    narrator.tell(node.text(), view.whole_until.saturating_sub(node.span().start), listener);
    narrator.path
}

/// Whether `before` can stay where it is, with only its parts revised and more added if it is open.
fn grows_into(old: View, before: Node, new: View, after: Node) -> bool {
    if after.kind() != before.kind() {
        return false;
    }
    if after.kind() == Kind::Scalar {
        return before.text() == after.text();
    }
    let is_closed = old.is_whole(before);
    // What was told as whole cannot open again.
    if is_closed && !new.is_whole(after) {
        return false;
    }
    if after.kind() == Kind::String {
        let old_text = decode(before.text());
        let new_text = decode(after.text());
        return if is_closed { new_text == old_text } else { new_text.starts_with(&*old_text) };
    }
    let mut later = after.entries().map(|(segment, _)| segment);
    let keeps_entries = before.entries().all(|(segment, _)| later.next() == Some(segment));
    if !keeps_entries || (is_closed && later.next().is_some()) {
        return false;
    }
    // Revising the first of a repeated key would undo the last.
    !has_repeated_key(before) || before.text() == after.text()
}

fn has_repeated_key(node: Node) -> bool {
    let mut seen = HashSet::new();
    node.kind() == Kind::Object && !node.entries().all(|(key, _)| seen.insert(key))
}
