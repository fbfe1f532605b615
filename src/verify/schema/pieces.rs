//! Cuts a large value into small ones that have the same paths, since the validator lists all the
//! errors of a value at once.

use std::ops::Range;

use crate::json::{Kind, Node};
use crate::text::Slice;

/// How much of the members beside a large one goes with it, for a tag that picks a union's branch.
const CONTEXT: usize = 1024;

/// A run of the items of one container, in a value of its own.
pub struct Piece {
    pub json: String,
    /// Where the run is in `json`, and where it starts in the whole value.
    pub run: Range<usize>,
    pub origin: usize,
}

/// Shows `each` the pieces in order, until it returns `false`. Runs are about `size` long. The first
/// `fixed` elements of a list have schemas of their own, so they keep their places.
pub fn cut(root: Node, size: usize, fixed: usize, each: &mut dyn FnMut(Piece) -> bool) {
    Cutter { json: root.text(), base: root.span().start, size, fixed, each }
        .container(root, "", "");
}

struct Cutter<'a> {
    json: &'a str,
    base: usize,
    size: usize,
    fixed: usize,
    each: &'a mut dyn FnMut(Piece) -> bool,
}

impl Cutter<'_> {
    /// The validator has limited the depth.
    fn container(&mut self, node: Node, before: &str, after: &str) -> Option<()> {
        let is_object = node.kind() == Kind::Object;
        let items = || {
            let members = node.members().filter(|_| is_object);
            members.chain(node.children().filter(|_| !is_object).map(|element| (element, element)))
        };
        let (json, base) = (self.json, self.base);
        let text = |span: Range<usize>| json.part(span.start - base..span.end - base);
        let whole = |(first, value): (Node, Node)| text(first.span().start..value.span().end);
        let mut opened = format!("{before}{}", node.text().part(..1));
        let after = format!("{}{after}", if is_object { '}' } else { ']' });
        let small =
            items().take(CONTEXT).map(whole).filter(|member| is_object && member.len() < 128);
        let tags = String::from_iter(small.take(CONTEXT / 128).flat_map(|member| [member, ","]));

        let mut run: Option<Range<usize>> = None;
        let mut items = items().enumerate().peekable();
        while let Some((index, item @ (first, value))) = items.next() {
            let is_large = |node: Node| node.size() > 1 && node.text().len() > self.size;
            let is_fixed = !is_object && index < self.fixed;
            if is_large(value) {
                let key = text(first.span().start..value.span().start);
                self.container(value, &[&opened, &tags, key].concat(), &after)?;
            } else {
                let span = run.take().map_or(first.span().start, |run| run.start)..value.span().end;
                let goes_on = items.peek().is_some_and(|(_, (_, next))| !is_large(*next));
                if goes_on && !is_fixed && span.len() < self.size {
                    run = Some(span);
                    continue;
                }
                let json = [&opened, text(span.clone()), &after].concat();
                let run = opened.len()..opened.len() + span.len();
                (self.each)(Piece { json, run, origin: span.start }).then_some(())?;
            }
            if is_fixed {
                opened
                    .extend([if value.text().len() > CONTEXT { "null" } else { whole(item) }, ","]);
            }
        }
        Some(())
    }
}
