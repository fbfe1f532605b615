//! OpenAI Chat Completions, and the ways in which compatible servers deviate from it.

mod join;
mod write;

pub use join::ListedAt;
pub(super) use write::WRITER;

use std::collections::{HashMap, HashSet};

use super::Reader;
use crate::calls::End;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons, SEVERAL_RESPONSES};
use crate::calls::field::Field;
use crate::calls::members::Members;
use join::Twins;

pub const REASONS: Reasons = Reasons {
    complete: "stop tool_calls function_call eos eos_token stop_sequence end_turn tool_use",
    cut_off: "length model_length abort repetition max_tokens max_output_tokens",
    refused: "content_filter refusal safety recitation prohibited_content",
    error: "error network_error insufficient_system_resource malformed_function_call unexpected_tool_call",
};

/// The members that are not kept for the history: the writer makes them anew, or only a response or
/// an SDK's helper has them.
const REWRITTEN_IN_MESSAGE: &[&str] =
    &["role", "content", "tool_calls", "function_call", "index", "parsed", "annotations", "audio"];
const REWRITTEN_IN_CALL: &[&str] =
    &["index", "id", "type", "function", "custom", "name", "arguments"];

/// The types of a part of the content that is a call.
pub const CALL_PARTS: [&str; 3] = ["tool_use", "tool_call", "function_call"];

#[derive(Default)]
pub struct Chat {
    /// The latest draft with each id.
    ids: HashMap<String, usize>,
    twins: Vec<Twins>,
}

/// How a message, or a part of one, has come.
#[derive(Clone, Copy, PartialEq)]
enum Sent {
    Whole,
    AsDelta,
}

impl Reader for Chat {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let usage = event.get("usage");
        out.usage.count_read(usage.get("prompt_tokens"));
        out.usage.count_written(usage.get("completion_tokens"));
        out.usage.count_reasoning(usage.get("completion_tokens_details").get("reasoning_tokens"));
        let is_it = |choice: &Field| choice.get("index").index().unwrap_or(0) == out.choice;
        if let Some(choice) = event.get("choices").items().find(is_it) {
            self.read_choice(choice, out);
        }
    }

    fn finish(&mut self, out: &mut Assembler) {
        for twins in &self.twins {
            twins.fault_if_ambiguous(&mut out.drafts);
        }
    }
}

impl Chat {
    fn read_choice(&mut self, choice: Field, out: &mut Assembler) {
        let delta = choice.get("delta");
        let sent = if delta.exists() { Sent::AsDelta } else { Sent::Whole };
        let message = delta.or(choice.get("message"));
        // Mistral lists each step when it runs tools itself, and those calls have their answers.
        let steps = choice.get("messages");
        let answered: HashSet<_> =
            steps.items().filter_map(|step| step.get("tool_call_id").label()).collect();
        if !message.get("content").exists() {
            out.text.push(choice.get("text"));
        }
        if message.exists() {
            self.read_message(message, sent, &answered, out);
        } else {
            for step in steps.items().filter(|step| step.get("role").str() != "tool") {
                self.read_message(step, sent, &answered, out);
            }
        }
        read_ending(choice, out);
        if sent == Sent::Whole && message.or(steps).exists() {
            out.begin(Progress::Over);
        }
    }

    /// The calls whose ids are among the `answered` are not the client's to run.
    fn read_message(
        &mut self,
        message: Field,
        sent: Sent,
        answered: &HashSet<String>,
        out: &mut Assembler,
    ) {
        let calls = message.get("tool_calls");
        let is_late = sent == Sent::AsDelta && out.progress == Progress::Over;
        if is_late && calls.items().next().is_some() {
            out.fail(SEVERAL_RESPONSES);
        }
        out.turn.fields.extend(message, REWRITTEN_IN_MESSAGE);
        if message.get("audio").get("id").exists() {
            out.turn.fields.set("audio", message.get("audio").raw());
        }
        read_content(message.get("content"), out);
        out.refusal.push(message.get("refusal"));

        let is_answered = |entry: Field| {
            !answered.is_empty() && entry.get("id").label().is_some_and(|id| answered.contains(&id))
        };
        let listed = calls.items().filter(|&entry| !is_answered(entry)).map(Entry::listed);
        let legacy = Entry::legacy(message.get("function_call"));
        let is_legacy = legacy.is_some() && !calls.exists();
        for (position, entry) in listed.chain(legacy).enumerate() {
            let Entry { call, function } = entry;
            let new = Draft::new(call.get("id"), function.get("name"));
            let slot = match sent {
                Sent::Whole => out.open_call(None, new),
                Sent::AsDelta => {
                    self.join(new, ListedAt { index: call.get("index").index(), position }, out)
                }
            };
            if function.get("arguments").has_contents() || function.get("name").label().is_some() {
                out.forget_normal_end();
            }
            entry.add_to(&mut out.drafts[slot]);
            out.drafts[slot].envelope.is_legacy = is_legacy;
        }
    }
}

/// A call, or a piece of one, in a message.
#[derive(Clone, Copy)]
struct Entry<'t> {
    call: Field<'t>,
    /// What holds the name and the arguments.
    function: Field<'t>,
}

impl<'t> Entry<'t> {
    fn listed(call: Field<'t>) -> Self {
        Self { call, function: call.get("function").or(call.get("custom")) }
    }

    /// The old `function_call` holds its name and its arguments itself.
    fn legacy(call: Field<'t>) -> Option<Self> {
        call.exists().then_some(Self { call, function: call })
    }

    fn add_to(self, draft: &mut Draft) {
        let Self { call, function } = self;
        draft.arguments.push(function.get("arguments"));
        draft.envelope.fields.update(call, REWRITTEN_IN_CALL);
        draft.envelope.inner.update(function, &["name", "arguments", "input"]);
        if function.get("input").is_string() {
            draft.envelope.inner.append("input", function.get("input").raw());
        }
        if call.get("custom").exists() {
            draft.mark_foreign("\"custom\"");
        } else if call.get("type").label().is_some_and(|kind| kind != "function") {
            draft.mark_foreign("null");
        }
    }
}

fn read_content(content: Field, out: &mut Assembler) {
    out.text.push(content);
    for part in content.items() {
        match &*part.get("type").str() {
            "text" => out.text.push(part.get("text")),
            "refusal" => out.refusal.push(part.get("refusal")),
            kind if CALL_PARTS.contains(&kind) => {
                out.drafts.push(Draft::unread("a part of the content is a call, in no known form"))
            }
            _ => out.turn.keep(Members::of(part, &[]), None),
        }
    }
}

fn read_ending(choice: Field, out: &mut Assembler) {
    out.stop(choice.get("finish_reason"), &REASONS);
    let native = choice.get("native_finish_reason");
    if REASONS.find(&native.str()).is_some_and(|end| end != End::Complete) {
        out.stop(native, &REASONS);
    }
    let native = native.or(choice.get("provider_specific_fields").get("native_finish_reason"));
    super::heed_native_reason(&native.str(), out);
    if choice.get("error").exists() {
        out.fail_with(choice.get("error"));
    }
}
