//! Gemini and Vertex `generateContent`.

mod write;

pub use write::NO_SIGNATURE;
pub(super) use write::WRITER;

use super::Reader;
use super::partial_args::PartialArgs;
use crate::calls::End;
use crate::calls::arguments::Arguments;
use crate::calls::assembler::{Assembler, Draft, LONGEST_NAME, Reasons, SEVERAL_RESPONSES};
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::json::clip;
use crate::rule::Rule;

pub const REASONS: Reasons = Reasons {
    complete: "STOP",
    cut_off: "MAX_TOKENS CONTINUATION",
    refused: "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII MODEL_ARMOR ESCALATION \
        PUP_LIMITED_DISABLED IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION",
    error: "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS MISSING_THOUGHT_SIGNATURE \
        MALFORMED_RESPONSE NO_IMAGE IMAGE_OTHER OTHER FINISH_REASON_UNSPECIFIED",
};

/// The members that the writer makes anew.
const REWRITTEN_IN_PART: &[&str] = &["text", "functionCall"];

#[derive(Default)]
pub struct Gemini {
    /// The arguments of the last call, while they are streamed.
    partial: Option<PartialArgs>,
    response_id: Option<String>,
}

impl Reader for Gemini {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        if let Some(reason) = event.get("promptFeedback").get("blockReason").label() {
            let reason = clip(&reason, LONGEST_NAME);
            out.note(End::Refused, &format!("the prompt was blocked for {reason}"));
        }
        if let Some(id) = event.get("responseId").label() {
            let is_of_another = self.response_id.as_ref().is_some_and(|earlier| *earlier != id);
            if is_of_another && out.has_stopped() {
                out.fail(SEVERAL_RESPONSES);
            }
            self.response_id = Some(id);
        }
        read_usage(event.get("usageMetadata"), out);
        let is_it = |candidate: &Field| candidate.get("index").index().unwrap_or(0) == out.choice;
        let Some(candidate) = event.get("candidates").items().find(is_it) else { return };
        for part in candidate.get("content").get("parts").items() {
            // `STOP` can come with more to follow.
            if says_something(part) {
                out.forget_normal_end();
            }
            self.read_part(part, out);
        }
        out.stop(candidate.get("finishReason"), &REASONS);
        out.explain(candidate.get("finishMessage"));
    }

    fn finish(&mut self, out: &mut Assembler) {
        self.cut_partial(out);
    }
}

impl Gemini {
    fn read_part(&mut self, part: Field, out: &mut Assembler) {
        let text = part.get("text");
        let call = part.get("functionCall");
        if part.get("thought").is_true() || !text.or(call).exists() {
            return out.turn.keep(Members::of(part, &["functionCall"]), None);
        }
        if text.exists() {
            // Beside a call, the part's other members are the call's.
            let fields = if call.exists() {
                Members::default()
            } else {
                Members::of(part, REWRITTEN_IN_PART)
            };
            read_text(text, fields, out);
        }
        if call.exists() {
            self.read_call(call, out);
            if let Some(draft) = out.drafts.last_mut() {
                draft.envelope.fields.update(part, REWRITTEN_IN_PART);
                draft.envelope.place.get_or_insert(out.turn.parts.len());
            }
        }
    }

    fn read_call(&mut self, call: Field, out: &mut Assembler) {
        let goes_on = call.get("willContinue").is_true();
        if call.get("name").label().is_some() || self.partial.is_none() {
            self.cut_partial(out);
            out.drafts.push(Draft::unstreamed(call.get("id"), call.get("name"), call.get("args")));
            self.partial = (goes_on || call.get("partialArgs").exists()).then(PartialArgs::default);
        } else if let Some(draft) = out.drafts.last_mut() {
            draft.state(call.get("args"));
        }
        if let Some(partial) = &mut self.partial {
            for entry in call.get("partialArgs").items() {
                partial.add(entry);
            }
        }
        if !goes_on {
            self.end_partial(out);
        }
    }

    /// Ends streamed arguments whose last part never came.
    fn cut_partial(&mut self, out: &mut Assembler) {
        if let Some(draft) = self.end_partial(out) {
            draft.is_open = true;
        }
    }

    /// If arguments were being streamed, gives them to the last draft and returns that.
    fn end_partial<'o>(&mut self, out: &'o mut Assembler) -> Option<&'o mut Draft> {
        let partial = self.partial.take()?;
        let draft = out.drafts.last_mut()?;
        draft.is_open = partial.is_unfinished();
        match partial.finish() {
            Some(json) if json == "{}" => {}
            Some(json) if draft.arguments.is_empty() => draft.arguments = Arguments::of(&json),
            _ => draft.fault(Rule::AmbiguousCall, "the parts of the arguments do not fit together"),
        }
        Some(draft)
    }
}

/// A signature among the `fields` belongs to its own part, which may not be joined with another.
fn read_text(text: Field, fields: Members, out: &mut Assembler) {
    let text_from = out.text.as_str().len();
    let follows_fields = out.turn.parts.last().is_some_and(|last| !last.fields.is_empty());
    if !fields.is_empty() || follows_fields {
        out.turn.keep(fields, Some(text_from));
    } else {
        out.turn.go_on_with_text(text_from);
    }
    out.text.push(text);
}

/// Whether a part is more than `{"text": "", "thoughtSignature": "..."}`.
fn says_something(part: Field) -> bool {
    part.members().any(|(key, value)| !key.str().starts_with("thought") && value.has_contents())
}

fn read_usage(usage: Field, out: &mut Assembler) {
    out.usage.count_read(usage.get("promptTokenCount"));
    // Thoughts count towards the limit, but are reported apart.
    let counts = ["candidatesTokenCount", "thoughtsTokenCount"].map(|key| usage.get(key).index());
    if let Some(written) = counts.into_iter().flatten().reduce(u64::saturating_add) {
        out.usage.written = Some(written);
    }
    out.usage.count_reasoning(usage.get("thoughtsTokenCount"));
}
