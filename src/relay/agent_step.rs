//! The proxy's gate for a framework, which hands over typed calls and no bytes.

use bytes::Bytes;
use serde::Serialize;

use super::request::{Asked, with_request};
use super::text::HeldText;
use super::verdict::{Judged, OnRefusal, Outgoing, Ruling};
use super::{Policy, Preview};
use crate::calls::field::Field;
use crate::calls::{Call, Ending, RawCall, Response};
use crate::json::Tree;
use crate::outcome::{Error, Report, to_line};
use crate::rule::Rule;

/// One response of a framework's model.
pub struct AgentStep {
    asked: Asked,
    text: HeldText,
    /// Warnings about the request's schemas.
    pub warnings: Vec<String>,
}

/// What the framework is to do with the response.
#[derive(Debug, Serialize)]
struct Conclusion {
    /// What was held back of the text. If the request asks for JSON, that is all of the value.
    text: String,
    rulings: Vec<Ruling>,
    /// For a framework whose gate can answer a call itself.
    answers: Vec<Answer>,
    /// For a framework whose gate cannot answer: the calls to run, or a stand-in. `None` ends the run.
    calls: Option<Vec<Sent>>,
    /// Why the response does not pass, if it does not.
    refusal: Option<Report>,
}

/// A call as it goes into the history. It has feedback unless it may run.
#[derive(Debug, Serialize)]
struct Answer {
    /// Its place among the calls that the framework handed over.
    origin: Option<usize>,
    name: String,
    arguments: String,
    feedback: Option<String>,
    verdict: &'static str,
    /// All that is wrong with it is that it does not fit the schema.
    only_misfits: bool,
}

/// A call for the framework to run.
#[derive(Debug, Serialize)]
struct Sent {
    /// Its place among the calls that the framework handed over.
    origin: Option<usize>,
    id: String,
    name: String,
    arguments: String,
}

impl std::fmt::Debug for AgentStep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AgentStep").finish_non_exhaustive()
    }
}

impl AgentStep {
    /// `request` has the tools, the format and the token limit, under any provider's keys.
    pub fn new(policy: &Policy, request: &[u8]) -> Self {
        let mut warnings = Vec::new();
        let body = Bytes::copy_from_slice(request);
        let asked =
            with_request(&body, |request, _| Asked::of(request, &body, policy, &mut warnings));
        Self { text: HeldText::new(&asked.hold()), asked, warnings }
    }

    /// `None` unless the request asks for JSON.
    pub fn preview(&self) -> Option<Preview> {
        self.asked.json.as_ref().map(Preview::new)
    }

    /// Takes more text as a JSON string, which may split a character. Gives what may go out now.
    pub fn add_text(&mut self, json: &str) -> String {
        self.text.push(Field::new(Tree::new(json).root()));
        self.text.take_released()
    }

    /// Takes the [`RawCall`]s and the [`Ending`] as JSON, and gives a `Conclusion` as JSON.
    pub fn end(mut self, calls: &str, ending: &str) -> Result<String, Error> {
        let unreadable = |error: serde_json::Error| Error::unknown_format(error.to_string());
        let calls: Vec<RawCall> = serde_json::from_str(calls).map_err(unreadable)?;
        let mut ending: Ending = serde_json::from_str(ending).map_err(unreadable)?;
        if self.text.joined().is_damaged() {
            ending.reason = Some("error".to_owned());
        }
        let response = self.asked.options.judge(self.text.joined().as_str(), &calls, &ending)?;
        let judged = Judged::of(response, &self.asked)?;
        self.text.settle(&judged.change);
        let decision = judged.decision(&self.asked, OnRefusal::StandIn).ok();
        Ok(to_line(&Conclusion {
            text: self.text.take_released(),
            answers: answers(&judged.response),
            calls: decision.map(|decision| decision.calls.into_iter().map(Sent::of).collect()),
            refusal: judged.refusal().map(|ruling| ruling.report.clone()),
            rulings: judged.rulings,
        }))
    }
}

impl Sent {
    fn of(Outgoing { id, name, arguments, envelope, .. }: Outgoing) -> Self {
        Self { origin: envelope.origin, id, name, arguments }
    }
}

fn answers(response: &Response) -> Vec<Answer> {
    let is_approved = response.approved().is_some();
    let answer = |call: &Call| Answer {
        origin: call.origin(),
        name: if is_approved { call.name.clone() } else { call.name_in_history.clone() },
        arguments: call.arguments_for_history().to_owned(),
        feedback: (!is_approved).then(|| call.feedback().to_owned()),
        verdict: call.report.verdict.name(),
        only_misfits: only_misfits(&call.report),
    };
    response.calls.iter().map(answer).collect()
}

fn only_misfits(Report { objections, .. }: &Report) -> bool {
    !objections.is_empty() && objections.iter().all(|each| each.rule == Rule::Schema)
}
