//! What a candidate's surroundings give reason to doubt. Each reason is a row, with an example.

use std::ops::Range;

use super::context;
use super::opening::opener;
use super::walk::Walker;
use crate::markup::{Holds, Language, Place, Surroundings, Voice};
use crate::plan::Ending;
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::Text;

/// A candidate that has just been read, while the walk still stands at its start.
pub struct Sighting<'a> {
    pub text: Text<'a>,
    pub span: Range<usize>,
    pub edits: &'a [Edit],
    pub ending: Ending,
    pub around: Surroundings,
    pub walker: &'a Walker,
}

/// A row of the tables below.
pub struct Doubt {
    pub rule: Rule,
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the reader and for a test"))]
    pub example: &'static str,
    holds: fn(&Sighting) -> bool,
}

/// The value may be only a piece of something larger.
pub const PART_OF_MORE: [Doubt; 8] = [
    Doubt {
        rule: Rule::Fragment,
        example: "/* a comment that never ends\n{\"n\": 1}",
        holds: |seen| seen.walker.in_doubt,
    },
    Doubt {
        rule: Rule::Fragment,
        example: "<think>Outer, <think>inner.</think>{\"n\": 1}",
        holds: |seen| seen.walker.reader.in_doubt,
    },
    Doubt {
        rule: Rule::Fragment,
        example: "[a bracket that stays open\n{\"n\": 1}",
        holds: |seen| seen.walker.open_in_prose > 0,
    },
    Doubt {
        rule: Rule::Fragment,
        example: "<name>lamp</name><args_json>{\"n\": 1}</args_json>",
        holds: is_in_one_of_several_tags,
    },
    Doubt {
        rule: Rule::Fragment,
        example: "> {\"text\": \"the marks of a quotation\n> would stay in this\"}",
        holds: |seen| seen.walker.reader.in_quote() && seen.needs(Rule::RawControl),
    },
    Doubt {
        rule: Rule::Fragment,
        example: "```json\nitems {\"n\": 1}\n```",
        holds: |seen| !seen.around.is_fresh && seen.is_enclosed(),
    },
    Doubt {
        rule: Rule::Fragment,
        example: "limits = {\"n\": 1}",
        holds: |seen| {
            !seen.around.is_fresh && context::is_fragment(seen.text, seen.span.start, seen.span.end)
        },
    },
    Doubt {
        rule: Rule::InsideDocument,
        example: "Result: limits: {\"n\": 1}",
        holds: |seen| context::is_inside_document(seen.text, seen.span.start, seen.span.end),
    },
];

/// The value is whole, but does not stand where an answer would.
pub const MISPLACED: [Doubt; 2] = [
    Doubt { rule: Rule::StrayScalar, example: "<b>42</b>", holds: is_scalar_amid_more },
    Doubt {
        rule: Rule::MidSentence,
        example: "If you sent {\"n\": 1} it would fail.",
        holds: is_mid_sentence,
    },
];

/// The value is the answer only if nothing but markup follows it.
pub const UNLESS_LAST: [Doubt; 2] = [
    Doubt { rule: Rule::StrayScalar, example: "42<|im_end|> or so", holds: is_loose_scalar },
    Doubt {
        rule: Rule::UnknownTag,
        example: "> {\"n\": 1}\n\nThanks!",
        holds: |seen| seen.around.voice == Voice::Unknown,
    },
];

impl Sighting<'_> {
    /// The rule of the first row that holds.
    pub fn doubt(&self, table: &[Doubt]) -> Option<Rule> {
        table.iter().find(|row| (row.holds)(self)).map(|row| row.rule)
    }

    fn needs(&self, rule: Rule) -> bool {
        self.edits.iter().any(|edit| edit.rule == rule)
    }

    fn is_enclosed(&self) -> bool {
        self.walker.in_fence() || self.walker.reader.scope().tag().is_some()
    }
}

fn is_in_one_of_several_tags(seen: &Sighting) -> bool {
    let scope = seen.walker.reader.scope();
    scope.tag() == Some(Holds::Part) && scope.tags_seen > 1
}

/// A number, a literal or a string that no fence or tag marks as the answer.
fn is_loose_scalar(seen: &Sighting) -> bool {
    let reader = &seen.walker.reader;
    let opens = |edit: &Edit| matches!(edit.rule, Rule::MissingOpener | Rule::Tuple);
    opener(seen.text.after(seen.span.start)).is_none()
        && !seen.edits.first().is_some_and(opens)
        && reader.language() != Some(Language::Json)
        && !reader.scope().names_answer()
}

/// A loose scalar counts only as the very start of a reply, outside any tag and in the writer's voice.
fn is_scalar_amid_more(seen: &Sighting) -> bool {
    let is_first = !seen.around.follows_prose && !seen.walker.values_seen;
    let is_plain = seen.walker.reader.scope().tags_seen == 0 && seen.around.voice >= Voice::Answer;
    is_loose_scalar(seen) && !(is_first && is_plain)
}

fn is_mid_sentence(seen: &Sighting) -> bool {
    let before = || seen.walker.reader.line_before(seen.text, seen.span.start);
    seen.around.place < Place::Line
        && seen.ending == Ending::Whole
        && context::is_mid_sentence(before(), seen.text, seen.span.end)
}
