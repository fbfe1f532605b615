//! A position in the text, with the steps that the forms of a call have in common.

use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::markup::{Marker, Role, Side, ends_in_half_tag, marker};
use crate::rule::Rule;
use crate::text::Slice;

pub const TEXT_AFTER_ARGUMENTS: &str =
    "other text follows the arguments, where the call should end";
/// A text that ends within so many bytes of a marker's start may have been cut there.
const CUT_REACH: usize = 64;

pub struct Cursor<'a> {
    pub rest: &'a str,
    pub options: &'a Options,
    pub drafts: Vec<Draft>,
    /// The text from the first bracket that was found not to close.
    pub unclosed: Option<&'a str>,
}

pub struct Bracketed<'a> {
    pub text: &'a str,
    /// It never closes, so it is all the text there is.
    pub is_open: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str, options: &'a Options) -> Self {
        Self { rest, options, drafts: Vec::new(), unclosed: None }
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
        let rest = self.rest.trim_start();
        is_cut_in_tag(rest) && !rest.contains('>')
    }

    pub fn peek_marker(&self) -> Option<Marker<'a>> {
        marker(self.rest.trim_start().as_bytes())
    }

    pub fn eat_marker(&mut self, is_it: impl Fn(&Marker) -> bool) -> Option<Marker<'a>> {
        let found = self.peek_marker().filter(is_it)?;
        self.rest = self.rest.trim_start().part(found.len..);
        Some(found)
    }

    /// Passes the start of a block of JSON, and returns whether there was one.
    pub fn eat_fence(&mut self) -> bool {
        if self.eat("```").is_none() {
            return false;
        }
        self.rest = self.rest.strip_prefix("json").unwrap_or(self.rest);
        true
    }

    /// Passes `token` if it is next, after any white space.
    pub fn eat(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    /// Takes the name or the id that is next.
    pub fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let len = rest.find(|next: char| !next.is_alphanumeric() && !"_-.:/".contains(next));
        let (word, rest) = rest.halves(len.unwrap_or(rest.len()));
        if word.is_empty() {
            return None;
        }
        self.rest = rest;
        Some(word)
    }

    /// Takes the bracketed text that is next.
    pub fn bracketed(&mut self) -> Option<Bracketed<'a>> {
        let rest = self.rest.trim_start();
        if !rest.starts_with(['{', '[', '(']) {
            return None;
        }
        let len = self.bracketed_len(rest);
        let (text, rest) = rest.halves(len.unwrap_or(rest.len()));
        self.rest = rest;
        Some(Bracketed { text, is_open: len.is_none() })
    }

    /// The length up to the bracket that closes the one at the start of `rest`.
    pub fn bracketed_len(&mut self, rest: &'a str) -> Option<usize> {
        let len = Brackets::default().closed_after(rest);
        if len.is_none() {
            self.unclosed.get_or_insert(rest);
        }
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

    /// Gives the call being read its arguments.
    pub fn set_arguments(&mut self, json: &str, is_open: bool) {
        let draft = self.last();
        draft.arguments = Arguments::of(json);
        draft.is_open = is_open;
    }

    /// Faults each call from `first` on.
    pub fn fault_from(&mut self, first: usize, rule: Rule, message: &str) {
        for draft in &mut self.drafts[first..] {
            draft.fault(rule, message);
        }
    }

    /// Reads the JSON arguments of the call that `opener` started, and what closes it.
    pub fn arguments(&mut self, opener: &Marker) -> Option<()> {
        let is_fenced = self.eat_fence();
        match self.bracketed() {
            Some(Bracketed { text, is_open }) => self.set_arguments(text, is_open),
            None => {
                self.last().is_open = !self.peek_marker().is_some_and(|next| next.closes(opener))
            }
        }
        // The text may end before the closing fence, or inside it.
        if is_fenced && self.eat("```").is_none() && "```".starts_with(self.rest.trim()) {
            self.last().is_open |= !self.is_at_end();
            self.rest = "";
        }
        self.close(opener)
    }

    /// Ends the last call. Its closer may be missing at the end, since a stop sequence is not sent.
    pub fn close(&mut self, opener: &Marker) -> Option<()> {
        let closer = self.eat_marker(|next| next.closes(opener) && next.side == Side::Closes);
        if closer.is_some() || self.is_at_end() {
            return Some(());
        }
        if self.ends_in_half_marker() {
            self.last().is_open = true;
        } else if !self.sees_end_of_call() {
            self.last().fault(Rule::MalformedCall, TEXT_AFTER_ARGUMENTS);
        }
        Some(())
    }

    /// Whether what is next ends a call that has no closer: a token, `</s>`, another call's marker, or
    /// a header of gpt-oss that has lost its tokens.
    fn sees_end_of_call(&self) -> bool {
        let ends_call =
            |next: Marker| next.is_token || next.name == "s" || next.role == Some(Role::Call);
        self.peek_marker().is_some_and(ends_call) || self.sees("assistant")
    }

    /// A marker announced a call, and none could be read.
    pub fn unreadable(&mut self) {
        let is_cut = self.rest.len() < CUT_REACH && !self.rest.contains('\n');
        // A run of them is one refusal, or each few bytes would cost a whole report.
        if let Some(last) = self.drafts.last_mut()
            && last.name.is_empty()
            && last.arguments.is_empty()
        {
            last.is_open |= is_cut;
            return;
        }
        let draft = self.start("");
        draft.is_open = is_cut;
        draft.fault(Rule::MalformedCall, "the call is in no known form");
    }
}

/// Whether `rest` starts a tag, and soon ends inside one: `</param`
pub fn is_cut_in_tag(rest: &str) -> bool {
    rest.len() < CUT_REACH && rest.starts_with('<') && ends_in_half_tag(rest.as_bytes())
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
                (Some(open), _) if byte == open => self.quote = None,
                (None, b'"') => self.quote = Some(byte),
                (None, b'\'') if !self.is_in_word => self.quote = Some(byte),
                (None, b'{' | b'[' | b'(') => self.depth += 1,
                (None, b'}' | b']' | b')') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            self.is_in_word = byte.is_ascii_alphanumeric();
            self.depth == 0
        })?;
        Some(last + 1)
    }
}
