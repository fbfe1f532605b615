//! The changes that the proxy makes to a request. All else keeps its bytes, since a server's cache
//! may depend on them.

use std::collections::HashSet;
use std::ops::Range;

use super::request::{HISTORIES, history, parse};
use super::stand_in::{self, STAND_IN};
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::json::{plain_text, quote};

/// How the id of a call starts that a server which stores its responses never gave.
pub const OWN_ID: &str = "jmend_";

/// A span of the request, and the JSON to stand there.
type Edit = (Range<usize>, String);

/// The request as it is to go up, if that differs.
pub fn first_request(request: Field, adds_usage: bool) -> Option<Vec<u8>> {
    let mut edits = Vec::new();
    if adds_usage {
        let options = Members::of(request.get("stream_options"), &[]);
        let options = options.with_only("include_usage", "true").to_json();
        edits.push(with_member(request, "stream_options", &options));
    }
    edits.extend(mended_stand_ins(request));
    edits.extend(answers_to_own_calls(request));
    (!edits.is_empty()).then(|| apply(request, edits))
}

/// `body` with more messages at the end of its history.
pub fn with_messages(body: &[u8], messages: &[String]) -> Option<Vec<u8>> {
    let tree = parse(body)?;
    let request = Field::new(tree.root());
    let history = HISTORIES.into_iter().map(|key| request.get(key)).find(|all| all.exists())?;
    let prompt = history
        .is_string()
        .then(|| object("role", "user").with("content", history.raw()).to_json());
    // Gemini takes one turn in place of a list.
    let lone_turn = history.members().next().map(|_| history.raw());
    let all = prompt.as_deref().or(lone_turn).into_iter().chain(history.items().map(Field::raw));
    let all = Vec::from_iter(all.chain(messages.iter().map(String::as_str))).join(",");
    Some(apply(request, vec![(history.span(), format!("[{all}]"))]))
}

/// A stand-in whose arguments are no JSON becomes the usual one, with its feedback as the result.
fn mended_stand_ins(request: Field) -> Vec<Edit> {
    let (mut edits, mut unanswered) = (Vec::new(), Vec::new());
    for item in history(request) {
        let calls =
            item.get("tool_calls").items().map(|call| (call.get("id"), call.get("function")));
        for (id, function) in calls.chain([(item.get("call_id"), item)]) {
            let arguments = function.get("arguments");
            if !arguments.raw().get(1..).is_some_and(|text| text.starts_with(STAND_IN)) {
                continue;
            }
            let written = arguments.str();
            let Some(usual) = stand_in::as_usual(&written) else { continue };
            edits.push((arguments.span(), quote(usual.arguments)));
            let name = Some(function.get("name")).filter(|name| name.exists());
            edits.extend(name.map(|name| (name.span(), quote(usual.name))));
            unanswered.push((id.raw(), usual.feedback));
        }
        let answers = [("tool_call_id", "content"), ("call_id", "output")];
        for (id, result) in answers.map(|(id, result)| (item.get(id), item.get(result))) {
            let place = unanswered.iter().rposition(|(asked, _)| id.exists() && *asked == id.raw());
            if let Some(place) = place.filter(|_| result.exists()) {
                edits.push((result.span(), unanswered.swap_remove(place).1));
            }
        }
    }
    edits
}

/// A server that goes on from its own copy has only text where a call was lifted, so the result
/// becomes text too.
fn answers_to_own_calls(request: Field) -> Vec<Edit> {
    if !request.get("previous_response_id").or(request.get("conversation")).exists() {
        return Vec::new();
    }
    let of_type = |kind| history(request).filter(move |item| item.get("type").str() == kind);
    let sent =
        HashSet::<_>::from_iter(of_type("function_call").map(|call| call.get("call_id").str()));
    let is_own = |answer: &Field| {
        let id = answer.get("call_id").str();
        id.starts_with(OWN_ID) && !sent.contains(&id)
    };
    let as_message = |answer: Field| {
        let (output, message) = (answer.get("output"), object("role", "user"));
        let text = format!("<tool_response>\n{}\n</tool_response>", plain_text(output.raw()));
        let content = if output.is_list() { output.raw().to_owned() } else { quote(&text) };
        (answer.span(), message.with("content", &content).to_json())
    };
    of_type("function_call_output").filter(is_own).map(as_message).collect()
}

/// In place of the member `key`, even one that is null, or else as the last.
fn with_member(object: Field, key: &str, json: &str) -> Edit {
    let (member, end) = (format!("{}:{json}", quote(key)), object.span().end - 1);
    match object.span_of_member(key) {
        Some(span) => (span, member),
        None => (end..end, format!(",{member}")),
    }
}

fn apply(request: Field, mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| span.start);
    let (json, start) = (request.raw().as_bytes(), request.span().start);
    let added: usize = edits.iter().map(|(_, new)| new.len()).sum();
    let (mut body, mut copied) = (Vec::with_capacity(json.len() + added), 0);
    for (span, new) in edits {
        // Of two edits to one part, the first stands.
        let Some(kept) = json.get(copied..span.start - start) else { continue };
        body.extend_from_slice(kept);
        body.extend_from_slice(new.as_bytes());
        copied = span.end - start;
    }
    body.extend_from_slice(&json[copied..]);
    body
}
