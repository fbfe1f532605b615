//! The events of OpenAI Responses. Each text comes up to five times, and all must agree.

use std::collections::{BTreeMap, HashMap};

use super::items::{ended, is_answer, is_call, item_of, parts_with, text_part};
use crate::calls::field::Field;
use crate::calls::members::{Members, object};
use crate::calls::providers::detect::Event;
use crate::json::Tree;
use crate::relay::*;

const TEXT_DELTA: &str = "response.output_text.delta";
const OF_CALLS: [&str; 2] = ["function_call_arguments.", "custom_tool_call_input."];
const OF_OTHER_ITEMS: [&str; 3] = ["output_item.", "output_text.", "content_part."];

pub struct Items {
    timeline: Timeline,
    holds_text: bool,
    /// The response as it started, with no output.
    head: Option<Members>,
    /// By the client's index.
    output: BTreeMap<usize, Members>,
    sequence: usize,
    /// By the timeline's numbers.
    items: Vec<Item>,
    /// The item under each of the upstream's indexes and ids. `None` is a call.
    by_index: HashMap<u64, Option<usize>>,
    by_id: HashMap<String, Option<usize>>,
    latest: Option<Option<usize>>,
    /// The last event, and the response in it.
    finish: Option<(Members, Members)>,
}

#[derive(Default)]
struct Item {
    /// As the upstream last stated it.
    fields: Members,
    is_answer: bool,
    has_text: bool,
    index: Option<usize>,
    /// The text that the client has had, by the place of its part.
    sent: BTreeMap<u64, String>,
}

impl Items {
    pub fn new(hold: &Hold) -> Self {
        Self {
            timeline: Timeline::new(hold),
            holds_text: !matches!(hold, Hold::Nothing),
            head: None,
            output: BTreeMap::new(),
            sequence: 0,
            items: Vec::new(),
            by_index: HashMap::new(),
            by_id: HashMap::new(),
            latest: None,
            finish: None,
        }
    }

    /// Sends a part of the answer as it came, if all its numbers hold for the client too.
    fn copy_text(&mut self, sent: Field, out: &mut Outbox) -> Option<()> {
        let (number, delta) = (self.find(sent)??, sent.get("delta"));
        let index = self.timeline.free_index(number)? as u64;
        let sequence = sent.get("sequence_number").index()?.try_into().ok();
        let sequence = sequence.filter(|&own: &u32| own as usize >= self.sequence)?;
        let item = Some(&mut self.items[number]).filter(|item| item.is_answer)?;
        let text = item.sent.get_mut(&sent.get("content_index").index()?)?;
        let is_plain = sent.get("output_index").index() == Some(index)
            && ["item", "output", "response"].iter().all(|key| !sent.get(key).exists());
        is_plain.then_some(())?;
        item.has_text = true;
        if self.timeline.passed(number, delta, || Members::with_nulls(sent, &[])) {
            *text += &delta.str();
            self.sequence = sequence as usize + 1;
            out.copy(TEXT_DELTA, sent);
        }
        Some(())
    }

    fn emit(&mut self, event: Members, out: &mut Outbox) {
        // A client resumes a stream from the server's own numbers, so those stay where they can.
        let own = event.get("sequence_number").and_then(|number| number.parse::<u32>().ok());
        self.sequence = self.sequence.max(own.unwrap_or(0) as usize);
        out.named(&event.with_number("sequence_number", self.sequence));
        self.sequence += 1;
    }

    /// Copilot changes ids, and llama.cpp sends no indexes.
    fn find(&self, event: Field) -> Option<Option<usize>> {
        let Self { by_index, by_id, latest, .. } = self;
        let id = event.get("item_id").or(event.get("item").get("id")).label();
        match (event.get("output_index").index(), id) {
            (Some(index), _) => by_index.get(&index).copied(),
            (None, Some(id)) => {
                by_id.get(&id).copied().or(latest.filter(|_| !event.get("item").exists()))
            }
            (None, None) => *latest,
        }
    }

    /// Starts `sent`, of which `event` is the first sign. It may be whole already.
    fn open(&mut self, event: Field, sent: Field, out: &mut Outbox) -> Option<usize> {
        let number = if is_call(sent) {
            out.has_withheld = true;
            self.timeline.add_call();
            None
        } else {
            let (fields, is_answer) = (Members::with_nulls(sent, &[]), is_answer(sent));
            let empty =
                if is_answer { fields.clone().with_only("content", "[]") } else { fields.clone() };
            self.items.push(Item { fields, is_answer, ..Item::default() });
            let added = Members::with_nulls(event, &["response"])
                .with_text("type", "response.output_item.added");
            Some(self.timeline.open(added.with_only("item", &empty.to_json()), is_answer))
        };
        self.by_index.extend(event.get("output_index").index().map(|index| (index, number)));
        self.by_id.extend(sent.get("id").label().map(|id| (id, number)));
        self.latest = Some(number);
        number
    }

    /// Some servers send a message's text only with its end.
    fn close(&mut self, number: usize, event: Members, sent: Field) {
        let item = &mut self.items[number];
        item.fields = Members::with_nulls(sent, &[]);
        if item.is_answer && !std::mem::replace(&mut item.has_text, true) {
            for (place, part) in sent.get("content").items().enumerate() {
                let event = |kind| {
                    object("type", kind)
                        .with_number("content_index", place)
                        .with_text("item_id", sent.get("id").label().as_deref())
                };
                if part.get("type").str() == "output_text" {
                    self.timeline.add_text(
                        number,
                        event("response.output_text.delta"),
                        part.get("text"),
                    );
                }
            }
        }
        self.timeline.close(number, event.with_text("type", "response.output_item.done"));
    }

    /// The last list of items may leave some out, add some, or say more of them.
    fn take_ending(&mut self, event: Members, response: Field, out: &mut Outbox) {
        let mut of_kind = HashMap::<_, Vec<_>>::new();
        for (number, item) in self.items.iter().enumerate().rev() {
            of_kind
                .entry(item.fields.get("type").unwrap_or_default().to_owned())
                .or_default()
                .push(number);
        }
        let has_calls = self.by_index.values().chain(self.by_id.values()).any(Option::is_none);
        for sent in response.get("output").items() {
            out.has_withheld |= is_call(sent);
            let next = of_kind.get_mut(sent.get("type").raw()).and_then(Vec::pop);
            let known = sent.get("id").label().and_then(|id| *self.by_id.get(&id)?).or(next);
            let number = match known {
                _ if is_call(sent) && has_calls => None,
                Some(number) if !is_call(sent) => Some(number),
                _ => self.open(Field::ABSENT, sent, out),
            };
            number.inspect(|&number| self.close(number, Members::default(), sent));
        }
        self.finish = Some((event, Members::with_nulls(response, &["output"])));
    }

    fn take_progress(&mut self, event: Members, response: Field, out: &mut Outbox) {
        out.has_withheld |= response.get("output").items().any(is_call);
        let bare = Members::with_nulls(response, &["output", "output_text"]).with("output", "[]");
        let is_again = self.head.is_some() && event.is_of_type("response.created");
        let head = self.head.get_or_insert(bare).to_json();
        if !is_again {
            self.emit(event.with_only("response", &head), out);
        }
    }

    fn take_of_item(&mut self, kind: &str, event: Members, sent: Field, out: &mut Outbox) {
        let (found, item) = (self.find(sent), sent.get("item"));
        match (kind, found) {
            ("output_item.added", _) => _ = self.open(sent, item, out),
            ("output_item.done", Some(Some(number))) if !is_call(item) => {
                self.close(number, event, item)
            }
            ("output_item.done", Some(None)) if is_call(item) => {}
            ("output_item.done", _) => {
                _ = self.open(sent, item, out).inspect(|&number| self.close(number, event, item))
            }
            _ if item.exists() || OF_CALLS.iter().any(|start| kind.starts_with(start)) => {
                out.has_withheld = true
            }
            ("output_text.delta", None | Some(None)) => {
                let id = sent.get("item_id").label();
                let message = object("type", "message")
                    .with_text("role", "assistant")
                    .with_text("id", id.as_deref())
                    .to_json();
                let (only_index, tree) =
                    (event.only(&["output_index"]).to_json(), Tree::new(&message));
                self.open(Field::new(Tree::new(&only_index).root()), Field::new(tree.root()), out);
                self.take_of_item(kind, event, sent, out);
            }
            ("output_text.delta", Some(Some(number))) if self.items[number].is_answer => {
                self.items[number].has_text = true;
                self.timeline.add_text(number, event, sent.get("delta"));
            }
            // The text of a message that has had none is sent with its item's end.
            ("output_text.done" | "content_part.done", Some(Some(number)))
                if self.items[number].is_answer
                    && !self.items[number].has_text
                    && !sent.get("part").get("refusal").exists() => {}
            (_, Some(None)) if sent.get("output_index").or(sent.get("item_id")).exists() => {
                out.has_withheld = true
            }
            (_, found) => {
                let is_of_item = sent.get("output_index").or(sent.get("item_id")).exists();
                self.timeline.add(found.flatten().filter(|_| is_of_item), event)
            }
        }
    }

    fn send(&mut self, decision: Option<&Decision>, out: &mut Outbox) {
        for ready in self.timeline.ready(decision) {
            match ready {
                Ready::Loose(event) => self.emit(event, out),
                Ready::Event { block, index, event } => {
                    let item = &mut self.items[block];
                    item.index = Some(index);
                    let event = item.agreeing(event, self.holds_text);
                    self.emit(event.with_number("output_index", index), out);
                }
                Ready::Text { block, index, event, text } => {
                    let item = &mut self.items[block];
                    let is_new = !item.sent.contains_key(&place(&event));
                    *item.sent.entry(place(&event)).or_default() += &text;
                    let event = event
                        .with_number("output_index", index)
                        .over(Members::default().with_number("content_index", 0));
                    if is_new {
                        let added = event
                            .only(&["output_index", "content_index", "item_id"])
                            .with_text("type", "response.content_part.added");
                        self.emit(added.with("part", &text_part("").to_json()), out);
                    }
                    self.emit(event.with_text("delta", &*text), out);
                }
                Ready::Call { index, call } => self.send_call(index, &call, out),
            }
        }
        out.has_spoken |= self.timeline.has_spoken;
    }

    fn send_call(&mut self, index: usize, call: &Outgoing, out: &mut Outbox) {
        let item = item_of(call);
        let event = |kind: &str| {
            object("type", &format!("response.{kind}")).with_number("output_index", index)
        };
        let streamed = match item.get("input").filter(|_| item.is_of_type("custom_tool_call")) {
            Some(_) => Some((OF_CALLS[1], "input")),
            None => (!call.envelope.is_foreign).then_some((OF_CALLS[0], "arguments")),
        };
        let started = streamed.iter().fold(item.clone(), |item, (_, key)| {
            item.with_text(key, "").with_text("status", "in_progress")
        });
        self.emit(event("output_item.added").with("item", &started.to_json()), out);
        if let Some((kind, key)) = streamed {
            let part = |end| {
                event(&format!("{kind}{end}")).with_text("item_id", item.text("id").as_deref())
            };
            let value = item.get(key).unwrap_or("\"\"");
            self.emit(part("delta").with("delta", value), out);
            self.emit(part("done").with(key, value).with_text("name", &*call.name), out);
        }
        self.emit(event("output_item.done").with("item", &item.to_json()), out);
        self.output.insert(index, item);
    }

    fn keep_items(&mut self) {
        let sent = self
            .items
            .iter()
            .filter_map(|item| Some((item.index?, item.as_sent(&item.fields, self.holds_text))));
        self.output.extend(sent);
    }
}

/// A client goes by the type of such an event, whatever else it holds.
fn is_about_item(kind: &str) -> bool {
    OF_CALLS.iter().chain(&OF_OTHER_ITEMS).any(|start| kind.starts_with(start))
}

fn place(event: &Members) -> u64 {
    event.get("content_index").and_then(|place| place.parse().ok()).unwrap_or(0)
}

impl Item {
    /// `event` with the text that the client has had, in place of the text that the server sent.
    fn agreeing(&mut self, event: Members, holds_text: bool) -> Members {
        let (kind, part) =
            (event.text("type").unwrap_or_default().into_owned(), event.inner("part"));
        let text = |item: &mut Self| item.sent.entry(place(&event)).or_default().clone();
        match kind.trim_start_matches("response.") {
            "output_item.done" => {
                let stated = if event.get("item").is_some() {
                    event.inner("item")
                } else {
                    self.fields.clone()
                };
                event.with_only("item", &self.as_sent(&stated, holds_text).to_json())
            }
            _ if !self.is_answer => event,
            "output_text.done" => event.clone().with_text("text", &*text(self)),
            "content_part.added" | "content_part.done" if part.is_of_type("output_text") => {
                event.clone().with_only("part", &part.with_text("text", &*text(self)).to_json())
            }
            _ => event,
        }
    }

    fn as_sent(&self, stated: &Members, holds_text: bool) -> Members {
        let json = stated.to_json();
        let tree = Tree::new(&json);
        let message = Field::new(tree.root());
        match message.get("content").items().next() {
            _ if !self.is_answer => stated.clone(),
            None => {
                stated.clone().with_list("content", self.sent.values().map(|text| text_part(text)))
            }
            Some(_) if !holds_text => stated.clone(),
            Some(_) => stated
                .clone()
                .with_list("content", parts_with(message, |place| self.sent.get(&place).cloned())),
        }
    }
}

impl Rewriter for Items {
    fn take(&mut self, event: &Event, out: &mut Outbox) {
        let sent = event.field;
        let (kind, response) = (sent.get("type").str(), sent.get("response"));
        if kind == TEXT_DELTA && is_fit_to_copy(event) && self.copy_text(sent, out).is_some() {
            return self.send(None, out);
        }
        let mut event = Members::with_nulls(sent, &["response"]).with_text("type", &*kind);
        // No event lists calls at its top, but a lenient client might take it for a response.
        if sent.get("output").items().any(is_call) {
            (event, out.has_withheld) = (event.without("output"), true);
        }
        match kind.trim_start_matches("response.") {
            "" if sent.get("object").str() == "response" => {
                self.take_progress(object("type", "response.created"), sent, out);
                let status = sent.get("status").str();
                self.take_ending(object("type", &format!("response.{status}")), sent, out);
            }
            "" => out.has_withheld = true,
            "completed" | "incomplete" | "failed" => self.take_ending(event, response, out),
            kind if response.exists() && !is_about_item(kind) => {
                self.take_progress(event.without("item"), response, out)
            }
            kind => self.take_of_item(kind, event, sent, out),
        }
        self.send(None, out);
    }

    fn release(&mut self, decisions: &Decisions, closes: bool, out: &mut Outbox) {
        for number in self.timeline.open_blocks().into_iter().filter(|_| closes) {
            self.timeline.close(number, object("type", "response.output_item.done"));
        }
        self.send(decisions.get(&0), out);
        self.keep_items();
    }

    fn end(&mut self, decisions: &Decisions, out: &mut Outbox) {
        let (Some(decision), head) = (decisions.get(&0), self.head.clone().unwrap_or_default())
        else {
            return;
        };
        let made = (decision.finish != Finish::AsSent).then(|| (Members::default(), head.clone()));
        let Some((event, response)) = self.finish.take().or(made) else { return };
        // Copilot changes the id, and the SDK's helper then stops.
        let response = response.with_text("id", head.text("id").as_deref());
        let kind = match decision.finish {
            Finish::AsSent => None,
            Finish::Calls => Some("response.completed"),
            Finish::Cut => Some("response.incomplete"),
        };
        let response = ended(response, decision)
            .with_list("output", std::mem::take(&mut self.output).into_values());
        self.emit(
            event.without("item").with_text("type", kind).with("response", &response.to_json()),
            out,
        );
    }

    /// Codex takes no comment for a sign of life, so the message must begin.
    fn keep_alive(&mut self, out: &mut Outbox) {
        match &self.head {
            Some(head) => {
                self.emit(head.under("response").with_text("type", "response.in_progress"), out);
                out.has_spoken = true;
            }
            None => out.comment(),
        }
    }

    /// The SDKs raise on the first of these, and Codex reads only the second.
    fn fail(&mut self, error: Members, out: &mut Outbox) {
        let (is_own, cause) = (error.get("type").is_none(), error.inner("error"));
        self.emit(
            error.over(cause.only(&["code", "message", "param"])).with_text("type", "error"),
            out,
        );
        if is_own && let Some(head) = self.head.clone() {
            self.finish = None;
            let response = head.with_text("status", "failed").with_only("error", &cause.to_json());
            self.emit(response.under("response").with_text("type", "response.failed"), out);
        }
    }
}
