//! Folds several rounds of edits into one list, whose spans are all in the original text.

use std::ops::Range;

use crate::record::{Edit, emit};
use crate::rule::{Exactness, Rule, RuleSet};
use crate::text::Slice;

pub struct Composed {
    /// The current text.
    json: String,
    /// In order, and none overlaps another.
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
        let mut changes = Vec::<Change>::new();
        let mut growth = 0;
        for edit @ Edit { rule, span, text } in edits {
            let start = span.start.saturating_add_signed(growth);
            growth += growth_by(edit);
            let only_adds_rule = span.is_empty() && text.is_empty();
            if only_adds_rule && let Some(change) = changes.last_mut() {
                change.rules.insert(*rule);
            } else {
                changes.push(Change {
                    original: span.clone(),
                    current: start..start + text.len(),
                    rules: RuleSet::from_iter([*rule]),
                });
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
            let overlaps = later.span.start < earlier.span.end;
            overlaps || (later.span == earlier.span && later.text == earlier.text)
        });
        let earlier = self.changes.drain(..).map(Part::of_change);
        let mut parts = Vec::from_iter(earlier.chain(edits.iter().map(Part::of_edit)));
        parts.sort_by_key(|part| (part.span.start, part.span.end));
        self.merge(parts);
        self.json = emit::apply(self.json.as_bytes(), 0..self.json.len(), &edits).into_owned();
    }

    /// Makes one change of each group of parts that overlap.
    fn merge(&mut self, parts: Vec<Part>) {
        // What to add to a position after the parts so far, to have it in the other two texts.
        let mut to_original = 0;
        let mut to_new = 0;
        let mut reached = 0;
        for Part { span, original_excess, new_excess, rules } in parts {
            if span.start >= reached {
                let original = span.start.saturating_add_signed(to_original);
                let current = span.start.saturating_add_signed(to_new);
                self.changes.push(Change {
                    original: original..original,
                    current: current..current,
                    rules: RuleSet::default(),
                });
            }
            to_original += original_excess;
            to_new += new_excess;
            reached = reached.max(span.end);
            if let Some(change) = self.changes.last_mut() {
                change.original.end = reached.saturating_add_signed(to_original);
                change.current.end = reached.saturating_add_signed(to_new);
                for rule in rules.rules() {
                    change.rules.insert(rule);
                }
            }
        }
    }

    /// Where several rules made one change, the least exact has the replacement and the others
    /// follow as empty edits, so that the verdict sees each.
    pub fn finish(self) -> (String, Vec<Edit>) {
        let mut edits = Vec::new();
        let mut rules = Vec::new();
        for Change { original, current, rules: used } in self.changes {
            rules.clear();
            rules.extend(used.rules());
            rules.sort_by_key(|&rule| Rank::of(rule));
            let end = original.end;
            edits.push(Edit::new(rules[0], original, self.json.part(current).to_owned()));
            edits.extend(rules[1..].iter().map(|&rule| Edit::new(rule, end..end, "")));
        }
        (self.json, edits)
    }
}

/// An earlier change or a new edit, at its span of the current text.
struct Part {
    span: Range<usize>,
    /// How much longer the original was there.
    original_excess: isize,
    /// How much longer the new text is there.
    new_excess: isize,
    rules: RuleSet,
}

impl Part {
    fn of_change(Change { original, current, rules }: Change) -> Self {
        let original_excess = original.len().cast_signed() - current.len().cast_signed();
        Self { span: current, original_excess, new_excess: 0, rules }
    }

    fn of_edit(edit: &Edit) -> Self {
        let rules = RuleSet::from_iter([edit.rule]);
        Self { span: edit.span.clone(), original_excess: 0, new_excess: growth_by(edit), rules }
    }
}

/// The order of the rules of one change. The fields count in turn, and `false` comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_cosmetic: bool,
    /// Unquoting `"[\"1\"]"` comes before the repairs inside it.
    is_other_than_unquoting: bool,
    rule: Rule,
}

impl Rank {
    fn of(rule: Rule) -> Self {
        Self {
            is_cosmetic: rule.exactness() == Some(Exactness::Cosmetic),
            is_other_than_unquoting: rule != Rule::QuotedContainer,
            rule,
        }
    }
}

/// How much longer `edit` makes a text.
pub fn growth_by(edit: &Edit) -> isize {
    edit.text.len().cast_signed() - edit.span.len().cast_signed()
}
