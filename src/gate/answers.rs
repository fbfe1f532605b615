//! Answers that only a schema shows to be values: a listed word, a number with separators, and the items
//! of a list that stand apart.

use std::ops::Range;

use super::{Input, Options};
use crate::engine::syntax::Wanted;
use crate::markup::{Piece, Reader, Role};
use crate::outcome::{Error, ErrorKind, Outcome};
use crate::record::{Edit, Record};
use crate::rule::Rule;
use crate::text::{Slice, Text};
use crate::verify::{Listed, Shapes};

/// What may stand on each side of a whole answer.
const EMPHASIS: [(&str, &str); 7] =
    [("*", "*"), ("_", "_"), ("`", "`"), ("\"", "\""), ("'", "'"), ("“", "”"), ("「", "」")];
const LONGEST_ANSWER: usize = 256;
const FULL_STOPS: [char; 2] = ['.', '。'];
/// It takes the place of an answer while the text around that is judged, as it would be around any value.
const STAND_IN: &str = r#"{"a": 1}"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// A response's end signal says that nothing was cut.
    Normal,
    Unknown,
    /// The text is a call's arguments, which are never words.
    OfArguments,
}

impl Ending {
    #[inline]
    pub fn of(input: &Input) -> Self {
        match &input.context {
            Some(context) if context.tool.is_some() => Self::OfArguments,
            Some(context) if context.findings.is_empty() => Self::Normal,
            _ => Self::Unknown,
        }
    }
}

impl Options {
    /// What was `found`, unless that does not fit the schema and the text holds an answer that does.
    pub(super) fn or_typed_answer<'a>(
        &self,
        found: Result<Outcome<'a>, Error>,
        input: &'a [u8],
        ending: Ending,
    ) -> Result<Outcome<'a>, Error> {
        let schema = self.verifier.schema.as_ref().filter(|_| !self.verifier.only_validates);
        let may_be_words = match &found {
            Ok(outcome) => outcome.records().next().is_some(),
            Err(error) => error.kind() == ErrorKind::NoValue,
        };
        let Some(schema) = schema.filter(|_| may_be_words && ending != Ending::OfArguments) else {
            return found;
        };
        let text = std::str::from_utf8(input).ok().filter(|text| text.len() <= self.tuning.horizon);
        let (shapes, json) =
            (self.of_lone_value(schema.outline().root()), found.as_ref().ok().map(Outcome::json));
        let may_be_typed =
            ["string", "boolean", "number", "array"].iter().any(|kind| shapes.admits(kind));
        let Some(text) = text.filter(|_| may_be_typed && !json.is_some_and(|json| self.fits(json)))
        else {
            return found;
        };
        let has_container = json
            .is_some_and(|json| json.trim_start().starts_with(['{', '[']) && json.contains('"'));
        let edits = self
            .whole_answer(text, &shapes, ending)
            .or_else(|| shapes.admits("array").then(|| self.items_apart(input))?)
            .or_else(|| (!has_container).then(|| answer_in_words(text, &shapes))?);
        edits.map_or(found, |edits| Ok(self.syntax().edited(input, edits)))
    }

    /// Under `unwrap-key`, a lone value may stand for an object of one key.
    fn of_lone_value<'s>(&self, root: Shapes<'s>) -> Shapes<'s> {
        match self.verifier.switched_on.contains(Rule::UnwrapKey).then(|| root.keys()).as_deref() {
            Some([only]) => root.child(only),
            _ => root,
        }
    }

    /// The reply is one value and nothing else, apart from markup.
    fn whole_answer(&self, text: &str, shapes: &Shapes, ending: Ending) -> Option<Vec<Edit>> {
        let [span] = &own_words(text)?[..] else { return None };
        let listed = Listed::of(shapes);
        let mut readings =
            std::iter::successors(Some(text.part(span.clone())), |words| without_one_mark(words));
        let (rule, json) = readings.find_map(|words| match listed.named_by(words) {
            Some(json) if ending != Ending::Normal && listed.may_go_on(words) => {
                Some((Rule::FoundAnswer, json.to_owned()))
            }
            Some(json) => Some((Rule::BareAnswer, json.to_owned())),
            None => (shapes.admits("number") && has_thousands(words))
                .then(|| (Rule::NumberFormat, words.replace(',', ""))),
        })?;
        let with_stand_in = [text.part(..span.start), STAND_IN, text.part(span.end..)].concat();
        let around = self.syntax().repair(with_stand_in.as_bytes(), Wanted::ANY).ok()?;
        (around.json().trim() == STAND_IN).then_some(())?;
        let place = |at: usize| if at > span.start { at + span.len() - STAND_IN.len() } else { at };
        let placed = around
            .records()
            .map(edit_of)
            .map(|edit| Edit { span: place(edit.span.start)..place(edit.span.end), ..edit });
        let mut edits = Vec::from_iter(placed.chain([Edit::new(rule, span.clone(), json)]));
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        Some(edits)
    }

    /// Several values with words between them, which are a list that fits if they are put together.
    fn items_apart(&self, input: &[u8]) -> Option<Vec<Edit>> {
        let mut values = self.syntax().repair_all(input, Wanted::ANY).ok()?;
        let are_items = |values: &[Outcome]| {
            let items = Vec::from_iter(values.iter().map(Outcome::json));
            values.len() > 1 && self.fits(&format!("[{}]", items.join(",")))
        };
        if !are_items(&values) {
            values.retain(|value| self.fits(&format!("[{}]", value.json())));
            are_items(&values).then_some(())?;
        }
        let (mut edits, mut end) = (Vec::new(), 0);
        for value in &values {
            let json = value.json();
            let inside = json.len() - json.trim_start().len()..json.trim_end().len();
            let span = value.input_spans(std::iter::once(inside)).pop()?;
            let lead = if edits.is_empty() { "[" } else { "," };
            edits.push(Edit::new(Rule::FoundAnswer, end..span.start, lead));
            let is_own = |edit: &Edit| {
                edit.span.start >= span.start
                    && (edit.span.start < span.end || !edit.text.is_empty())
            };
            edits.extend(value.records().map(edit_of).filter(is_own));
            end = edits.last().map_or(span.end, |last| last.span.end.max(span.end));
        }
        edits.push(Edit::new(Rule::FoundAnswer, end..input.len(), "]"));
        edits.is_sorted_by(|earlier, later| earlier.span.end <= later.span.start).then_some(edits)
    }
}

/// The one listed value that the words name or, for a list, all that they name.
fn answer_in_words(text: &str, shapes: &Shapes) -> Option<Vec<Edit>> {
    let listed = Listed::of(shapes);
    let is_list = listed.is_empty();
    let listed = if is_list { Listed::of(&shapes.any_item()) } else { listed };
    let words = own_words(text).filter(|_| !listed.is_empty())?;
    // With markup blanked out, all keeps its place.
    let mut plain = String::new();
    for span in words {
        plain += &"\n".repeat(span.start - plain.len());
        plain += text.part(span);
    }
    let mentions = listed.mentions(&plain);
    let marks = match mentions.len() {
        1.. if is_list => ["[", "]"],
        1 => ["", ""],
        _ => return None,
    };
    let (mut edits, mut end) = (Vec::new(), 0);
    for (span, json) in mentions {
        let lead = if edits.is_empty() { marks[0] } else { "," };
        edits.push(Edit::new(Rule::FoundAnswer, end..span.end, [lead, json].concat()));
        end = span.end;
    }
    edits.extend(
        (end < text.len() || is_list)
            .then(|| Edit::new(Rule::FoundAnswer, end..text.len(), marks[1])),
    );
    Some(edits)
}

/// The stretches of `text` that are no markup and no reasoning, without the white space at their ends.
/// `None` if the text ends inside reasoning.
fn own_words(text: &str) -> Option<Vec<Range<usize>>> {
    let (mut reader, mut stretches) = (Reader::default(), Vec::new());
    let mut start = text.len() - text.trim_start_matches('\u{FEFF}').len();
    while let Some(piece) = reader.next(Text::valid(text.as_bytes()), text.len()) {
        match piece {
            Piece::Unopened(span, closer) if closer.role == Some(Role::Reasoning) => {
                stretches.clear();
                start = span.end;
            }
            Piece::Fence(span)
            | Piece::Reasoning(span)
            | Piece::Marker(span, _)
            | Piece::Unopened(span, _) => {
                stretches.push(start.min(span.start)..span.start);
                start = span.end;
            }
            Piece::Text => reader.pass_prose(1),
            Piece::Quote(_) | Piece::Label(..) | Piece::EmptyLine => {}
        }
    }
    stretches.push(start..text.len());
    let trimmed = stretches.into_iter().filter_map(|span| {
        let words = text.get(span.clone())?.trim_end();
        let end = span.start + words.len();
        Some(end - words.trim_start().len()..end).filter(|span| !span.is_empty())
    });
    (!reader.in_reasoning()).then(|| trimmed.collect())
}

/// Without its full stop, or else without one pair of marks. An ellipsis says that more would follow.
fn without_one_mark(words: &str) -> Option<&str> {
    let unstopped = words.strip_suffix(FULL_STOPS).filter(|rest| !rest.ends_with(FULL_STOPS));
    let unmarked = || {
        EMPHASIS
            .iter()
            .find_map(|(opener, closer)| words.strip_prefix(opener)?.strip_suffix(closer))
    };
    unstopped.or_else(unmarked).filter(|rest| rest.len() <= LONGEST_ANSWER)
}

/// `12,111` or `-1,234,567.5`
fn has_thousands(words: &str) -> bool {
    let is_digits =
        |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = words.strip_prefix('-').unwrap_or(words);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let Some((first, groups)) = whole.split_once(',') else { return false };
    let is_first = is_digits(first) && first.len() <= 3 && !first.starts_with('0');
    is_first
        && is_digits(fraction)
        && groups.split(',').all(|group| is_digits(group) && group.len() == 3)
}

fn edit_of(record: Record) -> Edit {
    let span = record.span().start as usize..record.span().end as usize;
    Edit::new(record.rule(), span, record.replacement().to_owned())
}
