//! A block as it is streamed, and as it is sent back.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::calls::arguments::is_json;
use crate::calls::field::Field;
use crate::calls::members::{Members, object};

/// Reasoning, or a tool that the server runs, or the result of that.
#[derive(Default)]
pub struct Block {
    reasoning: Members,
    /// Each piece comes in base64 by itself.
    redacted: Vec<u8>,
    tool_use: Members,
    result: Members,
}

impl Block {
    pub fn takes(piece: Field) -> bool {
        ["reasoningContent", "toolUse", "toolResult"].iter().any(|key| piece.get(key).exists())
    }

    pub fn add(&mut self, piece: Field) {
        let reasoning = piece.get("reasoningContent");
        self.reasoning.extend(reasoning, &["redactedContent"]);
        let redacted = BASE64_STANDARD.decode(&*reasoning.get("redactedContent").str());
        self.redacted.extend(redacted.unwrap_or_default());
        self.tool_use.extend(piece.get("toolUse"), &[]);
        let result = piece.get("toolResult");
        self.result.update(result, &[]);
        if result.is_list() {
            self.result.append("content", result.raw());
        }
    }

    /// The block as it is sent back, or no members if it cannot be.
    pub fn finish(self) -> Members {
        let Self { reasoning, redacted, tool_use, result } = self;
        if !redacted.is_empty() {
            object("redactedContent", &BASE64_STANDARD.encode(redacted)).under("reasoningContent")
        } else if !reasoning.is_empty() {
            reasoning.over(object("text", "")).under("reasoningText").under("reasoningContent")
        } else if !result.is_empty() {
            result.over(Members::default().with("content", "[]")).under("toolResult")
        } else if tool_use.get("toolUseId").is_some() {
            let input = match tool_use.text("input") {
                Some(input) if is_json(&input) => input.into_owned(),
                _ => "{}".to_owned(),
            };
            tool_use.with("input", &input).under("toolUse")
        } else {
            Members::default()
        }
    }
}
