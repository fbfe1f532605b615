//! Decides, once a stretch is read, which of its backslashes are text. That rests on its other faults.

use std::ops::Range;

use super::document::{Document, put_in_order};
use crate::grammar;
use crate::record::Edit;
use crate::rule::{Exactness, Rule, RuleSet};
use crate::text::*;

const LONGEST_KEY: usize = 96;

impl Document {
    /// For those since `start`. `used` has the rules of its edits, which are in order.
    pub(super) fn decide_backslashes(&mut self, text: Text, start: usize, mut used: RuleSet) {
        if used.contains(Rule::UnknownEscape) {
            self.drop_markdown_escapes(text);
            used = self.edits.iter().map(|edit| edit.rule).collect();
        }
        if used.contains(Rule::RawControl) {
            self.keep_escapes_of_code(text, start);
        }
        if used.contains(Rule::UnknownEscape) || used.contains(Rule::LiteralBackslash) {
            self.habits.rules.insert(Rule::UnknownEscape);
        }
        let is_guess =
            |rule: Rule| rule.exactness() == Some(Exactness::Lossy) && rule != Rule::CutOff;
        let is_cut_and_raw = used.contains(Rule::CutOff) && used.contains(Rule::RawControl);
        let is_text: fn(&[u8], usize) -> bool =
            match self.habits.rules.contains(Rule::UnknownEscape) {
                true => backslash::is_text_among_raw,
                // The prefix of a valid document keeps its escapes, unless raw line breaks show that
                // its writer does not escape.
                false if is_cut_and_raw || used.rules().any(is_guess) => {
                    backslash::was_meant_as_text
                }
                false => return,
            };
        let literal = self.literal_backslashes(&text.bytes[..self.state.pos], start, is_text);
        if !literal.is_empty() {
            self.edits.extend(literal);
            put_in_order(&mut self.edits);
        }
    }

    /// A writer who has `\_` in a key escapes for Markdown, in its values too.
    fn drop_markdown_escapes(&mut self, text: Text) {
        let is_of_markdown =
            |edit: &Edit| edit.rule == Rule::UnknownEscape && text.get(edit.span.end) == Some(b'_');
        let is_in_key = |edit: &Edit| {
            let after = skip(text.ahead(edit.span.end, LONGEST_KEY), |byte| {
                is_word_byte(byte) || b"\\ -".contains(&byte)
            });
            matches!(after, [b'"' | b'\'', next @ ..] if skip(next, is_blank).starts_with(b":"))
        };
        if self.edits.iter().any(|edit| is_of_markdown(edit) && is_in_key(edit)) {
            self.habits.rules.insert(Rule::MarkdownEscape);
        }
        if self.habits.rules.contains(Rule::MarkdownEscape) {
            for edit in self.edits.iter_mut().filter(|edit| is_of_markdown(edit)) {
                *edit = Edit::new(Rule::MarkdownEscape, edit.span.clone(), "");
            }
        }
    }

    /// A writer who leaves line breaks raw does not mean one by the `\n` in `print("a\n")`.
    fn keep_escapes_of_code(&mut self, text: Text, from: usize) {
        let edits = &self.edits;
        let rule_at = |at: usize| {
            let index = edits.partition_point(|edit| edit.span.end <= at);
            edits.get(index).filter(|edit| edit.span.start <= at).map(|edit| edit.rule)
        };
        let ends_line = |&at: &usize| match (text.bytes[at], rule_at(at)) {
            (b'\n', _) => true,
            (b'"', None) => count_back(&text.bytes[..at], |byte| byte == b'\\') % 2 == 0,
            (b'"', Some(rule)) => !matches!(rule, Rule::InnerQuote | Rule::SingleQuotes),
            (b'\'', rule) => rule == Some(Rule::SingleQuotes),
            _ => false,
        };
        let is_raw_break = |edit: &&Edit| {
            edit.rule == Rule::RawControl && text.get(edit.span.start) == Some(b'\n')
        };
        let (mut kept, mut looked_until) = (Vec::new(), from);
        for raw_break in edits.iter().filter(is_raw_break).map(|edit| edit.span.start) {
            let edges = |range: Range<usize>| {
                let found = memchr::memchr3_iter(b'\n', b'"', b'\'', &text.bytes[range.clone()]);
                found.map(move |at| range.start + at)
            };
            let before = edges(looked_until.min(raw_break)..raw_break).rfind(ends_line);
            let start = before.map_or(looked_until, |edge| edge + 1);
            let end =
                edges(raw_break + 1..self.state.pos).find(ends_line).unwrap_or(self.state.pos);
            for line in [start..raw_break, raw_break + 1..end] {
                let escapes = backslash::escapes_in_literals(&text.bytes[line.clone()]);
                let untouched = escapes.into_iter().map(|at| line.start + at);
                kept.extend(untouched.filter(|&at| rule_at(at).is_none()));
            }
            looked_until = end;
        }
        self.edits
            .extend(kept.into_iter().map(|at| Edit::new(Rule::CodeEscape, at..at + 1, r"\\")));
        put_in_order(&mut self.edits);
    }

    /// A backslash that no edit touches starts a valid escape in a string.
    fn literal_backslashes(
        &self,
        bytes: &[u8],
        mut at: usize,
        is_text: fn(&[u8], usize) -> bool,
    ) -> Vec<Edit> {
        let mut literal = Vec::new();
        let edited = self.edits.iter().map(|edit| edit.span.clone());
        for span in edited.chain(std::iter::once(bytes.len()..bytes.len())) {
            while let Some(gap) =
                bytes.get(at..span.start).and_then(|gap| memchr::memchr(b'\\', gap))
            {
                at += gap;
                let len = grammar::strict_escape(&bytes[at..]).unwrap_or(2);
                if len <= 6 && is_text(bytes, at) {
                    let pair = bytes.get(at + 1) == Some(&b'\\');
                    let (end, kept) = if pair { (at + 2, r"\\\\") } else { (at + 1, r"\\") };
                    literal.push(Edit::new(Rule::LiteralBackslash, at..end, kept));
                }
                at += len;
            }
            at = at.max(span.end);
        }
        literal
    }
}
