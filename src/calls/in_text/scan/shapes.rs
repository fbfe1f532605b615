//! Tells what is shaped like a call with no marker from prose, links and code.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Scan, is_over};
use crate::calls::in_text::envelope::{ends_in_key_of_arguments, past_openers};
use crate::text::{Slice, count, count_back, first_line, is_among, is_word_byte};

/// Gemini calls its tools as methods of this.
const GEMINI: &str = "default_api.";
/// The words of a history that was flattened into text, before a call's arguments.
const ARGUMENT_LABELS: &str = "input arguments args parameters params with";
/// Its words before a call that is written as `ls({...})`.
const CALL_LABELS: &str = "tool called calling";
/// So far before the arguments are those words and the tool's name looked for.
const HISTORY_REACH: usize = 160;
/// So much of a line is read to see whether it is a link or a sentence.
const LINE_REACH: usize = 160;

impl Scan<'_> {
    /// Whether the text ends in a call with these `arguments`, as agents write earlier calls into a
    /// history.
    pub(super) fn imitates_history(&self, arguments: Range<usize>) -> bool {
        let near = arguments.start.saturating_sub(HISTORY_REACH)..arguments.start;
        let near = String::from_utf8_lossy(&self.text.as_bytes()[near]);
        let lead = near.trim_end().trim_end_matches("```json").trim_end_matches("```");
        let words = lead.split(|mark: char| !mark.is_alphanumeric() && !"_-.".contains(mark));
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let Some(last_word) = words.last() else { return false };
        let is_tool = |word: &&str| self.cursor.options.lists_tool(word.trim_end_matches('.'));
        // `Tool: ls`, and then `Input: {...}`
        let is_labelled =
            is_among(last_word.as_bytes(), ARGUMENT_LABELS) && words.iter().any(is_tool);
        // `Calling ls({...})`
        let is_applied = lead.ends_with('(')
            && is_tool(last_word)
            && words.iter().any(|word| is_among(word.as_bytes(), CALL_LABELS));
        let is_closer = |mark: char| mark.is_whitespace() || "])`".contains(mark);
        let after = self.text.part(arguments.end..).trim_start_matches(is_closer);
        is_over(after) && (is_labelled || is_applied)
    }

    /// `{"name": "ls"}`, where that is a tool.
    pub(super) fn only_names_tool(&self, json: &str) -> bool {
        let object = serde_json::from_str::<BTreeMap<String, String>>(json).unwrap_or_default();
        object.len() == 1
            && object.get("name").is_some_and(|name| self.cursor.options.lists_tool(name))
    }

    /// Whether `rest` starts with a call to a listed tool, with one in Gemini's notation, or, outside
    /// a fence, with any `name(key=`.
    pub(super) fn is_python_call(&self, rest: &str) -> bool {
        if rest.strip_prefix("print(").unwrap_or(rest).starts_with(GEMINI) {
            return true;
        }
        let name = name_of(rest);
        if name.is_empty() {
            return false;
        }
        let Some(arguments) = rest.part(name.len()..).strip_prefix('(') else { return false };
        let arguments = arguments.trim_start();
        let key = name_of(arguments);
        let has_keyword = !key.is_empty() && arguments.part(key.len()..).starts_with('=');
        self.cursor.options.lists_tool(name) || has_keyword && self.reader.language().is_none()
    }
}

/// `[search(query)](https://example.com)`
pub fn is_link(rest: &str) -> bool {
    memchr::memmem::find(start_of_line(rest), b")](").is_some()
}

/// `bash(1) is the page of the manual.`
pub fn starts_sentence(rest: &str) -> bool {
    let line = start_of_line(rest);
    memchr::memrchr(b')', line).is_some_and(|at| matches!(line[at + 1..], [b' ', b'a'..=b'z', ..]))
}

fn start_of_line(rest: &str) -> &[u8] {
    first_line(&rest.as_bytes()[..rest.len().min(LINE_REACH)])
}

/// Whether the bracket that starts `rest` may hold calls, unlike that of `functools[1]`.
pub fn starts_call_list(rest: &str) -> bool {
    !past_openers(rest.part(1..), &[]).starts_with(|first: char| first.is_ascii_digit())
}

/// The dotted name that starts `rest`, or nothing.
pub fn name_of(rest: &str) -> &str {
    rest.part(..count(rest.as_bytes(), |byte| is_word_byte(byte) || byte == b'.'))
}

/// The `call:ls` of `Now call:ls`.
pub fn word_at_end(before: &str) -> &str {
    let len = count_back(before.as_bytes(), |byte| is_word_byte(byte) || b".:-".contains(&byte));
    before.part(before.len() - len..)
}

/// Whether `before` ends as the head of a call does, whatever became of its first marker: Mistral's
/// `ls[ARGS]`, or gpt-oss's `functions.ls<|message|>`.
pub fn ends_in_head_of_call(before: &str) -> bool {
    let mut recipient = before;
    for part in ["<|message|>", "json", "<|constrain|>", " "] {
        recipient = recipient.strip_suffix(part).unwrap_or(recipient);
    }
    let has_header = before.ends_with("<|message|>") || before.ends_with(" json");
    before.ends_with("[ARGS]") || has_header && word_at_end(recipient).contains("functions.")
}

/// Whether an object between `before` and `after` is the end of a call that has lost its start:
/// `"arguments": {...}}`, or gpt-oss's `{...}<|call|>`.
pub fn is_tail_of_call(before: &str, after: &str) -> bool {
    after.starts_with("<|call|>") || after.starts_with('}') && ends_in_key_of_arguments(before)
}
