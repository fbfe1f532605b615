//! A position in the text, with the steps that the forms of a call have in common.

use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::markup::{Marker, Role, Side, ends_in_half_tag, marker};
use crate::rule::Rule;
use crate::text::Slice;

pub struct Cursor<'a> {
    pub rest: &'a str,
    pub options: &'a Options,
    pub drafts: Vec<Draft>,
    pub cut_in: Option<&'static str>,
    /// The text from the first bracket that was found not to close.
    pub unclosed: Option<&'a str>,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str, options: &'a Options) -> Self {
        Self { rest, options, drafts: Vec::new(), cut_in: None, unclosed: None }
    }

    pub fn skip(&mut self, len: usize) {
        self.rest = self.rest.part(len..);
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    /// Whether `token` is next, after any white space.
    pub fn sees(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    /// Whether all that is left is the start of a marker.
    pub fn ends_in_half_marker(&self) -> bool {
        let rest = self.rest.trim_start().as_bytes();
        rest.len() < 64 && rest.starts_with(b"<") && ends_in_half_tag(rest) && !rest.contains(&b'>')
    }

    pub fn peek_marker(&self) -> Option<Marker<'a>> {
        marker(self.rest.trim_start().as_bytes())
    }

    pub fn eat_marker(&mut self, is_it: impl Fn(&Marker) -> bool) -> Option<Marker<'a>> {
        self.peek_marker()
            .filter(is_it)
            .inspect(|found| self.rest = self.rest.trim_start().part(found.len..))
    }

    /// The start of a block of JSON.
    pub fn eat_fence(&mut self) -> bool {
        self.eat("```")
            .inspect(|()| self.rest = self.rest.strip_prefix("json").unwrap_or(self.rest))
            .is_some()
    }

    pub fn eat(&mut self, token: &str) -> Option<()> {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest)
    }

    /// A name or an id.
    pub fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let len = rest.find(|next: char| !next.is_alphanumeric() && !"_-.:/".contains(next));
        let (word, rest) = rest.halves(len.unwrap_or(rest.len()));
        (!word.is_empty()).then(|| self.rest = rest).map(|()| word)
    }

    /// The bracketed text that is next. If it never closes, that is all the text there is.
    pub fn bracketed(&mut self) -> Option<(&'a str, bool)> {
        let rest = self.rest.trim_start();
        let len = rest.starts_with(['{', '[', '(']).then(|| self.bracketed_len(rest))?;
        let (text, rest) = rest.halves(len.unwrap_or(rest.len()));
        self.rest = rest;
        Some((text, len.is_none()))
    }

    /// The length up to the bracket that closes the one at the start of `rest`.
    pub fn bracketed_len(&mut self, rest: &'a str) -> Option<usize> {
        let len = Brackets::default().closed_after(rest);
        self.unclosed = self.unclosed.or(len.is_none().then_some(rest));
        len
    }

    /// Starts a call to `name`, which is open until something closes it.
    pub fn start(&mut self, name: &str) -> &mut Draft {
        self.drafts.push(Draft { name: name.to_owned(), is_open: true, ..Draft::default() });
        self.last()
    }

    /// The call being read.
    pub fn last(&mut self) -> &mut Draft {
        let last = self.drafts.len() - 1;
        &mut self.drafts[last]
    }

    pub fn fault_from(&mut self, first: usize, rule: Rule, message: &str) {
        self.drafts[first..].iter_mut().for_each(|draft| draft.fault(rule, message));
    }

    /// Reads the JSON arguments of the call that `opener` started, and what closes it.
    pub fn arguments(&mut self, opener: &Marker) -> Option<()> {
        let is_fenced = self.eat_fence();
        match self.bracketed() {
            Some((text, is_open)) => {
                (self.last().arguments, self.last().is_open) = (Arguments::of(text), is_open)
            }
            None => {
                self.last().is_open = !self.peek_marker().is_some_and(|next| next.closes(opener))
            }
        }
        if is_fenced && self.eat("```").is_none() && "```".starts_with(self.rest.trim()) {
            self.last().is_open |= !self.is_at_end();
            self.rest = "";
        }
        self.close(opener)
    }

    /// Ends the last call. Its closer may be missing at the end, since a stop sequence is not sent.
    pub fn close(&mut self, opener: &Marker) -> Option<()> {
        if self.eat_marker(|next| next.closes(opener) && next.side == Side::Closes).is_some()
            || self.is_at_end()
        {
            return Some(());
        }
        let ends_call = |next: Marker| next.is_token || next.role == Some(Role::Call);
        if self.ends_in_half_marker() {
            self.last().is_open = true;
        } else if !self.peek_marker().is_some_and(|next| next.name == "s" || ends_call(next))
            && !self.rest.trim_start().starts_with("assistant")
        {
            self.last().fault(
                Rule::MalformedCall,
                "other text follows the arguments, where the call should end",
            );
        }
        Some(())
    }

    /// A marker announced a call, and none could be read.
    pub fn unreadable(&mut self) {
        let is_cut = !self.rest.bytes().take(64).any(|byte| byte == b'\n') && self.rest.len() < 64;
        // A run of them is one refusal, or each few bytes would cost a whole report.
        if let Some(last) =
            self.drafts.last_mut().filter(|last| last.name.is_empty() && last.arguments.is_empty())
        {
            last.is_open |= is_cut;
            return;
        }
        let draft = self.start("");
        draft.is_open = is_cut;
        draft.fault(Rule::MalformedCall, "the call is in no known form");
    }
}

/// Counts the brackets outside strings in either quotes, in a text that may come in parts.
#[derive(Default)]
pub struct Brackets {
    depth: usize,
    quote: Option<u8>,
    is_escaped: bool,
    /// An apostrophe in a word opens no string.
    is_in_word: bool,
}

impl Brackets {
    /// How much of `part` it takes to close the first bracket.
    pub fn closed_after(&mut self, part: &str) -> Option<usize> {
        let last = part.bytes().position(|byte| {
            match (self.quote, byte) {
                (Some(_), _) if self.is_escaped => self.is_escaped = false,
                (Some(_), b'\\') => self.is_escaped = true,
                (Some(open), _) => self.quote = self.quote.filter(|_| byte != open),
                (None, b'"') => self.quote = Some(byte),
                (None, b'\'') if !self.is_in_word => self.quote = Some(byte),
                (None, b'{' | b'[' | b'(') => self.depth += 1,
                (None, b'}' | b']' | b')') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
            self.is_in_word = byte.is_ascii_alphanumeric();
            self.depth == 0
        })?;
        Some(last + 1)
    }
}
