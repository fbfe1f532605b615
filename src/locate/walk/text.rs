//! Takes what stands where a value could start: a value, a comment, or one byte of prose.

use super::Walk;
use crate::grammar;
use crate::locate::context;
use crate::locate::opening::opener;
use crate::markup::Language;
use crate::plan::TooDeep;
use crate::rule::Rule;
use crate::text::first_char;
use crate::text::utf8::PUNCTUATION_START;

const CLOSERS: [&str; 4] = ["}", "]", "｝", "］"];
/// How far before its `]` the `(` of an interval is looked for.
const LONGEST_INTERVAL: usize = 48;

impl Walk<'_, '_> {
    pub(super) fn take_text(&mut self) -> Result<(), TooDeep> {
        let reader = &self.walker.reader;
        let at = reader.pos;
        let rest = self.text.after(at);
        if opener(rest).is_some() {
            return self.take_bracketed();
        }
        let is_fresh = reader.is_fresh();
        let is_code = reader.language() == Some(Language::Other);
        let is_prose = reader.code_span(at).is_none() && !is_code;
        let may_be_quote = matches!(rest[0], b'"' | b'\'' | PUNCTUATION_START);
        let is_taken =
            if is_prose && may_be_quote && context::is_loose_member(self.text, at, is_fresh) {
                self.take_loose_member()?
            } else {
                is_fresh && (self.take_filler(rest) || self.take_unbracketed()?)
            };
        if is_taken {
            return Ok(());
        }
        if !is_code && rest[0] == b'"' && context::starts_member(rest) {
            self.survey.members.push(at);
        }
        if is_prose && CLOSERS.iter().any(|closer| rest.starts_with(closer.as_bytes())) {
            self.note_closer(at);
        }
        self.walker.reader.pass_prose(1);
        Ok(())
    }

    /// A closer in prose ends a bracket that prose opened, or else is a stray.
    fn note_closer(&mut self, at: usize) {
        if self.walker.open_in_prose > 0 {
            self.walker.open_in_prose -= 1;
        } else if !self.closes_interval(at) {
            self.survey.strays.push(at);
        }
    }

    /// `(0, 1]`
    fn closes_interval(&self, at: usize) -> bool {
        let mut before = self.text.behind(at, LONGEST_INTERVAL).iter();
        self.text.get(at) == Some(b']')
            && before.rfind(|byte| b"()\n\"".contains(byte)) == Some(&b'(')
    }

    /// A byte-order mark, an unusual space or a comment, where only values have stood so far.
    fn take_filler(&mut self, rest: &[u8]) -> bool {
        if let Some(space) = first_char(rest).filter(|&first| grammar::is_unusual_space(first)) {
            let rule = if space == '\u{FEFF}' { Rule::ByteOrderMark } else { Rule::UnusualSpace };
            self.mark(space.len_utf8(), rule);
            return true;
        }
        let is_heading = rest[0] == b'#' && !self.walker.in_fence();
        !is_heading && self.take_comment(rest)
    }

    fn take_comment(&mut self, rest: &[u8]) -> bool {
        let comment = grammar::comment_len(rest).map(|len| &rest[..len]);
        let has_no_end_in_sight = match comment {
            Some(comment) => grammar::outruns_piece(comment),
            None => rest.starts_with(b"/*"),
        };
        // A value after this may be inside the comment.
        if has_no_end_in_sight {
            self.walker.in_doubt = true;
            self.walker.reader.promise();
            return false;
        }
        let Some(comment) = comment else { return false };
        if hides_an_end(comment) {
            return false;
        }
        let rule = match grammar::doubt_in_comment(comment) {
            // Before the first value there is nothing that it could leave out.
            Some(Rule::PlaceholderComment) if !self.walker.values_seen => Rule::Comment,
            doubt => doubt.unwrap_or(Rule::Comment),
        };
        self.mark(comment.len(), rule);
        true
    }

    fn mark(&mut self, len: usize, rule: Rule) {
        let start = self.walker.reader.pos;
        self.walker.reader.pass_value(start + len, true);
        self.survey.marks.push((start..start + len, rule));
    }
}

/// Whether a comment would swallow a fence, or the closers of a document: `//example.com"}`.
fn hides_an_end(comment: &[u8]) -> bool {
    let brackets = |kinds: &[u8]| comment.iter().filter(|byte| kinds.contains(byte)).count();
    brackets(b"}]") > brackets(b"{[") || comment.windows(3).any(|part| part == b"```")
}
