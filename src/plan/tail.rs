//! Weighs the text after a document: the more it looks like the rest of it, the dearer it is to
//! call it prose.

use super::budget::{Budget, work};
use super::cues::{self, quoted_key_len};
use super::habits::Habits;
use super::reading::{Reading, Scene};
use super::weights::{Bill, Cost, Toll};
use crate::rule::Rule;
use crate::text::{ByteSet, Text, first_bytes, first_line, is_blank, is_space, skip, skip_back};

/// A longer line is weighed in pieces.
const LONGEST_LINE: usize = 512;
/// How far after a closed document a sign that it goes on is looked for.
const GLANCE_REACH: usize = 1024;

/// How far the text after a document has been weighed.
#[derive(Clone, Copy)]
pub struct Tail {
    pub pos: usize,
    /// Where the document stopped, if it was not closed.
    pub stop: Option<usize>,
    /// Brackets opened in the tail. What is inside them belongs to some other value.
    depth: u8,
    on_first_line: bool,
    is_past_fence: bool,
    /// The tail holds the remaining items of a list that a guess has ended.
    is_torn_off: bool,
}

/// Keys and unmatched closers, outside code spans.
#[derive(Default, PartialEq)]
struct Signs {
    closers: Cost,
    keys: Cost,
}

impl Tail {
    fn after_close(pos: usize) -> Self {
        Self {
            pos,
            stop: None,
            depth: 0,
            on_first_line: true,
            is_past_fence: false,
            is_torn_off: false,
        }
    }

    pub fn after_stop(pos: usize) -> Self {
        Self { stop: Some(pos), on_first_line: false, ..Self::after_close(pos) }
    }

    /// For a reading that has just closed its document.
    pub fn after_document(scene: &Scene, reading: &mut Reading, habits: &Habits) -> Self {
        let tail = Self::after_close(reading.state.pos);
        let bracket_rules = [Rule::MissingCloser, Rule::WrongBracket, Rule::StrayBracket];
        if !bracket_rules.into_iter().any(|rule| habits.rules.contains(rule)) {
            return tail;
        }
        // A guess about brackets must not make the remaining items into values of their own for
        // free.
        let rest = cues::skip_space(scene.text.after(tail.pos));
        let next = skip(rest, |byte| is_space(byte) || byte == b',');
        reading.bill.charge(Toll::TailAfterGuessedBracket, matches!(next, [b'{' | b'[', ..]));
        let items_go_on = match skip(rest, |byte| is_space(byte) || byte == b'}' || byte == b']') {
            [b',', item @ ..] => cues::starts_value(cues::skip_space(item)),
            _ => rest.starts_with(b"\""),
        };
        Self { is_torn_off: scene.style.is_list && items_go_on, ..tail }
    }

    /// All that decides how the tail goes on.
    pub fn future(self) -> [u64; 3] {
        // It stands where a reading has its frames, which are never all ones.
        const IN_TAIL: u64 = u64::MAX;
        let flags = u64::from(self.depth) << 3
            | u64::from(self.is_torn_off) << 2
            | u64::from(self.is_past_fence) << 1
            | u64::from(self.on_first_line);
        [self.pos as u64, IN_TAIL, flags]
    }

    /// Whether nothing further can count: the text ends, or a fence seals a closed document.
    pub fn is_final(self, text: Text) -> bool {
        let next = cues::skip_space(text.after(self.pos));
        self.pos == text.len() || self.on_first_line && next.starts_with(b"```")
    }

    /// Passes one line, or a piece of it, and charges for it.
    pub fn advance(&mut self, &Scene { text, .. }: &Scene, bill: &mut Bill) {
        let rest = text.after(self.pos);
        let line = first_line(first_bytes(rest, LONGEST_LINE));
        let starts_line = text.behind(self.pos, 1) == b"\n";
        let may_be_member = self.depth == 0 && !self.is_past_fence && starts_line;
        let Signs { closers, keys } = self.signs(line);
        bill.charge(Toll::TailMemberLine, may_be_member && keys == 0 && cues::is_member_line(line));
        bill.charge(Toll::TailCloser, closers);
        bill.charge(Toll::TailKey, keys);

        self.is_past_fence |= line.starts_with(b"```");
        self.is_torn_off &= !self.is_past_fence;
        if self.is_torn_off {
            // Each row may need guesses of its own, so to drop the rows must cost by their length
            // too.
            bill.charge(Toll::TornOffPerByte, line.len() as Cost);
            let ends_list = closers > 0 && skip_back(line, is_space).ends_with(b"]");
            self.is_torn_off = !ends_list;
        }

        // Blank space does not use up the first line, so that the start is still to be judged.
        if self.on_first_line && !skip(line, is_blank).is_empty() {
            self.on_first_line = false;
            charge_first_line(line, !starts_line, bill);
        }
        self.pos += line.len() + usize::from(rest.get(line.len()) == Some(&b'\n'));
    }

    /// Counts the signs in `line`, and follows its brackets.
    fn signs(&mut self, line: &[u8]) -> Signs {
        static MARKS: ByteSet = ByteSet::of(b"{}[]()\"'`");
        let mut signs = Signs::default();
        let mut in_string = false;
        let mut in_code = false;
        let mut parens = 0u32;
        let may_have_key = cues::may_have_colon(line);
        for (at, &byte) in line.iter().enumerate().filter(|&(_, &byte)| MARKS.contains(byte)) {
            // Outside brackets a quote may be prose, and so opens no string.
            in_string ^= byte == b'"' && self.depth > 0 && !line[..at].ends_with(b"\\");
            in_code ^= byte == b'`' && !in_string;
            if in_string || in_code {
                continue;
            }
            match byte {
                b'{' | b'[' => self.depth = self.depth.saturating_add(1),
                b'(' => parens += 1,
                b')' if parens > 0 => parens -= 1,
                // The interval `(0, 1]`
                b']' if parens > 0 && self.depth == 0 => parens -= 1,
                b'}' | b']' if self.depth > 0 => self.depth -= 1,
                // A run of one closer counts once.
                b'}' | b']' if !line[..at].ends_with(&[byte]) => signs.closers += 1,
                b'"' | b'\'' if self.depth == 0 && may_have_key => {
                    signs.keys += Cost::from(starts_member(&line[at..]));
                }
                _ => {}
            }
        }
        signs
    }
}

#[inline]
fn starts_member(rest: &[u8]) -> bool {
    quoted_key_len(rest).is_some_and(|len| cues::starts_value(skip(&rest[len..], is_blank)))
}

/// Charges for how the tail starts. `shares_line` is whether the document ends on that same line.
fn charge_first_line(line: &[u8], shares_line: bool, bill: &mut Bill) {
    let words = skip(line, is_blank);
    let eighths = words.len() as Cost / 8;
    match words {
        // A comma before another value, or before nothing.
        [b',' | b';', next @ ..] if matches!(skip(next, is_blank), [] | [b'{' | b'[', ..]) => {
            bill.charge(Toll::TailComma, 1);
        }
        // Another value, a tag, or the end of a code span, unless a string goes on through that.
        [b'{' | b'[' | b'<', ..] => {}
        [b'`', ..] if !shares_line || !words.contains(&b'"') => {}
        // One closer too many, which is a sign already.
        [closer @ (b'}' | b']'), ..] if holds_only(words, *closer) => {
            bill.charge(Toll::TailOnlyCloser, 1);
        }
        [b',' | b':' | b'"' | b'\'', ..] => {
            bill.charge(Toll::TailGlued, 1);
            bill.charge(Toll::TailPerEightBytes, eighths);
        }
        _ => {
            if shares_line {
                let is_glued = words.len() == line.len() && !words.starts_with(b".");
                bill.charge(Toll::TailGlued, is_glued);
                bill.charge(Toll::TailPerEightBytes, eighths);
            }
        }
    }
}

/// Whether `words` has nothing but `closer` and blanks, up to its end or a tag.
fn holds_only(words: &[u8], closer: u8) -> bool {
    matches!(skip(words, |byte| byte == closer || is_blank(byte)), [] | [b'<', ..])
}

/// Whether nothing, another value or a fence follows a closed document.
pub fn is_plainly_over(text: Text, end: usize) -> bool {
    matches!(cues::skip_space(text.after(end)), [] | [b'{' | b'[', ..] | [b'`', b'`', b'`', ..])
}

/// Whether the text after a closed document gives reason to think that it closed too early.
pub fn continues(text: Text, end: usize, budget: &mut Budget) -> bool {
    let rest = text.after(end);
    budget.earn(end);
    if is_plainly_over(text, end) || budget.is_low() {
        return false;
    }
    // `{"a": 1}, "b": 2}`
    let item_follows = match cues::skip_space(rest) {
        [b',', next @ ..] => matches!(cues::skip_space(next), [b'"' | b'\'' | b'0'..=b'9', ..]),
        _ => false,
    };
    if item_follows || rest.starts_with(b"\"") {
        return true;
    }
    let mut tail = Tail::after_close(end);
    let lines = first_bytes(rest, GLANCE_REACH).split(|&byte| byte == b'\n');
    for line in lines.take_while(|line| !skip(line, is_blank).starts_with(b"```")) {
        budget.spend(work::glance_at_line(line.len()));
        if tail.signs(line) != Signs::default() {
            return true;
        }
    }
    false
}
