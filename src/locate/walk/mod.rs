//! One pass over a reply that lists its markup and its candidates.

mod add;
mod read;

use std::ops::Range;

use super::context;
use super::opening::opener;
use super::survey::Survey;
use crate::grammar;
use crate::lexicon;
use crate::markup::{
    Holds, Language, Marker, Piece, Place, Reader, Role, Side, Voice, fence_has_words, has_words,
    marker,
};
use crate::plan::{Planner, TooDeep, quoted_key_len, starts_value};
use crate::rule::Rule;
use crate::text::*;

/// All that a walk carries from one window to the next.
pub struct Walker {
    pub reader: Reader,
    pub quota: Quota,
    /// The walk gives up at a bracket that the gate cannot pass.
    pub is_hasty: bool,
    /// Whether there has been a candidate, and one that could be the answer.
    pub(super) values_seen: bool,
    answer_seen: bool,
    /// Brackets open in this paragraph's prose, or other signs of a broken document.
    pub(super) open_in_prose: usize,
    pub(super) in_doubt: bool,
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
            reader: Reader::default(),
            quota: Quota { in_all: usize::MAX, in_run: usize::MAX },
            is_hasty: false,
            values_seen: false,
            answer_seen: false,
            open_in_prose: 0,
            in_doubt: false,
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
        let (start, mut survey) = (self.reader.pos, Survey::default());
        survey.blocks.extend(self.in_fence().then_some(start..text.len()));
        let mut walk = Walk { text, walker: self, planner, survey, run: 0, start, stop, pause };
        while walk.survey.unfinished.is_none()
            && !walk.survey.is_hopeless
            && !walk.is_full()
            && let Some(piece) = walk.walker.reader.next(text, stop)
        {
            walk.take(piece)?;
        }
        walk.survey.is_partial = walk.walker.reader.pos < stop && walk.survey.unfinished.is_none();
        Ok(walk.survey)
    }

    pub fn in_fence(&self) -> bool {
        self.reader.language().is_some()
    }

    /// What the text after a value that ends at `end` gives reason to doubt.
    pub fn doubt_after(&self, text: Text, end: usize) -> Option<Rule> {
        let next = context::after_filler(text, end);
        let has_sibling = || {
            let closer = marker(next).filter(|closer| closer.side == Side::Closes);
            let sibling = closer.and_then(|closer| marker(skip(&next[closer.len..], is_space)));
            sibling.is_some_and(|tag| {
                !tag.is_token
                    && tag.role.is_none_or(|role| role != Role::Padding && role != Role::Reasoning)
            })
        };
        let tag = self.reader.scope().tag();
        let must_fill = self.in_fence() || tag.is_some();
        if must_fill && !context::fills(text, end) || tag == Some(Holds::Part) && has_sibling() {
            return Some(Rule::Fragment);
        }
        context::doubt_after(text, end)
            .filter(|_| !self.reader.ends_delimited(skip(text.after(end), is_space)))
    }

    pub fn rebase(&mut self, by: usize) {
        self.reader.rebase(by);
        (self.tried_until, self.block_end) = (self.tried_until.saturating_sub(by), 0);
    }
}

impl Walk<'_, '_> {
    fn is_full(&self) -> bool {
        let Quota { in_all, in_run } = self.walker.quota;
        self.survey.candidates.len() >= in_all || self.run >= in_run
    }

    fn take(&mut self, piece: Piece) -> Result<(), TooDeep> {
        let mark = match piece {
            Piece::Text => return self.take_text(),
            Piece::Label(span, role) => {
                self.survey.labels.push((span, role));
                return Ok(());
            }
            Piece::EmptyLine => {
                self.walker.open_in_prose = 0;
                return Ok(());
            }
            Piece::Fence(span) => {
                self.note_fence(&span);
                let is_remark = fence_has_words(&self.text.bytes[span.clone()]);
                (span, if is_remark { Rule::UnknownTag } else { Rule::CodeFence })
            }
            Piece::Quote(span) => (span, Rule::BlockQuote),
            Piece::Reasoning(span) => {
                self.walker.in_doubt = false;
                (span, Rule::Reasoning)
            }
            Piece::Unopened(span, closer) if closer.role == Some(Role::Reasoning) => {
                self.forget_earlier();
                (self.start..span.end, Rule::Reasoning)
            }
            Piece::Unopened(span, closer) => {
                self.disown_earlier(&closer);
                (span.clone(), self.rule_for(&closer, span))
            }
            Piece::Marker(span, marker) => (span.clone(), self.rule_for(&marker, span)),
        };
        self.survey.marks.push(mark);
        Ok(())
    }

    /// `Wording` turns `UnknownTag` into a rule for words, unless such a tag holds the value.
    fn rule_for(&self, marker: &Marker, span: Range<usize>) -> Rule {
        // `<answer status="rejected">`, or `[REJECTED]` after the value
        let is_remark = match marker.role {
            Some(Role::Answer | Role::Padding) => !marker.is_token && has_words(marker.attributes),
            Some(Role::Speaker) => marker.side == Side::Opens && self.walker.answer_seen,
            _ => false,
        };
        if is_remark {
            return Rule::UnknownTag;
        }
        let tag_name = match &self.text.bytes[span] {
            // `<do_not_run/>`
            [b'<', name @ .., b'/', b'>'] if marker.role == Some(Role::Padding) => name,
            _ if marker.role.is_some() => return Rule::SpecialToken,
            [b'<', name @ .., b'>'] if !marker.is_token => name,
            _ if self.walker.answer_seen && marker.suggests_end() => return Rule::SpecialToken,
            _ => return Rule::UnknownMarker,
        };
        if lexicon::is_label(tag_name) { Rule::SpecialToken } else { Rule::UnknownTag }
    }

    fn note_fence(&mut self, span: &Range<usize>) {
        let (before, opens) = (self.text.behind(span.start, 64), self.walker.in_fence());
        let in_list = std::mem::take(&mut self.walker.open_in_prose) > 0 || before.ends_with(b",");
        self.walker.in_doubt |= opens && !at_line_start(before) && in_list;
        if let Some(block) = self.survey.blocks.last_mut() {
            block.end = block.end.min(span.start);
        }
        self.survey.blocks.extend(opens.then_some(span.end..self.text.len()));
    }

    /// A closing tag with no opening one: everything so far was reasoning.
    fn forget_earlier(&mut self) {
        // A document that never closed may hold this tag in one of its strings.
        let in_doubt = self
            .survey
            .candidates
            .iter()
            .any(|earlier| earlier.is_cut() && earlier.place != Place::Aside);
        (self.survey, self.run) = (Survey { disowns_earlier: true, ..Survey::default() }, 0);
        let (reader, quota) = (std::mem::take(&mut self.walker.reader), self.walker.quota);
        *self.walker = Walker { reader, quota, in_doubt, ..Walker::new() };
    }

    /// The opener was in the prompt, so the values so far stood in its element.
    fn disown_earlier(&mut self, closer: &Marker) {
        let mut earlier = self.survey.candidates.iter_mut().rev();
        match (closer.role, earlier.next()) {
            (Some(Role::Speaker), last) => {
                self.survey.disowns_earlier = true;
                let own =
                    last.into_iter().chain(earlier).take_while(|value| value.voice != Voice::Other);
                own.for_each(|value| value.voice = Voice::Other);
            }
            (None, Some(last)) if !closer.is_token => {
                last.demands.to_be_last = Some(Rule::UnknownTag)
            }
            _ => {}
        }
    }

    fn take_text(&mut self) -> Result<(), TooDeep> {
        let reader = &self.walker.reader;
        let (at, is_fresh) = (reader.pos, reader.is_fresh());
        let rest = self.text.after(at);
        if opener(rest).is_some() {
            return self.take_bracketed();
        }
        let is_code = reader.language() == Some(Language::Other);
        let is_prose = reader.code_span(at).is_none() && !is_code;
        let taken = if is_prose
            && b"\"'\xE2".contains(&rest[0])
            && context::is_loose_member(self.text, at, is_fresh)
        {
            self.take_loose_member()?
        } else {
            is_fresh && (self.take_filler(rest) || self.take_unbracketed()?)
        };
        if taken {
            return Ok(());
        }
        let is_member = |len| starts_value(skip(&rest[len..], is_blank));
        if !is_code && rest[0] == b'"' && quoted_key_len(rest).is_some_and(is_member) {
            self.survey.members.push(at);
        }
        self.walker.reader.pass_prose(1);
        let is_closer =
            ["}", "]", "｝", "］"].iter().any(|closer| rest.starts_with(closer.as_bytes()));
        match self.walker.open_in_prose {
            _ if !is_prose || !is_closer => {}
            0 if rest[0] == b']' && closes_interval(self.text.behind(at, 48)) => {}
            0 => self.survey.strays.push(at),
            _ => self.walker.open_in_prose -= 1,
        }
        Ok(())
    }

    fn mark(&mut self, len: usize, rule: Rule) {
        let start = self.walker.reader.pos;
        self.walker.reader.pass_value(start + len, true);
        self.survey.marks.push((start..start + len, rule));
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
        let comment = grammar::comment_len(rest).map(|len| &rest[..len]);
        // Its end is out of sight, so a value after this may be inside it.
        if comment.map_or(rest.starts_with(b"/*"), grammar::outruns_piece) {
            self.walker.in_doubt = true;
            self.walker.reader.promise();
            return false;
        }
        let Some(comment) = comment else { return false };
        let brackets = |kinds: &[u8]| comment.iter().filter(|byte| kinds.contains(byte)).count();
        if brackets(b"}]") > brackets(b"{[") || comment.windows(3).any(|part| part == b"```") {
            return false;
        }
        // Before the first value there is nothing that it could leave out.
        let counts = |&rule: &Rule| self.walker.values_seen || rule != Rule::PlaceholderComment;
        self.mark(
            comment.len(),
            grammar::doubt_in_comment(comment).filter(counts).unwrap_or(Rule::Comment),
        );
        true
    }
}

/// `(0, 1]`
fn closes_interval(before: &[u8]) -> bool {
    before.iter().rev().find(|byte| b"()\n\"".contains(byte)) == Some(&b'(')
}
