//! Reads the candidate that a walk has come to, with as much effort as its place deserves.

use std::cell::OnceCell;

use super::Walk;
use crate::grammar::{Container, Effect, Move};
use crate::locate::candidate::{Candidate, Demands, Place};
use crate::locate::context;
use crate::locate::opening::{Opening, opener, opening};
use crate::markup::{self, Holds, Language, Voice};
use crate::plan::{Document, Effort, Ending, Setting, TooDeep, starts_value};
use crate::record::Edit;
use crate::rule::Rule;
use crate::text::*;

type Read = (Document, Ending);

impl Walk<'_, '_> {
    fn read(&mut self, start: usize, limit: usize, effort: Effort) -> Result<Read, TooDeep> {
        self.read_from(self.document(start), limit, effort)
    }

    fn document(&self, start: usize) -> Document {
        let setting = if self.walker.in_fence() { Setting::Fenced } else { Setting::Open };
        Document::new(self.text, start, setting).quoted(self.walker.reader.in_quote())
    }

    fn read_from(
        &mut self,
        mut document: Document,
        limit: usize,
        effort: Effort,
    ) -> Result<Read, TooDeep> {
        let ending =
            self.planner.read(self.text.until(limit), &mut document, self.pause, effort)?;
        Ok((document, ending))
    }

    /// Takes the opener at the walk's position, as a candidate or as prose.
    pub(super) fn take_bracketed(&mut self) -> Result<(), TooDeep> {
        let (text, start) = (self.text, self.walker.reader.pos);
        let (rest, place) = (text.after(start), Place::of(&self.walker.reader, self.text, start));
        let before = text.behind(start, 64);
        // `items[0]`, `\frac{1}{2}`, `${HOME}`
        let follows_value = self
            .survey
            .candidates
            .last()
            .is_some_and(|last| last.span.end == start && !last.is_trivial());
        let is_glued = !self.walker.reader.is_fresh()
            && !follows_value
            && before.last().is_some_and(|&b| is_word_byte(b) || b"\\^$)}]".contains(&b));
        let read = match opening(rest) {
            Opening::Strong if place >= Place::Line => {
                Some(self.read(start, text.len(), Effort::Search)?)
            }
            Opening::Strong if !(is_glued && rest[0] == b'[' && self.walker.values_seen) => {
                Some(self.read_in_passing(start, place)?)
            }
            Opening::Weak if !is_glued => self.read_weak(start, place)?,
            _ => None,
        };
        match read {
            Some(read) if read.1 != Ending::Stuck => self.add(start, place, read),
            stuck => {
                let walker = &mut *self.walker;
                // The search gave up, so this may be a rival or the start of what follows.
                if stuck.is_some() {
                    walker.in_doubt = true;
                    self.survey.unread.push(start);
                }
                walker
                    .reader
                    .pass_prose(opener(rest).map_or(1, |(_, after)| rest.len() - after.len()));
                walker.open_in_prose += usize::from(place != Place::Aside);
            }
        }
        Ok(())
    }

    /// In a sentence or an aside, a broken value must not swallow the text after it.
    fn read_in_passing(&mut self, start: usize, place: Place) -> Result<Read, TooDeep> {
        let text = self.text;
        // A backtick in one of its strings seems to end a code span, so the first may run on.
        let limit =
            if self.walker.values_seen { self.end_of_aside(start, place) } else { text.len() };
        let (document, ending) = self.read(start, limit, Effort::NoGuess)?;
        let end = document.state.pos;
        let limit = match ending {
            Ending::Stuck => self.end_of_aside(start, place),
            Ending::Whole if place == Place::Sentence && self.planner.continues(text, end) => {
                let on_one_line = !text.bytes[start..end].contains(&b'\n');
                let line = first_line(text.after(end));
                if on_one_line && line.len() < PIECE { end + line.len() } else { text.len() }
            }
            _ => return Ok((document, ending)),
        };
        self.read(start, limit, Effort::Search)
    }

    fn end_of_aside(&mut self, start: usize, place: Place) -> usize {
        let walker = &mut *self.walker;
        if place != Place::Aside {
            return self.text.len();
        }
        if let Some(end) = walker.reader.code_span(start) {
            return end - count_back(&self.text.bytes[start..end], |byte| byte == b'`');
        }
        if start >= walker.block_end {
            let rest = &self.text.bytes[start..];
            walker.block_end = start + memchr::memmem::find(rest, b"\n```").unwrap_or(rest.len());
        }
        walker.block_end
    }

    /// `[0, 1)` and `[12:30] started` are prose; `[1, 2 3]` alone on its line is a broken value.
    fn read_weak(&mut self, start: usize, place: Place) -> Result<Option<Read>, TooDeep> {
        let text = self.text;
        let limit = self.end_of_aside(start, place);
        let (document, ending) = self.read(start, limit, Effort::NoGuess)?;
        let end = document.state.pos;
        if ending != Ending::Stuck
            && !(ending == Ending::Whole
                && place >= Place::Line
                && self.planner.continues(text, end))
        {
            return Ok(Some((document, ending)));
        }
        let line = skip_back(first_line(text.after(start)), is_blank);
        let after_brackets = memchr::memrchr3(b']', b'}', b')', line).map(|at| &line[at + 1..]);
        let is_labelled = matches!(skip_back(text.behind(start, 64), is_space), [.., b':']);
        let is_link = memchr::memchr_iter(b'(', line).any(|at| line[..at].ends_with(b"]"));
        let stands_alone = after_brackets.is_none_or(|words| {
            words.starts_with(b"<") || !words.iter().any(u8::is_ascii_alphabetic)
        }) && !is_link;
        let opens_reply = self.walker.reader.is_fresh()
            && !is_link
            && !self.walker.values_seen
            && line[..line.len().min(48)].iter().any(|byte| b",\"`".contains(byte));
        let went_far = end - start > 64 || text.bytes[start..end].contains(&b'\n');
        if went_far
            || opens_reply
            || ending == Ending::Whole
            || stands_alone && (place >= Place::Line || is_labelled)
        {
            return self.read(start, limit, Effort::Search).map(Some);
        }
        Ok(None)
    }

    /// Takes scalars and tuples, but only if they fill the text, fence or tag: plain words are
    /// not a value, and neither is the number that starts a sentence.
    pub(super) fn take_unbracketed(&mut self) -> Result<bool, TooDeep> {
        let (text, first) = (self.text, self.walker.reader.pos);
        let place = Place::of(&self.walker.reader, text, first);
        let is_code = place == Place::Aside && text.get(first) != Some(b'(');
        // The grammar has moves for an ellipsis and a comment, but neither starts a value.
        let is_no_value = matches!(
            text.after(first),
            [b'.', b'.', ..] | [0xE2, 0x80, 0xA6, ..] | [b'#' | b'/', ..]
        );
        if first < self.walker.tried_until || is_code || is_no_value {
            return Ok(false);
        }
        let (mut start, mut reads) = (first, Vec::new());
        loop {
            let mut read = self.read(start, text.len(), Effort::NoGuess)?;
            let end = read.0.state.pos;
            self.walker.tried_until = end;
            let next = skip(text.after(end), is_space);
            let is_first = start == first && !self.walker.answer_seen;
            let is_list = read.1 == Ending::Whole
                && (next.starts_with(b"]")
                    || next
                        .strip_prefix(b",")
                        .is_some_and(|item| starts_value(skip(item, is_space))));
            let is_broken = read.1 == Ending::Stuck
                && match text.after(start) {
                    [b'"', ..] => true,
                    [b'(', item @ ..] => {
                        starts_value(item)
                            && opener(item).is_none()
                            && end > start + 2
                            && next.is_empty()
                    }
                    rest => {
                        rest.len() < 32
                            && matches!(rest, [b'-' | b'0'..=b'9', ..])
                            && !rest.iter().any(|&b| is_space(b))
                    }
                };
            if is_first && (is_list || is_broken) {
                let searched = self.read(start, text.len(), Effort::Search)?;
                let is_only_cut = searched.0.edits.iter().all(|edit| {
                    matches!(edit.rule, Rule::CutOff | Rule::Tuple | Rule::SingleQuotes)
                });
                if is_list && searched.0.state.pos > end
                    || is_broken && (is_only_cut || text.get(start) == Some(b'"'))
                {
                    read = searched;
                }
            }
            let (end, ending) = (read.0.state.pos, read.1);
            let is_container =
                read.0.edits.first().is_some_and(|edit| edit.rule == Rule::MissingOpener);
            reads.push((start, read));
            match ending {
                Ending::Stuck => return Ok(false),
                Ending::Whole if !is_container && !context::fills(text, end) => {}
                _ => break,
            }
            start = text.skip_space(end);
            start = text.skip_space(start + usize::from(text.get(start) == Some(b',')));
            let must_stop = start >= self.stop || reads.len() >= self.walker.quota.in_run;
            if must_stop && start < text.len() {
                break;
            }
            if must_stop || opener(text.after(start)).is_some() {
                return Ok(false);
            }
        }
        for (start, read) in reads {
            self.add(start, place, read);
        }
        Ok(true)
    }

    /// A member outside any object: the start of a document that lost its opener, or a stray.
    pub(super) fn take_loose_member(&mut self) -> Result<bool, TooDeep> {
        let start = self.walker.reader.pos;
        let place = Place::of(&self.walker.reader, self.text, start);
        let is_labelled = skip_back(self.text.behind(start, 64), is_blank).ends_with(b":");
        if self.walker.answer_seen || place < Place::Line && !is_labelled {
            self.survey.strays.push(start);
            self.walker.open_in_prose += usize::from(!self.walker.answer_seen);
            return Ok(false);
        }
        let mut document = self.document(start);
        document.take(Move::repair(
            Rule::MissingOpener,
            start..start,
            "{",
            Effect::Open(Container::Object),
        ));
        let read = self.read_from(document, self.text.len(), Effort::Search)?;
        let advanced = read.0.state.pos > start;
        if advanced {
            self.add(start, place, read);
        }
        Ok(advanced)
    }

    fn add(&mut self, start: usize, mut place: Place, (mut document, ending): Read) {
        let (text, end) = (self.text, document.state.pos);
        let next = context::after_filler(text, end);
        let is_slight = ending != Ending::Paused
            && opener(text.after(start)).is_some()
            && context::is_trivial(&text.bytes[start..end]);
        let ends_line = || {
            at_line_end(text.after(end))
                || context::fills(text, end)
                || opener(next).is_some() && text.get(start) == Some(b'{')
        };
        let words_follow = || {
            let line = first_line(text.ahead(end, 64));
            // Another value is no words.
            opener(line).is_none()
                && line.iter().fold(false, |any, byte| {
                    any | byte.is_ascii_alphabetic() | matches!(byte, b'(' | b':')
                })
        };
        if let Some(last) = self.survey.candidates.last().filter(|last| !last.is_trivial())
            && skip(&text.bytes[last.span.end..start], is_blank).trim_ascii_end() == b","
        {
            place = last.place;
        }
        if place == Place::Line && is_slight && !ends_line() && words_follow() {
            place = Place::Sentence;
        }
        let is_labelled = matches!(
            skip_back(text.behind(start, 64), |b| is_space(b) || b"`*".contains(&b)),
            [] | [.., b':']
        );
        let fills_block = self.walker.reader.is_fresh() && self.walker.in_fence();
        let is_sealed = fills_block && markup::fence_line(next).is_some();
        let voice = self.walker.reader.voice(text, start);
        let is_loose_scalar = self.is_loose_scalar(start, &document);
        let is_first = self.walker.reader.prose_end().is_none() && !self.walker.values_seen;
        let mut misplaced = match is_loose_scalar {
            true if !is_first
                || self.walker.reader.scope().tags_seen > 0
                || voice < Voice::Answer =>
            {
                Some(Rule::StrayScalar)
            }
            _ if place >= Place::Line || ending != Ending::Whole => None,
            _ => context::is_mid_sentence(self.walker.reader.line_before(text, start), text, end)
                .then_some(Rule::MidSentence),
        };
        let to_be_last = is_loose_scalar
            .then_some(Rule::StrayScalar)
            .or((voice == Voice::Unknown).then_some(Rule::UnknownTag));
        let adjoined = self
            .survey
            .candidates
            .last_mut()
            .filter(|last| context::is_separator(&text.bytes[last.span.end..start]));
        let is_trivial =
            is_slight && place < Place::Line && !fills_block && (words_follow() || !is_labelled);
        self.run = if adjoined.is_some() && !is_trivial { self.run + 1 } else { 1 };
        let doubt_before = match adjoined {
            _ if is_trivial => Some(Rule::TrivialValue),
            // What follows the last value has proved to be a value too.
            Some(last) if !last.is_trivial() => {
                (last.doubt_after, misplaced) = (None, last.misplaced);
                last.doubt_before
            }
            _ => self.is_part_of_more(start, &document).then_some(Rule::Fragment).or_else(|| {
                context::is_inside_document(text, start, end).then_some(Rule::InsideDocument)
            }),
        };
        let doubt_after = (ending == Ending::Whole && !is_trivial)
            .then(|| {
                let unchecked = || self.planner.cannot_tell(text, end).then_some(Rule::SearchLimit);
                self.walker.doubt_after(text, end).or_else(unchecked)
            })
            .flatten();

        if place >= Place::Line || is_labelled && !is_trivial {
            let earlier = self.survey.candidates.iter_mut().rev();
            earlier
                .take_while(|earlier| !earlier.is_followed)
                .for_each(|earlier| earlier.is_followed = true);
        }
        let edits = std::mem::take(&mut document.edits);
        let json = OnceCell::new();
        self.survey.candidates.push(Candidate {
            span: start..end,
            edits,
            ending,
            place,
            doubt_before,
            doubt_after,
            // Those two say the same of it.
            misplaced: misplaced.filter(|_| doubt_before.is_none() && doubt_after.is_none()),
            voice,
            demands: Demands {
                is_sealed,
                to_be_last: to_be_last.filter(|_| misplaced.is_none()),
                needs_closer: ending == Ending::Whole
                    && matches!(text.behind(end, 1), [b'0'..=b'9' | b'.']),
            },
            is_followed: false,
            json,
        });
        self.survey.unfinished = (ending == Ending::Paused).then_some(document);
        let walker = &mut *self.walker;
        let is_in_passing = is_trivial || place == Place::Aside;
        walker.reader.pass_value(end.max(start + 1), is_in_passing && !fills_block);
        walker.values_seen = true;
        walker.answer_seen |= !is_in_passing;
    }

    /// Whether it is a number, a literal or a string that no fence or tag marks as the answer.
    fn is_loose_scalar(&self, start: usize, document: &Document) -> bool {
        let reader = &self.walker.reader;
        let opens = |edit: &Edit| matches!(edit.rule, Rule::MissingOpener | Rule::Tuple);
        opener(self.text.after(start)).is_none()
            && !document.edits.first().is_some_and(opens)
            && reader.language() != Some(Language::Json)
            && !reader.scope().names_answer()
    }

    fn is_part_of_more(&self, start: usize, document: &Document) -> bool {
        let (walker, reader) = (&*self.walker, &self.walker.reader);
        let scope = reader.scope();
        let is_enclosed = walker.in_fence() || scope.tag().is_some();
        // The marks of a block quote would stay in a string that spans lines.
        let holds_marks = || document.edits.iter().any(|edit| edit.rule == Rule::RawControl);
        walker.in_doubt
            || reader.in_doubt
            || walker.open_in_prose > 0
            || scope.tag() == Some(Holds::Part) && scope.tags_seen > 1
            || reader.in_quote() && holds_marks()
            || !reader.is_fresh()
                && (is_enclosed || context::is_fragment(self.text, start, document.state.pos))
    }
}
