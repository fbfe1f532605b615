//! Follows a text from call to call, and weighs where each stands and what is said around it.
//!
//! `markers`, `unmarked` and `fences` each take one kind of piece. `words` weighs the prose between
//! the calls, and `end` what is open when the text stops.

mod end;
mod fences;
mod markers;
mod seen;
mod shapes;
mod unmarked;
mod words;

pub use seen::Seen;

use super::Written;
use super::cursor::Cursor;
use crate::calls::assembler::Draft;
use crate::gate::Options;
use crate::markup::{Piece, Reader, Role, Side, Surroundings, Voice, marker};
use crate::rule::Rule;
use crate::text::{Slice, Text};
use fences::SoleFence;
use markers::Pairing;
use seen::Doubt;

pub const BYTE_ORDER_MARK: char = '\u{FEFF}';
const UNKNOWN_FORM: &str = "the text holds something like a call, in no known form";
/// So many tokens may end a text that is over.
const MOST_CLOSING_TOKENS: usize = 8;

pub struct Scan<'a> {
    pub text: &'a str,
    pub reader: Reader,
    pub cursor: Cursor<'a>,
    pub seen: Seen,
}

/// Reads all of a text that has ended.
pub fn read(text: &str, options: &Options) -> Written {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let mut scan = Scan::new(body, options);
    scan.take_rest();
    scan.finish(text.len() - body.len())
}

impl<'a> Scan<'a> {
    /// A scan at the start of a text that has ended.
    pub fn new(text: &'a str, options: &'a Options) -> Self {
        let cursor = Cursor::new(text, options);
        Self { text, reader: Reader::default(), cursor, seen: Seen::default() }
    }

    pub fn next_piece(&mut self, stop: usize) -> Option<Piece<'a>> {
        self.reader.next(Text::valid(self.text.as_bytes()), stop)
    }

    pub fn has_too_many_calls(&self) -> bool {
        self.cursor.options.has_too_many(self.cursor.drafts.len())
    }

    pub fn take_rest(&mut self) {
        while let Some(piece) = self.next_piece(self.text.len()) {
            self.take(piece);
            if self.has_too_many_calls() {
                return self.seen.markup.add_unread(self.reader.pos);
            }
        }
    }

    pub fn take(&mut self, piece: Piece<'a>) {
        if let Some(rule) = rule_around(&piece) {
            self.seen.around.insert(rule);
        }
        self.note_markup(&piece);
        match piece {
            Piece::Text => self.take_text(),
            Piece::Label(span, Role::Call) if !self.is_quoted(span.start) => {
                let first = self.cursor.drafts.len();
                self.read_at(span.start, Cursor::react);
                self.doubt_unlisted(first);
            }
            Piece::Label(span, Role::Speaker) => self.heed_other_voice(span.end),
            Piece::Label(..) | Piece::EmptyLine => {}
            Piece::Quote(span) | Piece::Reasoning(span) => self.pause_prose(span),
            Piece::Fence(span) => self.take_fence(span),
            // Its opener was in the prompt, so all that came before was reasoning, or someone else's.
            Piece::Unopened(span, closer)
                if matches!(closer.role, Some(Role::Reasoning | Role::Speaker)) =>
            {
                self.cursor.drafts.clear();
                self.seen.restart(span.end);
            }
            Piece::Unopened(span, closer) => self.take_closer(span, &closer, Pairing::Unopened),
            Piece::Marker(span, closer) if closer.side == Side::Closes => {
                self.take_closer(span, &closer, Pairing::Opened)
            }
            Piece::Marker(span, opener) => self.take_opener(span, &opener),
        }
    }

    fn note_markup(&mut self, piece: &Piece) {
        match piece {
            Piece::Reasoning(span) => {
                self.seen.markup.add(span.clone());
                if self.seen.markup.calls_from.is_some() {
                    self.seen.later_reasoning.push(span.clone());
                }
            }
            Piece::Unopened(span, closer) if closer.role == Some(Role::Reasoning) => {
                self.seen.markup.add(0..span.end)
            }
            Piece::Marker(span, marker) | Piece::Unopened(span, marker)
                if !self.is_quoted(span.start) =>
            {
                self.seen.markup.add_marker(span.clone(), marker)
            }
            _ => {}
        }
    }

    /// Reads the calls of one form that start at `start`. Returns whether there were any.
    fn read_at(&mut self, start: usize, form: impl FnOnce(&mut Cursor<'a>) -> Option<()>) -> bool {
        let first = self.cursor.drafts.len();
        let voice = self.surroundings(start).voice;
        self.cursor.rest = self.text.part(start..);
        if form(&mut self.cursor).is_none() {
            self.cursor.drafts.truncate(first);
            return false;
        }
        let end = self.text.len() - self.cursor.rest.len();
        self.pause_prose(start..end);
        self.seen.markup.add_call(start..end);
        self.seen.calls_end = end;
        self.heed_words_after(first);
        self.heed_words_before(first);
        if let Some(doubt) = self.doubt_in(voice) {
            self.cursor.fault_from(first, doubt.rule, doubt.message);
        }
        self.seen.last_calls = first;
        self.reader.pass_value(end.max(self.reader.pos), false);
        true
    }

    /// Why a call that has just been read in this `voice` is in doubt, if it is.
    fn doubt_in(&self, voice: Voice) -> Option<Doubt> {
        if self.reader.in_doubt {
            Some(Doubt::OPEN_REASONING)
        } else if voice == Voice::Unknown {
            Some(Doubt::UNKNOWN_TAG)
        } else {
            self.seen.doubt
        }
    }

    /// Where no marker says that the calls from `first` on are calls, only a tool's name does.
    fn doubt_unlisted(&mut self, first: usize) {
        let Some(tools) = &self.cursor.options.calls.tools else { return };
        for draft in self.cursor.drafts[first..].iter_mut().filter(|draft| !draft.name.is_empty()) {
            draft.may_be_shown |= tools.find(None, &draft.name).is_none();
        }
    }

    /// Notes something that is shaped like a call.
    fn unread(&mut self) {
        if !self.follows_fault() {
            self.cursor.drafts.push(Draft::unread(UNKNOWN_FORM));
        }
        self.cursor.last().may_be_shown = false;
    }

    /// Notes something that is shaped like a call, but may as well be code or an ordinary tag.
    fn unread_or_shown(&mut self) {
        if !self.follows_fault() {
            self.cursor.drafts.push(Draft { may_be_shown: true, ..Draft::unread(UNKNOWN_FORM) });
        }
    }

    /// A run of faults is one refusal.
    fn follows_fault(&self) -> bool {
        self.cursor.drafts.last().is_some_and(|last| !last.is_sound())
    }

    /// Whether what stands at `at` is only shown: in code, in a block quote or in another voice.
    fn is_quoted(&self, at: usize) -> bool {
        let around = self.surroundings(at);
        around.is_quoted() || around.is_fenced() && self.seen.fence != Some(SoleFence::Alone)
    }

    fn surroundings(&self, at: usize) -> Surroundings {
        Surroundings::of(&self.reader, Text::valid(self.text.as_bytes()), at)
    }

    fn in_section(&self) -> bool {
        self.seen.section.is_some()
    }

    /// Whether only white space stands between the last call and `at`.
    fn follows_call(&self, at: usize) -> bool {
        let gap = self.text.get(self.seen.calls_end..at);
        self.seen.calls_end > 0 && gap.is_some_and(|gap| gap.trim_start().is_empty())
    }
}

/// The rule that would remove this piece from around a value. A call's own markers are a part of it.
fn rule_around(piece: &Piece) -> Option<Rule> {
    match piece {
        Piece::Fence(_) => Some(Rule::CodeFence),
        Piece::Quote(_) => Some(Rule::BlockQuote),
        Piece::Reasoning(_) => Some(Rule::Reasoning),
        Piece::Marker(_, marker) | Piece::Unopened(_, marker) => match marker.role {
            Some(Role::Call | Role::Argument) => None,
            Some(Role::Reasoning) => Some(Rule::Reasoning),
            _ => Some(Rule::SpecialToken),
        },
        Piece::Label(..) | Piece::EmptyLine | Piece::Text => None,
    }
}

/// Whether `rest` holds nothing but white space and tokens that end something.
fn is_over(rest: &str) -> bool {
    past_closers(rest).is_empty()
}

/// `rest` without the white space and the tokens that end something at its start.
fn past_closers(mut rest: &str) -> &str {
    for _ in 0..MOST_CLOSING_TOKENS {
        rest = rest.trim_start();
        let Some(token) = marker(rest.as_bytes()) else { break };
        let is_end =
            token.side == Side::Closes || matches!(token.role, Some(Role::Padding | Role::Speaker));
        if !is_end {
            break;
        }
        rest = rest.part(token.len..);
    }
    rest
}
