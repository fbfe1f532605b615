//! Decides, once a stretch is read, which of its backslashes are text. That rests on its other
//! faults.

use std::ops::Range;

use super::cues::KEY_REACH;
use super::document::{Document, put_in_order};
use crate::grammar;
use crate::record::Edit;
use crate::rule::{Exactness, Rule, RuleSet};
use crate::text::{Text, backslash, count_back, is_blank, is_word_byte, skip};

/// Whether the backslash at a position, which starts a valid escape, is text.
type TextTest = fn(&[u8], usize) -> bool;

/// A longer escape is a surrogate pair, which is never text.
const LONGEST_DOUBTED_ESCAPE: usize = r"\u00e9".len();

impl Document {
    /// Decides the backslashes from `start` on. The edits are in order, and `used` has their rules.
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
        let Some(is_text) = self.text_test(used) else { return };
        let literal = self.literal_backslashes(&text.bytes[..self.state.pos], start, is_text);
        if !literal.is_empty() {
            self.edits.extend(literal);
            put_in_order(&mut self.edits);
        }
    }

    /// How valid escapes are doubted in a document that has used these rules, if they are.
    #[inline]
    fn text_test(&self, used: RuleSet) -> Option<TextTest> {
        let is_guess =
            |rule: Rule| rule.exactness() == Some(Exactness::Lossy) && rule != Rule::CutOff;
        // The prefix of a valid document keeps its escapes, unless raw line breaks show that its
        // writer does not escape.
        let is_cut_and_raw = used.contains(Rule::CutOff) && used.contains(Rule::RawControl);
        if self.habits.rules.contains(Rule::UnknownEscape) {
            Some(backslash::is_text_among_raw)
        } else if is_cut_and_raw || used.rules().any(is_guess) {
            Some(backslash::was_meant_as_text)
        } else {
            None
        }
    }

    /// A writer who has `\_` in a key escapes for Markdown, in its values too.
    fn drop_markdown_escapes(&mut self, text: Text) {
        let is_of_markdown =
            |edit: &Edit| edit.rule == Rule::UnknownEscape && text.get(edit.span.end) == Some(b'_');
        let is_in_key = |edit: &Edit| {
            let after = skip(text.ahead(edit.span.end, KEY_REACH), |byte| {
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
        let is_raw_break = |edit: &&Edit| {
            edit.rule == Rule::RawControl && text.get(edit.span.start) == Some(b'\n')
        };
        let mut kept = Vec::new();
        let mut looked_until = from;
        for raw_break in self.edits.iter().filter(is_raw_break).map(|edit| edit.span.start) {
            let earlier = looked_until.min(raw_break)..raw_break;
            let start =
                self.line_edges(text, earlier).next_back().map_or(looked_until, |at| at + 1);
            let later = raw_break + 1..self.state.pos;
            let end = self.line_edges(text, later).next().unwrap_or(self.state.pos);
            for line in [start..raw_break, raw_break + 1..end] {
                let escapes = backslash::escapes_in_literals(&text.bytes[line.clone()]);
                let escapes = escapes.into_iter().map(|at| line.start + at);
                kept.extend(escapes.filter(|&at| self.rule_at(at).is_none()));
            }
            looked_until = end;
        }
        self.edits
            .extend(kept.into_iter().map(|at| Edit::new(Rule::CodeEscape, at..at + 1, r"\\")));
        put_in_order(&mut self.edits);
    }

    /// The line breaks in `range`, and the quotes there that open or close a string.
    #[inline]
    fn line_edges(
        &self,
        text: Text,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = usize> {
        let is_edge = move |&at: &usize| match (text.bytes[at], self.rule_at(at)) {
            (b'\n', _) => true,
            (b'"', None) => count_back(&text.bytes[..at], |byte| byte == b'\\') % 2 == 0,
            (b'"', Some(rule)) => !matches!(rule, Rule::InnerQuote | Rule::SingleQuotes),
            (b'\'', rule) => rule == Some(Rule::SingleQuotes),
            _ => false,
        };
        let marks = memchr::memchr3_iter(b'\n', b'"', b'\'', &text.bytes[range.clone()]);
        marks.map(move |at| range.start + at).filter(is_edge)
    }

    /// The rule of the edit that replaces the byte at `at`.
    #[inline]
    fn rule_at(&self, at: usize) -> Option<Rule> {
        let edit = self.edits.get(self.edits.partition_point(|edit| edit.span.end <= at))?;
        (edit.span.start <= at).then_some(edit.rule)
    }

    /// The edits that keep as text some backslashes from `at` on. A backslash that no edit touches
    /// starts a valid escape in a string.
    fn literal_backslashes(&self, bytes: &[u8], mut at: usize, is_text: TextTest) -> Vec<Edit> {
        let mut literal = Vec::new();
        let edited = self.edits.iter().map(|edit| edit.span.clone());
        for span in edited.chain(std::iter::once(bytes.len()..bytes.len())) {
            while let Some(untouched) = bytes.get(at..span.start)
                && let Some(offset) = memchr::memchr(b'\\', untouched)
            {
                at += offset;
                let len = grammar::strict_escape(&bytes[at..]).unwrap_or(2);
                if len <= LONGEST_DOUBTED_ESCAPE && is_text(bytes, at) {
                    let is_pair = bytes.get(at + 1) == Some(&b'\\');
                    let (end, kept) = if is_pair { (at + 2, r"\\\\") } else { (at + 1, r"\\") };
                    literal.push(Edit::new(Rule::LiteralBackslash, at..end, kept));
                }
                at += len;
            }
            at = at.max(span.end);
        }
        literal
    }
}
