//! One pass over a reply that lists its markup and its candidates.

mod read;

use std::ops::Range;

use super::candidate::{Candidate, Place};
use super::context;
use super::markup::{self, FenceLine, Language, Markup, Tag};
use super::opening::opener;
use crate::grammar;
use crate::plan::{Document, Planner, TooDeep};
use crate::rule::Rule;
use crate::text::*;

/// What a walk found, each list in the order of the text.
#[derive(Default)]
pub struct Survey {
    /// Fences, tags, reasoning and comments, each with the rule that removes it.
    pub marks: Vec<(Range<usize>, Rule)>,
    pub candidates: Vec<Candidate>,
    /// Keys and closers that belong to no candidate.
    pub strays: Vec<usize>,
    /// Where documents start that the search could not afford to read.
    pub unread: Vec<usize>,
    /// The walk stopped early, at its quota.
    pub is_partial: bool,
    /// The reading of the last candidate, if it goes on past the window.
    pub unfinished: Option<Document>,
    /// A closing tag showed that text from an earlier window was reasoning.
    pub ends_earlier_reasoning: bool,
}

/// All that a walk carries from one window to the next.
pub struct Walker {
    pub pos: usize,
    pub quota: Quota,
    fence: Option<Fence>,
    tag: Option<Tag>,
    tags_seen: usize,
    /// Open reasoning tags, and whether the text is being skipped as reasoning. After an inner
    /// block closes it is read again, in case the outer tag was only mentioned.
    reasoning_depth: usize,
    in_reasoning: bool,
    /// A fence, tag or token has promised something that has not come.
    promised: bool,
    /// Only values and comments have come since the start of the text, fence or tag.
    fresh: bool,
    /// Whether there has been a candidate, and one that could be the answer.
    values_seen: bool,
    answer_seen: bool,
    /// Brackets open in this paragraph's prose, or other signs of a broken document.
    open_in_prose: usize,
    in_doubt: bool,
    code_span_end: usize,
    /// Where the current block in another language ends, once that has been looked up.
    block_end: usize,
    /// Text before here was tried as a scalar in vain.
    tried_until: usize,
}

/// A walk stops early once it has found this many candidates.
#[derive(Clone, Copy)]
pub struct Quota {
    pub in_all: usize,
    /// Those that stand back to back.
    pub in_run: usize,
}

#[derive(Clone, Copy)]
struct Fence {
    marks: usize,
    language: Language,
}

struct Walk<'a, 't> {
    text: Text<'t>,
    walker: &'a mut Walker,
    planner: &'a mut Planner,
    survey: Survey,
    /// How many of the last candidates stand back to back.
    run: usize,
    start: usize,
    stop: usize,
    pause: usize,
}

impl Walker {
    pub fn new() -> Self {
        Self {
            pos: 0,
            quota: Quota { in_all: usize::MAX, in_run: usize::MAX },
            fence: None,
            tag: None,
            tags_seen: 0,
            reasoning_depth: 0,
            in_reasoning: false,
            promised: false,
            fresh: true,
            values_seen: false,
            answer_seen: false,
            open_in_prose: 0,
            in_doubt: false,
            code_span_end: 0,
            block_end: 0,
            tried_until: 0,
        }
    }

    /// Walks until it passes `stop`. A candidate that starts before there is read up to `pause`.
    pub fn walk(
        &mut self,
        text: Text,
        planner: &mut Planner,
        stop: usize,
        pause: usize,
    ) -> Result<Survey, TooDeep> {
        let (start, survey) = (self.pos, Survey::default());
        let mut walk = Walk { text, walker: self, planner, survey, run: 0, start, stop, pause };
        while walk.walker.pos < stop && walk.survey.unfinished.is_none() && !walk.is_full() {
            walk.advance()?;
        }
        walk.survey.is_partial = walk.walker.pos < stop && walk.survey.unfinished.is_none();
        Ok(walk.survey)
    }

    /// Whether the text so far ends inside something that was opened after its last value.
    pub fn is_open(&self) -> bool {
        self.in_reasoning || self.promised
    }

    pub fn in_fence(&self) -> bool {
        self.fence.is_some()
    }

    /// What the text after a value that ends at `end` gives reason to doubt.
    pub fn doubt_after(&self, text: Text, end: usize) -> Option<Rule> {
        let next = context::after_filler(text, end);
        let has_sibling = || match markup::markup(next) {
            Some((Markup::Close, len)) => {
                matches!(
                    markup::markup(skip(&next[len..], is_space)),
                    Some((Markup::Open(_) | Markup::Close, _))
                )
            }
            _ => false,
        };
        let must_fill = self.in_fence() || self.tag.is_some();
        if must_fill && !context::fills(text, end) || self.tag == Some(Tag::Other) && has_sibling()
        {
            return Some(Rule::Fragment);
        }
        context::doubt_after(text, end)
    }

    pub fn rebase(&mut self, by: usize) {
        for pos in [&mut self.pos, &mut self.code_span_end, &mut self.tried_until] {
            *pos = pos.saturating_sub(by);
        }
        self.block_end = 0;
    }
}

impl Walk<'_, '_> {
    fn advance(&mut self) -> Result<(), TooDeep> {
        if self.walker.in_reasoning {
            self.skip_reasoning(self.walker.pos);
            return Ok(());
        }
        let ahead = &self.text.bytes[self.walker.pos..self.stop];
        let plain = |byte| {
            !matches!(
                byte,
                b'\n' | b'`' | b'~' | b'<' | b'{' | b'}' | b'[' | b']' | b'"' | b'\'' | 0xE2 | 0xEF
            )
        };
        self.walker.pos +=
            if self.walker.fresh { count(ahead, is_space) } else { count(ahead, plain) };
        let at = self.walker.pos;
        if at == self.stop {
            return Ok(());
        }
        let rest = self.text.after(at);
        let in_code = at < self.walker.code_span_end;
        if !in_code && (self.take_fence(rest) || self.take_markup(rest)) {
            return Ok(());
        }
        if opener(rest).is_some() {
            return self.take_bracketed();
        }
        let is_prose = !in_code && self.language() != Some(Language::Other);
        let taken = if is_prose
            && b"\"'\xE2".contains(&rest[0])
            && context::is_loose_member(self.text, at, self.walker.fresh)
        {
            self.take_loose_member()?
        } else {
            self.walker.fresh && (self.take_filler(rest) || self.take_unbracketed()?)
        };
        if !taken {
            self.pass_prose(rest, is_prose);
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        let Quota { in_all, in_run } = self.walker.quota;
        self.survey.candidates.len() >= in_all || self.run >= in_run
    }

    fn language(&self) -> Option<Language> {
        self.walker.fence.map(|fence| fence.language)
    }

    fn mark(&mut self, len: usize, rule: Rule) {
        let start = self.walker.pos;
        self.walker.pos += len;
        self.survey.marks.push((start..start + len, rule));
    }

    fn pass_prose(&mut self, rest: &[u8], is_prose: bool) {
        let walker = &mut *self.walker;
        let at = walker.pos;
        walker.pos += 1;
        walker.fresh = false;
        match rest[0] {
            _ if !is_prose => {}
            b'\n' if at_line_end(&rest[1..]) => walker.open_in_prose = 0,
            b'`' => {
                let marks = count(rest, |byte| byte == b'`');
                let line = first_line(&rest[marks..rest.len().min(1024).max(marks)]);
                let closer = memchr::memmem::find(line, &rest[..marks]);
                walker.pos = at + marks;
                walker.code_span_end = closer.map_or(0, |len| at + len + 2 * marks);
            }
            b'}' | b']' if walker.open_in_prose > 0 => walker.open_in_prose -= 1,
            b']' if closes_interval(self.text.behind(at, 48)) => {}
            b'}' | b']' => self.survey.strays.push(at),
            _ if ["｝", "］"].iter().any(|closer| rest.starts_with(closer.as_bytes())) => {
                match walker.open_in_prose {
                    0 => self.survey.strays.push(at),
                    _ => walker.open_in_prose -= 1,
                }
            }
            _ => {}
        }
    }

    /// A byte-order mark, an unusual space or a comment, where only values have stood so far.
    fn take_filler(&mut self, rest: &[u8]) -> bool {
        if let Some(space) = first_char(rest).filter(|&first| grammar::is_unusual_space(first)) {
            let rule = if space == '\u{FEFF}' { Rule::ByteOrderMark } else { Rule::UnusualSpace };
            self.mark(space.len_utf8(), rule);
            return true;
        }
        // Outside a fence, `#` starts a heading.
        if rest[0] == b'#' && !self.walker.in_fence() {
            return false;
        }
        let Some(comment) = grammar::comment_len(rest).map(|len| &rest[..len]) else {
            self.walker.in_doubt |= rest.starts_with(b"/*");
            self.walker.promised |= rest.starts_with(b"/*");
            return false;
        };
        let brackets = |kinds: &[u8]| comment.iter().filter(|byte| kinds.contains(byte)).count();
        if brackets(b"}]") > brackets(b"{[") || comment.windows(3).any(|part| part == b"```") {
            return false;
        }
        let omits = self.walker.values_seen && grammar::says_omitted(comment);
        self.mark(comment.len(), if omits { Rule::PlaceholderComment } else { Rule::Comment });
        true
    }

    fn take_fence(&mut self, rest: &[u8]) -> bool {
        let Some(FenceLine { marks, language, len }) = markup::fence_line(rest) else {
            return false;
        };
        let walker = &mut *self.walker;
        let starts_line = at_line_start(self.text.behind(walker.pos, 64));
        let ends_line = at_line_end(&rest[len..]);
        let closes = walker.fence.is_some_and(|fence| {
            let follows_value = walker.fresh && !walker.promised && language != Language::Json;
            marks >= fence.marks && (follows_value || len == marks && (starts_line || ends_line))
        });
        let opens = ends_line
            || starts_line && rest[0] == b'`'
            || opener(skip(&rest[len..], is_blank)).is_some();
        if !closes && (!opens || rest[0] == b'~' && !starts_line) {
            return false;
        }
        let in_list = walker.open_in_prose > 0 || self.text.behind(walker.pos, 1) == b",";
        walker.in_doubt |= !closes && !starts_line && in_list;
        walker.fence = (!closes).then_some(Fence { marks, language });
        (walker.fresh, walker.promised, walker.open_in_prose) = (!closes, !closes, 0);
        self.mark(if closes { marks } else { len }, Rule::CodeFence);
        true
    }

    fn take_markup(&mut self, rest: &[u8]) -> bool {
        let Some((markup, len)) = markup::markup(rest) else { return false };
        let at = self.walker.pos;
        let before = self.text.behind(at, 64);
        let stands_apart = at_line_start(before)
            || matches!(skip_back(before, is_blank), [.., b'>' | b'}' | b']']);
        let in_code = self.language() == Some(Language::Other);
        let walker = &mut *self.walker;
        match markup {
            Markup::ReasoningClose if !in_code || stands_apart => {
                self.end_unopened_reasoning(len);
                return true;
            }
            _ if in_code && !walker.fresh => return false,
            Markup::ReasoningOpen => {
                (walker.reasoning_depth, walker.in_reasoning) = (1, true);
                walker.pos += len;
                self.skip_reasoning(at);
                return true;
            }
            // `List<String>`, or a tag that a sentence only mentions.
            Markup::Open(_)
                if !stands_apart
                    && opener(skip(&rest[len..], is_space)).is_none()
                    && !at_line_end(&rest[len..]) =>
            {
                return false;
            }
            Markup::Open(Tag::Other) if before.last().is_some_and(|&byte| is_word_byte(byte)) => {
                return false;
            }
            Markup::Open(tag) => {
                (walker.tag, walker.promised) = (Some(tag), true);
                walker.tags_seen += 1;
            }
            Markup::Close => (walker.tag, walker.promised) = (None, false),
            Markup::Announcement => walker.promised = true,
            Markup::Token => walker.promised &= walker.in_fence() || walker.tag.is_some(),
            Markup::ReasoningClose => {}
        }
        walker.fresh |= markup != Markup::Close;
        self.mark(len, Rule::SpecialToken);
        true
    }

    /// Skips to the end of the reasoning block that started at `start`, or to the stop.
    fn skip_reasoning(&mut self, start: usize) {
        let (text, walker) = (self.text, &mut *self.walker);
        let from = walker.pos;
        walker.pos = from.max(self.stop);
        for at in memchr::memchr3_iter(b'<', b'[', 0xE2, &text.bytes[from..walker.pos])
            .map(|at| from + at)
        {
            let rest = text.after(at);
            let len = match markup::markup(rest) {
                Some((Markup::ReasoningOpen, _)) => {
                    walker.reasoning_depth += usize::from(!text.behind(at, 1).starts_with(b"`"));
                    continue;
                }
                Some((Markup::ReasoningClose, len)) => len,
                Some((_, len)) if rest.starts_with(b"<|end|>") => len,
                _ if rest.starts_with(b"<|channel|>final") => 0,
                _ => continue,
            };
            walker.reasoning_depth -= 1;
            walker.in_doubt = walker.reasoning_depth > 0
                || in_string_of_draft(text.behind(at, 256.min(at - start)));
            (walker.pos, walker.in_reasoning, walker.fresh) = (at + len, false, true);
            break;
        }
        self.survey.marks.push((start..walker.pos, Rule::Reasoning));
    }

    /// A closing tag with no opening one: everything so far was reasoning.
    fn end_unopened_reasoning(&mut self, len: usize) {
        let end = self.walker.pos + len;
        // A document that never closed may hold this tag in one of its strings.
        let in_doubt = self
            .survey
            .candidates
            .iter()
            .any(|earlier| earlier.is_cut() && earlier.place != Place::Aside);
        let marks = vec![(self.start..end, Rule::Reasoning)];
        self.survey = Survey { marks, ends_earlier_reasoning: true, ..Survey::default() };
        self.run = 0;
        *self.walker = Walker { pos: end, quota: self.walker.quota, in_doubt, ..Walker::new() };
    }
}

/// `(0, 1]`
fn closes_interval(before: &[u8]) -> bool {
    before.iter().rev().find(|byte| b"()\n\"".contains(byte)) == Some(&b'(')
}

/// Whether `before` ends inside a string of an object that starts on its last line.
fn in_string_of_draft(before: &[u8]) -> bool {
    let line = last_line(before);
    let draft = memchr::memmem::find(line, b"{\"").map(|start| &line[start..]);
    draft.is_some_and(|draft| memchr::memchr_iter(b'"', draft).count() % 2 == 1)
}
