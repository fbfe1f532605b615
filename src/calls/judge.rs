//! Puts each call of a response through the gate. Every door that has calls ends here.

use super::arguments::Ambiguous;
use super::assembler::{Assembled, Draft};
use super::field::Field;
use super::in_text::Written;
use super::response::LeftAsText;
use super::{Call, End, Provider, Response, in_text, repeats};
use crate::gate::{Called, Context, Input, Options, Strictness};
use crate::inspect::{Finding, MOST_OF_A_KIND};
use crate::json::{Formatter, Tree, brief, quote};
use crate::outcome::{Diagnostic, Error, Plight, Report, Verdict, feedback_on_call};
use crate::rule::Rule;
use crate::tools::{Found, Tools, names};
use crate::verify::Schema;

/// What a call that is no function's may have against it, only for being one.
const OF_BEING_FOREIGN: [Rule; 3] = [Rule::MalformedCall, Rule::UnreadCall, Rule::UnknownTool];

/// In one response, for a loose gate.
pub const MOST_CALLS: usize = 1000;

impl Options {
    /// A loose gate serves many clients at once, so no reply may take all of its memory.
    pub(crate) fn has_too_many(&self, calls: usize) -> bool {
        self.calls.strictness == Strictness::Loose && calls > MOST_CALLS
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

    pub(super) fn judge_assembled(
        &self,
        provider: Option<Provider>,
        mut assembled: Assembled,
    ) -> Result<Response, Error> {
        // A server that cannot parse a call may leave it in the text, and report a normal end.
        let (mut left_as_text, mut has_calls_in_text) = (None, false);
        if self.calls.in_text || !assembled.drafts.is_empty() {
            let mut written = in_text::read(&assembled.text, self);
            if self.calls.in_text {
                left_as_text = self.weigh_unmarked(&mut written, &assembled);
            }
            left_as_text = left_as_text.or(self.weigh_shown(&mut written, &assembled));
            has_calls_in_text = !written.drafts.is_empty();
            assembled.add_text(written, self.calls.in_text);
        }
        if self.has_too_many(assembled.drafts.len()) {
            assembled.drafts.truncate(1);
            let message = format!("the reply makes more than {MOST_CALLS} calls; make fewer");
            assembled.drafts[0].fault(Rule::LoopedCalls, message);
        }
        assembled.heed_limit(self.calls.token_limit);
        assembled.heed_promise();
        self.heed_reasoning(&mut assembled);
        let is_one_allowed = self.calls.tools.as_ref().is_some_and(Tools::allows_only_one);
        repeats::fault(&mut assembled.drafts, is_one_allowed, self.calls.strictness);
        if self.trusts(Rule::UnreadCall) {
            assembled.drafts.retain(|draft| !draft.is_unread());
        }
        if self.is_only_text(&assembled) {
            assembled.drafts.clear();
        }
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
            left_as_text,
            has_calls_in_text,
        };
        let count = drafts.len();
        for (number, draft) in (1..).zip(drafts) {
            let call = self.judge_call(draft, &response, number == count)?;
            response.calls.push(call);
        }
        Ok(response)
    }

    /// A call with no marker is only a value, so the words around it count. A loose gate takes it for
    /// a part of those words, and then gives the flag that would make a call of it.
    fn weigh_unmarked(&self, written: &mut Written, assembled: &Assembled) -> Option<LeftAsText> {
        let first = written.drafts.iter().find(|draft| draft.is_unmarked);
        let options = self.for_tool(None, first.map_or("", |draft| &draft.name));
        let around =
            in_text::around_unmarked(&assembled.text, written.unmarked.as_ref()?, &options);
        let objections = around.map(|report| report.objections).unwrap_or_default();
        let words = Vec::from_iter(
            objections.iter().map(|each| each.rule).filter(|rule| rule.drops_words()),
        );
        let is_only_text = self.calls.strictness == Strictness::Loose
            && assembled.end == End::Complete
            && assembled.drafts.is_empty()
            && !words.is_empty()
            && written.drafts.iter().all(|draft| draft.is_unmarked);
        if is_only_text {
            let was_read = written.drafts.iter().all(|draft| !draft.name.is_empty());
            written.drop_calls();
            return was_read.then(|| LeftAsText::AmidWords(Rule::flag_allowing(words)));
        }
        for draft in
            written.drafts.iter_mut().filter(|draft| draft.is_unmarked && !draft.is_unread())
        {
            for Diagnostic { rule, message, .. } in &objections {
                draft.fault(*rule, format!("the call has no marker, and reading it {message}"));
            }
        }
        None
    }

    /// A loose gate leaves an answer whole if all that is like a call in it may be only shown.
    fn weigh_shown(&self, written: &mut Written, assembled: &Assembled) -> Option<LeftAsText> {
        if self.calls.strictness != Strictness::Loose || assembled.end != End::Complete {
            return None;
        }
        // Before a call that the server has read, `i<n` is no half of a marker.
        if written.drafts.is_empty() && written.calls_from.is_none() && !assembled.drafts.is_empty()
        {
            written.cut_in = None;
        }
        let may_be_cut_call = |draft: &Draft| draft.is_open && self.tool_for(draft).is_some();
        let is_only_shown = !written.drafts.is_empty()
            && written.drafts.iter().all(|draft| draft.may_be_shown && !may_be_cut_call(draft));
        is_only_shown.then(|| written.drop_calls()).map(|()| LeftAsText::MayBeShown)
    }

    /// A turn whose reasoning ends in a call, and which says nothing after it, is not done.
    fn heed_reasoning(&self, assembled: &mut Assembled) {
        let Assembled { text, markup, drafts, turn, end, .. } = assembled;
        let expects_calls = self.calls.in_text || self.calls.tools.is_some();
        let shown = || in_text::shown(text, markup.as_deref().unwrap_or_default());
        if !expects_calls
            || !drafts.is_empty()
            || *end != End::Complete
            || !shown().trim().is_empty()
        {
            return;
        }
        let between_tags = text.split_once('>').and_then(|(_, rest)| rest.rsplit_once("</"));
        let reasoning =
            between_tags.map_or_else(|| turn.reasoning(), |(inside, _)| inside.to_owned());
        let written = in_text::read(&reasoning, self);
        let ends_in_call =
            written.markup.last().is_some_and(|last| last.end >= reasoning.trim_end().len());
        if ends_in_call && !written.drafts.is_empty() {
            drafts.push(Draft::unread(
                "the call stands in your reasoning; end that first, and then make it",
            ));
        }
    }

    /// An answer may show JSON that is shaped like a call, to none of the tools.
    fn is_only_text(&self, Assembled { end, drafts, text, .. }: &Assembled) -> bool {
        self.calls.strictness == Strictness::Loose
            && *end == End::Complete
            && drafts.iter().all(|draft| draft.is_in_text && draft.name.is_empty())
            && !self.calls.tools.iter().any(|tools| tools.is_any_named_in(text))
    }

    /// Free-text and built-in tools have nothing to judge but their end.
    fn passes_unjudged(&self, draft: &Draft, faults: &[Finding], end: End) -> bool {
        // Its events may disagree on what it is, and no client must take it for a function's.
        let is_plainly_foreign = || {
            let fields = draft.envelope.fields.to_json();
            let tree = Tree::new(&fields);
            let fields = Field::new(tree.root());
            fields.get("type").is_string() && !fields.has_type(|kind| kind == "function_call")
        };
        self.calls.strictness == Strictness::Loose
            && draft.envelope.is_foreign
            && end == End::Complete
            && faults.iter().all(|fault| OF_BEING_FOREIGN.contains(&fault.rule))
            && self.schema_for(draft).is_none()
            && is_plainly_foreign()
    }

    fn judge_call(
        &self,
        mut draft: Draft,
        response: &Response,
        is_last: bool,
    ) -> Result<Call, Error> {
        let mut faults = Vec::from_iter(response.ending());
        faults.extend(self.faults_of(&draft, response));
        let written_name = draft.name.clone();
        faults.extend(self.respell(&mut draft));
        let raw = draft.arguments.text().0.to_owned();
        // Otherwise an empty call was cut before its first byte.
        let has_no_arguments = raw.trim() == "null"
            || raw.trim().is_empty() && response.end == End::Complete && !draft.is_open;

        let (arguments, mut report) = if self.passes_unjudged(&draft, &faults, response.end) {
            (None, Report::without_reasons(Verdict::Accept))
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

    /// A provider rejects a history with a name that it would reject in a list of tools. It has taken
    /// a name that is listed, and has sent one that passes.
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

    /// Gives the arguments if they pass.
    fn judge_arguments(
        &self,
        draft: &Draft,
        text: &str,
        faults: &[Finding],
    ) -> Result<(Option<String>, Report), Error> {
        let mut options = self.clone();
        options.verifier.schema = self.schema_for(draft).filter(|_| !draft.is_unread()).cloned();
        options.request.description =
            self.tool_for(draft).and_then(|found| found.tool.description.clone());
        if let Some(own) = self.calls.validators.as_ref().and_then(|all| all.get(&draft.name)) {
            options.verifier.validator = Some(own.clone());
        }
        if draft.is_validated {
            options = options.allow(Rule::Schema);
        }
        let tool = Some(Called { namespace: draft.namespace.as_deref(), name: &draft.name });
        let context = Context { findings: faults.to_vec(), tool, ..Context::default() };
        let mut outcome = match options.repair(Input::in_context(text, context)) {
            Ok(outcome) => outcome,
            Err(error) => return Ok((None, error.report().cloned().ok_or(error)?)),
        };
        if !outcome.json().trim_start().starts_with('{') {
            let message = format!("the arguments must be an object, not {}", brief(outcome.json()));
            outcome.add_findings([Finding::with_message(Rule::MalformedCall, 0..0, message)]);
        }
        let arguments = outcome.is_accepted().then(|| Formatter::compact().format(outcome.json()));
        Ok((arguments, Report::withheld(&outcome)))
    }

    /// Gives the call the name that its tool is listed under.
    fn respell(&self, draft: &mut Draft) -> Option<Finding> {
        let listed =
            self.tool_for(draft).map(|tool| tool.name).filter(|&name| name != draft.name)?;
        let written = std::mem::replace(&mut draft.name, listed.to_owned());
        let message =
            format!("the tool {} is listed as {}", brief(&quote(&written)), quote(listed));
        Some(Finding::with_message(Rule::ToolSpelling, 0..0, message))
    }

    fn faults_of(&self, draft: &Draft, response: &Response) -> impl Iterator<Item = Finding> {
        let mut faults = draft.faults.clone();
        let mut add = |rule, message: &str| faults.push((rule, message.to_owned()));
        if let (_, Some(Ambiguous(message))) = draft.arguments.text() {
            add(Rule::AmbiguousCall, message);
        }
        // After an abnormal end, this would only repeat what that says.
        if draft.is_open && (response.end == End::Complete || self.trusts(response.end_rule)) {
            add(Rule::UnclosedCall, "the call was cut off before its end");
        }
        if draft.arguments.is_damaged() {
            add(Rule::MalformedCall, "the arguments hold half a character");
        }
        let is_joined_name = |last: &String| self.lists_tool(&draft.name) && !self.lists_tool(last);
        if !draft.last_piece_of_name.as_ref().is_none_or(is_joined_name) {
            add(Rule::AmbiguousCall, "the call's name changes as it arrives");
        }
        let mut warning = None;
        let counter = draft.name.strip_prefix("call_").unwrap_or(&draft.name);
        if draft.name.is_empty() {
            if !draft.is_unread() {
                add(Rule::MalformedCall, "the call names no tool");
            }
        } else if let Some(tools) = &self.calls.tools {
            let suggests = response.calls.len() < MOST_OF_A_KIND;
            let objection = tools.objection(draft.namespace.as_deref(), &draft.name, suggests);
            // Agents have aliases, and tools that they list only later.
            match self.calls.strictness == Strictness::Loose && tools.may_lack(&draft.name) {
                true if matches!(objection, Some((Rule::UnknownTool, _))) => warning = objection,
                _ => faults.extend(objection),
            }
        } else if counter.bytes().all(|byte| byte.is_ascii_digit()) {
            add(Rule::CounterAsName, "the call has a number where the tool's name should be");
        }
        let finding = |(rule, message)| Finding::with_message(rule, 0..0, message);
        let warning = warning.map(|warning| Finding { is_warning: true, ..finding(warning) });
        faults.into_iter().map(finding).chain(warning)
    }
}

fn plight(draft: &Draft, report: &Report, response: &Response, is_last: bool) -> Plight {
    let is_unclosed =
        draft.is_open || report.objections.iter().any(|each| each.rule == Rule::CutOff);
    // Where the server closes the JSON, only its place shows which call was cut.
    if response.end == End::CutOff && (is_unclosed || is_last) {
        Plight::Cut
    } else if !response.has_own_fault(report) && !is_unclosed && report.verdict != Verdict::Reject {
        Plight::Bystander
    } else if draft.is_in_text {
        Plight::FaultyInText
    } else {
        Plight::Faulty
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
