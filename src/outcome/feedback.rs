//! The message that tells a model what was wrong with its reply, and what to send instead.

use super::{Diagnostic, Report, Resume};
use crate::json::clip;
use crate::rule::{Rule, Stage};
use crate::text::Slice;

/// No point is begun past this many bytes, and each is clipped, so the whole has a bound.
const ENOUGH: usize = 1200;
const LONGEST_POINT: usize = 500;
const LONGEST_PATH: usize = 80;

pub const BESIDE_REFUSAL: &str =
    "The call was not run, because another call in the same reply was refused. Make it again.";
const ON_BYSTANDER: &str =
    "The call was not run, because the response that held it did not end normally.";
pub const ON_CUT_TURN: &str = "Your reply was cut off, and no tool was run. Send it again, shorter: \
    write less, or split the work into several smaller steps.";

pub const ON_MALFORMED_TURN: &str = "The call was not run, because the server could not read it. Make it \
    again, to a listed tool, with complete and strict JSON arguments.";

/// Whether a message holds jmend's own words, which may quote what it refused.
pub fn is_feedback(message: &str) -> bool {
    ["The call was not run", "Send the whole value "].iter().any(|words| message.contains(words))
}

pub fn for_no_value(is_cut: bool) -> &'static str {
    match is_cut {
        true => {
            "Your reply was cut off before any JSON value. Reason more briefly, then send one complete JSON value."
        }
        false => "Your reply held no JSON value. Send one complete JSON value and nothing else.",
    }
}

pub fn for_objections(objections: &[Diagnostic], resume: Option<&Resume>) -> Option<String> {
    let for_words = objections.iter().position(|objection| objection.rule.drops_words());
    let advice = match for_words {
        Some(_) => {
            "Send the whole value by itself, as strict JSON with no words or comments. If it should not \
             be used, send no value."
        }
        None => "Send the whole value again as one complete, strict JSON value.",
    };
    // Those for words come last, and beside any other the advice is enough for them.
    let told = &objections[..for_words.filter(|&first| first > 0).unwrap_or(objections.len())];
    (!objections.is_empty()).then(|| points(told, resume) + advice)
}

/// How things stand with a refused call, beside its objections.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plight {
    /// The response was cut in it, or directly after it.
    Cut,
    /// Nothing is wrong with the call itself.
    Bystander,
    /// It stood in the text, so its form need not be JSON.
    FaultyInText,
    Faulty,
}

/// The result to send back for a tool call that is refused.
pub fn for_call(report: &Report, plight: Plight) -> String {
    let objections = &report.objections;
    let is_about_json =
        objections.is_empty() || objections.iter().any(|each| each.replacement.is_some());
    let advice = match plight {
        Plight::Bystander => return ON_BYSTANDER.to_owned(),
        // The same call would be cut at the same place.
        Plight::Cut => {
            "It is too long for one reply: write less, or split the work into several smaller calls."
        }
        Plight::FaultyInText => {
            "If it should run, write the whole call again, in the form that you were shown for tool calls."
        }
        Plight::Faulty if is_about_json => {
            "Make it again, with complete and strict JSON arguments."
        }
        Plight::Faulty => "Correct that, and make it again.",
    };
    let may_be_too_long = plight != Plight::Cut && !report.complete;
    let caution =
        if may_be_too_long { " If it is too long for one reply, write less." } else { "" };
    let points = match points(objections, report.resume.as_ref()) {
        none if none.is_empty() => "Its arguments hold no JSON value. ".to_owned(),
        points => points,
    };
    format!("The call was not run. {points}{advice}{caution}")
}

fn points(objections: &[Diagnostic], resume: Option<&Resume>) -> String {
    let (mut feedback, mut rest) = (String::new(), objections.iter());
    // A cut explains most other faults, so it comes first.
    let cut = objections.iter().find(|objection| objection.rule == Rule::CutOff);
    for objection in
        cut.into_iter().chain(rest.by_ref().filter(|objection| objection.rule != Rule::CutOff))
    {
        let point = point(objection, resume) + " ";
        if !feedback.ends_with(&point) {
            feedback += &point;
        }
        if feedback.len() > ENOUGH {
            break;
        }
    }
    if rest.len() > 0 {
        feedback += &format!("There are {} more faults. ", rest.len());
    }
    feedback
}

fn point(objection: &Diagnostic, resume: Option<&Resume>) -> String {
    let place = match objection.path.as_str() {
        "" => format!("line {}, column {}", objection.line, objection.column),
        path => format!("{} (line {})", clip(path, LONGEST_PATH), objection.line),
    };
    match (objection.rule, resume) {
        (Rule::CutOff, Some(Resume { path, count, .. })) => {
            let array =
                if path.is_empty() { "the array".to_owned() } else { clip(path, LONGEST_PATH) };
            let elements = if *count == 1 { "element" } else { "elements" };
            format!("Your reply was cut off at {place}, after {count} whole {elements} of {array}.")
        }
        (Rule::CutOff, None) => format!("Your reply was cut off at {place}."),
        // Words around a call in the text are a finding on it.
        (rule, _)
            if rule.is_about_response()
                || rule.exactness().is_some() && objection.replacement.is_none() =>
        {
            let (initial, rest) = objection.message.halves(1);
            format!(
                "{}{}.",
                initial.to_uppercase(),
                clip(rest.trim_end_matches('.'), LONGEST_POINT)
            )
        }
        (rule, _) if rule.has_own_message() => {
            let place = if objection.path.is_empty() {
                "the top level".to_owned()
            } else {
                clip(&objection.path, LONGEST_PATH)
            };
            format!("At {place}: {}.", clip(&objection.message, LONGEST_POINT))
        }
        (rule, _) => format!("At {place}: {}.", advice(rule)),
    }
}

fn advice(rule: Rule) -> String {
    if let Some(advice) = rule.advice() {
        advice.to_owned()
    } else if rule.stage() == Some(Stage::Schema) {
        "the value does not fit the schema as it stands".to_owned()
    } else {
        format!("this is not strict JSON ({})", rule.name().replace('-', " "))
    }
}
