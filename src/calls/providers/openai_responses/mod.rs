//! OpenAI Responses.

mod write;

pub(super) use write::WRITER;

use std::collections::{HashMap, HashSet};

use super::Reader;
use crate::calls::assembler::{Assembler, Draft, LONGEST_NAME, NAME_CHANGES, Progress, Reasons};
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::calls::turn::Turn;
use crate::json::clip;
use crate::rule::Rule;
use crate::text::is_among;

pub const REASONS: Reasons = Reasons {
    complete: "completed",
    cut_off: "cancelled in_progress queued incomplete",
    refused: "content_filter",
    error: "failed",
};
/// The client must act on these too, but they have no JSON arguments to gate.
const OTHER_CALLS: &str = "custom_tool_call computer_call local_shell_call shell_call \
    apply_patch_call mcp_approval_request";

/// The provider runs these, unless one says that its `execution` is the client's.
const HOSTED_CALLS: &str = "web_search_call file_search_call code_interpreter_call \
    image_generation_call mcp_call clock_call multi_agent_call tool_search_call";

/// Each part comes up to four times: in fragments, and in the events that end it, its item and the
/// response. Servers leave out any of these.
#[derive(Default)]
pub struct Responses {
    /// The items whose text has been taken.
    with_text: HashSet<Option<u64>>,
    /// The items whose text is only a remark on the way to the answer.
    commentary: HashSet<Option<u64>>,
    /// The draft with each `call_id`.
    ids: HashMap<String, usize>,
    /// How many items have been kept for the history.
    kept_items: usize,
    /// How much of the response's text those items hold.
    kept_text_len: usize,
}

impl Reader for Responses {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let index = event.get("output_index").index();
        match event.get("type").str().trim_start_matches("response.") {
            "created" => out.begin(Progress::Started),
            "output_text.delta" => {
                self.with_text.insert(index);
                if !self.commentary.contains(&index) {
                    out.text.push(event.get("delta"));
                }
            }
            "refusal.delta" => out.refusal.push(event.get("delta")),
            "function_call_arguments.delta" => out.add_fragment(index, event.get("delta")),
            "function_call_arguments.done" => {
                if let Some(draft) = out.draft(index) {
                    draft.state(event.get("arguments"));
                    draft.is_open = false;
                }
            }
            "output_item.added" if is_commentary(event.get("item")) => {
                self.commentary.insert(index);
            }
            "output_item.added" => {
                self.add_call(event.get("item"), index, out);
            }
            "output_item.done" => {
                let slot = self.end_item(event.get("item"), index, out);
                self.keep(event.get("item"), slot, out);
            }
            "completed" | "incomplete" | "failed" => {
                self.end(event.get("response"), out);
                out.progress = Progress::Over;
            }
            // A whole response has no type.
            "" => {
                out.begin(Progress::Over);
                self.end(event, out);
            }
            _ => {}
        }
    }
}

impl Responses {
    /// Starts a draft, if `item` may be a call for the client, and returns its slot.
    fn add_call(&mut self, item: Field, index: Option<u64>, out: &mut Assembler) -> Option<usize> {
        if !is_for_client(item) {
            return None;
        }
        let id = item.get("call_id").or(item.get("id"));
        let mut draft = Draft::new(id, item.get("name").or(item.get("type")));
        draft.namespace = item.get("namespace").label();
        draft.is_open = true;
        let kind = item.get("type").str();
        draft.envelope.is_foreign = kind != "function_call";
        if is_among(kind.as_bytes(), OTHER_CALLS) || kind == "tool_search_call" {
            let message = format!("it is a {kind}, not a function call with JSON arguments");
            draft.fault(Rule::MalformedCall, message);
        } else if draft.envelope.is_foreign {
            let kind = clip(&kind, LONGEST_NAME);
            draft.fault(
                Rule::UnreadCall,
                format!("it is a {kind}, which the client may have to run"),
            );
        }
        if let Some(id) = &draft.id {
            self.ids.insert(id.clone(), out.drafts.len());
        }
        Some(out.open_call(index, draft))
    }

    /// Keeps an item for the history. If it is a call, `slot` is that of its draft.
    fn keep(&mut self, item: Field, slot: Option<usize>, out: &mut Assembler) {
        self.kept_items += 1;
        if let Some(slot) = slot {
            let envelope = &mut out.drafts[slot].envelope;
            envelope.fields = if envelope.is_foreign {
                Members::with_nulls(item, &[])
            } else {
                Members::of(item, &["arguments", "parsed_arguments"])
            };
            envelope.place = Some(out.turn.parts.len());
            return;
        }
        let is_answer = item.get("type").str() == "message" && !is_commentary(item);
        out.turn.keep(Members::of(item, &[]), is_answer.then_some(self.kept_text_len));
        if is_answer {
            for part in item.get("content").items() {
                self.kept_text_len += part.get("text").str().len();
            }
        }
    }

    /// Takes a whole item. If it is a call, returns the slot of its draft.
    fn end_item(&mut self, item: Field, index: Option<u64>, out: &mut Assembler) -> Option<usize> {
        if item.get("type").str() == "message" {
            self.end_message(item, index, out);
            return None;
        }
        let slot = self.slot_of(item, index, out).or_else(|| self.add_call(item, index, out))?;
        let draft = &mut out.drafts[slot];
        let name = item.get("name").str();
        // A call that started with no name has had its type for one.
        if draft.name == "function_call" {
            draft.name = name.to_string();
        } else if !name.is_empty() && name != draft.name {
            draft.fault(Rule::AmbiguousCall, NAME_CHANGES);
        }
        draft.state(item.get("arguments"));
        draft.is_open = false;
        if item.get("status").label().is_some_and(|status| status != "completed") {
            draft.fault(Rule::UnclosedCall, "the provider marks the call as unfinished");
        }
        Some(slot)
    }

    fn end_message(&mut self, item: Field, index: Option<u64>, out: &mut Assembler) {
        let is_new = self.with_text.insert(index) && !is_commentary(item);
        for part in item.get("content").items() {
            if is_new && part.get("type").str() == "output_text" {
                out.text.push(part.get("text"));
            }
            if out.refusal.as_str().is_empty() {
                out.refusal.push(part.get("refusal"));
            }
        }
    }

    /// The draft that `item` already has: that under its index, unless their ids differ.
    fn slot_of(&self, item: Field, index: Option<u64>, out: &Assembler) -> Option<usize> {
        let id = item.get("call_id").label();
        if let Some(slot) = out.slot(index) {
            let own_id = &out.drafts[slot].id;
            if id.is_none() || own_id.is_none() || *own_id == id {
                return Some(slot);
            }
        }
        self.ids.get(&id?).copied()
    }

    /// Takes the whole response, with which a stream ends too.
    fn end(&mut self, response: Field, out: &mut Assembler) {
        self.read_output(response.get("output"), out);
        let usage = response.get("usage");
        out.usage.count_read(usage.get("input_tokens"));
        out.usage.count_written(usage.get("output_tokens"));
        out.usage.count_reasoning(usage.get("output_tokens_details").get("reasoning_tokens"));
        out.stop(response.get("status"), &REASONS);
        let reason = response.get("incomplete_details").get("reason");
        if reason.str() == "content_filter" {
            out.stop(reason, &REASONS);
        } else {
            out.explain(reason);
        }
        if response.get("error").exists() {
            out.fail_with(response.get("error"));
        }
    }

    fn read_output(&mut self, output: Field, out: &mut Assembler) {
        // The final list may leave items out, so its positions say nothing about streamed text.
        let has_text = !self.with_text.is_empty();
        let is_streamed = out.progress != Progress::Over;
        let streamed_calls = out.drafts.len();
        let lists_all = output.items().count() >= self.kept_items;
        if lists_all {
            self.kept_items = 0;
            self.kept_text_len = 0;
            out.turn = Turn::default();
        }
        for (index, item) in (0..).zip(output.items()) {
            if has_text {
                self.with_text.insert(Some(index));
            }
            if !is_streamed {
                self.ids.clear();
            }
            let slot = self.end_item(item, Some(index), out);
            if lists_all {
                self.keep(item, slot, out);
            }
        }
        // A call that is new here may be a streamed one under another id, and must not run twice.
        if streamed_calls > 0 {
            for draft in &mut out.drafts[streamed_calls..] {
                draft.fault(Rule::AmbiguousCall, "only the last event of the stream has this call");
            }
        }
    }
}

pub fn is_commentary(item: Field) -> bool {
    item.get("type").str() == "message" && item.get("phase").str() == "commentary"
}

/// Whether an item may be a call for the client to run.
pub fn is_for_client(item: Field) -> bool {
    let kind = item.get("type").str();
    let execution = item.get("execution").str();
    let is_hosted = execution == "server"
        || item.get("environment").get("type").str().starts_with("container")
        || is_among(kind.as_bytes(), HOSTED_CALLS) && execution != "client";
    let is_call = kind.ends_with("_call") || kind.ends_with("_request") || execution == "client";
    is_call && !is_hosted
}
