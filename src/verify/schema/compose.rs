//! Folds several rounds of edits into one list, whose spans are all in the original text.

use std::ops::Range;

use crate::record::Edit;
use crate::record::emit;
use crate::rule::{Exactness, Rule, RuleSet};
use crate::text::Slice;

pub struct Composed {
    json: String,
    changes: Vec<Change>,
}

/// A span of the original, the span that now stands for it, and the rules that made it so.
struct Change {
    original: Range<usize>,
    current: Range<usize>,
    rules: RuleSet,
}

impl Composed {
    pub fn new(json: &str) -> Self {
        Self { json: json.to_owned(), changes: Vec::new() }
    }

    /// For a text that `edits`, as `finish` gives them, have made.
    pub fn after(json: String, edits: &[Edit]) -> Self {
        let (mut changes, mut growth) = (Vec::<Change>::new(), 0);
        for Edit { rule, span, text } in edits {
            let start = span.start.saturating_add_signed(growth);
            growth += text.len().cast_signed() - span.len().cast_signed();
            match changes.last_mut().filter(|_| span.is_empty() && text.is_empty()) {
                Some(change) => change.rules.insert(*rule),
                None => changes.push(Change {
                    original: span.clone(),
                    current: start..start + text.len(),
                    rules: RuleSet::from_iter([*rule]),
                }),
            }
        }
        Self { json, changes }
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// Applies `edits` to the current text. Of two that collide the first is taken; the other's
    /// error comes up again in the next round.
    pub fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edits.dedup_by(|later, earlier| {
            later.span.start < earlier.span.end
                || (&later.span, &later.text) == (&earlier.span, &earlier.text)
        });

        // Each part is a span of the current text, how much longer the original was there, how
        // much longer the new text is, and the rules.
        let length = |span: &Range<usize>| span.len().cast_signed();
        let earlier = self.changes.drain(..).map(|change| {
            (
                change.current.clone(),
                length(&change.original) - length(&change.current),
                0,
                change.rules,
            )
        });
        let later = edits.iter().map(|edit| {
            (
                edit.span.clone(),
                0,
                edit.text.len().cast_signed() - length(&edit.span),
                RuleSet::from_iter([edit.rule]),
            )
        });
        let mut parts: Vec<_> = earlier.chain(later).collect();
        parts.sort_by_key(|(span, ..)| (span.start, span.end));

        let (mut to_original, mut to_new, mut reached) = (0, 0, 0);
        for (span, original_excess, new_excess, rules) in parts {
            if span.start >= reached {
                let (original, current) = (
                    span.start.saturating_add_signed(to_original),
                    span.start.saturating_add_signed(to_new),
                );
                self.changes.push(Change {
                    original: original..original,
                    current: current..current,
                    rules: RuleSet::default(),
                });
            }
            (to_original, to_new, reached) =
                (to_original + original_excess, to_new + new_excess, reached.max(span.end));
            if let Some(change) = self.changes.last_mut() {
                (change.original.end, change.current.end) = (
                    reached.saturating_add_signed(to_original),
                    reached.saturating_add_signed(to_new),
                );
                rules.rules().for_each(|rule| change.rules.insert(rule));
            }
        }
        self.json = emit::apply(self.json.as_bytes(), 0..self.json.len(), &edits).into_owned();
    }

    /// Where several rules made one change, the least exact has the replacement and the others
    /// follow as empty edits, so that the verdict sees each.
    pub fn finish(self) -> (String, Vec<Edit>) {
        let mut edits = Vec::new();
        let mut rules = Vec::new();
        for Change { original, current, rules: used } in self.changes {
            rules.splice(.., used.rules());
            rules.sort_by_key(|&rule| {
                (rule.exactness() == Some(Exactness::Cosmetic), rule != Rule::QuotedContainer, rule)
            });
            edits.push(Edit::new(rules[0], original.clone(), self.json.part(current).to_owned()));
            edits.extend(
                rules[1..].iter().map(|&rule| Edit::new(rule, original.end..original.end, "")),
            );
        }
        (self.json, edits)
    }
}
