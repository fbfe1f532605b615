//! The changes that the proxy makes to a request. All else keeps its bytes, since a server's cache
//! may depend on them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::request::{Asked, HISTORIES, history, parse};
use super::stand_in::{self, STAND_IN};
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::json::{plain_text, quote};

/// Starts the ids that the proxy makes up, where the server stores its responses.
pub const OWN_ID: &str = "jmend_";

/// A span of the request, and the JSON to stand there.
struct Edit {
    span: Range<usize>,
    json: String,
}

impl Edit {
    fn replacing(old: Field, json: String) -> Self {
        Self { span: old.span(), json }
    }
}

/// A stand-in of the history whose result has not come yet. Its fields are JSON.
struct Unanswered<'t> {
    id: &'t str,
    feedback: String,
}

/// The request as it is to go up, if that differs.
pub fn first_request(request: Field, asked: &Asked) -> Option<Vec<u8>> {
    let mut edits = Vec::new();
    if asked.adds_usage {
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
    let mut turns = turns_of(history);
    turns.extend(messages.iter().map(Cow::from));
    Some(apply(request, vec![Edit::replacing(history, format!("[{}]", turns.join(",")))]))
}

/// The JSON of each turn. In place of a list, Responses takes a string, and Gemini takes one turn.
fn turns_of(history: Field<'_>) -> Vec<Cow<'_, str>> {
    if history.is_string() {
        vec![object("role", "user").with("content", history.raw()).to_json().into()]
    } else if history.members().next().is_some() {
        vec![history.raw().into()]
    } else {
        history.items().map(|turn| turn.raw().into()).collect()
    }
}

/// A stand-in whose arguments are no JSON becomes the usual one, with its feedback as the result.
fn mended_stand_ins(request: Field) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut unanswered = Vec::new();
    for item in history(request) {
        // In Chat a message lists its calls. In Responses the item is the call.
        for call in item.get("tool_calls").items() {
            unanswered.extend(mend_call(call.get("id"), call.get("function"), &mut edits));
        }
        unanswered.extend(mend_call(item.get("call_id"), item, &mut edits));

        for (id_key, result_key) in [("tool_call_id", "content"), ("call_id", "output")] {
            let id = item.get(id_key);
            let result = item.get(result_key);
            if id.exists()
                && result.exists()
                && let Some(place) = unanswered.iter().rposition(|call| call.id == id.raw())
            {
                edits.push(Edit::replacing(result, unanswered.swap_remove(place).feedback));
            }
        }
    }
    edits
}

/// If `function` is a stand-in whose arguments are no JSON, adds the edits that make it the usual one.
fn mend_call<'t>(id: Field<'t>, function: Field, edits: &mut Vec<Edit>) -> Option<Unanswered<'t>> {
    let arguments = function.get("arguments");
    let after_quote = arguments.raw().get(1..)?;
    if !after_quote.starts_with(STAND_IN) {
        return None;
    }
    let written = arguments.str();
    let usual = stand_in::as_usual(&written)?;
    edits.push(Edit::replacing(arguments, quote(usual.arguments)));
    let name = function.get("name");
    if name.exists() {
        edits.push(Edit::replacing(name, quote(usual.name)));
    }
    Some(Unanswered { id: id.raw(), feedback: usual.feedback })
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
        let output = answer.get("output");
        let text = format!("<tool_response>\n{}\n</tool_response>", plain_text(output.raw()));
        let content = if output.is_list() { output.raw().to_owned() } else { quote(&text) };
        Edit::replacing(answer, object("role", "user").with("content", &content).to_json())
    };
    of_type("function_call_output").filter(is_own).map(as_message).collect()
}

/// Puts the member `key` in place of the one that is there, even if that is null, or else last.
fn with_member(object: Field, key: &str, json: &str) -> Edit {
    let member = format!("{}:{json}", quote(key));
    let closer = object.span().end - 1;
    match object.span_of_member(key) {
        Some(span) => Edit { span, json: member },
        None => Edit { span: closer..closer, json: format!(",{member}") },
    }
}

fn apply(request: Field, mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| edit.span.start);
    let old = request.raw().as_bytes();
    let start = request.span().start;
    let added: usize = edits.iter().map(|edit| edit.json.len()).sum();
    let mut body = Vec::with_capacity(old.len() + added);
    let mut copied = 0;
    for Edit { span, json } in edits {
        // Of two edits to one part, the first stands.
        let Some(kept) = old.get(copied..span.start - start) else { continue };
        body.extend_from_slice(kept);
        body.extend_from_slice(json.as_bytes());
        copied = span.end - start;
    }
    body.extend_from_slice(&old[copied..]);
    body
}
