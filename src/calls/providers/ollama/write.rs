//! Tools and history for Ollama's own API.

use crate::calls::history::{Answered, Transcript};
use crate::calls::members::{Members, object};
use crate::calls::providers::Writer;
use crate::calls::spec::Function;
use crate::provider::Provider;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    (Provider::OpenAiChat.writer().tools)(functions)
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let call = |call: &Answered| {
        let function = object("name", &call.call.name).with("arguments", call.arguments);
        function.under("function").with_text("id", call.given_id())
    };
    let result = |call: &Answered| {
        let message = object("role", "tool").with_text("tool_name", &*call.call.name);
        message.with_text("tool_call_id", call.given_id()).with_text("content", &*call.result)
    };
    let mut assistant =
        turn.fields.clone().with_text("role", "assistant").with_text("content", &*turn.text());
    if turn.calls().next().is_some() {
        assistant = assistant.with_list("tool_calls", turn.calls().map(call));
    }
    let note = turn.note.as_deref().map(|note| object("role", "user").with_text("content", note));
    [assistant].into_iter().chain(turn.calls().map(result)).chain(note).collect()
}
