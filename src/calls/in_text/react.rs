//! ReAct's `Action:` with `Action Input:`.

use super::cursor::{Bracketed, Cursor, TEXT_AFTER_ARGUMENTS};
use crate::rule::Rule;
use crate::text::Slice;

/// What a model writes for an action when it takes none.
const NO_ACTIONS: [&str; 5] = ["final answer", "none", "n/a", "finish", "no action"];
const INPUT_LABELS: &[&str] = &["action input", "action_input"];
/// The colon of a label stands within so many bytes of its start.
const LONGEST_LABEL: usize = 32;

impl<'a> Cursor<'a> {
    pub fn react(&mut self) -> Option<()> {
        if self.label(INPUT_LABELS).is_some() {
            self.start("").is_open = false;
            self.last().fault(Rule::UnreadCall, "an action's input has no action before it");
            return Some(());
        }
        self.label(&["action"])?;
        let name = self.action_name()?;
        let has_input = self.label(INPUT_LABELS).is_some();
        let is_tool = self.options.lists_tool(name.split(['(', '[', ' ']).next()?);
        let is_no_action = NO_ACTIONS.iter().any(|none| name.eq_ignore_ascii_case(none));
        let seems_call = has_input || self.sees_object_under(name);
        if !is_tool && (!seems_call || is_no_action) {
            return None;
        }
        let is_cut = self.is_at_end();
        self.start(name).is_open = is_cut;
        let is_fenced = self.eat_fence() || self.eat("`").is_some();
        match self.bracketed() {
            Some(Bracketed { text, is_open })
                if has_input && !name.contains(char::is_whitespace) =>
            {
                self.set_arguments(text, is_open)
            }
            _ => {
                let message = "an action must be a tool's name, and its input a JSON object";
                self.last().fault(Rule::UnreadCall, message);
            }
        }
        if is_fenced {
            self.rest = self.rest.trim_start().trim_start_matches('`');
        }
        if !self.rest.split(['\n', '<']).next()?.trim().is_empty() {
            self.last().fault(Rule::MalformedCall, TEXT_AFTER_ARGUMENTS);
        }
        Some(())
    }

    /// Whether the action is one word, and its next line is an object behind any other label, or none:
    /// `Input: {"path": "src"}`
    fn sees_object_under(&self, name: &str) -> bool {
        let next_line = self.rest.trim_start().bytes().take_while(|&byte| byte != b'\n');
        let is_one_word = !name.is_empty() && !name.contains(char::is_whitespace);
        is_one_word && next_line.take(LONGEST_LABEL).any(|byte| byte == b'{')
    }

    /// Takes the rest of the line, up to any `Action Input`, and gives it without its decoration.
    fn action_name(&mut self) -> Option<&'a str> {
        let line = self.rest.split('\n').next()?;
        let written = line.part(..line.find("Action Input").unwrap_or(line.len()));
        self.skip(written.len());
        Some(written.trim_matches(|mark: char| mark.is_whitespace() || "\"'`*[],".contains(mark)))
    }

    /// Passes one of `names` and its colon, in bold or not, and perhaps with the number of its step.
    fn label(&mut self, names: &[&str]) -> Option<()> {
        let is_decoration = |mark: char| mark.is_whitespace() || "*#".contains(mark);
        let rest = self.rest.trim_start_matches(is_decoration);
        let end = rest.bytes().take(LONGEST_LABEL).position(|byte| byte == b':')?;
        let name = rest
            .part(..end)
            .trim_end_matches(|mark: char| is_decoration(mark) || mark.is_ascii_digit());
        if !names.iter().any(|known| name.eq_ignore_ascii_case(known)) {
            return None;
        }
        self.rest = rest.part(end + 1..).trim_start_matches('*');
        Some(())
    }
}
