//! A message of LangChain, or a chunk of one, as Python or JavaScript writes it.
//!
//! Its history is written for OpenAI Chat, which LangChain takes for any model.

use super::{Chat, ListedAt, Reader, end_for, heed_native_reason};
use crate::calls::assembler::{Assembler, Draft};
use crate::calls::field::Field;

/// Where each provider's reason is kept in `response_metadata`.
const REASON_KEYS: [&str; 6] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"];

#[derive(Default)]
pub struct LangChain {
    /// Joins the pieces of calls, which come as those of OpenAI Chat do.
    chat: Chat,
}

/// The fields of the message, if `event` is one.
pub fn message(event: Field) -> Option<Field> {
    let fields = if event.get("lc").exists() { event.get("kwargs") } else { event };
    (fields.get("response_metadata").exists() && fields.get("content").exists()).then_some(fields)
}

impl Reader for LangChain {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let Some(message) = message(event) else { return };
        let content = message.get("content");
        let is_text = |block: Field<'_>| block.is_string() || block.get("type").str() == "text";
        for block in content.items().chain([content]).filter(|&block| is_text(block)) {
            out.text.push(block.get("text").or(block));
        }
        self.read_calls(message, out);
        let usage = message.get("usage_metadata");
        out.usage.count_written(usage.get("output_tokens"));
        out.usage.count_reasoning(usage.get("output_token_details").get("reasoning"));
        read_ending(message, out);
    }
}

impl LangChain {
    fn read_calls(&mut self, message: Field, out: &mut Assembler) {
        // In a chunk, LangChain has closed the arguments that it lists as calls.
        if message.get("tool_call_chunks").exists() {
            for (position, piece) in message.get("tool_call_chunks").items().enumerate() {
                let named = Draft::new(piece.get("id"), piece.get("name"));
                let at = ListedAt { index: piece.get("index").index(), position };
                let slot = self.chat.join(named, at, out);
                out.drafts[slot].arguments.push(piece.get("args"));
            }
            return;
        }
        let calls =
            message.get("tool_calls").items().chain(message.get("invalid_tool_calls").items());
        for call in calls {
            let arguments = as_written(message, call.get("id")).unwrap_or(call.get("args"));
            out.drafts.push(Draft::unstreamed(call.get("id"), call.get("name"), arguments));
        }
    }
}

/// The text of a call's arguments, where the message has kept that too.
fn as_written<'t>(message: Field<'t>, id: Field) -> Option<Field<'t>> {
    let kept = message.get("additional_kwargs").get("tool_calls").items();
    let mut copies = kept.chain(message.get("content").items());
    let copy = copies
        .find(|copy| id.is_string() && copy.get("call_id").or(copy.get("id")).raw() == id.raw())?;
    let text = copy
        .get("function")
        .get("arguments")
        .or(copy.get("arguments"))
        .or(copy.get("partial_json"));
    text.label().is_some().then_some(text)
}

fn read_ending(message: Field, out: &mut Assembler) {
    let metadata = message.get("response_metadata");
    let extras = message.get("additional_kwargs");
    if extras.get("refusal").label().is_some() {
        out.refusal.push(extras.get("refusal"));
    }
    let why_incomplete = metadata.get("incomplete_details").get("reason").label();
    let under_key = |key: &&str| metadata.get(key).or(extras.get(key)).label();
    if let Some(reason) = why_incomplete.or_else(|| REASON_KEYS.iter().find_map(under_key))
        && reason != "in_progress"
    {
        let reason = undoubled(&reason);
        out.stop_for(reason, end_for(reason));
    }
    heed_native_reason(&metadata.get("native_finish_reason").str(), out);
}

/// LangChain joins a stream's strings, so a reason that was sent twice reads `stopstop`.
fn undoubled(reason: &str) -> &str {
    match reason.split_at_checked(reason.len() / 2) {
        Some((first, second)) if first == second => first,
        _ => reason,
    }
}
