//! Gemini and Vertex `generateContent`.

mod write;

pub use write::NO_SIGNATURE;
pub(super) use write::WRITER;

use super::Reader;
use super::partial_args::PartialArgs;
use crate::calls::End;
use crate::calls::arguments::Arguments;
use crate::calls::assembler::{Assembler, Draft, Reasons, SEVERAL};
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

#[derive(Default)]
pub struct Gemini {
    /// The arguments of the last call, while they are streamed.
    partial: Option<PartialArgs>,
    response_id: Option<String>,
}

impl Reader for Gemini {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        if let Some(reason) = event.get("promptFeedback").get("blockReason").label() {
            out.note(End::Refused, &format!("the prompt was blocked for {}", clip(&reason, 60)));
        }
        if let Some(id) = event.get("responseId").label()
            && self.response_id.replace(id.clone()).is_some_and(|earlier| earlier != id)
            && out.signal.is_some()
        {
            out.fail(SEVERAL);
        }
        let usage = event.get("usageMetadata");
        out.usage.count_read(usage.get("promptTokenCount"));
        // Thoughts count towards the limit, but are reported apart.
        let counts =
            ["candidatesTokenCount", "thoughtsTokenCount"].map(|key| usage.get(key).index());
        out.usage.written =
            counts.into_iter().flatten().reduce(u64::saturating_add).or(out.usage.written);
        out.usage.count_reasoning(usage.get("thoughtsTokenCount"));
        let is_it = |candidate: &Field| candidate.get("index").index().unwrap_or(0) == out.choice;
        let Some(candidate) = event.get("candidates").items().find(is_it) else { return };
        for part in candidate.get("content").get("parts").items() {
            // `STOP` can come with more to follow, and then the end needs a reason of its own.
            if part
                .members()
                .any(|(key, value)| !key.str().starts_with("thought") && value.raw().len() > 2)
            {
                out.signal.take_if(|(end, _)| *end == End::Complete);
            }
            self.read_part(part, out);
        }
        out.stop(candidate.get("finishReason"), &REASONS);
        out.explain(candidate.get("finishMessage"));
    }

    fn finish(&mut self, out: &mut Assembler) {
        self.end_partial(true, out);
    }
}

impl Gemini {
    fn read_part(&mut self, part: Field, out: &mut Assembler) {
        let (text, call) = (part.get("text"), part.get("functionCall"));
        if part.get("thought").is_true() || !text.or(call).exists() {
            return out.turn.keep(Members::of(part, &["functionCall"]), None);
        }
        let (fields, text_from) =
            (Members::of(part, &["text", "functionCall"]), out.text.as_str().len());
        match text.exists() {
            // A signature belongs to its own part, which may not be joined with another.
            true if !fields.is_empty() && !call.exists() => out.turn.keep(fields, Some(text_from)),
            true if out.turn.parts.last().is_some_and(|last| !last.fields.is_empty()) => {
                out.turn.keep(Members::default(), Some(text_from));
            }
            true => out.turn.go_on_with_text(text_from),
            false => {}
        }
        out.text.push(text);
        self.read_call(call, out);
        if let Some(draft) = out.drafts.last_mut().filter(|_| call.exists()) {
            draft.envelope.fields.update(part, &["text", "functionCall"]);
            draft.envelope.place.get_or_insert(out.turn.parts.len());
        }
    }

    fn read_call(&mut self, call: Field, out: &mut Assembler) {
        if !call.exists() {
            return;
        }
        let goes_on = call.get("willContinue").is_true();
        if call.get("name").label().is_some() || self.partial.is_none() {
            self.end_partial(true, out);
            out.drafts.push(Draft::unstreamed(call.get("id"), call.get("name"), call.get("args")));
            self.partial = (goes_on || call.get("partialArgs").exists()).then(PartialArgs::default);
        } else if let Some(draft) = out.drafts.last_mut() {
            draft.state(call.get("args"));
        }
        if let Some(partial) = &mut self.partial {
            call.get("partialArgs").items().for_each(|entry| partial.add(entry));
        }
        if !goes_on {
            self.end_partial(false, out);
        }
    }

    fn end_partial(&mut self, is_open: bool, out: &mut Assembler) {
        let (Some(partial), Some(draft)) = (self.partial.take(), out.drafts.last_mut()) else {
            return;
        };
        draft.is_open = is_open || partial.is_unfinished();
        match partial.finish() {
            Some(json) if json == "{}" => {}
            Some(json) if draft.arguments.is_empty() => draft.arguments = Arguments::of(&json),
            _ => draft.fault(Rule::AmbiguousCall, "the parts of the arguments do not fit together"),
        }
    }
}
