//! What the gate makes of one choice, and what the client gets for it.

use super::request::Asked;
use super::text::Change;
use super::{Fault, Settings};
use crate::calls::field::Field;
use crate::calls::history::{new_id, own_ids};
use crate::calls::members::object;
use crate::calls::turn::Envelope;
use crate::calls::{Call, End, Response};
use crate::json::{Tree, clip};
use crate::outcome::{Diagnostic, Error, FEEDBACK_ON_CUT_TURN, Report, Verdict};
use crate::rule::Rule;

pub const STAND_IN: &str = "jmend_refused";
/// After this many in a row, the model is not going to learn.
const MOST_STAND_INS: usize = 3;
/// What OpenAI allows in a history.
const LONGEST_NAME: usize = 64;
/// What a call that is no function's may have against it, only for being one.
const OF_BEING_FOREIGN: [Rule; 3] = [Rule::MalformedCall, Rule::UnreadCall, Rule::UnknownTool];

/// The verdict on one call, or on content that had to be JSON.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// The call's tool.
    pub tool: Option<String>,
    /// It never holds the value.
    pub report: Report,
}

pub struct Judged {
    pub response: Response,
    pub rulings: Vec<Ruling>,
    change: Change,
}

/// What the client gets for one choice, beside the text that it has had.
pub struct Decision {
    pub change: Change,
    pub calls: Vec<Outgoing>,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    AsSent,
    /// Normal, with calls that the server did not send as such.
    Calls,
    Cut,
}

#[derive(Clone)]
pub struct Outgoing {
    pub id: String,
    pub name: String,
    pub namespace: Option<String>,
    pub arguments: String,
    pub envelope: Envelope,
}

impl Judged {
    pub fn of(mut response: Response, asked: &Asked) -> Result<Self, Error> {
        // An answer may show JSON that is shaped like a call, to none of these tools.
        let is_only_text = response.end == End::Complete
            && response.calls.iter().all(|call| call.is_in_text && call.name.is_empty())
            && !asked.tools.iter().any(|tools| tools.is_any_named_in(&response.text));
        if is_only_text {
            response.calls.clear();
        }
        let passes: Vec<_> =
            response.calls.iter().map(|call| passes_unjudged(call, &response, asked)).collect();
        // The model must hear that it wrote too much, even if no call shows where.
        let (is_cut, end_rule) = (response.end == End::CutOff, response.end_rule);
        if let Some(last) = response
            .calls
            .last_mut()
            .filter(|last| is_cut && !has_own_fault(&last.report, end_rule))
        {
            last.report.feedback =
                last.report.feedback.take().map(|_| FEEDBACK_ON_CUT_TURN.to_owned());
        }
        let mut rulings = Vec::new();
        for (call, passes) in response.calls.iter_mut().zip(passes) {
            match passes {
                true => call.report.feedback = None,
                false => rulings
                    .push(Ruling { tool: Some(call.name.clone()), report: call.report.clone() }),
            }
        }
        let change = match &asked.json {
            _ if !response.calls.is_empty() && asked.lifts => Change::RemoveCalls,
            Some(_) if response.end == End::Refused && !response.text.contains(['{', '[']) => {
                Change::Nothing
            }
            Some(options) if response.calls.is_empty() => {
                let reply = response.reply(false);
                let (report, json) = match reply.repair(options).and_then(|outcome| outcome.gate())
                {
                    Ok(outcome) => (Report::withheld(&outcome), outcome.json().to_owned()),
                    Err(error) => (error.report().cloned().ok_or(error)?, String::new()),
                };
                let is_as_written = report.verdict == Verdict::Accept;
                rulings.push(Ruling { tool: None, report });
                if is_as_written { Change::Nothing } else { Change::Replace(json) }
            }
            _ => Change::Nothing,
        };
        Ok(Self { response, rulings, change })
    }

    /// The refusal that says the most: a call may be refused only for the end of its response.
    pub fn refusal(&self) -> Option<&Ruling> {
        let mut refused = self.rulings.iter().filter(|ruling| !ruling.report.verdict.is_accepted());
        refused
            .clone()
            .find(|ruling| has_own_fault(&ruling.report, self.response.end_rule))
            .or(refused.next_back())
    }

    /// The turn and its feedback, to add to the request.
    pub fn messages(&self) -> Vec<String> {
        let on_content = self.refusal().filter(|ruling| ruling.tool.is_none());
        let note = on_content.and_then(|ruling| ruling.report.feedback.as_deref());
        self.response.messages_with_note(|_| String::new(), note)
    }

    pub fn without_calls(&self) -> Decision {
        Decision { change: self.change.clone(), calls: Vec::new(), ending: Ending::AsSent }
    }

    /// For the last attempt.
    pub fn decision(&self, asked: &Asked, settings: &Settings) -> Result<Decision, Fault> {
        let Some(ruling) = self.refusal() else { return Ok(self.passed(asked)) };
        let objections = &ruling.report.objections;
        let is_cut = self.response.end == End::CutOff
            || objections.iter().any(|each| matches!(each.rule, Rule::CutOff | Rule::UnclosedCall));
        let feedback = ruling.report.feedback.as_deref().unwrap_or_default();
        let is_stuck = settings.stands_in && asked.stand_ins >= MOST_STAND_INS;
        match &ruling.tool {
            // The provider's own ending says why.
            _ if self.response.end == End::Refused => Ok(self.without_calls()),
            Some(tool) if settings.stands_in && !is_stuck => {
                let arguments = object("tool", tool).with_text("feedback", feedback).to_json();
                let name = stand_in_name(objections.first(), is_cut);
                let calls = vec![self.stand_in(name, arguments, asked)];
                Ok(Decision { calls, ending: Ending::Calls, ..self.without_calls() })
            }
            _ if is_cut && !(is_stuck && ruling.tool.is_some()) => {
                Ok(Decision { ending: Ending::Cut, ..self.without_calls() })
            }
            Some(tool) => {
                Err(Fault::refusal(format!("refused a call to {:?}", clip(tool, LONGEST_NAME)))
                    .quoting(feedback))
            }
            None => Err(Fault::refusal("refused the JSON".to_owned()).quoting(feedback)),
        }
    }

    fn passed(&self, asked: &Asked) -> Decision {
        let calls = &self.response.calls;
        let outgoing = |(call, id): (&Call, String)| {
            let is_as_written = call.report.verdict == Verdict::Accept && !call.has_no_arguments;
            let arguments = if is_as_written { Some(&call.raw) } else { call.arguments.as_ref() };
            let is_legacy = call.envelope.is_legacy || call.is_in_text && asked.is_legacy;
            Outgoing {
                id,
                name: call.name.clone(),
                namespace: call.namespace.clone(),
                arguments: arguments.cloned().unwrap_or_default(),
                envelope: Envelope {
                    is_legacy: is_legacy && calls.len() == 1,
                    ..call.envelope.clone()
                },
            }
        };
        let ending =
            if calls.iter().any(|call| call.is_in_text) { Ending::Calls } else { Ending::AsSent };
        Decision {
            calls: calls.iter().zip(own_ids(calls)).map(outgoing).collect(),
            ending,
            ..self.without_calls()
        }
    }

    /// It takes the place of the first call. That may carry a signature, and a server that stores
    /// the response wants an answer under its id.
    fn stand_in(&self, name: String, arguments: String, asked: &Asked) -> Outgoing {
        let first = self.response.calls.first().filter(|call| !call.envelope.is_foreign);
        let id = first.and_then(|call| call.id.clone()).filter(|_| asked.is_stored);
        let fields =
            first.map(|call| call.envelope.fields.only(&["extra_content"])).unwrap_or_default();
        let envelope = Envelope { fields, is_legacy: asked.is_legacy, ..Envelope::default() };
        Outgoing { id: id.unwrap_or_else(new_id), name, namespace: None, arguments, envelope }
    }
}

fn has_own_fault(report: &Report, end_rule: Rule) -> bool {
    report.objections.iter().any(|objection| objection.rule != end_rule)
}

/// Free-text and built-in tools have nothing to judge but their end.
fn passes_unjudged(call: &Call, response: &Response, asked: &Asked) -> bool {
    let has_schema = || {
        let listed = asked
            .tools
            .as_ref()
            .and_then(|tools| tools.find(call.namespace.as_deref(), &call.name));
        listed.is_some_and(|listed| listed.schema.is_some())
    };
    // Its events may disagree on what it is, and no client must take it for a function's.
    let is_plainly_foreign = || {
        let fields = call.envelope.fields.to_json();
        let tree = Tree::new(&fields);
        let fields = Field::new(tree.root());
        fields.get("type").is_string() && !fields.has_type(|kind| kind == "function_call")
    };
    call.envelope.is_foreign
        && response.end == End::Complete
        && call.faults.iter().all(|fault| OF_BEING_FOREIGN.contains(&fault.rule))
        && !has_schema()
        && is_plainly_foreign()
}

/// Some agents show the model only the name.
fn stand_in_name(objection: Option<&Diagnostic>, is_cut: bool) -> String {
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
