//! Weighs the text after a document: the more it looks like the rest of it, the dearer it is to
//! call it prose.

use super::budget::Budget;
use super::cues::{self, quoted_key_len};
use super::habits::Habits;
use super::reading::{Reading, Scene};
use super::weights::{Bill, Cost, Toll};
use crate::rule::Rule;
use crate::text::*;

#[derive(Clone, Copy)]
pub struct Tail {
    pub pos: usize,
    /// Where the document stopped, if it was not closed.
    pub stop: Option<usize>,
    /// Brackets opened in the tail. What is inside them belongs to some other value.
    depth: u8,
    on_first_line: bool,
    is_past_fence: bool,
    /// It holds the remaining items of a list that a guess has ended.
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
        // A guess about brackets must not make the remaining items into values of their own for free.
        let guessed = [Rule::MissingCloser, Rule::WrongBracket, Rule::StrayBracket]
            .map(|rule| habits.rules.contains(rule));
        let rest = cues::skip_space(scene.text.after(reading.state.pos));
        let next = skip(rest, |byte| is_space(byte) || byte == b',');
        let splits = guessed.contains(&true) && matches!(next, [b'{' | b'[', ..]);
        reading.bill.charge(Toll::TailAfterGuessedBracket, splits);
        let goes_on = match skip(rest, |byte| is_space(byte) || byte == b'}' || byte == b']') {
            [b',', item @ ..] => cues::starts_value(cues::skip_space(item)),
            _ => rest.starts_with(b"\""),
        };
        let is_torn_off = guessed.contains(&true) && scene.style.is_list && goes_on;
        Self { is_torn_off, ..Self::after_close(reading.state.pos) }
    }

    /// All that decides how it goes on.
    pub fn future(self) -> [u64; 3] {
        [
            self.pos as u64,
            u64::MAX,
            u64::from(self.depth) << 3
                | u64::from(self.is_torn_off) << 2
                | u64::from(self.is_past_fence) << 1
                | u64::from(self.on_first_line),
        ]
    }

    /// Whether nothing further can count: the text ends, or a fence seals a closed document.
    pub fn is_final(self, text: Text) -> bool {
        let next = cues::skip_space(text.after(self.pos));
        self.pos == text.len() || self.on_first_line && next.starts_with(b"```")
    }

    /// Passes one line, or a piece of it, and charges for it.
    pub fn advance(&mut self, &Scene { text, .. }: &Scene, bill: &mut Bill) {
        let rest = text.after(self.pos);
        let line = first_line(&rest[..rest.len().min(512)]);
        let may_be_member =
            self.depth == 0 && !self.is_past_fence && text.behind(self.pos, 1) == b"\n";
        let Signs { closers, keys } = self.signs(line);
        bill.charge(Toll::TailMemberLine, may_be_member && keys == 0 && cues::is_member_line(line));
        self.is_past_fence |= line.starts_with(b"```");
        // Each row may need guesses of its own, so to drop the rows must cost by their length too.
        self.is_torn_off &= !self.is_past_fence;
        bill.charge(Toll::TornOffPerByte, Cost::from(self.is_torn_off) * line.len() as Cost);
        let ends_list = closers > 0 && skip_back(line, is_space).ends_with(b"]");
        self.is_torn_off &= !ends_list;
        bill.charge(Toll::TailCloser, closers);
        bill.charge(Toll::TailKey, keys);
        // Blank space does not use up the first line, so that the start is still to be judged.
        if !skip(line, is_blank).is_empty() && std::mem::take(&mut self.on_first_line) {
            let (toll, is_by_length) = start_toll(line, text.behind(self.pos, 1) != b"\n");
            toll.inspect(|&toll| bill.charge(toll, 1));
            let length = Cost::from(is_by_length) * skip(line, is_blank).len() as Cost / 8;
            bill.charge(Toll::TailPerEightBytes, length);
        }
        self.pos += line.len() + usize::from(rest.get(line.len()) == Some(&b'\n'));
    }

    fn signs(&mut self, line: &[u8]) -> Signs {
        static MARKS: ByteSet = ByteSet::of(b"{}[]()\"'`");
        let (mut signs, mut in_code, mut parens) = (Signs::default(), false, 0u32);
        let mut in_string = false;
        let may_have_key = cues::may_have_colon(line);
        for (at, byte) in line.iter().enumerate().filter(|&(_, &byte)| MARKS.contains(byte)) {
            match byte {
                b'"' if self.depth > 0 && !line[..at].ends_with(b"\\") => in_string ^= true,
                _ if in_string => {}
                b'`' => in_code ^= true,
                _ if in_code => {}
                b'{' | b'[' => self.depth = self.depth.saturating_add(1),
                b'(' => parens += 1,
                b')' | b']' if parens > 0 && (*byte == b')' || self.depth == 0) => parens -= 1,
                b'}' | b']' if self.depth > 0 => self.depth -= 1,
                b'}' | b']' if at > 0 && line[at - 1] == *byte => {}
                b'}' | b']' => signs.closers += 1,
                b'"' | b'\'' if self.depth == 0 && may_have_key => {
                    let key = quoted_key_len(&line[at..]);
                    let value = key.map(|len| skip(&line[at + len..], is_blank));
                    signs.keys += Cost::from(value.is_some_and(cues::starts_value));
                }
                _ => {}
            }
        }
        signs
    }
}

/// The toll for the tail's first line, and whether its length counts too.
fn start_toll(line: &[u8], shares_line: bool) -> (Option<Toll>, bool) {
    let words = skip(line, is_blank);
    match words {
        [b',' | b';', next @ ..] if matches!(skip(next, is_blank), [] | [b'{' | b'[', ..]) => {
            (Some(Toll::TailComma), false)
        }
        [b'{' | b'[' | b'<' | b'`', ..]
            if !shares_line || !words.contains(&b'"') || words[0] != b'`' =>
        {
            (None, false)
        }
        // One closer too many, which is a sign already.
        [closer @ (b'}' | b']'), ..]
            if matches!(skip(words, |byte| byte == *closer || is_blank(byte)), [] | [b'<', ..]) =>
        {
            (Some(Toll::TailOnlyCloser), false)
        }
        [b',' | b':' | b'"' | b'\'', ..] => (Some(Toll::TailGlued), true),
        _ if !shares_line => (None, false),
        _ => (
            (words.len() == line.len() && !words.starts_with(b".")).then_some(Toll::TailGlued),
            true,
        ),
    }
}

/// Whether nothing, another value or a fence follows a closed document.
pub fn is_plainly_over(text: Text, end: usize) -> bool {
    matches!(cues::skip_space(text.after(end)), [] | [b'{' | b'[', ..] | [b'`', b'`', b'`', ..])
}

/// Whether the text after a closed document gives reason to think that it closed too early.
pub fn continues(text: Text, end: usize, budget: &mut Budget) -> bool {
    let rest = text.after(end);
    budget.earn(end);
    match cues::skip_space(rest) {
        _ if is_plainly_over(text, end) || budget.is_low() => return false,
        [b',', next @ ..] if matches!(cues::skip_space(next), [b'"' | b'\'' | b'0'..=b'9', ..]) => {
            return true;
        }
        _ if rest.starts_with(b"\"") => return true,
        _ => {}
    }
    let mut tail = Tail::after_close(end);
    let lines = rest[..rest.len().min(1024)].split(|&byte| byte == b'\n');
    let mut lines = lines.take_while(|line| !skip(line, is_blank).starts_with(b"```"));
    lines.any(|line| {
        budget.spend(8 + 2 * line.len());
        tail.signs(line) != Signs::default()
    })
}
