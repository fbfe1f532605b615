//! Weighs the text after a document: the more it looks like the rest of it, the dearer it is to
//! call it prose.

use super::budget::Budget;
use super::cues::{self, quoted_key_len};
use super::reading::Cost;
use crate::text::*;

#[derive(Clone, Copy)]
pub struct Tail {
    pub pos: usize,
    /// Where the document stopped, if it was not closed.
    pub stop: Option<usize>,
    /// Brackets opened in the tail. What is inside them belongs to some other value.
    depth: u8,
    on_first_line: bool,
}

impl Tail {
    pub fn after_close(pos: usize) -> Self {
        Self { pos, stop: None, depth: 0, on_first_line: true }
    }

    pub fn after_stop(pos: usize) -> Self {
        Self { stop: Some(pos), on_first_line: false, ..Self::after_close(pos) }
    }

    pub fn future(self) -> (u8, bool) {
        (self.depth, self.on_first_line)
    }

    /// Whether nothing further can count: the text ends, or a fence seals a closed document.
    pub fn is_final(self, text: Text) -> bool {
        let next = cues::skip_space(text.after(self.pos));
        self.pos == text.len() || self.on_first_line && next.starts_with(b"```")
    }

    /// Passes one line, or a piece of it, and returns its cost.
    pub fn advance(&mut self, text: Text) -> Cost {
        let rest = text.after(self.pos);
        let line = first_line(&rest[..rest.len().min(512)]);
        let mut cost = self.signs(line);
        // Blank space does not use up the first line, so that the start is still to be judged.
        if !skip(line, is_blank).is_empty() && std::mem::take(&mut self.on_first_line) {
            cost += start_cost(line, text.behind(self.pos, 1) != b"\n");
        }
        self.pos += line.len() + usize::from(rest.get(line.len()) == Some(&b'\n'));
        cost
    }

    /// Keys and unmatched closers, outside code spans.
    fn signs(&mut self, line: &[u8]) -> Cost {
        let (mut cost, mut in_code, mut parens) = (0, false, 0u32);
        let mut in_string = false;
        for (at, byte) in line.iter().enumerate() {
            match byte {
                b'"' if self.depth > 0 && !line[..at].ends_with(b"\\") => in_string ^= true,
                _ if in_string => {}
                b'`' => in_code ^= true,
                _ if in_code => {}
                b'{' | b'[' => self.depth = self.depth.saturating_add(1),
                b'(' => parens += 1,
                b')' | b']' if parens > 0 && (*byte == b')' || self.depth == 0) => parens -= 1,
                b'}' | b']' if self.depth > 0 => self.depth -= 1,
                b'}' | b']' if at > 0 && line[at - 1] == *byte => {}
                b'}' | b']' => cost += 11,
                b'"' | b'\'' if self.depth == 0 => {
                    let key = quoted_key_len(&line[at..]);
                    let value = key.map(|len| skip(&line[at + len..], is_blank));
                    cost += 8 * Cost::from(value.is_some_and(cues::starts_value));
                }
                _ => {}
            }
        }
        cost
    }
}

/// The charge for the tail's first line, by its length if the document ended on that line too.
fn start_cost(line: &[u8], shares_line: bool) -> Cost {
    let words = skip(line, is_blank);
    let length = words.len() as Cost / 8;
    match words {
        [b',' | b';', next @ ..] if matches!(skip(next, is_blank), [] | [b'{' | b'[', ..]) => 1,
        [b'{' | b'[' | b'<' | b'`', ..]
            if !shares_line || !words.contains(&b'"') || words[0] != b'`' =>
        {
            0
        }
        // One closer too many, which `signs` has charged for.
        [closer @ (b'}' | b']'), ..]
            if matches!(skip(words, |byte| byte == *closer || is_blank(byte)), [] | [b'<', ..]) =>
        {
            -2
        }
        [b',' | b':' | b'"' | b'\'', ..] => 8 + length,
        _ if !shares_line => 0,
        _ if words.len() == line.len() && !words.starts_with(b".") => 8 + length,
        _ => length,
    }
}

/// Whether nothing, another value or a fence follows a closed document.
pub fn is_plainly_over(text: Text, end: usize) -> bool {
    matches!(cues::skip_space(text.after(end)), [] | [b'{' | b'[', ..] | [b'`', b'`', b'`', ..])
}

/// Whether the text after a closed document gives reason to think that it closed too early.
pub fn continues(text: Text, end: usize, budget: &mut Budget) -> bool {
    let rest = text.after(end);
    budget.earn(end);
    match cues::skip_space(rest) {
        _ if is_plainly_over(text, end) || budget.is_low() => return false,
        [b',', next @ ..] if matches!(cues::skip_space(next), [b'"' | b'\'' | b'0'..=b'9', ..]) => {
            return true;
        }
        _ if rest.starts_with(b"\"") => return true,
        _ => {}
    }
    let mut tail = Tail::after_close(end);
    let lines = rest[..rest.len().min(1024)].split(|&byte| byte == b'\n');
    let mut lines = lines.take_while(|line| !skip(line, is_blank).starts_with(b"```"));
    lines.any(|line| {
        budget.spend(1 + line.len() / 2);
        tail.signs(line) > 0
    })
}
