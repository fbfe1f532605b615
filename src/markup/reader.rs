//! Follows prose and markup through a text, and can go on where it stopped.
//!
//! It never reads a value. It stops where one could start, and its caller says where that ends,
//! since only reading the value tells whether a marker is inside one of its strings.

use std::ops::Range;

use memchr::memmem::Finder;

use super::fence::{FenceLine, Language, fence_line};
use super::marker::{LONGEST, Marker, Side, marker};
use super::reasoning::{Extent, Reasoning, is_mentioned};
use super::scope::{Scope, Voice};
use super::table::Role;
use super::{harmony, label};
use crate::lazy::Lazy;
use crate::text::*;

/// The bytes that markup or a value can start with, in the middle of prose.
static STOPS: ByteSet = ByteSet::of(b"\n`~<{}[]\"'#-\x1B\xE2\xEF");
static AUTHOR: Lazy<Finder> = Lazy::new(|| Finder::new(harmony::AUTHOR));
const LONGEST_CODE_SPAN: usize = 1024;

pub enum Piece<'a> {
    Fence(Range<usize>),
    /// The `>` that starts a line.
    Quote(Range<usize>),
    Marker(Range<usize>, Marker<'a>),
    /// A closer that nothing opened, so that it speaks for all the text before it.
    Unopened(Range<usize>, Marker<'a>),
    /// A block, or as much of one as there is.
    Reasoning(Range<usize>),
    /// Words such as `Action:`, which are prose too.
    Label(Range<usize>, Role),
    EmptyLine,
    /// A value could start at the reader's position. Call `pass_value` or `pass_prose`.
    Text,
}

#[derive(Clone, Default)]
pub struct Reader {
    pub pos: usize,
    /// More text may come, so a decision that it could change is put off.
    is_growing: bool,
    scope: Scope,
    fence: Option<Fence>,
    reasoning: Option<Reasoning>,
    /// The mark of a `###` or `"""` that stood before a value.
    delimiter: Option<u8>,
    code_span_end: usize,
    /// Where the last markup ended, and the last prose.
    markup_end: usize,
    prose_end: Option<usize>,
    /// The start of this line has been looked at.
    is_in_line: bool,
    in_quote: bool,
    /// Prose has come since the start of the text, fence or tag.
    is_stale: bool,
    /// A fence, tag or token has promised something that has not come.
    is_promised: bool,
    /// Reasoning may still be open.
    pub in_doubt: bool,
}

#[derive(Clone, Copy)]
struct Fence {
    marks: usize,
    language: Language,
    is_quoted: bool,
}

impl Reader {
    pub fn growing() -> Self {
        Self { is_growing: true, ..Self::default() }
    }

    /// A reader that goes on from here as if no more text could come.
    pub fn ending(&self) -> Self {
        Self { is_growing: false, ..self.clone() }
    }

    /// The next piece that starts before `stop`.
    pub fn next<'a>(&mut self, text: Text<'a>, stop: usize) -> Option<Piece<'a>> {
        while self.pos < stop {
            if self.reasoning.is_some() {
                return self.skip_reasoning(text, self.pos, stop);
            }
            if self.is_fresh() || !self.is_in_line {
                self.pos += count(&text.bytes[self.pos..stop], is_blank);
            } else {
                self.skip_words(text, stop);
            }
            if self.pos >= stop || self.must_wait(text, self.pos) {
                break;
            }
            if let Some(piece) = self.take(text, stop) {
                return Some(piece);
            }
        }
        None
    }

    /// Goes on after a value. One that is `in_passing` keeps no promise.
    pub fn pass_value(&mut self, end: usize, in_passing: bool) {
        self.pos = end;
        self.is_promised &= in_passing;
    }

    /// Goes on after the call that `marker` began.
    pub fn pass_call(&mut self, marker: &Marker, end: usize) {
        self.scope.leave(marker);
        (self.pos, self.markup_end, self.is_promised) = (end, end, false);
    }

    pub fn pass_prose(&mut self, len: usize) {
        self.pos += len;
        (self.is_stale, self.prose_end) = (true, Some(self.pos));
    }

    /// Notes that something was opened which only a value or its closer can end.
    pub fn promise(&mut self) {
        self.is_promised = true;
    }

    pub fn rebase(&mut self, by: usize) {
        let positions = [&mut self.pos, &mut self.code_span_end, &mut self.markup_end];
        for pos in positions.into_iter().chain(&mut self.prose_end) {
            *pos = pos.saturating_sub(by);
        }
    }

    /// Whether the text so far ends inside something that was opened after its last value.
    pub fn is_open(&self) -> bool {
        self.in_reasoning() || self.is_promised
    }

    /// Whether a fence or an element is open.
    pub fn is_enclosed(&self) -> bool {
        self.fence.is_some() || self.scope.is_in_element()
    }

    pub fn in_reasoning(&self) -> bool {
        self.reasoning.is_some()
    }

    /// Only values and comments have come since the start of the text, fence or tag.
    pub fn is_fresh(&self) -> bool {
        !self.is_stale
    }

    pub fn language(&self) -> Option<Language> {
        self.fence.map(|fence| fence.language)
    }

    pub fn in_quote(&self) -> bool {
        self.in_quote
    }

    /// Where the code span around `at` ends, if there is one.
    pub fn code_span(&self, at: usize) -> Option<usize> {
        (at < self.code_span_end).then_some(self.code_span_end)
    }

    pub fn prose_end(&self) -> Option<usize> {
        self.prose_end
    }

    /// The line before `at`, as far back as the last markup.
    pub fn line_before<'a>(&self, text: Text<'a>, at: usize) -> &'a [u8] {
        last_line(text.behind(at, at.saturating_sub(self.markup_end).min(256)))
    }

    pub fn starts_line(&self, text: Text, at: usize) -> bool {
        self.is_fresh()
            || self.in_quote && at == self.markup_end
            || at_line_start(text.behind(at, 256))
    }

    pub fn voice(&self, text: Text, at: usize) -> Voice {
        let label = self.scope.label.map(|open| label::ending(text.behind(at, 48)).unwrap_or(open));
        self.scope.voice(label).min(if self.in_quote { Voice::Unknown } else { Voice::Plain })
    }

    /// Whether `rest` starts with the delimiter that stood before the value.
    pub fn ends_delimited(&self, rest: &[u8]) -> bool {
        self.delimiter.is_some_and(|mark| {
            let len = count(rest, |byte| byte == mark);
            len >= 3 && at_line_end(&rest[len..])
        })
    }

    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    fn skip_words(&mut self, text: Text, stop: usize) {
        let ahead = &text.bytes[self.pos..stop];
        let mut len = words_len(ahead);
        if self.is_growing && len == ahead.len() {
            len = len.saturating_sub(harmony::AUTHOR.len());
        }
        match ahead[..len].trim_ascii().is_empty() {
            true => self.pos += len,
            false => self.pass_prose(len),
        }
    }

    /// Whether text that is still to come could change what the markup at `at` is.
    fn must_wait(&self, text: Text, at: usize) -> bool {
        if !self.is_growing {
            return false;
        }
        let rest =
            text.ahead(at, if text.get(at) == Some(b'`') { LONGEST_CODE_SPAN } else { LONGEST });
        if at + rest.len() < text.len() {
            return false;
        }
        let is_settled = match rest {
            [b'{' | b'}' | b'\n', ..] => true,
            [b'[', name @ ..]
                if !name
                    .iter()
                    .all(|&byte| byte.is_ascii_alphabetic() || b"/_".contains(&byte)) =>
            {
                marker(rest).is_none() || rest.contains(&b'\n') || rest.contains(&b'{')
            }
            [mark @ (b'"' | b'\''), ..] if rest.iter().any(|byte| byte != mark) => {
                !rest.starts_with(&[*mark; 3]) || rest.len() > 8
            }
            [b'`', after @ ..] if !after.starts_with(b"``") => {
                matches!(after, [b'{' | b'[', ..])
                    || after.iter().any(|byte| b"`\n".contains(byte)) && after.len() > 1
            }
            _ => {
                // "```⏎js" may yet become "```⏎json", with the language on its own line.
                let next_line = skip(&rest[first_line(rest).len()..], is_space);
                if !b"json".starts_with(next_line) {
                    return false;
                }
                // `<answer>[1`, where `]<]minimax[>[` is still the start of a marker.
                let has_list = rest[1..].contains(&b'[') && !rest.starts_with(b"]<");
                // `<answer>{` and `<answer>"Once`
                let has_object = rest.contains(&b'{');
                let has_string = rest.windows(2).any(|pair| pair == b">\"");
                has_list || has_object || has_string
            }
        };
        !is_settled
    }

    /// Takes what stands at the position, which is no blank.
    fn take<'a>(&mut self, text: Text<'a>, stop: usize) -> Option<Piece<'a>> {
        let (at, rest) = (self.pos, text.after(self.pos));
        if rest[0] == b'\n' {
            return self.take_line_break(text);
        }
        let starts_line = !std::mem::replace(&mut self.is_in_line, true);
        if starts_line && let Some(piece) = self.take_line_start(rest) {
            return Some(piece);
        }
        if self.code_span(at).is_some() {
            return self.take_text(rest);
        }
        if let Some(fence) = self.take_fence(text, rest) {
            return Some(fence);
        }
        let is_bare =
            rest.starts_with(harmony::AUTHOR.as_bytes()) || starts_line && self.fence.is_none();
        let bare = is_bare.then(|| harmony::stripped(rest, self.prose_end.is_none())).flatten();
        let found = bare.or_else(|| marker(rest)).or_else(|| self.delimiter(rest, starts_line));
        match found.filter(|found| self.heeds(text, found)) {
            Some(found) => {
                // A prompt's `>` may follow a terminal's colour.
                self.is_in_line = !(starts_line && found.role == Some(Role::Padding));
                self.take_marker(text, found, stop)
            }
            None => self.take_text(rest),
        }
    }

    fn take_line_break<'a>(&mut self, text: Text) -> Option<Piece<'a>> {
        let was_empty = !std::mem::take(&mut self.is_in_line);
        (self.pos, self.in_quote) = (self.pos + 1, false);
        if was_empty && self.scope.label.is_some() && self.fence.is_none() {
            let before =
                skip_back(text.behind(self.pos, 64), |byte| is_space(byte) || byte == b'*');
            self.scope.label = self
                .scope
                .label
                .filter(|_| before.ends_with(b":") || before.ends_with("：".as_bytes()));
        }
        (was_empty && self.is_stale).then_some(Piece::EmptyLine)
    }

    fn take_line_start<'a>(&mut self, rest: &[u8]) -> Option<Piece<'a>> {
        let start = self.pos;
        if rest[0] == b'>' && self.fence.is_none_or(|fence| fence.is_quoted) {
            self.in_quote = true;
            return Some(Piece::Quote(
                self.pass_markup(count(rest, |byte| byte == b'>' || is_blank(byte))),
            ));
        }
        let (role, len) = label::starting(rest).filter(|_| self.fence.is_none())?;
        self.scope.label = Some(role);
        self.pass_prose(len);
        Some(Piece::Label(start..self.pos, role))
    }

    fn take_text<'a>(&mut self, rest: &[u8]) -> Option<Piece<'a>> {
        let is_prose =
            self.code_span(self.pos).is_none() && self.language() != Some(Language::Other);
        let marks = count(rest, |byte| byte == rest[0] && b"`~".contains(&byte));
        match rest[0] {
            b'`' if is_prose => {
                let line = first_line(&rest[marks..rest.len().min(LONGEST_CODE_SPAN).max(marks)]);
                let closer = memchr::memmem::find(line, &rest[..marks]);
                self.code_span_end = closer.map_or(0, |len| self.pos + len + 2 * marks);
            }
            // Struck-out text is no longer the writer's.
            b'~' if is_prose && marks == 2 => {
                let opens = self.scope.label != Some(Role::Speaker) && !at_line_end(&rest[2..]);
                self.scope.label = opens.then_some(Role::Speaker);
            }
            b'{' | b'}' | b'[' | b']' | b'"' | b'\'' | 0xE2 | 0xEF => return Some(Piece::Text),
            _ if self.is_fresh() => return Some(Piece::Text),
            _ => {}
        }
        self.pass_prose(marks.max(1));
        None
    }

    fn pass_markup(&mut self, len: usize) -> Range<usize> {
        (self.pos, self.markup_end) = (self.pos + len, self.pos + len);
        self.pos - len..self.pos
    }

    fn take_fence<'a>(&mut self, text: Text, rest: &[u8]) -> Option<Piece<'a>> {
        let FenceLine { marks, language, len } = fence_line(rest)?;
        let starts_line = at_line_start(text.behind(self.pos, 64))
            || self.in_quote && self.pos == self.markup_end;
        let ends_line = at_line_end(&rest[len..]);
        let closes = self.fence.is_some_and(|fence| {
            let follows_value = self.is_fresh() && !self.is_promised && language != Language::Json;
            marks >= fence.marks && (follows_value || len == marks && (starts_line || ends_line))
        });
        let opens = ends_line
            || starts_line && rest[0] == b'`'
            || starts_container(skip(&rest[len..], is_blank));
        if !closes && (!opens || rest[0] == b'~' && !starts_line) {
            return None;
        }
        self.fence = (!closes).then_some(Fence { marks, language, is_quoted: self.in_quote });
        (self.is_stale, self.is_promised) = (closes, !closes);
        Some(Piece::Fence(self.pass_markup(if closes { marks } else { len })))
    }

    /// `###` or `"""` directly before a value, or the same after it.
    fn delimiter<'a>(&mut self, rest: &[u8], starts_line: bool) -> Option<Marker<'a>> {
        let mark = Some(rest[0]).filter(|mark| b"#\"'".contains(mark))?;
        if !starts_line && self.delimiter.is_none() {
            return None;
        }
        let len = count(rest, |byte| byte == mark);
        let closes = self.ends_delimited(rest);
        let next = skip(&rest[len..], is_space);
        let opens = starts_line && (starts_container(next) || next.starts_with(b"```"));
        (len >= 3 && (closes || opens)).then(|| {
            self.delimiter = (!closes).then_some(mark);
            Marker::padding(len)
        })
    }

    /// Whether the marker at the position is markup, and not part of a sentence or of code.
    fn heeds(&self, text: Text, found: &Marker) -> bool {
        let (at, before) = (self.pos, text.behind(self.pos, 64));
        let after = text.after(at + found.len);
        let stands_apart = at_line_start(before)
            || matches!(skip_back(before, is_blank), [.., b'>' | b'}' | b']']);
        let in_code = self.language() == Some(Language::Other);
        match (found.role, found.side) {
            _ if found.name == "!__" && found.side == Side::Closes => self.scope.is_in(&found.name),
            (_, Side::Closes) if self.scope.is_in(&found.name) && !in_code => true,
            _ if is_mentioned(text, at..at + found.len) => false,
            (Some(Role::Reasoning), Side::Closes) => {
                !self.scope.is_quoting() && (!in_code || stands_apart)
            }
            _ if in_code && self.is_stale => false,
            (Some(Role::Reasoning | Role::Speaker), _) => true,
            // `List<String>`
            (None, Side::Opens)
                if !found.is_token && before.last().is_some_and(|&byte| is_word_byte(byte)) =>
            {
                false
            }
            (_, Side::Opens) if !found.is_token => {
                let next = skip(after, is_space);
                stands_apart
                    || at_line_end(after)
                    || starts_container(next)
                    || next.starts_with(b"<")
                    || matches!(found.role, Some(Role::Call | Role::Argument))
            }
            _ => true,
        }
    }

    fn take_marker<'a>(
        &mut self,
        text: Text<'a>,
        found: Marker<'a>,
        stop: usize,
    ) -> Option<Piece<'a>> {
        let span = self.pass_markup(found.len);
        if found.is(Role::Reasoning, Side::Opens) {
            self.reasoning = Some(Reasoning::new(&found));
            return self.skip_reasoning(text, span.start, stop);
        }
        if found.is(Role::Reasoning, Side::Closes) {
            *self = Self {
                pos: span.end,
                markup_end: span.end,
                is_growing: self.is_growing,
                ..Self::default()
            };
            return Some(Piece::Unopened(span, found));
        }
        let was_opened = self.scope.follow(&found);
        self.is_promised = match (found.role, found.side) {
            (_, Side::Closes) => false,
            (Some(Role::Call), _) => true,
            (_, Side::Opens) if !found.is_token => true,
            _ if found.name == harmony::NAME => text.bytes[span.clone()].ends_with(b"|>"),
            _ => self.is_promised && (self.fence.is_some() || self.scope.tag().is_some()),
        };
        self.is_stale &= found.side == Side::Closes && !found.is_token;
        Some(if was_opened { Piece::Marker(span, found) } else { Piece::Unopened(span, found) })
    }

    /// Skips to the end of the reasoning that started at `start`, or to the stop.
    fn skip_reasoning<'a>(&mut self, text: Text, start: usize, stop: usize) -> Option<Piece<'a>> {
        let mut reasoning = self.reasoning.take()?;
        let end = reasoning.end(text, self.pos..stop.max(self.pos), |at| self.must_wait(text, at));
        match end {
            Extent::Beyond(pos) => (self.pos, self.reasoning) = (pos, Some(reasoning)),
            Extent::At(pos) | Extent::Perhaps(pos) => {
                (self.pos, self.markup_end, self.is_stale) = (pos, pos, false);
                (self.is_in_line, self.in_doubt) = (false, matches!(end, Extent::Perhaps(_)));
            }
        }
        (self.pos > start || !self.in_reasoning()).then_some(Piece::Reasoning(start..self.pos))
    }
}

/// The length before the first of the [`STOPS`], or before the author of a header. It looks a
/// stretch at a time, since either may come again and again while the other is far off.
fn words_len(ahead: &[u8]) -> usize {
    const STRETCH: usize = 512;
    for start in (0..ahead.len()).step_by(STRETCH) {
        let rest = &ahead[start..];
        let len = count(&rest[..rest.len().min(STRETCH)], |byte| !STOPS.contains(byte));
        let with_overlap = &rest[..rest.len().min(len + harmony::AUTHOR.len() - 1)];
        match AUTHOR.find(with_overlap) {
            Some(at) => return start + at,
            None if len < STRETCH => return start + len,
            None => {}
        }
    }
    ahead.len()
}

fn starts_container(rest: &[u8]) -> bool {
    matches!(rest, [b'{' | b'[', ..] | [0xEF, 0xBD, 0x9B, ..] | [0xEF, 0xBC, 0xBB, ..])
}
