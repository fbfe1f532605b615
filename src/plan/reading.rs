//! One way to read a document, with what it has cost so far.
//!
//! A plain edit costs about 10. The tolls here charge moves that need no edit but are unlikely.

use super::cues;
use super::document::Style;
use super::outlook::Outlook;
use super::tail::Tail;
use crate::grammar::{Effect, Expect, Frames, Inside, Move, Quote, State};
use crate::rule::{Rule, RuleSet};
use crate::text::*;

pub type Cost = i32;
/// Of two readings that cost the same, the one with fewer edits is right more often.
pub type Rank = (Cost, u32);

static BRACKETS: ByteSet = ByteSet::of(b"{}[]()");

#[derive(Clone)]
pub struct Reading {
    pub state: State,
    pub cost: Cost,
    pub habits: RuleSet,
    /// Its latest edit in the search's trail.
    pub trail: Option<u32>,
    /// Its latest guess, and where that ended.
    pub last_guess: Option<(Rule, usize)>,
    /// How many keys and values it has read since.
    pub calm_tokens: u32,
    pub tally: Tally,
    pub outlook: Outlook,
    /// How far the last line's indentation was from what the depth predicts.
    pub skew: Option<isize>,
    /// Set once the document has ended and the text after it is being weighed.
    pub tail: Option<Tail>,
}

/// All that decides how a reading goes on. Of two at one position with the same future, only the
/// cheaper need be kept.
#[derive(PartialEq)]
pub enum Future {
    Document {
        nest: (Frames, usize),
        place: (Expect, Inside),
        cues: (bool, i8, bool),
        moved_separator: bool,
    },
    Tail((u8, bool)),
}

/// What the current string has held so far.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub start: usize,
    /// Openers less closers.
    pub brackets: i8,
    /// Whether the last closer had no opener.
    pub overclosed: bool,
    pub has_inner_quotes: bool,
    /// An inner quote is waiting for its partner.
    pub quote_open: bool,
    pub escaped_quote_open: bool,
    pub fence_open: bool,
}

impl Tally {
    fn count(&mut self, bytes: &[u8]) {
        if bytes.starts_with(b"\\\"") {
            self.escaped_quote_open ^= true;
        }
        for byte in bytes.iter().filter(|&&byte| BRACKETS.contains(byte)) {
            match byte {
                b'{' | b'[' | b'(' => self.brackets = self.brackets.saturating_add(1),
                b'}' | b']' | b')' => {
                    self.overclosed = self.brackets == 0 && *byte != b')';
                    self.brackets = (self.brackets - 1).max(0);
                }
                _ => {}
            }
        }
    }
}

impl Reading {
    pub fn new(state: State, habits: RuleSet) -> Self {
        let tally = Tally { start: state.pos, ..Tally::default() };
        let (trail, last_guess, skew, tail) = (None, None, None, None);
        Self {
            state,
            cost: 0,
            habits,
            trail,
            last_guess,
            calm_tokens: 0,
            tally,
            outlook: Outlook::default(),
            skew,
            tail,
        }
    }

    /// Where the search files it.
    pub fn pos(&self) -> usize {
        self.tail.map_or(self.state.pos, |tail| tail.pos)
    }

    #[inline]
    pub fn rank(&self) -> Rank {
        (self.cost, self.state.edits as u32)
    }

    #[inline]
    pub fn future(&self) -> Future {
        if let Some(tail) = self.tail {
            return Future::Tail(tail.future());
        }
        let (state, tally) = (&self.state, self.tally);
        let cues = (tally.quote_open, tally.brackets.min(2), tally.has_inner_quotes);
        Future::Document {
            nest: state.nest.likeness(),
            place: (state.expect, state.inside),
            cues: if state.inside == Inside::Nothing { Default::default() } else { cues },
            moved_separator: self.just_guessed(Rule::WrongSeparator),
        }
    }

    pub fn end_document(&mut self, text: Text) {
        self.tail = Some(Tail::after_close(self.state.pos));
        // A guessed closer must not make the remaining items into values of their own for free.
        let guessed_closer = [Rule::MissingCloser, Rule::WrongBracket]
            .iter()
            .any(|&rule| self.habits.contains(rule));
        let next = skip(text.after(self.state.pos), |byte| is_space(byte) || byte == b',');
        self.cost += 10 * Cost::from(guessed_closer && matches!(next, [b'{' | b'[', ..]));
    }

    /// Whether its latest guess was under `rule` and nothing but white space has been read since.
    pub fn just_guessed(&self, rule: Rule) -> bool {
        self.last_guess == Some((rule, self.state.pos))
    }

    /// Charges the tolls for `next` and notes what it passes, before it is taken.
    pub fn observe(&mut self, text: Text, style: &Style, next: &Move) {
        let passed = &text.bytes[self.state.pos.min(next.end)..next.end];
        match self.state.inside {
            Inside::String(quote) => self.observe_in_string(text, style, quote, next, passed),
            Inside::Nothing => self.observe_indentation(style, next, passed),
            _ => {}
        }
        match next.effect {
            Effect::String(_) => self.tally = Tally { start: next.end, ..Tally::default() },
            Effect::Colon | Effect::Comma { .. } => self.calm_tokens += 1,
            _ => {}
        }
    }

    fn observe_in_string(
        &mut self,
        text: Text,
        style: &Style,
        quote: Quote,
        next: &Move,
        passed: &[u8],
    ) {
        let tally = &mut self.tally;
        if next.effect == Effect::LEAVE {
            let unbalanced = tally.has_inner_quotes && tally.brackets > 0;
            self.cost += 5 * Cost::from(tally.quote_open) + 4 * Cost::from(unbalanced);
            if self.state.in_key() {
                self.cost +=
                    odd_key_toll(&text.bytes[tally.start.min(self.state.pos)..self.state.pos]);
            }
            return;
        }
        // A closer that the string did not open, standing where the document's own would.
        let rest = text.after(self.state.pos);
        let is_marked =
            |rest: &[u8]| at_line_end(&rest[1..]) && rest.len() > 2 || rest[1..].starts_with(b"<");
        if tally.brackets == 0
            && cues::closes_container(rest)
            && rest[0] != b')'
            && (is_marked(rest) || cues::ends_in_quote(text.behind(self.state.pos, 3)))
        {
            self.cost += 4;
        }
        if next.edit.as_ref().is_none_or(|edit| edit.rule != Rule::JoinedStrings) {
            tally.count(passed);
        }
        if passed == b"\n" && quote != Quote::Backtick {
            let line = skip(text.after(next.end), is_blank);
            if line.starts_with(b"```") {
                tally.fence_open ^= true;
                self.cost += 2;
            } else if style.restarts(text, next.end) {
                self.cost += 12;
            }
        }
    }

    fn observe_indentation(&mut self, style: &Style, next: &Move, passed: &[u8]) {
        if style.indent == 0 || matches!(next.effect, Effect::Nothing | Effect::Enter(_)) {
            return;
        }
        let space = &passed[..count(passed, is_space)];
        let indent = count_back(space, |byte| byte != b'\n');
        if indent == space.len() {
            return;
        }
        let depth = self.state.nest.depth() - usize::from(next.effect == Effect::Close);
        let skew = indent as isize - (depth * style.indent) as isize;
        match self.skew.replace(skew) {
            Some(before) if before > skew => self.cost += 7,
            Some(before) if before < skew => self.cost += 4,
            _ => {}
        }
    }
}

/// Keys are short and tidy. One that is not has usually swallowed punctuation or prose.
fn odd_key_toll(key: &[u8]) -> Cost {
    let ragged = |byte: Option<&u8>| byte.is_some_and(|byte| b" ,:\n".contains(byte));
    let is_odd = ragged(key.first())
        || ragged(key.last())
        || key.len() > 64
        || key.iter().any(|&byte| const { &ByteSet::of(b"{}[]\n,") }.contains(byte));
    4 * Cost::from(is_odd)
}
