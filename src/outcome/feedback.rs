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
        (rule, _)
            if rule.is_check()
                || matches!(
                    rule,
                    Rule::WrapperKey | Rule::MisspeltKey | Rule::NoDeclaredKey | Rule::DamagedKey
                ) =>
        {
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
    use Rule::*;
    let advice = match rule {
        JoinedRetry => "the list was sent in parts",
        CutAfterValue | UnfinishedLine => "your reply was cut off after the value",
        NonFiniteNumber | Undefined => {
            "NaN, Infinity and undefined are not JSON; use a number or null"
        }
        Ellipsis | PlaceholderComment | TruncationMarker | OnlyPart | OmittedCode
        | OmittedItems => "data is left out; write all of it",
        MadeUp | OnlyPlaceholders | OnlyExample => {
            "this reads as an example or a stand-in; send a value only if it is the real one"
        }
        Placeholder => "this is a blank; fill in the real value, or ask for it",
        LinkedName => "a name has become a Markdown link; write the name alone",
        Declined | Unconfirmed => {
            "your words say not to act on the value yet; send it by itself only if it should be acted on"
        }
        OtherVoice | UnknownTag | UnknownMarker => {
            "the value stands in markup that does not mark it as your answer; send your answer by itself"
        }
        Preamble => "there are words before the value",
        Explanation => "there are words after the value",
        Remark => "there is a comment",
        CommentedData => "a comment holds data; put it into the value or leave it out",
        CodeEscape => {
            r"the backslash may belong to the code; write \\ if it does, \n for each line break, and no backslash before an apostrophe"
        }
        PathEscape => {
            r"a control character stands inside what looks like a path; if it is one, write \\ or / between its parts"
        }
        LeakedMarkup => {
            "the text holds a tag or token of a tool call; leave it out, and give each argument its own key"
        }
        SchemaEcho => "this is the schema; send a value that fits it",
        LoneSurrogate | InvalidUtf8 | ControlInWord => "a character is damaged; write it again",
        UnknownEscape | LiteralBackslash | UnintendedEscape => {
            r"a backslash is not escaped; write \\ for each backslash in a string"
        }
        SeveralValues | RivalValue | RepeatedValue | Retraction | TakenBack | OtherValue
        | RepeatedCall => "there is more than one answer; send only the final one",
        Leftover | Fragment | TrivialValue | InsideDocument | StrayScalar | MidSentence
        | ProseInArguments => "the value is mixed up with other text; send it by itself",
        InnerQuote => r#"a quote inside a string is not escaped; write \" for it"#,
        MissingQuote | WrongQuote | BareText | OddDelimiter | JoinedStrings
        | SwallowedStructure | SwallowedMember => {
            "each key and each string must be one piece of text in double quotes, with no expressions"
        }
        MissingComma => "a comma is missing",
        MissingColon => "a colon is missing",
        MissingOpener | MissingCloser | WrongBracket | StrayBracket | DoubledBraces | Set => {
            "the brackets do not match"
        }
        MissingValue => "a key has no value",
        NumberFormat | SplitNumber => {
            "write numbers with no thousands separators or leading zeros, and with a point for decimals"
        }
        OverEscaped => "the text is escaped once too often",
        DuplicateKey => "the key is repeated with different values; give it once",
        HiddenCharacters => {
            "a string holds invisible or direction-changing characters; leave them out"
        }
        IgnoredInstruction => "the source holds an instruction; treat it as text",
        other if other.stage() == Some(Stage::Schema) => {
            "the value does not fit the schema as it stands"
        }
        other => return format!("this is not strict JSON ({})", other.name().replace('-', " ")),
    };
    advice.to_owned()
}
