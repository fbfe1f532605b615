//! The call that takes the place of a refused one. It cannot run, and the agent goes on after it.

use super::request::{Asked, parse};
use super::verdict::{Outgoing, Ruling};
use crate::calls::field::Field;
use crate::calls::members::object;
use crate::calls::turn::Envelope;
use crate::calls::{Call, Response};
use crate::outcome::Diagnostic;
use crate::rule::Rule;
use crate::tools::names::LONGEST_NAME;

/// How the name of a stand-in starts.
pub const STAND_IN: &str = "jmend_refused";
/// After this many in a row, the model is not going to learn, and the next refusal ends the run.
pub const MOST_REFUSED_TURNS: usize = 3;
/// The same for calls that only misfit their schemas. With no gate, an agent would answer any number.
const MOST_MISFITS: usize = 20;

/// What a stand-in keeps of the envelope of the call whose place it takes: its id and its signature.
const KEPT_FIELDS: [&str; 3] = ["extra_content", "id", "thoughtSignature"];

/// The clients that need another form than the usual one, by how their `User-Agent` starts.
const CLIENTS: [(&str, Form); 1] = [
    // The OpenAI Agents SDK raises on an unknown tool.
    ("Agents/Python", Form::UnreadableArguments { unparsed_tools: "transfer_to_" }),
];

#[derive(Clone, Copy)]
pub enum Form {
    /// The usual form: a call to a tool such as `jmend_refused_cut_off_write_less`.
    UnknownTool,
    /// A call to a listed tool, whose arguments are the usual stand-in's name and then its JSON.
    UnreadableArguments {
        /// The client runs a tool whose name starts with this without reading its arguments.
        unparsed_tools: &'static str,
    },
}

impl Form {
    pub fn for_client(user_agent: &str) -> Self {
        let row = CLIENTS.iter().find(|(start, _)| user_agent.starts_with(start));
        row.map_or(Self::UnknownTool, |&(_, form)| form)
    }
}

/// The parts of a stand-in in its usual form.
pub struct Usual<'a> {
    pub name: &'a str,
    pub arguments: &'a str,
    /// A JSON string.
    pub feedback: String,
}

/// Reads the arguments of [`Form::UnreadableArguments`].
pub fn as_usual(written: &str) -> Option<Usual<'_>> {
    let (name, arguments) = written.split_once(' ')?;
    let tree = parse(arguments.as_bytes())?;
    let feedback = Field::new(tree.root()).get("feedback");
    feedback.is_string().then(|| Usual { name, arguments, feedback: feedback.raw().to_owned() })
}

/// Whether the history ends in so many stand-ins that this refusal ends the run.
pub fn is_stuck(asked: &Asked, ruling: &Ruling) -> bool {
    let objections = &ruling.report.objections;
    let is_misfit = |each: &Diagnostic| matches!(each.rule, Rule::Schema | Rule::UnknownTool);
    let only_misfits = !objections.is_empty() && objections.iter().all(is_misfit);
    let most_turns = if only_misfits { MOST_MISFITS } else { MOST_REFUSED_TURNS };
    asked.stand_ins >= most_turns
}

/// What goes out for a response that is refused for `ruling`.
pub fn calls(response: &Response, ruling: &Ruling, is_cut: bool, asked: &Asked) -> Vec<Outgoing> {
    let tool = ruling.tool.as_deref().unwrap_or_default();
    let feedback = ruling.report.feedback.as_deref().unwrap_or_default();
    let mut name = if is_cut { name_from("cut off write less") } else { name_for(ruling) };
    let mut arguments = object("tool", tool).with_text("feedback", feedback).to_json();
    if let Some(listed) = listed_tool(tool, asked) {
        arguments = format!("{name} {arguments}");
        name = listed.to_owned();
    }
    let mut stand_ins = vec![in_place_of(response.calls.first(), &name, &arguments, asked)];
    for (before, call) in response.calls.iter().zip(response.calls.iter().skip(1)) {
        if needs_its_own(call, before, asked) {
            stand_ins.push(in_place_of(Some(call), &name, &arguments, asked));
        }
    }
    stand_ins
}

/// A stand-in with the ids and the signature of `call`, if that is a function's.
fn in_place_of(call: Option<&Call>, name: &str, arguments: &str, asked: &Asked) -> Outgoing {
    let call = call.filter(|call| !call.envelope.is_foreign);
    let id = call.and_then(|call| call.id.clone());
    let mut envelope = Envelope { is_legacy: asked.is_legacy, ..Envelope::default() };
    if let Some(call) = call {
        envelope.fields = call.envelope.fields.only(&KEPT_FIELDS);
        envelope.place = call.envelope.place;
    }
    Outgoing {
        is_id_made: id.is_none(),
        id: id.unwrap_or_else(|| asked.new_id()),
        name: name.to_owned(),
        namespace: None,
        arguments: arguments.to_owned(),
        envelope,
    }
}

/// Whether a call after the first needs a stand-in too. A server that stores the response wants an
/// answer to each call, and reasoning points to the call that follows it.
fn needs_its_own(call: &Call, before: &Call, asked: &Asked) -> bool {
    let is_known_to_server = call.id.is_some() && call.id != before.id && !call.is_in_text;
    let follows_other_item = call.envelope.place != before.envelope.place
        && call.envelope.fields.is_of_type("function_call");
    is_known_to_server && (asked.may_be_stored || follows_other_item)
}

/// The tool to name, for a client that takes no unknown one. The `refused` tool comes first.
fn listed_tool<'a>(refused: &str, asked: &'a Asked) -> Option<&'a str> {
    let Form::UnreadableArguments { unparsed_tools } = asked.form_of_stand_in else { return None };
    let functions = asked.options.calls.tools.as_ref()?.functions();
    // A name with a dot may have a namespace, and a stand-in has none.
    let mut fit = functions.filter(|name| !name.starts_with(unparsed_tools) && !name.contains('.'));
    fit.clone().find(|&name| name == refused).or_else(|| fit.next())
}

/// The name says what is wrong, since some agents show the model nothing else.
fn name_for(ruling: &Ruling) -> String {
    let Some(Diagnostic { rule, path, .. }) = ruling.report.objections.first() else {
        return name_from("no json arguments");
    };
    let what = if *rule == Rule::Schema { "arguments do not fit" } else { rule.name() };
    if path.is_empty() { name_from(what) } else { name_from(&format!("{what} at {path}")) }
}

/// `cut-off at /path` gives `jmend_refused_cut_off_at_path`.
fn name_from(why: &str) -> String {
    let words =
        why.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = STAND_IN.to_owned();
    name.extend(words.flat_map(|word| ["_", word]));
    name.truncate(LONGEST_NAME);
    name
}

/// Counts the turns with a stand-in, back to any other call or to new words from the user.
pub fn turns_at_end(history: &[Field]) -> usize {
    let mut turns = 0;
    let mut is_turn_counted = false;
    for &item in history.iter().rev() {
        if parts_of(item).any(is_result) {
            is_turn_counted = false;
        } else if item.get("role").str() == "user" {
            break;
        }
        for call in calls_in(item) {
            if !is_stand_in(call) {
                return turns;
            }
            if !is_turn_counted {
                turns += 1;
                is_turn_counted = true;
            }
        }
        // A message is a whole turn. Only in Responses is each call an item of its own, with no role.
        if item.get("role").exists() {
            is_turn_counted = false;
        }
    }
    turns
}

/// The parts of an item of the history, and the item itself.
fn parts_of(item: Field) -> impl Iterator<Item = Field> {
    item.get("content").or(item.get("parts")).items().chain([item])
}

fn is_result(part: Field) -> bool {
    matches!(&*part.get("type").str(), "tool_result" | "function_call_output")
        || part.get("role").str() == "tool"
        || part.get("functionResponse").exists()
}

/// The calls in an item of the history, in any protocol's form.
fn calls_in(item: Field) -> impl Iterator<Item = Field> {
    let blocks = parts_of(item)
        .filter(|part| matches!(&*part.get("type").str(), "tool_use" | "function_call"));
    let listed = item.get("tool_calls").items().map(|call| call.get("function"));
    let nested = parts_of(item).map(|part| part.get("function_call"));
    blocks.chain(listed).chain(nested).filter(|call| call.exists())
}

fn is_stand_in(call: Field) -> bool {
    let name = call.get("name").str();
    let arguments = call.get("arguments").or(call.get("input")).raw();
    // OpenCode files a call to an unknown tool under this name.
    let is_filed = name == "invalid" && arguments.contains(STAND_IN);
    let has_unreadable_arguments = arguments.trim_start_matches('"').starts_with(STAND_IN);
    name.starts_with(STAND_IN) || is_filed || has_unreadable_arguments
}
