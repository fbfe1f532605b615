//! What the gate makes of one choice, and what the client gets for it.

use serde::Serialize;

use super::Fault;
use super::request::Asked;
use super::text::Change;
use crate::calls::history::{new_id, own_ids};
use crate::calls::members::object;
use crate::calls::turn::Envelope;
use crate::calls::{Call, End, Response};
use crate::json::clip;
use crate::outcome::{Diagnostic, Error, Report, Verdict};
use crate::rule::Rule;
use crate::tools::names::LONGEST_NAME;

/// How the name of a stand-in starts.
pub const STAND_IN: &str = "jmend_refused";
/// After this many in a row, the model is not going to learn, and the next refusal ends the run.
pub const MOST_REFUSED_TURNS: usize = 3;

/// The verdict on one call, or on content that had to be JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Ruling {
    /// The call's tool.
    pub tool: Option<String>,
    /// It never holds the value.
    pub report: Report,
}

pub struct Judged {
    pub response: Response,
    pub rulings: Vec<Ruling>,
    pub change: Change,
}

/// What the client gets for one choice, beside the text that it has had.
pub struct Decision {
    pub change: Change,
    pub calls: Vec<Outgoing>,
    pub finish: Finish,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finish {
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
    pub fn of(response: Response, asked: &Asked) -> Result<Self, Error> {
        let was_judged = |call: &&Call| call.arguments.is_some() || call.report.feedback.is_some();
        let ruling =
            |call: &Call| Ruling { tool: Some(call.name.clone()), report: call.report.clone() };
        let mut rulings = Vec::from_iter(response.calls.iter().filter(was_judged).map(ruling));
        let change = match &asked.json {
            _ if !response.calls.is_empty() && asked.options.calls.in_text => Change::RemoveCalls,
            Some(_) if response.is_paused() => Change::Nothing,
            Some(_) if response.end == End::Refused && !response.text.contains(['{', '[']) => {
                Change::Nothing
            }
            Some(options) if response.calls.is_empty() => {
                let (report, json) = match options.gate(&response) {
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
            .find(|ruling| self.response.has_own_fault(&ruling.report))
            .or(refused.next_back())
    }

    /// The turn and its feedback, to add to the request.
    pub fn messages(&self) -> Vec<String> {
        let on_content = self.refusal().filter(|ruling| ruling.tool.is_none());
        let note = on_content.and_then(|ruling| ruling.report.feedback.as_deref());
        self.response.messages_with_note(|_| String::new(), note)
    }

    pub fn without_calls(&self) -> Decision {
        Decision { change: self.change.clone(), calls: Vec::new(), finish: Finish::AsSent }
    }

    /// For the last attempt.
    pub fn decision(&self, asked: &Asked, stands_in: bool) -> Result<Decision, Fault> {
        let Some(ruling) = self.refusal() else { return Ok(self.passed(asked)) };
        let objections = &ruling.report.objections;
        let is_cut = self.response.end == End::CutOff
            || objections.iter().any(|each| matches!(each.rule, Rule::CutOff | Rule::UnclosedCall));
        let feedback = ruling.report.feedback.as_deref().unwrap_or_default();
        let is_stuck = stands_in && asked.stand_ins >= MOST_REFUSED_TURNS;
        match &ruling.tool {
            // The provider's own ending says why.
            _ if self.response.end == End::Refused => Ok(self.without_calls()),
            Some(tool) if stands_in && !is_stuck => {
                let arguments = object("tool", tool).with_text("feedback", feedback).to_json();
                let name = stand_in_name(objections.first(), is_cut);
                let calls = vec![self.stand_in(name, arguments, asked)];
                Ok(Decision { calls, finish: Finish::Calls, ..self.without_calls() })
            }
            _ if is_cut && !(is_stuck && ruling.tool.is_some()) => {
                Ok(Decision { finish: Finish::Cut, ..self.without_calls() })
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
            let arguments = call
                .arguments
                .as_ref()
                .map(|passed| if is_as_written { &call.raw } else { passed });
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
        let finish =
            if calls.iter().any(|call| call.is_in_text) { Finish::Calls } else { Finish::AsSent };
        Decision {
            calls: calls.iter().zip(own_ids(calls)).map(outgoing).collect(),
            finish,
            ..self.without_calls()
        }
    }

    /// It takes the place of the first call, with its ids. That may carry a signature, reasoning may
    /// point to it, and a server that stores the response wants an answer to it.
    fn stand_in(&self, name: String, arguments: String, asked: &Asked) -> Outgoing {
        let first = self.response.calls.first().filter(|call| !call.envelope.is_foreign);
        let id = first.and_then(|call| call.id.clone());
        let kept = |call: &Call| call.envelope.fields.only(&["extra_content", "id"]);
        let fields = first.map(kept).unwrap_or_default();
        let envelope = Envelope { fields, is_legacy: asked.is_legacy, ..Envelope::default() };
        Outgoing { id: id.unwrap_or_else(new_id), name, namespace: None, arguments, envelope }
    }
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
