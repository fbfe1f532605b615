//! Turns a response into the messages that go on with the conversation.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use super::arguments::is_json;
use super::assembler::Nuance;
use super::in_text::without_markup;
use super::members::{Members, object};
use super::{Call, End, Provider, Response};
use crate::json::Formatter;
use crate::outcome::{FEEDBACK_ON_CUT_TURN, FEEDBACK_ON_MALFORMED_TURN};

/// A turn and its answers, in no provider's format yet.
pub struct Transcript<'a> {
    pub fields: &'a Members,
    pub items: Vec<Item<'a>>,
    /// What the model must be told apart from any call's result.
    pub note: Option<String>,
    /// The response ended normally, or only paused.
    pub is_whole: bool,
}

pub enum Item<'a> {
    Text {
        fields: Members,
        text: String,
        /// Markup was taken out of it.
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

/// An item with its place among the parts of the turn.
struct Placed<'a> {
    place: usize,
    item: Item<'a>,
}

impl<'a> Transcript<'a> {
    pub fn calls(&self) -> impl Iterator<Item = &Answered<'a>> {
        self.items.iter().filter_map(|item| match item {
            Item::Call(answered) => Some(answered),
            _ => None,
        })
    }

    pub fn has_calls(&self) -> bool {
        self.calls().next().is_some()
    }

    /// The note as a user's message whose content is a string.
    pub fn note_as_message(&self) -> Option<Members> {
        Some(object("role", "user").with_text("content", self.note.as_deref()?))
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

    pub fn name_in_history(&self) -> &str {
        &self.call.name_in_history
    }

    /// The id that the provider gave. One whose calls need no id may refuse any other.
    pub fn given_id(&self) -> Option<&str> {
        if self.call.is_id_made { None } else { self.call.id.as_deref() }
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
        self.messages_with_note(run, self.feedback_on_turn())
    }

    /// What the model must be told where no call's result can say it.
    fn feedback_on_turn(&self) -> Option<&'static str> {
        if !self.calls.is_empty() || self.is_paused() {
            None
        } else if self.nuance == Nuance::MalformedCall {
            Some(FEEDBACK_ON_MALFORMED_TURN)
        } else if self.end == End::CutOff {
            Some(FEEDBACK_ON_CUT_TURN)
        } else {
            None
        }
    }

    /// Whether the server only waits to get the turn back.
    pub(crate) fn is_paused(&self) -> bool {
        self.nuance == Nuance::Paused && self.end == End::CutOff && self.calls.is_empty()
    }

    pub(crate) fn messages_with_note(
        &self,
        run: impl FnMut(&Call) -> String,
        note: Option<&str>,
    ) -> Vec<String> {
        let writer = self.provider.unwrap_or(Provider::OpenAiChat).writer();
        let messages = (writer.messages)(&self.transcript(run, note));
        messages.iter().map(|message| Formatter::compact().format(&message.to_json())).collect()
    }

    fn transcript(
        &self,
        mut run: impl FnMut(&Call) -> String,
        note: Option<&str>,
    ) -> Transcript<'_> {
        let is_approved = self.approved().is_some();
        let mut items = self.parts();
        let mut notes = Vec::new();
        for (call, id) in self.calls.iter().zip(own_ids(&self.calls)) {
            let result = if is_approved { run(call) } else { call.feedback().to_owned() };
            if call.name.is_empty() || call.envelope.is_foreign {
                notes.push(result);
                if let Some(place) = call.envelope.place {
                    items.push(Placed { place, item: Item::Gap });
                }
                continue;
            }
            let arguments = call.arguments_for_history();
            let answered = Answered { call, id, arguments, result, has_run: is_approved };
            let place = call.envelope.place.unwrap_or(usize::MAX);
            items.push(Placed { place, item: Item::Call(answered) });
        }
        notes.extend(note.map(str::to_owned));
        notes.dedup();
        // The place of a call is that of the part which came after it.
        let is_part = |item: &Item| matches!(item, Item::Text { .. } | Item::Other(_));
        items.sort_by_key(|placed| (placed.place, is_part(&placed.item)));
        Transcript {
            fields: &self.turn.fields,
            items: items.into_iter().map(|placed| placed.item).collect(),
            note: (!notes.is_empty()).then(|| notes.join("\n")),
            is_whole: self.end == End::Complete || self.is_paused(),
        }
    }

    /// Gives a new id to each call that has none, or that of an earlier call.
    pub fn fill_ids(&mut self) {
        let ids = own_ids(&self.calls);
        for (call, id) in self.calls.iter_mut().zip(ids) {
            call.is_id_made |= call.id.as_ref() != Some(&id);
            call.id = Some(id);
        }
    }

    /// All of the turn but its calls.
    fn parts(&self) -> Vec<Placed<'_>> {
        let mut items = Vec::new();
        // A part's share of the text ends where the next one's starts, so this goes backwards.
        let mut end = self.text.len();
        for (place, part) in self.turn.parts.iter().enumerate().rev() {
            let item = match part.text_from {
                Some(from) => {
                    let has_share = from < end && self.text.is_char_boundary(from);
                    let share = if has_share { from..end } else { end..end };
                    end = share.start;
                    self.text_item(part.fields.clone(), share)
                }
                // Half of a signed block would be refused.
                None if part.is_open && self.end != End::Complete => continue,
                None => Item::Other(&part.fields),
            };
            items.push(Placed { place, item });
        }
        // The start of the text may belong to no part.
        if end > 0 {
            let first_text = self.turn.parts.iter().position(|part| part.text_from.is_some());
            let place = first_text.unwrap_or(self.turn.parts.len());
            items.push(Placed { place, item: self.text_item(Members::default(), 0..end) });
        }
        items.reverse();
        items
    }

    fn text_item(&self, fields: Members, share: Range<usize>) -> Item<'_> {
        let markup = self.markup.as_deref().unwrap_or_default();
        let text = without_markup(&self.text, share.clone(), markup);
        let is_changed = text.len() != share.len();
        let text = if is_changed { text.trim().to_owned() } else { text };
        Item::Text { fields, text, is_changed }
    }
}

impl Call {
    /// What passed, or else what the model wrote if that is an object. A guess is never shown as its words.
    pub(crate) fn arguments_for_history(&self) -> &str {
        match &self.arguments {
            Some(passed) => passed,
            None if self.raw.trim_start().starts_with('{') && is_json(&self.raw) => &self.raw,
            None => "{}",
        }
    }
}

/// For each call its id, or a new one if it has none or that of an earlier call.
pub fn own_ids(calls: &[Call]) -> Vec<String> {
    let mut seen = HashSet::new();
    let ids = calls.iter().map(|call| match &call.id {
        Some(id) if seen.insert(id) => id.clone(),
        _ => new_id(),
    });
    ids.collect()
}

static SEED: AtomicU32 = AtomicU32::new(0);

/// For WebAssembly, where the standard library has no source of randomness.
pub fn seed_ids(seed: u32) {
    SEED.store(seed, Ordering::Relaxed);
}

/// An id is random, since it must differ from all that the history holds.
pub fn new_id() -> String {
    // Mistral takes only nine letters or digits, and the others take those too.
    const DIGITS: u32 = 9;
    const BITS_PER_DIGIT: u32 = 5;
    const RADIX: u32 = 1 << BITS_PER_DIGIT;
    let random = RandomState::new().hash_one(SEED.load(Ordering::Relaxed));
    let digit = |place: u32| (random >> (BITS_PER_DIGIT * place)) as u32 % RADIX;
    (0..DIGITS).filter_map(|place| char::from_digit(digit(place), RADIX)).collect()
}
