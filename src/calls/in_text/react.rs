//! ReAct's `Action:` with `Action Input:`.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
use crate::rule::Rule;
use crate::text::Slice;

/// What a model writes for an action when it takes none.
const NO_ACTIONS: [&str; 5] = ["final answer", "none", "n/a", "finish", "no action"];

impl Cursor<'_> {
    pub fn react(&mut self) -> Option<()> {
        if self.label(&["action input", "action_input"]).is_some() {
            self.start("").is_open = false;
            self.last().fault(Rule::UnreadCall, "an action's input has no action before it");
            return Some(());
        }
        self.label(&["action"])?;
        let line = self.rest.split('\n').next()?;
        let len = line.find("Action Input").unwrap_or(line.len());
        let name = line
            .part(..len)
            .trim_matches(|mark: char| mark.is_whitespace() || "\"'`*[],".contains(mark));
        self.skip(len);
        let has_input = self.label(&["action input", "action_input"]).is_some();
        let is_tool = self.options.lists_tool(name.split(['(', '[', ' ']).next()?);
        if !is_tool && (!has_input || NO_ACTIONS.iter().any(|none| name.eq_ignore_ascii_case(none)))
        {
            return None;
        }
        let is_cut = self.is_at_end();
        self.start(name).is_open = is_cut;
        let is_fenced = self.eat_fence() || self.eat("`").is_some();
        match self.bracketed().filter(|_| has_input && !name.contains(char::is_whitespace)) {
            Some((text, is_open)) => {
                (self.last().arguments, self.last().is_open) = (Arguments::of(text), is_open)
            }
            None => self.last().fault(
                Rule::UnreadCall,
                "an action must be a tool's name, and its input a JSON object",
            ),
        }
        if is_fenced {
            self.rest = self.rest.trim_start().trim_start_matches('`');
        }
        if !self.rest.split(['\n', '<']).next()?.trim().is_empty() {
            self.last().fault(
                Rule::MalformedCall,
                "other text follows the arguments, where the call should end",
            );
        }
        Some(())
    }

    /// One of `names` and its colon, in bold or not, and perhaps with the number of its step.
    fn label(&mut self, names: &[&str]) -> Option<()> {
        let is_decoration = |mark: char| mark.is_whitespace() || "*#".contains(mark);
        let rest = self.rest.trim_start_matches(is_decoration);
        let end = rest.bytes().take(32).position(|byte| byte == b':')?;
        let name = rest
            .part(..end)
            .trim_end_matches(|mark: char| is_decoration(mark) || mark.is_ascii_digit());
        let is_it = names.iter().any(|known| name.eq_ignore_ascii_case(known));
        is_it.then(|| self.rest = rest.part(end + 1..).trim_start_matches('*'))
    }
}
