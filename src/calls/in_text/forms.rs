//! Each family's way to write a call. A form starts after its marker, and gives `None` if what
//! follows is no call.

use super::cursor::Cursor;
use super::raw_values::{DSML, GLM, QWEN};
use super::{CALL, REASONING};

type Form = fn(&mut Cursor) -> Option<()>;

pub const FORMS: [(&str, Form); 11] = [
    ("<tool_call>", tagged),
    ("<function=", function),
    ("[TOOL_CALLS]", mistral),
    ("<|python_tag|>", llama),
    ("<|python_start|>", llama),
    ("<｜tool▁call▁begin｜>", deepseek),
    ("<｜DSML｜invoke", dsml),
    ("<|tool_call_begin|>", kimi),
    ("<|start|>", harmony),
    ("<|channel|>", |cursor| harmony_message(cursor, "<|channel|>")),
    ("<|tool_call|>", |cursor| cursor.envelopes().and_then(|()| cursor.close(&[]))),
];

/// These promise calls, so a text cannot end with one.
pub const SECTIONS: [&str; 4] = [
    "<｜tool▁calls▁begin｜>",
    "<｜DSML｜function_calls>",
    "<｜DSML｜tool_calls>",
    "<|tool_calls_section_begin|>",
];
/// One of these by itself shows a call that has lost its start.
pub const CLOSERS: [&str; 5] =
    ["</tool_call>", "</function>", "<｜tool▁call▁end｜>", "<|tool_call_end|>", DSML.end];
const LLAMA_ENDS: [&str; 4] = ["<|eom_id|>", "<|eot_id|>", "<|python_end|>", "<|eot|>"];

impl Cursor<'_> {
    /// Takes calls with no marker, as servers leave them when they strip special tokens. They must
    /// be all that the answer holds, or they are just JSON in a reply.
    pub fn unmarked(&mut self) {
        if self.sees("to=") {
            harmony(self);
            return;
        }
        let (rest, count) = (self.rest, self.drafts.len());
        let found = self.bare_envelopes().or_else(|| {
            self.rest = rest;
            self.python_list()
        });
        LLAMA_ENDS.iter().any(|end| self.eat(end).is_some());
        if found.is_none() || !self.is_at_end() {
            self.rest = rest;
            self.drafts.truncate(count);
        }
    }
}

/// Hermes and Qwen's JSON, Qwen's XML, or GLM's.
fn tagged(cursor: &mut Cursor) -> Option<()> {
    const END: &str = "</tool_call>";
    if cursor.eat("<function=").is_some() {
        function(cursor)?;
    } else if cursor.envelopes().is_none() {
        let name = cursor.word()?;
        if ![GLM.key_opener, END].iter().any(|next| cursor.sees(next) || cursor.ends_before(next)) {
            return None;
        }
        cursor.start(name);
        return cursor.raw_values(&GLM);
    }
    cursor.close(&[END])
}

/// Llama's with JSON, or Qwen's with raw values.
fn function(cursor: &mut Cursor) -> Option<()> {
    let name = cursor.word()?;
    cursor.eat(">")?;
    cursor.start(name);
    if cursor.sees("{") { cursor.arguments(&[QWEN.end]) } else { cursor.raw_values(&QWEN) }
}

fn mistral(cursor: &mut Cursor) -> Option<()> {
    if cursor.envelopes().is_some() {
        return cursor.close(&[]);
    }
    let name = cursor.word()?;
    let id = cursor.eat("[CALL_ID]").and_then(|()| cursor.word());
    cursor.eat("[ARGS]").or(cursor.sees("{").then_some(()))?;
    cursor.start(name).id = id.map(str::to_owned);
    cursor.arguments(&[])
}

fn llama(cursor: &mut Cursor) -> Option<()> {
    let rest = cursor.rest;
    if cursor.python_list().is_none() {
        cursor.rest = rest;
        if cursor.envelopes().is_none() {
            cursor.python_call()?;
        }
    }
    cursor.close(&LLAMA_ENDS)
}

fn deepseek(cursor: &mut Cursor) -> Option<()> {
    const END: &str = "<｜tool▁call▁end｜>";
    let first = cursor.word()?;
    cursor.eat("<｜tool▁sep｜>")?;
    let Some(name) = (first == "function").then(|| cursor.word()).flatten() else {
        cursor.start(first);
        return cursor.arguments(&[END]);
    };
    cursor.start(name);
    if cursor.eat("```").is_some() {
        cursor.eat("json");
        cursor.arguments(&["```"])?;
        return cursor.close(&[END]);
    }
    cursor.arguments(&[END])
}

fn dsml(cursor: &mut Cursor) -> Option<()> {
    cursor.eat("name=\"")?;
    let name = cursor.word()?;
    cursor.eat("\">")?;
    cursor.start(name);
    if cursor.sees("{") { cursor.arguments(&[DSML.end]) } else { cursor.raw_values(&DSML) }
}

fn kimi(cursor: &mut Cursor) -> Option<()> {
    let id = cursor.word()?;
    cursor.eat("<|tool_call_argument_begin|>")?;
    let name = id.strip_prefix("functions.").unwrap_or(id);
    cursor.start(name.rsplit_once(':').map_or(name, |(name, _)| name)).id = Some(id.to_owned());
    cursor.arguments(&["<|tool_call_end|>"])
}

fn harmony(cursor: &mut Cursor) -> Option<()> {
    harmony_message(cursor, "")
}

/// One message of gpt-oss. Only one that is sent to a function, outside the analysis, is a call.
fn harmony_message(cursor: &mut Cursor, read: &str) -> Option<()> {
    const BODY: &str = "<|message|>";
    const LONGEST_HEADER: usize = 256;
    let window = &cursor.rest.as_bytes()[..cursor.rest.len().min(LONGEST_HEADER)];
    let Some(len) = memchr::memmem::find(window, BODY.as_bytes()) else {
        if window.len() < LONGEST_HEADER {
            cursor.cut_in = Some(CALL);
        }
        return Some(());
    };
    let header = [read, &cursor.rest[..len]].concat();
    cursor.skip(len + BODY.len());
    let is_reasoning = header.contains("<|channel|>analysis");
    let recipient = header.split_once("to=functions.").filter(|_| !is_reasoning);
    if let Some((_, rest)) = recipient {
        cursor.start(rest.split([' ', '<', '\n']).next().unwrap_or_default());
        return cursor.arguments(&["<|call|>"]);
    }
    let ends = ["<|end|>", "<|call|>", "<|return|>", "<|start|>"];
    let mut tokens = cursor.rest.match_indices("<|").map(|(at, _)| at);
    let end = tokens.find(|&at| ends.iter().any(|end| cursor.rest[at..].starts_with(end)));
    if end.is_none() && is_reasoning {
        cursor.cut_in = Some(REASONING);
    }
    cursor.skip(end.unwrap_or(cursor.rest.len()));
    Some(())
}
