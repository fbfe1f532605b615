//! Puts each call through the gate.

use super::arguments::Ambiguous;
use super::assembler::{Assembled, Draft};
use super::{Call, Calls, End, Provider, Response, Tools};
use crate::entry::Options;
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Formatter, brief, quote};
use crate::outcome::{Circumstances, Diagnostic, Error, Report, Verdict, feedback_on_call};
use crate::rule::Rule;
use crate::verify::Schema;

pub struct CallGate<'a> {
    pub options: &'a Options,
    pub tools: Option<&'a Tools>,
    pub options_for: Option<&'a OptionsFor>,
}

pub type OptionsFor = dyn Fn(&str, Options) -> Options + Send + Sync;

impl<'a> CallGate<'a> {
    /// The schema of the tool that `draft` names, or else the one for all calls.
    pub fn schema(&self, draft: &Draft) -> Option<&'a Schema> {
        match self.tools {
            Some(tools) => tools.find(draft.namespace.as_deref(), &draft.name)?.schema,
            None => self.options.verifier.schema.as_ref(),
        }
    }

    /// Whether a tool has exactly this name.
    pub fn lists(&self, name: &str) -> bool {
        self.tools.and_then(|tools| tools.find(None, name)).is_some_and(|found| found.name == name)
    }

    pub fn response(
        &self,
        provider: Option<Provider>,
        assembled: Assembled,
    ) -> Result<Response, Error> {
        let Assembled {
            text,
            mut drafts,
            end,
            reason,
            end_rule,
            is_out_of_tokens,
            turn,
            markup,
            ..
        } = assembled;
        let mut response =
            Response { provider, end, reason, text, calls: Vec::new(), end_rule, turn, markup };
        if self.options.trusts(Rule::UnreadCall) {
            drafts.retain(|draft| !draft.is_unread());
        }
        let count = drafts.len();
        for (number, draft) in (1..).zip(drafts) {
            // Where the server closes the JSON, only its place shows which call was cut.
            let is_cut = is_out_of_tokens && number == count && end_rule == Rule::TokenLimit;
            let call = self.call(
                draft,
                &response,
                Circumstances { is_out_of_tokens, is_whole: !is_cut, ..Default::default() },
            )?;
            response.calls.push(call);
        }
        Ok(response)
    }

    fn call(
        &self,
        mut draft: Draft,
        response: &Response,
        mut circumstances: Circumstances,
    ) -> Result<Call, Error> {
        let mut findings: Vec<_> =
            response.ending().into_iter().chain(self.findings(&draft, response)).collect();
        let listed =
            self.tools.and_then(|tools| tools.find(draft.namespace.as_deref(), &draft.name));
        if let Some(listed) = listed.filter(|listed| listed.name != draft.name) {
            let message = format!(
                "the tool {} is listed as {}",
                brief(&quote(&draft.name)),
                quote(listed.name)
            );
            findings.push(Finding::with_message(Rule::ToolSpelling, 0..0, message));
            draft.name = listed.name.to_owned();
        }
        let raw = draft.arguments.text().0.to_owned();
        // Otherwise an empty call was cut before its first byte.
        let has_no_arguments = raw.trim() == "null"
            || raw.trim().is_empty() && response.end == End::Complete && !draft.is_open;
        let text = if has_no_arguments { "{}" } else { &raw };
        let schema = self.schema(&draft).filter(|_| !draft.is_unread());
        let options = schema.cloned().into_iter().fold(self.options.clone(), Options::schema);
        let options =
            self.options_for.iter().fold(options, |options, adjust| adjust(&draft.name, options));
        let passed = match options.repair_to_judge(text.as_bytes()) {
            Ok(mut outcome) => {
                outcome.rename(Rule::Prose, Rule::ProseInArguments);
                if !outcome.json().trim_start().starts_with('{') {
                    let message =
                        format!("the arguments must be an object, not {}", brief(outcome.json()));
                    findings.push(Finding::with_message(Rule::MalformedCall, 0..0, message));
                }
                outcome.add_findings(findings.clone());
                outcome.gate()
            }
            Err(error) => Err(error.with_findings(findings.clone())),
        };
        let (arguments, mut report) = match passed {
            Ok(outcome) => {
                (Some(Formatter::compact().format(outcome.json())), Report::withheld(&outcome))
            }
            Err(error) => (None, error.report().cloned().ok_or(error)?),
        };
        record_respelling(&mut report, &draft.name);
        let has_own_fault =
            report.objections.iter().any(|objection| objection.rule != response.end_rule);
        circumstances.is_whole &=
            !has_own_fault && !draft.is_open && report.verdict != Verdict::Reject;
        circumstances.is_out_of_tokens &= !has_own_fault
            || draft.is_open
            || report.objections.iter().any(|objection| objection.rule == Rule::CutOff);
        circumstances.is_in_text = draft.is_in_text;
        report.feedback = arguments.is_none().then(|| feedback_on_call(&report, circumstances));
        let Draft { id, name, namespace, envelope, is_in_text, .. } = draft;
        Ok(Call {
            id,
            name,
            namespace,
            arguments,
            report,
            raw,
            has_no_arguments,
            faults: findings,
            envelope,
            is_id_made: false,
            is_in_text,
        })
    }

    fn findings(&self, draft: &Draft, response: &Response) -> impl Iterator<Item = Finding> {
        let mut faults = draft.faults.clone();
        if let (_, Some(Ambiguous(message))) = draft.arguments.text() {
            faults.push((Rule::AmbiguousCall, message.to_owned()));
        }
        // After an abnormal end, these would only repeat what that says.
        if draft.is_open
            && (response.end == End::Complete || self.options.trusts(response.end_rule))
        {
            faults.push((Rule::UnclosedCall, "the call was cut off before its end".to_owned()));
        }
        if draft.arguments.is_damaged() {
            faults.push((Rule::MalformedCall, "the arguments hold half a character".to_owned()));
        }
        let counter = draft.name.strip_prefix("call_").unwrap_or(&draft.name);
        if draft.name.is_empty() {
            faults.extend(
                (!draft.is_unread())
                    .then(|| (Rule::MalformedCall, "the call names no tool".to_owned())),
            );
        } else if let Some(tools) = self.tools {
            faults.extend(tools.objection(
                draft.namespace.as_deref(),
                &draft.name,
                response.calls.len() < MOST_OF_A_KIND,
            ));
        } else if counter.bytes().all(|byte| byte.is_ascii_digit()) {
            faults.push((
                Rule::CounterAsName,
                "the call has a number where the tool's name should be".to_owned(),
            ));
        }
        faults.into_iter().map(|(rule, message)| Finding::with_message(rule, 0..0, message))
    }
}

/// The gate weighed the new name as a finding, since it changes no byte of the arguments. It is a repair.
fn record_respelling(report: &mut Report, name: &str) {
    if let Some(index) =
        report.findings.iter().position(|finding| finding.rule == Rule::ToolSpelling)
    {
        let record =
            Diagnostic { replacement: Some(name.to_owned()), ..report.findings.remove(index) };
        report.records.push(record);
        if report.verdict == Verdict::Accept {
            report.verdict = Verdict::AcceptAfterRepair;
        }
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
        let call = Calls::new(Options::new()).tools(self.clone()).judge_one(name, arguments)?;
        if call.arguments.is_some() { Ok(call) } else { Err(Error::refused(call.report)) }
    }
}
