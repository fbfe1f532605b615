//! Tools and history for Ollama's own API.

use super::schema;
use crate::calls::history::{Answered, Transcript};
use crate::calls::members::{Members, object};
use crate::calls::providers::Writer;
use crate::calls::spec::Function;

pub(in crate::calls::providers) const WRITER: Writer = Writer { tools, messages };

fn tools(functions: &[Function]) -> Vec<Members> {
    let function = |tool: &Function| {
        tool.described(&[], |_| true).with("parameters", &schema::flattened(&tool.schema))
    };
    functions
        .iter()
        .map(|tool| function(tool).under("function").with_text("type", "function"))
        .collect()
}

fn messages(turn: &Transcript) -> Vec<Members> {
    let call = |call: &Answered| {
        let function = object("name", call.name_in_history()).with("arguments", call.arguments);
        function.under("function").with_text("id", call.given_id())
    };
    let result = |call: &Answered| {
        let message = object("role", "tool").with_text("tool_name", call.name_in_history());
        message.with_text("tool_call_id", call.given_id()).with_text("content", &*call.result)
    };
    let mut assistant =
        turn.fields.clone().with_text("role", "assistant").with_text("content", &*turn.text());
    if turn.has_calls() {
        assistant = assistant.with_list("tool_calls", turn.calls().map(call));
    }
    [assistant].into_iter().chain(turn.calls().map(result)).chain(turn.note_as_message()).collect()
}
