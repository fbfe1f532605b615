//! Calls written as Python: `[f(a=1), g(b="x")]` and `search.call(query="x")`.

use super::cursor::{Cursor, outside_strings};
use crate::calls::arguments::Arguments;
use crate::json::quote;
use crate::rule::Rule;

impl Cursor<'_> {
    pub fn python_list(&mut self) -> Option<()> {
        self.eat("[")?;
        self.python_call()?;
        while self.eat(",").is_some() && self.python_call().is_some() {}
        if self.eat("]").is_none() {
            self.last().is_open = true;
        }
        Some(())
    }

    pub fn python_call(&mut self) -> Option<()> {
        let name = self.word().filter(|_| self.rest.starts_with('('))?;
        let (text, is_open) = self.bracketed()?;
        let draft = self.start(name.strip_suffix(".call").unwrap_or(name));
        draft.is_open = is_open;
        match as_object(&text[1..text.len() - usize::from(!is_open)]) {
            Some(members) => draft.arguments = Arguments::of(&members),
            None => draft.fault(Rule::MalformedCall, "each argument must be written as name=value"),
        }
        Some(())
    }
}

/// The values stay as they are: the engine reads Python's literals, and refuses its expressions.
fn as_object(arguments: &str) -> Option<String> {
    let mut depth = 0isize;
    let commas = outside_strings(arguments).filter(|(_, byte)| {
        depth += isize::from(b"{[(".contains(byte)) - isize::from(b"}])".contains(byte));
        depth == 0 && *byte == b','
    });
    let (mut members, mut start) = (Vec::new(), 0);
    for end in commas.map(|(at, _)| at).chain([arguments.len()]) {
        let argument = arguments[std::mem::replace(&mut start, end + 1)..end].trim();
        if argument.is_empty() && end == arguments.len() {
            break;
        }
        let (name, value) = argument.split_once('=')?;
        let is_name =
            |name: &&str| !name.is_empty() && name.chars().all(unicode_ident::is_xid_continue);
        members.push(format!("{}: {}", quote(Some(name.trim()).filter(is_name)?), value.trim()));
    }
    Some(format!("{{{}}}", members.join(", ")))
}
