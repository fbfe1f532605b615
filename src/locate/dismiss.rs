//! Turns the text around the value into edits that remove it.

use std::ops::Range;

use super::wording::Wording;
use crate::record::Edit;
use crate::rule::{Exactness, Rule, Trust};
use crate::text::{Text, is_space};

/// A stretch of the text, or a position in it, with the rule that it falls under.
pub type Ruled = (Range<usize>, Rule);

/// The text on one side of the value, and what is known of it.
pub struct Dismissal<'a> {
    pub range: Range<usize>,
    /// Markup and rivals, in order. Some may lie outside the range.
    pub marks: &'a [Ruled],
    /// A doubt about a stretch of prose is a piece of its own, and one about a position gives its
    /// rule to the piece there.
    pub doubts: &'a [Ruled],
    pub wording: &'a Wording,
    pub trust: Trust,
}

impl Dismissal<'_> {
    /// Removes each piece under its own rule, and the rest as prose. White space goes with the piece
    /// next to it, or stays if there is none.
    pub fn add_to(&self, edits: &mut Vec<Edit>, text: Text) {
        let mut own = Vec::new();
        let mut at = self.range.start;
        // An empty piece at the end takes in the last prose.
        let last_piece = (self.range.end..self.range.end, Rule::Prose);
        for (span, rule) in self.pieces().into_iter().chain([last_piece]) {
            let prose = at.min(span.start)..span.start;
            if text.bytes[prose.clone()].iter().any(|&byte| !is_space(byte)) {
                at = prose.end;
                own.push(Edit::new(self.wording.rule_for_prose(&prose), prose, ""));
            }
            let end = span.end.max(at);
            if let Some(last) = own.last_mut()
                && (last.rule == rule || span.is_empty())
            {
                last.span.end = end;
            } else if !span.is_empty() {
                own.push(Edit::new(rule, at..end, ""));
            }
            at = end;
        }
        for doubt in self.doubts {
            self.add_doubt(text, doubt, &mut own);
        }
        edits.append(&mut own);
    }

    /// The marks and the doubted stretches that lie in the range, in order.
    fn pieces(&self) -> Vec<Ruled> {
        let near =
            &self.marks[self.marks.partition_point(|(span, _)| span.start < self.range.start)..];
        let marks = near.iter().take_while(|(span, _)| span.start <= self.range.end);
        let marks = marks.map(|(span, rule)| (span.clone(), self.wording.rule_for_mark(*rule)));
        let stretches = self.doubts.iter().filter(|(span, _)| !span.is_empty()).cloned();
        let mut pieces =
            Vec::from_iter(marks.chain(stretches).filter(|(span, _)| self.holds(span)));
        pieces.sort_by_cached_key(|(span, _)| span.start);
        pieces
    }

    fn holds(&self, span: &Range<usize>) -> bool {
        self.range.start <= span.start && span.end <= self.range.end
    }

    /// Words stay on record beside a doubt about them, unless the caller has allowed just those words.
    fn add_doubt(&self, text: Text, (span, rule): &Ruled, edits: &mut Vec<Edit>) {
        let words = self.wording.rule();
        let index = edits.iter().position(|edit| edit.span.contains(&span.start));
        let is_piece = !span.is_empty() && self.holds(span);
        let hides_words = if is_piece {
            self.wording.rule_for_prose(span) == words && !self.trust.trusts(*rule)
        } else {
            self.give_rule(*rule, index, edits) == Some(words)
        };
        // A stray bracket is the doubt itself, and no word.
        if hides_words
            && let Some(index) = index
            && !is_only_marks(&text.bytes[edits[index].span.clone()])
        {
            let start = edits[index].span.start;
            edits.insert(index, Edit::new(words, start..start, ""));
        }
    }

    /// Gives `rule` to the edit at `index`, and returns the rule that it had. If there is no edit, or
    /// it records another doubt, `rule` gets an empty edit of its own.
    fn give_rule(&self, rule: Rule, index: Option<usize>, edits: &mut Vec<Edit>) -> Option<Rule> {
        if let Some(index) = index {
            let old = edits[index].rule;
            if old == self.wording.rule() || old.exactness() == Some(Exactness::Cosmetic) {
                edits[index].rule = rule;
                return Some(old);
            }
            if old == rule {
                return None;
            }
        }
        edits.push(Edit::new(rule, self.range.end..self.range.end, ""));
        None
    }
}

fn is_only_marks(dropped: &[u8]) -> bool {
    dropped.iter().all(|&byte| byte.is_ascii_punctuation() || is_space(byte))
}
