//! Tells a value that differs from the answer from one that only repeats a piece of it.

use std::cell::Cell;
use std::ops::Range;

use crate::grammar::{key_len, strict_number_len};
use crate::json::{Kind, Node, Tree, decode, quote, string_end};
use crate::plan::quoted_key_len;
use crate::text::{Text, at_line_end, count, first_line, is_blank, is_word_byte, skip};

/// How many nodes may be compared in all. Past that, whatever differs is a rival.
const EFFORT: usize = 2_000_000;
/// Decoding so many bytes of a string counts as comparing one node.
const BYTES_PER_NODE: usize = 16;

/// The answer, and the effort that is left for looking into it.
pub struct Pieces<'a> {
    answer: &'a Tree<'a>,
    effort: Cell<usize>,
}

impl<'a> Pieces<'a> {
    pub fn of(answer: &'a Tree<'a>) -> Self {
        Self { answer, effort: Cell::new(EFFORT) }
    }

    /// Whether `json` is the same value as the whole answer.
    pub fn equals(&self, json: &str) -> bool {
        self.answer.equals(&Tree::new(json))
    }

    /// Whether one container in the answer has all the members or elements of `json`.
    pub fn has(&self, json: &str) -> bool {
        let tree = Tree::new(json);
        let piece = tree.root();
        self.nodes().any(|whole| whole.kind() == piece.kind() && self.holds(whole, piece))
    }

    fn holds(&self, whole: Node, piece: Node) -> bool {
        if piece.kind() == Kind::Object {
            piece.members().all(|(key, value)| {
                self.affords(whole.size())
                    && whole.members().any(|(name, other)| name.equals(key) && other.equals(value))
            })
        } else {
            piece.children().all(|item| {
                self.affords(whole.size()) && whole.children().any(|other| other.equals(item))
            })
        }
    }

    fn has_member(&self, key: &str, scalar: &str) -> bool {
        self.has(&format!("{{{key}:{scalar}}}"))
    }

    /// Whether one of the answer's strings is `written`, and no more.
    pub fn quotes(&self, written: &[u8]) -> bool {
        self.nodes().any(|node| {
            node.kind() == Kind::String
                && self.affords(node.text().len() / BYTES_PER_NODE)
                && decode(node.text()).as_bytes() == written.trim_ascii()
        })
    }

    /// Whether the answer has one of the first object's own keys in `json`. Past the effort, it may.
    pub fn shares_key_with(&self, json: &str) -> bool {
        let tree = Tree::new(json);
        let object = tree.root().descendants().find(|node| node.kind() == Kind::Object);
        let mut members = object.into_iter().flat_map(Node::members);
        members.any(|(key, _)| self.has_key(key.text())) || !self.affords(1)
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.nodes().any(|node| node.kind() == Kind::Key && node.text() == key)
    }

    /// The span of the quoted member at `at`, if the answer has no such member.
    pub fn foreign_member(&self, text: Text, at: usize) -> Option<Range<usize>> {
        let rest = text.after(at);
        let key_len = quoted_key_len(rest)?;
        let with_colon = String::from_utf8_lossy(&rest[..key_len]);
        let quoted = with_colon.trim_end_matches([':', '：']).trim_end();
        let key = quote(quoted.get(1..quoted.len() - 1)?);
        let value = skip(&rest[key_len..], is_blank);
        let is_foreign = match scalar(value) {
            Some(scalar) => !self.has_member(&key, scalar),
            None => matches!(value, [b'[' | b'{', ..]) && !self.has_key(&key),
        };
        is_foreign.then_some(at..at + key_len)
    }

    /// The first line of a block such as YAML that gives one of the answer's keys another value.
    pub fn foreign_entry(&self, text: Text, block: &Range<usize>) -> Option<Range<usize>> {
        let mut at = block.start;
        for line in text.bytes[block.clone()].split(|&byte| byte == b'\n') {
            if let Some((key, scalar)) = entry(line)
                && self.has_key(&key)
                && !self.has_member(&key, scalar)
            {
                return Some(at..at + line.len());
            }
            at += line.len() + 1;
        }
        None
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.answer.root().descendants().take_while(|_| self.affords(1))
    }

    /// Spends that much effort, and returns whether any is left.
    fn affords(&self, nodes: usize) -> bool {
        self.effort.set(self.effort.get().saturating_sub(nodes));
        self.effort.get() > 0
    }
}

/// The key and the value of a line such as `- size: 2` or `size = 2`, both as JSON.
fn entry(line: &[u8]) -> Option<(String, &str)> {
    let entry = skip(line, |byte| is_blank(byte) || byte == b'-');
    let (key, rest) = entry.split_at(key_len(entry));
    let [b':' | b'=', value @ ..] = skip(rest, is_blank) else { return None };
    Some((quote(std::str::from_utf8(key).ok()?), scalar(skip(value, is_blank))?))
}

/// The string, number or literal that starts `rest`, unless words go on from it.
fn scalar(rest: &[u8]) -> Option<&str> {
    let word = &rest[..count(rest, is_word_byte)];
    let literal = ["true", "false", "null"]
        .into_iter()
        .find(|literal| literal.as_bytes().eq_ignore_ascii_case(word));
    let len = if let Some(body) = rest.strip_prefix(b"\"") {
        string_end(first_line(body)).0? + "\"\"".len()
    } else if literal.is_some() {
        word.len()
    } else {
        strict_number_len(rest)
    };
    let ends = at_line_end(&rest[len..]) || b"`,.;)}".contains(&rest[len]);
    if len == 0 || !ends {
        return None;
    }
    literal.or_else(|| std::str::from_utf8(&rest[..len]).ok())
}
