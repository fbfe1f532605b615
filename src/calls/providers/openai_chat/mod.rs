//! OpenAI Chat Completions, and the ways in which compatible servers deviate from it.

mod write;

pub(super) use write::WRITER;

use std::collections::{HashMap, HashSet};

use super::Reader;
use crate::calls::End;
use crate::calls::assembler::{Assembler, Draft, Progress, Reasons, SEVERAL};
use crate::calls::field::Field;
use crate::calls::members::Members;
use crate::rule::Rule;

pub const REASONS: Reasons = Reasons {
    complete: "stop tool_calls function_call eos eos_token stop_sequence end_turn tool_use",
    cut_off: "length model_length abort repetition max_tokens max_output_tokens",
    refused: "content_filter refusal safety recitation prohibited_content",
    error: "error network_error insufficient_system_resource malformed_function_call unexpected_tool_call",
};

/// With those that only a response or an SDK's helper has.
const REWRITTEN_IN_MESSAGE: &[&str] =
    &["role", "content", "tool_calls", "function_call", "index", "parsed", "annotations", "audio"];
const REWRITTEN_IN_CALL: &[&str] =
    &["index", "id", "type", "function", "custom", "name", "arguments"];

pub const CALL_PARTS: [&str; 3] = ["tool_use", "tool_call", "function_call"];

#[derive(Default)]
pub struct Chat {
    /// The latest draft with each id.
    ids: HashMap<String, usize>,
    twins: Vec<Twins>,
}

/// Two drafts with the same id and name.
struct Twins {
    later: usize,
    earlier: usize,
    /// The later one has an index of its own.
    are_apart: bool,
}

impl Reader for Chat {
    fn read(&mut self, event: Field, out: &mut Assembler) {
        let usage = event.get("usage");
        out.usage.count_read(usage.get("prompt_tokens"));
        out.usage.count(usage.get("completion_tokens"));
        out.usage.count_reasoning(usage.get("completion_tokens_details").get("reasoning_tokens"));
        let is_it = |choice: &Field| choice.get("index").index().unwrap_or(0) == out.choice;
        let Some(choice) = event.get("choices").items().find(is_it) else { return };
        let (delta, message) = (choice.get("delta"), choice.get("message"));
        let messages = choice.get("messages");
        // Mistral lists each step when it runs tools itself, and those calls have their answers.
        let answered: HashSet<_> =
            messages.items().filter_map(|step| step.get("tool_call_id").label()).collect();
        let steps = messages
            .items()
            .filter(|step| !delta.or(message).exists() && step.get("role").str() != "tool");
        if !delta.or(message).get("content").exists() {
            out.text.push(choice.get("text"));
        }
        for part in steps.chain([delta.or(message)]) {
            self.read_message(part, delta.exists(), &answered, out);
        }

        out.stop(choice.get("finish_reason"), &REASONS);
        let native = choice.get("native_finish_reason");
        if REASONS.find(&native.str()).is_some_and(|end| end != End::Complete) {
            out.stop(native, &REASONS);
        }
        let native =
            native.or(choice.get("provider_specific_fields").get("native_finish_reason")).str();
        super::heed_native_reason(&native, out);
        if choice.get("error").exists() {
            out.fail_with(choice.get("error"));
        }
        if message.or(messages).exists() && !delta.exists() {
            out.begin(Progress::Over);
        }
    }

    fn finish(&mut self, out: &mut Assembler) {
        for &Twins { later, earlier, are_apart } in &self.twins {
            let (one, other) = (&out.drafts[later], &out.drafts[earlier]);
            // One with no arguments may be only the start of the other.
            let is_bare = |draft: &Draft| ["", "{}"].contains(&draft.arguments.text().0.trim());
            if !one.is_same_as(other) && (!are_apart || is_bare(one) || is_bare(other)) {
                out.drafts[later]
                    .fault(Rule::AmbiguousCall, "two calls to this tool have the same id");
            }
        }
    }
}

impl Chat {
    fn read_message(
        &mut self,
        part: Field,
        is_streamed: bool,
        answered: &HashSet<String>,
        out: &mut Assembler,
    ) {
        if is_streamed
            && out.progress == Progress::Over
            && part.get("tool_calls").items().count() > 0
        {
            out.fail(SEVERAL);
        }
        out.turn.fields.extend(part, REWRITTEN_IN_MESSAGE);
        if part.get("audio").get("id").exists() {
            out.turn.fields.set("audio", part.get("audio").raw());
        }
        read_content(part.get("content"), out);
        out.refusal.push(part.get("refusal"));
        let legacy = Some(part.get("function_call")).filter(|call| call.exists());
        let entries = part.get("tool_calls").items();
        let entries = entries.filter(|entry| {
            answered.is_empty() || entry.get("id").label().is_none_or(|id| !answered.contains(&id))
        });
        let entries = entries.map(|entry| (entry, entry.get("function").or(entry.get("custom"))));
        for (position, (entry, function)) in
            entries.chain(legacy.map(|call| (call, call))).enumerate()
        {
            let new = Draft::new(entry.get("id"), function.get("name"));
            let slot = match is_streamed {
                true => self.join(new, entry.get("index").index(), position, out),
                false => start(new, None, out),
            };
            // What comes after a normal end needs an end of its own.
            if function.get("arguments").raw().len() > 2 || function.get("name").label().is_some() {
                out.signal.take_if(|(end, _)| *end == End::Complete);
            }
            let draft = &mut out.drafts[slot];
            draft.arguments.push(function.get("arguments"));
            draft.envelope.fields.update(entry, REWRITTEN_IN_CALL);
            draft.envelope.inner.update(function, &["name", "arguments", "input"]);
            if function.get("input").is_string() {
                draft.envelope.inner.append("input", function.get("input").raw());
            }
            draft.envelope.is_legacy = legacy.is_some() && !part.get("tool_calls").exists();
            if entry.get("custom").exists()
                || entry.get("type").label().is_some_and(|kind| kind != "function")
            {
                draft.mark_foreign(if entry.get("custom").exists() {
                    "\"custom\""
                } else {
                    "null"
                });
            }
        }
    }

    /// The draft that a streamed entry belongs to. A call starts on a new index, or on a new id
    /// that comes with a name.
    pub fn join(
        &mut self,
        new: Draft,
        index: Option<u64>,
        position: usize,
        out: &mut Assembler,
    ) -> usize {
        let same_id = new.id.as_ref().and_then(|id| self.ids.get(id)).copied();
        let current = match index {
            Some(_) => out.slot(index).or(same_id.filter(|_| new.name.is_empty())),
            None => same_id.or(out.drafts.len().checked_sub(1)),
        };
        let Some(slot) = current else { return self.start(new, index, out) };
        let draft = &mut out.drafts[slot];
        let has_other_id = new.id.is_some() && draft.id.is_some() && new.id != draft.id;
        let is_named_again = !new.name.is_empty() && !draft.name.is_empty();
        let has_other_name = is_named_again && new.name != draft.name;
        let is_listed_apart =
            is_named_again && position > 0 && (index.is_none() || draft.arguments.seem_whole());
        if is_named_again && has_other_id
            || is_listed_apart
            || has_other_name && draft.arguments.seem_whole()
        {
            if !has_other_name && !is_listed_apart && draft.arguments.is_empty() {
                draft.fault(
                    Rule::AmbiguousCall,
                    "this may be a call with no arguments, or the start of the next",
                );
            }
            return self.start(new, index, out);
        }
        if has_other_name && draft.arguments.is_empty() {
            draft.name += &new.name;
            draft.last_piece_of_name = Some(new.name);
        } else if has_other_name {
            draft.fault(Rule::AmbiguousCall, "the call's name changes as it arrives");
        } else if draft.name.is_empty() {
            draft.name = new.name;
        }
        if let (None, Some(id)) = (&draft.id, new.id) {
            draft.id = Some(id.clone());
            self.ids.insert(id, slot);
        }
        out.point(index, slot);
        slot
    }

    fn start(&mut self, draft: Draft, index: Option<u64>, out: &mut Assembler) -> usize {
        let slot = out.drafts.len();
        let earlier = draft.id.clone().and_then(|id| self.ids.insert(id, slot));
        let twin = earlier.filter(|&earlier| out.drafts[earlier].name == draft.name);
        let are_apart = index.is_some() && out.slot(index).is_none();
        self.twins.extend(twin.map(|earlier| Twins { later: slot, earlier, are_apart }));
        start(draft, index, out)
    }
}

fn start(draft: Draft, index: Option<u64>, out: &mut Assembler) -> usize {
    out.open(index, Some(draft));
    out.drafts.len() - 1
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
