//! Writes a response of Ollama's `/api/chat` out again, for the proxy.

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::provider::Provider;
use crate::relay::outbox::{Framing, Outbox, is_fit_to_copy};
use crate::relay::protocol::{Decisions, OpenBlocks, Protocol, Rewriter};
use crate::relay::text::{HeldText, whole_texts};
use crate::relay::verdict::{Decision, Finish, Outgoing};

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::Ollama,
    framing: Framing::Lines,
    blank: r#"{"model":"","message":{"role":"assistant","content":""},"done":true,"done_reason":"stop"}"#,
    rewriter: |asked| {
        Box::new(Lines { text: HeldText::new(&asked.hold()), head: Members::default(), last: None })
    },
    rewrite_unstreamed,
    error: |fault| object("error", &fault.message()),
};

const CALLS: &str = "tool_calls";
/// The reader takes text and calls from the top of an event too.
const REWRITTEN: [&str; 3] = ["message", "response", CALLS];

struct Lines {
    text: HeldText,
    /// What every line repeats.
    head: Members,
    /// The line that says `done`, without its message.
    last: Option<Members>,
}

impl Lines {
    /// A line that carries `message`, and is not the last.
    fn line(&self, message: &Members) -> Members {
        self.head.clone().with("message", &message.to_json()).with("done", "false")
    }
}

impl Rewriter for Lines {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let sent = event.field;
        let message = sent.get("message");
        let content = content(sent);
        let is_done = sent.get("done").is_true();
        let has_calls = sent.get(CALLS).exists() || message.get(CALLS).exists();
        out.has_withheld |= has_calls;
        self.text.push(content);
        let text = self.text.take_released();
        let says_more = says_more_than_text(message);
        out.has_spoken |= says_more || !text.trim().is_empty();
        if self.head.is_empty() {
            self.head = Members::of(sent, &[]).only(&["model", "created_at"]);
        }
        if is_fit_to_copy(event) && !has_calls && !is_done && text == content.str() {
            return out.json(sent.raw());
        }
        let said = Members::with_nulls(message, &[CALLS]).with_text("content", &*text);
        let rest = Members::with_nulls(sent, &REWRITTEN);
        let has_news = says_more || !text.is_empty();
        if is_done {
            // The last line waits for the verdict, so what it says goes out in a line of its own.
            if has_news {
                out.data(&self.line(&said));
            }
            self.last = Some(rest);
        } else if has_news || sent.get("logprobs").exists() {
            out.data(&rest.with("message", &said.to_json()));
        }
    }

    fn release(&mut self, decisions: &Decisions, _: OpenBlocks, out: &mut Outbox) {
        let Some(decision) = decisions.get(&0) else { return };
        self.text.settle(&decision.change);
        let text = self.text.take_released();
        if !text.is_empty() || !decision.calls.is_empty() {
            out.data(&self.line(&with_calls(saying(&text), decision)));
        }
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let reason = decisions.get(&0).and_then(reason);
        // A reason of the proxy's own needs a last line, even if the upstream sent none.
        if reason.is_some() {
            self.last.get_or_insert_with(|| self.head.clone().with("done", "true"));
        }
        if let Some(last) = self.last.take() {
            out.data(&last.with("message", &saying("").to_json()).with_text("done_reason", reason));
        }
    }

    /// Ollama's clients read every line as JSON, even an empty one.
    fn keep_alive(&mut self, out: &mut Outbox) {
        let line = self.line(&saying("")).over(object("model", ""));
        out.signs_of_life.extend(line.to_json().bytes().chain([b'\n']));
    }

    fn fail(&mut self, error: Members, out: &mut Outbox) {
        out.data(&error.only(&["error"]));
    }
}

fn rewrite_unstreamed(sent: Field, decisions: &Decisions) -> Members {
    let response = Members::with_nulls(sent, &REWRITTEN);
    let Some(decision) = decisions.get(&0) else { return response };
    let text = String::from_iter(whole_texts([content(sent)].into_iter(), &decision.change));
    let message = Members::with_nulls(sent.get("message"), &[CALLS]).with_text("content", &*text);
    let response = response.with("message", &with_calls(message, decision).to_json());
    response.with_text("done_reason", reason(decision))
}

fn content(event: Field) -> Field {
    event.get("message").get("content").or(event.get("response"))
}

/// Whether a message has reasoning, images or the like. A value as short as `""` or `[]` is nothing.
fn says_more_than_text(message: Field) -> bool {
    let is_usual = |key: Field| ["role", "content", CALLS].iter().any(|usual| key.is_key(usual));
    message.members().any(|(key, value)| !is_usual(key) && value.raw().len() > "[]".len())
}

fn saying(text: &str) -> Members {
    object("role", "assistant").with_text("content", text)
}

fn with_calls(message: Members, decision: &Decision) -> Members {
    let entry = |call: &Outgoing| {
        let function = call.envelope.inner.clone().with_text("name", &*call.name);
        let function = function.with_only("arguments", &call.arguments).to_json();
        call.envelope.fields.clone().with_text("id", call.given_id()).with("function", &function)
    };
    if decision.calls.is_empty() {
        return message;
    }
    message.with_list(CALLS, decision.calls.iter().map(entry))
}

fn reason(decision: &Decision) -> Option<&'static str> {
    match decision.finish {
        Finish::AsSent => None,
        Finish::Calls => Some("stop"),
        Finish::Cut => Some("length"),
    }
}
