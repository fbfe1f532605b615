//! A position in the text, with the steps that the forms of a call have in common.

use crate::calls::arguments::Arguments;
use crate::calls::assembler::Draft;
use crate::calls::judge::Judge;
use crate::rule::Rule;

pub struct Cursor<'a> {
    pub rest: &'a str,
    pub judge: &'a Judge<'a>,
    pub drafts: Vec<Draft>,
    pub cut_in: Option<&'static str>,
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a str, judge: &'a Judge<'a>) -> Self {
        Self { rest, judge, drafts: Vec::new(), cut_in: None }
    }

    pub fn skip(&mut self, len: usize) {
        self.rest = &self.rest[len..];
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim_start().is_empty()
    }

    /// Whether `token` is next, after any white space.
    pub fn sees(&self, token: &str) -> bool {
        self.rest.trim_start().starts_with(token)
    }

    /// Whether the text ends before all of `token`.
    pub fn ends_before(&self, token: &str) -> bool {
        token.starts_with(self.rest.trim_start())
    }

    pub fn eat(&mut self, token: &str) -> Option<()> {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest)
    }

    /// A name or an id.
    pub fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let len = rest.find(|next: char| !next.is_alphanumeric() && !"_-.:/".contains(next));
        let (word, rest) = rest.split_at(len.unwrap_or(rest.len()));
        (!word.is_empty()).then(|| self.rest = rest).map(|()| word)
    }

    /// The bracketed text that is next. If it never closes, that is all the text there is.
    pub fn bracketed(&mut self) -> Option<(&'a str, bool)> {
        let rest = self.rest.trim_start();
        let len = rest.starts_with(['{', '[', '(']).then(|| bracketed_len(rest))?;
        let (text, rest) = rest.split_at(len.unwrap_or(rest.len()));
        self.rest = rest;
        Some((text, len.is_none()))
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

    /// Reads the JSON arguments of the call that was started, and then one of `closers`.
    pub fn arguments(&mut self, closers: &[&str]) -> Option<()> {
        match self.bracketed() {
            Some((text, is_open)) => {
                (self.last().arguments, self.last().is_open) = (Arguments::of(text), is_open);
            }
            None => self.last().is_open = !closers.iter().any(|closer| self.sees(closer)),
        }
        self.close(closers)
    }

    /// Ends the last call. Its closer may be missing at the end, since a stop sequence is not sent.
    pub fn close(&mut self, closers: &[&str]) -> Option<()> {
        if closers.iter().any(|closer| self.eat(closer).is_some()) || self.is_at_end() {
            return Some(());
        }
        let is_marker = |marker: &str| self.sees(marker);
        if closers.iter().any(|closer| self.ends_before(closer)) {
            self.last().is_open = true;
        } else if !["<|", "<｜", "</s>", "<tool_call>", "<function=", "[TOOL_CALLS]"]
            .into_iter()
            .any(is_marker)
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

/// The length up to the bracket that closes the first one, outside strings in either quotes.
pub fn bracketed_len(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    let closes = |&(_, byte): &(usize, u8)| {
        depth = (depth + usize::from(b"{[(".contains(&byte)))
            .saturating_sub(b"}])".contains(&byte).into());
        depth == 0
    };
    outside_strings(text).find(closes).map(|(at, _)| at + 1)
}

/// The bytes outside strings, with their positions. An apostrophe in a word opens none.
pub fn outside_strings(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut quote, mut escaped, mut previous) = (None, false, b' ');
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let was_outside = quote.is_none();
        match quote {
            Some(_) if escaped => escaped = false,
            Some(_) if byte == b'\\' => escaped = true,
            Some(open) => quote = quote.filter(|_| byte != open),
            None if byte == b'"' || byte == b'\'' && !previous.is_ascii_alphanumeric() => {
                quote = Some(byte)
            }
            None => {}
        }
        previous = byte;
        was_outside && quote.is_none()
    })
}
