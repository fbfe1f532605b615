//! A block as it is streamed, and as it is sent back.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::IgnoredAny;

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
        let (reasoning, result) = (piece.get("reasoningContent"), piece.get("toolResult"));
        self.reasoning.extend(reasoning, &["redactedContent"]);
        let redacted = BASE64_STANDARD.decode(&*reasoning.get("redactedContent").str());
        self.redacted.extend(redacted.unwrap_or_default());
        self.tool_use.extend(piece.get("toolUse"), &[]);
        self.result.update(result, &[]);
        if result.is_list() {
            self.result.append("content", result.raw());
        }
    }

    /// It is empty if it cannot be sent back.
    pub fn finish(self) -> Members {
        let Self { reasoning, redacted, tool_use, result } = self;
        if !redacted.is_empty() {
            object("redactedContent", &BASE64_STANDARD.encode(redacted)).under("reasoningContent")
        } else if !reasoning.is_empty() {
            reasoning.over(object("text", "")).under("reasoningText").under("reasoningContent")
        } else if !result.is_empty() {
            result.over(Members::default().with("content", "[]")).under("toolResult")
        } else if tool_use.get("toolUseId").is_some() {
            let input = tool_use
                .text("input")
                .filter(|input| serde_json::from_str::<IgnoredAny>(input).is_ok());
            let input = input.map_or("{}".to_owned(), String::from);
            tool_use.with("input", &input).under("toolUse")
        } else {
            Members::default()
        }
    }
}
