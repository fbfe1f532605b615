//! Bedrock Converse.

mod write;

pub(super) use write::WRITER;

use super::Reader;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons};
use crate::calls::field::Field;
use crate::calls::members::Members;

pub const REASONS: Reasons = Reasons {
    complete: "end_turn tool_use stop_sequence",
    cut_off: "max_tokens model_context_window_exceeded",
    refused: "guardrail_intervened content_filtered",
    error: "malformed_model_output malformed_tool_use",
};

pub struct Bedrock;

impl Reader for Bedrock {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        for (name, body) in event.members() {
            let (index, delta) = (body.get("contentBlockIndex").index(), body.get("delta"));
            match &*name.str() {
                "output" => read_message(body.get("message"), out),
                "stopReason" => out.stop(body, &REASONS),
                "usage" => out.count_tokens(body.get("outputTokens")),
                "metadata" => out.count_tokens(body.get("usage").get("outputTokens")),
                "messageStart" => out.begin(Progress::Started),
                "contentBlockStart" => {
                    let draft = client_call(body.get("start").get("toolUse"), out);
                    out.open(index, draft.map(|draft| Draft { is_open: true, ..draft }));
                }
                "contentBlockDelta" if delta.get("toolUse").exists() => {
                    out.add_fragment(index, delta.get("toolUse").get("input"));
                }
                "contentBlockDelta" if delta.get("reasoningContent").exists() => {
                    keep_reasoning(delta.get("reasoningContent"), index, out);
                }
                "contentBlockDelta" => read_text(delta.get("text"), out),
                "contentBlockStop" => out.close(index),
                "messageStop" => {
                    out.stop(body.get("stopReason"), &REASONS);
                    out.progress = Progress::Over;
                }
                _ => {}
            }
        }
    }
}

fn read_message(message: Field, out: &mut Assembler) {
    out.begin(Progress::Over);
    for block in message.get("content").items() {
        let cited = block.get("citationsContent").get("content").items();
        cited.chain([block]).for_each(|part| read_text(part.get("text"), out));
        let is_text = block.get("text").or(block.get("citationsContent")).exists();
        match client_call(block.get("toolUse"), out) {
            Some(draft) => out.drafts.push(draft),
            None if is_text => {}
            None => out.turn.keep(Members::of(block, &[]), None),
        }
    }
}

fn read_text(text: Field, out: &mut Assembler) {
    if text.exists() {
        out.turn.go_on_with_text(out.text.as_str().len());
        out.text.push(text);
    }
}

/// It is kept as it is streamed, which is not as it is sent back.
fn keep_reasoning(delta: Field, index: Option<u64>, out: &mut Assembler) {
    if out.turn.part(index).is_none() {
        out.turn.keep(Members::default(), None);
        out.turn.open_last(index);
    }
    out.turn.part(index).into_iter().for_each(|part| part.fields.extend(delta, &[]));
}

fn client_call(tool: Field, out: &Assembler) -> Option<Draft> {
    (tool.exists() && tool.get("type").str() != "server_tool_use").then(|| Draft {
        envelope: out.turn.envelope(Members::of(tool, &["input"])),
        ..Draft::unstreamed(tool.get("toolUseId"), tool.get("name"), tool.get("input"))
    })
}
