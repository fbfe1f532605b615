//! Picks the answer among the candidates, and says which of the others are its rivals.

use std::ops::Range;

use super::candidate::{Candidate, Demands, Shape};
use super::context::{self, is_separator};
use super::dismiss::Ruled;
use super::rivals::Pieces;
use super::survey::Survey;
use crate::json::Tree;
use crate::lexicon::Meaning;
use crate::markup::{Place, Voice};
use crate::plan::Ending;
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::*;

/// What is remembered of the chosen value, to judge later candidates against.
pub struct Answer {
    place: Place,
    shape: Shape,
    first_key: Option<String>,
    pub demands: Demands,
    /// It is an array of values that stood back to back, and is not closed yet.
    pub joining: bool,
}

/// Whether a candidate's JSON fits the schema. Always `false` when there is none.
pub type Fits<'a> = &'a dyn Fn(&str) -> bool;

/// Which of a text's values are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Best,
    All,
}

pub struct Selection {
    pub answer: Answer,
    /// The text before here belongs to an earlier value.
    pub floor: usize,
    pub span: Range<usize>,
    pub edits: Vec<Edit>,
    pub doubts_before: Vec<Rule>,
    pub doubt_after: Option<Rule>,
}

/// Indexes of candidates. Each range holds the one before it.
pub struct Choice {
    /// Those that make up the value.
    pub kept: Range<usize>,
    /// Those that stand back to back with it.
    run: Range<usize>,
    /// Those that it must answer for.
    among: Range<usize>,
    joining: bool,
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
    let mut choices = if keep == Keep::All { each(text, &survey.candidates) } else { Vec::new() };
    if choices.len() < 2 {
        choices = Vec::from_iter(only_best(text, &survey.candidates, walked, fits));
    }
    let (mut selections, mut rivals) = (Vec::<Selection>::new(), Vec::new());
    for choice in choices {
        let answer = Answer::of(text, &survey.candidates, &choice, walked.is_some());
        rivals.append(&mut rivals_of(text, survey, &answer, &choice));
        let floor = selections.last().map_or(0, |last| last.span.end);
        selections.extend(answer.take(text, &mut survey.candidates[choice.kept], floor));
    }
    survey.add_rivals(rivals);
    selections
}

/// The candidates that count as values in their own right. Each answers for those up to the next.
fn each(text: Text, candidates: &[Candidate]) -> Vec<Choice> {
    let counts = |candidate: &Candidate| {
        candidate.voice != Voice::Thought && !candidate.is_trivial() && !candidate.is_template(text)
    };
    let mut values = Vec::from_iter(0..candidates.len());
    if candidates.iter().any(counts) {
        values.retain(|&index| counts(&candidates[index]));
    }
    if values.iter().any(|&index| candidates[index].is_proper()) {
        values.retain(|&index| candidates[index].place != Place::Aside);
    }
    let choice = |(number, &index): (usize, &usize)| {
        let first = if number == 0 { 0 } else { index };
        let next = values.get(number + 1).copied().unwrap_or(candidates.len());
        Choice { kept: index..index + 1, run: index..index + 1, among: first..next, joining: false }
    };
    values.iter().enumerate().map(choice).collect()
}

fn only_best(
    text: Text,
    candidates: &[Candidate],
    walked: Option<usize>,
    fits: Fits,
) -> Option<Choice> {
    let best = best(text, candidates, walked.is_some(), fits)?;
    let run = run_around(text, candidates, best);
    let last = &candidates[run.end - 1];
    // Where one value fits the schema, an array of them would not.
    let fitting = (run.len() > 1
        && !is_one_number(text, &candidates[run.clone()])
        && last.ending != Ending::Paused
        && fits(candidates[best].json(text)))
    .then_some(best - run.start);
    let joining = run.len() > 1
        && fitting.is_none()
        && walked.is_some_and(|walked| goes_on(text, last, walked));
    let kept =
        match fitting.or_else(|| sole_value(text, &candidates[run.clone()])).filter(|_| !joining) {
            Some(sole) => run.start + sole..run.start + sole + 1,
            None => run.clone(),
        };
    Some(Choice { kept, run, among: 0..candidates.len(), joining })
}

/// `12,111`
fn is_one_number(text: Text, run: &[Candidate]) -> bool {
    let splits_digits = |pair: &[Candidate]| {
        let around_gap = &text.bytes
            [pair[0].span.end.saturating_sub(1)..(pair[1].span.start + 1).min(text.len())];
        matches!(around_gap, [b'0'..=b'9', b',', b'0'..=b'9'])
    };
    run.windows(2).any(splits_digits)
}

/// How likely a candidate is to be the answer. An earlier field outweighs all later ones, and among
/// equals the last candidate wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It is the writer's own, and neither a citation nor a template.
    is_usable: bool,
    is_container: bool,
    is_on_own_line: bool,
    /// It is not a cut attempt at a value that is there whole.
    is_not_superseded: bool,
    is_fenced: bool,
    is_no_stray_scalar: bool,
    fits_schema: bool,
    /// In a sentence, an object beats a list.
    is_object_in_passing: bool,
    place: Place,
}

fn best(text: Text, candidates: &[Candidate], more_text: bool, fits: Fits) -> Option<usize> {
    let last = candidates.len().checked_sub(1)?;
    // A value that outgrows the horizon is the value.
    if candidates[last].ending == Ending::Paused || last == 0 && !more_text {
        return Some(last);
    }
    let is_usable = |candidate: &Candidate| {
        candidate.is_own() && !candidate.is_trivial() && !candidate.is_template(text)
    };
    let usable: Vec<bool> = candidates.iter().map(is_usable).collect();
    let whole_answers = || {
        candidates
            .iter()
            .zip(&usable)
            .filter(|&(c, &usable)| usable && c.is_proper() && !c.is_cut())
    };
    let mut whole_keys: Vec<_> =
        whole_answers().filter_map(|(whole, _)| whole.outline(text).1).collect();
    whole_keys.sort_unstable();
    let last_whole = whole_answers().next_back().map_or(0, |(whole, _)| whole.span.start);
    let rank = |index: usize| {
        let candidate = &candidates[index];
        let (shape, key) = candidate.outline(text);
        let is_superseded = candidate.is_cut()
            && (key.is_some_and(|key| whole_keys.binary_search(&key).is_ok())
                || !whole_keys.is_empty() && (key.is_none() || candidate.span.end <= last_whole));
        let is_container = shape != Shape::Scalar;
        Rank {
            is_usable: usable[index],
            is_container,
            is_on_own_line: candidate.is_proper(),
            is_not_superseded: !is_superseded,
            is_fenced: candidate.place == Place::Fenced,
            is_no_stray_scalar: is_container || candidate.misplaced.is_none(),
            fits_schema: fits(candidate.json(text)),
            is_object_in_passing: !candidate.is_proper() && shape == Shape::Keyed,
            place: candidate.place,
        }
    };
    let best =
        (0..=last).max_by_key(|&index| rank(index)).filter(|&index| usable[index] || !more_text)?;
    let key = candidates[best].outline(text).1;
    let corrects = |&index: &usize| {
        let (later, floor) = (&candidates[index], candidates[index - 1].span.end);
        usable[index]
            && !later.is_cut()
            && key.is_some()
            && later.outline(text).1 == key
            && context::is_led_in(Meaning::Correction, text, later.span.start, floor)
    };
    Some((best + 1..=last).rfind(corrects).unwrap_or(best))
}

/// Whether a run that ends in `last` may have more values after the end of the walk.
fn goes_on(text: Text, last: &Candidate, walked: usize) -> bool {
    last.ending == Ending::Paused
        || is_separator(&text.bytes[last.span.end..walked.max(last.span.end)])
}

/// The candidates that stand back to back with the one at `index`.
fn run_around(text: Text, candidates: &[Candidate], index: usize) -> Range<usize> {
    let joins = |candidate: &Candidate| !candidate.is_trivial() && !candidate.is_template(text);
    let adjoin = |pair: &&[Candidate]| {
        let gap = &text.bytes[pair[0].span.end..pair[1].span.start];
        !pair[0].is_cut() && is_separator(gap) && pair.iter().all(joins)
    };
    let before = candidates[..=index].windows(2).rev().take_while(adjoin).count();
    let after = candidates[index..].windows(2).take_while(adjoin).count();
    index - before..index + after + 1
}

/// The one value in a run whose others are copies of it, empty objects or a cut copy.
fn sole_value(text: Text, run: &[Candidate]) -> Option<usize> {
    if run.len() == 1 {
        return Some(0);
    }
    let is_empty = |candidate: &Candidate| candidate.json(text) == "{}";
    let index =
        run.iter().position(|candidate| !is_empty(candidate) && !candidate.is_cut()).unwrap_or(0);
    let (sole, tree) = (&run[index], Tree::new(run[index].json(text)));
    let adds_nothing = |other: &Candidate| match other.ending {
        Ending::Cut if run.len() > 2 => true,
        Ending::Cut => text.bytes[sole.span.clone()]
            .starts_with(skip_back(&text.bytes[other.span.clone()], is_space)),
        _ => {
            is_empty(other)
                || other.json(text) == sole.json(text)
                || tree.equals(&Tree::new(other.json(text)))
        }
    };
    run.iter().all(adds_nothing).then_some(index)
}

/// Adds `values` to the array whose last element ends at `end`, and returns the new end.
fn join(
    text: Text,
    mut end: usize,
    values: &mut [Candidate],
    stays_open: bool,
    edits: &mut Vec<Edit>,
) -> usize {
    for value in values {
        let gap = &text.bytes[end..value.span.start];
        match gap.trim_ascii() {
            [b','] => {}
            [] => edits.push(Edit::new(Rule::SeveralValues, end..end, ",")),
            _ => edits.push(Edit::new(Rule::SeveralValues, end..value.span.start, ",")),
        }
        edits.append(&mut value.edits);
        end = value.span.end;
    }
    if !stays_open {
        edits.push(Edit::new(Rule::SeveralValues, end..end, "]"));
    }
    end
}

/// Goes on with a run that reached the end of the last window, where its last value ended at
/// `end`. Takes the values that belong to it out of `candidates`, and returns the new end.
pub fn extend_run(
    text: Text,
    answer: &mut Answer,
    end: usize,
    candidates: &mut Vec<Candidate>,
    walked: Option<usize>,
    edits: &mut Vec<Edit>,
) -> usize {
    let mut reached = end;
    let adjoins = |value: &&Candidate| {
        is_separator(&text.bytes[std::mem::replace(&mut reached, value.span.end)..value.span.start])
    };
    let len = candidates.iter().take_while(adjoins).count();
    answer.joining = walked.is_some_and(|walked| match candidates[..len].last() {
        Some(last) => goes_on(text, last, walked),
        None => walked == end,
    });
    let end = join(text, end, &mut candidates[..len], answer.joining, edits);
    candidates.drain(..len);
    end
}

impl Answer {
    fn of(text: Text, candidates: &[Candidate], choice: &Choice, more_text: bool) -> Self {
        let chosen = &candidates[choice.kept.start];
        let may_have_rivals = choice.among.len() > 1 || more_text;
        let (shape, first_key) =
            if may_have_rivals { chosen.outline(text) } else { (Shape::Scalar, None) };
        Self {
            place: chosen.place,
            shape,
            first_key: first_key.map(str::to_owned),
            demands: candidates[choice.kept.end - 1].demands,
            joining: choice.joining,
        }
    }

    /// Takes the edits out of the candidates that are `kept`, and makes an array of several.
    fn take(self, text: Text, kept: &mut [Candidate], floor: usize) -> Option<Selection> {
        let (end, doubt_after) = kept.last().map(|last| (last.span.end, last.doubt_after))?;
        let (first, others) = kept.split_first_mut()?;
        let span = first.span.start..end;
        let doubts_before = first.doubts_before().collect();
        let mut edits = std::mem::take(&mut first.edits);
        if !others.is_empty() {
            edits.insert(0, Edit::new(Rule::SeveralValues, span.start..span.start, "["));
            join(text, first.span.end, others, self.joining, &mut edits);
        }
        Some(Selection { answer: self, floor, span, edits, doubts_before, doubt_after })
    }

    /// What it is lossy to drop beside the candidates that are kept.
    pub fn rivals(&self, text: Text, survey: &Survey, choice: &Choice) -> Vec<Ruled> {
        let Choice { kept, run, among, .. } = choice;
        let (candidates, chosen) = (&survey.candidates, &survey.candidates[kept.start]);
        let end = candidates[kept.end - 1].span.end;
        let next = candidates.get(among.end).map_or(usize::MAX, |next| next.span.start);
        let members = &survey.members[survey.members.partition_point(|&at| at < end)..];
        let members = &members[..members.partition_point(|&at| at < next)];
        let blocks = &survey.blocks[survey.blocks.partition_point(|block| block.start < end)..];
        let blocks = &blocks[..blocks.partition_point(|block| block.end <= next)];
        let has_others = among.len() > kept.len() || !members.is_empty() || !blocks.is_empty();
        let comparable = has_others && kept.len() == 1 && chosen.ending != Ending::Paused;
        let tree = comparable.then(|| Tree::new(chosen.json(text)));
        let pieces = tree.as_ref().map(Pieces::of);

        let mut rivals = Vec::new();
        for index in among.clone().filter(|index| !kept.contains(index)) {
            let other = &candidates[index];
            let is_equal =
                || tree.as_ref().is_some_and(|tree| tree.equals(&Tree::new(other.json(text))));
            let floor = index.checked_sub(1).map_or(0, |earlier| candidates[earlier].span.end);
            let rule = match self.rivalry(text, other, index > kept.start, floor) {
                Some(Rule::CutAfterValue) => Some(Rule::CutAfterValue),
                _ if run.contains(&index) => {
                    Some(if is_equal() { Rule::RepeatedValue } else { Rule::RivalValue })
                }
                Some(Rule::RivalValue) if other.is_guessed() || !is_equal() => {
                    Some(Rule::RivalValue)
                }
                _ if chosen.voice == Voice::Call
                    && other.voice == Voice::Call
                    && other.is_proper() == chosen.is_proper()
                    && is_equal() =>
                {
                    Some(Rule::RepeatedCall)
                }
                Some(Rule::OtherValue)
                    if pieces.as_ref().is_some_and(|pieces| {
                        is_only_quoted(text, other, chosen, self.shape, pieces)
                            || self.shape == Shape::Keyed && is_working(text, other, chosen, pieces)
                    }) =>
                {
                    None
                }
                Some(Rule::OtherValue) => pieces
                    .as_ref()
                    .is_none_or(|pieces| is_foreign(text, other, pieces))
                    .then_some(Rule::OtherValue),
                _ => None,
            };
            rivals.extend(rule.map(|rule| (other.span.clone(), rule)));
        }
        // Where the value has no fence, what follows it is a leftover already.
        if let Some(pieces) =
            pieces.filter(|_| rivals.is_empty() && chosen.doubt_after.is_none() && !chosen.is_cut())
        {
            let is_new =
                |at: &&usize| self.demands.is_sealed || survey.strays.binary_search(at).is_err();
            let member =
                members.iter().filter(is_new).find_map(|&at| pieces.foreign_member(text, at));
            let entry =
                || blocks.iter().find_map(|block| pieces.foreign_entry(text, block.clone()));
            rivals.extend(member.or_else(entry).map(|span| (span, Rule::OtherValue)));
        }
        rivals
    }

    /// The rule for dropping `other`, if that is a choice. It does not compare their values.
    /// The text before `floor` belongs to an earlier candidate.
    pub fn rivalry(
        &self,
        text: Text,
        other: &Candidate,
        is_later: bool,
        floor: usize,
    ) -> Option<Rule> {
        if other.is_cut() && is_later && text.skip_space(other.span.end) == text.len() {
            return Some(Rule::CutAfterValue);
        }
        let (shape, first_key) = other.outline(text);
        let is_offered = || context::is_led_in(Meaning::Alternative, text, other.span.start, floor);
        let is_rival = if other.is_trivial() {
            is_later && shape == self.shape && is_offered()
        } else if other.is_unbalanced() && other.place != Place::Aside {
            true
        } else if other.is_template(text) {
            false
        } else if other.is_proper() {
            let as_good = other.place >= self.place
                && (shape != Shape::Scalar || other.place == Place::Fenced);
            // Where a broken value ends is a guess, so it may go on around the answer.
            let may_enclose = !is_later && other.is_guessed();
            shape == self.shape || as_good || may_enclose || is_later && is_offered()
        } else {
            let is_alike = shape == self.shape;
            let is_in_sentence = other.place == Place::Sentence;
            // `Send {"a": 1} or {"b": 2}`: neither stands where an answer would.
            let is_as_well_placed = self.place < Place::Line && (is_alike || shape == Shape::Keyed);
            // `42`, and then `see {"n": 1}`
            let outweighs_scalar = self.shape == Shape::Scalar;
            // `{"n": 1}`, and then `eli {"n": 2}`. With the same key, the language does not matter.
            let has_same_key = first_key.is_some() && first_key == self.first_key.as_deref();
            let is_correction = is_later && is_in_sentence && has_same_key;
            // `[1, 2]`, and then `alternatively, [3, 4]`
            let is_alternative = || is_alike && (is_later || is_in_sentence) && is_offered();
            is_as_well_placed || outweighs_scalar || is_correction || is_alternative()
        };
        let may_differ = || {
            let is_data = shape == Shape::Keyed
                || shape == Shape::Array && (other.is_proper() || self.shape == shape);
            is_data
                && other.voice != Voice::Thought
                && !other.is_trivial()
                && !other.is_template(text)
                && !other.is_sketch(text)
        };
        is_rival.then_some(Rule::RivalValue).or_else(|| may_differ().then_some(Rule::OtherValue))
    }
}

/// Whether `other` stands in a sentence or in code, and has another shape than the answer, as a tool's
/// earlier result has. It is then dropped as a part of those words.
fn is_only_quoted(
    text: Text,
    other: &Candidate,
    chosen: &Candidate,
    chosen_shape: Shape,
    pieces: &Pieces,
) -> bool {
    let has_other_shape = || match (other.outline(text).0, chosen_shape) {
        (Shape::Keyed, Shape::Keyed) => !pieces.shares_key_with(other.json(text)),
        (shape, of_answer) => shape != of_answer,
    };
    // `use {"sum": 50} instead`
    let is_offered = || context::is_led_out(Meaning::Alternative, text, other.span.end);
    let is_in_passing = !other.is_proper() || !other.is_own();
    is_in_passing && chosen.is_proper() && has_other_shape() && !is_offered()
}

/// Whether `other` is a step in a long explanation, which ends in an object with other keys.
fn is_working(text: Text, other: &Candidate, chosen: &Candidate, pieces: &Pieces) -> bool {
    const EXPLANATION: usize = 200;
    other.span.end + EXPLANATION < chosen.span.start
        && other.place < chosen.place
        && other.outline(text).1.is_none_or(|key| !pieces.has_key(key))
}

/// Whether `other` is neither a piece of the answer, nor a part of some code that has none of its keys.
fn is_foreign(text: Text, other: &Candidate, pieces: &Pieces) -> bool {
    let is_in_code = other.place == Place::Aside && other.doubt_before == Some(Rule::Fragment);
    let is_unrelated = || other.outline(text).1.is_none_or(|key| !pieces.has_key(key));
    let is_quoted = || is_unrelated() && pieces.quotes(&text.bytes[other.span.clone()]);
    !(is_in_code && is_unrelated() || pieces.has(other.json(text)) || is_quoted())
}
