//! The verdict on one call, and the feedback if it is refused.

use super::faults::finding;
use crate::calls::assembler::Draft;
use crate::calls::field::Field;
use crate::calls::{Call, End, Response};
use crate::gate::{Called, Context, Input, Options};
use crate::inspect::Finding;
use crate::json::{Formatter, Tree, brief};
use crate::outcome::{Diagnostic, Error, Plight, Report, Verdict, feedback_on_call};
use crate::rule::Rule;
use crate::tools::names;

/// What a call that is no function's may have against it, only for being one.
const OF_BEING_FOREIGN: [Rule; 3] = [Rule::MalformedCall, Rule::UnreadCall, Rule::UnknownTool];

struct Judged {
    /// As compact JSON, if they pass.
    arguments: Option<String>,
    report: Report,
}

impl Options {
    /// `response` holds the calls before this one.
    pub(super) fn judge_call(
        &self,
        mut draft: Draft,
        response: &Response,
        is_last: bool,
    ) -> Result<Call, Error> {
        let mut faults = self.faults_of(&draft, response);
        let written_name = draft.name.clone();
        faults.extend(self.respell(&mut draft));
        let raw = draft.arguments.text().to_owned();
        // Empty arguments that are not whole were cut before their first byte.
        let is_whole = response.end == End::Complete && !draft.is_open;
        let has_no_arguments = raw.trim() == "null" || raw.trim().is_empty() && is_whole;

        let Judged { arguments, mut report } =
            if self.passes_unjudged(&draft, &faults, response.end) {
                Judged { arguments: None, report: Report::without_reasons(Verdict::Accept) }
            } else {
                self.judge_arguments(&draft, if has_no_arguments { "{}" } else { &raw }, &faults)?
            };
        record_respelling(&mut report, &draft.name);
        if !report.verdict.is_accepted() {
            let plight = plight(&draft, &report, response, is_last);
            report.feedback = Some(feedback_on_call(&report, plight));
        }
        let name_in_history = self.name_in_history(&draft, written_name, report.verdict);
        let Draft { id, name, namespace, envelope, is_in_text, .. } = draft;
        Ok(Call {
            id,
            name,
            name_in_history,
            namespace,
            arguments,
            report,
            raw,
            has_no_arguments,
            faults,
            envelope,
            is_id_made: false,
            is_in_text,
        })
    }

    /// Free-text and built-in tools have nothing to judge but their end.
    fn passes_unjudged(&self, draft: &Draft, faults: &[Finding], end: End) -> bool {
        self.is_loose_on_calls()
            && draft.envelope.is_foreign
            && end == End::Complete
            && faults.iter().all(|fault| OF_BEING_FOREIGN.contains(&fault.rule))
            && self.schema_for(draft).is_none()
            && has_foreign_type(draft)
    }

    fn judge_arguments(
        &self,
        draft: &Draft,
        text: &str,
        faults: &[Finding],
    ) -> Result<Judged, Error> {
        let options = self.for_arguments_of(draft);
        let tool = Some(Called { namespace: draft.namespace.as_deref(), name: &draft.name });
        let context = Context { findings: faults.to_vec(), tool, ..Context::default() };
        let mut outcome = match options.repair(Input::in_context(text, context)) {
            Ok(outcome) => outcome,
            Err(error) => {
                let report = error.report().cloned().ok_or(error)?;
                return Ok(Judged { arguments: None, report });
            }
        };
        if !outcome.json().trim_start().starts_with('{') {
            let message = format!("the arguments must be an object, not {}", brief(outcome.json()));
            outcome.add_findings([finding(Rule::MalformedCall, message)]);
        }
        let arguments = outcome.is_accepted().then(|| Formatter::compact().format(outcome.json()));
        Ok(Judged { arguments, report: Report::withheld(&outcome) })
    }

    /// These options with the schema, the description and the validator of the draft's tool.
    fn for_arguments_of(&self, draft: &Draft) -> Self {
        let mut options = self.clone();
        options.verifier.schema =
            if draft.is_unread() { None } else { self.schema_for(draft).cloned() };
        options.request.description =
            self.tool_for(draft).and_then(|found| found.tool.description.clone());
        if let Some(own) = self.calls.validators.as_ref().and_then(|all| all.get(&draft.name)) {
            options.verifier.validator = Some(own.clone());
        }
        if draft.is_validated { options.allow(Rule::Schema) } else { options }
    }

    /// A provider rejects a history with a name that it would reject in a list of tools. A name is
    /// safe if the provider took it in its list, or sent it in a call that passes.
    fn name_in_history(&self, draft: &Draft, written: String, verdict: Verdict) -> String {
        match self.tool_for(draft) {
            Some(found) if written == found.name || draft.namespace.is_some() => {
                found.name.to_owned()
            }
            Some(found) => found.tool.portable_name.clone(),
            None if verdict.is_accepted() => written,
            None => names::portable(&written),
        }
    }
}

/// The events of a call may disagree on what it is, and no client must take it for a function's.
fn has_foreign_type(draft: &Draft) -> bool {
    let json = draft.envelope.fields.to_json();
    let tree = Tree::new(&json);
    let fields = Field::new(tree.root());
    fields.get("type").is_string() && !fields.has_type(|kind| kind == "function_call")
}

fn plight(draft: &Draft, report: &Report, response: &Response, is_last: bool) -> Plight {
    let is_unclosed =
        draft.is_open || report.objections.iter().any(|each| each.rule == Rule::CutOff);
    let is_blameless =
        !response.has_own_fault(report) && !is_unclosed && report.verdict != Verdict::Reject;
    // Where the server closes the JSON, only its place shows which call was cut.
    if response.end == End::CutOff && (is_unclosed || is_last) {
        Plight::Cut
    } else if is_blameless {
        Plight::Bystander
    } else if draft.is_in_text {
        Plight::FaultyInText
    } else {
        Plight::Faulty
    }
}

/// A respelled name is a repair. The gate weighed it as a finding, since it changes no byte of the
/// arguments.
fn record_respelling(report: &mut Report, name: &str) {
    let Some(index) = report.findings.iter().position(|each| each.rule == Rule::ToolSpelling)
    else {
        return;
    };
    let respelling = report.findings.remove(index);
    report.records.push(Diagnostic { replacement: Some(name.to_owned()), ..respelling });
    if report.verdict == Verdict::Accept {
        report.verdict = Verdict::AcceptAfterRepair;
    }
}
