//! From a reply to its candidates, its answer and that answer's rivals.

use super::*;
use crate::plan::{Planner, Tuning};
use crate::record::emit;
use crate::rule::Rule;
use crate::simd::Backend;
use crate::text::{Slice, Text};

fn walk(reply: &str) -> Survey {
    let max_depth = 16;
    let mut planner = Planner::new(Backend::fastest(), max_depth, &Tuning::DEFAULT);
    let text = Text::valid(reply.as_bytes());
    Walker::new().walk(text, &mut planner, text.len(), usize::MAX).ok().unwrap()
}

/// The one value that is chosen, and the survey with its rivals marked.
fn choose(reply: &str, fits: Fits) -> (Selection, Survey) {
    let mut survey = walk(reply);
    let text = Text::valid(reply.as_bytes());
    let mut selections =
        select(text, &mut survey, Keep::Best, None, fits, |text, survey, answer, choice| {
            answer.rivals(text, survey, choice)
        });
    (selections.remove(0), survey)
}

fn answer_that(fits: Fits, reply: &str) -> String {
    let (Selection { span, edits, .. }, _) = choose(reply, fits);
    emit::apply(reply.as_bytes(), span, &edits).into_owned()
}

fn answer(reply: &str) -> String {
    answer_that(&|_| false, reply)
}

/// The markup and the rivals, each with the rule for dropping it.
fn dropped(reply: &str) -> Vec<(&str, Rule)> {
    let (_, survey) = choose(reply, &|_| false);
    survey.marks.into_iter().map(|(span, rule)| (reply.part(span), rule)).collect()
}

#[test]
fn the_first_tokens_tell_a_document_from_brackets_in_prose() {
    for strong in ["{\"n\": 1}", "{n: 1}", "{name\": 1}", "[\n  x"] {
        assert_eq!(opening(strong.as_bytes()), Opening::Strong, "{strong}");
    }
    for weak in ["[1, 3)", "[red, green]", "{a = 1}", "[ObjectId('7')]", "[tru"] {
        assert_eq!(opening(weak.as_bytes()), Opening::Weak, "{weak}");
    }
    for prose in ["[above]", "{your pet}"] {
        assert_eq!(opening(prose.as_bytes()), Opening::Prose, "{prose}");
    }
}

#[test]
fn a_walk_lists_the_values_outside_reasoning_and_knows_a_citation() {
    let reply = "<think>{\"n\": 0}</think>As items[0] and [1] show:\n{\"n\": 1}";
    let candidates = walk(reply).candidates;
    let listed =
        candidates.iter().map(|value| (reply.part(value.span.clone()), value.is_trivial()));
    assert_eq!(Vec::from_iter(listed), [("[1]", true), ("{\"n\": 1}", false)]);
}

#[test]
fn a_fence_beats_a_line_and_a_line_beats_a_sentence() {
    let in_sentence = "Or send {\"n\": 3} later.";
    let on_line = format!("Also\n{{\"n\": 2}}\n{in_sentence}");
    let fenced = format!("```json\n{{\"n\": 1}}\n```\n{on_line}");
    assert_eq!(answer(in_sentence), "{\"n\": 3}");
    assert_eq!(answer(&on_line), "{\"n\": 2}");
    assert_eq!(answer(&fenced), "{\"n\": 1}");
}

#[test]
fn among_equals_the_last_wins_unless_another_fits_the_schema() {
    let reply = "{\"a\": 1}\nand\n{\"b\": 2}";
    assert_eq!(answer(reply), "{\"b\": 2}");
    assert_eq!(answer_that(&|json| json.contains('a'), reply), "{\"a\": 1}");
}

#[test]
fn a_correction_beats_a_better_placed_value() {
    let reply = "```json\n{\"n\": 1}\n```\nHere is the corrected JSON: {\"n\": 2}";
    assert_eq!(answer(reply), "{\"n\": 2}");
}

#[test]
fn a_template_or_a_cut_attempt_loses_to_a_whole_value() {
    assert_eq!(answer("{\"n\": 1}\nThe format was\n{\"n\": \"<your answer>\"}"), "{\"n\": 1}");
    assert_eq!(answer("{\"n\": 1}\nAgain\n{\"n\": "), "{\"n\": 1}");
}

#[test]
fn values_back_to_back_join_unless_they_are_copies() {
    assert_eq!(answer("{\"n\": 1} {\"n\": 2}"), "[{\"n\": 1}, {\"n\": 2}]");
    assert_eq!(answer("{\"n\": 1} {\"n\":1}"), "{\"n\": 1}");
    assert_eq!(dropped("{\"n\": 1} {\"n\":1}"), [("{\"n\":1}", Rule::RepeatedValue)]);
}

#[test]
fn a_value_that_could_be_the_answer_too_is_a_rival() {
    assert_eq!(dropped("Send {\"a\": 1} or {\"b\": 2}"), [("{\"a\": 1}", Rule::RivalValue)]);
    assert_eq!(dropped("{\"n\": 1}\neli {\"n\": 2}"), [("{\"n\": 2}", Rule::RivalValue)]);
    assert_eq!(dropped("[1]\nAlternatively, [2] works"), [("[2]", Rule::RivalValue)]);
    assert_eq!(dropped("[1]\nSee [2] for more"), []);
}

#[test]
fn words_may_repeat_a_member_of_the_answer_but_not_change_it() {
    assert_eq!(dropped("{\"n\": 1}\nI set \"n\": 1."), []);
    assert_eq!(
        dropped("{\"n\": 1}\nAlso set \"force\": true."),
        [("\"force\":", Rule::OtherValue)]
    );
}

#[test]
fn a_value_inside_an_expression_is_doubted_on_that_side() {
    let (assigned, _) = choose("limits = {\"n\": 1}", &|_| false);
    assert_eq!((assigned.doubts_before, assigned.doubt_after), (vec![Rule::Fragment], None));
    let (operand, _) = choose("{\"n\": 1} + more", &|_| false);
    assert_eq!((operand.doubts_before, operand.doubt_after), (vec![], Some(Rule::Fragment)));
}
