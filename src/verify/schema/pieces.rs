//! Cuts a large value into small ones that have the same paths, since the validator lists all the
//! errors of a value at once.

use std::ops::{ControlFlow, Range};

use crate::json::{Kind, Node};
use crate::text::Slice;

/// Some short members beside a large one go with it, since one may be the tag that picks a union's
/// branch. These bound how many go, among how many they are looked for, and their length.
const MOST_TAGS: usize = 8;
const MEMBERS_SEARCHED: usize = 1024;
const LONGEST_TAG: usize = 127;
/// In the pieces after it, null keeps the place of a longer fixed element.
const LONGEST_FIXED: usize = 1024;

/// A run of the items of one container, in a value of its own.
pub struct Piece {
    pub json: String,
    /// Where the run is in `json`.
    pub run: Range<usize>,
    /// Where the run starts in the whole value.
    pub origin: usize,
}

type Visit<'a> = &'a mut dyn FnMut(Piece) -> ControlFlow<()>;

/// Shows `visit` the pieces in order, until it breaks off. Runs are about `size` long. The first
/// `fixed` elements of a list have schemas of their own, so they keep their places.
pub fn cut(root: Node, size: usize, fixed: usize, visit: Visit) {
    let mut cutter = Cutter { json: root.text(), base: root.span().start, size, fixed, visit };
    let _ = cutter.container(root, "", "");
}

struct Cutter<'a> {
    json: &'a str,
    /// The position of `json` in the text that spans refer to.
    base: usize,
    size: usize,
    fixed: usize,
    visit: Visit<'a>,
}

impl<'a> Cutter<'a> {
    /// Cuts up `node`, and puts each run between `before` and `after`, which stand for the
    /// containers around it. This may recurse, since the validator has limited the depth.
    fn container(&mut self, node: Node, before: &str, after: &str) -> ControlFlow<()> {
        let is_object = node.kind() == Kind::Object;
        let mut before = format!("{before}{}", node.text().part(..1));
        let after = format!("{}{after}", if is_object { '}' } else { ']' });
        let tags = if is_object { self.tags_of(node) } else { String::new() };

        let mut run_start = None;
        let mut items = items_of(node).enumerate().peekable();
        while let Some((index, Item { span, value })) = items.next() {
            let is_fixed = !is_object && index < self.fixed;
            if self.is_large(value) {
                let key = self.text(span.start..value.span().start);
                self.container(value, &[&before, &tags, key].concat(), &after)?;
            } else {
                let run = run_start.take().unwrap_or(span.start)..span.end;
                let next_may_join =
                    items.peek().is_some_and(|(_, next)| !self.is_large(next.value));
                if next_may_join && !is_fixed && run.len() < self.size {
                    run_start = Some(run.start);
                    continue;
                }
                self.show(&before, run, &after)?;
            }
            if is_fixed {
                before += if value.text().len() > LONGEST_FIXED { "null" } else { value.text() };
                before += ",";
            }
        }
        ControlFlow::Continue(())
    }

    fn show(&mut self, before: &str, run: Range<usize>, after: &str) -> ControlFlow<()> {
        let piece = Piece {
            json: [before, self.text(run.clone()), after].concat(),
            run: before.len()..before.len() + run.len(),
            origin: run.start,
        };
        (self.visit)(piece)
    }

    /// The first short members of `object`, each with a comma after it.
    fn tags_of(&self, object: Node) -> String {
        let members = items_of(object).take(MEMBERS_SEARCHED).map(|item| self.text(item.span));
        let tags = members.filter(|member| member.len() <= LONGEST_TAG).take(MOST_TAGS);
        tags.flat_map(|tag| [tag, ","]).collect()
    }

    /// Whether `node` is a container that must be cut up itself.
    fn is_large(&self, node: Node) -> bool {
        node.size() > 1 && node.text().len() > self.size
    }

    fn text(&self, span: Range<usize>) -> &'a str {
        self.json.part(span.start - self.base..span.end - self.base)
    }
}

/// An element, or a member with its key.
struct Item<'t> {
    span: Range<usize>,
    value: Node<'t>,
}

fn items_of(container: Node<'_>) -> impl Iterator<Item = Item<'_>> {
    let mut children = container.children();
    std::iter::from_fn(move || {
        let first = children.next()?;
        let value = if container.kind() == Kind::Object { children.next()? } else { first };
        Some(Item { span: first.span().start..value.span().end, value })
    })
}
