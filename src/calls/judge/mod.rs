//! Puts each call of a response through the gate. Every door that has calls ends here.
//!
//! `text` weighs what the text of the response holds, `faults` lists what is wrong with a call apart
//! from its arguments, and `call` gives the verdict on each.

mod call;
mod faults;
mod text;

use super::assembler::{Assembled, Draft};
use super::{Provider, Response, repeats};
use crate::gate::{Options, Strictness};
use crate::outcome::Error;
use crate::rule::Rule;
use crate::tools::{Found, Tools};
use crate::verify::Schema;

/// A loose gate refuses a response that makes more calls than this.
const MOST_CALLS: usize = 1000;

impl Options {
    pub(super) fn judge_assembled(
        &self,
        provider: Option<Provider>,
        mut assembled: Assembled,
    ) -> Result<Response, Error> {
        let in_text = self.add_calls_in_text(&mut assembled);
        self.weigh_together(&mut assembled);
        let Assembled { text, drafts, end, reason, end_rule, nuance, turn, markup, .. } = assembled;
        let mut response = Response {
            provider,
            end,
            reason,
            text,
            calls: Vec::new(),
            end_rule,
            nuance,
            turn,
            markup,
            left_as_text: in_text.left_as_text,
            has_calls_in_text: in_text.has_calls,
        };
        let count = drafts.len();
        for (number, draft) in (1..).zip(drafts) {
            let is_last = number == count;
            let call = self.judge_call(draft, &response, is_last)?;
            response.calls.push(call);
        }
        Ok(response)
    }

    /// Heeds what only the whole response shows, and drops the drafts that are not to be judged.
    fn weigh_together(&self, assembled: &mut Assembled) {
        if self.has_too_many(assembled.drafts.len()) {
            assembled.drafts.truncate(1);
            let message = format!("the reply makes more than {MOST_CALLS} calls; make fewer");
            assembled.drafts[0].fault(Rule::LoopedCalls, message);
        }
        assembled.heed_limit(self.calls.token_limit);
        assembled.heed_promise();
        self.heed_reasoning(assembled);
        let is_one_allowed = self.calls.tools.as_ref().is_some_and(Tools::allows_only_one);
        repeats::fault(&mut assembled.drafts, is_one_allowed, self.calls.strictness);
        if self.trusts(Rule::UnreadCall) {
            assembled.drafts.retain(|draft| !draft.is_unread());
        }
        if self.is_only_text(assembled) {
            assembled.drafts.clear();
        }
    }

    fn is_loose_on_calls(&self) -> bool {
        self.calls.strictness == Strictness::Loose
    }

    /// A loose gate serves many clients at once, so no reply may take all of its memory.
    pub(crate) fn has_too_many(&self, calls: usize) -> bool {
        self.is_loose_on_calls() && calls > MOST_CALLS
    }

    fn tool_for(&self, draft: &Draft) -> Option<Found<'_>> {
        self.calls.tools.as_ref()?.find(draft.namespace.as_deref(), &draft.name)
    }

    /// The schema of the tool that `draft` names, or else the one for all calls.
    pub(super) fn schema_for(&self, draft: &Draft) -> Option<&Schema> {
        match self.calls.tools {
            Some(_) => self.tool_for(draft)?.tool.schema.as_ref(),
            None => self.verifier.schema.as_ref(),
        }
    }

    /// Whether a tool has exactly this name.
    pub(super) fn lists_tool(&self, name: &str) -> bool {
        self.calls.tools.as_ref().is_some_and(|tools| tools.lists(name))
    }
}
