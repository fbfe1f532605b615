//! What the gate makes of one choice, and what the client gets for it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::request::Asked;
use super::text::Change;
use super::{Fault, stand_in};
use crate::calls::history::own_ids;
use crate::calls::turn::Envelope;
use crate::calls::{Call, End, Response};
use crate::gate::Options;
use crate::json::clip;
use crate::outcome::{Error, Report, Verdict};
use crate::rule::Rule;
use crate::tools::names::LONGEST_NAME;

/// The verdict on one call, or on content that had to be JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Ruling {
    /// The call's tool.
    pub tool: Option<String>,
    /// The gate's report, which never holds the value.
    pub report: Report,
    /// The model wrote the call as text.
    #[serde(skip)]
    pub is_in_text: bool,
}

/// The choices of one attempt, by their indexes.
pub type Choices = BTreeMap<u64, Judged>;

/// One choice, with its verdicts and what they do to its text.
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

/// What the client gets in place of a refused call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnRefusal {
    StandIn,
    /// An ending that says that the reply was cut, or else an error.
    EndTurn,
}

/// The reason that the client gets for the end of a choice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    AsSent,
    /// Normal, with calls that the server did not send as such.
    Calls,
    Cut,
}

/// A call as the client gets it.
#[derive(Clone)]
pub struct Outgoing {
    pub id: String,
    /// The server gave no id, or the same as to an earlier call.
    pub is_id_made: bool,
    pub name: String,
    pub namespace: Option<String>,
    pub arguments: String,
    pub envelope: Envelope,
}

impl Outgoing {
    /// The id, only if the server gave it. This is for a protocol whose calls need none.
    pub fn given_id(&self) -> Option<&str> {
        (!self.is_id_made).then_some(&self.id)
    }
}

impl Judged {
    pub fn of(response: Response, asked: &Asked) -> Result<Self, Error> {
        let was_judged = |call: &&Call| call.arguments.is_some() || call.report.feedback.is_some();
        let ruling = |call: &Call| Ruling {
            tool: Some(call.name.clone()),
            report: call.report.clone(),
            is_in_text: call.is_in_text,
        };
        let mut rulings = Vec::from_iter(response.calls.iter().filter(was_judged).map(ruling));
        let lifts_calls =
            !response.calls.is_empty() && response.has_calls_in_text && asked.options.calls.in_text;
        let change = if lifts_calls {
            Change::RemoveCalls(asked.options.clone())
        } else if let Some(options) = &asked.json
            && is_meant_as_answer(&response)
        {
            let (report, change) = gate_content(&response, options)?;
            rulings.push(Ruling { tool: None, report, is_in_text: false });
            change
        } else {
            Change::Nothing
        };
        Ok(Self { response, rulings, change })
    }

    /// The refusal that says the most. That is the first for a fault of its own, since a call may be
    /// refused only for the end of its response, or else the last.
    pub fn refusal(&self) -> Option<&Ruling> {
        let mut refused = self.rulings.iter().filter(|ruling| !ruling.report.verdict.is_accepted());
        let at_fault = refused.clone().find(|ruling| self.response.has_own_fault(&ruling.report));
        at_fault.or(refused.next_back())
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

    /// What the client gets, once no other attempt will be made.
    pub fn decision(&self, asked: &Asked, on_refusal: OnRefusal) -> Result<Decision, Fault> {
        let Some(ruling) = self.refusal() else { return Ok(self.passed(asked)) };
        // The provider's own ending says why there is no call.
        if self.response.end == End::Refused {
            return Ok(self.without_calls());
        }
        let objections = &ruling.report.objections;
        let is_cut = self.response.end == End::CutOff
            || objections.iter().any(|each| matches!(each.rule, Rule::CutOff | Rule::UnclosedCall));
        if ruling.tool.is_some() && on_refusal == OnRefusal::StandIn {
            if stand_in::is_stuck(asked, ruling) {
                return Err(error_for(ruling));
            }
            let calls = stand_in::calls(&self.response, ruling, is_cut, asked);
            Ok(Decision { calls, finish: Finish::Calls, ..self.without_calls() })
        } else if is_cut {
            Ok(Decision { finish: Finish::Cut, ..self.without_calls() })
        } else {
            Err(error_for(ruling))
        }
    }

    fn passed(&self, asked: &Asked) -> Decision {
        let calls = &self.response.calls;
        let outgoing = |(call, id): (&Call, String)| {
            // OpenAI's old `function_call` has room for only one call.
            let wants_legacy = call.envelope.is_legacy || (call.is_in_text && asked.is_legacy);
            let is_legacy = wants_legacy && calls.len() == 1;
            Outgoing {
                is_id_made: call.id.as_ref() != Some(&id),
                id: if call.is_in_text && asked.may_be_stored { asked.new_id() } else { id },
                name: call.name.clone(),
                namespace: call.namespace.clone(),
                arguments: arguments_to_send(call).to_owned(),
                envelope: Envelope { is_legacy, ..call.envelope.clone() },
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
}

/// Whether the text should be the JSON that was asked for. A turn that calls a tool, pauses, or is
/// refused in plain words ("I can't help with that.") owes none.
fn is_meant_as_answer(response: &Response) -> bool {
    let declines = response.end == End::Refused && !response.text.contains(['{', '[']);
    response.calls.is_empty() && !response.is_paused() && !declines
}

/// Gates a text that had to be JSON. Its repair takes its place, or nothing does if it is refused.
fn gate_content(response: &Response, options: &Options) -> Result<(Report, Change), Error> {
    let (report, json) = match options.gate(response) {
        Ok(outcome) => (Report::withheld(&outcome), outcome.json().to_owned()),
        Err(error) => (error.report().cloned().ok_or(error)?, String::new()),
    };
    let is_as_written = report.verdict == Verdict::Accept;
    Ok((report, if is_as_written { Change::Nothing } else { Change::Replace(json) }))
}

/// Arguments that needed no repair keep their bytes. A free-text call has none.
fn arguments_to_send(call: &Call) -> &str {
    let Some(passed) = &call.arguments else { return "" };
    let is_as_written = call.report.verdict == Verdict::Accept && !call.has_no_arguments;
    if is_as_written { &call.raw } else { passed }
}

fn error_for(refusal: &Ruling) -> Fault {
    let cause = match &refusal.tool {
        Some(tool) => format!("refused a call to {:?}", clip(tool, LONGEST_NAME)),
        None => "refused the JSON".to_owned(),
    };
    Fault::refusal(cause).quoting(refusal.report.feedback.as_deref().unwrap_or_default())
}
