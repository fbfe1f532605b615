//! Ollama's `/api/chat` and `/api/generate`.

mod schema;
mod write;

pub(super) use write::WRITER;

use super::Reader;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons};
use crate::calls::field::Field;

const REASONS: Reasons =
    Reasons { complete: "stop", cut_off: "length", refused: "", error: "load unload" };

pub struct Ollama;

impl Reader for Ollama {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let message = event.get("message");
        out.text.push(message.get("content").or(event.get("response")));
        out.turn.fields.extend(message, &["role", "content", "tool_calls"]);
        out.usage.count_read(event.get("prompt_eval_count"));
        out.usage.count_written(event.get("eval_count"));
        for call in message.get("tool_calls").or(event.get("tool_calls")).items() {
            let function = call.get("function");
            let mut draft =
                Draft::unstreamed(call.get("id"), function.get("name"), function.get("arguments"));
            draft.envelope.inner.update(function, &["name", "arguments"]);
            out.drafts.push(draft);
        }
        if event.get("done").is_true() {
            out.begin(Progress::Over);
            out.stop(event.get("done_reason"), &REASONS);
            // Older servers give no reason.
            out.stop_without_reason();
        }
    }
}
