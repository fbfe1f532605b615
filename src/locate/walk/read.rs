//! Reads the candidate that a walk has come to, with as much effort as its place deserves.

use super::Walk;
use crate::grammar::{Container, Effect, Move};
use crate::locate::candidate::Candidate;
use crate::locate::context;
use crate::locate::opening::{Opening, opener, opening};
use crate::markup::{Place, Surroundings};
use crate::plan::{Document, Effort, Ending, Setting, TooDeep, starts_value};
use crate::rule::Rule;
use crate::text::*;

pub(super) type Read = (Document, Ending);

impl Walk<'_, '_> {
    fn read(&mut self, start: usize, limit: usize, effort: Effort) -> Result<Read, TooDeep> {
        self.read_from(self.document(start), limit, effort)
    }

    /// A label such as `Thought:` may excuse what follows it.
    fn is_hasty(&self) -> bool {
        self.walker.is_hasty && self.survey.labels.is_empty()
    }

    /// The most that a bracket is worth.
    fn effort(&self) -> Effort {
        if self.is_hasty() { Effort::ConfirmEnd } else { Effort::Search }
    }

    fn place_at(&self, start: usize) -> Place {
        Surroundings::of(&self.walker.reader, self.text, start).place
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
        // Of two values, one is dropped or they are joined. Both are lossy.
        if self.is_hasty() && !self.survey.candidates.is_empty() {
            self.survey.is_hopeless = true;
            return Ok(());
        }
        let (text, start) = (self.text, self.walker.reader.pos);
        let (rest, place) = (text.after(start), self.place_at(start));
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
                Some(self.read(start, text.len(), self.effort())?)
            }
            Opening::Strong if !(is_glued && rest[0] == b'[' && self.walker.values_seen) => {
                Some(self.read_in_passing(start, place)?)
            }
            Opening::Weak if !is_glued => self.read_weak(start, place)?,
            _ => None,
        };
        match read {
            Some(read) if read.1 != Ending::Stuck => {
                self.add(start, place, read);
                self.survey.is_hopeless =
                    self.is_hasty() && self.survey.candidates.iter().any(Candidate::is_guessed);
            }
            // It needs a guess, or it is prose. No stock sentence has a bracket.
            _ if self.is_hasty() => self.survey.is_hopeless = true,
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
        self.read(start, limit, self.effort())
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
        let line = || skip_back(first_line(text.after(start)), is_blank);
        let is_link = || memchr::memmem::find(line(), b"](").is_some();
        let stands_alone = || {
            let line = line();
            let words = memchr::memrchr3(b']', b'}', b')', line).map(|at| &line[at + 1..]);
            words.is_none_or(|words| {
                words.starts_with(b"<") || !words.iter().any(u8::is_ascii_alphabetic)
            })
        };
        let is_labelled = matches!(skip_back(text.behind(start, 64), is_space), [.., b':']);
        let opens_reply = self.walker.reader.is_fresh()
            && !self.walker.values_seen
            && line().iter().take(48).any(|byte| b",\"`".contains(byte));
        let is_well_placed = opens_reply || (place >= Place::Line || is_labelled) && stands_alone();
        let went_far = end - start > 64 || text.bytes[start..end].contains(&b'\n');
        if went_far || ending == Ending::Whole || is_well_placed && !is_link() {
            return self.read(start, limit, self.effort()).map(Some);
        }
        Ok(None)
    }

    /// Takes scalars and tuples, but only if they fill the text, fence or tag: plain words are
    /// not a value, and neither is the number that starts a sentence.
    pub(super) fn take_unbracketed(&mut self) -> Result<bool, TooDeep> {
        let (text, first) = (self.text, self.walker.reader.pos);
        let place = self.place_at(first);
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
        let place = self.place_at(start);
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
}
