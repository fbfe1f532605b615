//! Reads a value that starts with a bracket, with as much effort as its place deserves.

use super::Walk;
use super::read::Read;
use crate::locate::candidate::Candidate;
use crate::locate::context::NEARBY;
use crate::locate::opening::{Opening, opener, opening};
use crate::markup::Place;
use crate::plan::{Effort, Ending, TooDeep};
use crate::text::{PIECE, count_back, first_line, is_blank, is_space, is_word_byte, skip_back};

/// Brackets in prose do not read as JSON for longer than this.
const LONGEST_CHANCE_READING: usize = 64;
/// A reply that starts with a list shows a comma or a quote within so many bytes.
const FIRST_ITEM: usize = 48;

impl Walk<'_, '_> {
    /// Takes the opener at the walk's position, as a candidate or as prose.
    pub(super) fn take_bracketed(&mut self) -> Result<(), TooDeep> {
        // Of two values, one is dropped or they are joined. Both are lossy.
        if self.is_hasty() && !self.survey.candidates.is_empty() {
            self.survey.is_hopeless = true;
            return Ok(());
        }
        let start = self.walker.reader.pos;
        let place = self.place_at(start);
        match self.read_bracketed(start, place)? {
            Some(read) if read.ending != Ending::Stuck => {
                self.add(read, place);
                self.survey.is_hopeless =
                    self.is_hasty() && self.survey.candidates.iter().any(Candidate::is_guessed);
            }
            unread => self.pass_opener(start, place, unread),
        }
        Ok(())
    }

    /// Passes an opener that starts no candidate. `stuck` is the reading of it, if one was tried.
    fn pass_opener(&mut self, start: usize, place: Place, stuck: Option<Read>) {
        // It needs a guess, or it is prose. No stock sentence has a bracket.
        if self.is_hasty() {
            self.survey.is_hopeless = true;
            return;
        }
        // The search gave up, so this may be a rival or the start of what follows.
        if stuck.is_some() {
            self.walker.in_doubt = true;
            self.survey.unread.push(start);
        }
        let rest = self.text.after(start);
        let opener_len = opener(rest).map_or(1, |(_, after)| rest.len() - after.len());
        self.walker.reader.pass_prose(opener_len);
        if place != Place::Aside {
            self.walker.open_in_prose += 1;
        }
    }

    /// `None` if the bracket is taken for prose.
    fn read_bracketed(&mut self, start: usize, place: Place) -> Result<Option<Read>, TooDeep> {
        let rest = self.text.after(start);
        let is_glued = self.is_glued(start);
        // `row["id"]`, in the words after a value
        let is_subscript = is_glued && rest[0] == b'[' && self.walker.values_seen;
        match opening(rest) {
            Opening::Strong if place >= Place::Line => {
                self.read(start, self.text.len(), self.most_effort()).map(Some)
            }
            Opening::Strong if !is_subscript => self.read_in_passing(start, place).map(Some),
            Opening::Weak if !is_glued => self.read_weak(start, place),
            _ => Ok(None),
        }
    }

    /// `items[0]`, `\frac{1}{2}`, `${HOME}`
    fn is_glued(&self, start: usize) -> bool {
        let last = self.survey.candidates.last();
        let follows_value = last.is_some_and(|last| last.span.end == start && !last.is_trivial());
        let binds = |&byte: &u8| is_word_byte(byte) || b"\\^$)}]".contains(&byte);
        !self.walker.reader.is_fresh()
            && !follows_value
            && self.text.bytes[..start].last().is_some_and(binds)
    }

    /// In a sentence or an aside, a broken value must not swallow the text after it.
    fn read_in_passing(&mut self, start: usize, place: Place) -> Result<Read, TooDeep> {
        let text = self.text;
        // A backtick in one of its strings seems to end a code span, so the first may run on.
        let limit =
            if self.walker.values_seen { self.end_of_aside(start, place) } else { text.len() };
        let plain = self.read(start, limit, Effort::NoGuess)?;
        let limit = if plain.ending == Ending::Stuck {
            self.end_of_aside(start, place)
        } else if place == Place::Sentence && self.closed_early(&plain) {
            let line = first_line(text.after(plain.end()));
            let keeps_to_line = !self.spans_lines(&plain) && line.len() < PIECE;
            if keeps_to_line { plain.end() + line.len() } else { text.len() }
        } else {
            return Ok(plain);
        };
        self.read(start, limit, self.most_effort())
    }

    /// `[0, 1)` and `[12:30] started` are prose; `[1, 2 3]` alone on its line is a broken value.
    fn read_weak(&mut self, start: usize, place: Place) -> Result<Option<Read>, TooDeep> {
        let limit = self.end_of_aside(start, place);
        let plain = self.read(start, limit, Effort::NoGuess)?;
        if plain.ending == Ending::Stuck {
            let went_far = plain.end() - start > LONGEST_CHANCE_READING || self.spans_lines(&plain);
            if !went_far && !self.stands_as_value(start, place) {
                return Ok(None);
            }
        } else if place < Place::Line || !self.closed_early(&plain) {
            return Ok(Some(plain));
        }
        self.read(start, limit, self.most_effort()).map(Some)
    }

    /// Whether the bracket at `start` stands where a value would, though it does not read as one.
    fn stands_as_value(&self, start: usize, place: Place) -> bool {
        let line = || skip_back(first_line(self.text.after(start)), is_blank);
        // `[a, b] are the names`, as the first words
        let opens_reply = self.walker.reader.is_fresh()
            && !self.walker.values_seen
            && line().iter().take(FIRST_ITEM).any(|byte| b",\"`".contains(byte));
        let is_labelled = skip_back(self.text.behind(start, NEARBY), is_space).ends_with(b":");
        let stands_alone = || (place >= Place::Line || is_labelled) && !ends_in_words(line());
        let is_link = || memchr::memmem::find(line(), b"](").is_some();
        (opens_reply || stands_alone()) && !is_link()
    }

    /// Whether a whole value is followed by what may be more of it.
    fn closed_early(&mut self, read: &Read) -> bool {
        read.ending == Ending::Whole && self.planner.continues(self.text, read.end())
    }

    fn spans_lines(&self, read: &Read) -> bool {
        self.text.bytes[read.start..read.end()].contains(&b'\n')
    }

    /// The end of the code span or block around `start`. Any other place ends with the text.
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

    /// A walk is not hasty after a label such as `Thought:`, which may excuse what follows it.
    fn is_hasty(&self) -> bool {
        self.walker.is_hasty && self.survey.labels.is_empty()
    }

    fn most_effort(&self) -> Effort {
        if self.is_hasty() { Effort::ConfirmEnd } else { Effort::Search }
    }
}

/// Whether words, and not a tag, follow the last closing bracket of `line`.
fn ends_in_words(line: &[u8]) -> bool {
    let Some(closer) = memchr::memrchr3(b']', b'}', b')', line) else { return false };
    let rest = &line[closer + 1..];
    !rest.starts_with(b"<") && rest.iter().any(u8::is_ascii_alphabetic)
}
