//! What is wrong with a call, apart from the text of its arguments.

use crate::calls::arguments::Ambiguous;
use crate::calls::assembler::{Draft, Fault, NAME_CHANGES};
use crate::calls::{End, Response};
use crate::gate::Options;
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{brief, quote};
use crate::rule::Rule;

impl Options {
    /// `response` holds the calls before this one.
    pub(super) fn faults_of(&self, draft: &Draft, response: &Response) -> Vec<Finding> {
        let mut faults = Vec::from_iter(response.ending());
        for Fault { rule, message } in &draft.faults {
            faults.push(finding(*rule, message));
        }
        if let Some(Ambiguous(message)) = draft.arguments.ambiguity() {
            faults.push(finding(Rule::AmbiguousCall, message));
        }
        // After an abnormal end, this fault would only repeat the finding on that end.
        if draft.is_open && (response.end == End::Complete || self.trusts(response.end_rule)) {
            faults.push(finding(Rule::UnclosedCall, "the call was cut off before its end"));
        }
        if draft.arguments.is_damaged() {
            faults.push(finding(Rule::MalformedCall, "the arguments hold half a character"));
        }
        if self.may_have_changed_name(draft) {
            faults.push(finding(Rule::AmbiguousCall, NAME_CHANGES));
        }
        faults.extend(self.fault_of_name(draft, response));
        faults
    }

    /// `read_` and then `file` are one name only if `read_file` is a tool, and `file` is none.
    fn may_have_changed_name(&self, draft: &Draft) -> bool {
        let Some(last_piece) = &draft.last_piece_of_name else { return false };
        !self.lists_tool(&draft.name) || self.lists_tool(last_piece)
    }

    fn fault_of_name(&self, draft: &Draft, response: &Response) -> Option<Finding> {
        if draft.name.is_empty() {
            let message = "the call names no tool";
            return (!draft.is_unread()).then(|| finding(Rule::MalformedCall, message));
        }
        let Some(tools) = &self.calls.tools else {
            let message = "the call has a number where the tool's name should be";
            return is_counter(&draft.name).then(|| finding(Rule::CounterAsName, message));
        };
        let suggests = response.calls.len() < MOST_OF_A_KIND;
        let (rule, message) = tools.objection(draft.namespace.as_deref(), &draft.name, suggests)?;
        // Agents have aliases, and tools that they list only later.
        let may_be_unlisted =
            rule == Rule::UnknownTool && self.is_loose_on_calls() && tools.may_lack(&draft.name);
        Some(Finding { is_warning: may_be_unlisted, ..finding(rule, message) })
    }

    /// Gives the call the name that its tool is listed under.
    pub(super) fn respell(&self, draft: &mut Draft) -> Option<Finding> {
        let listed = self.tool_for(draft)?.name;
        if listed == draft.name {
            return None;
        }
        let written = std::mem::replace(&mut draft.name, listed.to_owned());
        let message =
            format!("the tool {} is listed as {}", brief(&quote(&written)), quote(listed));
        Some(finding(Rule::ToolSpelling, message))
    }
}

/// A finding on a whole call, which has no place in its arguments.
pub fn finding(rule: Rule, message: impl Into<String>) -> Finding {
    Finding::with_message(rule, 0..0, message.into())
}

/// `0` or `call_0`
fn is_counter(name: &str) -> bool {
    name.strip_prefix("call_").unwrap_or(name).bytes().all(|byte| byte.is_ascii_digit())
}
