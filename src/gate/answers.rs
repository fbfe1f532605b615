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
/// Marks are taken off an answer only if no more bytes than this are left.
const LONGEST_ANSWER: usize = 256;
const FULL_STOPS: [char; 2] = ['.', '。'];
/// This takes the place of an answer while the text around that is judged, as it would be
/// around any value.
const STAND_IN: &str = r#"{"a": 1}"#;

/// What is known of how the text ends.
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
        match self.typed_answer(&found, input, ending) {
            Some(edits) => Ok(self.syntax().edited(input, edits)),
            None => found,
        }
    }

    /// The edits that make `input` such an answer.
    fn typed_answer(
        &self,
        found: &Result<Outcome, Error>,
        input: &[u8],
        ending: Ending,
    ) -> Option<Vec<Edit>> {
        let schema = self.verifier.schema.as_ref()?;
        if self.verifier.only_validates || ending == Ending::OfArguments {
            return None;
        }
        if input.len() > self.tuning.horizon || !may_be_words(found) {
            return None;
        }
        let text = std::str::from_utf8(input).ok()?;
        let shapes = self.of_lone_value(schema.outline().root());
        let json = found.as_ref().ok().map(Outcome::json);
        let may_be_typed =
            ["string", "boolean", "number", "array"].iter().any(|kind| shapes.admits(kind));
        if !may_be_typed || json.is_some_and(|json| self.fits(json)) {
            return None;
        }
        if let Some(edits) = self.whole_answer(text, &shapes, ending) {
            return Some(edits);
        }
        if shapes.admits("array")
            && let Some(edits) = self.items_apart(input)
        {
            return Some(edits);
        }
        // The "positive" of `{"not": "positive"}` is data, and no word of an answer.
        let has_strings_in_container = json
            .is_some_and(|json| json.trim_start().starts_with(['{', '[']) && json.contains('"'));
        if has_strings_in_container { None } else { answer_in_words(text, &shapes) }
    }

    /// Under `unwrap-key`, a lone value may stand for an object of one key.
    fn of_lone_value<'s>(&self, root: Shapes<'s>) -> Shapes<'s> {
        if self.verifier.switched_on.contains(Rule::UnwrapKey)
            && let [only] = &root.keys()[..]
        {
            return root.child(only);
        }
        root
    }

    /// The reply is one value and nothing else, apart from markup: `**Positive**.`
    fn whole_answer(&self, text: &str, shapes: &Shapes, ending: Ending) -> Option<Vec<Edit>> {
        let [span] = &own_words(text)?[..] else { return None };
        let (rule, json) = read_answer(text.part(span.clone()), shapes, ending)?;
        let mut edits = self.edits_around(text, span)?;
        edits.push(Edit::new(rule, span.clone(), json));
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        Some(edits)
    }

    /// The edits that the rest of `text` would get if the `answer` in it were an ordinary value.
    fn edits_around(&self, text: &str, answer: &Range<usize>) -> Option<Vec<Edit>> {
        let with_stand_in = [text.part(..answer.start), STAND_IN, text.part(answer.end..)].concat();
        let around = self.syntax().repair(with_stand_in.as_bytes(), Wanted::ANY).ok()?;
        if around.json().trim() != STAND_IN {
            return None;
        }
        let in_text =
            |at: usize| if at > answer.start { at + answer.len() - STAND_IN.len() } else { at };
        let moved =
            |edit: Edit| Edit { span: in_text(edit.span.start)..in_text(edit.span.end), ..edit };
        Some(around.records().map(edit_of).map(moved).collect())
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
            if !are_items(&values) {
                return None;
            }
        }
        let mut edits = Vec::new();
        let mut end = 0;
        for value in &values {
            let json = value.json();
            let inside = json.len() - json.trim_start().len()..json.trim_end().len();
            let span = value.input_spans(std::iter::once(inside)).pop()?;
            let lead = if edits.is_empty() { "[" } else { "," };
            edits.push(Edit::new(Rule::FoundAnswer, end..span.start, lead));
            // What is dropped after the value is left to the next lead, but a closer that is added is not.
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

/// Whether the first stage found no value, or had to repair what it found.
fn may_be_words(found: &Result<Outcome, Error>) -> bool {
    match found {
        Ok(outcome) => outcome.records().next().is_some(),
        Err(error) => error.kind() == ErrorKind::NoValue,
    }
}

/// The rule and the JSON for `words` that, without their marks, are a listed value or a number.
fn read_answer(mut words: &str, shapes: &Shapes, ending: Ending) -> Option<(Rule, String)> {
    let listed = Listed::of(shapes);
    loop {
        if let Some(json) = listed.named_by(words) {
            // `neutral` may be what a cut has left of `neutral-positive`.
            let may_be_cut = ending != Ending::Normal && listed.may_go_on(words);
            let rule = if may_be_cut { Rule::FoundAnswer } else { Rule::BareAnswer };
            return Some((rule, json.to_owned()));
        }
        if shapes.admits("number") && has_thousands(words) {
            return Some((Rule::NumberFormat, words.replace(',', "")));
        }
        words = without_one_mark(words)?;
    }
}

/// The one listed value that the words name or, for a list, all that they name.
fn answer_in_words(text: &str, shapes: &Shapes) -> Option<Vec<Edit>> {
    let listed = Listed::of(shapes);
    let is_list = listed.is_empty();
    let listed = if is_list { Listed::of(&shapes.any_item()) } else { listed };
    if listed.is_empty() {
        return None;
    }
    // Markup is blanked out, so that each word keeps its place.
    let mut plain = String::new();
    for span in own_words(text)? {
        plain += &"\n".repeat(span.start - plain.len());
        plain += text.part(span);
    }
    let mentions = listed.mentions(&plain);
    let (opener, closer) = match mentions.len() {
        1.. if is_list => ("[", "]"),
        1 => ("", ""),
        _ => return None,
    };
    let mut edits = Vec::new();
    let mut end = 0;
    for (span, json) in mentions {
        let lead = if edits.is_empty() { opener } else { "," };
        edits.push(Edit::new(Rule::FoundAnswer, end..span.end, [lead, json].concat()));
        end = span.end;
    }
    if end < text.len() || is_list {
        edits.push(Edit::new(Rule::FoundAnswer, end..text.len(), closer));
    }
    Some(edits)
}

/// The stretches of `text` that are no markup and no reasoning, without the white space at their ends.
/// `None` if the text ends inside reasoning.
fn own_words(text: &str) -> Option<Vec<Range<usize>>> {
    let mut reader = Reader::default();
    let mut stretches = Vec::new();
    let mut start = text.len() - text.trim_start_matches('\u{FEFF}').len();
    while let Some(piece) = reader.next(Text::valid(text.as_bytes()), text.len()) {
        match piece {
            // All before a lone `</think>` was reasoning.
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
    if reader.in_reasoning() {
        return None;
    }
    stretches.push(start..text.len());
    let trimmed = stretches.into_iter().filter_map(|span| {
        let words = text.get(span.clone())?.trim_end();
        let end = span.start + words.len();
        (!words.is_empty()).then(|| end - words.trim_start().len()..end)
    });
    Some(trimmed.collect())
}

/// `words` without their full stop, or else without one pair of marks. An ellipsis stays, since it
/// says that more would follow.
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
    Edit::new(record.rule(), record.held_span(), record.replacement().to_owned())
}
