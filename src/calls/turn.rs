//! What a response holds beside its text and its calls' arguments, kept for the history.

use std::collections::HashMap;

use super::field::Field;
use super::members::Members;
use crate::json::Tree;

const REASONING_KEYS: [&str; 5] =
    ["reasoning", "reasoning_content", "reasoning_text", "thinking", "text"];

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// Those of the message itself.
    pub fields: Members,
    pub parts: Vec<Part>,
    /// The part under each of the provider's indexes.
    slots: HashMap<Option<u64>, usize>,
}

/// A block, an item or a part, other than a call for the client.
#[derive(Clone, Debug)]
pub struct Part {
    pub fields: Members,
    /// Where its share of the response's text starts, if it has one.
    pub text_from: Option<usize>,
    /// It was streamed, and its end has not come.
    pub is_open: bool,
}

/// How a call stood in its turn.
#[derive(Clone, Debug, Default)]
pub struct Envelope {
    pub fields: Members,
    /// Those of OpenAI's inner `function` or `custom`.
    pub inner: Members,
    /// How many parts came before it. `None` is after them all.
    pub place: Option<usize>,
    /// It is no function call, so no writer has a form for its result.
    pub is_foreign: bool,
    /// It is OpenAI's old `function_call`, of which there is only one, and which has no id.
    pub is_legacy: bool,
    /// Its place among the calls that a framework handed over.
    pub origin: Option<usize>,
}

impl Turn {
    pub fn keep(&mut self, fields: Members, text_from: Option<usize>) {
        self.parts.push(Part { fields, text_from, is_open: false });
    }

    /// For text that has no block of its own.
    pub fn go_on_with_text(&mut self, from: usize) {
        if self.parts.last().is_none_or(|last| last.text_from.is_none()) {
            self.keep(Members::default(), Some(from));
        }
    }

    /// Lets later events find the last part by `index`.
    pub fn open_last(&mut self, index: Option<u64>) {
        if let Some(last) = self.parts.last_mut() {
            last.is_open = true;
            self.slots.insert(index, self.parts.len() - 1);
        }
    }

    pub fn part(&mut self, index: Option<u64>) -> Option<&mut Part> {
        self.parts.get_mut(*self.slots.get(&index)?)
    }

    /// The text that OpenAI Responses marks as no answer.
    pub fn commentary(&self) -> String {
        let is_commentary = |part: &&Part| part.fields.get("phase") == Some("\"commentary\"");
        let contents =
            self.parts.iter().filter(is_commentary).filter_map(|part| part.fields.get("content"));
        let text = |content: Tree| {
            String::from_iter(Field::new(content.root()).items().map(|item| item.get("text").str()))
        };
        contents.map(Tree::new).map(text).collect()
    }

    /// The reasoning that the turn ends in, which the provider sent apart, in any format.
    pub fn reasoning(&self) -> String {
        let parts =
            self.parts.iter().filter(|part| part.text_from.is_none()).map(|part| &part.fields);
        let texts = |fields: &Members| {
            let json = fields.to_json();
            let tree = Tree::new(&json);
            let mut members = tree.root().descendants().flat_map(|node| Field::new(node).members());
            let is_text = |(key, value): &(Field, Field)| {
                value.is_string() && REASONING_KEYS.iter().any(|known| key.is_key(known))
            };
            members.find(is_text).map(|(_, text)| text.str().into_owned())
        };
        let last = Vec::from_iter(parts.rev().map_while(texts));
        texts(&self.fields).into_iter().chain(last.into_iter().rev()).collect()
    }

    /// For a call that comes now.
    pub fn envelope(&self, fields: Members) -> Envelope {
        Envelope { fields, place: Some(self.parts.len()), ..Envelope::default() }
    }
}
