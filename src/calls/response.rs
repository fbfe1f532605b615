//! What a response said, how it ended, and which of its calls may run.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::assembler::Nuance;
use super::turn::{Envelope, Turn};
use super::{Provider, in_text};
use crate::gate::{Called, Context, Input, Options};
use crate::inspect::Finding;
use crate::outcome::{Error, FEEDBACK_BESIDE_REFUSAL, Report, WireReport, raw, to_line};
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
    pub(crate) end_rule: Rule,
    pub(crate) nuance: Nuance,
    pub(crate) turn: Turn,
    /// The spans of the text that are markup, if it was read for calls.
    pub(crate) markup: Option<Vec<Range<usize>>>,
    pub(crate) left_as_text: Option<LeftAsText>,
    /// Its text holds a call, or something like one, whether or not the server read that too.
    pub(crate) has_calls_in_text: bool,
}

/// Why a loose gate took no call from a text that has something like one.
#[derive(Clone, Debug)]
pub(crate) enum LeftAsText {
    /// It has no marker and stands amid words. This flag would make a call of it.
    AmidWords(String),
    MayBeShown,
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
    /// The arguments as a compact JSON object. `None` unless the call passes, and for the
    /// free text that [`Strictness::Loose`](super::Strictness::Loose) passes.
    pub arguments: Option<String>,
    /// The verdict on the arguments. Its feedback is ready to send back as the tool's result.
    pub report: Report,
    /// The arguments as the model wrote them, for a log. Never act on these.
    pub raw: String,
    pub(crate) name_in_history: String,
    /// Its arguments were null or absent, and stand for `{}`.
    pub(crate) has_no_arguments: bool,
    /// What is wrong with it, apart from its arguments' text.
    pub(crate) faults: Vec<Finding>,
    pub(crate) envelope: Envelope,
    /// Its id is not the provider's, but one from `fill_ids`.
    pub(crate) is_id_made: bool,
    pub(crate) is_in_text: bool,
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
    pub(crate) fn is_graver_than(self, other: Self) -> bool {
        self as u8 > other as u8
    }

    pub(crate) fn finding(self, rule: Rule, reason: Option<&str>) -> Option<Finding> {
        let what = match self {
            Self::Complete => return None,
            Self::CutOff => "the response was cut off",
            Self::Refused => "the response was refused",
            Self::Error => "the response failed",
        };
        let message = match reason {
            Some(reason) => format!("{what}: {reason}"),
            None => what.to_owned(),
        };
        Some(Finding::with_message(rule, 0..0, message))
    }
}

display_by_name!(End);

impl Response {
    /// The calls to run: all of them if the response ended normally and each passes, since running
    /// only some is a guess too. Otherwise `None`.
    pub fn approved(&self) -> Option<&[Call]> {
        let all_pass = self.calls.iter().all(|call| call.report.verdict.is_accepted());
        // Each call answers for an abnormal end itself, where `Options::allow` has its say.
        let end_passes = self.end == End::Complete || !self.calls.is_empty();
        (all_pass && end_passes).then_some(&self.calls)
    }

    /// The finding on an abnormal end.
    pub(crate) fn ending(&self) -> Option<Finding> {
        self.end.finding(self.end_rule, self.reason.as_deref())
    }

    /// What went wrong, on one line, unless the response ended normally.
    pub fn failure(&self) -> Option<String> {
        self.ending()?.message
    }

    /// Whether a call is refused for more than the end of this response.
    pub(crate) fn has_own_fault(&self, report: &Report) -> bool {
        report.objections.iter().any(|objection| objection.rule != self.end_rule)
    }

    /// The text with no markup and no reasoning, fit for a screen.
    pub fn shown(&self) -> String {
        let read = || in_text::read(&self.text, &Options::new()).markup;
        let markup = self.markup.clone().unwrap_or_else(read);
        in_text::shown(&self.text, &markup)
    }

    /// The response as one line of JSON, as `jmend calls --json` prints it.
    pub fn to_json(&self) -> String {
        to_line(self)
    }
}

/// The value is in the text or, if that holds none, in a lone call. An abnormal end is a finding on
/// it, and so is a call that differs from the value in the text.
impl<'a> From<&'a Response> for Input<'a> {
    fn from(response: &'a Response) -> Self {
        if let [call] = &response.calls[..]
            && !has_value(&response.text)
            && !has_value(&response.turn.commentary())
        {
            let tool = Some(Called { namespace: call.namespace.as_deref(), name: &call.name });
            let context = Context { findings: call.faults.clone(), tool, calls: Vec::new() };
            return Self::in_context(call.text_to_judge(), context);
        }
        let context = Context {
            findings: Vec::from_iter(response.ending()),
            tool: None,
            calls: response.calls.iter().map(Call::text_to_judge).collect(),
        };
        Self::in_context(&response.text, context)
    }
}

/// Words that only bring a call in may hold brackets too, so a value must be an object, or pass.
fn has_value(text: &str) -> bool {
    let options = Options::new().allow_words();
    let Ok(value) = options.repair(text) else { return false };
    value.json().trim_start().starts_with('{') || value.is_accepted()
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

impl Call {
    /// The call as one line of JSON, as `jmend calls` prints it.
    pub fn to_json(&self) -> String {
        to_line(self)
    }

    /// The arguments as a `T`, through `serde_json`. Fails unless the call passes.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let arguments = self.arguments.as_ref().ok_or_else(|| self.refusal())?;
        Options::new().max_depth(usize::MAX).max_bytes(u64::MAX).repair(arguments)?.deserialize()
    }

    /// Its place among the calls that were given to [`Options::judge`], unless it stood in the text.
    pub fn origin(&self) -> Option<usize> {
        self.envelope.origin
    }

    /// Its result, if its response is not approved.
    pub(crate) fn feedback(&self) -> &str {
        self.report.feedback.as_deref().unwrap_or(FEEDBACK_BESIDE_REFUSAL)
    }

    pub(crate) fn text_to_judge(&self) -> &str {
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
