//! Calls that a framework has already taken out of their response.

use std::borrow::Cow;

use serde::Deserialize;

use super::assembler::{Assembler, Draft};
use super::providers::{Chat, ListedAt, end_for, heed_native_reason};
use super::usage::Usage;
use super::{Call, Response};
use crate::gate::Options;
use crate::outcome::{Error, ErrorKind};
use crate::rule::Rule;
use crate::tools::Tools;

/// A call as the model wrote it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RawCall<'a> {
    /// Its id, if it has one.
    pub id: Option<String>,
    /// The tool.
    pub name: String,
    /// The text of its arguments.
    #[serde(borrow)]
    pub arguments: Cow<'a, [u8]>,
    /// It was streamed, and its end never came.
    pub is_open: bool,
    /// Its tool takes free text, and no JSON.
    pub is_free_text: bool,
    /// Its tool's own validator takes the arguments, so that they need not fit the schema.
    pub is_validated: bool,
}

/// How a response ended.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ending {
    /// In the words of any provider or framework. With none, the response counts as cut off, and
    /// with an unknown one as failed.
    pub reason: Option<String>,
    /// The server's own reason, if `reason` is a translation of that.
    pub native_reason: Option<String>,
    /// How many tokens the model wrote.
    pub used_tokens: Option<u64>,
    /// How many of those were reasoning.
    pub reasoning_tokens: Option<u64>,
    /// How many it was allowed, unless the [`Tools`] came from a request that says so.
    pub token_limit: Option<u64>,
}

impl Ending {
    /// For a call that comes by itself, whose sender vouches that it is all there.
    pub fn normal() -> Self {
        Self { reason: Some("stop".to_owned()), ..Self::default() }
    }
}

impl<'a> RawCall<'a> {
    /// A whole call with no id.
    pub fn new(name: &str, arguments: &'a str) -> Self {
        Self { name: name.to_owned(), arguments: arguments.as_bytes().into(), ..Self::default() }
    }

    /// The calls that were streamed as these pieces, each with the index that its stream gave it.
    pub fn join(pieces: &[(Option<u64>, Self)]) -> Vec<RawCall<'static>> {
        let mut chat = Chat::default();
        let mut out = Assembler::default();
        for (index, piece) in pieces {
            let named =
                Draft { id: piece.id.clone(), name: piece.name.clone(), ..Draft::default() };
            let slot = chat.join(named, ListedAt { index: *index, position: 0 }, &mut out);
            out.drafts[slot].arguments.push_bytes(&piece.arguments);
        }
        let joined = |draft: Draft| RawCall {
            arguments: draft.arguments.text().as_bytes().to_vec().into(),
            is_open: !draft.faults.is_empty() || draft.arguments.is_damaged(),
            id: draft.id,
            name: draft.name,
            ..RawCall::default()
        };
        out.drafts.into_iter().map(joined).collect()
    }

    fn draft(&self, origin: usize) -> Draft {
        let mut draft = Draft {
            id: self.id.clone().filter(|id| !id.is_empty()),
            name: self.name.clone(),
            is_open: self.is_open,
            is_validated: self.is_validated,
            ..Draft::default()
        };
        draft.envelope.origin = Some(origin);
        if self.is_free_text {
            draft.mark_foreign("\"custom\"");
        } else {
            draft.arguments.push_bytes(&self.arguments);
        }
        draft
    }
}

impl Options {
    /// Judges the `calls` of a response that also said `text`, just as [`Calls`](super::Calls) would
    /// judge that response. Fails only if a limit is passed.
    ///
    /// ```
    /// use jmend::calls::{Ending, RawCall};
    ///
    /// let calls = [RawCall::new("rm", r#"{"path": "build"}"#)];
    /// let judge = |ending| jmend::Options::new().judge("", &calls, &ending);
    /// assert!(judge(Ending::normal())?.approved().is_some());
    /// assert!(judge(Ending { reason: Some("length".into()), ..Ending::default() })?.approved().is_none());
    /// # Ok::<(), jmend::Error>(())
    /// ```
    pub fn judge(&self, text: &str, calls: &[RawCall], ending: &Ending) -> Result<Response, Error> {
        let mut out = Assembler::default();
        out.text.push_str(text);
        out.drafts = calls.iter().enumerate().map(|(origin, call)| call.draft(origin)).collect();
        out.usage =
            Usage { read: None, written: ending.used_tokens, reasoning: ending.reasoning_tokens };
        if let Some(reason) = &ending.reason
            && !reason.is_empty()
        {
            out.stop_for(reason, end_for(reason));
        }
        heed_native_reason(ending.native_reason.as_deref().unwrap_or_default(), &mut out);
        let mut assembled = out.finish();
        assembled.heed_limit(ending.token_limit);
        self.judge_assembled(None, assembled)
    }
}

impl Tools {
    /// Gates one call that has come by itself, as an MCP server has it. A refusal's feedback is ready
    /// to send back as the tool's result. Run the call under the name that comes back.
    ///
    /// ```
    /// let tools = jmend::Tools::new(r#"[{"name": "rm", "inputSchema": {"required": ["path"]}}]"#)?;
    /// assert_eq!(tools.gate("rm", "{path: 'a'}")?.arguments.unwrap(), r#"{"path":"a"}"#);
    /// assert!(tools.gate("rm", r#"{"path": "build/ca"#).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gate(&self, name: &str, arguments: &str) -> Result<Call, Error> {
        let options = Options::new().tools(self.clone());
        let mut response =
            options.judge("", &[RawCall::new(name, arguments)], &Ending::normal())?;
        let call = response.calls.swap_remove(0);
        if call.arguments.is_some() { Ok(call) } else { Err(call.refusal()) }
    }
}

impl Call {
    pub(super) fn refusal(&self) -> Error {
        let is_invalid = self.report.objections.iter().map(|each| each.rule).all(Rule::is_check);
        let kind = if is_invalid { ErrorKind::Invalid } else { ErrorKind::Refused };
        Error::reporting(kind, self.report.clone())
    }
}
