//! Turns a response into the messages that go on with the conversation.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::de::IgnoredAny;

use super::assembler::Nuance;
use super::in_text::without_markup;
use super::members::Members;
use super::{Call, End, Provider, Response};
use crate::json::Formatter;
use crate::outcome::{FEEDBACK_ON_CUT_TURN, FEEDBACK_ON_MALFORMED_TURN};

/// A turn and its answers, in no provider's format yet.
pub struct Transcript<'a> {
    pub fields: &'a Members,
    pub items: Vec<Item<'a>>,
    /// What the model must be told apart from any call's result.
    pub note: Option<String>,
    pub is_whole: bool,
}

pub enum Item<'a> {
    Text {
        fields: Members,
        text: String,
        is_changed: bool,
    },
    Call(Answered<'a>),
    Other(&'a Members),
    /// A call stood here that no writer has a form for.
    Gap,
}

pub struct Answered<'a> {
    pub call: &'a Call,
    pub id: String,
    /// Always a JSON object.
    pub arguments: &'a str,
    pub result: String,
    pub has_run: bool,
}

impl<'a> Transcript<'a> {
    pub fn calls(&self) -> impl Iterator<Item = &Answered<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::Call(answered) => Some(answered),
            _ => None,
        })
    }

    pub fn text(&self) -> String {
        let texts = self.items.iter().map(|item| match item {
            Item::Text { text, .. } => text.as_str(),
            _ => "",
        });
        texts.collect()
    }
}

impl Answered<'_> {
    pub fn fields(&self) -> Members {
        self.call.envelope.fields.clone()
    }

    /// For a provider whose calls need no id, and which may refuse one that it never gave.
    pub fn given_id(&self) -> Option<&str> {
        self.call.id.as_deref().filter(|_| !self.call.is_id_made)
    }
}

impl Response {
    /// The messages to add to the history, each as JSON in the provider's format: the assistant's
    /// turn, and an answer for every call. Bare text gets the format of OpenAI Chat.
    ///
    /// `run` gives the result of a call, and is called only for those that are
    /// [`approved`](Self::approved). Any other call is answered with why it was not run. The turn
    /// keeps thinking and signatures, and has neither markup nor invalid arguments.
    pub fn messages(&self, run: impl FnMut(&Call) -> String) -> Vec<String> {
        let note = match self.nuance {
            _ if !self.calls.is_empty() || self.is_paused() => None,
            Nuance::MalformedCall => Some(FEEDBACK_ON_MALFORMED_TURN),
            _ => (self.end == End::CutOff).then_some(FEEDBACK_ON_CUT_TURN),
        };
        self.messages_with_note(run, note)
    }

    /// Whether the server only waits to get the turn back.
    pub(crate) fn is_paused(&self) -> bool {
        self.nuance == Nuance::Paused && self.end == End::CutOff && self.calls.is_empty()
    }

    pub(crate) fn messages_with_note(
        &self,
        mut run: impl FnMut(&Call) -> String,
        note: Option<&str>,
    ) -> Vec<String> {
        let is_approved = self.approved().is_some();
        let mut items = self.parts();
        let mut notes = Vec::new();
        for (call, id) in self.calls.iter().zip(own_ids(&self.calls)) {
            let result = if is_approved { run(call) } else { call.feedback().to_owned() };
            if call.name.is_empty() || call.envelope.is_foreign {
                notes.push(result);
                items.extend(call.envelope.place.map(|place| (place, Item::Gap)));
                continue;
            }
            let arguments = call.arguments_for_history();
            let answered = Answered { call, id, arguments, result, has_run: is_approved };
            items.push((call.envelope.place.unwrap_or(usize::MAX), Item::Call(answered)));
        }
        notes.extend(note.map(str::to_owned));
        notes.dedup();
        items.sort_by_key(|(place, item)| (*place, !matches!(item, Item::Call(_) | Item::Gap)));
        let transcript = Transcript {
            fields: &self.turn.fields,
            items: items.into_iter().map(|(_, item)| item).collect(),
            note: (!notes.is_empty()).then(|| notes.join("\n")),
            is_whole: self.end == End::Complete || self.is_paused(),
        };
        let messages =
            (self.provider.unwrap_or(Provider::OpenAiChat).writer().messages)(&transcript);
        messages.iter().map(|message| Formatter::compact().format(&message.to_json())).collect()
    }

    /// Gives a new id to each call that has none, or that of an earlier call.
    pub fn fill_ids(&mut self) {
        let ids = own_ids(&self.calls);
        for (call, id) in self.calls.iter_mut().zip(ids) {
            call.is_id_made |= call.id.as_ref() != Some(&id);
            call.id = Some(id);
        }
    }

    /// All but the calls, each with its place.
    fn parts(&self) -> Vec<(usize, Item<'_>)> {
        let markup = self.markup.as_deref().unwrap_or_default();
        let text = |fields: &Members, span: Range<usize>| {
            let text = without_markup(&self.text, span.clone(), markup);
            let is_changed = text.len() != span.len();
            let text = if is_changed { text.trim().to_owned() } else { text };
            Item::Text { fields: fields.clone(), text, is_changed }
        };
        let (mut items, mut end) = (Vec::new(), self.text.len());
        for (place, part) in self.turn.parts.iter().enumerate().rev() {
            match part.text_from {
                Some(from) => {
                    let from =
                        Some(from).filter(|&from| from < end && self.text.is_char_boundary(from));
                    items.push((place, text(&part.fields, from.unwrap_or(end)..end)));
                    end = from.unwrap_or(end);
                }
                // Half of a signed block would be refused.
                None if part.is_open && self.end != End::Complete => {}
                None => items.push((place, Item::Other(&part.fields))),
            }
        }
        let first_text = self.turn.parts.iter().position(|part| part.text_from.is_some());
        let place = first_text.unwrap_or(self.turn.parts.len());
        items.extend((end > 0).then(|| (place, text(&Members::default(), 0..end))));
        items.reverse();
        items
    }
}

impl Call {
    /// What passed, or else what the model wrote if that is an object. A guess is never shown as its words.
    pub(crate) fn arguments_for_history(&self) -> &str {
        let is_object = || {
            self.raw.trim_start().starts_with('{')
                && serde_json::from_str::<IgnoredAny>(&self.raw).is_ok()
        };
        self.arguments.as_deref().unwrap_or_else(|| if is_object() { &self.raw } else { "{}" })
    }
}

pub fn own_ids(calls: &[Call]) -> Vec<String> {
    let mut seen = HashSet::new();
    let ids = calls.iter().map(|call| call.id.clone().filter(|id| seen.insert(id.clone())));
    ids.map(|id| id.unwrap_or_else(new_id)).collect()
}

static SEED: AtomicU32 = AtomicU32::new(0);

/// For WebAssembly, where the standard library has no source of randomness.
pub fn seed_ids(seed: u32) {
    SEED.store(seed, Ordering::Relaxed);
}

/// Mistral takes only nine letters or digits, and the others take those too. It is random, since it
/// must differ from all that the history holds.
pub fn new_id() -> String {
    let random = RandomState::new().hash_one(SEED.load(Ordering::Relaxed));
    (0..9).filter_map(|digit| char::from_digit((random >> (5 * digit)) as u32 % 32, 32)).collect()
}
