//! The arguments of MiniMax M3, whose elements nest. Each is named after its key, and those of a
//! list are named `item`.

use super::cursor::Cursor;
use super::elements::{Member, object};
use crate::json::{brief, quote};
use crate::markup::{MINIMAX, Marker};
use crate::rule::Rule;
use crate::verify::Shapes;

/// Elements may nest so deep, which is far more than a schema can check.
const DEEPEST: usize = 128;
const ITEM: &str = "item";

/// An element that is open.
struct Element<'s> {
    name: String,
    shapes: Option<Shapes<'s>>,
    children: Vec<Member>,
}

impl<'a> Cursor<'a> {
    pub fn nested_members(&mut self, call: &Marker, shapes: Option<Shapes<'a>>) -> Vec<Member> {
        // The first stands for the call itself.
        let mut open = vec![Element { name: String::new(), shapes, children: Vec::new() }];
        while let Some((text, rest)) = self.rest.split_once(MINIMAX)
            && let Some(rest) = rest.trim_start().strip_prefix('<')
            && let Some((tag, rest)) = rest.split_once('>')
            && let Some(innermost) = open.last()
        {
            let closes = tag.strip_prefix('/') == Some(&innermost.name) && open.len() > 1;
            let opens = !tag.starts_with('/') && open.len() <= DEEPEST;
            let ends_leaf = closes && innermost.children.is_empty();
            let has_stray_text = !ends_leaf && !text.trim().is_empty();
            if !(opens || closes) || has_stray_text {
                break;
            }
            self.rest = rest;
            if opens {
                open.push(innermost.child(tag));
            } else if let Some(element) = open.pop()
                && let Some(parent) = open.last_mut()
            {
                let json = self.nested_value(&element, text);
                parent.children.push(Member { key: element.name, json });
            }
        }
        if open.len() > 1 && self.peek_marker().is_some_and(|next| next.closes(call)) {
            self.last().fault(Rule::MalformedCall, "an element of the arguments is not closed");
        }
        open.swap_remove(0).children
    }

    /// The JSON for an element that has closed. `text` stood before its closing tag.
    fn nested_value(&mut self, element: &Element, text: &str) -> String {
        let Element { name, shapes, children } = element;
        if children.is_empty() && !text.is_empty() {
            return self.typed(name, text, shapes.as_ref());
        }
        if children.iter().any(|child| child.key != ITEM) {
            return object(children);
        }
        // An empty element may be `[]`, `{}` or `""`, and an object may have the key `item`.
        let admits = |kind| shapes.as_ref().is_some_and(|shapes| shapes.admits(kind));
        let may_be_list = admits("array");
        let may_be_object = admits("object");
        let may_be_text = children.is_empty() && admits("string");
        let readings = [may_be_list, may_be_object, may_be_text];
        let is_decided = readings.into_iter().filter(|&is_admitted| is_admitted).count() == 1;
        if is_decided && may_be_object {
            return object(children);
        }
        if is_decided && may_be_text {
            return quote("");
        }
        // Only a list has two items.
        let is_list = is_decided || children.len() > 1;
        if !is_list {
            let name = brief(&quote(name));
            let message = format!("no schema says whether {name} is a list, an object or text");
            self.last().fault(Rule::UntypedValue, message);
        }
        let items = Vec::from_iter(children.iter().map(|child| child.json.as_str()));
        format!("[{}]", items.join(", "))
    }
}

impl Element<'_> {
    /// The element that opens next inside this one.
    fn child(&self, name: &str) -> Self {
        let shapes = self.shapes.as_ref().map(|shapes| {
            if name == ITEM && shapes.admits("array") {
                shapes.child(&self.children.len().to_string())
            } else {
                shapes.child(name)
            }
        });
        Self { name: name.to_owned(), shapes, children: Vec::new() }
    }
}
