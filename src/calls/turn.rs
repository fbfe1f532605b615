//! What a response holds beside its text and its calls' arguments, kept for the history.

use std::collections::HashMap;

use super::field::Field;
use super::members::Members;
use crate::json::Tree;

const REASONING_KEYS: [&str; 5] =
    ["reasoning", "reasoning_content", "reasoning_text", "thinking", "text"];

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// The members of the message itself.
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
    /// The members of OpenAI's inner `function` or `custom`.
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
    /// Adds a part. One that has a share of the response's text says where that starts.
    pub fn keep(&mut self, fields: Members, text_from: Option<usize>) {
        self.parts.push(Part { fields, text_from, is_open: false });
    }

    /// Starts a part for text that has no block of its own, unless the last part is text.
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
        let mut text = String::new();
        for Part { fields, .. } in &self.parts {
            if fields.get("phase") == Some("\"commentary\"")
                && let Some(content) = fields.get("content")
            {
                let tree = Tree::new(content);
                text.extend(Field::new(tree.root()).items().map(|item| item.get("text").str()));
            }
        }
        text
    }

    /// The reasoning that the turn ends in, which the provider sent apart, in any format.
    pub fn reasoning(&self) -> String {
        let last_first = self.parts.iter().rev().filter(|part| part.text_from.is_none());
        let mut texts = Vec::from_iter(last_first.map_while(|part| reasoning_in(&part.fields)));
        texts.extend(reasoning_in(&self.fields));
        texts.into_iter().rev().collect()
    }

    /// The envelope of a call that comes after the parts so far.
    pub fn envelope(&self, fields: Members) -> Envelope {
        Envelope { fields, place: Some(self.parts.len()), ..Envelope::default() }
    }
}

/// The first string, at any depth, under a key that providers use for reasoning.
fn reasoning_in(fields: &Members) -> Option<String> {
    let json = fields.to_json();
    let tree = Tree::new(&json);
    let mut members = tree.root().descendants().flat_map(|node| Field::new(node).members());
    let (_, text) =
        members.find(|(key, value)| value.is_string() && key.is_any_key(&REASONING_KEYS))?;
    Some(text.str().into_owned())
}
