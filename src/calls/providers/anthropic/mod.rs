//! Anthropic Messages.

mod write;

pub(super) use write::WRITER;

use super::Reader;
use crate::calls::End;
use crate::calls::assembler::{Assembler, Draft, LONGEST_NAME, Progress, Reasons};
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::json::clip;
use crate::rule::Rule;

pub const REASONS: Reasons = Reasons {
    complete: "end_turn tool_use stop_sequence",
    cut_off: "max_tokens model_context_window_exceeded pause_turn compaction server_timeout",
    refused: "refusal",
    error: "schema_enforcement_failed",
};

pub struct Anthropic;

impl Reader for Anthropic {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let index = event.get("index").index();
        match &*event.get("type").str() {
            "message" => read_message(event, Progress::Over, out),
            "message_start" => read_message(event.get("message"), Progress::Started, out),
            "content_block_start" => start_block(event.get("content_block"), index, out),
            "content_block_delta" => read_delta(event.get("delta"), index, out),
            "content_block_stop" if event.get("incomplete").is_true() => note_incomplete(out),
            "content_block_stop" => out.close(index),
            "message_delta" => {
                read_reason(event.get("delta"), out);
                read_usage(event, out);
            }
            "message_stop" => out.progress = Progress::Over,
            _ => {}
        }
    }
}

fn read_message(message: Field, progress: Progress, out: &mut Assembler) {
    out.begin(progress);
    for block in message.get("content").items() {
        let draft = read_block(block, out);
        out.drafts.extend(draft);
    }
    read_reason(message, out);
    read_usage(message, out);
}

fn start_block(block: Field, index: Option<u64>, out: &mut Assembler) {
    if let Some(draft) = read_block(block, out) {
        out.open_call(index, Draft { is_open: true, ..draft });
    } else {
        out.turn.open_last(index);
        out.open_other(index);
    }
}

fn read_delta(delta: Field, index: Option<u64>, out: &mut Assembler) {
    match &*delta.get("type").str() {
        "text_delta" => return out.text.push(delta.get("text")),
        "input_json_delta" => out.add_fragment(index, delta.get("partial_json")),
        _ => {}
    }
    let Some(part) = out.turn.part(index) else { return };
    part.fields.extend(delta, &["type", "citation"]);
    if delta.get("citation").exists() {
        part.fields.append("citations", &format!("[{}]", delta.get("citation").raw()));
    }
}

fn note_incomplete(out: &mut Assembler) {
    out.note_hidden(Rule::HiddenFailure, End::CutOff, "one of its blocks is incomplete");
}

fn read_usage(holder: Field, out: &mut Assembler) {
    let usage = holder.get("usage");
    out.usage.count_read(usage.get("input_tokens"));
    // The total is a sum over the turns of the server's own tools, and the limit holds for each.
    out.usage.count_written(
        usage.get("iterations").items().last().unwrap_or(usage).get("output_tokens"),
    );
}

/// Returns a draft if the block may be a call for the client. Any other block is kept in the turn.
fn read_block(block: Field, out: &mut Assembler) -> Option<Draft> {
    match &*block.get("type").str() {
        "tool_use" => {
            let draft = Draft::unstreamed(block.get("id"), block.get("name"), block.get("input"));
            let envelope = out.turn.envelope(Members::of(block, &["input"]));
            return Some(Draft { namespace: block.get("toolset_name").label(), envelope, ..draft });
        }
        kind if is_for_client(kind) => {
            let kind = clip(kind, LONGEST_NAME);
            let message = format!("the response holds a block of the unknown type {kind}");
            return Some(Draft::unread(message));
        }
        "text" => {
            // The SDK's helper adds `parsed_output`.
            let fields = Members::of(block, &["text", "parsed_output"]);
            out.turn.keep(fields, Some(out.text.as_str().len()));
            out.text.push(block.get("text"));
        }
        "fallback" => {
            let message = "the model that made this call went on to decline";
            for draft in out.drafts.iter_mut().rev().take_while(|draft| draft.faults.is_empty()) {
                draft.fault(Rule::AmbiguousCall, message);
            }
            out.turn.keep(Members::of(block, &[]), None);
        }
        _ => out.turn.keep(Members::of(block, &[]), None),
    }
    None
}

/// Whether a block of this type may be a call for the client to run.
pub fn is_for_client(kind: &str) -> bool {
    kind.ends_with("tool_use") && !["server_tool_use", "mcp_tool_use"].contains(&kind)
}

fn read_reason(holder: Field, out: &mut Assembler) {
    if holder.get("incomplete_content").items().next().is_some() {
        note_incomplete(out);
    }
    out.stop(holder.get("stop_reason"), &REASONS);
    out.explain(holder.get("stop_details").get("explanation"));
}
