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
/// With no gate, an agent would answer a call that only misfits its schema as often as it came.
const MOST_MISFITS: usize = 20;

/// The clients that need another form than the first, by how their `User-Agent` starts.
const CLIENTS: [(&str, Form); 1] = [
    // The OpenAI Agents SDK raises on an unknown tool.
    ("Agents/Python", Form::UnreadableArguments { unparsed_tools: "transfer_to_" }),
];

#[derive(Clone, Copy)]
pub enum Form {
    UnknownTool,
    /// A call to a listed tool, whose arguments are the usual stand-in's name and then its JSON.
    UnreadableArguments {
        /// How the names of the tools start that the client runs without reading their arguments.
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
    /// As JSON.
    pub feedback: String,
}

/// Reads the arguments of [`Form::UnreadableArguments`].
pub fn as_usual(written: &str) -> Option<Usual<'_>> {
    let (name, arguments) = written.split_once(' ')?;
    let tree = parse(arguments.as_bytes())?;
    let feedback = Some(Field::new(tree.root()).get("feedback")).filter(|text| text.is_string())?;
    Some(Usual { name, arguments, feedback: feedback.raw().to_owned() })
}

pub fn is_stuck(asked: &Asked, ruling: &Ruling) -> bool {
    let objections = &ruling.report.objections;
    let is_misfit = |each: &Diagnostic| matches!(each.rule, Rule::Schema | Rule::UnknownTool);
    let only_misfits = !objections.is_empty() && objections.iter().all(is_misfit);
    asked.stand_ins >= if only_misfits { MOST_MISFITS } else { MOST_REFUSED_TURNS }
}

/// What goes out for a response that is refused for `ruling`.
pub fn calls(response: &Response, ruling: &Ruling, is_cut: bool, asked: &Asked) -> Vec<Outgoing> {
    let (tool, report) = (ruling.tool.as_deref().unwrap_or_default(), &ruling.report);
    let feedback = report.feedback.as_deref().unwrap_or_default();
    let name = name(report.objections.first(), is_cut);
    let arguments = object("tool", tool).with_text("feedback", feedback).to_json();
    let (name, arguments) = match listed_tool(tool, asked) {
        Some(listed) => (listed.to_owned(), format!("{name} {arguments}")),
        None => (name, arguments),
    };
    // It has the ids of the call whose place it takes, and any signature.
    let in_place_of = |call: Option<&Call>| {
        let call = call.filter(|call| !call.envelope.is_foreign);
        let fields = call
            .map(|call| call.envelope.fields.only(&["extra_content", "id", "thoughtSignature"]));
        Outgoing {
            id: call.and_then(|call| call.id.clone()).unwrap_or_else(|| asked.new_id()),
            is_id_made: call.is_none_or(|call| call.id.is_none()),
            name: name.clone(),
            namespace: None,
            arguments: arguments.clone(),
            envelope: Envelope {
                fields: fields.unwrap_or_default(),
                place: call.and_then(|call| call.envelope.place),
                is_legacy: asked.is_legacy,
                ..Envelope::default()
            },
        }
    };
    let later = response.calls.windows(2).filter(|pair| needs_its_own(&pair[1], &pair[0], asked));
    let replaced = [response.calls.first()].into_iter().chain(later.map(<[Call]>::last));
    replaced.map(in_place_of).collect()
}

/// A server that stores the response wants an answer to each call, and reasoning points to the call
/// that follows it.
fn needs_its_own(call: &Call, before: &Call, asked: &Asked) -> bool {
    let follows_other_item = call.envelope.place != before.envelope.place
        && call.envelope.fields.is_of_type("function_call");
    call.id.is_some()
        && call.id != before.id
        && !call.is_in_text
        && (asked.may_be_stored || follows_other_item)
}

/// The tool to name, for a client that takes no unknown one.
fn listed_tool<'a>(refused: &str, asked: &'a Asked) -> Option<&'a str> {
    let Form::UnreadableArguments { unparsed_tools } = asked.form_of_stand_in else { return None };
    let functions = asked.options.calls.tools.as_ref()?.functions();
    let mut fit = functions.filter(|name| !name.starts_with(unparsed_tools) && !name.contains('.'));
    fit.clone().find(|&name| name == refused).or_else(|| fit.next())
}

/// Some agents show the model only the name.
fn name(objection: Option<&Diagnostic>, is_cut: bool) -> String {
    let why = match objection {
        _ if is_cut => "cut off write less".to_owned(),
        None => "no json arguments".to_owned(),
        Some(Diagnostic { rule, path, .. }) => {
            let what = if *rule == Rule::Schema { "arguments do not fit" } else { rule.name() };
            if path.is_empty() { what.to_owned() } else { format!("{what} at {path}") }
        }
    };
    let words =
        why.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.fold(STAND_IN.to_owned(), |name, word| name + "_" + word);
    name.truncate(LONGEST_NAME);
    name
}

/// Counts the turns with a stand-in, back to any other call or to new words from the user.
pub fn turns_at_end(history: &[Field]) -> usize {
    let (mut turns, mut is_counted) = (0, false);
    for &item in history.iter().rev() {
        let parts = || item.get("content").or(item.get("parts")).items().chain([item]);
        let is_result = |part: Field| {
            ["tool_result", "function_call_output"].contains(&&*part.get("type").str())
                || part.get("role").str() == "tool"
                || part.get("functionResponse").exists()
        };
        if parts().any(is_result) {
            is_counted = false;
        } else if item.get("role").str() == "user" {
            break;
        }
        let blocks = parts()
            .filter(|part| ["tool_use", "function_call"].contains(&&*part.get("type").str()));
        let functions = item.get("tool_calls").items().map(|call| call.get("function"));
        let calls = blocks.chain(functions).chain(parts().map(|part| part.get("function_call")));
        for call in calls.filter(|call| call.exists()) {
            if !is_stand_in(call) {
                return turns;
            }
            turns += usize::from(!std::mem::replace(&mut is_counted, true));
        }
        // Only in Responses is each call of a turn an item of its own.
        is_counted &= !item.get("role").exists();
    }
    turns
}

fn is_stand_in(call: Field) -> bool {
    let (name, arguments) = (call.get("name").str(), call.get("arguments").or(call.get("input")));
    // OpenCode files a call to an unknown tool under this name.
    let is_filed = name == "invalid" && arguments.raw().contains(STAND_IN);
    name.starts_with(STAND_IN)
        || is_filed
        || arguments.raw().trim_start_matches('"').starts_with(STAND_IN)
}
