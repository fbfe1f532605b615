//! OpenAI Responses.

mod write;

pub(super) use write::WRITER;

use std::collections::{HashMap, HashSet};

use super::Reader;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons};
use crate::calls::field::Field;
use crate::calls::members::Members;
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
    told: HashSet<Option<u64>>,
    /// The items whose text is only a remark on the way to the answer.
    commentary: HashSet<Option<u64>>,
    /// The draft with each `call_id`.
    ids: HashMap<String, usize>,
    /// How many items have been kept for the history, and how much text they hold.
    kept: (usize, usize),
}

impl Reader for Responses {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let index = event.get("output_index").index();
        match event.get("type").str().trim_start_matches("response.") {
            "created" => out.begin(Progress::Started),
            "output_text.delta" => {
                self.told.insert(index);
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
                _ = self.commentary.insert(index)
            }
            "output_item.added" => self.add_call(event.get("item"), index, out),
            "output_item.done" => {
                let call = self.end_item(event.get("item"), index, out);
                self.keep(event.get("item"), call, out);
            }
            "completed" | "incomplete" | "failed" => {
                self.end(event.get("response"), out);
                out.progress = Progress::Over;
            }
            "" => {
                out.begin(Progress::Over);
                self.end(event, out);
            }
            _ => {}
        }
    }
}

impl Responses {
    fn add_call(&mut self, item: Field, index: Option<u64>, out: &mut Assembler) {
        let kind = item.get("type").str();
        let is_other = is_among(kind.as_bytes(), OTHER_CALLS) || kind == "tool_search_call";
        if !is_for_client(item) {
            return;
        }
        let mut draft = Draft::new(
            item.get("call_id").or(item.get("id")),
            item.get("name").or(item.get("type")),
        );
        (draft.namespace, draft.is_open) = (item.get("namespace").label(), true);
        draft.envelope.is_foreign = kind != "function_call";
        if is_other {
            draft.fault(
                Rule::MalformedCall,
                format!("it is a {kind}, not a function call with JSON arguments"),
            );
        }
        if !is_other && kind != "function_call" {
            draft.fault(
                Rule::UnreadCall,
                format!("it is a {}, which the client may have to run", clip(&kind, 60)),
            );
        }
        self.ids.extend(draft.id.clone().map(|id| (id, out.drafts.len())));
        out.open(index, Some(draft));
    }

    fn keep(&mut self, item: Field, call: Option<usize>, out: &mut Assembler) {
        let (count, text_len) = &mut self.kept;
        *count += 1;
        if let Some(call) = call {
            let envelope = &mut out.drafts[call].envelope;
            let fields = match envelope.is_foreign {
                true => Members::with_nulls(item, &[]),
                false => Members::of(item, &["arguments", "parsed_arguments"]),
            };
            (envelope.fields, envelope.place) = (fields, Some(out.turn.parts.len()));
            return;
        }
        let is_answer = item.get("type").str() == "message" && !is_commentary(item);
        out.turn.keep(Members::of(item, &[]), is_answer.then_some(*text_len));
        if is_answer {
            *text_len +=
                item.get("content").items().map(|part| part.get("text").str().len()).sum::<usize>();
        }
    }

    /// Returns which draft it is, if it is a call.
    fn end_item(&mut self, item: Field, index: Option<u64>, out: &mut Assembler) -> Option<usize> {
        if item.get("type").str() == "message" {
            let is_new = self.told.insert(index) && !is_commentary(item);
            for part in item.get("content").items() {
                if is_new && part.get("type").str() == "output_text" {
                    out.text.push(part.get("text"));
                }
                if out.refusal.as_str().is_empty() {
                    out.refusal.push(part.get("refusal"));
                }
            }
            return None;
        }
        let (id, count) = (item.get("call_id").label(), out.drafts.len());
        let is_it = |&slot: &usize| {
            id.is_none() || out.drafts[slot].id.is_none() || out.drafts[slot].id == id
        };
        let known = out.slot(index).filter(is_it).or_else(|| self.ids.get(id.as_ref()?).copied());
        if known.is_none() {
            self.add_call(item, index, out);
        }
        let slot = known.unwrap_or(count);
        let draft = out.drafts.get_mut(slot)?;
        let name = item.get("name").str();
        if draft.name == "function_call" {
            draft.name = name.to_string();
        } else if !name.is_empty() && name != draft.name {
            draft.fault(Rule::AmbiguousCall, "the call's name changes as it arrives");
        }
        draft.state(item.get("arguments"));
        draft.is_open = false;
        if item.get("status").label().is_some_and(|status| status != "completed") {
            draft.fault(Rule::UnclosedCall, "the provider marks the call as unfinished");
        }
        Some(slot)
    }

    fn end(&mut self, response: Field, out: &mut Assembler) {
        // The final list may leave items out, so its positions say nothing about streamed text.
        let has_text = !self.told.is_empty();
        let (is_streamed, streamed_calls) = (out.progress != Progress::Over, out.drafts.len());
        let lists_all = response.get("output").items().count() >= self.kept.0;
        if lists_all {
            (self.kept, out.turn) = Default::default();
        }
        for (index, item) in (0..).zip(response.get("output").items()) {
            if has_text {
                self.told.insert(Some(index));
            }
            if !is_streamed {
                self.ids.clear();
            }
            let call = self.end_item(item, Some(index), out);
            if lists_all {
                self.keep(item, call, out);
            }
        }
        // One of them may be a streamed call under another id, and must not run twice.
        for draft in out.drafts.iter_mut().skip(streamed_calls).filter(|_| streamed_calls > 0) {
            draft.fault(Rule::AmbiguousCall, "only the last event of the stream has this call");
        }
        let usage = response.get("usage");
        out.usage.count_read(usage.get("input_tokens"));
        out.usage.count(usage.get("output_tokens"));
        out.usage.count_reasoning(usage.get("output_tokens_details").get("reasoning_tokens"));
        out.stop(response.get("status"), &REASONS);
        let reason = response.get("incomplete_details").get("reason");
        match &*reason.str() {
            "content_filter" => out.stop(reason, &REASONS),
            _ => out.explain(reason),
        }
        if response.get("error").exists() {
            out.fail_with(response.get("error"));
        }
    }
}

pub fn is_commentary(item: Field) -> bool {
    item.get("type").str() == "message" && item.get("phase").str() == "commentary"
}

/// Whether an item may be a call for the client to run.
pub fn is_for_client(item: Field) -> bool {
    let (kind, execution) = (item.get("type").str(), item.get("execution").str());
    let is_hosted = execution == "server"
        || item.get("environment").get("type").str().starts_with("container")
        || is_among(kind.as_bytes(), HOSTED_CALLS) && execution != "client";
    !is_hosted && (kind.ends_with("_call") || kind.ends_with("_request") || execution == "client")
}
