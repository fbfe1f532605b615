//! What a response said, how it ended, and which of its calls may run.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::judge::CallGate;
use super::turn::{Envelope, Turn};
use super::{Calls, Provider, in_text};
use crate::entry::Options;
use crate::entry::reply::{Context, Reply};
use crate::inspect::Finding;
use crate::live::Live;
use crate::outcome::Error;
use crate::outcome::{Outcome, Report, WireReport, raw, to_line};
use crate::retry::{Exchange, Retry};
use crate::rule::{Rule, display_by_name};

/// A provider's response, read to its end.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response {
    /// Its format. `None` for bare text, and for an HTTP error with a body in no known format.
    pub provider: Option<Provider>,
    /// How it ended.
    pub end: End,
    /// Why it did not end normally, with the provider's own message if it sent one.
    pub reason: Option<String>,
    /// The text of the choice that was read, without reasoning that the provider sent apart.
    pub text: String,
    /// The calls that are the client's to run, whether they pass or not.
    pub calls: Vec<Call>,
    /// What an abnormal end is reported as.
    pub(super) end_rule: Rule,
    pub(super) turn: Turn,
    /// The spans of the text that are markup, if it was read for calls.
    pub(super) markup: Option<Vec<Range<usize>>>,
}

/// How a response ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum End {
    /// The model finished.
    Complete,
    /// A limit or a dropped connection stopped it.
    CutOff,
    /// The model or a filter declined.
    Refused,
    /// The provider reported an error or an unknown reason, or the response is damaged.
    Error,
}

/// One tool call, with the verdict on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// What the result must quote, if the provider sent one.
    pub id: Option<String>,
    /// The tool.
    pub name: String,
    /// The group that the tool is in, if the provider has such.
    pub namespace: Option<String>,
    /// The arguments as a compact JSON object. `None` unless the call passes.
    pub arguments: Option<String>,
    /// The verdict on the arguments. Its feedback is ready to send back as the tool's result.
    pub report: Report,
    /// The arguments as the model wrote them, for a log. Never act on these.
    pub raw: String,
    pub(super) has_no_arguments: bool,
    /// What is wrong with it, apart from its arguments' text.
    pub(super) faults: Vec<Finding>,
    pub(super) envelope: Envelope,
    pub(super) is_id_made: bool,
    pub(super) is_in_text: bool,
}

impl End {
    /// `complete`, `cut_off`, `refused` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::CutOff => "cut_off",
            Self::Refused => "refused",
            Self::Error => "error",
        }
    }

    /// Of several signals, the gravest counts.
    pub(super) fn is_graver_than(self, other: Self) -> bool {
        self as u8 > other as u8
    }

    pub(super) fn finding(self, rule: Rule, reason: Option<&str>) -> Option<Finding> {
        let what = match self {
            Self::Complete => return None,
            Self::CutOff => "the response was cut off",
            Self::Refused => "the response was refused",
            Self::Error => "the response failed",
        };
        let message = reason.map_or(what.to_owned(), |reason| format!("{what}: {reason}"));
        Some(Finding::with_message(rule, 0..0, message))
    }
}

display_by_name!(End, Provider);

impl Response {
    /// The calls to run: all of them if the response ended normally and each passes, since running
    /// only some is a guess too. Otherwise `None`.
    pub fn approved(&self) -> Option<&[Call]> {
        let all_pass = self.calls.iter().all(|call| call.arguments.is_some());
        // Each call answers for an abnormal end itself, where `Options::allow` has its say.
        (all_pass && (self.end == End::Complete || !self.calls.is_empty())).then_some(&self.calls)
    }

    pub(super) fn ending(&self) -> Option<Finding> {
        self.end.finding(self.end_rule, self.reason.as_deref())
    }

    /// What went wrong, on one line, unless the response ended normally.
    pub fn failure(&self) -> Option<String> {
        self.ending()?.message
    }

    /// Repairs the value in the text, or in a lone call if there is no text at all. An abnormal end
    /// is a finding on it, and so is a call that differs from the value in the text.
    pub fn repair(&self, options: &Options) -> Result<Outcome<'_>, Error> {
        self.reply(false).repair(options).map(Outcome::into_owned)
    }

    /// The text with no markup and no reasoning, fit for a screen.
    pub fn shown(&self) -> String {
        let judge = CallGate { options: &Options::new(), tools: None, options_for: None };
        let markup =
            self.markup.clone().unwrap_or_else(|| in_text::read(&self.text, &judge).markup);
        in_text::shown(&self.text, &markup)
    }

    /// The response as one line of JSON, as `jmend calls --json` prints it.
    pub fn to_json(&self) -> String {
        to_line(self)
    }

    pub(crate) fn reply(&self, prefers_call: bool) -> Reply<'static> {
        // Words that only bring a call in may hold brackets too.
        let has_value = || {
            Options::new().repair(&self.text).is_ok_and(|value| {
                value.json().trim_start().starts_with('{') || value.is_accepted()
            })
        };
        let has_commentary =
            self.turn.parts.iter().any(|part| part.fields.get("phase") == Some("\"commentary\""));
        let is_silent = self.text.trim().is_empty() && !has_commentary;
        let context = Context { reading: Some((read_reply, prefers_call)), ..self.context() };
        let (text, context) = match &self.calls[..] {
            [call] if is_silent || prefers_call && !has_value() => {
                let findings = call.faults.clone();
                (
                    call.text_to_judge(),
                    Context { findings, is_call: true, calls: Vec::new(), ..context },
                )
            }
            _ => (self.text.as_str(), context),
        };
        Reply { text: text.as_bytes().to_vec().into(), context: Some(context) }
    }

    fn context(&self) -> Context {
        Context {
            findings: Vec::from_iter(self.ending()),
            failure: self.failure(),
            is_declined: self.end == End::Refused,
            calls: self.calls.iter().map(|call| call.text_to_judge().to_owned()).collect(),
            reading: Some((read_reply, false)),
            is_call: false,
        }
    }
}

fn read_reply(input: &[u8], options: &Options, prefers_call: bool) -> Option<Reply<'static>> {
    let mut reader = Calls::new(options.syntax_only());
    Some(reader.feed(input).and_then(|()| reader.finish()).ok()?.reply(prefers_call))
}

impl Exchange {
    /// For the Python package, which can see that a reply is an SDK's response.
    #[doc(hidden)]
    pub fn expect_responses(&mut self) {
        self.responses.get_or_insert((read_reply, false));
    }
}

impl Serialize for Response {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Judged<'a> {
            #[serde(flatten)]
            call: &'a Call,
            #[serde(flatten)]
            report: WireReport<'a>,
        }
        #[derive(Serialize)]
        struct Wire<'a> {
            provider: Option<&'static str>,
            end: &'static str,
            reason: Option<&'a str>,
            approved: bool,
            text: &'a str,
            calls: Vec<Judged<'a>>,
        }
        let calls = self
            .calls
            .iter()
            .map(|call| Judged { call, report: WireReport::from(&call.report).without_value() });
        let wire = Wire {
            provider: self.provider.map(Provider::name),
            end: self.end.name(),
            reason: self.reason.as_deref(),
            approved: self.approved().is_some(),
            text: &self.text,
            calls: calls.collect(),
        };
        wire.serialize(serializer)
    }
}

impl Outcome<'_> {
    /// For a value from the text of `response`: adds a finding unless that ended normally, and one if
    /// a call in it has another value.
    #[must_use]
    pub fn heed(self, response: &Response) -> Self {
        response.context().weigh(self)
    }
}

impl Live {
    /// For an input that is the text of `response`: an abnormal end counts in the last verdict.
    #[must_use]
    pub fn heed(mut self, response: &Response) -> Self {
        self.context = Some(response.context());
        self
    }
}

impl Retry {
    /// For a first reply that is the text of `response`: an abnormal end is a reason to ask again,
    /// and a later reply may be a whole response too.
    #[must_use]
    pub fn heed(mut self, response: &Response) -> Self {
        self.context = Some(response.context());
        self
    }
}

impl Call {
    /// The call as one line of JSON, as `jmend calls` prints it.
    pub fn to_json(&self) -> String {
        to_line(self)
    }

    /// The arguments as a `T`, through `serde_json`. Fails unless the call passes.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let arguments =
            self.arguments.as_ref().ok_or_else(|| Error::refused(self.report.clone()))?;
        Options::new().max_depth(usize::MAX).max_bytes(u64::MAX).repair(arguments)?.deserialize()
    }

    pub(super) fn text_to_judge(&self) -> &str {
        if self.has_no_arguments { "{}" } else { &self.raw }
    }
}

impl Serialize for Call {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Wire<'a> {
            id: &'a Option<String>,
            name: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            namespace: Option<&'a str>,
            arguments: Option<&'a RawValue>,
        }
        let Self { id, name, namespace, arguments, .. } = self;
        Wire { id, name, namespace: namespace.as_deref(), arguments: raw(arguments) }
            .serialize(serializer)
    }
}
