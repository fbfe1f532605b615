//! Picks the answer among the candidates. `rank` says which is the best, and `run` what becomes of
//! the values that stand back to back with it.

mod rank;
mod run;

use std::ops::Range;

use super::candidate::{Candidate, Demands, Outline, Shape};
use super::dismiss::Ruled;
use super::survey::Survey;
use crate::markup::{Place, Voice};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::Text;

/// A value to keep, with its edits and the doubts about it.
pub struct Selection {
    pub answer: Answer,
    /// The text before here belongs to an earlier value.
    pub floor: usize,
    pub span: Range<usize>,
    pub edits: Vec<Edit>,
    pub doubts_before: Vec<Rule>,
    pub doubt_after: Option<Rule>,
}

/// What is remembered of the chosen value, to judge later candidates against.
pub struct Answer {
    pub(super) place: Place,
    pub(super) shape: Shape,
    pub(super) first_key: Option<String>,
    pub demands: Demands,
    /// It is an array of values that stood back to back, and is not closed yet.
    pub is_joining: bool,
}

/// Indexes of candidates. Each range holds the one before it.
pub struct Choice {
    /// The candidates that make up the value.
    pub kept: Range<usize>,
    /// The candidates that stand back to back with it.
    pub(super) run: Range<usize>,
    /// The candidates that it is compared with.
    pub(super) among: Range<usize>,
    is_joining: bool,
}

/// Whether a candidate's JSON fits the schema. Always `false` when there is none.
pub type Fits<'a> = &'a dyn Fn(&str) -> bool;

/// Which of a text's values are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Best,
    All,
}

/// The values to keep. What it is lossy to drop beside them is marked in the `survey`. `walked` is
/// where the walk stopped, if there is more text after that.
pub fn select(
    text: Text,
    survey: &mut Survey,
    keep: Keep,
    walked: Option<usize>,
    fits: Fits,
    rivals_of: impl Fn(Text, &Survey, &Answer, &Choice) -> Vec<Ruled>,
) -> Vec<Selection> {
    let mut choices = match keep {
        Keep::All => choose_each(text, &survey.candidates),
        Keep::Best => Vec::new(),
    };
    if choices.len() < 2 {
        choices = Vec::from_iter(choose_best(text, &survey.candidates, walked, fits));
    }
    let mut selections: Vec<Selection> = Vec::new();
    let mut rivals = Vec::new();
    for choice in choices {
        let answer = Answer::of(text, &survey.candidates, &choice, walked.is_some());
        rivals.append(&mut rivals_of(text, survey, &answer, &choice));
        let floor = selections.last().map_or(0, |last| last.span.end);
        selections.extend(answer.take(text, &mut survey.candidates[choice.kept], floor));
    }
    survey.add_rivals(rivals);
    selections
}

/// The candidates that count as values in their own right. Each is compared with the others up to
/// the next such value.
fn choose_each(text: Text, candidates: &[Candidate]) -> Vec<Choice> {
    let counts =
        |candidate: &Candidate| candidate.voice != Voice::Thought && candidate.is_data(text);
    let mut values = Vec::from_iter(0..candidates.len());
    if candidates.iter().any(counts) {
        values.retain(|&index| counts(&candidates[index]));
    }
    if values.iter().any(|&index| candidates[index].is_on_own_line()) {
        values.retain(|&index| candidates[index].place != Place::Aside);
    }
    let choice = |(number, &index): (usize, &usize)| {
        let first = if number == 0 { 0 } else { index };
        let next = values.get(number + 1).copied().unwrap_or(candidates.len());
        let alone = index..index + 1;
        Choice { kept: alone.clone(), run: alone, among: first..next, is_joining: false }
    };
    values.iter().enumerate().map(choice).collect()
}

fn choose_best(
    text: Text,
    candidates: &[Candidate],
    walked: Option<usize>,
    fits: Fits,
) -> Option<Choice> {
    let best = rank::best(text, candidates, walked.is_some(), fits)?;
    let run = run::around(text, candidates, best);
    let values = &candidates[run.clone()];
    let last = values.last()?;
    let whole_run =
        Choice { kept: run.clone(), run, among: 0..candidates.len(), is_joining: false };
    if values.len() == 1 {
        return Some(whole_run);
    }
    // Where one value fits the schema, an array of them would not.
    let fits_alone =
        !run::is_one_number(text, values) && !last.is_paused() && fits(candidates[best].json(text));
    if fits_alone {
        return Some(Choice { kept: best..best + 1, ..whole_run });
    }
    if walked.is_some_and(|walked| run::goes_on(text, last, walked)) {
        return Some(Choice { is_joining: true, ..whole_run });
    }
    let Some(offset) = run::sole_value(text, values) else { return Some(whole_run) };
    let sole = whole_run.run.start + offset;
    Some(Choice { kept: sole..sole + 1, ..whole_run })
}

impl Answer {
    fn of(text: Text, candidates: &[Candidate], choice: &Choice, more_text: bool) -> Self {
        let chosen = &candidates[choice.kept.start];
        // An outline costs a copy of the value, and only a rival asks for it.
        let may_have_rivals = choice.among.len() > 1 || more_text;
        let outline = if may_have_rivals { chosen.outline(text) } else { Outline::SCALAR };
        Self {
            place: chosen.place,
            shape: outline.shape,
            first_key: outline.first_key.map(str::to_owned),
            demands: candidates[choice.kept.end - 1].demands,
            is_joining: choice.is_joining,
        }
    }

    /// Takes the edits out of the candidates that are `kept`, and makes an array of several.
    fn take(self, text: Text, kept: &mut [Candidate], floor: usize) -> Option<Selection> {
        let (first, others) = kept.split_first_mut()?;
        let last = others.last().unwrap_or(first);
        let span = first.span.start..last.span.end;
        let doubt_after = last.doubt_after;
        let doubts_before = first.doubts_before().collect();
        let mut edits = std::mem::take(&mut first.edits);
        if !others.is_empty() {
            edits.insert(0, Edit::new(Rule::SeveralValues, span.start..span.start, "["));
            self.join(text, first.span.end, others, &mut edits);
        }
        Some(Selection { answer: self, floor, span, edits, doubts_before, doubt_after })
    }
}
