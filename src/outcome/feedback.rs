//! The message that tells a model what was wrong with its reply, and what to send instead.

use super::{Diagnostic, Report, Resume};
use crate::json::clip;
use crate::rule::{Rule, Stage};
use crate::text::Slice;

/// No point is begun past this many bytes, and each is clipped, so the whole has a bound.
const ENOUGH: usize = 1200;
/// How many characters of a finding's message a point holds.
const LONGEST_POINT: usize = 500;
/// How many characters of a path a point holds.
const LONGEST_PATH: usize = 80;

/// All feedback that quotes the reply is written with one of these.
const SIGNATURE_ON_CALL: &str = "The call was not run";
const SIGNATURE_ON_VALUE: &str = "Send the whole value";

pub const BESIDE_REFUSAL: &str =
    "The call was not run, because another call in the same reply was refused. Make it again.";
const ON_BYSTANDER: &str =
    "The call was not run, because the response that held it did not end normally.";
pub const ON_CUT_TURN: &str = "Your reply was cut off, and no tool was run. Send it again, shorter: \
    write less, or split the work into several smaller steps.";
pub const ON_MALFORMED_TURN: &str = "The call was not run, because the server could not read it. Make it \
    again, to a listed tool, with complete and strict JSON arguments.";

/// Whether a message holds feedback that may quote what was refused. It comes back in a client's
/// conversation as bare text, so only its signature can tell.
pub fn is_feedback(message: &str) -> bool {
    [SIGNATURE_ON_CALL, SIGNATURE_ON_VALUE].iter().any(|signature| message.contains(signature))
}

pub fn for_no_value(is_cut: bool) -> &'static str {
    if is_cut {
        "Your reply was cut off before any JSON value. Reason more briefly, then send one complete JSON value."
    } else {
        "Your reply held no JSON value. Send one complete JSON value and nothing else."
    }
}

/// The objections to dropped words come last in the list.
pub fn for_objections(objections: &[Diagnostic], resume: Option<&Resume>) -> Option<String> {
    if objections.is_empty() {
        return None;
    }
    let first_for_words = objections.iter().position(|objection| objection.rule.drops_words());
    let manner = if first_for_words.is_some() {
        "by itself, as strict JSON with no words or comments. If it should not be used, send no value."
    } else {
        "again as one complete, strict JSON value."
    };
    // Beside any other objection, the request says enough about the words.
    let told = match first_for_words {
        Some(0) | None => objections,
        Some(first) => &objections[..first],
    };
    Some(format!("{}{SIGNATURE_ON_VALUE} {manner}", points(told, resume)))
}

/// How things stand with a refused call, beside its objections.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plight {
    /// The response was cut in the call, or directly after it.
    Cut,
    /// Nothing is wrong with the call itself.
    Bystander,
    /// The call stood in the text, so its form need not be JSON.
    FaultyInText,
    Faulty,
}

/// The result to send back for a tool call that is refused.
pub fn for_call(report: &Report, plight: Plight) -> String {
    let objections = &report.objections;
    let is_about_json =
        objections.is_empty() || objections.iter().any(|each| each.replacement.is_some());
    let request = match plight {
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
    let points = if objections.is_empty() {
        "Its arguments hold no JSON value. ".to_owned()
    } else {
        points(objections, report.resume.as_ref())
    };
    format!("{SIGNATURE_ON_CALL}. {points}{request}{caution}")
}

/// A sentence for each objection, as far as there is room, with a space after it.
fn points(objections: &[Diagnostic], resume: Option<&Resume>) -> String {
    let is_cut = |objection: &&Diagnostic| objection.rule == Rule::CutOff;
    let cut = objections.iter().find(is_cut);
    let mut untold = objections.iter();
    let others = untold.by_ref().filter(|objection| !is_cut(objection));
    let mut feedback = String::new();
    // A cut explains most other faults, so it comes first.
    for objection in cut.into_iter().chain(others) {
        let point = point(objection, resume) + " ";
        if !feedback.ends_with(&point) {
            feedback += &point;
        }
        if feedback.len() > ENOUGH {
            break;
        }
    }
    if untold.len() > 0 {
        feedback += &format!("There are {} more faults. ", untold.len());
    }
    feedback
}

fn point(objection: &Diagnostic, resume: Option<&Resume>) -> String {
    let Diagnostic { rule, path, message, replacement, .. } = objection;
    // A repair's rule can be a finding too, as for the words around a call in the text.
    let is_repair_as_finding = rule.exactness().is_some() && replacement.is_none();
    if *rule == Rule::CutOff {
        point_on_cut(objection, resume)
    } else if rule.is_about_response() || is_repair_as_finding {
        as_sentence(message)
    } else if rule.has_own_message() {
        format!("At {}: {}.", path_or(path, "the top level"), clip(message, LONGEST_POINT))
    } else {
        format!("At {}: {}.", place(objection), advice(*rule))
    }
}

fn point_on_cut(cut: &Diagnostic, resume: Option<&Resume>) -> String {
    let place = place(cut);
    let Some(Resume { path, count, .. }) = resume else {
        return format!("Your reply was cut off at {place}.");
    };
    let array = path_or(path, "the array");
    let elements = if *count == 1 { "element" } else { "elements" };
    format!("Your reply was cut off at {place}, after {count} whole {elements} of {array}.")
}

fn place(Diagnostic { path, line, column, .. }: &Diagnostic) -> String {
    if path.is_empty() {
        format!("line {line}, column {column}")
    } else {
        format!("{} (line {line})", clip(path, LONGEST_PATH))
    }
}

/// The root's path is empty, so `root` names it.
fn path_or(path: &str, root: &str) -> String {
    if path.is_empty() { root.to_owned() } else { clip(path, LONGEST_PATH) }
}

fn as_sentence(message: &str) -> String {
    let (initial, rest) = message.halves(1);
    format!("{}{}.", initial.to_uppercase(), clip(rest.trim_end_matches('.'), LONGEST_POINT))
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
