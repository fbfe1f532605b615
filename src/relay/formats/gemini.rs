//! Writes a response of Gemini or Vertex out again, for the proxy.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ops::Range;

use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::calls::providers::gemini::NO_SIGNATURE;
use crate::provider::Provider;
use crate::relay::outbox::{Framing, Outbox, on_one_line};
use crate::relay::protocol::{Decisions, Fault, OpenBlocks, Protocol, Rewriter};
use crate::relay::text::{HeldText, Hold};
use crate::relay::verdict::{Decision, Finish, Outgoing};

pub const PROTOCOL: Protocol = Protocol {
    provider: Provider::Gemini,
    framing: Framing::Events,
    blank: r#"{"candidates":[{"content":{"role":"model","parts":[]},"finishReason":"STOP"}]}"#,
    rewriter: |asked| Box::new(Chunks::new(asked.hold())),
    rewrite_unstreamed,
    error,
};

const CALL: &str = "functionCall";
const SIGNATURE: &str = "thoughtSignature";

struct Chunks {
    hold: Hold,
    candidates: BTreeMap<u64, Candidate>,
    /// What the chunks that were not sent had beside their candidates, such as the usage.
    unsent: Option<Members>,
}

struct Candidate {
    text: HeldText,
    /// All that follows something held waits behind it, so the order stays.
    parts: VecDeque<Part>,
    /// What it had beside its content in the chunks that were not sent, such as its reason.
    unsent: Option<Members>,
    /// What its content has beside the parts.
    content: Option<Members>,
}

enum Part {
    /// `fields` are all that it has beside its text.
    Text {
        fields: Members,
        span: Range<usize>,
    },
    /// The place of a call, which waits for the verdict.
    Call,
    Other(Members),
}

/// What one chunk says of a candidate, beside its content.
struct Mention {
    index: u64,
    fields: Members,
}

impl Candidate {
    fn add(&mut self, content: Field, out: &mut Outbox) {
        if content.exists() {
            self.content = Some(Members::with_nulls(content, &["parts"]));
        }
        for part in content.get("parts").items() {
            self.add_part(part, out);
        }
    }

    fn add_part(&mut self, part: Field, out: &mut Outbox) {
        let text = part.get("text");
        let call = part.get(CALL);
        out.has_withheld |= call.exists();
        let fields = Members::with_nulls(part, &[CALL]);
        let is_text_or_call = text.exists() || call.exists();
        if part.get("thought").is_true() || !is_text_or_call {
            return self.parts.push_back(Part::Other(fields));
        }
        if text.exists() {
            // The call keeps the signature of a part that has both.
            let fields = if call.exists() { Members::default() } else { fields.without("text") };
            self.add_text(fields, text);
        }
        // A call whose arguments are streamed has its name only in its first part.
        let continues_call =
            matches!(self.parts.back(), Some(Part::Call)) && !call.get("name").exists();
        if call.exists() && !continues_call {
            self.parts.push_back(Part::Call);
        }
    }

    fn add_text(&mut self, fields: Members, text: Field) {
        let span = self.text.push(text);
        // A signature belongs to its own part, which may not be joined with another.
        if let Some(Part::Text { fields: earlier, span: held }) = self.parts.back_mut()
            && earlier.is_empty()
            && fields.is_empty()
        {
            held.end = span.end;
        } else {
            self.parts.push_back(Part::Text { fields, span });
        }
    }

    /// The parts that may go out now. With the `decision`, that is all.
    fn ready(&mut self, decision: Option<&Decision>) -> Vec<Members> {
        if let Some(decision) = decision {
            self.text.settle(&decision.change);
        }
        let mut calls = decision.into_iter().flat_map(|decision| &decision.calls).map(call_part);
        let mut ready = Vec::new();
        while let Some(part) = self.parts.front_mut() {
            match part {
                Part::Text { fields, span } => {
                    let was_empty = Range::is_empty(span);
                    let text = self.text.take(span);
                    let rest_waits = !Range::is_empty(span);
                    if rest_waits {
                        if !text.is_empty() {
                            ready.push(object("text", &text));
                        }
                        break;
                    }
                    let is_emptied = !was_empty && text.is_empty() && fields.is_empty();
                    if !is_emptied {
                        ready.push(std::mem::take(fields).with_text("text", &*text));
                    }
                }
                Part::Call if decision.is_none() => break,
                Part::Call => ready.extend(calls.next()),
                Part::Other(fields) => ready.push(std::mem::take(fields)),
            }
            self.parts.pop_front();
        }
        ready.extend(calls);
        ready
    }

    /// The candidate as it goes out: its `fields`, and a content with these `parts`.
    fn with_parts(&self, fields: Members, parts: Vec<Members>) -> Members {
        let content = match self.content.clone() {
            None if parts.is_empty() => return fields,
            None => object("role", "model").with_list("parts", parts),
            Some(content) if parts.is_empty() => content,
            Some(content) => content.with_list("parts", parts),
        };
        fields.with("content", &content.to_json())
    }
}

impl Chunks {
    fn new(hold: Hold) -> Self {
        Self { hold, candidates: BTreeMap::new(), unsent: None }
    }

    /// Takes the candidates of `event`. Like the reader, it takes only the first with each index.
    fn add(&mut self, event: Field, out: &mut Outbox) -> Vec<Mention> {
        let mut seen = HashSet::new();
        let mut added = Vec::new();
        for sent in event.get("candidates").items() {
            let index = sent.get("index").index().unwrap_or(0);
            if !seen.insert(index) {
                out.has_withheld = true;
                continue;
            }
            self.candidate(index).add(sent.get("content"), out);
            added.push(Mention { index, fields: Members::with_nulls(sent, &["content"]) });
        }
        added
    }

    fn candidate(&mut self, index: u64) -> &mut Candidate {
        self.candidates.entry(index).or_insert_with(|| Candidate {
            text: HeldText::new(&self.hold),
            parts: VecDeque::new(),
            unsent: None,
            content: None,
        })
    }

    /// Keeps what a chunk says beside its parts, to go out in the last chunk.
    fn keep(&mut self, head: Members, added: Vec<Mention>) {
        self.unsent = Some(head.over(self.unsent.take().unwrap_or_default()));
        for Mention { index, fields } in added {
            let unsent = &mut self.candidate(index).unsent;
            *unsent = Some(fields.over(unsent.take().unwrap_or_default()));
        }
    }

    /// All that has waited, unless that is nothing.
    fn last_chunk(&mut self, decisions: &Decisions) -> Option<Members> {
        let mut last = Vec::new();
        for (&index, decision) in decisions {
            let candidate = self.candidate(index);
            let parts = candidate.ready(Some(decision));
            let reason = reason(decision);
            if parts.is_empty() && reason.is_none() && candidate.unsent.is_none() {
                continue;
            }
            let own = || Members::default().with_number("index", index as usize);
            let mut fields = candidate.unsent.take().unwrap_or_else(own);
            if reason.is_some() {
                fields = fields.without("finishMessage").with_text("finishReason", reason);
            }
            last.push(candidate.with_parts(fields, parts));
        }
        if last.is_empty() {
            return self.unsent.take();
        }
        Some(self.unsent.take().unwrap_or_default().with_list("candidates", last))
    }
}

impl Rewriter for Chunks {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let head = Members::with_nulls(event.field, &["candidates"]);
        let added = self.add(event.field, out);
        let has_ended =
            event.field.get("candidates").items().any(|sent| sent.get("finishReason").exists());
        if has_ended || added.is_empty() {
            return self.keep(head, added);
        }
        let mut now = Vec::new();
        let mut later = Vec::new();
        for Mention { index, fields } in added {
            let candidate = self.candidate(index);
            let parts = candidate.ready(None);
            out.has_spoken |= !parts.iter().all(is_blank);
            // Citations and the like belong to their own chunk, even if its parts must wait.
            if parts.is_empty() && fields.clone().without("index").is_empty() {
                later.push(Mention { index, fields });
            } else {
                now.push(candidate.with_parts(fields, parts));
            }
        }
        if !later.is_empty() || self.unsent.is_some() {
            self.keep(head.clone(), later);
        }
        if !now.is_empty() {
            out.data(&head.with_list("candidates", now));
        }
    }

    /// A reason comes in the same chunk as the last parts.
    fn release(&mut self, decisions: &Decisions, _: OpenBlocks, out: &mut Outbox) {
        if let Some(last) = self.last_chunk(decisions) {
            out.data(&last);
        }
    }

    fn end(&mut self, _: &Decisions, _: &mut Outbox) {}

    /// Google's SDKs take a comment for the start of an error.
    fn keep_alive(&mut self, out: &mut Outbox) {
        out.signs_of_life.push(b'\n');
    }

    /// Google's SDKs know an error by its not being framed as an event.
    fn fail(&mut self, error: Members, out: &mut Outbox) {
        let error = error.only(&["error"]);
        match out.framing {
            Framing::Events => out.write(&[&on_one_line(&error), "\n"]),
            _ => out.data(&error),
        }
    }
}

fn rewrite_unstreamed(sent: Field, decisions: &Decisions) -> Members {
    let mut chunks = Chunks::new(Hold::All);
    let added = chunks.add(sent, &mut Outbox::default());
    chunks.keep(Members::with_nulls(sent, &["candidates"]), added);
    chunks.last_chunk(decisions).unwrap_or_default()
}

/// Whether a part is only white space, with no signature.
fn is_blank(part: &Members) -> bool {
    part.get(SIGNATURE).is_none() && part.text("text").is_some_and(|text| text.trim().is_empty())
}

fn call_part(call: &Outgoing) -> Members {
    let function = object("name", &call.name).with_text("id", call.given_id());
    let mut part = call.envelope.fields.clone();
    // Gemini never sent a call that has no place among its parts, and so never signed it.
    if call.envelope.place.is_none() {
        part = part.with_text(SIGNATURE, NO_SIGNATURE);
    }
    part.with_only(CALL, &function.with("args", &call.arguments).to_json())
}

fn reason(decision: &Decision) -> Option<&'static str> {
    match decision.finish {
        Finish::AsSent => None,
        Finish::Calls => Some("STOP"),
        Finish::Cut => Some("MAX_TOKENS"),
    }
}

fn error(fault: &Fault) -> Members {
    let status = match fault.status {
        403 => "PERMISSION_DENIED",
        ..500 => "INVALID_ARGUMENT",
        504 => "DEADLINE_EXCEEDED",
        _ => "UNAVAILABLE",
    };
    let error = object("message", &fault.message()).with_number("code", fault.status.into());
    error.with_text("status", status).under("error")
}
