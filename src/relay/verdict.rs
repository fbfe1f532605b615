//! What the gate makes of one choice, and what the client gets for it.

use serde::Serialize;

use super::request::Asked;
use super::text::Change;
use super::{Fault, stand_in};
use crate::calls::history::own_ids;
use crate::calls::turn::Envelope;
use crate::calls::{Call, End, Response};
use crate::json::clip;
use crate::outcome::{Error, Report, Verdict};
use crate::rule::Rule;
use crate::tools::names::LONGEST_NAME;

/// The verdict on one call, or on content that had to be JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Ruling {
    /// The call's tool.
    pub tool: Option<String>,
    /// It never holds the value.
    pub report: Report,
    /// The model wrote the call as text.
    #[serde(skip)]
    pub is_in_text: bool,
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
    /// The server gave none, or the same as to an earlier call.
    pub is_id_made: bool,
    pub name: String,
    pub namespace: Option<String>,
    pub arguments: String,
    pub envelope: Envelope,
}

impl Outgoing {
    /// For a protocol whose calls need no id.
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
        let change = match &asked.json {
            _ if !response.calls.is_empty()
                && response.has_calls_in_text
                && asked.options.calls.in_text =>
            {
                Change::RemoveCalls(asked.options.clone())
            }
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
                rulings.push(Ruling { tool: None, report, is_in_text: false });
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
        let is_stuck = stands_in && stand_in::is_stuck(asked, ruling);
        match &ruling.tool {
            // The provider's own ending says why.
            _ if self.response.end == End::Refused => Ok(self.without_calls()),
            Some(_) if stands_in && !is_stuck => {
                let calls = stand_in::calls(&self.response, ruling, is_cut, asked);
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
                is_id_made: call.id.as_ref() != Some(&id),
                id: if call.is_in_text && asked.may_be_stored { asked.new_id() } else { id },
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
}
