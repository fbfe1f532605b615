//! The request as evidence: what a tool asks for, what the user gave, and what the model has read.

mod asking;
mod conversation;
mod said;

use std::sync::Arc;

pub(crate) use conversation::Conversation;

use crate::inspect::{Evidence, Marker};
use crate::text::Slice;
use crate::verify::Schema;

/// What is known of the request that a value answers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// The description of the tool.
    pub description: Option<Arc<str>>,
    pub conversation: Option<Conversation>,
}

/// A request, with the schema of the value that it asks for.
#[derive(Debug)]
struct Asked {
    request: Request,
    schema: Option<Schema>,
    tool: String,
}

impl Request {
    /// `None` if there is no description and no conversation to look in.
    pub fn evidence(&self, schema: Option<&Schema>, tool: &str) -> Option<Box<dyn Evidence>> {
        let schema = schema.filter(|schema| schema.outline().has_descriptions()).cloned();
        let shows_something =
            schema.is_some() || self.description.is_some() || self.conversation.is_some();
        if !shows_something {
            return None;
        }
        Some(Box::new(Asked { request: self.clone(), schema, tool: tool.to_owned() }))
    }
}

impl Evidence for Asked {
    fn asks_for(&self, marker: &Marker, path: &str) -> bool {
        let outline = self.schema.as_ref().map(Schema::outline);
        // For `/edits/0`: the root, `/edits` and `/edits/0`.
        let holders = path.match_indices('/').map(|(at, _)| path.part(..at)).chain([path]);
        let of_keys = holders.filter_map(|path| Some(outline?.at(path).descriptions())).flatten();
        let descriptions = self.request.description.as_deref().into_iter().chain(of_keys);
        asking::asks_for(descriptions, marker, &format!("{} {path}", self.tool))
    }

    fn user_gave(&self, marker: &Marker, key: &str) -> bool {
        self.request.conversation.as_ref().is_some_and(|said| said.user_gave(marker, key))
    }

    fn was_read(&self, marker: &Marker) -> bool {
        self.request.conversation.as_ref().is_some_and(|said| said.was_read(marker))
    }
}
